#include "table/iceberg/versions.h"

#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "storage/folder.h"
#include "table/iceberg/document.h"

#define METADATA_SUFFIX ".metadata.json"
#define MAX_DIGITS 15
#define NANOSECONDS 1000000000LL

static const char *name_in(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int64_t iceberg_version_of(const char *path)
{
    const char *name = name_in(path);
    const char *digits = name + (*name == 'v');
    size_t count = strspn(digits, "0123456789");
    bool is_metadata =
        g_str_has_suffix(name, METADATA_SUFFIX) || g_str_has_suffix(name, METADATA_SUFFIX ".gz");
    if (!is_metadata || count == 0 || count > MAX_DIGITS ||
        (digits[count] != '-' && digits[count] != '.'))
        return -1;
    return g_ascii_strtoll(digits, NULL, 10);
}

int64_t iceberg_version_time(const char *path)
{
    FileInfo info;
    return file_stat(path, &info, NULL) ? info.modified.tv_sec * NANOSECONDS + info.modified.tv_nsec
                                        : 0;
}

static int newest_first(const void *first, const void *second)
{
    int64_t a = iceberg_version_of(*(char *const *)first);
    int64_t b = iceberg_version_of(*(char *const *)second);
    if (a == b) {
        a = iceberg_version_time(*(char *const *)first);
        b = iceberg_version_time(*(char *const *)second);
    }
    return (a < b) - (a > b);
}

GPtrArray *iceberg_versions_list(const char *folder)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (iceberg_version_of(entry->name) >= 0)
            g_ptr_array_add(paths, g_strdup(entry->path));
    }
    pace_sort(paths, newest_first);
    return paths;
}

bool iceberg_is_table_folder(const char *folder)
{
    g_autofree char *inner = g_build_filename(folder, "metadata", NULL);
    g_autoptr(GPtrArray) paths = iceberg_versions_list(inner);
    return paths->len > 0;
}

const char *iceberg_version_logged(const json_t *document, int64_t version)
{
    const json_t *log = json_object_get(document, "metadata-log");
    for (size_t i = 0; i < json_array_size(log); i++) {
        const char *file = json_text_of(json_array_get(log, i), "metadata-file");
        if (file && iceberg_version_of(file) == version)
            return file;
    }
    return NULL;
}

bool iceberg_version_is_logged(const json_t *document, const char *path)
{
    const char *logged = iceberg_version_logged(document, iceberg_version_of(path));
    return logged && g_str_equal(name_in(logged), name_in(path));
}

/* A table may have thousands of large files, so those that plainly precede the newest go unread. */
static bool may_be_of_other_table(const GPtrArray *paths, guint place, const json_t *newest)
{
    const char *path = paths->pdata[place];
    int64_t version = iceberg_version_of(path);
    return !iceberg_version_is_logged(newest, path) &&
           (place == paths->len - 1 || version == iceberg_version_of(paths->pdata[place - 1]) ||
            version == iceberg_version_of(paths->pdata[place + 1]) ||
            iceberg_version_time(path) >= iceberg_version_time(paths->pdata[0]));
}

/* A catalog that drops a table leaves its files, and may then make another in the same folder. */
static bool check_one_table(const char *folder, const GPtrArray *paths, const Storage *storage,
                            GError **error)
{
    g_autoptr(json_t) newest = iceberg_document_read(paths->pdata[0], storage, NULL);
    const char *uuid = json_text_of(newest, "table-uuid");
    for (guint i = 1; uuid && i < paths->len; i++) {
        g_autoptr(json_t) other = may_be_of_other_table(paths, i, newest)
                                      ? iceberg_document_read(paths->pdata[i], storage, NULL)
                                      : NULL;
        const char *other_uuid = json_text_of(other, "table-uuid");
        if (other_uuid && g_ascii_strcasecmp(uuid, other_uuid) != 0)
            return error_set(error, ERR_INVALID,
                             "%s holds the metadata of several tables: %s and %s differ in their "
                             "table-uuid",
                             folder, name_in(paths->pdata[0]), name_in(paths->pdata[i]));
    }
    return true;
}

static char *find_newest(const char *folder, const Storage *storage, GError **error)
{
    g_autoptr(GPtrArray) paths = iceberg_versions_list(folder);
    if (!paths->len) {
        error_set(error, ERR_NOT_FOUND, "There is no Iceberg metadata in %s", folder);
        error_hint(error, "Give the table's folder or its current " METADATA_SUFFIX " file.");
        return NULL;
    }
    int64_t highest = iceberg_version_of(paths->pdata[0]);
    if (check_one_table(folder, paths, storage, error) &&
        (paths->len == 1 || iceberg_version_of(paths->pdata[1]) != highest ||
         error_set(error, ERR_INVALID, "%s has several metadata files of version %" G_GINT64_FORMAT,
                   folder, highest)))
        return g_strdup(paths->pdata[0]);
    error_hint(error, "Give the table's current " METADATA_SUFFIX " file.");
    return NULL;
}

char *iceberg_metadata_find(const char *location, const Storage *storage, GError **error)
{
    g_autofree char *path = storage_resolve(storage, location, error);
    if (!path || file_kind(path) != FILE_FOLDER)
        return g_steal_pointer(&path);
    g_autofree char *inner = g_build_filename(path, "metadata", NULL);
    g_autofree char *folder =
        storage_resolve(storage, file_kind(inner) == FILE_FOLDER ? inner : path, error);
    g_autofree char *newest = folder ? find_newest(folder, storage, error) : NULL;
    return newest ? storage_resolve(storage, newest, error) : NULL;
}

char *iceberg_metadata_next_path(const IcebergMetadata *metadata, const char *folder,
                                 const char *tag)
{
    g_autofree char *inner = g_build_filename(folder, "metadata", NULL);
    g_autoptr(GPtrArray) paths = iceberg_versions_list(inner);
    int64_t own = metadata->path ? iceberg_version_of(metadata->path) : -1;
    int64_t highest = paths->len ? iceberg_version_of(paths->pdata[0]) : -1;
    return g_strdup_printf("%s/%05" G_GINT64_FORMAT "-%s" METADATA_SUFFIX, inner,
                           MAX(own, highest) + 1, tag);
}
