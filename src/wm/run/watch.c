#include "wm/run/watch.h"

#include <inttypes.h>

#include "wm/run/admit.h"
#include "wm/run/shortage.h"

/* Records the firing, and returns its description, which the decision owns. */
static const char *fire(Scheduler *scheduler, Query *query, const Trigger *trigger)
{
    int64_t value = condition_witness(trigger->condition, query->metrics, query->fingerprint);
    g_autofree char *shown = value < 0 ? g_strdup(fingerprint_format(query->fingerprint).digits)
                             : query->withholds_amounts ? g_strdup("withheld")
                                                        : g_strdup_printf("%" PRId64, value);
    g_autofree char *action = trigger_action_text(trigger);
    char *text = g_strdup_printf(
        "Trigger { name: %s, expression: %s, action: %s } violated. Current value: %s",
        trigger->name, trigger->expression, action, shown);
    Decision *decision = state_decide(scheduler, DECIDE_TRIGGER, query, text);
    decision->trigger = trigger;
    decision->rulebook = rulebook_ref(query->rulebook);
    decision->pool_path = g_strdup(query->pool_path);
    decision->counter_value = MAX(value, 0);
    query_spend(query, trigger);
    return text;
}

/* A MOVE that leads nowhere is passed over, so that it cannot mask one that works. */
static bool leads_elsewhere(const Scheduler *scheduler, const Query *query, const Trigger *trigger)
{
    const LivePool *destination = admit_find_pool(scheduler, trigger->destination);
    return destination && destination != query->pool;
}

static void fire_triggers(Scheduler *scheduler, Query *query, bool finishing, int64_t now)
{
    const Trigger *kill = NULL;
    const Trigger *move = NULL;
    for (guint i = 0; i < query->triggers->len; i++) {
        const Trigger *trigger = query->triggers->pdata[i];
        if (!query_meets(query, trigger) ||
            (query_is_slotless(query) && !condition_names_fingerprint(trigger->condition)))
            continue;
        if (trigger->action == ACTION_LOG)
            fire(scheduler, query, trigger);
        else if (trigger->action == ACTION_KILL)
            kill = kill ? kill : trigger;
        else if (!move && !finishing && leads_elsewhere(scheduler, query, trigger))
            move = trigger;
    }
    if (kill) {
        state_end(scheduler, query, QUERY_KILLED, g_strdup(fire(scheduler, query, kill)), now);
    } else if (move) {
        fire(scheduler, query, move);
        g_autofree char *reason = g_strconcat("trigger ", move->name, NULL);
        /* It stays under its own rulebook: a plan switch must not expose it to new KILLs. */
        admit_move(scheduler, query, admit_find_pool(scheduler, move->destination), query->rulebook,
                   reason, now);
    }
}

bool watch_entry(Scheduler *scheduler, Query *query, int64_t now)
{
    query_update_times(query, now);
    for (const LivePool *pool = NULL; query->pool && query->pool != pool;) {
        pool = query->pool;
        fire_triggers(scheduler, query, false, now);
    }
    return !query_has_ended(query);
}

static char *over_own_memory_limit(const Query *query)
{
    if (query->memory_limit == UNSET || query->memory_in_use <= query->memory_limit)
        return NULL;
    g_autofree char *limit = units_format(UNIT_BYTES, query->memory_limit);
    g_autofree char *used =
        query->withholds_amounts
            ? g_strdup("too much")
            : g_strdup_printf("%" PRId64 "MB of", (query->memory_in_use + MIB - 1) / MIB);
    return g_strdup_printf("Query killed: it used %s memory, over the limit of %s that "
                           "its pool's QUERY_MEMORY_LIMIT or MEMORY_LIMIT gave it",
                           used, limit);
}

static char *queue_timeout(const Query *query, int64_t now)
{
    if (now < query->queue_deadline)
        return NULL;
    g_autofree char *limit =
        units_format(UNIT_TIME, query->pool->config->limits[LIMIT_QUEUE_TIMEOUT]);
    return g_strdup_printf("Query rejected: it waited for the QUEUE_TIMEOUT of %s in pool %s",
                           limit, query->pool_path);
}

void watch_query(Scheduler *scheduler, Query *query, bool finishing, int64_t now)
{
    query_update_times(query, now);
    char *reason = finishing ? NULL : over_own_memory_limit(query);
    if (reason) {
        state_end(scheduler, query, QUERY_KILLED, reason, now);
        return;
    }
    const LivePool *pool = query->pool;
    fire_triggers(scheduler, query, finishing, now);
    if (query->pool != pool || !query_is_waiting(query))
        return;

    reason = queue_timeout(query, now);
    if (reason) {
        state_end(scheduler, query, QUERY_REJECTED, reason, now);
        return;
    }
    int64_t trigger_time = query_next_trigger_time(query, now);
    state_set_alarm(scheduler, query, MIN(trigger_time, query->queue_deadline));
}

static Query *first_outgrown(const Scheduler *scheduler)
{
    for (const GList *link = scheduler->working.head; link; link = link->next) {
        Query *query = link->data;
        if (query->work == WORK_LIGHT && query->cpu_us >= STATEMENT_ALLOWANCE_US)
            return query;
    }
    return NULL;
}

void watch_all(Scheduler *scheduler, int64_t now)
{
    for (Query *query; (query = first_outgrown(scheduler));)
        admit_outgrown(scheduler, query, now);

    /* Watching one query can move or end others, so walk a copy. */
    g_autoptr(GPtrArray) started = g_ptr_array_new_with_free_func((GDestroyNotify)query_unref);
    for (const GList *link = scheduler->started.head; link; link = link->next)
        g_ptr_array_add(started, query_ref(link->data));
    for (guint i = 0; i < started->len; i++)
        if (query_holds_executor(started->pdata[i]))
            watch_query(scheduler, started->pdata[i], false, now);
    shortage_relieve(scheduler, now);

    /* A query whose slot has just come free starts, rather than timing out. */
    admit_waiting(scheduler, now);
    while (!g_sequence_is_empty(scheduler->alarms)) {
        Query *due = g_sequence_get(g_sequence_get_begin_iter(scheduler->alarms));
        if (due->alarm_at > now)
            break;
        watch_query(scheduler, due, false, now);
    }
}
