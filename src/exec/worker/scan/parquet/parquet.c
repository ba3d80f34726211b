#include "exec/worker/scan/parquet/parquet.h"

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/scan/parquet/groups.h"
#include "exec/worker/scan/parquet/hints.h"
#include "exec/worker/scan/parquet/infer.h"
#include "sql/query/print/type.h"

#define MAX_SHOWN_NAME 100

typedef struct {
    const Table *table;
    const GPtrArray *filters;
} Scan;

/* A GroupWriter. */
static void append_group(GString *sql, const FileGroup *group, void *data)
{
    const Scan *scan = data;
    const GPtrArray *values = group->projection->values;
    for (guint i = 0; i < values->len; i++) {
        const Column *column = scan->table->columns->pdata[i];
        g_autofree char *type = engine_type(column->type);
        g_string_append_printf(sql, "%sCAST(%s AS %s) AS ", i ? ", " : "SELECT ",
                               values->pdata[i] ? (char *)values->pdata[i] : "NULL", type);
        text_append_quoted(sql, column->name, '"');
    }
    scan_append_keys(sql, &(ScanFiles){scan->table, group->paths, group->owners});
    group_append_scan(sql, group);
    hints_append(g_string_append(sql, " WHERE true"), group->projection, scan->table->columns,
                 scan->filters);
}

static bool refuse_stranger(const char *path, const Footer *footer, const Table *table,
                            GError **error)
{
    g_autofree char *first =
        text_shorten(stored_child(footer->schema.root, 0)->name, MAX_SHOWN_NAME);
    error_set(error, ERR_DATA,
              "The Parquet file %s has none of the columns of %s.%s: its first is '%s'", path,
              table->database, table->name, first);
    return error_hint(error,
                      "Columns are matched by name, and LIKE PARQUET declares a file's own.");
}

static char *relation(const Duck *duck G_GNUC_UNUSED, const ScanFiles *files,
                      const GPtrArray *filters, GError **error)
{
    const Table *table = files->table;
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Wanted));
    for (guint i = 0; i < scan_stored_columns(table); i++) {
        const Column *column = table->columns->pdata[i];
        Wanted wanted = {.name = column->name, .type = column->type};
        g_array_append_val(columns, wanted);
    }
    g_auto(FileGroups) groups = groups_new(files->paths->len);
    for (guint i = 0; i < files->paths->len; i++) {
        const char *path = files->paths->pdata[i];
        ParquetFile file;
        if (!parquet_files_open(path, &file, error))
            return NULL;
        FileGroup *group = groups_find(&groups, file.footer, columns, false, error);
        if (!group || (!group->projection->shares_a_column && file.rows &&
                       !refuse_stranger(path, file.footer, table, error)))
            return NULL;
        group_add(group, path, file.rows, files->partitions->pdata[i]);
    }
    return groups_unite(&groups, append_group, &(Scan){table, filters});
}

static void end_query(Duck *duck G_GNUC_UNUSED)
{
    parquet_files_end_query();
}

const Scanner parquet_scanner = {
    .name = "Parquet",
    .set_up = parquet_files_set_up,
    .relation = relation,
    .infer_columns = infer_parquet_columns,
    .begin_query = parquet_files_begin_query,
    .prepare_retry = parquet_files_retry_as_bytes,
    .end_query = end_query,
};
