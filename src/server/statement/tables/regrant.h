/* What ALTER TABLE and ALTER VIEW do to grants. */
#pragma once

#include "server/run/stages.h"

/* The grants of task->table. Storing it ends those on columns that it no longer has. */
GArray *regrant_note(const Task *task, Store *store);

/* Once it is stored, with those. */
void regrant_follow(Task *task, Store *store, const GArray *before);
