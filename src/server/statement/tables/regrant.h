/* What ALTER TABLE and ALTER VIEW do to grants. */
#pragma once

#include "server/run/stages.h"

/* Before task->table is stored, which ends the grants on columns that it no longer has. */
void regrant_columns(Task *task, Store *store);

/* After it is stored. */
void regrant_table(const Task *task, Store *store);
