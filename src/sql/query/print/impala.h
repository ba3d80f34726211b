/* The nodes that only Impala's dialect makes. */
#pragma once

#include "sql/query/print/printer.h"

const char *print_impala_cast(Printer *printer, const Expr *expr, Texts operands);
const char *print_impala_arithmetic(Printer *printer, const Expr *expr, Texts operands);

/* As print_for_wire, in the forms that Impala sends. */
const char *print_impala_for_wire(Build *build, DataType type, const char *sql);
