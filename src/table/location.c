#include "table/location.h"

#include <limits.h>
#include <string.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "table/veil.h"

#define MAX_FOLDER_DEPTH 32

typedef struct {
    const Storage *data_dirs;
    FileList *files;
    GHashTable *folders_seen;
} Walk;

/* As storage_resolve, in the words of one who gave a LOCATION. */
static char *resolve(const char *path, const Storage *data_dirs, GError **error)
{
    g_autoptr(GError) fault = NULL;
    char *real = storage_resolve(data_dirs, path, &fault);
    if (real)
        return real;
    if (error_code(fault) == ERR_INVALID) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return NULL;
    }
    if (error_code(fault) == ERR_STORAGE && !strstr(path, "/..")) {
        error_set(error, ERR_NOT_FOUND, "%s", fault->message);
        return NULL;
    }
    error_set(error, ERR_DENIED, "%s is not under the server's data_dirs", path);
    if (!*storage_roots(data_dirs))
        error_hint(error, "That setting is empty.");
    return NULL;
}

/* Hadoop's file: URIs are not percent-encoded. */
static const char *given_path(const char *location, GError **error)
{
    const char *scheme = g_uri_peek_scheme(location);
    const char *path = location;
    if (path_is_remote(location) && strlen(location) < PATH_MAX)
        return location;
    if (scheme && strcmp(scheme, "file") != 0 && !path_is_remote(location)) {
        error_set(error, ERR_UNSUPPORTED,
                  "%s:// locations are not supported; give a local path, or one in S3 or HDFS",
                  scheme);
        return NULL;
    }
    if (scheme)
        path += strlen("file:");
    if (scheme && g_str_has_prefix(path, "//"))
        path += strlen("//");
    if (*path == '/' && strlen(path) < PATH_MAX)
        return path;
    error_set(error, ERR_INVALID, "LOCATION must be an absolute path of under %d bytes", PATH_MAX);
    return NULL;
}

char *location_check(const char *location, const Storage *data_dirs, GError **error)
{
    const char *path = given_path(location, error);
    g_autofree char *real = path ? resolve(path, data_dirs, error) : NULL;
    return real ? g_strdup(path) : NULL;
}

char *location_check_new(const char *location, const Storage *data_dirs, GError **error)
{
    const char *path = given_path(location, error);
    g_autoptr(GError) fault = NULL;
    g_autofree char *real = path ? resolve(path, data_dirs, &fault) : NULL;
    if (!fault || error_code(fault) == ERR_NOT_FOUND)
        return g_strdup(path);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

char *location_real_place(const char *path)
{
    char *real = path_is_remote(path) ? path_tidy(path) : file_real_path(path, NULL);
    if (real)
        return real;
    g_autofree char *tidy = path_tidy(path);
    g_autofree char *parent = path_above(tidy);
    g_autofree char *above = location_real_place(parent);
    return g_build_filename(above, strrchr(tidy, '/') + 1, NULL);
}

char *location_find_folder(const char *location, const Storage *data_dirs, GError **error)
{
    g_autofree char *path = location_check_new(location, data_dirs, error);
    g_autofree char *real = path ? location_real_place(path) : NULL;
    if (!real)
        return NULL;
    FileInfo info;
    g_autoptr(GError) cause = NULL;
    file_stat_link(real, &info, &cause);
    if (!storage_holds(data_dirs, real))
        error_set(error, ERR_DENIED, "%s is not under the server's data_dirs", path);
    else if (!g_utf8_validate(real, -1, NULL))
        error_set(error, ERR_INVALID, "Cannot write to %s: its real name is not UTF-8", path);
    else if (info.kind != FILE_FOLDER && info.kind != FILE_MISSING)
        error_set(error, ERR_STORAGE, "Cannot write to %s: %s", path,
                  cause ? cause->message : "it is not a folder");
    else
        return g_steal_pointer(&real);
    return NULL;
}

bool location_check_plain(const char *folder, const Storage *data_dirs, GError **error)
{
    if (file_kind(folder) == FILE_MISSING)
        return true;
    g_autoptr(GPtrArray) folders = location_list_folders(folder, data_dirs, error);
    return folders != NULL;
}

bool location_is_hidden(const char *name)
{
    return *name == '_' || *name == '.';
}

/* Such tables keep files whose rows have been deleted, so reading them all would be wrong. */
static bool check_not_transactional(const char *folder, const char *name, GError **error)
{
    static const char *const prefixes[] = {"base_", "delta_", "delete_delta_"};
    const char *kind = g_str_equal(name, "_delta_log") ? "Delta Lake"
                       : g_str_equal(name, ".hoodie")  ? "Hudi"
                                                       : NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]) && g_ascii_isdigit(name[strlen(prefixes[i])]) &&
            !strchr(name, '='))
            kind = "transactional Hive";
    return !kind ||
           error_set(error, ERR_UNSUPPORTED,
                     "%s/%s is a folder of a %s table, which is not supported", folder, name, kind);
}

static bool leads_to_folder(const FolderEntry *entry)
{
    pace_point();
    return (entry->kind == FILE_LINK ? file_kind(entry->path) : entry->kind) == FILE_FOLDER;
}

static bool cannot_read(const char *path, GError **error)
{
    g_prefix_error(error, "Cannot read %s: ", path);
    return false;
}

GPtrArray *location_list_entries(const char *path, const Storage *data_dirs, GError **error)
{
    g_autofree char *real = resolve(path, data_dirs, error);
    GPtrArray *entries = real ? folder_list(real, error) : NULL;
    if (real && !entries)
        cannot_read(path, error);
    return entries;
}

GPtrArray *location_list_folders(const char *path, const Storage *data_dirs, GError **error)
{
    g_autoptr(GPtrArray) entries = location_list_entries(path, data_dirs, error);
    if (!entries)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(pace_free_memory);
    for (guint i = 0; i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (!leads_to_folder(entry))
            continue;
        if (!check_not_transactional(path, entry->name, error))
            return NULL;
        g_ptr_array_add(names, g_strdup(entry->name));
    }
    return g_steal_pointer(&names);
}

bool location_find_purgeable(const char *path, const Storage *data_dirs, char **found,
                             GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *real = resolve(path, data_dirs, &fault);
    if (!real && error_code(fault) == ERR_NOT_FOUND)
        return true;
    if (!real) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    if (storage_root_in(data_dirs, real))
        return error_set(error, ERR_DENIED,
                         "Cannot delete %s: it is or holds one of the server's data_dirs", path);
    *found = g_steal_pointer(&real);
    return true;
}

static bool walk_path(Walk *walk, const char *path, bool is_real, int depth, GError **error);

static bool walk_folder(Walk *walk, const char *folder, int depth, GError **error)
{
    if (!g_hash_table_add(walk->folders_seen, g_strdup(folder)))
        return true;
    if (depth > MAX_FOLDER_DEPTH)
        return error_set(error, ERR_LIMIT, "%s lies more than %d folders deep in its table", folder,
                         MAX_FOLDER_DEPTH);
    g_autoptr(GPtrArray) entries = folder_list(folder, error);
    if (!entries)
        return cannot_read(folder, error);

    walk->files->directories++;
    for (guint i = 0; i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (leads_to_folder(entry) && !check_not_transactional(folder, entry->name, error))
            return false;
        bool is_real = entry->kind == FILE_REGULAR || entry->kind == FILE_FOLDER;
        if (!location_is_hidden(entry->name) && !veil_hides(entry->path, entry->name) &&
            !walk_path(walk, entry->path, is_real, depth + 1, error))
            return false;
    }
    return true;
}

static bool walk_path(Walk *walk, const char *path, bool is_real, int depth, GError **error)
{
    g_autofree char *real = is_real ? g_strdup(path) : resolve(path, walk->data_dirs, error);
    FileInfo info;
    if (!real)
        return false;
    if (!file_stat(real, &info, error))
        return cannot_read(path, error);
    if (info.kind == FILE_FOLDER)
        return walk_folder(walk, real, depth, error);
    if (info.kind != FILE_REGULAR || info.bytes == 0)
        return true;
    /* The engine takes a local path's backslash for a folder separator. */
    if (!g_utf8_validate(real, -1, NULL) || (strchr(real, '\\') && !path_is_remote(real)))
        return error_set(error, ERR_UNSUPPORTED,
                         "Cannot read %s: file names must be UTF-8, without backslashes", path);
    int64_t facts[] = {info.bytes, info.changed.tv_sec, info.changed.tv_nsec};
    g_checksum_update(walk->files->fingerprint, (const guchar *)real, (gssize)strlen(real) + 1);
    g_checksum_update(walk->files->fingerprint, (const guchar *)facts, sizeof facts);
    if (info.version)
        g_checksum_update(walk->files->fingerprint, (guchar *)&info.version, sizeof info.version);
    walk->files->bytes += info.bytes;
    walk->files->modified = MAX(walk->files->modified, info.modified.tv_sec);
    g_ptr_array_add(walk->files->paths, g_steal_pointer(&real));
    return true;
}

FileList file_list_new(void)
{
    return (FileList){.paths = g_ptr_array_new_with_free_func(pace_free_memory),
                      .fingerprint = g_checksum_new(G_CHECKSUM_SHA256)};
}

bool location_add_files(const char *path, const Storage *data_dirs, FileList *files, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {data_dirs, files, seen};
    return veil_prepare(error) && walk_path(&walk, path, false, 0, error);
}

bool location_list_files(const char *path, const Storage *data_dirs, FileList *files,
                         GError **error)
{
    *files = file_list_new();
    if (!location_add_files(path, data_dirs, files, error))
        return false;
    pace_sort(files->paths, text_compare_indirect);
    return true;
}

void file_list_clear(FileList *files)
{
    g_clear_pointer(&files->paths, g_ptr_array_unref);
    g_clear_pointer(&files->fingerprint, g_checksum_free);
}
