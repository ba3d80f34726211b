/* The sys database: its format, its lock, and plans in it, on a sound disk and a failing one. */
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>

#include "store/plans.h"
#include "support/admin.h"
#include "support/disk.h"
#include "support/dump.h"
#include "support/random_sql.h"
#include "support/scratch.h"

static const char *new_state_folder(void)
{
    disk_install();
    return scratch_folder();
}

static Store *open_store(const char *folder)
{
    GError *error = NULL;
    Store *store = store_open(folder, &error);
    assert_no_error(error);
    return store;
}

static const char *stored_plans(Store *store)
{
    GError *error = NULL;
    g_autoptr(GHashTable) plans = store_load_plans(store, &error);
    assert_no_error(error);
    return kept(dump_plans(plans));
}

static const char *plans_after_restart(const char *folder)
{
    g_autoptr(Store) store = open_store(folder);
    return stored_plans(store);
}

static void assert_stored(const char *stored, const char *after_sql)
{
    g_autofree char *in_memory = dump_plans(admin.plans);
    ck_assert_msg(g_str_equal(stored, in_memory), "after %s:\n%.900s\nis stored as\n%.900s",
                  after_sql, in_memory, stored);
}

/* Runs SQL as another program would. Returns the first value of its first row, if any. */
static int run_directly(const char *folder, const char *sql)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *rows = NULL;
    sqlite3_open(format("%s/" STORE_FILE, folder), &db);
    ck_assert_int_eq(sqlite3_prepare_v2(db, sql, -1, &rows, NULL), SQLITE_OK);
    int value = sqlite3_step(rows) == SQLITE_ROW ? sqlite3_column_int(rows, 0) : 0;
    ck_assert_int_eq(sqlite3_finalize(rows), SQLITE_OK);
    sqlite3_close(db);
    return value;
}

static void assert_unopenable(const char *folder, ErrorCode code, const char *part)
{
    GError *error = NULL;
    ck_assert_ptr_null(store_open(folder, &error));
    assert_error(&error, code, part);
}

static const char *folder_with_the_guides_plan(void)
{
    const char *folder = new_state_folder();
    admin.store = open_store(folder);
    run(guide_plan);
    g_clear_pointer(&admin.store, store_close);
    return folder;
}

TEST_TIMES(what_is_stored_equals_what_is_in_memory_after_random_statements, 5)
{
    const char *folder = new_state_folder();
    admin.store = open_store(folder);
    g_autoptr(GRand) random = g_rand_new_with_seed(100 + (guint32)_i);
    int successes = 0;
    for (int i = 0; i < 1000; i++) {
        const char *sql = random_statement(random);
        if (try_statement(sql, NULL)) {
            successes++;
            assert_stored(stored_plans(admin.store), sql);
        }
    }
    store_close(admin.store);
    assert_stored(plans_after_restart(folder), "a restart");
    ck_assert_int_gt(successes, 100);
}

TEST(a_statement_is_synced_before_it_is_acknowledged)
{
    g_autoptr(Store) store = admin.store = open_store(new_state_folder());
    run("CREATE RESOURCE PLAN p");
    ck_assert(!disk_has_unsynced_log());
}

static int latest_format(void)
{
    int latest = 0;
    for (const Migration *migration = embedded_migrations; migration->sql; migration++)
        latest = migration->format;
    return latest;
}

TEST(the_database_is_stamped_and_one_from_a_newer_program_is_refused)
{
    const char *folder = folder_with_the_guides_plan();
    int latest = latest_format();
    ck_assert_int_eq(run_directly(folder, "PRAGMA user_version"), latest);
    run_directly(folder, format("PRAGMA user_version = %d", latest + 1));
    assert_unopenable(folder, ERR_STORAGE, format("format %d, from a newer Penstock", latest + 1));
    ck_assert_int_eq(run_directly(folder, "SELECT count(*) FROM pools"), 3);
}

TEST(a_format_from_before_the_first_release_is_refused)
{
    const char *folder = folder_with_the_guides_plan();
    run_directly(folder, "PRAGMA user_version = 4");
    assert_unopenable(folder, ERR_STORAGE, "format 4, which no release");
    ck_assert_int_eq(run_directly(folder, "PRAGMA user_version"), 4);
}

static const char *folder_of_this_format(void)
{
    const char *folder = scratch_folder();
    store_close(open_store(folder));
    run_directly(folder, "INSERT INTO databases (name) VALUES ('old')");
    return folder;
}

static const char *log_file_of(const char *folder)
{
    return format("%s/log", folder);
}

static GBytes *read_file(const char *path)
{
    char *data = NULL;
    gsize length = 0;
    ck_assert(g_file_get_contents(path, &data, &length, NULL));
    return g_bytes_new_take(data, length);
}

static const char *logged(const char *folder)
{
    g_autoptr(GBytes) log = read_file(log_file_of(folder));
    return kept(g_strdup(g_bytes_get_data(log, NULL)));
}

static int append_row(void *text, int width, char **values, char **names)
{
    for (int i = 0; i < width; i++)
        g_string_append_printf(text, "%s=%s\n", names[i], values[i] ? values[i] : "NULL");
    return SQLITE_OK;
}

/* The format, the schema, and every row of every table. */
static const char *dump_database(const char *path)
{
    sqlite3 *db = NULL;
    sqlite3_stmt *tables = NULL;
    GString *text = g_string_new(NULL);
    ck_assert_int_eq(sqlite3_open_v2(path, &db, SQLITE_OPEN_READWRITE, NULL), SQLITE_OK);
    const char *head = "PRAGMA user_version; SELECT sql FROM sqlite_schema";
    ck_assert_int_eq(sqlite3_exec(db, head, append_row, text, NULL), SQLITE_OK);
    sqlite3_prepare_v2(db, "SELECT name FROM sqlite_schema WHERE type = 'table'", -1, &tables,
                       NULL);
    while (sqlite3_step(tables) == SQLITE_ROW) {
        const char *all = format("SELECT * FROM %s", sqlite3_column_text(tables, 0));
        ck_assert_int_eq(sqlite3_exec(db, all, append_row, text, NULL), SQLITE_OK);
    }
    sqlite3_finalize(tables);
    sqlite3_close(db);
    return kept(g_string_free(text, FALSE));
}

/* Opens it as a program would that has two more migrations. */
static Store *open_as_later_release(const char *folder, GError **error)
{
    const Migration migrations[] = {{latest_format(), "SELECT this_has_been_run"},
                                    {latest_format() + 1, "CREATE TABLE later (a)"},
                                    {latest_format() + 2, "INSERT INTO later VALUES (7)"},
                                    {0}};
    FILE *shown = stderr;
    stderr = fopen(log_file_of(folder), "ae");
    Store *store = store_open_with(folder, migrations, error);
    fclose(stderr);
    stderr = shown;
    return store;
}

static const char *copy_in(const char *folder)
{
    return format("%s/sys-format-%d.bak", folder, latest_format());
}

static void assert_holds_the_old_row(const char *folder)
{
    ck_assert(run_directly(folder, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"));
    ck_assert(run_directly(folder, "SELECT count(*) FROM databases WHERE name = 'old'"));
}

TEST(the_missing_migrations_run_once_and_in_order_after_a_copy_is_kept)
{
    const char *folder = folder_of_this_format();
    ck_assert(!g_file_test(copy_in(folder), G_FILE_TEST_EXISTS));
    const char *before = dump_database(format("%s/" STORE_FILE, folder));
    ck_assert_ptr_nonnull(strstr(before, "name=old\n"));
    for (int start = 0; start < 2; start++)
        store_close(open_as_later_release(folder, NULL));
    ck_assert(g_str_equal(dump_database(copy_in(folder)), before));
    ck_assert_pstr_eq(strstr(logged(folder), "Migrating"),
                      format("Migrating the sys database from format %d to %d; the old one is "
                             "kept as %s\n",
                             latest_format(), latest_format() + 2, copy_in(folder)));
    ck_assert_int_eq(run_directly(folder, "PRAGMA user_version"), latest_format() + 2);
    ck_assert_int_eq(run_directly(folder, "SELECT sum(a) FROM later"), 7);
    assert_holds_the_old_row(folder);

    const char *restored = scratch_folder();
    ck_assert_int_eq(rename(copy_in(folder), format("%s/" STORE_FILE, restored)), 0);
    store_close(open_store(restored));
    assert_holds_the_old_row(restored);
}

TEST(nothing_is_migrated_if_the_copy_cannot_be_made)
{
    const char *folder = folder_of_this_format();
    ck_assert_int_eq(g_mkdir_with_parents(copy_in(folder), 0700), 0);
    g_autoptr(GBytes) before = read_file(format("%s/" STORE_FILE, folder));
    GError *error = NULL;
    ck_assert_ptr_null(open_as_later_release(folder, &error));
    assert_error(&error, ERR_STORAGE, "not migrated, as that takes a copy first. Cannot copy");
    g_autoptr(GBytes) after = read_file(format("%s/" STORE_FILE, folder));
    ck_assert(g_bytes_equal(before, after));
    ck_assert_str_eq(logged(folder), "");
    ck_assert_int_eq(run_directly(folder, "PRAGMA user_version"), latest_format());
}

TEST(whichever_write_fails_no_migration_happens_without_a_whole_copy)
{
    disk_install();
    int refusals = 0;
    for (bool failed = true; failed; refusals += failed) {
        const char *folder = folder_of_this_format();
        disk_fail(refusals + 1, true);
        Store *store = open_as_later_release(folder, NULL);
        failed = disk_has_failed();
        g_clear_pointer(&store, store_close);
        disk_fail(0, false);

        assert_holds_the_old_row(folder);
        const char *restored = scratch_folder();
        bool copied = rename(copy_in(folder), format("%s/" STORE_FILE, restored)) == 0;
        ck_assert_int_eq(run_directly(copied ? restored : folder, "PRAGMA user_version"),
                         latest_format());
        assert_holds_the_old_row(copied ? restored : folder);
    }
    ck_assert_int_gt(refusals, 10);
}

TEST(a_file_of_another_kind_is_refused_and_left_alone)
{
    const char *folder = new_state_folder();
    run_directly(folder, "CREATE TABLE recipes (name)");
    assert_unopenable(folder, ERR_STORAGE, "is not a Penstock sys database");
    ck_assert_int_eq(run_directly(folder, "SELECT count(*) FROM sqlite_schema"), 1);
    scratch_file(folder, STORE_FILE, repeated("not a database\n", 100));
    assert_unopenable(folder, ERR_STORAGE, "not a database");
    assert_unopenable(format("%s/missing", folder), ERR_STORAGE, "No such file");
}

TEST(a_state_folder_has_one_server_and_any_number_of_readers)
{
    const char *folder = new_state_folder();
    admin.store = open_store(folder);
    assert_unopenable(folder, ERR_WRONG_STATE, "another penstockd is using it");
    assert_unopenable(folder, ERR_WRONG_STATE, "another penstockd is using it");

    Store *reader = store_open_reader(folder, NULL);
    run(guide_plan);
    assert_stored(stored_plans(reader), "a reader opened it");
    store_begin(reader);
    store_run(reader, "DELETE FROM plans", "");
    GError *error = NULL;
    store_end(reader, &error);
    assert_error(&error, ERR_STORAGE, "readonly");
    store_close(reader);

    store_close(admin.store);
    assert_stored(plans_after_restart(folder), "a restart");
}

static const char *const damages[][2] = {
    {"UPDATE pools SET path = 'gone.x' WHERE path = 'etl_pool'", "pools"},
    {"UPDATE pools SET plan = 'gone' WHERE path = 'etl_pool'", "pools"},
    {"UPDATE plans SET default_pool = 'gone'", "plans"},
    {"UPDATE triggers SET condition = 'AND'", "triggers"},
    {"UPDATE triggers SET destination = NULL", "triggers"},
    {"UPDATE trigger_pools SET pool = 'gone'", "trigger_pools"},
    {"UPDATE mappings SET entity = 'ROLE'", "mappings"},
    {"UPDATE mappings SET pool = 'gone'", "mappings"},
};

TEST_EACH(a_damaged_row_is_reported_and_not_loaded, damages)
{
    const char *folder = folder_with_the_guides_plan();
    run_directly(folder, damages[_i][0]);
    g_autoptr(Store) store = open_store(folder);
    GError *error = NULL;
    ck_assert_ptr_null(store_load_plans(store, &error));
    assert_error(&error, ERR_STORAGE, format("damaged row in %s", damages[_i][1]));
}

static const char *const swept[] = {
    "CREATE RESOURCE PLAN copy LIKE high_concurr_rp",
    "ALTER RESOURCE PLAN high_concurr_rp ENABLE ACTIVATE",
    "ALTER POOL high_concurr_rp.bi_pool SET PATH = web",
    "DROP RESOURCE PLAN high_concurr_rp",
};

/* Each statement is swept with a passing fault, and with one that lasts until the restart. */
TEST_TIMES(whichever_write_fails_a_statement_is_stored_whole_or_not_at_all, G_N_ELEMENTS(swept) * 2)
{
    const char *sql = swept[_i / 2];
    bool for_good = _i % 2;
    int refusals = 0;
    for (int nth = 1;; nth++) {
        g_hash_table_remove_all(admin.plans);
        const char *folder = folder_with_the_guides_plan();
        const char *before = kept(dump_plans(admin.plans));
        admin.store = open_store(folder);
        disk_fail(nth, for_good);
        GError *error = NULL;
        bool acknowledged = try_statement(sql, &error);
        const char *after = kept(dump_plans(admin.plans));
        if (!acknowledged)
            assert_error(&error, ERR_STORAGE, "The sys database failed: ");
        refusals += !acknowledged;
        ck_assert_str_eq(stored_plans(admin.store), acknowledged ? after : before);
        g_clear_pointer(&admin.store, store_close);

        bool failed = disk_has_failed();
        disk_fail(0, false);
        const char *left = plans_after_restart(folder);
        /* When only the sync failed, and so did all clean-up, recovery finds the whole commit. */
        bool may_be_new = acknowledged || for_good;
        ck_assert_msg((may_be_new && g_str_equal(left, after)) ||
                          (!acknowledged && g_str_equal(left, before)),
                      "with write %d failing, this was left:\n%s", nth, left);
        if (!failed)
            break;
    }
    ck_assert_int_gt(refusals, 3);
}

TEST(the_store_works_again_once_the_disk_has_room)
{
    g_autoptr(Store) store = admin.store = open_store(new_state_folder());
    disk_fail(1, true);
    GError *error = NULL;
    try_statement("CREATE RESOURCE PLAN lost", &error);
    assert_error(&error, ERR_STORAGE, "disk is full");
    disk_fail(0, false);
    g_hash_table_remove_all(admin.plans);
    run(guide_plan);
    assert_stored(stored_plans(store), "the disk had room again");
}

TEST(whichever_write_fails_at_the_first_start_the_next_start_works)
{
    disk_install();
    int refusals = 0;
    for (int nth = 1;; nth++) {
        const char *folder = scratch_folder();
        disk_fail(nth, true);
        Store *store = store_open(folder, NULL);
        refusals += !store;
        bool failed = disk_has_failed();
        g_clear_pointer(&store, store_close);
        disk_fail(0, false);
        ck_assert_str_eq(plans_after_restart(folder), "");
        if (!failed)
            break;
    }
    ck_assert_int_gt(refusals, 3);
}
