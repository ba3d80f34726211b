/* Expressions in the engine's SQL. Each text can stand as an operand without more brackets. */
#pragma once

#include "sql/query/print/printer.h"

/* What the functions behind + - * / % and DIV are named after. */
const char *print_operation_name(char op);

const char *print_expr(Printer *printer, const Expr *expr);
Texts print_exprs(Printer *printer, Exprs exprs);

/* The same, in the form that the engine groups with all values that are equal to it. */
const char *print_key(Printer *printer, const Expr *expr);

/* For an expression that is no part of a query. */
const char *print_value(Build *build, const Expr *expr);

/* What stream_query takes for a result column: the form on the wire of the value `sql`. */
const char *print_for_wire(Build *build, DataType type, const char *sql);

/* As print_expr, for a WHERE or HAVING, where a subquery may stand for a long list. */
const char *print_condition(Printer *printer, const Expr *condition);
