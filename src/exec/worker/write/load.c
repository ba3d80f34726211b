#include "exec/worker/write/load.h"

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/scan/relation.h"
#include "exec/worker/scan/scanners.h"
#include "sql/query/print/expr.h"
#include "sql/write/assign.h"
#include "table/location.h"

static const Column *find_column(const GPtrArray *columns, const char *name)
{
    for (guint i = 0; i < columns->len; i++)
        if (g_str_equal(((Column *)columns->pdata[i])->name, name))
            return columns->pdata[i];
    return NULL;
}

static bool fits(DataType from, DataType to);

static bool members_fit(DataType from, DataType to)
{
    g_autoptr(GPtrArray) given = datatype_members(from);
    g_autoptr(GPtrArray) wanted = datatype_members(to);
    bool all_fit = from.kind == to.kind && given->len == wanted->len;
    for (guint i = 0; all_fit && i < wanted->len; i++) {
        const Column *member = wanted->pdata[i];
        const Column *match =
            to.kind == TYPE_STRUCT ? find_column(given, member->name) : given->pdata[i];
        all_fit = match && fits(match->type, member->type);
    }
    return all_fit;
}

/* Whether a cast keeps each value or else fails. Impala writes strings as unmarked bytes. */
static bool fits(DataType from, DataType to)
{
    if (datatype_is_nested(to))
        return members_fit(from, to);
    if (datatype_is_integer(from))
        return datatype_is_integer(to) || to.kind == TYPE_DECIMAL;
    if (from.kind == TYPE_DECIMAL)
        return to.kind == TYPE_DECIMAL && from.scale <= to.scale;
    return from.kind == to.kind || (from.kind == TYPE_FLOAT && to.kind == TYPE_DOUBLE) ||
           (from.kind == TYPE_DATE && to.kind == TYPE_TIMESTAMP) ||
           (from.kind == TYPE_BINARY && to.kind == TYPE_STRING);
}

static bool check_columns(const GPtrArray *given, const GPtrArray *wanted, const json_t *fixed,
                          GError **error)
{
    for (guint i = 0; i < given->len; i++) {
        const Column *column = given->pdata[i];
        const Column *target = find_column(wanted, column->name);
        if (!target)
            return error_set(error, ERR_INVALID, "it has the column %s, which %s", column->name,
                             json_object_get(fixed, column->name) ? "the PARTITION clause gives"
                                                                  : "the table lacks");
        if (!fits(column->type, target->type)) {
            g_autofree char *from = datatype_format(column->type);
            g_autofree char *to = datatype_format(target->type);
            return error_set(error, ERR_INVALID, "its column %s is %s, and the table's is %s",
                             column->name, from, to);
        }
    }
    for (guint i = 0; i < wanted->len; i++) {
        const Column *column = wanted->pdata[i];
        if (!find_column(given, column->name))
            return error_set(error, ERR_INVALID, "it lacks the column %s", column->name);
    }
    return true;
}

static bool check_files(const Table *source, const json_t *fixed, const Storage *data_dirs,
                        GError **error)
{
    g_auto(FileList) files = {0};
    if (!location_list_files(source->location, data_dirs, &files, error))
        return false;
    if (!files.paths->len)
        return error_set(error, ERR_NOT_FOUND, "There is no file to load at %s", source->location);
    for (guint i = 0; i < files.paths->len; i++) {
        const char *path = files.paths->pdata[i];
        g_autoptr(GPtrArray) given = scanners_infer_columns(source->format, path, data_dirs, error);
        if (!given || !check_columns(given, source->columns, fixed, error)) {
            g_prefix_error(error, "Cannot load %s: ", path);
            return error_hint(error, "To convert files, make an external table of them and "
                                     "INSERT from it");
        }
    }
    return true;
}

/* Files are read in Iceberg's types, and their values go into a narrower column as by INSERT. */
static void append_assigned(GString *sql, const Column *stored, const Column *column)
{
    g_auto(Build) build;
    build_init(&build, (SessionFacts){0}, SIZE_MAX, NULL);
    g_autoptr(GString) name = g_string_new(NULL);
    text_append_quoted(name, column->name, '"');
    const Expr *value =
        assign_value(&build, expr_verbatim(&build, stored->type, name->str), column);
    g_string_append(sql, print_value(&build, value));
}

static void append_item(GString *sql, const Column *stored, const Column *column,
                        const json_t *fixed)
{
    const json_t *value = json_object_get(fixed, column->name);
    if (!value)
        append_assigned(sql, stored, column);
    else if (json_is_string(value))
        text_append_quoted(sql, json_string_value(value), '\'');
    else
        g_string_append(sql, "NULL");
}

char *load_query(Duck *duck, const IcebergSchema *schema, const WriteSpec *spec,
                 const Storage *data_dirs, GError **error)
{
    const json_t *fixed = spec->static_partition;
    g_autoptr(GPtrArray) columns = iceberg_schema_to_columns(schema, error);
    g_autoptr(GPtrArray) stored = columns ? iceberg_stored_columns(columns, error) : NULL;
    g_autoptr(Table) source = table_new(DEFAULT_DATABASE, "loaded");
    if (!stored || !(source->location = location_check(spec->load_path, data_dirs, error)))
        return NULL;
    source->format = FORMAT_PARQUET;
    g_autoptr(GString) items = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++) {
        const Column *column = stored->pdata[i];
        append_item(g_string_append(items, i ? ", " : ""), column, columns->pdata[i], fixed);
        if (!json_object_get(fixed, column->name))
            columns_add(source->columns, column->name, column->type, NULL);
    }
    if (!check_files(source, fixed, data_dirs, error))
        return NULL;
    g_autoptr(GPtrArray) no_filters = scan_filters_new();
    ScanSpec scan = {.table = source, .source = SCAN_FILES, .filters = no_filters};
    g_autofree char *files = relation_of_files(duck, &scan, data_dirs, error);
    return files ? g_strdup_printf("SELECT %s FROM (%s)", items->str, files) : NULL;
}
