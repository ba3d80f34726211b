#include "exec/worker/scan/iceberg/reading.h"

#include <inttypes.h>

#include "base/error.h"
#include "exec/worker/scan/scanners.h"

char *reading_open(const Reading *reading, const IcebergFile *entry, StoredFile *file,
                   GError **error)
{
    g_autofree char *path = storage_resolve(reading->storage, entry->path, error);
    if (!path || !scanner_of(entry->format)->files->open(path, &reading->options, file, error))
        return NULL;
    if (file->rows_are_guessed)
        file->rows = entry->rows;
    /* Moving a table changes the paths in its delete files, and tools leave the old sizes listed.
     */
    if (file->rows == entry->rows &&
        (file->bytes == entry->bytes || entry->content != ICEBERG_DATA))
        return g_steal_pointer(&path);
    error_set(error, ERR_DATA,
              "%s is not the file that was committed: it has %" PRId64 " rows in %" PRId64
              " bytes, and its manifest says %" PRId64 " in %" PRId64,
              entry->path, file->rows, file->bytes, entry->rows, entry->bytes);
    return NULL;
}
