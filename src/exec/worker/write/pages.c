#include "exec/worker/write/pages.h"

#include <string.h>

#include "exec/worker/scan/parquet/compact.h"

/* Ids and values in Parquet's Thrift definition. */
enum { PAGE_TYPE = 1, PAGE_PLAIN_BYTES, PAGE_PACKED_BYTES };
enum { DATA_PAGE };

typedef struct {
    int64_t type;
    int64_t plain_bytes;
    int64_t packed_bytes;
} Header;

/* The header's other fields are copied to `rest`. */
static Header read_header(Compact *in, GByteArray *rest)
{
    Header header = {0};
    for (CompactField field = {0}; compact_next(in, &field);) {
        if (field.id == PAGE_TYPE)
            header.type = compact_integer(in);
        else if (field.id == PAGE_PLAIN_BYTES)
            header.plain_bytes = compact_integer(in);
        else if (field.id == PAGE_PACKED_BYTES)
            header.packed_bytes = compact_integer(in);
        else
            compact_copy(rest, in, field);
    }
    return header;
}

/* The values follow the levels of repetition and definition, each of which starts with its size. */
static bool narrow_values(GByteArray *page, PageForm form)
{
    size_t start = 0;
    for (int levels = form.is_repeated ? 2 : 1; levels; levels--) {
        uint32_t size = 0;
        if (start + sizeof size > page->len)
            return false;
        memcpy(&size, page->data + start, sizeof size);
        start += sizeof size + GUINT32_FROM_LE(size);
    }
    if (start > page->len || (page->len - start) % ENGINE_DECIMAL_BYTES)
        return false;
    size_t end = start;
    for (size_t at = start + ENGINE_DECIMAL_BYTES; at <= page->len; at += ENGINE_DECIMAL_BYTES) {
        memmove(page->data + end, page->data + at - form.width, form.width);
        end += form.width;
    }
    g_byte_array_set_size(page, (guint)end);
    return true;
}

int64_t pages_narrow(const GByteArray *chunk, PageForm form, GByteArray *out)
{
    g_autoptr(GByteArray) rest = g_byte_array_new();
    g_autoptr(GByteArray) plain = g_byte_array_new();
    g_autoptr(GByteArray) packed = g_byte_array_new();
    int64_t total = 0;
    for (Compact in = {.at = chunk->data, .end = chunk->data + chunk->len}; in.at < in.end;) {
        Header header = read_header(&in, g_byte_array_set_size(rest, 0));
        if (in.failed || header.type != DATA_PAGE || header.packed_bytes > in.end - in.at)
            return -1;
        g_byte_array_set_size(plain, (guint)header.plain_bytes);
        if (!codec_unpack(form.codec, in.at, (size_t)header.packed_bytes, plain) ||
            !narrow_values(plain, form) || !codec_pack(form.codec, plain, packed))
            return -1;
        in.at += header.packed_bytes;
        guint start = out->len;
        compact_put_i32(out, PAGE_TYPE, DATA_PAGE);
        compact_put_i32(out, PAGE_PLAIN_BYTES, (int32_t)plain->len);
        compact_put_i32(out, PAGE_PACKED_BYTES, (int32_t)packed->len);
        compact_put_stop(g_byte_array_append(out, rest->data, rest->len));
        total += out->len - start + plain->len;
        g_byte_array_append(out, packed->data, packed->len);
    }
    return total;
}
