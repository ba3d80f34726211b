/*
 * An Iceberg table's partitions, as PARTITION clauses see them. In Hive a partition may have no
 * rows, so a table with Hive's keys lists some in a member of the metadata that the format does not
 * have. Here each of those is a stand-in: an IcebergFile whose path is NULL.
 */
#pragma once

#include "table/iceberg/manifest.h"
#include "table/spec.h"

/* With Hive's keys it is spelled as in Hive, and otherwise as in Iceberg. */
char *iceberg_partition_name(const IcebergMetadata *metadata, const IcebergFile *file);

/* A stand-in. It is an error unless the clause gives one value to each of the plain keys. */
IcebergFile *iceberg_partition_named(const IcebergMetadata *metadata, const Zone *zone,
                                     const PartitionSpec *clause, GError **error);

/*
 * The files of the current snapshot and the stand-ins that match one of the PartitionSpecs, or all
 * if there are none. If `unmatched` is set, it tells whether a clause matched nothing.
 */
GPtrArray *iceberg_partitions_find(const IcebergMetadata *metadata, const Storage *storage,
                                   const Zone *zone, const GPtrArray *clauses, bool *unmatched,
                                   GError **error);

/* The names of those files' partitions, as the keys of a new object. */
json_t *iceberg_partitions_names(const IcebergMetadata *metadata, const GPtrArray *files);

/* The paths of those that are no stand-ins, as a new array. */
json_t *iceberg_partitions_paths(const GPtrArray *files);

/* Keeps the one with these values, an object by column, if they are those of Hive's keys. */
void iceberg_partitions_keep_named(IcebergMetadata *metadata, const Zone *zone,
                                   const json_t *values);

/* The partitions of these files stay when they have none, or no longer do. */
void iceberg_partitions_keep(IcebergMetadata *metadata, const GPtrArray *files);
void iceberg_partitions_forget(IcebergMetadata *metadata, const GPtrArray *files);
