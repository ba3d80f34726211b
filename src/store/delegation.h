/* Rights that users pass on: who those users are, and which of their grants still stand. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"

/* Starts to keep the groups of one who passes rights on. It changes none that are kept already. */
void delegation_enrol(Store *store, const char *user, const char *groups);

/* Those whose groups are kept. */
GPtrArray *delegation_list_users(Store *store);

/* Replaces the viewer's groups if they are kept. Grants on a missing one become dormant. */
void delegation_update(Store *store, const Viewer *viewer);

/* For a look-up that failed. Grants stay, as an outage would otherwise remove them for good. */
void delegation_doubt(Store *store, const char *user);

/* As delegation_groups, but none while they are in doubt. */
char *delegation_sure_groups(Store *store, const char *user);

/* As Viewer has them. One who was never enrolled has none. */
char *delegation_groups(Store *store, const char *user);

/*
 * Removes each delegated grant to which no chain of grant options leads from an administrator or
 * an owner, unless it is dormant. A NULL database stands for any, and "" for locations.
 */
void delegation_prune(Store *store, const char *database);
