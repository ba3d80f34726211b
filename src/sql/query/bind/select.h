/* One SELECT, with all its clauses. */
#pragma once

#include "sql/query/bind/scope.h"

Relation *select_bind(Binder *binder, const Scope *outer, const json_t *node);
