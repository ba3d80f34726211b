#include "table/text/unpack.h"

#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>

#include "base/error.h"
#include "storage/file.h"
#include "table/text/signature.h"

#define BUFFER_BYTES 65536
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)

typedef enum { STREAM_GOES_ON, STREAM_ENDED, STREAM_DAMAGED } StreamState;

struct Unpacker {
    FileReader *file;
    int64_t offset; /* of what is not read yet */
    Codec codec;
    bool in_stream;
    union {
        z_stream zlib;
        bz_stream bzip2;
        ZSTD_DStream *zstd;
    };
    Span unused;   /* of `packed` */
    size_t filled; /* of `plain` */
    char packed[BUFFER_BYTES];
    char plain[BUFFER_BYTES];
};

static bool read_more(Unpacker *unpacker, GError **error)
{
    int64_t count =
        file_read(unpacker->file, unpacker->packed, BUFFER_BYTES, unpacker->offset, error);
    unpacker->unused = (Span){unpacker->packed, (size_t)MAX(count, 0)};
    unpacker->offset += MAX(count, 0);
    return count >= 0;
}

Unpacker *unpacker_open(const char *path, GError **error)
{
    FileReader *file = file_open(path, error);
    if (!file)
        return NULL;
    file_read_ahead(file);
    Unpacker *unpacker = g_new(Unpacker, 1);
    unpacker->file = file;
    unpacker->offset = 0;
    unpacker->in_stream = false;
    if (!read_more(unpacker, error)) {
        unpacker_free(unpacker);
        return NULL;
    }
    unpacker->codec = signature_codec(path, unpacker->unused);
    return unpacker;
}

static bool begin_stream(Unpacker *unpacker)
{
    switch (unpacker->codec) {
    case CODEC_BZIP2:
        unpacker->bzip2 = (bz_stream){0};
        return BZ2_bzDecompressInit(&unpacker->bzip2, 0, false) == BZ_OK;
    case CODEC_ZSTD:
        unpacker->zstd = ZSTD_createDStream();
        return unpacker->zstd != NULL;
    default:
        unpacker->zlib = (z_stream){0};
        return inflateInit2(&unpacker->zlib, unpacker->codec == CODEC_GZIP   ? GZIP_WINDOW_BITS
                                             : unpacker->codec == CODEC_ZLIB ? MAX_WBITS
                                                                             : -MAX_WBITS) == Z_OK;
    }
}

static void end_stream(Unpacker *unpacker)
{
    if (unpacker->codec == CODEC_BZIP2)
        BZ2_bzDecompressEnd(&unpacker->bzip2);
    else if (unpacker->codec == CODEC_ZSTD)
        ZSTD_freeDStream(unpacker->zstd);
    else
        inflateEnd(&unpacker->zlib);
    unpacker->in_stream = false;
}

void unpacker_free(Unpacker *unpacker)
{
    if (unpacker->in_stream)
        end_stream(unpacker);
    file_close(unpacker->file);
    g_free(unpacker);
}

static void advance(Unpacker *unpacker, size_t unused, size_t room)
{
    unpacker->unused = (Span){span_end(unpacker->unused) - unused, unused};
    unpacker->filled = BUFFER_BYTES - room;
}

static StreamState step_zlib(Unpacker *unpacker)
{
    z_stream *stream = &unpacker->zlib;
    stream->next_in = (Bytef *)unpacker->unused.at;
    stream->avail_in = (uInt)unpacker->unused.length;
    stream->next_out = (Bytef *)unpacker->plain + unpacker->filled;
    stream->avail_out = (uInt)(BUFFER_BYTES - unpacker->filled);
    int state = inflate(stream, Z_NO_FLUSH);
    advance(unpacker, stream->avail_in, stream->avail_out);
    return state == Z_OK ? STREAM_GOES_ON : state == Z_STREAM_END ? STREAM_ENDED : STREAM_DAMAGED;
}

static StreamState step_bzip2(Unpacker *unpacker)
{
    bz_stream *stream = &unpacker->bzip2;
    stream->next_in = (char *)unpacker->unused.at;
    stream->avail_in = (unsigned)unpacker->unused.length;
    stream->next_out = unpacker->plain + unpacker->filled;
    stream->avail_out = (unsigned)(BUFFER_BYTES - unpacker->filled);
    int state = BZ2_bzDecompress(stream);
    advance(unpacker, stream->avail_in, stream->avail_out);
    return state == BZ_OK ? STREAM_GOES_ON : state == BZ_STREAM_END ? STREAM_ENDED : STREAM_DAMAGED;
}

static StreamState step_zstd(Unpacker *unpacker)
{
    ZSTD_inBuffer in = {unpacker->unused.at, unpacker->unused.length, 0};
    ZSTD_outBuffer out = {unpacker->plain, BUFFER_BYTES, unpacker->filled};
    size_t state = ZSTD_decompressStream(unpacker->zstd, &out, &in);
    advance(unpacker, in.size - in.pos, out.size - out.pos);
    return ZSTD_isError(state) ? STREAM_DAMAGED : state ? STREAM_GOES_ON : STREAM_ENDED;
}

/* A stream that has no more input, and gives no more output, was cut short. */
static bool step(Unpacker *unpacker)
{
    bool is_starved = !unpacker->unused.length;
    size_t filled = unpacker->filled;
    StreamState state = unpacker->codec == CODEC_BZIP2  ? step_bzip2(unpacker)
                        : unpacker->codec == CODEC_ZSTD ? step_zstd(unpacker)
                                                        : step_zlib(unpacker);
    if (state == STREAM_ENDED)
        end_stream(unpacker);
    return state == STREAM_ENDED ||
           (state == STREAM_GOES_ON && (!is_starved || unpacker->filled > filled));
}

static bool fill(Unpacker *unpacker, GError **error)
{
    for (unpacker->filled = 0; unpacker->filled < BUFFER_BYTES;) {
        if (!unpacker->unused.length && !read_more(unpacker, error))
            return false;
        if (!unpacker->in_stream && !unpacker->unused.length)
            return true;
        if (!unpacker->in_stream && !begin_stream(unpacker))
            return error_set(error, ERR_LIMIT, "there is no memory to unpack it");
        unpacker->in_stream = true;
        if (!step(unpacker))
            return error_set(error, ERR_DATA, "its compressed data is cut short or damaged");
    }
    return true;
}

bool unpacker_next(Unpacker *unpacker, Span *bytes, GError **error)
{
    if (unpacker->codec != CODEC_NONE) {
        bool filled = fill(unpacker, error);
        *bytes = (Span){unpacker->plain, unpacker->filled};
        return filled;
    }
    if (!unpacker->unused.length && !read_more(unpacker, error))
        return false;
    *bytes = unpacker->unused;
    unpacker->unused.length = 0;
    return true;
}

bool unpacker_is_packed(const Unpacker *unpacker)
{
    return unpacker->codec != CODEC_NONE;
}
