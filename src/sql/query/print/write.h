/* UPDATE, DELETE and MERGE, as queries that give the rows to delete and to insert. */
#pragma once

#include "sql/query/print/printer.h"
#include "sql/query/tree/query.h"

const char *print_modification(Printer *printer, const Modification *modification);
const char *print_merge(Printer *printer, const Merge *merge);
