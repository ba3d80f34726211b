#include "base/background.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "base/cpu.h"

/* A g_atomic_rc_box, as nobody waits for a thread that has been retired. */
struct Background {
    GThreadPool *threads;
    GAsyncQueue *finished;
    int wake_fd;
    struct event *wake;
    unsigned outstanding;
};

typedef struct {
    BackgroundStep work;
    BackgroundStep done;
    void *job;
} Task;

static void clear(void *data)
{
    Background *background = data;
    close(background->wake_fd);
    g_async_queue_unref(background->finished);
}

static void run_task(void *data, void *owner)
{
    Task *task = data;
    Background *background = g_atomic_rc_box_acquire(owner);
    task->work(task->job);
    cpu_count_overhead();
    g_async_queue_push(background->finished, task);
    eventfd_write(background->wake_fd, 1);
    g_atomic_rc_box_release_full(background, clear);
}

static void complete_task(Background *background, Task *task)
{
    background->outstanding--;
    task->done(task->job);
    g_free(task);
}

static void on_wake(evutil_socket_t fd, short events G_GNUC_UNUSED, void *data)
{
    Background *background = data;
    eventfd_t count = 0;
    eventfd_read(fd, &count);
    for (Task *task; (task = g_async_queue_try_pop(background->finished));)
        complete_task(background, task);
}

Background *background_new(struct event_base *loop, int threads)
{
    Background *background = g_atomic_rc_box_new0(Background);
    background->finished = g_async_queue_new();
    background->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    /* Or a retired thread could join another pool. */
    g_thread_pool_set_max_unused_threads(0);
    background->threads =
        g_thread_pool_new(run_task, background, threads, threads != BACKGROUND_ON_DEMAND, NULL);
    if (background->wake_fd < 0 || !background->threads)
        g_error("cannot start background threads");
    background->wake =
        event_new(loop, background->wake_fd, EV_READ | EV_PERSIST, on_wake, background);
    event_add(background->wake, NULL);
    return background;
}

void background_run(Background *background, BackgroundStep work, BackgroundStep done, void *job)
{
    Task *task = g_new(Task, 1);
    *task = (Task){work, done, job};
    background->outstanding++;
    g_thread_pool_push(background->threads, task, NULL);
}

void background_retire_threads(Background *background)
{
    g_thread_pool_free(background->threads, FALSE, FALSE);
    background->threads =
        g_thread_pool_new(run_task, background, BACKGROUND_ON_DEMAND, FALSE, NULL);
}

bool background_settle(Background *background)
{
    bool had_jobs = background->outstanding > 0;
    while (background->outstanding)
        complete_task(background, g_async_queue_pop(background->finished));
    return had_jobs;
}

void background_free(Background *background)
{
    background_settle(background);
    g_thread_pool_free(background->threads, FALSE, TRUE);
    event_free(background->wake);
    g_atomic_rc_box_release_full(background, clear);
}

struct timeval timeval_from_us(gint64 microseconds)
{
    microseconds = MAX(microseconds, 0);
    return (struct timeval){microseconds / G_USEC_PER_SEC, microseconds % G_USEC_PER_SEC};
}
