/* Iceberg tables in scratch folders, which last until the test ends. */
#pragma once

#include "storage/storage.h"
#include "table/iceberg/evolve.h"
#include "table/iceberg/manifest.h"
#include "table/iceberg/snapshot.h"

/* From names and types, such as "id int;tags array<string>". */
GPtrArray *sample_columns(const char *text);
IcebergMetadata *sample_table(int version, const char *columns);

/* The table's folder, as the only root. */
const Storage *sample_storage(const IcebergMetadata *table);

/* From transforms and columns, such as "bucket[4] id;identity kind". */
bool sample_partition(IcebergMetadata *table, const char *terms, GError **error);

/* A data file in the current spec, with values such as "3;null". */
IcebergFile *sample_file(const IcebergMetadata *table, const char *path, const char *partition);

/* Adds a snapshot with a manifest of `files`, beside the current ones. Returns its id. */
int64_t sample_append(IcebergMetadata *table, const GPtrArray *files, int64_t now_ms);

/* Saves the next version, and loads it. */
IcebergMetadata *sample_reload(IcebergMetadata *table);
