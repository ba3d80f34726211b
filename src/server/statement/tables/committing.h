/*
 * The stages by which a statement takes task->table through task->commit. Between opening and
 * saving, its own stages edit the metadata. It ends with commit_swap or commit_record.
 */
#pragma once

#include "server/run/stages.h"
#include "warehouse/commit.h"

/* Waits for the table's turn, reads it anew and loads its metadata. */
extern const Stage committing_open[];

/* For a table that is not yet in the catalog. */
extern const Stage committing_create[];

extern const Stage committing_save[];
