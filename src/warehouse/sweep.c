#include "warehouse/sweep.h"

#include <string.h>

#include "base/log.h"
#include "catalog/survey.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "storage/remote/work.h"
#include "table/iceberg/document.h"
#include "table/iceberg/versions.h"
#include "warehouse/claims.h"
#include "warehouse/lineage.h"

/* An executor that has just been killed may still add a file. */
#define REMOVAL_ATTEMPTS 3

Sweep sweep_of(GPtrArray *strays, const char *warehouse_dir, Storage *data_dirs)
{
    return (Sweep){strays, NULL, storage_ref(data_dirs), warehouse_dir,
                   g_ptr_array_new_with_free_func(g_free)};
}

void sweep_clear(Sweep *sweep)
{
    g_clear_pointer(&sweep->strays, g_ptr_array_unref);
    g_clear_pointer(&sweep->tables, g_ptr_array_unref);
    g_clear_pointer(&sweep->data_dirs, storage_unref);
    g_clear_pointer(&sweep->notices, g_ptr_array_unref);
}

/* Its errors name the folder. */
static GPtrArray *list_folder(const char *folder, GError **error)
{
    GPtrArray *entries = folder_list(folder, error);
    if (!entries)
        g_prefix_error(error, "Error opening directory “%s”: ", folder);
    return entries;
}

bool sweep_add_staged(Sweep *sweep, const char *staging, GError **error)
{
    g_autoptr(GPtrArray) entries = list_folder(staging, error);
    for (guint i = 0; entries && i < entries->len; i++)
        strays_append(sweep->strays, ((FolderEntry *)entries->pdata[i])->path, "", NULL);
    return entries != NULL;
}

/* The files of a commit that never landed were never any table's, and always go. */
static bool was_committed(const Stray *stray)
{
    return stray->table != NULL;
}

/* Most commits free one, which is not worth a search of every other table. */
static bool is_old_metadata(const Stray *stray)
{
    return iceberg_version_of(stray->path) >= 0;
}

/* Without `storage`, anywhere. */
static bool has_committed(const Sweep *sweep, bool with_old_metadata, const Storage *storage)
{
    for (guint i = 0; i < sweep->strays->len; i++) {
        const Stray *stray = sweep->strays->pdata[i];
        if (was_committed(stray) && (with_old_metadata || !is_old_metadata(stray)) &&
            (!storage || storage_holds(storage, stray->path)))
            return true;
    }
    return false;
}

bool sweep_needs_tables(const Sweep *sweep)
{
    return has_committed(sweep, false, NULL) || has_committed(sweep, true, sweep->data_dirs);
}

bool sweep_list_tables(void *sweep, Store *store, GError **error G_GNUC_UNUSED)
{
    ((Sweep *)sweep)->tables = catalog_list_places(store);
    return true;
}

static bool has_freed_files(const Sweep *sweep, const Table *table)
{
    for (guint i = 0; table->metadata_location && i < sweep->strays->len; i++) {
        const Stray *stray = sweep->strays->pdata[i];
        if (was_committed(stray) && path_lies_in(stray->path, table->location) &&
            !g_str_equal(stray->path, table->location))
            return true;
    }
    return false;
}

static Claims *gather_claims(const Sweep *sweep)
{
    Claims *claims = claims_new(sweep->data_dirs);
    /* A table can read nothing outside its own folder and the data_dirs. */
    bool searches = has_committed(sweep, false, sweep->data_dirs);
    for (guint i = 0; sweep->tables && i < sweep->tables->len; i++) {
        const Table *table = sweep->tables->pdata[i];
        if (has_freed_files(sweep, table)) {
            /* While they waited, it may have been registered again at an earlier commit. */
            if (!table->managed && has_committed(sweep, false, NULL))
                claims_add_named_files(claims, table);
            continue;
        }
        claims_add_places(claims, table);
        if (searches)
            claims_add_references(claims, table);
    }
    return claims;
}

/* For the folder of a dropped table. Without its pointer, any other catalog's commit counts. */
static bool has_unknown_commits(const Sweep *sweep, const Stray *stray)
{
    if (file_kind(stray->path) != FILE_FOLDER)
        return false;
    if (lineage_has_unknown(stray->path))
        return true;
    g_autoptr(Storage) storage = storage_with(NULL, stray->path);
    const char *pointer = stray->pointer ? stray->pointer : "";
    g_autoptr(json_t) document = iceberg_document_read(pointer, storage, NULL);
    g_autofree char *foreign =
        lineage_find_foreign(stray->path, pointer, document, sweep->warehouse_dir, true);
    return foreign != NULL;
}

/* Takes `line`. True if it is new. */
static bool notify(Sweep *sweep, char *line)
{
    bool is_new = !g_ptr_array_find_with_equal_func(sweep->notices, line, g_str_equal, NULL);
    if (is_new)
        g_ptr_array_add(sweep->notices, line);
    else
        g_free(line);
    return is_new;
}

static bool is_real(const char *path)
{
    g_autofree char *real = file_real_path(path, NULL);
    return real && g_str_equal(real, path);
}

static bool remove_tree(const char *path, const Claims *claims, const char **owner, GError **error)
{
    g_autofree char *parent = path_above(path);
    if (!is_real(parent))
        return true;
    for (int attempt = 1; attempt < REMOVAL_ATTEMPTS; attempt++)
        if (claims_remove_rest(claims, path, owner, NULL))
            return true;
    return claims_remove_rest(claims, path, owner, error);
}

static bool remove_tagged(const Stray *stray, const char *part, GError **error)
{
    g_autofree char *folder = g_build_filename(stray->path, part, NULL);
    if (!is_real(folder))
        return true;
    g_autoptr(GPtrArray) entries = list_folder(folder, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (strstr(entry->name, stray->tag) && !file_remove(entry->path, error))
            return false;
    }
    return entries != NULL;
}

bool sweep_uncommitted(const Stray *stray, GError **error)
{
    if (!*stray->tag)
        return folder_abandon_puts(stray->path, error) &&
               remove_tree(stray->path, NULL, NULL, error);
    return remove_tagged(stray, DATA_FOLDER, error) && remove_tagged(stray, METADATA_FOLDER, error);
}

static bool sweep_one(Sweep *sweep, const Claims *claims, const Stray *stray, GError **error)
{
    if (!was_committed(stray))
        return sweep_uncommitted(stray, error);
    /* Some claims may be lacking. */
    if (!work_goes_on(error))
        return false;
    if (has_unknown_commits(sweep, stray)) {
        char *line = g_strdup_printf(
            "The files in %s stay: it has commits that the dropped table did not know",
            stray->path);
        log_warning("%s", line);
        notify(sweep, line);
        return true;
    }
    const char *owner = NULL;
    bool removed = remove_tree(stray->path, claims, &owner, error);
    if (owner && notify(sweep, g_strdup_printf(SPARED_NOTICE, stray->table)))
        log_info(SPARED_LOG_LINE, stray->table, owner);
    return removed;
}

static Fate spare_files(const char *path G_GNUC_UNUSED, const FileInfo *info,
                        void *data G_GNUC_UNUSED)
{
    return info->kind == FILE_FOLDER ? FATE_GOES : FATE_STAYS_WHOLE;
}

/* Other engines name a folder after each partition, whose values must not outlast its rows. */
static void remove_empty_partitions(const Sweep *sweep)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sweep->strays->len; i++) {
        const Stray *stray = sweep->strays->pdata[i];
        if (!was_committed(stray) || path_is_remote(stray->path))
            continue;
        g_autofree char *data = g_build_filename(stray->table, DATA_FOLDER, NULL);
        if (!path_lies_in(stray->path, data) || !g_hash_table_add(seen, stray->table) ||
            !is_real(data) || !iceberg_is_table_folder(stray->table))
            continue;
        g_autoptr(GPtrArray) entries = folder_list(data, NULL);
        for (guint j = 0; entries && j < entries->len; j++) {
            const FolderEntry *entry = entries->pdata[j];
            if (entry->kind == FILE_FOLDER && strchr(entry->name, '='))
                folder_remove(entry->path, spare_files, NULL, NULL);
        }
    }
}

void sweep_run(Sweep *sweep)
{
    g_autoptr(Claims) claims = gather_claims(sweep);
    g_clear_pointer(&sweep->tables, g_ptr_array_unref);
    for (guint i = sweep->strays->len; i-- > 0;) {
        g_autoptr(GError) error = NULL;
        const Stray *stray = sweep->strays->pdata[i];
        /* To a store that has failed, everything seems to be gone. */
        if (sweep_one(sweep, claims, stray, &error) &&
            (!path_is_remote(stray->path) || work_goes_on(&error)))
            continue;
        log_warning("A file that no table needs is left: %s", error->message);
        if (was_committed(stray))
            notify(sweep, g_strdup_printf("Files in %s could not be deleted; the log has the cause",
                                          stray->table));
        g_ptr_array_remove_index_fast(sweep->strays, i);
    }
    remove_empty_partitions(sweep);
}

void sweep_strike_out(const Sweep *sweep, Store *store)
{
    store_begin(store);
    for (guint i = 0; i < sweep->strays->len; i++)
        strays_forget(store, sweep->strays->pdata[i]);
    store_end(store, NULL);
}
