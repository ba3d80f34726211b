#include "server/statement/tables/overlap.h"

#include "base/error.h"
#include "base/pace.h"
#include "storage/path.h"
#include "table/location.h"

static bool clears_folders(const Task *task, guint index)
{
    const WriteSpec *spec = task->analysis->writes->pdata[index];
    return spec->kind == WRITE_OVERWRITE && spec->table->format != FORMAT_ICEBERG;
}

static bool refuse(const char *folder, GError **error)
{
    return error_set(error, ERR_INVALID,
                     "The files in %s would be overwritten twice. Nothing was written", folder);
}

static bool add_folders(const Task *task, guint index, GHashTable *folders, GError **error)
{
    const WriteSpec *spec = task->analysis->writes->pdata[index];
    json_t *staged = ((TableChange *)task->reply->changes->pdata[index])->staged;
    g_autofree char *top = location_find_folder(spec->table->location, task->data_dirs, error);
    for (void *at = json_object_iter(staged); top && at; at = json_object_iter_next(staged, at)) {
        pace_point();
        g_autofree char *folder = g_build_filename(top, json_object_iter_key(at), NULL);
        if (!g_hash_table_add(folders, g_strdup(folder)))
            return refuse(folder, error);
    }
    return top != NULL;
}

static bool lies_in_another(GHashTable *folders, const char *folder)
{
    g_autofree char *above = path_above(folder);
    return !g_str_equal(above, folder) &&
           (g_hash_table_contains(folders, above) || lies_in_another(folders, above));
}

static bool check(Task *task, GError **error)
{
    g_autoptr(GHashTable) folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < task->analysis->writes->len; i++)
        if (clears_folders(task, i) && !add_folders(task, i, folders, error))
            return false;
    GHashTableIter each;
    g_hash_table_iter_init(&each, folders);
    for (void *folder; g_hash_table_iter_next(&each, &folder, NULL); pace_point())
        if (lies_in_another(folders, folder))
            return refuse(folder, error);
    return true;
}

static const Stage *check_if_several(const Task *task)
{
    static const Stage stages[] = {{.on_thread = check}, {0}};
    guint count = 0;
    for (guint i = 0; i < task->analysis->writes->len; i++)
        count += clears_folders(task, i);
    return count > 1 ? stages : NULL;
}

const Stage overlap_check[] = {{.choose = check_if_several}, {0}};
