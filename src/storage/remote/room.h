/* Keeps the data cache within its size, and chooses what it drops. It takes no lock. */
#pragma once

#include "storage/remote/stores.h"

/* Whether a pool may add so many bytes. If so, they are counted as added. */
bool room_take(const Stores *stores, uint64_t pool, int64_t bytes);

/* Where the cache lies, or lay when it was last in use. */
char *room_folder(const Settings *settings, const char *state_dir);

/* Drops all that the cache in this folder has, and counts its files. */
bool room_empty(const char *folder, int64_t *dropped, GError **error);
