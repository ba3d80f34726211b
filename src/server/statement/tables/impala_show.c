/* The SHOW and DESCRIBE statements whose rows differ in Impala's dialect. */
#include "base/error.h"
#include "catalog/catalog.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "sql/pattern.h"
#include "sql/query/function/call.h"
#include "table/properties.h"

#define BUILTINS_DATABASE "_impala_builtins"

static bool show_databases(Task *task, Store *store, GError **error)
{
    g_autoptr(Pattern) pattern = pattern_new(task->statement->value, error);
    if (!pattern)
        return false;
    g_autoptr(GPtrArray) names = catalog_list_databases(store, task->viewer);
    task_set_columns(task, "name string,comment string");
    for (guint i = 0; i < names->len; i++) {
        if (!pattern_matches(pattern, names->pdata[i]))
            continue;
        g_autoptr(Database) database =
            catalog_open_database(store, task->viewer, names->pdata[i], NULL);
        task_add_row(task, "tt", names->pdata[i],
                     database && database->comment ? database->comment : "");
    }
    return true;
}

const Stage impala_show_databases[] = {{.reads_catalog = show_databases}, {0}};

static void add_database_details(Task *task, const Database *database)
{
    g_autoptr(GPtrArray) names = properties_sorted_names(database->properties);
    if (database->owner) {
        task_add_row(task, "ttt", "Owner: ", "", "");
        task_add_row(task, "ttt", "", database->owner, database_owner_kind(database));
    }
    if (names->len)
        task_add_row(task, "ttt", "Parameter: ", "", "");
    for (guint i = 0; i < names->len; i++)
        task_add_row(task, "ttt", "", names->pdata[i],
                     json_text_of(database->properties, names->pdata[i]));
}

static bool describe_database(Task *task, Store *store, GError **error)
{
    g_autoptr(Database) database =
        catalog_open_database(store, task->viewer, task->database, error);
    if (!database)
        return false;
    task_set_columns(task, "name string,location string,comment string");
    task_add_row(task, "ttt", database->name, database->location ? database->location : "",
                 database->comment ? database->comment : "");
    if (task->statement->detailed)
        add_database_details(task, database);
    return true;
}

const Stage impala_describe_database[] = {{.reads_catalog = describe_database}, {0}};

static bool is_of_kind(const char *function, const char *asked)
{
    FunctionKind kind = function_kind(function);
    if (!asked)
        return kind == FUNCTION_SCALAR;
    return kind == FUNCTION_AGGREGATE ||
           (kind == FUNCTION_WINDOW && g_str_equal(asked, "analytic"));
}

/* A database has only its users' own functions, and here they can define none. */
static bool show_functions(Task *task, Store *store, GError **error)
{
    g_autoptr(Pattern) pattern = pattern_new(task->statement->value, error);
    if (!pattern)
        return false;
    task_set_columns(task,
                     "return type string,signature string,binary type string,is persistent string");
    if (!g_str_equal(task->database, BUILTINS_DATABASE))
        return subject_check_database(task, store, error);
    g_autoptr(GPtrArray) names = function_names();
    for (guint i = 0; i < names->len; i++)
        if (is_of_kind(names->pdata[i], task->statement->name) &&
            pattern_matches(pattern, names->pdata[i]))
            task_add_row(task, "tttt", "", names->pdata[i], "BUILTIN", "true");
    return true;
}

const Stage impala_show_functions[] = {{.reads_catalog = show_functions}, {0}};
