/* The files that a table can do without. Each function adds their real paths, as owned strings. */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/metadata.h"

/* As iceberg_retention_apply. It deletes nothing, but finds the files that only the expired had. */
bool iceberg_expire(IcebergMetadata *metadata, int64_t time_ms, const Storage *storage,
                    GPtrArray *freed, GError **error);

/* The files under the table's real `folder` that it does not name, last written before `time_ms`.
 */
bool iceberg_find_orphans(const IcebergMetadata *metadata, const char *folder, int64_t time_ms,
                          const Storage *storage, GPtrArray *orphans, GError **error);
