#include "server/statement/grants.h"

#include "base/error.h"
#include "base/text.h"
#include "server/statement/privileges.h"
#include "store/delegation.h"
#include "store/grants.h"
#include "store/policies.h"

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

bool grants_check_principals(const Task *task, Store *store, GError **error)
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
    /* Its members would see all that the policy hides. */
    g_autofree char *policy =
        policies_name_one_for(store, (Principal){PRINCIPAL_ROLE, task->statement->name});
    if (policy) {
        error_set(error, ERR_WRONG_STATE, "Role %s has the %s", task->statement->name, policy);
        return error_hint(error, "Drop its policies first.");
    }
    grants_drop_role(store, task->statement->name);
    delegation_prune(store, NULL);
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

void grants_note_nothing_revoked(Task *task, Principal principal, const char *what)
{
    task_notice(task, "Nothing was revoked from %s %s, which had no grant of its own of %s",
                principal_kind_name(principal.kind), principal.name, what);
}

static bool change_members(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    const GPtrArray *roles = statement->roles;
    bool granting = statement->kind == STATEMENT_GRANT_ROLE;
    if (!grants_check_principals(task, store, error))
        return false;
    for (guint i = 0; i < roles->len; i++)
        if (!check_changeable_role(store, roles->pdata[i], error) ||
            (granting && !check_no_cycle(task, store, roles->pdata[i], error)))
            return false;
    for (guint i = 0; i < roles->len; i++) {
        for (guint j = 0; j < statement->principals->len; j++) {
            Membership membership = {roles->pdata[i], principal_at(task, j), task->viewer->user,
                                     g_get_real_time(), statement->with_option};
            if (granting)
                grants_add_member(store, &membership);
            else if (!grants_remove_member(store, &membership))
                grants_note_nothing_revoked(task, membership.principal, membership.role);
        }
    }
    if (!granting)
        delegation_prune(store, NULL);
    return true;
}

/* A holder of the admin option may change a role's members, and nothing else about roles. */
static bool check_roles_authority(const Task *task, Store *store, GError **error)
{
    const GPtrArray *roles = task->statement->roles;
    bool has_options = roles->len > 0;
    for (guint i = 0; i < roles->len; i++)
        has_options &= grants_administer_role(store, task->viewer, roles->pdata[i]);
    return task->viewer->admin || has_options ||
           error_set(
               error, ERR_DENIED,
               "Permission denied: only an administrator%s may change roles, and %s is not in "
               "the server's admins",
               roles->len ? " or a holder of the ADMIN OPTION" : "", task->viewer->user);
}

static bool check_ahead(Task *task, Store *store, GError **error)
{
    return (task->statement->privileges ? privileges_look_ahead(task, store, error)
                                        : check_roles_authority(task, store, error));
}

static const struct {
    CatalogWork work;
    const char *event;
} changes[] = {
    [STATEMENT_CREATE_ROLE] = {create_role, "CREATE_ROLE"},
    [STATEMENT_DROP_ROLE] = {drop_role, "DROP_ROLE"},
    [STATEMENT_GRANT_ROLE] = {change_members, "GRANT_ROLE"},
    [STATEMENT_REVOKE_ROLE] = {change_members, "REVOKE_ROLE"},
    [STATEMENT_GRANT] = {privileges_change, "GRANT"},
    [STATEMENT_REVOKE] = {privileges_change, "REVOKE"},
};

static char *object_of(const Task *task)
{
    const Statement *statement = task->statement;
    if (statement->uri)
        return g_strdup(grants_state(task)->path);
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
    return (task->statement->privileges || check_roles_authority(task, store, error)) &&
           changes[task->statement->kind].work(task, store, error);
}

static bool put_in_force(Task *task, GError **error G_GNUC_UNUSED)
{
    g_autofree char *object = object_of(task);
    task_audit(task, changes[task->statement->kind].event, object);
    note_what_has_no_effect(task);
    return true;
}

GrantsState *grants_state(const Task *task)
{
    return task->state;
}

static void clear(Task *task)
{
    g_clear_pointer(&grants_state(task)->path, g_free);
}

const StatementType grants_statement = {
    .stages =
        (const Stage[]){
            {.reads_catalog = check_ahead}, {.in_catalog = change}, {.on_loop = put_in_force}, {0}},
    .scope = SCOPE_CONTROL,
    .state_size = sizeof(GrantsState),
    .clear = clear,
};
