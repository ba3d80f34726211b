#include "warehouse/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/units.h"
#include "table/iceberg/files.h"

/* An executor that has just been killed may still add a file. */
#define REMOVAL_ATTEMPTS 3

static bool cannot(const char *verb, const char *path, GError **error)
{
    return error_set(error, ERR_STORAGE, "Cannot %s %s: %s", verb, path, g_strerror(errno));
}

static bool is_real(const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    return real && g_str_equal(real, path);
}

bool files_make_folder(const char *path, GError **error)
{
    struct stat status;
    if (lstat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ||
               error_set(error, ERR_STORAGE, "Cannot write to %s: it is a link or a file", path);
    g_autofree char *parent = g_path_get_dirname(path);
    return files_make_folder(parent, error) &&
           (mkdir(path, 0777) == 0 || errno == EEXIST || cannot("create", path, error)) &&
           iceberg_file_sync(parent, error);
}

static bool copy(int source, const char *to, GError **error)
{
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (target < 0)
        return cannot("create", to, error);
    ssize_t sent = 0;
    do
        sent = sendfile(target, source, NULL, GIB);
    while (sent > 0);
    bool copied = (sent == 0 && fsync(target) == 0) || cannot("write", to, error);
    close(target);
    return copied;
}

bool files_move(const char *from, const char *to, GError **error)
{
    if (rename(from, to) == 0)
        return true;
    int source = errno == EXDEV ? open(from, O_RDONLY | O_CLOEXEC) : -1;
    if (source < 0)
        return cannot("create", to, error);
    bool copied = copy(source, to, error);
    close(source);
    return copied;
}

static bool remove_tree(const char *path, const Claims *claims, const char **owner, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);
    if (!is_real(parent))
        return true;
    for (int attempt = 1; attempt < REMOVAL_ATTEMPTS; attempt++)
        if (claims_remove_rest(claims, path, owner, NULL))
            return true;
    return claims_remove_rest(claims, path, owner, error);
}

static bool remove_tagged(const Stray *stray, const char *part, GError **error)
{
    g_autofree char *folder = g_build_filename(stray->path, part, NULL);
    if (!is_real(folder))
        return true;
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (strstr(name, stray->tag) && unlink(path) != 0 && errno != ENOENT)
            return cannot("delete", path, error);
    }
    return entries != NULL;
}

bool files_remove(const Stray *stray, const Claims *claims, const char **owner, GError **error)
{
    if (!*stray->tag)
        return remove_tree(stray->path, claims, owner, error);
    return remove_tagged(stray, DATA_FOLDER, error) && remove_tagged(stray, METADATA_FOLDER, error);
}
