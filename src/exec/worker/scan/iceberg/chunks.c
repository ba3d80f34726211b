#include "exec/worker/scan/iceberg/chunks.h"

bool chunks_visit(Duck *duck, const char *sql, ChunkVisitor *visit, void *data, GError **error)
{
    g_auto(duckdb_result) result = {0};
    if (!duck_execute(duck, sql, &result, error))
        return false;
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
        if (!chunk)
            return !duckdb_result_error(&result) || duck_fail(duckdb_result_error(&result), error);
        UdfColumn columns[CHUNK_MAX_COLUMNS] = {0};
        for (idx_t i = 0; i < duckdb_data_chunk_get_column_count(chunk); i++) {
            duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
            columns[i] = (UdfColumn){vector, duckdb_vector_get_data(vector),
                                     duckdb_vector_get_validity(vector)};
        }
        if (!visit(data, columns, duckdb_data_chunk_get_size(chunk), error))
            return false;
    }
}

UdfText chunk_text(UdfColumn column, idx_t row)
{
    return udf_row_is_null(column.validity, row)
               ? (UdfText){0}
               : udf_text_of((duckdb_string_t *)column.values + row);
}

int64_t chunk_integer(UdfColumn column, idx_t row)
{
    return udf_row_is_null(column.validity, row) ? -1 : ((int64_t *)column.values)[row];
}
