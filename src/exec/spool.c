#include "exec/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/error.h"
#include "exec/scratch.h"

/* Rows that have been read are kept up to here, for a client that scrolls back. */
#define MAX_KEPT_MB 16
/* Batches on their way to disk are still in memory, so only a few may be. */
#define MAX_PENDING_WRITES 2
/* A result of this size is not worth a file. */
#define SMALL_BYTES (16 * KIB)
/* One of this size is never refused: it costs less than the operation that holds it. */
#define TINY_BYTES KIB

/* Memory for which the limits had no room. While a query runs, its executor bounds that. */
#define OVERDRAFT SPOOL_MEDIUM_COUNT

typedef enum { IN_MEMORY, BEING_WRITTEN, ON_DISK, BEING_READ } Place;

/* While it is being written or read, `bytes` and `fault` belong to a disk thread. */
typedef struct {
    Spool *spool;
    SpoolPart *part;
    Place place;
    SpoolMedium charged_to;
    GBytes *bytes;
    int64_t size;
    off_t offset;
    int fault;
} Entry;

struct Spool {
    SpoolSpace *space;
    SpoolPart *part;
    Holder holder;
    void (*on_change)(void *owner); /* NULL once it has been freed */
    void *owner;
    GList link;
    bool starved; /* it waits for room, which another spool may give back */
    bool sealed;
    GQueue entries;
    Entry *lent; /* the last that was popped */
    GQueue kept;
    int64_t bytes_pushed;
    int64_t last_size; /* the guess at the next batch's */
    int64_t bytes_read;
    bool forgetful;
    int64_t used[OVERDRAFT + 1];
    int pending_writes;
    int pending_reads;
    bool outgrew_memory;
    bool disk_failed;
    char *path; /* NULL until it needs a file */
    off_t file_end;
};

Spool *spool_new(SpoolSpace *space, Holder holder, void (*on_change)(void *owner), void *owner)
{
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){
        .space = space,
        .part = spool_part_of(space, NULL),
        .holder = {g_strdup(holder.name), holder.has_reserve},
        .on_change = on_change,
        .owner = owner,
        .link.data = spool,
    };
    return spool;
}

void spool_set_pool(Spool *spool, const char *pool)
{
    SpoolPart *part = spool_part_of(spool->space, pool);
    spool_part_unref(spool->part);
    spool->part = part;
}

static void set_starved(Spool *spool, bool starved)
{
    if (starved != spool->starved)
        (starved ? g_queue_push_tail_link : g_queue_unlink)(&spool->space->starved, &spool->link);
    spool->starved = starved;
}

static void feed_starved(SpoolSpace *space)
{
    for (GList *link = space->starved.head, *next; link; link = next) {
        next = link->next;
        Spool *spool = link->data;
        if (!spool_limit_reached(spool)) {
            set_starved(spool, false);
            spool->on_change(spool->owner);
        }
    }
}

static void charge(const Entry *entry, int sign)
{
    Spool *spool = entry->spool;
    spool->used[entry->charged_to] += sign * entry->size;
    if (entry->charged_to != OVERDRAFT)
        spool_part_add(entry->part, entry->charged_to, spool->holder.name, sign * entry->size);
    else if (spool->sealed)
        quota_add(&spool->space->overdraft, spool->holder.name, sign * entry->size);
}

static void recharge(Entry *entry, SpoolMedium medium)
{
    charge(entry, -1);
    entry->charged_to = medium;
    charge(entry, +1);
}

static void entry_free(void *data)
{
    Entry *entry = data;
    charge(entry, -1);
    spool_part_unref(entry->part);
    g_clear_pointer(&entry->bytes, g_bytes_unref);
    g_free(entry);
}

static void forget(Spool *spool)
{
    spool->forgetful |= spool->bytes_read > 0;
    g_queue_clear_full(&spool->kept, entry_free);
}

static void take_back_lent(Spool *spool)
{
    Entry *entry = g_steal_pointer(&spool->lent);
    if (entry && spool->forgetful)
        entry_free(entry);
    else if (entry)
        g_queue_push_tail(&spool->kept, entry);
}

static void remove_file(void *spool)
{
    unlink(((Spool *)spool)->path);
}

static void release(void *data)
{
    Spool *spool = data;
    take_back_lent(spool);
    forget(spool);
    g_queue_clear_full(&spool->entries, entry_free);
    feed_starved(spool->space);
    spool_part_unref(spool->part);
    g_free((char *)spool->holder.name);
    g_free(spool->path);
    g_free(spool);
}

/* Tells the owner, or, once there is none and the disk is done with it, lets it go. */
static void move_on(Spool *spool)
{
    if (spool->on_change)
        spool->on_change(spool->owner);
    else if (!spool->path)
        release(spool);
    else if (!spool->pending_writes && !spool->pending_reads)
        spool_part_run(spool->part, remove_file, release, spool);
}

void spool_free(Spool *spool)
{
    spool->on_change = NULL;
    set_starved(spool, false);
    move_on(spool);
}

/* The setting that leaves no room for `bytes` in a medium, or NULL. */
static const char *limit_of(const Spool *spool, SpoolMedium medium, int64_t bytes)
{
    const SpoolSpace *space = spool->space;
    if (spool->used[medium] >= space->query_limit[medium])
        return medium == SPOOL_DISK ? "spool_query_disk" : "spool_query_memory";
    if (!spool_part_has_room(spool->part, medium, spool->holder, bytes))
        return space->totals[medium].setting;
    return medium == SPOOL_DISK && spool->disk_failed ? "a disk that takes no more" : NULL;
}

/* A row may be larger than the whole overdraft, so one such batch may lie there alone. */
static bool may_overdraw(const Spool *spool, int64_t bytes)
{
    const Quota *overdraft = &spool->space->overdraft;
    return bytes <= TINY_BYTES || quota_judge(overdraft, spool->holder, bytes) == QUOTA_ALLOWED ||
           (bytes > overdraft->total / 2 && overdraft->used < overdraft->total / 2);
}

static bool refuse(const Spool *spool, const char *what, GError **error)
{
    const Quota *totals = spool->space->totals;
    g_autofree char *memory = units_format(UNIT_BYTES, totals[SPOOL_MEMORY].total);
    g_autofree char *disk = units_format(UNIT_BYTES, totals[SPOOL_DISK].total);
    error_set(error, ERR_LIMIT,
              "There is no room to %s: unread results fill what %s may use of the "
              "spool_total_memory of %s and the spool_total_disk of %s",
              what, spool->holder.name, memory, disk);
    return error_hint(error, "Fetch or close those that are open.");
}

static void write_entry(void *data)
{
    Entry *entry = data;
    int fd = open(entry->spool->path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    const void *bytes = g_bytes_get_data(entry->bytes, NULL);
    if (fd < 0 || pwrite(fd, bytes, (size_t)entry->size, entry->offset) != entry->size)
        entry->fault = ENOSPC;
    if (fd >= 0)
        close(fd);
}

/* A batch that the disk refused stays in memory if it may, and the query waits for its client. */
static void on_written(void *data)
{
    Entry *entry = data;
    entry->spool->pending_writes--;
    entry->place = entry->fault ? IN_MEMORY : ON_DISK;
    entry->spool->disk_failed |= entry->fault != 0;
    if (entry->fault && (!entry->spool->sealed || may_overdraw(entry->spool, entry->size))) {
        recharge(entry, OVERDRAFT);
    } else {
        g_clear_pointer(&entry->bytes, g_bytes_unref);
    }
    move_on(entry->spool);
}

static void start_writing(Spool *spool, Entry *entry)
{
    if (!spool->path)
        spool->path = g_strdup_printf("%s/" SCRATCH_PREFIX "spool-%" PRIu64, spool->space->folder,
                                      ++spool->space->files_named);
    entry->place = BEING_WRITTEN;
    entry->offset = spool->file_end;
    spool->file_end += entry->size;
    spool->pending_writes++;
    spool_part_run(entry->part, write_entry, on_written, entry);
}

static SpoolMedium choose_medium(Spool *spool, int64_t bytes)
{
    if (limit_of(spool, SPOOL_MEMORY, bytes))
        forget(spool);
    if (!limit_of(spool, SPOOL_MEMORY, bytes))
        return SPOOL_MEMORY;
    bool is_small = spool->bytes_pushed <= SMALL_BYTES && may_overdraw(spool, bytes);
    return is_small || limit_of(spool, SPOOL_DISK, bytes) ? OVERDRAFT : SPOOL_DISK;
}

void spool_push(Spool *spool, GBytes *batch)
{
    int64_t size = (int64_t)g_bytes_get_size(batch);
    spool->last_size = size;
    spool->bytes_pushed += size;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){.spool = spool,
                     .part = spool_part_ref(spool->part),
                     .charged_to = choose_medium(spool, size),
                     .bytes = g_bytes_ref(batch),
                     .size = size};
    charge(entry, +1);
    g_queue_push_tail(&spool->entries, entry);
    if (entry->charged_to == SPOOL_DISK)
        start_writing(spool, entry);
    spool->outgrew_memory |=
        entry->charged_to != SPOOL_MEMORY || limit_of(spool, SPOOL_MEMORY, size) != NULL;
}

bool spool_seal(Spool *spool, GError **error)
{
    set_starved(spool, false);
    if (!may_overdraw(spool, spool->used[OVERDRAFT]))
        return refuse(spool, "keep the result", error);
    spool->sealed = true;
    quota_add(&spool->space->overdraft, spool->holder.name, spool->used[OVERDRAFT]);
    return true;
}

const char *spool_limit_reached(const Spool *spool)
{
    if (spool_is_empty(spool) || !limit_of(spool, SPOOL_MEMORY, spool->last_size))
        return NULL;
    return limit_of(spool, SPOOL_DISK, spool->last_size);
}

bool spool_ask_for_room(Spool *spool)
{
    set_starved(spool, spool_limit_reached(spool) != NULL);
    return spool->pending_writes < MAX_PENDING_WRITES && !spool->starved;
}

bool spool_has_outgrown_memory(const Spool *spool)
{
    return spool->outgrew_memory;
}

const char *spool_file(const Spool *spool)
{
    return spool->path;
}

bool spool_is_empty(const Spool *spool)
{
    return spool->entries.length == 0;
}

/* Each batch is read once, so its space goes back to the file system. */
static void read_entry(void *data)
{
    Entry *entry = data;
    int fd = open(entry->spool->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) {
        entry->fault = errno;
        return;
    }
    g_autofree void *bytes = g_malloc((gsize)entry->size);
    ssize_t count = pread(fd, bytes, (size_t)entry->size, entry->offset);
    if (count == entry->size)
        entry->bytes = g_bytes_new_take(g_steal_pointer(&bytes), (gsize)entry->size);
    else
        entry->fault = count < 0 ? errno : EIO;
    fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, entry->offset, entry->size);
    close(fd);
}

static void on_read(void *data)
{
    Entry *entry = data;
    entry->spool->pending_reads--;
    entry->place = IN_MEMORY;
    move_on(entry->spool);
}

/* False if there is no memory to read it into. */
static bool load_oldest(Spool *spool)
{
    Entry *entry = g_queue_peek_head(&spool->entries);
    if (!entry || entry->place != ON_DISK)
        return true;
    bool fits = spool_part_has_room(entry->part, SPOOL_MEMORY, spool->holder, entry->size);
    if (!fits && spool->sealed && !may_overdraw(spool, entry->size))
        return false;
    recharge(entry, fits ? SPOOL_MEMORY : OVERDRAFT);
    entry->place = BEING_READ;
    spool->pending_reads++;
    spool_part_run(entry->part, read_entry, on_read, entry);
    return true;
}

static GBytes *lend_oldest(Spool *spool, GError **error)
{
    Entry *entry = spool->lent = g_queue_pop_head(&spool->entries);
    spool->bytes_read += entry->size;
    if (spool->path || entry->charged_to == OVERDRAFT || limit_of(spool, SPOOL_MEMORY, 1) ||
        spool->bytes_read > MAX_KEPT_MB * MIB)
        forget(spool);
    if (entry->bytes)
        return g_bytes_ref(entry->bytes);
    error_set(error, ERR_STORAGE, "Cannot read the query's rows back from disk: %s",
              g_strerror(entry->fault));
    return NULL;
}

GBytes *spool_pop(Spool *spool, GError **error)
{
    take_back_lent(spool);
    const Entry *oldest = g_queue_peek_head(&spool->entries);
    GBytes *batch = oldest && oldest->place == IN_MEMORY ? lend_oldest(spool, error) : NULL;
    if (!load_oldest(spool) && !spool->lent)
        refuse(spool, "read the result back from disk", error);
    feed_starved(spool->space);
    return batch;
}

bool spool_rewind(Spool *spool, GError **error)
{
    if (spool->forgetful)
        return error_set(error, ERR_LIMIT,
                         "Cannot go back to the first row: fetched rows are kept only up to %dMB, "
                         "and while the spool has memory to spare",
                         MAX_KEPT_MB);
    take_back_lent(spool);
    while (spool->kept.length)
        g_queue_push_head(&spool->entries, g_queue_pop_tail(&spool->kept));
    spool->bytes_read = 0;
    return true;
}
