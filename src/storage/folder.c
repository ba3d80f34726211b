#include "storage/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/iowait.h"
#include "base/pace.h"
#include "storage/far.h"
#include "storage/fault.h"
#include "storage/path.h"
#include "storage/remote/remote.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DIR, closedir)

typedef struct {
    FateJudge judge;
    void *data;
    bool goes_on; /* after a failure */
} Removal;

struct FolderLock {
    int descriptor;
};

static void free_entry(void *entry)
{
    pace_point();
    g_free(((FolderEntry *)entry)->path);
    g_free(entry);
}

/* Most file systems tell the usual kinds with the name. */
static FileKind kind_of(const struct dirent *found, const char *path)
{
    if (found->d_type == DT_REG || found->d_type == DT_DIR)
        return found->d_type == DT_REG ? FILE_REGULAR : FILE_FOLDER;
    FileInfo info;
    file_stat_link(path, &info, NULL);
    return info.kind;
}

static FolderEntry *add_entry(GPtrArray *entries, const char *folder, const char *name)
{
    char *path = g_build_filename(folder, name, NULL);
    FolderEntry *entry = g_new(FolderEntry, 1);
    *entry = (FolderEntry){path, strrchr(path, '/') + 1, FILE_UNKNOWN};
    g_ptr_array_add(entries, entry);
    return entry;
}

typedef struct {
    const char *folder;
    GPtrArray *entries;
    GHashTable *by_name;
    GHashTable *with_bytes; /* entries */
    const char *clash;
} Listing;

/* In S3, an empty object may stand beside a folder of its name. */
static void take_remote(const char *name, const RemoteInfo *info, void *data)
{
    Listing *listing = data;
    FolderEntry *entry = g_hash_table_lookup(listing->by_name, name);
    if (!entry) {
        entry = add_entry(listing->entries, listing->folder, name);
        g_hash_table_insert(listing->by_name, (char *)entry->name, entry);
    }
    if (entry->kind != FILE_FOLDER)
        entry->kind = info->kind == REMOTE_FOLDER ? FILE_FOLDER : FILE_REGULAR;
    if (info->bytes)
        g_hash_table_add(listing->with_bytes, entry);
    if (entry->kind == FILE_FOLDER && g_hash_table_contains(listing->with_bytes, entry))
        listing->clash = entry->name;
}

static GPtrArray *list_remote(const char *path, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) with_bytes = g_hash_table_new(NULL, NULL);
    Listing listing = {path, entries, by_name, with_bytes, NULL};
    if (!remote_list(path, take_remote, &listing, error))
        return NULL;
    if (!listing.clash)
        return g_steal_pointer(&entries);
    error_set(error, ERR_STORAGE, "it has both a file and a folder named %s", listing.clash);
    return NULL;
}

GPtrArray *folder_list(const char *path, GError **error)
{
    if (path_is_remote(path))
        return list_remote(path, error);
    g_auto(IoWait) wait = iowait_begin();
    g_autoptr(DIR) folder = opendir(path);
    if (!folder) {
        fault_cause(error);
        return NULL;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(free_entry);
    for (const struct dirent *found; (found = readdir(folder));) {
        if (!pace_check(error))
            return NULL;
        if (g_str_equal(found->d_name, ".") || g_str_equal(found->d_name, ".."))
            continue;
        FolderEntry *entry = add_entry(entries, path, found->d_name);
        entry->kind = kind_of(found, entry->path);
    }
    return g_steal_pointer(&entries);
}

bool folder_make(const char *path, GError **error)
{
    FileInfo info;
    if (path_is_remote(path))
        return true;
    if (file_stat_link(path, &info, NULL))
        return info.kind == FILE_FOLDER ||
               error_set(error, ERR_STORAGE, "Cannot write to %s: it is a link or a file", path);
    g_autofree char *parent = g_path_get_dirname(path);
    return folder_make(parent, error) &&
           (mkdir(path, 0777) == 0 || errno == EEXIST || fault_cannot("create", path, error)) &&
           file_sync(parent, error);
}

bool folder_ensure(const char *path, GError **error)
{
    if (path_is_remote(path))
        return file_exists(path) || remote_make_folder(path, error);
    return g_mkdir_with_parents(path, 0777) == 0 || fault_cause(error);
}

bool folder_make_private(const char *path, GError **error)
{
    return mkdir(path, 0700) == 0 || fault_cause(error);
}

/* Sets *holds_spared if anything stays. */
static bool remove_tree(const Removal *removal, const char *path, bool *holds_spared,
                        GError **error)
{
    FileInfo info;
    g_autoptr(GError) cause = NULL;
    if (!file_stat_link(path, &info, &cause))
        return info.kind == FILE_MISSING ||
               error_set(error, ERR_STORAGE, "Cannot delete %s: %s", path, cause->message);
    Fate fate = removal->judge ? removal->judge(path, &info, removal->data) : FATE_GOES;
    bool stays = fate != FATE_GOES;
    g_autoptr(GPtrArray) entries =
        info.kind == FILE_FOLDER && fate != FATE_STAYS_WHOLE ? folder_list(path, NULL) : NULL;
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (!remove_tree(removal, entry->path, &stays, error) && !removal->goes_on)
            return false;
    }
    *holds_spared |= stays;
    if (!pace_check(error))
        return false;
    if (!stays && path_is_remote(path))
        return far_remove(path, info.kind == FILE_FOLDER, error);
    return stays || remove(path) == 0 || errno == ENOENT || fault_cannot("delete", path, error);
}

bool folder_remove(const char *path, FateJudge judge, void *data, GError **error)
{
    bool holds_spared = false;
    return remove_tree(&(Removal){.judge = judge, .data = data}, path, &holds_spared, error);
}

void folder_discard(const char *path)
{
    bool holds_spared = false;
    remove_tree(&(Removal){.goes_on = true}, path, &holds_spared, NULL);
}

bool folder_abandon_puts(const char *path, GError **error)
{
    g_autoptr(GPtrArray) entries = path_is_remote(path) ? NULL : folder_list(path, NULL);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (entry->kind == FILE_FOLDER && !folder_abandon_puts(entry->path, error))
            return false;
        if (entry->kind == FILE_REGULAR && g_str_has_suffix(entry->name, FAR_NOTE_SUFFIX) &&
            !remote_abandon_put(entry->path, error))
            return false;
    }
    return true;
}

FolderLock *folder_lock(const char *path, GError **error)
{
    FolderLock lock = {open(path, O_RDONLY | O_CLOEXEC)};
    if (lock.descriptor >= 0 && flock(lock.descriptor, LOCK_EX | LOCK_NB) == 0)
        return g_memdup2(&lock, sizeof lock);
    if (errno == EWOULDBLOCK)
        error_set(error, ERR_STORAGE, "Another server is using it");
    else
        fault_cause(error);
    if (lock.descriptor >= 0)
        close(lock.descriptor);
    return NULL;
}

void folder_unlock(FolderLock *lock)
{
    close(lock->descriptor);
    g_free(lock);
}
