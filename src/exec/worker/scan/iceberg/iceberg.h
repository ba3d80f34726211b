/* The rows of a snapshot of an Iceberg table, as a query in the engine's SQL. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"
#include "storage/storage.h"

/*
 * The folders in which a table's files may lie: its own, if that is in the warehouse, and the
 * data_dirs. `warehouse_dir` may be NULL.
 */
Storage *iceberg_storage(const Table *table, const char *warehouse_dir, const Storage *data_dirs);

/* A scan's row_ids name each row's file as the manifests do. */
char *iceberg_relation(Duck *duck, const ScanSpec *scan, const Storage *storage, GError **error);
