/* An expression in the tree becomes a typed one. */
#pragma once

#include "sql/query/compile/scope.h"

const Expr *term_compile(Compiler *compiler, const Scope *scope, const json_t *node);

/* Each in a JSON array, as a list of Expr. */
GPtrArray *term_compile_all(Compiler *compiler, const Scope *scope, const json_t *nodes);

/* A value that must be a boolean. */
const Expr *term_condition(Compiler *compiler, const Scope *scope, const json_t *node);

/* The same for a WHERE or an ON. */
bool term_predicate(Compiler *compiler, const Scope *scope, const json_t *node,
                    Predicate *predicate);
