#include "exec/trace.h"

#include <glib.h>
#include <string.h>

void trace_copy(JobTrace *copy, const JobTrace *shared)
{
    int operators = g_atomic_int_get(&shared->operator_count);
    int tables = g_atomic_int_get(&shared->table_count);
    copy->operator_count = CLAMP(operators, 0, TRACE_MAX_OPERATORS);
    copy->table_count = CLAMP(tables, 0, TRACE_MAX_TABLES);
    memcpy(copy->operators, shared->operators,
           (size_t)copy->operator_count * sizeof *copy->operators);
    memcpy(copy->tables, shared->tables, (size_t)copy->table_count * sizeof *copy->tables);
    for (int i = 0; i < copy->table_count; i++)
        copy->tables[i].name[TRACE_MAX_NAME - 1] = '\0';
}
