#include "base/pace.h"

#include <fcntl.h>
#include <jansson.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/priority.h"

/* A user may hold this many times the threads that are left. A pool may hold as many as are. */
#define USER_THREAD_RATIO 3

/* The CPU that a piece may use during pauses without coming to a checkpoint. */
#define MAX_OVERRUN_US 30000
#define WATCH_US 10000

struct Lane {
    Background *threads;
    bool is_borrowed;
    bool idle_priority;
    int most_threads;
    GQueue line;
    GQueue running;
    bool is_settling;
    struct event *watch; /* for overruns; NULL if the thread is borrowed */
};

struct Pace {
    /* The loop's. */
    char *user;
    char *pool;
    double rank;
    Lane *lane;    /* NULL between pieces */
    GQueue *queue; /* the lane's, which has `link` */
    GList link;
    BackgroundStep work;
    BackgroundStep done;
    void *job;
    bool is_demoted;

    /* Shared, under the lock. */
    GMutex lock;
    GCond may_go_on;
    atomic_uint asked; /* what follows from the next seven, for reading with no lock */
    int cores;
    _Atomic int64_t bytes[IO_DIRECTIONS];
    int64_t ceilings[IO_DIRECTIONS];
    int holds;
    bool is_hurried;
    bool is_awaited;
    GError *stop;
    bool is_parked;
    pid_t thread; /* 0 unless one is at work */
    clockid_t clock;
    int64_t cpu_us;     /* less what `clock` read at the start, while there is a thread */
    int64_t overrun_us; /* since it last parked; less what `clock` read as a present pause began */
};

_Thread_local const atomic_uint *pace_asked;
static _Thread_local Pace *current;
static _Thread_local bool has_failed;
static _Thread_local GHashTable *notes;

static int64_t read_clock(clockid_t clock)
{
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return used.tv_sec * G_USEC_PER_SEC + used.tv_nsec / 1000;
}

static bool is_asked(const Pace *pace, unsigned what)
{
    return atomic_load(&pace->asked) & what;
}

static bool is_past_ceiling(const Pace *pace, IoDirection direction)
{
    return pace->bytes[direction] > pace->ceilings[direction];
}

/* Ends every change to what is shared. */
static void publish_and_unlock(Pace *pace)
{
    bool waits = !pace->cores || is_past_ceiling(pace, IO_READ) || is_past_ceiling(pace, IO_WRITE);
    bool pauses = waits && !pace->holds && !pace->is_hurried && !pace->is_awaited && !pace->stop;
    if (pace->thread && !pace->is_parked && pauses != is_asked(pace, PACE_PAUSE))
        pace->overrun_us += (pauses ? -1 : 1) * read_clock(pace->clock);
    atomic_store(&pace->asked, pace->stop ? PACE_STOP : pauses ? PACE_PAUSE : 0);
    if (pace->is_parked && !is_asked(pace, PACE_PAUSE))
        g_cond_signal(&pace->may_go_on);
    g_mutex_unlock(&pace->lock);
}

static bool is_held(Pace *pace)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pace->lock);
    return pace->holds > 0;
}

static void take_priority(const Lane *lane)
{
    static _Thread_local bool is_lowered;
    if (!is_lowered && !lane->is_borrowed)
        priority_lower_for_work(lane->idle_priority);
    is_lowered = true;
}

static void do_piece(void *data)
{
    Pace *pace = data;
    take_priority(pace->lane);
    g_mutex_lock(&pace->lock);
    pace->thread = gettid();
    pthread_getcpuclockid(pthread_self(), &pace->clock);
    int64_t began_us = read_clock(pace->clock);
    pace->cpu_us -= began_us;
    pace->overrun_us = is_asked(pace, PACE_PAUSE) ? -began_us : 0;
    g_mutex_unlock(&pace->lock);

    current = pace;
    pace_asked = &pace->asked;
    if (pace_check(NULL))
        pace->work(pace->job);
    pace_asked = NULL;
    current = NULL;
    has_failed = false;
    g_clear_pointer(&notes, g_hash_table_unref);

    g_mutex_lock(&pace->lock);
    int64_t ended_us = read_clock(pace->clock);
    pace->cpu_us += ended_us;
    pace->thread = 0;
    g_mutex_unlock(&pace->lock);
    cpu_note_paid(ended_us - began_us);
}

static void move_to(Pace *pace, GQueue *queue)
{
    if (pace->queue)
        g_queue_unlink(pace->queue, &pace->link);
    pace->queue = queue;
    if (queue)
        g_queue_push_tail_link(queue, &pace->link);
}

/* Paused work keeps its thread, so that some must always be left for others. */
static bool has_room(Pace *pace)
{
    const Lane *lane = pace->lane;
    int left = lane->most_threads - (int)lane->running.length;
    if (lane->is_borrowed)
        return left > 0;
    int of_pool = 0;
    int of_user = 0;
    for (const GList *link = lane->running.head; link; link = link->next) {
        const Pace *other = link->data;
        of_pool += g_strcmp0(other->pool, pace->pool) == 0;
        of_user += g_strcmp0(other->user, pace->user) == 0;
    }
    return ((of_pool < left || pace->rank < 0) && of_user < USER_THREAD_RATIO * left) ||
           is_held(pace);
}

static bool may_start(Pace *pace)
{
    return is_asked(pace, PACE_STOP) || (!is_asked(pace, PACE_PAUSE) && has_room(pace));
}

/* Others wait behind one that is held, so only allowances go before it. */
static double place_in_line(Pace *pace)
{
    return pace->rank > 0 && is_held(pace) ? 0 : pace->rank;
}

static void end_piece(void *data);

static void start(Pace *pace)
{
    move_to(pace, &pace->lane->running);
    background_run(pace->lane->threads, do_piece, end_piece, pace);
}

/* Work that has cores and waits for a borrowed thread lends them to the piece that has it. */
static void lend_cores(Lane *lane)
{
    if (!lane->is_borrowed || !lane->running.head)
        return;
    bool is_awaited = lane->running.length > 1;
    for (const GList *link = lane->line.head; link && !is_awaited; link = link->next)
        is_awaited = !is_asked(link->data, PACE_PAUSE);
    for (const GList *link = lane->running.head; link; link = link->next) {
        Pace *pace = link->data;
        g_mutex_lock(&pace->lock);
        pace->is_awaited = is_awaited;
        publish_and_unlock(pace);
    }
}

static void start_if_due(Pace *pace)
{
    if (!pace->lane)
        return;
    if (pace->queue == &pace->lane->line && may_start(pace))
        start(pace);
    lend_cores(pace->lane);
}

static bool start_first_in_line(Lane *lane)
{
    Pace *first = NULL;
    for (GList *link = lane->line.head; link; link = link->next) {
        Pace *pace = link->data;
        if (may_start(pace) && (!first || place_in_line(pace) < place_in_line(first)))
            first = pace;
    }
    if (first)
        start(first);
    return first != NULL;
}

static void end_piece(void *data)
{
    Pace *pace = data;
    Lane *lane = g_steal_pointer(&pace->lane);
    move_to(pace, NULL);
    g_mutex_lock(&pace->lock);
    pace->is_hurried = false;
    pace->is_awaited = false;
    pace->is_demoted = false;
    g_clear_error(&pace->stop);
    publish_and_unlock(pace);
    while (start_first_in_line(lane))
        continue;
    lend_cores(lane);
    pace->done(pace->job);
}

static void watch(const Pace *pace)
{
    Lane *lane = pace->lane;
    if (!lane || !lane->watch || pace->queue != &lane->running || pace->is_demoted ||
        evtimer_pending(lane->watch, NULL))
        return;
    struct timeval delay = timeval_from_us(WATCH_US);
    evtimer_add(lane->watch, &delay);
}

/* Only privilege could raise the thread's priority again, so it must get no other work. */
static void demote_if_overrun(Pace *pace)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pace->lock);
    if (!pace->thread || pace->is_parked || pace->is_demoted || !is_asked(pace, PACE_PAUSE))
        return;
    if (pace->overrun_us + read_clock(pace->clock) > MAX_OVERRUN_US) {
        background_retire_threads(pace->lane->threads);
        sched_setscheduler(pace->thread, SCHED_IDLE, &(struct sched_param){0});
        pace->is_demoted = true;
    }
    watch(pace);
}

static void on_watch(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *lane)
{
    for (GList *link = ((Lane *)lane)->running.head; link; link = link->next)
        demote_if_overrun(link->data);
}

Lane *lane_new(struct event_base *loop, int most_threads, bool idle_priority)
{
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){.threads = background_new(loop, BACKGROUND_ON_DEMAND),
                   .idle_priority = idle_priority,
                   .most_threads = most_threads,
                   .watch = evtimer_new(loop, on_watch, lane)};
    return lane;
}

Lane *lane_onto(Background *thread)
{
    Lane *lane = g_new(Lane, 1);
    *lane = (Lane){.threads = thread, .is_borrowed = true, .most_threads = 1};
    return lane;
}

void lane_hurry(Lane *lane)
{
    for (GList *link = lane->running.head; link; link = link->next)
        pace_hurry(link->data);
}

bool lane_settle(Lane *lane)
{
    lane->is_settling = true;
    lane_hurry(lane);
    for (GList *link = lane->line.head; link; link = link->next)
        pace_hurry(link->data);
    while (start_first_in_line(lane))
        continue;
    bool had_work = background_settle(lane->threads);
    lane->is_settling = false;
    return had_work;
}

void lane_free(Lane *lane)
{
    lane_settle(lane);
    if (!lane->is_borrowed) {
        background_free(lane->threads);
        event_free(lane->watch);
    }
    g_free(lane);
}

Pace *pace_new(const char *user)
{
    Pace *pace = g_new0(Pace, 1);
    pace->user = g_strdup(user);
    pace->link.data = pace;
    g_mutex_init(&pace->lock);
    g_cond_init(&pace->may_go_on);
    atomic_init(&pace->asked, PACE_PAUSE);
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        pace->ceilings[direction] = INT64_MAX;
    return pace;
}

void pace_free(Pace *pace)
{
    g_assert(!pace->lane);
    g_mutex_clear(&pace->lock);
    g_cond_clear(&pace->may_go_on);
    g_free(pace->user);
    g_free(pace->pool);
    g_free(pace);
}

void pace_set_pool(Pace *pace, const char *pool)
{
    if (g_strcmp0(pace->pool, pool) == 0)
        return;
    g_free(pace->pool);
    pace->pool = g_strdup(pool);
    start_if_due(pace);
}

void pace_set_rank(Pace *pace, double rank)
{
    pace->rank = rank;
}

void pace_run(Pace *pace, Lane *lane, BackgroundStep work, BackgroundStep done, void *job)
{
    g_assert(!pace->lane);
    pace->lane = lane;
    pace->work = work;
    pace->done = done;
    pace->job = job;
    move_to(pace, &lane->line);
    if (lane->is_settling)
        pace_hurry(pace);
    start_if_due(pace);
}

void pace_set_cores(Pace *pace, int cores)
{
    g_mutex_lock(&pace->lock);
    pace->cores = cores;
    publish_and_unlock(pace);
    start_if_due(pace);
    if (!cores)
        watch(pace);
}

void pace_set_ceiling(Pace *pace, IoDirection direction, int64_t ceiling)
{
    g_mutex_lock(&pace->lock);
    pace->ceilings[direction] = ceiling;
    publish_and_unlock(pace);
    start_if_due(pace);
}

void pace_stop(Pace *pace, const GError *error)
{
    g_mutex_lock(&pace->lock);
    if (pace->lane && !pace->stop)
        pace->stop = g_error_copy(error);
    publish_and_unlock(pace);
    start_if_due(pace);
}

int64_t pace_cpu_us(Pace *pace)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&pace->lock);
    return pace->cpu_us + (pace->thread ? read_clock(pace->clock) : 0);
}

static bool is_runnable(pid_t thread)
{
    char text[64] = "";
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/stat", (int)thread);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return true;
    const char *name_end = read(fd, text, sizeof text - 1) > 0 ? strrchr(text, ')') : NULL;
    close(fd);
    return !name_end || g_str_has_prefix(name_end, ") R");
}

bool pace_wants_core(Pace *pace)
{
    if (!pace->lane)
        return false;
    if (pace->queue == &pace->lane->line)
        return pace->lane->is_borrowed || has_room(pace);
    g_mutex_lock(&pace->lock);
    pid_t thread = pace->is_parked ? 0 : pace->thread;
    g_mutex_unlock(&pace->lock);
    return !thread || is_runnable(thread);
}

static void add_holds(Pace *pace, int count)
{
    if (!pace)
        return;
    g_mutex_lock(&pace->lock);
    pace->holds += count;
    g_assert(pace->holds >= 0);
    publish_and_unlock(pace);
}

void pace_hold(Pace *pace)
{
    add_holds(pace, 1);
}

void pace_release(Pace *pace)
{
    add_holds(pace, -1);
}

void pace_hurry(Pace *pace)
{
    if (!pace)
        return;
    g_mutex_lock(&pace->lock);
    pace->is_hurried = true;
    publish_and_unlock(pace);
}

Pace *pace_current(void)
{
    return current;
}

void pace_park(void)
{
    Pace *pace = current;
    g_mutex_lock(&pace->lock);
    pace->is_parked = true;
    while (is_asked(pace, PACE_PAUSE))
        g_cond_wait(&pace->may_go_on, &pace->lock);
    pace->is_parked = false;
    pace->overrun_us = 0;
    g_mutex_unlock(&pace->lock);
}

bool pace_give_up(GError **error)
{
    pace_point();
    if (!is_asked(current, PACE_STOP))
        return true;
    /* It does not change until the piece is over. */
    g_propagate_error(error, g_error_copy(current->stop));
    return false;
}

void pace_fail(const GError *error)
{
    if (!current)
        return;
    g_mutex_lock(&current->lock);
    has_failed |= !current->stop;
    if (!current->stop)
        current->stop = g_error_copy(error);
    publish_and_unlock(current);
}

bool pace_has_failed(GError **error)
{
    if (has_failed) {
        g_clear_error(error);
        pace_check(error);
    }
    return has_failed;
}

GHashTable **pace_notes(void)
{
    return &notes;
}

static int compare_at_pace(gconstpointer a, gconstpointer b, gpointer compare)
{
    pace_point();
    return (*(GCompareFunc *)compare)(a, b);
}

void pace_sort(GPtrArray *array, GCompareFunc compare)
{
    g_ptr_array_sort_with_data(array, compare_at_pace, (gpointer)&compare);
}

static void *allocate_at_pace(size_t size)
{
    pace_point();
    return malloc(size);
}

void pace_free_memory(void *memory)
{
    pace_point();
    free(memory);
}

void pace_watch_json(void)
{
    json_set_alloc_funcs(allocate_at_pace, pace_free_memory);
}

void pace_count_bytes(IoDirection direction, int64_t bytes)
{
    if (!current)
        return;
    g_mutex_lock(&current->lock);
    current->bytes[direction] += bytes;
    publish_and_unlock(current);
}

int64_t pace_bytes(const Pace *pace, IoDirection direction)
{
    return pace->bytes[direction];
}
