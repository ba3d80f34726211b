/* The counts that a snapshot's summary gives to other engines' planners. */
#pragma once

#include "table/iceberg/manifest.h"

/* Each is by IcebergContent. */
typedef struct {
    int64_t files[2];
    int64_t rows[2];
    int64_t bytes;
    int64_t equality_rows; /* not among `rows` */
} IcebergTally;

void iceberg_tally_add(IcebergTally *tally, const IcebergFile *file);

/* `manifests` are all of the new snapshot's. `parent` may be NULL. */
json_t *iceberg_summary_new(const char *operation, const IcebergTally *added,
                            const IcebergTally *removed, const GPtrArray *manifests,
                            const IcebergSnapshot *parent);
