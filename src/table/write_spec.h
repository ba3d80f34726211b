/* What a statement writes, and where. Its query gives the table's columns, in order and type. */
#pragma once

#include "base/json.h"
#include "table/table.h"

#define SHARED_ROWS "temp.shared_rows"

typedef enum {
    WRITE_INSERT,
    WRITE_OVERWRITE, /* a static partition is replaced whether or not there are rows */
    /*
     * Three more columns come first: the file and position of a row to delete, or NULLs, and
     * whether the rest is a row to insert.
     */
    WRITE_ROWS,
    WRITE_OPTIMIZE, /* the query reads the whole table */
    WRITE_KINDS
} WriteKind;

/* In LOAD DATA, the query has one scan, whose table has the INPATH for its location. */
typedef enum { LOAD_NONE, LOAD_AND_LEAVE, LOAD_AND_MOVE, LOAD_KINDS } LoadKind;

/* The compression of the text files that a statement writes. */
typedef enum { TEXT_PLAIN, TEXT_DEFLATE, TEXT_GZIP, TEXT_CODECS } TextCodec;

/*
 * It owns its parts. A statement has a list of them, and its SQL has their queries in that order.
 * Anything before the first is a query for the rows of SHARED_ROWS, which the others read.
 */
typedef struct {
    WriteKind kind;
    Table *table;
    json_t *static_partition; /* if all rows go to one: each column's value, as text or null */
    int keys_given;           /* the values in the PARTITION of an INSERT; else -1 */
    bool replaces_all;        /* an overwrite also drops the partitions that get no rows */
    bool unless_exists;       /* it does nothing if the static partition exists */
    int64_t sql_start;
    int64_t sql_length;
    LoadKind load;
    bool load_is_exact; /* no format was declared: Parquet is taken if it has the very columns */
} WriteSpec;

WriteSpec *write_spec_new(void);
void write_spec_free(WriteSpec *spec);

/* Those of one Iceberg table make one snapshot. This is the place of the first of them. */
guint write_specs_lead(const GPtrArray *specs, guint index);

/* What INSERT OVERWRITE DIRECTORY writes: it has no database, and its location for a name. */
Table *table_new_directory(const char *location);
bool table_is_directory(const Table *table);

/* database.name, or a directory's location. */
char *table_label(const Table *table);

/* A table that the server has chosen for a query's rows. It borrows its parts. */
typedef struct {
    const Table *table;
    const GPtrArray *columns; /* the query's, each of which goes to the table's of its name */
    bool replaces_all;        /* the table's rows go; otherwise these are added */
} WriteTarget;
