/* Folders, by path. All of these block, and fail with ERR_STORAGE. */
#pragma once

#include "storage/file.h"

typedef struct {
    char *path;
    const char *name; /* the end of `path` */
    FileKind kind;    /* a link is not followed */
} FolderEntry;

/* Of FolderEntry, in no order. An error gives only the cause. */
GPtrArray *folder_list(const char *path, GError **error);

/*
 * Makes a folder and its parents, unless it is there, to outlast a crash. It refuses a link. A
 * remote one is left to come with its first file.
 */
bool folder_make(const char *path, GError **error);

/* As mkdir -p: it follows links and syncs nothing. An error gives only the cause. */
bool folder_ensure(const char *path, GError **error);

/* A new local folder that only this user can enter. An error gives only the cause. */
bool folder_make_private(const char *path, GError **error);

typedef enum {
    FATE_GOES,  /* unless something in it stays */
    FATE_STAYS, /* but what is in it is judged in turn */
    FATE_STAYS_WHOLE,
} Fate;

/* Sees a folder before what is in it. */
typedef Fate (*FateJudge)(const char *path, const FileInfo *info, void *data);

/*
 * Removes a file, or a folder with all that is in it, except for what `judge` spares, if there is
 * one. It follows no link, and stops at a failure. What is missing is no error.
 */
bool folder_remove(const char *path, FateJudge judge, void *data, GError **error);

/* The same for scratch files: it removes all that it can. */
void folder_discard(const char *path);

/* Gives up the uploads that file_put began from a local folder, and could not end. */
bool folder_abandon_puts(const char *path, GError **error);

/* Keeps other servers out of a folder until it is released, or the process ends. */
typedef struct FolderLock FolderLock;

/* It does not wait. An error gives only the cause. */
FolderLock *folder_lock(const char *path, GError **error);
void folder_unlock(FolderLock *lock);
