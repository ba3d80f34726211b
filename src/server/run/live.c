#include "server/run/live.h"

#include "server/run/admission.h"
#include "server/run/views.h"

#define QUERIES_VIEW "wm_queries"
/* A fraction of a millisecond. */
#define ROWS_PER_SLICE 64

struct LiveCapture {
    GAsyncQueue *result;
    json_t *rows;       /* NULL once they are pushed */
    GPtrArray *queries; /* of Query, as they were at the start */
    guint next;
    struct event *timer;
};

static void deliver(LiveCapture *capture)
{
    if (capture->rows)
        g_async_queue_push(capture->result, g_steal_pointer(&capture->rows));
    g_ptr_array_set_size(capture->queries, 0);
}

static void take_slice(LiveCapture *capture)
{
    int64_t now = g_get_monotonic_time();
    guint end = MIN(capture->next + ROWS_PER_SLICE, capture->queries->len);
    for (; capture->next < end; capture->next++) {
        const Query *query = capture->queries->pdata[capture->next];
        if (!query_has_ended(query))
            json_array_append_new(capture->rows,
                                  views_live_row(((Governed *)query->owner)->owner, now));
    }
    if (end < capture->queries->len)
        evtimer_add(capture->timer, &(struct timeval){0});
    else
        deliver(capture);
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *capture)
{
    take_slice(capture);
}

static void list_queries(LiveCapture *capture, const Task *asker, const char *owner)
{
    g_autoptr(GPtrArray) all = governor_queries(asker->server->governor);
    int64_t now = g_get_monotonic_time();
    for (guint i = 0; i < all->len; i++) {
        const Task *task = ((Governed *)all->pdata[i])->owner;
        Query *query = admission_query(task);
        if (!admission_is_listed(task, now) || (task == asker && asker->admission->is_light))
            continue;
        if (!owner || g_str_equal(owner, query->identity.user))
            g_ptr_array_add(capture->queries, query_ref(query));
    }
}

LiveCapture *live_capture(const Task *asker, const char *view, const char *owner,
                          GAsyncQueue *result)
{
    const Server *server = asker->server;
    bool is_of_queries = g_str_equal(view, QUERIES_VIEW);
    LiveCapture *capture = g_new(LiveCapture, 1);
    *capture = (LiveCapture){
        .result = g_async_queue_ref(result),
        .rows = is_of_queries ? json_array() : views_live_rows(asker, view, owner),
        .queries = g_ptr_array_new_with_free_func((GDestroyNotify)query_unref),
        .timer = evtimer_new(server->loop, on_timer, capture),
    };
    if (is_of_queries)
        list_queries(capture, asker, owner);
    take_slice(capture);
    return capture;
}

void live_capture_free(LiveCapture *capture)
{
    deliver(capture);
    event_free(capture->timer);
    g_ptr_array_unref(capture->queries);
    g_async_queue_unref(capture->result);
    g_free(capture);
}
