#include "exec/worker/scan/parquet/footer.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/scan/parquet/statistics.h"

#define MAGIC_BYTES 4
#define MAX_FOOTER_BYTES (512 * MIB)
#define ORDER_OF_TYPE 1
#define UNREADABLE "cannot be read: "

FileReader *footer_open_file(const char *path, GError **error)
{
    FileReader *reader = file_open(path, error);
    if (!reader)
        g_prefix_error(error, UNREADABLE);
    return reader;
}

bool footer_read_at(const FileReader *reader, void *buffer, size_t length, int64_t offset,
                    GError **error)
{
    int64_t got = file_read(reader, buffer, length, offset, error);
    if (got == (int64_t)length)
        return true;
    if (got >= 0)
        error_set(error, ERR_STORAGE, "it was cut short");
    g_prefix_error(error, UNREADABLE);
    return false;
}

/* 0 after a failure. */
static uint32_t read_length(const FileReader *reader, int64_t size, GError **error)
{
    struct {
        uint32_t length;
        char magic[MAGIC_BYTES];
    } trailer = {0};
    int64_t room = size - FOOTER_TRAILER_BYTES - MAGIC_BYTES;
    if (room > 0 &&
        !footer_read_at(reader, &trailer, sizeof trailer, size - FOOTER_TRAILER_BYTES, error))
        return 0;
    uint32_t length = GUINT32_FROM_LE(trailer.length);
    if (memcmp(trailer.magic, "PARE", MAGIC_BYTES) == 0)
        return error_set(error, ERR_UNSUPPORTED, "is encrypted");
    if (memcmp(trailer.magic, FOOTER_MAGIC, MAGIC_BYTES) != 0)
        return error_set(error, ERR_DATA, "is not a Parquet file, or is cut short");
    if (!length || length > room)
        return error_set(error, ERR_DATA, "has a Parquet footer of a wrong length");
    if (length > MAX_FOOTER_BYTES)
        return error_set(error, ERR_LIMIT, "has a Parquet footer of over %dMB",
                         (int)(MAX_FOOTER_BYTES / MIB));
    return length;
}

GBytes *footer_load(const FileReader *reader, GError **error)
{
    int64_t size = file_info(reader)->bytes;
    uint32_t length = read_length(reader, size, error);
    if (!length)
        return NULL;
    g_autofree void *bytes = g_try_malloc(length);
    if (!bytes) {
        error_set(error, ERR_LIMIT, "has a Parquet footer that does not fit in memory");
        return NULL;
    }
    return footer_read_at(reader, bytes, length, size - FOOTER_TRAILER_BYTES - length, error)
               ? g_bytes_new_take(g_steal_pointer(&bytes), length)
               : NULL;
}

/* Gives the offset of the chunk. Some writers put 0 for that of a dictionary that it lacks. */
static int64_t read_details(Compact *in, const Writer *writer, ParquetField *leaf)
{
    Statistics statistics = {0};
    int64_t values = 0, first_page = 0, dictionary = 0;
    for (CompactField field = {0}; compact_next(in, &field);) {
        leaf->has_bloom_filter |= field.id == DETAILS_BLOOM_FILTER;
        if (compact_is(field, DETAILS_VALUES, COMPACT_I64))
            values = compact_integer(in);
        else if (compact_is(field, DETAILS_FIRST_PAGE, COMPACT_I64))
            first_page = compact_integer(in);
        else if (compact_is(field, DETAILS_DICTIONARY, COMPACT_I64))
            dictionary = compact_integer(in);
        else if (compact_is(field, DETAILS_STATISTICS, COMPACT_STRUCT))
            statistics = statistics_read(in);
        else
            compact_skip(in, field);
    }
    statistics_judge(&statistics, values, writer, leaf);
    return dictionary >= MAGIC_BYTES ? dictionary : first_page;
}

static void read_chunks(Compact *in, Footer *footer, GArray *chunks)
{
    const GPtrArray *leaves = footer->schema.leaves;
    in->failed |= compact_structs(in) != leaves->len;
    for (guint i = 0; i < leaves->len && !in->failed; i++)
        for (CompactField field = {0}; compact_next(in, &field);) {
            if (compact_is(field, CHUNK_DETAILS, COMPACT_STRUCT)) {
                int64_t offset = read_details(in, &footer->writer, leaves->pdata[i]);
                g_array_append_val(chunks, offset);
            } else {
                compact_skip(in, field);
            }
        }
}

/* Some writers leave the file's own count of rows at 0. */
static bool read_row_groups(Compact in, Footer *footer, GArray *chunks)
{
    for (size_t count = compact_structs(&in); count && !in.failed; count--)
        for (CompactField field = {0}; compact_next(&in, &field);) {
            if (compact_is(field, GROUP_CHUNKS, COMPACT_LIST)) {
                read_chunks(&in, footer, chunks);
            } else if (compact_is(field, GROUP_ROWS, COMPACT_I64)) {
                int64_t rows = compact_integer(&in);
                in.failed |= rows < 0 || __builtin_add_overflow(footer->rows, rows, &footer->rows);
            } else {
                compact_skip(&in, field);
            }
        }
    return !in.failed;
}

static void read_column_orders(Compact in, const GPtrArray *leaves)
{
    size_t count = compact_structs(&in);
    for (guint i = 0; i < count && i < leaves->len; i++)
        ((ParquetField *)leaves->pdata[i])->has_bad_statistics |=
            compact_choice(&in) != ORDER_OF_TYPE;
}

Footer *footer_parse(GBytes *bytes, GArray *chunks, GError **error)
{
    const uint8_t *start = g_bytes_get_data(bytes, NULL);
    Compact in = {start, start + g_bytes_get_size(bytes), false};
    Compact lists[FILE_COLUMN_ORDERS + 1] = {0};
    CompactBytes created_by = {0};
    for (CompactField field = {0}; compact_next(&in, &field);) {
        if (field.type == COMPACT_LIST && field.id > 0 && field.id <= FILE_COLUMN_ORDERS)
            lists[field.id] = in;
        if (compact_is(field, FILE_CREATED_BY, COMPACT_BINARY))
            created_by = compact_bytes(&in);
        else
            compact_skip(&in, field);
    }
    g_autoptr(Footer) footer = g_new0(Footer, 1);
    if (!in.failed) {
        if (!schema_read(&lists[FILE_SCHEMA], &footer->schema, error))
            return NULL;
        footer->writer =
            writer_identify(created_by, lists[FILE_PAIRS], footer->schema.root->stored.name);
        read_column_orders(lists[FILE_COLUMN_ORDERS], footer->schema.leaves);
        if (read_row_groups(lists[FILE_ROW_GROUPS], footer, chunks))
            return g_steal_pointer(&footer);
    }
    error_set(error, ERR_DATA, "has a damaged Parquet footer");
    return NULL;
}

void footer_free(Footer *footer)
{
    schema_clear(&footer->schema);
    g_free(footer);
}

static void describe(GString *out, const int *numbers, size_t bytes, const char *name)
{
    g_string_append_len(out, (const char *)numbers, (gssize)bytes);
    g_string_append_c(g_string_append(out, name), '\0');
}

static void describe_field(GString *out, const ParquetField *field)
{
    const Element *element = &field->element;
    const int numbers[] = {field->stored.type.kind, (int)field->stored.children->len,
                           element->physical,       element->annotation,
                           element->length,         element->precision,
                           element->scale,          element->id,
                           element->is_instant,     field->has_bad_statistics,
                           field->may_be_old,       field->has_bloom_filter,
                           field->may_be_absurd};
    describe(out, numbers, sizeof numbers, field->stored.name);
    for (guint i = 0; i < field->stored.children->len; i++)
        describe_field(out, parquet_child(field, i));
}

GBytes *footer_describe(const Footer *footer)
{
    const Writer *writer = &footer->writer;
    const int numbers[] = {writer->kind,
                           writer->int96_is_instant,
                           writer->julian_dates,
                           writer->julian_int96,
                           writer->julian_int64,
                           writer->has_old_zones,
                           writer->bounds_hide_nan,
                           footer->schema.is_unusual};
    GString *out = g_string_new(NULL);
    describe(out, numbers, sizeof numbers, writer->zone);
    describe_field(out, footer->schema.root);
    return g_string_free_to_bytes(out);
}
