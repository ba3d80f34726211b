/* rank(x) WITHIN GROUP (ORDER BY k) and its kin: the place that one more row would have. */
#pragma once

#include "sql/query/bind/scope.h"

bool hypothetical_is_named(const char *name);

/* `rows` is the scope of an aggregate's arguments. The counts that it needs join the grouping. */
const Expr *hypothetical_bind(Binder *binder, const Scope *rows, Grouping *grouping,
                              const char *name, const json_t *node);
