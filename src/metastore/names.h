/* The metastore's databases and tables, by name. These block, and check no rights. */
#pragma once

#include "metastore/call.h"
#include "table/database.h"
#include "table/table.h"

/* Each is true, with NULL, for what the metastore does not have. */
bool metastore_find_database(const char *name, Asking asking, Database **found, GError **error);
bool metastore_find_table(const char *database, const char *name, Table **found, GError **error);

/* False too if it cannot be told in passing. */
bool metastore_has_table(const char *database, const char *name);

/* Arrays that own their strings. */
GPtrArray *metastore_list_databases(GError **error);
GPtrArray *metastore_list_tables(const char *database, bool only_views, GError **error);

/* For one who needs the table as it came. The call's value is NULL if there is none. */
bool metastore_get_table(MetastoreCall *call, const char *database, const char *name, Asking asking,
                         GError **error);

/* The field of a request for tables by which it also gets those that are insert-only. */
void metastore_put_capabilities(GByteArray *out);
