/* A scan's filter in the engine's SQL, over the quoted names of its table's columns. */
#pragma once

#include "sql/query/print/printer.h"
#include "sql/query/rewrite/pushdown.h"

/* Adds it to a list of ScanFilter, unless its copies are too long. `whole` is the query's. */
void print_filter(Printer *whole, const Pushdown *pushdown, GPtrArray *filters);
