#include "storage/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/iowait.h"
#include "base/pace.h"
#include "base/units.h"
#include "storage/far.h"
#include "storage/fault.h"
#include "storage/path.h"

/* The most that is read or written between two checkpoints. */
#define STEP_BYTES ((size_t)(128 * KIB))
#define DOWNLOAD_BYTES ((size_t)(8 * MIB))

struct FileReader {
    int descriptor;
    FarReader *far; /* in place of that */
    FileInfo info;
};

static FileKind kind_of(mode_t mode)
{
    return S_ISREG(mode)   ? FILE_REGULAR
           : S_ISDIR(mode) ? FILE_FOLDER
           : S_ISLNK(mode) ? FILE_LINK
                           : FILE_SPECIAL;
}

/* `result` is that of the call which filled `status`. */
static bool describe(int result, const struct stat *status, FileInfo *info, GError **error)
{
    pace_point();
    if (result != 0) {
        *info = (FileInfo){.kind = errno == ENOENT ? FILE_MISSING : FILE_UNKNOWN};
        return fault_cause(error);
    }
    *info = (FileInfo){kind_of(status->st_mode), {status->st_dev, status->st_ino},
                       status->st_size,          status->st_mtim,
                       status->st_ctim,          0};
    return true;
}

bool file_stat(const char *path, FileInfo *info, GError **error)
{
    if (path_is_remote(path))
        return far_stat(path, info, error);
    g_auto(IoWait) wait = iowait_begin();
    struct stat status;
    return describe(stat(path, &status), &status, info, error);
}

bool file_stat_link(const char *path, FileInfo *info, GError **error)
{
    if (path_is_remote(path))
        return far_stat(path, info, error);
    struct stat status;
    return describe(lstat(path, &status), &status, info, error);
}

bool file_identify(const char *path, bool follows_links, FileInfo *info)
{
    if (!path_is_remote(path))
        return (follows_links ? file_stat : file_stat_link)(path, info, NULL);
    *info = (FileInfo){.kind = FILE_UNKNOWN, .id = far_identify(path)};
    return true;
}

bool file_is_unchanged(const FileInfo *now, const FileInfo *before)
{
    return now->id.inode == before->id.inode && now->bytes == before->bytes &&
           now->version == before->version && now->changed.tv_sec == before->changed.tv_sec &&
           now->changed.tv_nsec == before->changed.tv_nsec;
}

FileKind file_kind(const char *path)
{
    FileInfo info;
    file_stat(path, &info, NULL);
    return info.kind;
}

bool file_exists(const char *path)
{
    FileInfo info;
    return file_stat(path, &info, NULL);
}

char *file_real_path(const char *path, GError **error)
{
    pace_point();
    if (path_is_remote(path))
        return far_stat(path, &(FileInfo){0}, error) ? path_tidy(path) : NULL;
    char *real = realpath(path, NULL);
    if (!real)
        fault_cause(error);
    return real;
}

char *file_link_target(const char *path)
{
    return g_file_read_link(path, NULL);
}

FileReader *file_open(const char *path, GError **error)
{
    if (!pace_check(error))
        return NULL;
    if (path_is_remote(path)) {
        FileReader reader = {.descriptor = -1};
        reader.far = far_open(path, &reader.info, error);
        return reader.far ? g_memdup2(&reader, sizeof reader) : NULL;
    }
    /* Opening a named pipe would otherwise wait for its writer. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (descriptor < 0) {
        fault_cause(error);
        return NULL;
    }
    g_autoptr(FileReader) reader = g_new0(FileReader, 1);
    reader->descriptor = descriptor;
    struct stat status;
    return describe(fstat(descriptor, &status), &status, &reader->info, error)
               ? g_steal_pointer(&reader)
               : NULL;
}

void file_close(FileReader *reader)
{
    if (reader->far)
        far_close(reader->far);
    else
        close(reader->descriptor);
    g_free(reader);
}

/* The kernel sees to a local one. */
void file_read_ahead(const FileReader *reader)
{
    if (reader->far)
        far_read_ahead(reader->far);
}

const FileInfo *file_info(const FileReader *reader)
{
    return &reader->info;
}

int64_t file_read(const FileReader *reader, void *buffer, size_t length, int64_t offset,
                  GError **error)
{
    if (reader->far)
        return far_read(reader->far, buffer, length, offset, error);
    size_t done = 0;
    while (done < length) {
        if (!pace_check(error))
            return -1;
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(reader->descriptor, (char *)buffer + done,
                                     MIN(length - done, STEP_BYTES), offset + (off_t)done));
        if (count < 0) {
            fault_cause(error);
            return -1;
        }
        if (count == 0)
            break;
        pace_count_bytes(IO_READ, count);
        done += (size_t)count;
    }
    return (int64_t)done;
}

static int open_new(const char *path)
{
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

static bool write_all(int descriptor, const char *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        pace_point();
        ssize_t count =
            TEMP_FAILURE_RETRY(write(descriptor, data + done, MIN(length - done, STEP_BYTES)));
        if (count < 0)
            return false;
        pace_count_bytes(IO_WRITE, count);
        done += (size_t)count;
    }
    return true;
}

bool file_create(const char *path, const void *data, size_t length, GError **error)
{
    if (!pace_check(error))
        return false;
    if (path_is_remote(path))
        return far_create(path, data, length, error);
    int target = open_new(path);
    if (target < 0)
        return fault_cannot("write", path, error);
    bool written = (write_all(target, data, length) && fsync(target) == 0) ||
                   fault_cannot("write", path, error);
    close(target);
    g_autofree char *folder = g_path_get_dirname(path);
    if (written && file_sync(folder, error))
        return true;
    unlink(path);
    return false;
}

static bool copy(int source, const char *path, GError **error)
{
    int target = open_new(path);
    if (target < 0)
        return fault_cannot("create", path, error);
    ssize_t sent = 0;
    while ((sent = sendfile(target, source, NULL, STEP_BYTES)) > 0) {
        pace_count_bytes(IO_READ, sent);
        pace_count_bytes(IO_WRITE, sent);
        if (!pace_check(error))
            break;
    }
    bool copied =
        sent <= 0 && ((sent == 0 && fsync(target) == 0) || fault_cannot("write", path, error));
    close(target);
    return copied;
}

bool file_put(const char *staged, const char *path, GError **error)
{
    if (!pace_check(error))
        return false;
    if (path_is_remote(path))
        return far_put(staged, path, error);
    if (rename(staged, path) == 0)
        return true;
    int source = errno == EXDEV ? open(staged, O_RDONLY | O_CLOEXEC) : -1;
    if (source < 0)
        return fault_cannot("create", path, error);
    bool copied = copy(source, path, error);
    close(source);
    return copied;
}

static bool download(const char *from, const char *path, GError **error)
{
    g_autoptr(FileReader) source = file_open(from, error);
    int target = source ? open_new(path) : -1;
    if (target < 0)
        return source && fault_cannot("create", path, error);
    g_autofree char *buffer = g_malloc(DOWNLOAD_BYTES);
    int64_t count = 0;
    for (int64_t done = 0; (count = file_read(source, buffer, DOWNLOAD_BYTES, done, error)) > 0;
         done += count)
        if (!write_all(target, buffer, (size_t)count)) {
            fault_cannot("write", path, error);
            break;
        }
    close(target);
    return count == 0;
}

bool file_move(const char *from, const char *to, const char *scratch, GError **error)
{
    if (!path_is_remote(from)) {
        g_autofree char *left = g_path_get_dirname(from);
        g_autofree char *entered = g_path_get_dirname(to);
        return pace_check(error) && (rename(from, to) == 0 || fault_cannot("move", from, error)) &&
               file_sync(entered, error) && file_sync(left, error);
    }
    g_autofree char *id = g_uuid_string_random();
    g_autofree char *local = g_build_filename(scratch, id, NULL);
    bool moved =
        download(from, local, error) && file_put(local, to, error) && file_remove(from, error);
    unlink(local);
    return moved;
}

bool file_sync(const char *path, GError **error)
{
    if (path_is_remote(path))
        return true;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fault_cannot("sync", path, error);
    bool synced = fsync(descriptor) == 0 || fault_cannot("sync", path, error);
    close(descriptor);
    return synced;
}

void file_start_sync(const char *path)
{
    pace_point();
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
        close(descriptor);
    }
}

bool file_remove(const char *path, GError **error)
{
    if (path_is_remote(path))
        return far_remove(path, false, error);
    return pace_check(error) &&
           (unlink(path) == 0 || errno == ENOENT || fault_cannot("delete", path, error));
}
