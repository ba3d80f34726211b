/* What the REST catalog tells a viewer of databases and tables. These may block. */
#pragma once

#include "base/viewer.h"
#include "storage/storage.h"
#include "store/store.h"

/* Owns its parts, but for the viewer. Names are folded, and NULL if the request has none. */
typedef struct {
    const Viewer *viewer;
    Storage *storage; /* where metadata may lie */
    char *database;
    char *table;
} Lookup;

void lookup_clear(Lookup *lookup);

/* Gives a reply's body. ERR_NOT_FOUND means a database, and ERR_TABLE_NOT_FOUND a table. */
typedef json_t *(*Resource)(Store *store, const Lookup *lookup, GError **error);

/* With a database, those inside it: none. */
json_t *resource_namespaces(Store *store, const Lookup *lookup, GError **error);
json_t *resource_namespace(Store *store, const Lookup *lookup, GError **error);
json_t *resource_tables(Store *store, const Lookup *lookup, GError **error);

/* The location of the table's metadata, and then also the metadata itself. */
json_t *resource_table_pointer(Store *store, const Lookup *lookup, GError **error);
json_t *resource_table(Store *store, const Lookup *lookup, GError **error);
