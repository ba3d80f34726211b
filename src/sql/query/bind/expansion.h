/* A call of a temporary macro becomes its body, with the arguments for its parameters. */
#pragma once

#include "sql/query/bind/binder.h"

/* NULL unless the present script has one of that name, which hides any function. */
const json_t *expansion_find(const Binder *binder, const char *name);

const Expr *expansion_bind(Binder *binder, const char *name, Exprs arguments);

/* Parses a text that is one expression, and gives that text to the script. */
const json_t *expansion_parse(Binder *binder, const char *source, Script *script);
