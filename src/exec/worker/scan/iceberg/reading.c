#include "exec/worker/scan/iceberg/reading.h"

#include <inttypes.h>

#include "base/error.h"
#include "exec/worker/scan/shared/scan.h"

char *reading_open(const Reading *reading, const IcebergFile *entry, ParquetFile *file,
                   GError **error)
{
    g_autofree char *path = storage_resolve(reading->storage, entry->path, error);
    if (!path || !parquet_files_open(path, file, error))
        return NULL;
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

bool reading_append_paths(const Reading *reading, GString *sql, const GPtrArray *files,
                          GError **error)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < files->len; i++) {
        ParquetFile file;
        g_ptr_array_add(paths, reading_open(reading, files->pdata[i], &file, error));
        if (!paths->pdata[i])
            return false;
    }
    scan_append_paths(sql, paths, paths->len);
    return true;
}
