/* Where external tables' files lie, and the rule that they lie under data_dirs. These may block. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Whether a real path is the real `folder`, or lies in it. These two do not block. */
bool location_lies_in(const char *path, const char *folder);
bool location_lies_in_any(const char *path, char *const *roots);

/* The folder of the warehouse in which executors write the files that wait for a commit. */
#define STAGING_FOLDER ".staging"

/* Where the files of the Iceberg table in `folder` may lie. */
char **location_roots(const char *folder, char *const *data_dirs);

/* The real paths of the data_dirs setting. Each must be a folder clear of `state_dir`. */
char **location_resolve_roots(char *const *data_dirs, const char *state_dir, GError **error);

/* The path that a LOCATION names, once it is known to exist under one of the real `roots`. */
char *location_check(const char *location, char *const *roots, GError **error);

/* The same for a partition's LOCATION, which need not exist yet. */
char *location_check_new(const char *location, char *const *roots, GError **error);

/* Hive takes names that start _ or . for no part of a table. */
bool location_is_hidden(const char *name);

/* The names of the folders in a table's folder, hidden ones too, in no order. */
GPtrArray *location_list_folders(const char *path, char *const *roots, GError **error);

/*
 * Sets *found to the real path of a location that may be deleted, unless it is missing. It refuses
 * one of the `roots` itself.
 */
bool location_find_purgeable(const char *path, char *const *roots, char **found, GError **error);

typedef struct {
    GPtrArray *paths; /* real paths, sorted */
    guint directories;
    int64_t bytes;
    int64_t modified;       /* the newest file's time, in seconds since 1970 */
    GChecksum *fingerprint; /* changes when any of the files does */
} FileList;

/* Lists a table's data files. It skips what Hive does: empty files and hidden names. */
bool location_list_files(const char *path, char *const *roots, FileList *files, GError **error);
void file_list_clear(FileList *files);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FileList, file_list_clear)
