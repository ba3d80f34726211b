#include "wm/run/traffic.h"

#include "wm/run/slotless.h"

void traffic_add_pool(Scheduler *scheduler, LivePool *pool, LivePool *parent)
{
    const Pool *config = pool->config;
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++) {
        RateNode *root = &scheduler->rates[direction];
        RateNode *subtree = &pool->subtree_rates[direction];
        rate_init_inner(subtree, root, parent ? &parent->subtree_rates[direction] : NULL,
                        &pool->subtree, config->path, config->limits[plan_rate_limit(direction)]);
        rate_init_inner(&pool->own_rates[direction], root, subtree, &pool->own, config->path,
                        UNSET);
    }
}

void traffic_inherit(LivePool *pool, const LivePool *predecessor)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        rate_inherit(&pool->subtree_rates[direction], &predecessor->subtree_rates[direction]);
}

void traffic_join(Query *query)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        rate_join(&query->rates[direction], &query->pool->own_rates[direction]);
}

void traffic_leave(Query *query)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        rate_leave(&query->rates[direction]);
}

void traffic_charge(Query *query, const Sample *sample, int64_t now)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        rate_charge(&query->rates[direction],
                    query->pool ? &query->pool->own_rates[direction] : NULL,
                    sample->metrics[metric_of_io(direction)], sample->is_stalled[direction], now);
}

void traffic_recall(Scheduler *scheduler)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        rate_recall(&scheduler->rates[direction]);
}

bool traffic_is_limited(const Query *query)
{
    return query->rates[IO_READ].parent || query->rates[IO_WRITE].parent;
}

/*
 * An executor's own reads and writes wait for credit. What the server moves for a statement can
 * pass its ceiling, as others may wait for it meanwhile. It then has no cores until that is paid.
 */
static bool waits_out_debt(const Query *query, IoDirection direction)
{
    const RateNode *leaf = &query->rates[direction];
    return leaf->parent && leaf->is_overdrawn && rate_poorest(leaf)->balance < 0;
}

/* A thread that has stopped past its ceiling is to stay there while the query is held. */
static int64_t ceiling_of(const Query *query, IoDirection direction, int64_t now)
{
    if (slotless_is_exempt(query, now))
        return NO_CEILING;
    return query->share.is_held && query_is_slotless(query)
               ? query->ceilings[direction]
               : rate_ceiling(&query->rates[direction]);
}

static void apply_deal(Scheduler *scheduler, const GQueue *roster, int64_t now)
{
    for (const GList *link = roster->head; link; link = link->next) {
        Query *query = link->data;
        query->share.is_held =
            (waits_out_debt(query, IO_READ) || waits_out_debt(query, IO_WRITE)) &&
            !slotless_is_exempt(query, now);
        bool changed = false;
        for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++) {
            int64_t ceiling = ceiling_of(query, direction, now);
            changed |= ceiling != query->ceilings[direction];
            query->ceilings[direction] = ceiling;
        }
        if (changed)
            state_decide(scheduler, DECIDE_CEILINGS, query, NULL);
    }
}

void traffic_deal(Scheduler *scheduler, int64_t now)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        rate_deal(&scheduler->rates[direction], now);
    apply_deal(scheduler, &scheduler->started, now);
    apply_deal(scheduler, &scheduler->working, now);
}

char *scheduler_rate_reason(const Query *query)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++) {
        const RateNode *leaf = &query->rates[direction];
        const RateNode *pool = rate_poorest(leaf);
        if (!pool || !(leaf->is_stalled || (query->share.is_held && pool->balance < 0)))
            continue;
        g_autofree char *rate = units_format(UNIT_RATE, pool->rate);
        return g_strdup_printf("pool %s is at its %s of %s", pool->path,
                               pool_limit_specs[plan_rate_limit(direction)].name, rate);
    }
    return NULL;
}
