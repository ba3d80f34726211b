/*
 * Statements that write partitions of an Iceberg table anew: RENAME PARTITION, EXCHANGE PARTITION,
 * COMPACT and CONCATENATE. The files hold the keys' values, so each is a query in the user's pool.
 */
#pragma once

#include "server/run/stages.h"

/* These follow a stage that has set task->table. */
extern const Stage relocate_within[];
extern const Stage relocate_exchange[];

/* A stage: that task->analysis reads the table at the state in which the statement found it. */
bool relocate_check_state(const Task *task, const Table *table, GError **error);

/* The error for a table that was changed under such a statement. */
bool relocate_refuse_conflict(const Table *table, GError **error);
