#include "server/statement/tables/fetched.h"

#include "hs2/bytes.h"

GPtrArray *fetched_take_row(const Task *task, guint row, size_t *offsets)
{
    GPtrArray *cells = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < task->fetched->column_count; i++) {
        const BatchColumn *column = &task->fetched->columns[i];
        const uint8_t *value = column->values->data + offsets[i];
        uint32_t length = bytes_get_u32(value);
        g_ptr_array_add(cells, batch_is_null(column, row)
                                   ? NULL
                                   : g_strndup((const char *)value + sizeof length, length));
        offsets[i] += sizeof length + length;
    }
    return cells;
}
