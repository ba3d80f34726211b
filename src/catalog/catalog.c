#include "catalog/catalog.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/driver.h"
#include "catalog/lenders.h"
#include "catalog/lending.h"
#include "catalog/restrictions.h"
#include "catalog/rights.h"
#include "metastore/names.h"
#include "metastore/settings.h"
#include "store/grants.h"
#include "store/tables.h"
#include "table/properties.h"

/* The catalogs before this one are those that the viewer sees. */
static CatalogKind end_for(const Viewer *viewer)
{
    return viewer->skips_metastore ? CATALOG_METASTORE : CATALOG_COUNT;
}

static Table *find_lasting(Store *store, CatalogKind end, const char *database, const char *name)
{
    for (CatalogKind i = 0; i < end; i++) {
        Table *table = catalog_drivers[i]->find_table(store, database, name);
        if (table) {
            table->catalog = i;
            return table;
        }
    }
    return NULL;
}

static bool has_namesake(Store *store, CatalogKind first, CatalogKind end, const char *database,
                         const char *name)
{
    for (CatalogKind i = first; i < end; i++)
        if (catalog_drivers[i]->has_namesake &&
            catalog_drivers[i]->has_namesake(store, database, name))
            return true;
    return false;
}

/* In the words by which Hive's clients know it. */
static void no_such_table(const char *database, const char *name, GError **error)
{
    bool qualify = !g_str_equal(database, DEFAULT_DATABASE);
    error_set(error, ERR_TABLE_NOT_FOUND, "SemanticException [Error 10001]: Table not found %s%s%s",
              qualify ? database : "", qualify ? "." : "", name);
}

static Table *find_allowed(Store *store, const Viewer *viewer, Privileges wanted,
                           const char *database, const char *name, GError **error)
{
    Table *table = viewer->session ? tables_find(store, viewer->session, database, name) : NULL;
    if (table || !rights_check(store, viewer, wanted, database, name, error))
        return table;
    if (!(table = find_lasting(store, end_for(viewer), database, name))) {
        no_such_table(database, name, error);
    } else if (has_namesake(store, table->catalog + 1, end_for(viewer), database, name)) {
        error_set(error, ERR_WRONG_STATE, "Both Penstock and the metastore have a table %s.%s",
                  database, name);
        error_hint(error, "ALTER TABLE ... RENAME TO gives Penstock's another name.");
        g_clear_pointer(&table, table_free);
    }
    return table;
}

static void keep_to_columns(Table *table, json_t *columns)
{
    table->granted_columns = columns;
    table->is_restricted |= columns != NULL;
}

Table *catalog_open_restricted(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database, const char *name, GError **error)
{
    g_autoptr(Table) table = find_allowed(store, viewer, wanted, database, name, error);
    if (!table || table->session)
        return g_steal_pointer(&table);
    if (!lenders_check(store, viewer, wanted, NULL, table, error))
        return NULL;
    lending_mark(table, viewer, NULL);
    restrictions_attach(store, viewer, table);
    if (wanted & PRIVILEGE_COLUMNS)
        keep_to_columns(table, rights_columns(store, viewer, database, name));
    bool is_to_read = !(wanted & ~PRIVILEGE_READ);
    return !is_to_read || lending_check_materialized(store, viewer, table, error)
               ? g_steal_pointer(&table)
               : NULL;
}

bool catalog_check_unrestricted(const Viewer *viewer, const Table *table, GError **error)
{
    return !table->is_restricted ||
           error_set(error, ERR_DENIED,
                     "Permission denied: %s may see only a part of %s.%s, and this needs all of it",
                     viewer->user, table->database, table->name);
}

Table *catalog_open(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                    const char *name, GError **error)
{
    g_autoptr(Table) table = catalog_open_restricted(store, viewer, wanted, database, name, error);
    return table && catalog_check_unrestricted(viewer, table, error) ? g_steal_pointer(&table)
                                                                     : NULL;
}

Table *catalog_open_definition(Store *store, const Viewer *viewer, Privileges wanted,
                               const char *database, const char *name, GError **error)
{
    Table *table = catalog_open_restricted(store, viewer, wanted, database, name, error);
    if (table && table->is_restricted) {
        g_autoptr(json_t) all = table->properties;
        table->properties = properties_without_statistics(all);
        json_decref(table->partitions);
        table->partitions = json_object();
    }
    return table;
}

/* The right to read a view is enough for what its owner may pass on. */
Table *catalog_open_source(Store *store, const Viewer *reader, const Table *view,
                           const char *database, const char *name, GError **error)
{
    g_assert(view->view_text);
    g_autoptr(json_t) columns = NULL;
    if (!lending_check_source(store, reader, view, database, name, &columns, error))
        return NULL;
    const Viewer author = {.user = view->owner, .guarded = false};
    g_autoptr(Table) table = find_allowed(store, &author, PRIVILEGE_SELECT, database, name, error);
    /* Whoever may define a view in Hive would otherwise have the right to read our tables. */
    if (table && view->catalog == CATALOG_METASTORE && table->catalog != CATALOG_METASTORE) {
        error_set(error, ERR_DENIED,
                  "A view of the metastore cannot read %s.%s, which is Penstock's", database, name);
        return NULL;
    }
    if (!table || !lenders_check(store, reader, PRIVILEGE_SELECT, view, table, error))
        return NULL;
    lending_mark(table, reader, view);
    keep_to_columns(table, g_steal_pointer(&columns));
    return lending_check_materialized(store, reader, table, error) ? g_steal_pointer(&table) : NULL;
}

static void note_grant(const Grant *grant G_GNUC_UNUSED, void *has_grants)
{
    *(bool *)has_grants = true;
}

/* A new table ends the grants on its name, so where there are any the metastore must answer. */
static bool is_in_metastore(Store *store, const char *database, const char *name)
{
    bool has_grants = false;
    if (metastore_is_configured())
        grants_scan(store, database, name, note_grant, &has_grants);
    g_autoptr(Table) table = has_grants ? metastore_driver.find_table(store, database, name) : NULL;
    return has_grants ? table != NULL : metastore_driver.has_namesake(store, database, name);
}

bool catalog_check_free(Store *store, int64_t session, const char *database, const char *name,
                        GError **error)
{
    g_autoptr(Table) namesake = session ? tables_find(store, session, database, name)
                                        : find_lasting(store, CATALOG_METASTORE, database, name);
    if (!namesake && !session && is_in_metastore(store, database, name))
        return error_set(error, ERR_EXISTS, "Table %s.%s already exists, in the metastore",
                         database, name);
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
    for (CatalogKind i = 0; i < end_for(viewer); i++)
        take_names(names, catalog_drivers[i]->list_tables(store, database, listing));
    rights_keep_allowed(store, viewer, wanted, database, names);
    if (viewer->session && listing == LIST_ALL)
        take_names(names, tables_list(store, viewer->session, database));
    else if (viewer->session && listing == LIST_VIEWS)
        take_names(names, tables_list_views(store, viewer->session, database, FORMAT_VIEW));
    return sort_names(names);
}

GPtrArray *catalog_list_databases(Store *store, const Viewer *viewer)
{
    g_autoptr(GHashTable) names = names_new();
    for (CatalogKind i = 0; i < end_for(viewer); i++)
        if (catalog_drivers[i]->list_databases)
            take_names(names, catalog_drivers[i]->list_databases(store));
    GPtrArray *sorted = sort_names(names);
    for (guint i = sorted->len; i-- > 0;)
        if (!rights_see_database(store, viewer, sorted->pdata[i]))
            g_ptr_array_remove_index(sorted, i);
    return sorted;
}

static const CatalogDriver *driver_with_database(Store *store, CatalogKind end, const char *name)
{
    for (CatalogKind i = 0; i < end; i++)
        if (catalog_drivers[i]->has_database && catalog_drivers[i]->has_database(store, name))
            return catalog_drivers[i];
    return NULL;
}

bool catalog_has_database(Store *store, const char *name)
{
    return driver_with_database(store, CATALOG_METASTORE, name) != NULL;
}

bool catalog_has_metastore(void)
{
    return metastore_is_configured();
}

bool catalog_glance_at_metastore(const char *name, bool *has_database)
{
    g_autoptr(Database) database = NULL;
    bool is_told = !metastore_is_configured() || database_is_system(name) ||
                   metastore_find_database(name, ASK_IN_PASSING, &database, NULL);
    *has_database = database != NULL;
    return is_told;
}

bool catalog_check_database(Store *store, const Viewer *viewer, const char *name, GError **error)
{
    return rights_check_database(store, viewer, name, error) &&
           (driver_with_database(store, end_for(viewer), name) ||
            catalog_no_such_database(name, error));
}

Database *catalog_open_database(Store *store, const Viewer *viewer, const char *name,
                                GError **error)
{
    if (!rights_check_database(store, viewer, name, error))
        return NULL;
    const CatalogDriver *driver = driver_with_database(store, end_for(viewer), name);
    Database *database = driver ? driver->find_database(store, name) : NULL;
    if (!database)
        catalog_no_such_database(name, error);
    return database;
}

bool catalog_no_such_database(const char *name, GError **error)
{
    return error_set(error, ERR_NOT_FOUND, "Database does not exist: %s", name);
}
