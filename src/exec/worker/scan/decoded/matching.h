/* Which of a file's fields each of a table's columns is. */
#pragma once

#include "exec/worker/scan/stored/format.h"

/* Appends to `places` an int for each Wanted: its place among the root's children, or -1. */
void matching_find(Matching matching, const StoredField *root, const GArray *columns,
                   GArray *places);
