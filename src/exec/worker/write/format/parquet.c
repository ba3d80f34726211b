/*
 * Parquet files in the types that every Hive reads, and that the engine cannot write: a timestamp
 * is an INT96, and a decimal has the fewest bytes that hold its digits.
 */
#include "base/calendar.h"
#include "base/error.h"
#include "config.h"
#include "exec/worker/scan/parquet/footer.h"
#include "exec/worker/scan/parquet/int96.h"
#include "exec/worker/write/format/chunk.h"
#include "exec/worker/write/format/encoder.h"
#include "table/iceberg/schema.h"
#include "table/properties.h"

#define CODEC_PROPERTY "parquet.compression"
/* Hive shifts the times in a file by its zone only if the name starts with parquet-mr. */
#define CREATED_BY "penstock version " PACKAGE_VERSION " (build release)"

enum { ORDER_OF_TYPE = 1 };

/* A column, or a part of one. */
typedef struct Part {
    const Cells *cells;
    Levels levels; /* of it when it is not NULL */
    struct Part *members;
    ChunkForm form; /* this and the next are a leaf's */
    Chunk *chunk;
} Part;

typedef struct {
    const FileDesign *design;
    Outfile *file;
    PageCodec codec;
    Part *columns;
    GPtrArray *leaves;
    GByteArray *schema; /* this and `groups` are the footer's lists */
    guint elements;
    GByteArray *groups;
    guint group_count;
    int64_t group_rows;
    int64_t rows;
} ParquetFile;

static bool read_codec(const Table *table, PageCodec *codec, GError **error)
{
    const char *name = properties_find_folded(table->properties, CODEC_PROPERTY);
    name = name ? name : properties_find_folded(table->serde_properties, CODEC_PROPERTY);
    return codec_find(name ? name : "snappy", codec) ||
           error_set(error, ERR_UNSUPPORTED,
                     "The table's " CODEC_PROPERTY " is %s, but only " CODEC_NAMES
                     " can be written",
                     name);
}

static bool check(const FileDesign *design, GError **error)
{
    PageCodec codec;
    return read_codec(design->table, &codec, error);
}

static Element leaf_element(DataType type)
{
    static const struct {
        Physical physical;
        Annotation annotation;
    } forms[] = {
        [TYPE_BOOLEAN] = {PHYSICAL_BOOLEAN, ANNOTATION_NONE},
        [TYPE_TINYINT] = {PHYSICAL_INT32, ANNOTATION_INT_8},
        [TYPE_SMALLINT] = {PHYSICAL_INT32, ANNOTATION_INT_16},
        [TYPE_INT] = {PHYSICAL_INT32, ANNOTATION_NONE},
        [TYPE_BIGINT] = {PHYSICAL_INT64, ANNOTATION_NONE},
        [TYPE_FLOAT] = {PHYSICAL_FLOAT, ANNOTATION_NONE},
        [TYPE_DOUBLE] = {PHYSICAL_DOUBLE, ANNOTATION_NONE},
        [TYPE_DECIMAL] = {PHYSICAL_FIXED_BYTES, ANNOTATION_DECIMAL},
        [TYPE_STRING] = {PHYSICAL_BYTES, ANNOTATION_UTF8},
        [TYPE_VARCHAR] = {PHYSICAL_BYTES, ANNOTATION_UTF8},
        [TYPE_CHAR] = {PHYSICAL_BYTES, ANNOTATION_UTF8},
        [TYPE_BINARY] = {PHYSICAL_BYTES, ANNOTATION_NONE},
        [TYPE_DATE] = {PHYSICAL_INT32, ANNOTATION_DATE},
        [TYPE_TIMESTAMP] = {PHYSICAL_INT96, ANNOTATION_NONE},
    };
    return (Element){.physical = forms[type.kind].physical,
                     .annotation = forms[type.kind].annotation,
                     .length =
                         type.kind == TYPE_DECIMAL ? (int)iceberg_decimal_bytes(type.precision) : 0,
                     .precision = type.precision,
                     .scale = type.scale};
}

static Element group_element(guint children, Annotation annotation)
{
    return (Element){
        .physical = PHYSICAL_NONE, .children = (int)children, .annotation = annotation};
}

static void add_element(ParquetFile *parquet, GPtrArray *path, Element element,
                        Repetition repetition, const char *name)
{
    element.repetition = repetition;
    element_write(parquet->schema, &element, name);
    parquet->elements++;
    g_ptr_array_add(path, (char *)name);
}

static void lay_out(ParquetFile *parquet, Part *part, GPtrArray *path, const char *name,
                    bool is_key)
{
    const Cells *cells = part->cells;
    TypeKind kind = cells->type.kind;
    guint depth = path->len;
    Element element = kind == TYPE_STRUCT  ? group_element(cells->count, ANNOTATION_NONE)
                      : kind == TYPE_ARRAY ? group_element(1, ANNOTATION_LIST)
                      : kind == TYPE_MAP   ? group_element(1, ANNOTATION_MAP)
                                           : leaf_element(cells->type);
    add_element(parquet, path, element, is_key ? REPETITION_REQUIRED : REPETITION_OPTIONAL, name);
    part->levels.defined += !is_key;
    Levels inner = part->levels;
    if (kind == TYPE_ARRAY || kind == TYPE_MAP) {
        add_element(parquet, path, group_element(cells->count, ANNOTATION_NONE),
                    REPETITION_REPEATED, kind == TYPE_MAP ? "key_value" : "list");
        inner = (Levels){inner.repeated + 1, inner.defined + 1};
    }
    part->members = g_new0(Part, cells->count);
    for (guint i = 0; i < cells->count; i++) {
        part->members[i] = (Part){.cells = &cells->members[i], .levels = inner};
        const char *member = kind == TYPE_STRUCT  ? cells->members[i].name
                             : kind == TYPE_ARRAY ? "element"
                             : i                  ? "value"
                                                  : "key";
        lay_out(parquet, &part->members[i], path, member, kind == TYPE_MAP && !i);
    }
    if (!cells->count) {
        part->form = (ChunkForm){element.physical, part->levels, parquet->codec,
                                 g_ptr_array_copy(path, NULL, NULL)};
        part->chunk = chunk_new(&part->form);
        g_ptr_array_add(parquet->leaves, part);
    }
    g_ptr_array_set_size(path, (int)depth);
}

static void free_parts(Part *parts, guint count)
{
    for (guint i = 0; i < count; i++) {
        free_parts(parts[i].members, parts[i].cells->count);
        g_clear_pointer(&parts[i].chunk, chunk_free);
        g_clear_pointer(&parts[i].form.path, g_ptr_array_unref);
    }
    g_free(parts);
}

static void free_parquet(void *state)
{
    ParquetFile *parquet = state;
    free_parts(parquet->columns, parquet->design->columns);
    g_ptr_array_unref(parquet->leaves);
    g_byte_array_unref(parquet->schema);
    g_byte_array_unref(parquet->groups);
    g_free(parquet);
}

static void *begin(const FileDesign *design, Outfile *file, GError **error)
{
    ParquetFile made = {.design = design, .file = file};
    if (!read_codec(design->table, &made.codec, error) ||
        !outfile_write(file, FOOTER_MAGIC, strlen(FOOTER_MAGIC), error))
        return NULL;
    ParquetFile *parquet = g_memdup2(&made, sizeof made);
    parquet->columns = g_new0(Part, design->columns);
    parquet->leaves = g_ptr_array_new();
    parquet->schema = g_byte_array_new();
    parquet->groups = g_byte_array_new();
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    add_element(parquet, path, group_element(design->columns, ANNOTATION_NONE), REPETITION_REQUIRED,
                "hive_schema");
    g_ptr_array_set_size(path, 0);
    for (guint i = 0; i < design->columns; i++) {
        Part *column = &parquet->columns[i];
        column->cells = &design->row->members[i];
        lay_out(parquet, column, path, column->cells->name, false);
    }
    return parquet;
}

static void put_little_endian(uint8_t *bytes, uint64_t number, size_t length)
{
    for (size_t i = 0; i < length; i++)
        bytes[i] = (uint8_t)(number >> 8 * i);
}

static bool add_leaf(const Part *part, idx_t row, uint32_t repeated, GError **error)
{
    const Cells *cells = part->cells;
    uint8_t bytes[sizeof(__int128)];
    Bytes value = {bytes, 0};
    __int128 rank = 0;
    switch (part->form.physical) {
    case PHYSICAL_BYTES: {
        Span text = cells_bytes(cells, row);
        value = (Bytes){(const uint8_t *)text.at, text.length};
        break;
    }
    case PHYSICAL_FLOAT:
    case PHYSICAL_DOUBLE:
        value.length = cells->type.kind == TYPE_FLOAT ? sizeof(float) : sizeof(double);
        value.data = (const uint8_t *)cells->values + row * value.length;
        break;
    case PHYSICAL_FIXED_BYTES:
        rank = cells_units(cells, row);
        value.length = iceberg_decimal_bytes(cells->type.precision);
        for (size_t i = 0; i < value.length; i++)
            bytes[value.length - 1 - i] = (uint8_t)(rank >> 8 * i);
        break;
    case PHYSICAL_INT96: {
        if (!cells_check_calendar(cells, row, error))
            return false;
        int64_t micros = cells_integer(cells, row);
        int64_t day = calendar_date_of(micros);
        put_little_endian(bytes, (uint64_t)(micros - day * G_TIME_SPAN_DAY) * NANOS_PER_MICRO, 8);
        put_little_endian(bytes + 8, (uint64_t)(day + JULIAN_DAY_OF_1970), 4);
        value.length = INT96_BYTES;
        break;
    }
    default:
        rank = cells_integer(cells, row);
        value.length = part->form.physical == PHYSICAL_INT64   ? 8
                       : part->form.physical == PHYSICAL_INT32 ? 4
                                                               : 1;
        put_little_endian(bytes, (uint64_t)rank, value.length);
    }
    chunk_add(part->chunk, repeated, value, rank);
    return true;
}

static void add_nulls(const Part *part, Levels levels)
{
    if (part->chunk)
        chunk_add_null(part->chunk, levels);
    for (guint i = 0; i < part->cells->count; i++)
        add_nulls(&part->members[i], levels);
}

static bool add_value(const Part *part, idx_t row, uint32_t repeated, GError **error)
{
    const Cells *cells = part->cells;
    if (cells_is_null(cells, row)) {
        add_nulls(part, (Levels){repeated, part->levels.defined - 1});
        return true;
    }
    if (part->chunk)
        return add_leaf(part, row, repeated, error);
    duckdb_list_entry entries =
        cells->type.kind == TYPE_STRUCT ? (duckdb_list_entry){row, 1} : cells_entries(cells, row);
    if (!entries.length)
        add_nulls(part, (Levels){repeated, part->levels.defined});
    for (idx_t entry = 0; entry < entries.length; entry++)
        for (guint i = 0; i < cells->count; i++)
            if (!add_value(&part->members[i], entries.offset + entry,
                           entry ? part->levels.repeated + 1 : repeated, error))
                return false;
    return true;
}

static bool end_group(ParquetFile *parquet, GError **error)
{
    if (!parquet->group_rows)
        return true;
    GByteArray *out = parquet->groups;
    int64_t plain_bytes = 0;
    compact_put_structs(out, GROUP_CHUNKS, parquet->leaves->len);
    for (guint i = 0; i < parquet->leaves->len; i++) {
        Part *leaf = parquet->leaves->pdata[i];
        const GByteArray *bytes =
            chunk_finish(leaf->chunk, parquet->file->bytes, out, &plain_bytes);
        if (!bytes)
            return error_set(error, ERR_INTERNAL, "A page could not be compressed");
        if (!outfile_write(parquet->file, bytes->data, bytes->len, error))
            return false;
        chunk_free(leaf->chunk);
        leaf->chunk = chunk_new(&leaf->form);
    }
    compact_put_i64(out, GROUP_PLAIN_BYTES, plain_bytes);
    compact_put_i64(out, GROUP_ROWS, parquet->group_rows);
    compact_put_stop(out);
    parquet->group_count++;
    parquet->rows += parquet->group_rows;
    parquet->group_rows = 0;
    return true;
}

static bool add(void *state, idx_t first, idx_t end, GError **error)
{
    ParquetFile *parquet = state;
    for (guint i = 0; i < parquet->design->columns; i++)
        for (idx_t row = first; row < end; row++)
            if (!add_value(&parquet->columns[i], row, 0, error))
                return false;
    parquet->group_rows += (int64_t)(end - first);
    size_t held = 0;
    for (guint i = 0; i < parquet->leaves->len; i++)
        held += chunk_bytes(((Part *)parquet->leaves->pdata[i])->chunk);
    return (int64_t)held < parquet->design->buffer_bytes || end_group(parquet, error);
}

/* With these, later Hives take the times and dates as they stand. */
static void put_marks(GByteArray *out)
{
    static const char *const marks[][2] = {{"writer.time.zone", "UTC"},
                                           {"writer.date.proleptic", "true"},
                                           {"writer.zone.conversion.legacy", "false"}};
    compact_put_structs(out, FILE_PAIRS, G_N_ELEMENTS(marks));
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++) {
        compact_put_text(out, PAIR_KEY, marks[i][0]);
        compact_put_text(out, PAIR_VALUE, marks[i][1]);
        compact_put_stop(out);
    }
}

static bool finish(void *state, GError **error)
{
    ParquetFile *parquet = state;
    if (!end_group(parquet, error))
        return false;
    g_autoptr(GByteArray) out = g_byte_array_new();
    compact_put_i32(out, FILE_VERSION, 1);
    compact_put_structs(out, FILE_SCHEMA, parquet->elements);
    g_byte_array_append(out, parquet->schema->data, parquet->schema->len);
    compact_put_i64(out, FILE_ROWS, parquet->rows);
    compact_put_structs(out, FILE_ROW_GROUPS, parquet->group_count);
    g_byte_array_append(out, parquet->groups->data, parquet->groups->len);
    put_marks(out);
    compact_put_text(out, FILE_CREATED_BY, CREATED_BY);
    compact_put_structs(out, FILE_COLUMN_ORDERS, parquet->leaves->len);
    for (guint i = 0; i < parquet->leaves->len; i++) {
        compact_put_field(out, ORDER_OF_TYPE, COMPACT_STRUCT);
        compact_put_stop(out);
        compact_put_stop(out);
    }
    compact_put_stop(out);
    uint8_t length[4];
    put_little_endian(length, out->len, sizeof length);
    g_byte_array_append(out, length, sizeof length);
    g_byte_array_append(out, (const guint8 *)FOOTER_MAGIC, strlen(FOOTER_MAGIC));
    return outfile_write(parquet->file, out->data, out->len, error);
}

const Encoder parquet_encoder = {".parquet", check, begin, add, finish, free_parquet};
