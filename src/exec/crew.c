#include "exec/crew.h"

#include <inttypes.h>

#include "base/error.h"
#include "base/log.h"
#include "base/units.h"
#include "exec/job.h"
#include "exec/scratch.h"
#include "storage/folder.h"
#include "storage/remote/tickets.h"

/* Idle workers beyond the warm ones are kept this long, since bursts repeat. */
#define SURPLUS_LIFE_US (60 * (int64_t)G_USEC_PER_SEC)
/* A start would slow the query that took a warm worker, and a short one soon gives it back. */
#define TOP_UP_DELAY_US 250000
/* A worker that holds more than this after tidying up is replaced. */
#define MAX_IDLE_MEMORY (96 * MIB)
/* An abort that takes more is no cheaper than a new process. */
#define ABORT_CPU_US 20000
#define ABORT_TIME_US G_USEC_PER_SEC
#define ABORT_WATCH_US 10000
/* A pool may have no further job, so its start, abort or tidying gives way to others only this
 * long. */
#define MAX_PAUSE_US 500000
#define WASTE_MEMORY_US (10 * (int64_t)G_USEC_PER_SEC)

static void set_state(Worker *worker, WorkerState state)
{
    g_queue_unlink(&worker->crew->workers[worker->state], &worker->link);
    event_del(worker->timer);
    worker->state = state;
    worker->state_since = g_get_monotonic_time();
    g_queue_push_tail_link(&worker->crew->workers[state], &worker->link);
}

static void retire(Worker *worker)
{
    set_state(worker, WORKER_DYING);
    if (worker->executor)
        executor_kill(worker->executor);
}

static int64_t count(const Crew *crew, WorkerState state)
{
    return crew->workers[state].length;
}

static void set_pool(char **place, char *pool)
{
    g_autoptr(GRefString) old = *place;
    *place = pool ? g_ref_string_acquire(pool) : NULL;
}

static void set_paused(Worker *worker, bool paused)
{
    Process *process = executor_process(worker->executor);
    if (paused != process->paused)
        process_set_cores(process, paused ? 0 : worker->crew->engine->cores, NULL);
}

/* Whether other pools' jobs have cores, and none of this one's has. */
static bool is_passed_over(const Engine *engine, const char *pool)
{
    bool others_run = false;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        for (const GList *link = engine->crews[role].rota.seated.head; link; link = link->next) {
            Ticket *ticket = link->data;
            if (!job_has_cores(job_of(ticket)))
                continue;
            if (ticket->pool == pool)
                return false;
            others_run = true;
        }
    }
    return others_run;
}

/* A job that waits for a process has been granted cores, and lends them. */
static void pause_unless_granted(Worker *worker, const char *pool)
{
    Crew *crew = worker->crew;
    int64_t left = worker->state_since + MAX_PAUSE_US - g_get_monotonic_time();
    bool pauses =
        pool && left > 0 && is_passed_over(crew->engine, pool) && !rota_wanted(&crew->rota);
    set_paused(worker, pauses);
    struct timeval delay = timeval_from_us(MAX(left, 0));
    if (pauses && !evtimer_pending(crew->pausing, NULL))
        evtimer_add(crew->pausing, &delay);
}

void crews_follow_grants(Engine *engine)
{
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const GQueue *workers = engine->crews[role].workers;
        for (const GList *link = workers[WORKER_STARTING].head; link; link = link->next)
            if (((Worker *)link->data)->executor)
                pause_unless_granted(link->data, ((Worker *)link->data)->hirer);
        for (const GList *link = workers[WORKER_ABORTING].head; link; link = link->next)
            pause_unless_granted(link->data, ((Worker *)link->data)->payer);
        for (const GList *link = workers[WORKER_TIDYING].head; link; link = link->next)
            if (((Worker *)link->data)->is_bloated)
                pause_unless_granted(link->data, ((Worker *)link->data)->payer);
    }
}

static void on_pausing(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *crew)
{
    crews_follow_grants(((Crew *)crew)->engine);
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

static void send_bill(Worker *worker, int64_t cpu_us)
{
    const Engine *engine = worker->crew->engine;
    g_autoptr(GRefString) payer = g_steal_pointer(&worker->payer);
    if (payer && engine->on_cost)
        engine->on_cost(engine->cost_owner, payer, MAX(cpu_us - worker->paid_us, 0));
}

bool crew_is_wasted_by(Crew *crew, const char *pool)
{
    if (g_get_monotonic_time() - crew->wasted_at > WASTE_MEMORY_US)
        g_hash_table_remove_all(crew->wasters);
    return g_hash_table_contains(crew->wasters, pool);
}

/* Its last job's pool will pay for the start too, as for a replacement. */
static void write_off(Worker *worker)
{
    Crew *crew = worker->crew;
    if (worker->payer && !crew_is_wasted_by(crew, worker->payer))
        g_hash_table_add(crew->wasters, g_ref_string_acquire(worker->payer));
    crew->wasted_at = g_get_monotonic_time();
    set_pool(&crew->hirer, worker->payer);
    retire(worker);
}

static void become_ready(Worker *worker)
{
    Process *process = executor_process(worker->executor);
    set_paused(worker, false);
    if (worker->state == WORKER_STARTING) {
        worker->crew->failing = false;
        worker->start_cpu_us = process_cpu_us(process);
        process_survey(process);
    }
    if (worker->state == WORKER_TIDYING && process_memory(process) > MAX_IDLE_MEMORY) {
        write_off(worker);
    } else {
        send_bill(worker, process_cpu_us(process));
        if (worker->outdated)
            retire(worker);
        else
            set_state(worker, WORKER_IDLE);
    }
    crew_dispatch(worker->crew);
}

/* The worker keeps its job, which returns to the queue when the process has ended. */
static void replace_stale(Worker *worker)
{
    retire(worker);
    crew_outdate(worker->crew);
}

/* Jobs wait for a worker that will soon be ready, so one that hangs must not count for ever. */
static void await_readiness(Worker *worker)
{
    struct timeval patience =
        timeval_from_us(worker->crew->engine->reserved_timeout_ms * 1000 + MAX_PAUSE_US);
    evtimer_add(worker->timer, &patience);
}

static void tidy(Worker *worker)
{
    if (executor_process(worker->executor)->page->spent) {
        write_off(worker);
    } else {
        set_paused(worker, false);
        worker->is_bloated = process_memory(executor_process(worker->executor)) > MAX_IDLE_MEMORY;
        set_state(worker, WORKER_TIDYING);
        await_readiness(worker);
    }
    crew_dispatch(worker->crew);
}

static void on_frame(void *owner, FrameType type, GBytes *payload)
{
    Worker *worker = owner;
    if (worker->job && (type == FRAME_COLUMNS || type == FRAME_ROWS || type == FRAME_DONE))
        job_receive(worker->job, type, payload);
    else if (worker->state == WORKER_ABORTING && type == FRAME_DONE)
        tidy(worker);
    else if (!worker->job && type == FRAME_READY)
        become_ready(worker);
    else if (type == FRAME_STALE)
        replace_stale(worker);
    else if (worker->state != WORKER_ABORTING)
        executor_kill(worker->executor);
}

static void fail_to_start(Crew *crew, const char *cause, int64_t started_at)
{
    log_error("A new %s process did not start: %s", role_names[crew->role], cause);
    crew->failing = true;
    Ticket *first = rota_next(&crew->rota, false);
    if (first)
        job_miss_worker(job_of(first), cause, started_at);
}

static void remove_folder(void *folder)
{
    folder_discard(folder);
}

static void worker_free(Worker *worker)
{
    g_queue_unlink(&worker->crew->workers[worker->state], &worker->link);
    background_run(worker->crew->engine->disk, remove_folder, g_free, worker->spill_dir);
    event_free(worker->timer);
    set_pool(&worker->hirer, NULL);
    set_pool(&worker->payer, NULL);
    g_free(worker);
}

static void watch_abort(Worker *worker)
{
    int64_t used_us = process_cpu_us(executor_process(worker->executor)) - worker->paid_us;
    if (used_us > ABORT_CPU_US || g_get_monotonic_time() - worker->state_since > ABORT_TIME_US)
        write_off(worker);
    else
        evtimer_add(worker->timer, &(struct timeval){.tv_usec = ABORT_WATCH_US});
}

static void on_timer(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Worker *worker = data;
    if (worker->state == WORKER_ABORTING) {
        watch_abort(worker);
    } else if (worker->state == WORKER_TIDYING) {
        write_off(worker);
    } else {
        retire(worker);
        fail_to_start(worker->crew, "it was not ready within the system_query_timeout",
                      worker->started_at);
    }
    crew_dispatch(worker->crew);
}

static void on_end(void *owner, const char *how, bool took_request, int64_t cpu_us)
{
    Worker *worker = owner;
    Crew *crew = worker->crew;
    WorkerState state = worker->state;
    Job *job = worker->job;
    int64_t started_at = worker->started_at;
    send_bill(worker, cpu_us + worker->start_cpu_us);
    worker_free(worker);
    if (state == WORKER_STARTING)
        fail_to_start(crew, how, started_at);
    else if (state != WORKER_DYING)
        log_warning("One %s process crashed (%s) and is replaced", role_names[crew->role], how);
    if (job)
        job_lose_worker(job, how, took_request, started_at);
    crew_dispatch(crew);
}

static bool reads_tables(const Crew *crew)
{
    return crew->role == ROLE_EXECUTOR || crew->role == ROLE_ANALYZER;
}

static char **command_line(const Crew *crew, const char *spill_dir)
{
    const Engine *engine = crew->engine;
    g_autofree char *threads = g_strdup_printf("%d", engine->cores);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, engine->program, role_names[crew->role],
                            engine->idle_priority ? "idle" : "low", threads, spill_dir,
                            engine->state_dir, NULL);
    if (reads_tables(crew))
        g_strv_builder_addv(words, (const char **)engine->places);
    return g_strv_builder_end(words);
}

/* The spawning thread has this to itself. It waits there until the child has run its program. */
typedef struct {
    Worker *worker;
    char **argv;
    int tickets;
    Process *process;
    GError *error;
} Spawning;

static void spawn(void *data)
{
    Spawning *spawning = data;
    spawning->process = process_spawn(spawning->argv, spawning->tickets, &spawning->error);
}

static void on_spawned(void *data)
{
    static const ExecutorEvents events = {on_frame, on_end};
    g_autofree Spawning *spawning = data;
    g_autoptr(GError) error = spawning->error;
    g_strfreev(spawning->argv);
    Worker *worker = spawning->worker;
    Crew *crew = worker->crew;
    if (spawning->process) {
        worker->executor = executor_new(crew->engine->loop, spawning->process, &events, worker);
        if (worker->state == WORKER_DYING)
            executor_kill(worker->executor);
        crews_follow_grants(crew->engine);
        return;
    }
    int64_t started_at = worker->started_at;
    worker_free(worker);
    fail_to_start(crew, error->message, started_at);
    crew_dispatch(crew);
}

static void start_worker(Crew *crew)
{
    Engine *engine = crew->engine;
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){
        .crew = crew,
        .state = WORKER_STARTING,
        .link.data = worker,
        .started_at = g_get_monotonic_time(),
        .state_since = g_get_monotonic_time(),
        .timer = evtimer_new(engine->loop, on_timer, worker),
    };
    set_pool(&worker->hirer, crew->hirer);
    await_readiness(worker);
    worker->spill_dir = g_strdup_printf("%s/" SCRATCH_PREFIX "spill-%" PRIu64, engine->scratch_dir,
                                        engine->workers_started++);
    g_queue_push_tail_link(&crew->workers[WORKER_STARTING], &worker->link);

    Spawning *spawning = g_new(Spawning, 1);
    *spawning = (Spawning){worker, .argv = command_line(crew, worker->spill_dir),
                           .tickets = reads_tables(crew) ? tickets_socket() : -1};
    background_run(engine->spawner, spawn, on_spawned, spawning);
}

/* A worker that is killed is replaced at once, as its memory is already on its way back. */
static bool is_short_staffed(const Crew *crew)
{
    int64_t soon_free = count(crew, WORKER_STARTING) + count(crew, WORKER_IDLE) +
                        count(crew, WORKER_ABORTING) + count(crew, WORKER_TIDYING);
    return soon_free < rota_wanted(&crew->rota) + (crew->failing ? 0 : crew->warm) &&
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

static void assign(Crew *crew)
{
    /* While others can be started, a burst leaves one warm worker for a pool with a free share. */
    bool can_spare = crew->warm > 0 && !crew->failing && count(crew, WORKER_BUSY) + 1 < crew->max;
    while (count(crew, WORKER_IDLE)) {
        Ticket *ticket = rota_next(&crew->rota, can_spare && count(crew, WORKER_IDLE) == 1);
        if (!ticket)
            return;
        Worker *worker = g_queue_peek_tail(&crew->workers[WORKER_IDLE]);
        /* The disk may have been freed since it started. */
        if (executor_process(worker->executor)->page->lacks_spill_dir &&
            worker->started_at < job_created_at(job_of(ticket))) {
            retire(worker);
            continue;
        }
        set_pool(&crew->hirer, ticket->pool);
        set_state(worker, WORKER_BUSY);
        worker->job = job_of(ticket);
        job_assign(worker->job, worker);
    }
}

/* Whether a further start would only make a warm worker, and slow those that are awaited. */
static bool can_wait_to_top_up(const Crew *crew)
{
    int64_t wanted = rota_wanted(&crew->rota);
    int64_t starting = count(crew, WORKER_STARTING);
    return wanted ? starting >= wanted && !count(crew, WORKER_BUSY)
                  : starting + count(crew, WORKER_IDLE) > 0;
}

void crew_dispatch(Crew *crew)
{
    assign(crew);
    crews_follow_grants(crew->engine);
    static const struct timeval now = {0};
    static const struct timeval later = {.tv_usec = TOP_UP_DELAY_US};
    bool can_wait = can_wait_to_top_up(crew);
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
    for (Role role = 0; confined && role < ROLE_COUNT; role++) {
        const GQueue *busy = &worker->crew->engine->crews[role].workers[WORKER_BUSY];
        for (const GList *link = busy->head; link; link = link->next) {
            const Process *other = executor_process(((Worker *)link->data)->executor);
            if (link->data != worker && !other->paused)
                CPU_OR(&taken, &taken, &other->last_cpus);
        }
    }
    process_set_cores(executor_process(worker->executor), cores, confined ? &taken : NULL);
}

void crew_release(Worker *worker, Release how, char *pool)
{
    Process *process = executor_process(worker->executor);
    worker->job = NULL;
    set_pool(&worker->payer, pool);
    worker->paid_us = process_cpu_us(process);
    if (how == RELEASE_KILL || worker->state == WORKER_DYING ||
        (how == RELEASE_ABORT && process_memory(process) > MAX_IDLE_MEMORY)) {
        write_off(worker);
    } else if (how == RELEASE_DONE) {
        crew_set_cores(worker, worker->crew->engine->cores);
        tidy(worker);
    } else {
        process->page->cancelled = true;
        for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
            valve_shut(&process->page->valves[direction]);
        crew_set_cores(worker, worker->crew->engine->cores);
        executor_set_reading(worker->executor, true);
        set_state(worker, WORKER_ABORTING);
        watch_abort(worker);
    }
    crew_dispatch(worker->crew);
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
        .wasters = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)g_ref_string_release, NULL),
        .staffing = evtimer_new(engine->loop, on_staffing, crew),
        .retirement = evtimer_new(engine->loop, on_retirement, crew),
        .pausing = evtimer_new(engine->loop, on_pausing, crew),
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
    g_hash_table_unref(crew->wasters);
    event_free(crew->staffing);
    event_free(crew->retirement);
    event_free(crew->pausing);
    set_pool(&crew->hirer, NULL);
}
