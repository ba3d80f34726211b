/* What a Storage reaches, and how files and folders are made, read and removed. */
#include "storage/storage.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include "base/text.h"
#include "storage/folder.h"
#include "support/scratch.h"
#include "support/suite.h"

static const char *top;

static const char *at(const char *path)
{
    return format("%s/%s", top, path);
}

/* Its one root is data/. */
static const Storage *lay_out(void)
{
    top = scratch_folder();
    scratch_file(top, "data/t/a", "rows");
    scratch_file(top, "data/t/a b%3D", "rows");
    scratch_file(top, "data2/secret", "hidden");
    scratch_link(top, "data/out", "../data2");
    scratch_link(top, "data/alias", "t");
    scratch_link(top, "way_in", "data");
    return scratch_storage(at("data"));
}

static const char *contents_of(const char *path)
{
    char *contents = NULL;
    g_file_get_contents(at(path), &contents, NULL, NULL);
    return kept(contents);
}

/* Sorted, with a mark after folders and links as by ls -F. */
static const char *listing_of(const char *folder)
{
    g_autoptr(GPtrArray) entries = folder_list(at(folder), NULL);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        const char *mark = entry->kind == FILE_FOLDER ? "/" : entry->kind == FILE_LINK ? "@" : "";
        ck_assert_str_eq(entry->path, format("%s/%s", at(folder), entry->name));
        g_ptr_array_add(names, format("%s%s", entry->name, mark));
    }
    g_ptr_array_sort(names, text_compare_indirect);
    g_ptr_array_add(names, NULL);
    return kept(g_strjoinv(" ", (char **)names->pdata));
}

static const char *const reached[][3] = {
    {"", "data", "data"},
    {"file:", "data/t/", "data/t"},
    {"FILE://", "data/t/a b%3D", "data/t/a b%3D"},
    {"", "data/alias/a", "data/t/a"},
    {"", "way_in/t/../t/a", "data/t/a"},
};

TEST_EACH(a_location_under_a_root_becomes_a_real_path, reached)
{
    const Storage *storage = lay_out();
    const char *location = format("%s%s", reached[_i][0], at(reached[_i][1]));
    ck_assert_pstr_eq(kept(storage_resolve(storage, location, NULL)), at(reached[_i][2]));
}

static const char *const outside[] = {
    "",
    "data2/secret",
    "data2/missing",
    "data/out/secret",
    "data/out/missing",
    "data/../data2/secret",
    "data/../data2/no/such",
};

TEST_EACH(outside_the_roots_what_exists_is_refused_like_what_does_not, outside)
{
    const Storage *storage = lay_out();
    GError *error = NULL;
    ck_assert_ptr_null(storage_resolve(storage, at(outside[_i]), &error));
    assert_error(&error, ERR_DENIED, "lies outside");
}

TEST(a_location_that_is_missing_or_not_local_says_so)
{
    const Storage *storage = lay_out();
    GError *error = NULL;
    ck_assert_ptr_null(storage_resolve(storage, at("data/no/such"), &error));
    assert_error(&error, ERR_STORAGE, "No such file");
    ck_assert_ptr_null(storage_resolve(storage, "data/t", &error));
    assert_error(&error, ERR_UNSUPPORTED, "is not a local file");
}

TEST(a_wider_storage_leaves_the_first_as_it_was)
{
    const Storage *storage = lay_out();
    g_autoptr(Storage) wider = storage_with(storage, at("data2"));
    ck_assert(storage_holds(wider, at("data/t")) && storage_holds(wider, at("data2/secret")));
    ck_assert(!storage_holds(storage, at("data2/secret")));
    ck_assert_pstr_eq(storage_root_in(storage, top), at("data"));
    ck_assert_pstr_eq(storage_root_in(storage, at("data")), at("data"));
    ck_assert_ptr_null(storage_root_in(storage, at("data/t")));
}

TEST(only_what_is_surely_not_there_is_missing)
{
    lay_out();
    ck_assert_int_eq(file_kind(at("data/none")), FILE_MISSING);
    ck_assert_int_eq(file_kind(scratch_link(top, "circle", "circle")), FILE_UNKNOWN);
    ck_assert_int_eq(file_kind(at("data/alias")), FILE_FOLDER);
    ck_assert_str_eq(listing_of("data"), "alias@ out@ t/");
}

TEST(a_read_is_short_only_at_the_end)
{
    lay_out();
    g_autoptr(FileReader) reader = file_open(at("data/t/a"), NULL);
    char text[8] = "";
    ck_assert_int_eq(file_info(reader)->bytes, 4);
    ck_assert_int_eq(file_read(reader, text, sizeof text, 1, NULL), 3);
    ck_assert_str_eq(text, "ows");
    ck_assert_int_eq(file_read(reader, text, sizeof text, 4, NULL), 0);
}

TEST(opening_follows_no_link_and_waits_for_no_pipe)
{
    lay_out();
    GError *error = NULL;
    ck_assert_ptr_null(file_open(scratch_link(top, "data/t/b", at("data2/secret")), &error));
    assert_error(&error, ERR_STORAGE, "symbolic links");
    ck_assert_int_eq(mkfifo(at("pipe"), 0600), 0);
    g_autoptr(FileReader) reader = file_open(at("pipe"), NULL);
    ck_assert_int_eq(file_info(reader)->kind, FILE_SPECIAL);
}

TEST(a_new_file_replaces_nothing_and_goes_through_no_link)
{
    lay_out();
    GError *error = NULL;
    ck_assert(file_create(at("data/new"), "one", 3, NULL));
    ck_assert(!file_create(at("data/new"), "two", 3, &error));
    assert_error(&error, ERR_STORAGE, "File exists");
    ck_assert_pstr_eq(contents_of("data/new"), "one");
    ck_assert(!file_create(scratch_link(top, "data/trap", at("data2/new")), "two", 3, NULL));
    ck_assert_str_eq(listing_of("data2"), "secret");
}

TEST(a_file_that_cannot_be_written_whole_is_not_left)
{
    lay_out();
    const char *path = at("data/new");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    sighandler_t handler = signal(SIGXFSZ, SIG_IGN);
    GError *error = NULL;
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, usual.rlim_max});
    file_create(path, "rows", 4, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, handler);
    assert_error(&error, ERR_STORAGE, "File too large");
    ck_assert_int_eq(file_kind(path), FILE_MISSING);
}

TEST(a_staged_file_is_put_into_a_folder_that_is_no_link)
{
    lay_out();
    ck_assert(folder_make(at("data/u/data"), NULL));
    ck_assert(file_put(at("data2/secret"), at("data/u/data/f"), NULL));
    ck_assert_pstr_eq(contents_of("data/u/data/f"), "hidden");
    GError *error = NULL;
    ck_assert(!folder_make(at("data/out/data"), &error));
    assert_error(&error, ERR_STORAGE, "out: it is a link or a file");
    ck_assert_str_eq(listing_of("data2"), "");
}

TEST_TIMES(a_removal_follows_no_link, 2)
{
    lay_out();
    if (_i)
        folder_discard(at("data"));
    else
        ck_assert(folder_remove(at("data"), NULL, NULL, NULL));
    ck_assert_str_eq(listing_of("."), "data2/ way_in@");
    ck_assert_str_eq(listing_of("data2"), "secret");
    ck_assert(folder_remove(at("data"), NULL, NULL, NULL) && file_remove(at("data"), NULL));
}

static Fate judge_t(const char *path, const FileInfo *info G_GNUC_UNUSED, void *fate)
{
    return g_str_has_suffix(path, "/t") ? *(Fate *)fate : FATE_GOES;
}

TEST(what_is_spared_stays_with_the_folders_above_it)
{
    lay_out();
    ck_assert(folder_remove(at("data"), judge_t, &(Fate){FATE_STAYS_WHOLE}, NULL));
    ck_assert_str_eq(listing_of("data"), "t/");
    ck_assert_str_eq(listing_of("data/t"), "a a b%3D");
    ck_assert(folder_remove(at("data"), judge_t, &(Fate){FATE_STAYS}, NULL));
    ck_assert_str_eq(listing_of("data/t"), "");
}

TEST(a_folder_has_one_lock_however_it_is_spelled)
{
    lay_out();
    FolderLock *lock = folder_lock(at("data"), NULL);
    GError *error = NULL;
    ck_assert_ptr_null(folder_lock(at("way_in"), &error));
    assert_error(&error, ERR_STORAGE, "Another server is using it");
    folder_unlock(lock);
    ck_assert_ptr_nonnull(lock = folder_lock(at("way_in"), NULL));
    folder_unlock(lock);
}
