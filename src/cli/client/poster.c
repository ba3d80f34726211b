#include "cli/client/poster.h"

#include <string.h>

#include "base/error.h"
#include "base/http.h"
#include "cli/client/interrupt.h"
#include "cli/client/socket.h"
#include "cli/client/tls.h"
#include "hs2/post.h"

#define THRIFT_TYPE "application/x-thrift"

struct Poster {
    const Target *target;
    Http *http;
    char *url;
    GByteArray *call;
    GByteArray *reply;
    guint reply_start;
    const HttpExchange *exchange;
    char *cookie; /* the header that stands for a Kerberos ticket, or NULL */
};

Poster *poster_new(const Target *target, size_t max_reply_bytes, GError **error)
{
    HttpOptions options = {.login = target->user,
                           .password = target->principal ? NULL : target->password,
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
    g_free(poster->cookie);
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

static bool post(Poster *poster, GError **error)
{
    g_autofree char *authorization = NULL;
    if (poster->target->principal && !poster->cookie) {
        g_autofree char *token = initiator_negotiate(poster->target->principal, NULL, error);
        if (!token)
            return false;
        authorization = g_strconcat("Authorization: ", token, NULL);
    }
    const char *const headers[] = {authorization ? authorization : poster->cookie, NULL};
    HttpRequest request = {"POST",
                           poster->url,
                           poster->call->data,
                           poster->call->len,
                           SEND_ONCE,
                           .answer = poster->reply,
                           .headers = headers};
    g_byte_array_set_size(poster->reply, poster->reply_start);
    poster->exchange = http_start(poster->http, &request);
    return reach(poster, EXCHANGE_ASKING, error);
}

bool poster_send(Poster *poster, GByteArray *call, GByteArray *reply, GError **error)
{
    g_clear_pointer(&poster->call, g_byte_array_unref);
    poster->call = g_byte_array_ref(call);
    poster->reply = reply;
    poster->reply_start = reply->len;
    return post(poster, error);
}

/* The call was not made, so it may be sent again with a ticket. */
static bool drop_stale_cookie(Poster *poster)
{
    bool is_stale = poster->cookie && poster->exchange->status == STATUS_UNAUTHORIZED;
    if (is_stale)
        g_clear_pointer(&poster->cookie, g_free);
    return is_stale;
}

static void keep_cookie(Poster *poster)
{
    const char *cookie = poster->target->principal ? http_header(poster->http, "Set-Cookie") : NULL;
    if (!cookie || !g_str_has_prefix(cookie, POST_LOGIN_COOKIE "="))
        return;
    g_free(poster->cookie);
    poster->cookie = g_strdup_printf("Cookie: %.*s", (int)strcspn(cookie, ";"), cookie);
}

bool poster_await(Poster *poster)
{
    do {
        while (poster->exchange->stage < EXCHANGE_ANSWERING && !interrupt_count())
            http_advance(poster->http, SOCKET_POLL_MS);
    } while (drop_stale_cookie(poster) && post(poster, NULL));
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
    if (drop_stale_cookie(poster) && !(post(poster, error) && reach(poster, EXCHANGE_OVER, error)))
        return false;
    keep_cookie(poster);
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
