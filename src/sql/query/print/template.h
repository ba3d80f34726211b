/*
 * A template is the engine's SQL with holes. $1 to $9 are operands and $* is all of them. The call
 * of an aggregate or a window function has braces, as in sum{$1}, where DISTINCT, FILTER and OVER
 * go. A lambda's parameters are always _e and _i, so that equal calls give equal templates.
 */
#pragma once

#include "sql/query/print/printer.h"

/* The result is cast to the node's type. */
const char *print_template(Printer *printer, const Expr *expr, Texts operands);

/* Whether the operands must be evaluated first, and named. An aggregate's cannot be. */
bool template_names_operands(const char *template, Exprs operands);
