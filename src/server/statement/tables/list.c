/* The SHOW statements that list names. */
#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "sql/macro.h"
#include "sql/pattern.h"
#include "sql/query/function/call.h"

static bool show_matching(Task *task, const char *layout, const GPtrArray *names, GError **error)
{
    g_autoptr(Pattern) pattern = pattern_new(task->statement->value, error);
    if (!pattern)
        return false;
    task_set_columns(task, layout);
    for (guint i = 0; i < names->len; i++)
        if (pattern_matches(pattern, names->pdata[i]))
            task_add_row(task, "t", names->pdata[i]);
    return true;
}

/* Hive's name for its one catalog. */
static bool show_catalogs(Task *task, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "hive");
    return show_matching(task, "catalog_name string", names, error);
}

const Stage list_catalogs[] = {{.on_thread = show_catalogs}, {0}};

static bool show_databases(Task *task, Store *store, GError **error)
{
    g_autoptr(GPtrArray) names = catalog_list_databases(store, task->viewer);
    return show_matching(task, "database_name string", names, error);
}

const Stage list_databases[] = {{.reads_catalog = show_databases}, {0}};

static bool show_tables(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    TableListing listing = statement->kind != STATEMENT_SHOW_VIEWS ? LIST_ALL
                           : statement->materialized               ? LIST_MATERIALIZED
                                                                   : LIST_VIEWS;
    g_autoptr(GPtrArray) names =
        catalog_list_tables(store, task->viewer, PRIVILEGE_ANY, task->database, listing);
    return subject_check_database(task, store, error) &&
           show_matching(task, "tab_name string", names, error);
}

const Stage list_tables[] = {{.reads_catalog = show_tables}, {0}};

static bool show_columns(Task *task, Store *store, GError **error)
{
    if (!subject_find_columns(task, store, error))
        return false;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < task->table->columns->len; i++)
        g_ptr_array_add(names, ((Column *)task->table->columns->pdata[i])->name);
    return show_matching(task, "field string", names, error);
}

const Stage list_columns[] = {{.reads_catalog = show_columns}, {0}};

static bool take_macros(Task *task, GError **error G_GNUC_UNUSED)
{
    findings_of(task)->macros = json_incref(task->session->macros);
    return true;
}

static bool show_functions(Task *task, GError **error)
{
    g_autoptr(GPtrArray) names = function_names();
    const char *name = NULL;
    const json_t *macro = NULL;
    json_object_foreach (findings_of(task)->macros, name, macro)
        if (function_kind(name) == FUNCTION_UNKNOWN)
            g_ptr_array_add(names, (char *)name);
    g_ptr_array_sort(names, text_compare_indirect);
    return show_matching(task, "tab_name string", names, error);
}

/* Only Impala's form names a database or a kind. */
static const Stage *choose_functions(const Task *task)
{
    static const Stage all[] = {{.on_loop = take_macros}, {.on_thread = show_functions}, {0}};
    return task->statement->database || task->statement->name ? impala_show_functions : all;
}

const Stage list_functions[] = {{.choose = choose_functions}, {0}};

static bool show_function(Task *task, GError **error)
{
    const char *name = task->statement->name;
    const json_t *macro = json_object_get(findings_of(task)->macros, name);
    g_autofree char *text =
        macro ? macro_describe(name, macro) : function_describe(name, task->manner.dialect);
    if (!text)
        return error_set(error, ERR_NOT_FOUND, "Function %s does not exist", name);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    task_set_columns(task, "tab_name string");
    for (char **line = lines; *line; line++)
        task_add_row(task, "t", *line);
    return true;
}

const Stage list_function[] = {{.on_loop = take_macros}, {.on_thread = show_function}, {0}};
