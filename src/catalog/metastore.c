/* A Hive metastore's databases and tables. The clerk must not wait for it, and so sees none. */
#include "catalog/driver.h"
#include "metastore/names.h"
#include "metastore/settings.h"

static bool may_ask(const Store *store, const char *database)
{
    return !store_is_writable(store) && !store_has_failed(store) && !database_is_system(database) &&
           metastore_is_configured();
}

static Table *find_table(Store *store, const char *database, const char *name)
{
    GError *error = NULL;
    Table *table = NULL;
    if (may_ask(store, database) && !metastore_find_table(database, name, &table, &error))
        store_fail(store, error);
    return table;
}

static bool has_namesake(Store *store, const char *database, const char *name)
{
    return may_ask(store, database) && metastore_has_table(database, name);
}

static GPtrArray *or_fail(Store *store, GPtrArray *names, GError *error)
{
    if (error)
        store_fail(store, error);
    return names ? names : g_ptr_array_new();
}

static GPtrArray *list_tables(Store *store, const char *database, TableListing listing)
{
    GError *error = NULL;
    GPtrArray *names = may_ask(store, database) && listing != LIST_MATERIALIZED
                           ? metastore_list_tables(database, listing == LIST_VIEWS, &error)
                           : NULL;
    return or_fail(store, names, error);
}

static Database *find_database(Store *store, const char *name)
{
    GError *error = NULL;
    Database *database = NULL;
    if (may_ask(store, name) && !metastore_find_database(name, ASK_IN_EARNEST, &database, &error))
        store_fail(store, error);
    return database;
}

static bool has_database(Store *store, const char *name)
{
    g_autoptr(Database) database = find_database(store, name);
    return database != NULL;
}

static GPtrArray *list_databases(Store *store)
{
    GError *error = NULL;
    GPtrArray *names = may_ask(store, "") ? metastore_list_databases(&error) : NULL;
    return or_fail(store, names, error);
}

const CatalogDriver metastore_driver = {
    .find_table = find_table,
    .has_namesake = has_namesake,
    .list_tables = list_tables,
    .has_database = has_database,
    .find_database = find_database,
    .list_databases = list_databases,
};
