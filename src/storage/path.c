#include "storage/path.h"

#include <string.h>

#include "base/pace.h"
#include "storage/remote/stores.h"

#define HDFS "hdfs://"

bool path_is_remote(const char *path)
{
    return address_kind(path) != STORE_NONE;
}

bool path_lies_in(const char *path, const char *folder)
{
    pace_point();
    size_t length = strlen(folder) - g_str_has_suffix(folder, "/");
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

char *path_tidy(const char *path)
{
    if (!path_is_remote(path))
        return g_canonicalize_filename(path, "/");
    g_auto(Address) address = {0};
    return address_parse(path, &address, NULL) ? address_path(&address) : g_strdup(path);
}

char *path_above(const char *path)
{
    if (!path_is_remote(path))
        return g_path_get_dirname(path);
    g_autofree char *parent = path_tidy(path);
    char *slash = strrchr(address_key_in(parent), '/');
    if (slash)
        *slash = '\0';
    return path_tidy(parent);
}

const char *path_of_location(const char *location)
{
    if (g_ascii_strncasecmp(location, "file://", strlen("file://")) == 0)
        location += strlen("file://");
    else if (g_ascii_strncasecmp(location, "file:", strlen("file:")) == 0)
        location += strlen("file:");
    else if (path_is_remote(location))
        return location;
    return *location == '/' ? location : NULL;
}

static char *top_of(const char *location)
{
    return g_strndup(location, (size_t)(address_key_in(location) - location));
}

char *path_to_location(const char *path, const char *like)
{
    if (!path_is_remote(path))
        return g_strconcat("file://", path, NULL);
    g_autoptr(Stores) stores = stores_current();
    like = like ? like : stores_root_over(stores, path);
    g_autofree char *top = like && path_is_remote(like) ? top_of(like) : NULL;
    g_autofree char *real_top = top && !g_str_has_suffix(top, ":") ? path_tidy(top) : NULL;
    if (real_top && path_lies_in(path, real_top))
        return g_strconcat(top, address_key_in(path), NULL);
    return g_str_has_prefix(path, HDFS "/")
               ? g_strconcat(HDFS, stores_hdfs_name(stores), address_key_in(path), NULL)
               : g_strdup(path);
}
