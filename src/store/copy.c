#include "store/copy.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/units.h"
#include "store/store.h"

#define PAGES_PER_STEP 32
#define CHUNK_BYTES (256 * KIB)
#define BYTES_FREED_AT_ONCE (2 * MIB)

typedef struct {
    sqlite3 *source;
    sqlite3 *target;
    sqlite3_backup *pages; /* NULL once they are all copied */
} StoreCopy;

struct StoreDump {
    char *path;
    int fd;
};

static bool fail(sqlite3 *db, GError **error)
{
    return error_set(error, ERR_STORAGE, "Cannot copy the sys database: %s", sqlite3_errmsg(db));
}

static bool run(sqlite3 *db, const char *sql, GError **error)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK || fail(db, error);
}

static bool connect_to(sqlite3 **db, const char *path, int flags, GError **error)
{
    if (sqlite3_open_v2(path, db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return fail(*db, error);
    sqlite3_busy_timeout(*db, STORE_BUSY_TIMEOUT_MS);
    return true;
}

static void store_copy_free(StoreCopy *copy)
{
    sqlite3_backup_finish(copy->pages);
    sqlite3_close(copy->target);
    sqlite3_close(copy->source);
    g_free(copy);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoreCopy, store_copy_free)

/* Fixes the moment. `path` must be an empty file. */
static StoreCopy *store_copy_begin(const char *state_dir, const char *path, GError **error)
{
    g_autofree char *source = g_build_filename(state_dir, STORE_FILE, NULL);
    g_autoptr(StoreCopy) copy = g_new0(StoreCopy, 1);
    /* Without a transaction of its own, the copy would start again after each of the server's. */
    if (!connect_to(&copy->source, source, SQLITE_OPEN_READONLY, error) ||
        !run(copy->source, "BEGIN; SELECT count(*) FROM sqlite_schema", error) ||
        !connect_to(&copy->target, path, SQLITE_OPEN_READWRITE, error) ||
        !run(copy->target,
             "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = 64", error))
        return NULL;
    copy->pages = sqlite3_backup_init(copy->target, "main", copy->source, "main");
    return copy->pages || fail(copy->target, error) ? g_steal_pointer(&copy) : NULL;
}

/* The files of a commit that is under way will be in use by the time the copy is restored. */
static bool forget_strays(sqlite3 *db, GError **error)
{
    /* The copy before a migration may be of a format that is older than that journal. */
    bool has_deliveries = sqlite3_table_column_metadata(db, "main", "deliveries", NULL, NULL, NULL,
                                                        NULL, NULL, NULL) == SQLITE_OK;
    return run(db, "DELETE FROM strays", error) &&
           (!has_deliveries || run(db, "DELETE FROM deliveries", error));
}

/* Copies a few pages more, and syncs nothing. */
static bool store_copy_step(StoreCopy *copy, GError **error)
{
    int status = sqlite3_backup_step(copy->pages, PAGES_PER_STEP);
    if (status == SQLITE_OK)
        return true;
    sqlite3_backup_finish(g_steal_pointer(&copy->pages));
    if (status != SQLITE_DONE)
        return fail(copy->target, error);
    /* The pages say WAL mode. Leaving it is what lets store_open tell a restored copy. */
    return run(copy->target, "PRAGMA journal_mode = OFF", error) &&
           forget_strays(copy->target, error);
}

static bool store_copy_is_whole(const StoreCopy *copy)
{
    return !copy->pages;
}

static bool copy_whole(const char *state_dir, const char *path, GError **error)
{
    g_autoptr(StoreCopy) copy = store_copy_begin(state_dir, path, error);
    while (copy && pace_check(error) && store_copy_step(copy, error))
        if (store_copy_is_whole(copy))
            return true;
    return false;
}

static bool open_and_sync(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0600);
    bool synced = fd >= 0 && fsync(fd) == 0;
    if (fd >= 0)
        close(fd);
    return synced;
}

static bool fail_on_file(const char *path, GError **error)
{
    return error_set(error, ERR_STORAGE, "Cannot copy the sys database to %s: %s", path,
                     g_strerror(errno));
}

bool store_copy_keep(const char *state_dir, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(state_dir, name, NULL);
    g_autofree char *partial = g_strconcat(path, ".partial", NULL);
    if (!open_and_sync(partial, O_WRONLY | O_CREAT | O_TRUNC))
        return fail_on_file(partial, error);
    bool kept = copy_whole(state_dir, partial, error);
    if (kept && !(open_and_sync(partial, O_WRONLY) && rename(partial, path) == 0 &&
                  open_and_sync(state_dir, O_RDONLY)))
        kept = fail_on_file(path, error);
    unlink(partial);
    return kept;
}

StoreDump *store_dump_new(const char *state_dir, const char *pattern, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(pattern);
    g_autofree char *path = g_strdup(pattern);
    int fd = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (fd < 0) {
        fail_on_file(folder, error);
        return NULL;
    }
    StoreDump *dump = g_new(StoreDump, 1);
    *dump = (StoreDump){.path = g_steal_pointer(&path), .fd = fd};
    if (!copy_whole(state_dir, dump->path, error))
        g_clear_pointer(&dump, store_dump_free);
    return dump;
}

GBytes *store_dump_read(StoreDump *dump, GError **error)
{
    g_autofree void *bytes = g_malloc(CHUNK_BYTES);
    ssize_t count = read(dump->fd, bytes, CHUNK_BYTES);
    if (count >= 0)
        return g_bytes_new_take(g_steal_pointer(&bytes), (gsize)count);
    error_set(error, ERR_STORAGE, "Cannot read the copy of the sys database: %s",
              g_strerror(errno));
    return NULL;
}

void store_dump_free(StoreDump *dump)
{
    unlink(dump->path);
    /* The kernel would free all of its pages in one call, which cannot be paused. */
    off_t size = lseek(dump->fd, 0, SEEK_END);
    while ((size -= BYTES_FREED_AT_ONCE) > 0 && ftruncate(dump->fd, size) == 0)
        pace_point();
    close(dump->fd);
    g_free(dump->path);
    g_free(dump);
}
