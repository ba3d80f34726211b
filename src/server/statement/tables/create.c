/* CREATE EXTERNAL TABLE and CREATE VIEW. The statement's draft is filled in, and then stored. */

#include "base/error.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "catalog/rights.h"
#include "server/statement/tables/constraints.h"
#include "server/statement/tables/create_filled.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/temporary_views.h"
#include "server/statement/tables/territory.h"
#include "server/statement/tables/tracing.h"
#include "sql/definition.h"
#include "sql/query/text/label.h"
#include "storage/folder.h"
#include "store/delegation.h"
#include "table/declaration.h"
#include "table/location.h"

/* Sets task->table to the view that is to be replaced, if there is one. */
static bool check_place(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    bool redefines = statement->kind == STATEMENT_REDEFINE_VIEW;
    if (statement->temporary && statement->replace)
        return temporary_views_find_replaced(task, store, error);
    if (redefines && temporary_views_have(task, store, task->database, statement->name)) {
        error_set(error, ERR_INVALID, "%s is a temporary view", statement->name);
        return error_hint(error, "Use CREATE OR REPLACE TEMPORARY VIEW.");
    }
    if (!redefines && !statement->replace)
        return draft_check_free(task, store, error);
    if (!draft_check_name(task, store, error))
        return false;
    g_clear_pointer(&task->table, table_free);
    if (!redefines && catalog_check_free(store, 0, task->database, statement->name, NULL))
        return true;
    const Viewer viewer = viewer_without_session(task->viewer);
    task->table =
        catalog_open(store, &viewer, PRIVILEGE_ALTER, task->database, statement->name, error);
    return task->table && table_check_own(task->table, error) &&
           subject_check_kind(task->table, true, error);
}

/* A view reads with its owner's rights, so whoever else writes its query takes it over. */
static void inherit(Task *task, const Table *old)
{
    Table *draft = draft_of(task);
    draft->create_time = old->create_time;
    if (!task->viewer->admin)
        return;
    g_free(draft->owner);
    draft->owner = g_strdup(old->owner);
    if (json_flag_of(old->declaration, DECLARED_TRUSTED))
        json_object_set_new(draft->declaration, DECLARED_TRUSTED, json_true());
}

/* Another statement may have taken the name since it was checked. */
static bool store_draft(Task *task, Store *store, GError **error)
{
    Table *draft = draft_of(task);
    if (!check_place(task, store, error) || task->settled)
        return task->settled && task->statement->tolerant;
    const Table *old = task->table;
    draft_stamp(task);
    if (old)
        inherit(task, old);
    if (draft->view_text && !draft->session)
        delegation_enrol(store, task->viewer->user, task->viewer->groups);
    if (old && task->statement->kind == STATEMENT_REDEFINE_VIEW) {
        draft->comment = g_strdup(old->comment);
        json_object_update(draft->properties, old->properties);
    }
    if (!subject_settle_definition(draft, error) || !constraints_settle(task, draft, error))
        return false;
    if (old) {
        draft->id = old->id;
        catalog_update_table(store, draft);
    } else {
        catalog_add_table(store, task->viewer, draft);
    }
    tracing_record_definition(task, store, draft);
    stages_note_change(task, old                    ? "ALTER_VIEW"
                             : table_is_view(draft) ? "CREATE_VIEW"
                                                    : "CREATE_TABLE");
    return true;
}

static bool begin_table(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    Table *draft = draft_of(task);
    if (!check_place(task, store, error) || task->settled)
        return task->settled && statement->tolerant;
    if (statement->like_file && !statement->names_format && !findings_of(task)->has_default_format)
        task_notice(task, "The table is text, as it has no STORED AS");
    g_autoptr(Table) other = statement->other_name ? draft_copy_other(task, store, error) : NULL;
    if (statement->other_name && !other)
        return false;
    if (other && other->format == FORMAT_ICEBERG && !statement->names_format &&
        !declaration_names_format(other))
        declaration_set_format(draft->declaration, &formats[FORMAT_PARQUET], NULL);
    draft->format = format_of_pair(declaration_storage(draft), declaration_serde(draft));
    bool readable = definition_check_readable(draft, error);
    declaration_forget_format(draft->declaration);
    return readable;
}

static bool check_location(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    g_autofree char *given = g_steal_pointer(&draft->location);
    return (draft->location = location_check_new(given, task->data_dirs, error));
}

/* As in Hive. The notice is for one who has misspelt the name. */
static bool make_folder(Task *task, GError **error)
{
    const char *location = draft_of(task)->location;
    if (file_exists(location))
        return true;
    g_autofree char *folder = location_find_folder(location, task->data_dirs, error);
    if (!folder)
        return false;
    if (!folder_ensure(folder, error)) {
        g_prefix_error(error, "Cannot create %s: ", location);
        return false;
    }
    task_notice(task, "%s did not exist, and has been created", location);
    return true;
}

static bool settle_draft(Task *task, GError **error)
{
    return draft_take_avro_schema(task, error) &&
           subject_settle_definition(draft_of(task), error) && make_folder(task, error);
}

static const Stage *with_or_without_rows(const Task *task)
{
    static const Stage over_files[] = {{.include = draft_read_file},
                                       {.on_thread = settle_draft},
                                       {.include = constraints_examine},
                                       {.in_catalog = store_draft},
                                       {0}};
    return task->statement->query_offset ? create_filled : over_files;
}

static bool guard_table(Task *task, Store *store, GError **error)
{
    return territory_check_statement(task, store, error) &&
           rights_check_creation(store, task->viewer, task->database, error);
}

const Stage create_table[] = {
    {.reads_catalog = guard_table},
    {.on_loop = draft_mark_session},
    {.on_loop = draft_take_default_format},
    {.reads_catalog = begin_table},
    {.on_thread = check_location},
    {.choose = with_or_without_rows},
    {0},
};

static bool reads_itself(const Task *task)
{
    /* A temporary view also hides a table of its name. */
    const GPtrArray *names =
        task->statement->temporary ? task->analysis->sought : task->analysis->views;
    for (guint i = 0; i < names->len; i++) {
        const FullName *view = names->pdata[i];
        if (g_str_equal(view->database, task->database) &&
            g_str_equal(view->name, task->statement->name))
            return true;
    }
    return false;
}

static bool take_query(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    g_autoptr(GPtrArray) named = g_steal_pointer(&draft->columns);
    const GPtrArray *results = task->analysis->columns;
    draft->columns = columns_new();
    if (!task->statement->temporary && !draft_check_query(task, error))
        return false;
    if (reads_itself(task))
        return error_set(error, ERR_INVALID, "The view %s.%s would read itself", task->database,
                         task->statement->name);
    if (named->len && named->len != results->len)
        return error_set(error, ERR_INVALID, "The view names %u columns, but its query gives %u",
                         named->len, results->len);
    for (guint i = 0; i < results->len; i++) {
        const Column *result = results->pdata[i];
        const Column *given = named->len ? named->pdata[i] : result;
        if (!catalog_holds_type(result->type))
            return error_set(error, ERR_UNSUPPORTED,
                             "A view cannot have the type of its column %s; CAST its parts",
                             given->name);
        g_autofree char *name = text_fold(given->name);
        columns_add(draft->columns, name, result->type, given->comment);
    }
    draft->format = FORMAT_VIEW;
    draft_keep_query(task);
    if (!named->len)
        label_by_place(draft->view_text, task->manner.dialect, draft->columns);
    for (guint i = 0; i < results->len; i++)
        json_object_set_new(draft->view_fields, ((Column *)draft->columns->pdata[i])->name,
                            json_string(((Column *)results->pdata[i])->name));
    return true;
}

/* A temporary view reads with the rights of its session. */
static bool guard_view(Task *task, Store *store, GError **error)
{
    return task->statement->temporary || !task->viewer->guarded ||
           rights_check_administration(store, task->viewer, task->database, "define its views",
                                       error);
}

static void analyze_view(Task *task, Errand *errand)
{
    draft_analyze_query(task, errand);
    errand->defines_view = !task->statement->temporary;
}

const Stage create_view[] = {
    {.reads_catalog = guard_view},
    {.on_loop = draft_mark_session},
    {.reads_catalog = check_place},
    {.reads_catalog = temporary_views_check_room},
    {.for_engine = analyze_view},
    {.on_thread = take_query},
    {.reads_catalog = temporary_views_check_unread},
    {.in_catalog = store_draft},
    {0},
};
