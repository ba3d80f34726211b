/*
 * The statements by which Hive and Impala keep their files, statistics and caches in order. Most
 * have nothing to do here, and say why.
 */
#include "base/error.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/relocate.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"

static bool find_table(Task *task, Store *store, GError **error)
{
    return subject_find_for(task, store, PRIVILEGE_ALTER, error) &&
           (!task->statement->materialized || subject_check_materialized(task->table, true, error));
}

static bool check_partition(Task *task, GError **error)
{
    if (!task->statement->partitions->len)
        return true;
    return subject_check_kind(task->table, false, error) && inventory_take(task, error) &&
           (findings_of(task)->holdings->len || subject_no_such_partition(task->table, error));
}

static bool say_why(Task *task, GError **error G_GNUC_UNUSED)
{
    task_notice(task, "Nothing was changed: %s", task->statement->value);
    return true;
}

const Stage tend_needlessly[] = {
    {.reads_catalog = find_table}, {.on_thread = check_partition}, {.on_loop = say_why}, {0}};

static bool has_column(const Table *table, const Column *column)
{
    int place = table_find_column(table, column->name);
    return place >= 0 &&
           datatype_equal(column->type, ((const Column *)table->columns->pdata[place])->type);
}

/* In Hive a partition lags behind its table's columns until such a statement. */
static bool check_as_table(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    const GPtrArray *columns = statement->draft->columns;
    bool is_same =
        task->table->format == FORMAT_ICEBERG ||
        (statement->alteration != ALTER_FORMAT &&
         statement->alteration != ALTER_SERDE_PROPERTIES) ||
        (statement->alteration == ALTER_FORMAT && statement->draft->format == task->table->format &&
         !json_object_size(statement->draft->serde_properties));
    for (guint i = 0; i < columns->len; i++)
        is_same &= has_column(task->table, columns->pdata[i]);
    if (is_same) {
        task_notice(task, "Nothing was changed: a partition has its table's definition");
        return true;
    }
    error_set(error, ERR_UNSUPPORTED, "A partition whose %s not its table's is not supported",
              columns->len ? "columns are" : "format is");
    return error_hint(error, "Leave out the PARTITION clause to change them all.");
}

const Stage tend_partition[] = {{.reads_catalog = find_table},
                                {.on_thread = check_partition},
                                {.on_thread = check_as_table},
                                {0}};

static bool find_to_compact(Task *task, Store *store, GError **error)
{
    if (!subject_find_for(task, store, PRIVILEGE_INSERT, error) ||
        !subject_check_kind(task->table, false, error))
        return false;
    task->settled = task->table->format != FORMAT_ICEBERG;
    if (task->settled)
        task_notice(task, "Nothing was changed: the files of an external table stay as they are");
    return true;
}

const Stage tend_compact[] = {
    {.reads_catalog = find_to_compact}, {.include = relocate_within}, {0}};
