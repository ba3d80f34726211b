#include "server/core/openlineage/herald.h"

#include <string.h>

#include "base/http.h"
#include "base/json.h"
#include "base/log.h"
#include "server/core/openlineage/event.h"

#define MAX_QUEUED_BYTES (16 * MIB)
#define REQUEST_TIMEOUT_MS 30000
/* How soon a request is given up at a stop or a reload. */
#define POLL_MS 20
#define FIRST_PAUSE_US (250 * G_TIME_SPAN_MILLISECOND)
#define LONGEST_PAUSE_US (30 * G_TIME_SPAN_SECOND)
/* An event that the receiver fails on must not hold up the rest for ever. */
#define MAX_SERVER_ERRORS 5
#define STATUS_REQUEST_TIMEOUT 408

struct Herald {
    GThread *thread; /* NULL until there is a receiver */
    GMutex lock;     /* of the rest */
    GCond changed;
    Receiver *receiver; /* NULL if there is none, and at a stop */
    bool is_stopping;
    GQueue queue; /* of facts as GRefString, empty if scrubbed; only the thread removes any */
    size_t bytes;
    bool has_overflowed; /* since the queue was last empty */
    HeraldCounts counts;
};

/* What the thread alone uses. */
typedef struct {
    Herald *herald;
    Receiver *receiver;
    Http *http;        /* for that receiver */
    int64_t pause_us;  /* 0 unless the last attempt failed */
    int server_errors; /* on the first event of the queue */
} Courier;

typedef enum { OUTCOME_SENT, OUTCOME_REFUSED, OUTCOME_FAILED, OUTCOME_ABANDONED } Outcome;

static bool is_current(const Courier *courier)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&courier->herald->lock);
    return courier->herald->receiver == courier->receiver;
}

static void connect_to_receiver(Courier *courier)
{
    const Receiver *receiver = courier->receiver;
    courier->http =
        http_new(&(HttpOptions){.authorities = receiver->authorities, .max_answer_bytes = MIB});
    http_add_header(courier->http, "Content-Type", "application/json");
    if (receiver->token) {
        g_autofree char *bearer = g_strconcat("Bearer ", receiver->token, NULL);
        http_add_header(courier->http, "Authorization", bearer);
    }
}

/* A wrong token or address may be put right by a reload, so the event waits for that. */
static Outcome judge(Courier *courier, long status)
{
    if (status >= STATUS_OK && status < STATUS_MOVED)
        return OUTCOME_SENT;
    switch (status) {
    case STATUS_UNAUTHORIZED:
    case STATUS_FORBIDDEN:
    case STATUS_NOT_FOUND:
    case STATUS_REQUEST_TIMEOUT:
    case STATUS_TOO_MANY:
    case STATUS_BAD_GATEWAY:
    case STATUS_UNAVAILABLE:
    case STATUS_GATEWAY_TIMEOUT:
        return OUTCOME_FAILED;
    default:
        return status < STATUS_OK || (status >= STATUS_SERVER_ERROR &&
                                      ++courier->server_errors < MAX_SERVER_ERRORS)
                   ? OUTCOME_FAILED
                   : OUTCOME_REFUSED;
    }
}

static Outcome post(Courier *courier, const char *text)
{
    g_autoptr(json_t) facts = json_loads(text, 0, NULL);
    g_autofree char *body = facts ? run_event_compose(facts, courier->receiver) : NULL;
    if (!body)
        return OUTCOME_REFUSED;
    if (!courier->http)
        connect_to_receiver(courier);
    g_autoptr(GByteArray) answer = g_byte_array_new();
    const HttpExchange *exchange =
        http_start(courier->http, &(HttpRequest){.method = "POST",
                                                 .url = courier->receiver->url,
                                                 .body = body,
                                                 .body_length = strlen(body),
                                                 .timeout_ms = REQUEST_TIMEOUT_MS,
                                                 .answer = answer});
    while (exchange->stage != EXCHANGE_OVER) {
        if (!is_current(courier)) {
            http_give_up(courier->http);
            return OUTCOME_ABANDONED;
        }
        http_advance(courier->http, POLL_MS);
    }
    Outcome outcome = judge(courier, exchange->status);
    if (outcome == OUTCOME_REFUSED)
        log_warning("openlineage_url refuses the event of query %s, with status %ld",
                    json_text_of(facts, "query_id"), exchange->status);
    else if (outcome == OUTCOME_FAILED && !courier->pause_us)
        log_warning("openlineage_url takes no events, and will be tried again: %.200s",
                    exchange->fault || !exchange->status_text ? exchange->cause
                                                              : exchange->status_text);
    return outcome;
}

/* This and the next two are called under the lock. */
static void remove_first(Herald *herald, int64_t *count)
{
    g_autoptr(GRefString) text = g_queue_pop_head(&herald->queue);
    herald->bytes -= g_ref_string_length(text);
    herald->has_overflowed &= herald->queue.length > 0;
    ++*count;
}

static void back_off(Courier *courier)
{
    Herald *herald = courier->herald;
    herald->counts.failures++;
    courier->pause_us = CLAMP(2 * courier->pause_us, FIRST_PAUSE_US, LONGEST_PAUSE_US);
    int64_t end = g_get_monotonic_time() + courier->pause_us;
    while (herald->receiver == courier->receiver &&
           g_cond_wait_until(&herald->changed, &herald->lock, end))
        continue;
}

static void deliver_first(Courier *courier)
{
    Herald *herald = courier->herald;
    g_autoptr(Receiver) former = courier->receiver;
    courier->receiver = receiver_ref(herald->receiver);
    g_autofree char *text = g_strdup(g_queue_peek_head(&herald->queue));
    g_mutex_unlock(&herald->lock);
    if (former != courier->receiver) {
        g_clear_pointer(&courier->http, http_free);
        courier->pause_us = 0;
    }
    Outcome outcome = courier->receiver ? post(courier, text) : OUTCOME_REFUSED;
    g_mutex_lock(&herald->lock);
    if (outcome == OUTCOME_FAILED) {
        back_off(courier);
    } else if (outcome != OUTCOME_ABANDONED) {
        remove_first(herald,
                     outcome == OUTCOME_SENT ? &herald->counts.sent : &herald->counts.dropped);
        courier->pause_us = courier->server_errors = 0;
    }
}

static void *run(void *data)
{
    Herald *herald = data;
    Courier courier = {.herald = herald};
    g_mutex_lock(&herald->lock);
    while (!herald->is_stopping) {
        if (herald->queue.length)
            deliver_first(&courier);
        else
            g_cond_wait(&herald->changed, &herald->lock);
    }
    g_mutex_unlock(&herald->lock);
    g_clear_pointer(&courier.http, http_free);
    receiver_unref(courier.receiver);
    return NULL;
}

Herald *herald_new(void)
{
    Herald *herald = g_new0(Herald, 1);
    g_mutex_init(&herald->lock);
    g_cond_init(&herald->changed);
    return herald;
}

static void set_receiver(Herald *herald, Receiver *receiver, bool is_stopping)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
    receiver_unref(herald->receiver);
    herald->receiver = receiver_ref(receiver);
    herald->is_stopping = is_stopping;
    g_cond_signal(&herald->changed);
}

void herald_free(Herald *herald)
{
    set_receiver(herald, NULL, true);
    g_clear_pointer(&herald->thread, g_thread_join);
    if (herald->queue.length)
        log_warning("%u OpenLineage events were not sent", herald->queue.length);
    g_queue_clear_full(&herald->queue, (GDestroyNotify)g_ref_string_release);
    g_cond_clear(&herald->changed);
    g_mutex_clear(&herald->lock);
    g_free(herald);
}

void herald_configure(Herald *herald, Receiver *receiver)
{
    set_receiver(herald, receiver, false);
    if (receiver && !herald->thread)
        herald->thread = g_thread_new("openlineage", run, herald);
}

bool herald_is_wanted(Herald *herald)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
    return herald->receiver != NULL;
}

void herald_send(Herald *herald, const json_t *facts)
{
    g_autofree char *text = json_dumps(facts, JSON_COMPACT);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
    if (text && herald->bytes + strlen(text) <= MAX_QUEUED_BYTES) {
        herald->bytes += strlen(text);
        g_queue_push_tail(&herald->queue, g_ref_string_new(text));
        g_cond_signal(&herald->changed);
        return;
    }
    herald->counts.dropped++;
    if (!herald->has_overflowed)
        log_warning("OpenLineage events are being dropped, as their queue is full");
    herald->has_overflowed = true;
}

static GPtrArray *list_waiting(Herald *herald)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_ref_string_release);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
    for (const GList *link = herald->queue.head; link; link = link->next)
        g_ptr_array_add(texts, g_ref_string_acquire(link->data));
    return texts;
}

/* The event loop takes the lock too, so no search holds it. */
int64_t herald_scrub(Herald *herald, Needle *needle)
{
    g_autoptr(GPtrArray) texts = list_waiting(herald);
    int64_t count = 0;
    for (guint i = 0; i < texts->len; i++) {
        char *text = texts->pdata[i];
        g_mutex_lock(&herald->lock);
        g_autofree char *copy = g_strdup(text);
        g_mutex_unlock(&herald->lock);
        if (!needle_is_in(needle, copy, strlen(copy)))
            continue;
        g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
        memset(text, 0, g_ref_string_length(text));
        count++;
    }
    return count;
}

HeraldCounts herald_counts(Herald *herald)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&herald->lock);
    HeraldCounts counts = herald->counts;
    counts.queued = herald->queue.length;
    return counts;
}
