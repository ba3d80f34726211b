#include "catalog/rights.h"

#include "base/error.h"
#include "store/grants.h"

bool rights_allow(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table)
{
    return !viewer->guarded || database_is_system(database) ||
           (grants_held_on(store, viewer, HELD, database, table) & wanted);
}

bool rights_check(Store *store, const Viewer *viewer, Privileges wanted, const char *database,
                  const char *table, GError **error)
{
    return rights_allow(store, viewer, wanted, database, table) ||
           error_set(error, ERR_DENIED, "Permission denied: %s has no %s privilege on %s.%s",
                     viewer->user, privilege_name(wanted), database, table);
}

json_t *rights_columns(Store *store, const Viewer *viewer, const char *database, const char *table)
{
    return rights_allow(store, viewer, PRIVILEGE_SELECT, database, table)
               ? NULL
               : grants_held_columns(store, viewer, HELD, database, table);
}

bool rights_administer(Store *store, const Viewer *viewer, const char *database)
{
    return viewer->admin || grants_own(store, viewer, database);
}

bool rights_check_administration(Store *store, const Viewer *viewer, const char *database,
                                 const char *action, GError **error)
{
    return rights_administer(store, viewer, database) ||
           error_set(
               error, ERR_DENIED,
               "Permission denied: only an administrator or the owner of %s may %s, and %s is "
               "neither",
               database, action, viewer->user);
}

static gboolean is_not_in(void *name, void *value G_GNUC_UNUSED, void *names)
{
    return !g_hash_table_contains(names, name);
}

void rights_keep_allowed(Store *store, const Viewer *viewer, Privileges wanted,
                         const char *database, GHashTable *tables)
{
    if (rights_allow(store, viewer, wanted, database, ""))
        return;
    g_autoptr(GHashTable) granted = grants_held_tables(store, viewer, wanted, database);
    g_hash_table_foreach_remove(tables, is_not_in, granted);
}

bool rights_see_database(Store *store, const Viewer *viewer, const char *database)
{
    return !viewer->guarded || database_is_system(database) ||
           g_str_equal(database, DEFAULT_DATABASE) || grants_any_held_in(store, viewer, database);
}

bool rights_check_database(Store *store, const Viewer *viewer, const char *database, GError **error)
{
    return rights_see_database(store, viewer, database) ||
           error_set(error, ERR_DENIED, "Permission denied: %s has no privilege in the database %s",
                     viewer->user, database);
}

bool rights_check_creation(Store *store, const Viewer *viewer, const char *database, GError **error)
{
    return rights_allow(store, viewer, PRIVILEGE_CREATE, database, "") ||
           error_set(error, ERR_DENIED,
                     "Permission denied: %s has no CREATE privilege on the database %s",
                     viewer->user, database);
}

static void note_ownership(const Grant *grant, void *is_owned)
{
    *(bool *)is_owned |= g_str_equal(grant->privilege, OWNERSHIP);
}

bool rights_check_move(Store *store, const Viewer *viewer, const Table *table, const char *database,
                       GError **error)
{
    if (!rights_check_creation(store, viewer, database, error))
        return false;
    /* The owner there could pass it on, and drop its policies. */
    bool is_owned = false;
    grants_scan(store, database, "", note_ownership, &is_owned);
    if (is_owned && viewer->guarded && !table->session &&
        !rights_check_administration(store, viewer, table->database,
                                     "move its tables to a database that has an owner", error))
        return false;
    return table->session ||
           (rights_check(store, viewer, PRIVILEGE_SELECT, table->database, table->name, error) &&
            rights_check(store, viewer, PRIVILEGE_DROP, table->database, table->name, error));
}

void rights_grant_to_creator(Store *store, const Viewer *viewer, const Table *table)
{
    if (!viewer->guarded || table->session || grants_own(store, viewer, table->database))
        return;
    Grant grant = {
        .database = table->database,
        .table = table->name,
        .principal = {PRINCIPAL_USER, viewer->user},
        .grantor = viewer->user,
        .time = g_get_real_time(),
        .column = "",
    };
    for (Privileges left = PRIVILEGE_ALL & ~PRIVILEGE_CREATE; left; left &= left - 1) {
        grant.privilege = privilege_name(left);
        grants_add(store, &grant);
    }
}
