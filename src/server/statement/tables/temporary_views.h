/* The checks on views that lie in the catalog under a session's mark, as temporary tables do. */
#pragma once

#include "server/run/task.h"

/* For OR REPLACE: sets task->table to the session's view of the statement's name, if it has one. */
bool temporary_views_find_replaced(Task *task, Store *store, GError **error);

/* That the session may hold one more. A stage in the catalog. */
bool temporary_views_check_room(Task *task, Store *store, GError **error);

/* That the analyzed query of a lasting view reads none. A stage in the catalog. */
bool temporary_views_check_unread(Task *task, Store *store, GError **error);

/* Whether the name stands for one in this session. */
bool temporary_views_have(const Task *task, Store *store, const char *database, const char *name);
