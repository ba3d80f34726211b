/* LOAD DATA: Parquet files under data_dirs as rows for a table. The files are left as they are. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "storage/storage.h"
#include "table/iceberg/schema.h"
#include "table/write_spec.h"

/*
 * A query for the schema's columns, from the files at the spec's load_path and its
 * static_partition. Each file must have exactly the other columns, in types that lose nothing.
 */
char *load_query(Duck *duck, const IcebergSchema *schema, const WriteSpec *spec,
                 const Storage *data_dirs, GError **error);
