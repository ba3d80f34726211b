/* The files of the partitions that an overwrite replaces. */
#pragma once

#include "table/iceberg/datafile.h"
#include "table/iceberg/metadata.h"

/*
 * Appends to `paths` those of `files` that lie in the partition that a PARTITION clause fixes,
 * whatever their other fields hold. `values` has the columns' values as text, or null.
 */
bool fixed_partition_files(const IcebergMetadata *metadata, const json_t *values,
                           const GPtrArray *files, json_t *paths, GError **error);

/* The same for those that share a partition with one of `added`, from `first` on. */
bool fixed_files_beside(const IcebergMetadata *metadata, const GPtrArray *added, guint first,
                        const GPtrArray *files, json_t *paths, GError **error);
