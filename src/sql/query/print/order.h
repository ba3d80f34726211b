/* ORDER BY and OVER in the engine's SQL. */
#pragma once

#include "sql/query/print/printer.h"
#include "sql/query/tree/query.h"

/* From ORDER BY to OFFSET, each after a space. It may be empty. */
const char *print_order_and_limit(Printer *printer, const QueryNode *query);

/* What stands in the brackets of OVER. */
const char *print_window(Printer *printer, const Window *window);
