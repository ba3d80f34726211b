/* The scan of a Parquet table's files. */
#pragma once

#include "exec/worker/scan/scan.h"

/* There is at least one file. */
char *parquet_relation(const ScanFiles *files, const GPtrArray *filters, GError **error);
