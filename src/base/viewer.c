#include "base/viewer.h"

#include "base/json.h"
#include "base/text.h"

Viewer *viewer_new(const char *user, char *const *groups, bool admin, bool authorization)
{
    g_autoptr(json_t) names = json_array();
    for (; groups && *groups; groups++) {
        g_autofree char *name = text_fold(*groups);
        json_array_append_new(names, json_string(name));
    }
    Viewer *viewer = g_new(Viewer, 1);
    *viewer = (Viewer){text_fold(user), json_dumps(names, JSON_COMPACT), admin,
                       .guarded = authorization && !admin};
    return viewer;
}

Viewer viewer_without_session(const Viewer *viewer)
{
    Viewer copy = *viewer;
    copy.session = 0;
    return copy;
}

void viewer_free(Viewer *viewer)
{
    g_free(viewer->user);
    g_free(viewer->groups);
    g_free(viewer);
}
