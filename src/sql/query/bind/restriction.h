/*
 * The one place where row filters and column masks are applied. The rows of a restricted table
 * become those of a view of it, so the barrier of a view keeps the user's expressions from the
 * rest.
 */
#pragma once

#include "sql/query/bind/binder.h"

/* A table or a view, whose rows have just been bound. */
typedef struct {
    const Table *table; /* as it is now, with its policies */
    /* For the rows of an old snapshot: from each column's present name to its name then. */
    const json_t *former_names;
    guint first_scan; /* this and the next are the binder's counts from before the rows */
    size_t fallible_steps;
    OldRow *changed; /* of a write, which keeps real values where it assigns none; may be NULL */
} Restriction;

/* Call it before the rows are bound. */
Restriction restriction_begin(const Binder *binder, const Table *table);

/* Changes the rows, which may be NULL after an error, into what the user may see of them. */
Relation *restriction_apply(Binder *binder, const Restriction *restriction, Relation *rows);

/* For what would tell of hidden rows or values. Returns NULL. */
void *restriction_refuse(Binder *binder, const json_t *node, const Table *table, const char *what);
