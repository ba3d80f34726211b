#include "exec/job.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"
#include "exec/demand.h"
#include "exec/supply.h"

#define MAX_START_FAILURES 2
#define RESERVED_WATCH_US 20000
/* A job with no slot is heavy if it brings this much, or once it has used or lasted this much. */
#define HEAVY_BULK (32 * KIB)
#define HEAVY_CPU_US 100000
#define HEAVY_WAIT_US 1000000

struct Job {
    Ticket ticket; /* it waits in the rota while it has cores, no worker and no reply */
    Crew *crew;
    Worker *worker;
    GBytes *head;   /* of its request */
    GBytes *bulk;   /* likewise, and may be NULL */
    Supply *supply; /* NULL unless it reads SYS views */
    const JobEvents *events;
    void *owner;
    ReplyKind expected;
    Cluster *cluster; /* NULL unless its query runs on a cluster */
    char *user;       /* this and the next are what a recall needs to find that query */
    char *token;

    int cores;
    int64_t ceilings[IO_DIRECTIONS];
    bool abortable;   /* nothing depends on its process's being dead once it is cancelled */
    bool gave_rows;   /* so it cannot start again */
    int64_t ran_us;   /* on its worker, and not paused */
    int64_t timed_at; /* when that was last added to */
    int64_t created_at;
    int start_failures;
    int64_t cpu_before_us;
    int64_t core_wait_before_us;
    int64_t wait_timed_at; /* when its wait for a process was last added to */
    Usage usage;
    JobTrace *trace; /* its owner's; may be NULL */
    Demand demand;
    int64_t readings_while_paused;
    struct event *watch;

    /* A large reply is read on a thread, which has the last three to itself. */
    Pace *decoding;
    int64_t cpu_before_decoding_us;
    GBytes *payload;
    JobReply *reply;
    GError *fault;
};

static Process *process_of(const Job *job)
{
    return executor_process(job->worker->executor);
}

static int64_t cpu_so_far(const Job *job)
{
    return process_cpu_us(process_of(job)) + supply_cpu_us(job->supply);
}

Job *job_of(Ticket *ticket)
{
    return (Job *)((char *)ticket - offsetof(Job, ticket));
}

int64_t job_created_at(const Job *job)
{
    return job->created_at;
}

bool job_has_cores(const Job *job)
{
    return job->cores > 0 && !job->cluster;
}

static void set_name(char **name, const char *text)
{
    if (g_strcmp0(*name, text) == 0)
        return;
    g_clear_pointer(name, g_ref_string_release);
    *name = text ? g_ref_string_new_intern(text) : NULL;
}

static void note_patron(Job *job)
{
    Patron patron = job->events->patron ? job->events->patron(job->owner) : (Patron){0};
    set_name(&job->ticket.pool, patron.pool);
    set_name(&job->ticket.user, patron.user);
    job->ticket.admitted = patron.has_slot || !job->crew->rota.seats;
}

static void job_free(Job *job)
{
    event_free(job->watch);
    set_name(&job->ticket.pool, NULL);
    set_name(&job->ticket.user, NULL);
    g_bytes_unref(job->head);
    g_bytes_unref(job->bulk);
    g_clear_pointer(&job->decoding, pace_free);
    g_bytes_unref(job->payload);
    job_reply_unref(job->reply);
    g_clear_error(&job->fault);
    supply_close(job->supply);
    cluster_unref(job->cluster);
    g_free(job->user);
    g_free(job->token);
    g_free(job);
}

/* With no id, the query is sought by its token. */
static void recall(Job *job, const char *id, const char *reason)
{
    RecallRequest request = {.way = id ? RECALL_BY_ID : RECALL_BY_TOKEN,
                             .key = id ? id : job->token,
                             .user = job->user,
                             .reason = reason ? reason : "Query was cancelled"};
    recalls_send(job->crew->engine->recalls, job->cluster, &request);
}

static void recall_if_sent(Job *job, const CounterPage *page, const char *reason)
{
    g_autofree char *id = g_strndup(page->remote_id, sizeof page->remote_id);
    if (*id)
        recall(job, id, reason);
}

/* Comes before any change to its cores or its worker. */
static void time_wait_for_process(Job *job)
{
    int64_t now = g_get_monotonic_time();
    if (job->cores && !job->worker && !job->payload)
        job->usage.process_wait_us += now - job->wait_timed_at;
    job->wait_timed_at = now;
}

/* Gives the process's own count, from which a thread that ends takes its part. */
static int64_t read_core_wait(Job *job)
{
    int64_t waited_us = process_waited_us(process_of(job));
    job->core_wait_before_us = MIN(job->core_wait_before_us, waited_us - job->usage.core_wait_us);
    job->usage.core_wait_us = waited_us - job->core_wait_before_us;
    return waited_us;
}

static Worker *unseat(Job *job)
{
    time_wait_for_process(job);
    event_del(job->watch);
    supply_disconnect(job->supply);
    g_queue_unlink(&job->crew->rota.seated, &job->ticket.link);
    return g_steal_pointer(&job->worker);
}

static void leave_crew(Job *job, Release how)
{
    if (job->worker) {
        note_patron(job);
        crew_release(unseat(job), how, job->ticket.pool);
    } else if (job->cores) {
        g_queue_unlink(&job->crew->rota.waiting, &job->ticket.link);
    }
}

static void fail(Job *job, GError *error)
{
    leave_crew(job, RELEASE_KILL);
    job->events->on_done(job->owner, NULL, error);
    g_error_free(error);
    job_free(job);
}

static bool check_reserved_limits(const Job *job, GError **error)
{
    const Engine *engine = job->crew->engine;
    static const char *const works[ROLE_COUNT] = {[ROLE_ANALYZER] = "Analysing a query",
                                                  [ROLE_READER] = "A query that has no slot",
                                                  [ROLE_RECALLER] = "Ending a query"};
    const char *work = works[job->crew->role];
    if (job->ran_us > engine->reserved_timeout_ms * 1000) {
        g_autofree char *limit = units_format(UNIT_TIME, engine->reserved_timeout_ms);
        return error_set(error, ERR_TIMEOUT, "%s may take at most the system_query_timeout of %s",
                         work, limit);
    }
    return process_memory(process_of(job)) <= engine->reserved_memory ||
           error_set(error, ERR_LIMIT, "%s may use at most %" PRId64 "MB of memory", work,
                     engine->reserved_memory / MIB);
}

/* Counts its running time so far, and watches it for as long as it runs with no slot. */
static void keep_watch(Job *job)
{
    int64_t now = g_get_monotonic_time();
    if (evtimer_pending(job->watch, NULL))
        job->ran_us += now - job->timed_at;
    job->timed_at = now;
    bool has_slot = job->ticket.admitted && job->crew->role != ROLE_RECALLER;
    if (!job->cores || has_slot)
        event_del(job->watch);
    else if (!evtimer_pending(job->watch, NULL))
        event_add(job->watch, &(struct timeval){.tv_usec = RESERVED_WATCH_US});
}

/* It has turned heavy where there is no seat for that, and will start again when there is. */
static void give_up_seat(Job *job)
{
    job_measure(job, false);
    leave_crew(job, RELEASE_ABORT);
    g_queue_push_tail_link(&job->crew->rota.waiting, &job->ticket.link);
    crew_dispatch(job->crew);
}

/* An analysis that waits for a store or the metastore uses no CPU, but has a seat all the same. */
static bool has_turned_heavy(Job *job)
{
    return job_measure(job, false)->cpu_us > HEAVY_CPU_US ||
           (job->expected == REPLY_ANALYSIS && job->ran_us > HEAVY_WAIT_US);
}

static void on_watch(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Job *job = data;
    GError *error = NULL;
    /* It may have got a slot with no change in its cores. */
    note_patron(job);
    keep_watch(job);
    if (evtimer_pending(job->watch, NULL) && !check_reserved_limits(job, &error)) {
        fail(job, error);
    } else if (!job->ticket.heavy && has_turned_heavy(job)) {
        job->ticket.heavy = true;
        if (job->gave_rows || rota_admits(&job->crew->rota, &job->ticket))
            crew_dispatch(job->crew);
        else
            give_up_seat(job);
    }
}

Job *engine_start(Engine *engine, const JobRequest *request, int cores, const JobEvents *events,
                  void *owner)
{
    char *text = job_request_encode(request);
    Job *job = g_new(Job, 1);
    *job = (Job){
        .crew = &engine->crews[job_request_role(request)],
        .ticket.link.data = &job->ticket,
        .head = g_bytes_new_take(text, strlen(text) + 1),
        .bulk = request->bulk ? g_bytes_ref(request->bulk) : NULL,
        .expected = job_request_reply(request),
        .supply = request->kind == REQUEST_EXECUTE ? request->execute.supply : NULL,
        .events = events,
        .owner = owner,
        .ceilings = {NO_CEILING, NO_CEILING},
        .created_at = g_get_monotonic_time(),
        .watch = event_new(engine->loop, -1, EV_PERSIST, on_watch, job),
    };
    job->abortable = request->kind == REQUEST_ANALYZE ||
                     (request->kind == REQUEST_EXECUTE && !request->execute.orders);
    note_patron(job);
    job->ticket.heavy = job->bulk && g_bytes_get_size(job->bulk) > HEAVY_BULK;
    job->ticket.yields = !cores || crew_is_wasted_by(job->crew, job->ticket.pool);
    job_set_cores(job, cores);
    return job;
}

Job *engine_start_remote(Engine *engine, Cluster *cluster, JobRequest request, const char *query_id,
                         const JobEvents *events, void *owner)
{
    char *token = recalls_token(engine->recalls, query_id);
    request.forward.cluster = cluster;
    request.forward.token = token;
    Job *job = engine_start(engine, &request, engine->cores, events, owner);
    job->cluster = cluster_ref(cluster);
    job->user = g_strdup(request.forward.user);
    job->token = token;
    return job;
}

void job_assign(Job *job, Worker *worker)
{
    g_queue_unlink(&job->crew->rota.waiting, &job->ticket.link);
    g_queue_push_tail_link(&job->crew->rota.seated, &job->ticket.link);
    time_wait_for_process(job);
    job->worker = worker;
    job->ran_us = 0;
    job->cpu_before_us = cpu_so_far(job) - job->usage.cpu_us;
    job->core_wait_before_us = process_waited_us(process_of(job)) - job->usage.core_wait_us;
    crew_set_cores(worker, job->cores);
    if (job->supply)
        supply_connect(job->supply, process_of(job));
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        valve_reset(&process_of(job)->page->valves[direction], job->ceilings[direction]);
    executor_send_request(worker->executor, job->head, job->bulk);
    keep_watch(job);
}

static void decode(void *data)
{
    Job *job = data;
    job->reply = job_reply_decode(job->payload, job->expected, &job->fault);
    if (job->reply && job->reply->kind == REPLY_FAILURE)
        error_set(&job->fault, job->reply->failure.code, "%s", job->reply->failure.message);
}

/* One that was cancelled on its thread has no events. */
static void conclude(void *data)
{
    Job *job = data;
    if (job->events)
        job->events->on_done(job->owner, job->fault ? NULL : job->reply, job->fault);
    job_free(job);
}

static void decode_on_thread(Job *job)
{
    leave_crew(job, RELEASE_DONE);
    job->cpu_before_decoding_us = job->usage.cpu_us;
    job->decoding = pace_new(job->ticket.user ? job->ticket.user : "");
    pace_set_pool(job->decoding, job->ticket.pool);
    pace_set_cores(job->decoding, job->cores);
    pace_run(job->decoding, job->crew->engine->decoders, decode, conclude, job);
}

static void receive_done(Job *job, GBytes *payload)
{
    job->payload = g_bytes_ref(payload);
    job->readings_while_paused = 0;
    job_measure(job, false);
    read_core_wait(job);
    if (!job->cluster && job_reply_is_large(payload)) {
        decode_on_thread(job);
        return;
    }
    decode(job);
    /* A cluster that failed to answer may also have missed the executor's own cancel. */
    if (job->cluster && job->fault && error_code(job->fault) == ERR_PROTOCOL)
        recall_if_sent(job, process_of(job)->page, job->fault->message);
    leave_crew(job, job->reply ? RELEASE_DONE : RELEASE_KILL);
    conclude(job);
}

void job_receive(Job *job, FrameType type, GBytes *payload)
{
    if (type == FRAME_DONE) {
        receive_done(job, payload);
    } else if (type == FRAME_ROWS) {
        job->gave_rows = true;
        if (job->events->on_rows)
            job->events->on_rows(job->owner, payload);
    } else if (job->cluster) {
        g_autoptr(JobReply) reply = job_reply_decode(payload, REPLY_COLUMNS, NULL);
        if (reply && reply->kind == REPLY_COLUMNS)
            job->events->on_columns(job->owner, reply->columns);
    }
}

void job_miss_worker(Job *job, const char *cause, int64_t started_at)
{
    if (started_at < job->created_at || ++job->start_failures < MAX_START_FAILURES)
        return;
    GError *error = NULL;
    error_set(&error, ERR_INTERNAL, "Cannot start an executor process for the query: %s", cause);
    fail(job, error);
}

void job_lose_worker(Job *job, const char *how, bool took_request, int64_t started_at)
{
    unseat(job);
    if (job->cores)
        g_queue_push_head_link(&job->crew->rota.waiting, &job->ticket.link);
    /* A process that died while idle has not touched the query, which can go to another. */
    if (took_request) {
        GError *error = NULL;
        error_set(&error, ERR_INTERNAL, "The query's executor process crashed (%s)", how);
        if (job->cluster)
            recall(job, NULL, error->message);
        fail(job, error);
    } else {
        job_miss_worker(job, how, started_at);
    }
}

void job_cancel(Job *job, const char *reason)
{
    if (job->decoding) {
        g_autoptr(GError) error = NULL;
        error_set(&error, ERR_CANCELLED, "Query was cancelled");
        job->events = NULL;
        pace_stop(job->decoding, error);
        return;
    }
    /* The page is read once the process can send no more. It stays until that is reaped. */
    const CounterPage *page = job->cluster && job->worker ? process_of(job)->page : NULL;
    leave_crew(job, job->abortable ? RELEASE_ABORT : RELEASE_KILL);
    if (page)
        recall_if_sent(job, page, reason);
    job_free(job);
}

void job_set_cores(Job *job, int cores)
{
    if (job->cluster)
        cores = job->crew->engine->cores;
    time_wait_for_process(job);
    bool was_paused = !job->cores;
    job->cores = cores;
    if (!cores)
        demand_interrupt(&job->demand);
    job->readings_while_paused = 0;
    note_patron(job);
    if (job->decoding) {
        pace_set_cores(job->decoding, cores);
    } else if (job->worker) {
        crew_set_cores(job->worker, cores);
        crews_follow_grants(job->crew->engine);
        keep_watch(job);
    } else if (was_paused != !cores) {
        (cores ? g_queue_push_tail_link : g_queue_unlink)(&job->crew->rota.waiting,
                                                          &job->ticket.link);
        crew_dispatch(job->crew);
    }
}

void job_set_ceiling(Job *job, IoDirection direction, int64_t ceiling)
{
    job->ceilings[direction] = ceiling;
    if (job->worker)
        valve_set_ceiling(&process_of(job)->page->valves[direction], ceiling);
}

void job_hold_rows(Job *job, bool held)
{
    if (!job->worker)
        return;
    executor_set_reading(job->worker->executor, !held);
    /* Its client may keep it waiting for long. */
    if (held && !job->ticket.heavy) {
        job->ticket.heavy = true;
        crew_dispatch(job->crew);
    }
}

void job_keep_trace(Job *job, JobTrace *trace)
{
    trace->operator_count = trace->table_count = 0;
    job->trace = trace;
}

static double measure_demand(Job *job)
{
    Process *process = process_of(job);
    job->usage.threads = process_runnable_threads(process) + supply_runnable_threads(job->supply);
    demand_observe(&job->demand, (ThreadTimes){.at = g_get_monotonic_time(),
                                               .runnable_threads = job->usage.threads,
                                               .ran_us = job->usage.cpu_us,
                                               .waited_us = read_core_wait(job)});
    job->usage.shortfall = job->demand.shortfall;
    return job->demand.cores;
}

static void read_metrics(Job *job)
{
    if (job->trace)
        trace_copy(job->trace, &process_of(job)->page->trace);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        job->usage.metrics[metric] = process_of(job)->page->metrics[metric];
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++) {
        const Valve *valve = &process_of(job)->page->valves[direction];
        job->usage.metrics[metric_of_io(direction)] = valve->moved;
        job->usage.is_stalled[direction] = valve->waiters > 0;
    }
}

/* A cluster reports only the peak of a query's memory. */
static const Usage *measure_remote(Job *job)
{
    Usage *usage = &job->usage;
    if (job->worker)
        read_metrics(job);
    usage->cpu_us = MAX(usage->cpu_us, usage->metrics[METRIC_CPU_MS] * 1000);
    usage->memory_bytes = usage->metrics[METRIC_PEAK_MEMORY];
    usage->demand = -1;
    usage->threads = 0;
    return usage;
}

const Usage *job_measure(Job *job, bool count_threads)
{
    time_wait_for_process(job);
    if (job->cluster)
        return measure_remote(job);
    Usage *usage = &job->usage;
    if (job->decoding) {
        usage->cpu_us = job->cpu_before_decoding_us + pace_cpu_us(job->decoding);
        usage->demand = usage->threads = 1;
        usage->shortfall = 0;
        return usage;
    }
    /* A process that is starting has one thread. */
    usage->demand = job->cores && !job->worker ? rota_admits(&job->crew->rota, &job->ticket) : -1;
    usage->threads = job->worker ? -1 : 0;
    if (!job->worker)
        return usage;
    Process *process = process_of(job);
    process_enforce_pause(process);
    /* A paused process is read twice: the first reading may come before it has stopped. */
    job->readings_while_paused = process->stopped ? job->readings_while_paused + 1 : 0;
    if (job->readings_while_paused > 2)
        return usage;
    int64_t cpu_us = cpu_so_far(job) - job->cpu_before_us;
    usage->cpu_us = MAX(usage->cpu_us, cpu_us);
    read_metrics(job);
    if (!process->paused)
        usage->memory_bytes = process_memory(process) + supply_memory(job->supply);
    if (!process->paused && count_threads)
        usage->demand = measure_demand(job);
    return usage;
}
