#include "target.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"

static Storage *storage;
static char *root;
static char *file;

static void remove_folder(void)
{
    unlink(file);
    rmdir(root);
}

const Storage *target_storage(void)
{
    if (!file) {
        g_autofree char *folder = g_dir_make_tmp("penstock-fuzz-XXXXXX", NULL);
        g_assert_nonnull(folder);
        root = realpath(folder, NULL);
        file = g_build_filename(root, "input", NULL);
        storage = storage_with(NULL, root);
        atexit(remove_folder);
    }
    return storage;
}

const char *target_file(const uint8_t *data, size_t size)
{
    target_storage();
    /* Some file systems flush a file that is truncated and written again. */
    unlink(file);
    g_assert_true(g_file_set_contents_full(file, (const char *)data, (gssize)size,
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return file;
}

void target_check_error(const GError *error)
{
    g_assert_true(error && error_code(error) != ERR_INTERNAL && *error->message);
}
