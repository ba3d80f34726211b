#include "server/statement/tables/findings.h"

Findings *findings_of(const Task *task)
{
    g_assert(task->type->state_size >= sizeof(Findings));
    return task->state;
}

void findings_clear(Task *task)
{
    Findings *findings = findings_of(task);
    g_assert(!findings->targets);
    g_clear_pointer(&findings->draft, table_free);
    g_clear_pointer(&findings->like_file, g_free);
    g_clear_pointer(&findings->schema_columns, g_ptr_array_unref);
    g_clear_pointer(&findings->partitioning, g_array_unref);
    g_clear_pointer(&findings->replaced, table_free);
    g_clear_pointer(&findings->macros, json_decref);
    g_clear_pointer(&findings->listed, g_ptr_array_unref);
    g_clear_pointer(&findings->metadata, iceberg_metadata_free);
    g_clear_pointer(&findings->holdings, g_ptr_array_unref);
    g_clear_pointer(&findings->sources, json_decref);
    g_clear_pointer(&findings->explanation, json_decref);
    g_clear_pointer(&findings->placements, g_ptr_array_unref);
    g_clear_pointer(&findings->dropped, g_ptr_array_unref);
    g_clear_pointer(&findings->exceptions, g_ptr_array_unref);
    g_clear_pointer(&findings->measures, g_ptr_array_unref);
    g_clear_pointer(&findings->doomed, g_ptr_array_unref);
    g_clear_pointer(&findings->neighbours, g_ptr_array_unref);
    g_clear_pointer(&findings->query, g_free);
    g_clear_pointer(&findings->target, table_free);
    g_clear_pointer(&findings->source, table_free);
    g_clear_pointer(&findings->moved, g_ptr_array_unref);
    g_clear_pointer(&findings->origins, g_array_unref);
    g_clear_pointer(&findings->old_columns, json_decref);
    g_clear_pointer(&findings->loss, g_free);
    g_clear_pointer(&findings->fates, json_decref);
    g_clear_pointer(&findings->emptied, json_decref);
}
