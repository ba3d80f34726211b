/* Queries that have no slot, and their place in the tree of shares. Private to src/wm/run/. */
#pragma once

#include "wm/run/state.h"

/* Count a query in or out of its pool. Only the change of state calls them. */
void slotless_add(Scheduler *scheduler, Query *query, int64_t now);
void slotless_remove(Scheduler *scheduler, Query *query);

/* Gives the places that have come free in the pool to the first in its line. */
void slotless_advance_line(Scheduler *scheduler, LivePool *pool, int64_t now);

/* Whether it runs even if its pool may not. */
bool slotless_is_exempt(const Query *query, int64_t now);
