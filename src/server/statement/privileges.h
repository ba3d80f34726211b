/* GRANT and REVOKE of privileges. */
#pragma once

#include "server/run/stages.h"

/* A stage that reads, for what a transaction cannot wait for: the metastore, and a URI's path. */
bool privileges_look_ahead(Task *task, Store *store, GError **error);

bool privileges_change(Task *task, Store *store, GError **error);

/* The real path by which the grants know a URI, which need not exist. NULL with an error. */
char *privileges_resolve(const char *uri, GError **error);
