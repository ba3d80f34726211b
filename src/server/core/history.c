#include "server/core/history.h"

#include "base/log.h"
#include "base/units.h"
#include "profile/pack.h"
#include "store/baselines.h"
#include "store/column_lineage.h"
#include "store/profiles.h"
#include "store/records.h"

#define BATCH_US 100000
/* The clerk has one batch at a time, so this is the most for which another change waits. */
#define BATCH_ROWS 200
#define BATCH_BYTES MIB
/* A batch deletes this many more than it adds, so that expiry keeps up with any load. */
#define EXPIRED_ROWS 100
/* While there is more to delete, it rests this many times as long as a batch took. */
#define REST_PER_WORK 19
/* A batch with nothing to add is a sign that no short statement is there to be held up. */
#define IDLE_REST_PER_WORK 1
#define MIN_SWEEP_US ((int64_t)G_USEC_PER_SEC)
#define MAX_SWEEP_US (60 * (int64_t)G_USEC_PER_SEC)
/* If the disk hangs, records are dropped rather than heaped up in memory. */
#define MAX_BACKLOG_MIB 32
/* What Jansson takes for a member of an object, besides its text. */
#define MEMBER_BYTES 128

static const char *const tables[RECORD_KIND_COUNT] = {
    HISTORY_TABLE, QUERY_POOLS_TABLE, TRIGGER_EVENTS_TABLE, AUDIT_TABLE, PROFILES_TABLE};

typedef struct {
    RecordKind kind;
    json_t *row;
    size_t bytes;
} Record;

typedef struct {
    History *history;
    GPtrArray *records;
    size_t bytes;
    int64_t expire_before[RECORD_KIND_COUNT];
    int64_t profile_max_size, profile_total_size;
    int64_t lineage_before, lineage_max_rows;
    bool has_more_expired;
    int64_t took_us;
    GError *error;
} Bundle;

typedef struct {
    uint64_t through; /* the count of records that it waits for */
    GAsyncQueue *written;
} Waiter;

typedef struct {
    HistoryScribe scribe;
    void *data;
} Postponed;

struct History {
    Clerk *clerk;
    int64_t retention_us[RECORD_KIND_COUNT];
    int64_t profile_max_size, profile_total_size;
    int64_t lineage_retention_us, lineage_max_rows;
    GQueue backlog; /* of the records that the clerk has yet to get */
    size_t bytes;   /* of those, and of the clerk's */
    uint64_t accepted;
    uint64_t settled; /* written or lost */
    GQueue waiters;
    GQueue postponed;
    bool is_closed;
    guint writing;  /* bundles that the clerk has */
    size_t dropped; /* since the log last said so */
    size_t lost;
    HistoryObserver observer;
    void *observer_data;
    struct event *batch_timer;
    struct event *expiry_timer;
    struct event *end_of_pass;
};

static void record_free(void *record)
{
    json_decref(((Record *)record)->row);
    g_free(record);
}

static void write_profile(Store *store, const json_t *row, int64_t max_bytes)
{
    g_autoptr(GBytes) packed = profile_pack(json_object_get(row, "facts"), (size_t)max_bytes);
    if (packed)
        profiles_insert(store, json_text_of(row, "query_id"), json_integer_of(row, "end_time"),
                        packed);
}

static void write_bundle(void *data)
{
    Bundle *bundle = data;
    Store *store = clerk_store(bundle->history->clerk);
    int64_t began = g_get_monotonic_time();
    int64_t added[RECORD_KIND_COUNT] = {0};
    bool has_new_baseline = false;
    store_begin(store);
    for (guint i = 0; i < bundle->records->len; i++) {
        const Record *record = bundle->records->pdata[i];
        if (record->kind == RECORD_QUERY)
            has_new_baseline |= baselines_count(store, record->row);
        if (record->kind == RECORD_PROFILE)
            write_profile(store, record->row, bundle->profile_max_size);
        else
            records_insert(store, tables[record->kind], record->row);
        added[record->kind]++;
    }
    for (RecordKind kind = 0; kind < RECORD_KIND_COUNT; kind++) {
        int64_t most = added[kind] + EXPIRED_ROWS;
        if (records_expire(store, tables[kind], bundle->expire_before[kind], most) == most)
            bundle->has_more_expired = true;
    }
    int64_t most = added[RECORD_PROFILE] + EXPIRED_ROWS;
    if (profiles_trim(store, bundle->profile_total_size, most) == most)
        bundle->has_more_expired = true;
    if (baselines_expire(store, bundle->expire_before[RECORD_QUERY], EXPIRED_ROWS) == EXPIRED_ROWS)
        bundle->has_more_expired = true;
    if (column_lineage_expire(store, bundle->lineage_before, bundle->lineage_max_rows))
        bundle->has_more_expired = true;
    if (has_new_baseline)
        baselines_trim(store);
    store_end(store, &bundle->error);
    bundle->took_us = g_get_monotonic_time() - began;
}

static void tell_waiters(History *history, uint64_t settled)
{
    for (Waiter *waiter;
         (waiter = g_queue_peek_head(&history->waiters)) && waiter->through <= settled;) {
        g_async_queue_push(waiter->written, GINT_TO_POINTER(true));
        g_async_queue_unref(waiter->written);
        g_free(g_queue_pop_head(&history->waiters));
    }
}

static void report_losses(History *history, const Bundle *bundle)
{
    if (bundle->error) {
        history->lost += bundle->records->len;
        log_error("%u history records are lost: %s", bundle->records->len, bundle->error->message);
    }
    if (history->dropped && history->bytes < MAX_BACKLOG_MIB * MIB / 2) {
        log_error("%zu history records are lost: the sys database was too slow", history->dropped);
        history->dropped = 0;
    }
}

static void set_timer(struct event *timer, int64_t delay_us)
{
    struct timeval delay = timeval_from_us(delay_us);
    evtimer_add(timer, &delay);
}

static int64_t sweep_interval(const History *history)
{
    int64_t shortest = history->lineage_retention_us;
    for (RecordKind kind = 0; kind < RECORD_KIND_COUNT; kind++)
        if (history->retention_us[kind])
            shortest = MIN(shortest, history->retention_us[kind]);
    return CLAMP(shortest, MIN_SWEEP_US, MAX_SWEEP_US);
}

static void write_if_due(History *history);

static void on_written(void *data)
{
    Bundle *bundle = data;
    History *history = bundle->history;
    history->writing--;
    history->bytes -= bundle->bytes;
    history->settled += bundle->records->len;
    report_losses(history, bundle);
    tell_waiters(history, history->settled);
    int64_t rest_us = bundle->took_us * (bundle->records->len ? REST_PER_WORK : IDLE_REST_PER_WORK);
    bool goes_on = bundle->has_more_expired && !bundle->error;
    set_timer(history->expiry_timer,
              goes_on ? MIN(rest_us, MIN_SWEEP_US) : sweep_interval(history));
    g_ptr_array_unref(bundle->records);
    g_clear_error(&bundle->error);
    g_free(bundle);
    write_if_due(history);
}

static void write_some(History *history, guint most_rows, size_t most_bytes)
{
    Bundle *bundle = g_new(Bundle, 1);
    *bundle = (Bundle){history, .records = g_ptr_array_new_with_free_func(record_free),
                       .profile_max_size = history->profile_max_size,
                       .profile_total_size = history->profile_total_size};
    while (history->backlog.length && bundle->records->len < most_rows &&
           bundle->bytes < most_bytes) {
        Record *record = g_queue_pop_head(&history->backlog);
        bundle->bytes += record->bytes;
        g_ptr_array_add(bundle->records, record);
    }
    for (RecordKind kind = 0; kind < RECORD_KIND_COUNT; kind++)
        bundle->expire_before[kind] = g_get_real_time() - history->retention_us[kind];
    bundle->lineage_before = g_get_real_time() - history->lineage_retention_us;
    bundle->lineage_max_rows = history->lineage_max_rows;
    evtimer_del(history->batch_timer);
    history->writing++;
    clerk_run(history->clerk, write_bundle, on_written, bundle);
}

static void write_if_due(History *history)
{
    if (history->writing || !history->backlog.length)
        return;
    if (history->waiters.length || history->backlog.length >= BATCH_ROWS ||
        history->bytes >= BATCH_BYTES)
        write_some(history, BATCH_ROWS, BATCH_BYTES);
    else if (!evtimer_pending(history->batch_timer, NULL))
        set_timer(history->batch_timer, BATCH_US);
}

static void call_scribes(History *history)
{
    for (Postponed *first; (first = g_queue_pop_head(&history->postponed)); g_free(first))
        first->scribe(first->data);
}

static void on_end_of_pass(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    call_scribes(data);
}

void history_postpone(History *history, HistoryScribe scribe, void *data)
{
    g_queue_push_tail(&history->postponed,
                      g_memdup2(&(Postponed){scribe, data}, sizeof(Postponed)));
    if (history->is_closed)
        call_scribes(history);
    else
        event_active(history->end_of_pass, 0, 0);
}

GAsyncQueue *history_flush(History *history)
{
    call_scribes(history);
    GAsyncQueue *written = g_async_queue_new();
    Waiter waiter = {history->accepted, g_async_queue_ref(written)};
    g_queue_push_tail(&history->waiters, g_memdup2(&waiter, sizeof waiter));
    tell_waiters(history, history->settled);
    write_if_due(history);
    return written;
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    History *history = data;
    if (!history->writing)
        write_some(history, BATCH_ROWS, BATCH_BYTES);
}

History *history_new(struct event_base *loop, Clerk *clerk)
{
    History *history = g_new(History, 1);
    *history = (History){
        .clerk = clerk,
        .batch_timer = evtimer_new(loop, on_timer, history),
        .expiry_timer = evtimer_new(loop, on_timer, history),
        .end_of_pass = event_new(loop, -1, 0, on_end_of_pass, history),
    };
    return history;
}

void history_close(History *history)
{
    history->is_closed = true;
    call_scribes(history);
    write_some(history, G_MAXUINT, SIZE_MAX);
}

void history_free(History *history)
{
    tell_waiters(history, UINT64_MAX);
    event_free(history->batch_timer);
    event_free(history->expiry_timer);
    event_free(history->end_of_pass);
    g_queue_clear_full(&history->backlog, record_free);
    g_free(history);
}

void history_configure(History *history, const Settings *settings)
{
    history->retention_us[RECORD_QUERY] = settings->history_retention * 1000;
    history->retention_us[RECORD_QUERY_POOL] = settings->history_retention * 1000;
    history->retention_us[RECORD_TRIGGER_EVENT] = settings->history_retention * 1000;
    history->retention_us[RECORD_PROFILE] =
        MIN(settings->profile_retention, settings->history_retention) * 1000;
    history->profile_max_size = settings->profile_max_size;
    history->profile_total_size = settings->profile_total_size;
    history->retention_us[RECORD_AUDIT] = settings->audit_retention * 1000;
    history->lineage_retention_us = settings->lineage_retention * 1000;
    history->lineage_max_rows = settings->lineage_max_rows;
    write_some(history, BATCH_ROWS, BATCH_BYTES);
}

static size_t bytes_of(json_t *value)
{
    size_t bytes = json_string_length(value);
    for (void *each = json_object_iter(value); each; each = json_object_iter_next(value, each))
        bytes += MEMBER_BYTES + bytes_of(json_object_iter_value(each));
    for (size_t i = 0; i < json_array_size(value); i++)
        bytes += MEMBER_BYTES + bytes_of(json_array_get(value, i));
    return bytes;
}

/* Profiles give way first. The last quarter is for the audit log, which queries cannot push out. */
static bool has_room(const History *history, const Record *record)
{
    size_t quarters = record->kind == RECORD_AUDIT ? 4 : record->kind == RECORD_PROFILE ? 1 : 3;
    return history->bytes + record->bytes <= MAX_BACKLOG_MIB * MIB / 4 * quarters;
}

void history_record(History *history, RecordKind kind, json_t *row)
{
    if (history->observer)
        history->observer(history->observer_data, kind, row);
    Record record = {kind, row, bytes_of(row)};
    if (history->retention_us[kind] && has_room(history, &record)) {
        g_queue_push_tail(&history->backlog, g_memdup2(&record, sizeof record));
        history->bytes += record.bytes;
        history->accepted++;
        write_if_due(history);
        return;
    }
    json_decref(row);
    if (!history->retention_us[kind] || kind == RECORD_PROFILE)
        return;
    history->lost++;
    if (!history->dropped++)
        log_error("History records are being dropped: the sys database is not taking them, and "
                  "their backlog is at its limit of %dMB",
                  MAX_BACKLOG_MIB);
}

void history_observe(History *history, HistoryObserver observer, void *data)
{
    history->observer = observer;
    history->observer_data = data;
}

size_t history_lost(const History *history)
{
    return history->lost;
}

size_t history_backlog_bytes(const History *history)
{
    return history->bytes;
}
