/* Tables' files, and the rule that they lie under data_dirs. */
#include <sys/stat.h>

#include "base/text.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "table/location.h"

/* Its folder data/ is the one root. */
static const char *top;
static const char *root;
static const Storage *storage;

static void lay_out(void)
{
    top = scratch_folder();
    root = format("%s/data", top);
    storage = scratch_storage(root);
    scratch_file(top, "data/t/a", "rows");
    scratch_file(top, "data2/t/a", "rows");
    scratch_file(top, "private/secret", "rows");
    scratch_file(top, "state/sys.db", "rows");
    scratch_link(top, "data/out", "../private");
    scratch_link(top, "data/alias", "t");
    scratch_link(top, "way_in", "data");
    scratch_link(top, "way_to_state", "state");
}

static const char *with_top(const char *text)
{
    GString *whole = g_string_new(text);
    g_string_replace(whole, "$", top, 0);
    return kept(g_string_free(whole, FALSE));
}

/* The files, relative to the root, or NULL. */
static const char *files_of(const char *path, GError **error)
{
    g_auto(FileList) files;
    if (!location_list_files(with_top(path), storage, &files, error))
        return NULL;
    g_autofree char *joined = text_join(files.paths, " ");
    GString *list = g_string_new(joined);
    g_string_replace(list, format("%s/", root), "", 0);
    return kept(g_string_free(list, FALSE));
}

static const char *const allowed[][2] = {
    {"$/data", "$/data"},
    {"$/data/t/a", "$/data/t/a"},
    {"file:$/data/t", "$/data/t"},
    {"FILE://$/data/t/", "$/data/t/"},
    {"$/data/alias", "$/data/alias"},
    {"$/way_in/t", "$/way_in/t"},
    {"$/data/t/../t", "$/data/t/../t"},
};

TEST_EACH(a_location_under_data_dirs_is_allowed, allowed)
{
    lay_out();
    ck_assert_pstr_eq(kept(location_check(with_top(allowed[_i][0]), storage, NULL)),
                      with_top(allowed[_i][1]));
}

#define OUTSIDE ERR_DENIED, "is not under the server's data_dirs"

/* Outside the roots, what exists and what does not get the same answer. */
static const struct {
    const char *location;
    ErrorCode code;
    const char *part;
} refused[] = {
    {"$", OUTSIDE},
    {"$/private/secret", OUTSIDE},
    {"$/private/missing", OUTSIDE},
    {"$/data2/t", OUTSIDE},
    {"$/data/../private", OUTSIDE},
    {"$/data/out", OUTSIDE},
    {"$/data/out/secret", OUTSIDE},
    {"$/data/out/missing", OUTSIDE},
    {"$/data/out/../data2", OUTSIDE},
    {"$/missing/../data/missing", OUTSIDE},
    {"$/private/../data/missing", OUTSIDE},
    {"$/data/missing/x", ERR_NOT_FOUND, "No such file"},
    {"data/t", ERR_INVALID, "absolute path"},
    {"", ERR_INVALID, "absolute path"},
    {"file://host$/data", ERR_INVALID, "absolute path"},
    {"gs://$/data", ERR_UNSUPPORTED, "gs:// locations are not supported"},
    {"hdfs://$/data", ERR_DENIED, "not under the server's data_dirs"},
};

TEST_EACH(any_other_location_is_refused, refused)
{
    lay_out();
    GError *error = NULL;
    ck_assert_ptr_null(location_check(with_top(refused[_i].location), storage, &error));
    assert_error(&error, refused[_i].code, refused[_i].part);
}

TEST(with_no_data_dirs_the_refusal_says_so)
{
    g_autoptr(Storage) none = storage_new((char *[]){NULL});
    GError *error = NULL;
    location_check(scratch_folder(), none, &error);
    assert_error(&error, ERR_DENIED, "That setting is empty");
}

static const char *const bad_roots[][3] = {
    {"$/missing", "$/state", "No such file"},
    {"$/data/t/a", "$/state", "Not a folder"},
    {"$", "$/state", "overlap the state folder"},
    {"$/way_to_state", "$/state", "overlap the state folder"},
    {"$/data/t", "$/data", "overlap the state folder"},
    {"$/state", "$/way_to_state/", "overlap the state folder"},
};

TEST_EACH(data_dirs_are_folders_clear_of_the_state_folder, bad_roots)
{
    lay_out();
    char *data_dirs[] = {(char *)with_top(bad_roots[_i][0]), NULL};
    GError *error = NULL;
    ck_assert_ptr_null(storage_of_data_dirs(data_dirs, with_top(bad_roots[_i][1]), &error));
    assert_error(&error, ERR_INVALID, bad_roots[_i][2]);
}

TEST(data_dirs_become_real_paths)
{
    lay_out();
    char *data_dirs[] = {(char *)with_top("$/way_in/"), NULL};
    g_autoptr(Storage) resolved = storage_of_data_dirs(data_dirs, with_top("$/data2"), NULL);
    ck_assert_str_eq(storage_roots(resolved)[0], root);
}

TEST(a_listing_is_sorted_skips_what_hive_does_and_ends_on_a_loop)
{
    lay_out();
    static const char *const names[] = {"z", "sub/b", "_SUCCESS", ".a.crc", "_temporary/c"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        scratch_file(top, format("data/t/%s", names[i]), "rows");
    scratch_file(top, "data/t/empty", "");
    scratch_link(top, "data/t/sub/loop", "..");
    ck_assert_int_eq(mkfifo(with_top("$/data/t/pipe"), 0600), 0);
    ck_assert_pstr_eq(files_of("$/data/alias", NULL), "t/a t/sub/b t/z");
    ck_assert_pstr_eq(files_of("$/data/t/z", NULL), "t/z");
}

static const char *const escapes[] = {"../../private", "../../private/secret", "../../data2/t"};

TEST_EACH(a_link_that_leads_out_of_data_dirs_fails_the_listing, escapes)
{
    lay_out();
    scratch_link(top, "data/t/link", escapes[_i]);
    GError *error = NULL;
    ck_assert_ptr_null(files_of("$/data/t", &error));
    assert_error(&error, ERR_DENIED, "link is not under the server's data_dirs");
}

static const char *const unreadable[][2] = {
    {"delta_0000001_0000001/a", "transactional"},
    {"back\\slash", "without backslashes"},
    {"caf\xE9", "must be UTF-8"},
};

TEST_EACH(files_that_would_be_misread_fail_the_listing, unreadable)
{
    lay_out();
    scratch_file(top, format("data/t/%s", unreadable[_i][0]), "rows");
    GError *error = NULL;
    ck_assert_ptr_null(files_of("$/data/t", &error));
    assert_error(&error, ERR_UNSUPPORTED, unreadable[_i][1]);
}

TEST(a_tables_folders_nest_to_a_limit)
{
    lay_out();
    scratch_file(top, format("data/t/%sb", repeated("d/", 32)), "rows");
    assert_contains(files_of("$/data/t", NULL), "d/d/b");
    scratch_file(top, format("data/t/%sb", repeated("d/", 33)), "rows");
    GError *error = NULL;
    files_of("$/data/t", &error);
    assert_error(&error, ERR_LIMIT, "more than 32 folders deep");
}
