#include "server/run/governor.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"

/* However many others run, a query without a limit of its own may plan on this much. */
#define MIN_MEMORY_PART (256 * MIB)

#define STOPPING "Query killed: the server is stopping"

struct Governor {
    Scheduler *scheduler;
    GHashTable *queries; /* query id -> Governed */
    struct event *timer;
    int64_t timer_due;
    bool crowded; /* at the last tick, more threads wanted a core than there are cores */
    bool closed;
};

void governed_init(Governed *governed, const char *id, Identity identity,
                   const GovernedEvents *events, void *owner)
{
    *governed = (Governed){.id = id,
                           .query = query_new(identity, g_get_monotonic_time(), governed),
                           .events = events,
                           .owner = owner};
}

QueryState governor_state_for(const GError *error)
{
    ErrorCode code = error_code(error);
    return code == ERR_CANCELLED ? QUERY_CANCELLED
           : code == ERR_KILLED  ? QUERY_KILLED
                                 : QUERY_FAILED;
}

static void sample(Governed *governed, bool with_demand, int64_t now)
{
    bool waits_for_client = false;
    const Usage *usage =
        query_holds_executor(governed->query)
            ? governed->events->sample(governed->owner, with_demand, &waits_for_client)
            : NULL;
    if (!usage)
        return;
    Sample reading = {
        .cpu_us = usage->cpu_us,
        .memory_bytes = usage->memory_bytes,
        .demand = usage->demand,
    };
    memcpy(reading.metrics, usage->metrics, sizeof reading.metrics);
    scheduler_sample(governed->query, &reading, now);
    profile_read(&governed->profile, usage->cpu_us, waits_for_client ? 0 : usage->threads, now);
}

static int count_local(const Governor *governor)
{
    int count = 0;
    for (const GList *link = scheduler_started(governor->scheduler)->head; link; link = link->next)
        count += query_is_local(link->data);
    return count;
}

void governor_sample(const Governor *governor, Governed *governed)
{
    int64_t now = g_get_monotonic_time();
    sample(governed, false, now);
    profile_account(&governed->profile, governor->crowded && count_local(governor) > 1, now);
}

static void sample_all(Governor *governor, int64_t now)
{
    const GQueue *started = scheduler_started(governor->scheduler);
    bool shares_cores = scheduler_plan(governor->scheduler) != NULL;
    int threads = 0;
    for (const GList *link = started->head; link; link = link->next) {
        Governed *governed = ((Query *)link->data)->owner;
        if (!query_is_local(governed->query)) {
            sample(governed, false, now);
            continue;
        }
        sample(governed, shares_cores || profile_wants_count(&governed->profile, now), now);
        threads += MIN(governed->profile.threads, governed->profile.cores);
    }
    governor->crowded = threads > scheduler_capacity(governor->scheduler)->cores;
    for (const GList *link = started->head; link; link = link->next) {
        Governed *governed = ((Query *)link->data)->owner;
        profile_account(&governed->profile, governor->crowded, now);
    }
}

static void note_cores(const Governor *governor, Governed *governed)
{
    profile_set_cores(&governed->profile, governed->query->cores,
                      scheduler_capacity(governor->scheduler)->cores, g_get_monotonic_time());
}

static void start(const Governor *governor, Governed *governed)
{
    const Query *query = governed->query;
    const Capacity *capacity = scheduler_capacity(governor->scheduler);
    int64_t memory = query->memory_limit;
    const char *source = "its pool's QUERY_MEMORY_LIMIT or MEMORY_LIMIT";
    if (memory == UNSET || memory > capacity->memory_limit) {
        int sharers = count_local(governor);
        int64_t part = capacity->memory_limit / MAX(sharers, 1);
        memory = MIN(MAX(part, MIN_MEMORY_PART), capacity->memory_limit);
        source = "the server's memory_limit";
    }
    char *name = g_strdup_printf("the %" PRId64 "MB that %s gave it", memory / MIB, source);
    note_cores(governor, governed);
    governed->events->start(governed->owner, (Limits){memory, name, capacity->spill_limit});
}

static void conclude(Governor *governor, Governed *governed, const GError *error)
{
    g_hash_table_remove(governor->queries, governed->id);
    governed->events->end(governed->owner, error);
}

static void conclude_as_decided(Governor *governor, Governed *governed)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, governed->query->state == QUERY_KILLED ? ERR_KILLED : ERR_REJECTED, "%s",
              governed->query->end_reason);
    conclude(governor, governed, error);
}

static void carry_out(Governor *governor, const Decision *decision)
{
    Governed *governed = decision->query->owner;
    switch (decision->kind) {
    case DECIDE_WAIT:
    case DECIDE_MOVED:
    case DECIDE_TRIGGER:
        governed->events->tell(governed->owner, decision);
        break;
    case DECIDE_START:
        if (query_holds_executor(governed->query))
            start(governor, governed);
        break;
    case DECIDE_CORES:
        if (governed->events->set_cores(governed->owner, governed->query->cores))
            note_cores(governor, governed);
        break;
    case DECIDE_END:
        conclude_as_decided(governor, governed);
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

Governor *governor_new(struct event_base *loop, Capacity capacity)
{
    Governor *governor = g_new(Governor, 1);
    *governor = (Governor){
        .scheduler = scheduler_new(capacity),
        .queries = g_hash_table_new(g_str_hash, g_str_equal),
        .timer = evtimer_new(loop, on_tick, governor),
        .timer_due = NEVER,
    };
    return governor;
}

void governor_free(Governor *governor)
{
    scheduler_free(governor->scheduler);
    g_hash_table_unref(governor->queries);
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

Governed *governor_find(const Governor *governor, const char *query_id)
{
    return g_hash_table_lookup(governor->queries, query_id);
}

static void collect(void *id G_GNUC_UNUSED, void *governed, void *queries)
{
    g_ptr_array_add(queries, governed);
}

static int by_arrival(const void *a, const void *b)
{
    return (*(Governed *const *)a)->query->arrival < (*(Governed *const *)b)->query->arrival ? -1
                                                                                             : 1;
}

GPtrArray *governor_queries(const Governor *governor)
{
    GPtrArray *queries = g_ptr_array_new();
    g_hash_table_foreach(governor->queries, collect, queries);
    g_ptr_array_sort(queries, by_arrival);
    return queries;
}

void governor_submit(Governor *governor, Governed *governed)
{
    if (governor->closed) {
        g_autoptr(GError) error = NULL;
        error_set(&error, ERR_KILLED, STOPPING);
        governor_stop(governor, governed, error);
        return;
    }
    g_hash_table_insert(governor->queries, (char *)governed->id, governed);
    scheduler_submit(governor->scheduler, governed->query, g_get_monotonic_time());
    settle(governor);
}

void governor_finish(Governor *governor, Governed *governed)
{
    scheduler_finish(governor->scheduler, governed->query, g_get_monotonic_time());
    bool finished = governed->query->state == QUERY_FINISHED;
    settle(governor);
    if (finished)
        conclude(governor, governed, NULL);
}

void governor_stop(Governor *governor, Governed *governed, const GError *error)
{
    governor_sample(governor, governed);
    scheduler_stop(governor->scheduler, governed->query, governor_state_for(error), error->message,
                   g_get_monotonic_time());
    conclude(governor, governed, error);
    settle(governor);
}

bool governor_move(Governor *governor, Governed *governed, const char *path, const char *reason,
                   GError **error)
{
    governor_sample(governor, governed);
    bool moved = scheduler_move(governor->scheduler, governed->query, path, reason,
                                g_get_monotonic_time(), error);
    settle(governor);
    return moved;
}

guint governor_kill(Governor *governor, GovernedFilter matches, const void *data,
                    const char *reason)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, ERR_KILLED, "%s", reason);
    g_autoptr(GPtrArray) queries = governor_queries(governor);
    guint killed = 0;
    /* Newest first, or each running query that ends would let a waiting one start in vain. */
    for (guint i = queries->len; i-- > 0;) {
        if (!matches || matches(queries->pdata[i], data)) {
            governor_stop(governor, queries->pdata[i], error);
            killed++;
        }
    }
    return killed;
}

static bool is_queued(const Governed *governed, const void *data G_GNUC_UNUSED)
{
    return governed->query->state == QUERY_QUEUED;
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
