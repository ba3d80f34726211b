#include "exec/crew.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/log.h"
#include "base/units.h"
#include "exec/job.h"
#include "exec/scratch.h"
#include "storage/folder.h"

/* Idle workers beyond the warm ones are kept this long, since bursts repeat. */
#define SURPLUS_LIFE_US (60 * (int64_t)G_USEC_PER_SEC)
/* A start would slow the query that took a warm worker, and a short one soon gives it back. */
#define TOP_UP_DELAY_US 250000
/* A worker that holds more than this after tidying up is replaced. */
#define MAX_IDLE_MEMORY (96 * MIB)

static void set_state(Worker *worker, WorkerState state)
{
    g_queue_unlink(&worker->crew->workers[worker->state], &worker->link);
    event_del(worker->start_timer);
    worker->state = state;
    worker->state_since = g_get_monotonic_time();
    g_queue_push_tail_link(&worker->crew->workers[state], &worker->link);
}

static void retire(Worker *worker)
{
    set_state(worker, WORKER_DYING);
    executor_kill(worker->executor);
}

static int64_t count(const Crew *crew, WorkerState state)
{
    return crew->workers[state].length;
}

static void on_retirement(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Crew *crew = data;
    while (count(crew, WORKER_IDLE) > crew->warm) {
        Worker *longest_idle = g_queue_peek_head(&crew->workers[WORKER_IDLE]);
        int64_t left = longest_idle->state_since + SURPLUS_LIFE_US - g_get_monotonic_time();
        if (left > 0) {
            struct timeval delay = timeval_from_us(left);
            evtimer_add(crew->retirement, &delay);
            return;
        }
        retire(longest_idle);
    }
}

static void become_ready(Worker *worker)
{
    Process *process = executor_process(worker->executor);
    if (worker->state == WORKER_STARTING) {
        worker->crew->failing = false;
        process_survey(process);
    }
    if (worker->outdated ||
        (worker->state == WORKER_TIDYING && process_memory(process) > MAX_IDLE_MEMORY))
        retire(worker);
    else
        set_state(worker, WORKER_IDLE);
    crew_dispatch(worker->crew);
}

/* The worker keeps its job, which returns to the queue when the process has ended. */
static void replace_stale(Worker *worker)
{
    retire(worker);
    crew_outdate(worker->crew);
}

static void on_frame(void *owner, FrameType type, GBytes *payload)
{
    Worker *worker = owner;
    if (worker->job && (type == FRAME_COLUMNS || type == FRAME_ROWS || type == FRAME_DONE))
        job_receive(worker->job, type, payload);
    else if (!worker->job && type == FRAME_READY)
        become_ready(worker);
    else if (type == FRAME_STALE)
        replace_stale(worker);
    else
        executor_kill(worker->executor);
}

static void fail_to_start(Crew *crew, const char *cause, int64_t started_at)
{
    log_error("A new %s process did not start: %s", role_names[crew->role], cause);
    crew->failing = true;
    GQueue *queue = crew->waiting.length ? &crew->waiting : &crew->waiting_late;
    if (queue->length)
        job_miss_worker(g_queue_peek_head(queue), cause, started_at);
}

static void remove_folder(void *folder)
{
    folder_discard(folder);
}

static void worker_free(Worker *worker)
{
    g_queue_unlink(&worker->crew->workers[worker->state], &worker->link);
    background_run(worker->crew->engine->disk, remove_folder, g_free, worker->spill_dir);
    event_free(worker->start_timer);
    g_free(worker);
}

static void on_slow_start(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Worker *worker = data;
    retire(worker);
    fail_to_start(worker->crew, "it was not ready within the system_query_timeout",
                  worker->started_at);
    crew_dispatch(worker->crew);
}

static void on_end(void *owner, const char *how, bool took_request)
{
    Worker *worker = owner;
    Crew *crew = worker->crew;
    WorkerState state = worker->state;
    Job *job = worker->job;
    int64_t started_at = worker->started_at;
    worker_free(worker);
    if (state == WORKER_STARTING)
        fail_to_start(crew, how, started_at);
    else if (state != WORKER_DYING)
        log_warning("One %s process crashed (%s) and is replaced", role_names[crew->role], how);
    if (job)
        job_lose_worker(job, how, took_request, started_at);
    crew_dispatch(crew);
}

static char **command_line(const Crew *crew, const char *spill_dir)
{
    const Engine *engine = crew->engine;
    g_autofree char *threads = g_strdup_printf("%d", engine->cores);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, engine->program, role_names[crew->role], NULL);
    if (crew->role == ROLE_EXECUTOR) {
        g_strv_builder_add_many(words, engine->idle_priority ? "idle" : "low", threads, spill_dir,
                                NULL);
    } else {
        g_strv_builder_add(words, engine->state_dir);
    }
    if (crew->role == ROLE_EXECUTOR || crew->role == ROLE_ANALYZER) {
        g_strv_builder_add(words, engine->warehouse_dir);
        g_strv_builder_addv(words, (const char **)engine->data_dirs);
    }
    return g_strv_builder_end(words);
}

static void start_worker(Crew *crew)
{
    static const ExecutorEvents events = {on_frame, on_end};
    Engine *engine = crew->engine;
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){
        .crew = crew,
        .state = WORKER_STARTING,
        .link.data = worker,
        .started_at = g_get_monotonic_time(),
        .start_timer = evtimer_new(engine->loop, on_slow_start, worker),
    };
    struct timeval patience = timeval_from_us(engine->reserved_timeout_ms * 1000);
    evtimer_add(worker->start_timer, &patience);
    worker->spill_dir = g_strdup_printf("%s/" SCRATCH_PREFIX "spill-%" PRIu64, engine->scratch_dir,
                                        engine->workers_started++);
    g_queue_push_tail_link(&crew->workers[WORKER_STARTING], &worker->link);

    g_auto(GStrv) argv = command_line(crew, worker->spill_dir);
    g_autoptr(GError) error = NULL;
    worker->executor = executor_start(engine->loop, argv, &events, worker, &error);
    if (!worker->executor) {
        worker_free(worker);
        fail_to_start(crew, error->message, g_get_monotonic_time());
    }
}

/* A worker that is killed is replaced at once, as its memory is already on its way back. */
static bool is_short_staffed(const Crew *crew)
{
    int64_t soon_free =
        count(crew, WORKER_STARTING) + count(crew, WORKER_IDLE) + count(crew, WORKER_TIDYING);
    return soon_free < crew->waiting.length + crew->waiting_late.length +
                           (crew->failing ? 0 : crew->warm) &&
           soon_free + count(crew, WORKER_BUSY) < crew->max;
}

/* One at a time, so that a burst of starts cannot hold up the event loop. */
static void on_staffing(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Crew *crew = data;
    if (is_short_staffed(crew))
        start_worker(crew);
    crew_dispatch(crew);
}

static void assign(Crew *crew, GQueue *jobs, int64_t spared)
{
    while (jobs->length && count(crew, WORKER_IDLE) > spared) {
        Worker *worker = g_queue_peek_tail(&crew->workers[WORKER_IDLE]);
        set_state(worker, WORKER_BUSY);
        worker->job = g_queue_pop_head_link(jobs)->data;
        job_assign(worker->job, worker);
    }
}

void crew_dispatch(Crew *crew)
{
    /* While others can be started, a burst leaves one warm worker for a query with a free share. */
    bool can_spare = crew->warm > 0 && !crew->failing && count(crew, WORKER_BUSY) + 1 < crew->max;
    assign(crew, &crew->waiting, 0);
    assign(crew, &crew->waiting_late, can_spare);
    static const struct timeval now = {0};
    static const struct timeval later = {.tv_usec = TOP_UP_DELAY_US};
    bool can_wait = count(crew, WORKER_IDLE) > 0 && !crew->waiting_late.length;
    if (!is_short_staffed(crew))
        evtimer_del(crew->staffing);
    else if (!can_wait || !evtimer_pending(crew->staffing, NULL))
        evtimer_add(crew->staffing, can_wait ? &later : &now);
    if (count(crew, WORKER_IDLE) > crew->warm && !evtimer_pending(crew->retirement, NULL))
        evtimer_add(crew->retirement, &now);
}

void crew_set_cores(Worker *worker, int cores)
{
    bool confined = cores > 0 && cores < worker->crew->engine->cores;
    cpu_set_t taken;
    CPU_ZERO(&taken);
    for (const GList *link = worker->crew->workers[WORKER_BUSY].head; confined && link;
         link = link->next) {
        const Process *other = executor_process(((Worker *)link->data)->executor);
        if (link->data != worker && !other->paused)
            CPU_OR(&taken, &taken, &other->last_cpus);
    }
    process_set_cores(executor_process(worker->executor), cores, confined ? &taken : NULL);
}

void crew_release(Worker *worker, bool done)
{
    worker->job = NULL;
    if (done) {
        crew_set_cores(worker, worker->crew->engine->cores);
        set_state(worker, WORKER_TIDYING);
    } else {
        retire(worker);
        crew_dispatch(worker->crew);
    }
}

void crew_outdate(Crew *crew)
{
    while (count(crew, WORKER_IDLE))
        retire(g_queue_peek_head(&crew->workers[WORKER_IDLE]));
    for (WorkerState state = 0; state < WORKER_STATE_COUNT; state++)
        for (const GList *link = crew->workers[state].head; link; link = link->next)
            ((Worker *)link->data)->outdated = true;
}

void crew_init(Crew *crew, Engine *engine, Role role)
{
    *crew = (Crew){
        .engine = engine,
        .role = role,
        .staffing = evtimer_new(engine->loop, on_staffing, crew),
        .retirement = evtimer_new(engine->loop, on_retirement, crew),
    };
}

void crew_clear(Crew *crew)
{
    for (WorkerState state = 0; state < WORKER_STATE_COUNT; state++) {
        for (Worker *worker; (worker = g_queue_peek_head(&crew->workers[state]));) {
            executor_destroy(worker->executor);
            worker_free(worker);
        }
    }
    event_free(crew->staffing);
    event_free(crew->retirement);
}
