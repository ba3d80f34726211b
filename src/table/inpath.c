#include "table/inpath.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "storage/folder.h"
#include "storage/path.h"
#include "table/location.h"

#define WILDCARDS "*?[\\"
#define MAX_ALTERNATIVES 1000

typedef struct {
    const Storage *data_dirs;
    bool refuses_links;
    GHashTable *found;
    guint alternatives;
} Search;

static bool is_empty_file(const char *path)
{
    FileInfo info;
    return file_stat_link(path, &info, NULL) && info.kind == FILE_REGULAR && !info.bytes;
}

/* A table's listing skips them, but to load one is no mistake. */
static bool add_empty_files(Search *search, const char *real, GError **error)
{
    if (file_kind(real) != FILE_FOLDER) {
        if (is_empty_file(real))
            g_hash_table_add(search->found, g_strdup(real));
        return true;
    }
    g_autoptr(GPtrArray) entries = location_list_entries(real, search->data_dirs, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if (!location_is_hidden(entry->name) && g_utf8_validate(entry->path, -1, NULL) &&
            !g_hash_table_contains(search->found, entry->path) && is_empty_file(entry->path))
            g_hash_table_add(search->found, g_strdup(entry->path));
    }
    return entries != NULL;
}

static bool refuse_link(const char *path, const char *target, GError **error)
{
    error_set(error, ERR_UNSUPPORTED, "Cannot move %s, to which a link at %s leads", target, path);
    return error_hint(error, "LOAD DATA LOCAL leaves the files where they are.");
}

static bool add_match(Search *search, const char *path, GError **error)
{
    g_auto(FileList) files = {0};
    g_autofree char *real = location_list_files(path, search->data_dirs, &files, error)
                                ? storage_resolve(search->data_dirs, path, error)
                                : NULL;
    if (!real)
        return false;
    g_autofree char *link = file_kind(real) == FILE_FOLDER ? NULL : file_link_target(path);
    for (guint i = 0; i < files.paths->len; i++) {
        const char *file = files.paths->pdata[i];
        if (search->refuses_links && (link || !path_lies_in(file, real)))
            return refuse_link(path, file, error);
        g_hash_table_add(search->found, g_strdup(file));
    }
    return add_empty_files(search, real, error);
}

/* `steps` are the patterns of the names below `path`. */
static bool descend(Search *search, const char *path, char *const *steps, GError **error)
{
    if (!*steps)
        return add_match(search, path, error);
    if (!**steps)
        return descend(search, path, steps + 1, error);
    if (file_kind(path) != FILE_FOLDER)
        return true;
    g_autoptr(GPtrArray) entries = location_list_entries(path, search->data_dirs, error);
    for (guint i = 0; entries && i < entries->len; i++) {
        const FolderEntry *entry = entries->pdata[i];
        if ((location_is_hidden(entry->name) && !g_str_equal(*steps, entry->name)) ||
            fnmatch(*steps, entry->name, 0) != 0)
            continue;
        g_autofree char *real =
            *(steps + 1) ? storage_resolve(search->data_dirs, entry->path, NULL) : NULL;
        if (!descend(search, real ? real : entry->path, steps + 1, error))
            return false;
    }
    return entries != NULL;
}

/* What is missing is no error here. */
static bool add_pattern(Search *search, const char *pattern, GError **error)
{
    size_t plain = strcspn(pattern, WILDCARDS);
    while (pattern[plain] && plain && pattern[plain] != '/')
        plain--;
    g_autofree char *start = g_strndup(pattern, MAX(plain, 1));
    g_autoptr(GError) fault = NULL;
    g_autofree char *path = location_check(start, search->data_dirs, &fault);
    if (!path && error_code(fault) == ERR_NOT_FOUND)
        return true;
    if (!path) {
        g_propagate_error(error, g_steal_pointer(&fault));
        return false;
    }
    g_auto(GStrv) steps = g_strsplit(pattern + plain, "/", -1);
    return descend(search, path, steps, error);
}

/* Spells out each {a,b}, the innermost first. */
static bool add_alternatives(Search *search, const char *pattern, GError **error)
{
    if (++search->alternatives > MAX_ALTERNATIVES)
        return error_set(error, ERR_LIMIT, "INPATH has more than %d alternatives in braces",
                         MAX_ALTERNATIVES);
    const char *close = strchr(pattern, '}');
    const char *open = close ? g_strrstr_len(pattern, close - pattern, "{") : NULL;
    if (!open)
        return add_pattern(search, pattern, error);
    for (const char *at = open + 1; at <= close;) {
        size_t length = strcspn(at, ",}");
        g_autofree char *spelled = g_strdup_printf("%.*s%.*s%s", (int)(open - pattern), pattern,
                                                   (int)length, at, close + 1);
        if (!add_alternatives(search, spelled, error))
            return false;
        at += length + 1;
    }
    return true;
}

GPtrArray *inpath_list(const char *inpath, bool refuses_links, const Storage *data_dirs,
                       GError **error)
{
    g_autoptr(GHashTable) found = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Search search = {data_dirs, refuses_links, found, 0};
    g_autofree char *literal = location_check(inpath, data_dirs, NULL);
    if (!(literal ? add_match(&search, literal, error) : add_alternatives(&search, inpath, error)))
        return NULL;
    if (!g_hash_table_size(found)) {
        error_set(error, ERR_NOT_FOUND, "There is no file to load at %s", inpath);
        return NULL;
    }
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    GHashTableIter each;
    g_hash_table_iter_init(&each, found);
    for (void *path = NULL; g_hash_table_iter_next(&each, &path, NULL);)
        g_ptr_array_add(paths, g_strdup(path));
    g_ptr_array_sort(paths, text_compare_indirect);
    return paths;
}

char *inpath_stamp(const char *path)
{
    FileInfo info;
    if (!file_stat_link(path, &info, NULL))
        return NULL;
    return g_strdup_printf("%" PRId64 " %" PRId64 ".%ld %" PRIu64 " %" PRIu64, info.bytes,
                           (int64_t)info.modified.tv_sec, info.modified.tv_nsec, info.id.inode,
                           info.version);
}
