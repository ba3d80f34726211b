#include "table/layout.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/pace.h"
#include "storage/path.h"
#include "storage/remote/address.h"
#include "table/fence.h"

typedef struct {
    const Table *table;
    const Storage *data_dirs;
    GHashTable *added_folders; /* the locations of partitions that were added by statement */
    bool skips_misfits;
} Search;

Partition *layout_add(GPtrArray *partitions, const char *name, const char *location)
{
    pace_point();
    Partition *partition = g_new(Partition, 1);
    *partition = (Partition){.name = g_strdup(name),
                             .values = partition_name_values(name),
                             .location = g_strdup(location)};
    g_ptr_array_add(partitions, partition);
    return partition;
}

static void partition_free(void *data)
{
    pace_point();
    Partition *partition = data;
    g_free(partition->name);
    g_strfreev(partition->values);
    g_free(partition->location);
    g_clear_pointer(&partition->stored_as, table_free);
    file_list_clear(&partition->files);
    g_free(partition);
}

GPtrArray *layout_partitions_new(void)
{
    return g_ptr_array_new_with_free_func(partition_free);
}

static int compare_partitions(const void *a, const void *b)
{
    const Partition *left = *(Partition *const *)a;
    const Partition *right = *(Partition *const *)b;
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->location, right->location);
}

void layout_sort(GPtrArray *partitions)
{
    pace_sort(partitions, compare_partitions);
}

static bool names_key(const char *entry, const char *equals, const Column *key)
{
    g_autofree char *name = partition_unescape(entry, (size_t)(equals - entry));
    if (g_ascii_strcasecmp(name, key->name) == 0)
        return true;
    g_autofree char *folded = g_utf8_validate(name, -1, NULL) ? g_utf8_strdown(name, -1) : NULL;
    return g_strcmp0(folded, key->name) == 0;
}

/* Whether a statement dropped the partition or placed it. Adding month=1 does not hide month=01. */
static bool is_overruled(const Table *table, const char *name, const char *path)
{
    if (!json_object_get(table->partitions, name))
        return false;
    g_autofree char *usual = g_build_filename(table->location, name, NULL);
    return !json_text_is(table->partitions, name, usual) || g_str_equal(path, usual);
}

/* Adds the folder `entry` of `parent` to `found`, if it is a partition or leads to some. */
static bool add_folder(const Search *search, const Partition *parent, const char *entry,
                       GPtrArray *found, GError **error)
{
    guint level = g_strv_length(parent->values);
    const Column *key = partition_key(search->table, level);
    const char *equals = strchr(entry, '=');
    g_autofree char *path = g_build_filename(parent->location, entry, NULL);
    g_autofree char *tidy = g_hash_table_size(search->added_folders) ? path_tidy(path) : NULL;
    if (!equals || (tidy && g_hash_table_contains(search->added_folders, tidy)))
        return true;
    if (!names_key(entry, equals, key))
        return location_is_hidden(entry) || g_hash_table_size(search->added_folders) ||
               error_set(error, ERR_DATA,
                         "The folder %s does not fit PARTITIONED BY, which has the key %s there",
                         path, key->name);

    g_autofree char *text = partition_unescape(equals + 1, strlen(equals + 1));
    g_autofree char *value = partition_value(key, text, error);
    if (!value) {
        g_prefix_error(error, "The folder %s: ", path);
        return false;
    }
    g_autoptr(GString) name = g_string_new(parent->name);
    partition_name_append(name, key, value);
    if (!is_overruled(search->table, name->str, path))
        layout_add(found, name->str, path);
    return true;
}

/* A prefix in S3 goes with its last object. */
static bool is_emptied(const char *location, const GError *fault)
{
    return address_kind(location) == STORE_S3 && error_code(fault) == ERR_NOT_FOUND;
}

static GPtrArray *descend(const Search *search, const GPtrArray *parents, GError **error)
{
    g_autoptr(GPtrArray) found = layout_partitions_new();
    for (guint i = 0; i < parents->len; i++) {
        const Partition *parent = parents->pdata[i];
        g_autoptr(GError) fault = NULL;
        g_autoptr(Storage) storage =
            fence_storage(search->table, parent->location, search->data_dirs);
        g_autoptr(GPtrArray) entries = location_list_folders(parent->location, storage, &fault);
        fence_explain(search->table, parent->location, &fault);
        if (!entries && !is_emptied(parent->location, fault)) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return NULL;
        }
        for (guint j = 0; entries && j < entries->len; j++) {
            if (!pace_check(error))
                return NULL;
            if (search->skips_misfits)
                add_folder(search, parent, entries->pdata[j], found, NULL);
            else if (!add_folder(search, parent, entries->pdata[j], found, error))
                return NULL;
        }
    }
    return g_steal_pointer(&found);
}

bool layout_keep_chosen(GPtrArray *partitions, guint known_keys, PartitionChooser choose,
                        void *data, GError **error)
{
    if (!choose || !partitions->len)
        return true;
    g_autofree bool *wanted = g_new(bool, partitions->len);
    memset(wanted, true, partitions->len);
    if (!choose(data, partitions, known_keys, wanted, error))
        return false;
    for (guint i = partitions->len; i-- > 0;)
        if (!wanted[i])
            g_ptr_array_remove_index_fast(partitions, i);
    return true;
}

static GPtrArray *added_partitions(const Search *search)
{
    GPtrArray *added = layout_partitions_new();
    json_t *changes = search->table->partitions;
    for (void *at = json_object_iter(changes); at; at = json_object_iter_next(changes, at)) {
        const char *location = json_string_value(json_object_iter_value(at));
        if (!location)
            continue;
        layout_add(added, json_object_iter_key(at), location);
        g_hash_table_add(search->added_folders, path_tidy(location));
    }
    return added;
}

static GPtrArray *find(Search search, PartitionChooser choose, void *data, GError **error)
{
    const Table *table = search.table;
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    search.added_folders = folders;
    g_autoptr(GPtrArray) added = added_partitions(&search);
    g_autoptr(GPtrArray) found = layout_partitions_new();
    layout_add(found, "", table->location);
    for (guint known = 1; known <= table->partition_keys; known++) {
        g_autoptr(GPtrArray) parents = g_steal_pointer(&found);
        if (!(found = descend(&search, parents, error)))
            return NULL;
        if (known == table->partition_keys)
            g_ptr_array_extend_and_steal(found, g_steal_pointer(&added));
        if (!layout_keep_chosen(found, known, choose, data, error))
            return NULL;
    }
    layout_sort(found);
    return g_steal_pointer(&found);
}

GPtrArray *layout_find_partitions(const Table *table, const Storage *data_dirs,
                                  PartitionChooser choose, void *data, GError **error)
{
    return find((Search){.table = table, .data_dirs = data_dirs}, choose, data, error);
}

GPtrArray *layout_find_fitting(const Table *table, const Storage *data_dirs, GError **error)
{
    return find((Search){.table = table, .data_dirs = data_dirs, .skips_misfits = true}, NULL, NULL,
                error);
}

bool layout_list_files(const Table *table, GPtrArray *partitions, const Storage *data_dirs,
                       GError **error)
{
    for (guint i = 0; i < partitions->len; i++) {
        Partition *partition = partitions->pdata[i];
        g_autoptr(GError) fault = NULL;
        g_autoptr(Storage) storage = fence_storage(table, partition->location, data_dirs);
        if (location_list_files(partition->location, storage, &partition->files, &fault))
            continue;
        fence_explain(table, partition->location, &fault);
        bool not_made_yet = error_code(fault) == ERR_NOT_FOUND && !partition->files.directories &&
                            (table->catalog == CATALOG_METASTORE ||
                             json_text_of(table->partitions, partition->name));
        if (!not_made_yet &&
            (partition->files.directories || !is_emptied(partition->location, fault))) {
            g_propagate_error(error, g_steal_pointer(&fault));
            return false;
        }
    }
    return true;
}
