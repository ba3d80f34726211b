#include "storage/path.h"

#include <glib.h>
#include <string.h>

#include "base/pace.h"

bool path_lies_in(const char *path, const char *folder)
{
    pace_point();
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

const char *path_of_location(const char *location)
{
    if (g_ascii_strncasecmp(location, "file://", strlen("file://")) == 0)
        location += strlen("file://");
    else if (g_ascii_strncasecmp(location, "file:", strlen("file:")) == 0)
        location += strlen("file:");
    return *location == '/' ? location : NULL;
}

char *path_to_location(const char *path)
{
    return g_strconcat("file://", path, NULL);
}
