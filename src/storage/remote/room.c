#include "storage/remote/room.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/units.h"
#include "storage/remote/segment.h"

#define DEFAULT_FOLDER "cache"
/*
 * The ledger's length counts the pages in use, and one more. Appending is atomic, and unlike shared
 * memory a file that is cut or lost does no harm: it is counted anew.
 */
#define LEDGER_FILE "ledger"
#define PAGE_BYTES 4096
/* Each clearing frees this part, as it has to look at every file. */
#define CLEARED_PART 10
/* Any pool can have this part, whatever others keep using. */
#define ASSURED_PART 8
#define IDLE_SECONDS 900
/* The cache leaves this part of its disk free, up to a bound. */
#define FREE_PART 20
#define MAX_FREE_BYTES (4 * GIB)
#define REST_US (2 * G_TIME_SPAN_SECOND)

/* In the order in which they are dropped for the pool that needs room. */
typedef enum { IDLE, OWN_ONCE, OTHERS_ONCE, OWN_IN_USE, OTHERS_IN_USE } Standing;

typedef struct {
    char *path; /* NULL once it is dropped */
    int64_t bytes;
    int64_t used_at;
    Standing standing;
} Entry;

static void judge(Entry *entry, const SegmentUse *uses, uint64_t pool)
{
    int64_t now = g_get_real_time() / G_USEC_PER_SEC;
    for (const SegmentUse *use = uses; use < uses + SEGMENT_USERS; use++) {
        /* Only damage gives a time that is far ahead. */
        if (use->seconds > now + IDLE_SECONDS)
            continue;
        entry->used_at = MAX(entry->used_at, use->seconds);
        Standing standing = use->seconds < now - IDLE_SECONDS ? IDLE
                            : use->pool == pool ? (use->is_repeated ? OWN_IN_USE : OWN_ONCE)
                                                : (use->is_repeated ? OTHERS_IN_USE : OTHERS_ONCE);
        entry->standing = MAX(entry->standing, standing);
    }
}

static void clear_entry(void *entry)
{
    g_free(((Entry *)entry)->path);
}

static int compare_entries(const void *first, const void *second)
{
    const Entry *a = first;
    const Entry *b = second;
    if (a->standing != b->standing)
        return a->standing < b->standing ? -1 : 1;
    return (a->used_at > b->used_at) - (a->used_at < b->used_at);
}

static GArray *survey(const char *folder, uint64_t pool)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    g_array_set_clear_func(entries, clear_entry);
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        int descriptor = g_str_has_suffix(name, SEGMENT_SUFFIX)
                             ? open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK)
                             : -1;
        if (descriptor < 0)
            continue;
        SegmentUse uses[SEGMENT_USERS] = {0};
        struct stat status = {0};
        fstat(descriptor, &status);
        Entry entry = {g_steal_pointer(&path), status.st_blocks * S_BLKSIZE, 0, IDLE};
        if (preadv(descriptor, &(struct iovec){uses, sizeof uses}, 1, 0) > 0)
            judge(&entry, uses, pool);
        close(descriptor);
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    return entries;
}

static bool is_own(const Entry *entry)
{
    return entry->standing == OWN_ONCE || entry->standing == OWN_IN_USE;
}

/* Drops what it may until `goal` bytes are left. Gives how many are. */
static int64_t clear(const Stores *stores, uint64_t pool, int64_t goal)
{
    g_autoptr(GArray) entries = survey(stores->cache_dir, pool);
    int64_t used = 0, own = 0;
    int64_t held[OTHERS_IN_USE + 1] = {0};
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        used += entry->bytes;
        held[entry->standing] += entry->bytes;
        own += is_own(entry) ? entry->bytes : 0;
    }
    int64_t assured = stores->cache_bytes / ASSURED_PART;
    /* What is over the size, as after a change of the setting, must go in any case. */
    int64_t floor_of_others = MIN(used - MAX(assured - own, 0), stores->cache_bytes);
    for (int round = 0; round < 2; round++) {
        for (guint i = 0; i < entries->len && used > goal; i++) {
            Entry *entry = &g_array_index(entries, Entry, i);
            /* What is read once must be able to stay until it is read again. */
            bool is_spared = (is_own(entry) && own <= assured) ||
                             (entry->standing == OWN_ONCE && held[OWN_ONCE] <= held[OTHERS_ONCE]);
            if (!entry->path || (is_spared && !round) ||
                (entry->standing == OTHERS_IN_USE && used <= floor_of_others))
                continue;
            unlink(entry->path);
            g_clear_pointer(&entry->path, g_free);
            used -= entry->bytes;
            held[entry->standing] -= entry->bytes;
            own -= is_own(entry) ? entry->bytes : 0;
        }
    }
    return used;
}

/* The most that the cache may hold while the disk is as it is. */
static int64_t size_now(const Stores *stores, int ledger, int64_t used)
{
    struct statvfs disk;
    if (fstatvfs(ledger, &disk) != 0)
        return 0;
    int64_t reserve = MIN((int64_t)(disk.f_blocks * disk.f_frsize / FREE_PART), MAX_FREE_BYTES);
    return MIN(stores->cache_bytes, used + (int64_t)(disk.f_bavail * disk.f_frsize) - reserve);
}

static bool take(const Stores *stores, int ledger, uint64_t pool, int64_t bytes)
{
    static _Atomic int64_t rests_until;
    static const char pages[SEGMENT_BYTES / PAGE_BYTES + 2];
    struct stat status;
    if (fstat(ledger, &status) != 0)
        return false;
    int64_t used = (status.st_size - 1) * PAGE_BYTES;
    int64_t size = size_now(stores, ledger, MAX(used, 0));
    if (used < 0 || used + bytes > size) {
        if (bytes > size || g_get_monotonic_time() < rests_until)
            return false;
        used = clear(stores, pool, size - MAX(size / CLEARED_PART, bytes));
        if (ftruncate(ledger, used / PAGE_BYTES + 1) != 0 || used + bytes > size) {
            rests_until = g_get_monotonic_time() + REST_US;
            return false;
        }
    }
    struct iovec added = {(void *)pages, (size_t)((bytes + PAGE_BYTES - 1) / PAGE_BYTES)};
    return writev(ledger, &added, 1) > 0;
}

char *room_folder(const Settings *settings, const char *state_dir)
{
    return *settings->data_cache_dir ? g_strdup(settings->data_cache_dir)
                                     : g_build_filename(state_dir, DEFAULT_FOLDER, NULL);
}

bool room_empty(const char *folder, int64_t *dropped, GError **error)
{
    g_autoptr(GDir) names = g_dir_open(folder, 0, NULL);
    for (const char *name; names && (name = g_dir_read_name(names));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        bool is_segment = g_str_has_suffix(name, SEGMENT_SUFFIX);
        if (!pace_check(error))
            return false;
        if ((is_segment || g_str_equal(name, LEDGER_FILE)) && unlink(path) != 0 && errno != ENOENT)
            return error_set(error, ERR_STORAGE, "Cannot remove %s: %s", path, g_strerror(errno));
        *dropped += is_segment;
    }
    return true;
}

bool room_take(const Stores *stores, uint64_t pool, int64_t bytes)
{
    g_autofree char *path = g_build_filename(stores->cache_dir, LEDGER_FILE, NULL);
    int ledger = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (ledger < 0)
        return false;
    bool has_room = take(stores, ledger, pool, bytes);
    close(ledger);
    return has_room;
}
