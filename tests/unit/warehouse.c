/* Commits, the journal, leases and recovery. The test takes a statement's steps itself. */
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/change.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "support/disk.h"
#include "support/iceberg.h"
#include "support/scratch.h"
#include "support/suite.h"
#include "table/iceberg/expire.h"
#include "table/iceberg/versions.h"
#include "table/location.h"
#include "warehouse/commit.h"

static const Viewer root = {.admin = true};

static const char *state_dir;
static struct event_base *loop;
static Lane *lane;
static Clerk *clerk;
static Store *store;
static Warehouse *warehouse;

static Warehouse *open_warehouse(GError **error)
{
    g_autoptr(Storage) no_dirs = storage_new((char *[]){NULL});
    return warehouse_open(&(WarehouseSetup){"", state_dir, no_dirs, clerk, lane}, error);
}

static void start(void)
{
    loop = event_base_new();
    lane = lane_new(loop, 1, false);
    ck_assert(clerk = clerk_new(loop, state_dir, NULL));
    store = clerk_store(clerk);
    ck_assert(warehouse = open_warehouse(NULL));
}

static void stop(void)
{
    warehouse_settle(warehouse);
    warehouse_free(warehouse);
    lane_free(lane);
    clerk_free(clerk);
    event_base_free(loop);
}

/* It grants nothing, so a sweep takes place when the test settles the warehouse. */
static void run_chore(const Sponsor *sponsor G_GNUC_UNUSED, Lane *on, BackgroundStep work,
                      BackgroundStep done, void *job)
{
    pace_run(until_test_ends(pace_new("root"), (GDestroyNotify)pace_free), on, work, done, job);
}

static Commit *new_commit(void)
{
    return commit_new(warehouse, g_rc_box_dup(sizeof(Sponsor), &(Sponsor){.run = run_chore}));
}

typedef struct {
    Commit *commit;
    Table *table;
    IcebergChange change;
    GError *error;
} Writer;

static Table *find_table(void)
{
    store_begin(store);
    Table *table = catalog_open(store, &root, PRIVILEGE_SELECT, DEFAULT_DATABASE, "t", NULL);
    ck_assert(store_end(store, NULL));
    return table;
}

static IcebergMetadata *current_metadata(void)
{
    g_autoptr(Table) table = find_table();
    g_autoptr(Storage) storage = storage_with(NULL, table->location);
    IcebergMetadata *metadata = iceberg_metadata_load(table->metadata_location, storage, NULL);
    ck_assert(metadata);
    return until_test_ends(metadata, (GDestroyNotify)iceberg_metadata_free);
}

/* It has read the table as it is now, and will add one file. */
static Writer new_writer(const char *operation)
{
    return (Writer){new_commit(), find_table(),
                    .change = {.operation = operation,
                               .base_id = iceberg_metadata_current_id(current_metadata()),
                               .replaces = g_str_equal(operation, "append")
                                               ? ICEBERG_REPLACES_NOTHING
                                               : ICEBERG_REPLACES_ALL,
                               .added = iceberg_files_new()}};
}

static void end(Writer *writer)
{
    commit_end(writer->commit, NULL, NULL, NULL);
    commit_free(writer->commit);
    warehouse_settle(warehouse);
    table_free(writer->table);
    g_clear_pointer(&writer->change.added, g_ptr_array_unref);
    g_clear_error(&writer->error);
}

static bool end_transaction(Writer *writer, bool worked)
{
    worked &= store_end(store, worked ? &writer->error : NULL);
    commit_after_transaction(writer->commit, store, !worked);
    return worked;
}

static bool stage(Writer *writer)
{
    ck_assert(commit_make_staging(writer->commit, NULL));
    const char *path = scratch_file(writer->commit->attempt.staging, "rows", "");
    g_ptr_array_add(writer->change.added, sample_file(current_metadata(), path, ""));
    return true;
}

static bool open_table(Writer *writer)
{
    return commit_open(writer->commit, writer->table, &writer->error);
}

static bool journal(Writer *writer)
{
    store_begin(store);
    bool found = commit_reread(store, &writer->table, &writer->error);
    if (found)
        commit_journal(writer->commit, store);
    return end_transaction(writer, found);
}

static bool load(Writer *writer)
{
    return commit_load(writer->commit, writer->table, &writer->error);
}

static bool apply(Writer *writer)
{
    return commit_apply(writer->commit, writer->table, &writer->change,
                        writer->commit->metadata->schema->id, NULL, &writer->error);
}

static bool save(Writer *writer)
{
    return commit_save(writer->commit, writer->table, &writer->error);
}

static bool swap(Writer *writer)
{
    store_begin(store);
    return end_transaction(writer,
                           commit_swap(writer->commit, store, &writer->table, &writer->error));
}

static bool (*const steps[])(Writer *) = {stage, open_table, journal, load, apply, save, swap};
#define ALL_STEPS ((int)G_N_ELEMENTS(steps))

static bool take_steps(Writer *writer, int count)
{
    for (int i = 0; i < count; i++)
        if (!steps[i](writer))
            return false;
    return true;
}

static void write_rows(const char *operation)
{
    Writer writer = new_writer(operation);
    ck_assert_msg(take_steps(&writer, ALL_STEPS), "%s", writer.error->message);
    end(&writer);
}

/* All but the transaction that adds it. */
static Writer draft_table(void)
{
    Writer writer = {new_commit(), .table = table_new(DEFAULT_DATABASE, "t")};
    Table *table = writer.table;
    table->format = FORMAT_ICEBERG;
    table->managed = true;
    columns_add(table->columns, "id", (DataType){.kind = TYPE_INT}, NULL);
    ck_assert(commit_create(writer.commit, table, NULL));
    store_begin(store);
    commit_journal(writer.commit, store);
    ck_assert(end_transaction(&writer, true) && commit_make_folders(writer.commit, NULL));
    writer.commit->metadata = iceberg_metadata_new(table->location, table->columns, 2, NULL);
    ck_assert(save(&writer));
    return writer;
}

static void start_empty(void)
{
    disk_install();
    state_dir = scratch_folder();
    start();
}

/* The table has one data file. */
static void start_with_table(void)
{
    start_empty();
    Writer writer = draft_table();
    store_begin(store);
    commit_record(writer.commit, store, writer.table);
    catalog_add_table(store, &root, writer.table);
    ck_assert(end_transaction(&writer, true));
    end(&writer);
    write_rows("append");
}

static void list_tree(const char *folder, GPtrArray *paths)
{
    g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
    for (guint i = 0; i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        g_ptr_array_add(paths, format("%s", entry->path));
        if (entry->kind == FILE_FOLDER)
            list_tree(entry->path, paths);
    }
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Every path in the warehouse, and what the journal lists. */
static const char *contents(void)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    list_tree(warehouse_folder(warehouse), paths);
    store_begin(store);
    g_autoptr(GPtrArray) strays = strays_list(store);
    ck_assert(store_end(store, NULL));
    for (guint i = 0; i < strays->len; i++)
        g_ptr_array_add(paths, format("journal: %s", ((Stray *)strays->pdata[i])->path));
    g_ptr_array_sort(paths, compare_paths);
    return kept(text_join(paths, "\n"));
}

/* Each of them must be there. */
static guint count_data_files(void)
{
    g_autoptr(Table) table = find_table();
    g_autoptr(Storage) storage = storage_with(NULL, table->location);
    const IcebergMetadata *metadata = current_metadata();
    g_autoptr(GPtrArray) files = iceberg_snapshot_files(metadata, metadata->current, storage, NULL);
    ck_assert(files);
    for (guint i = 0; i < files->len; i++)
        ck_assert(file_exists(path_of_location(((IcebergFile *)files->pdata[i])->path)));
    return files->len;
}

/* Starts again, and never ends what was under way. That is kept only for the leak checker. */
static void crash(void *under_way)
{
    static GSList *abandoned;
    abandoned = g_slist_prepend(abandoned, under_way);
    stop();
    start();
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

/* Returns the folder that it had. */
static const char *drop_table(bool transaction_fails, int *done)
{
    Writer writer = {new_commit(), .table = find_table()};
    const char *folder = format("%s", writer.table->location);
    store_begin(store);
    ck_assert(commit_doom_table(writer.commit, store, writer.table));
    catalog_drop_table(store, writer.table);
    if (transaction_fails)
        store_reject_row(store, "tables");
    ck_assert(end_transaction(&writer, true) != transaction_fails);
    commit_end(writer.commit, NULL, count_call, done);
    commit_free(writer.commit);
    warehouse_settle(warehouse);
    table_free(writer.table);
    g_clear_error(&writer.error);
    return folder;
}

TEST(a_commit_swaps_the_pointer_and_leaves_nothing_staged_or_journalled)
{
    start_with_table();
    write_rows("append");
    ck_assert_int_eq(count_data_files(), 2);
    ck_assert_int_eq(iceberg_version_of(current_metadata()->path), 2);
    ck_assert(!strstr(contents(), "journal: ") && !strstr(contents(), STAGING_FOLDER "/"));
    stop();
}

TEST_TIMES(a_commit_that_ends_before_its_swap_leaves_no_trace, ALL_STEPS)
{
    start_with_table();
    const char *before = contents();
    Writer writer = new_writer("append");
    ck_assert(take_steps(&writer, _i));
    ck_assert(_i == 0 || !g_str_equal(contents(), before));
    end(&writer);
    ck_assert_str_eq(contents(), before);
    stop();
}

TEST_TIMES(a_crash_after_any_step_leaves_all_of_a_commit_or_none, ALL_STEPS + 1)
{
    start_with_table();
    const char *before = contents();
    Writer writer = new_writer("append");
    ck_assert(take_steps(&writer, _i));
    crash(g_memdup2(&writer, sizeof writer));
    ck_assert_int_eq(count_data_files(), _i == ALL_STEPS ? 2 : 1);
    ck_assert(_i == ALL_STEPS || g_str_equal(contents(), before));
    ck_assert(!strstr(contents(), "journal: "));
    stop();
}

TEST(a_crash_while_a_table_is_made_leaves_no_folder)
{
    start_empty();
    const char *before = contents();
    Writer writer = draft_table();
    ck_assert(file_exists(writer.table->metadata_location));
    crash(g_memdup2(&writer, sizeof writer));
    ck_assert_str_eq(contents(), before);
    stop();
}

TEST(an_overwrite_conflicts_with_another_and_may_start_over)
{
    start_with_table();
    Writer late = new_writer("overwrite");
    write_rows("overwrite");
    const char *before = contents();
    ck_assert(!take_steps(&late, ALL_STEPS) && late.commit->attempt.conflicted);
    assert_error(&late.error, ERR_WRONG_STATE, "Write conflict");
    commit_start_over(late.commit);
    warehouse_settle(warehouse);
    ck_assert_str_eq(contents(), before);

    late.change.base_id = iceberg_metadata_current_id(current_metadata());
    g_ptr_array_set_size(late.change.added, 0);
    ck_assert(take_steps(&late, ALL_STEPS));
    end(&late);
    ck_assert_int_eq(count_data_files(), 1);
    stop();
}

TEST(an_overwrite_keeps_what_was_appended_since_it_read_the_table)
{
    start_with_table();
    Writer late = new_writer("overwrite");
    write_rows("append");
    ck_assert(take_steps(&late, ALL_STEPS));
    end(&late);
    ck_assert_int_eq(count_data_files(), 2);
    stop();
}

TEST(a_swap_refuses_a_pointer_that_has_moved)
{
    start_with_table();
    Writer late = new_writer("append");
    ck_assert(take_steps(&late, ALL_STEPS - 1));
    write_rows("append");
    const char *tag = format("%s", late.commit->attempt.tag);
    ck_assert(!swap(&late));
    assert_error(&late.error, ERR_WRONG_STATE, "other metadata meanwhile");
    assert_contains(contents(), tag);
    end(&late);
    ck_assert(!strstr(contents(), tag));
    ck_assert_int_eq(count_data_files(), 2);
    stop();
}

/* A swap whose sync failed may come back at the next start, and would then need its files. */
TEST(a_failed_swap_loses_its_files_unless_it_is_in_doubt)
{
    start_with_table();
    int outcomes[2] = {0};
    for (int nth = 1;; nth++) {
        Writer writer = new_writer("append");
        ck_assert(take_steps(&writer, ALL_STEPS - 1));
        const char *saved = format("%s", writer.commit->metadata->path);
        disk_fail(nth, false);
        bool swapped = swap(&writer);
        bool in_doubt = store_is_in_doubt(store);
        disk_fail(0, false);
        end(&writer);
        ck_assert(file_exists(saved) == (swapped || in_doubt));
        if (swapped)
            break;
        outcomes[in_doubt]++;
    }
    ck_assert(outcomes[false] && outcomes[true]);
    stop();
}

TEST(writers_take_turns_and_one_that_starts_over_keeps_its_turn_to_rewrite)
{
    start_with_table();
    Writer first = new_writer("overwrite");
    Writer second = new_writer("overwrite");
    int calls[TURN_KINDS] = {0};
    for (TurnKind kind = 0; kind < TURN_KINDS; kind++) {
        ck_assert(commit_take_turn(first.commit, kind, first.table, NULL, NULL, NULL));
        ck_assert(
            !commit_take_turn(second.commit, kind, second.table, NULL, count_call, &calls[kind]));
    }
    commit_start_over(first.commit);
    ck_assert(calls[TURN_TO_COMMIT] == 1 && calls[TURN_TO_REWRITE] == 0);
    end(&first);
    ck_assert(calls[TURN_TO_COMMIT] == 1 && calls[TURN_TO_REWRITE] == 1);
    end(&second);
    stop();
}

static void narrow(Lease *lease, const char *location)
{
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    g_ptr_array_add(locations, (char *)location);
    lease_narrow(lease, locations);
    warehouse_settle(warehouse);
}

TEST(a_lease_holds_a_dropped_table_back_and_the_drop_does_not_wait)
{
    start_with_table();
    Lease *reader = warehouse_lease(warehouse);
    Lease *bystander = warehouse_lease(warehouse);
    int done = 0;
    const char *folder = drop_table(false, &done);
    ck_assert(done == 1 && file_exists(folder));
    Lease *latecomer = warehouse_lease(warehouse);
    narrow(bystander, "/another/table");
    narrow(reader, folder);
    ck_assert(file_exists(folder));
    lease_release(reader);
    warehouse_settle(warehouse);
    ck_assert(done == 1 && !strstr(contents(), folder));
    lease_release(bystander);
    lease_release(latecomer);
    stop();
}

TEST(an_urgent_wait_takes_a_table_from_the_leases_that_have_not_named_it)
{
    Leases *leases = leases_new();
    g_autoptr(GPtrArray) locations = g_ptr_array_new();
    g_autoptr(GHashTable) tables = g_hash_table_new(g_str_hash, g_str_equal);
    g_ptr_array_add(locations, "/t");
    g_hash_table_add(tables, "/t");
    int freed = 0;
    LeaseWait wait = {tables, true, count_call, &freed, 0};
    Lease *reader = leases_take(leases);
    Lease *late_reader = leases_take(leases);
    Lease *latest_reader = leases_take(leases);
    ck_assert(lease_name(reader, locations) && leases_await(leases, &wait));
    ck_assert(!lease_name(late_reader, locations));
    ck_assert(lease_name(latest_reader, NULL) && lease_name(latest_reader, locations));
    lease_release(reader);
    ck_assert_int_eq(freed, 1);
    lease_release(late_reader);
    lease_release(latest_reader);
    leases_free(leases);
}

/* All but the swap. It frees a data file. */
static Writer draft_expiry(void)
{
    write_rows("overwrite");
    Writer writer = new_writer("append");
    Commit *commit = writer.commit;
    ck_assert(open_table(&writer) && journal(&writer) && load(&writer));
    ck_assert(iceberg_expire(commit->metadata, INT64_MAX, commit->storage, commit->freed, NULL));
    ck_assert(save(&writer) && commit->freed->len);
    return writer;
}

TEST(an_expiry_whose_swap_fails_frees_nothing)
{
    start_with_table();
    Writer writer = draft_expiry();
    const char *freed = format("%s", (char *)writer.commit->freed->pdata[0]);
    disk_fail(1, false);
    ck_assert(!swap(&writer));
    end(&writer);
    ck_assert(file_exists(freed) && !strstr(contents(), "journal: "));
    stop();
}

TEST(a_lease_holds_back_the_files_of_expired_snapshots)
{
    start_with_table();
    Writer writer = draft_expiry();
    Lease *reader = warehouse_lease(warehouse);
    ck_assert(swap(&writer));
    const char *freed = format("%s", (char *)writer.commit->freed->pdata[0]);
    end(&writer);
    ck_assert(file_exists(freed));
    lease_release(reader);
    warehouse_settle(warehouse);
    ck_assert(!strstr(contents(), freed));
    ck_assert_int_eq(count_data_files(), 1);
    stop();
}

TEST(files_that_a_lease_held_at_a_crash_go_at_the_next_start)
{
    start_with_table();
    Lease *reader = warehouse_lease(warehouse);
    int done = 0;
    ck_assert(file_exists(drop_table(false, &done)));
    crash(reader);
    ck_assert_str_eq(contents(), format("%s/" STAGING_FOLDER, warehouse_folder(warehouse)));
    stop();
}

TEST(a_drop_whose_transaction_fails_deletes_nothing)
{
    start_with_table();
    const char *before = contents();
    int done = 0;
    drop_table(true, &done);
    ck_assert_int_eq(done, 1);
    ck_assert_str_eq(contents(), before);
    stop();
}

TEST(a_warehouse_is_open_only_once)
{
    start_empty();
    GError *error = NULL;
    ck_assert(!open_warehouse(&error));
    assert_error(&error, ERR_STORAGE, "Another server is using it");
    stop();
}
