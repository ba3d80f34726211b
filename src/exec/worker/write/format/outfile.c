#include "exec/worker/write/format/outfile.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/error.h"

static bool cannot_write(const char *path, GError **error)
{
    return error_set(error, ERR_STORAGE, "Cannot write %s: %s", path, g_strerror(errno));
}

Outfile *outfile_create(const char *path, GError **error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        cannot_write(path, error);
        return NULL;
    }
    Outfile file = {g_strdup(path), descriptor, 0};
    return g_memdup2(&file, sizeof file);
}

void outfile_close(Outfile *file)
{
    close(file->descriptor);
    g_free(file->path);
    g_free(file);
}

bool outfile_write(Outfile *file, const void *data, size_t length, GError **error)
{
    for (size_t done = 0; done < length;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(write(file->descriptor, (const char *)data + done, length - done));
        if (count < 0)
            return cannot_write(file->path, error);
        done += (size_t)count;
        file->bytes += count;
    }
    return true;
}
