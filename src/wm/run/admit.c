#include "wm/run/admit.h"

#include <inttypes.h>

#include "wm/run/slotless.h"
#include "wm/run/watch.h"

LivePool *admit_find_pool(const Scheduler *scheduler, const char *path)
{
    return path ? g_hash_table_lookup(scheduler->pools_by_path, path) : scheduler->unmanaged;
}

static bool has_spare_executor(const Scheduler *scheduler)
{
    return scheduler->executors.used < scheduler->executors.total;
}

static Holder holder_of(const Query *query)
{
    return (Holder){query->identity.user, query->has_reserve};
}

/* What is kept for other users is also for an idle pool, as one name may stand for many people. */
static QuotaVerdict ask_for_executor(const Scheduler *scheduler, const Query *query)
{
    if (query->state == QUERY_PAUSED)
        return QUOTA_ALLOWED;
    QuotaVerdict verdict = quota_judge(&scheduler->executors, holder_of(query), 1);
    return verdict == QUOTA_KEPT && !query->pool->running ? QUOTA_ALLOWED : verdict;
}

static bool gets_executor(const Query *query, const void *scheduler)
{
    return ask_for_executor(scheduler, query) == QUOTA_ALLOWED;
}

/* On a remote engine the pool that is furthest behind its share goes first; else the oldest. */
static bool goes_before(const Query *query, const Query *other)
{
    if (!query_is_local(query) && query->engine == other->engine)
        return query->tab.account->rank < other->tab.account->rank;
    return query->arrival < other->arrival;
}

/* Pools that wait for an executor or a hold stay among the contenders; other blocked ones leave. */
static Query *first_that_fits(Scheduler *scheduler, int64_t now)
{
    for (int engine = LOCAL_ENGINE + 1; engine < MAX_ENGINES; engine++)
        ration_review(&scheduler->rations[engine], scheduler->capacity.remote_cores[engine], now);
    Query *first = NULL;
    for (guint i = scheduler->contenders->len; i-- > 0;) {
        LivePool *pool = scheduler->contenders->pdata[i];
        slotless_advance_line(scheduler, pool, now);
        livepool_note_curbs(pool, now);
        Query *next = livepool_next(pool);
        if (next && livepool_blocker(pool, next) == BLOCKED_BY_NOTHING) {
            next = livepool_next_that(pool, gets_executor, scheduler);
            if (next && livepool_blocker(pool, next) == BLOCKED_BY_NOTHING &&
                (!first || goes_before(next, first)))
                first = next;
        } else if (!livepool_is_held(pool)) {
            pool->contending = false;
            g_ptr_array_remove_index_fast(scheduler->contenders, i);
        }
    }
    return first;
}

void admit_waiting(Scheduler *scheduler, int64_t now)
{
    for (Query *query; (query = first_that_fits(scheduler, now));) {
        if (query->state == QUERY_QUEUED) {
            query->memory_limit = livepool_query_memory(query->pool);
            query->cores = scheduler->capacity.cores;
            query->share.demand = scheduler->capacity.cores;
            query->share.demand_at = now;
            state_decide(scheduler, DECIDE_START, query, NULL);
        }
        state_change(scheduler, query, QUERY_RUNNING, query->pool, now);
    }
}

char *scheduler_wait_reason(const Scheduler *scheduler, const Query *query)
{
    const LivePool *pool = query->pool;
    Blocker blocker = livepool_blocker(pool, query);
    const Account *account = &pool->own_accounts[query->engine];
    if (blocker == BLOCKED_BY_NOTHING && account->hold)
        return ration_describe_hold(account, scheduler->capacity.remote_cores[query->engine]);
    if (blocker == BLOCKED_BY_NOTHING)
        blocker = livepool_blocker(pool, livepool_next(pool));
    if (blocker != BLOCKED_BY_NOTHING)
        return livepool_describe_blocker(pool, blocker, query);
    bool is_kept = ask_for_executor(scheduler, query) == QUOTA_KEPT;
    g_autofree char *limit =
        quota_explain(&scheduler->executors, holder_of(query), is_kept ? QUOTA_KEPT : QUOTA_FULL);
    return g_strdup_printf("%s, so %s%s must wait", limit,
                           query->pool_path ? "pool " : "unmanaged queries",
                           query->pool_path ? query->pool_path : "");
}

static char *queue_overflow(Scheduler *scheduler, const Query *query)
{
    const LivePool *pool = query->pool;
    int64_t max_queued = pool->config->limits[LIMIT_MAX_QUEUED];
    if (max_queued != UNSET && pool->queued > max_queued)
        return g_strdup_printf("Query rejected: the queue of pool %s is at its MAX_QUEUED of "
                               "%" PRId64,
                               pool->config->path, max_queued);
    /* It is judged as if it had not taken its place yet. */
    Quota *places = &scheduler->queue_places;
    quota_add(places, query->identity.user, -1);
    QuotaVerdict verdict = quota_judge(places, holder_of(query), 1);
    g_autofree char *limit =
        verdict == QUOTA_ALLOWED ? NULL : quota_explain(places, holder_of(query), verdict);
    quota_add(places, query->identity.user, +1);
    return limit ? g_strconcat("Query rejected: ", limit, NULL) : NULL;
}

static char *refused_request(const Scheduler *scheduler, const Identity *identity)
{
    if (!admit_find_pool(scheduler, route_requested_pool(scheduler->plan, identity)))
        return g_strdup_printf("Query rejected: the requested pool %s is not in resource plan %s",
                               identity->requested_pool, scheduler->plan->name);
    return g_strdup_printf("Query rejected: no mapping gives user %s the requested pool %s",
                           identity->user, identity->requested_pool);
}

void admit_arrive(Scheduler *scheduler, Query *query, int64_t now)
{
    Route route;
    route_query(scheduler->plan, &query->identity, &route);
    query->arrival = (uint64_t)scheduler->sequence++;
    if (query->allowance == ALLOWANCE_SMALL)
        query->purse = purse_open(&scheduler->purses, query->identity.user, now);
    query_set_rules(query, scheduler->rulebook, route);
    state_change(scheduler, query, QUERY_WAITING, admit_find_pool(scheduler, route.pool), now);
}

bool admit_check_request(Scheduler *scheduler, Query *query, int64_t now)
{
    Route route;
    if (!query->identity.requested_pool || query->slots ||
        route_query(scheduler->plan, &query->identity, &route))
        return true;
    state_end(scheduler, query, QUERY_REJECTED, refused_request(scheduler, &query->identity), now);
    /* It counts against no pool, as it was to run in none that it may have. */
    g_clear_pointer(&query->pool_path, g_free);
    g_clear_pointer(&query->rulebook, rulebook_unref);
    return false;
}

void admit_submit(Scheduler *scheduler, Query *query, int64_t now)
{
    if (!admit_check_request(scheduler, query, now))
        return;
    query->slots++;
    if (!watch_entry(scheduler, query, now))
        return;
    query->work = WORK_ORDINARY;
    query->cores = 0;
    state_change(scheduler, query, QUERY_QUEUED, query->pool, now);
    admit_waiting(scheduler, now);
    if (query->state != QUERY_QUEUED)
        return;

    char *overflow = queue_overflow(scheduler, query);
    if (overflow)
        state_end(scheduler, query, QUERY_REJECTED, overflow, now);
    else
        state_decide(scheduler, DECIDE_WAIT, query, scheduler_wait_reason(scheduler, query));
}

static void tell_if_waiting(Scheduler *scheduler, Query *query, int64_t now)
{
    admit_waiting(scheduler, now);
    if (query_is_waiting(query))
        state_decide(scheduler, DECIDE_WAIT, query, scheduler_wait_reason(scheduler, query));
}

void admit_outgrown(Scheduler *scheduler, Query *query, int64_t now)
{
    query->slots++;
    query->memory_limit = livepool_query_memory(query->pool);
    state_change(scheduler, query, scheduler->capacity.can_pause ? QUERY_PAUSED : QUERY_RUNNING,
                 query->pool, now);
    tell_if_waiting(scheduler, query, now);
}

void admit_move(Scheduler *scheduler, Query *query, LivePool *destination, Rulebook *rulebook,
                const char *reason, int64_t now)
{
    /* A paused query sits on its executor, which is a waste only when another could have it. */
    QueryState state = query->state;
    bool can_pause = query_is_local(query) && scheduler->capacity.can_pause;
    if (query_holds_executor(query))
        state = can_pause && (query->work == WORK_LIGHT || has_spare_executor(scheduler))
                    ? QUERY_PAUSED
                    : QUERY_RUNNING;
    const char *path = destination->config->path;
    state_decide(scheduler, DECIDE_MOVED, query,
                 g_strdup_printf("Moved to pool %s by %s", path, reason));
    query->moves++;
    query_set_rules(query, rulebook, (Route){path, true});
    state_change(scheduler, query, state, destination, now);
    tell_if_waiting(scheduler, query, now);
}
