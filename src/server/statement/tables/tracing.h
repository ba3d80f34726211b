/* Records a statement's column lineage, inside the transaction that makes its change. */
#pragma once

#include "server/run/task.h"

/* For the analysis's writes into the target in hand, which is task->table. */
void tracing_record_write(Task *task, Store *store);

/* For a table or view that the statement's query has made. Without a query it does nothing. */
void tracing_record_definition(Task *task, Store *store, const Table *table);

/* For an ALTER TABLE of task->table, which may have renamed a column. */
void tracing_follow_alteration(const Task *task, Store *store);
