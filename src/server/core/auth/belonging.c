#include "server/core/auth/belonging.h"

#include "base/background.h"
#include "base/log.h"
#include "server/core/access.h"
#include "server/core/auth/roster.h"
#include "store/clerk.h"
#include "store/delegation.h"

#define SHORTEST_PAUSE_MS 100
#define LONGEST_PAUSE_MS 60000

/* A round asks for one user at a time, so that it leaves room for logins. */
struct Belonging {
    Server *server;
    struct event *wake;
    GPtrArray *users;    /* those that the round has still to ask for; NULL between rounds */
    RollCall *roll_call; /* for the last of them, or NULL */
};

typedef struct {
    Clerk *clerk;
    Viewer *viewer;
    bool is_known; /* else the look-up failed */
} Answer;

static void store_answer(void *data)
{
    const Answer *answer = data;
    Store *store = clerk_store(answer->clerk);
    g_autoptr(GError) error = NULL;
    store_begin(store);
    if (answer->is_known)
        delegation_update(store, answer->viewer);
    else
        delegation_doubt(store, answer->viewer->user);
    if (!store_end(store, &error))
        log_warning("Cannot store the groups of %s: %s", answer->viewer->user, error->message);
}

static void answer_free(void *data)
{
    Answer *answer = data;
    viewer_free(answer->viewer);
    g_free(answer);
}

static void record(const Server *server, Viewer *viewer, bool is_known)
{
    Answer answer = {server->clerk, viewer, is_known};
    clerk_run(server->clerk, store_answer, answer_free, g_memdup2(&answer, sizeof answer));
}

static bool is_needed(const Server *server)
{
    return g_str_equal(server->settings->authorization, "on");
}

void belonging_note(const Session *session)
{
    const Server *server = session->server;
    if (is_needed(server))
        record(server, access_viewer(session, server->settings), true);
}

static void list_users(void *data)
{
    Belonging *belonging = data;
    Store *store = clerk_store(belonging->server->clerk);
    g_autoptr(GError) error = NULL;
    store_begin(store);
    belonging->users = delegation_list_users(store);
    if (!store_end(store, &error))
        log_warning("Cannot list the users who pass rights on: %s", error->message);
}

static void go_on(void *data)
{
    evtimer_add(((Belonging *)data)->wake, &(struct timeval){0});
}

static void pause_rounds(Belonging *belonging)
{
    int64_t ms =
        CLAMP(belonging->server->settings->ldap_cache_time, SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS);
    struct timeval pause = timeval_from_us(ms * 1000);
    g_clear_pointer(&belonging->users, g_ptr_array_unref);
    evtimer_add(belonging->wake, &pause);
}

static void ask_for_next(Belonging *belonging)
{
    const Server *server = belonging->server;
    GPtrArray *users = belonging->users;
    const char *user = users->pdata[users->len - 1];
    if (!belonging->roll_call)
        belonging->roll_call =
            roster_ask(server->roster, user, GROUPS_FOR_SESSION, belonging->wake);
    if (roll_call_is_pending(belonging->roll_call))
        return;
    char **groups = roll_call_groups(belonging->roll_call, NULL);
    record(server, viewer_new(user, groups, false, NULL), groups != NULL);
    g_clear_pointer(&belonging->roll_call, roll_call_free);
    g_ptr_array_remove_index(users, users->len - 1);
    go_on(belonging);
}

static void on_wake(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Belonging *belonging = data;
    if (!belonging->users && is_needed(belonging->server))
        clerk_run(belonging->server->clerk, list_users, go_on, belonging);
    else if (belonging->users && belonging->users->len)
        ask_for_next(belonging);
    else
        pause_rounds(belonging);
}

Belonging *belonging_new(Server *server)
{
    Belonging *belonging = g_new(Belonging, 1);
    *belonging = (Belonging){server, .wake = evtimer_new(server->loop, on_wake, belonging)};
    go_on(belonging);
    return belonging;
}

void belonging_free(Belonging *belonging)
{
    clerk_settle(belonging->server->clerk);
    g_clear_pointer(&belonging->roll_call, roll_call_free);
    g_clear_pointer(&belonging->users, g_ptr_array_unref);
    event_free(belonging->wake);
    g_free(belonging);
}
