/* Chooses partitions by having the engine evaluate a query's own conditions on their values. */
#pragma once

#include "exec/worker/scan/shared/scan.h"
#include "storage/storage.h"

typedef struct {
    int64_t count;
    bool is_exact; /* otherwise there may be more, which were never listed */
} Pruned;

/* The partitions that can match `filters`, a list of ScanFilter, with their files. */
GPtrArray *prune_partitions(Duck *duck, const Table *table, const GPtrArray *filters,
                            const Storage *data_dirs, Pruned *pruned, GError **error);
