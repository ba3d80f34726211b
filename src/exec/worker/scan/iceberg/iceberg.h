/* The rows of a snapshot of an Iceberg table, as a query in the engine's SQL. */
#pragma once

#include "exec/worker/duck.h"
#include "storage/storage.h"
#include "table/table.h"

/*
 * The folders in which a table's files may lie: its own, if that is in the warehouse, and the
 * data_dirs. `warehouse_dir` may be NULL.
 */
Storage *iceberg_storage(const Table *table, const char *warehouse_dir, const Storage *data_dirs);

/*
 * `entry` is the translation's, and may have `filters`, `snapshot_id` and `row_ids`. The last adds
 * two columns: each row's file, as the manifests name it, and its position there.
 */
char *iceberg_relation(Duck *duck, const Table *table, const json_t *entry, const Storage *storage,
                       GError **error);
