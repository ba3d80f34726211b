#include "table/location.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/text.h"

#define MAX_FOLDER_DEPTH 32

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

typedef struct {
    char *const *roots;
    FileList *files;
    GHashTable *folders_seen;
} Walk;

bool location_lies_in(const char *path, const char *folder)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

bool location_lies_in_any(const char *path, char *const *roots)
{
    for (; *roots; roots++)
        if (location_lies_in(path, *roots))
            return true;
    return false;
}

char **location_roots(const char *folder, char *const *data_dirs)
{
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    g_strv_builder_add(roots, folder);
    g_strv_builder_addv(roots, (const char **)data_dirs);
    return g_strv_builder_end(roots);
}

char **location_resolve_roots(char *const *data_dirs, const char *state_dir, GError **error)
{
    g_autofree char *real_state_dir = realpath(state_dir, NULL);
    if (real_state_dir)
        state_dir = real_state_dir;
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    for (; *data_dirs; data_dirs++) {
        g_autofree char *root = realpath(*data_dirs, NULL);
        const char *fault = NULL;
        if (!root)
            fault = g_strerror(errno);
        else if (!g_file_test(root, G_FILE_TEST_IS_DIR) || !g_utf8_validate(root, -1, NULL))
            fault = "Not a folder with a UTF-8 name";
        else if (location_lies_in(root, state_dir) || location_lies_in(state_dir, root))
            fault = "It may not overlap the state folder";
        if (fault) {
            error_set(error, ERR_INVALID, "data_dirs: %s: %s", *data_dirs, fault);
            return NULL;
        }
        g_strv_builder_add(roots, root);
    }
    return g_strv_builder_end(roots);
}

static bool refuse_outside(const char *path, char *const *roots, GError **error)
{
    error_set(error, ERR_DENIED, "%s is not under the server's data_dirs", path);
    return *roots ? false : error_hint(error, "That setting is empty.");
}

/* Outside the roots a missing path gets the same answer as any other, so none can be probed. */
static char *resolve(const char *path, char *const *roots, GError **error)
{
    g_autofree char *real = realpath(path, NULL);
    int cause = errno;
    if (real && location_lies_in_any(real, roots))
        return g_steal_pointer(&real);

    g_autofree char *ancestor = g_canonicalize_filename(path, "/");
    g_autofree char *real_ancestor = NULL;
    while (!real && !(real_ancestor = realpath(ancestor, NULL)) && strcmp(ancestor, "/") != 0) {
        g_autofree char *child = ancestor;
        ancestor = g_path_get_dirname(child);
    }
    if (real_ancestor && location_lies_in_any(real_ancestor, roots) && !strstr(path, "/.."))
        error_set(error, ERR_NOT_FOUND, "Cannot read %s: %s", path, g_strerror(cause));
    else
        refuse_outside(path, roots, error);
    return NULL;
}

/* Hadoop's file: URIs are not percent-encoded. */
static const char *local_path(const char *location, GError **error)
{
    const char *scheme = g_uri_peek_scheme(location);
    const char *path = location;
    if (scheme && strcmp(scheme, "file") != 0) {
        error_set(error, ERR_UNSUPPORTED, "%s:// locations are not supported; give a local path",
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

char *location_check(const char *location, char *const *roots, GError **error)
{
    const char *path = local_path(location, error);
    g_autofree char *real = path ? resolve(path, roots, error) : NULL;
    return real ? g_strdup(path) : NULL;
}

char *location_check_new(const char *location, char *const *roots, GError **error)
{
    const char *path = local_path(location, error);
    g_autoptr(GError) fault = NULL;
    g_autofree char *real = path ? resolve(path, roots, &fault) : NULL;
    if (!fault || error_code(fault) == ERR_NOT_FOUND)
        return g_strdup(path);
    g_propagate_error(error, g_steal_pointer(&fault));
    return NULL;
}

bool location_is_hidden(const char *name)
{
    return *name == '_' || *name == '.';
}

static bool cannot_read(const char *path, GError **error)
{
    return error_set(error, ERR_STORAGE, "Cannot read %s: %s", path, g_strerror(errno));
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

static bool is_folder(DIR *parent, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(parent), entry->d_name, &status, 0) == 0 && S_ISDIR(status.st_mode);
}

GPtrArray *location_list_folders(const char *path, char *const *roots, GError **error)
{
    g_autofree char *real = resolve(path, roots, error);
    g_autoptr(DIR) entries = real ? opendir(real) : NULL;
    if (real && !entries)
        cannot_read(path, error);
    if (!entries)
        return NULL;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (g_str_equal(entry->d_name, ".") || g_str_equal(entry->d_name, "..") ||
            !is_folder(entries, entry))
            continue;
        if (!check_not_transactional(real, entry->d_name, error))
            return NULL;
        g_ptr_array_add(names, g_strdup(entry->d_name));
    }
    return g_steal_pointer(&names);
}

bool location_find_purgeable(const char *path, char *const *roots, char **found, GError **error)
{
    g_autoptr(GError) fault = NULL;
    g_autofree char *real = resolve(path, roots, &fault);
    if (!real && error_code(fault) == ERR_NOT_FOUND)
        return true;
    if (!real) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    for (; *roots; roots++)
        if (location_lies_in(*roots, real))
            return error_set(error, ERR_DENIED,
                             "Cannot delete %s: it is or holds one of the server's data_dirs",
                             path);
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
    g_autoptr(DIR) entries = opendir(folder);
    if (!entries)
        return cannot_read(folder, error);

    walk->files->directories++;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (is_folder(entries, entry) && !check_not_transactional(folder, entry->d_name, error))
            return false;
        if (location_is_hidden(entry->d_name))
            continue;
        g_autofree char *path = g_build_filename(folder, entry->d_name, NULL);
        if (!walk_path(walk, path, entry->d_type == DT_REG || entry->d_type == DT_DIR, depth + 1,
                       error))
            return false;
    }
    return true;
}

static bool walk_path(Walk *walk, const char *path, bool is_real, int depth, GError **error)
{
    g_autofree char *real = is_real ? g_strdup(path) : resolve(path, walk->roots, error);
    struct stat status;
    if (!real)
        return false;
    if (stat(real, &status) != 0)
        return cannot_read(path, error);
    if (S_ISDIR(status.st_mode))
        return walk_folder(walk, real, depth, error);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return true;
    /* The engine takes a backslash for a folder separator. */
    if (!g_utf8_validate(real, -1, NULL) || strchr(real, '\\'))
        return error_set(error, ERR_UNSUPPORTED,
                         "Cannot read %s: file names must be UTF-8, without backslashes", path);
    int64_t facts[] = {status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    g_checksum_update(walk->files->fingerprint, (const guchar *)real, (gssize)strlen(real) + 1);
    g_checksum_update(walk->files->fingerprint, (const guchar *)facts, sizeof facts);
    walk->files->bytes += status.st_size;
    walk->files->modified = MAX(walk->files->modified, status.st_mtime);
    g_ptr_array_add(walk->files->paths, g_steal_pointer(&real));
    return true;
}

bool location_list_files(const char *path, char *const *roots, FileList *files, GError **error)
{
    *files = (FileList){.paths = g_ptr_array_new_with_free_func(g_free),
                        .fingerprint = g_checksum_new(G_CHECKSUM_SHA256)};
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {roots, files, seen};
    if (!walk_path(&walk, path, false, 0, error))
        return false;
    g_ptr_array_sort(files->paths, text_compare_indirect);
    return true;
}

void file_list_clear(FileList *files)
{
    g_clear_pointer(&files->paths, g_ptr_array_unref);
    g_clear_pointer(&files->fingerprint, g_checksum_free);
}
