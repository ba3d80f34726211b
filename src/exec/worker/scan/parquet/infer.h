/* The Hive columns that fit a Parquet file, for LIKE PARQUET. */
#pragma once

#include <glib.h>

/* `path` is real. */
GPtrArray *infer_parquet_columns(const char *path, GError **error);
