#include "table/iceberg/plan.h"

#include "base/error.h"
#include "table/iceberg/mapping.h"

#define WHOLE_TABLE "" /* no partition has this key */

static GArray *wanted_stats(const IcebergSpec *spec, const GArray *tests)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < tests->len; i++)
        g_array_append_val(ids, g_array_index(tests, IcebergTest, i).field_id);
    for (guint i = 0; i < spec->count; i++)
        if (spec->fields[i].transform.kind == TRANSFORM_IDENTITY)
            g_array_append_val(ids, spec->fields[i].source_id);
    return ids;
}

/* The counts are another writer's word, and must not overflow a sum. */
static int64_t count_live_files(const IcebergManifest *manifest)
{
    return CLAMP(manifest->files[ICEBERG_ADDED], 0, INT32_MAX) +
           CLAMP(manifest->files[ICEBERG_EXISTING], 0, INT32_MAX);
}

static bool add_manifest(const IcebergMetadata *metadata, const IcebergManifest *manifest,
                         const GArray *tests, const Storage *storage, IcebergPlan *plan,
                         GError **error)
{
    const IcebergSpec *spec = iceberg_metadata_spec(metadata, manifest->spec_id);
    if (!spec)
        return error_set(error, ERR_DATA, "%s has the partition spec %d, which its table lacks",
                         manifest->path, manifest->spec_id);
    g_autoptr(IcebergPruner) pruner = iceberg_pruner_new(spec, tests);
    bool has_data = manifest->content == ICEBERG_DATA;
    int64_t live = has_data ? count_live_files(manifest) : 0;
    plan->all_files += live;
    if (!iceberg_pruner_keeps_manifest(pruner, manifest)) {
        plan->unlisted_files += live;
        return true;
    }
    g_autoptr(GArray) wanted = wanted_stats(spec, tests);
    iceberg_mapping_want_stats(metadata, wanted);
    g_autoptr(GPtrArray) files = iceberg_files_new();
    if (!iceberg_manifest_read(metadata, manifest, wanted, storage, files, error))
        return false;
    g_ptr_array_set_free_func(files, NULL);
    for (guint i = 0; i < files->len; i++) {
        IcebergFile *file = files->pdata[i];
        if (has_data && iceberg_spec_is_partitioned(spec))
            g_hash_table_add(plan->partitions, iceberg_file_partition_key(file));
        if (iceberg_pruner_keeps_file(pruner, file))
            g_ptr_array_add(file->content == ICEBERG_DATA ? plan->data : plan->deletes, file);
        else
            iceberg_file_free(file);
    }
    return true;
}

/* Takes `key`. */
static void keep_oldest(GHashTable *oldest, char *key, IcebergFile *file)
{
    const IcebergFile *other = g_hash_table_lookup(oldest, key);
    if (!other || file->sequence_number < other->sequence_number)
        g_hash_table_insert(oldest, key, file);
    else
        g_free(key);
}

/* One binds the older data files of its partition, or of the table if its spec has no fields. */
static bool drop_equality_deletes(const IcebergMetadata *metadata, IcebergPlan *plan,
                                  GError **error)
{
    g_autoptr(GHashTable) oldest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = plan->deletes->len; i-- > 0;) {
        const IcebergFile *deletes = plan->deletes->pdata[i];
        if (!deletes->by_equality)
            continue;
        for (guint j = g_hash_table_size(oldest) ? 0 : plan->data->len; j-- > 0;) {
            IcebergFile *file = plan->data->pdata[j];
            keep_oldest(oldest, iceberg_file_partition_key(file), file);
            keep_oldest(oldest, g_strdup(WHOLE_TABLE), file);
        }
        g_autofree char *key = iceberg_file_partition_key(deletes);
        bool is_local =
            iceberg_spec_is_partitioned(iceberg_metadata_spec(metadata, deletes->spec_id));
        const IcebergFile *bound = g_hash_table_lookup(oldest, is_local ? key : WHOLE_TABLE);
        if (bound && bound->sequence_number < deletes->sequence_number)
            return iceberg_refuse_equality_deletes(error);
        g_ptr_array_remove_index_fast(plan->deletes, i);
    }
    return true;
}

bool iceberg_plan_scan(const IcebergMetadata *metadata, const IcebergSnapshot *snapshot,
                       const GArray *tests, const Storage *storage, IcebergPlan *plan,
                       GError **error)
{
    *plan =
        (IcebergPlan){.data = iceberg_files_new(),
                      .deletes = iceberg_files_new(),
                      .partitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GPtrArray) manifests = iceberg_manifest_list_read(metadata, snapshot, storage, error);
    for (guint i = 0; manifests && i < manifests->len; i++)
        if (!add_manifest(metadata, manifests->pdata[i], tests, storage, plan, error))
            return false;
    return manifests && drop_equality_deletes(metadata, plan, error);
}

char *iceberg_plan_only_target(const IcebergFile *deletes)
{
    const IcebergStats *paths = iceberg_file_stats(deletes, ICEBERG_DELETE_PATH_ID);
    return paths && paths->lower.data && bytes_equal(paths->lower, paths->upper)
               ? g_strndup((const char *)paths->lower.data, paths->lower.length)
               : NULL;
}

void iceberg_plan_trim_deletes(IcebergPlan *plan)
{
    g_autoptr(GHashTable) by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) by_partition =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; plan->deletes->len && i < plan->data->len; i++) {
        IcebergFile *file = plan->data->pdata[i];
        keep_oldest(by_path, g_strdup(file->path), file);
        keep_oldest(by_partition, iceberg_file_partition_key(file), file);
    }
    for (guint i = plan->deletes->len; i-- > 0;) {
        const IcebergFile *deletes = plan->deletes->pdata[i];
        g_autofree char *target = iceberg_plan_only_target(deletes);
        g_autofree char *partition = iceberg_file_partition_key(deletes);
        const IcebergFile *oldest = target ? g_hash_table_lookup(by_path, target)
                                           : g_hash_table_lookup(by_partition, partition);
        if (!oldest || oldest->sequence_number > deletes->sequence_number)
            g_ptr_array_remove_index_fast(plan->deletes, i);
    }
}

void iceberg_plan_clear(IcebergPlan *plan)
{
    g_clear_pointer(&plan->data, g_ptr_array_unref);
    g_clear_pointer(&plan->deletes, g_ptr_array_unref);
    g_clear_pointer(&plan->partitions, g_hash_table_unref);
}
