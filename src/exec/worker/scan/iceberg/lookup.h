/* What the analyzer looks up in an Iceberg table's metadata. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "sql/query/translate.h"
#include "storage/storage.h"
#include "table/iceberg/metadata.h"

/* Call it before the sandbox closes. It borrows what iceberg_storage takes. */
void lookup_set_up(const char *warehouse_dir, const Storage *data_dirs);

IcebergMetadata *lookup_metadata(const Table *table, GError **error);

/* A new Table with the columns of the snapshot that AS OF means. */
Table *lookup_past(Duck *duck, const Table *table, AsOf as_of, int64_t *snapshot_id,
                   GError **error);
