/* The database or table that a statement is about: the checks and stages that statements share. */
#pragma once

#include "server/run/stages.h"

/* For what, with authorization on, only administrators may do. */
bool subject_require_admin(Task *task, GError **error);

/* That the statement's database exists, and that the user may see it. */
bool subject_check_database(Task *task, Store *store, GError **error);

/*
 * Our tables and grants need a database of our own. Call it in a stage that reads and again in the
 * one that writes, and a database that only the metastore has gets a twin.
 */
void subject_adopt_database(Task *task, Store *store, const char *name);

bool subject_check_writable(const char *database, GError **error);
bool subject_check_new_name(const char *name, GError **error);

/* Sets task->table, to a table or a view on which the user has one of `wanted`. */
bool subject_find_for(Task *task, Store *store, Privileges wanted, GError **error);

/* The same for SELECT. The first takes views too. */
bool subject_find_any(Task *task, Store *store, GError **error);
bool subject_find_table(Task *task, Store *store, GError **error);

/*
 * These let in a user who is restricted on the table, whom the rest refuse. They are for a
 * statement that tells only its definition, or what a query of that user's gives.
 */
bool subject_find_definition(Task *task, Store *store, GError **error);
bool subject_find_table_definition(Task *task, Store *store, GError **error);

/* As subject_find_definition, and a grant on some columns is enough. It leaves out the others. */
bool subject_find_columns(Task *task, Store *store, GError **error);

/* For a later transaction: rereads task->table, which must be the same table in the same place.
 */
bool subject_find_again(Task *task, Store *store, GError **error);

/* That it is a view, or that it is not. */
bool subject_check_kind(const Table *table, bool view, GError **error);

bool subject_check_materialized(const Table *table, bool materialized, GError **error);
bool subject_check_iceberg(const Table *table, GError **error);

bool subject_no_such_partition(const Table *table, GError **error);

/* A stage on the loop: sets Findings.ignores_missing, which is Hive's way and not Impala's. */
bool subject_note_leniency(Task *task, GError **error);

/* After that, for a clause of DROP PARTITION that matches nothing: a notice, or an error. */
bool subject_pass_missing_partition(Task *task, GError **error);

/* That what the table says of its format, buckets and skew makes sense. */
bool subject_check_declaration(const Table *table, GError **error);

/* Moves the properties that stand for something else, and refuses what could not be read. */
bool subject_settle_definition(Table *table, GError **error);

/* Drops a table or view. A later stage deletes those files of an external table that go with it. */
void subject_drop(Task *task, Store *store, const Table *table);
const Stage *subject_purge(const Task *task);
