/* The columns of a table or view on which the reader has no grant. */
#pragma once

#include "sql/query/bind/binder.h"

/*
 * Marks their fields in the rows of `table`, which may be NULL, and returns those. Each such field
 * loses its value, so that even a use that is not checked reads nothing.
 */
Relation *withheld_mark(Binder *binder, const Table *table, Relation *rows);

/* That the field may be read. `node` may be NULL. */
bool withheld_check(Binder *binder, const Field *field, const json_t *node);

/* The same for a column by its name, and with NULL for what tells of all the table's columns. */
bool withheld_check_column(Binder *binder, const Table *table, const char *name,
                           const json_t *node);
