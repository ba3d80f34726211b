#include "exec/worker/stream.h"

#include <zlib.h>

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/runtime/render.h"
#include "exec/worker/runtime/uplink.h"
#include "hs2/batch.h"

#define BATCH_BYTES (128 * KIB)
#define MAX_ROW_BYTES (64 * MIB)

static bool has_engine_type(const BatchColumn *column, duckdb_type type)
{
    static const duckdb_type types[] = {
        [CELL_BOOL] = DUCKDB_TYPE_BOOLEAN,   [CELL_I8] = DUCKDB_TYPE_TINYINT,
        [CELL_I16] = DUCKDB_TYPE_SMALLINT,   [CELL_I32] = DUCKDB_TYPE_INTEGER,
        [CELL_I64] = DUCKDB_TYPE_BIGINT,     [CELL_DOUBLE] = DUCKDB_TYPE_DOUBLE,
        [CELL_STRING] = DUCKDB_TYPE_VARCHAR, [CELL_BINARY] = DUCKDB_TYPE_BLOB,
    };
    return types[column->kind] == type;
}

static bool check_types(duckdb_result *result, const GPtrArray *columns, const Batch *batch,
                        GError **error)
{
    bool same = duckdb_column_count(result) == batch->column_count;
    for (guint i = 0; same && i < batch->column_count; i++) {
        const Column *column = columns->pdata[i];
        g_auto(duckdb_logical_type) type = duckdb_column_logical_type(result, i);
        if (!datatype_is_nested(column->type))
            same = has_engine_type(&batch->columns[i], duckdb_get_type_id(type));
        else if (!render_accepts_nested(type))
            return error_set(error, ERR_UNSUPPORTED,
                             "The result column %s has a type that is not supported", column->name);
    }
    return same ||
           error_set(error, ERR_INTERNAL, "The query's result changed shape after analysis");
}

/* One column of a chunk. */
typedef struct {
    void *values;
    const uint64_t *validity;
} Cells;

static bool is_null(Cells cells, idx_t row)
{
    return cells.validity && !(cells.validity[row / 64] >> (row % 64) & 1);
}

static duckdb_string_t *string_at(Cells cells, idx_t row)
{
    return (duckdb_string_t *)cells.values + row;
}

static void add_cell(BatchColumn *column, Cells cells, idx_t row)
{
    if (is_null(cells, row))
        batch_add_null(column);
    else if (column->kind == CELL_I64)
        batch_add_integer(column, ((int64_t *)cells.values)[row]);
    else if (column->kind == CELL_DOUBLE)
        batch_add_double(column, ((double *)cells.values)[row]);
    else if (column->kind == CELL_I32)
        batch_add_integer(column, ((int32_t *)cells.values)[row]);
    else if (column->kind == CELL_I16)
        batch_add_integer(column, ((int16_t *)cells.values)[row]);
    else if (column->kind == CELL_I8 || column->kind == CELL_BOOL)
        batch_add_integer(column, ((int8_t *)cells.values)[row]);
    else
        batch_add_bytes(column, duckdb_string_t_data(string_at(cells, row)),
                        string_at(cells, row)->value.inlined.length);
}

static int64_t row_bytes(const Batch *batch, const Cells *chunk, guint count, idx_t row)
{
    int64_t bytes = 0;
    for (guint i = 0; i < count; i++) {
        bool sized = batch->columns[i].kind >= CELL_STRING && !is_null(chunk[i], row);
        bytes +=
            (int64_t)sizeof(int64_t) + (sized ? string_at(chunk[i], row)->value.inlined.length : 0);
    }
    return bytes;
}

static bool refuse_to_resume(GError **error)
{
    error_set(error, ERR_DATA,
              "The query had to start again after some rows were sent, and gave other rows");
    return error_hint(error, "Add ORDER BY, so that no row is sent before all are read.");
}

/* An earlier try's batches are not sent again, but they must come out the same. */
static bool has_diverged(const Sent *sent)
{
    return sent->made == sent->batches && sent->made_sum != sent->sum;
}

static void flush(Batch *batch, Sent *sent)
{
    if (!batch_rows(batch) || has_diverged(sent))
        return;
    g_autoptr(GBytes) packed = batch_pack(batch);
    sent->made++;
    sent->made_sum =
        crc32_z(sent->made_sum, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    if (sent->made > sent->batches) {
        uplink_send_rows(packed);
        sent->batches = sent->made;
        sent->sum = sent->made_sum;
    }
}

static void destroy_vector(void *data)
{
    duckdb_vector vector = data;
    duckdb_destroy_vector(&vector);
}

/* `rendered` keeps the vectors of text that stand in for the chunk's own. */
static void find_cells(duckdb_data_chunk chunk, const GPtrArray *columns, Cells *cells, guint count,
                       GPtrArray *rendered)
{
    for (guint i = 0; i < count; i++) {
        const Column *column = columns->pdata[i];
        duckdb_vector vector = duckdb_data_chunk_get_vector(chunk, i);
        cells[i].validity = duckdb_vector_get_validity(vector);
        if (datatype_is_nested(column->type)) {
            vector = render_column(vector, duckdb_data_chunk_get_size(chunk));
            g_ptr_array_add(rendered, vector);
        }
        cells[i].values = duckdb_vector_get_data(vector);
    }
}

/* A chunk of long strings is cut into several batches. */
static bool add_chunk(Batch *batch, const GPtrArray *columns, duckdb_data_chunk chunk, Sent *sent,
                      GError **error)
{
    guint count = columns->len;
    g_autofree Cells *cells = g_new0(Cells, count);
    g_autoptr(GPtrArray) rendered = g_ptr_array_new_with_free_func(destroy_vector);
    find_cells(chunk, columns, cells, count, rendered);
    idx_t rows = duckdb_data_chunk_get_size(chunk);
    uplink_count(METRIC_ROWS_RETURNED, (int64_t)rows);
    for (idx_t first = 0, end = 0; first < rows; first = end) {
        int64_t bytes = (int64_t)batch_bytes(batch);
        do {
            int64_t size = row_bytes(batch, cells, count, end++);
            if (size > MAX_ROW_BYTES)
                return error_set(error, ERR_LIMIT, "A row of the result is over the limit of %dMB",
                                 (int)(MAX_ROW_BYTES / MIB));
            bytes += size;
        } while (end < rows && bytes < BATCH_BYTES);
        for (guint i = 0; i < count; i++)
            for (idx_t row = first; row < end; row++)
                add_cell(&batch->columns[i], cells[i], row);
        if (bytes >= BATCH_BYTES)
            flush(batch, sent);
    }
    return true;
}

bool stream_query(Duck *duck, const char *sql, const GPtrArray *columns, Sent *sent, GError **error)
{
    sent->made = sent->made_sum = 0;
    g_autoptr(Batch) batch = batch_new(columns);
    g_auto(duckdb_result) result = {0};
    g_autofree char *shaped = duck_streamable(sql, columns->len);
    if (!duck_execute(duck, shaped, &result, error) || !check_types(&result, columns, batch, error))
        return false;
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(result);
        if (!chunk)
            break;
        if (!duck_goes_on(error))
            return false;
        /* A try that has diverged still runs on, as an error of its own says more. */
        if (!has_diverged(sent) && !add_chunk(batch, columns, chunk, sent, error))
            return false;
    }
    if (duckdb_result_error(&result))
        return duck_fail(duckdb_result_error(&result), error);
    flush(batch, sent);
    return (sent->made == sent->batches && !has_diverged(sent)) || refuse_to_resume(error);
}
