#include "exec/worker/write/format/codec.h"

#include <snappy-c.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/bytes.h"

static const char *const names[] = {[CODEC_NONE] = "uncompressed",
                                    [CODEC_SNAPPY] = "snappy",
                                    [CODEC_GZIP] = "gzip",
                                    [CODEC_ZSTD] = "zstd"};

bool codec_find(const char *name, PageCodec *codec)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (names[i] && g_ascii_strcasecmp(name, names[i]) == 0) {
            *codec = (PageCodec)i;
            return true;
        }
    *codec = CODEC_NONE;
    return g_ascii_strcasecmp(name, "none") == 0;
}

const char *codec_name(PageCodec codec)
{
    return names[codec];
}

bool codec_unpack(PageCodec codec, const guint8 *packed, size_t length, GByteArray *plain)
{
    size_t size = plain->len;
    switch (codec) {
    case CODEC_NONE:
        memcpy(plain->data, packed, MIN(length, size));
        return length == size;
    case CODEC_SNAPPY:
        return snappy_uncompress((const char *)packed, length, (char *)plain->data, &size) ==
                   SNAPPY_OK &&
               size == plain->len;
    case CODEC_GZIP:
        return bytes_inflate((Bytes){packed, length}, true, size,
                             g_byte_array_set_size(plain, 0)) &&
               plain->len == size;
    case CODEC_ZSTD:
        return ZSTD_decompress(plain->data, size, packed, length) == size;
    }
    return false;
}

static bool pack_gzip(const GByteArray *plain, GByteArray *packed)
{
    z_stream stream = {.next_in = plain->data, .avail_in = plain->len};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    g_byte_array_set_size(packed, (guint)deflateBound(&stream, plain->len));
    stream.next_out = packed->data;
    stream.avail_out = packed->len;
    bool ended = deflate(&stream, Z_FINISH) == Z_STREAM_END;
    g_byte_array_set_size(packed, (guint)stream.total_out);
    deflateEnd(&stream);
    return ended;
}

static bool pack_snappy(const GByteArray *plain, GByteArray *packed)
{
    size_t size = snappy_max_compressed_length(plain->len);
    g_byte_array_set_size(packed, (guint)size);
    snappy_status status =
        snappy_compress((const char *)plain->data, plain->len, (char *)packed->data, &size);
    g_byte_array_set_size(packed, (guint)size);
    return status == SNAPPY_OK;
}

static bool pack_zstd(const GByteArray *plain, GByteArray *packed)
{
    g_byte_array_set_size(packed, (guint)ZSTD_compressBound(plain->len));
    size_t size =
        ZSTD_compress(packed->data, packed->len, plain->data, plain->len, ZSTD_CLEVEL_DEFAULT);
    g_byte_array_set_size(packed, ZSTD_isError(size) ? 0 : (guint)size);
    return !ZSTD_isError(size);
}

bool codec_pack(PageCodec codec, const GByteArray *plain, GByteArray *packed)
{
    switch (codec) {
    case CODEC_NONE:
        g_byte_array_append(g_byte_array_set_size(packed, 0), plain->data, plain->len);
        return true;
    case CODEC_SNAPPY:
        return pack_snappy(plain, packed);
    case CODEC_GZIP:
        return pack_gzip(plain, packed);
    case CODEC_ZSTD:
        return pack_zstd(plain, packed);
    }
    return false;
}
