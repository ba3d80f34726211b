#include "server/statement/tables/create_filled.h"

#include "base/error.h"
#include "catalog/change.h"
#include "server/statement/tables/delivering.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/tracing.h"
#include "server/statement/tables/writing.h"
#include "warehouse/commit.h"

static bool take_columns(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    const GArray *keys = task->statement->partition_fields;
    if (!draft_take_query_columns(task, error))
        return false;
    for (guint i = 0; i < keys->len; i++) {
        PartitionClause key = g_array_index(keys, PartitionClause, i);
        int place = table_find_column(draft, key.column);
        if (!g_str_equal(key.transform, "identity"))
            return error_set(error, ERR_INVALID, "A partition transform needs STORED BY ICEBERG");
        if (place < 0 || (guint)place >= table_data_columns(draft))
            return error_set(error, ERR_INVALID, "PARTITIONED BY names %s, which %s", key.column,
                             place < 0 ? "the query lacks" : "it has named before");
        g_ptr_array_add(draft->columns, g_ptr_array_steal_index(draft->columns, (guint)place));
        draft->partition_keys++;
    }
    if (!table_data_columns(draft))
        return error_set(error, ERR_INVALID, "A table needs a column that is no partition key");
    draft_stamp(task);
    task->table = g_steal_pointer(&findings_of(task)->draft);
    return subject_settle_definition(task->table, error);
}

/* Another statement may have taken the name since it was checked. */
static bool add(Task *task, Store *store, GError **error)
{
    if (!draft_check_free(task, store, error) || task->settled)
        return task->settled && task->statement->tolerant;
    catalog_add_table(store, task->viewer, task->table);
    delivery_land(task->commit->delivery, store);
    tracing_record_definition(task, store, task->table);
    stages_note_change(task, "CREATE_TABLE");
    return true;
}

const Stage create_filled[] = {
    {.for_engine = draft_analyze_query},
    {.on_thread = take_columns},
    {.for_engine = draft_analyze_insert},
    {.include = delivering_check},
    {.include = writing_execute},
    {.include = delivering_put},
    {.in_catalog = add},
    {.include = delivering_settle},
    {0},
};
