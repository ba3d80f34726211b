/* Resource plans in the sys database. */
#pragma once

#include "store/store.h"
#include "wm/plan/edit.h"

/* A table as plans_new makes it. It is a transaction of its own. */
GHashTable *store_load_plans(Store *store, GError **error);

/* The same, in the caller's transaction. NULL once that has failed. */
GHashTable *store_read_plans(Store *store);

/* Writes the parts that an edit changed. Call inside a transaction. */
void store_write_edit(Store *store, const Edit *edit);
