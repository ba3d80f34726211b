#include "exec/worker/scan/parquet/projection.h"

#include "exec/worker/scan/parquet/conversion.h"
#include "exec/worker/scan/parquet/files.h"
#include "exec/worker/scan/parquet/moments.h"
#include "exec/worker/scan/stored/reshape.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/print/type.h"

static bool has_binary(DataType type)
{
    g_autoptr(GPtrArray) members = datatype_members(type);
    for (guint i = 0; i < members->len; i++)
        if (has_binary(((Column *)members->pdata[i])->type))
            return true;
    return type.kind == TYPE_BINARY;
}

/* Impala writes strings without marking them as text. */
static bool takes_bytes_for_text(const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const Wanted *column = &g_array_index(columns, Wanted, i);
        if (column->field || has_binary(column->type))
            return false;
    }
    return !parquet_files_text_is_bytes();
}

/* `type` is that of `source` in the engine. */
static RawColumn raw_column(const Conversion *conversion, const StoredField *stored, Wanted column,
                            const char *source, const char *type)
{
    RawColumn raw = {.source = g_strdup(source),
                     .is_cut = !column.field && datatype_is_text(column.type) &&
                               column.type.precision && g_str_equal(type, "VARCHAR")};
    if (!stored)
        return raw;
    bool loses_nothing = leaf_casts_exactly(stored, column.type) ||
                         (stored->type.kind == TYPE_FLOAT && column.type.kind == TYPE_DOUBLE);
    if (loses_nothing && !g_str_equal(type, print_type(conversion->build, column.type)))
        raw.number_type = g_strdup(type);
    const ParquetField *leaf = (const ParquetField *)stored;
    const Writer *writer = ((const ParquetConversion *)conversion)->writer;
    bool is_time = column.type.kind == TYPE_TIMESTAMP && stored->type.kind == TYPE_TIMESTAMP &&
                   leaf->element.physical == PHYSICAL_INT64 &&
                   (column.field || !moments_may_be_julian(leaf, writer));
    bool is_instant =
        column.field ? column.field->type.kind == ICEBERG_TIMESTAMPTZ : leaf->element.is_instant;
    raw.is_nanos = is_time && leaf->element.annotation == ANNOTATION_TIMESTAMP_NANOS;
    raw.is_zoned = is_time && is_instant && zones_session() != zone_utc();
    return raw;
}

static void raw_column_clear(void *raw)
{
    g_free(((RawColumn *)raw)->source);
    g_free(((RawColumn *)raw)->number_type);
}

static void add_value(Projection *projection, const char *value, RawColumn raw)
{
    g_ptr_array_add(projection->values, g_strdup(value));
    g_array_append_val(projection->sources, raw);
}

static void add_as_stored(Projection *projection, const Conversion *conversion,
                          const StoredField *stored, Wanted column)
{
    Build *build = conversion->build;
    const char *source = build_text(build, "scan.%s", reshape_quote(build, stored->alias, '"'));
    add_value(
        projection, reshape_value(conversion, stored, column, source),
        raw_column(conversion, stored, column, source, reshape_engine_type(conversion, stored)));
}

/*
 * Given a schema, the engine converts each filter's constant to a file's type, and may round it. So
 * the schema has the files' own types wherever that could happen. A column that is missing, and so
 * NULL, is named all the same, which lets its file share a scan with those that have it.
 */
static void add_to_schema(Projection *projection, const Conversion *conversion,
                          const StoredField *stored, Wanted column, GString *schema)
{
    Build *build = conversion->build;
    bool is_plain = !stored || leaf_casts_exactly(stored, column.type);
    const char *type =
        is_plain ? print_type(build, column.type) : reshape_engine_type(conversion, stored);
    const char *key = build_keep(build, g_ascii_strdown(stored ? stored->alias : column.name, -1));
    const char *source = build_text(build, "scan.c%u", projection->values->len);
    g_string_append_printf(schema, "%s: {name: 'c%u', type: %s, default_value: NULL},",
                           reshape_quote(build, key, '\''), projection->values->len,
                           reshape_quote(build, type, '\''));
    add_value(projection,
              is_plain ? leaf_cut(conversion, column, source)
                       : reshape_value(conversion, stored, column, source),
              raw_column(conversion, stored, column, source, type));
}

static bool has_reals(const Footer *footer)
{
    for (guint i = 0; i < footer->schema.leaves->len; i++)
        if (datatype_is_real(((StoredField *)footer->schema.leaves->pdata[i])->type))
            return true;
    return false;
}

Projection *parquet_project(const StoredFile *file, const GArray *columns,
                            const ReadOptions *options G_GNUC_UNUSED, bool is_lone, GError **error)
{
    const Footer *footer = file->layout;
    g_auto(Build) build;
    build_init(&build, (SessionFacts){0}, CONVERSION_MAX_SQL_BYTES, error);
    ParquetConversion parquet = parquet_conversion(
        &build, &footer->writer, parquet_files_text_is_bytes(), takes_bytes_for_text(columns));
    Conversion *conversion = &parquet.conversion;
    g_autoptr(Projection) projection = projection_new(sizeof(RawColumn));
    g_array_set_clear_func(projection->sources, raw_column_clear);
    g_autoptr(GString) schema = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        Wanted column = g_array_index(columns, Wanted, i);
        const StoredField *stored = wanted_find(column, file->root);
        conversion->column = column.name;
        projection->shares_a_column |= stored != NULL;
        if (!stored && (is_lone || column.field || datatype_is_nested(column.type)))
            add_value(projection, NULL, (RawColumn){0});
        else if (is_lone)
            add_as_stored(projection, conversion, stored, column);
        else
            add_to_schema(projection, conversion, stored, column, schema);
    }
    projection->options = g_strconcat(
        parquet.bytes_are_text ? ", binary_as_string = true" : "",
        footer->writer.bounds_hide_nan && has_reals(footer) ? ", can_have_nan = true" : "",
        schema->len ? ", schema = MAP {" : "", schema->str, schema->len ? "}" : "", NULL);
    return build_check(&build) ? g_steal_pointer(&projection) : NULL;
}
