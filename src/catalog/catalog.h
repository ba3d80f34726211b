/*
 * Databases and tables by name, from every catalog, as far as a viewer may see them. Call all of
 * src/catalog/ inside a transaction of the store, which has the grants. If a catalog cannot be
 * read or changed, that fails the transaction. One that writes does not see the metastore.
 */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/database.h"
#include "table/privilege.h"
#include "table/table.h"

/*
 * The only way from a name to a table: the viewer's own temporary one, or else one on which it has
 * any of `wanted`. NULL with an error. A denial does not tell whether the table exists.
 * It refuses a viewer who is restricted on the table.
 */
Table *catalog_open(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                    const char *name, GError **error);

/* For a caller that keeps to what a restricted viewer may see. It sets `is_restricted`. */
Table *catalog_open_restricted(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database, const char *name, GError **error);

/* The same for one that tells only the definition. A restricted table comes with no statistics. */
Table *catalog_open_definition(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database, const char *name, GError **error);

/* For whatever reads a table's files or metadata past the typed tree. */
bool catalog_check_unrestricted(const Viewer *viewer, const Table *table, GError **error);

/* Opens a name in the query of a view, or a materialized view, that the caller holds. */
Table *catalog_open_source(Store *store, const Viewer *reader, const Table *view,
                           const char *database, const char *name, GError **error);

/* That no table has the name: among the temporary tables of `session`, or with 0 the others. */
bool catalog_check_free(Store *store, int64_t session, const char *database, const char *name,
                        GError **error);

typedef enum {
    LIST_ALL, /* with the viewer's temporary tables */
    LIST_VIEWS,
    LIST_MATERIALIZED,
} TableListing;

/* The sorted names that catalog_open would open. */
GPtrArray *catalog_list_tables(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database, TableListing listing);

/* Sorted. */
GPtrArray *catalog_list_databases(Store *store, const Viewer *viewer);

/* That the viewer may see the database, and then that it exists. */
bool catalog_check_database(Store *store, const Viewer *viewer, const char *name, GError **error);
Database *catalog_open_database(Store *store, const Viewer *viewer, const char *name,
                                GError **error);

/* Whether the server has a database of its own by that name, whoever asks. */
bool catalog_has_database(Store *store, const char *name);

bool catalog_has_metastore(void);

/* Asks the metastore, if there is one, about a database. False unless it soon answers. */
bool catalog_glance_at_metastore(const char *name, bool *has_database);

/* Sets the error for a missing database, and returns false. */
bool catalog_no_such_database(const char *name, GError **error);
