/* Which row filters and column masks hold for a viewer, and what becomes of them with a table. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/policy.h"

/* Sets the table's `policies` and `has_restricted_source`, and with either `is_restricted`. */
void restrictions_attach(Store *store, const Viewer *viewer, Table *table);

/*
 * The same for what a view reads: for the viewer still, or in a policy for that policy's author.
 * It fails if what a policy reads has come into a stranger's hands.
 */
bool restrictions_attach_source(Store *store, const Viewer *viewer, const Table *view,
                                Table *source, GError **error);

/* For that, a new policy notes the owner of each table and view that it reads. */
void restrictions_note_owner(Store *store, const AccessPolicy *policy, const char *database,
                             const char *name);

/*
 * Whether a policy on the table, or on what it was made from, holds for `lender` and not for
 * `reader`. One that the lender could drop does not count.
 */
bool restrictions_hide_more(Store *store, const Viewer *lender, const Viewer *reader,
                            const Table *table);

/* A new list of those that hold for the viewer, on any table. */
json_t *restrictions_list_all(Store *store, const Viewer *viewer);

/*
 * For a table that is being dropped. A materialized view still has its rows, and so gets a filter
 * that shows nothing, for each principal whom the table restricted.
 */
void restrictions_before_drop(Store *store, const Table *table);

/* Its policies follow a new name, and still hold on the materialized views made from it. */
void restrictions_before_update(Store *store, const Table *table);
