#include "exec/worker/scan/parquet/checksums.h"

#include <zlib.h>

#include "base/units.h"
#include "exec/worker/scan/parquet/compact.h"

/* A header is long only if it has the bounds of long texts. */
#define USUAL_HEADER_BYTES 256
#define MAX_HEADER_BYTES (16 * MIB)

enum { HEADER_STORED_BYTES = 3, HEADER_CHECKSUM };

/* All zero for what is no page. */
typedef struct {
    int64_t start; /* of the contents that are not yet read */
    int64_t end;
    uint32_t checksum; /* 0 for none */
    uint32_t sum;      /* of those that are */
} Page;

struct Checksums {
    const FileReader *reader;
    GHashTable *headers; /* the offsets at which a page may come next */
    GArray *chunks;      /* sorted; empty unless the engine fetches them whole */
    Page page;
};

/* Of `length` bytes that lie at `offset`. */
static Page parse_header(const uint8_t *bytes, int64_t length, int64_t offset)
{
    Compact in = {bytes, bytes + length, false};
    int32_t stored = 0;
    uint32_t checksum = 0;
    for (CompactField field = {0}; compact_next(&in, &field);) {
        if (compact_is(field, HEADER_STORED_BYTES, COMPACT_I32))
            stored = (int32_t)compact_integer(&in);
        else if (compact_is(field, HEADER_CHECKSUM, COMPACT_I32))
            checksum = (uint32_t)compact_integer(&in);
        else
            compact_skip(&in, field);
    }
    int64_t start = offset + (in.at - bytes);
    return !in.failed && stored >= 0 ? (Page){start, start + stored, checksum, 0} : (Page){0};
}

static Page read_header(const FileReader *reader, int64_t offset)
{
    for (int64_t room = USUAL_HEADER_BYTES; room <= MAX_HEADER_BYTES; room *= 4) {
        g_autofree uint8_t *bytes = g_malloc(room);
        int64_t got = file_read(reader, bytes, room, offset, NULL);
        Page page = parse_header(bytes, MAX(got, 0), offset);
        if (page.end || got < room)
            return page;
    }
    return (Page){0};
}

bool checksums_are_in(const FileReader *reader, const GArray *chunks)
{
    return chunks->len && read_header(reader, g_array_index(chunks, int64_t, 0)).checksum;
}

static void expect_header(Checksums *checksums, int64_t offset)
{
    g_hash_table_add(checksums->headers, g_memdup2(&offset, sizeof offset));
}

static int compare_offsets(const void *a, const void *b)
{
    return (*(int64_t *)a > *(int64_t *)b) - (*(int64_t *)a < *(int64_t *)b);
}

Checksums *checksums_new(const FileReader *reader, const GArray *chunks, bool is_prefetched)
{
    Checksums *checksums = g_new0(Checksums, 1);
    checksums->reader = reader;
    checksums->headers = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < chunks->len; i++)
        expect_header(checksums, g_array_index(chunks, int64_t, i));
    checksums->chunks = g_array_copy((GArray *)chunks);
    g_array_set_size(checksums->chunks, is_prefetched ? chunks->len : 0);
    g_array_sort(checksums->chunks, compare_offsets);
    return checksums;
}

void checksums_free(Checksums *checksums)
{
    g_hash_table_unref(checksums->headers);
    g_array_unref(checksums->chunks);
    g_free(checksums);
}

/* The engine may also fetch chunks whole, several at once. What follows one's last page is none. */
static bool check_chunks(const Checksums *checksums, const uint8_t *bytes, int64_t length,
                         int64_t offset)
{
    const int64_t *chunks = (const int64_t *)checksums->chunks->data;
    guint count = checksums->chunks->len;
    guint next = 0;
    if (!g_array_binary_search(checksums->chunks, &offset, compare_offsets, &next))
        return true;
    for (; next < count && chunks[next] < offset + length; next++) {
        int64_t end = MIN(next + 1 < count ? chunks[next + 1] : INT64_MAX, offset + length);
        for (int64_t at = chunks[next]; at < end;) {
            Page page = parse_header(bytes + (at - offset), end - at, at);
            if (page.end <= page.start || page.end > end)
                break;
            if (page.checksum &&
                crc32_z(0, bytes + (page.start - offset), page.end - page.start) != page.checksum)
                return false;
            at = page.end;
        }
    }
    return true;
}

bool checksums_follow(Checksums *checksums, const void *bytes, int64_t length, int64_t offset)
{
    Page *page = &checksums->page;
    if (page->checksum && length && offset == page->start && length <= page->end - offset) {
        page->sum = crc32_z(page->sum, bytes, length);
        page->start += length;
        return page->start < page->end || page->sum == page->checksum;
    }
    if (!length || !g_hash_table_remove(checksums->headers, &offset))
        return true;
    *page = parse_header(bytes, length, offset);
    if (!page->end)
        *page = read_header(checksums->reader, offset);
    expect_header(checksums, page->end);
    return check_chunks(checksums, bytes, length, offset);
}
