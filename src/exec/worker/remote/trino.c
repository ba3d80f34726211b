#include "exec/worker/remote/trino.h"

#include <string.h>

#include "base/error.h"
#include "base/http.h"
#include "base/text.h"
#include "base/units.h"

#define DEFAULT_TIMEOUT_MS 30000
#define DELETE_TIMEOUT_MS 1000
#define PEEK_TIMEOUT_MS 2000
/* A coordinator's queries do not outlive it, so there is no use in waiting for its return. */
#define RECONNECT_MS 1000
#define RETRY_PAUSE_MS 75
#define MAX_ANSWER_BYTES (64 * MIB)
#define QUOTED_BYTES 200

struct Trino {
    Http *http;
    char *origin;
    char *base; /* the origin, and any path that a proxy puts before Trino's */
    int64_t timeout_ms;
    const HttpExchange *last;
    GByteArray *answer;
};

Trino *trino_new(const Cluster *cluster, GError **error)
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
    Trino *trino = g_new0(Trino, 1);
    trino->origin = g_uri_join(G_URI_FLAGS_ENCODED, g_uri_get_scheme(uri), NULL,
                               g_uri_get_host(uri), g_uri_get_port(uri), "", NULL, NULL);
    trino->base = g_strconcat(trino->origin, g_uri_get_path(uri), NULL);
    trino->timeout_ms = cluster->timeout_ms;
    if (trino->timeout_ms <= 0)
        trino->timeout_ms = DEFAULT_TIMEOUT_MS;
    trino->answer = g_byte_array_sized_new(QUOTED_BYTES);
    trino->http = http_new(&(HttpOptions){.login = cluster->login,
                                          .password = cluster->password,
                                          .authorities = cluster->authorities,
                                          .max_answer_bytes = MAX_ANSWER_BYTES});
    http_add_header(trino->http, "Content-Type", "text/plain; charset=utf-8");
    return trino;
}

void trino_free(Trino *trino)
{
    http_free(trino->http);
    g_byte_array_unref(trino->answer);
    g_free(trino->origin);
    g_free(trino->base);
    g_free(trino);
}

bool trino_add_header(Trino *trino, const char *name, const char *value, GError **error)
{
    if (!value || !*value)
        return true;
    for (const char *at = value; *at; at++)
        if (g_ascii_iscntrl(*at))
            return error_set(error, ERR_INVALID, "Trino's %s cannot hold a control character",
                             name);
    http_add_header(trino->http, name, value);
    return true;
}

bool trino_nonsense(GError **error, const char *what)
{
    return error_set(error, ERR_PROTOCOL, "The answer from trino_url is not Trino's protocol: %s",
                     what);
}

static char *url_of(const Trino *trino, const char *target)
{
    if (*target == '/')
        return g_strconcat(trino->base, target + g_str_has_suffix(trino->base, "/"), NULL);
    g_autoptr(GUri) uri = g_uri_parse(target, G_URI_FLAGS_ENCODED, NULL);
    if (!uri || *g_uri_get_path(uri) != '/')
        return NULL;
    const char *query = g_uri_get_query(uri);
    return g_strconcat(trino->origin, g_uri_get_path(uri), query ? "?" : "", query, NULL);
}

static bool is_repeatable(const char *method)
{
    return !g_str_equal(method, "POST");
}

static HttpFault try_once(Trino *trino, const char *method, const char *url, const char *body,
                          int64_t timeout_ms)
{
    HttpRequest request = {
        .method = method,
        .url = url,
        .body = body,
        .body_length = body ? strlen(body) : 0,
        .sending = is_repeatable(method) ? SEND_REPEATABLY : SEND_ONCE_ON_NEW_CONNECTION,
        .timeout_ms = timeout_ms,
        .answer = g_byte_array_set_size(trino->answer, 0),
    };
    trino->last = http_call(trino->http, &request);
    return trino->last->fault;
}

/* 429 and 503 turn a request away. After 502 or 504 nobody knows whether it arrived. */
static bool is_worth_retrying(long status, bool repeatable)
{
    return status == STATUS_TOO_MANY || status == STATUS_UNAVAILABLE ||
           (repeatable && (status == STATUS_BAD_GATEWAY || status == STATUS_GATEWAY_TIMEOUT));
}

static int64_t retry_pause_ms(const Trino *trino)
{
    int64_t seconds = trino->last->retry_after_seconds;
    return seconds > 0 ? MIN(seconds, G_MAXINT32) * 1000 : RETRY_PAUSE_MS;
}

static bool fail_transfer(const Trino *trino, HttpFault fault, GError **error)
{
    if (fault == FAULT_TOO_LARGE)
        return error_set(error, ERR_LIMIT, "An answer from Trino is over the limit of %dMB",
                         (int)(MAX_ANSWER_BYTES / MIB));
    if (fault == FAULT_TIMEOUT) {
        g_autofree char *limit = units_format(UNIT_TIME, trino->timeout_ms);
        return error_set(error, ERR_PROTOCOL, "Trino at %s did not answer within %s", trino->origin,
                         limit);
    }
    error_set(error, ERR_PROTOCOL, "Cannot reach Trino at %s: %s", trino->origin,
              trino->last->cause);
    if (fault == FAULT_UNTRUSTED || fault == FAULT_AUTHORITIES)
        error_hint(error, "Check trino_url and trino_ca_file.");
    return false;
}

static bool fail_status(const Trino *trino, GError **error)
{
    g_autofree char *printable = text_printable((const char *)trino->answer->data,
                                                (gssize)MIN(trino->answer->len, QUOTED_BYTES + 1));
    g_autofree char *said = text_shorten(printable, QUOTED_BYTES);
    bool refused =
        trino->last->status == STATUS_UNAUTHORIZED || trino->last->status == STATUS_FORBIDDEN;
    return error_set(error, refused ? ERR_DENIED : ERR_PROTOCOL, "Trino at %s %s HTTP %ld%s%s",
                     trino->origin, refused ? "refused the server's credentials with" : "answered",
                     trino->last->status, *said ? ": " : "", said);
}

static int64_t now_ms(void)
{
    return g_get_monotonic_time() / 1000;
}

/* True once there is a last answer, whatever its status. */
static bool call(Trino *trino, const char *method, const char *target, const char *body,
                 GError **error)
{
    g_autofree char *url = url_of(trino, target);
    if (!url)
        return trino_nonsense(error, "a link is not a URL");
    bool repeatable = is_repeatable(method);
    int64_t deadline = now_ms() + trino->timeout_ms;
    for (;;) {
        HttpFault fault = try_once(trino, method, url, body, trino->timeout_ms);
        bool broken = fault == FAULT_BROKEN;
        if (broken)
            deadline = MIN(deadline, now_ms() + RECONNECT_MS);
        bool again = fault == FAULT_NONE ? is_worth_retrying(trino->last->status, repeatable)
                                         : broken && repeatable;
        int64_t pause_ms = retry_pause_ms(trino);
        if (!again || now_ms() + pause_ms >= deadline)
            return fault == FAULT_NONE || fail_transfer(trino, fault, error);
        g_usleep((gulong)pause_ms * 1000);
    }
}

static json_t *read_answer(const Trino *trino, GError **error)
{
    if (trino->last->status != STATUS_OK) {
        fail_status(trino, error);
        return NULL;
    }
    json_error_t fault;
    json_t *answer =
        json_loadb((const char *)trino->answer->data, trino->answer->len, JSON_ALLOW_NUL, &fault);
    if (!answer && json_error_code(&fault) == json_error_null_byte_in_key) {
        error_set(error, ERR_UNSUPPORTED, "A map from Trino cannot have a NUL character in a key");
    } else if (!answer) {
        g_autofree char *cause = text_printable(fault.text, -1);
        g_autofree char *what = g_strdup_printf("it is not JSON (%s)", cause);
        trino_nonsense(error, what);
    }
    return answer;
}

static bool is_unknown(long status)
{
    return status == STATUS_NOT_FOUND || status == STATUS_GONE;
}

json_t *trino_get(Trino *trino, const char *target, GError **error)
{
    if (!call(trino, "GET", target, NULL, error))
        return NULL;
    if (!is_unknown(trino->last->status))
        return read_answer(trino, error);
    error_set(error, ERR_PROTOCOL,
              "Trino at %s no longer knows the query (HTTP %ld): its coordinator has restarted, or "
              "has dropped a result that was not read in time",
              trino->origin, trino->last->status);
    return NULL;
}

json_t *trino_post(Trino *trino, const char *target, const char *body, GError **error)
{
    return call(trino, "POST", target, body, error) ? read_answer(trino, error) : NULL;
}

long trino_put(Trino *trino, const char *target, const char *body, GError **error)
{
    if (!call(trino, "PUT", target, body, error))
        return 0;
    bool expected = trino->last->status == STATUS_OK || trino->last->status == STATUS_ACCEPTED ||
                    trino->last->status == STATUS_CONFLICT || is_unknown(trino->last->status);
    return expected || fail_status(trino, error) ? trino->last->status : 0;
}

json_t *trino_peek(Trino *trino, const char *target)
{
    g_autofree char *url = url_of(trino, target);
    int64_t timeout_ms = MIN(trino->timeout_ms, PEEK_TIMEOUT_MS);
    return url && try_once(trino, "GET", url, NULL, timeout_ms) == FAULT_NONE
               ? read_answer(trino, NULL)
               : NULL;
}

void trino_delete(Trino *trino, const char *target)
{
    g_autofree char *url = url_of(trino, target);
    if (url)
        try_once(trino, "DELETE", url, NULL, MIN(trino->timeout_ms, DELETE_TIMEOUT_MS));
}
