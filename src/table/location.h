/* Where external tables' files lie, and the rule that they lie under data_dirs. These may block. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "storage/storage.h"

/* The path that a LOCATION names, once it is known to exist under one of the `data_dirs`. */
char *location_check(const char *location, const Storage *data_dirs, GError **error);

/* The same for a partition's LOCATION, which need not exist yet. */
char *location_check_new(const char *location, const Storage *data_dirs, GError **error);

/* The real path that a path has, or would have once its missing folders were made. */
char *location_real_place(const char *path);

/* That of a folder to write in, which lies under the `data_dirs` and need not exist yet. */
char *location_find_folder(const char *location, const Storage *data_dirs, GError **error);

/* That such a folder is not that of a transactional table, or of Delta Lake or Hudi. */
bool location_check_plain(const char *folder, const Storage *data_dirs, GError **error);

/* Hive takes names that start _ or . for no part of a table. */
bool location_is_hidden(const char *name);

/* The FolderEntries of a table's folder, with real paths. */
GPtrArray *location_list_entries(const char *path, const Storage *data_dirs, GError **error);

/* The names of the folders in a table's folder, hidden ones too, in no order. */
GPtrArray *location_list_folders(const char *path, const Storage *data_dirs, GError **error);

/*
 * Sets *found to the real path of a location that may be deleted, unless it is missing. It refuses
 * one of the `data_dirs` itself.
 */
bool location_find_purgeable(const char *path, const Storage *data_dirs, char **found,
                             GError **error);

typedef struct {
    GPtrArray *paths; /* real paths, sorted */
    guint directories;
    int64_t bytes;
    int64_t modified;       /* the newest file's time, in seconds since 1970 */
    GChecksum *fingerprint; /* changes when any of the files does */
} FileList;

/* Lists a table's data files. It skips what Hive does: empty files and hidden names. */
bool location_list_files(const char *path, const Storage *data_dirs, FileList *files,
                         GError **error);

/* The same in two steps, for files in several places. */
FileList file_list_new(void);
bool location_add_files(const char *path, const Storage *data_dirs, FileList *files,
                        GError **error);

void file_list_clear(FileList *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileList, file_list_clear)
