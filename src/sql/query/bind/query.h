/* A whole query: its WITH entries, and a select or a set operation. */
#pragma once

#include "sql/query/bind/scope.h"

/* `outer` may be NULL. */
Relation *query_bind(Binder *binder, const Scope *outer, const json_t *node);

/* Parses the user's text, or that of `view`. */
Relation *query_bind_text(Binder *binder, const char *source, const Table *view);

/* Gives the first fields the names in a JSON array. `table` is for an error. */
bool query_rename(Binder *binder, const GPtrArray *fields, const json_t *names, const char *table);
