/* The statements on databases. */
#include "base/error.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "catalog/rights.h"
#include "catalog/survey.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "store/grants.h"
#include "table/location.h"
#include "table/properties.h"

static bool check_location(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    g_autofree char *given = g_steal_pointer(&draft->location);
    return !given || (draft->location = location_check_new(given, task->data_dirs, error));
}

/* If it does not answer, only what is ours can change anyway. */
static bool check_not_in_metastore(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    bool is_there = false;
    catalog_glance_at_metastore(task->database, &is_there);
    if (!is_there)
        return true;
    if (statement->kind == STATEMENT_CREATE_DATABASE)
        return (task->settled = statement->tolerant) ||
               error_set(error, ERR_EXISTS, "Database %s already exists, in the metastore",
                         task->database);
    error_set(error, ERR_UNSUPPORTED, "The database %s is the metastore's, and cannot be %s here",
              task->database, statement->kind == STATEMENT_DROP_DATABASE ? "dropped" : "altered");
    return error_hint(error, "Run this statement in Hive.");
}

static bool create(Task *task, Store *store, GError **error)
{
    const Table *draft = draft_of(task);
    if (catalog_has_database(store, task->database))
        return task->statement->tolerant ||
               error_set(error, ERR_EXISTS, "Database %s already exists", task->database);
    if (!subject_check_new_name(task->database, error) ||
        !properties_check_size(draft->properties, error))
        return false;
    catalog_put_database(store, &(Database){task->database, draft->comment, draft->location,
                                            task->viewer->user, draft->properties, false});
    stages_note_change(task, "CREATE_DATABASE");
    return true;
}

const Stage databases_create[] = {{.on_loop = subject_require_admin},
                                  {.on_thread = check_location},
                                  {.on_thread = check_not_in_metastore},
                                  {.in_catalog = create},
                                  {0}};

/* With authorization off anyone may name an owner, who must not gain by it later. */
static bool name_owner(Task *task, Store *store, GError **error)
{
    const Principal *owner = &g_array_index(task->statement->principals, Principal, 0);
    if (owner->kind == PRINCIPAL_ROLE && !task->viewer->admin)
        return error_set(error, ERR_DENIED,
                         "Permission denied: only an administrator may make a role an owner");
    if (owner->kind == PRINCIPAL_ROLE && !grants_has_role(store, owner->name))
        return error_set(error, ERR_NOT_FOUND, "Role %s does not exist", owner->name);
    if (!task->viewer->admin)
        task_notice(task, "The owner gains no rights, as no administrator has named them");
    grants_set_owner(store, task->database, task->viewer->admin ? owner : NULL, task->viewer->user);
    return true;
}

/* An owner may describe the database, and neither move it nor give it away. */
static bool check_alteration(Task *task, Store *store, GError **error)
{
    Alteration alteration = task->statement->alteration;
    if (!task->viewer->guarded)
        return true;
    if (alteration == ALTER_OWNER || alteration == ALTER_LOCATION)
        return error_set(error, ERR_DENIED,
                         "Permission denied: only an administrator may set a database's %s",
                         alteration == ALTER_OWNER ? "owner" : "location");
    return rights_check_administration(store, task->viewer, task->database, "alter it", error);
}

/* Who owns a database of the metastore is kept here, in its twin. */
static bool adopt(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    subject_adopt_database(task, store, task->database);
    return true;
}

static const Stage *ask_metastore(const Task *task)
{
    static const Stage for_owner[] = {{.reads_catalog = adopt}, {0}};
    static const Stage for_others[] = {{.on_thread = check_not_in_metastore}, {0}};
    return task->statement->alteration == ALTER_OWNER ? for_owner : for_others;
}

static bool alter(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    if (!check_alteration(task, store, error))
        return false;
    subject_adopt_database(task, store, task->database);
    g_autoptr(Database) database =
        catalog_open_database(store, task->viewer, task->database, error);
    if (!database)
        return false;
    if (!subject_check_writable(task->database, error) ||
        !properties_change(database->properties, statement->draft->properties, false, error))
        return false;
    if (statement->alteration == ALTER_OWNER && !name_owner(task, store, error))
        return false;
    Database changed = *database;
    if (statement->alteration == ALTER_COMMENT)
        changed.comment = (char *)statement->value;
    if (statement->alteration == ALTER_LOCATION)
        changed.location = draft_of(task)->location;
    if (statement->alteration == ALTER_OWNER)
        changed.owner = (char *)statement->value;
    catalog_put_database(store, &changed);
    stages_note_change(task, "ALTER_DATABASE");
    return true;
}

const Stage databases_alter[] = {{.reads_catalog = check_alteration},
                                 {.on_thread = check_location},
                                 {.choose = ask_metastore},
                                 {.in_catalog = alter},
                                 {0}};

static bool drop(Task *task, Store *store, GError **error)
{
    if (!subject_check_writable(task->database, error))
        return false;
    if (g_str_equal(task->database, DEFAULT_DATABASE))
        return error_set(error, ERR_INVALID, "The default database cannot be dropped");
    if (!catalog_has_database(store, task->database))
        return task->statement->tolerant || catalog_no_such_database(task->database, error);
    const Viewer viewer = viewer_without_session(task->viewer);
    g_autoptr(GPtrArray) names =
        catalog_list_tables(store, &viewer, PRIVILEGE_DROP, task->database, LIST_ALL);
    g_autoptr(GPtrArray) temporaries = catalog_list_temporaries(store, 0, task->database);
    if ((names->len || temporaries->len) && !task->statement->cascade) {
        error_set(error, ERR_WRONG_STATE, "Database %s is not empty", task->database);
        return error_hint(error, "CASCADE drops its tables and views too.");
    }
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(Table) table = catalog_open_definition(store, &viewer, PRIVILEGE_DROP,
                                                         task->database, names->pdata[i], NULL);
        if (table && !catalog_check_unrestricted(&viewer, table, error))
            return false;
    }
    for (guint i = 0; i < names->len; i++) {
        g_autoptr(Table) table =
            catalog_open(store, &viewer, PRIVILEGE_DROP, task->database, names->pdata[i], NULL);
        if (table)
            subject_drop(task, store, table);
    }
    for (guint i = 0; i < temporaries->len; i++)
        subject_drop(task, store, temporaries->pdata[i]);
    catalog_drop_database(store, task->database);
    stages_note_change(task, "DROP_DATABASE");
    return true;
}

const Stage databases_remove[] = {{.on_loop = subject_require_admin},
                                  {.on_thread = check_not_in_metastore},
                                  {.in_catalog = drop},
                                  {.choose = subject_purge},
                                  {0}};

static bool enter(Task *task, GError **error G_GNUC_UNUSED)
{
    g_free(task->session->database);
    task->session->database = g_strdup(task->database);
    return true;
}

const Stage databases_use[] = {{.reads_catalog = subject_check_database}, {.on_loop = enter}, {0}};

/* As Java prints a map. */
static char *show_properties(const json_t *properties)
{
    g_autoptr(GPtrArray) names = properties_sorted_names(properties);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(text, "%s%s=%s", i ? ", " : "{", (char *)names->pdata[i],
                               json_text_of(properties, names->pdata[i]));
    return g_string_free(g_string_append(text, names->len ? "}" : ""), FALSE);
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static bool describe(Task *task, Store *store, GError **error)
{
    g_autoptr(Database) database =
        catalog_open_database(store, task->viewer, task->database, error);
    if (!database)
        return false;
    g_autofree char *properties = show_properties(database->properties);
    task_set_columns(task, "db_name string,comment string,location string,managedlocation string,"
                           "owner_name string,owner_type string,parameters string");
    task_add_row(task, "ttttttt", database->name, or_empty(database->comment),
                 or_empty(database->location), "", or_empty(database->owner),
                 database->owner ? database_owner_kind(database) : "",
                 task->statement->detailed ? properties : "");
    return true;
}

const Stage databases_describe[] = {{.reads_catalog = describe}, {0}};
