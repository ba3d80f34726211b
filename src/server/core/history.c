#include "server/core/history.h"

#include "base/log.h"
#include "store/records.h"

#define BATCH_US 100000
#define MIN_SWEEP_US ((int64_t)G_USEC_PER_SEC)
#define MAX_SWEEP_US (3600 * (int64_t)G_USEC_PER_SEC)
/* If the disk hangs, records are dropped rather than heaped up in memory. */
#define MAX_UNWRITTEN 200000

typedef struct {
    History *history;
    json_t *rows[RECORD_KIND_COUNT];
    size_t count;
    int64_t expire_before;
    int64_t expire_audit_before;
    GError *error;
} Bundle;

struct History {
    Clerk *clerk;
    int64_t retention_us;
    int64_t audit_retention_us;
    Bundle *filling;
    size_t unwritten;
    size_t dropped;
    size_t lost;
    HistoryObserver observer;
    void *observer_data;
    struct event *batch_timer;
    struct event *sweep_timer;
};

static Bundle *bundle_new(History *history)
{
    Bundle *bundle = g_new(Bundle, 1);
    *bundle = (Bundle){.history = history, .rows = {json_array(), json_array(), json_array()}};
    return bundle;
}

static void bundle_free(Bundle *bundle)
{
    for (RecordKind kind = 0; kind < RECORD_KIND_COUNT; kind++)
        json_decref(bundle->rows[kind]);
    g_clear_error(&bundle->error);
    g_free(bundle);
}

static void write_bundle(void *data)
{
    Bundle *bundle = data;
    Store *store = clerk_store(bundle->history->clerk);
    store_begin(store);
    records_expire(store, bundle->expire_before);
    records_expire_audit(store, bundle->expire_audit_before);
    records_insert(store, HISTORY_TABLE, bundle->rows[RECORD_QUERY]);
    records_insert(store, TRIGGER_EVENTS_TABLE, bundle->rows[RECORD_TRIGGER_EVENT]);
    records_insert(store, AUDIT_TABLE, bundle->rows[RECORD_AUDIT]);
    store_end(store, &bundle->error);
}

static void on_written(void *data)
{
    Bundle *bundle = data;
    History *history = bundle->history;
    history->unwritten -= bundle->count;
    history->lost += bundle->error ? bundle->count : 0;
    if (bundle->error)
        log_error("%zu history records are lost: %s", bundle->count, bundle->error->message);
    if (history->dropped)
        log_error("%zu history records are lost: the disk is too slow", history->dropped);
    history->dropped = 0;
    bundle_free(bundle);
}

void history_flush(History *history)
{
    history->filling->expire_before = g_get_real_time() - history->retention_us;
    history->filling->expire_audit_before = g_get_real_time() - history->audit_retention_us;
    clerk_run(history->clerk, write_bundle, on_written, history->filling);
    history->filling = bundle_new(history);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    history_flush(data);
}

History *history_new(struct event_base *loop, Clerk *clerk)
{
    History *history = g_new(History, 1);
    *history = (History){
        .clerk = clerk,
        .filling = bundle_new(history),
        .batch_timer = evtimer_new(loop, on_timer, history),
        .sweep_timer = event_new(loop, -1, EV_PERSIST, on_timer, history),
    };
    return history;
}

void history_free(History *history)
{
    event_free(history->batch_timer);
    event_free(history->sweep_timer);
    bundle_free(history->filling);
    g_free(history);
}

void history_configure(History *history, const Settings *settings)
{
    history->retention_us = settings->history_retention * 1000;
    history->audit_retention_us = settings->audit_retention * 1000;
    int64_t shortest = history->audit_retention_us;
    if (history->retention_us)
        shortest = MIN(shortest, history->retention_us);
    struct timeval interval = timeval_from_us(CLAMP(shortest, MIN_SWEEP_US, MAX_SWEEP_US));
    event_add(history->sweep_timer, &interval);
    history_flush(history);
}

void history_record(History *history, RecordKind kind, json_t *row)
{
    if (history->observer)
        history->observer(history->observer_data, kind, row);
    bool wanted = kind == RECORD_AUDIT || history->retention_us;
    if (!wanted || history->unwritten >= MAX_UNWRITTEN) {
        history->dropped += wanted;
        history->lost += wanted;
        json_decref(row);
        return;
    }
    json_array_append_new(history->filling->rows[kind], row);
    history->unwritten++;
    if (history->filling->count++ == 0) {
        struct timeval delay = timeval_from_us(BATCH_US);
        evtimer_add(history->batch_timer, &delay);
    }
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
