#include "server/web/metrics.h"

#include <time.h>

#include "config.h"
#include "server/core/history.h"
#include "server/core/openlineage/herald.h"
#include "server/core/session.h"
#include "server/run/governor.h"
#include "server/web/web.h"

#define METRICS_TYPE "text/plain; version=0.0.4; charset=utf-8"
#define POOL_FIELD(member) offsetof(PoolFigures, member)

/* A name that ends in _total is a counter's. */
typedef struct {
    const char *name;
    const char *help;
    double value;
} ServerMetric;

typedef struct {
    const char *name;
    const char *help;
    size_t offset;
} PoolMetric;

typedef struct {
    Snapshot snapshot;
    GArray *server_metrics;
} Scrape;

static const PoolMetric pool_gauges[] = {
    {"penstock_pool_running_queries", "Queries that hold a slot.", POOL_FIELD(now.running)},
    {"penstock_pool_queued_queries", "Queries that wait to start.", POOL_FIELD(now.queued)},
    {"penstock_pool_paused_queries", "Queries that wait after a MOVE.", POOL_FIELD(now.paused)},
    {"penstock_pool_query_parallelism", "Slots.", POOL_FIELD(now.parallelism)},
    {"penstock_pool_longest_wait_seconds", "How long the longest present wait has lasted.",
     POOL_FIELD(now.longest_wait_seconds)},
    {"penstock_pool_configured_share_ratio", "The part of the machine promised to its own queries.",
     POOL_FIELD(now.configured_share)},
    {"penstock_pool_measured_share_ratio", "The part that they used in about the last second.",
     POOL_FIELD(now.measured_share)},
    {"penstock_pool_memory_used_bytes", "Memory that its queries use.",
     POOL_FIELD(now.memory_used)},
    {"penstock_pool_memory_reserved_bytes", "Memory set aside for its running queries.",
     POOL_FIELD(now.memory_reserved)},
    {"penstock_pool_memory_limit_bytes", "Its MEMORY_LIMIT, where it has one.",
     POOL_FIELD(now.memory_limit)},
};

static const PoolMetric pool_counters[] = {
    {"penstock_pool_cpu_seconds_total", "CPU used in the pool, by running queries too.",
     POOL_FIELD(sums.cpu_seconds)},
    {"penstock_pool_read_bytes_total", "Bytes read by queries that have ended.",
     POOL_FIELD(sums.bytes.read)},
    {"penstock_pool_s3_read_bytes_total", "Bytes fetched from S3 by queries that have ended.",
     POOL_FIELD(sums.bytes.s3_read)},
    {"penstock_pool_hdfs_read_bytes_total", "Bytes fetched from HDFS by queries that have ended.",
     POOL_FIELD(sums.bytes.hdfs_read)},
    {"penstock_pool_cache_hit_bytes_total",
     "Bytes found in the data cache by queries that have ended.", POOL_FIELD(sums.bytes.cache_hit)},
    {"penstock_pool_spilled_bytes_total", "Bytes spilled by queries that have ended.",
     POOL_FIELD(sums.bytes.spilled)},
    {"penstock_pool_returned_rows_total", "Rows returned by queries that have ended.",
     POOL_FIELD(sums.rows_returned)},
};

static const PoolMetric pool_histograms[] = {
    {"penstock_pool_query_duration_seconds", "Queue and execution time of FINISHED queries.",
     POOL_FIELD(duration)},
    {"penstock_pool_queue_wait_seconds", "Queue time of queries that have ended.",
     POOL_FIELD(queue_wait)},
};

static void put_family(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void put_label(GString *out, char before, const char *label, const char *value)
{
    g_string_append_printf(out, "%c%s=\"", before, label);
    for (; *value; value++) {
        if (*value == '\\' || *value == '"' || *value == '\n')
            g_string_append_c(out, '\\');
        g_string_append_c(out, *value == '\n' ? 'n' : *value);
    }
    g_string_append_c(out, '"');
}

/* `pool` and `label` may each be NULL. */
static void put_sample(GString *out, const char *name, const PoolFigures *pool, const char *label,
                       const char *label_value, double value)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(out, name);
    if (pool)
        put_label(out, '{', "pool", pool->path);
    if (label)
        put_label(out, pool ? ',' : '{', label, label_value);
    g_string_append_printf(out, "%s %s\n", pool || label ? "}" : "",
                           g_ascii_formatd(number, sizeof number, "%.15g", value));
}

static void put_pool_numbers(GString *out, const GArray *pools, const PoolMetric *metric,
                             bool is_gauge)
{
    put_family(out, metric->name, is_gauge ? "gauge" : "counter", metric->help);
    for (guint i = 0; i < pools->len; i++) {
        const PoolFigures *pool = &g_array_index(pools, PoolFigures, i);
        double value = G_STRUCT_MEMBER(double, pool, metric->offset);
        bool is_unset = metric->offset == POOL_FIELD(now.memory_limit) && value == 0;
        if (!is_gauge || (pool->is_live && !is_unset))
            put_sample(out, metric->name, pool, NULL, NULL, value);
    }
}

static void put_histograms(GString *out, const GArray *pools, const PoolMetric *metric)
{
    g_autofree char *bucket = g_strconcat(metric->name, "_bucket", NULL);
    g_autofree char *sum = g_strconcat(metric->name, "_sum", NULL);
    g_autofree char *count = g_strconcat(metric->name, "_count", NULL);
    put_family(out, metric->name, "histogram", metric->help);
    for (guint i = 0; i < pools->len; i++) {
        const PoolFigures *pool = &g_array_index(pools, PoolFigures, i);
        const Histogram *histogram = G_STRUCT_MEMBER_P(pool, metric->offset);
        int64_t within = 0;
        for (int b = 0; b < BUCKET_COUNT; b++) {
            char bound[G_ASCII_DTOSTR_BUF_SIZE];
            g_ascii_formatd(bound, sizeof bound, "%g", (double)bucket_bounds_ms[b] / 1000);
            within += histogram->buckets[b];
            put_sample(out, bucket, pool, "le", bound, (double)within);
        }
        put_sample(out, bucket, pool, "le", "+Inf", (double)histogram->count);
        put_sample(out, sum, pool, NULL, NULL, (double)histogram->sum_ms / 1000);
        put_sample(out, count, pool, NULL, NULL, (double)histogram->count);
    }
}

static void put_outcomes(GString *out, const GArray *pools)
{
    const char *name = "penstock_pool_queries_total";
    put_family(out, name, "counter", "Queries that have ended, by their last pool.");
    for (guint i = 0; i < pools->len; i++) {
        const PoolFigures *pool = &g_array_index(pools, PoolFigures, i);
        for (QueryState state = QUERY_FINISHED; state < QUERY_STATE_COUNT; state++)
            put_sample(out, name, pool, "state", query_state_names[state],
                       (double)pool->ended[state]);
    }
    name = "penstock_pool_engine_queries_total";
    put_family(out, name, "counter", "The same queries, by their engine.");
    for (guint i = 0; i < pools->len; i++) {
        const PoolFigures *pool = &g_array_index(pools, PoolFigures, i);
        for (EngineKind kind = 0; kind < ENGINE_KINDS; kind++)
            put_sample(out, name, pool, "engine", engine_names[kind], (double)pool->ended_on[kind]);
    }
    name = "penstock_pool_trigger_firings_total";
    put_family(out, name, "counter", "Triggers that fired on a query in the pool.");
    for (guint i = 0; i < pools->len; i++) {
        const PoolFigures *pool = &g_array_index(pools, PoolFigures, i);
        for (Action action = 0; action < ACTION_COUNT; action++)
            put_sample(out, name, pool, "action", action_names[action],
                       (double)pool->firings[action]);
    }
}

static void put_server(GString *out, const Scrape *scrape)
{
    put_family(out, "penstock_build_info", "gauge", "The server's version.");
    put_sample(out, "penstock_build_info", NULL, "version", PACKAGE_VERSION, 1);
    put_family(out, "penstock_plan_info", "gauge", "The active resource plan, if there is one.");
    if (scrape->snapshot.plan)
        put_sample(out, "penstock_plan_info", NULL, "plan", scrape->snapshot.plan, 1);
    for (guint i = 0; i < scrape->server_metrics->len; i++) {
        const ServerMetric *metric = &g_array_index(scrape->server_metrics, ServerMetric, i);
        bool is_counter = g_str_has_suffix(metric->name, "_total");
        put_family(out, metric->name, is_counter ? "counter" : "gauge", metric->help);
        put_sample(out, metric->name, NULL, NULL, NULL, metric->value);
    }
}

static char *compose(void *data, GError **error G_GNUC_UNUSED)
{
    const Scrape *scrape = data;
    const GArray *pools = scrape->snapshot.pools;
    GString *out = g_string_new(NULL);
    put_server(out, scrape);
    for (size_t i = 0; i < G_N_ELEMENTS(pool_gauges); i++)
        put_pool_numbers(out, pools, &pool_gauges[i], true);
    for (size_t i = 0; i < G_N_ELEMENTS(pool_counters); i++)
        put_pool_numbers(out, pools, &pool_counters[i], false);
    put_outcomes(out, pools);
    for (size_t i = 0; i < G_N_ELEMENTS(pool_histograms); i++)
        put_histograms(out, pools, &pool_histograms[i]);
    return g_string_free(out, false);
}

static GArray *read_server(const Server *server, const Snapshot *snapshot)
{
    const Scheduler *scheduler = governor_scheduler(server->governor);
    const Settings *settings = server->settings;
    HeraldCounts events = herald_counts(server->herald);
    const ServerMetric metrics[] = {
        {"penstock_cores", "Cores that queries share.", snapshot->cores},
        {"penstock_memory_limit_bytes", "Memory that all queries together may use.",
         (double)scheduler_capacity(scheduler)->memory_limit},
        {"penstock_busy_executors", "Executors that hold a query.",
         scheduler_started(scheduler)->length},
        {"penstock_max_executors", "The setting max_executors.", (double)settings->max_executors},
        {"penstock_connections", "Connections of SQL clients.",
         (double)server->quotas.connections.used},
        {"penstock_max_connections", "The setting max_connections.",
         (double)settings->max_connections},
        {"penstock_sessions", "Open sessions.", sessions_count(server->sessions)},
        {"penstock_max_sessions", "The setting max_sessions.", (double)settings->max_sessions},
        {"penstock_spool_memory_bytes", "Results that wait in memory to be fetched.",
         (double)(server->spool_space->totals[SPOOL_MEMORY].used +
                  server->spool_space->overdraft.used)},
        {"penstock_spool_disk_bytes", "Results that wait on disk to be fetched.",
         (double)server->spool_space->totals[SPOOL_DISK].used},
        {"penstock_logins_total", "LOGIN events.", (double)snapshot->logins},
        {"penstock_failed_logins_total", "LOGIN_FAILED events.", (double)snapshot->failed_logins},
        {"penstock_failed_plan_switches_total", "Scheduled switches of plan that failed.",
         (double)server->failed_switches},
        {"penstock_failing_schedules", "Schedules whose last switch failed.",
         (double)server->failing_schedules},
        {"penstock_lost_history_records_total", "History and audit rows that were not written.",
         (double)history_lost(server->history)},
        {"penstock_history_backlog_bytes", "History and audit rows that wait to be written.",
         (double)history_backlog_bytes(server->history)},
        {"penstock_openlineage_sent_events_total",
         "OpenLineage events that the receiver has taken.", (double)events.sent},
        {"penstock_openlineage_dropped_events_total",
         "OpenLineage events that were refused, or found the queue full.", (double)events.dropped},
        {"penstock_openlineage_failed_requests_total",
         "Requests to openlineage_url that will be repeated.", (double)events.failures},
        {"penstock_openlineage_queued_events", "OpenLineage events that wait to be sent.",
         (double)events.queued},
        {"process_start_time_seconds", "When the server started, since 1970.",
         (double)snapshot->started / G_USEC_PER_SEC},
        {"process_cpu_seconds_total", "CPU used by the server itself, without its executors.",
         (double)clock() / CLOCKS_PER_SEC},
    };
    return g_array_append_vals(g_array_new(false, false, sizeof *metrics), metrics,
                               G_N_ELEMENTS(metrics));
}

static void scrape_free(void *data)
{
    Scrape *scrape = data;
    snapshot_clear(&scrape->snapshot);
    g_array_unref(scrape->server_metrics);
    g_free(scrape);
}

/* A scrape waits for no look-up of groups, and its counters must not depend on a cache of them. */
static bool is_named_admin(const Request *request)
{
    return session_is_admin(&(Session){.user = request->user, .groups = (char *[]){NULL}},
                            request->server->settings);
}

static void keep_to_open_bytes(GArray *pools)
{
    for (guint i = 0; i < pools->len; i++) {
        Sums *sums = &g_array_index(pools, PoolFigures, i).sums;
        sums->bytes = sums->open_bytes;
    }
}

void metrics_serve(Request *request)
{
    const Web *web = request->server->web;
    Scrape *scrape = g_new(Scrape, 1);
    scrape->snapshot = ledger_snapshot(web->ledger);
    if (!is_named_admin(request))
        keep_to_open_bytes(scrape->snapshot.pools);
    scrape->server_metrics = read_server(request->server, &scrape->snapshot);
    request_compose(request, METRICS_TYPE, compose, scrape, scrape_free);
}
