#include "server/run/views.h"

#include <math.h>

#include "base/amounts.h"
#include "server/run/accounts.h"
#include "server/run/admission.h"
#include "store/baselines.h"

#define UNMANAGED "<unmanaged>"
#define SHARE_PRECISION 1e6

static void add_metrics(json_t *row, const Query *query, MetricShown shown)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_shown(metric) == shown)
            json_object_set_new(row, metric_column(metric), json_integer(query->metrics[metric]));
}

const char *views_shown_path(const char *path)
{
    return path ? path : UNMANAGED;
}

bool views_executes_throughout(const Query *query)
{
    return !query->slots && query->state != QUERY_REJECTED;
}

static json_t *query_row(const Task *task, const char *reason, int64_t now)
{
    const Query *query = admission_query(task);
    bool routed = query->rulebook != NULL;
    json_t *row = json_pack(
        "{ss ss ss? ss? ss ss? sO sI}", "query_id", task->operation->query_id, "user_name",
        task->session->user, "application", task->admission->application, "pool_path",
        routed ? views_shown_path(query->pool_path) : NULL, "state",
        query_state_names[query->state], "reason", reason, "statement", task->admission->statement,
        "submit_time", (json_int_t)task->admission->submit_time);
    json_object_set_new(row, "engine", json_string(engine_names[query->engine]));
    json_object_set_new(row, "fingerprint",
                        query->fingerprint
                            ? json_string(fingerprint_format(query->fingerprint).digits)
                            : json_null());
    json_object_set_new(row, "proxy_user", json_pack("s?", task->session->proxy));
    add_metrics(row, query, SHOWN_LIVE_TOO);
    accounts_add_columns(task, row, now);
    if (views_executes_throughout(query))
        json_object_set_new(row, metric_column(METRIC_EXECUTION_MS),
                            json_integer(query->metrics[METRIC_ELAPSED_MS]));
    return amounts_mark(row, query->withholds_amounts);
}

static char *waiting_for(const Scheduler *scheduler, const Task *task)
{
    if (query_is_waiting(admission_query(task)))
        return scheduler_wait_reason(scheduler, admission_query(task));
    char *rate = scheduler_rate_reason(admission_query(task));
    if (rate)
        return rate;
    if (stages_waits_for(task))
        return g_strdup(stages_waits_for(task));
    const char *limit = spool_limit_reached(task->operation->spool);
    return limit ? g_strconcat("its client must fetch: the spool is at ", limit, NULL) : NULL;
}

json_t *views_live_row(const Task *task, int64_t now)
{
    query_update_times(admission_query(task), now);
    g_autofree char *reason = waiting_for(governor_scheduler(task->server->governor), task);
    return query_row(task, reason, now);
}

json_t *views_progress(const Task *task)
{
    int64_t now = g_get_monotonic_time();
    return admission_query(task)->pool && admission_is_listed(task, now)
               ? amounts_screen(views_live_row(task, now), false)
               : NULL;
}

static int64_t memory_in_use(const Scheduler *scheduler, const LivePool *pool)
{
    int64_t bytes = 0;
    for (const GList *link = scheduler_started(scheduler)->head; link; link = link->next) {
        const Query *query = link->data;
        bytes += query->pool == pool ? query->memory_in_use : 0;
    }
    return bytes;
}

/* Products of fractions would show their rounding errors, as in 0.12000000000000002. */
static double rounded(double share)
{
    return round(share * SHARE_PRECISION) / SHARE_PRECISION;
}

static json_t *pool_row(const Scheduler *scheduler, const LivePool *pool, int64_t now)
{
    const Plan *plan = scheduler_plan(scheduler);
    const Pool *config = pool->config;
    int64_t memory_limit = config->limits[LIMIT_MEMORY];
    double measured = livepool_recent_cores(pool, now) / scheduler_capacity(scheduler)->cores;
    return json_pack("{ss? ss sI sI sI sI sf sf sI sI so}", "rp_name", plan ? plan->name : NULL,
                     "pool_path", views_shown_path(config->path), "running",
                     (json_int_t)pool->running, "queued", (json_int_t)pool->queued, "paused",
                     (json_int_t)pool->paused, "query_parallelism", (json_int_t)config->parallelism,
                     "configured_share", rounded(pool->own_share), "measured_share",
                     rounded(measured), "memory_reserved_bytes", (json_int_t)pool->memory_reserved,
                     "memory_used_bytes", (json_int_t)memory_in_use(scheduler, pool),
                     "memory_limit",
                     memory_limit == UNSET ? json_null() : json_integer(memory_limit));
}

json_t *views_pool_rows(const Governor *governor)
{
    int64_t now = g_get_monotonic_time();
    const Scheduler *scheduler = governor_scheduler(governor);
    const GPtrArray *pools = scheduler_pools(scheduler);
    json_t *rows = json_array();
    for (guint i = 0; i < pools->len; i++)
        json_array_append_new(rows, pool_row(scheduler, pools->pdata[i], now));
    return rows;
}

static char *groups_text(char *const *groups)
{
    g_autoptr(json_t) list = json_array();
    for (; *groups; groups++)
        json_array_append_new(list, json_string(*groups));
    return json_dumps(list, JSON_COMPACT);
}

static json_t *replay_columns(const Task *task)
{
    const Query *query = admission_query(task);
    const Solo *solo = &task->admission->governed.solo;
    g_autofree char *groups = groups_text(query->identity.groups);
    g_autofree char *requested_pool = redact_message(query->identity.requested_pool, NULL);
    return json_pack(
        "{sI ss ss? si sI sI sI si si sI sI}", "session_id",
        (json_int_t)session_shown_id(task->session), "user_groups", groups, "requested_pool",
        requested_pool, "moves", query->moves, "analysis_us",
        (json_int_t)task->admission->analysis_us, "busy_us", (json_int_t)solo_busy_us(solo),
        "stall_us", (json_int_t)solo_stall_us(solo), "peak_threads", solo->peak_threads,
        "machine_cores", engine_cores(task->server->engine), "preparation_cpu_us",
        (json_int_t)task->admission->cpu_before_slot_us, "engine_cpu_us", (json_int_t)solo->cpu_us);
}

json_t *views_history_row(const Task *task)
{
    const Query *query = admission_query(task);
    g_autofree char *reason =
        redact_message(query->end_reason, query->state == QUERY_FAILED ? task->kept.secrets : NULL);
    json_t *row = query_row(task, reason, g_get_monotonic_time());
    json_object_set_new(row, "end_time", json_integer(task->admission->end_time));
    int slots = admission_query(task)->slots;
    json_object_set_new(row, "kind",
                        json_string(slots || task->admission->is_query ? "QUERY" : "OTHER"));
    json_object_set_new(row, "slots", json_integer(slots));
    if (admission_query(task)->fingerprint)
        json_object_set_new(row, NORMALIZED_TEXT, json_string(task->statement->normalized));
    json_object_update_new(row, replay_columns(task));
    add_metrics(row, admission_query(task), SHOWN_IN_HISTORY);
    return row;
}

json_t *views_trigger_row(const Task *task, const Decision *decision)
{
    const Trigger *trigger = decision->trigger;
    json_t *row = json_pack(
        "{ss ss ss sI ss ss ss? ss sI}", "query_id", task->operation->query_id, "trigger_name",
        trigger->name, "action", action_names[trigger->action], "counter_value",
        (json_int_t)decision->counter_value, "trigger_expression", trigger->expression, "pool_path",
        views_shown_path(decision->pool_path), "destination_pool", trigger->destination,
        "user_name", task->session->user, "event_time", (json_int_t)g_get_real_time());
    return amounts_mark(row, admission_query(task)->withholds_amounts);
}
