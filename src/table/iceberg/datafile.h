/* A file of rows or of position deletes, as an entry of a manifest describes it. */
#pragma once

#include "base/json.h"
#include "table/iceberg/value.h"
#include "table/table.h"

/* The field ids of the two columns of a position delete file, file_path and pos. */
#define ICEBERG_DELETE_PATH_ID 2147483546
#define ICEBERG_DELETE_POSITION_ID 2147483545

/* For a count that was not recorded, and for an id or sequence number that the commit will give. */
#define ICEBERG_UNKNOWN (-1)

typedef enum { ICEBERG_DATA, ICEBERG_POSITION_DELETES } IcebergContent;
typedef enum { ICEBERG_EXISTING, ICEBERG_ADDED, ICEBERG_DELETED } IcebergStatus;

/* Each count may be ICEBERG_UNKNOWN, and each bound NULL. Bounds leave out NULL and NaN. */
typedef struct {
    int field_id;
    int64_t bytes;
    int64_t values; /* NULL and NaN included */
    int64_t nulls;
    int64_t nans;
    Bytes lower;
    Bytes upper;
} IcebergStats;

typedef struct {
    IcebergContent content;
    TableFormat format; /* one that has a schema */
    bool by_equality;   /* a delete file that holds values, which we neither read nor write */
    char *path;         /* its location as recorded, which is also how delete files name it */
    int64_t rows;
    int64_t bytes;
    int spec_id;
    GArray *partition; /* Bytes: one for each field of the spec, in that field's type */
    GArray *stats;     /* IcebergStats, in the order of their ids */

    IcebergStatus status;
    int64_t snapshot_id;          /* that added it, or that deleted it */
    int64_t sequence_number;      /* of its data: deletes with this one or a later one apply */
    int64_t file_sequence_number; /* of the commit that added the file */

    GStringChunk *arena; /* for the partition's values and the bounds */
} IcebergFile;

/* An ADDED Parquet file with no partition values and no stats, whose last three numbers are
 * unknown. */
IcebergFile *iceberg_file_new(IcebergContent content, const char *path, int spec_id);
void iceberg_file_free(IcebergFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IcebergFile, iceberg_file_free)

/* An array that owns its IcebergFile elements. */
GPtrArray *iceberg_files_new(void);

/* A copy of `bytes` that lasts as long as the file. */
Bytes iceberg_file_keep(IcebergFile *file, Bytes bytes);

/* Appends the next partition value, which is copied. `value` is NULL for NULL. */
void iceberg_file_add_partition(IcebergFile *file, IcebergType type, const IcebergValue *value);

/* A field's stats, or NULL. */
const IcebergStats *iceberg_file_stats(const IcebergFile *file, int field_id);

/* The same, added with nothing known if they were missing. Valid until more are added. */
IcebergStats *iceberg_file_edit_stats(IcebergFile *file, int field_id);

/*
 * Records a field's least and greatest values; either may be NULL. Long strings and binaries are
 * cut to bounds of 16 characters, except for a delete file's paths. NaN gives no bound.
 */
void iceberg_file_set_bounds(IcebergFile *file, int field_id, IcebergType type,
                             const IcebergValue *lower, const IcebergValue *upper);

/* The same, but cut to `length`. */
void iceberg_file_set_cut_bounds(IcebergFile *file, int field_id, IcebergType type,
                                 const IcebergValue *lower, const IcebergValue *upper,
                                 size_t length);

/* A text that is the same for two files exactly if they have the same spec and partition. */
char *iceberg_file_partition_key(const IcebergFile *file);

/*
 * The form in which a new file passes between processes, with bytes in hexadecimal:
 * {content: "data" or "deletes", path, rows, bytes, spec_id, partition: [hex or null],
 *  stats: [[field id, bytes, values, nulls, nans, lower, upper]]}
 */
json_t *iceberg_file_to_json(const IcebergFile *file);
IcebergFile *iceberg_file_from_json(const json_t *object, GError **error);
