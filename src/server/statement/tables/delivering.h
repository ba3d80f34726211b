/* The stages that land a write to task->table, which is a table of plain files or a directory. */
#pragma once

#include "server/run/stages.h"

/* Before writing_execute, to spare the query. */
extern const Stage delivering_check[];

/* After it; or for TRUNCATE, once the table is open. */
extern const Stage delivering_write[];

/* For a new table, in place of that: its own transaction stands between, with delivery_land. */
extern const Stage delivering_put[];
extern const Stage delivering_settle[];
