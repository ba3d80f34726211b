#include "wm/run/query.h"

#define BIT(state) (1U << (state))
#define STOPPED (BIT(QUERY_FAILED) | BIT(QUERY_CANCELLED) | BIT(QUERY_KILLED))
#define SLOTLESS (BIT(QUERY_WAITING) | BIT(QUERY_WORKING))
#define STARTED (BIT(QUERY_RUNNING) | BIT(QUERY_PAUSED))

const char *const query_state_names[QUERY_STATE_COUNT] = {
    "NEW",      "WAITING", "WORKING",   "QUEUED", "RUNNING",  "PAUSED",
    "FINISHED", "FAILED",  "CANCELLED", "KILLED", "REJECTED",
};

/* A state may follow itself in another pool. A query can finish just as it is being paused. */
static const unsigned successors[QUERY_STATE_COUNT] = {
    [QUERY_NEW] = BIT(QUERY_WAITING) | STOPPED,
    [QUERY_WAITING] =
        SLOTLESS | BIT(QUERY_QUEUED) | BIT(QUERY_FINISHED) | BIT(QUERY_REJECTED) | STOPPED,
    [QUERY_WORKING] = SLOTLESS | BIT(QUERY_QUEUED) | STARTED | BIT(QUERY_FINISHED) |
                      BIT(QUERY_REJECTED) | STOPPED,
    [QUERY_QUEUED] = BIT(QUERY_QUEUED) | BIT(QUERY_RUNNING) | BIT(QUERY_REJECTED) | STOPPED,
    [QUERY_RUNNING] = STARTED | BIT(QUERY_WAITING) | BIT(QUERY_FINISHED) | STOPPED,
    [QUERY_PAUSED] = STARTED | BIT(QUERY_WAITING) | BIT(QUERY_FINISHED) | STOPPED,
};

Query *query_new(Identity identity, int64_t submitted_at, void *owner)
{
    Query *query = g_rc_box_new0(Query);
    query->owner = owner;
    query->identity = identity;
    query->submitted_at = query->state_since = submitted_at;
    query->queue_link.data = query->roster_link.data = query;
    query->spent = g_ptr_array_new();
    query->memory_limit = UNSET;
    query->queue_deadline = NEVER;
    query->share.cap = UNSET;
    query->ceilings[IO_READ] = query->ceilings[IO_WRITE] = NO_CEILING;
    return query;
}

Query *query_ref(Query *query)
{
    return g_rc_box_acquire(query);
}

static void query_clear(void *data)
{
    Query *query = data;
    identity_clear(&query->identity);
    g_clear_pointer(&query->timesheet, timesheet_free);
    g_free(query->end_reason);
    g_free(query->pool_path);
    g_ptr_array_unref(query->spent);
    rulebook_unref(query->rulebook);
}

void query_unref(Query *query)
{
    g_rc_box_release_full(query, query_clear);
}

bool query_is_local(const Query *query)
{
    return query->engine == LOCAL_ENGINE || query_is_slotless(query);
}

bool query_is_slotless(const Query *query)
{
    return BIT(query->state) & SLOTLESS;
}

bool query_is_on_allowance(const Query *query, int64_t now)
{
    return query->cpu_us < STATEMENT_ALLOWANCE_US &&
           (query->allowance == ALLOWANCE_URGENT ||
            (query->purse && !purse_is_empty(query->purse, now)));
}

bool query_is_waiting(const Query *query)
{
    return query->state == QUERY_QUEUED || query->state == QUERY_PAUSED;
}

bool query_holds_executor(const Query *query)
{
    return BIT(query->state) & STARTED;
}

bool query_has_ended(const Query *query)
{
    return query->state >= QUERY_FINISHED;
}

bool query_may_become(const Query *query, QueryState state)
{
    return successors[query->state] & BIT(state);
}

void query_update_times(Query *query, int64_t now)
{
    if (query_has_ended(query))
        return;
    int64_t in_state = now - query->state_since;
    query->metrics[METRIC_ELAPSED_MS] = (now - query->submitted_at) / 1000;
    query->metrics[METRIC_QUEUE_MS] =
        (query->waited_us + (query_is_waiting(query) ? in_state : 0)) / 1000;
    query->metrics[METRIC_EXECUTION_MS] =
        (query->ran_us + (query->state == QUERY_RUNNING ? in_state : 0)) / 1000;
}

void query_set_rules(Query *query, Rulebook *rulebook, Route route)
{
    if (rulebook != query->rulebook) {
        g_ptr_array_set_size(query->spent, 0);
        rulebook_unref(query->rulebook);
        query->rulebook = rulebook_ref(rulebook);
    }
    query->triggers = rulebook_triggers(rulebook, route);
}

/* Before it starts a query has only its fingerprint and its waiting times. */
static bool sees(const Query *query, const Trigger *trigger)
{
    if (g_ptr_array_find(query->spent, trigger, NULL))
        return false;
    if (condition_names_fingerprint(trigger->condition))
        return true;
    return query->state != QUERY_QUEUED || condition_uses(trigger->condition, METRIC_ELAPSED_MS) ||
           condition_uses(trigger->condition, METRIC_QUEUE_MS);
}

bool query_meets(const Query *query, const Trigger *trigger)
{
    return condition_holds(trigger->condition, query->metrics, query->fingerprint) &&
           sees(query, trigger);
}

void query_spend(Query *query, const Trigger *trigger)
{
    g_ptr_array_add(query->spent, (Trigger *)trigger);
}

int64_t query_next_trigger_time(const Query *query, int64_t now)
{
    static const Metric advancing[] = {METRIC_ELAPSED_MS, METRIC_QUEUE_MS};
    int64_t slack_ms = NEVER;
    for (guint i = 0; i < query->triggers->len; i++) {
        const Trigger *trigger = query->triggers->pdata[i];
        for (size_t k = 0; k < G_N_ELEMENTS(advancing); k++) {
            int64_t slack =
                condition_slack(trigger->condition, advancing[k], query->metrics[advancing[k]]);
            slack_ms = MIN(slack_ms, slack);
        }
    }
    return slack_ms > (NEVER - now) / 1000 - 1 ? NEVER : now + slack_ms * 1000;
}
