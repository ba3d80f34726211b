/* What a view passes on: no more than its owner may, by the grants of this moment. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/table.h"

/*
 * That the view's owner may give the reader this source. Sets *columns to the names that it may
 * give, or to NULL for all.
 */
bool lending_check_source(Store *store, const Viewer *reader, const Table *view,
                          const char *database, const char *name, json_t **columns, GError **error);

/* Sets the table's `is_passed_on`. `view` is the one that names it, or NULL. */
void lending_mark(Table *table, const Viewer *reader, const Table *view);

/* That the owners may still give the reader all that a materialized view was built from. */
bool lending_check_materialized(Store *store, const Viewer *reader, const Table *view,
                                GError **error);

/* Adds to an array for DECLARED_READS that `view`, or with NULL the query itself, read `source`. */
void lending_note_read(json_t *reads, const Table *view, const Table *source);

/* Such a view has no owner here whose rights could be asked. */
bool lending_is_trusted(const Table *view);
