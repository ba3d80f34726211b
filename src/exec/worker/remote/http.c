#include "exec/worker/remote/http.h"

#include <curl/curl.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"

#define DEFAULT_TIMEOUT_MS 30000
#define DELETE_TIMEOUT_MS 1000
/* A coordinator's queries do not outlive it, so there is no use in waiting for its return. */
#define RECONNECT_MS 1000
#define RETRY_PAUSE_MS 75
#define MAX_ANSWER_BYTES (64 * MIB)
#define QUOTED_BYTES 200

enum {
    STATUS_OK = 200,
    STATUS_ACCEPTED = 202,
    STATUS_UNAUTHORIZED = 401,
    STATUS_FORBIDDEN = 403,
    STATUS_NOT_FOUND = 404,
    STATUS_CONFLICT = 409,
    STATUS_GONE = 410,
    STATUS_TOO_MANY = 429,
    STATUS_BAD_GATEWAY = 502,
    STATUS_UNAVAILABLE = 503,
    STATUS_GATEWAY_TIMEOUT = 504,
};

struct Http {
    CURL *curl;
    struct curl_slist *headers;
    char *origin;
    char *base; /* the origin, and any path that a proxy puts before Trino's */
    int64_t timeout_ms;
    GString *answer;
    long status;
    char fault[CURL_ERROR_SIZE];
};

static size_t on_data(char *bytes, size_t size G_GNUC_UNUSED, size_t count, void *data)
{
    GString *answer = data;
    if (answer->len + count > MAX_ANSWER_BYTES)
        return 0;
    g_string_append_len(answer, bytes, (gssize)count);
    return count;
}

static void set_credentials(CURL *curl, const Cluster *cluster)
{
    if (cluster->password) {
        curl_easy_setopt(curl, CURLOPT_USERNAME, cluster->login);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, cluster->password);
    }
    const char *authorities = cluster->authorities;
    if (authorities) {
        struct curl_blob blob = {(void *)authorities, strlen(authorities), CURL_BLOB_COPY};
        curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &blob);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
}

Http *http_new(const Cluster *cluster, GError **error)
{
    const char *url = cluster->url;
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || !g_uri_get_host(uri)) {
        error_set(error, ERR_INVALID, "trino_url is not a URL");
        return NULL;
    }
    if (cluster->password && !g_str_equal(g_uri_get_scheme(uri), "https")) {
        error_set(error, ERR_INVALID, "A password goes to Trino only if trino_url has https://");
        return NULL;
    }
    Http *http = g_new0(Http, 1);
    http->origin = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL, g_uri_get_host(uri),
                              g_uri_get_port(uri), "", NULL, NULL);
    http->base = g_strconcat(http->origin, g_uri_get_path(uri), NULL);
    http->timeout_ms = cluster->timeout_ms;
    if (http->timeout_ms <= 0)
        http->timeout_ms = DEFAULT_TIMEOUT_MS;
    http->answer = g_string_new(NULL);
    http->headers = curl_slist_append(NULL, "Content-Type: text/plain; charset=utf-8");
    http->headers = curl_slist_append(http->headers, "Expect:");
    http->curl = curl_easy_init();
    curl_easy_setopt(http->curl, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(http->curl, CURLOPT_PROXY, "");
    curl_easy_setopt(http->curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(http->curl, CURLOPT_USERAGENT, "penstock");
    curl_easy_setopt(http->curl, CURLOPT_ERRORBUFFER, http->fault);
    curl_easy_setopt(http->curl, CURLOPT_WRITEFUNCTION, on_data);
    curl_easy_setopt(http->curl, CURLOPT_WRITEDATA, http->answer);
    set_credentials(http->curl, cluster);
    return http;
}

void http_free(Http *http)
{
    curl_easy_cleanup(http->curl);
    curl_slist_free_all(http->headers);
    g_string_free(http->answer, TRUE);
    g_free(http->origin);
    g_free(http->base);
    g_free(http);
}

bool http_add_header(Http *http, const char *name, const char *value, GError **error)
{
    if (!value || !*value)
        return true;
    for (const char *at = value; *at; at++)
        if (g_ascii_iscntrl(*at))
            return error_set(error, ERR_INVALID, "Trino's %s cannot hold a control character",
                             name);
    g_autofree char *line = g_strconcat(name, ": ", value, NULL);
    http->headers = curl_slist_append(http->headers, line);
    return true;
}

bool http_nonsense(GError **error, const char *what)
{
    return error_set(error, ERR_PROTOCOL, "The answer from trino_url is not Trino's protocol: %s",
                     what);
}

static bool aim(Http *http, const char *target)
{
    g_autofree char *url = NULL;
    if (*target == '/') {
        url = g_strconcat(http->base, target + g_str_has_suffix(http->base, "/"), NULL);
    } else {
        g_autoptr(GUri) uri = g_uri_parse(target, G_URI_FLAGS_ENCODED, NULL);
        if (!uri || *g_uri_get_path(uri) != '/')
            return false;
        const char *query = g_uri_get_query(uri);
        url = g_strconcat(http->origin, g_uri_get_path(uri), query ? "?" : "", query, NULL);
    }
    return curl_easy_setopt(http->curl, CURLOPT_URL, url) == CURLE_OK;
}

static CURLcode try_once(Http *http, const char *method, const char *body, int64_t timeout_ms)
{
    CURL *curl = http->curl;
    if (body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    else
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, http->headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)MAX(timeout_ms, 1));
    /* libcurl repeats a request by itself if a connection that it has used before breaks. */
    curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, (long)g_str_equal(method, "POST"));
    g_string_truncate(http->answer, 0);
    http->fault[0] = '\0';
    CURLcode outcome = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &http->status);
    return outcome;
}

static bool is_broken_connection(CURLcode outcome)
{
    return outcome == CURLE_COULDNT_CONNECT || outcome == CURLE_GOT_NOTHING ||
           outcome == CURLE_SEND_ERROR || outcome == CURLE_RECV_ERROR ||
           outcome == CURLE_PARTIAL_FILE || outcome == CURLE_HTTP2_STREAM;
}

/* 429 and 503 turn a request away. After 502 or 504 nobody knows whether it arrived. */
static bool is_worth_retrying(long status, bool repeatable)
{
    return status == STATUS_TOO_MANY || status == STATUS_UNAVAILABLE ||
           (repeatable && (status == STATUS_BAD_GATEWAY || status == STATUS_GATEWAY_TIMEOUT));
}

static int64_t retry_pause_ms(const Http *http)
{
    curl_off_t seconds = 0;
    curl_easy_getinfo(http->curl, CURLINFO_RETRY_AFTER, &seconds);
    return seconds > 0 ? MIN(seconds, G_MAXINT32) * 1000 : RETRY_PAUSE_MS;
}

static bool fail_transfer(const Http *http, CURLcode outcome, GError **error)
{
    if (outcome == CURLE_WRITE_ERROR)
        return error_set(error, ERR_LIMIT, "An answer from Trino is over the limit of %dMB",
                         (int)(MAX_ANSWER_BYTES / MIB));
    if (outcome == CURLE_OPERATION_TIMEDOUT) {
        g_autofree char *limit = units_format(UNIT_TIME, http->timeout_ms);
        return error_set(error, ERR_PROTOCOL, "Trino at %s did not answer within %s", http->origin,
                         limit);
    }
    error_set(error, ERR_PROTOCOL, "Cannot reach Trino at %s: %s", http->origin,
              *http->fault ? http->fault : curl_easy_strerror(outcome));
    if (outcome == CURLE_PEER_FAILED_VERIFICATION || outcome == CURLE_SSL_CACERT_BADFILE)
        error_hint(error, "Check trino_url and trino_ca_file.");
    return false;
}

static bool fail_status(const Http *http, GError **error)
{
    g_autofree char *printable =
        text_printable(http->answer->str, (gssize)MIN(http->answer->len, QUOTED_BYTES + 1));
    g_autofree char *said = text_shorten(printable, QUOTED_BYTES);
    bool refused = http->status == STATUS_UNAUTHORIZED || http->status == STATUS_FORBIDDEN;
    return error_set(error, refused ? ERR_DENIED : ERR_PROTOCOL, "Trino at %s %s HTTP %ld%s%s",
                     http->origin, refused ? "refused the server's credentials with" : "answered",
                     http->status, *said ? ": " : "", said);
}

static int64_t now_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

/* True once there is a last answer, whatever its status. */
static bool call(Http *http, const char *method, const char *target, const char *body,
                 GError **error)
{
    if (!aim(http, target))
        return http_nonsense(error, "a link is not a URL");
    bool repeatable = !g_str_equal(method, "POST");
    int64_t deadline = now_ms() + http->timeout_ms;
    for (;;) {
        CURLcode outcome = try_once(http, method, body, http->timeout_ms);
        bool broken = is_broken_connection(outcome);
        if (broken)
            deadline = MIN(deadline, now_ms() + RECONNECT_MS);
        bool again = outcome == CURLE_OK ? is_worth_retrying(http->status, repeatable)
                                         : broken && repeatable;
        int64_t pause_ms = retry_pause_ms(http);
        if (!again || now_ms() + pause_ms >= deadline)
            return outcome == CURLE_OK || fail_transfer(http, outcome, error);
        g_usleep((gulong)pause_ms * 1000);
    }
}

static json_t *read_answer(const Http *http, GError **error)
{
    if (http->status != STATUS_OK) {
        fail_status(http, error);
        return NULL;
    }
    json_error_t fault;
    json_t *answer = json_loadb(http->answer->str, http->answer->len, JSON_ALLOW_NUL, &fault);
    if (!answer && json_error_code(&fault) == json_error_null_byte_in_key) {
        error_set(error, ERR_UNSUPPORTED, "A map from Trino cannot have a NUL character in a key");
    } else if (!answer) {
        g_autofree char *cause = text_printable(fault.text, -1);
        g_autofree char *what = g_strdup_printf("it is not JSON (%s)", cause);
        http_nonsense(error, what);
    }
    return answer;
}

static bool is_unknown(long status)
{
    return status == STATUS_NOT_FOUND || status == STATUS_GONE;
}

json_t *http_get(Http *http, const char *target, GError **error)
{
    if (!call(http, "GET", target, NULL, error))
        return NULL;
    if (!is_unknown(http->status))
        return read_answer(http, error);
    error_set(error, ERR_PROTOCOL,
              "Trino at %s no longer knows the query (HTTP %ld): its coordinator has restarted, or "
              "has dropped a result that was not read in time",
              http->origin, http->status);
    return NULL;
}

json_t *http_post(Http *http, const char *target, const char *body, GError **error)
{
    return call(http, "POST", target, body, error) ? read_answer(http, error) : NULL;
}

long http_put(Http *http, const char *target, const char *body, GError **error)
{
    if (!call(http, "PUT", target, body, error))
        return 0;
    bool expected = http->status == STATUS_OK || http->status == STATUS_ACCEPTED ||
                    http->status == STATUS_CONFLICT || is_unknown(http->status);
    return expected || fail_status(http, error) ? http->status : 0;
}

void http_delete(Http *http, const char *target)
{
    if (aim(http, target))
        try_once(http, "DELETE", NULL, MIN(http->timeout_ms, DELETE_TIMEOUT_MS));
}
