#include "storage/remote/call.h"

#include "base/error.h"
#include "base/iowait.h"
#include "base/pace.h"
#include "base/text.h"
#include "storage/remote/work.h"

/* How soon a kill is seen. */
#define POLL_MS 20
#define FIRST_PAUSE_MS 40
#define MAX_DOUBLINGS 6
/* So that a dead connection, or a dead NameNode, leaves time for others. */
#define STALLS_PER_TIMEOUT 3
#define CLEANUP_MS 1000
#define MAX_DETAIL 300

typedef struct {
    Http *http;
    char *ca_file;
} Connections;

static void free_connections(void *data)
{
    Connections *connections = data;
    http_free(connections->http);
    g_free(connections->ca_file);
    g_free(connections);
}

static Http *own_http(const Stores *stores)
{
    static GPrivate own = G_PRIVATE_INIT(free_connections);
    Connections *connections = g_private_get(&own);
    if (connections && g_str_equal(connections->ca_file, stores->ca_file))
        return connections->http;
    HttpOptions options = {.authorities_file = *stores->ca_file ? stores->ca_file : NULL,
                           .max_answer_bytes = CALL_MAX_ANSWER,
                           .is_version_1 = true};
    connections = g_new(Connections, 1);
    *connections = (Connections){http_new(&options), g_strdup(stores->ca_file)};
    g_private_replace(&own, connections);
    return connections->http;
}

/* The time in which the work was paused is not the store's. */
static int64_t waited_ms(int64_t since_us)
{
    return MIN((g_get_monotonic_time() - since_us) / 1000, INT64_C(2) * POLL_MS);
}

bool call_send(Call *call, HttpRequest request, GError **error)
{
    if (!call->is_cleanup && !work_goes_on(error))
        return false;
    Http *http = own_http(call->stores);
    g_byte_array_set_size(request.answer, 0);
    const HttpExchange *exchange = http_start(http, &request);
    call->http = http;
    call->exchange = exchange;
    int64_t most_ms = call->stores->timeout_ms / STALLS_PER_TIMEOUT;
    most_ms = call->is_cleanup ? MIN(most_ms, CLEANUP_MS) : most_ms;
    for (int64_t still_ms = 0, moved = 0; exchange->stage != EXCHANGE_OVER;) {
        int64_t began_us = g_get_monotonic_time();
        IoWait wait = iowait_begin();
        http_advance(http, POLL_MS);
        iowait_end(&wait);
        still_ms = exchange->bytes_moved > moved ? 0 : still_ms + waited_ms(began_us);
        if (request.body_length)
            pace_count_bytes(IO_WRITE, MAX(exchange->bytes_moved - moved, 0));
        moved = exchange->bytes_moved;
        if (exchange->stage == EXCHANGE_OVER)
            break;
        bool goes_on = call->is_cleanup || work_goes_on(error);
        if (!goes_on || still_ms > most_ms) {
            http_give_up(http);
            call->lost_ms += still_ms;
            return goes_on;
        }
    }
    return true;
}

bool call_may_pass(const Call *call)
{
    const HttpExchange *exchange = call->exchange;
    if (exchange->fault)
        return exchange->fault == FAULT_BROKEN || exchange->fault == FAULT_TIMEOUT ||
               exchange->fault == FAULT_NO_HOST || exchange->fault == FAULT_HANDSHAKE;
    return exchange->status == STATUS_TOO_MANY || exchange->status == STATUS_SERVER_ERROR ||
           (exchange->status >= STATUS_BAD_GATEWAY && exchange->status <= STATUS_GATEWAY_TIMEOUT);
}

bool call_back_off(Call *call)
{
    int longest_ms = FIRST_PAUSE_MS << MIN(call->tries, MAX_DOUBLINGS);
    int64_t pause_ms = g_random_int_range(longest_ms / 2, longest_ms);
    call->tries++;
    call->lost_ms += pause_ms;
    if (call->is_cleanup || call->lost_ms >= call->stores->timeout_ms)
        return false;
    for (; pause_ms > 0 && work_goes_on(NULL); pause_ms -= POLL_MS) {
        g_auto(IoWait) wait = iowait_begin();
        g_usleep((gulong)MIN(pause_ms, POLL_MS) * 1000);
    }
    return true;
}

bool call_fail(const Call *call, const char *who, const char *detail, GError **error)
{
    const HttpExchange *exchange = call->exchange;
    g_autoptr(GString) cause = g_string_new(who);
    if (exchange->fault == FAULT_TIMEOUT)
        g_string_append(cause, " does not answer");
    else if (exchange->fault)
        g_string_append_printf(cause, " cannot be reached: %s", exchange->cause);
    else
        g_string_append_printf(cause, " answers %ld", exchange->status);
    if (detail && !exchange->fault) {
        g_autofree char *printable = text_printable(detail, -1);
        g_autofree char *shown = text_shorten(printable, MAX_DETAIL);
        g_string_append_printf(cause, ": %s", shown);
    }
    if (call->tries > 1)
        g_string_append_printf(cause, " (%d tries within storage_timeout)", call->tries);
    return error_set(error, ERR_STORAGE, "%s", cause->str);
}
