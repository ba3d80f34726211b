/* What the engine reports of the files that a COPY made, as Iceberg's counts and bounds. */
#pragma once

#include "exec/worker/runtime/duck.h"

/*
 * IcebergFiles from the result of RETURN_STATS, for columns that are `fields` (IcebergField).
 * `metrics` has the modes of those that are the table's: see metrics.h.
 */
GPtrArray *report_files(Duck *duck, duckdb_result *report, const GPtrArray *fields,
                        GHashTable *metrics, GError **error);
