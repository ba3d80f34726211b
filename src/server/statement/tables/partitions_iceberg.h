/* Statements that add, empty and drop partitions of an Iceberg table, by its metadata alone. */
#pragma once

#include "server/run/stages.h"

/* These follow a stage that has set task->table. */
extern const Stage partitions_iceberg_add[];
extern const Stage partitions_iceberg_drop[];
extern const Stage partitions_iceberg_truncate[];

/* An edit: a snapshot without these files, if any of them is no stand-in. */
bool partitions_iceberg_remove(Commit *commit, const GPtrArray *files, GError **error);

/* That none of these files is of a partition that the commit's table has. */
bool partitions_iceberg_check_new(const Task *task, const GPtrArray *files, GError **error);
