#include "hs2/batch.h"

#include "hs2/bytes.h"

/* A packed batch is its row count, then for each column its values and its nulls, each sized. */
#define SIZE_BYTES 4

typedef struct {
    const uint8_t *values;
    const uint8_t *nulls;
    guint nulls_length;
} ColumnCursor;

struct BatchReader {
    GBytes *packed;
    guint rows;
    guint next_row;
    ColumnCursor columns[];
};

static CellKind cell_kind(TypeKind type)
{
    static const CellKind kinds[TYPE_COUNT] = {
        [TYPE_BOOLEAN] = CELL_BOOL,  [TYPE_TINYINT] = CELL_I8,    [TYPE_SMALLINT] = CELL_I16,
        [TYPE_INT] = CELL_I32,       [TYPE_BIGINT] = CELL_I64,    [TYPE_FLOAT] = CELL_DOUBLE,
        [TYPE_DOUBLE] = CELL_DOUBLE, [TYPE_BINARY] = CELL_BINARY,
    };
    return kinds[type] ? kinds[type] : CELL_STRING;
}

guint cell_width(CellKind kind)
{
    static const guint widths[CELL_BINARY + 1] = {
        [CELL_BOOL] = 1, [CELL_I8] = 1,  [CELL_I16] = 2,
        [CELL_I32] = 4,  [CELL_I64] = 8, [CELL_DOUBLE] = 8,
    };
    return widths[kind];
}

Batch *batch_new(const GPtrArray *columns)
{
    Batch *batch = g_malloc(sizeof(Batch) + columns->len * sizeof(BatchColumn));
    batch->column_count = columns->len;
    for (guint i = 0; i < columns->len; i++)
        batch->columns[i] = (BatchColumn){cell_kind(((Column *)columns->pdata[i])->type.kind), 0,
                                          g_byte_array_new(), g_byte_array_new()};
    return batch;
}

void batch_free(Batch *batch)
{
    for (guint i = 0; i < batch->column_count; i++) {
        g_byte_array_unref(batch->columns[i].values);
        g_byte_array_unref(batch->columns[i].nulls);
    }
    g_free(batch);
}

guint batch_rows(const Batch *batch)
{
    return batch->column_count ? batch->columns[0].rows : 0;
}

size_t batch_bytes(const Batch *batch)
{
    size_t total = 0;
    for (guint i = 0; i < batch->column_count; i++)
        total += (size_t)batch->columns[i].values->len + batch->columns[i].nulls->len;
    return total;
}

static bool bit_is_set(const uint8_t *bits, guint length, guint row)
{
    return row / 8 < length && bits[row / 8] >> (row % 8) & 1;
}

static void mark_null(BatchColumn *column, guint row)
{
    while (column->nulls->len <= row / 8)
        bytes_append_integer(column->nulls, 0, 1);
    column->nulls->data[row / 8] |= 1U << (row % 8);
}

bool batch_is_null(const BatchColumn *column, guint row)
{
    return bit_is_set(column->nulls->data, column->nulls->len, row);
}

void batch_add_null(BatchColumn *column)
{
    guint width = cell_width(column->kind);
    bytes_append_integer(column->values, 0, width ? width : SIZE_BYTES);
    mark_null(column, column->rows++);
}

void batch_add_integer(BatchColumn *column, int64_t value)
{
    bytes_append_integer(column->values, (uint64_t)value, cell_width(column->kind));
    column->rows++;
}

void batch_add_double(BatchColumn *column, double value)
{
    int64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    batch_add_integer(column, bits);
}

static void append_sized(GByteArray *out, const void *bytes, size_t length)
{
    bytes_append_integer(out, length, SIZE_BYTES);
    g_byte_array_append(out, bytes, (guint)length);
}

void batch_add_bytes(BatchColumn *column, const void *bytes, size_t length)
{
    append_sized(column->values, bytes, length);
    column->rows++;
}

void batch_add_text(BatchColumn *column, const char *text)
{
    if (text)
        batch_add_bytes(column, text, strlen(text));
    else
        batch_add_null(column);
}

GBytes *batch_pack(Batch *batch)
{
    size_t size = batch_bytes(batch) + (size_t)SIZE_BYTES * (1 + 2 * batch->column_count);
    GByteArray *out = g_byte_array_sized_new((guint)size);
    bytes_append_integer(out, batch_rows(batch), SIZE_BYTES);
    for (guint i = 0; i < batch->column_count; i++) {
        BatchColumn *column = &batch->columns[i];
        append_sized(out, column->values->data, column->values->len);
        append_sized(out, column->nulls->data, column->nulls->len);
        g_byte_array_set_size(column->values, 0);
        g_byte_array_set_size(column->nulls, 0);
        column->rows = 0;
    }
    return g_byte_array_free_to_bytes(out);
}

guint batch_packed_rows(GBytes *packed)
{
    gsize size = 0;
    const uint8_t *at = g_bytes_get_data(packed, &size);
    return size < SIZE_BYTES ? 0 : bytes_get_u32(at);
}

/* Passes one sized block and returns its contents, or NULL if it overruns `end`. */
static const uint8_t *take_sized(const uint8_t **at, const uint8_t *end, guint *length)
{
    if (end - *at < SIZE_BYTES || (*length = bytes_get_u32(*at)) > end - *at - SIZE_BYTES)
        return NULL;
    *at += (size_t)SIZE_BYTES + *length;
    return *at - *length;
}

static bool holds_exactly(const uint8_t *values, guint length, CellKind kind, guint rows)
{
    if (cell_width(kind))
        return (uint64_t)rows * cell_width(kind) == length;
    const uint8_t *end = values + length;
    guint cell_length = 0;
    for (; rows > 0; rows--)
        if (!take_sized(&values, end, &cell_length))
            return false;
    return values == end;
}

BatchReader *batch_reader_new(GBytes *packed, const Batch *like)
{
    gsize size = 0;
    const uint8_t *at = g_bytes_get_data(packed, &size);
    if (size < SIZE_BYTES)
        return NULL;
    const uint8_t *end = at + size;
    g_autofree BatchReader *reader =
        g_malloc0(sizeof(BatchReader) + like->column_count * sizeof(ColumnCursor));
    reader->rows = bytes_get_u32(at);
    at += SIZE_BYTES;
    for (guint i = 0; i < like->column_count; i++) {
        ColumnCursor *cursor = &reader->columns[i];
        guint length = 0;
        if (!(cursor->values = take_sized(&at, end, &length)) ||
            !holds_exactly(cursor->values, length, like->columns[i].kind, reader->rows) ||
            !(cursor->nulls = take_sized(&at, end, &cursor->nulls_length)))
            return NULL;
    }
    if (at != end)
        return NULL;
    reader->packed = g_bytes_ref(packed);
    return g_steal_pointer(&reader);
}

void batch_reader_free(BatchReader *reader)
{
    g_bytes_unref(reader->packed);
    g_free(reader);
}

static void take_column(ColumnCursor *cursor, guint first, guint count, BatchColumn *into)
{
    size_t length = (size_t)count * cell_width(into->kind);
    for (guint i = 0; !cell_width(into->kind) && i < count; i++)
        length += (size_t)SIZE_BYTES + bytes_get_u32(cursor->values + length);
    g_byte_array_append(into->values, cursor->values, (guint)length);
    cursor->values += length;
    for (guint i = 0; i < count && (first + i) / 8 < cursor->nulls_length; i++)
        if (bit_is_set(cursor->nulls, cursor->nulls_length, first + i))
            mark_null(into, into->rows + i);
    into->rows += count;
}

bool batch_reader_take(BatchReader *reader, Batch *into, guint max_rows)
{
    guint count = MIN(max_rows, reader->rows - reader->next_row);
    for (guint i = 0; i < into->column_count; i++)
        take_column(&reader->columns[i], reader->next_row, count, &into->columns[i]);
    reader->next_row += count;
    return reader->next_row < reader->rows;
}

char *batch_first_text(const BatchColumn *column)
{
    const uint8_t *value = column->values->data;
    return g_strndup((const char *)value + sizeof(uint32_t), bytes_get_u32(value));
}
