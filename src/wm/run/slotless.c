#include "wm/run/slotless.h"

/* Each leaf costs every tick something, so a pool's other working queries stand in a line. */
#define MAX_WORKING 64

bool slotless_is_exempt(const Query *query, int64_t now)
{
    return query->state == QUERY_WORKING &&
           (query->work == WORK_PRESSING || query_is_on_allowance(query, now));
}

static void take_place(Scheduler *scheduler, Query *query, int64_t now)
{
    query->pool->working++;
    query->share.demand = 1;
    query->share.demand_at = now;
    share_join(&query->share, &query->pool->own, scheduler->capacity.cores, now);
    g_queue_push_tail_link(&scheduler->working, &query->roster_link);
}

void slotless_add(Scheduler *scheduler, Query *query, int64_t now)
{
    LivePool *pool = query->pool;
    if (query->state == QUERY_WORKING) {
        if (pool->working < MAX_WORKING || slotless_is_exempt(query, now)) {
            take_place(scheduler, query, now);
            return;
        }
        /* One that has had a slot is nearly done. */
        (query->slots ? g_queue_push_head_link : g_queue_push_tail_link)(&pool->line,
                                                                         &query->queue_link);
        if (query->cores)
            state_decide(scheduler, DECIDE_CORES, query, NULL);
    }
    query->cores = 0;
    g_queue_push_tail_link(&scheduler->resting, &query->roster_link);
}

void slotless_remove(Scheduler *scheduler, Query *query)
{
    if (query->share.parent) {
        query->pool->working--;
        share_leave(&query->share);
        g_queue_unlink(&scheduler->working, &query->roster_link);
        return;
    }
    if (query->state == QUERY_WORKING)
        g_queue_unlink(&query->pool->line, &query->queue_link);
    g_queue_unlink(&scheduler->resting, &query->roster_link);
}

void slotless_advance_line(Scheduler *scheduler, LivePool *pool, int64_t now)
{
    while (pool->line.length && pool->working < MAX_WORKING) {
        Query *first = pool->line.head->data;
        slotless_remove(scheduler, first);
        take_place(scheduler, first, now);
    }
}
