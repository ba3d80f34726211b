/* EXEC_TIME_LIMIT_S, which counts only the time for which a statement runs in a slot. */
#pragma once

#include "server/run/task.h"

typedef struct TimeLimit TimeLimit;

/* It stops the task at its session's limit. NULL if there is none. */
TimeLimit *time_limit_new(Task *task);
void time_limit_free(TimeLimit *limit);
