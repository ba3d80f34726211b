#include "server/statement/tables/register.h"

#include <string.h>

#include "base/error.h"
#include "catalog/survey.h"
#include "server/statement/tables/contents.h"
#include "server/statement/tables/draft.h"
#include "server/statement/tables/findings.h"
#include "server/statement/tables/replace.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "store/strays.h"
#include "table/iceberg/mirror.h"
#include "table/iceberg/versions.h"
#include "table/location.h"
#include "table/properties.h"

#define POINTER_PROPERTY "metadata_location"

static char *take_pointer(json_t *properties)
{
    char *pointer = NULL;
    const char *name = NULL;
    json_t *value = NULL;
    void *next = NULL;
    json_object_foreach_safe(properties, next, name, value)
    {
        if (g_ascii_strcasecmp(name, POINTER_PROPERTY) == 0) {
            g_free(pointer);
            pointer = g_strdup(json_string_value(value));
            json_object_del(properties, name);
        }
    }
    return pointer;
}

static bool check_own_folder(const char *folder, const Storage *storage, GError **error)
{
    const char *root = storage_root_in(storage, folder);
    return !root ||
           error_set(error, ERR_INVALID,
                     "An Iceberg table needs a folder of its own, and not all of %s", root);
}

static bool is_empty_folder(const char *path)
{
    g_autoptr(GPtrArray) entries = file_kind(path) == FILE_FOLDER ? folder_list(path, NULL) : NULL;
    return entries && !entries->len;
}

/* A CREATE that failed there has left empty folders. */
static bool is_vacant(const char *folder)
{
    g_autoptr(GPtrArray) entries = folder_list(folder, NULL);
    for (guint i = 0; entries && i < entries->len; i++)
        if (!is_empty_folder(((FolderEntry *)entries->pdata[i])->path))
            return false;
    return entries || !file_exists(folder);
}

/* Only its last step need not exist. */
static char *find_real(char *path, GError **error)
{
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/';)
        path[--length] = '\0';
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *real_parent = file_real_path(parent, NULL);
    if (!real_parent) {
        error_set(error, ERR_NOT_FOUND, "The folder %s does not exist", parent);
        return NULL;
    }
    char *real = file_real_path(path, NULL);
    return real ? real : g_build_filename(real_parent, name, NULL);
}

/* All that is in the folder goes with a table that is dropped. */
static bool place_new(Task *task, GError **error)
{
    Table *draft = draft_of(task);
    g_autofree char *given = g_steal_pointer(&draft->location);
    g_autofree char *path = location_check_new(given, task->data_dirs, error);
    if (!path ||
        !(draft->location = path_is_remote(path) ? path_tidy(path) : find_real(path, error)))
        return false;
    if (!is_vacant(draft->location)) {
        error_set(error, ERR_INVALID,
                  "%s holds no Iceberg table, and is not empty as the folder of a new one must be",
                  path);
        return error_hint(error, "To read the files that are there, use CREATE EXTERNAL TABLE.");
    }
    return check_own_folder(draft->location, task->data_dirs, error);
}

/* Metadata has absolute paths, so a copy of a table's folder would still read the original. */
static char *find_folder(const IcebergMetadata *metadata, const Storage *storage, GError **error)
{
    g_autofree char *folder = storage_resolve(storage, metadata->location, NULL);
    if (folder && path_lies_in(metadata->path, folder))
        return check_own_folder(folder, storage, error) ? g_steal_pointer(&folder) : NULL;
    error_set(error, ERR_INVALID, "%s belongs to a table at %s", metadata->path,
              metadata->location);
    error_hint(error,
               "An Iceberg table cannot be moved or copied, as its metadata has whole paths.");
    return NULL;
}

static bool has_partitioning(const IcebergMetadata *metadata, const Statement *statement)
{
    g_autoptr(GArray) found = contents_partitioning(metadata, statement->arena);
    bool same = found->len == statement->partition_fields->len;
    for (guint i = 0; same && i < found->len; i++) {
        PartitionClause a = g_array_index(found, PartitionClause, i);
        PartitionClause b = g_array_index(statement->partition_fields, PartitionClause, i);
        same = g_str_equal(a.transform, b.transform) && g_str_equal(a.column, b.column);
    }
    return same;
}

static bool refuse_difference(const Table *draft, const char *what, GError **error)
{
    error_set(error, ERR_INVALID, "%s holds an Iceberg table that differs in its %s",
              draft->location, what);
    return error_hint(error, "Register it with only its LOCATION, and then use ALTER TABLE.");
}

static bool adopt(const Task *task, const IcebergMetadata *metadata, GError **error)
{
    const Statement *statement = task->statement;
    Table *draft = draft_of(task);
    if (statement->query_offset || statement->other_name || statement->like_file)
        return error_set(error, ERR_EXISTS, "%s already holds an Iceberg table", draft->location);
    g_autoptr(GPtrArray) named = g_ptr_array_ref(draft->columns);
    if (statement->partition_fields->len && !has_partitioning(metadata, statement))
        return refuse_difference(draft, "partitioning", error);
    draft->managed = false;
    g_autoptr(json_t) given = json_copy(draft->properties);
    g_autoptr(json_t) asked = mirror_sort_properties(given, draft, error);
    g_autofree char *comment = g_steal_pointer(&draft->comment);
    if (!asked || !mirror_metadata(draft, metadata, error))
        return false;
    if (named->len && !mirror_has_columns(draft, named))
        return refuse_difference(draft, "columns", error);
    g_autoptr(GPtrArray) names = properties_sorted_names(asked);
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        const char *found = g_str_equal(name, "comment")
                                ? draft->comment
                                : properties_find_folded(draft->properties, name);
        if (g_strcmp0(found, json_text_of(asked, name)) != 0)
            return refuse_difference(draft, name, error);
    }
    if (comment && g_strcmp0(comment, draft->comment) != 0)
        return refuse_difference(draft, "comment", error);
    draft->metadata_location = g_strdup(metadata->path);
    return true;
}

static bool holds_table(const char *path)
{
    g_autofree char *folder = g_build_filename(path, METADATA_FOLDER, NULL);
    return file_kind(path) == FILE_REGULAR ||
           (file_kind(folder) == FILE_FOLDER && !is_vacant(folder));
}

bool register_examine(Task *task, GError **error)
{
    const Statement *statement = task->statement;
    Table *draft = draft_of(task);
    g_autofree char *pointer = take_pointer(draft->properties);
    if (!pointer && !draft->location)
        return true;
    g_autoptr(Storage) storage = storage_with(task->data_dirs, task->warehouse_dir);
    g_autofree char *path = location_check_new(pointer ? pointer : draft->location, storage, error);
    if (!path)
        return false;
    bool defines = draft->columns->len || statement->query_offset || statement->like_file;
    if (!pointer && defines && replace_keeps_folder(task, path)) {
        g_free(draft->location);
        draft->location = g_strdup(findings_of(task)->replaced->location);
        return true;
    }
    if (!pointer && defines && !holds_table(path))
        return place_new(task, error);

    g_autofree char *file = iceberg_metadata_find(path, storage, error);
    g_autoptr(IcebergMetadata) metadata = file ? iceberg_metadata_load(file, storage, error) : NULL;
    g_free(draft->location);
    draft->location = metadata ? find_folder(metadata, storage, error) : NULL;
    return draft->location && adopt(task, metadata, error);
}

/* Expiry or DROP of either would delete files that the other needs. */
bool register_check_alone(Store *store, const char *location, GError **error)
{
    g_autoptr(Table) other = catalog_find_iceberg_near(store, location);
    return !other ||
           error_set(error, ERR_EXISTS, "%s overlaps the folder of the Iceberg table %s.%s",
                     location, other->database, other->name);
}

bool register_check_not_doomed(Store *store, const char *location, GError **error)
{
    if (!strays_cover(store, location))
        return true;
    error_set(error, ERR_WRONG_STATE, "%s has the files of a dropped table, which are yet to go",
              location);
    return error_hint(error, "They go when the last query that was reading it has ended.");
}
