#include "exec/worker/scan/parquet/parquet.h"

#include <inttypes.h>

#include "exec/worker/scan/parquet/files.h"
#include "exec/worker/scan/parquet/hints.h"
#include "exec/worker/scan/stored/external.h"
#include "exec/worker/scan/stored/groups.h"
#include "exec/worker/trace/tables.h"

static const FileFormat format;

static bool open_file(const char *path, const ReadOptions *options G_GNUC_UNUSED, StoredFile *file,
                      GError **error)
{
    ParquetFile found;
    if (!parquet_files_open(path, &found, error))
        return false;
    *file = (StoredFile){.format = &format,
                         .root = &found.footer->schema.root->stored,
                         .layout = found.footer,
                         .rows = found.rows,
                         .bytes = found.bytes};
    return true;
}

/* Given a schema, the engine takes files for one row, and may build a join on its large side. */
static void append_scan(GString *sql, const FileGroup *group, const GPtrArray *columns,
                        const GPtrArray *filters)
{
    g_autofree char *first = scan_path_pattern(group->paths->pdata[0]);
    tables_add_source("read_parquet", first);
    scan_append_paths(g_string_append(sql, " FROM read_parquet("), group->paths, group->paths->len);
    g_string_append_printf(
        sql, "%s, explicit_cardinality = %" PRId64 ", hive_partitioning = false) scan WHERE true",
        group->projection->options, group->rows);
    hints_append(sql, group->projection, columns, filters);
}

static const FileFormat format = {"Parquet", open_file, parquet_project, append_scan};

static char *relation(const Duck *duck G_GNUC_UNUSED, const ScanFiles *files,
                      const GPtrArray *filters, GError **error)
{
    return external_relation(&format, (ReadOptions){0}, files, filters, error);
}

static void end_query(Duck *duck G_GNUC_UNUSED)
{
    parquet_files_end_query();
}

const Scanner parquet_scanner = {
    .files = &format,
    .set_up = parquet_files_set_up,
    .relation = relation,
    .begin_query = parquet_files_begin_query,
    .prepare_retry = parquet_files_retry_as_bytes,
    .end_query = end_query,
};
