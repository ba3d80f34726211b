/* The parts of DESCRIBE FORMATTED that come from task->table's declaration, in Hive's layout. */
#pragma once

#include "server/run/task.h"

/* The rows for buckets, order and skew, under "Storage Information". */
void describe_layout(Task *task);

void describe_constraints(Task *task);
