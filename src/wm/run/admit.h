/* Admission: who enters a queue, who leaves it, and who changes pool. Private to src/wm/run/. */
#pragma once

#include "wm/run/state.h"

/* Routes a new query, which is then WAITING. */
void admit_arrive(Scheduler *scheduler, Query *query, int64_t now);

/* Rejects a slotless query that asks for a pool that it may not have. False if it did. */
bool admit_check_request(Scheduler *scheduler, Query *query, int64_t now);

/* Starts, queues or rejects a slotless query. */
void admit_submit(Scheduler *scheduler, Query *query, int64_t now);

/* A light query has outgrown its allowance, and goes on when it has a slot. */
void admit_outgrown(Scheduler *scheduler, Query *query, int64_t now);

/* Starts or resumes every waiting query that now fits. */
void admit_waiting(Scheduler *scheduler, int64_t now);

/* Frees the query's slot and gives it one in `destination`, or a place in that queue. */
void admit_move(Scheduler *scheduler, Query *query, LivePool *destination, Rulebook *rulebook,
                const char *reason, int64_t now);

/* The pool at `path`, or the unmanaged one for NULL. NULL if the plan has no such pool. */
LivePool *admit_find_pool(const Scheduler *scheduler, const char *path);
