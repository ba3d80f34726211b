#include "exec/worker/scan/avro/blocks.h"

#include <string.h>

#include "base/error.h"
#include "base/units.h"

#define PART_BYTES (4 * MIB)
#define FIRST_READ_BYTES (16 * KIB)
#define READ_BYTES (256 * KIB)
#define MAX_HEADER_BYTES (16 * MIB)
#define MAX_BLOCK_BYTES (512 * MIB)
/* Two integers: its records and its bytes. */
#define MAX_HEAD_BYTES 20

static int64_t size_of(const Blocks *blocks)
{
    return file_info(blocks->reader)->bytes;
}

/* Sets a cursor on `length` bytes, or as many as the file has. It reads ahead up to `reach`. */
static bool view(Blocks *blocks, int64_t offset, int64_t length, int64_t reach, AvroCursor *cursor,
                 GError **error)
{
    GByteArray *window = blocks->window;
    int64_t left = MAX(size_of(blocks) - offset, 0);
    length = MIN(length, left);
    int64_t skipped = offset - blocks->window_offset;
    if (skipped < 0 || skipped + length > window->len) {
        bool overlaps = skipped >= 0 && skipped <= window->len;
        g_byte_array_remove_range(window, 0, overlaps ? (guint)skipped : window->len);
        guint kept = window->len;
        g_byte_array_set_size(window, (guint)CLAMP(reach, length, left));
        int64_t got = file_read(blocks->reader, window->data + kept, window->len - kept,
                                offset + kept, error);
        g_byte_array_set_size(window, kept + (guint)MAX(got, 0));
        blocks->window_offset = offset;
        skipped = 0;
        if (got < 0)
            return false;
    }
    const uint8_t *start = window->data + skipped;
    *cursor = (AvroCursor){start, start + MIN(length, window->len - skipped), false};
    return true;
}

bool blocks_open(Blocks *blocks, const FileReader *reader, GError **error)
{
    *blocks = (Blocks){.reader = reader,
                       .window = g_byte_array_sized_new(FIRST_READ_BYTES),
                       .plain = g_byte_array_new()};
    file_read_ahead(reader);
    for (int64_t length = FIRST_READ_BYTES;; length *= 4) {
        AvroCursor cursor;
        if (!view(blocks, 0, length, 0, &cursor, error))
            return false;
        if (avro_header_read(&cursor, &blocks->header, error)) {
            blocks->first_marker = cursor.at - blocks->window->data - AVRO_MARKER_BYTES;
            return true;
        }
        if (!cursor.is_broken || length >= MIN(size_of(blocks), MAX_HEADER_BYTES))
            return false;
        avro_header_clear(&blocks->header);
        g_clear_error(error);
    }
}

void blocks_clear(Blocks *blocks)
{
    avro_header_clear(&blocks->header);
    g_byte_array_unref(blocks->window);
    g_byte_array_unref(blocks->plain);
}

guint blocks_parts(const Blocks *blocks)
{
    return (guint)((size_of(blocks) - blocks->first_marker + PART_BYTES - 1) / PART_BYTES);
}

int64_t blocks_guess_rows(Blocks *blocks, GError **error)
{
    int64_t start = blocks->first_marker + AVRO_MARKER_BYTES;
    AvroCursor head;
    if (!view(blocks, start, MAX_HEAD_BYTES, 0, &head, error))
        return -1;
    int64_t records = avro_take_integer(&head);
    int64_t bytes = avro_take_integer(&head);
    if (records <= 0 || bytes <= 0)
        return start < size_of(blocks);
    return MIN(records, INT32_MAX) * MAX((size_of(blocks) - start) / bytes, 1);
}

bool blocks_start(Blocks *blocks, guint first_part, guint end_part, GError **error)
{
    blocks->marker = blocks->first_marker + first_part * PART_BYTES;
    blocks->end = MIN(blocks->first_marker + end_part * PART_BYTES, size_of(blocks));
    blocks->records = (AvroCursor){0};
    blocks->records_left = 0;
    for (; first_part && blocks->marker < blocks->end; blocks->marker += FIRST_READ_BYTES) {
        AvroCursor bytes;
        if (!view(blocks, blocks->marker, FIRST_READ_BYTES + AVRO_MARKER_BYTES, READ_BYTES, &bytes,
                  error))
            return false;
        const uint8_t *found = memmem(bytes.at, (size_t)(bytes.end - bytes.at),
                                      blocks->header.marker, AVRO_MARKER_BYTES);
        if (found) {
            blocks->marker += found - bytes.at;
            break;
        }
    }
    return true;
}

static bool refuse_damage(GError **error)
{
    return error_set(error, ERR_DATA, "it is cut short or damaged");
}

static bool read_block(Blocks *blocks, GError **error)
{
    int64_t offset = blocks->marker + AVRO_MARKER_BYTES;
    AvroCursor cursor;
    if (!view(blocks, offset, MAX_HEAD_BYTES, READ_BYTES, &cursor, error))
        return false;
    const uint8_t *head = cursor.at;
    int64_t records = avro_take_integer(&cursor);
    int64_t bytes = avro_take_integer(&cursor);
    offset += cursor.at - head;
    if (cursor.is_broken || bytes < 0 || bytes > size_of(blocks) - offset)
        return refuse_damage(error);
    if (bytes > MAX_BLOCK_BYTES)
        return error_set(error, ERR_LIMIT, "it has a block of over %d MB",
                         (int)(MAX_BLOCK_BYTES / MIB));
    if (!view(blocks, offset, bytes + AVRO_MARKER_BYTES, READ_BYTES, &cursor, error))
        return false;
    Bytes block = avro_take(&cursor, (uint64_t)bytes);
    if (!bytes_equal(avro_take(&cursor, AVRO_MARKER_BYTES),
                     (Bytes){blocks->header.marker, AVRO_MARKER_BYTES}) ||
        !avro_open_block(&blocks->header, block, records, MAX_BLOCK_BYTES, blocks->plain,
                         &blocks->records))
        return refuse_damage(error);
    blocks->marker = offset + bytes;
    blocks->records_left = records;
    return true;
}

bool blocks_next(Blocks *blocks, GError **error)
{
    while (!blocks->records_left) {
        if (blocks->records.at != blocks->records.end)
            return refuse_damage(error);
        if (blocks->marker >= blocks->end || blocks->marker + AVRO_MARKER_BYTES == size_of(blocks))
            break;
        if (!read_block(blocks, error))
            return false;
    }
    return true;
}
