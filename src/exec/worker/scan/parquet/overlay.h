/* A file system for the engine, in which some local files have their ends replaced. */
#pragma once

#include <duckdb.h>
#include <glib.h>

G_BEGIN_DECLS

/* The engine's threads call both at once. */
typedef struct {
    bool (*covers)(const char *path);
    /* What the file is to have from *offset on. An error follows the file's name. */
    GBytes *(*ending)(const char *path, int descriptor, int64_t size, int64_t *offset,
                      GError **error);
} Overlay;

/* The engine's limits on folders hold for these files too. */
bool overlay_register(duckdb_connection connection, Overlay overlay);

G_END_DECLS
