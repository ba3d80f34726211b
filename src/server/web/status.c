#include "server/web/status.h"

#include <math.h>

#include "base/text.h"
#include "config.h"
#include "server/run/admission.h"
#include "server/run/views.h"
#include "server/web/web.h"
#include "store/clerk.h"
#include "store/recent.h"

#define MAX_LISTED 100
#define MAX_STATEMENT_BYTES 2000
#define MAX_CHARTED_POOLS 8
#define JSON_STYLE (JSON_COMPACT | JSON_REAL_PRECISION(12))

typedef struct {
    Snapshot snapshot;
    json_t *document;
} Present;

typedef struct {
    const Clerk *clerk;
    const char *owner;
    char *text;
} Past;

typedef struct {
    const char *path;
    double total;
    double cores[CHART_SECONDS];
} Series;

static const char *owner_for(const Viewer *viewer)
{
    return viewer->admin ? NULL : viewer->user;
}

/* Allocated as GLib frees it. */
static char *dump(const json_t *document)
{
    size_t length = json_dumpb(document, NULL, 0, JSON_STYLE);
    char *text = g_malloc0(length + 1);
    json_dumpb(document, text, length, JSON_STYLE);
    return text;
}

static json_t *shorten_statements(json_t *rows)
{
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        g_autofree char *shown = text_shorten(json_text_of(row, "statement"), MAX_STATEMENT_BYTES);
        json_object_set_new(row, "statement", json_string(shown));
    }
    return rows;
}

/* The oldest of those that wait, or of those that governed, and how many there are. */
static bool is_held_back(const Query *query)
{
    return query_is_slotless(query) ? !query->cores : query_is_waiting(query);
}

static json_t *list_queries(const GPtrArray *queries, const char *owner, bool waiting)
{
    json_t *rows = json_array();
    json_int_t count = 0;
    int64_t now = g_get_monotonic_time();
    for (guint i = 0; i < queries->len; i++) {
        const Governed *governed = queries->pdata[i];
        if (!admission_is_listed(governed->owner, now) ||
            is_held_back(governed->query) != waiting ||
            (owner && !g_str_equal(owner, governed->query->identity.user)))
            continue;
        if (count++ < MAX_LISTED)
            json_array_append_new(rows, views_live_row(governed->owner, now));
    }
    return json_pack("{sI so}", "count", count, "rows", shorten_statements(rows));
}

static json_t *list_pools(const GArray *pools)
{
    json_t *rows = json_array();
    for (guint i = 0; i < pools->len; i++) {
        const PoolFigures *pool = &g_array_index(pools, PoolFigures, i);
        const Gauges *now = &pool->now;
        if (pool->is_live)
            json_array_append_new(
                rows,
                json_pack("{ss sf sf sf sf sf sf sf sf}", "path", pool->path, "running",
                          now->running, "waiting", now->queued + now->paused, "parallelism",
                          now->parallelism, "configured", now->configured_share, "measured",
                          now->measured_share, "memory_used", now->memory_used, "memory_limit",
                          now->memory_limit, "longest_wait_ms", now->longest_wait_seconds * 1000));
    }
    return rows;
}

static int busiest_first(const void *a, const void *b)
{
    double difference = ((const Series *)b)->total - ((const Series *)a)->total;
    return (difference > 0) - (difference < 0);
}

/* One for each pool that used CPU. Those past the busiest few are summed in the last. */
static GArray *read_series(const Snapshot *snapshot)
{
    GArray *all = g_array_new(false, false, sizeof(Series));
    Series rest = {.path = OTHER_POOLS};
    for (guint i = 0; i < snapshot->pools->len; i++) {
        const PoolFigures *pool = &g_array_index(snapshot->pools, PoolFigures, i);
        Series series = {.path = pool->path};
        trace_read(&pool->cpu, snapshot->taken_at, series.cores);
        for (int second = 0; second < CHART_SECONDS; second++)
            series.total += series.cores[second];
        if (g_str_equal(series.path, OTHER_POOLS))
            rest = series;
        else if (series.total > 0)
            g_array_append_val(all, series);
    }
    g_array_sort(all, busiest_first);
    for (; all->len > MAX_CHARTED_POOLS; g_array_set_size(all, all->len - 1)) {
        const Series *last = &g_array_index(all, Series, all->len - 1);
        rest.total += last->total;
        for (int second = 0; second < CHART_SECONDS; second++)
            rest.cores[second] += last->cores[second];
    }
    return rest.total > 0 ? g_array_append_val(all, rest) : all;
}

static json_t *list_series(const Snapshot *snapshot)
{
    g_autoptr(GArray) all = read_series(snapshot);
    json_t *rows = json_array();
    for (guint i = 0; i < all->len; i++) {
        const Series *series = &g_array_index(all, Series, i);
        json_t *values = json_array();
        for (int second = 0; second < CHART_SECONDS; second++)
            json_array_append_new(values, json_integer(llround(series->cores[second] * 1000)));
        json_array_append_new(rows, json_pack("{ss so}", "path", series->path, "cpu_ms", values));
    }
    return rows;
}

static char *compose_present(void *data, GError **error G_GNUC_UNUSED)
{
    Present *present = data;
    json_object_set_new(present->document, "pools", list_pools(present->snapshot.pools));
    json_object_set_new(present->document, "chart", list_series(&present->snapshot));
    return dump(present->document);
}

static void present_free(void *data)
{
    Present *present = data;
    snapshot_clear(&present->snapshot);
    json_decref(present->document);
    g_free(present);
}

void status_serve_now(Request *request)
{
    const Server *server = request->server;
    const char *owner = owner_for(request->viewer);
    g_autoptr(GPtrArray) queries = governor_queries(server->governor);
    Present *present = g_new(Present, 1);
    present->snapshot = ledger_snapshot(server->web->ledger);
    const Snapshot *snapshot = &present->snapshot;
    present->document = json_pack(
        "{ss sI sI ss? si sI sb sb ss sb sb so so}", "version", PACKAGE_VERSION, "time",
        (json_int_t)snapshot->time, "started", (json_int_t)snapshot->started, "plan",
        snapshot->plan, "cores", snapshot->cores, "failing_schedules",
        (json_int_t)server->failing_schedules, "schedules_stalled", server->schedules_stalled,
        "keeps_history", server->settings->history_retention != 0, "user", request->user,
        "is_named", request->is_named, "is_admin", request->viewer->admin, "running",
        list_queries(queries, owner, false), "waiting", list_queries(queries, owner, true));
    request_compose(request, JSON_TYPE, compose_present, present, present_free);
}

static bool read_past(void *data, Store *store, GError **error G_GNUC_UNUSED)
{
    Past *past = data;
    g_autoptr(json_t) document = json_pack(
        "{so so}", "queries", shorten_statements(recent_queries(store, past->owner, MAX_LISTED)),
        "firings", recent_firings(store, past->owner, MAX_LISTED));
    past->text = dump(document);
    return true;
}

static char *compose_past(void *data, GError **error)
{
    Past *past = data;
    if (!clerk_read(past->clerk, read_past, past, error))
        g_clear_pointer(&past->text, g_free);
    return past->text;
}

void status_serve_recent(Request *request)
{
    Past *past = g_new(Past, 1);
    *past = (Past){.clerk = request->server->clerk, .owner = owner_for(request->viewer)};
    request_compose(request, JSON_TYPE, compose_past, past, g_free);
}
