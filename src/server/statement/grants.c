#include "server/statement/grants.h"

#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "server/statement/tables/subject.h"
#include "store/grants.h"

static Principal principal_at(const Task *task, guint index)
{
    return g_array_index(task->statement->principals, Principal, index);
}

static bool check_role(Store *store, const char *role, GError **error)
{
    return grants_has_role(store, role) ||
           error_set(error, ERR_NOT_FOUND, "Role %s does not exist", role);
}

static bool check_changeable_role(Store *store, const char *role, GError **error)
{
    if (g_str_equal(role, PUBLIC_ROLE))
        return error_set(error, ERR_INVALID, "Everyone always has the role " PUBLIC_ROLE);
    return check_role(store, role, error);
}

static bool check_principals(const Task *task, Store *store, GError **error)
{
    for (guint i = 0; i < task->statement->principals->len; i++) {
        Principal principal = principal_at(task, i);
        if (principal.kind == PRINCIPAL_ROLE && !check_role(store, principal.name, error))
            return false;
    }
    return true;
}

static bool create_role(Task *task, Store *store, GError **error)
{
    /* Hive's admin role would give no power here, where the admins setting does. */
    static const char *const reserved[] = {"admin", "default", "none", NULL};
    const char *role = task->statement->name;
    if (g_strv_contains(reserved, role) || privilege_parse(role))
        return error_set(error, ERR_INVALID, "The role name %s is reserved", role);
    if (grants_has_role(store, role))
        return error_set(error, ERR_EXISTS, "Role %s already exists", role);
    grants_add_role(store, role);
    return true;
}

static bool drop_role(Task *task, Store *store, GError **error)
{
    if (!check_changeable_role(store, task->statement->name, error))
        return false;
    grants_drop_role(store, task->statement->name);
    return true;
}

static bool check_no_cycle(const Task *task, Store *store, const char *role, GError **error)
{
    for (guint i = 0; i < task->statement->principals->len; i++) {
        Principal member = principal_at(task, i);
        if (member.kind == PRINCIPAL_ROLE && grants_role_includes(store, role, member.name))
            return error_set(error, ERR_INVALID, "Granting role %s to role %s would make a cycle",
                             role, member.name);
    }
    return true;
}

static void note_nothing_revoked(Task *task, Principal principal, const char *what)
{
    task_notice(task, "Nothing was revoked from %s %s, which had no grant of its own of %s",
                principal_kind_name(principal.kind), principal.name, what);
}

static bool change_members(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    const GPtrArray *roles = statement->roles;
    bool granting = statement->kind == STATEMENT_GRANT_ROLE;
    if (!check_principals(task, store, error))
        return false;
    for (guint i = 0; i < roles->len; i++)
        if (!check_changeable_role(store, roles->pdata[i], error) ||
            (granting && !check_no_cycle(task, store, roles->pdata[i], error)))
            return false;
    for (guint i = 0; i < roles->len; i++) {
        for (guint j = 0; j < statement->principals->len; j++) {
            Membership membership = {roles->pdata[i], principal_at(task, j), task->viewer->user,
                                     g_get_real_time()};
            if (granting)
                grants_add_member(store, &membership);
            else if (!grants_remove_member(store, &membership))
                note_nothing_revoked(task, membership.principal, membership.role);
        }
    }
    return true;
}

static bool check_object(Task *task, Store *store, GError **error)
{
    const char *name = task->statement->name;
    if (database_is_system(task->database))
        return error_set(error, ERR_INVALID,
                         "The %s database takes no grants: everyone may read it", task->database);
    /* What was granted on may have left the metastore since. */
    if (task->statement->kind == STATEMENT_REVOKE && catalog_has_metastore())
        return true;
    subject_adopt_database(task, store, task->database);
    if (!name || task->table)
        return catalog_check_database(store, task->viewer, task->database, error);
    const Viewer viewer = viewer_without_session(task->viewer);
    g_autoptr(Table) table =
        catalog_open_definition(store, &viewer, PRIVILEGE_ALL, task->database, name, error);
    if (!table)
        return false;
    if (table->catalog == CATALOG_METASTORE)
        task->table = g_steal_pointer(&table);
    return true;
}

/* The transaction does not see the metastore. */
static const Stage *look_ahead(const Task *task)
{
    static const Stage stages[] = {{.reads_catalog = check_object}, {0}};
    return task->statement->kind == STATEMENT_GRANT && catalog_has_metastore() ? stages : NULL;
}

static void change_privileges_of(Task *task, Store *store, Principal principal)
{
    const Statement *statement = task->statement;
    if (principal.kind == PRINCIPAL_UNSAID)
        principal.kind = grants_has_role(store, principal.name) ? PRINCIPAL_ROLE : PRINCIPAL_USER;
    Grant grant = {
        .database = task->database,
        .table = statement->name ? statement->name : "",
        .principal = principal,
        .grantor = task->viewer->user,
        .time = g_get_real_time(),
    };
    bool revoked = false;
    for (Privileges left = statement->privileges; left; left &= left - 1) {
        grant.privilege = privilege_name(left);
        if (statement->kind == STATEMENT_GRANT)
            grants_add(store, &grant);
        else
            revoked |= grants_remove(store, &grant);
    }
    if (statement->kind == STATEMENT_REVOKE && !revoked)
        note_nothing_revoked(task, principal, "that");
}

static bool change_privileges(Task *task, Store *store, GError **error)
{
    if (!check_object(task, store, error) || !check_principals(task, store, error))
        return false;
    for (guint i = 0; i < task->statement->principals->len; i++)
        change_privileges_of(task, store, principal_at(task, i));
    return true;
}

static const struct {
    CatalogWork work;
    const char *event;
} changes[] = {
    [STATEMENT_CREATE_ROLE] = {create_role, "CREATE_ROLE"},
    [STATEMENT_DROP_ROLE] = {drop_role, "DROP_ROLE"},
    [STATEMENT_GRANT_ROLE] = {change_members, "GRANT_ROLE"},
    [STATEMENT_REVOKE_ROLE] = {change_members, "REVOKE_ROLE"},
    [STATEMENT_GRANT] = {change_privileges, "GRANT"},
    [STATEMENT_REVOKE] = {change_privileges, "REVOKE"},
};

static char *object_of(const Task *task)
{
    const Statement *statement = task->statement;
    if (statement->privileges)
        return g_strjoin(".", task->database, statement->name, NULL);
    return statement->name ? g_strdup(statement->name) : text_join(statement->roles, ", ");
}

static void note_what_has_no_effect(Task *task)
{
    const Settings *settings = task->server->settings;
    if (!g_str_equal(settings->authorization, "on"))
        task_notice(task, "Grants apply only once the server has authorization=on");
    else if (!*settings->admins)
        task_notice(task, "Grants restrict nobody while the server's admins is empty");
}

static bool change(Task *task, Store *store, GError **error)
{
    return changes[task->statement->kind].work(task, store, error);
}

static bool put_in_force(Task *task, GError **error G_GNUC_UNUSED)
{
    g_autofree char *object = object_of(task);
    task_audit(task, changes[task->statement->kind].event, object);
    note_what_has_no_effect(task);
    return true;
}

const StatementType grants_statement = {
    .stages =
        (const Stage[]){
            {.choose = look_ahead}, {.in_catalog = change}, {.on_loop = put_in_force}, {0}},
    .scope = SCOPE_CONTROL,
    .admin_only = "change roles and grants",
};
