#include "server/drain.h"

#include "server/run/governor.h"
#include "server/run/task.h"

#define CHECK_US 10000
/* Clients poll at least once a second, so one that is silent for longer is not reading. */
#define READER_PATIENCE_US 2000000

struct Drain {
    struct event_base *loop;
    GPtrArray *operations;
    int64_t deadline;
    struct event *timer;
};

static bool is_awaited(const Operation *operation, int64_t now)
{
    if (!operation_has_ended(operation))
        return true;
    return operation->session && operation->session->connections &&
           now - operation->asked_at < READER_PATIENCE_US;
}

static void on_check(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    const Drain *drain = data;
    int64_t now = g_get_monotonic_time();
    for (guint i = 0; now < drain->deadline && i < drain->operations->len; i++)
        if (is_awaited(drain->operations->pdata[i], now))
            return;
    event_base_loopbreak(drain->loop);
}

Drain *drain_start(Server *server)
{
    Drain *drain = g_new(Drain, 1);
    *drain = (Drain){
        .loop = server->loop,
        .operations = g_ptr_array_new_with_free_func((GDestroyNotify)operation_unref),
        .deadline = g_get_monotonic_time() + server->settings->shutdown_grace * 1000,
        .timer = event_new(server->loop, -1, EV_PERSIST, on_check, drain),
    };
    governor_close(server->governor);
    g_autoptr(GPtrArray) queries = governor_queries(server->governor);
    for (guint i = 0; i < queries->len; i++) {
        const Task *task = ((Governed *)queries->pdata[i])->owner;
        g_ptr_array_add(drain->operations, operation_ref(task->operation));
    }
    struct timeval interval = timeval_from_us(CHECK_US);
    event_add(drain->timer, &interval);
    event_active(drain->timer, 0, 0);
    return drain;
}

void drain_free(Drain *drain)
{
    event_free(drain->timer);
    g_ptr_array_unref(drain->operations);
    g_free(drain);
}
