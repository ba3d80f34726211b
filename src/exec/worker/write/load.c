#include "exec/worker/write/load.h"

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/scanners.h"
#include "sql/query/print/expr.h"
#include "sql/write/assign.h"
#include "storage/file.h"
#include "table/fence.h"
#include "table/iceberg/declared.h"
#include "table/inpath.h"

#define PARQUET_MARK "PAR1"
/* Up to this size the rows keep their order, on which a LIMIT without ORDER BY depends. */
#define MAX_ORDERED_BYTES (8 * MIB)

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

static bool check_files(const ScanFiles *files, const json_t *fixed, GError **error)
{
    for (guint i = 0; i < files->paths->len; i++) {
        const char *path = files->paths->pdata[i];
        g_autoptr(GPtrArray) given =
            scanners_infer_columns(FORMAT_PARQUET, path, files->storage, error);
        if (!given || !check_columns(given, files->table->columns, fixed, error)) {
            g_prefix_error(error, "Cannot load %s: ", path);
            return error_hint(error, "A table that says STORED AS PARQUET converts its files.");
        }
    }
    return true;
}

static char *read_files(Duck *duck, const ScanFiles *files, GError **error)
{
    g_autoptr(GPtrArray) no_filters = scan_filters_new();
    return scanner_of(files->table->format)->relation(duck, files, no_filters, error);
}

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

/* Files are read in Iceberg's types, and their values go into a narrower column as by INSERT. */
static char *read_exactly(Duck *duck, ScanFiles files, const json_t *fixed, GError **error)
{
    const GPtrArray *columns = files.table->columns;
    g_autoptr(Table) stored = table_copy(files.table);
    stored->format = FORMAT_PARQUET;
    g_ptr_array_unref(stored->columns);
    stored->columns = iceberg_stored_columns(columns, error);
    files.table = stored;
    g_autofree char *rows = stored->columns && check_files(&files, fixed, error)
                                ? read_files(duck, &files, error)
                                : NULL;
    if (!rows)
        return NULL;
    g_autoptr(GString) items = g_string_new(NULL);
    for (guint i = 0; i < columns->len; i++)
        append_assigned(g_string_append(items, i ? ", " : ""), stored->columns->pdata[i],
                        columns->pdata[i]);
    return g_strdup_printf("SELECT %s FROM (%s)", items->str, rows);
}

static bool has_mark(const FileReader *file, int64_t offset)
{
    char found[sizeof PARQUET_MARK] = "";
    return offset >= 0 && file_read(file, found, strlen(PARQUET_MARK), offset, NULL) > 0 &&
           g_str_equal(found, PARQUET_MARK);
}

static bool has_parquet(const GPtrArray *paths)
{
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(FileReader) file = file_open(paths->pdata[i], NULL);
        if (file && has_mark(file, 0) &&
            has_mark(file, file_info(file)->bytes - (int64_t)strlen(PARQUET_MARK)))
            return true;
    }
    return false;
}

static json_t *stamp_files(const GPtrArray *paths)
{
    json_t *stamps = json_object();
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *stamp = inpath_stamp(paths->pdata[i]);
        json_object_set_new(stamps, paths->pdata[i], json_string(stamp ? stamp : ""));
    }
    return stamps;
}

char *load_relation(const Runner *runner, const Table *source, const WriteSpec *spec,
                    json_t **to_move, GError **error)
{
    bool moves = spec->load == LOAD_AND_MOVE;
    g_autoptr(Storage) storage = fence_storage(source, source->location, runner->data_dirs);
    g_autoptr(GPtrArray) paths = inpath_list(source->location, moves, storage, error);
    if (!paths)
        return NULL;
    *to_move = moves ? stamp_files(paths) : NULL;
    static char *no_values[] = {NULL};
    static const Partition whole = {.name = "", .values = no_values};
    g_auto(ScanFiles) files = scan_files_new(source, runner->data_dirs);
    int64_t bytes = 0;
    for (guint i = 0; i < paths->len; i++) {
        FileInfo info;
        if (!file_stat(paths->pdata[i], &info, NULL) || info.bytes)
            scan_files_add(&files, paths->pdata[i], &whole);
        bytes += info.bytes;
    }
    uplink_count(METRIC_INPUT_FILES, files.paths->len);
    if (!files.paths->len)
        return scan_without_rows(source->columns);
    bool is_exact =
        spec->load_is_exact && (source->format == FORMAT_PARQUET || has_parquet(files.paths));
    g_autofree char *rows = is_exact
                                ? read_exactly(runner->duck, files, spec->static_partition, error)
                                : read_files(runner->duck, &files, error);
    if (!rows || bytes > MAX_ORDERED_BYTES)
        return g_steal_pointer(&rows);
    /* The engine numbers rows on one thread, which then also writes them. */
    return g_strdup_printf("FROM (%s) QUALIFY row_number() OVER () > 0", rows);
}
