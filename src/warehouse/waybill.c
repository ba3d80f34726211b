#include "warehouse/waybill.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "storage/remote/work.h"

json_t *waybill_new(void)
{
    return json_pack("{s{} s[] s{}}", "made", "added", "replaced");
}

void waybill_need_folder(json_t *waybill, const char *folder, const Storage *data_dirs)
{
    json_t *made = json_object_get(waybill, "made");
    if (json_object_get(made, folder) || storage_root_in(data_dirs, folder) ||
        file_kind(folder) != FILE_MISSING)
        return;
    g_autofree char *parent = path_above(folder);
    waybill_need_folder(waybill, parent, data_dirs);
    json_object_set_new(made, folder, json_true());
}

void waybill_add(json_t *waybill, const char *staged, const char *path, const char *final)
{
    json_array_append_new(json_object_get(waybill, "added"),
                          json_pack("{ss ss ss*}", "staged", staged, "path", path, "final", final));
}

/* A folder changes as it is emptied. */
static char *stamp_of(const FileInfo *info)
{
    if (info->kind == FILE_FOLDER)
        return g_strdup_printf("%" PRIu64, info->id.inode);
    return g_strdup_printf(
        "%" PRIu64 " %" PRId64 " %" PRIu64 " %" PRId64 ".%ld", info->id.inode, info->bytes,
        info->version, info->version ? 0 : (int64_t)info->modified.tv_sec, info->modified.tv_nsec);
}

/* What is missing is no error. */
static bool look(const char *path, FileInfo *info, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return file_stat_link(path, info, &cause) || info->kind == FILE_MISSING ||
           error_set(error, ERR_STORAGE, "Cannot read %s: %s", path, cause->message);
}

/* A name need not be UTF-8, which JSON's must be. */
bool waybill_replace(json_t *waybill, const char *path, GError **error)
{
    FileInfo info;
    if (!look(path, &info, error))
        return false;
    g_autofree char *key = g_uri_escape_string(path, "/:=", TRUE);
    g_autofree char *stamp = stamp_of(&info);
    json_object_set_new(json_object_get(waybill, "replaced"), key, json_string(stamp));
    return true;
}

bool waybill_replaces_any(const json_t *waybill)
{
    return json_object_size(json_object_get(waybill, "replaced")) > 0;
}

bool waybill_save_list(const json_t *waybill, const char *list, GError **error)
{
    g_autoptr(GString) paths = g_string_new(NULL);
    json_t *replaced = json_object_get(waybill, "replaced");
    for (void *at = json_object_iter(replaced); at; at = json_object_iter_next(replaced, at)) {
        g_autofree char *path = g_uri_unescape_string(json_object_iter_key(at), NULL);
        g_string_append_c(g_string_append(paths, path), '\0');
    }
    return file_create(list, paths->str, paths->len, error);
}

/* A local file may be a while in the copying, and other engines pass over such a name. */
static char *hidden_path(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    return path_is_remote(path) ? g_strdup(path)
                                : g_strdup_printf("%.*s.%s", (int)(name - path), path, name);
}

static void note_parent(json_t *folders, const char *path)
{
    g_autofree char *parent = path_above(path);
    json_object_set_new(folders, parent, json_true());
}

static bool sync_folders(json_t *folders, GError **error)
{
    for (void *at = json_object_iter(folders); at; at = json_object_iter_next(folders, at)) {
        const char *folder = json_object_iter_key(at);
        if (!path_is_remote(folder) && file_exists(folder) && !file_sync(folder, error))
            return false;
    }
    return work_goes_on(error);
}

/* In S3, a folder that gets a file needs no mark of its own. */
static bool make_folders(const json_t *waybill, const json_t *filled, GError **error)
{
    json_t *made = json_object_get(waybill, "made");
    for (void *at = json_object_iter(made); at; at = json_object_iter_next(made, at)) {
        const char *folder = json_object_iter_key(at);
        bool needs_mark = path_is_remote(folder) && !json_object_get(filled, folder);
        if (!(needs_mark ? folder_ensure : folder_make)(folder, error))
            return false;
    }
    return true;
}

bool waybill_put(const json_t *waybill, GError **error)
{
    const json_t *added = json_object_get(waybill, "added");
    g_autoptr(json_t) folders = json_object();
    for (size_t i = 0; i < json_array_size(added); i++)
        note_parent(folders, json_text_of(json_array_get(added, i), "path"));
    bool is_put = make_folders(waybill, folders, error);
    for (size_t i = 0; is_put && i < json_array_size(added); i++) {
        const json_t *file = json_array_get(added, i);
        g_autofree char *hidden = hidden_path(json_text_of(file, "path"));
        is_put = file_put(json_text_of(file, "staged"), hidden, error);
    }
    for (size_t i = 0; is_put && i < json_array_size(added); i++) {
        const json_t *file = json_array_get(added, i);
        const char *path = json_text_of(file, "path");
        g_autofree char *hidden = hidden_path(path);
        is_put =
            path_is_remote(path) || json_text_of(file, "final") || file_put(hidden, path, error);
    }
    return is_put && sync_folders(folders, error);
}

/* Nothing is deleted through a link that has been put on the way since. */
static bool lies_where_it_did(const char *path)
{
    g_autofree char *parent = path_above(path);
    g_autofree char *real = path_is_remote(path) ? g_strdup(parent) : file_real_path(parent, NULL);
    return g_strcmp0(real, parent) == 0;
}

static bool remove_replaced(const char *path, const char *stamp, GError **error)
{
    FileInfo info;
    if (!look(path, &info, error))
        return false;
    g_autofree char *now = stamp_of(&info);
    return !g_str_equal(now, stamp) || !lies_where_it_did(path) ||
           folder_remove(path, NULL, NULL, error);
}

static bool complete(const json_t *waybill, json_t *folders, GError **error)
{
    json_t *replaced = json_object_get(waybill, "replaced");
    for (void *at = json_object_iter(replaced); at; at = json_object_iter_next(replaced, at)) {
        g_autofree char *path = g_uri_unescape_string(json_object_iter_key(at), NULL);
        note_parent(folders, path);
        if (!remove_replaced(path, json_string_value(json_object_iter_value(at)), error))
            return false;
    }
    const json_t *added = json_object_get(waybill, "added");
    for (size_t i = 0; i < json_array_size(added); i++) {
        const json_t *file = json_array_get(added, i);
        const char *final = json_text_of(file, "final");
        g_autofree char *hidden = hidden_path(json_text_of(file, "path"));
        if (!final || file_kind(hidden) == FILE_MISSING)
            continue;
        note_parent(folders, final);
        if (!file_put(hidden, final, error))
            return false;
    }
    return true;
}

static Fate spare_contents(const char *path, const FileInfo *info, void *made)
{
    return info->kind == FILE_FOLDER && json_object_get(made, path) ? FATE_GOES : FATE_STAYS_WHOLE;
}

static bool take_back(const json_t *waybill, json_t *folders, GError **error)
{
    const json_t *added = json_object_get(waybill, "added");
    for (size_t i = 0; i < json_array_size(added); i++) {
        const char *path = json_text_of(json_array_get(added, i), "path");
        g_autofree char *hidden = hidden_path(path);
        note_parent(folders, path);
        if (lies_where_it_did(path) &&
            (!file_remove(path, error) || (!path_is_remote(path) && !file_remove(hidden, error))))
            return false;
    }
    json_t *made = json_object_get(waybill, "made");
    for (void *at = json_object_iter(made); at; at = json_object_iter_next(made, at)) {
        const char *folder = json_object_iter_key(at);
        if (lies_where_it_did(folder) && !folder_remove(folder, spare_contents, made, error))
            return false;
    }
    return true;
}

bool waybill_settle(const json_t *waybill, bool has_landed, GError **error)
{
    g_autoptr(json_t) folders = json_object();
    return (has_landed ? complete : take_back)(waybill, folders, error) &&
           sync_folders(folders, error);
}
