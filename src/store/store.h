/* The sys database: one SQLite file in the state folder. One thread at a time may use a Store. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "store/embedded.h"

#define STORE_FILE "sys.db"
#define STORE_BUSY_TIMEOUT_MS 5000

typedef struct Store Store;

/* The result of a query. It is the store's, and lasts until the same SQL is run again. */
typedef struct Rows Rows;

/*
 * For the server: creates the database, or copies and migrates an older one. Fails if another
 * server has the folder. A database that is refused is left as it was.
 */
Store *store_open(const char *state_dir, GError **error);

/* The same, for a program that has these migrations. */
Store *store_open_with(const char *state_dir, const Migration *migrations, GError **error);

/* For reading. The server must have it open. */
Store *store_open_reader(const char *state_dir, GError **error);

/* For changing a copy, of any format, that no server uses. */
Store *store_open_copy(const char *path, GError **error);

/* For the writer. While the log is too long, it calls `hurry` after each transaction. */
void store_bound_log(Store *store, void (*hurry)(void *readers), void *readers);

/*
 * For a writer, in no transaction: copies the whole log into the file, and empties it if asked.
 * False if readers are in the way.
 */
bool store_fold_log(Store *store, bool empties);

/* For what SQL cannot say. */
struct sqlite3 *store_connection(const Store *store);

/* Whether store_open found a copy, such as a backup, and not the file that a server left. */
bool store_was_restored(const Store *store);

void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

/*
 * Statements run inside a transaction. After one fails the rest do nothing, and store_end reports
 * that failure and rolls back, so callers check once. A commit is on disk when store_end returns.
 */
void store_begin(Store *store);
bool store_end(Store *store, GError **error);

/* Between the parts of a long read: takes a newer snapshot, and ends all Rows. False after a
 * failure. */
bool store_renew(Store *store);

/*
 * The edition advances as a transaction ends that has noted a change to the catalog or to grants:
 * one that may bear on any table, or one that bears only on those of one name.
 */
void store_note_change(Store *store);
void store_note_table_change(Store *store, const char *database, const char *name);

/* For any thread. No edition after the second has changed what that name stands for. */
int64_t store_edition(const Store *store);
int64_t store_table_edition(const Store *store, const char *database, const char *name);

/* Whether the last transaction failed only in its sync, so that a crash may yet bring it back. */
bool store_is_in_doubt(const Store *store);

/* False for a reader. */
bool store_is_writable(const Store *store);

bool store_has_failed(const Store *store);

/* Fails the transaction, unless it has failed already. Takes over the error. */
void store_fail(Store *store, GError *error);

/* The same because of what a row holds. */
void store_reject_row(Store *store, const char *table);

/*
 * `types` has a letter for each parameter: t for text (or NULL), j for a JSON object, b for
 * bool, B for GBytes, i for int64_t and d for double. I and D store a negative number as NULL. NULL
 * after a failure.
 */
Rows *store_query(Store *store, const char *sql, const char *types, ...);

/* The same, with an object's values as parameters, in order: integers, strings and nulls. */
Rows *store_query_with(Store *store, const char *sql, json_t *values);

/* Steps to the next row. False at the end, or after a failure, such as that its work is stopped. */
bool store_next(Store *store, Rows *rows);

/* Runs a statement that gives no rows. */
#define store_run(store, ...) store_next(store, store_query(store, __VA_ARGS__))

/* The first cell of a query that has no parameters, or 0. */
int64_t store_number(Store *store, const char *sql);

int store_width(Rows *rows);
const char *store_column_name(Rows *rows, int column);

/* A new JSON value of the type that the cell has. */
json_t *store_value(Rows *rows, int column);

/* A new object of those values, by their columns' names. */
json_t *store_row(Rows *rows);

const char *store_text(Rows *rows, int column);

/* A copy. */
GBytes *store_bytes(Rows *rows, int column);

/* A new JSON object. Anything else is a damaged row of `table`, and reads as an empty one. */
json_t *store_object(Store *store, Rows *rows, int column, const char *table);

/* The first column of every row. */
GPtrArray *store_texts(Store *store, Rows *rows);

/* NULL reads as -1. */
int64_t store_integer(Rows *rows, int column);
double store_double(Rows *rows, int column);
