#include "table/iceberg/reach.h"

#include "base/pace.h"
#include "storage/file.h"
#include "storage/path.h"
#include "table/iceberg/manifest.h"

GHashTable *iceberg_reach_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, pace_free_memory, NULL);
}

/* True if it is new to the set. */
static bool add(GHashTable *locations, const char *location)
{
    return location && g_hash_table_add(locations, g_strdup(location));
}

static bool is_gone(const char *location)
{
    const char *path = location ? path_of_location(location) : NULL;
    return path && file_kind(path) == FILE_MISSING;
}

bool iceberg_reach_snapshot(const IcebergMetadata *metadata, const IcebergSnapshot *snapshot,
                            const Storage *storage, GHashTable *locations, GError **error)
{
    bool is_past = snapshot != metadata->current;
    if (!snapshot || (is_past && is_gone(snapshot->manifest_list)))
        return true;
    add(locations, snapshot->manifest_list);
    g_autoptr(GPtrArray) manifests = iceberg_manifest_list_read(metadata, snapshot, storage, error);
    for (guint i = 0; manifests && i < manifests->len; i++) {
        const IcebergManifest *manifest = manifests->pdata[i];
        if (add(locations, manifest->path) && !(is_past && is_gone(manifest->path)) &&
            !iceberg_manifest_list_files(metadata, manifest, storage, locations, error))
            return false;
    }
    return manifests != NULL;
}

static void add_listed(const IcebergMetadata *metadata, const char *list, const char *member,
                       GHashTable *locations)
{
    const json_t *entries = json_object_get(metadata->document, list);
    for (size_t i = 0; i < json_array_size(entries); i++)
        add(locations, json_text_of(json_array_get(entries, i), member));
}

bool iceberg_reach_table(const IcebergMetadata *metadata, const Storage *storage,
                         GHashTable *locations, GError **error)
{
    add(locations, metadata->path);
    add_listed(metadata, "metadata-log", "metadata-file", locations);
    add_listed(metadata, "statistics", "statistics-path", locations);
    add_listed(metadata, "partition-statistics", "statistics-path", locations);
    bool reached = iceberg_reach_snapshot(metadata, metadata->current, storage, locations, error);
    for (guint i = 0; reached && i < metadata->snapshots->len; i++)
        reached = iceberg_reach_snapshot(metadata, metadata->snapshots->pdata[i], storage,
                                         locations, error);
    return reached;
}

GHashTable *iceberg_reach_resolve(GHashTable *locations, const Storage *storage)
{
    GHashTable *paths = iceberg_reach_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, locations);
    for (void *location = NULL; g_hash_table_iter_next(&each, &location, NULL);) {
        char *real = storage_resolve(storage, location, NULL);
        if (real)
            g_hash_table_add(paths, real);
    }
    return paths;
}

bool iceberg_reach_is_whole(const IcebergMetadata *metadata, const Storage *storage)
{
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    bool whole = iceberg_reach_snapshot(metadata, metadata->current, storage, locations, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, locations);
    for (void *location = NULL; whole && g_hash_table_iter_next(&each, &location, NULL);)
        whole = !is_gone(location);
    return whole;
}
