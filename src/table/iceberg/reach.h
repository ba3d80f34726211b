/*
 * The files that a table's snapshots need. Each function adds their locations, as recorded, to a
 * set from iceberg_reach_new. A manifest that is in the set already is not read again.
 */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/metadata.h"

GHashTable *iceberg_reach_new(void);

/* A past snapshot may have lost manifests, as after a restore. Those are passed over. */
bool iceberg_reach_snapshot(const IcebergMetadata *metadata, const IcebergSnapshot *snapshot,
                            const Storage *storage, GHashTable *locations, GError **error);

/* All snapshots, their statistics, and the metadata file with those in its log. */
bool iceberg_reach_table(const IcebergMetadata *metadata, const Storage *storage,
                         GHashTable *locations, GError **error);

/* A new set of the real paths of those that exist in `storage`. */
GHashTable *iceberg_reach_resolve(GHashTable *locations, const Storage *storage);

/* Whether every file of the current snapshot is there. */
bool iceberg_reach_is_whole(const IcebergMetadata *metadata, const Storage *storage);
