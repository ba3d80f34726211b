#include "server/run/live.h"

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
    GAsyncQueue *result;
    json_t *rows;        /* NULL once they are pushed */
    GPtrArray *subjects; /* the queries or sessions that there were at the start */
    json_t *(*row_of)(const void *subject, int64_t now); /* NULL for one that has gone since */
    guint next;
    struct event *timer;
    int64_t cpu_us;
};

static void deliver(LiveCapture *capture)
{
    if (capture->rows)
        g_async_queue_push(capture->result, g_steal_pointer(&capture->rows));
    g_ptr_array_set_size(capture->subjects, 0);
}

static void take_slice(LiveCapture *capture)
{
    int64_t now = g_get_monotonic_time();
    guint end = MIN(capture->next + ROWS_PER_SLICE, capture->subjects->len);
    for (; capture->next < end; capture->next++) {
        json_t *row = capture->row_of(capture->subjects->pdata[capture->next], now);
        if (row)
            json_array_append_new(capture->rows, row);
    }
    if (end < capture->subjects->len)
        evtimer_add(capture->timer, &(struct timeval){0});
    else
        deliver(capture);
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

static json_t *row_of_session(const void *data, int64_t now)
{
    const Session *session = data;
    return session->timer ? session_view_row(session, now) : NULL;
}

static void list_sessions(LiveCapture *capture, const Task *asker, const char *owner)
{
    capture->row_of = row_of_session;
    g_ptr_array_set_free_func(capture->subjects, (GDestroyNotify)session_unref);
    g_autoptr(GPtrArray) all = sessions_list(asker->server->sessions);
    for (guint i = 0; i < all->len; i++)
        if (!owner || g_str_equal(owner, ((Session *)all->pdata[i])->folded_user))
            g_ptr_array_add(capture->subjects, session_ref(all->pdata[i]));
}

static json_t *row_of_query(const void *data, int64_t now)
{
    const Query *query = data;
    return query_has_ended(query) ? NULL : views_live_row(((Governed *)query->owner)->owner, now);
}

static void list_queries(LiveCapture *capture, const Task *asker, const char *owner)
{
    capture->row_of = row_of_query;
    g_ptr_array_set_free_func(capture->subjects, (GDestroyNotify)query_unref);
    g_autoptr(GPtrArray) all = governor_queries(asker->server->governor);
    int64_t now = g_get_monotonic_time();
    for (guint i = 0; i < all->len; i++) {
        const Task *task = ((Governed *)all->pdata[i])->owner;
        Query *query = admission_query(task);
        if (!admission_is_listed(task, now) || (task == asker && asker->admission->is_light))
            continue;
        if (!owner || g_str_equal(owner, query->identity.user))
            g_ptr_array_add(capture->subjects, query_ref(query));
    }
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
        .result = g_async_queue_ref(result),
        .rows = is_of_queries || is_of_sessions ? json_array() : views_pool_rows(server->governor),
        .subjects = g_ptr_array_new(),
        .timer = evtimer_new(server->loop, on_timer, capture),
    };
    if (is_of_queries)
        list_queries(capture, asker, owner);
    else if (is_of_sessions)
        list_sessions(capture, asker, owner);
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
    g_ptr_array_unref(capture->subjects);
    g_async_queue_unref(capture->result);
    query_unref(capture->asker);
    g_free(capture);
}
