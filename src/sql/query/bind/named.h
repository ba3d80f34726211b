/* A name after FROM: a WITH entry, a table or a view. */
#pragma once

#include "sql/query/bind/restriction.h"

Relation *named_source(Binder *binder, const json_t *node);

/* What the user may see of it. */
Relation *named_table(Binder *binder, const Table *table);

/* The same, and fills in `changed`. */
Relation *named_changed_rows(Binder *binder, const Table *table, ChangedRows *changed);

/* A table FOR SYSTEM_TIME or SYSTEM_VERSION AS OF, which the parser takes for a table function. */
bool named_is_past(const json_t *node);
Relation *named_past(Binder *binder, const json_t *node);

/* The whole of a table with TABLESAMPLE. */
Relation *named_to_sample(Binder *binder, const json_t *node);

/* That the view is not among those that are being bound, and that those are not too many. */
bool named_check_nesting(Binder *binder, const Table *view);

/* The query as a view, which hides all that has been bound since `behind` began. */
Relation *named_hide(Binder *binder, const Restriction *behind, QueryNode *query, Exprs columns,
                     GPtrArray *fields);
