#include "server/query/governor.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "server/history.h"
#include "server/query/views.h"

/* However many others run, a query without a limit of its own may plan on this much. */
#define MIN_MEMORY_PART (256 * MIB)

#define STOPPING "Query killed: the server is stopping"

struct Governor {
    Scheduler *scheduler;
    History *history;
    GHashTable *runs; /* query id -> Run */
    struct event *timer;
    int64_t timer_due;
    bool crowded; /* at the last tick, more threads wanted a core than there are cores */
    bool closed;
};

static void sample(Run *run, bool with_demand, int64_t now)
{
    if (!run->job || !query_holds_executor(run->query))
        return;
    const Usage *usage = job_measure(run->job, with_demand);
    Sample reading = {
        .cpu_us = usage->cpu_us,
        .memory_bytes = usage->memory_bytes,
        .demand = usage->demand,
    };
    memcpy(reading.metrics, usage->metrics, sizeof reading.metrics);
    scheduler_sample(run->query, &reading, now);
    const Spool *spool = run->operation->spool;
    bool waits_for_client = spool && spool_limit_reached(spool);
    profile_read(&run->profile, usage->cpu_us, waits_for_client ? 0 : usage->threads, now);
}

static int count_local(const Governor *governor)
{
    int count = 0;
    for (const GList *link = scheduler_started(governor->scheduler)->head; link; link = link->next)
        count += query_is_local(link->data);
    return count;
}

void governor_sample(Run *run)
{
    const Governor *governor = run->server->governor;
    int64_t now = g_get_monotonic_time();
    sample(run, false, now);
    profile_account(&run->profile, governor->crowded && count_local(governor) > 1, now);
}

static void sample_all(Governor *governor, int64_t now)
{
    const GQueue *started = scheduler_started(governor->scheduler);
    bool shares_cores = scheduler_plan(governor->scheduler) != NULL;
    int threads = 0;
    for (const GList *link = started->head; link; link = link->next) {
        Run *run = ((Query *)link->data)->owner;
        if (!query_is_local(run->query)) {
            sample(run, false, now);
            continue;
        }
        sample(run, shares_cores || profile_wants_count(&run->profile, now), now);
        threads += MIN(run->profile.threads, run->profile.cores);
    }
    governor->crowded = threads > scheduler_capacity(governor->scheduler)->cores;
    for (const GList *link = started->head; link; link = link->next) {
        Run *run = ((Query *)link->data)->owner;
        profile_account(&run->profile, governor->crowded, now);
    }
}

static void note_cores(const Governor *governor, Run *run)
{
    profile_set_cores(&run->profile, run->query->cores,
                      scheduler_capacity(governor->scheduler)->cores, g_get_monotonic_time());
}

static void start(const Governor *governor, Run *run)
{
    const Query *query = run->query;
    const Capacity *capacity = scheduler_capacity(governor->scheduler);
    int64_t memory = query->memory_limit;
    const char *source = "its pool's QUERY_MEMORY_LIMIT or MEMORY_LIMIT";
    if (memory == UNSET || memory > capacity->memory_limit) {
        int sharers = count_local(governor);
        int64_t part = capacity->memory_limit / MAX(sharers, 1);
        memory = MIN(MAX(part, MIN_MEMORY_PART), capacity->memory_limit);
        source = "the server's memory_limit";
    }
    g_autofree char *name =
        g_strdup_printf("the %" PRId64 "MB that %s gave it", memory / MIB, source);
    if (query->pool_path)
        operation_log(run->operation, "Running in pool %s", query->pool_path);
    else if (scheduler_plan(governor->scheduler))
        operation_log(run->operation, "Running unmanaged");
    note_cores(governor, run);
    run_execute(run, memory, name, capacity->spill_limit);
}

static void conclude(Governor *governor, Run *run, const GError *error)
{
    g_hash_table_remove(governor->runs, run->operation->query_id);
    if (run->query->state == QUERY_KILLED || run->query->state == QUERY_REJECTED)
        log_info("Query %s of %s: %s", run->operation->query_id, run->user, error->message);
    run_conclude(run, error);
}

static void conclude_as_decided(Governor *governor, Run *run)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, run->query->state == QUERY_KILLED ? ERR_KILLED : ERR_REJECTED, "%s",
              run->query->end_reason);
    conclude(governor, run, error);
}

static void carry_out(Governor *governor, const Decision *decision)
{
    Run *run = decision->query->owner;
    switch (decision->kind) {
    case DECIDE_WAIT:
        operation_log(run->operation, "%s: %s",
                      decision->query->state == QUERY_PAUSED ? "Paused" : "Queued", decision->text);
        break;
    case DECIDE_START:
        if (query_holds_executor(run->query))
            start(governor, run);
        break;
    case DECIDE_CORES:
        if (run->job) {
            job_set_cores(run->job, run->query->cores);
            note_cores(governor, run);
        }
        break;
    case DECIDE_MOVED:
        operation_log(run->operation, "%s", decision->text);
        log_info("Query %s of %s: %s", run->operation->query_id, run->user, decision->text);
        break;
    case DECIDE_TRIGGER:
        operation_log(run->operation, "%s", decision->text);
        history_record(governor->history, RECORD_TRIGGER_EVENT, views_trigger_row(run, decision));
        break;
    case DECIDE_END:
        conclude_as_decided(governor, run);
        break;
    }
}

/* Follows every event that the scheduler is given. */
static void settle(Governor *governor)
{
    for (Decision *decision; (decision = scheduler_next_decision(governor->scheduler));) {
        carry_out(governor, decision);
        decision_free(decision);
    }
    int64_t due = scheduler_next_tick(governor->scheduler);
    if (due == governor->timer_due)
        return;
    governor->timer_due = due;
    if (due == NEVER) {
        evtimer_del(governor->timer);
    } else {
        struct timeval delay = timeval_from_us(due - g_get_monotonic_time());
        evtimer_add(governor->timer, &delay);
    }
}

static void on_tick(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Governor *governor = data;
    int64_t now = g_get_monotonic_time();
    sample_all(governor, now);
    governor->timer_due = NEVER;
    scheduler_tick(governor->scheduler, now);
    settle(governor);
}

Governor *governor_new(struct event_base *loop, Capacity capacity, History *history)
{
    Governor *governor = g_new(Governor, 1);
    *governor = (Governor){
        .scheduler = scheduler_new(capacity),
        .history = history,
        .runs = g_hash_table_new(g_str_hash, g_str_equal),
        .timer = evtimer_new(loop, on_tick, governor),
        .timer_due = NEVER,
    };
    return governor;
}

void governor_free(Governor *governor)
{
    scheduler_free(governor->scheduler);
    g_hash_table_unref(governor->runs);
    event_free(governor->timer);
    g_free(governor);
}

void governor_set_capacity(Governor *governor, Capacity capacity)
{
    scheduler_set_capacity(governor->scheduler, capacity, g_get_monotonic_time());
    settle(governor);
}

void governor_activate(Governor *governor, Plan *plan)
{
    if (plan)
        log_info("Resource plan %s is in force", plan->name);
    else
        log_info("No resource plan is in force");
    scheduler_activate(governor->scheduler, plan, g_get_monotonic_time());
    settle(governor);
}

const Scheduler *governor_scheduler(const Governor *governor)
{
    return governor->scheduler;
}

Run *governor_find(const Governor *governor, const char *query_id)
{
    return g_hash_table_lookup(governor->runs, query_id);
}

static void collect(void *id G_GNUC_UNUSED, void *run, void *runs)
{
    g_ptr_array_add(runs, run);
}

static int by_arrival(const void *a, const void *b)
{
    return (*(Run *const *)a)->query->arrival < (*(Run *const *)b)->query->arrival ? -1 : 1;
}

GPtrArray *governor_runs(const Governor *governor)
{
    GPtrArray *runs = g_ptr_array_new();
    g_hash_table_foreach(governor->runs, collect, runs);
    g_ptr_array_sort(runs, by_arrival);
    return runs;
}

void governor_submit(Governor *governor, Run *run)
{
    operation_log(run->operation, "Query ID: %s", run->operation->query_id);
    if (governor->closed) {
        g_autoptr(GError) error = NULL;
        error_set(&error, ERR_KILLED, STOPPING);
        governor_stop(governor, run, error);
        return;
    }
    g_hash_table_insert(governor->runs, run->operation->query_id, run);
    scheduler_submit(governor->scheduler, run->query, g_get_monotonic_time());
    settle(governor);
}

void governor_finish(Governor *governor, Run *run)
{
    scheduler_finish(governor->scheduler, run->query, g_get_monotonic_time());
    bool finished = run->query->state == QUERY_FINISHED;
    settle(governor);
    if (finished)
        conclude(governor, run, NULL);
}

void governor_stop(Governor *governor, Run *run, const GError *error)
{
    governor_sample(run);
    scheduler_stop(governor->scheduler, run->query, run_state_for(error), error->message,
                   g_get_monotonic_time());
    conclude(governor, run, error);
    settle(governor);
}

bool governor_move(Governor *governor, Run *run, const char *path, const char *reason,
                   GError **error)
{
    governor_sample(run);
    bool moved = scheduler_move(governor->scheduler, run->query, path, reason,
                                g_get_monotonic_time(), error);
    settle(governor);
    return moved;
}

guint governor_kill(Governor *governor, RunFilter matches, const void *data, const char *reason)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_KILLED, "%s", reason);
    g_autoptr(GPtrArray) runs = governor_runs(governor);
    guint killed = 0;
    /* Newest first, or each running query that ends would let a waiting one start in vain. */
    for (guint i = runs->len; i-- > 0;) {
        if (!matches || matches(runs->pdata[i], data)) {
            governor_stop(governor, runs->pdata[i], error);
            killed++;
        }
    }
    return killed;
}

static bool is_queued(const Run *run, const void *data G_GNUC_UNUSED)
{
    return run->query->state == QUERY_QUEUED;
}

void governor_close(Governor *governor)
{
    governor->closed = true;
    governor_kill(governor, is_queued, NULL, STOPPING);
}

void governor_kill_all(Governor *governor)
{
    governor_close(governor);
    governor_kill(governor, NULL, NULL, STOPPING);
}
