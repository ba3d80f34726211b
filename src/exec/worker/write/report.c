#include "exec/worker/write/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/shared/scan.h"
#include "exec/worker/udf/functions.h"
#include "table/iceberg/datafile.h"
#include "table/iceberg/metrics.h"

enum { REPORT_PATH, REPORT_ROWS, REPORT_BYTES, REPORT_FOOTER_BYTES, REPORT_COLUMNS };

#define UTC_SUFFIX "+00"

/* The primitive fields, which are the columns of a Parquet file. */
typedef struct {
    GPtrArray *in_order;
    GHashTable *by_name; /* those with one value in each row, as the report names them: "a"."b" */
    GHashTable *metrics;
} Leaves;

static int mode_of(const Leaves *leaves, const IcebergField *field)
{
    void *mode = GINT_TO_POINTER(METRICS_USUAL);
    g_hash_table_lookup_extended(leaves->metrics, GINT_TO_POINTER(field->id), NULL, &mode);
    return GPOINTER_TO_INT(mode);
}

/* One row's entries in a vector of maps whose keys are text. */
typedef struct {
    duckdb_list_entry span;
    const duckdb_string_t *keys;
    duckdb_vector values;
} Map;

static Map map_at(duckdb_vector maps, idx_t row)
{
    duckdb_vector entries = duckdb_list_vector_get_child(maps);
    return (Map){((duckdb_list_entry *)duckdb_vector_get_data(maps))[row],
                 duckdb_vector_get_data(duckdb_struct_vector_get_child(entries, 0)),
                 duckdb_struct_vector_get_child(entries, 1)};
}

static char *copy_text(const duckdb_string_t *string)
{
    UdfText text = udf_text_of(string);
    return g_strndup(text.at, text.length);
}

/* A copy of the text under a key, or NULL. */
static GString *figure(Map figures, const char *key)
{
    const duckdb_string_t *values = duckdb_vector_get_data(figures.values);
    for (idx_t i = figures.span.offset; i < figures.span.offset + figures.span.length; i++)
        if (udf_text_is(udf_text_of(&figures.keys[i]), key, strlen(key))) {
            UdfText text = udf_text_of(&values[i]);
            return g_string_new_len(text.at, (gssize)text.length);
        }
    return NULL;
}

static int64_t count_of(Map figures, const char *key)
{
    g_autoptr(GString) text = figure(figures, key);
    return text ? g_ascii_strtoll(text->str, NULL, 10) : ICEBERG_UNKNOWN;
}

static void decode_hex(GString *text)
{
    for (gsize i = 0; i + 1 < text->len; i += 2)
        text->str[i / 2] = (char)(g_ascii_xdigit_value(text->str[i]) << 4 |
                                  g_ascii_xdigit_value(text->str[i + 1]));
    g_string_truncate(text, text->len / 2);
}

/* The value may borrow `text` or `buffer`. A bound that cannot be read is left unknown. */
static bool parse_bound(IcebergType type, GString *text, IcebergBuffer *buffer, IcebergValue *value)
{
    if (!text)
        return false;
    if (iceberg_type_is_real(type)) {
        value->real =
            type.kind == ICEBERG_FLOAT ? strtof(text->str, NULL) : g_ascii_strtod(text->str, NULL);
        return true;
    }
    gssize sign = text->str[0] == '-';
    if (type.kind == ICEBERG_DECIMAL && text->str[sign] == '.')
        g_string_insert_c(text, sign, '0');
    else if (type.kind == ICEBERG_TIMESTAMPTZ && g_str_has_suffix(text->str, UTC_SUFFIX))
        g_string_truncate(text, text->len - strlen(UTC_SUFFIX));
    else if (type.kind == ICEBERG_BINARY)
        decode_hex(text);
    return iceberg_value_parse(type, text->str, text->len, buffer, value);
}

/* The engine does not tell the zeros apart, but other readers do. */
static void set_bounds(IcebergFile *file, const IcebergField *field, IcebergValue *lower,
                       IcebergValue *upper, int length)
{
    if (lower && lower->real == 0)
        lower->real = -0.0;
    if (upper && upper->real == 0)
        upper->real = 0.0;
    iceberg_file_set_cut_bounds(file, field->id, field->type, lower, upper, (size_t)length);
}

static void add_bounds(IcebergFile *file, const IcebergField *field, Map figures, int length)
{
    g_autoptr(GString) least = figure(figures, "min");
    g_autoptr(GString) greatest = figure(figures, "max");
    IcebergBuffer buffers[2];
    IcebergValue lower = {0};
    IcebergValue upper = {0};
    set_bounds(file, field, parse_bound(field->type, least, &buffers[0], &lower) ? &lower : NULL,
               parse_bound(field->type, greatest, &buffers[1], &upper) ? &upper : NULL, length);
}

static void add_stats(IcebergFile *file, const IcebergField *field, Map figures, int mode)
{
    IcebergStats *stats = iceberg_file_edit_stats(file, field->id);
    stats->bytes = count_of(figures, "column_size_bytes");
    stats->values = file->rows;
    stats->nulls = count_of(figures, "null_count");
    if (mode > METRICS_COUNTS)
        add_bounds(file, field, figures, mode);
}

/*
 * The report has no bounds for booleans, for wide decimals, or past a row group of NULLs, and its
 * has_nan speaks only of the last row group. The file's footer has what is missing.
 */
static bool needs_footer(const IcebergFile *file, const IcebergField *field)
{
    const IcebergStats *stats = iceberg_file_stats(file, field->id);
    return stats && stats->nulls != file->rows && !iceberg_type_has_bytes(field->type) &&
           (!stats->lower.data || iceberg_type_is_real(field->type));
}

/* The engine gives a row group no bounds if it has a NaN, so bounds in all prove that none has. */
static void add_footer_bounds(IcebergFile *file, const IcebergField *field, const json_t *groups)
{
    IcebergValue bounds[2] = {0};
    for (size_t i = 0; i < json_array_size(groups); i++) {
        for (int side = 0; side < 2; side++) {
            const char *spelling =
                json_string_value(json_array_get(json_array_get(groups, i), side));
            g_autoptr(GString) text = spelling ? g_string_new(spelling) : NULL;
            IcebergBuffer unused;
            IcebergValue value = {0};
            if (!parse_bound(field->type, text, &unused, &value))
                return;
            if (!i || (iceberg_value_compare(field->type, value, bounds[side]) > 0) == side)
                bounds[side] = value;
        }
    }
    if (!json_array_size(groups))
        return;
    set_bounds(file, field, &bounds[0], &bounds[1], METRICS_USUAL);
    if (iceberg_type_is_real(field->type))
        iceberg_file_edit_stats(file, field->id)->nans = 0;
}

/* An object from the number of each column to the [min, max] of its row groups that have values. */
static json_t *read_footer(Duck *duck, const char *path, const char *columns, GError **error)
{
    g_autoptr(GString) sql =
        g_string_new("SELECT coalesce(json_group_object(column_id, groups)::VARCHAR, '{}') FROM ("
                     "SELECT column_id, list([stats_min_value, stats_max_value]) AS groups "
                     "FROM parquet_metadata(");
    scan_append_path(sql, path);
    g_string_append_printf(sql,
                           ") WHERE column_id IN (%s) AND "
                           "stats_null_count IS DISTINCT FROM num_values GROUP BY column_id)",
                           columns);
    int64_t read_before = uplink_metric(METRIC_BYTES_READ);
    g_autofree char *text = duck_value(duck, sql->str, error);
    uplink_count(METRIC_BYTES_READ, read_before - uplink_metric(METRIC_BYTES_READ));
    return text ? json_loads(text, 0, NULL) : NULL;
}

static bool complete_from_footer(Duck *duck, IcebergFile *file, const Leaves *leaves,
                                 GError **error)
{
    g_autoptr(GString) columns = g_string_new(NULL);
    for (guint i = 0; i < leaves->in_order->len; i++)
        if (mode_of(leaves, leaves->in_order->pdata[i]) > METRICS_COUNTS &&
            needs_footer(file, leaves->in_order->pdata[i]))
            g_string_append_printf(columns, "%u, ", i);
    if (!columns->len)
        return true;
    g_autoptr(json_t) footer = read_footer(duck, file->path, columns->str, error);
    const char *column = NULL;
    json_t *groups = NULL;
    json_object_foreach (footer, column, groups)
        add_footer_bounds(file, leaves->in_order->pdata[g_ascii_strtoull(column, NULL, 10)],
                          groups);
    return footer != NULL;
}

/* `prefix` is NULL inside a list or a map, whose members get no stats. */
static void index_leaves(Leaves *leaves, const GPtrArray *fields, const char *prefix)
{
    for (guint i = 0; i < fields->len; i++) {
        IcebergField *field = fields->pdata[i];
        g_autoptr(GString) name = g_string_new(prefix);
        text_append_quoted(name, field->name, '"');
        if (iceberg_type_is_nested(field->type)) {
            bool is_single = prefix && field->type.kind == ICEBERG_STRUCT;
            index_leaves(leaves, field->children,
                         is_single ? g_string_append_c(name, '.')->str : NULL);
            continue;
        }
        g_ptr_array_add(leaves->in_order, field);
        if (prefix)
            g_hash_table_insert(leaves->by_name, g_strdup(name->str), field);
    }
}

static void *column_of(duckdb_data_chunk chunk, idx_t index)
{
    return duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, index));
}

static IcebergFile *file_of_row(duckdb_data_chunk chunk, idx_t row, const Leaves *leaves)
{
    g_autofree char *path = copy_text((duckdb_string_t *)column_of(chunk, REPORT_PATH) + row);
    IcebergFile *file = iceberg_file_new(ICEBERG_DATA, path, 0);
    file->rows = ((int64_t *)column_of(chunk, REPORT_ROWS))[row];
    file->bytes = ((int64_t *)column_of(chunk, REPORT_BYTES))[row];
    Map columns = map_at(duckdb_data_chunk_get_vector(chunk, REPORT_COLUMNS), row);
    for (idx_t i = columns.span.offset; i < columns.span.offset + columns.span.length; i++) {
        g_autofree char *name = copy_text(&columns.keys[i]);
        const IcebergField *field = g_hash_table_lookup(leaves->by_name, name);
        if (field && mode_of(leaves, field) != METRICS_NONE)
            add_stats(file, field, map_at(columns.values, i), mode_of(leaves, field));
    }
    return file;
}

GPtrArray *report_files(Duck *duck, duckdb_result *report, const GPtrArray *fields,
                        GHashTable *metrics, GError **error)
{
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Leaves leaves = {in_order, by_name, metrics};
    index_leaves(&leaves, fields, "");
    g_autoptr(GPtrArray) files = iceberg_files_new();
    for (;;) {
        g_auto(duckdb_data_chunk) chunk = duckdb_fetch_chunk(*report);
        if (!chunk)
            break;
        for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++)
            g_ptr_array_add(files, file_of_row(chunk, row, &leaves));
    }
    for (guint i = 0; i < files->len; i++)
        if (!complete_from_footer(duck, files->pdata[i], &leaves, error))
            return NULL;
    return g_steal_pointer(&files);
}
