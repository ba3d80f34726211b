/* SHOW PARTITIONS and SHOW FILES. */
#include "base/error.h"
#include "base/pace.h"
#include "catalog/holdings.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/inventory.h"
#include "server/statement/tables/partitions_query.h"
#include "server/statement/tables/statements.h"
#include "server/statement/tables/subject.h"
#include "server/statement/tables/visible.h"
#include "storage/file.h"
#include "storage/path.h"

static bool refuse_unpartitioned(const Task *task, GError **error)
{
    return error_set(error, ERR_INVALID, "Table %s.%s is not a partitioned table", task->database,
                     task->statement->name);
}

static bool find_partitioned(Task *task, Store *store, GError **error)
{
    return subject_find_table_definition(task, store, error) &&
           (task->table->partition_keys || task->table->format == FORMAT_ICEBERG ||
            refuse_unpartitioned(task, error));
}

static bool declare_names(Task *task, GError **error)
{
    task_set_columns(task, "partition string");
    return contents_load(task, error);
}

static const Stage *query_if_restricted(const Task *task)
{
    static const Stage stages[] = {{.on_thread = declare_names}, {.include = visible_take}, {0}};
    return task->table->is_restricted ? stages : NULL;
}

static bool list_held_names(Task *task, GPtrArray *names, GError **error)
{
    if (!findings_of(task)->holdings && !inventory_take(task, error))
        return false;
    const GPtrArray *holdings = findings_of(task)->holdings;
    for (guint i = 0; i < holdings->len; i++)
        if (*((Holding *)holdings->pdata[i])->name)
            g_ptr_array_add(names, g_strdup(((Holding *)holdings->pdata[i])->name));
    return inventory_is_partitioned(task) || refuse_unpartitioned(task, error);
}

static bool list_names(Task *task, GPtrArray *names, GError **error)
{
    if (task->table->format == FORMAT_ICEBERG || task->table->is_restricted)
        return list_held_names(task, names, error);
    g_autoptr(GPtrArray) partitions = inventory_find(task, error);
    for (guint i = 0; partitions && i < partitions->len; i++) {
        const char *name = ((Partition *)partitions->pdata[i])->name;
        if (!names->len || !g_str_equal(name, names->pdata[names->len - 1]))
            g_ptr_array_add(names, g_strdup(name));
    }
    return partitions != NULL;
}

static bool show_names(Task *task, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    if (!list_names(task, names, error))
        return false;
    if (task->statement->query_offset)
        return partitions_query_write(task, names, error);
    if (!task->columns)
        task_set_columns(task, "partition string");
    task_add_lines(task, names);
    return true;
}

const Stage partitions_show[] = {{.reads_catalog = find_partitioned},
                                 {.choose = query_if_restricted},
                                 {.on_thread = show_names},
                                 {.for_engine = partitions_query_ask},
                                 {0}};

#define FILE_COLUMNS "Path string,Size string,Partition string"

static int compare_files(const void *a, const void *b)
{
    return g_strcmp0((*(IcebergFile *const *)a)->path, (*(IcebergFile *const *)b)->path);
}

static bool show_iceberg_files(Task *task, GError **error)
{
    g_autoptr(GPtrArray) files = contents_load(task, error) ? contents_files(task, error) : NULL;
    if (!files)
        return false;
    for (guint i = files->len; i-- > 0;)
        if (!((IcebergFile *)files->pdata[i])->path)
            g_ptr_array_remove_index_fast(files, i);
    pace_sort(files, compare_files);
    task_set_columns(task, FILE_COLUMNS);
    for (guint i = 0; i < files->len; i++) {
        const IcebergFile *file = files->pdata[i];
        const char *path = path_of_location(file->path);
        g_autofree char *size = inventory_size_text(file->bytes);
        g_autofree char *partition = iceberg_partition_name(findings_of(task)->metadata, file);
        task_add_row(task, "ttt", path ? path : file->path, size, partition);
    }
    return true;
}

static bool show_files(Task *task, GError **error)
{
    if (task->table->format == FORMAT_ICEBERG)
        return show_iceberg_files(task, error);
    g_autoptr(GPtrArray) partitions = inventory_find(task, error);
    if (!partitions || !catalog_list_files(task->table, partitions, task->data_dirs, error))
        return false;
    task_set_columns(task, FILE_COLUMNS);
    for (guint i = 0; i < partitions->len; i++) {
        const Partition *partition = partitions->pdata[i];
        for (guint j = 0; j < partition->files.paths->len; j++) {
            const char *path = partition->files.paths->pdata[j];
            FileInfo info;
            g_autofree char *size =
                file_stat(path, &info, NULL) ? inventory_size_text(info.bytes) : NULL;
            task_add_row(task, "ttt", path, size, partition->name);
        }
    }
    return true;
}

const Stage partitions_show_files[] = {
    {.reads_catalog = subject_find_table}, {.on_thread = show_files}, {0}};
