#include "table/iceberg/files.h"

#include "base/error.h"
#include "storage/file.h"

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

AvroIn *iceberg_file_open_avro(const char *location, const Storage *storage, GError **error)
{
    g_autoptr(GBytes) contents = iceberg_file_read(location, storage, error);
    return contents ? avro_in_new(location, contents, ICEBERG_MAX_FILE_BYTES, error) : NULL;
}

bool iceberg_file_write(const char *path, const void *data, size_t length, GError **error)
{
    if (length > ICEBERG_MAX_FILE_BYTES)
        return error_set(error, ERR_LIMIT,
                         "%s would be larger than the %d MB that Iceberg metadata may have", path,
                         ICEBERG_MAX_FILE_BYTES >> 20);
    return file_create(path, data, length, error);
}
