#include "server/core/access.h"

Viewer *access_viewer(const Session *session, const Settings *settings)
{
    bool admin = session_is_admin(session, settings);
    bool guarded = !admin && g_str_equal(settings->authorization, "on");
    Viewer *viewer =
        viewer_new(session->user, session->groups, admin, guarded ? settings->admins : NULL);
    viewer->session = session->temporaries;
    return viewer;
}
