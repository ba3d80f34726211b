#include "exec/worker/scan/iceberg/iceberg.h"

#include "base/error.h"
#include "base/text.h"
#include "exec/worker/runtime/uplink.h"
#include "exec/worker/scan/iceberg/deletes.h"
#include "exec/worker/scan/iceberg/facts.h"
#include "exec/worker/scan/iceberg/grouping.h"
#include "exec/worker/scan/iceberg/narrow.h"
#include "exec/worker/scan/shared/draw.h"
#include "exec/worker/scan/shared/instants.h"
#include "exec/worker/scan/shared/scan.h"
#include "exec/worker/trace/tables.h"
#include "sql/query/print/type.h"
#include "storage/path.h"
#include "table/fence.h"
#include "table/iceberg/snapshot.h"

#define FILE_INDEX "scan.file_index::BIGINT"
#define POSITION "scan.file_row_number"
/* Above any true size, and low enough to be summed. */
#define MAX_FILE_BYTES (INT64_C(1) << 40)

typedef struct {
    const Reading *reading;
    GHashTable *deleted;
} Scan;

Storage *iceberg_storage(const Table *table, const char *warehouse_dir, const Storage *data_dirs)
{
    /* By its name, since a link in the data_dirs may lead to another table's folder. */
    bool is_in_warehouse = warehouse_dir && path_lies_in(table->location, warehouse_dir) &&
                           !g_str_equal(table->location, warehouse_dir);
    return is_in_warehouse ? storage_with(data_dirs, table->location)
                           : fence_storage(table, table->location, data_dirs);
}

static void append_columns(GString *sql, const Reading *reading, const FileGroup *group)
{
    for (guint i = 0; i < reading->columns->len; i++) {
        const Column *column = reading->columns->pdata[i];
        const char *stored = group->projection->values->pdata[i];
        g_autofree char *type = engine_type(column->type);
        g_autofree char *value =
            stored ? g_strdup(stored)
                   : facts_partition_value(reading->metadata, group->owners,
                                           reading->schema->fields->pdata[i], type, FILE_INDEX);
        g_autofree char *local =
            value ? instants_to_local(reading->schema->fields->pdata[i], value) : NULL;
        g_string_append_printf(sql, "%sCAST(%s AS %s) AS ", i ? ", " : "", local ? local : "NULL",
                               type);
        text_append_quoted(sql, column->name, '"');
    }
    if (reading->row_ids) {
        g_autofree char *path = facts_path(group->owners, FILE_INDEX);
        g_string_append_printf(sql, ", %s AS \" file\", " POSITION " AS \" position\"", path);
    }
}

/* A GroupWriter. */
static void append_group(GString *sql, const FileGroup *group, void *data)
{
    const Scan *scan = data;
    append_columns(g_string_append(sql, "SELECT "), scan->reading, group);
    group->first.format->append_scan(sql, group, scan->reading->columns, scan->reading->filters);
    if (group->is_apart) {
        g_autofree char *live =
            facts_row_is_live(group->owners, scan->deleted, FILE_INDEX, POSITION);
        g_string_append_printf(sql, " AND %s", live);
    }
}

static void draw_files(Draw *draw, IcebergPlan *plan)
{
    for (guint i = 0; i < plan->data->len; i++) {
        const IcebergFile *file = plan->data->pdata[i];
        draw_offer(draw, file->path, file->bytes);
    }
    draw_choose(draw);
    for (guint i = plan->data->len; i-- > 0;)
        if (!draw_has(draw, ((IcebergFile *)plan->data->pdata[i])->path))
            g_ptr_array_remove_index(plan->data, i);
    iceberg_plan_trim_deletes(plan);
}

static void count_input(const GPtrArray *files)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++)
        g_hash_table_add(folders, g_path_get_dirname(((IcebergFile *)files->pdata[i])->path));
    uplink_count(METRIC_INPUT_FILES, files->len);
    uplink_count(METRIC_INPUT_DIRECTORIES, g_hash_table_size(folders));
}

static void tell_figures(const IcebergPlan *plan)
{
    g_autoptr(GHashTable) read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    int64_t bytes = 0;
    for (guint i = 0; i < plan->data->len; i++) {
        const IcebergFile *file = plan->data->pdata[i];
        bytes += CLAMP(file->bytes, 0, MAX_FILE_BYTES);
        char *key = iceberg_file_partition_key(file);
        if (g_hash_table_contains(plan->partitions, key))
            g_hash_table_add(read, key);
        else
            g_free(key);
    }
    tables_tell(FIGURE_FILES_READ, plan->data->len);
    tables_tell(FIGURE_FILES_SKIPPED, MAX(plan->all_files - plan->data->len, 0));
    tables_tell(FIGURE_FILE_BYTES, bytes);
    guint listed = g_hash_table_size(plan->partitions);
    guint skipped = listed - g_hash_table_size(read);
    if (listed || plan->unlisted_files)
        tables_tell_partitions(listed - skipped, MAX(skipped, plan->unlisted_files ? 1 : 0),
                               !plan->unlisted_files);
}

static char *relation_of_plan(const Reading *reading, IcebergPlan *plan, GError **error)
{
    tell_figures(plan);
    if (!plan->data->len)
        return scan_of_no_files(reading->columns, reading->row_ids);
    count_input(plan->data);
    g_autoptr(GHashTable) deleted = deletes_load(reading, plan, error);
    g_auto(FileGroups) groups = groups_new(&reading->options, plan->data->len);
    return deleted && grouping_add_files(reading, plan->data, deleted, &groups, error)
               ? groups_unite(&groups, append_group, &(Scan){reading, deleted})
               : NULL;
}

static int compare_by_most_rows(const void *a, const void *b)
{
    int64_t ours = (*(IcebergFile *const *)a)->rows, theirs = (*(IcebergFile *const *)b)->rows;
    return (ours < theirs) - (ours > theirs);
}

static char *relation_of_snapshot(Reading reading, const IcebergSnapshot *snapshot,
                                  const ScanSpec *scan, GError **error)
{
    ScanSample sample = scan->sample;
    g_autoptr(GPtrArray) for_sample =
        sample.kind == SAMPLE_NONE ? NULL : narrow_to_partitions(&reading);
    if (for_sample)
        reading.filters = for_sample;
    g_auto(IcebergPlan) plan = {0};
    if (!narrow_plan(&reading, snapshot, &plan, error))
        return NULL;
    g_auto(Draw) draw = draw_new(sample);
    if (draw_goes_by_size(&draw))
        draw_files(&draw, &plan);
    if (scan->largest_first)
        g_ptr_array_sort(plan.data, compare_by_most_rows);
    return draw_rows(&draw, relation_of_plan(&reading, &plan, error));
}

/* They differ only if the metadata file was changed in place, which no engine does. */
static bool check_columns(const Table *table, const IcebergSchema *schema, GError **error)
{
    g_autoptr(GPtrArray) columns = iceberg_schema_to_columns(schema, error);
    if (!columns)
        return false;
    bool same = columns->len == table->columns->len;
    for (guint i = 0; same && i < columns->len; i++)
        same = datatype_equal(((Column *)columns->pdata[i])->type,
                              ((Column *)table->columns->pdata[i])->type);
    return same || error_set(error, ERR_DATA, "%s no longer has the columns of %s.%s",
                             table->metadata_location, table->database, table->name);
}

char *iceberg_relation(Duck *duck, const ScanSpec *scan, const Storage *storage, GError **error)
{
    const Table *table = scan->table;
    g_autoptr(IcebergMetadata) metadata =
        iceberg_metadata_load(table->metadata_location, storage, error);
    if (!metadata)
        return NULL;
    const IcebergSnapshot *snapshot = metadata->current;
    const IcebergSchema *schema = metadata->schema;
    if (scan->is_past) {
        snapshot = iceberg_snapshot_by_id(metadata, scan->snapshot_id, error);
        if (!snapshot)
            return NULL;
        if (!table->on_branch)
            schema = iceberg_snapshot_schema(metadata, snapshot);
    }
    g_autofree char *name = g_strdup_printf("%s.%s", table->database, table->name);
    Reading reading = {
        duck,           storage,       metadata,      schema,
        table->columns, scan->filters, scan->row_ids, {.table = name, .is_iceberg = true}};
    return check_columns(table, schema, error)
               ? relation_of_snapshot(reading, snapshot, scan, error)
               : NULL;
}
