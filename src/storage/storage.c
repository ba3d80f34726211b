#include "storage/storage.h"

#include <string.h>

#include "base/error.h"
#include "storage/file.h"
#include "storage/path.h"
#include "storage/remote/stores.h"

#define OUTSIDE "%s lies outside the table's folder and data_dirs"

struct Storage {
    char **roots;
};

static Storage *take_roots(GStrvBuilder *roots)
{
    Storage *storage = g_atomic_rc_box_new(Storage);
    storage->roots = g_strv_builder_end(roots);
    return storage;
}

Storage *storage_new(char *const *roots)
{
    g_autoptr(GStrvBuilder) copy = g_strv_builder_new();
    g_strv_builder_addv(copy, (const char **)roots);
    return take_roots(copy);
}

Storage *storage_with(const Storage *others, const char *folder)
{
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    g_strv_builder_add(roots, folder);
    if (others)
        g_strv_builder_addv(roots, (const char **)others->roots);
    return take_roots(roots);
}

static char *find_data_dir(const char *given, const char *state_dir, GError **error)
{
    g_autofree char *root = file_real_path(given, error);
    if (!root)
        return NULL;
    if (file_kind(root) != FILE_FOLDER || !g_utf8_validate(root, -1, NULL))
        error_set(error, ERR_INVALID, "Not a folder with a UTF-8 name");
    else if (path_lies_in(root, state_dir) || path_lies_in(state_dir, root))
        error_set(error, ERR_INVALID, "It may not overlap the state folder");
    else
        return g_steal_pointer(&root);
    return NULL;
}

Storage *storage_of_data_dirs(char *const *data_dirs, const char *state_dir, GError **error)
{
    g_autofree char *real_state_dir = file_real_path(state_dir, NULL);
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    for (; *data_dirs; data_dirs++) {
        /* A store is not asked until a statement needs it. */
        if (path_is_remote(*data_dirs)) {
            g_autofree char *tidy = path_tidy(*data_dirs);
            g_strv_builder_add(roots, tidy);
            continue;
        }
        g_autoptr(GError) fault = NULL;
        g_autofree char *root =
            find_data_dir(*data_dirs, real_state_dir ? real_state_dir : state_dir, &fault);
        if (!root) {
            error_set(error, ERR_INVALID, "data_dirs: %s: %s", *data_dirs, fault->message);
            return NULL;
        }
        g_strv_builder_add(roots, root);
    }
    return take_roots(roots);
}

Storage *storage_ref(Storage *storage)
{
    return g_atomic_rc_box_acquire(storage);
}

static void clear(void *storage)
{
    g_strfreev(((Storage *)storage)->roots);
}

void storage_unref(Storage *storage)
{
    g_atomic_rc_box_release_full(storage, clear);
}

char *const *storage_roots(const Storage *storage)
{
    return storage->roots;
}

bool storage_holds(const Storage *storage, const char *path)
{
    for (char **root = storage->roots; *root; root++)
        if (path_lies_in(path, *root))
            return true;
    return false;
}

const char *storage_root_in(const Storage *storage, const char *folder)
{
    for (char **root = storage->roots; *root; root++)
        if (path_lies_in(*root, folder))
            return *root;
    return NULL;
}

/* Judged by the nearest parent that exists. */
static bool would_hold(const Storage *storage, const char *path)
{
    if (path_is_remote(path))
        return true;
    g_autofree char *parent = g_strdup(path);
    for (char *slash = strrchr(parent, '/'); slash; slash = strrchr(parent, '/')) {
        *slash = '\0';
        g_autofree char *real = file_real_path(parent, NULL);
        if (real)
            return storage_holds(storage, real);
    }
    return storage_holds(storage, "/");
}

/* With no links there, this needs no look, and so none is taken outside. */
static bool holds_remote(const Storage *storage, const char *path, GError **error)
{
    g_auto(Address) address = {0};
    if (!address_parse(path, &address, error))
        return false;
    g_autoptr(Stores) stores = stores_current();
    g_autofree char *real = address_path(&address);
    return (storage_holds(storage, real) && stores_reach(stores, &address) != REACH_OUTSIDE) ||
           error_set(error, ERR_DENIED, OUTSIDE, path);
}

char *storage_resolve(const Storage *storage, const char *location, GError **error)
{
    const char *path = path_of_location(location);
    if (!path) {
        error_set(error, ERR_UNSUPPORTED, "%s is not a local file, nor one in S3 or HDFS",
                  location);
        return NULL;
    }
    if (path_is_remote(path) && !holds_remote(storage, path, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    g_autofree char *real = file_real_path(path, &cause);
    if (real && storage_holds(storage, real))
        return g_steal_pointer(&real);
    if (!real && would_hold(storage, path))
        error_set(error, ERR_STORAGE, "Cannot read %s: %s", path, cause->message);
    else
        error_set(error, ERR_DENIED, OUTSIDE, path);
    return NULL;
}
