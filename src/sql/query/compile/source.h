/* What follows FROM: tables, subqueries, VALUES, joins and lateral views. */
#pragma once

#include "sql/query/compile/scope.h"

Relation *source_compile(Compiler *compiler, const Scope *outer, const json_t *node);
