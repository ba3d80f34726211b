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

/* After the commit, so a failure is only a notice. */
extern const Stage loaded_set_aside[];
