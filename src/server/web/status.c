#include "server/web/status.h"

#include <math.h>

#include "config.h"
#include "server/run/governor.h"
#include "server/web/census.h"
#include "server/web/parameters.h"
#include "server/web/web.h"

#define MAX_LISTED 100
#define MAX_CHARTED_POOLS 8

typedef struct {
    Snapshot snapshot;
    Plan *plan; /* or NULL */
    json_t *document;
} Present;

typedef struct {
    const char *path;
    double total;
    double cores[CHART_SECONDS];
} Series;

static json_t *list_limits(const Pool *config)
{
    json_t *limits = json_object();
    for (PoolLimit limit = 0; config && limit < LIMIT_COUNT; limit++) {
        g_autofree char *name = g_ascii_strdown(pool_limit_specs[limit].name, -1);
        if (config->limits[limit] != UNSET)
            json_object_set_new(limits, name, json_integer(config->limits[limit]));
    }
    return limits;
}

static json_t *describe_pool(const PoolFigures *pool, const Pool *config)
{
    const Gauges *now = &pool->now;
    bool has_cap = config && config->max_fraction != UNSET;
    return json_pack("{ss sf sf sf sf sf sf sf sf so? ss? so}", "path", pool->path, "running",
                     now->running, "waiting", now->queued + now->paused, "parallelism",
                     now->parallelism, "configured", now->configured_share, "measured",
                     now->measured_share, "memory_used", now->memory_used, "memory_limit",
                     now->memory_limit, "longest_wait_ms", now->longest_wait_seconds * 1000, "cap",
                     has_cap ? json_real(config->max_fraction) : NULL, "policy",
                     config ? config->policy : NULL, "limits", list_limits(config));
}

static json_t *list_pools(const GArray *pools, const Plan *plan)
{
    json_t *rows = json_array();
    for (guint i = 0; i < pools->len; i++) {
        const PoolFigures *pool = &g_array_index(pools, PoolFigures, i);
        if (pool->is_live)
            json_array_append_new(rows,
                                  describe_pool(pool, plan ? plan_pool(plan, pool->path) : NULL));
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

static json_t *compose_present(void *data, GError **error G_GNUC_UNUSED)
{
    Present *present = data;
    json_t *document = g_steal_pointer(&present->document);
    json_object_set_new(document, "pools", list_pools(present->snapshot.pools, present->plan));
    json_object_set_new(document, "chart", list_series(&present->snapshot));
    return document;
}

static void present_free(void *data)
{
    Present *present = data;
    snapshot_clear(&present->snapshot);
    plan_unref(present->plan);
    g_free(present);
}

static void send_present(Request *request, json_t *pages)
{
    const Server *server = request->server;
    const Plan *plan = scheduler_plan(governor_scheduler(server->governor));
    Present *present = g_new(Present, 1);
    *present = (Present){ledger_snapshot(server->web->ledger), plan_ref((Plan *)plan), pages};
    const Snapshot *snapshot = &present->snapshot;
    json_object_update_new(
        pages,
        json_pack("{ss sI sI ss? si sI sb sb sb ss sb sb}", "version", PACKAGE_VERSION, "time",
                  (json_int_t)snapshot->time, "started", (json_int_t)snapshot->started, "plan",
                  snapshot->plan, "cores", snapshot->cores, "failing_schedules",
                  (json_int_t)server->failing_schedules, "schedules_stalled",
                  server->schedules_stalled, "is_draining", server->is_draining, "keeps_history",
                  server->settings->history_retention != 0, "user", request->user, "is_named",
                  request->is_named, "is_admin", request->viewer->admin));
    request_compose_json(request, compose_present, present, present_free);
}

void status_serve_now(Request *request)
{
    Parameters parameters;
    parameters_begin(&parameters, request);
    int64_t limit = parameters_number(&parameters, "limit", 0, MAX_LISTED, MAX_LISTED);
    if (!parameters_end(&parameters))
        return;
    Criteria *criteria = criteria_new(limit);
    criteria->is_ascending = true;
    criteria_keep_to(criteria, request_owner(request));
    census_take(request, criteria, 1U << LIST_RUNNING | 1U << LIST_WAITING, send_present);
}
