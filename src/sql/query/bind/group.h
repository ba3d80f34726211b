/* GROUP BY and aggregates. They are a step of their own, whose columns the later clauses read. */
#pragma once

#include "sql/query/bind/scope.h"

/* Every select has one, as an aggregate may yet turn up. `scope` has the fields and the items. */
Grouping *grouping_new(Binder *binder, const Scope *scope, const json_t *select);

/* The key that the expression repeats, or NULL. */
const Expr *grouping_match(const Binder *binder, const Scope *scope, const json_t *node);

/* The field's key. If it has none it gives the field, which is an error if the rows are grouped. */
const Expr *grouping_read(Grouping *grouping, const Field *field, const json_t *node);

/* Whether the rows are known to be grouped, and not by this field. */
bool grouping_hides(const Grouping *grouping, const Field *field);

const Expr *grouping_aggregate(Binder *binder, Grouping *grouping, const char *name,
                               const Expr *value);

/* An aggregate that reads this column gets its rows in order, on one thread. */
const Expr *grouping_number_rows(Binder *binder, Grouping *grouping);

/* A bit for each of `keys`, or of all keys for NULL, that is set where it was rolled up. */
const Expr *grouping_id(Binder *binder, Grouping *grouping, const GPtrArray *keys);

/* The step, once all clauses are bound. */
const Groups *grouping_finish(Binder *binder, const Grouping *grouping);
bool grouping_is_used(const Grouping *grouping);
