#include "server/core/access.h"

Viewer *access_viewer(const Session *session, const Settings *settings)
{
    Viewer *viewer = viewer_new(session->user, session->groups, session_is_admin(session, settings),
                                g_str_equal(settings->authorization, "on"));
    viewer->session = session->temporaries;
    return viewer;
}
