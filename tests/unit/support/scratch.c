#include "scratch.h"

#include <stdlib.h>
#include <unistd.h>

#include "storage/folder.h"
#include "suite.h"

static void remove_folder(void *path)
{
    folder_discard(path);
    free(path);
}

const char *scratch_folder(void)
{
    g_autofree char *folder = g_dir_make_tmp("penstock-test-XXXXXX", NULL);
    ck_assert_ptr_nonnull(folder);
    return until_test_ends(realpath(folder, NULL), remove_folder);
}

static const char *with_parents(const char *folder, const char *path)
{
    const char *whole = format("%s/%s", folder, path);
    ck_assert_int_eq(g_mkdir_with_parents(kept(g_path_get_dirname(whole)), 0700), 0);
    return whole;
}

const char *scratch_file(const char *folder, const char *path, const char *contents)
{
    const char *whole = with_parents(folder, path);
    ck_assert(g_file_set_contents_full(whole, contents, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return whole;
}

const char *scratch_link(const char *folder, const char *path, const char *target)
{
    const char *whole = with_parents(folder, path);
    ck_assert_int_eq(symlink(target, whole), 0);
    return whole;
}

const Storage *scratch_storage(const char *folder)
{
    return until_test_ends(storage_with(NULL, folder), (GDestroyNotify)storage_unref);
}
