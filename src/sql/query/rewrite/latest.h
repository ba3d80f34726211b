/* Finds the scans of SYS views of which ORDER BY a time DESC and a LIMIT keep only the latest rows.
 */
#pragma once

#include "sql/query/tree/query.h"
#include "table/filter.h"

/* A new array, with an element for each scan. */
Latest *latest_find(QueryNode *root, guint scans);
