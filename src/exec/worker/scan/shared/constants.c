#include "exec/worker/scan/shared/constants.h"

#include <string.h>

#define MAX_CONSTANTS 100

/* NULL if the filter needs no texts, or nobody could use them. */
static const Column *tested_column(const Table *table, const ScanFilter *filter)
{
    guint count = filter->values->len;
    int place = filter->op && count && count <= MAX_CONSTANTS && !filter->texts->len
                    ? table_find_column(table, filter->columns->pdata[0])
                    : -1;
    const Column *column = place < 0 ? NULL : table->columns->pdata[place];
    return column && (datatype_is_number(column->type) || datatype_is_time(column->type) ||
                      column->type.kind == TYPE_STRING)
               ? column
               : NULL;
}

/* A filter with a NULL among its constants gets none. */
static void take_texts(ScanFilter *filter, duckdb_data_chunk row, idx_t first)
{
    for (guint i = 0; i < filter->values->len; i++) {
        duckdb_vector cell = duckdb_data_chunk_get_vector(row, first + i);
        duckdb_string_t *text = duckdb_vector_get_data(cell);
        if (!duckdb_validity_row_is_valid(duckdb_vector_get_validity(cell), 0) ||
            memchr(duckdb_string_t_data(text), '\0', duckdb_string_t_length(*text))) {
            g_ptr_array_set_size(filter->texts, 0);
            return;
        }
        g_ptr_array_add(filter->texts,
                        g_strndup(duckdb_string_t_data(text), duckdb_string_t_length(*text)));
    }
}

void constants_spell(Duck *duck, const Table *table, const GPtrArray *filters)
{
    g_autoptr(GPtrArray) lacking = g_ptr_array_new();
    g_autoptr(GString) sql = g_string_new("SELECT");
    for (guint i = 0; i < filters->len; i++) {
        ScanFilter *filter = filters->pdata[i];
        const Column *column = tested_column(table, filter);
        for (guint j = 0; column && j < filter->values->len; j++)
            g_string_append_printf(sql, " (%s)%s::VARCHAR,", (char *)filter->values->pdata[j],
                                   datatype_is_real(column->type) ? "::DOUBLE" : "");
        if (column)
            g_ptr_array_add(lacking, filter);
    }
    g_auto(duckdb_result) result = {0};
    if (!lacking->len || duckdb_query(duck->connection, sql->str, &result) != DuckDBSuccess)
        return;
    g_auto(duckdb_data_chunk) row = duckdb_fetch_chunk(result);
    for (guint i = 0, first = 0; row && i < lacking->len; i++) {
        ScanFilter *filter = lacking->pdata[i];
        take_texts(filter, row, first);
        first += filter->values->len;
    }
}
