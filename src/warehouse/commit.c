#include "warehouse/commit.h"

#include "base/error.h"
#include "server/statement/catalog/contents.h"
#include "store/catalog.h"
#include "table/iceberg/evolve.h"
#include "table/iceberg/files.h"
#include "table/iceberg/versions.h"
#include "table/location.h"
#include "warehouse/files.h"
#include "warehouse/lineage.h"

#define MAX_NAME_IN_FOLDER 64

static bool begin(Task *task, GError **error G_GNUC_UNUSED)
{
    task->commit = g_new(Commit, 1);
    *task->commit = (Commit){
        .tag = g_uuid_string_random(),
        .freed = g_ptr_array_new_with_free_func(g_free),
    };
    return true;
}

static bool wait_for_turn(Task *task)
{
    task->commit->turn = turns_join(warehouse_turns(task->server->warehouse), TURN_TO_COMMIT,
                                    task->table->id, stages_resume, task);
    return !turn_has_come(task->commit->turn);
}

static bool find_again(Task *task, Store *store, GError **error)
{
    Table *now = catalog_find_by_id(store, task->table->id);
    if (!now)
        return error_set(error, ERR_WRONG_STATE, "%s.%s was dropped while the statement ran",
                         task->table->database, task->table->name);
    table_free(task->table);
    task->table = now;
    return true;
}

static void set_folder(Task *task, char *folder)
{
    g_autoptr(GStrvBuilder) roots = g_strv_builder_new();
    g_strv_builder_add(roots, folder);
    g_strv_builder_addv(roots, (const char **)task->data_dirs);
    task->commit->folder = folder;
    task->commit->roots = g_strv_builder_end(roots);
}

static bool is_in_warehouse(const Task *task, const char *location)
{
    const char *path = iceberg_location_path(location);
    g_autofree char *parent = path ? g_path_get_dirname(path) : NULL;
    return g_strcmp0(parent, task->warehouse_dir) == 0;
}

static bool find_folder(Task *task, GError **error)
{
    const char *location = task->table->location;
    char *warehouse[] = {(char *)task->warehouse_dir, NULL};
    char *folder = iceberg_location_resolve(
        location, is_in_warehouse(task, location) ? warehouse : task->data_dirs, error);
    if (folder)
        set_folder(task, folder);
    return folder != NULL;
}

/* Those of its files that are stray if it does not commit. */
static Stray own_files(const Commit *commit)
{
    return (Stray){.path = commit->folder, .tag = commit->owns_folder ? "" : commit->tag};
}

static bool journal(Task *task, Store *store, GError **error G_GNUC_UNUSED)
{
    Stray stray = own_files(task->commit);
    strays_add(store, &stray);
    task->commit->journalled = true;
    return true;
}

static bool journal_and_find(Task *task, Store *store, GError **error)
{
    return find_again(task, store, error) && journal(task, store, error);
}

static bool make_folders(Task *task, GError **error)
{
    g_autofree char *data = g_build_filename(task->commit->folder, DATA_FOLDER, NULL);
    g_autofree char *metadata = g_build_filename(task->commit->folder, METADATA_FOLDER, NULL);
    return files_make_folder(data, error) && files_make_folder(metadata, error);
}

static bool check_not_overtaken(const Task *task, const char *folder,
                                const IcebergMetadata *metadata, GError **error)
{
    g_autofree char *foreign = lineage_find_foreign(folder, metadata->path, metadata->document,
                                                    task->warehouse_dir, false);
    if (!foreign)
        return true;
    error_set(error, ERR_WRONG_STATE,
              "%s.%s cannot be changed: another catalog has committed %s, and the table would fork",
              task->table->database, task->table->name, foreign);
    return error_hint(error, "To take that commit, drop the table, which leaves its files, and "
                             "register it again. To give it up, delete that file.");
}

static bool check_ours(const Task *task, const char *folder, const IcebergMetadata *metadata,
                       GError **error)
{
    return lineage_check_owned(task->table, metadata, task->warehouse_dir, error) &&
           check_not_overtaken(task, folder, metadata, error);
}

bool commit_check_ahead(Task *task, bool adds_deletes, GError **error)
{
    g_auto(GStrv) roots = contents_roots(task, task->table->location);
    g_autoptr(IcebergMetadata) metadata =
        iceberg_metadata_load(task->table->metadata_location, roots, error);
    return metadata && check_ours(task, task->table->location, metadata, error) &&
           iceberg_check_settings(metadata, ICEBERG_WRITES_METADATA, error) &&
           iceberg_check_settings(metadata, ICEBERG_WRITES_SNAPSHOT, error) &&
           (!adds_deletes || iceberg_check_settings(metadata, ICEBERG_WRITES_DELETES, error));
}

static bool load(Task *task, GError **error)
{
    Commit *commit = task->commit;
    commit->metadata = iceberg_metadata_load(task->table->metadata_location, commit->roots, error);
    return commit->metadata && check_ours(task, commit->folder, commit->metadata, error) &&
           make_folders(task, error);
}

const Stage commit_open[] = {
    {.on_loop = begin},       {.on_files = find_folder},
    {.waits = wait_for_turn}, {.in_catalog = journal_and_find},
    {.on_files = load},       {0},
};

/* The tag keeps it apart from a table of that name that was renamed, or is still being read. */
static char *name_folder(const Task *task)
{
    g_autofree char *name = g_strdup_printf("%.*s.%.*s", MAX_NAME_IN_FOLDER, task->table->database,
                                            MAX_NAME_IN_FOLDER, task->table->name);
    g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS "._", '_');
    return g_strdup_printf("%s/%s-%s", task->warehouse_dir, name, task->commit->tag);
}

static bool choose_folder(Task *task, GError **error)
{
    Table *table = task->table;
    task->commit->is_new = true;
    if (!table->location) {
        table->location = name_folder(task);
        task->commit->owns_folder = true;
        set_folder(task, g_strdup(table->location));
        return true;
    }
    g_autofree char *path = location_check_new(table->location, task->data_dirs, error);
    if (path)
        g_mkdir_with_parents(path, 0777);
    char *folder = path ? iceberg_location_resolve(path, task->data_dirs, error) : NULL;
    if (folder)
        set_folder(task, folder);
    return folder != NULL;
}

const Stage commit_create[] = {
    {.on_loop = begin},
    {.on_files = choose_folder},
    {.in_catalog = journal},
    {.on_files = make_folders},
    {0},
};

bool commit_add_snapshot(Commit *commit, const IcebergChange *change, GError **error)
{
    g_autofree char *folder = g_build_filename(commit->folder, METADATA_FOLDER, NULL);
    IcebergPlace place = {folder, commit->tag, commit->roots};
    return iceberg_check_settings(commit->metadata, ICEBERG_WRITES_SNAPSHOT, error) &&
           iceberg_commit(commit->metadata, change, &place, g_get_real_time() / 1000, error);
}

/* Foreign metadata may name any path, so only plain files in the table's own folder go. */
static void keep_own_freed(Commit *commit)
{
    char *folder[] = {commit->folder, NULL};
    g_autoptr(GPtrArray) named = g_steal_pointer(&commit->freed);
    commit->freed = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < named->len; i++) {
        g_autofree char *real = iceberg_location_resolve(named->pdata[i], folder, NULL);
        if (real && g_file_test(real, G_FILE_TEST_IS_REGULAR))
            g_ptr_array_add(commit->freed, g_steal_pointer(&real));
    }
}

static void point_at_saved(const Commit *commit, Table *table)
{
    g_free(table->metadata_location);
    table->metadata_location = g_strdup(commit->metadata->path);
}

/* Outside the warehouse, another catalog may still point at an old metadata file. */
static bool deletes_old_metadata(const Task *task)
{
    const char *wish = json_text_of(task->commit->metadata->properties,
                                    "write.metadata.delete-after-commit.enabled");
    return wish ? g_ascii_strcasecmp(wish, "true") == 0
                : is_in_warehouse(task, task->table->location);
}

static bool save(Task *task, GError **error)
{
    Commit *commit = task->commit;
    if (!iceberg_check_settings(commit->metadata, ICEBERG_WRITES_METADATA, error) ||
        (!commit->is_new && !check_not_overtaken(task, commit->folder, commit->metadata, error)))
        return false;
    lineage_sign(commit->metadata, task->warehouse_dir);
    g_autofree char *path =
        iceberg_metadata_next_path(commit->metadata, commit->folder, commit->tag);
    if (!iceberg_metadata_save(commit->metadata, path, g_get_real_time() / 1000,
                               deletes_old_metadata(task) ? commit->freed : NULL, error))
        return false;
    keep_own_freed(commit);
    if (commit->is_new)
        point_at_saved(commit, task->table);
    return true;
}

const Stage commit_save[] = {{.on_files = save}, {0}};

void commit_record(Task *task, Store *store, Table *table)
{
    Commit *commit = task->commit;
    Stray own = own_files(commit);
    strays_forget(store, &own);
    for (guint i = 0; i < commit->freed->len; i++)
        strays_add(store,
                   strays_append(task->strays, commit->freed->pdata[i], "", table->location));
    point_at_saved(commit, table);
    commit->recorded = true;
}

bool commit_swap(Task *task, Store *store, GError **error)
{
    g_autoptr(GPtrArray) columns = iceberg_schema_to_columns(task->commit->metadata->schema, error);
    g_autofree char *opened = g_strdup(task->table->metadata_location);
    if (!columns || !find_again(task, store, error))
        return false;
    Table *table = task->table;
    if (g_strcmp0(opened, table->metadata_location) != 0)
        return error_set(error, ERR_WRONG_STATE, "%s.%s was given other metadata meanwhile",
                         table->database, table->name);
    g_ptr_array_unref(table->columns);
    table->columns = g_steal_pointer(&columns);
    commit_record(task, store, table);
    catalog_update_table(store, table);
    return true;
}

static bool is_purgeable(const Task *task, const char *folder)
{
    for (char **root = task->data_dirs; *root; root++)
        if (location_lies_in(*root, folder))
            return false;
    return location_lies_in_any(folder, task->data_dirs);
}

bool commit_doom_table(Task *task, Store *store, const Table *table)
{
    if (!is_in_warehouse(task, table->location) && !is_purgeable(task, table->location))
        return false;
    Stray *stray = strays_append(task->strays, table->location, "", table->location);
    stray->pointer = g_strdup(table->metadata_location);
    strays_add(store, stray);
    return true;
}

void commit_end(Task *task)
{
    Commit *commit = g_steal_pointer(&task->commit);
    if (!commit)
        return;
    Stray own = own_files(commit);
    if (commit->journalled && !commit->recorded)
        strays_append(task->strays, own.path, own.tag, NULL);
    g_clear_pointer(&commit->turn, turn_end);
    g_clear_pointer(&commit->metadata, iceberg_metadata_free);
    g_ptr_array_unref(commit->freed);
    g_strfreev(commit->roots);
    g_free(commit->folder);
    g_free(commit->tag);
    g_free(commit);
}
