#include "table/iceberg/files.h"

#include <zlib.h>

#include "base/error.h"
#include "storage/file.h"

#define INFLATE_STEP (64 << 10)
#define GZIP_WINDOW (MAX_WBITS + 16)

static GBytes *read_whole(const FileReader *reader, const char *path, GError **error)
{
    const FileInfo *info = file_info(reader);
    if (info->kind != FILE_REGULAR) {
        error_set(error, ERR_DATA, "%s is not a regular file", path);
        return NULL;
    }
    if (info->bytes > ICEBERG_MAX_FILE_BYTES) {
        error_set(error, ERR_LIMIT, "%s is larger than the %d MB that Iceberg metadata may have",
                  path, ICEBERG_MAX_FILE_BYTES >> 20);
        return NULL;
    }
    g_autofree char *data = g_malloc((size_t)info->bytes + 1);
    int64_t length = file_read(reader, data, (size_t)info->bytes, 0, error);
    if (length >= 0)
        return g_bytes_new_take(g_steal_pointer(&data), (size_t)length);
    g_prefix_error(error, "Cannot read %s: ", path);
    return NULL;
}

GBytes *iceberg_file_read(const char *location, const Storage *storage, GError **error)
{
    g_autofree char *path = storage_resolve(storage, location, error);
    if (!path)
        return NULL;
    g_autoptr(FileReader) reader = file_open(path, error);
    if (reader)
        return read_whole(reader, path, error);
    g_prefix_error(error, "Cannot read %s: ", path);
    return NULL;
}

bool iceberg_file_write(const char *path, const void *data, size_t length, GError **error)
{
    if (length > ICEBERG_MAX_FILE_BYTES)
        return error_set(error, ERR_LIMIT,
                         "%s would be larger than the %d MB that Iceberg metadata may have", path,
                         ICEBERG_MAX_FILE_BYTES >> 20);
    return file_create(path, data, length, error);
}

bool iceberg_inflate(const void *data, size_t length, bool is_gzip, size_t most, GByteArray *out)
{
    z_stream stream = {.next_in = (Bytef *)data, .avail_in = (uInt)length};
    int status = inflateInit2(&stream, is_gzip ? GZIP_WINDOW : -MAX_WBITS);
    while (status == Z_OK && out->len <= most) {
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
