#include "base/error.h"
#include "catalog/catalog.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"

static const char *kind_of(const Table *table)
{
    return table_is_view(table)           ? "view"
           : table_is_materialized(table) ? "materialized view"
                                          : "table";
}

static bool drop(Task *task, Store *store, GError **error)
{
    const Statement *statement = task->statement;
    bool view = statement->kind == STATEMENT_DROP_VIEW;
    if (!subject_check_writable(task->database, error))
        return false;
    g_autoptr(GError) fault = NULL;
    g_autoptr(Table) table =
        catalog_open(store, task->viewer, PRIVILEGE_DROP, task->database, statement->name, &fault);
    bool is_missing = !table && error_code(fault) == ERR_TABLE_NOT_FOUND;
    if (is_missing && statement->tolerant)
        return true;
    if (is_missing && findings_of(task)->ignores_missing) {
        task_notice(task, "Nothing was dropped: %s.%s does not exist", task->database,
                    statement->name);
        return true;
    }
    if (!table) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    /* Scripts clear a name with DROP TABLE IF EXISTS and then DROP VIEW IF EXISTS. */
    if (statement->tolerant &&
        (table_is_view(table) != view || table_is_materialized(table) != statement->materialized)) {
        task_notice(task, "Nothing was dropped: %s is a %s", table->name, kind_of(table));
        return true;
    }
    if (!subject_check_materialized(table, statement->materialized, error) ||
        !subject_check_kind(table, view, error))
        return false;
    subject_drop(task, store, table);
    stages_note_change(task, view ? "DROP_VIEW" : "DROP_TABLE");
    return true;
}

/* The transaction does not see the metastore. */
static bool check_own(Task *task, Store *store, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autoptr(Table) table = catalog_has_metastore()
                                 ? catalog_open(store, task->viewer, PRIVILEGE_DROP, task->database,
                                                task->statement->name, &fault)
                                 : NULL;
    if (!fault || error_code(fault) == ERR_TABLE_NOT_FOUND)
        return !table || table_check_own(table, error);
    g_propagate_error(error, g_steal_pointer(&fault));
    return false;
}

/* The files go last, so that a crash leaves stray files and never half a table. */
const Stage drop_table[] = {{.on_loop = subject_note_leniency},
                            {.reads_catalog = check_own},
                            {.in_catalog = drop},
                            {.choose = subject_purge},
                            {0}};
