#include "exec/worker/scan/text/chunk.h"

#include "base/error.h"
#include "exec/worker/scan/text/values.h"

/* The engine keeps a decimal's units in the narrowest integer that holds its digits. */
#define SMALLINT_DIGITS 4
#define INT_DIGITS 9
#define BIGINT_DIGITS 18

static const duckdb_type plain_types[] = {
    [TYPE_BOOLEAN] = DUCKDB_TYPE_BOOLEAN,     [TYPE_TINYINT] = DUCKDB_TYPE_TINYINT,
    [TYPE_SMALLINT] = DUCKDB_TYPE_SMALLINT,   [TYPE_INT] = DUCKDB_TYPE_INTEGER,
    [TYPE_BIGINT] = DUCKDB_TYPE_BIGINT,       [TYPE_FLOAT] = DUCKDB_TYPE_FLOAT,
    [TYPE_DOUBLE] = DUCKDB_TYPE_DOUBLE,       [TYPE_STRING] = DUCKDB_TYPE_VARCHAR,
    [TYPE_VARCHAR] = DUCKDB_TYPE_VARCHAR,     [TYPE_CHAR] = DUCKDB_TYPE_VARCHAR,
    [TYPE_BINARY] = DUCKDB_TYPE_BLOB,         [TYPE_DATE] = DUCKDB_TYPE_DATE,
    [TYPE_TIMESTAMP] = DUCKDB_TYPE_TIMESTAMP,
};

static void destroy_type(void *data)
{
    duckdb_logical_type type = data;
    duckdb_destroy_logical_type(&type);
}

static duckdb_logical_type type_of(const RecordColumn *column)
{
    if (column->type.kind == TYPE_DECIMAL)
        return duckdb_create_decimal_type((uint8_t)column->type.precision,
                                          (uint8_t)column->type.scale);
    if (!column->count)
        return duckdb_create_logical_type(plain_types[column->type.kind]);
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func(destroy_type);
    g_autofree const char **names = g_new(const char *, column->count);
    for (guint i = 0; i < column->count; i++) {
        g_ptr_array_add(types, type_of(&column->members[i]));
        names[i] = column->members[i].name;
    }
    if (column->type.kind == TYPE_STRUCT)
        return duckdb_create_struct_type((duckdb_logical_type *)types->pdata, names, types->len);
    return column->type.kind == TYPE_MAP ? duckdb_create_map_type(types->pdata[0], types->pdata[1])
                                         : duckdb_create_list_type(types->pdata[0]);
}

static bool is_fault(const TextSource *source, guint output)
{
    return output > source->format.row.count && output < chunk_last_output(source);
}

duckdb_logical_type chunk_output_type(const TextSource *source, guint output)
{
    if (output == FILE_INDEX_OUTPUT || output == chunk_last_output(source))
        return duckdb_create_logical_type(DUCKDB_TYPE_BIGINT);
    return is_fault(source, output) ? duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)
                                    : type_of(&source->format.row.members[output - 1]);
}

static duckdb_type storage_of(DataType type)
{
    if (type.kind != TYPE_DECIMAL)
        return plain_types[type.kind];
    return type.precision <= SMALLINT_DIGITS ? DUCKDB_TYPE_SMALLINT
           : type.precision <= INT_DIGITS    ? DUCKDB_TYPE_INTEGER
           : type.precision <= BIGINT_DIGITS ? DUCKDB_TYPE_BIGINT
                                             : DUCKDB_TYPE_HUGEINT;
}

static void put_plain(duckdb_vector vector, idx_t row, DataType type, const Value *value)
{
    void *cells = duckdb_vector_get_data(vector);
    switch (storage_of(type)) {
    case DUCKDB_TYPE_BOOLEAN:
    case DUCKDB_TYPE_TINYINT:
        ((int8_t *)cells)[row] = (int8_t)value->whole;
        break;
    case DUCKDB_TYPE_SMALLINT:
        ((int16_t *)cells)[row] = (int16_t)value->whole;
        break;
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_DATE:
        ((int32_t *)cells)[row] = (int32_t)value->whole;
        break;
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_TIMESTAMP:
        ((int64_t *)cells)[row] = (int64_t)value->whole;
        break;
    case DUCKDB_TYPE_HUGEINT:
        ((duckdb_hugeint *)cells)[row] =
            (duckdb_hugeint){(uint64_t)value->whole, (int64_t)(value->whole >> 64)};
        break;
    case DUCKDB_TYPE_FLOAT:
        ((float *)cells)[row] = (float)value->real;
        break;
    case DUCKDB_TYPE_DOUBLE:
        ((double *)cells)[row] = value->real;
        break;
    default:
        duckdb_vector_assign_string_element_len(vector, row, value->bytes.at, value->bytes.length);
    }
}

/* The engine needs the fields of a NULL struct to be NULL too. */
static void put_null(duckdb_vector vector, idx_t row, const RecordColumn *column)
{
    duckdb_vector_ensure_validity_writable(vector);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
    if (column->type.kind == TYPE_STRUCT)
        for (guint i = 0; i < column->count; i++)
            put_null(duckdb_struct_vector_get_child(vector, i), row, &column->members[i]);
    else if (column->count)
        ((duckdb_list_entry *)duckdb_vector_get_data(vector))[row] = (duckdb_list_entry){0};
}

static bool has_failed(const ValueReader *reader)
{
    return *reader->record.error != NULL;
}

/* Equal for the keys that are the same once read, such as 1 and 01. NULL for a NULL key. */
static GBytes *identify_key(const ValueReader *reader, const RecordColumn *key, Written written)
{
    Value value;
    if (!values_read(reader, key, written, &value))
        return NULL;
    if (datatype_is_real(key->type))
        return g_bytes_new(&(double){value.real + 0.0}, sizeof(double));
    return value.bytes.at ? g_bytes_new(value.bytes.at, value.bytes.length)
                          : g_bytes_new(&value.whole, sizeof value.whole);
}

/* Hive drops an entry that has no key. Of equal keys, text keeps the first value and JSON the last.
 */
static void keep_distinct_keys(const ValueReader *reader, const RecordColumn *map, GArray *members)
{
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    Written *entries = (Written *)members->data;
    guint kept = 0;
    for (guint i = 0; i < members->len && !has_failed(reader); i += 2) {
        g_autoptr(GBytes) key = identify_key(reader, map->members, entries[i]);
        Written *earlier = key ? g_hash_table_lookup(seen, key) : NULL;
        if (earlier && reader->record.format->table->format == FORMAT_JSON)
            earlier[1] = entries[i + 1];
        if (!key || earlier)
            continue;
        g_hash_table_insert(seen, g_steal_pointer(&key), &entries[kept]);
        entries[kept++] = entries[i];
        entries[kept++] = entries[i + 1];
    }
    g_array_set_size(members, kept);
}

static void put(const ValueReader *reader, duckdb_vector vector, idx_t row,
                const RecordColumn *column, Written written);

static void put_struct(const ValueReader *reader, duckdb_vector vector, idx_t row,
                       const RecordColumn *column, Written written)
{
    g_autofree Written *fields = g_new(Written, column->count);
    if (!record_split_struct(&reader->record, column, written, fields)) {
        put_null(vector, row, column);
        return;
    }
    for (guint i = 0; i < column->count; i++)
        put(reader, duckdb_struct_vector_get_child(vector, i), row, &column->members[i], fields[i]);
}

/* A map is a list of structs, each of a key and a value. */
static void put_collection(const ValueReader *reader, duckdb_vector vector, idx_t row,
                           const RecordColumn *column, Written written)
{
    bool is_map = column->type.kind == TYPE_MAP;
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Written));
    if (!record_split_collection(&reader->record, column, written, members)) {
        put_null(vector, row, column);
        return;
    }
    if (is_map)
        keep_distinct_keys(reader, column, members);
    duckdb_list_entry list = {duckdb_list_vector_get_size(vector), members->len / column->count};
    ((duckdb_list_entry *)duckdb_vector_get_data(vector))[row] = list;
    duckdb_list_vector_reserve(vector, list.offset + list.length);
    duckdb_list_vector_set_size(vector, list.offset + list.length);
    duckdb_vector elements = duckdb_list_vector_get_child(vector);
    for (guint i = 0; i < members->len; i++) {
        guint part = i % column->count;
        put(reader, is_map ? duckdb_struct_vector_get_child(elements, part) : elements,
            list.offset + i / column->count, &column->members[part],
            g_array_index(members, Written, i));
    }
}

/* After a fault the rest of a value is NULL, so that the engine meets no cell that was not set. */
static void put(const ValueReader *reader, duckdb_vector vector, idx_t row,
                const RecordColumn *column, Written written)
{
    Value value;
    if (has_failed(reader) || (column->count ? record_is_null(&reader->record, written)
                                             : !values_read(reader, column, written, &value)))
        put_null(vector, row, column);
    else if (!column->count)
        put_plain(vector, row, column->type, &value);
    else if (column->type.kind == TYPE_STRUCT)
        put_struct(reader, vector, row, column, written);
    else
        put_collection(reader, vector, row, column, written);
}

static duckdb_data_chunk empty_chunk(const TextSource *source, const GArray *outputs)
{
    g_autoptr(GPtrArray) types = g_ptr_array_new_with_free_func(destroy_type);
    for (guint i = 0; i < outputs->len; i++)
        g_ptr_array_add(types, chunk_output_type(source, g_array_index(outputs, guint, i)));
    return duckdb_create_data_chunk((duckdb_logical_type *)types->pdata, types->len);
}

/* Where an output that is not a fault goes. */
typedef struct {
    guint output;
    duckdb_vector values;
    duckdb_vector faults; /* NULL if the query does not take them */
} Target;

static GArray *find_targets(const TextSource *source, const GArray *outputs,
                            duckdb_data_chunk chunk)
{
    guint columns = source->format.row.count;
    g_autofree duckdb_vector *vectors = g_new0(duckdb_vector, chunk_last_output(source) + 1);
    for (guint i = 0; i < outputs->len; i++) {
        guint output = g_array_index(outputs, guint, i);
        vectors[output] = duckdb_data_chunk_get_vector(chunk, i);
        if (!is_fault(source, output))
            continue;
        duckdb_vector_ensure_validity_writable(vectors[output]);
        memset(duckdb_vector_get_validity(vectors[output]), 0, duckdb_vector_size() / CHAR_BIT);
    }
    GArray *targets = g_array_new(FALSE, FALSE, sizeof(Target));
    for (guint i = 0; i < outputs->len; i++) {
        Target target = {.output = g_array_index(outputs, guint, i),
                         .values = duckdb_data_chunk_get_vector(chunk, i)};
        if (is_fault(source, target.output))
            continue;
        if (target.output != FILE_INDEX_OUTPUT && target.output <= columns)
            target.faults = vectors[chunk_fault_output(source, target.output)];
        g_array_append_val(targets, target);
    }
    return targets;
}

static void put_fault(duckdb_vector faults, idx_t row, const char *path, Line line, GError **error)
{
    lines_blame(path, line.number, error);
    duckdb_validity_set_row_valid(duckdb_vector_get_validity(faults), row);
    duckdb_vector_assign_string_element(faults, row, (*error)->message);
    g_clear_error(error);
}

static void put_offset(duckdb_vector offsets, idx_t row, Line line, GError **error)
{
    ((int64_t *)duckdb_vector_get_data(offsets))[row] = line.offset;
    if (line.offset < 0)
        error_set(error, ERR_UNSUPPORTED,
                  "BLOCK__OFFSET__INSIDE__FILE is not supported on a file that is compressed, or "
                  "not in UTF-8");
}

duckdb_data_chunk chunk_of_lines(const TextSource *source, const GArray *outputs, guint file,
                                 const LineBatch *lines, GError **error)
{
    const RecordColumn *columns = source->format.row.members;
    const char *path = source->paths->pdata[file];
    g_autoptr(GString) scratch = g_string_new(NULL);
    g_autoptr(GString) made = g_string_new(NULL);
    bool is_only_counted =
        outputs->len == 1 && g_array_index(outputs, guint, 0) == FILE_INDEX_OUTPUT;
    ValueReader reader = {
        {&source->format, NULL, scratch, error, is_only_counted}, source->times, made};
    g_autofree Written *written = g_new(Written, source->format.row.count);
    g_auto(duckdb_data_chunk) chunk = empty_chunk(source, outputs);
    g_autoptr(GArray) targets = find_targets(source, outputs, chunk);
    idx_t rows = 0;
    for (guint i = 0; i < lines->ends->len; i++) {
        Line line = line_batch_get(lines, i);
        bool is_row = record_split_line(&reader.record, line.text, written);
        for (guint j = 0; is_row && !*error && j < targets->len; j++) {
            Target target = g_array_index(targets, Target, j);
            if (target.output == FILE_INDEX_OUTPUT)
                ((int64_t *)duckdb_vector_get_data(target.values))[rows] = file;
            else if (target.output == chunk_last_output(source))
                put_offset(target.values, rows, line, error);
            else
                put(&reader, target.values, rows, &columns[target.output - 1],
                    written[target.output - 1]);
            if (*error && target.faults)
                put_fault(target.faults, rows, path, line, error);
        }
        if (*error) {
            lines_blame(path, line.number, error);
            return NULL;
        }
        rows += is_row;
    }
    duckdb_data_chunk_set_size(chunk, rows);
    return g_steal_pointer(&chunk);
}
