/* What a translation is given, and what it finds out. */
#pragma once

#include "sql/query/expr/build.h"
#include "sql/query/text/parsed.h"
#include "table/filter.h"
#include "table/write_spec.h"

/* What follows AS OF, as a constant in the engine's SQL. */
typedef struct {
    bool is_time;
    const char *sql; /* a VARCHAR, so that a time keeps any offset that it states */
} AsOf;

typedef struct {
    const EngineSyntax *syntax;
    SessionFacts facts;
    /* Gives a new Table, or NULL with an error. `view` is the one that names it, if any. */
    Table *(*find_table)(void *catalog, const char *database, const char *name, const Table *view,
                         GError **error);
    void *catalog;
    /* Gives a new Table with the columns of the snapshot that is meant, or NULL with an error. */
    Table *(*find_past)(void *catalog, const Table *table, AsOf as_of, int64_t *snapshot_id,
                        GError **error);
    bool guards_views;    /* the user must learn nothing of what a view hides */
    bool in_time_travel;  /* the whole query is, as build.h has it */
    const json_t *macros; /* as sql/macro.h has them; may be NULL */
    /* The names of the columns that partition a table by their own values, as a new array. */
    GPtrArray *(*find_partition_keys)(void *catalog, const Table *table, GError **error);
    const char *viewer; /* the folded name, which is current_user() in a policy */
} Translator;

/* One place where the query reads a table. */
typedef struct {
    const Table *table;
    GPtrArray *filters; /* of ScanFilter */
    bool row_ids;       /* two more columns come last: each row's file, and its position there */
    bool is_past;       /* it reads snapshot_id, and not the current snapshot */
    bool largest_first; /* the order of its rows counts, so its files come in Hive's order */
    int64_t snapshot_id;
    Latest latest;
    ScanSample sample;
    const Table
        *behind; /* the guarded view, named by the user, through which it is read; or NULL */
} Scan;

typedef struct {
    char *sql;           /* its columns have the engine's types for `columns`, and made-up names */
    GPtrArray *columns;  /* as Hive names and types them */
    char *marker;        /* starts each placeholder; not in the rest of the SQL */
    GPtrArray *scans;    /* of Scan */
    GPtrArray *tables;   /* of Table: each table and view that is used */
    GPtrArray *barriers; /* of Barrier: one for each guarded view that can fail */
    bool used_now;       /* the SQL holds the time, so it cannot be used again */
    bool used_macros;
    GPtrArray *writes;   /* of WriteSpec; none for a query */
    json_t *derivations; /* one of table/derivation.h for each write, or for the view */
} Translation;
