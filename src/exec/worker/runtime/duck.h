/* The embedded DuckDB: opened with no way out to other files, and its errors made ours. */
#pragma once

#include <duckdb.h>

#include "base/cache.h"
#include "sql/query/text/parsed.h"

typedef struct Duck Duck;

/* What is added to the engine: at its start, and before a statement that calls for more. */
typedef struct {
    bool (*register_all)(duckdb_connection connection, GError **error);
    bool (*register_needed)(Duck *duck, const char *sql, GError **error);
} DuckFunctions;

struct Duck {
    duckdb_database database;
    duckdb_connection connection;
    int threads; /* as it was opened */
    duckdb_prepared_statement serialize;
    Cache *trees; /* what that gave */
    const DuckFunctions *functions;
    GHashTable *made_functions; /* the names of those that statements have called for */
};

/* It lives as long as the process. `data_dirs` and `spill_dir` may be NULL. */
Duck *duck_open(int threads, char *const *data_dirs, const char *spill_dir,
                const DuckFunctions *functions, GError **error);

/* Runs statements of our own, which give no rows. */
bool duck_run(Duck *duck, const char *sql, GError **error);

/* Runs a query of our own, which gives one string that is not NULL. */
char *duck_value(Duck *duck, const char *sql, GError **error);

/* False once the job is cancelled. The engine's threads go on until duck_drop_query. */
bool duck_goes_on(GError **error);
void duck_drop_query(Duck *duck);

/*
 * Runs a statement up to its first rows, which stream. The caller destroys *result in any case,
 * unless it is NULL.
 */
bool duck_execute(Duck *duck, const char *sql, duckdb_result *result, GError **error);

/* A query with its tables bound, in a form of which the engine streams every row. */
char *duck_streamable(const char *sql, guint columns);

/* Sets an error from one of the engine's. Running out of memory is ERR_KILLED. Returns false. */
bool duck_fail(const char *report, GError **error);

/* Puts a copy of a scan's `fault`, unless that is NULL, in place of what the engine made of it. */
void duck_replace_error(const GError *fault, GError **error);

/* Adds a table function of one INTEGER, which is told the columns that count. `join` may be NULL.
 */
bool duck_add_scan(Duck *duck, const char *name, duckdb_table_function_bind_t bind,
                   duckdb_table_function_init_t begin, duckdb_table_function_init_t join,
                   duckdb_table_function_t scan);

EngineSyntax duck_syntax(Duck *duck);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_result, duckdb_destroy_result)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_data_chunk, duckdb_destroy_data_chunk)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_logical_type, duckdb_destroy_logical_type)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(duckdb_pending_result, duckdb_destroy_pending)
