/* The files that the INPATH of LOAD DATA names. This blocks. */
#pragma once

#include "storage/storage.h"

/*
 * The real paths of a file, of the files in a folder, or of those that one of Hadoop's globs
 * matches, sorted. There is at least one, which may be empty. For files that are to be moved,
 * `refuses_links` keeps out those that lie elsewhere.
 */
GPtrArray *inpath_list(const char *inpath, bool refuses_links, const Storage *data_dirs,
                       GError **error);

/* A text that changes when the file does. NULL if it is not there. */
char *inpath_stamp(const char *path);
