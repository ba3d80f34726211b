#include "exec/worker/scan/stored/groups.h"

#define MAX_CHAIN 64

static void group_free(void *data)
{
    FileGroup *group = data;
    projection_free(group->projection);
    g_ptr_array_unref(group->paths);
    g_ptr_array_unref(group->owners);
    g_free(group);
}

FileGroups groups_new(const ReadOptions *options, guint file_count)
{
    return (FileGroups){options, file_count == 1, g_ptr_array_new_with_free_func(group_free),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
}

void groups_clear(FileGroups *groups)
{
    g_clear_pointer(&groups->groups, g_ptr_array_unref);
    g_clear_pointer(&groups->by_layout, g_hash_table_unref);
    g_clear_pointer(&groups->by_sql, g_hash_table_unref);
}

/* Takes the projection. Files that differ only in what the table does not read share a group. */
static FileGroup *group_for(FileGroups *groups, const StoredFile *file, Projection *projection,
                            bool is_apart)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s %d %d %s", file->format->name, is_apart, projection->shares_a_column,
                    projection->options);
    for (guint i = 0; i < projection->values->len; i++) {
        const char *value = projection->values->pdata[i];
        g_string_append_printf(key, ",%s", value ? value : "");
    }
    FileGroup *group = g_hash_table_lookup(groups->by_sql, key->str);
    if (group) {
        projection_free(projection);
        return group;
    }
    group = g_new(FileGroup, 1);
    *group = (FileGroup){*file,
                         groups->options,
                         projection,
                         is_apart,
                         g_ptr_array_new_with_free_func(g_free),
                         g_ptr_array_new(),
                         0};
    g_ptr_array_add(groups->groups, group);
    g_hash_table_insert(groups->by_sql, g_strdup(key->str), group);
    return group;
}

FileGroup *groups_find(FileGroups *groups, const StoredFile *file, const GArray *columns,
                       bool is_apart, GError **error)
{
    g_autofree char *key =
        g_strdup_printf("%p %p %d", (void *)file->root, (void *)columns, is_apart);
    FileGroup *group = g_hash_table_lookup(groups->by_layout, key);
    if (group)
        return group;
    Projection *projection =
        file->format->project(file, columns, groups->options, groups->is_lone, error);
    if (!projection)
        return NULL;
    group = group_for(groups, file, projection, is_apart);
    g_hash_table_insert(groups->by_layout, g_steal_pointer(&key), group);
    return group;
}

void group_add(FileGroup *group, const char *path, int64_t rows, void *owner)
{
    g_ptr_array_add(group->paths, g_strdup(path));
    g_ptr_array_add(group->owners, owner);
    group->rows += MIN(rows, UINT32_MAX);
}

/* One chain streams on many threads. Halving keeps a long one within the engine's limit on depth.
 */
static void append_union(GString *sql, void *const *groups, guint count, GroupWriter *write,
                         void *data)
{
    if (count <= MAX_CHAIN) {
        for (guint i = 0; i < count; i++)
            write(g_string_append(sql, i ? " UNION ALL " : ""), groups[i], data);
        return;
    }
    append_union(g_string_append_c(sql, '('), groups, count / 2, write, data);
    append_union(g_string_append(sql, ") UNION ALL ("), groups + count / 2, count - count / 2,
                 write, data);
    g_string_append_c(sql, ')');
}

char *groups_unite(const FileGroups *groups, GroupWriter *write, void *data)
{
    GString *sql = g_string_new(NULL);
    append_union(sql, groups->groups->pdata, groups->groups->len, write, data);
    return g_string_free(sql, FALSE);
}
