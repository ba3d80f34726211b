/*
 * A value on its way into a column. It is converted as CAST would, but where CAST would lose it,
 * by giving NULL or wrapping around, the statement fails.
 */
#pragma once

#include "sql/query/bind/scope.h"
#include "sql/write/target.h"

/* The error has no position. */
const Expr *assign_value(Build *build, const Expr *value, const Column *column);

/* The same for a row of the statement's table, by the session's settings and the table's format. */
const Expr *assign_cell(Write *write, const Expr *value, const Column *column);

/* The same for an expression of the parser, which may be DEFAULT. */
const Expr *assign_term(Write *write, const Scope *scope, const json_t *node, const Column *column);
