#include "table/avro/codec.h"

#include <bzlib.h>
#include <lzma.h>
#include <snappy-c.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "base/pace.h"
#include "base/text.h"
#include "base/units.h"

#define STEP_BYTES (64U << 10)
#define XZ_MEMORY (256 * MIB)

static bool unpack_deflate(Bytes packed, size_t most, GByteArray *plain)
{
    return bytes_inflate(packed, false, most, plain);
}

static bool unpack_snappy(Bytes packed, size_t most, GByteArray *plain)
{
    uint32_t checksum = 0;
    if (packed.length < sizeof checksum)
        return false;
    packed.length -= sizeof checksum;
    memcpy(&checksum, packed.data + packed.length, sizeof checksum);
    const char *start = (const char *)packed.data;
    size_t length = 0;
    if (snappy_uncompressed_length(start, packed.length, &length) != SNAPPY_OK || length > most)
        return false;
    g_byte_array_set_size(plain, (guint)length);
    return snappy_uncompress(start, packed.length, (char *)plain->data, &length) == SNAPPY_OK &&
           crc32(0, plain->data, plain->len) == GUINT32_FROM_BE(checksum);
}

/* Room for one more step, of which the caller takes back what it leaves unused. */
static uint8_t *grow(GByteArray *plain)
{
    pace_point();
    return g_byte_array_set_size(plain, plain->len + STEP_BYTES)->data + plain->len - STEP_BYTES;
}

static bool unpack_bzip2(Bytes packed, size_t most, GByteArray *plain)
{
    bz_stream stream = {.next_in = (char *)packed.data, .avail_in = (unsigned)packed.length};
    int status = BZ2_bzDecompressInit(&stream, 0, false);
    while (status == BZ_OK && !stream.avail_out && plain->len <= most) {
        stream.next_out = (char *)grow(plain);
        stream.avail_out = STEP_BYTES;
        status = BZ2_bzDecompress(&stream);
        g_byte_array_set_size(plain, plain->len - stream.avail_out);
    }
    BZ2_bzDecompressEnd(&stream);
    return status == BZ_STREAM_END;
}

static bool unpack_xz(Bytes packed, size_t most, GByteArray *plain)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret status = lzma_stream_decoder(&stream, XZ_MEMORY, 0);
    stream.next_in = packed.data;
    stream.avail_in = packed.length;
    while (status == LZMA_OK && plain->len <= most) {
        stream.next_out = grow(plain);
        stream.avail_out = STEP_BYTES;
        status = lzma_code(&stream, LZMA_FINISH);
        g_byte_array_set_size(plain, plain->len - (guint)stream.avail_out);
    }
    lzma_end(&stream);
    return status == LZMA_STREAM_END;
}

static bool unpack_zstandard(Bytes packed, size_t most, GByteArray *plain)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer in = {packed.data, packed.length, 0};
    size_t lacking = 1;
    for (bool has_more = stream; has_more && plain->len <= most;) {
        ZSTD_outBuffer out = {grow(plain), STEP_BYTES, 0};
        lacking = ZSTD_decompressStream(stream, &out, &in);
        g_byte_array_set_size(plain, plain->len - (guint)(out.size - out.pos));
        has_more = !ZSTD_isError(lacking) && (in.pos < in.size || (lacking && out.pos == out.size));
    }
    ZSTD_freeDStream(stream);
    return !lacking && in.pos == in.size;
}

bool avro_codec_find(const char *name, AvroCodec **codec, GError **error)
{
    static const struct {
        const char *name;
        AvroCodec *codec;
    } codecs[] = {
        {"null", NULL},          {"deflate", unpack_deflate}, {"snappy", unpack_snappy},
        {"bzip2", unpack_bzip2}, {"xz", unpack_xz},           {"zstandard", unpack_zstandard}};
    for (size_t i = 0; i < G_N_ELEMENTS(codecs); i++) {
        *codec = codecs[i].codec;
        if (!name || g_str_equal(name, codecs[i].name))
            return true;
    }
    g_autofree char *shown = text_printable(name, (gssize)MIN(strlen(name), 40));
    return error_set(error, ERR_UNSUPPORTED, "the Avro codec %s is not supported", shown);
}
