#include "server/core/belonging.h"

#include "base/log.h"
#include "server/core/access.h"
#include "store/clerk.h"
#include "store/delegation.h"

typedef struct {
    Clerk *clerk;
    Viewer *viewer;
} Login;

static void update(void *data)
{
    const Login *login = data;
    Store *store = clerk_store(login->clerk);
    g_autoptr(GError) error = NULL;
    store_begin(store);
    delegation_update(store, login->viewer);
    if (!store_end(store, &error))
        log_warning("Cannot store the groups of %s: %s", login->viewer->user, error->message);
}

static void login_free(void *data)
{
    Login *login = data;
    viewer_free(login->viewer);
    g_free(login);
}

void belonging_note(const Session *session)
{
    const Server *server = session->server;
    if (!g_str_equal(server->settings->authorization, "on"))
        return;
    Login login = {server->clerk, access_viewer(session, server->settings)};
    clerk_run(server->clerk, update, login_free, g_memdup2(&login, sizeof login));
}
