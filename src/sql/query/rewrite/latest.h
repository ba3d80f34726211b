/* Finds the scans of SYS views of which ORDER BY a time DESC and a LIMIT keep only the latest rows.
 */
#pragma once

#include "sql/query/tree/query.h"

/* Sets `latest` in those of `scans`, an array of Scan. */
void latest_find(QueryNode *root, GPtrArray *scans);
