#include "exec/worker/scan/relation.h"

#include "base/text.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/scan/shared/prune.h"
#include "exec/worker/udf/zones.h"
#include "sql/query/print/type.h"

struct RowLoader {
    duckdb_appender appender;
    const GPtrArray *columns;
    char *table;
    bool failed;
};

char *relation_of_files(Duck *duck, const ScanSpec *scan, const Storage *data_dirs, GError **error)
{
    const Table *table = scan->table;
    const GPtrArray *filters = scan->filters;
    g_autoptr(GPtrArray) partitions = prune_partitions(duck, table, filters, data_dirs, error);
    if (!partitions)
        return NULL;
    g_auto(ScanFiles) files = scan_files_new(table);
    for (guint i = 0; i < partitions->len; i++) {
        const Partition *partition = partitions->pdata[i];
        uplink_count(METRIC_INPUT_DIRECTORIES, partition->files.directories);
        for (guint j = 0; j < partition->files.paths->len; j++)
            scan_files_add(&files, partition->files.paths->pdata[j], partition);
    }
    if (scan->largest_first)
        scan_files_sort_by_size(&files);
    uplink_count(METRIC_INPUT_FILES, files.paths->len);
    if (!files.paths->len)
        return scan_without_rows(table->columns);
    return scanner_of(table->format)->relation(duck, &files, filters, error);
}

char *relation_made_opaque(char *relation)
{
    g_autofree char *rows = relation;
    return g_strdup_printf(
        "SELECT coalesce(COLUMNS(*), CASE WHEN random() < 0 THEN error('') END) FROM (%s)", rows);
}

/* The names are those of SYS views, which need no quotes. */
RowLoader *row_loader_new(Duck *duck, const char *name, const GPtrArray *columns, GError **error)
{
    g_autofree char *shape = scan_without_rows(columns);
    g_autofree char *create = g_strdup_printf("CREATE OR REPLACE TEMP TABLE %s AS %s", name, shape);
    if (!duck_run(duck, create, error))
        return NULL;
    RowLoader *loader = g_new(RowLoader, 1);
    *loader = (RowLoader){.columns = columns, .table = g_strdup(name)};
    loader->failed = duckdb_appender_create_ext(duck->connection, "temp", "main", name,
                                                &loader->appender) != DuckDBSuccess;
    return loader;
}

static duckdb_state append_value(duckdb_appender appender, const json_t *value, TypeKind kind)
{
    if (json_is_string(value))
        return duckdb_append_varchar(appender, json_string_value(value));
    if (json_is_real(value))
        return duckdb_append_double(appender, json_real_value(value));
    if (!json_is_integer(value))
        return duckdb_append_null(appender);
    if (kind == TYPE_TIMESTAMP)
        return duckdb_append_timestamp(appender, (duckdb_timestamp){zone_to_local(
                                                     zones_session(), json_integer_value(value))});
    return duckdb_append_int64(appender, json_integer_value(value));
}

void row_loader_add(json_t *row, void *data)
{
    RowLoader *loader = data;
    for (guint i = 0; i < loader->columns->len && !loader->failed; i++) {
        const Column *column = loader->columns->pdata[i];
        loader->failed = append_value(loader->appender, json_object_get(row, column->name),
                                      column->type.kind) != DuckDBSuccess;
    }
    loader->failed = loader->failed || duckdb_appender_end_row(loader->appender) != DuckDBSuccess;
}

char *row_loader_finish(RowLoader *loader, GError **error)
{
    char *sql = NULL;
    if (loader->failed || duckdb_appender_flush(loader->appender) != DuckDBSuccess)
        duck_fail(duckdb_appender_error(loader->appender), error);
    else
        sql = g_strconcat("SELECT * FROM temp.", loader->table, NULL);
    duckdb_appender_destroy(&loader->appender);
    g_free(loader->table);
    g_free(loader);
    return sql;
}

void relation_drop_rows(Duck *duck, const char *name)
{
    g_autofree char *drop = g_strconcat("DROP TABLE IF EXISTS temp.", name, NULL);
    duck_run(duck, drop, NULL);
}
