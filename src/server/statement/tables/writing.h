/* Statements that change a table's rows: the engine writes files, and the server commits them. */
#pragma once

#include "server/run/stages.h"

/* INSERT, UPDATE, DELETE, MERGE, OPTIMIZE and LOAD DATA, which the analyzer reads. */
extern const Stage writing_statement[];

/* Its first half, after which the files wait in staging folders, and no table has changed. */
extern const Stage writing_stage_files[];

/*
 * Executes task->analysis, which has one write, in the user's pool. Its files wait in a
 * staging folder. For a new table, this follows committing_create and committing_save.
 */
extern const Stage writing_execute[];

/* An edit, for on_files: those files become a snapshot of task->commit->metadata. */
bool writing_apply(Task *task, GError **error);
