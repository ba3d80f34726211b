/*
 * A conversion hides a column from its row groups' statistics. Hints are conditions on the values
 * as they are stored, which hold for every row that passes the scan's filters.
 */
#pragma once

#include "exec/worker/scan/parquet/projection.h"

/* Continues a WHERE clause with an AND for each. `columns` are the table's. */
void hints_append(GString *sql, const Projection *projection, const GPtrArray *columns,
                  const GPtrArray *filters);
