/* Expressions made of templates, which print/template.h describes. */
#pragma once

#include "sql/query/function/table.h"

/* The result is cast to `type`. A volatile operand is evaluated once, however often it is used. */
const Expr *template_fill(Build *build, DataType type, const char *template, Exprs operands);

/* With the clauses of the use's call. */
const Expr *template_aggregate(const Use *use, DataType type, const char *template, Exprs operands);

/* The operands are the use's arguments. */
const Expr *template_apply(const Use *use, DataType type, const char *template);

#define USE_ARGUMENTS(use) ((Exprs){(use)->at, (use)->count})
