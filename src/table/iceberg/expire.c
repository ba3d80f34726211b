#include "table/iceberg/expire.h"

#include <sys/stat.h>

#include "base/error.h"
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
                       char *const *roots, GPtrArray *freed, GError **error)
{
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    if (!iceberg_reach_table(after, roots, locations, error))
        return false;
    g_autoptr(GHashTable) kept = iceberg_reach_resolve(locations, roots);
    if (!iceberg_reach_table(before, roots, locations, error))
        return false;
    g_autoptr(GHashTable) all = iceberg_reach_resolve(locations, roots);
    GHashTableIter each;
    g_hash_table_iter_init(&each, all);
    for (void *path = NULL; g_hash_table_iter_next(&each, &path, NULL);)
        if (!g_hash_table_contains(kept, path))
            g_ptr_array_add(freed, g_strdup(path));
    return true;
}

bool iceberg_expire(IcebergMetadata *metadata, int64_t time_ms, char *const *roots,
                    GPtrArray *freed, GError **error)
{
    if (!check_collects(metadata, error))
        return false;
    g_autoptr(IcebergMetadata) before = iceberg_metadata_from_json(metadata->document, error);
    return before && iceberg_retention_apply(metadata, time_ms, g_get_real_time() / 1000, error) &&
           (before->snapshots->len == metadata->snapshots->len ||
            find_freed(before, metadata, roots, freed, error));
}

/* It follows no link, and takes none for an orphan. Nor does it enter another table. */
static void add_unnamed(const char *folder, GHashTable *named, int64_t time_ms, GPtrArray *orphans)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat status;
        if (g_hash_table_contains(named, path) || g_str_equal(name, VERSION_HINT) ||
            lstat(path, &status) != 0)
            continue;
        int64_t written_ms = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
        if (S_ISDIR(status.st_mode) && !iceberg_is_table_folder(path))
            add_unnamed(path, named, time_ms, orphans);
        else if (S_ISREG(status.st_mode) && written_ms < time_ms)
            g_ptr_array_add(orphans, g_steal_pointer(&path));
    }
}

bool iceberg_find_orphans(const IcebergMetadata *metadata, const char *folder, int64_t time_ms,
                          char *const *roots, GPtrArray *orphans, GError **error)
{
    g_autoptr(GHashTable) locations = iceberg_reach_new();
    if (!check_collects(metadata, error) || !iceberg_reach_table(metadata, roots, locations, error))
        return false;
    g_autoptr(GHashTable) named = iceberg_reach_resolve(locations, roots);
    add_unnamed(folder, named, time_ms, orphans);
    return true;
}
