#include "server/statement/policies.h"

#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "catalog/restrictions.h"
#include "catalog/rights.h"
#include "server/statement/tables/subject.h"
#include "sql/print.h"
#include "sql/stored.h"
#include "store/delegation.h"
#include "store/grants.h"
#include "store/policies.h"

typedef struct {
    json_t *policy;
} Creating;

static const char *kind_of(const Statement *statement)
{
    return statement->for_columns ? POLICY_MASK : POLICY_FILTER;
}

static const char *noun_of(const Statement *statement)
{
    return statement->for_columns ? "column mask" : "row filter";
}

static bool check_rights(Task *task, Store *store, GError **error)
{
    return subject_check_writable(task->database, error) &&
           rights_check_administration(store, task->viewer, task->database, "set policies", error);
}

/* Without it, anyone could lay another table over the same files. */
static bool check_authorization(Task *task, GError **error)
{
    if (g_str_equal(task->server->settings->authorization, "on"))
        return true;
    return error_set(error, ERR_WRONG_STATE, "A %s needs a server with authorization=on",
                     noun_of(task->statement));
}

static json_t *describe_context(const Task *task)
{
    const Table *table = task->table;
    const Viewer *author = task->viewer;
    g_autoptr(json_t) names = json_object();
    stored_gather_names(task->statement->value, names);
    json_t *columns = json_object();
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = table->columns->pdata[i];
        if (json_object_get(names, column->name) ||
            g_strcmp0(column->name, task->statement->column) == 0)
            json_object_set_new(columns, column->name, policy_describe_column(column));
    }
    return json_pack("{ss so ss s{ss sb} s{ss ss} so sb}", CONTEXT_DATABASE, task->session_database,
                     CONTEXT_MANNER, manner_to_json(task->manner), CONTEXT_ZONE,
                     zone_name(task->zone), CONTEXT_AUTHOR, "user", author->user, "admin",
                     author->admin, CONTEXT_QUALIFIER, "database", table->database, "name",
                     table->name, CONTEXT_COLUMNS, columns, CONTEXT_TRIAL, true);
}

static bool draft(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    if (!check_rights(task, store, error) ||
        !(task->table = catalog_open_definition(store, task->viewer, PRIVILEGE_SELECT,
                                                task->database, statement->name, error)))
        return false;
    if (task->table->session)
        return error_set(error, ERR_INVALID, "%s is temporary, so only its session reads it",
                         statement->name);
    if (statement->column && table_find_column(task->table, statement->column) < 0)
        return error_set(error, ERR_NOT_FOUND, "%s.%s has no column %s", task->database,
                         statement->name, statement->column);
    g_autoptr(json_t) context = describe_context(task);
    ((Creating *)task->state)->policy = policy_to_json(&(AccessPolicy){
        .database = task->database,
        .table = statement->name,
        .name = statement->other_name,
        .column = statement->column,
        .principal = g_array_index(statement->principals, Principal, 0),
        .expression = statement->value,
        .author = task->viewer->user,
        .time = g_get_real_time(),
        .context = context,
    });
    return true;
}

static void try_out(Task *task, Errand *errand)
{
    GString *query = g_string_new("SELECT 1 FROM ");
    print_table_name(query, task->table);
    errand->query = g_string_free(query, FALSE);
    errand->policy = ((Creating *)task->state)->policy;
    errand->is_own = errand->analysis_only = true;
}

/* The transaction does not see the metastore, whose tables may change at any time anyway. */
static bool check_unchanged(Task *task, Store *store, GError **error)
{
    if (task->table->catalog == CATALOG_METASTORE)
        return true;
    g_autoptr(json_t) before = columns_to_json(task->table->columns);
    if (!subject_find_again(task, store, error))
        return false;
    g_autoptr(json_t) after = columns_to_json(task->table->columns);
    return json_equal(before, after) ||
           error_set(error, ERR_WRONG_STATE, "The columns of %s.%s changed while the statement ran",
                     task->database, task->statement->name);
}

static bool has_namesake(const json_t *policies, const AccessPolicy *policy)
{
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy other = policy_at(policies, i);
        if (g_str_equal(other.name, policy->name) && !other.column == !policy->column)
            return true;
    }
    return false;
}

static bool keep(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    AccessPolicy policy = policy_of(((Creating *)task->state)->policy);
    CatalogKind catalog = task->table->catalog;
    if (!check_rights(task, store, error) || !check_unchanged(task, store, error))
        return false;
    if (policy.principal.kind == PRINCIPAL_ROLE && !grants_has_role(store, policy.principal.name))
        return error_set(error, ERR_NOT_FOUND, "Role %s does not exist", policy.principal.name);
    g_autoptr(json_t) others = policies_of(store, catalog, policy.database, policy.table);
    bool exists = has_namesake(others, &policy);
    if (exists && !statement->replace)
        return statement->tolerant ||
               error_set(error, ERR_EXISTS, "%s.%s already has a %s %s", policy.database,
                         policy.table, noun_of(statement), policy.name);
    if (!exists && json_array_size(others) >= MAX_POLICIES)
        return error_set(error, ERR_LIMIT, "A table has at most %d policies", MAX_POLICIES);
    json_object_del(policy.context, CONTEXT_TRIAL);
    for (guint i = 0; i < task->analysis->sought->len; i++) {
        const FullName *read = task->analysis->sought->pdata[i];
        restrictions_note_owner(store, &policy, read->database, read->name);
    }
    policies_put(store, catalog, &policy);
    delegation_enrol(store, task->viewer->user, task->viewer->groups);
    stages_note_change(task, policy.column ? "CREATE_COLUMN_MASK" : "CREATE_ROW_FILTER");
    return true;
}

static void end_creating(Task *task)
{
    json_decref(((Creating *)task->state)->policy);
}

const StatementType policies_create = {
    .stages = (const Stage[]){{.on_loop = check_authorization},
                              {.reads_catalog = draft},
                              {.for_engine = try_out},
                              {.in_catalog = keep},
                              {0}},
    .state_size = sizeof(Creating),
    .clear = end_creating,
};

/* It needs no table, as one of the metastore may have gone. */
static bool drop(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    if (!check_rights(task, store, error))
        return false;
    if (!policies_remove(store, CATALOG_NATIVE, task->database, statement->name, kind_of(statement),
                         statement->other_name) &&
        !policies_remove(store, CATALOG_METASTORE, task->database, statement->name,
                         kind_of(statement), statement->other_name))
        return statement->tolerant ||
               error_set(error, ERR_NOT_FOUND, "%s.%s has no %s %s", task->database,
                         statement->name, noun_of(statement), statement->other_name);
    stages_note_change(task, statement->for_columns ? "DROP_COLUMN_MASK" : "DROP_ROW_FILTER");
    return true;
}

const StatementType policies_drop = {.stages = (const Stage[]){{.in_catalog = drop}, {0}},
                                     .scope = SCOPE_CONTROL};

static bool show(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    if (statement->name &&
        !rights_check_administration(store, task->viewer, task->database, "see policies", error))
        return false;
    task_set_columns(task, "database string,table string,name string,kind string,column string,"
                           "principal_type string,principal_name string,expression string,"
                           "author string");
    g_autoptr(json_t) policies =
        policies_list(store, statement->name ? task->database : NULL, statement->name);
    for (size_t i = 0; i < json_array_size(policies); i++) {
        AccessPolicy policy = policy_at(policies, i);
        if ((!statement->value || g_str_equal(statement->value, policy_kind(&policy))) &&
            rights_administer(store, task->viewer, policy.database))
            task_add_row(task, "ttttttttt", policy.database, policy.table, policy.name,
                         policy_kind(&policy), policy.column,
                         principal_kind_name(policy.principal.kind), policy.principal.name,
                         policy.expression, policy.author);
    }
    return true;
}

const StatementType policies_show = {.stages = (const Stage[]){{.reads_catalog = show}, {0}},
                                     .scope = SCOPE_RECORDS};
