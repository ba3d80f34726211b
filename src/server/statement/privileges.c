#include "server/statement/privileges.h"

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/rights.h"
#include "server/statement/grants.h"
#include "server/statement/tables/subject.h"
#include "storage/path.h"
#include "store/delegation.h"
#include "store/grants.h"
#include "table/location.h"

char *privileges_resolve(const char *uri, GError **error)
{
    const char *path = path_of_location(uri);
    g_autofree char *real = path ? location_real_place(path) : NULL;
    if (real && g_utf8_validate(real, -1, NULL))
        return g_steal_pointer(&real);
    error_set(error, ERR_INVALID, "A URI is an absolute path, or a location in S3 or HDFS");
    return NULL;
}

static bool is_granting(const Task *task)
{
    return task->statement->kind == STATEMENT_GRANT;
}

/* What the statement is about, with no privilege or principal yet. */
static Grant object_of(const Task *task, Store *store)
{
    const Statement *statement = task->statement;
    const char *name = statement->name ? statement->name : "";
    return (Grant){
        .database = statement->uri ? "" : task->database,
        .table = statement->uri ? grants_state(task)->path : name,
        .grantor = task->viewer->user,
        .time = g_get_real_time(),
        .column = "",
        .has_option = statement->with_option,
        .is_delegated = statement->uri ? !task->viewer->admin
                                       : !rights_administer(store, task->viewer, task->database),
    };
}

static bool has_options(const Task *task, Store *store, const Grant *object)
{
    const Statement *statement = task->statement;
    if (statement->uri) {
        g_autoptr(GPtrArray) held = grants_held_locations(store, task->viewer, HELD_WITH_OPTION);
        for (guint i = 0; i < held->len; i++)
            if (path_lies_in(object->table, held->pdata[i]))
                return true;
        return false;
    }
    Privileges held =
        grants_held_on(store, task->viewer, HELD_WITH_OPTION, object->database, object->table);
    g_autoptr(json_t) columns =
        grants_held_columns(store, task->viewer, HELD_WITH_OPTION, object->database, object->table);
    for (guint i = 0; !(held & PRIVILEGE_SELECT) && i < statement->granted_columns->len; i++)
        if (!json_object_get(columns, statement->granted_columns->pdata[i]))
            return false;
    return !(statement->privileges & PRIVILEGE_ALL & ~held);
}

/* It comes first, so that a refusal does not tell what exists. */
static bool check_authority(const Task *task, Store *store, GError **error)
{
    Grant object = object_of(task, store);
    return !object.is_delegated || has_options(task, store, &object) ||
           error_set(error, ERR_DENIED,
                     "Permission denied: only an administrator%s may %s this, and %s does not hold "
                     "it WITH GRANT OPTION",
                     task->statement->uri ? "" : " or the database's owner",
                     is_granting(task) ? "grant" : "revoke", task->viewer->user);
}

static bool check_columns(const Task *task, const Table *table, GError **error)
{
    const GPtrArray *columns = task->statement->granted_columns;
    for (guint i = 0; i < columns->len; i++)
        if (table_find_column(table, columns->pdata[i]) < 0)
            return error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", table->database,
                             table->name, (char *)columns->pdata[i]);
    return true;
}

static bool check_object(Task *task, Store *store, GError **error)
{
    const char *name = task->statement->name;
    if (!check_authority(task, store, error))
        return false;
    if (task->statement->uri)
        return true;
    if (database_is_system(task->database))
        return error_set(error, ERR_INVALID,
                         "The %s database takes no grants: everyone may read it", task->database);
    /* What was granted on may have left the metastore since. */
    if (!is_granting(task) && catalog_has_metastore())
        return true;
    subject_adopt_database(task, store, task->database);
    if (!name || task->table)
        return catalog_check_database(store, task->viewer, task->database, error);
    const Viewer viewer = viewer_without_session(task->viewer);
    g_autoptr(Table) table =
        catalog_open_definition(store, &viewer, PRIVILEGE_ANY, task->database, name, error);
    if (!table || !check_columns(task, table, error))
        return false;
    if (table->catalog == CATALOG_METASTORE)
        task->table = g_steal_pointer(&table);
    return true;
}

bool privileges_look_ahead(Task *task, Store *store, GError **error)
{
    const char *uri = task->statement->uri;
    if (uri && !(grants_state(task)->path = privileges_resolve(uri, error)))
        return false;
    if (!check_object(task, store, error))
        return false;
    /* A grant can still be revoked once its place has left the data_dirs. */
    return !uri || !is_granting(task) || storage_holds(task->data_dirs, grants_state(task)->path) ||
           error_set(error, ERR_INVALID, "%s is not under the server's data_dirs", uri);
}

static bool apply(const Task *task, Store *store, const Grant *grant)
{
    if (!is_granting(task))
        return grants_revoke(store, grant);
    grants_add(store, grant);
    return true;
}

static void change_for(Task *task, Store *store, Grant grant)
{
    const Statement *statement = task->statement;
    bool is_changed = false;
    if (statement->uri) {
        grant.privilege = LOCATION_PRIVILEGE;
        is_changed = apply(task, store, &grant);
    }
    for (Privileges left = statement->uri ? 0 : statement->privileges & PRIVILEGE_ALL; left;
         left &= left - 1) {
        grant.privilege = privilege_name(left);
        is_changed |= apply(task, store, &grant);
    }
    for (guint i = 0; i < statement->granted_columns->len; i++) {
        grant.privilege = privilege_name(PRIVILEGE_SELECT);
        grant.column = statement->granted_columns->pdata[i];
        is_changed |= apply(task, store, &grant);
    }
    if (!is_changed)
        grants_note_nothing_revoked(task, grant.principal,
                                    grant.is_delegated ? "that from you" : "that");
}

bool privileges_change(Task *task, Store *store, GError **error)
{
    const GArray *principals = task->statement->principals;
    if (!check_object(task, store, error) || !grants_check_principals(task, store, error))
        return false;
    Grant grant = object_of(task, store);
    for (guint i = 0; i < principals->len; i++) {
        grant.principal = g_array_index(principals, Principal, i);
        if (grant.principal.kind == PRINCIPAL_UNSAID)
            grant.principal.kind =
                grants_has_role(store, grant.principal.name) ? PRINCIPAL_ROLE : PRINCIPAL_USER;
        change_for(task, store, grant);
    }
    if (is_granting(task) && grant.is_delegated)
        delegation_enrol(store, task->viewer->user, task->viewer->groups);
    /* A new grant may rest on a group that only the grantor's session still has. */
    if (!is_granting(task) || grant.is_delegated)
        delegation_prune(store, grant.database);
    return true;
}
