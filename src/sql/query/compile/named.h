/* A name after FROM: a WITH entry, a table or a view. */
#pragma once

#include "sql/query/compile/compiler.h"

Relation *named_source(Compiler *compiler, const json_t *node);

Relation *named_table(Compiler *compiler, const Table *table);

/* The same, and fills in `changed`. */
Relation *named_changed_rows(Compiler *compiler, const Table *table, ChangedRows *changed);

/* A table FOR SYSTEM_TIME or SYSTEM_VERSION AS OF, which the parser takes for a table function. */
bool named_is_past(const json_t *node);
Relation *named_past(Compiler *compiler, const json_t *node);
