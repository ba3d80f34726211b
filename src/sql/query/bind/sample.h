/* A table with TABLESAMPLE, which the parser takes for a table function. */
#pragma once

#include "sql/query/bind/binder.h"

bool sample_is_asked(const json_t *node);

/* `scan` is that of the whole table, with its alias. */
Relation *sample_bind(Binder *binder, const json_t *node, Relation *scan);
