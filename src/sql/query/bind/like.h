/* LIKE and its kin, with ANY, ALL or ESCAPE. */
#pragma once

#include "sql/query/bind/scope.h"

/* `word` is the operator, after any NOT. */
const Expr *like_bind(Binder *binder, const Scope *scope, const json_t *node, const Piece *word);
