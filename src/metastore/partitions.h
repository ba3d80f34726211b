/* The partitions that the metastore has for a table. This blocks. */
#pragma once

#include "metastore/call.h"
#include "table/layout.h"

/*
 * As layout_find_partitions. The metastore is given those of the `filters`, which are ScanFilter
 * and may be NULL, that it cannot get wrong.
 */
GPtrArray *metastore_find_partitions(const Table *table, const GPtrArray *filters,
                                     PartitionChooser choose, void *data, GError **error);

/* Partitions whose `location` holds the metastore's own name for each. */
GPtrArray *metastore_list_partition_names(const Table *table, GError **error);

/* For one who needs them as they came, by those names. */
bool metastore_get_partitions(MetastoreCall *call, const Table *table, char *const *names,
                              guint count, GError **error);
