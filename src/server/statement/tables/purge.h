/* Deleting the files of external tables and partitions, less those that any table still needs. */
#pragma once

#include "server/run/task.h"
#include "warehouse/claims.h"

/* A stage after the drop: notes in the task the tables that remain. */
bool purge_note_tables(Task *task, Store *store, GError **error);

/* The rest blocks. The claims of those tables, but for task->table. */
Claims *purge_gather_claims(const Task *task);

/* A notice tells of files that are spared. */
bool purge_location(Task *task, const Table *table, const Claims *claims, const char *location,
                    GError **error);
