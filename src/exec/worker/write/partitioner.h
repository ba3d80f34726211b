/* Numbers the partitions that a statement's rows fall into, as the engine meets them. */
#pragma once

#include "exec/worker/udf/udf.h"
#include "exec/worker/write/limits.h"
#include "table/iceberg/spec.h"

/*
 * The engine's function from a row's source values, one for each field of the spec, to its place:
 * the partition's number, above PLACE_BITS bits that count the rows. Sorting by it brings each
 * partition together, and keeps the rows' order, on which their compression and bounds depend.
 */
#define PARTITIONER_PLACE "iceberg_place"
#define PLACE_BITS 44

extern const Udf partitioner_udfs[];

typedef struct Partitioner Partitioner;

/* The function answers for it until it is freed. With `is_counted`, the partitions feed
 * METRIC_CREATED_PARTITIONS and are held to `limit`. */
Partitioner *partitioner_new(const IcebergSpec *spec, bool is_counted, WriteLimit limit);
void partitioner_free(Partitioner *partitioner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Partitioner, partitioner_free)

guint partitioner_count(const Partitioner *partitioner);

/* A partition's values, as Bytes that the partitioner owns. */
GArray *partitioner_values(const Partitioner *partitioner, guint number);
