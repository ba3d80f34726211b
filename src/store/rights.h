/* What a viewer may do, by the grants and roles. Call these inside a transaction. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/privilege.h"
#include "table/table.h"

/* Whether it has any of `wanted`. The answer does not depend on whether the table exists. */
bool rights_allow(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table);
bool rights_check(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table, GError **error);

/*
 * The table that a statement means by a name: the viewer's own temporary one, or else the
 * catalog's, on which it must have one of `wanted`. NULL with an error.
 */
Table *rights_find_table(Store *store, const Viewer *viewer, Privileges wanted,
                         const char *database, const char *name, GError **error);

/* That it may make tables in the database. */
bool rights_check_creation(Store *store, const Viewer *viewer, const char *database,
                           GError **error);

/* Everyone sees the system's, and default, where sessions start. Another takes a grant. */
bool rights_see_database(Store *store, const Viewer *viewer, const char *database);
bool rights_check_database(Store *store, const Viewer *viewer, const char *database,
                           GError **error);

/* As the catalog's lists, less what the viewer has no privilege on, and with its temporary tables.
 */
GPtrArray *rights_list_databases(Store *store, const Viewer *viewer);
GPtrArray *rights_list_tables(Store *store, const Viewer *viewer, const char *database);

/* Whether the principal is the viewer, or one of its groups or roles. */
bool rights_act_as(Store *store, const Viewer *viewer, Principal principal);

/* Sorted, with those that it has through groups and other roles. */
GPtrArray *rights_list_roles(Store *store, const Viewer *viewer);
