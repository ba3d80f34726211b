#include "table/iceberg/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"

#define INFLATE_STEP (64 << 10)
#define GZIP_WINDOW (MAX_WBITS + 16)

const char *iceberg_location_path(const char *location)
{
    if (g_ascii_strncasecmp(location, "file://", strlen("file://")) == 0)
        location += strlen("file://");
    else if (g_ascii_strncasecmp(location, "file:", strlen("file:")) == 0)
        location += strlen("file:");
    return *location == '/' ? location : NULL;
}

char *iceberg_location_of(const char *path)
{
    return g_strconcat("file://", path, NULL);
}

static bool lies_under(const char *path, char *const *roots)
{
    for (; roots && *roots; roots++) {
        size_t length = strcmp(*roots, "/") == 0 ? 0 : strlen(*roots);
        if (strncmp(path, *roots, length) == 0 && (path[length] == '/' || !path[length]))
            return true;
    }
    return false;
}

/* Judged by the nearest parent that exists, so that an error tells nothing of what lies outside. */
static bool would_lie_under(const char *path, char *const *roots)
{
    g_autofree char *parent = g_strdup(path);
    for (char *slash = strrchr(parent, '/'); slash; slash = strrchr(parent, '/')) {
        *slash = '\0';
        g_autofree char *real = realpath(parent, NULL);
        if (real)
            return lies_under(real, roots);
    }
    return lies_under("/", roots);
}

static bool fail(GError **error, const char *verb, const char *path, int cause)
{
    return error_set(error, ERR_STORAGE, "Cannot %s %s: %s", verb, path, g_strerror(cause));
}

char *iceberg_location_resolve(const char *location, char *const *roots, GError **error)
{
    const char *path = iceberg_location_path(location);
    if (!path) {
        error_set(error, ERR_UNSUPPORTED, "Only local files are supported, and %s is not one",
                  location);
        return NULL;
    }
    g_autofree char *real = realpath(path, NULL);
    int cause = errno;
    if (real && lies_under(real, roots))
        return g_steal_pointer(&real);
    if (!real && would_lie_under(path, roots))
        fail(error, "read", path, cause);
    else
        error_set(error, ERR_DENIED, "%s lies outside the table's folder and data_dirs", path);
    return NULL;
}

static GBytes *read_open_file(int fd, const char *path, GError **error)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        error_set(error, ERR_DATA, "%s is not a regular file", path);
        return NULL;
    }
    if (status.st_size > ICEBERG_MAX_FILE_BYTES) {
        error_set(error, ERR_LIMIT, "%s is larger than the %d MB that Iceberg metadata may have",
                  path, ICEBERG_MAX_FILE_BYTES >> 20);
        return NULL;
    }
    size_t size = (size_t)status.st_size;
    g_autofree char *data = g_malloc(size + 1);
    size_t length = 0;
    while (length < size) {
        ssize_t count = read(fd, data + length, size - length);
        if (count == 0)
            break;
        if (count < 0 && errno != EINTR) {
            fail(error, "read", path, errno);
            return NULL;
        }
        length += (size_t)MAX(count, 0);
    }
    return g_bytes_new_take(g_steal_pointer(&data), length);
}

GBytes *iceberg_file_read(const char *location, char *const *roots, GError **error)
{
    g_autofree char *path = iceberg_location_resolve(location, roots, error);
    if (!path)
        return NULL;
    /* Opening a named pipe would otherwise wait for its writer. */
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0) {
        fail(error, "read", path, errno);
        return NULL;
    }
    GBytes *contents = read_open_file(fd, path, error);
    close(fd);
    return contents;
}

static bool write_all(int fd, const char *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t count = write(fd, data + done, length - done);
        if (count < 0 && errno != EINTR)
            return false;
        done += (size_t)MAX(count, 0);
    }
    return true;
}

bool iceberg_file_write(const char *path, const void *data, size_t length, GError **error)
{
    if (length > ICEBERG_MAX_FILE_BYTES)
        return error_set(error, ERR_LIMIT,
                         "%s would be larger than the %d MB that Iceberg metadata may have", path,
                         ICEBERG_MAX_FILE_BYTES >> 20);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return fail(error, "write", path, errno);
    bool written =
        (write_all(fd, data, length) && fsync(fd) == 0) || fail(error, "write", path, errno);
    close(fd);
    g_autofree char *folder = g_path_get_dirname(path);
    if (written && iceberg_file_sync(folder, error))
        return true;
    unlink(path);
    return false;
}

bool iceberg_file_sync(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return fail(error, "sync", path, errno);
    bool synced = fsync(fd) == 0 || fail(error, "sync", path, errno);
    close(fd);
    return synced;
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
