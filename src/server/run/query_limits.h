/* The limits that a session sets on what its own queries may use. They only add to the pool's. */
#pragma once

#include "server/run/task.h"

typedef struct QueryLimits QueryLimits;

/* NULL if the statement has none. */
QueryLimits *query_limits_new(Task *task);
void query_limits_free(QueryLimits *limits);

/* Around each run on an engine. The second sets task->error if the run went past one. */
void query_limits_begin(QueryLimits *limits);
void query_limits_end(QueryLimits *limits);
