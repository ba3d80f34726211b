#include "table/iceberg/commit.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/units.h"
#include "storage/path.h"
#include "table/iceberg/conflict.h"
#include "table/iceberg/snapshot.h"
#include "table/iceberg/summary.h"

/* Each commit adds a manifest, and each scan opens them all; so small ones are merged. */
#define MAX_SMALL_MANIFESTS 64
#define SMALL_MANIFEST_BYTES MIB

typedef struct {
    const IcebergMetadata *metadata;
    const IcebergChange *change;
    const IcebergPlace *place;
    IcebergSnapshot draft;
    IcebergReplaces replaces;
    GHashTable *appends;    /* ids of the snapshots since the base */
    GHashTable *paths;      /* to remove, and not yet found */
    GHashTable *partitions; /* those to replace or that a compaction writes, by their keys */
    GPtrArray *carried;     /* the files of the manifests that are written anew */
    GPtrArray *manifests;   /* the new snapshot's */
    IcebergTally added;
    IcebergTally removed;
} Builder;

static void builder_clear(Builder *builder)
{
    g_clear_pointer(&builder->appends, g_hash_table_unref);
    g_hash_table_unref(builder->paths);
    g_hash_table_unref(builder->partitions);
    g_ptr_array_unref(builder->carried);
    g_ptr_array_unref(builder->manifests);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static bool is_compaction(const Builder *builder)
{
    return g_str_equal(builder->change->operation, "replace");
}

static bool note_change(Builder *builder, GError **error)
{
    const IcebergChange *change = builder->change;
    if (builder->replaces == ICEBERG_REPLACES_PARTITIONS &&
        !iceberg_spec_is_partitioned(builder->metadata->spec))
        builder->replaces = ICEBERG_REPLACES_ALL;
    for (size_t i = 0; i < json_array_size(change->removed); i++)
        g_hash_table_add(builder->paths,
                         (char *)json_string_value(json_array_get(change->removed, i)));
    for (guint i = 0; i < change->added->len; i++) {
        const IcebergFile *file = change->added->pdata[i];
        if (file->content != ICEBERG_DATA && builder->metadata->format_version < 2)
            return error_set(error, ERR_UNSUPPORTED,
                             "Rows of a format-version 1 table cannot be deleted; set that "
                             "property to 2");
        iceberg_tally_add(&builder->added, file);
        if (builder->replaces == ICEBERG_REPLACES_PARTITIONS || is_compaction(builder))
            g_hash_table_add(builder->partitions, iceberg_file_partition_key(file));
    }
    return true;
}

static bool is_removed(Builder *builder, const IcebergFile *file)
{
    if (g_hash_table_remove(builder->paths, file->path))
        return true;
    if (builder->replaces == ICEBERG_REPLACES_NOTHING ||
        g_hash_table_contains(builder->appends, &file->snapshot_id))
        return false;
    if (builder->replaces == ICEBERG_REPLACES_ALL)
        return true;
    g_autofree char *key = iceberg_file_partition_key(file);
    return g_hash_table_contains(builder->partitions, key);
}

/*
 * Bounds hold values of rows, which must not outlast the files. So does a partition that a
 * compaction leaves empty, and an old spec would keep its columns from being dropped. Other
 * engines need only the paths of those entries.
 */
static void mark_deleted(Builder *builder, IcebergFile *file)
{
    file->status = ICEBERG_DELETED;
    g_array_set_size(file->stats, 0);
    iceberg_tally_add(&builder->removed, file);
    if (!is_compaction(builder))
        return;
    g_autofree char *key = iceberg_file_partition_key(file);
    if (g_hash_table_contains(builder->partitions, key))
        return;
    const IcebergSpec *spec = builder->metadata->spec;
    file->spec_id = spec->id;
    g_array_set_size(file->partition, 0);
    for (guint i = 0; i < spec->count; i++)
        iceberg_file_add_partition(file, spec->fields[i].type, NULL);
}

static bool is_small(const IcebergManifest *manifest)
{
    return manifest->bytes < SMALL_MANIFEST_BYTES;
}

static bool wants_merge(const GPtrArray *manifests)
{
    guint small = 0;
    for (guint i = 0; i < manifests->len; i++)
        small += is_small(manifests->pdata[i]);
    return small >= MAX_SMALL_MANIFESTS;
}

/* Takes over a manifest of the parent. It stays as it is, or its files are carried to a new one. */
static bool carry_over(Builder *builder, IcebergManifest *given, bool merges, GError **error)
{
    g_autoptr(IcebergManifest) manifest = given;
    if (!manifest->files[ICEBERG_ADDED] && !manifest->files[ICEBERG_EXISTING])
        return true;
    if (builder->replaces == ICEBERG_REPLACES_PARTITIONS && manifest->content == ICEBERG_DATA &&
        manifest->spec_id != builder->metadata->spec->id)
        return error_set(error, ERR_UNSUPPORTED,
                         "Partitions cannot be overwritten while the table has files of an earlier "
                         "partition spec; OPTIMIZE it first");
    bool joins_merge = merges && is_small(manifest);
    g_autoptr(GPtrArray) files = iceberg_files_new();
    if ((joins_merge || builder->replaces || g_hash_table_size(builder->paths)) &&
        !iceberg_manifest_read(builder->metadata, manifest, NULL, builder->place->storage, files,
                               error))
        return false;
    bool loses_files = false;
    bool keeps_equality = false;
    for (guint i = 0; i < files->len; i++) {
        IcebergFile *file = files->pdata[i];
        file->status = ICEBERG_EXISTING;
        if (is_removed(builder, file)) {
            mark_deleted(builder, file);
            loses_files = true;
        } else {
            keeps_equality |= file->by_equality;
        }
    }
    if (loses_files && keeps_equality)
        return iceberg_refuse_equality_deletes(error);
    if (loses_files || (joins_merge && !keeps_equality))
        g_ptr_array_extend_and_steal(builder->carried, g_steal_pointer(&files));
    else
        g_ptr_array_add(builder->manifests, g_steal_pointer(&manifest));
    return true;
}

static bool carry_over_all(Builder *builder, GError **error)
{
    const IcebergMetadata *metadata = builder->metadata;
    g_autoptr(GPtrArray) old =
        iceberg_manifest_list_read(metadata, metadata->current, builder->place->storage, error);
    if (!old)
        return false;
    bool merges = wants_merge(old);
    while (old->len)
        if (!carry_over(builder, g_ptr_array_steal_index(old, 0), merges, error))
            return false;
    return !g_hash_table_size(builder->paths) ||
           error_set(error, ERR_WRONG_STATE, "A file that was to be replaced has left the table");
}

/* A manifest has one spec and one content. */
static int by_manifest(const void *first, const void *second)
{
    const IcebergFile *a = *(IcebergFile *const *)first;
    const IcebergFile *b = *(IcebergFile *const *)second;
    if (a->content != b->content)
        return a->content < b->content ? -1 : 1;
    return (a->spec_id > b->spec_id) - (a->spec_id < b->spec_id);
}

static bool write_manifests(Builder *builder, const GPtrArray *files, GError **error)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (guint i = 0; i < files->len; i++)
        if (!((IcebergFile *)files->pdata[i])->by_equality)
            g_ptr_array_add(sorted, files->pdata[i]);
    pace_sort(sorted, by_manifest);

    g_autoptr(GPtrArray) group = g_ptr_array_new();
    for (guint i = 0; i < sorted->len; i++) {
        g_ptr_array_add(group, sorted->pdata[i]);
        if (i + 1 < sorted->len && by_manifest(&sorted->pdata[i], &sorted->pdata[i + 1]) == 0)
            continue;
        g_autofree char *path = g_strdup_printf("%s/%s-m%u.avro", builder->place->folder,
                                                builder->place->tag, builder->manifests->len);
        IcebergManifest *manifest =
            iceberg_manifest_write(builder->metadata, &builder->draft, group, path, error);
        if (!manifest)
            return false;
        g_ptr_array_add(builder->manifests, manifest);
        g_ptr_array_set_size(group, 0);
    }
    return true;
}

bool iceberg_commit(IcebergMetadata *metadata, const IcebergChange *change,
                    const IcebergPlace *place, int64_t now_ms, GError **error)
{
    g_auto(Builder) builder = {
        .metadata = metadata,
        .change = change,
        .place = place,
        .draft = iceberg_snapshot_draft(metadata, now_ms),
        .replaces = change->replaces,
        .appends = change->replaces ? iceberg_appends_since(metadata, change->base_id) : NULL,
        .paths = g_hash_table_new(g_str_hash, g_str_equal),
        .partitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .carried = iceberg_files_new(),
        .manifests = iceberg_manifests_new(),
    };
    if (!note_change(&builder, error) || !carry_over_all(&builder, error) ||
        !write_manifests(&builder, builder.carried, error) ||
        !write_manifests(&builder, change->added, error))
        return false;

    g_autofree char *path =
        g_strdup_printf("%s/snap-%" PRId64 "-%s.avro", place->folder, builder.draft.id, place->tag);
    g_autofree char *location = path_to_location(path, metadata->location);
    g_autoptr(json_t) summary = iceberg_summary_new(
        change->operation, &builder.added, &builder.removed, builder.manifests, metadata->current);
    builder.draft.manifest_list = location;
    builder.draft.summary = summary;
    return iceberg_manifest_list_write(metadata, &builder.draft, builder.manifests, path, error) &&
           iceberg_snapshot_add(metadata, &builder.draft, error);
}
