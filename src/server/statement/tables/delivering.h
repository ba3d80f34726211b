/* The stages that land a write to task->table, which is a table of plain files or a directory. */
#pragma once

#include "server/run/stages.h"

/* Before writing_execute, to spare the query. */
extern const Stage delivering_check[];

/* After it; or for TRUNCATE, once the table is open. */
extern const Stage delivering_write[];

/*
 * Its parts. The table's turn lasts from the first until the last begins. A new table has its own
 * transaction for the second, with delivery_land.
 */
extern const Stage delivering_put[];
extern const Stage delivering_land[];
extern const Stage delivering_settle[];
