/* What an Iceberg table's metadata says, for the statements that describe it. These may block. */
#pragma once

#include "server/run/task.h"
#include "table/iceberg/manifest.h"

/* A stage: sets Findings.metadata to that of task->table, if it is an Iceberg table. */
bool contents_load(Task *task, GError **error);

/* After that: the files of the current snapshot, and the name of the partition that one is in. */
GPtrArray *contents_files(const Task *task, GError **error);
char *contents_partition_name(const IcebergMetadata *metadata, const IcebergFile *file);

/* The PartitionClauses that would give the current spec. Their strings are kept in `arena`. */
GArray *contents_partitioning(const IcebergMetadata *metadata, GStringChunk *arena);

/* Edits the metadata's spec to be that of the PartitionClauses. */
bool contents_partition_by(IcebergMetadata *metadata, const GArray *clauses, GError **error);
