#include "server/run/governor.h"

#include <inttypes.h>
#include <string.h>

#include "base/cpu.h"
#include "base/error.h"
#include "base/log.h"
#include "exec/machine.h"

/* However many others run, a query without a limit of its own may plan on this much. */
#define MIN_MEMORY_PART (256 * MIB)

/* A limit that follows the disk goes in these steps, as each change is a setting of the engine. */
#define SPILL_STEP (64 * MIB)

/* Work pays at most this many times its own CPU in overhead, and old overhead is forgotten. */
#define MAX_SURCHARGE 3
#define MAX_OVERHEAD_US 20000

#define STOPPING "Query killed: the server is stopping"

struct GovernorWalk {
    Governor *governor;
    const GList *next; /* NULL once it is past `last` */
    const GList *last;
};

struct Governor {
    Scheduler *scheduler;
    GHashTable *queries; /* query id -> Governed */
    GQueue arrived;      /* the same, oldest first */
    GList *walks;        /* over those */
    GQueue recored;      /* of Query: those whose owners have yet to be told of their cores */
    bool is_telling;
    Query *on_loop;           /* whose work the event loop is doing, or NULL */
    int64_t on_loop_since_us; /* by the loop's CPU clock */
    int64_t overhead_us;      /* the server's CPU that no pool has paid for yet */
    int64_t step_began_at;    /* put forward by what statements have paid for since */
    CpuObserver observer;
    void *observer_data;
    struct event *timer;
    int64_t timer_due;
    bool crowded; /* at the last tick, more threads wanted a core than there are cores */
    bool closed;
    const char *followed_folder;
};

void governed_init(Governed *governed, const char *id, Identity identity,
                   const GovernedEvents *events, void *owner)
{
    *governed = (Governed){.id = id,
                           .query = query_new(identity, g_get_monotonic_time(), governed),
                           .events = events,
                           .owner = owner,
                           .link.data = governed};
    if (id)
        governed->query->timesheet = timesheet_new(id, governed->query->submitted_at);
}

/* A pool that has had little of its share goes first in a line for threads. */
static double rank_of(const Query *query)
{
    int64_t now = g_get_monotonic_time();
    if (query_is_on_allowance(query, now))
        return -1;
    return livepool_recent_cores(query->pool, now) /
           MAX(query->pool->own_share, FRACTION_TOLERANCE);
}

void governed_pace(const Governed *governed, Pace *pace)
{
    pace_set_rank(pace, rank_of(governed->query));
    pace_set_cores(pace, governed->query->cores);
}

static QueryState state_for(const GError *error)
{
    ErrorCode code = error_code(error);
    return code == ERR_CANCELLED ? QUERY_CANCELLED
           : code == ERR_KILLED  ? QUERY_KILLED
                                 : QUERY_FAILED;
}

/*
 * Waking the loop and its threads, ticks and history belong to no one statement. Whoever is charged
 * next pays for them, which is mostly who caused them. Work that is paused pays nothing, or the
 * cost of watching it could keep it in debt for ever.
 */
static int64_t pass_on_overhead(Governor *governor, const char *path, int64_t own_us)
{
    governor->overhead_us += cpu_take_overhead_us();
    int64_t due_us = MIN(governor->overhead_us, MAX_OVERHEAD_US);
    int64_t paid_us = MIN(due_us, own_us * MAX_SURCHARGE);
    governor->overhead_us = due_us - paid_us;
    if (paid_us)
        scheduler_charge_pool(governor->scheduler, path, paid_us, g_get_monotonic_time());
    return paid_us;
}

/* Follows every charge to a pool. */
static void account(Governor *governor, const char *path, int engine, int64_t cpu_us)
{
    if (cpu_us <= 0)
        return;
    if (engine == LOCAL_ENGINE)
        cpu_us += pass_on_overhead(governor, path, cpu_us);
    if (governor->observer)
        governor->observer(governor->observer_data, path, engine, cpu_us);
}

static void charge_loop(Governor *governor)
{
    int64_t cpu_us = thread_cpu_us() - governor->on_loop_since_us;
    governor->on_loop_since_us += cpu_us;
    if (!governor->on_loop) {
        governor->overhead_us += cpu_us;
        return;
    }
    governor->step_began_at += cpu_us;
    scheduler_charge(governor->scheduler, governor->on_loop, cpu_us, g_get_monotonic_time());
    account(governor, governor->on_loop->pool_path, LOCAL_ENGINE, cpu_us);
}

static bool is_on_engine(const Query *query)
{
    return query_holds_executor(query) ||
           (query->state == QUERY_WORKING && query->work == WORK_LIGHT);
}

static void sample(Governor *governor, Governed *governed, bool with_demand, int64_t now)
{
    Query *query = governed->query;
    Usage usage = governed->events->sample(governed->owner, with_demand);
    Sample reading = {
        .cpu_us = usage.cpu_us,
        .memory_bytes = usage.memory_bytes,
        .demand = usage.demand,
        .shortfall = usage.shortfall,
        .meters = {usage.core_wait_us, usage.metrics[METRIC_IO_US], usage.process_wait_us},
        .has_core_wait = usage.demand >= 0,
    };
    memcpy(reading.metrics, usage.metrics, sizeof reading.metrics);
    memcpy(reading.is_stalled, usage.is_stalled, sizeof reading.is_stalled);
    if (usage.is_stalled[IO_READ] || usage.is_stalled[IO_WRITE])
        solo_note_hold(&governed->solo);
    int64_t used_us = MAX(usage.cpu_us - query->sampled_us, 0);
    scheduler_sample(query, &reading, now);
    if (query_has_ended(query))
        governor_charge_pool(governor, query->pool_path, used_us);
    else
        account(governor, query->pool_path, query_is_local(query) ? LOCAL_ENGINE : query->engine,
                used_us);
    if (is_on_engine(query))
        solo_read(&governed->solo, governed->solo.cpu_us + used_us, usage.threads, now);
}

static int count_local(const Governor *governor)
{
    int count = 0;
    for (const GList *link = scheduler_started(governor->scheduler)->head; link; link = link->next)
        count += query_is_local(link->data);
    return count;
}

void governor_sample(Governor *governor, Governed *governed)
{
    int64_t now = g_get_monotonic_time();
    sample(governor, governed, false, now);
    solo_account(&governed->solo, governor->crowded && count_local(governor) > 1, now);
}

static void sample_all(Governor *governor, int64_t now)
{
    const GQueue *started = scheduler_started(governor->scheduler);
    bool shares_cores = scheduler_plan(governor->scheduler) != NULL;
    int threads = 0;
    for (const GList *link = started->head; link; link = link->next) {
        Governed *governed = ((Query *)link->data)->owner;
        if (!query_is_local(governed->query)) {
            sample(governor, governed, false, now);
            continue;
        }
        sample(governor, governed, shares_cores || solo_wants_count(&governed->solo, now), now);
        threads += MIN(governed->solo.threads, governed->solo.cores);
    }
    for (const GList *link = scheduler_working(governor->scheduler)->head; link; link = link->next)
        sample(governor, ((Query *)link->data)->owner, shares_cores, now);
    governor->crowded = threads > scheduler_capacity(governor->scheduler)->cores;
    for (const GList *link = started->head; link; link = link->next) {
        Governed *governed = ((Query *)link->data)->owner;
        solo_account(&governed->solo, governor->crowded, now);
    }
}

static void note_cores(const Governor *governor, Governed *governed)
{
    bool runs = is_on_engine(governed->query);
    if (runs || governed->solo.cores)
        solo_set_cores(&governed->solo, runs ? governed->query->cores : 0,
                       scheduler_capacity(governor->scheduler)->cores, g_get_monotonic_time());
}

static int64_t spilled_bytes(const Governor *governor)
{
    int64_t bytes = 0;
    for (const GList *link = scheduler_started(governor->scheduler)->head; link;
         link = link->next) {
        const Query *query = link->data;
        bytes += query_is_local(query) ? query->metrics[METRIC_SPILLED_BYTES] : 0;
    }
    return bytes;
}

/* Half of what would be free with no spills. */
static int64_t spill_limit(const Governor *governor)
{
    if (!governor->followed_folder)
        return scheduler_capacity(governor->scheduler)->spill_limit;
    int64_t half = (machine_free_disk(governor->followed_folder) + spilled_bytes(governor)) / 2;
    return MAX(half - half % SPILL_STEP, SPILL_STEP);
}

static void review_spill_limit(const Governor *governor)
{
    scheduler_set_spill_limit(governor->scheduler, spill_limit(governor));
}

void governor_follow_disk(Governor *governor, const char *folder)
{
    governor->followed_folder = folder;
    review_spill_limit(governor);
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
    review_spill_limit(governor);
    note_cores(governor, governed);
    governed->events->start(governed->owner, (Limits){memory, name, capacity->spill_limit});
}

static void stop_as_decided(const Governed *governed)
{
    g_autoptr(GError) error = NULL;
    error_set(&error, governed->query->state == QUERY_KILLED ? ERR_KILLED : ERR_REJECTED, "%s",
              governed->query->end_reason);
    governed->events->stop(governed->owner, error);
}

static void carry_out(Governor *governor, const Decision *decision)
{
    Governed *governed = decision->query->owner;
    if (!governed)
        return;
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
        g_queue_push_tail(&governor->recored, query_ref(decision->query));
        break;
    case DECIDE_CEILINGS:
        governed->events->set_ceilings(governed->owner);
        break;
    case DECIDE_END:
        stop_as_decided(governed);
        break;
    }
}

/* An owner may go on with its work at once, and so add to those that are to be told. */
static void tell_cores(Governor *governor)
{
    if (governor->is_telling)
        return;
    governor->is_telling = true;
    for (Query *query; (query = g_queue_pop_head(&governor->recored)); query_unref(query)) {
        Governed *governed = query->owner;
        if (!governed)
            continue;
        note_cores(governor, governed);
        governed->events->set_cores(governed->owner, query->cores);
    }
    governor->is_telling = false;
}

/* The timer is never put back, so a stream of brief statements leaves it alone. */
static void set_timer(Governor *governor)
{
    int64_t due = scheduler_next_tick(governor->scheduler);
    if (due >= governor->timer_due)
        return;
    governor->timer_due = due;
    struct timeval delay = timeval_from_us(due - g_get_monotonic_time());
    evtimer_add(governor->timer, &delay);
}

/* Follows every event that the scheduler is given. */
static void settle(Governor *governor)
{
    for (Decision *decision; (decision = scheduler_next_decision(governor->scheduler));) {
        carry_out(governor, decision);
        decision_free(decision);
    }
    if (!governor->on_loop)
        tell_cores(governor);
    set_timer(governor);
}

static void on_tick(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Governor *governor = data;
    int64_t now = g_get_monotonic_time();
    governor->timer_due = NEVER;
    if (now >= scheduler_next_tick(governor->scheduler)) {
        charge_loop(governor);
        sample_all(governor, now);
        if (spilled_bytes(governor))
            review_spill_limit(governor);
        scheduler_tick(governor->scheduler, now);
    }
    settle(governor);
}

Query *governor_enter(Governor *governor, Query *query)
{
    Query *outer = governor->on_loop;
    if (query != outer)
        charge_loop(governor);
    governor->on_loop = query_ref(query);
    return outer;
}

void governor_leave(Governor *governor, Query *outer)
{
    if (!outer)
        tell_cores(governor);
    if (governor->on_loop != outer)
        charge_loop(governor);
    query_unref(governor->on_loop);
    governor->on_loop = outer;
}

void governor_begin_step(Governor *governor)
{
    governor->step_began_at = g_get_monotonic_time();
}

/* A step's time is its CPU unless it lost its core. Reading the CPU takes a system call. */
int64_t governor_end_step(Governor *governor)
{
    charge_loop(governor);
    int64_t took_us = g_get_monotonic_time() - governor->step_began_at;
    int64_t cpu_us = CLAMP(took_us, 0, governor->overhead_us);
    governor->overhead_us -= cpu_us;
    return cpu_us;
}

Governor *governor_new(struct event_base *loop, Capacity capacity)
{
    Governor *governor = g_new(Governor, 1);
    *governor = (Governor){
        .scheduler = scheduler_new(capacity),
        .queries = g_hash_table_new(g_str_hash, g_str_equal),
        .timer = evtimer_new(loop, on_tick, governor),
        .timer_due = NEVER,
        .on_loop_since_us = thread_cpu_us(),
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

GPtrArray *governor_queries(const Governor *governor)
{
    GPtrArray *queries = g_ptr_array_sized_new(governor->arrived.length);
    for (const GList *link = governor->arrived.head; link; link = link->next)
        g_ptr_array_add(queries, link->data);
    return queries;
}

GovernorWalk *governor_walk_new(Governor *governor)
{
    GovernorWalk *walk = g_new(GovernorWalk, 1);
    *walk = (GovernorWalk){governor, governor->arrived.head, governor->arrived.tail};
    governor->walks = g_list_prepend(governor->walks, walk);
    return walk;
}

Governed *governor_walk_next(GovernorWalk *walk)
{
    const GList *link = walk->next;
    if (!link)
        return NULL;
    walk->next = link == walk->last ? NULL : link->next;
    return link->data;
}

void governor_walk_free(GovernorWalk *walk)
{
    walk->governor->walks = g_list_remove(walk->governor->walks, walk);
    g_free(walk);
}

static void walk_around(void *data, void *leaving)
{
    GovernorWalk *walk = data;
    if (walk->next == leaving)
        governor_walk_next(walk);
    if (walk->last == leaving)
        walk->last = walk->last->prev;
}

void governor_arrive(Governor *governor, Governed *governed)
{
    if (governed->id) {
        g_hash_table_insert(governor->queries, (char *)governed->id, governed);
        g_queue_push_tail_link(&governor->arrived, &governed->link);
    }
    scheduler_arrive(governor->scheduler, governed->query, g_get_monotonic_time());
}

void governor_work(Governor *governor, Governed *governed, WorkKind work)
{
    scheduler_work(governor->scheduler, governed->query, work, g_get_monotonic_time());
    note_cores(governor, governed);
    settle(governor);
}

void governor_rest(Governor *governor, Governed *governed)
{
    scheduler_rest(governor->scheduler, governed->query, g_get_monotonic_time());
    note_cores(governor, governed);
    settle(governor);
}

static void ask(Governor *governor, Governed *governed,
                void (*event)(Scheduler *, Query *, int64_t))
{
    if (governor->closed) {
        g_autoptr(GError) error = NULL;
        error_set(&error, ERR_KILLED, STOPPING);
        governed->events->stop(governed->owner, error);
        return;
    }
    event(governor->scheduler, governed->query, g_get_monotonic_time());
    settle(governor);
}

void governor_submit(Governor *governor, Governed *governed)
{
    ask(governor, governed, scheduler_submit);
}

void governor_check_request(Governor *governor, Governed *governed)
{
    ask(governor, governed, scheduler_check_request);
}

void governor_end(Governor *governor, Governed *governed, const GError *error)
{
    Query *query = governed->query;
    governor_sample(governor, governed);
    if (governor->on_loop == query)
        charge_loop(governor);
    if (governed->id) {
        g_hash_table_remove(governor->queries, governed->id);
        g_list_foreach(governor->walks, walk_around, &governed->link);
        g_queue_unlink(&governor->arrived, &governed->link);
    }
    query->owner = NULL;
    /* Its client is about to be answered. */
    scheduler_claim(governor->scheduler, query->pool_path, MIN_CLAIM_US, g_get_monotonic_time());
    if (error)
        scheduler_stop(governor->scheduler, query, state_for(error), error->message,
                       g_get_monotonic_time());
    else
        scheduler_finish(governor->scheduler, query, g_get_monotonic_time());
    settle(governor);
}

void governor_attend(Governor *governor, const char *pool_path, Caller *caller)
{
    int64_t now = g_get_monotonic_time();
    scheduler_claim(governor->scheduler, pool_path, caller_calls(caller, now), now);
    settle(governor);
}

void governor_expect(Governor *governor, const char *pool_path, Caller *caller)
{
    int64_t now = g_get_monotonic_time();
    scheduler_claim(governor->scheduler, pool_path, caller_is_answered(caller, now), now);
    settle(governor);
}

void governor_charge_pool(Governor *governor, const char *path, int64_t cpu_us)
{
    scheduler_charge_pool(governor->scheduler, path, cpu_us, g_get_monotonic_time());
    account(governor, path, LOCAL_ENGINE, cpu_us);
}

int64_t governor_pool_delay(Governor *governor, const char *path)
{
    return scheduler_pool_delay(governor->scheduler, path, g_get_monotonic_time());
}

void governor_observe_cpu(Governor *governor, CpuObserver observer, void *data)
{
    governor->observer = observer;
    governor->observer_data = data;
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
    /* Stopping one can end others. */
    g_autoptr(GPtrArray) queries = g_ptr_array_new_with_free_func((GDestroyNotify)query_unref);
    /* Newest first, or each running query that ends would let a waiting one start in vain. */
    for (const GList *link = governor->arrived.tail; link; link = link->prev)
        if (!matches || matches(link->data, data))
            g_ptr_array_add(queries, query_ref(((Governed *)link->data)->query));
    guint killed = 0;
    for (guint i = 0; i < queries->len; i++) {
        const Governed *governed = ((Query *)queries->pdata[i])->owner;
        killed += governed && governed->events->stop(governed->owner, error);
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
