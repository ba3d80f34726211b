#include "wm/run/slotless.h"
#include "wm/run/traffic.h"

/* Each leaf costs every tick something, so a pool's other working queries stand in a line. */
#define MAX_WORKING 64

bool slotless_is_exempt(const Query *query, int64_t now)
{
    return query->state == QUERY_WORKING &&
           (query->work == WORK_PRESSING || query_is_on_allowance(query, now));
}

static Places *places_of(const Query *query)
{
    return query->work == WORK_LIGHT ? &query->pool->for_light_work : &query->pool->for_other_work;
}

static void take_place(Scheduler *scheduler, Query *query, int64_t now)
{
    places_of(query)->taken++;
    query->share.demand = 1;
    query->share.demand_at = now;
    share_join(&query->share, &query->pool->own, scheduler->capacity.cores, now);
    traffic_join(query);
    g_queue_push_tail_link(&scheduler->working, &query->roster_link);
}

void slotless_add(Scheduler *scheduler, Query *query, int64_t now)
{
    Places *places = places_of(query);
    if (query->state == QUERY_WORKING) {
        if (places->taken < MAX_WORKING || slotless_is_exempt(query, now)) {
            take_place(scheduler, query, now);
            return;
        }
        /* One that has had a slot is nearly done. */
        (query->slots ? g_queue_push_head_link : g_queue_push_tail_link)(&places->line,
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
        places_of(query)->taken--;
        share_leave(&query->share);
        traffic_leave(query);
        g_queue_unlink(&scheduler->working, &query->roster_link);
        return;
    }
    if (query->state == QUERY_WORKING)
        g_queue_unlink(&places_of(query)->line, &query->queue_link);
    g_queue_unlink(&scheduler->resting, &query->roster_link);
}

static void fill(Scheduler *scheduler, const Places *places, int64_t now)
{
    while (places->line.length && places->taken < MAX_WORKING) {
        Query *first = places->line.head->data;
        slotless_remove(scheduler, first);
        take_place(scheduler, first, now);
    }
}

void slotless_advance_line(Scheduler *scheduler, LivePool *pool, int64_t now)
{
    fill(scheduler, &pool->for_light_work, now);
    fill(scheduler, &pool->for_other_work, now);
}
