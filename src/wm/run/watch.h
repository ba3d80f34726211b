/* Holds queries to their triggers, deadlines and memory limits. Private to src/wm/run/. */
#pragma once

#include "wm/run/state.h"

/* Fires what is due on one query. A query that is `finishing` is not worth moving. */
void watch_query(Scheduler *scheduler, Query *query, bool finishing, int64_t now);

/*
 * Before a query goes to an engine, fires the triggers that name a fingerprint, in each pool that
 * they move it to. False if one has ended it.
 */
bool watch_entry(Scheduler *scheduler, Query *query, int64_t now);

/* Looks at the running queries, at waiting ones whose alarm is due, and at the server's totals. */
void watch_all(Scheduler *scheduler, int64_t now);
