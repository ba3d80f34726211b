/* The entries of a WITH. */
#pragma once

#include "sql/query/bind/scope.h"

struct WithEntry {
    const char *name;
    Entry node;
    const GPtrArray *fields;
    size_t terms;
    WithEntry *previous;
};

bool with_stands_before(const json_t *query);

/* Brings them into the script's scope, and gives a list of Entry, each after those that it reads.
 */
GPtrArray *with_bind(Binder *binder, const Scope *outer, const json_t *query);
