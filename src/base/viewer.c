#include "base/viewer.h"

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
                       authorization && !admin, 0};
    return viewer;
}

void viewer_free(Viewer *viewer)
{
    g_free(viewer->user);
    g_free(viewer->groups);
    g_free(viewer);
}

json_t *viewer_to_json(const Viewer *viewer)
{
    return json_pack("{ss ss sb sb sI}", "user", viewer->user, "groups", viewer->groups, "admin",
                     viewer->admin, "exempt", !viewer->guarded, "session",
                     (json_int_t)viewer->session);
}

Viewer *viewer_from_json(const json_t *object)
{
    Viewer *viewer = g_new(Viewer, 1);
    *viewer = (Viewer){g_strdup(json_text_of(object, "user")),
                       g_strdup(json_text_of(object, "groups")), json_flag_of(object, "admin"),
                       !json_flag_of(object, "exempt"), json_integer_of(object, "session")};
    return viewer;
}
