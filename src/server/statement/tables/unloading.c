#include "server/statement/tables/unloading.h"

#include <string.h>

#include "base/error.h"
#include "catalog/holdings.h"
#include "server/statement/tables/findings.h"
#include "storage/path.h"
#include "table/fence.h"
#include "table/veil.h"
#include "warehouse/clearance.h"
#include "warehouse/commit.h"

/* What scripts expect of Hive in a directory. */
#define DIRECTORY_FILE "000000_0"
#define CHECKSUM_SUFFIX ".crc"

typedef struct {
    Task *task;
    const Cargo *cargo;
    Clearance *clearance;
} Unloading;

static void unloading_clear(Unloading *unloading)
{
    clearance_free(unloading->clearance);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Unloading, unloading_clear)

static Unloading unloading_of(Task *task, const Cargo *cargo)
{
    return (Unloading){task, cargo,
                       clearance_new(task->table, findings_of(task)->neighbours, task->data_dirs,
                                     task->warehouse_dir)};
}

static char *find_folder(const Unloading *unloading, const char *location, bool replaces,
                         GError **error)
{
    g_autofree char *folder = location_find_folder(location, unloading->task->data_dirs, error);
    return folder && fence_check(unloading->task->table, location, folder, error) &&
                   clearance_check_folder(unloading->clearance, folder, replaces, error)
               ? g_steal_pointer(&folder)
               : NULL;
}

/* A table's hidden files stay, as in Hive, but for Hadoop's checksums of those that go. */
static bool is_replaced(const Task *task, const char *name)
{
    if (table_is_directory(task->table))
        return true;
    if (location_is_hidden(name))
        return *name == '.' && g_str_has_suffix(name, CHECKSUM_SUFFIX) &&
               !location_is_hidden(name + 1);
    return !veil_hides_addition(task->veil, name);
}

static GPtrArray *list_replaced(const Task *task, const char *folder, GError **error)
{
    GPtrArray *entries = file_kind(folder) == FILE_MISSING
                             ? g_ptr_array_new()
                             : location_list_entries(folder, task->data_dirs, error);
    for (guint i = entries ? entries->len : 0; i-- > 0;)
        if (!is_replaced(task, ((FolderEntry *)entries->pdata[i])->name))
            g_ptr_array_remove_index_fast(entries, i);
    return entries;
}

static bool check_empty(const Task *task, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) entries = list_replaced(task, folder, error);
    return entries &&
           (!entries->len ||
            error_set(error, ERR_EXISTS,
                      "CREATE TABLE ... AS SELECT needs an empty LOCATION, and %s is not", folder));
}

bool unloading_check(Task *task, const Cargo *cargo, GError **error)
{
    const Table *table = task->table;
    g_auto(Unloading) unloading = unloading_of(task, cargo);
    g_autofree char *folder =
        find_folder(&unloading, table->location, cargo->replaces && !table->partition_keys, error);
    return folder && (!cargo->is_new || check_empty(task, folder, error));
}

static bool plan_removal(const Unloading *unloading, const char *folder, GError **error)
{
    const Task *task = unloading->task;
    json_t *waybill = delivery_waybill(task->commit->delivery);
    g_autoptr(GPtrArray) entries = list_replaced(task, folder, error);
    bool is_planned =
        entries && clearance_check_entries(unloading->clearance, folder, entries, error);
    for (guint i = 0; is_planned && i < entries->len; i++)
        is_planned = waybill_replace(waybill, ((FolderEntry *)entries->pdata[i])->path, error);
    return is_planned;
}

/* A store cannot rename, so there a directory's file keeps the name that sets it apart. */
static bool plan_files(const Unloading *unloading, const char *folder, const json_t *names,
                       GError **error)
{
    const Task *task = unloading->task;
    const Delivery *delivery = task->commit->delivery;
    json_t *waybill = delivery_waybill(delivery);
    g_autoptr(Storage) staging = storage_with(NULL, unloading->cargo->staging);
    bool is_renamed = table_is_directory(task->table) && !path_is_remote(folder);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        g_autofree char *given = g_build_filename(unloading->cargo->staging, name, NULL);
        g_autofree char *staged = storage_resolve(staging, given, error);
        if (!staged)
            return false;
        name = strrchr(staged, '/') + 1;
        g_autofree char *tagged = g_strjoin("-", delivery_tag(delivery), name, NULL);
        g_autofree char *path = g_build_filename(folder, tagged, NULL);
        g_autofree char *final =
            is_renamed ? g_strconcat(folder, "/" DIRECTORY_FILE, strchr(name, '.'), NULL) : NULL;
        waybill_add(waybill, staged, path, final);
    }
    return true;
}

/* `names` is NULL for a second folder of one partition. */
static bool plan_folder(const Unloading *unloading, const char *location, const json_t *names,
                        GError **error)
{
    const Task *task = unloading->task;
    bool replaces = unloading->cargo->replaces;
    g_autofree char *folder = find_folder(unloading, location, replaces, error);
    if (!folder || !location_check_plain(folder, task->data_dirs, error) ||
        (replaces && !plan_removal(unloading, folder, error)))
        return false;
    waybill_need_folder(delivery_waybill(task->commit->delivery), folder, task->data_dirs);
    return !json_array_size(names) || plan_files(unloading, folder, names, error);
}

/* A PartitionChooser, for a set of names and of their first parts. */
static bool choose_written(void *names, const GPtrArray *partitions, guint known_keys G_GNUC_UNUSED,
                           bool *wanted, GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; i < partitions->len; i++)
        wanted[i] = g_hash_table_contains(names, ((Partition *)partitions->pdata[i])->name);
    return true;
}

/* One that was dropped comes back with its folder, as in Hive. */
static GPtrArray *find_written(const Task *task, const Cargo *cargo, GError **error)
{
    Table *table = task->table;
    if (cargo->is_new)
        return layout_partitions_new();
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_t *staged = cargo->staged;
    for (void *at = json_object_iter(staged); at; at = json_object_iter_next(staged, at)) {
        const char *name = json_object_iter_key(at);
        for (const char *slash = name; (slash = strchr(slash, '/')); slash++)
            g_hash_table_add(names, g_strndup(name, (size_t)(slash - name)));
        g_hash_table_add(names, g_strdup(name));
        if (json_is_null(json_object_get(table->partitions, name)))
            json_object_del(table->partitions, name);
    }
    if (table->partition_keys && table->catalog != CATALOG_METASTORE)
        folder_ensure(table->location, NULL);
    return catalog_find_partitions(table, task->data_dirs, NULL, choose_written, names, error);
}

static bool plan_found(const Unloading *unloading, const Partition *partition, json_t *unplaced,
                       GError **error)
{
    const Table *table = unloading->task->table;
    const json_t *names = json_object_get(unplaced, partition->name);
    if (partition->stored_as && json_array_size(names))
        return error_set(error, ERR_UNSUPPORTED,
                         "Writing to the partition %s of %s.%s is not supported, as its format is "
                         "not the table's",
                         partition->name, table->database, table->name);
    bool is_planned = plan_folder(unloading, partition->location, names, error);
    json_object_del(unplaced, partition->name);
    return is_planned;
}

/* A partition that was renamed, or added with a LOCATION, may lie in another's usual folder. */
static bool check_unoccupied(const Table *table, const json_t *staged, GError **error)
{
    if (table->catalog == CATALOG_METASTORE || !json_object_size(table->partitions))
        return true;
    g_autofree char *top = location_real_place(table->location);
    json_t *placed = table->partitions;
    for (void *at = json_object_iter(placed); at; at = json_object_iter_next(placed, at)) {
        const char *location = json_string_value(json_object_iter_value(at));
        g_autofree char *real = location ? location_real_place(location) : NULL;
        if (!real || !path_lies_in(real, top) || !real[strlen(top)])
            continue;
        const char *name = real + strlen(top) + 1;
        if (!json_object_get(staged, name) || g_str_equal(name, json_object_iter_key(at)))
            continue;
        const char *own = json_text_of(placed, name);
        g_autofree char *own_real = own ? location_real_place(own) : NULL;
        if (own_real && !g_str_equal(own_real, real))
            continue;
        error_set(error, ERR_EXISTS,
                  "Cannot write the partition %s of %s.%s: its folder holds the partition %s", name,
                  table->database, table->name, json_object_iter_key(at));
        return error_hint(
            error, "Give the partition a LOCATION of its own, by ADD PARTITION or SET LOCATION.");
    }
    return true;
}

bool unloading_plan(Task *task, const Cargo *cargo, GError **error)
{
    if (!unloading_check(task, cargo, error) ||
        (cargo->staging && !check_unoccupied(task->table, cargo->staged, error)))
        return false;
    g_auto(Unloading) unloading = unloading_of(task, cargo);
    g_autoptr(GPtrArray) found = find_written(task, cargo, error);
    g_autoptr(json_t) unplaced = json_copy(cargo->staged);
    for (guint i = 0; found && i < found->len; i++)
        if (!plan_found(&unloading, found->pdata[i], unplaced, error))
            return false;
    if (cargo->is_new && !json_object_size(unplaced))
        json_object_set_new(unplaced, "", json_array());
    for (void *at = json_object_iter(unplaced); found && at;
         at = json_object_iter_next(unplaced, at)) {
        g_autofree char *location =
            g_build_filename(task->table->location, json_object_iter_key(at), NULL);
        if (!plan_folder(&unloading, location, json_object_iter_value(at), error))
            return false;
    }
    return found != NULL;
}
