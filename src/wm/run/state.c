#include "wm/run/state.h"

#include "wm/run/blame.h"
#include "wm/run/slotless.h"

/* Paused queries go ahead of queued ones. */
#define FRONT_OF_QUEUE (INT64_MIN / 2)

static GQueue *roster_of(Scheduler *scheduler, const Query *query)
{
    return query->state == QUERY_QUEUED ? &scheduler->queued : &scheduler->started;
}

static void count(Scheduler *scheduler, const Query *query, int change)
{
    if (query->state == QUERY_QUEUED)
        quota_add(&scheduler->queue_places, query->identity.user, change);
    else if (query->work != WORK_LIGHT)
        quota_add(&scheduler->executors, query->identity.user, change);
}

static void leave_state(Scheduler *scheduler, Query *query, int64_t now)
{
    query_update_times(query, now);
    if (query_is_waiting(query))
        query->waited_us += now - query->state_since;
    else if (query->state == QUERY_RUNNING)
        query->ran_us += now - query->state_since;
    if (!query->pool)
        return;
    state_contend(scheduler, query->pool);
    if (query_is_slotless(query)) {
        slotless_remove(scheduler, query);
        return;
    }
    count(scheduler, query, -1);
    livepool_remove(query->pool, query, now);
    if (!query_is_local(query))
        ration_leave(&query->tab, query->share.used_us, now);
    g_queue_unlink(roster_of(scheduler, query), &query->roster_link);
    state_set_alarm(scheduler, query, NEVER);
}

/*
 * A switch or a move rejects nobody, so a timeout that the wait has already passed counts from now.
 * The deadline that it had still holds then, or one switch after another would put it off for ever.
 */
static int64_t queue_deadline(const Query *query, int64_t now)
{
    int64_t timeout_ms = query->pool->config->limits[LIMIT_QUEUE_TIMEOUT];
    if (query->state != QUERY_QUEUED || timeout_ms == UNSET || timeout_ms >= (NEVER - now) / 1000)
        return NEVER;
    int64_t deadline = query->waiting_since + timeout_ms * 1000;
    return deadline > now ? deadline : MIN(query->queue_deadline, now + timeout_ms * 1000);
}

static void enter_pool(Scheduler *scheduler, Query *query, int64_t now)
{
    plan_set_text(&query->pool_path, query->pool->config->path);
    query->queue_deadline = queue_deadline(query, now);
    if (query_is_slotless(query)) {
        slotless_add(scheduler, query, now);
        return;
    }
    count(scheduler, query, +1);
    query->ticket = scheduler->sequence++ + (query->state == QUERY_PAUSED ? FRONT_OF_QUEUE : 0);
    livepool_add(query->pool, query, scheduler->capacity.cores);
    if (!query_is_local(query))
        ration_join(&query->tab, &query->pool->own_accounts[query->engine],
                    query->state == QUERY_RUNNING, query->share.used_us, now);
    g_queue_push_tail_link(roster_of(scheduler, query), &query->roster_link);
    if (query_is_waiting(query)) {
        state_set_alarm(scheduler, query, query->triggers->len ? now : query->queue_deadline);
        state_contend(scheduler, query->pool);
    }
}

void state_change(Scheduler *scheduler, Query *query, QueryState state, LivePool *pool, int64_t now)
{
    g_assert(query_may_become(query, state));
    bool was_held = query->pool != NULL;
    bool was_slotless = query_is_slotless(query);
    blame_before_change(scheduler, query, now);
    leave_state(scheduler, query, now);
    if (!query_is_waiting(query))
        query->waiting_since = now;
    query->state = state;
    if (pool && was_slotless != query_is_slotless(query))
        query->share.used_us = 0;
    query->share.is_slotless = query_is_slotless(query);
    if (!query_is_slotless(query)) {
        query->allowance = ALLOWANCE_NONE;
        g_clear_pointer(&query->purse, purse_close);
    }
    query->state_since = now;
    query->pool = pool;
    if (pool)
        enter_pool(scheduler, was_held ? query : query_ref(query), now);
    blame_after_change(query, now);
    if (!pool && was_held)
        query_unref(query);
}

void state_end(Scheduler *scheduler, Query *query, QueryState state, char *reason, int64_t now)
{
    query->end_reason = reason;
    state_decide(scheduler, DECIDE_END, query, NULL);
    state_change(scheduler, query, state, NULL, now);
}

static int by_alarm(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Query *left = a;
    const Query *right = b;
    if (left->alarm_at != right->alarm_at)
        return left->alarm_at < right->alarm_at ? -1 : 1;
    return (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

void state_set_alarm(Scheduler *scheduler, Query *query, int64_t at)
{
    g_clear_pointer(&query->alarm, g_sequence_remove);
    query->alarm_at = at;
    if (at != NEVER)
        query->alarm = g_sequence_insert_sorted(scheduler->alarms, query, by_alarm, NULL);
}

void state_contend(Scheduler *scheduler, LivePool *pool)
{
    if (!pool->contending)
        g_ptr_array_add(scheduler->contenders, pool);
    pool->contending = true;
}

Decision *state_decide(Scheduler *scheduler, DecisionKind kind, Query *query, char *text)
{
    Decision *decision = g_new(Decision, 1);
    *decision = (Decision){.kind = kind, .query = query_ref(query), .text = text};
    g_queue_push_tail(&scheduler->decisions, decision);
    return decision;
}

Decision *scheduler_next_decision(Scheduler *scheduler)
{
    return g_queue_pop_head(&scheduler->decisions);
}

void decision_free(Decision *decision)
{
    query_unref(decision->query);
    rulebook_unref(decision->rulebook);
    g_free(decision->text);
    g_free(decision->pool_path);
    g_free(decision);
}
