#include "exec/supply.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/log.h"
#include "base/priority.h"

/* A job that has asked for nothing for this long is taken to be paused. */
#define PATIENCE_MS 250

/* The way to one process. The loop and the thread each have a reference. */
typedef struct {
    int socket;
    pid_t worker;
} Line;

struct Supply {
    const SupplyCalls *calls;
    void *source;
    GAsyncQueue *lines; /* for the thread, to which the supply itself means the end */
    Line *line;         /* the loop's, to the job's present process */
    bool has_begun;
    bool has_thread;
    _Atomic bool is_working;
    _Atomic int64_t cpu_us;
    _Atomic int64_t memory;
};

Supply *supply_new(const SupplyCalls *calls, void *source)
{
    Supply *supply = g_atomic_rc_box_new(Supply);
    *supply = (Supply){.calls = calls, .source = source, .lines = g_async_queue_new()};
    return supply;
}

static void line_clear(void *line)
{
    close(((Line *)line)->socket);
}

static void supply_clear(void *data)
{
    Supply *supply = data;
    g_clear_pointer(&supply->source, supply->calls->free);
    g_async_queue_unref(supply->lines);
}

/* On the cores that the job may use, where its waiting thread has left one free. */
static void begin_work(Supply *supply, const Line *line)
{
    cpu_set_t allowed;
    if (sched_getaffinity(line->worker, sizeof allowed, &allowed) == 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
    supply->is_working = true;
}

static void end_work(Supply *supply)
{
    supply->cpu_us = thread_cpu_us();
    supply->memory = supply->calls->memory(supply->source);
    supply->is_working = false;
}

static void let_go(Supply *supply, const Line *line)
{
    begin_work(supply, line);
    supply->calls->let_go(supply->source);
    end_work(supply);
}

static bool receive_request(Supply *supply, const Line *line, ExcerptRequest *request,
                            GString *sieve)
{
    int socket = line->socket;
    if (supply->calls->is_holding(supply->source) &&
        TEMP_FAILURE_RETRY(poll(&(struct pollfd){socket, POLLIN, 0}, 1, PATIENCE_MS)) == 0)
        let_go(supply, line);
    return link_receive(socket, request, sizeof *request) && request->length <= LINK_MAX_FRAME &&
           link_receive(socket, g_string_set_size(sieve, request->length)->str, request->length);
}

static bool answer(Supply *supply, const Line *line, const ExcerptRequest *request,
                   const GString *sieve, Excerpt *excerpt)
{
    g_autoptr(GError) error = NULL;
    ExcerptHead *head = memset(&excerpt->head, 0, sizeof excerpt->head);
    g_string_truncate(excerpt->data, 0);
    begin_work(supply, line);
    if (!supply->calls->answer(supply->source, request, sieve, excerpt, &error)) {
        head->failed = true;
        g_string_assign(excerpt->data, error->message);
    }
    end_work(supply);
    head->length = (uint32_t)excerpt->data->len;
    return link_send(line->socket, head, sizeof *head) &&
           link_send(line->socket, excerpt->data->str, head->length);
}

static void serve_line(Supply *supply, const Line *line)
{
    g_autoptr(Excerpt) excerpt = excerpt_new();
    g_autoptr(GString) sieve = g_string_new(NULL);
    ExcerptRequest request;
    while (receive_request(supply, line, &request, sieve) &&
           answer(supply, line, &request, sieve, excerpt))
        continue;
    shutdown(line->socket, SHUT_RDWR);
}

static void *serve(void *data)
{
    Supply *supply = data;
    void *next = g_async_queue_pop(supply->lines);
    priority_lower_for_work(sched_getscheduler(((Line *)next)->worker) == SCHED_IDLE);
    while (next != supply) {
        Line *line = next;
        serve_line(supply, line);
        next = g_async_queue_timeout_pop(supply->lines, PATIENCE_MS * G_TIME_SPAN_MILLISECOND);
        if (!next)
            let_go(supply, line);
        g_atomic_rc_box_release_full(line, line_clear);
        next = next ? next : g_async_queue_pop(supply->lines);
    }
    g_clear_pointer(&supply->source, supply->calls->free);
    g_atomic_rc_box_release_full(supply, supply_clear);
    return NULL;
}

static bool start_thread(Supply *supply)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GThread) thread =
        g_thread_try_new("supply", serve, g_atomic_rc_box_acquire(supply), &error);
    if (!thread) {
        log_error("Cannot start a thread for a query on SYS views: %s", error->message);
        g_atomic_rc_box_release(supply);
    }
    return thread != NULL;
}

void supply_connect(Supply *supply, const Process *process)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        log_error("Cannot make a socket for a query on SYS views: %s", g_strerror(errno));
        return;
    }
    supply->line = g_atomic_rc_box_new(Line);
    *supply->line = (Line){ends[0], process->pid};
    if (!supply->has_begun)
        supply->calls->begin(supply->source);
    supply->has_begun = true;
    supply->has_thread = supply->has_thread || start_thread(supply);
    if (supply->has_thread) {
        g_async_queue_push(supply->lines, g_atomic_rc_box_acquire(supply->line));
        link_send_descriptor(process->socket, FRAME_SUPPLY, ends[1]);
    }
    close(ends[1]);
}

void supply_disconnect(Supply *supply)
{
    if (!supply || !supply->line)
        return;
    shutdown(supply->line->socket, SHUT_RDWR);
    g_atomic_rc_box_release_full(g_steal_pointer(&supply->line), line_clear);
}

int64_t supply_cpu_us(const Supply *supply)
{
    return supply ? supply->cpu_us + supply->calls->loop_cpu_us(supply->source) : 0;
}

int64_t supply_memory(const Supply *supply)
{
    return supply ? supply->memory : 0;
}

int supply_runnable_threads(const Supply *supply)
{
    return supply && supply->is_working;
}

void supply_close(Supply *supply)
{
    if (!supply)
        return;
    supply_disconnect(supply);
    supply->calls->end(supply->source);
    g_async_queue_push(supply->lines, supply);
    g_atomic_rc_box_release_full(supply, supply_clear);
}
