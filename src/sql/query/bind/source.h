/* What follows FROM: tables, subqueries, VALUES, joins and lateral views. */
#pragma once

#include "sql/query/bind/scope.h"

Relation *source_bind(Binder *binder, const Scope *outer, const json_t *node);
