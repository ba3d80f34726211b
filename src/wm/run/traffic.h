/* Applies the pools' rates to their queries. Private to src/wm/run/. */
#pragma once

#include "wm/run/state.h"

/* `parent` is NULL at the top. */
void traffic_add_pool(Scheduler *scheduler, LivePool *pool, LivePool *parent);

/* From the pool of that path in the last plan, once its queries have left it. */
void traffic_inherit(LivePool *pool, const LivePool *predecessor);

/* A query is in the trees of rates whenever it is in the tree of shares. */
void traffic_join(Query *query);
void traffic_leave(Query *query);

void traffic_charge(Query *query, const Sample *sample, int64_t now);

/* At a tick, when every reading is fresh. */
void traffic_recall(Scheduler *scheduler);

/* Deals credit, and marks the queries that must give up their cores. */
void traffic_deal(Scheduler *scheduler, int64_t now);

bool traffic_is_limited(const Query *query);
