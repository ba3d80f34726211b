/* What the CREATE statements share, as they fill in the statement's draft and store it. */
#pragma once

#include "server/run/stages.h"

/* The task's own copy of what the statement declares, which it may change. */
Table *draft_of(const Task *task);

/* A stage on the loop: a session gets its mark with its first temporary table. */
bool draft_mark_session(Task *task, GError **error);

/* That the database takes new tables, and the name is a valid one. */
bool draft_check_name(Task *task, Store *store, GError **error);

/* The same, and that the name is free. If IF NOT EXISTS finds it taken, the task is settled. */
bool draft_check_free(Task *task, Store *store, GError **error);

/* Gives the draft its name, its owner and its time. */
void draft_stamp(Task *task);

/* For LIKE: gives the draft the columns and keys of the other table, which it returns. */
Table *draft_copy_other(Task *task, Store *store, GError **error);

/* A stage on the loop: declares the session's default format, unless the statement has one. */
bool draft_take_default_format(Task *task, GError **error);

/* A stage on a thread. As in Hive, an Avro schema overrules a list of columns. */
bool draft_take_avro_schema(Task *task, GError **error);

/* Stages for LIKE a file, which do nothing for another statement. */
extern const Stage draft_read_file[];

/* A stage: analyses the query that ends the statement. */
void draft_analyze_query(Task *task, Errand *errand);

/* After that: gives the draft the query's columns. */
bool draft_take_query_columns(Task *task, GError **error);

/* A later stage: analyses the query anew, as a write to task->table. */
void draft_analyze_insert(Task *task, Errand *errand);

/* The query that ends the statement, fit to stand inside another text. */
char *draft_query_text(const Task *task);

/* That the query in task->analysis can be kept: it reads no temporary table. */
bool draft_check_query(const Task *task, GError **error);

/* Gives a view its text, and all that the meaning of that depends on. */
void draft_keep_query(Task *task);
