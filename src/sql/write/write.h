/* A statement that writes rows in, the query that gives those rows out. */
#pragma once

#include "sql/query/translate.h"
#include "table/privilege.h"

/* Both calls get the translator's catalog. */
typedef struct {
    const Translator *translator;
    /* Gives a new Table, or NULL with an error, as when the user lacks one of `needed`. */
    Table *(*find_target)(void *catalog, const char *database, const char *name, Privileges needed,
                          GError **error);
    /* The names of the columns that partition a table by their own values, as a new array. */
    GPtrArray *(*find_partition_keys)(void *catalog, const Table *table, GError **error);
    bool may_read_files; /* by their path, which no grant covers */
} WriteTranslator;

/* Whether the text starts as INSERT, UPDATE, DELETE, MERGE, OPTIMIZE or LOAD DATA does. */
bool write_is_statement(const char *text);

/*
 * The translation has no result columns. Its `write` is {statement, kind, table, columns}, and its
 * SQL gives the table's columns in their order and types. The kinds are:
 *
 *   insert     `static_partition`, if all rows go to one, has its columns and values, as text.
 *              `keys_given` counts the values in the PARTITION of an INSERT.
 *   overwrite  Likewise. That partition is replaced whether or not there are rows.
 *   rows       Three more columns come first: the file and position of a row to delete, or NULLs,
 *              and whether the rest is a row to insert. `deletes` and `inserts` say which can be.
 *   optimize   The SQL reads the whole table.
 *   load       No SQL, but `path`, `overwrite` and any `static_partition`.
 */
Translation *write_translate(const WriteTranslator *translator, const char *text, GError **error);

/*
 * The same for a query whose table the server has chosen. `into` is {table, kind}, and may have
 * `columns`, the name in the table of each of the query's.
 */
Translation *write_translate_query(const Translator *translator, const char *query,
                                   const json_t *into, GError **error);
