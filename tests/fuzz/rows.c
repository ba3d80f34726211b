#include "rows.h"

#include "exec/worker/scan/text/values.h"
#include "exec/worker/udf/zones.h"
#include "table/text/body.h"

/* Small, so that a short file takes several batches. */
#define BATCH_LINES 3
/* A small compressed file can hold very many. */
#define MAX_BATCHES 100

/* The session is in UTC. The executor's own two functions would bring the engine with them. */
int64_t zones_to_local(int64_t instant)
{
    return instant;
}

bool zones_parse_local(const char *text, size_t length, int64_t *local)
{
    const Zone *stated = NULL;
    bool is_time = zone_parse_stated(text, length, local, &stated);
    if (is_time && stated)
        *local = zone_to_instant(stated, *local);
    return is_time;
}

static Table *declare(Declaration declaration)
{
    static const char *const columns[][2] = {
        {"s", "string"},
        {"n", "int"},
        {"d", "decimal(9,2)"},
        {"t", "timestamp"},
        {"day", "date"},
        {"r", "double"},
        {"b", "boolean"},
        {"x", "binary"},
        {"c", "char(3)"},
        {"a", "array<int>"},
        {"m", "map<string,struct<p:tinyint,q:array<string>>>"},
    };
    Table *table = table_new(DEFAULT_DATABASE, "t");
    table->format = declaration.format;
    json_decref(table->serde_properties);
    g_autofree char *properties = g_strdelimit(g_strdup(declaration.properties), "'", '"');
    table->serde_properties = json_loads(properties, 0, NULL);
    g_assert_nonnull(table->serde_properties);
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        DataType type;
        g_assert_true(datatype_parse_result(columns[i][1], &type, NULL));
        if (table->format != FORMAT_CSV || !strchr(columns[i][1], '<'))
            columns_add(table->columns, columns[i][0], type, NULL);
    }
    return table;
}

static void read_value(const ValueReader *reader, const RecordColumn *column, Written written)
{
    const Record *record = &reader->record;
    Value value;
    if (!column->count) {
        if (values_read(reader, column, written, &value) && datatype_is_text(column->type))
            g_assert_true(span_is_utf8(value.bytes));
        return;
    }
    if (record_is_null(record, written))
        return;
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Written));
    bool is_split =
        column->type.kind == TYPE_STRUCT
            ? record_split_struct(record, column, written,
                                  (Written *)g_array_set_size(members, column->count)->data)
            : record_split_collection(record, column, written, members);
    g_assert_true(!is_split || members->len % column->count == 0);
    for (guint i = 0; is_split && !*record->error && i < members->len; i++)
        read_value(reader, &column->members[i % column->count], g_array_index(members, Written, i));
}

static void check_and_clear(GError **error)
{
    if (*error)
        target_check_error(*error);
    g_clear_error(error);
}

/* The copy has no byte after it, so a read past the line's end is seen. */
static void read_line(const RecordFormat *format, const TimeFormats *times, Span line)
{
    GError *error = NULL;
    g_autofree char *copy = g_memdup2(line.at, MAX(line.length, 1));
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) made = g_string_new(NULL);
    ValueReader reader = {{format, NULL, scratch, &error, false}, times, made};
    g_autofree Written *written = g_new(Written, format->row.count);
    bool is_row = record_split_line(&reader.record, (Span){copy, line.length}, written);
    check_and_clear(&error);
    for (guint i = 0; is_row && i < format->row.count; i++) {
        read_value(&reader, &format->row.members[i], written[i]);
        check_and_clear(&error);
    }
}

void rows_read(const Declaration *declarations, size_t count, const uint8_t *data, size_t size)
{
    if (!size)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) table = declare(declarations[*data % count]);
    RecordFormat format;
    record_format_init(&format, table, &error);
    g_assert_no_error(error);
    g_autoptr(TimeFormats) times = time_formats_new(format.dialect.time_formats, &error);
    g_assert_no_error(error);
    Body *body = body_new(&format, target_file(data + 1, size - 1));
    for (int i = 0; i < MAX_BATCHES && !error && !body_is_finished(body); i++) {
        LineBatch batch;
        line_batch_init(&batch);
        if (!body_read(body, BATCH_LINES, &batch, &error))
            target_check_error(error);
        for (guint j = 0; j < batch.ends->len; j++)
            read_line(&format, times, line_batch_get(&batch, j).text);
        line_batch_clear(&batch);
    }
    body_free(body);
    record_format_clear(&format);
}
