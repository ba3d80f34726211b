#include "store/rights.h"

#include "base/error.h"
#include "base/text.h"
#include "store/catalog.h"

/* The principals that user ?1, with groups ?2, acts as. */
#define WITH_HELD                                                                                  \
    "WITH RECURSIVE held (kind, name) AS ("                                                        \
    "SELECT 'USER', ?1 UNION SELECT 'ROLE', '" PUBLIC_ROLE "' "                                    \
    "UNION SELECT 'GROUP', value FROM json_each(?2) "                                              \
    "UNION SELECT 'ROLE', role FROM held JOIN role_members USING (kind, name)) "

bool rights_allow(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table)
{
    if (!viewer->guarded || database_is_system(database))
        return true;
    Rows *rows = store_query(store,
                             WITH_HELD "SELECT privilege FROM held JOIN grants USING (kind, name) "
                                       "WHERE db = ?3 AND table_name IN ('', ?4)",
                             "tttt", viewer->user, viewer->groups, database, table);
    while (store_next(store, rows))
        if (privilege_parse(store_text(rows, 0)) & wanted)
            return true;
    return false;
}

bool rights_check(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table, GError **error)
{
    return rights_allow(store, viewer, wanted, database, table) ||
           error_set(error, ERR_DENIED, "Permission denied: %s has no %s privilege on %s.%s",
                     viewer->user, privilege_name(wanted), database, table);
}

Table *rights_find_table(Store *store, const Viewer *viewer, Privileges wanted,
                         const char *database, const char *name, GError **error)
{
    Table *table = catalog_find_temporary(store, viewer->session, database, name);
    if (table || !rights_check(store, viewer, wanted, database, name, error))
        return table;
    if (!(table = catalog_find_table(store, database, name)))
        catalog_no_such_table(database, name, error);
    return table;
}

bool rights_check_creation(Store *store, const Viewer *viewer, const char *database, GError **error)
{
    return rights_allow(store, viewer, PRIVILEGE_CREATE, database, "") ||
           error_set(error, ERR_DENIED,
                     "Permission denied: %s has no CREATE privilege on the database %s",
                     viewer->user, database);
}

bool rights_see_database(Store *store, const Viewer *viewer, const char *database)
{
    return !viewer->guarded || database_is_system(database) ||
           g_str_equal(database, DEFAULT_DATABASE) ||
           store_run(store,
                     WITH_HELD "SELECT 1 FROM held JOIN grants USING (kind, name) WHERE db = ?3",
                     "ttt", viewer->user, viewer->groups, database);
}

bool rights_check_database(Store *store, const Viewer *viewer, const char *database, GError **error)
{
    return rights_see_database(store, viewer, database) ||
           error_set(error, ERR_DENIED, "Permission denied: %s has no privilege in the database %s",
                     viewer->user, database);
}

GPtrArray *rights_list_databases(Store *store, const Viewer *viewer)
{
    GPtrArray *names = catalog_list_databases(store);
    for (guint i = names->len; i-- > 0;)
        if (!rights_see_database(store, viewer, names->pdata[i]))
            g_ptr_array_remove_index(names, i);
    return names;
}

static GPtrArray *list_granted_tables(Store *store, const Viewer *viewer, const char *database)
{
    if (rights_allow(store, viewer, PRIVILEGE_ALL, database, ""))
        return catalog_list_tables(store, database);
    return store_texts(store, store_query(store,
                                          WITH_HELD "SELECT DISTINCT table_name FROM held JOIN "
                                                    "grants USING (kind, name) WHERE db = ?3 "
                                                    "ORDER BY 1",
                                          "ttt", viewer->user, viewer->groups, database));
}

GPtrArray *rights_list_tables(Store *store, const Viewer *viewer, const char *database)
{
    GPtrArray *names = list_granted_tables(store, viewer, database);
    if (!viewer->session)
        return names;
    g_autoptr(GPtrArray) temporaries = catalog_list_temporaries(store, viewer->session, database);
    for (guint i = 0; i < temporaries->len; i++) {
        const char *name = ((Table *)temporaries->pdata[i])->name;
        if (!g_ptr_array_find_with_equal_func(names, name, g_str_equal, NULL))
            g_ptr_array_add(names, g_strdup(name));
    }
    g_ptr_array_sort(names, text_compare_indirect);
    return names;
}

bool rights_act_as(Store *store, const Viewer *viewer, Principal principal)
{
    return store_run(store, WITH_HELD "SELECT 1 FROM held WHERE kind = ?3 AND name = ?4", "tttt",
                     viewer->user, viewer->groups, principal_kind_name(principal.kind),
                     principal.name);
}

GPtrArray *rights_list_roles(Store *store, const Viewer *viewer)
{
    return store_texts(
        store, store_query(store, WITH_HELD "SELECT name FROM held WHERE kind = 'ROLE' ORDER BY 1",
                           "tt", viewer->user, viewer->groups));
}
