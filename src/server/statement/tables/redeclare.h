/* The changes of ALTER TABLE that are to a table's declaration, and so to the catalog alone. */
#pragma once

#include "server/run/stages.h"

/* Whether the statement is one, for task->table. */
bool redeclare_applies(const Task *task);

/* In a transaction: makes that change to task->table. */
bool redeclare(Task *task, GError **error);

/*
 * A stage on a thread. Hive would read a table's text anew with other delimiters, where here it was
 * parsed as it was loaded. So this refuses them for a table that has rows.
 */
bool redeclare_check_parsing(Task *task, GError **error);
