#include "server/statement/show_grants.h"

#include "base/error.h"
#include "catalog/rights.h"
#include "server/statement/privileges.h"
#include "store/grants.h"

static const Principal *asked_principal(const Task *task)
{
    const GArray *principals = task->statement->principals;
    return principals->len ? &g_array_index(principals, Principal, 0) : NULL;
}

static bool names_object(const Task *task)
{
    return task->statement->database || task->statement->name;
}

static bool check_principal(const Task *task, Store *store, GError **error)
{
    const Principal *principal = asked_principal(task);
    if (!principal)
        return true;
    if (!task->viewer->admin && !grants_act_as(store, task->viewer, *principal) &&
        !(names_object(task) && rights_administer(store, task->viewer, task->database)))
        return error_set(error, ERR_DENIED,
                         "Permission denied: only an administrator may see the grants of %s %s",
                         principal_kind_name(principal->kind), principal->name);
    return principal->kind != PRINCIPAL_ROLE || grants_has_role(store, principal->name) ||
           error_set(error, ERR_NOT_FOUND, "Role %s does not exist", principal->name);
}

static bool list_roles(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) roles = task->statement->kind == STATEMENT_SHOW_ROLES
                                     ? grants_list_roles(store)
                                     : grants_held_roles(store, task->viewer);
    task_set_columns(task, "role string");
    task_add_lines(task, roles);
    return true;
}

static void add_membership(const Membership *membership, void *task)
{
    task_add_row(task, "tilt", membership->role, membership->has_option, membership->time / 1000,
                 membership->grantor);
}

static bool list_memberships(Task *task, Store *store, GError **error)
{
    Principal principal = g_array_index(task->statement->principals, Principal, 0);
    if (!check_principal(task, store, error))
        return false;
    task_set_columns(task, "role string,grant_option boolean,grant_time bigint,grantor string");
    if (principal.kind == PRINCIPAL_USER)
        add_membership(&(Membership){PUBLIC_ROLE, principal, "", 0, false}, task);
    grants_scan_memberships(store, principal, add_membership, task);
    return true;
}

typedef struct {
    Task *task;
    Store *store;
} Listing;

static bool is_wanted(const Listing *listing, const Grant *grant)
{
    Principal holder = grant->principal;
    const Viewer *viewer = listing->task->viewer;
    const Principal *asked = asked_principal(listing->task);
    if (asked)
        return asked->kind == holder.kind && g_str_equal(asked->name, holder.name);
    return rights_administer(listing->store, viewer, grant->database) ||
           (grant->is_delegated && g_str_equal(grant->grantor, viewer->user)) ||
           grants_act_as(listing->store, viewer, holder);
}

/* A grant on a database covers its tables, and one on a table its columns. */
static void add_impala_grant(Task *task, const Grant *grant)
{
    g_autofree char *privilege = g_ascii_strdown(grant->privilege, -1);
    g_autofree char *time = g_strdup_printf("%" G_GINT64_FORMAT, grant->time / 1000);
    bool is_uri = grant_is_on_location(grant);
    const char *table = *grant->table ? grant->table : "*";
    const char *column = *grant->column ? grant->column : "*";
    task_add_row(task, "ttttttttttit", principal_kind_name(grant->principal.kind),
                 grant->principal.name, grant->database, is_uri ? "" : table, is_uri ? "" : column,
                 is_uri ? grant->table : "", "", "", "", privilege, grant->has_option, time);
}

static void add_grant(const Grant *grant, void *data)
{
    const Listing *listing = data;
    if (!is_wanted(listing, grant))
        return;
    bool is_uri = grant_is_on_location(grant);
    if (listing->task->dialect == DIALECT_IMPALA)
        add_impala_grant(listing->task, grant);
    else
        task_add_row(listing->task, "tttttttilt", is_uri ? grant->table : grant->database,
                     is_uri ? "" : grant->table, "", grant->column, grant->principal.name,
                     principal_kind_name(grant->principal.kind), grant->privilege,
                     grant->has_option, grant->time / 1000, grant->grantor);
}

static bool list_grants(Task *task, Store *store, GError **error)
{
    static const char *const layouts[] = {
        [DIALECT_HIVE] = "database string,table string,partition string,column string,"
                         "principal_name string,principal_type string,privilege string,"
                         "grant_option boolean,grant_time bigint,grantor string",
        [DIALECT_IMPALA] =
            "principal_type string,principal_name string,database string,"
            "table string,column string,uri string,storage_type string,storage_uri string,"
            "udf string,privilege string,grant_option boolean,create_time string",
    };
    const Statement *statement = task->statement;
    if (!check_principal(task, store, error))
        return false;
    task_set_columns(task, layouts[task->dialect]);
    Listing listing = {task, store};
    g_autofree char *path = statement->uri ? privileges_resolve(statement->uri, error) : NULL;
    if (statement->uri && !path)
        return false;
    if (path)
        grants_scan(store, "", path, add_grant, &listing);
    else if (names_object(task))
        grants_scan(store, task->database, statement->name ? statement->name : "", add_grant,
                    &listing);
    else
        grants_scan(store, NULL, NULL, add_grant, &listing);
    return true;
}

static void add_as_spark(const Grant *grant, void *data)
{
    const Listing *listing = data;
    g_autofree char *key =
        g_strjoin(".", grant->database, *grant->table ? grant->table : NULL, NULL);
    /* dbt would take a grant on a column for one on the table. */
    if (!*grant->column && is_wanted(listing, grant))
        task_add_row(listing->task, "tttt", grant->principal.name, grant->privilege,
                     *grant->table ? "TABLE" : "DATABASE", key);
}

static bool list_as_spark(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    const char *name = task->statement->name;
    task_set_columns(task, "Principal string,ActionType string,ObjectType string,ObjectKey string");
    grants_scan(store, task->database, name ? name : "", add_as_spark, &(Listing){task, store});
    return true;
}

const StatementType show_all_roles = {
    .stages = (const Stage[]){{.reads_catalog = list_roles}, {0}},
    .scope = SCOPE_CONTROL,
    .admin_only = "list all roles",
};

const StatementType show_current_roles = {
    .stages = (const Stage[]){{.reads_catalog = list_roles}, {0}},
    .scope = SCOPE_CONTROL,
};

const StatementType show_role_grant = {
    .stages = (const Stage[]){{.reads_catalog = list_memberships}, {0}},
    .scope = SCOPE_CONTROL,
};

const StatementType show_grant = {
    .stages = (const Stage[]){{.reads_catalog = list_grants}, {0}},
    .scope = SCOPE_CONTROL,
};

const StatementType show_grants = {
    .stages = (const Stage[]){{.reads_catalog = list_as_spark}, {0}},
    .scope = SCOPE_CONTROL,
};
