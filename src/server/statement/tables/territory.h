/*
 * The paths that a statement names, against the grants on locations. One whom grants restrict
 * needs a grant on each, and must keep clear of the warehouse and of others' tables.
 */
#pragma once

#include "server/run/stages.h"

/* Stages that read. For each LOCATION, LIKE of a file and schema's URL in the statement. */
bool territory_check_statement(Task *task, Store *store, GError **error);

/* After the analysis of a write, for an INPATH and each DIRECTORY. */
bool territory_check_writes(Task *task, Store *store, GError **error);

/* That the user may take all the files of task->table, so as to delete them. */
bool territory_check_files(Task *task, Store *store, GError **error);

/* That the user may change how task->table reads its plain files: an owner needs no more. */
bool territory_check_table(Task *task, Store *store, GError **error);
