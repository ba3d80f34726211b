/*
 * Tells timesheets which limit keeps each query waiting, and who has what it waits for. No event
 * visits the queries in a queue. Private to src/wm/run/.
 */
#pragma once

#include "wm/run/state.h"

/* Around a change of a query's state or pool. */
void blame_before_change(Scheduler *scheduler, Query *query, int64_t now);
void blame_after_change(Query *query, int64_t now);

/* Before and after the cores are dealt. */
void blame_holders_of_cores(Scheduler *scheduler, int64_t now);
void blame_restraints(const Scheduler *scheduler, int64_t now);

/* After the query's counters have taken in the sample. */
void blame_read(const Query *query, const Sample *sample, int64_t now);
