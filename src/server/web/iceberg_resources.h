/* What the REST catalog tells a viewer of databases and tables. These may block. */
#pragma once

#include "base/viewer.h"
#include "storage/storage.h"
#include "store/clerk.h"

/* Owns its parts, but for the first two. Names are folded, and NULL if the request has none. */
typedef struct {
    const Clerk *clerk;
    const Viewer *viewer;
    Storage *storage; /* where metadata may lie */
    char *database;
    char *table;
    Storage **reach; /* if not NULL, it is given the part of `storage` that the table may read */
} Lookup;

void lookup_clear(Lookup *lookup);

/* Gives a reply's body. ERR_NOT_FOUND means a database, and ERR_TABLE_NOT_FOUND a table. */
typedef json_t *(*Resource)(const Lookup *lookup, GError **error);

/* With a database, those inside it: none. */
json_t *resource_namespaces(const Lookup *lookup, GError **error);
json_t *resource_namespace(const Lookup *lookup, GError **error);
json_t *resource_tables(const Lookup *lookup, GError **error);

/* The location of the table's metadata, and then also the metadata itself. */
json_t *resource_table_pointer(const Lookup *lookup, GError **error);
json_t *resource_table(const Lookup *lookup, GError **error);
