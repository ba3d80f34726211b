#include "exec/worker/scan/parquet/shown.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "exec/worker/scan/parquet/amend.h"
#include "exec/worker/scan/parquet/checksums.h"
#include "storage/file.h"
#include "storage/path.h"

struct OverlaidFile {
    FileReader *reader;
    int64_t footer_offset;
    GBytes *ending;       /* what it has from there on */
    Checksums *checksums; /* NULL if it has none */
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OverlaidFile, shown_close)

static int64_t size_of(const OverlaidFile *file)
{
    return file->footer_offset + (int64_t)g_bytes_get_size(file->ending);
}

OverlaidFile *shown_open_as_is(const char *path, int64_t *size, GError **error)
{
    OverlaidFile file = {.reader = footer_open_file(path, error)};
    if (!file.reader)
        return NULL;
    *size = file.footer_offset = file_info(file.reader)->bytes;
    file.ending = g_bytes_new(NULL, 0);
    return g_memdup2(&file, sizeof file);
}

OverlaidFile *shown_open(const char *path, bool text_as_bytes, int64_t *size, GError **error)
{
    g_autoptr(OverlaidFile) file = g_new0(OverlaidFile, 1);
    file->reader = footer_open_file(path, error);
    g_autoptr(GBytes) bytes = file->reader ? footer_load(file->reader, error) : NULL;
    g_autoptr(GArray) chunks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_autoptr(Footer) footer = bytes ? footer_parse(bytes, chunks, error) : NULL;
    if (!footer)
        return NULL;
    file->footer_offset =
        file_info(file->reader)->bytes - FOOTER_TRAILER_BYTES - (int64_t)g_bytes_get_size(bytes);
    file->ending = amend_footer(bytes, footer, text_as_bytes);
    if (checksums_are_in(file->reader, chunks))
        file->checksums = checksums_new(file->reader, chunks, path_is_remote(path));
    *size = size_of(file);
    return g_steal_pointer(&file);
}

bool shown_read(OverlaidFile *file, void *buffer, int64_t length, int64_t offset, GError **error)
{
    if (offset < 0 || length < 0 || length > size_of(file) - offset)
        return error_set(error, ERR_DATA, "has a page that lies outside it");
    int64_t stored = CLAMP(file->footer_offset - offset, 0, length);
    if (stored && !footer_read_at(file->reader, buffer, stored, offset, error))
        return false;
    const char *ending = g_bytes_get_data(file->ending, NULL);
    if (stored < length)
        memcpy((char *)buffer + stored, ending + (offset + stored - file->footer_offset),
               length - stored);
    return !file->checksums || checksums_follow(file->checksums, buffer, stored, offset) ||
           error_set(error, ERR_DATA,
                     "is damaged: a page that ends by byte %" PRId64 " fails its checksum",
                     offset + stored);
}

void shown_close(OverlaidFile *file)
{
    g_clear_pointer(&file->checksums, checksums_free);
    g_bytes_unref(file->ending);
    g_clear_pointer(&file->reader, file_close);
    g_free(file);
}
