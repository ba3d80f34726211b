#include "server/statement/tables/partitions_iceberg.h"

#include "base/error.h"
#include "server/statement/tables/committing.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/subject.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/partitions.h"
#include "table/properties.h"

static bool swap(Task *task, Store *store, GError **error)
{
    StatementKind kind = task->statement->kind;
    if (!commit_swap(task->commit, store, &task->table, error))
        return false;
    stages_note_change(task, kind == STATEMENT_TRUNCATE         ? "TRUNCATE_TABLE"
                             : kind == STATEMENT_ADD_PARTITIONS ? "ADD_PARTITION"
                                                                : "DROP_PARTITION");
    return true;
}

static json_t *present_names(const Task *task, GError **error)
{
    const Commit *commit = task->commit;
    g_autoptr(GPtrArray) no_clauses = g_ptr_array_new();
    g_autoptr(GPtrArray) files = iceberg_partitions_find(commit->metadata, commit->storage,
                                                         task->zone, no_clauses, NULL, error);
    return files ? iceberg_partitions_names(commit->metadata, files) : NULL;
}

static bool refuse_existing(const char *name, GError **error)
{
    return error_set(error, ERR_EXISTS, "Partition %s already exists", name);
}

bool partitions_iceberg_check_new(const Task *task, const GPtrArray *files, GError **error)
{
    g_autoptr(json_t) present = present_names(task, error);
    for (guint i = 0; present && i < files->len; i++) {
        g_autofree char *name = iceberg_partition_name(task->commit->metadata, files->pdata[i]);
        if (json_object_get(present, name))
            return refuse_existing(name, error);
    }
    return present != NULL;
}

static bool check_unlocated(const PartitionSpec *clause, GError **error)
{
    if (!clause->location)
        return true;
    error_set(error, ERR_UNSUPPORTED,
              "A partition's LOCATION is not supported on a table that is stored as Iceberg");
    return error_hint(error, "LOAD DATA takes in the files. To read them where they lie, create "
                             "the table EXTERNAL and with a LOCATION.");
}

static bool check_keeps_empty(const IcebergMetadata *metadata, GError **error)
{
    if (iceberg_has_hive_keys(metadata))
        return true;
    error_set(error, ERR_UNSUPPORTED,
              "ADD PARTITION is supported only on a table that has Hive's partition keys, and "
              "not on one that is STORED BY ICEBERG or that 0.1.0 made");
    return error_hint(error, "Its partitions follow from the rows: INSERT adds them.");
}

static bool add(Task *task, GError **error)
{
    IcebergMetadata *metadata = task->commit->metadata;
    const GPtrArray *clauses = task->statement->partitions;
    g_autoptr(GPtrArray) added = iceberg_files_new();
    g_autoptr(json_t) present =
        check_keeps_empty(metadata, error) ? present_names(task, error) : NULL;
    if (!present)
        return false;
    for (guint i = 0; i < clauses->len; i++) {
        g_autoptr(IcebergFile) partition =
            check_unlocated(clauses->pdata[i], error)
                ? iceberg_partition_named(metadata, task->zone, clauses->pdata[i], error)
                : NULL;
        if (!partition)
            return false;
        g_autofree char *name = iceberg_partition_name(metadata, partition);
        if (!json_object_get(present, name))
            g_ptr_array_add(added, g_steal_pointer(&partition));
        else if (!task->statement->tolerant)
            return refuse_existing(name, error);
        json_object_set_new(present, name, json_true());
    }
    iceberg_partitions_keep(metadata, added);
    task->settled = !added->len;
    return true;
}

const Stage partitions_iceberg_add[] = {{.include = committing_open},
                                        {.on_thread = add},
                                        {.include = committing_save},
                                        {.in_catalog = swap},
                                        {0}};

/* NULL stands for all paths. */
static bool remove_paths(Commit *commit, const json_t *paths, GError **error)
{
    g_autoptr(GPtrArray) none = iceberg_files_new();
    IcebergChange change = {
        .operation = "delete",
        .base_id = iceberg_metadata_current_id(commit->metadata),
        .replaces = paths ? ICEBERG_REPLACES_NOTHING : ICEBERG_REPLACES_ALL,
        .added = none,
        .removed = paths,
    };
    return commit_add_snapshot(commit, &change, error);
}

bool partitions_iceberg_remove(Commit *commit, const GPtrArray *files, GError **error)
{
    g_autoptr(json_t) paths = iceberg_partitions_paths(files);
    return !json_array_size(paths) || remove_paths(commit, paths, error);
}

static GPtrArray *find_chosen(const Task *task, bool *unmatched, GError **error)
{
    return iceberg_partitions_find(task->commit->metadata, task->commit->storage, task->zone,
                                   task->statement->partitions, unmatched, error);
}

static bool drop(Task *task, GError **error)
{
    IcebergMetadata *metadata = task->commit->metadata;
    bool unmatched = false;
    g_autoptr(GPtrArray) files = find_chosen(task, &unmatched, error);
    if (!files || (unmatched && !subject_pass_missing_partition(task, error)))
        return false;
    g_autoptr(json_t) dropped = iceberg_partitions_names(metadata, files);
    g_autoptr(GPtrArray) names = properties_sorted_names(dropped);
    task->settled = !files->len;
    iceberg_partitions_forget(metadata, files);
    if (!partitions_iceberg_remove(task->commit, files, error))
        return false;
    for (guint i = 0; i < names->len; i++)
        task_notice(task, "Dropped the partition %s", (char *)names->pdata[i]);
    return true;
}

const Stage partitions_iceberg_drop[] = {{.include = committing_open},
                                         {.on_thread = drop},
                                         {.include = committing_save},
                                         {.in_catalog = swap},
                                         {0}};

/* As in Hive, the partitions stay. */
static bool empty(Task *task, GError **error)
{
    Commit *commit = task->commit;
    bool is_whole = !task->statement->partitions->len;
    if (is_whole && !iceberg_has_hive_keys(commit->metadata))
        return remove_paths(commit, NULL, error);
    g_autoptr(GPtrArray) files = find_chosen(task, NULL, error);
    if (!files)
        return false;
    g_autoptr(json_t) paths = is_whole ? NULL : iceberg_partitions_paths(files);
    iceberg_partitions_keep(commit->metadata, files);
    return remove_paths(commit, paths, error);
}

const Stage partitions_iceberg_truncate[] = {{.include = committing_open},
                                             {.on_thread = empty},
                                             {.include = committing_save},
                                             {.in_catalog = swap},
                                             {0}};
