#include "catalog/catalog.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/driver.h"
#include "catalog/rights.h"
#include "store/tables.h"

static Table *find_lasting(Store *store, const char *database, const char *name)
{
    for (CatalogKind i = 0; i < CATALOG_COUNT; i++) {
        Table *table = catalog_drivers[i]->find_table(store, database, name);
        if (table) {
            table->catalog = i;
            return table;
        }
    }
    return NULL;
}

/* In the words by which Hive's clients know it. */
static void no_such_table(const char *database, const char *name, GError **error)
{
    bool qualify = !g_str_equal(database, DEFAULT_DATABASE);
    error_set(error, ERR_TABLE_NOT_FOUND, "SemanticException [Error 10001]: Table not found %s%s%s",
              qualify ? database : "", qualify ? "." : "", name);
}

Table *catalog_open(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                    const char *name, GError **error)
{
    Table *table = viewer->session ? tables_find(store, viewer->session, database, name) : NULL;
    if (table || !rights_check(store, viewer, wanted, database, name, error))
        return table;
    if (!(table = find_lasting(store, database, name)))
        no_such_table(database, name, error);
    return table;
}

/* As in Hive, the right to read a view is enough for what it reads. */
Table *catalog_open_source(Store *store, const Table *view, const char *database, const char *name,
                           GError **error)
{
    g_assert(view->view_text);
    const Viewer author = {.user = view->owner, .guarded = false};
    return catalog_open(store, &author, PRIVILEGE_SELECT, database, name, error);
}

bool catalog_check_free(Store *store, int64_t session, const char *database, const char *name,
                        GError **error)
{
    g_autoptr(Table) namesake =
        session ? tables_find(store, session, database, name) : find_lasting(store, database, name);
    return !namesake || error_set(error, ERR_EXISTS, "%s %s.%s already exists",
                                  table_is_view(namesake) ? "View" : "Table", database, name);
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void take_names(GHashTable *names, GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++)
        g_hash_table_add(names, g_steal_pointer(&more->pdata[i]));
    g_ptr_array_unref(more);
}

/* Empties the set into a sorted array. */
static GPtrArray *sort_names(GHashTable *names)
{
    GPtrArray *sorted = text_sorted_keys(names);
    g_ptr_array_set_free_func(sorted, g_free);
    g_hash_table_steal_all(names);
    return sorted;
}

GPtrArray *catalog_list_tables(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database, TableListing listing)
{
    g_autoptr(GHashTable) names = names_new();
    for (CatalogKind i = 0; i < CATALOG_COUNT; i++)
        take_names(names, catalog_drivers[i]->list_tables(store, database, listing));
    rights_keep_allowed(store, viewer, wanted, database, names);
    if (viewer->session && listing == LIST_ALL)
        take_names(names, tables_list(store, viewer->session, database));
    return sort_names(names);
}

GPtrArray *catalog_list_databases(Store *store, const Viewer *viewer)
{
    g_autoptr(GHashTable) names = names_new();
    for (CatalogKind i = 0; i < CATALOG_COUNT; i++)
        if (catalog_drivers[i]->list_databases)
            take_names(names, catalog_drivers[i]->list_databases(store));
    GPtrArray *sorted = sort_names(names);
    for (guint i = sorted->len; i-- > 0;)
        if (!rights_see_database(store, viewer, sorted->pdata[i]))
            g_ptr_array_remove_index(sorted, i);
    return sorted;
}

static const CatalogDriver *driver_with_database(Store *store, const char *name)
{
    for (CatalogKind i = 0; i < CATALOG_COUNT; i++)
        if (catalog_drivers[i]->has_database && catalog_drivers[i]->has_database(store, name))
            return catalog_drivers[i];
    return NULL;
}

bool catalog_has_database(Store *store, const char *name)
{
    return driver_with_database(store, name) != NULL;
}

bool catalog_check_database(Store *store, const Viewer *viewer, const char *name, GError **error)
{
    return rights_check_database(store, viewer, name, error) &&
           (catalog_has_database(store, name) || catalog_no_such_database(name, error));
}

Database *catalog_open_database(Store *store, const Viewer *viewer, const char *name,
                                GError **error)
{
    if (!rights_check_database(store, viewer, name, error))
        return NULL;
    const CatalogDriver *driver = driver_with_database(store, name);
    Database *database = driver ? driver->find_database(store, name) : NULL;
    if (!database)
        catalog_no_such_database(name, error);
    return database;
}

bool catalog_no_such_database(const char *name, GError **error)
{
    return error_set(error, ERR_NOT_FOUND, "Database does not exist: %s", name);
}
