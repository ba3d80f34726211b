/* The rows that an errand has fetched for its statement, where each column is text. */
#pragma once

#include "server/run/task.h"

/* Takes the rows in order. `offsets` starts as a zero for each column. A NULL cell is NULL. */
GPtrArray *fetched_take_row(const Task *task, guint row, size_t *offsets);
