/* Rights that users pass on: who those users are, and which of their grants still stand. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"

/* Starts to keep the groups of one who passes rights on. It changes none that are kept already. */
void delegation_enrol(Store *store, const char *user, const char *groups);

/* For a login: replaces the viewer's groups if they are kept. */
void delegation_update(Store *store, const Viewer *viewer);

/* As Viewer has them. One who was never enrolled has none. */
char *delegation_groups(Store *store, const char *user);

/*
 * Removes each delegated grant to which no chain of grant options leads from an administrator or
 * an owner. A NULL database stands for any, and "" for locations.
 */
void delegation_prune(Store *store, const char *database);
