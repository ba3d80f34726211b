/* A file system for the engine, in which remote files and some local ones are read through our own
 * functions. */
#pragma once

#include <duckdb.h>
#include <glib.h>

G_BEGIN_DECLS

typedef struct OverlaidFile OverlaidFile;

/* The engine's threads call these at once, each for its own files. An error follows a file's name.
 */
typedef struct {
    bool (*covers)(const char *path);
    bool (*is_remote)(const char *path); /* its name is then no pattern */
    OverlaidFile *(*open)(const char *path, int64_t *size, GError **error);
    bool (*read)(OverlaidFile *file, void *buffer, int64_t length, int64_t offset, GError **error);
    void (*close)(OverlaidFile *file);
} Overlay;

/* The engine's limits on folders hold for these files too. */
bool overlay_register(duckdb_connection connection, Overlay overlay);

G_END_DECLS
