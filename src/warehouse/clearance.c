#include "warehouse/clearance.h"

#include "base/error.h"
#include "base/log.h"
#include "metastore/places.h"
#include "storage/path.h"
#include "table/iceberg/versions.h"
#include "table/location.h"
#include "table/write_spec.h"
#include "warehouse/claims.h"

#define FOREIGN_TABLE "an Iceberg table"

struct Clearance {
    const Table *target;
    GPtrArray *tables;
    guint own_tables; /* those of the metastore follow */
    const Storage *data_dirs;
    const char *warehouse_dir;
    Claims *claims;
    bool has_references;
    bool has_partitions;  /* of the metastore */
    GHashTable *examined; /* folders that are no Iceberg table's */
};

Clearance *clearance_new(const Table *target, GPtrArray *tables, const Storage *data_dirs,
                         const char *warehouse_dir)
{
    Clearance clearance = {.target = target,
                           .tables = tables,
                           .own_tables = tables->len,
                           .data_dirs = data_dirs,
                           .warehouse_dir = warehouse_dir,
                           .claims = claims_new(data_dirs),
                           .examined =
                               g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return g_memdup2(&clearance, sizeof clearance);
}

void clearance_free(Clearance *clearance)
{
    claims_free(clearance->claims);
    g_hash_table_unref(clearance->examined);
    g_free(clearance);
}

/* Who may write a directory may see every table. Others learn the name from an administrator. */
static bool refuse(const Clearance *clearance, const char *folder, const char *owner,
                   GError **error)
{
    bool is_directory = table_is_directory(clearance->target);
    if (!is_directory)
        log_info("%s is not written, as %s has files there", folder, owner);
    return error_set(error, ERR_DENIED,
                     "Cannot write to %s: it is, holds or lies in a place where %s has its files",
                     folder, is_directory ? owner : "another table");
}

static bool lies_in_iceberg(Clearance *clearance, const char *folder)
{
    if (!storage_holds(clearance->data_dirs, folder) ||
        !g_hash_table_add(clearance->examined, g_strdup(folder)))
        return false;
    g_autofree char *parent = path_above(folder);
    return iceberg_is_table_folder(folder) || lies_in_iceberg(clearance, parent);
}

static bool holds_iceberg(const FolderEntry *entry)
{
    if (entry->kind != FILE_FOLDER)
        return false;
    g_autoptr(GPtrArray) entries = folder_list(entry->path, NULL);
    for (guint i = 0; entries && i < entries->len; i++)
        if (holds_iceberg(entries->pdata[i]))
            return true;
    return iceberg_is_table_folder(entry->path);
}

/* A place that is not there yet cannot be claimed. */
static bool is_near(const char *location, const char *folder)
{
    if (!location || *location != '/')
        return false;
    g_autofree char *real = location_real_place(location);
    return path_lies_in(real, folder) || path_lies_in(folder, real);
}

static bool has_place_near(const Table *table, const char *folder)
{
    json_t *partitions = table->partitions;
    for (void *at = json_object_iter(partitions); at; at = json_object_iter_next(partitions, at))
        if (is_near(json_string_value(json_object_iter_value(at)), folder))
            return true;
    return is_near(table->location, folder);
}

static bool check_directory(Clearance *clearance, const char *folder, GError **error)
{
    for (guint i = 0; i < clearance->tables->len; i++) {
        const Table *table = clearance->tables->pdata[i];
        claims_add_places(clearance->claims, table);
        g_autofree char *name = table_label(table);
        if (has_place_near(table, folder))
            return refuse(clearance, folder, name, error);
    }
    const char *owner = claims_owner_near(clearance->claims, folder);
    return !owner || refuse(clearance, folder, owner, error);
}

bool clearance_check_folder(Clearance *clearance, const char *folder, bool replaces, GError **error)
{
    const char *warehouse = clearance->warehouse_dir;
    if (replaces && storage_root_in(clearance->data_dirs, folder))
        return error_set(error, ERR_DENIED,
                         "Cannot clear %s: it is or holds one of the server's data_dirs", folder);
    if (path_lies_in(folder, warehouse) || (replaces && path_lies_in(warehouse, folder)))
        return error_set(error, ERR_DENIED,
                         "Cannot write to %s: it is, holds or lies in the warehouse", folder);
    if (table_is_directory(clearance->target) && !check_directory(clearance, folder, error))
        return false;
    return !lies_in_iceberg(clearance, folder) || refuse(clearance, folder, FOREIGN_TABLE, error);
}

static bool is_target(const Clearance *clearance, const Table *table)
{
    return table->catalog == clearance->target->catalog && table->id == clearance->target->id;
}

static void claim_references(Clearance *clearance)
{
    for (guint i = 0; !clearance->has_references && i < clearance->own_tables; i++) {
        const Table *table = clearance->tables->pdata[i];
        claims_add_places(clearance->claims, table);
        if (!is_target(clearance, table))
            claims_add_references(clearance->claims, table);
    }
    clearance->has_references = true;
}

static bool claim_for_metastore(Clearance *clearance, bool with_partitions, GError **error)
{
    if (clearance->has_partitions)
        return true;
    clearance->has_partitions = with_partitions;
    if (!metastore_list_places(clearance->tables, with_partitions, error))
        return false;
    for (guint i = clearance->own_tables; i < clearance->tables->len; i++)
        claims_add_places(clearance->claims, clearance->tables->pdata[i]);
    return true;
}

/* It takes long to ask the metastore for all its places, and one in a table's folder is a folder.
 */
bool clearance_check_entries(Clearance *clearance, const char *folder, const GPtrArray *entries,
                             GError **error)
{
    bool is_directory = table_is_directory(clearance->target);
    bool has_folders = false;
    for (guint i = 0; i < entries->len; i++)
        has_folders |= ((FolderEntry *)entries->pdata[i])->kind != FILE_REGULAR;
    if (entries->len)
        claim_references(clearance);
    if ((is_directory || has_folders) && !claim_for_metastore(clearance, entries->len > 0, error))
        return false;
    if (is_directory && !check_directory(clearance, folder, error))
        return false;
    for (guint i = 0; i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        const char *owner = claims_owner_at(clearance->claims, entry->path);
        if (owner || holds_iceberg(entry))
            return refuse(clearance, folder, owner ? owner : FOREIGN_TABLE, error);
    }
    return true;
}
