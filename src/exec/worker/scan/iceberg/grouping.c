#include "exec/worker/scan/iceberg/grouping.h"

#include "base/error.h"
#include "exec/worker/scan/iceberg/facts.h"
#include "exec/worker/scan/stored/wanted.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "table/iceberg/mapping.h"

#define FILES_WORTH_A_LISTING 20

/* A partition's value comes before a column that is found only by its name. */
static GArray *columns_for(const Reading *reading, const IcebergSpec *spec, const json_t *mapping)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(Wanted));
    for (guint i = 0; i < reading->columns->len; i++) {
        const Column *column = reading->columns->pdata[i];
        const IcebergField *field = reading->schema->fields->pdata[i];
        Wanted wanted = {column->name, column->type, field,
                         facts_identity_place(spec, field->id) < 0 ? mapping : NULL};
        g_array_append_val(columns, wanted);
    }
    return columns;
}

/* A file with ids may share no column with its table, as all of its own may have been dropped. */
static bool check_names(const IcebergFile *entry, const StoredField *root, const json_t *mapping,
                        GError **error)
{
    for (guint i = 0; i < root->children->len; i++) {
        const StoredField *stored = stored_child(root, i);
        if (stored->id >= 0 || wanted_is_mapped(mapping, stored->name))
            return true;
    }
    return error_set(error, ERR_DATA, "%s has no field ids, and %s " ICEBERG_NAME_MAPPING,
                     entry->path,
                     json_is_array(mapping) ? "none of its columns is in its table's"
                                            : "its table has no valid");
}

/* Some versions of Hive number a migrated table's mapping in another order than its schema. */
static bool check_mapping(const Reading *reading, const json_t *mapping, GError **error)
{
    const IcebergField *field = iceberg_mapping_misplaced(mapping, reading->schema);
    if (!field)
        return true;
    g_autofree char *path = iceberg_schema_path(reading->schema, field->id);
    error_set(error, ERR_DATA,
              "The table's " ICEBERG_NAME_MAPPING
              " gives the id %d to another field than its schema, where that is %s",
              field->id, path);
    return error_hint(error, "Set the property to a mapping with the schema's ids.");
}

/* One listing of a remote folder tells what a request for each of its files would. */
static void list_crowded_folders(const Reading *reading, const GPtrArray *files)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *location = ((IcebergFile *)files->pdata[i])->path;
        if (!path_is_remote(location))
            continue;
        char *folder = path_above(location);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, folder)) + 1;
        g_autofree char *real =
            count == FILES_WORTH_A_LISTING ? storage_resolve(reading->storage, folder, NULL) : NULL;
        g_autoptr(GPtrArray) entries = real ? folder_list(real, NULL) : NULL;
        g_hash_table_replace(counts, folder, GUINT_TO_POINTER(count));
    }
}

bool grouping_add_files(const Reading *reading, const GPtrArray *files, GHashTable *deleted,
                        FileGroups *groups, GError **error)
{
    g_autoptr(IcebergMappings) mappings = iceberg_mappings_new(reading->metadata);
    g_autoptr(GHashTable) columns =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    const json_t *checked = NULL;
    list_crowded_folders(reading, files);
    for (guint i = 0; i < files->len; i++) {
        IcebergFile *entry = files->pdata[i];
        const json_t *mapping = iceberg_mappings_find(mappings, entry);
        StoredFile file;
        g_autofree char *path = reading_open(reading, entry, &file, error);
        if (!path || !check_names(entry, file.root, mapping, error))
            return false;
        if (mapping != checked && stored_child(file.root, 0)->id < 0) {
            if (!check_mapping(reading, mapping, error))
                return false;
            checked = mapping;
        }
        const IcebergSpec *spec = iceberg_metadata_spec(reading->metadata, entry->spec_id);
        g_autofree char *key = g_strdup_printf("%d %p", entry->spec_id, (void *)mapping);
        if (!g_hash_table_contains(columns, key))
            g_hash_table_insert(columns, g_strdup(key), columns_for(reading, spec, mapping));
        FileGroup *group = groups_find(groups, &file, g_hash_table_lookup(columns, key),
                                       g_hash_table_contains(deleted, entry), error);
        if (!group)
            return false;
        group_add(group, path, file.rows, entry);
    }
    return true;
}
