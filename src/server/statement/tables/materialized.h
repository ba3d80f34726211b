/* What a materialized view read when it was built, and whether that has changed since. */
#pragma once

#include "server/run/task.h"

/* A stage on files: notes in Findings.sources the state of the tables that task->analysis reads. */
bool materialized_note_tables(Task *task, GError **error);

/* In the transaction that commits its rows: gives the view that note, with the views that it read.
 */
void materialized_record(const Task *task, Store *store, Table *view);

/* For DESCRIBE, in a transaction: notes in Findings.sources what the same names stand for now. */
void materialized_look_up(Task *task, Store *store);

/* After that, on files: "No", or "Yes" or "Unknown" with the reason. */
char *materialized_staleness(const Task *task);
