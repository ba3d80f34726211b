/*
 * A Storage is all that some piece of work may reach: a set of real folders, its roots. A location
 * that a user or a file gave becomes a real path here, and only then goes to file.h or folder.h.
 * It never changes, so threads may share it.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct Storage Storage;

/* Copies the `roots`, which are real paths. */
Storage *storage_new(char *const *roots);

/* Reaches the real `folder`, and what `others` does. That may be NULL. */
Storage *storage_with(const Storage *others, const char *folder);

/* From the data_dirs setting. Each local one must be a folder clear of `state_dir`. It blocks. */
Storage *storage_of_data_dirs(char *const *data_dirs, const char *state_dir, GError **error);

Storage *storage_ref(Storage *storage);
void storage_unref(Storage *storage);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Storage, storage_unref)

/* For handing it to another process. */
char *const *storage_roots(const Storage *storage);

/* Whether a real path is a root or lies under one. */
bool storage_holds(const Storage *storage, const char *path);

/* The first root that is the real `folder` or lies in it, or NULL. */
const char *storage_root_in(const Storage *storage, const char *folder);

/*
 * The real path of what exists at `location`. It blocks. Under a root, what cannot be found is
 * ERR_STORAGE. Outside, all is ERR_DENIED whether it exists or not, so that nothing can be probed.
 */
char *storage_resolve(const Storage *storage, const char *location, GError **error);
