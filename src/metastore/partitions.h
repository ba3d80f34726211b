/* The partitions that the metastore has for a table. This blocks. */
#pragma once

#include "table/layout.h"

/*
 * As layout_find_partitions. The metastore is given those of the `filters`, which are ScanFilter
 * and may be NULL, that it cannot get wrong.
 */
GPtrArray *metastore_find_partitions(const Table *table, const GPtrArray *filters,
                                     PartitionChooser choose, void *data, GError **error);
