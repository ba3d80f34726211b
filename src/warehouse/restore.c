#include "warehouse/restore.h"

#include "base/log.h"
#include "catalog/change.h"
#include "catalog/survey.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "storage/remote/work.h"
#include "store/statistics.h"
#include "table/fence.h"
#include "table/iceberg/document.h"
#include "table/iceberg/mirror.h"
#include "table/iceberg/reach.h"
#include "table/iceberg/versions.h"
#include "warehouse/lineage.h"

#define HOW_TO_REGISTER "CREATE EXTERNAL TABLE ... STORED BY ICEBERG LOCATION"

/* A table whose folder is not as its pointer says. */
typedef struct {
    const char *warehouse_dir;
    Store *store;
    const Table *table;
    Storage *storage;
    GPtrArray *later;       /* the metadata files beyond its pointer, newest first */
    IcebergMetadata *known; /* NULL if the pointer's file is lost */
} Case;

static void case_clear(Case *it)
{
    g_clear_pointer(&it->storage, storage_unref);
    g_ptr_array_unref(it->later);
    iceberg_metadata_free(it->known);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

/* What could not be looked at is not lost. */
static bool is_out_of_reach(const Case *it)
{
    return path_is_remote(it->table->location) &&
           (!work_goes_on(NULL) || file_kind(it->table->metadata_location) == FILE_UNKNOWN);
}

static GPtrArray *list_later(const Table *table)
{
    g_autofree char *folder = g_build_filename(table->location, METADATA_FOLDER, NULL);
    GPtrArray *paths = iceberg_versions_list(folder);
    int64_t version = iceberg_version_of(table->metadata_location);
    for (guint i = paths->len; i-- > 0;)
        if (iceberg_version_of(paths->pdata[i]) < version ||
            g_str_equal(paths->pdata[i], table->metadata_location))
            g_ptr_array_remove_index(paths, i);
    return paths;
}

/* Outside the warehouse, a dropped table's folder may have been given to a new one. */
static bool is_same_table(const Case *it, const IcebergMetadata *other)
{
    if (it->known)
        return json_equal(json_object_get(it->known->document, "table-uuid"),
                          json_object_get(other->document, "table-uuid"));
    const char *pointer = it->table->metadata_location;
    int64_t version = iceberg_version_of(pointer);
    return iceberg_version_of(other->path) > version && !lineage_is_younger(other, it->table) &&
           (!iceberg_version_logged(other->document, version) ||
            iceberg_version_is_logged(other->document, pointer));
}

static void keep_unknown(const Case *it)
{
    g_autoptr(GError) error = NULL;
    if (!lineage_note_unknown(it->table->location, &error))
        log_warning("DROP TABLE would delete the later commits too: %s", error->message);
}

static bool move_pointer(const Case *it, const IcebergMetadata *newest, GError **error)
{
    store_begin(it->store);
    g_autoptr(Table) table = catalog_reread(it->store, it->table);
    bool moves = table && mirror_metadata(table, newest, NULL);
    if (moves) {
        g_free(table->metadata_location);
        table->metadata_location = g_strdup(newest->path);
        if (!lineage_is_ours(newest->document, it->warehouse_dir)) {
            table->managed = false;
            json_object_del(table->properties, PURGE_PROPERTY);
            json_object_del(table->properties, HANDED_OVER_PROPERTY);
        }
        catalog_update_table(it->store, table);
        statistics_drop(it->store, table);
    }
    if (!store_end(it->store, error))
        return false;
    log_warning("The table %s.%s has lost files of the commit that the catalog had, %s. It %s its "
                "newest commit, %s",
                it->table->database, it->table->name, it->table->metadata_location,
                moves ? "reads at" : "cannot take the columns of", newest->path);
    return true;
}

static bool forget_dropped(const Case *it, GError **error)
{
    store_begin(it->store);
    catalog_drop_table(it->store, it->table);
    if (!store_end(it->store, error))
        return false;
    log_warning("The table %s.%s was dropped after the backup, as %s no longer holds it. It is "
                "taken out of the catalog",
                it->table->database, it->table->name, it->table->location);
    return true;
}

static bool mend(const Case *it, bool may_forget, GError **error)
{
    bool has_remains = file_exists(it->table->metadata_location);
    for (guint i = 0; i < it->later->len; i++) {
        g_autoptr(IcebergMetadata) other =
            iceberg_metadata_load(it->later->pdata[i], it->storage, NULL);
        bool is_same = other && is_same_table(it, other);
        has_remains |= is_same || !other;
        if (!is_same || !iceberg_reach_is_whole(other, it->storage))
            continue;
        if (is_out_of_reach(it))
            return true;
        if (i > 0)
            keep_unknown(it);
        return move_pointer(it, other, error);
    }
    g_autofree char *parent = path_above(it->table->location);
    /* An empty prefix in a store does not show whether its files are yet to be copied back. */
    bool is_dropped =
        may_forget && !has_remains && !path_is_remote(parent) && file_kind(parent) == FILE_FOLDER;
    if (is_out_of_reach(it))
        return true;
    if (is_dropped)
        return forget_dropped(it, error);
    if (file_kind(it->table->location) == FILE_FOLDER)
        keep_unknown(it);
    log_warning(
        "The table %s.%s cannot be read: files of %s are lost, and no later commit is whole",
        it->table->database, it->table->name, it->table->metadata_location);
    return true;
}

/* A file that cannot be read is of a commit that a crash cut short. */
static bool has_own_later_commit(const Case *it)
{
    g_autoptr(json_t) newest = iceberg_document_read(it->later->pdata[0], it->storage, NULL);
    return !newest || lineage_is_ours(newest, it->warehouse_dir);
}

/* A copy of a stopped server's database bears no sign of it, so every start takes a quick look. */
static bool reconcile(Store *store, const char *warehouse_dir, Storage *data_dirs,
                      const Table *table, bool is_in_use, GError **error)
{
    g_auto(Case) it = {warehouse_dir,     store, table, fence_storage_with_folder(table, data_dirs),
                       list_later(table), NULL};
    if (file_exists(table->metadata_location) &&
        !(it.later->len && (store_was_restored(store) || has_own_later_commit(&it))))
        return true;
    it.known = iceberg_metadata_load(table->metadata_location, it.storage, NULL);
    if (!it.known || !iceberg_reach_is_whole(it.known, it.storage))
        return mend(&it, is_in_use && store_was_restored(store), error);
    if (!has_own_later_commit(&it)) {
        log_warning("The table %s.%s reads as it was at %s. Another catalog has since written %s",
                    table->database, table->name, table->metadata_location,
                    (char *)it.later->pdata[0]);
        return true;
    }
    keep_unknown(&it);
    log_warning("The table %s.%s reads as it was at %s. The files of its %u later commits, up to "
                "%s, stay until ALTER TABLE ... EXECUTE remove_orphan_files",
                table->database, table->name, table->metadata_location, it.later->len,
                (char *)it.later->pdata[0]);
    return true;
}

static void report_unknown_folders(const char *warehouse_dir, const GPtrArray *tables)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < tables->len; i++)
        g_hash_table_add(known, ((Table *)tables->pdata[i])->location);
    g_autoptr(GPtrArray) entries = folder_list(warehouse_dir, NULL);
    for (guint i = 0; entries && i < entries->len; i++) {
        const char *folder = ((FolderEntry *)entries->pdata[i])->path;
        g_autofree char *inner = g_build_filename(folder, METADATA_FOLDER, NULL);
        if (!g_hash_table_contains(known, folder) && file_kind(inner) == FILE_FOLDER)
            log_warning("The restored catalog has no table for %s, whose files stay. Register it "
                        "with " HOW_TO_REGISTER ", or delete the folder",
                        folder);
    }
}

bool restore_reconcile(Store *store, const char *warehouse_dir, Storage *data_dirs, bool is_in_use,
                       GError **error)
{
    store_begin(store);
    g_autoptr(GPtrArray) tables = catalog_list_places(store);
    if (!store_end(store, error))
        return false;
    for (guint i = 0; i < tables->len; i++) {
        const Table *table = tables->pdata[i];
        if (table->metadata_location &&
            !reconcile(store, warehouse_dir, data_dirs, table, is_in_use, error))
            return false;
    }
    if (store_was_restored(store))
        report_unknown_folders(warehouse_dir, tables);
    return true;
}
