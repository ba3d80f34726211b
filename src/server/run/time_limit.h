/* Impala's limits on a statement's time. */
#pragma once

#include "server/run/task.h"

typedef struct TimeLimit TimeLimit;

/* EXEC_TIME_LIMIT_S, which counts only the time in a slot. NULL if the statement has none. */
TimeLimit *time_limit_on_running(Task *task);

/* The same for QUERY_TIMEOUT_S, which counts the time since its client last asked about it. */
TimeLimit *time_limit_on_idleness(Task *task);

void time_limit_free(TimeLimit *limit);
