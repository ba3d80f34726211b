/* One SELECT, printed as steps: rows, groups, windows, a generator, and then its own list. */
#pragma once

#include "sql/query/print/printer.h"
#include "sql/query/tree/query.h"

/* The source of a select that has no FROM. */
#define ONE_ROW "(SELECT 1 AS \"#\")"

const char *print_select(Printer *printer, const QueryNode *query);
