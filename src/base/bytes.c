#include "base/bytes.h"

#include <string.h>
#include <zlib.h>

#include "base/pace.h"

#define INFLATE_STEP (64 << 10)
#define GZIP_WINDOW (MAX_WBITS + 16)

bool bytes_equal(Bytes a, Bytes b)
{
    if (!a.data || !b.data)
        return a.data == b.data;
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

bool bytes_inflate(Bytes packed, bool is_gzip, size_t most, GByteArray *out)
{
    z_stream stream = {.next_in = (Bytef *)packed.data, .avail_in = (uInt)packed.length};
    int status = inflateInit2(&stream, is_gzip ? GZIP_WINDOW : -MAX_WBITS);
    while (status == Z_OK && out->len <= most) {
        pace_point();
        guint used = out->len;
        g_byte_array_set_size(out, used + INFLATE_STEP);
        stream.next_out = out->data + used;
        stream.avail_out = INFLATE_STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        g_byte_array_set_size(out, out->len - stream.avail_out);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}
