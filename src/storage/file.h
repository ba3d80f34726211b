/*
 * Files, by path. A file is made whole and never changed: there is no rename and no append, as
 * object stores have neither. All of these block, and fail with ERR_STORAGE.
 *
 * They are checkpoints of base/pace.h, as are those of folder.h. Work that is stopped can no longer
 * read, list, write or delete, so nothing is deleted on the strength of a listing that was cut
 * short. A store that fails stops the work in the same way: see remote/work.h.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef enum {
    FILE_MISSING,
    FILE_UNKNOWN, /* it could not be examined, and may be there */
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_LINK,
    FILE_SPECIAL,
} FileKind;

/* The same for all paths that lead to one file. */
typedef struct {
    uint64_t device, inode;
} FileId;

typedef struct {
    FileKind kind;
    FileId id;
    int64_t bytes;
    struct timespec modified;
    struct timespec changed; /* unlike `modified`, nobody can set it back */
    uint64_t version;        /* of a remote file, whose times are coarse */
} FileInfo;

/* Looking and reading. An error gives only the cause, as callers have their own names for files. */

/* Follows links. After a failure, `info` has a kind and is otherwise zero. */
bool file_stat(const char *path, FileInfo *info, GError **error);

/* The same, but of a link itself. */
bool file_stat_link(const char *path, FileInfo *info, GError **error);

/* Either of those, but it asks no store: a remote path gets only its id, as if it were there. */
bool file_identify(const char *path, bool follows_links, FileInfo *info);

/* Whether two looks saw the same file with the same contents. */
bool file_is_unchanged(const FileInfo *now, const FileInfo *before);

/* These two follow links. */
FileKind file_kind(const char *path);
bool file_exists(const char *path);

/* With no link, . or .. in it. It checks no root: see storage_resolve. */
char *file_real_path(const char *path, GError **error);

/* Where a link points, as written. NULL for anything else. */
char *file_link_target(const char *path);

/* An open file. Threads may read it at once. */
typedef struct FileReader FileReader;

/* For a real path: a link that has been put there since is refused. */
FileReader *file_open(const char *path, GError **error);
void file_close(FileReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FileReader, file_close)

/* For one thread that will read it in sequence. */
void file_read_ahead(const FileReader *reader);

/* As it was when opened. */
const FileInfo *file_info(const FileReader *reader);

/* The number of bytes read, which is under `length` only at the end of the file, or -1. */
int64_t file_read(const FileReader *reader, void *buffer, size_t length, int64_t offset,
                  GError **error);

/* Writing. An error names the path. */

/* Makes a new file in a folder that exists, and syncs both. A failure leaves no file. */
bool file_create(const char *path, const void *data, size_t length, GError **error);

/* Puts a local file that is synced into its place. The caller syncs that folder afterwards. */
bool file_put(const char *staged, const char *path, GError **error);

/*
 * Within one file system or store, to a folder that exists. A remote file is copied by way of the
 * local folder `scratch`, and then removed.
 */
bool file_move(const char *from, const char *to, const char *scratch, GError **error);

/* Syncs a file or a folder, if it is local. */
bool file_sync(const char *path, GError **error);

/* Lets the disk begin, so that file_sync will wait less. */
void file_start_sync(const char *path);

/* Removes anything but a folder. What is missing is no error. */
bool file_remove(const char *path, GError **error);
