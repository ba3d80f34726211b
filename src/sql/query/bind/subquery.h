/* A subquery in an expression: a scalar one, EXISTS, IN and ANY. */
#pragma once

#include "sql/query/bind/scope.h"

const Expr *subquery_bind(Binder *binder, const Scope *scope, const json_t *node);

/* The same, where NULL counts as false. That makes an IN with several columns a plain semi-join. */
const Expr *subquery_bind_filter(Binder *binder, const Scope *scope, const json_t *node);
