/*
 * The files that a LOAD DATA without LOCAL has read. Hive moves them into the table, so that no
 * later load finds them. Here their rows are rewritten, and they move to a hidden folder instead.
 */
#pragma once

#include "server/run/stages.h"

/*
 * Just before the commit: that they are as they were read, and may be moved. With the table's
 * turn, this keeps two statements from loading the same file.
 */
extern const Stage loaded_check[];

/* The first of those alone, for a table of plain files, whose turn comes later. */
extern const Stage loaded_check_again[];

/* After the commit and within that turn, so a failure is only a notice. */
extern const Stage loaded_set_aside[];

/* After the commit to an Iceberg table: text with other delimiters is no error, but gives NULLs. */
bool loaded_note_nulls(Task *task, GError **error);
