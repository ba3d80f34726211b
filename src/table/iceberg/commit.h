/* Turns a change of a table's files into its next snapshot, with the manifests for that. */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/manifest.h"

typedef enum {
    ICEBERG_REPLACES_NOTHING,
    ICEBERG_REPLACES_PARTITIONS, /* those of the added files */
    ICEBERG_REPLACES_ALL,
} IcebergReplaces;

typedef struct {
    const char *operation; /* append, overwrite, delete or replace */
    int64_t base_id; /* the snapshot that was read. What was appended since is never replaced. */
    IcebergReplaces replaces;
    GPtrArray *added;      /* IcebergFile, at their final locations */
    const json_t *removed; /* locations as recorded; may be NULL */
} IcebergChange;

/* Where the manifests go. */
typedef struct {
    const char *folder;
    const char *tag; /* for their names */
    const Storage *storage;
} IcebergPlace;

/* The change must be free of conflicts: see conflict.h. After a failure, only free the metadata. */
bool iceberg_commit(IcebergMetadata *metadata, const IcebergChange *change,
                    const IcebergPlace *place, int64_t now_ms, GError **error);
