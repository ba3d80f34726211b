#include "storage/remote/cache.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

#include "storage/remote/room.h"
#include "storage/remote/segment.h"
#include "storage/remote/work.h"

/* One read, within one segment. Blocks are counted from the segment's start. */
typedef struct {
    const CachedFile *file;
    char *buffer;
    int64_t start, end; /* of the read, in the segment */
    int64_t base;       /* where the segment starts in the file */
    XXH128_hash_t name;
    uint64_t pool;
    char *path;
    int descriptor; /* or -1 */
    SegmentHead head;
    char edges[2][BLOCK_BYTES]; /* for a first and a last block that the read has only a part of */
} Reading;

size_t cache_step(int64_t offset, size_t length)
{
    return MIN(length, (size_t)(SEGMENT_BYTES - offset % SEGMENT_BYTES));
}

static int64_t size_of(const Reading *reading, int64_t block)
{
    return MIN(BLOCK_BYTES, reading->file->bytes - reading->base - block * BLOCK_BYTES);
}

static char *place_of(Reading *reading, int64_t block)
{
    int64_t start = block * BLOCK_BYTES;
    if (start < reading->start || start + size_of(reading, block) > reading->end)
        return reading->edges[start > reading->start];
    return reading->buffer + (start - reading->start);
}

/* Never 0, which a hole has. */
static uint64_t sum_of(Reading *reading, int64_t block)
{
    uint64_t seed = reading->name.low64 + (uint64_t)(reading->base / BLOCK_BYTES + block);
    return XXH3_64bits_withSeed(place_of(reading, block), (size_t)size_of(reading, block), seed) |
           1;
}

/* These are the calls that an executor does not meter: the read was counted as a whole. */
static void get(const Reading *reading, void *bytes, size_t length, int64_t offset)
{
    ssize_t count = preadv(reading->descriptor, &(struct iovec){bytes, length}, 1, offset);
    memset((char *)bytes + MAX(count, 0), 0, length - (size_t)MAX(count, 0));
}

static bool put(const Reading *reading, const void *bytes, size_t length, int64_t offset)
{
    struct iovec piece = {(void *)bytes, length};
    return pwritev(reading->descriptor, &piece, 1, offset) == (ssize_t)length;
}

static int64_t offset_of(int64_t block)
{
    return (int64_t)sizeof(SegmentHead) + block * BLOCK_BYTES;
}

/* Clears the sum of each block that turns out not to be there. */
static void load(Reading *reading, int64_t first, int64_t end)
{
    uint64_t *sums = reading->head.sums;
    for (int64_t block = first, next = 0; block < end; block = next) {
        char *place = place_of(reading, block);
        int64_t bytes = size_of(reading, block);
        bool is_edge = place == reading->edges[0] || place == reading->edges[1];
        for (next = block + 1; sums[block] && !is_edge && next < end && sums[next] &&
                               place_of(reading, next) == place + bytes;
             next++)
            bytes += size_of(reading, next);
        if (sums[block])
            get(reading, place, (size_t)bytes, offset_of(block));
    }
    for (int64_t block = first; block < end; block++)
        if (sums[block] && sums[block] != sum_of(reading, block))
            sums[block] = 0;
}

static void keep(Reading *reading, int64_t first, int64_t end, const GByteArray *fetched)
{
    int64_t bytes = fetched->len + (reading->descriptor < 0 ? (int64_t)sizeof(SegmentHead) : 0);
    if (!room_take(reading->file->stores, reading->pool, bytes))
        return;
    if (reading->descriptor < 0)
        reading->descriptor = open(reading->path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    uint64_t *sums = reading->head.sums;
    for (int64_t block = first; block < end; block++)
        sums[block] = sum_of(reading, block);
    if (put(reading, fetched->data, fetched->len, offset_of(first)))
        put(reading, sums + first, (size_t)(end - first) * sizeof *sums,
            (char *)(sums + first) - (char *)&reading->head);
}

static bool fetch_run(Reading *reading, int64_t first, int64_t end)
{
    const CachedFile *file = reading->file;
    size_t length = (size_t)((end - 1 - first) * BLOCK_BYTES + size_of(reading, end - 1));
    g_autoptr(GByteArray) fetched = g_byte_array_sized_new((guint)length);
    if (!file->fetch(file->data, reading->base + first * BLOCK_BYTES, length, fetched))
        return false;
    for (int64_t block = first; block < end; block++)
        memcpy(place_of(reading, block), fetched->data + (block - first) * BLOCK_BYTES,
               (size_t)size_of(reading, block));
    keep(reading, first, end, fetched);
    return true;
}

static void note_use(Reading *reading)
{
    SegmentUse *uses = reading->head.uses;
    SegmentUse *use = uses;
    for (SegmentUse *other = uses; other < uses + SEGMENT_USERS && use->pool != reading->pool;
         other++)
        if (other->pool == reading->pool || other->seconds < use->seconds)
            use = other;
    if (use->job == work_token() || reading->descriptor < 0)
        return;
    *use = (SegmentUse){reading->pool, work_token(), g_get_real_time() / G_USEC_PER_SEC,
                        use->pool == reading->pool};
    put(reading, use, sizeof *use, (char *)use - (char *)&reading->head);
}

/* The bytes that the read has of some blocks. */
static int64_t overlap(const Reading *reading, int64_t first, int64_t end)
{
    return MIN(reading->end, end * BLOCK_BYTES) - MAX(reading->start, first * BLOCK_BYTES);
}

static void copy_edge(Reading *reading, int64_t block)
{
    const char *place = place_of(reading, block);
    int64_t start = MAX(reading->start, block * BLOCK_BYTES);
    if (place == reading->edges[0] || place == reading->edges[1])
        memcpy(reading->buffer + (start - reading->start), place + start % BLOCK_BYTES,
               (size_t)overlap(reading, block, block + 1));
}

static bool read_blocks(Reading *reading)
{
    int64_t first = reading->start / BLOCK_BYTES;
    int64_t end = (reading->end + BLOCK_BYTES - 1) / BLOCK_BYTES;
    get(reading, &reading->head, sizeof reading->head, 0);
    load(reading, first, end);
    const uint64_t *sums = reading->head.sums;
    for (int64_t block = first, next = 0; block < end; block = next) {
        for (next = block + 1; next < end && !sums[next] == !sums[block];)
            next++;
        if (sums[block])
            work_count(METRIC_CACHE_HIT, overlap(reading, block, next));
        else if (!fetch_run(reading, block, next))
            return false;
    }
    copy_edge(reading, first);
    copy_edge(reading, end - 1);
    note_use(reading);
    return true;
}

static bool read_directly(const CachedFile *file, void *buffer, size_t length, int64_t offset)
{
    g_autoptr(GByteArray) fetched = g_byte_array_sized_new((guint)length);
    return file->fetch(file->data, offset, length, fetched) &&
           memcpy(buffer, fetched->data, length);
}

bool cache_read(const CachedFile *file, void *buffer, size_t length, int64_t offset)
{
    const char *pool = work_cache_pool();
    if (!pool || !*file->stores->cache_dir)
        return read_directly(file, buffer, length, offset);
    g_autofree Reading *reading = g_new(Reading, 1);
    reading->file = file;
    reading->buffer = buffer;
    reading->start = offset % SEGMENT_BYTES;
    reading->end = reading->start + (int64_t)length;
    reading->base = offset - reading->start;
    reading->name = XXH3_128bits(file->identity, strlen(file->identity));
    reading->pool = XXH3_64bits(pool, strlen(pool));
    g_autofree char *path = reading->path = g_strdup_printf(
        "%s/%016" PRIx64 "%016" PRIx64 "-%" PRId64 SEGMENT_SUFFIX, file->stores->cache_dir,
        reading->name.high64, reading->name.low64, offset / SEGMENT_BYTES);
    reading->descriptor = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    bool is_read = read_blocks(reading);
    if (reading->descriptor >= 0)
        close(reading->descriptor);
    return is_read;
}
