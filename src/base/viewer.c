#include "base/viewer.h"

#include "base/json.h"
#include "base/text.h"

static char *fold_into_json(char *const *given)
{
    g_autoptr(json_t) names = json_array();
    for (; given && *given; given++) {
        g_autofree char *name = text_fold(*given);
        json_array_append_new(names, json_string(name));
    }
    return json_dumps(names, JSON_COMPACT);
}

Viewer *viewer_new(const char *user, char *const *groups, bool admin, char *const *admins)
{
    Viewer *viewer = g_new(Viewer, 1);
    *viewer = (Viewer){text_fold(user), fold_into_json(groups), admin, .guarded = admins != NULL,
                       .admins = admins ? fold_into_json(admins) : NULL};
    return viewer;
}

bool viewer_is_among_admins(const Viewer *viewer)
{
    g_autoptr(json_t) admins = json_loads(viewer->admins ? viewer->admins : "[]", 0, NULL);
    g_autoptr(json_t) names = json_loads(viewer->groups, 0, NULL);
    json_array_append_new(names, json_string(viewer->user));
    for (size_t i = 0; i < json_array_size(admins); i++)
        for (size_t j = 0; j < json_array_size(names); j++)
            if (json_equal(json_array_get(admins, i), json_array_get(names, j)))
                return true;
    return false;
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
    g_free(viewer->admins);
    g_free(viewer);
}
