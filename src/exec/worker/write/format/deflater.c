#include "exec/worker/write/format/deflater.h"

#include <zlib.h>

#include "base/error.h"
#include "base/units.h"
#include "exec/worker/write/format/codec.h"

struct Deflater {
    z_stream stream;
    Outfile *file;
    Bytef packed[64 * KIB];
};

/* If the stream cannot start, its first use fails. */
Deflater *deflater_new(Outfile *file, bool is_gzip)
{
    Deflater *deflater = g_new0(Deflater, 1);
    deflater->file = file;
    deflateInit2(&deflater->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                 is_gzip ? GZIP_WINDOW : MAX_WBITS, GZIP_MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    return deflater;
}

void deflater_free(Deflater *deflater)
{
    deflateEnd(&deflater->stream);
    g_free(deflater);
}

bool deflater_write(Deflater *deflater, Span bytes, bool is_last, GError **error)
{
    z_stream *stream = &deflater->stream;
    stream->next_in = (Bytef *)bytes.at;
    stream->avail_in = (uInt)bytes.length;
    do {
        stream->next_out = deflater->packed;
        stream->avail_out = sizeof deflater->packed;
        if (deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH) == Z_STREAM_ERROR)
            return error_set(error, ERR_INTERNAL, "The text could not be compressed");
        if (!outfile_write(deflater->file, deflater->packed,
                           sizeof deflater->packed - stream->avail_out, error))
            return false;
    } while (!stream->avail_out);
    return true;
}
