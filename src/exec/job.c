#include "exec/job.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/units.h"

#define MAX_START_FAILURES 2
#define RESERVED_WATCH_US 20000
/* Over this long, threads that want a core get at least this part of one, even among others. */
#define TELLING_SPELL_US 8000
#define LEAST_SERVICE 0.3

struct Job {
    Crew *crew;
    GList link; /* among the crew's waiting jobs, while it has cores and no worker */
    Worker *worker;
    GBytes *request;
    const JobEvents *events;
    void *owner;
    ReplyKind expected;
    Cluster *cluster; /* NULL unless its query runs on a cluster */
    char *user;       /* this and the next are what a recall needs to find that query */
    char *token;

    int cores;
    bool late; /* it was not let run at once */
    int64_t created_at;
    int start_failures;
    int64_t cpu_before_us;
    Usage usage;
    int64_t counted_at; /* 0 if it has been paused since */
    int64_t cpu_at_count_us;
    int64_t readings_while_paused;
    struct event *watch;
};

static Process *process_of(const Job *job)
{
    return executor_process(job->worker->executor);
}

static GQueue *queue_of(const Job *job)
{
    return job->late ? &job->crew->waiting_late : &job->crew->waiting;
}

static void job_free(Job *job)
{
    event_free(job->watch);
    g_bytes_unref(job->request);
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

static void leave_crew(Job *job, bool done)
{
    if (job->worker)
        crew_release(g_steal_pointer(&job->worker), done);
    else if (job->cores)
        g_queue_unlink(queue_of(job), &job->link);
}

static void fail(Job *job, GError *error)
{
    leave_crew(job, false);
    job->events->on_done(job->owner, NULL, error);
    g_error_free(error);
    job_free(job);
}

static bool check_reserved_limits(const Job *job, GError **error)
{
    const Engine *engine = job->crew->engine;
    static const char *const works[ROLE_COUNT] = {[ROLE_ANALYZER] = "Analysing a query",
                                                  [ROLE_READER] = "A query on SYS views",
                                                  [ROLE_RECALLER] = "Ending a query"};
    const char *work = works[job->crew->role];
    if (g_get_monotonic_time() - job->worker->state_since > engine->reserved_timeout_ms * 1000) {
        g_autofree char *limit = units_format(UNIT_TIME, engine->reserved_timeout_ms);
        return error_set(error, ERR_TIMEOUT, "%s may take at most the system_query_timeout of %s",
                         work, limit);
    }
    return process_memory(process_of(job)) <= engine->reserved_memory ||
           error_set(error, ERR_LIMIT, "%s may use at most %" PRId64 "MB of memory", work,
                     engine->reserved_memory / MIB);
}

static void on_watch(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    GError *error = NULL;
    if (!check_reserved_limits(data, &error))
        fail(data, error);
}

Job *engine_start(Engine *engine, const JobRequest *request, int cores, const JobEvents *events,
                  void *owner)
{
    char *text = job_request_encode(request);
    Job *job = g_new(Job, 1);
    *job = (Job){
        .crew = &engine->crews[job_request_role(request)],
        .link.data = job,
        .request = g_bytes_new_take(text, strlen(text)),
        .expected = job_request_reply(request),
        .events = events,
        .owner = owner,
        .late = !cores,
        .created_at = g_get_monotonic_time(),
        .watch = event_new(engine->loop, -1, EV_PERSIST, on_watch, job),
    };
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
    job->worker = worker;
    job->cpu_before_us = process_cpu_us(process_of(job));
    executor_send_request(worker->executor, job->request);
    job_set_cores(job, job->cores);
    if (job->crew->role != ROLE_EXECUTOR) {
        struct timeval interval = timeval_from_us(RESERVED_WATCH_US);
        event_add(job->watch, &interval);
    }
}

void job_receive(Job *job, FrameType type, GBytes *payload)
{
    if (type == FRAME_ROWS) {
        if (job->events->on_rows)
            job->events->on_rows(job->owner, payload);
        return;
    }
    gsize length = 0;
    const char *text = g_bytes_get_data(payload, &length);
    g_autoptr(GError) error = NULL;
    g_autoptr(JobReply) reply = job_reply_decode(
        text, length, type == FRAME_COLUMNS ? REPLY_COLUMNS : job->expected, &error);
    if (type == FRAME_COLUMNS) {
        if (job->cluster && reply && reply->kind == REPLY_COLUMNS)
            job->events->on_columns(job->owner, reply->columns);
        return;
    }
    if (reply && reply->kind == REPLY_FAILURE)
        error_set(&error, reply->failure.code, "%s", reply->failure.message);
    job->readings_while_paused = 0;
    job_measure(job, false);
    /* A cluster that failed to answer may also have missed the executor's own cancel. */
    if (job->cluster && error && error_code(error) == ERR_PROTOCOL)
        recall_if_sent(job, process_of(job)->page, error->message);
    /* After an internal error the engine may refuse all further work, so its process goes. */
    bool broken = !reply || (error && error_code(error) == ERR_INTERNAL);
    leave_crew(job, !broken && !reply->spent);
    job->events->on_done(job->owner, error ? NULL : reply, error);
    job_free(job);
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
    job->worker = NULL;
    event_del(job->watch);
    if (job->cores)
        g_queue_push_head_link(queue_of(job), &job->link);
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
    /* The page is read once the process can send no more. It stays until that is reaped. */
    const CounterPage *page = job->cluster && job->worker ? process_of(job)->page : NULL;
    leave_crew(job, false);
    if (page)
        recall_if_sent(job, page, reason);
    job_free(job);
}

void job_set_cores(Job *job, int cores)
{
    if (job->cluster)
        cores = job->crew->engine->cores;
    bool was_paused = !job->cores;
    job->cores = cores;
    if (!cores)
        job->counted_at = 0;
    job->readings_while_paused = 0;
    if (job->worker) {
        crew_set_cores(job->worker, cores);
    } else if (was_paused != !cores) {
        (cores ? g_queue_push_tail_link : g_queue_unlink)(queue_of(job), &job->link);
        crew_dispatch(job->crew);
    }
}

void job_hold_rows(Job *job, bool held)
{
    if (job->worker)
        executor_set_reading(job->worker->executor, !held);
}

/* A query that waits on its client wakes when the server does, so it is often caught runnable. */
static double measure_demand(Job *job)
{
    job->usage.threads = process_runnable_threads(process_of(job));
    double demand = job->usage.threads;
    int64_t now = g_get_monotonic_time();
    double used_us = (double)(job->usage.cpu_us - job->cpu_at_count_us);
    if (job->counted_at && now - job->counted_at >= TELLING_SPELL_US)
        demand = MIN(demand, used_us / (double)(now - job->counted_at) / LEAST_SERVICE);
    job->counted_at = now;
    job->cpu_at_count_us = job->usage.cpu_us;
    return demand;
}

static void read_metrics(Job *job)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        job->usage.metrics[metric] = process_of(job)->page->metrics[metric];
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
    if (job->cluster)
        return measure_remote(job);
    Usage *usage = &job->usage;
    /* A process that is starting has one thread. */
    usage->demand = job->cores && !job->worker ? 1 : -1;
    usage->threads = job->worker ? -1 : 0;
    if (!job->worker)
        return usage;
    Process *process = process_of(job);
    /* A paused process is read twice: the first reading may come before it has stopped. */
    job->readings_while_paused = process->paused ? job->readings_while_paused + 1 : 0;
    if (job->readings_while_paused > 2)
        return usage;
    int64_t cpu_us = process_cpu_us(process) - job->cpu_before_us;
    usage->cpu_us = MAX(usage->cpu_us, cpu_us);
    read_metrics(job);
    if (!process->paused)
        usage->memory_bytes = process_memory(process);
    if (!process->paused && count_threads)
        usage->demand = measure_demand(job);
    return usage;
}
