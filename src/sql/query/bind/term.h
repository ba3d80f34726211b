/* An expression of the parser becomes a typed one. */
#pragma once

#include "sql/query/bind/scope.h"

const Expr *term_bind(Binder *binder, const Scope *scope, const json_t *node);

/* Each in a JSON array, as a list of Expr. */
GPtrArray *term_bind_all(Binder *binder, const Scope *scope, const json_t *nodes);

/* A value that must be a boolean. */
const Expr *term_condition(Binder *binder, const Scope *scope, const json_t *node);

/* The same for a WHERE or an ON. */
bool term_predicate(Binder *binder, const Scope *scope, const json_t *node, Predicate *predicate);

/*
 * For a value that is used several times, each of which must see the same. The first gives what to
 * use in its place, and the second wraps the result, which may be NULL.
 */
const Expr *term_hold(Binder *binder, const Expr *value);
const Expr *term_release(Binder *binder, const Expr *value, const Expr *held, const Expr *result);
