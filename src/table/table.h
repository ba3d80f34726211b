/* A table's definition. */
#pragma once

#include "base/column.h"

#define DEFAULT_DATABASE "default"
#define SYS_DATABASE "sys"
#define INFORMATION_SCHEMA "information_schema"
#define PURGE_PROPERTY "external.table.purge"
#define HANDED_OVER_PROPERTY "penstock.handed-over"
#define TABLE_MAX_COLUMNS 4096

typedef enum {
    FORMAT_PARQUET,
    FORMAT_ORC,
    FORMAT_AVRO,
    FORMAT_TEXT, /* ROW FORMAT DELIMITED */
    FORMAT_CSV,  /* the OpenCSV SerDe */
    FORMAT_JSON,
    FORMAT_MULTIDELIMITED, /* as FORMAT_TEXT, with several characters between fields */
    FORMAT_VIEW,
    FORMAT_ICEBERG,
    FORMAT_OTHER, /* one of the metastore's, which is listed and not read */
    FORMAT_COUNT
} TableFormat;

/* In the order in which they are asked for a name. New and temporary tables are native. */
typedef enum { CATALOG_NATIVE, CATALOG_SYSTEM, CATALOG_METASTORE, CATALOG_COUNT } CatalogKind;

/* Owns its parts; names are folded. */
typedef struct {
    CatalogKind catalog;
    int64_t id; /* in its catalog, where it is never used again */
    char *database;
    char *name;
    TableFormat format;
    char *location;      /* an absolute path, as the user gave it; NULL for a view */
    char *comment;       /* may be NULL */
    char *owner;         /* may be NULL */
    int64_t create_time; /* in seconds since 1970 */
    GPtrArray *columns;  /* the partition keys come last */
    guint partition_keys;
    json_t *properties;       /* TBLPROPERTIES: an object of strings */
    json_t *serde_properties; /* by Hive's names, such as field.delim and separatorChar */
    json_t *declaration;      /* declaration.h and constraint.h read it */
    /*
     * Partitions are found in the folders, so this has only those that were added or dropped by
     * statement. It maps a name such as "day=2024-01-02/kind=a" to its location, or to null.
     */
    json_t *partitions;
    char *metadata_location; /* an Iceberg table's current metadata file */
    bool managed;            /* it was not created EXTERNAL, so its files go with it */
    bool on_branch;          /* read AS OF a branch, whose snapshot takes the current schema */
    int64_t session;         /* that owns a temporary table, or 0 */
    char *view_text;         /* the query, as the user wrote it */
    char *view_database;     /* where its unqualified names are looked up */
    json_t *view_fields;     /* for each of its columns, the name that the query gave it */
    json_t *view_sources;    /* of a materialized view: the state of each table that it last read */
    char *refusal;           /* why it cannot be read, or NULL */

    /* These three depend on who opened it, and are never stored. */
    json_t *granted_columns; /* if only some may be read, an object with their names for keys */
    bool is_restricted;      /* the viewer may see only a part of its data */
    bool is_passed_on;       /* a view is read for someone other than its owner */

    /* These four are for the analyzer, and are neither copied nor stored. */
    bool has_restricted_source; /* a materialized view, of which its query must take the place */
    json_t *policies;           /* those that hold for who opened it, as in policy.h, or NULL */
    json_t *reader;             /* a policy's author for whom it is read; NULL for the user */
    json_t *former_names;       /* of an old snapshot with policies: its columns' by today's */
} Table;

Table *table_new(const char *database, const char *name);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* What it takes to read the table: no comment, owner or view. The two share their JSON. */
Table *table_copy(const Table *table);

/* Whether it is sys or information_schema, whose tables' rows come from the sys database. */
bool database_is_system(const char *database);
bool table_is_system(const Table *table);

/* The system's tables count as views. */
bool table_is_view(const Table *table);

/* An Iceberg table that holds the rows of a query. It does not count as a view. */
bool table_is_materialized(const Table *table);

/* How many columns its files hold, which is also the place of the first partition key. */
guint table_data_columns(const Table *table);

/* Replaces the columns that are no partition keys by copies of these, less any with a key's name.
 */
void table_take_stored_columns(Table *table, const GPtrArray *columns);

/* The place of a column, or -1. */
int table_find_column(const Table *table, const char *name);

/* Whether the column is not among its `granted_columns`. */
bool table_withholds(const Table *table, const char *column);

/* Whether dropping it, or one of its partitions, deletes the files. */
bool table_is_purged(const Table *table);

/* That it has no `refusal`. */
bool table_check_readable(const Table *table, GError **error);

/* That it is not the metastore's, for a statement that would change it. */
bool table_check_own(const Table *table, GError **error);

/* Checks the number of columns, and that their names differ. */
bool table_check_columns(const GPtrArray *columns, GError **error);
