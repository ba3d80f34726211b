#include "storage/far.h"

#include <string.h>
#include <xxhash.h>

#include "base/units.h"
#include "storage/fault.h"
#include "storage/path.h"
#include "storage/remote/remote.h"

#define FIRST_WINDOW_BYTES (64 * KIB)
#define MAX_WINDOW_BYTES (4 * MIB)

struct FarReader {
    char *path;
    RemoteInfo info;
    GByteArray *window; /* NULL unless it reads ahead */
    int64_t window_offset;
};

/* All ways to one file of HDFS agree only in its key. Taking two files for one only spares it. */
FileId far_identify(const char *path)
{
    g_autofree char *tidy = path_tidy(path);
    const char *name = address_kind(tidy) == STORE_HDFS ? address_key_in(tidy) : tidy;
    XXH128_hash_t hash = XXH3_128bits(name, strlen(name));
    return (FileId){hash.high64, hash.low64};
}

static bool look(const char *path, RemoteInfo *found, FileInfo *info, GError **error)
{
    bool is_known = remote_look(path, found, error);
    *info = (FileInfo){.kind = is_known ? FILE_MISSING : FILE_UNKNOWN};
    if (!is_known || found->kind == REMOTE_MISSING)
        return is_known && error_set(error, ERR_STORAGE, "%s", g_strerror(ENOENT));
    *info = (FileInfo){.kind = found->kind == REMOTE_FILE ? FILE_REGULAR : FILE_FOLDER,
                       .id = far_identify(path),
                       .bytes = found->bytes,
                       .modified.tv_sec = found->modified,
                       .changed.tv_sec = found->modified,
                       .version = found->version};
    return true;
}

bool far_stat(const char *path, FileInfo *info, GError **error)
{
    return look(path, &(RemoteInfo){0}, info, error);
}

FarReader *far_open(const char *path, FileInfo *info, GError **error)
{
    FarReader reader = {0};
    if (!look(path, &reader.info, info, error))
        return NULL;
    reader.path = g_strdup(path);
    return g_memdup2(&reader, sizeof reader);
}

void far_close(FarReader *reader)
{
    g_free(reader->path);
    g_clear_pointer(&reader->window, g_byte_array_unref);
    g_free(reader);
}

void far_read_ahead(FarReader *reader)
{
    if (!reader->window)
        reader->window = g_byte_array_new();
}

/* The window grows while reads follow one another, so that one who stops early wastes little. */
static bool move_window(FarReader *reader, int64_t offset, size_t wanted, GError **error)
{
    GByteArray *window = reader->window;
    bool follows = offset == reader->window_offset + window->len;
    int64_t size = MAX(follows ? 2 * (int64_t)window->len : 0, (int64_t)wanted);
    size = MIN(CLAMP(size, FIRST_WINDOW_BYTES, MAX_WINDOW_BYTES), reader->info.bytes - offset);
    reader->window_offset = offset;
    g_byte_array_set_size(window, (guint)size);
    if (remote_read(reader->path, &reader->info, window->data, window->len, offset, error))
        return true;
    g_byte_array_set_size(window, 0);
    return false;
}

int64_t far_read(FarReader *reader, void *buffer, size_t length, int64_t offset, GError **error)
{
    length = offset < 0 ? 0 : MIN(length, (size_t)MAX(reader->info.bytes - offset, 0));
    if (!reader->window)
        return remote_read(reader->path, &reader->info, buffer, length, offset, error)
                   ? (int64_t)length
                   : -1;
    for (size_t done = 0, count = 0; done < length; done += count) {
        int64_t at = offset + (int64_t)done;
        if ((at < reader->window_offset || at >= reader->window_offset + reader->window->len) &&
            !move_window(reader, at, length - done, error))
            return -1;
        size_t skipped = (size_t)(at - reader->window_offset);
        count = MIN(length - done, reader->window->len - skipped);
        memcpy((char *)buffer + done, reader->window->data + skipped, count);
    }
    return (int64_t)length;
}

static bool name_path(const char *verb, const char *path, GError **error)
{
    g_prefix_error(error, "Cannot %s %s: ", verb, path);
    return false;
}

bool far_create(const char *path, const void *data, size_t length, GError **error)
{
    return remote_put(path, (Bytes){data, length}, NULL, error) || name_path("write", path, error);
}

bool far_put(const char *staged, const char *path, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(staged, FALSE, error);
    if (!file)
        return false;
    g_autofree char *note = g_strconcat(staged, FAR_NOTE_SUFFIX, NULL);
    Bytes contents = {(uint8_t *)g_mapped_file_get_contents(file), g_mapped_file_get_length(file)};
    return remote_put(path, contents, note, error) || name_path("write", path, error);
}

bool far_remove(const char *path, bool is_folder, GError **error)
{
    return remote_remove(path, is_folder, error) || name_path("delete", path, error);
}
