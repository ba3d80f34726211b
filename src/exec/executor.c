#include "exec/executor.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <sys/socket.h>

struct Executor {
    Process *process;
    const ExecutorEvents *events;
    void *owner;
    struct bufferevent *output;
    struct event *readable;
    struct event *exited;

    /* Frames are read straight into a block of their own, which the spool then keeps. */
    FrameHeader header;
    char *payload; /* NULL until the header is whole */
    size_t received;
};

/* Whether `length` bytes have now arrived. */
static bool receive(Executor *executor, void *into, size_t length)
{
    if (executor->received < length) {
        ssize_t count = recv(executor->process->socket, (char *)into + executor->received,
                             length - executor->received, 0);
        if (count > 0)
            executor->received += (size_t)count;
        else if (count == 0 || (errno != EAGAIN && errno != EINTR))
            executor_kill(executor);
    }
    if (executor->received < length)
        return false;
    executor->received = 0;
    return true;
}

static void on_readable(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Executor *executor = data;
    FrameHeader *header = &executor->header;
    if (!executor->payload) {
        if (!receive(executor, header, sizeof *header))
            return;
        if (header->length > LINK_MAX_FRAME ||
            !(executor->payload = g_try_malloc(MAX(header->length, 1)))) {
            executor_kill(executor);
            return;
        }
    }
    if (receive(executor, executor->payload, header->length)) {
        g_autoptr(GBytes) payload =
            g_bytes_new_take(g_steal_pointer(&executor->payload), header->length);
        executor->events->on_frame(executor->owner, (FrameType)header->type, payload);
    }
}

static char *reap(Executor *executor)
{
    bufferevent_free(executor->output);
    event_free(executor->readable);
    event_free(executor->exited);
    char *how = process_reap(executor->process);
    g_free(executor->payload);
    g_free(executor);
    return how;
}

static void on_exited(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Executor *executor = data;
    const ExecutorEvents *events = executor->events;
    void *owner = executor->owner;
    bool took_request = executor->process->page->took_request;
    int64_t cpu_us = process_cpu_us(executor->process);
    g_autofree char *how = reap(executor);
    events->on_end(owner, how, took_request, cpu_us);
}

Executor *executor_new(struct event_base *loop, Process *process, const ExecutorEvents *events,
                       void *owner)
{
    Executor *executor = g_new(Executor, 1);
    *executor = (Executor){
        .process = process,
        .events = events,
        .owner = owner,
        .output = bufferevent_socket_new(loop, process->socket, 0),
        .readable = event_new(loop, process->socket, EV_READ | EV_PERSIST, on_readable, executor),
        .exited = event_new(loop, process->pidfd, EV_READ, on_exited, executor),
    };
    bufferevent_set_max_single_write(executor->output, LINK_MAX_FRAME);
    event_add(executor->readable, NULL);
    event_add(executor->exited, NULL);
    return executor;
}

Process *executor_process(const Executor *executor)
{
    return executor->process;
}

static void release_bytes(const void *data G_GNUC_UNUSED, size_t length G_GNUC_UNUSED, void *bytes)
{
    g_bytes_unref(bytes);
}

static void send_bytes(Executor *executor, GBytes *bytes)
{
    evbuffer_add_reference(bufferevent_get_output(executor->output), g_bytes_get_data(bytes, NULL),
                           g_bytes_get_size(bytes), release_bytes, g_bytes_ref(bytes));
}

void executor_send_request(Executor *executor, GBytes *head, GBytes *bulk)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        executor->process->page->metrics[metric] = 0;
    executor->process->page->trace.operator_count = executor->process->page->trace.table_count = 0;
    executor->process->page->took_request = false;
    executor->process->page->remote_id[0] = '\0';
    executor->process->page->cancelled = false;
    size_t bulk_length = bulk ? g_bytes_get_size(bulk) : 0;
    FrameHeader header = {FRAME_REQUEST, (uint32_t)(g_bytes_get_size(head) + bulk_length)};
    bufferevent_write(executor->output, &header, sizeof header);
    send_bytes(executor, head);
    if (bulk_length)
        send_bytes(executor, bulk);
}

void executor_set_reading(Executor *executor, bool reading)
{
    if (reading)
        event_add(executor->readable, NULL);
    else
        event_del(executor->readable);
}

void executor_kill(Executor *executor)
{
    executor_set_reading(executor, false);
    process_kill(executor->process);
}

void executor_destroy(Executor *executor)
{
    process_kill(executor->process);
    g_free(reap(executor));
}
