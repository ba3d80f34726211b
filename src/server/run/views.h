/* Queries and pools as rows of the SYS views that sysdb/ declares. Each gives a new JSON value. */
#pragma once

#include "server/run/governor.h"
#include "server/run/task.h"

/* A pool's path, which is NULL for the unmanaged queries, as the views show it. */
const char *views_shown_path(const char *path);

/* With no slot to tell running from the rest, all its time counts as EXECUTION_MS. */
bool views_executes_throughout(const Query *query);

/* The rows of wm_pool_status. */
json_t *views_pool_rows(const Governor *governor);

/* These are of a task that has a query under way. The first is NULL unless that is in a pool. */
json_t *views_progress(const Task *task);
json_t *views_live_row(const Task *task, int64_t now);
json_t *views_history_row(const Task *task);
json_t *views_trigger_row(const Task *task, const Decision *decision);
