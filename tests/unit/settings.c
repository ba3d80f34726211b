/* Defaults, the settings file, overrides and reloads. */
#include "base/settings.h"
#include "support/scratch.h"
#include "support/suite.h"

static Settings *load(const char *file_text, const char *override, GError **error)
{
    char *overrides[] = {(char *) override, NULL};
    const char *path = file_text ? scratch_file(scratch_folder(), "a.conf", file_text) : NULL;
    return until_test_ends(settings_load(path, overrides, error), (GDestroyNotify)settings_free);
}

TEST(the_defaults_are_valid_and_safe)
{
    const Settings *settings = load(NULL, NULL, NULL);
    ck_assert_str_eq(settings->listen, "127.0.0.1");
    ck_assert_int_eq(settings->port, 10000);
    ck_assert_int_eq(settings->max_statement_size, MIB);
    ck_assert_ptr_null(settings->data_dirs[0]);
}

static const char *const spellings[] = {
    "port=7\ndata_dirs=/a,/b c\nhistory_retention=2h\n",
    "[penstock]\n# a comment\n\n  port = 7\ndata_dirs = /a , /b c,\nhistory_retention = 2 hours",
    "\xEF\xBB\xBF[Penstock]\r\nPORT=7 \r\ndata_dirs=\"/a,/b c\"\r\nhistory_retention='120min'\r\n",
    "port=1\nport=7\n[penstock]\ndata_dirs=/a,/b c\nhistory_retention=7200000",
    "# a comment\rport=7\rdata_dirs=/a,/b c\rhistory_retention=2h\r",
    "port\u00A0=\u00A07\ndata_dirs=\u00A0/a,\u00A0/b c\u00A0\nhistory_retention=2h",
    "port=7\ndata_dirs = \"/a\", '/b c'\nhistory_retention=2h",
};

TEST_EACH(a_file_means_the_same_however_it_was_saved, spellings)
{
    GError *error = NULL;
    const Settings *settings = load(spellings[_i], NULL, &error);
    assert_no_error(error);
    ck_assert_int_eq(settings->port, 7);
    ck_assert_str_eq(kept(g_strjoinv("|", settings->data_dirs)), "/a|/b c");
    ck_assert_int_eq(settings->history_retention, 7200000);
}

TEST(an_override_beats_the_file)
{
    const Settings *settings = load("port=1\nadmins=ann", "port = 2", NULL);
    ck_assert_int_eq(settings->port, 2);
    ck_assert_str_eq(settings->admins[0], "ann");
}

static const struct {
    const char *file_text, *override, *part;
} mistakes[] = {
    {"prot=1", NULL, "a.conf: unknown setting 'prot'; the nearest is port"},
    {"[server]\nport=1", NULL, "a.conf: unknown section [server]"},
    {"port", NULL, "a.conf: "},
    {"port[de]=1", NULL, "unknown setting 'port[de]'"},
    {"port=ten", NULL, "a.conf: port: Invalid count 'ten'"},
    {"\xFF\xFEp", NULL, "save the file as UTF-8"},
    {"admins='ann, bob', cy", NULL, "admins: the quote in 'ann is not closed"},
    {NULL, "port", "--set takes NAME=VALUE"},
    {NULL, "max_statement_size=9MB", "max_statement_size must be from 1KB to 8MB, not 9MB"},
    {NULL, "authentication=magic", "authentication must be none"},
};

TEST_EACH(a_mistake_is_named, mistakes)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(load(mistakes[_i].file_text, mistakes[_i].override, &error));
    assert_contains(error->message, mistakes[_i].part);
}

static const char *const commented[] = {
    "ann # was: ann, bob", "ann\t#bob",     "ann# bob",        "ann#",
    "ann#was: ann, bob",   "# ann",         "ann,#bob",        "\"ann\" # \"bob\"",
    "'ann'#bob",           "ann ; bob",     "ann;bob",         "ann -- bob",
    "ann // bob",          "ann /* bob */", "o'neil # o'hara", "ann, 'b' # c",
    "\"ann # bob",
};

TEST_EACH(a_trailing_comment_is_refused, commented)
{
    g_autoptr(GError) error = NULL;
    ck_assert_ptr_null(load(format("admins = %s", commented[_i]), NULL, &error));
    assert_contains(error->message, "admins: a comment needs a line of its own");
}

TEST(a_value_may_hold_the_marks_of_a_comment)
{
    GError *error = NULL;
    const Settings *settings = load("data_dirs = /a#1, '/b #2', /c--d//e\ntls_key = \"/k; #\"\n"
                                    "trino_url = http://h:1",
                                    "trino_user=a #b", &error);
    assert_no_error(error);
    ck_assert_str_eq(kept(g_strjoinv("|", settings->data_dirs)), "/a#1|/b #2|/c--d//e");
    ck_assert_str_eq(settings->tls_key, "/k; #");
    ck_assert_str_eq(settings->trino_user, "a #b");
}

TEST(every_number_is_held_to_its_range)
{
    for (const SettingSpec *spec = setting_specs; spec->name; spec++) {
        const int64_t values[] = {spec->min - 1, spec->min, spec->max, spec->max + 1};
        for (int i = 0; spec->type == SETTING_NUMBER && i < 4; i++) {
            const char *override = format("%s=%" G_GINT64_FORMAT, spec->name, values[i]);
            bool inside = i == 1 || i == 2;
            ck_assert_msg((load(NULL, override, NULL) != NULL) == inside, "%s", override);
        }
    }
}

TEST(a_reload_keeps_what_needs_a_restart_and_names_it)
{
    const Settings *current = load("port=1", NULL, NULL);
    Settings *next = load("port=2\nmax_executors=3", NULL, NULL);
    g_autoptr(GPtrArray) unchanged = settings_keep_fixed(next, current);
    ck_assert_uint_eq(unchanged->len, 1);
    ck_assert_str_eq(unchanged->pdata[0], "port");
    ck_assert_int_eq(next->port, 1);
    ck_assert_int_eq(next->max_executors, 3);
}
