/*
 * The engine takes few subqueries in the ON of a join that is not inner. So a part of an ON that
 * has one, and reads only one side, becomes a column of that side.
 */
#pragma once

#include "sql/query/bind/binder.h"

typedef struct {
    Join *join;
    const GPtrArray *left_fields;
    guint subqueries; /* that the binder had before the part that is being bound */
    bool reads_left;
    bool reads_right;
} Hoist;

Hoist hoist_new(const Binder *binder, Join *join, const GPtrArray *left_fields);

/* Notes that the part reads the field, even from inside a subquery. */
void hoist_note(Hoist *hoist, const Field *field);

/* Ends a part, and gives what stands for it in the ON. */
const Expr *hoist_part(Binder *binder, Hoist *hoist, const Expr *part);
