/* What a format whose files describe their own columns gives to external and Iceberg tables. */
#pragma once

#include "base/json.h"
#include "table/field.h"

typedef struct FileFormat FileFormat;
typedef struct FileGroup FileGroup;

/* How an external table's columns are found among a file's. */
typedef enum {
    MATCH_BY_NAME,
    MATCH_BY_POSITION,
    MATCH_UNLESS_MADE_UP, /* by name, but by position in a file whose names are _col0 and so on */
    MATCH_AS_FITS,        /* the same, and a column that was renamed keeps the field in its place */
} Matching;

/* What a table says of how its files are read. */
typedef struct {
    const char *table;     /* as database.name, for errors; may be NULL */
    bool is_iceberg;       /* so times come as they are stored */
    bool is_transactional; /* so a file may hold its rows inside Hive's events */
    Matching matching;
    json_t *schema; /* the Avro schema that the table declares, or NULL */
} ReadOptions;

/* It lasts until the query ends. */
typedef struct {
    const FileFormat *format;
    const StoredField *root; /* the same for files that are stored alike */
    const void *layout;      /* what else the format knows of all those */
    int64_t rows;
    bool rows_are_guessed;
    int64_t bytes;
} StoredFile;

/* How a table's columns are taken from files that are stored alike. */
typedef struct {
    GPtrArray *values; /* for each column, SQL over the relation `scan`; NULL if it isn't stored */
    GArray *sources;   /* for each column, what the format needs to skip rows by it */
    char *options;     /* what else must be the same for one scan to take two files */
    bool shares_a_column;
} Projection;

Projection *projection_new(size_t source_size);
void projection_free(Projection *projection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Projection, projection_free)

struct FileFormat {
    const char *name;

    /* Must come before the engine reads the file. `path` is real. An error names it. */
    bool (*open)(const char *path, const ReadOptions *options, StoredFile *file, GError **error);

    /* `columns` holds Wanted. `is_lone` if the scan has no other file. */
    Projection *(*project)(const StoredFile *file, const GArray *columns,
                           const ReadOptions *options, bool is_lone, GError **error);

    /*
     * Continues a select list with FROM, the group's files as the relation `scan`, and a WHERE.
     * That may drop rows that fail the `filters`, which are ScanFilter over the `columns`. The
     * relation also has filename, file_index and file_row_number.
     */
    void (*append_scan)(GString *sql, const FileGroup *group, const GPtrArray *columns,
                        const GPtrArray *filters);
};
