/* How a table's columns are taken from Parquet files that are stored alike. */
#pragma once

#include "exec/worker/scan/stored/format.h"

/* A column as it is stored, and what is done to it that keeps it near enough for hints. */
typedef struct {
    char *source;
    char *number_type; /* in the engine, of numbers that are cast with no loss; else NULL */
    bool is_cut;
    bool is_nanos;
    bool is_zoned; /* so it is shown less than a day from what is stored */
} RawColumn;

/*
 * The result's sources are RawColumn, and its options are those of read_parquet, each after a
 * comma. A lone file is left as it is, so the engine plans with its statistics.
 */
Projection *parquet_project(const StoredFile *file, const GArray *columns,
                            const ReadOptions *options, bool is_lone, GError **error);
