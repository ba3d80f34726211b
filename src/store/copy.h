/*
 * A copy of the sys database as it is at one moment, made while the server goes on writing. It is
 * one file that is not in WAL mode. These calls block, and one thread at a time may use a copy.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Makes a whole copy called `name` in the state folder. It is on disk, or absent, on return. */
bool store_copy_keep(const char *state_dir, const char *name, GError **error);

/* A copy that is made in a scratch file, and then read out. */
typedef struct StoreDump StoreDump;

/* `pattern` is the path of that file, and ends in XXXXXX. */
StoreDump *store_dump_new(const char *state_dir, const char *pattern, GError **error);

/* The next part, which is empty after the last byte. */
GBytes *store_dump_read(StoreDump *dump, GError **error);

/* Removes the file. */
void store_dump_free(StoreDump *dump);
