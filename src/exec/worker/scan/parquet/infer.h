/* The Hive columns that fit a Parquet file, for LIKE PARQUET. */
#pragma once

#include <glib.h>

#include "storage/storage.h"

/* `location` is a file, or a folder whose first file is taken. */
GPtrArray *infer_parquet_columns(const char *location, const Storage *data_dirs, GError **error);
