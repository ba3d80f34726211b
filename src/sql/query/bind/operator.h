/* The parser's operators, one function for each class of node. */
#pragma once

#include "sql/query/bind/scope.h"

/* A FUNCTION that was written as an operator. */
const Expr *operator_symbol(Binder *binder, const Scope *scope, const json_t *node);
const Expr *operator_compare(Binder *binder, const Scope *scope, const json_t *node);
const Expr *operator_connect(Binder *binder, const Scope *scope, const json_t *node);
const Expr *operator_between(Binder *binder, const Scope *scope, const json_t *node);

/* NOT, IS NULL, IN, subscripts and fields. */
const Expr *operator_other(Binder *binder, const Scope *scope, const json_t *node);

/* Whether it is several values in brackets. */
bool operator_is_row(const json_t *node);

/* The symbol for a type of node such as COMPARE_EQUAL. */
const char *operator_comparison(const char *type);
