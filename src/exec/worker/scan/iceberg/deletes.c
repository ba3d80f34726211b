#include "exec/worker/scan/iceberg/deletes.h"

#include <inttypes.h>

#include "base/error.h"
#include "exec/worker/scan/iceberg/chunks.h"
#include "exec/worker/scan/iceberg/facts.h"
#include "exec/worker/scan/scanners.h"
#include "exec/worker/scan/stored/groups.h"
#include "exec/worker/scan/stored/wanted.h"
#include "exec/worker/udf/functions.h"

typedef struct {
    const GPtrArray *deletes; /* those being read */
    GHashTable *by_path;      /* to a GPtrArray of data files, as one may have been added twice */
    GHashTable *deleted;
} Loader;

static bool mark(Loader *loader, IcebergFile *file, const IcebergFile *deletes, int64_t position,
                 GError **error)
{
    if (file->sequence_number > deletes->sequence_number)
        return true;
    if (position >= file->rows)
        return error_set(error, ERR_DATA,
                         "%s deletes row %" PRId64 " of %s, which has only %" PRId64, deletes->path,
                         position, file->path, file->rows);
    DeletedRows *deleted = g_hash_table_lookup(loader->deleted, file);
    if (!deleted) {
        /* Pages that stay zero take no memory. */
        deleted = g_try_malloc0(sizeof *deleted + ((size_t)file->rows / 64 + 1) * sizeof(uint64_t));
        if (!deleted)
            return error_set(error, ERR_LIMIT, "%s claims too many rows to apply deletes to",
                             file->path);
        deleted->rows = file->rows;
        g_hash_table_insert(loader->deleted, file, deleted);
    }
    deleted->bits[position / 64] |= (uint64_t)1 << position % 64;
    return true;
}

static bool same_text(UdfText a, UdfText b)
{
    return a.at && b.at ? udf_text_is(a, b.at, b.length) : a.at == b.at;
}

/* The columns are the delete file's index, the position, and the path if that was read. */
static bool mark_chunk(void *data, const UdfColumn *columns, idx_t rows, GError **error)
{
    Loader *loader = data;
    int64_t previous = -1;
    UdfText previous_path = {0};
    const GPtrArray *targets = NULL;
    for (idx_t row = 0; row < rows; row++) {
        int64_t index = chunk_integer(columns[0], row);
        const IcebergFile *deletes = loader->deletes->pdata[index];
        int64_t position = chunk_integer(columns[1], row);
        UdfText path = columns[2].vector ? chunk_text(columns[2], row) : (UdfText){0};
        if (position < 0 || (columns[2].vector && !path.at))
            return error_set(error, ERR_DATA, "%s has a delete without a file or a position",
                             deletes->path);
        if (index != previous || !same_text(path, previous_path)) {
            g_autofree char *key =
                path.at ? g_strndup(path.at, path.length) : iceberg_plan_only_target(deletes);
            targets = g_hash_table_lookup(loader->by_path, key);
            previous = index;
            previous_path = path;
        }
        for (guint i = 0; targets && i < targets->len; i++)
            if (!mark(loader, targets->pdata[i], deletes, position, error))
                return false;
    }
    return true;
}

static GHashTable *index_by_path(const GPtrArray *files)
{
    GHashTable *index =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < files->len; i++) {
        IcebergFile *file = files->pdata[i];
        if (!g_hash_table_contains(index, file->path))
            g_hash_table_insert(index, file->path, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(index, file->path), file);
    }
    return index;
}

static const char *value_of(const FileGroup *group, guint column)
{
    const char *value = group->projection->values->pdata[column];
    return value ? value : "NULL";
}

static bool load_group(const Reading *reading, const FileGroup *group, Loader loader,
                       GError **error)
{
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(GString) sql = g_string_new(NULL);
    g_string_printf(sql, "SELECT scan.file_index::BIGINT, CAST(%s AS BIGINT)", value_of(group, 0));
    if (group->projection->values->len > 1)
        g_string_append_printf(sql, ", CAST(%s AS VARCHAR)", value_of(group, 1));
    group->first.format->append_scan(sql, group, none, none);
    loader.deletes = group->owners;
    if (chunks_visit(reading->duck, sql->str, mark_chunk, &loader, error))
        return true;
    scanners_explain(error);
    return false;
}

static bool load(const Reading *reading, Loader loader, bool with_paths, GError **error)
{
    const Wanted wanted[] = {{.name = "pos", .type.kind = TYPE_BIGINT},
                             {.name = "file_path", .type.kind = TYPE_STRING}};
    g_autoptr(GArray) columns = g_array_new(FALSE, FALSE, sizeof(Wanted));
    g_array_append_vals(columns, wanted, with_paths ? 2 : 1);
    g_auto(FileGroups) groups = groups_new(&reading->options, loader.deletes->len);
    for (guint i = 0; i < loader.deletes->len; i++) {
        IcebergFile *entry = loader.deletes->pdata[i];
        StoredFile file;
        g_autofree char *path = reading_open(reading, entry, &file, error);
        FileGroup *group = path ? groups_find(&groups, &file, columns, false, error) : NULL;
        if (!group)
            return false;
        group_add(group, path, file.rows, entry);
    }
    for (guint i = 0; i < groups.groups->len; i++)
        if (!load_group(reading, groups.groups->pdata[i], loader, error))
            return false;
    return true;
}

/* The paths are most of the work of reading a delete file, and its bounds often give them away. */
GHashTable *deletes_load(const Reading *reading, const IcebergPlan *plan, GError **error)
{
    g_autoptr(GHashTable) deleted = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!plan->deletes->len)
        return g_steal_pointer(&deleted);
    g_autoptr(GPtrArray) for_one_file = g_ptr_array_new();
    g_autoptr(GPtrArray) for_many = g_ptr_array_new();
    for (guint i = 0; i < plan->deletes->len; i++) {
        g_autofree char *target = iceberg_plan_only_target(plan->deletes->pdata[i]);
        g_ptr_array_add(target ? for_one_file : for_many, plan->deletes->pdata[i]);
    }
    g_autoptr(GHashTable) by_path = index_by_path(plan->data);
    return load(reading, (Loader){for_one_file, by_path, deleted}, false, error) &&
                   load(reading, (Loader){for_many, by_path, deleted}, true, error)
               ? g_steal_pointer(&deleted)
               : NULL;
}
