/* What a viewer may do, by the grants and roles. No answer depends on whether the object exists. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/privilege.h"
#include "table/table.h"

/* Whether it has any of `wanted`. The table "" stands for the whole database. */
bool rights_allow(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table);
bool rights_check(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table, GError **error);

/* The names that it may read, as the keys of a new object; NULL if it may read the whole table. */
json_t *rights_columns(Store *store, const Viewer *viewer, const char *database, const char *table);

/* Whether it may grant and set policies in the database: as an administrator, or as its owner. */
bool rights_administer(Store *store, const Viewer *viewer, const char *database);
bool rights_check_administration(Store *store, const Viewer *viewer, const char *database,
                                 const char *action, GError **error);

/* Removes from a set of tables' names those that rights_allow would refuse. */
void rights_keep_allowed(Store *store, const Viewer *viewer, Privileges wanted,
                         const char *database, GHashTable *tables);

/* Everyone sees the system's, and default, where sessions start. Another takes a grant. */
bool rights_see_database(Store *store, const Viewer *viewer, const char *database);
bool rights_check_database(Store *store, const Viewer *viewer, const char *database,
                           GError **error);

/* That it may make tables in the database. */
bool rights_check_creation(Store *store, const Viewer *viewer, const char *database,
                           GError **error);

/* That it may move a table to another database, under whose grants the table then comes. */
bool rights_check_move(Store *store, const Viewer *viewer, const Table *table, const char *database,
                       GError **error);

/* Gives a viewer whom grants restrict every privilege on a table that it has just made. An owner
 * has them only as such. */
void rights_grant_to_creator(Store *store, const Viewer *viewer, const Table *table);
