/* ALTER MATERIALIZED VIEW REBUILD: the query runs again, with the rights of who asks. */
#include "base/error.h"
#include "catalog/change.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/materialized.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/tracing.h"
#include "server/statement/tables/writing.h"
#include "table/iceberg/mirror.h"

static bool find(Task *task, Store *store, GError **error)
{
    return subject_find_for(task, store, PRIVILEGE_ALTER, error) &&
           subject_check_materialized(task->table, true, error);
}

static void analyze(Task *task, Errand *errand)
{
    errand->query = g_strdup(task->table->view_text);
    errand->database = task->table->view_database;
    errand->stored_in = task->table;
    errand->analysis_only = true;
}

/* After a change to a table, the query may give other columns, or types that would be cut. */
static bool check_columns(Task *task, GError **error)
{
    const Table *view = task->table;
    const GPtrArray *results = task->analysis->columns;
    if (mirror_takes_columns(view, results))
        return draft_check_query(task, error);
    error_set(error, ERR_WRONG_STATE, "The query of %s.%s no longer gives the view's columns",
              view->database, view->name);
    return error_hint(error, "Drop the view and create it again.");
}

static void analyze_overwrite(Task *task, Errand *errand)
{
    analyze(task, errand);
    /* INSERT OVERWRITE would keep a partition for which the query has no rows any more. */
    errand->into = (WriteTarget){task->table, task->analysis->columns, .replaces_all = true};
}

static bool swap(Task *task, Store *store, GError **error)
{
    if (!commit_swap(task->commit, store, &task->table, error))
        return false;
    materialized_record(task, store, task->table);
    catalog_update_table(store, task->table);
    tracing_record_definition(task, store, task->table);
    stages_note_change(task, "REBUILD");
    return true;
}

const Stage rebuild_view[] = {
    {.reads_catalog = find},
    {.for_engine = analyze},
    {.on_thread = check_columns},
    {.for_engine = analyze_overwrite},
    {.on_thread = materialized_note_tables},
    {.include = writing_execute},
    {.include = committing_open},
    {.on_thread = writing_apply},
    {.include = committing_save},
    {.in_catalog = swap},
    {0},
};
