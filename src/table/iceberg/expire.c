#include "table/iceberg/expire.h"

#include "base/error.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "table/iceberg/reach.h"
#include "table/iceberg/retention.h"
#include "table/iceberg/versions.h"
#include "table/properties.h"

/* Hadoop's catalog finds the current metadata file by it. */
#define VERSION_HINT "version-hint.text"

static bool check_collects(const IcebergMetadata *metadata, GError **error)
{
    return properties_allow_collection(metadata->properties) ||
           error_set(error, ERR_WRONG_STATE,
                     "No file can be deleted while the table's gc.enabled is false (as all but "
                     "'true' is), since other tables may share its files");
}

/* Files are compared by real path, as two locations may name the same one. */
static bool find_freed(const IcebergMetadata *before, const IcebergMetadata *after,
                       const Storage *storage, GPtrArray *freed, GError **error)
{
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    if (!iceberg_reach_table(after, storage, locations, error))
        return false;
    g_autoptr(GHashTable) kept = iceberg_reach_resolve(locations, storage);
    if (!iceberg_reach_table(before, storage, locations, error))
        return false;
    g_autoptr(GHashTable) all = iceberg_reach_resolve(locations, storage);
    GHashTableIter each;
    g_hash_table_iter_init(&each, all);
    for (void *path = NULL; g_hash_table_iter_next(&each, &path, NULL);)
        if (!g_hash_table_contains(kept, path))
            g_ptr_array_add(freed, g_strdup(path));
    return true;
}

bool iceberg_expire(IcebergMetadata *metadata, int64_t time_ms, const Storage *storage,
                    GPtrArray *freed, GError **error)
{
    if (!check_collects(metadata, error))
        return false;
    g_autoptr(IcebergMetadata) before = iceberg_metadata_from_json(metadata->document, error);
    return before && iceberg_retention_apply(metadata, time_ms, g_get_real_time() / 1000, error) &&
           (before->snapshots->len == metadata->snapshots->len ||
            find_freed(before, metadata, storage, freed, error));
}

/* It follows no link, and takes none for an orphan. Nor does it enter another table. */
static void add_unnamed(const char *folder, GHashTable *named, int64_t time_ms, GPtrArray *orphans)
{
    g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        const char *path = entry->path;
        FileInfo info;
        if (g_hash_table_contains(named, path) || g_hash_table_contains(named, entry->name) ||
            g_str_equal(entry->name, VERSION_HINT) || !file_stat_link(path, &info, NULL))
            continue;
        int64_t written_ms = info.modified.tv_sec * 1000 + info.modified.tv_nsec / 1000000;
        if (info.kind == FILE_FOLDER && !iceberg_is_table_folder(path))
            add_unnamed(path, named, time_ms, orphans);
        else if (info.kind == FILE_REGULAR && written_ms < time_ms)
            g_ptr_array_add(orphans, g_strdup(path));
    }
}

/* Other engines may know a store by a name that we do not, so there a file's own name spares it. */
static void add_remote_names(GHashTable *locations, GHashTable *named)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, locations);
    for (void *location = NULL; g_hash_table_iter_next(&each, &location, NULL);)
        if (!path_of_location(location) || path_is_remote(location))
            g_hash_table_add(named, g_path_get_basename(location));
}

bool iceberg_find_orphans(const IcebergMetadata *metadata, const char *folder, int64_t time_ms,
                          const Storage *storage, GPtrArray *orphans, GError **error)
{
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    if (!check_collects(metadata, error) ||
        !iceberg_reach_table(metadata, storage, locations, error))
        return false;
    g_autoptr(GHashTable) named = iceberg_reach_resolve(locations, storage);
    add_remote_names(locations, named);
    add_unnamed(folder, named, time_ms, orphans);
    return true;
}
