/* What OR REPLACE adds to the creation of an Iceberg table. */
#pragma once

#include "server/run/task.h"

/*
 * Stands for draft_check_free, in a stage that reads and again in the one that writes. It sets
 * Findings.replaced to the table that has the name, if there is one.
 */
bool replace_find(Task *task, Store *store, GError **error);

/* Whether a new table with this location takes over the folder of the one that it replaces. */
bool replace_keeps_folder(const Task *task, const char *location);

/* A stage after the commit is created: in a folder that is kept, it frees the old table's files. */
bool replace_free_files(Task *task, GError **error);

/* Adds task->table to the catalog. It takes the place and the grants of the one that was found. */
void replace_add_table(Task *task, Store *store);
