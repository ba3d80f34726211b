/* Calls: scalar functions, aggregates, windows and generators. */
#pragma once

#include "sql/query/bind/scope.h"

/* A FUNCTION or a WINDOW. */
const Expr *invoke_function(Binder *binder, const Scope *scope, const json_t *node);

bool invoke_is_generator(const json_t *node);

/* The columns of a generator's rows, as Fields, under `names` unless that is empty. */
GPtrArray *invoke_generator(Binder *binder, const Scope *scope, const json_t *node,
                            const GPtrArray *names, Generator *generator);
