#include "wm/run/courtesy.h"

/* Calls keep the server and their clients at work together. */
#define CALL_CORES 2
/* For a query that is older than this, no core is kept idle: it is enough that calls have one. */
#define SHORT_US 500000
/* A query that wants less than this waits for its client or a disk, and is not at work. */
#define LEAST_DEMAND 0.25
/* A pool whose batch jobs fill its share is always a little below it. */
#define WELL_BELOW 0.8
#define PATIENCE_US 150000

/* The part of its share that it has had of late. */
static double service(const Scheduler *scheduler, const LivePool *pool, int64_t now)
{
    return livepool_recent_cores(pool, now) /
           (MAX(pool->own_share, FRACTION_TOLERANCE) * scheduler->capacity.cores);
}

static void note_work(Courtesy *courtesy, const Scheduler *scheduler, const LivePool *pool,
                      double cores, bool is_short)
{
    courtesy->spare_cores -= cores;
    double served = service(scheduler, pool, courtesy->now);
    if (cores <= 0 || served >= 1 || pool->own_share < FRACTION_TOLERANCE)
        return;
    courtesy->has_short_work |= is_short;
    if (!courtesy->largest || pool->own_share > courtesy->largest->own_share)
        courtesy->largest = pool;
    if (!courtesy->least_served ||
        served < service(scheduler, courtesy->least_served, courtesy->now))
        courtesy->least_served = pool;
}

static void note_queries(Courtesy *courtesy, const Scheduler *scheduler, const GQueue *queries)
{
    for (const GList *link = queries->head; link; link = link->next) {
        const Query *query = link->data;
        bool is_short = courtesy->now - query->state_since < SHORT_US;
        if (query_is_local(query) && query->state != QUERY_PAUSED &&
            query->share.demand >= LEAST_DEMAND)
            note_work(courtesy, scheduler, query->pool,
                      MIN(MAX(query->share.demand, 1), query->share.granted), is_short);
    }
}

Courtesy courtesy_survey(const Scheduler *scheduler, int64_t now)
{
    Courtesy courtesy = {.spare_cores = scheduler->capacity.cores, .now = now};
    note_queries(&courtesy, scheduler, &scheduler->started);
    note_queries(&courtesy, scheduler, &scheduler->working);
    for (const GList *link = scheduler->claims.head; link; link = link->next) {
        const ShareNode *own = ((const Claim *)link->data)->node;
        note_work(&courtesy, scheduler,
                  (const LivePool *)((const char *)own - offsetof(LivePool, own)), own->held, true);
    }
    return courtesy;
}

/*
 * A call costs a client on this machine many times what it costs the server, and no pool is charged
 * for that. A storm of calls may so never seem to have had its share, and it is enough that the
 * other pool is larger. To any other, a pool gives way once it has had about its share.
 */
static bool holds(const Courtesy *courtesy, const Scheduler *scheduler, const LivePool *pool,
                  double below)
{
    if (!courtesy->largest || courtesy->spare_cores >= (courtesy->has_short_work ? CALL_CORES : 1))
        return false;
    if (courtesy->largest->own_share > pool->own_share &&
        service(scheduler, courtesy->largest, courtesy->now) < below)
        return true;
    double least = service(scheduler, courtesy->least_served, courtesy->now);
    double own = service(scheduler, pool, courtesy->now);
    return least < below && own >= WELL_BELOW && 2 * least < own;
}

bool courtesy_holds_calls(const Courtesy *courtesy, const Scheduler *scheduler,
                          const LivePool *pool)
{
    return holds(courtesy, scheduler, pool, 1);
}

bool courtesy_holds_allowances(const Courtesy *courtesy, const Scheduler *scheduler,
                               const LivePool *pool)
{
    return holds(courtesy, scheduler, pool, WELL_BELOW);
}

void courtesy_review(Scheduler *scheduler, int64_t now)
{
    if (!scheduler->working.length)
        return;
    Courtesy courtesy = courtesy_survey(scheduler, now);
    for (const GList *link = scheduler->working.head; link; link = link->next) {
        Query *query = link->data;
        if (!query->gives_way)
            query->gave_way_at = now;
        query->is_impatient |= now - query->gave_way_at >= PATIENCE_US;
        query->gives_way = !query->is_impatient && !query->share.granted &&
                           query->work != WORK_PRESSING && query_is_on_allowance(query, now) &&
                           courtesy_holds_allowances(&courtesy, scheduler, query->pool);
    }
}
