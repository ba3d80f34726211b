/* One SELECT, with all its clauses. */
#pragma once

#include "sql/query/compile/scope.h"

Relation *select_compile(Compiler *compiler, const Scope *outer, const json_t *node);
