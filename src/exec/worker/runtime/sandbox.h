/* The last line of defence around user SQL: the kernel's Landlock, where there is one. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Has a later sandbox_enter leave one more file or folder open. An empty path is none. */
void sandbox_admit(const char *path, bool is_writable);

/*
 * From now on the process, and each thread that it starts, opens files only under these folders,
 * and writes only in the last two. Any may be NULL. Files that are already open stay usable.
 */
bool sandbox_enter(char *const *readable, const char *spill_dir, const char *staging_dir,
                   GError **error);

/* Whether another folder has taken the place of one of those, which only a new process can open. */
bool sandbox_is_stale(void);
