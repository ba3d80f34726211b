#include "base/http.h"

#include <curl/curl.h>
#include <string.h>

#define CALL_WAIT_MS 1000

struct Http {
    CURLM *driver; /* it keeps the connections */
    CURL *curl;
    struct curl_slist *headers;
    struct curl_slist *request_headers; /* with those */
    bool has_signed;
    size_t max_answer_bytes;
    void (*tune_socket)(int fd);
    HttpRequest request;
    HttpExchange exchange;
    size_t room; /* for more of the answer */
    char cause[CURL_ERROR_SIZE];
};

static int on_socket(void *data, curl_socket_t fd, curlsocktype purpose G_GNUC_UNUSED)
{
    const Http *http = data;
    if (http->tune_socket)
        http->tune_socket(fd);
    return CURL_SOCKOPT_OK;
}

/* It runs again before a repeat. */
static int on_connected(void *data, char *peer G_GNUC_UNUSED, char *local G_GNUC_UNUSED,
                        int peer_port G_GNUC_UNUSED, int local_port G_GNUC_UNUSED)
{
    Http *http = data;
    if (http->exchange.stage != EXCHANGE_CONNECTING && http->request.sending != SEND_REPEATABLY)
        return CURL_PREREQFUNC_ABORT;
    http->exchange.stage = EXCHANGE_ASKING;
    return CURL_PREREQFUNC_OK;
}

static size_t on_header(char *line, size_t size G_GNUC_UNUSED, size_t length, void *data)
{
    HttpExchange *exchange = &((Http *)data)->exchange;
    g_autofree char *text = g_strchomp(g_strndup(line, length));
    const char *space = g_str_has_prefix(text, "HTTP/") ? strchr(text, ' ') : NULL;
    if (space) {
        g_free(exchange->status_text);
        exchange->status_text = g_strdup(space + 1);
    }
    exchange->stage = EXCHANGE_ANSWERING;
    return length;
}

static size_t on_data(char *bytes, size_t size G_GNUC_UNUSED, size_t length, void *data)
{
    Http *http = data;
    if (length > http->room)
        return 0;
    http->room -= length;
    g_byte_array_append(http->request.answer, (const guint8 *)bytes, (guint)length);
    return length;
}

static void set_authorities(CURL *curl, const HttpOptions *options)
{
    curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    if (!options->authorities && !options->authorities_file && !options->authorities_folder)
        return;
    curl_easy_setopt(curl, CURLOPT_CAINFO, options->authorities_file);
    curl_easy_setopt(curl, CURLOPT_CAPATH, options->authorities_folder);
    if (options->authorities) {
        struct curl_blob blob = {(void *)options->authorities, strlen(options->authorities),
                                 CURL_BLOB_COPY};
        curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
    }
}

Http *http_new(const HttpOptions *options)
{
    Http *http = g_new(Http, 1);
    CURL *curl = curl_easy_init();
    *http = (Http){.driver = curl_multi_init(),
                   .curl = curl,
                   .max_answer_bytes = options->max_answer_bytes,
                   .tune_socket = options->tune_socket};
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
#if CURL_AT_LEAST_VERSION(7, 87, 0)
    /* A request that is given up does not wait for the name server. */
    curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
#endif
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "penstock");
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, http->cause);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTFUNCTION, on_socket);
    curl_easy_setopt(curl, CURLOPT_SOCKOPTDATA, http);
    curl_easy_setopt(curl, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(curl, CURLOPT_PREREQDATA, http);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, http);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, http);
    if (options->is_version_1)
        curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    if (options->password) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, options->login);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, options->password);
    }
    set_authorities(curl, options);
    return http;
}

void http_free(Http *http)
{
    curl_multi_remove_handle(http->driver, http->curl);
    curl_easy_cleanup(http->curl);
    curl_multi_cleanup(http->driver);
    curl_slist_free_all(http->headers);
    curl_slist_free_all(http->request_headers);
    g_free(http->exchange.status_text);
    g_free(http);
}

void http_add_header(Http *http, const char *name, const char *value)
{
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    http->headers = curl_slist_append(http->headers, line);
}

/* libcurl would sign an Expect that it is told to leave out. */
static void set_headers(Http *http, const HttpRequest *request)
{
    struct curl_slist *all = request->signing ? NULL : curl_slist_append(NULL, "Expect:");
    for (const struct curl_slist *header = http->headers; header; header = header->next)
        all = curl_slist_append(all, header->data);
    for (const char *const *header = request->headers; header && *header; header++)
        all = curl_slist_append(all, *header);
    curl_easy_setopt(http->curl, CURLOPT_HTTPHEADER, all);
    curl_slist_free_all(http->request_headers);
    http->request_headers = all;
}

static void set_signing(Http *http, const HttpSigning *signing)
{
    if (!signing && !http->has_signed)
        return;
    http->has_signed = signing;
    g_autofree char *form = signing ? g_strdup_printf("aws:amz:%s:s3", signing->region) : NULL;
    curl_easy_setopt(http->curl, CURLOPT_AWS_SIGV4, form);
    curl_easy_setopt(http->curl, CURLOPT_USERNAME, signing ? signing->key_id : NULL);
    curl_easy_setopt(http->curl, CURLOPT_PASSWORD, signing ? signing->secret : NULL);
}

const HttpExchange *http_start(Http *http, const HttpRequest *request)
{
    CURL *curl = http->curl;
    curl_multi_remove_handle(http->driver, curl);
    g_free(http->exchange.status_text);
    http->exchange = (HttpExchange){.stage = EXCHANGE_CONNECTING};
    http->request = *request;
    http->room = http->max_answer_bytes;
    http->cause[0] = '\0';
    bool is_head = g_strcmp0(request->method, "HEAD") == 0;
    curl_easy_setopt(curl, CURLOPT_NOBODY, 0L);
    if (request->body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_length);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    } else {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)0);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, NULL);
        curl_easy_setopt(curl, is_head ? CURLOPT_NOBODY : CURLOPT_HTTPGET, 1L);
    }
    curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, (curl_off_t)(is_head ? 0 : http->room));
    /* A URL that it refuses must not leave the last one in place. */
    curl_easy_setopt(curl, CURLOPT_URL, NULL);
    curl_easy_setopt(curl, CURLOPT_URL, request->url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    set_headers(http, request);
    set_signing(http, request->signing);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)request->timeout_ms);
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT,
                     (long)(request->sending == SEND_ONCE_ON_NEW_CONNECTION));
    curl_multi_add_handle(http->driver, curl);
    return &http->exchange;
}

static HttpFault fault_of(CURLcode outcome)
{
    switch (outcome) {
    case CURLE_OK:
        return FAULT_NONE;
    case CURLE_COULDNT_CONNECT:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2_STREAM:
    case CURLE_ABORTED_BY_CALLBACK:
        return FAULT_BROKEN;
    case CURLE_COULDNT_RESOLVE_HOST:
        return FAULT_NO_HOST;
    case CURLE_OPERATION_TIMEDOUT:
        return FAULT_TIMEOUT;
    case CURLE_WRITE_ERROR:
    case CURLE_FILESIZE_EXCEEDED:
        return FAULT_TOO_LARGE;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
        return FAULT_NOT_HTTP;
    case CURLE_SSL_CONNECT_ERROR:
        return FAULT_HANDSHAKE;
    case CURLE_PEER_FAILED_VERIFICATION:
        return FAULT_UNTRUSTED;
    case CURLE_SSL_CACERT_BADFILE:
        return FAULT_AUTHORITIES;
    default:
        return FAULT_OTHER;
    }
}

static void finish(Http *http, CURLcode outcome)
{
    HttpExchange *exchange = &http->exchange;
    curl_off_t retry_after = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &retry_after);
    /* Otherwise it may be that of an earlier request. */
    if (outcome == CURLE_COULDNT_CONNECT || outcome == CURLE_SEND_ERROR ||
        outcome == CURLE_RECV_ERROR)
        curl_easy_getinfo(http->curl, CURLINFO_OS_ERRNO, &exchange->system_error);
    curl_easy_getinfo(http->curl, CURLINFO_SSL_VERIFYRESULT, &exchange->verdict);
    exchange->retry_after_seconds = retry_after;
    exchange->fault = fault_of(outcome);
    exchange->cause = *http->cause ? http->cause : curl_easy_strerror(outcome);
    exchange->stage = EXCHANGE_OVER;
}

void http_advance(Http *http, int wait_ms)
{
    int count = 0;
    bool is_driven = curl_multi_poll(http->driver, NULL, 0, wait_ms, NULL) == CURLM_OK &&
                     curl_multi_perform(http->driver, &count) == CURLM_OK;
    curl_off_t sent = 0;
    curl_easy_getinfo(http->curl, CURLINFO_SIZE_UPLOAD_T, &sent);
    curl_easy_getinfo(http->curl, CURLINFO_RESPONSE_CODE, &http->exchange.status);
    http->exchange.bytes_moved = sent + (int64_t)(http->max_answer_bytes - http->room);
    const CURLMsg *end = curl_multi_info_read(http->driver, &count);
    if (end || !is_driven)
        finish(http, end ? end->data.result : CURLE_OUT_OF_MEMORY);
}

void http_give_up(Http *http)
{
    finish(http, CURLE_OPERATION_TIMEDOUT);
    curl_multi_remove_handle(http->driver, http->curl);
}

const char *http_header(const Http *http, const char *name)
{
    struct curl_header *header = NULL;
    return curl_easy_header(http->curl, name, 0, CURLH_HEADER, -1, &header) ? NULL : header->value;
}

const HttpExchange *http_call(Http *http, const HttpRequest *request)
{
    const HttpExchange *exchange = http_start(http, request);
    while (exchange->stage != EXCHANGE_OVER)
        http_advance(http, CALL_WAIT_MS);
    return exchange;
}
