#include "server/web/ledger.h"

#include "base/text.h"
#include "server/core/history.h"
#include "server/run/governor.h"

#define NO_POOL "<none>"

struct Ledger {
    Server *server;
    Chronicle *chronicle;
    GHashTable *pools; /* path -> PoolFigures */
    int64_t started;
    int64_t logins, failed_logins;
};

static PoolFigures *add_pool(Ledger *ledger, const char *path)
{
    PoolFigures *pool = g_hash_table_lookup(ledger->pools, path);
    if (!pool) {
        pool = g_new0(PoolFigures, 1);
        pool->path = g_strdup(path);
        g_hash_table_insert(ledger->pools, pool->path, pool);
    }
    return pool;
}

static bool is_full(const Ledger *ledger)
{
    return g_hash_table_size(ledger->pools) >= MAX_LEDGER_POOLS;
}

/* As in the scheduler, NULL stands for the unmanaged queries. */
static PoolFigures *pool_at(Ledger *ledger, const char *path)
{
    path = path ? path : UNMANAGED_POOL;
    bool fits = !is_full(ledger) || g_hash_table_contains(ledger->pools, path);
    return add_pool(ledger, fits ? path : OTHER_POOLS);
}

static void on_cpu(void *data, const char *path, int engine, int64_t cpu_us)
{
    Ledger *ledger = data;
    PoolFigures *pool = pool_at(ledger, path);
    double seconds = (double)cpu_us / G_USEC_PER_SEC;
    pool->sums.cpu_seconds += seconds;
    int64_t now = g_get_monotonic_time();
    /* The charts are of this machine. */
    if (engine == ENGINE_LOCAL)
        trace_add(&pool->cpu, seconds, now, now);
    chronicle_count_cpu(ledger->chronicle, pool->path, engine == ENGINE_LOCAL ? cpu_us : 0);
}

static void count_query(Ledger *ledger, const json_t *row)
{
    if (json_text_is(row, "kind", "OTHER"))
        return;
    const char *path = json_text_of(row, "pool_path");
    PoolFigures *pool = pool_at(ledger, path ? path : NO_POOL);
    figures_count_query(pool, row);
    chronicle_count_query(ledger->chronicle, pool->path, row);
    pool->ended_on[engine_kind_named(json_text_of(row, "engine"))]++;
}

static void on_record(void *data, RecordKind kind, const json_t *row)
{
    Ledger *ledger = data;
    if (kind == RECORD_QUERY) {
        count_query(ledger, row);
    } else if (kind == RECORD_TRIGGER_EVENT) {
        figures_count_firing(pool_at(ledger, json_text_of(row, "pool_path")), row);
    } else if (kind == RECORD_AUDIT) {
        chronicle_review(ledger->chronicle);
        ledger->logins += json_text_is(row, "event", "LOGIN");
        ledger->failed_logins += json_text_is(row, "event", "LOGIN_FAILED");
    }
}

static void clear_pool(void *pool)
{
    g_free(((PoolFigures *)pool)->path);
}

Ledger *ledger_new(Server *server, Chronicle *chronicle)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){
        .server = server,
        .chronicle = chronicle,
        .pools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .started = g_get_real_time(),
    };
    add_pool(ledger, UNMANAGED_POOL);
    add_pool(ledger, NO_POOL);
    history_observe(server->history, on_record, ledger);
    governor_observe_cpu(server->governor, on_cpu, ledger);
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    history_observe(ledger->server->history, NULL, NULL);
    governor_observe_cpu(ledger->server->governor, NULL, NULL);
    g_hash_table_unref(ledger->pools);
    g_free(ledger);
}

static gboolean is_retired(void *path, void *pool G_GNUC_UNUSED, void *data)
{
    const Plan *plan = data;
    if (g_strv_contains((const char *[]){UNMANAGED_POOL, NO_POOL, OTHER_POOLS, NULL}, path))
        return false;
    return !plan || !g_hash_table_contains(plan->pools, path);
}

static void reset_gauges(void *path G_GNUC_UNUSED, void *value, void *data G_GNUC_UNUSED)
{
    PoolFigures *pool = value;
    pool->now = (Gauges){0};
    pool->is_live = false;
}

static void gauge_pool(PoolFigures *pool, const LivePool *live, const Snapshot *snapshot)
{
    Gauges *now = &pool->now;
    pool->is_live = true;
    now->running += (double)live->running;
    now->queued += (double)live->queued;
    now->paused += (double)live->paused;
    now->parallelism += (double)live->config->parallelism;
    now->configured_share += live->own_share;
    now->measured_share += livepool_recent_cores(live, snapshot->taken_at) / snapshot->cores;
    now->memory_reserved += (double)live->memory_reserved;
    now->memory_limit += (double)MAX(live->config->limits[LIMIT_MEMORY], 0);
    double wait = (double)livepool_longest_wait_us(live, snapshot->taken_at) / G_USEC_PER_SEC;
    now->longest_wait_seconds = MAX(now->longest_wait_seconds, wait);
}

static void gauge_memory(Ledger *ledger, const GQueue *queries)
{
    for (const GList *link = queries->head; link; link = link->next) {
        const Query *query = link->data;
        pool_at(ledger, query->pool_path)->now.memory_used += (double)query->memory_in_use;
    }
}

static void read_gauges(Ledger *ledger, const Snapshot *snapshot)
{
    g_hash_table_foreach(ledger->pools, reset_gauges, NULL);
    const Scheduler *scheduler = governor_scheduler(ledger->server->governor);
    const GPtrArray *pools = scheduler_pools(scheduler);
    for (guint i = 0; i < pools->len; i++) {
        const LivePool *live = pools->pdata[i];
        gauge_pool(pool_at(ledger, live->config->path), live, snapshot);
    }
    gauge_memory(ledger, scheduler_started(scheduler));
    gauge_memory(ledger, scheduler_working(scheduler));
}

static GArray *copy_pools(const Ledger *ledger)
{
    g_autoptr(GPtrArray) paths = text_sorted_keys(ledger->pools);
    GArray *copies = g_array_sized_new(false, false, sizeof(PoolFigures), paths->len);
    g_array_set_clear_func(copies, clear_pool);
    for (guint i = 0; i < paths->len; i++) {
        g_array_append_vals(copies, g_hash_table_lookup(ledger->pools, paths->pdata[i]), 1);
        g_array_index(copies, PoolFigures, i).path = g_strdup(paths->pdata[i]);
    }
    return copies;
}

Snapshot ledger_snapshot(Ledger *ledger)
{
    const Scheduler *scheduler = governor_scheduler(ledger->server->governor);
    const Plan *plan = scheduler_plan(scheduler);
    /* An earlier plan's pools keep their sums for its return, unless the room is needed. */
    if (is_full(ledger))
        g_hash_table_foreach_remove(ledger->pools, is_retired, (void *)plan);
    Snapshot snapshot = {
        .plan = plan ? g_strdup(plan->name) : NULL,
        .cores = scheduler_capacity(scheduler)->cores,
        .started = ledger->started,
        .time = g_get_real_time(),
        .taken_at = g_get_monotonic_time(),
        .logins = ledger->logins,
        .failed_logins = ledger->failed_logins,
    };
    read_gauges(ledger, &snapshot);
    snapshot.pools = copy_pools(ledger);
    return snapshot;
}

void snapshot_clear(Snapshot *snapshot)
{
    g_array_unref(snapshot->pools);
    g_free(snapshot->plan);
}
