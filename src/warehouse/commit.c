#include "warehouse/commit.h"

#include "base/error.h"
#include "catalog/change.h"
#include "metastore/definition.h"
#include "metastore/swap.h"
#include "storage/file.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "table/fence.h"
#include "table/iceberg/conflict.h"
#include "table/iceberg/declared.h"
#include "table/iceberg/evolve.h"
#include "table/iceberg/versions.h"
#include "table/location.h"
#include "warehouse/lineage.h"
#include "warehouse/sweep.h"

#define MAX_NAME_IN_FOLDER 64

static void move(Commit *commit, CommitState from, CommitState to)
{
    g_assert(commit->attempt.state == from);
    commit->attempt.state = to;
}

/* A file that the journal does not cover would outlast a crash. */
static void assert_may_write(const Commit *commit)
{
    g_assert(commit->attempt.state == COMMIT_JOURNALLED);
}

static const char *home(const Commit *commit)
{
    return warehouse_folder(commit->warehouse);
}

static bool is_in_warehouse(const Commit *commit, const char *location)
{
    const char *path = path_of_location(location);
    g_autofree char *parent = path ? path_above(path) : NULL;
    return g_strcmp0(parent, home(commit)) == 0;
}

/* Those of its files that are stray if it does not land. */
static Stray own_files(const Commit *commit)
{
    return (Stray){.path = commit->folder,
                   .tag = commit->attempt.owns_folder ? "" : commit->attempt.tag};
}

Commit *commit_new(Warehouse *warehouse, Sponsor *sponsor)
{
    Commit *commit = g_new(Commit, 1);
    *commit = (Commit){
        .warehouse = warehouse,
        .sponsor = sponsor,
        .data_dirs = storage_ref(warehouse_data_dirs(warehouse)),
        .doomed = strays_new(),
        .strays = strays_new(),
    };
    return commit;
}

Commit *commit_add(Commit *last)
{
    last->next = commit_new(last->warehouse, last->sponsor);
    last->next->previous = last;
    return last->next;
}

Commit *commit_first(Commit *commit)
{
    while (commit->previous)
        commit = commit->previous;
    return commit;
}

bool commit_take_turn(Commit *commit, TurnKind kind, const Table *table, const char *group,
                      BackgroundStep on_turn, void *owner)
{
    if (!commit->turns[kind])
        commit->turns[kind] =
            turns_join(warehouse_turns(commit->warehouse), kind, table->id, group, on_turn, owner);
    return turn_has_come(commit->turns[kind]);
}

bool commit_has_turn(Commit *any, TurnKind kind)
{
    for (const Commit *commit = commit_first(any); commit; commit = commit->next)
        if (commit->turns[kind] && turn_has_come(commit->turns[kind]))
            return true;
    return false;
}

void commit_give_up_turn(Commit *commit, TurnKind kind)
{
    g_clear_pointer(&commit->turns[kind], turn_end);
}

static void end_attempt(Commit *commit)
{
    Attempt *attempt = &commit->attempt;
    g_assert(attempt->state != COMMIT_LANDING && !commit->doomed->len);
    Stray own = own_files(commit);
    if (attempt->state == COMMIT_JOURNALLED)
        strays_append(commit->strays, own.path, own.tag, NULL);
    if (attempt->staging)
        strays_append(commit->strays, attempt->staging, "", NULL);
    commit_give_up_turn(commit, TURN_TO_COMMIT);
    g_clear_pointer(&commit->folder, g_free);
    g_clear_pointer(&commit->storage, storage_unref);
    g_free(attempt->tag);
    g_free(attempt->staging);
    *attempt = (Attempt){0};
}

/* Those of all the statement's commits. */
static GPtrArray *end_attempts(Commit *any)
{
    GPtrArray *strays = strays_new();
    for (Commit *commit = commit_first(any); commit; commit = commit->next) {
        end_attempt(commit);
        g_ptr_array_extend_and_steal(strays, commit->strays);
        commit->strays = strays_new();
    }
    return strays;
}

void commit_start_over(Commit *commit)
{
    warehouse_discard(commit->warehouse, commit->sponsor, end_attempts(commit), NULL, NULL, NULL);
}

typedef struct {
    Commit *commit;
    GPtrArray *notices;
    BackgroundStep done;
    void *owner;
} Ending;

static void on_delivery_settled(void *data, const GError *fault G_GNUC_UNUSED)
{
    g_autofree Ending *ending = data;
    commit_end(ending->commit, ending->notices, ending->done, ending->owner);
}

void commit_end(Commit *commit, GPtrArray *notices, BackgroundStep done, void *owner)
{
    if (commit->delivery) {
        Ending ending = {commit, notices, done, owner};
        delivery_settle(g_steal_pointer(&commit->delivery), commit->sponsor, on_delivery_settled,
                        g_memdup2(&ending, sizeof ending));
        return;
    }
    GPtrArray *strays = end_attempts(commit);
    g_autoptr(Sponsor) sponsor = commit->sponsor;
    for (Commit *each = commit_first(commit); each; each = each->next) {
        commit_give_up_turn(each, TURN_TO_REWRITE);
        each->sponsor = NULL;
    }
    warehouse_discard(commit->warehouse, sponsor, strays, notices, done, owner);
}

static void forget_edits(Commit *commit)
{
    g_clear_pointer(&commit->metadata, iceberg_metadata_free);
    g_clear_pointer(&commit->freed, g_ptr_array_unref);
}

void commit_free(Commit *any)
{
    for (Commit *commit = commit_first(any), *next; commit; commit = next) {
        next = commit->next;
        forget_edits(commit);
        g_ptr_array_unref(commit->doomed);
        g_ptr_array_unref(commit->strays);
        g_clear_pointer(&commit->data_dirs, storage_unref);
        g_free(commit);
    }
}

static bool check_not_overtaken(const Commit *commit, const Table *table, const char *folder,
                                const IcebergMetadata *metadata, GError **error)
{
    if (table->catalog == CATALOG_METASTORE)
        return true;
    g_autofree char *foreign =
        lineage_find_foreign(folder, metadata->path, metadata->document, home(commit), false);
    if (!foreign)
        return true;
    error_set(error, ERR_WRONG_STATE,
              "%s.%s cannot be changed: another catalog has committed %s, and the table would fork",
              table->database, table->name, foreign);
    return error_hint(error, "To take that commit, drop the table, which leaves its files, and "
                             "register it again. To give it up, delete that file.");
}

static bool say_dropped(const Table *table, GError **error)
{
    return error_set(error, ERR_WRONG_STATE, "%s.%s was dropped while the statement ran",
                     table->database, table->name);
}

static bool check_ours(const Commit *commit, const Table *table, const char *folder,
                       const IcebergMetadata *metadata, GError **error)
{
    if (table->catalog == CATALOG_METASTORE)
        return definition_id(table, metadata) == table->id || say_dropped(table, error);
    return lineage_check_owned(table, metadata, home(commit), error) &&
           check_not_overtaken(commit, table, folder, metadata, error);
}

bool commit_check_ahead(const Commit *commit, const Table *table, bool adds_deletes, GError **error)
{
    g_autoptr(Storage) storage = fence_storage_with_folder(table, commit->data_dirs);
    g_autoptr(IcebergMetadata) metadata =
        iceberg_metadata_load(table->metadata_location, storage, error);
    return metadata && check_ours(commit, table, table->location, metadata, error) &&
           iceberg_check_settings(metadata, ICEBERG_WRITES_METADATA, error) &&
           iceberg_check_settings(metadata, ICEBERG_WRITES_SNAPSHOT, error) &&
           (!adds_deletes || iceberg_check_settings(metadata, ICEBERG_WRITES_DELETES, error));
}

bool commit_make_staging(Commit *commit, GError **error)
{
    g_assert(!commit->attempt.staging);
    g_autofree char *id = g_uuid_string_random();
    char *staging = g_build_filename(warehouse_staging(commit->warehouse), id, NULL);
    commit->attempt.staging = staging;
    if (folder_make_private(staging, error))
        return true;
    g_prefix_error(error, "Cannot create %s: ", staging);
    return false;
}

/* Takes `folder`, which is NULL if it was not found. */
static bool place(Commit *commit, const Table *table, char *folder)
{
    if (!folder)
        return false;
    move(commit, COMMIT_IDLE, COMMIT_PLACED);
    forget_edits(commit);
    commit->folder = folder;
    g_autoptr(Storage) reach = fence_storage(table, table->location, commit->data_dirs);
    commit->storage = storage_with(reach, folder);
    commit->freed = g_ptr_array_new_with_free_func(g_free);
    return true;
}

bool commit_open(Commit *commit, const Table *table, GError **error)
{
    g_autoptr(Storage) storage = is_in_warehouse(commit, table->location)
                                     ? storage_with(NULL, home(commit))
                                     : fence_storage(table, table->location, commit->data_dirs);
    commit->attempt.tag = g_uuid_string_random();
    return place(commit, table, storage_resolve(storage, table->location, error));
}

/* The tag keeps it apart from a table of that name that was renamed, or is still being read. */
static char *name_folder(const Commit *commit, const Table *table)
{
    g_autofree char *name = g_strdup_printf("%.*s.%.*s", MAX_NAME_IN_FOLDER, table->database,
                                            MAX_NAME_IN_FOLDER, table->name);
    g_strcanon(name, G_CSET_a_2_z G_CSET_DIGITS "._", '_');
    g_autofree char *tagged = g_strjoin("-", name, commit->attempt.tag, NULL);
    return g_build_filename(home(commit), tagged, NULL);
}

bool commit_create(Commit *commit, Table *table, GError **error)
{
    commit->attempt.tag = g_uuid_string_random();
    commit->attempt.is_new = true;
    if (!table->location) {
        table->location = name_folder(commit, table);
        commit->attempt.owns_folder = true;
        return place(commit, table, g_strdup(table->location));
    }
    g_autoptr(Storage) storage = fence_storage(table, table->location, commit->data_dirs);
    g_autofree char *path = location_check_new(table->location, commit->data_dirs, error);
    if (!path)
        return false;
    folder_ensure(path, NULL);
    return place(commit, table, storage_resolve(storage, path, error));
}

bool commit_make_folders(const Commit *commit, GError **error)
{
    assert_may_write(commit);
    g_autofree char *data = g_build_filename(commit->folder, DATA_FOLDER, NULL);
    g_autofree char *metadata = g_build_filename(commit->folder, METADATA_FOLDER, NULL);
    return folder_make(data, error) && folder_make(metadata, error);
}

bool commit_load(Commit *commit, const Table *table, GError **error)
{
    commit->metadata = iceberg_metadata_load(table->metadata_location, commit->storage, error);
    return commit->metadata && check_ours(commit, table, commit->folder, commit->metadata, error) &&
           commit_make_folders(commit, error);
}

bool commit_add_snapshot(Commit *commit, const IcebergChange *change, GError **error)
{
    assert_may_write(commit);
    g_autofree char *folder = g_build_filename(commit->folder, METADATA_FOLDER, NULL);
    IcebergPlace manifests = {folder, commit->attempt.tag, commit->storage};
    return iceberg_check_settings(commit->metadata, ICEBERG_WRITES_SNAPSHOT, error) &&
           iceberg_commit(commit->metadata, change, &manifests, g_get_real_time() / 1000, error);
}

static bool move_in(const Commit *commit, GPtrArray *files, GError **error)
{
    assert_may_write(commit);
    const Attempt *attempt = &commit->attempt;
    g_autoptr(Storage) staging = storage_with(NULL, attempt->staging);
    g_autofree char *folder = g_build_filename(commit->folder, DATA_FOLDER, NULL);
    for (guint i = 0; i < files->len; i++) {
        IcebergFile *file = files->pdata[i];
        g_autofree char *from = storage_resolve(staging, file->path, error);
        g_autofree char *to = g_strdup_printf("%s/%s-%05u%s.parquet", folder, attempt->tag, i,
                                              file->content == ICEBERG_DATA ? "" : "-deletes");
        if (!from || !file_put(from, to, error))
            return false;
        g_free(file->path);
        file->path = path_to_location(to, commit->metadata->location);
    }
    return file_sync(folder, error) &&
           sweep_uncommitted(&(Stray){.path = attempt->staging, .tag = ""}, error);
}

/* A table without rows may take a narrower type, while its first rows are still being written. */
bool commit_apply(Commit *commit, const Table *table, const IcebergChange *change, int schema_id,
                  const json_t *declarations, GError **error)
{
    commit->attempt.conflicted = iceberg_conflicts(commit->metadata, change) ||
                                 iceberg_has_narrowed(commit->metadata, schema_id, declarations);
    if (commit->attempt.conflicted)
        return error_set(error, ERR_WRONG_STATE,
                         "Write conflict: another statement changed %s.%s while this one ran. "
                         "Nothing was written; run it again",
                         table->database, table->name);
    return move_in(commit, change->added, error) && commit_add_snapshot(commit, change, error);
}

/* Foreign metadata may name any path, so only plain files in the table's own folder go. */
static void keep_own_freed(Commit *commit)
{
    g_autoptr(Storage) folder = storage_with(NULL, commit->folder);
    g_autoptr(GPtrArray) named = g_steal_pointer(&commit->freed);
    commit->freed = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < named->len; i++) {
        g_autofree char *real = storage_resolve(folder, named->pdata[i], NULL);
        if (real && file_kind(real) == FILE_REGULAR)
            g_ptr_array_add(commit->freed, g_steal_pointer(&real));
    }
}

static void point_at_saved(const Commit *commit, Table *table)
{
    g_free(table->metadata_location);
    table->metadata_location = g_strdup(commit->metadata->path);
}

/* Outside the warehouse, another catalog may still point at an old metadata file. */
static bool deletes_old_metadata(const Commit *commit, const Table *table)
{
    const char *wish =
        json_text_of(commit->metadata->properties, "write.metadata.delete-after-commit.enabled");
    return wish ? g_ascii_strcasecmp(wish, "true") == 0 : is_in_warehouse(commit, table->location);
}

bool commit_save(Commit *commit, Table *table, GError **error)
{
    assert_may_write(commit);
    IcebergMetadata *metadata = commit->metadata;
    bool is_new = commit->attempt.is_new;
    if (!iceberg_check_settings(metadata, ICEBERG_WRITES_METADATA, error) ||
        (!is_new && !check_not_overtaken(commit, table, commit->folder, metadata, error)))
        return false;
    /* To a table of our own in that folder, this is another catalog's commit. */
    lineage_sign(metadata, table->catalog == CATALOG_METASTORE ? "metastore" : home(commit));
    g_autofree char *path =
        iceberg_metadata_next_path(metadata, commit->folder, commit->attempt.tag);
    if (!iceberg_metadata_save(metadata, path, g_get_real_time() / 1000,
                               deletes_old_metadata(commit, table) ? commit->freed : NULL, error))
        return false;
    keep_own_freed(commit);
    if (is_new)
        point_at_saved(commit, table);
    return true;
}

bool commit_catch_up(Table *table, GError **error)
{
    char *pointer = metastore_pointer(table, error);
    if (!pointer)
        return false;
    g_free(table->metadata_location);
    table->metadata_location = pointer;
    return true;
}

bool commit_publish(Commit *commit, const Table *table, SwapConsent consent, GError **error)
{
    g_autofree char *next =
        path_to_location(path_of_location(commit->metadata->path), commit->metadata->location);
    SwapOutcome outcome = metastore_swap(table, next, consent, error);
    if (outcome == SWAP_LANDED || outcome == SWAP_IN_DOUBT)
        move(commit, COMMIT_JOURNALLED, COMMIT_LANDED);
    for (guint i = 0; outcome == SWAP_LANDED && i < commit->freed->len; i++)
        strays_append(commit->strays, commit->freed->pdata[i], "", table->location);
    commit->attempt.conflicted = outcome == SWAP_OVERTAKEN;
    return outcome == SWAP_LANDED || outcome == SWAP_OVERTAKEN;
}

bool commit_reread(Store *store, Table **table, GError **error)
{
    Table *now = catalog_reread(store, *table);
    if (!now)
        return say_dropped(*table, error);
    table_free(*table);
    *table = now;
    return true;
}

void commit_journal(Commit *commit, Store *store)
{
    move(commit, COMMIT_PLACED, COMMIT_JOURNALLED);
    Stray own = own_files(commit);
    strays_add(store, &own);
}

void commit_entrust(Commit *commit, Store *store)
{
    Stray own = own_files(commit);
    strays_forget(store, &own);
}

void commit_record(Commit *commit, Store *store, Table *table)
{
    move(commit, COMMIT_JOURNALLED, COMMIT_LANDING);
    commit_entrust(commit, store);
    for (guint i = 0; i < commit->freed->len; i++)
        strays_add(store,
                   strays_append(commit->doomed, commit->freed->pdata[i], "", table->location));
    point_at_saved(commit, table);
}

bool commit_check_swap(const Commit *commit, Store *store, Table **table, GError **error)
{
    g_autoptr(GPtrArray) columns = iceberg_schema_to_columns(commit->metadata->schema, error);
    g_autofree char *opened = g_strdup((*table)->metadata_location);
    return columns && commit_reread(store, table, error) &&
           (g_strcmp0(opened, (*table)->metadata_location) == 0 ||
            error_set(error, ERR_WRONG_STATE, "%s.%s was given other metadata meanwhile",
                      (*table)->database, (*table)->name));
}

bool commit_swap(Commit *commit, Store *store, Table **table, GError **error)
{
    if (!commit_check_swap(commit, store, table, error))
        return false;
    Table *now = *table;
    g_ptr_array_unref(now->columns);
    now->columns = iceberg_schema_to_columns(commit->metadata->schema, NULL);
    commit_record(commit, store, now);
    catalog_update_table(store, now);
    return true;
}

static bool is_purgeable(const Commit *commit, const char *folder)
{
    return !storage_root_in(commit->data_dirs, folder) && storage_holds(commit->data_dirs, folder);
}

bool commit_doom_table(Commit *commit, Store *store, const Table *table)
{
    if (!is_in_warehouse(commit, table->location) && !is_purgeable(commit, table->location))
        return false;
    Stray *stray = strays_append(commit->doomed, table->location, "", table->location);
    stray->pointer = g_strdup(table->metadata_location);
    strays_add(store, stray);
    return true;
}

static void end_transaction(Commit *commit, const Store *store, bool failed)
{
    if (commit->delivery)
        delivery_after_transaction(commit->delivery, store, failed);
    /* Files that a failed transaction meant to free are still in use. */
    if (failed)
        g_ptr_array_set_size(commit->doomed, 0);
    g_ptr_array_extend_and_steal(commit->strays, commit->doomed);
    commit->doomed = strays_new();
    /* In doubt, only the journal at the next start can tell whether its own files are stray. */
    if (commit->attempt.state == COMMIT_LANDING)
        move(commit, COMMIT_LANDING,
             failed && !store_is_in_doubt(store) ? COMMIT_JOURNALLED : COMMIT_LANDED);
}

void commit_after_transaction(Commit *any, const Store *store, bool failed)
{
    for (Commit *commit = commit_first(any); commit; commit = commit->next)
        end_transaction(commit, store, failed);
}
