#include "server/run/live.h"

#include "base/amounts.h"
#include "base/cpu.h"
#include "server/run/admission.h"
#include "server/run/session_view.h"
#include "server/run/views.h"

#define QUERIES_VIEW "wm_queries"
#define SESSIONS_VIEW "wm_sessions"
/* A fraction of a millisecond. */
#define ROWS_PER_SLICE 64
#define PAUSE_US 2000

struct LiveCapture {
    Query *asker;
    const char *owner;
    GAsyncQueue *result;
    json_t *rows; /* NULL once they are pushed */
    GovernorWalk *queries;
    GQueue sessions; /* those that are left */
    struct event *timer;
    int64_t cpu_us;
};

static void deliver(LiveCapture *capture)
{
    if (capture->rows)
        g_async_queue_push(capture->result, g_steal_pointer(&capture->rows));
    g_clear_pointer(&capture->queries, governor_walk_free);
    g_queue_clear_full(&capture->sessions, (GDestroyNotify)session_unref);
}

static bool may_see(const LiveCapture *capture, const char *user)
{
    return !capture->owner || g_str_equal(capture->owner, user);
}

/* This and the next are false if none is left. */
static bool take_query(LiveCapture *capture, int64_t now)
{
    const Governed *governed = governor_walk_next(capture->queries);
    if (!governed)
        return false;
    const Task *task = governed->owner;
    bool is_a_glance = governed->query == capture->asker && task->admission->is_light;
    if (admission_is_listed(task, now) && !is_a_glance &&
        may_see(capture, governed->query->identity.user))
        json_array_append_new(capture->rows,
                              amounts_screen(views_live_row(task, now), !capture->owner));
    return true;
}

static bool take_session(LiveCapture *capture, int64_t now)
{
    Session *session = g_queue_pop_head(&capture->sessions);
    if (!session)
        return false;
    if (session->timer && may_see(capture, session->folded_user))
        json_array_append_new(capture->rows, session_view_row(session, now));
    session_unref(session);
    return true;
}

static void take_slice(LiveCapture *capture)
{
    int64_t now = g_get_monotonic_time();
    for (int i = 0; i < ROWS_PER_SLICE; i++) {
        if (!(capture->queries ? take_query(capture, now) : take_session(capture, now))) {
            deliver(capture);
            return;
        }
    }
    evtimer_add(capture->timer, &(struct timeval){0});
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    LiveCapture *capture = data;
    int64_t before = thread_cpu_us();
    if (capture->asker->cores)
        take_slice(capture);
    else
        evtimer_add(capture->timer, &(struct timeval){.tv_usec = PAUSE_US});
    capture->cpu_us += thread_cpu_us() - before;
}

static void list_sessions(LiveCapture *capture, const Sessions *sessions)
{
    g_autoptr(GPtrArray) all = sessions_list(sessions);
    for (guint i = 0; i < all->len; i++)
        g_queue_push_tail(&capture->sessions, session_ref(all->pdata[i]));
}

LiveCapture *live_capture(const Task *asker, const char *view, const char *owner,
                          GAsyncQueue *result)
{
    const Server *server = asker->server;
    int64_t before = thread_cpu_us();
    bool is_of_queries = g_str_equal(view, QUERIES_VIEW);
    bool is_of_sessions = g_str_equal(view, SESSIONS_VIEW);
    LiveCapture *capture = g_new(LiveCapture, 1);
    *capture = (LiveCapture){
        .asker = query_ref(admission_query(asker)),
        .owner = owner,
        .result = g_async_queue_ref(result),
        .rows = is_of_queries || is_of_sessions ? json_array() : views_pool_rows(server->governor),
        .queries = is_of_queries ? governor_walk_new(server->governor) : NULL,
        .timer = evtimer_new(server->loop, on_timer, capture),
    };
    if (is_of_sessions)
        list_sessions(capture, server->sessions);
    take_slice(capture);
    capture->cpu_us = thread_cpu_us() - before;
    return capture;
}

int64_t live_capture_cpu_us(const LiveCapture *capture)
{
    return capture->cpu_us;
}

void live_capture_free(LiveCapture *capture)
{
    deliver(capture);
    event_free(capture->timer);
    g_async_queue_unref(capture->result);
    query_unref(capture->asker);
    g_free(capture);
}
