#include "exec/scratch.h"

#include <errno.h>

#include "base/error.h"
#include "storage/folder.h"

#define SCRATCH_FOLDER "scratch"

char *scratch_prepare(const char *state_dir, GError **error)
{
    g_autofree char *folder = g_build_filename(state_dir, SCRATCH_FOLDER, NULL);
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        error_set(error, ERR_STORAGE, "Cannot create %s: %s", folder, g_strerror(errno));
        return NULL;
    }
    /* The folder itself stays: it may be a mount of, or a link to, a bigger disk. */
    g_autoptr(GDir) entries = g_dir_open(folder, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_str_has_prefix(name, SCRATCH_PREFIX))
            folder_discard(path);
    }
    return entries ? g_steal_pointer(&folder) : NULL;
}
