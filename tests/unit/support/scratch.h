/* Temporary files, which go when the test ends. Paths last as long. */
#pragma once

#include "storage/storage.h"

/* The real path of a new, empty folder. */
const char *scratch_folder(void);

/* Each takes a path relative to `folder`, makes its parents, and returns the whole path. */
const char *scratch_file(const char *folder, const char *path, const char *contents);
const char *scratch_link(const char *folder, const char *path, const char *target);

/* Reaches only that real folder. */
const Storage *scratch_storage(const char *folder);
