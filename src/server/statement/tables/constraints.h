/* Checks the constraints that a statement declares, and keeps a table's in step with its columns.
 */
#pragma once

#include "server/run/stages.h"

/* Stages that check what the statement's constraints reference, once the draft has its columns. */
extern const Stage constraints_examine[];

/* The same for ALTER TABLE, which needs them before constraints_follow. */
extern const Stage constraints_prepare_change[];

/* Gives `table` those of the statement, with names. A new table already has them, unnamed. */
bool constraints_settle(Task *task, Table *table, GError **error);

bool constraints_drop(Table *table, const char *name, GError **error);

/*
 * After a change of columns: what the table declares follows a column to its new name, and goes
 * with one that is dropped. Then the statement's own constraints are added.
 */
bool constraints_follow(Task *task, Table *table, GError **error);

bool constraints_may_change_columns(const Task *task);

/* A new object. For each old column that `table` lacks under its name: its new name, or null. */
json_t *constraints_find_fates(const Task *task, const Table *table);
