#include "server/statement/sessions.h"

#include "base/error.h"

static bool may_kill(Task *task, const char *user)
{
    return g_str_equal(user, task->viewer->user) ||
           task_require_admin(task, "kill another user's sessions");
}

static bool kill_by_id(Task *task, const GPtrArray *sessions, GError **error)
{
    const char *name = task->statement->name;
    gint64 id = -1;
    g_ascii_string_to_signed(name, 10, 0, G_MAXINT64, &id, NULL);
    Session *session = NULL;
    for (guint i = 0; !session && i < sessions->len; i++)
        if (session_shown_id(sessions->pdata[i]) == id)
            session = sessions->pdata[i];
    if (!session)
        return error_set(error, ERR_NOT_FOUND, "No session with the id %s is open", name);
    if (!may_kill(task, session->folded_user))
        return false;
    g_autofree char *reason =
        g_strdup_printf("the session was killed by %s with KILL SESSION", task->session->user);
    task_notice(task, "Killed the session of %s", session->user);
    session_kill(task->server->sessions, session, reason);
    return true;
}

/* It spares the session that asks, so that one who has leaked sessions can clear them. */
static bool kill_by_user(Task *task, const GPtrArray *sessions)
{
    const char *user = task->statement->name;
    if (!may_kill(task, user))
        return false;
    g_autofree char *reason =
        g_strdup_printf("the session was killed by %s with KILL SESSIONS", task->session->user);
    guint count = 0;
    for (guint i = 0; i < sessions->len; i++) {
        Session *session = sessions->pdata[i];
        if (session != task->session && g_str_equal(session->folded_user, user)) {
            session_kill(task->server->sessions, session, reason);
            count++;
        }
    }
    task_notice(task, "Killed %u %s", count, count == 1 ? "session" : "sessions");
    return true;
}

static bool kill_sessions(Task *task, GError **error)
{
    g_autoptr(GPtrArray) sessions = sessions_list(task->server->sessions);
    if (task->statement->kind == STATEMENT_KILL_SESSION ? !kill_by_id(task, sessions, error)
                                                        : !kill_by_user(task, sessions))
        return false;
    task_audit(task, "KILL", task->statement->name);
    return true;
}

static void look_again(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Task *task = data;
    if (sessions_are_closing(task->server->sessions))
        evtimer_add(*(struct event **)task->stage_state, &(struct timeval){0});
    else
        stages_resume(task);
}

/* When it answers, all that they held is free. */
static bool wait_for_operations(Task *task)
{
    struct event **timer = task->stage_state;
    *timer = evtimer_new(task->server->loop, look_again, task);
    return evtimer_add(*timer, &(struct timeval){0}) == 0;
}

static void stop_waiting(Task *task)
{
    event_free(*(struct event **)task->stage_state);
}

const StatementType sessions_kill = {
    .stages = (const Stage[]){{.on_loop = kill_sessions},
                              {.waits = wait_for_operations,
                               .state_size = sizeof(struct event *),
                               .leave = stop_waiting},
                              {0}},
    .scope = SCOPE_CONTROL,
};
