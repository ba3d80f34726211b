/* What an Iceberg table's metadata says, for the statements that describe it. These may block. */
#pragma once

#include "server/run/task.h"
#include "table/iceberg/partitions.h"

IcebergMetadata *contents_read(const Task *task, const Table *table, GError **error);

/* A stage: sets Findings.metadata to that of task->table, if it is an Iceberg table. */
bool contents_load(Task *task, GError **error);

/* After that: the files and stand-ins that the statement's PARTITION clauses pick, or all. */
GPtrArray *contents_files(const Task *task, GError **error);

/* How many of the last columns are partition keys as in Hive. */
guint contents_count_keys(const IcebergMetadata *metadata);

/* The PartitionClauses that would give the current spec. Their strings are kept in `arena`. */
GArray *contents_partitioning(const IcebergMetadata *metadata, GStringChunk *arena);

/* Edits the metadata's spec to be that of the PartitionClauses. */
bool contents_partition_by(IcebergMetadata *metadata, const GArray *clauses, GError **error);
