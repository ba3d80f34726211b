#include "cli/client/poster.h"

#include <string.h>

#include "base/error.h"
#include "base/http.h"
#include "cli/client/interrupt.h"
#include "cli/client/socket.h"
#include "cli/client/tls.h"

#define THRIFT_TYPE "application/x-thrift"

struct Poster {
    const Target *target;
    Http *http;
    char *url;
    GByteArray *call;
    GByteArray *reply;
    guint reply_start;
    const HttpExchange *exchange;
};

Poster *poster_new(const Target *target, size_t max_reply_bytes, GError **error)
{
    HttpOptions options = {.login = target->user,
                           .password = target->password,
                           .max_answer_bytes = max_reply_bytes,
                           .is_version_1 = true,
                           .tune_socket = socket_tune};
    if (target->tls && !tls_find_roots(target->trust_store, &options.authorities_file,
                                       &options.authorities_folder, error))
        return NULL;
    g_autofree char *address = target_address(target);
    const char *given = target->http_path ? target->http_path : "cliservice";
    g_autofree char *path = g_uri_escape_string(given + (*given == '/'), "/", FALSE);
    Poster *poster = g_new(Poster, 1);
    *poster =
        (Poster){.target = target,
                 .http = http_new(&options),
                 .url = g_strdup_printf("http%s://%s/%s", target->tls ? "s" : "", address, path)};
    http_add_header(poster->http, "Content-Type", THRIFT_TYPE);
    http_add_header(poster->http, "Accept", THRIFT_TYPE);
    http_add_header(poster->http, "X-XSRF-HEADER", "true");
    return poster;
}

void poster_free(Poster *poster)
{
    http_free(poster->http);
    g_clear_pointer(&poster->call, g_byte_array_unref);
    g_free(poster->url);
    g_free(poster);
}

static bool is_refusal(const HttpExchange *exchange)
{
    return exchange->status > STATUS_OK;
}

/* The timeout starts anew whenever bytes move. A refusal's body is not awaited. */
static bool reach(Poster *poster, HttpStage stage, GError **error)
{
    const HttpExchange *exchange = poster->exchange;
    gint64 deadline = target_deadline(poster->target);
    while (exchange->stage < stage && !is_refusal(exchange)) {
        HttpExchange before = *exchange;
        http_advance(poster->http, SOCKET_POLL_MS);
        if (exchange->bytes_moved != before.bytes_moved || exchange->stage != before.stage)
            deadline = target_deadline(poster->target);
        else if (!socket_may_wait(deadline, error))
            return false;
    }
    return true;
}

bool poster_send(Poster *poster, GByteArray *call, GByteArray *reply, GError **error)
{
    HttpRequest request = {"POST", poster->url, call->data, call->len, SEND_ONCE, .answer = reply};
    poster->exchange = http_start(poster->http, &request);
    g_clear_pointer(&poster->call, g_byte_array_unref);
    poster->call = g_byte_array_ref(call);
    poster->reply = reply;
    poster->reply_start = reply->len;
    return reach(poster, EXCHANGE_ASKING, error);
}

bool poster_await(Poster *poster)
{
    while (poster->exchange->stage < EXCHANGE_ANSWERING && !interrupt_count())
        http_advance(poster->http, SOCKET_POLL_MS);
    return poster->exchange->stage >= EXCHANGE_ANSWERING;
}

static bool refuse_answer(GError **error)
{
    return error_set(error, ERR_PROTOCOL, "the answer is not an HTTP response of Thrift");
}

bool poster_receive(Poster *poster, GError **error)
{
    const HttpExchange *exchange = poster->exchange;
    if (!reach(poster, EXCHANGE_OVER, error))
        return false;
    if (is_refusal(exchange))
        return error_set(error, ERR_PROTOCOL, "the server %s HTTP %s",
                         exchange->status == STATUS_UNAUTHORIZED ? "refused the login:"
                                                                 : "answered",
                         exchange->status_text);
    switch (exchange->fault) {
    case FAULT_NONE:
        return poster->reply->len > poster->reply_start || refuse_answer(error);
    case FAULT_TOO_LARGE:
    case FAULT_NOT_HTTP:
        return refuse_answer(error);
    case FAULT_BROKEN:
        return socket_fail((int)exchange->system_error, error);
    case FAULT_UNTRUSTED:
        return tls_refuse_certificate(exchange->verdict, poster->target->host, error);
    case FAULT_HANDSHAKE:
        /* libcurl names only OpenSSL's constant for that. */
        return error_set(error, ERR_PROTOCOL, "the TLS handshake failed: %s",
                         strstr(exchange->cause, "SSL_ERROR_SYSCALL")
                             ? "the server closed the connection"
                             : exchange->cause);
    default:
        return error_set(error, ERR_PROTOCOL, "%s", exchange->cause);
    }
}
