/*
 * A day has millions of the scheduler's ticks, too many to replay. While queries compete and one
 * of them is young, when credit and first turns decide its latency, the scheduler is ticked and its
 * grants are obeyed. Otherwise the clock leaps to the next event, with each query at its flow.
 */
#include "wm/replay/replay.h"

#include <math.h>

#include "wm/replay/effort.h"
#include "wm/replay/flow.h"
#include "wm/replay/throttle.h"

/* The ticks are divided among the queries, so those of a long history get fewer and longer ones. */
#define TICK_BUDGET 400000
#define MIN_TICKS 4
#define MAX_TICKS 1000
#define MIN_TICK_US 5000
#define MIN_YOUTH_US 200000
/* Measured: what the server, its clients and the changes of turn take while young queries compete.
 */
#define OVERHEAD_CORES 0.1
/* Under short_first a weight falls as CPU is used, so a leap may add only this part to that. */
#define SHORT_FIRST_GROWTH 0.5
#define SHORT_FIRST_LEAP_US 100000.0

typedef enum { STEP_BEFORE, STEP_MAIN, STEP_AFTER } Step;

typedef struct {
    guint index;
    int64_t due;          /* when it reaches the scheduler; after that, when it is abandoned */
    GSequenceIter *entry; /* in the agenda */
    Query *query;
    Step step;
    Needs chore; /* of a step before or after the main one */
    Effort effort;
    double cores; /* that it is using */
} Job;

typedef struct {
    const GArray *arrivals;
    Outcome *outcomes;
    Scheduler *scheduler;
    int cores;
    int64_t tick_us;
    int64_t youth_us;
    int64_t now;
    GSequence *agenda; /* of Job, by `due` */
    GHashTable *jobs;  /* every one that has not ended */
    GPtrArray *active; /* the queries that may be given cores */
    GPtrArray *rated;  /* the RateNode elements that have a rate */
    GPtrArray *done;
} Replay;

static const Arrival *arrival_at(const Replay *replay, guint index)
{
    return &g_array_index(replay->arrivals, Arrival, index);
}

static int by_due(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    const Job *left = a;
    const Job *right = b;
    if (left->due != right->due)
        return left->due < right->due ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static void put_on_agenda(Replay *replay, Job *job, int64_t due)
{
    job->due = due;
    job->entry = g_sequence_insert_sorted(replay->agenda, job, by_due, NULL);
}

static Job *first_on_agenda(const Replay *replay)
{
    GSequenceIter *first = g_sequence_get_begin_iter(replay->agenda);
    return g_sequence_iter_is_end(first) ? NULL : g_sequence_get(first);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->entry, g_sequence_remove);
    g_clear_pointer(&job->query, query_unref);
    g_free(job);
}

static void send_next(Replay *replay, guint index)
{
    const Arrival *arrival = arrival_at(replay, index);
    Job *job = g_new0(Job, 1);
    job->index = index;
    g_hash_table_add(replay->jobs, job);
    int64_t sent_at = MAX(arrival->earliest, replay->now + arrival->pause_us);
    put_on_agenda(replay, job, sent_at + arrival->recorded->analysis_us);
}

static void conclude(Replay *replay, Job *job, Ending ending)
{
    const Query *query = job->query;
    replay->outcomes[job->index] =
        (Outcome){ending, query->moves, replay->now - query->submitted_at, query->waited_us};
    guint next = job->index + 1;
    if (next < replay->arrivals->len && arrival_at(replay, next)->follows)
        send_next(replay, next);
    g_hash_table_remove(replay->jobs, job);
}

/* Returns whether any query started, moved or ended. */
static bool carry_out_decisions(Replay *replay)
{
    bool changed = false;
    for (Decision *decision; (decision = scheduler_next_decision(replay->scheduler));) {
        const Query *query = decision->query;
        if (decision->kind == DECIDE_END)
            conclude(replay, query->owner,
                     query->state == QUERY_KILLED ? ENDING_KILLED : ENDING_REJECTED);
        changed |= decision->kind != DECIDE_CORES && decision->kind != DECIDE_CEILINGS;
        decision_free(decision);
    }
    return changed;
}

static Identity copy_of(const Identity *identity)
{
    return (Identity){g_strdup(identity->user), g_strdupv(identity->groups),
                      g_strdup(identity->application), g_strdup(identity->requested_pool)};
}

static void begin_step(Replay *replay, Job *job, Step step)
{
    const Needs *needs = &arrival_at(replay, job->index)->recorded->needs;
    if (step != STEP_MAIN) {
        Chore chore = step == STEP_BEFORE ? needs->before : needs->after;
        job->chore = (Needs){.cpu_us = chore.cpu_us,
                             .busy_us = chore.cpu_us,
                             .stall_us = chore.stall_us,
                             .is_slotless = true};
        needs = &job->chore;
    }
    job->step = step;
    job->cores = 0;
    effort_init(&job->effort, needs, replay->cores, job->query->sampled_us);
    if (needs->is_slotless)
        scheduler_work(replay->scheduler, job->query, WORK_ORDINARY, replay->now);
    else
        scheduler_submit(replay->scheduler, job->query, replay->now);
}

static void submit(Replay *replay, Job *job)
{
    const Recorded *recorded = arrival_at(replay, job->index)->recorded;
    int64_t sent_at = replay->now - recorded->analysis_us;
    job->query = query_new(copy_of(recorded->identity), sent_at, job);
    job->query->fingerprint = recorded->fingerprint;
    if (recorded->outcome.ending == ENDING_ABANDONED)
        put_on_agenda(replay, job, sent_at + recorded->outcome.latency_us);
    scheduler_arrive(replay->scheduler, job->query, replay->now);
    begin_step(replay, job, recorded->needs.before.cpu_us ? STEP_BEFORE : STEP_MAIN);
}

static void stop(Replay *replay, Job *job, Ending ending)
{
    scheduler_stop(replay->scheduler, job->query, QUERY_CANCELLED, NULL, replay->now);
    conclude(replay, job, ending);
}

static void keep_agenda(Replay *replay)
{
    for (Job *job; (job = first_on_agenda(replay)) && job->due <= replay->now;) {
        g_clear_pointer(&job->entry, g_sequence_remove);
        if (job->query)
            stop(replay, job, ENDING_ABANDONED);
        else
            submit(replay, job);
        carry_out_decisions(replay);
    }
}

static void end_step(Replay *replay, Job *job)
{
    const Recorded *recorded = arrival_at(replay, job->index)->recorded;
    if (job->step == STEP_BEFORE) {
        begin_step(replay, job, STEP_MAIN);
    } else if (recorded->outcome.ending == ENDING_FAILED) {
        stop(replay, job, ENDING_FAILED);
    } else if (job->step == STEP_MAIN && recorded->needs.after.cpu_us) {
        begin_step(replay, job, STEP_AFTER);
    } else {
        scheduler_finish(replay->scheduler, job->query, replay->now);
        if (job->query->state == QUERY_FINISHED)
            conclude(replay, job, ENDING_FINISHED);
    }
}

/* The result is good until the scheduler's next event. */
static const GPtrArray *list_active(const Replay *replay)
{
    g_ptr_array_set_size(replay->active, 0);
    const GQueue *rosters[] = {scheduler_started(replay->scheduler),
                               scheduler_working(replay->scheduler)};
    for (size_t i = 0; i < G_N_ELEMENTS(rosters); i++)
        for (const GList *link = rosters[i]->head; link; link = link->next)
            if (((Query *)link->data)->state != QUERY_PAUSED)
                g_ptr_array_add(replay->active, link->data);
    return replay->active;
}

static void advance_to(Replay *replay, int64_t then)
{
    int64_t time_us = then - replay->now;
    replay->now = then;
    for (guint i = 0; i < replay->rated->len; i++)
        throttle_advance(replay->rated->pdata[i], time_us);
    g_ptr_array_set_size(replay->done, 0);
    const GPtrArray *active = list_active(replay);
    for (guint i = 0; i < active->len; i++) {
        Query *query = active->pdata[i];
        Job *job = query->owner;
        effort_advance(&job->effort, query, job->cores, time_us, then);
        if (effort_is_done(&job->effort))
            g_ptr_array_add(replay->done, job);
    }
    for (guint i = 0; i < replay->done->len; i++)
        end_step(replay, replay->done->pdata[i]);
    carry_out_decisions(replay);
}

static double bytes_per_cpu_us(const Query *query, IoDirection direction)
{
    return effort_bytes_per_cpu_us(&((Job *)query->owner)->effort, direction);
}

static void hold_to_rates(const Replay *replay, const GPtrArray *active, IoDirection direction)
{
    for (guint i = 0; i < active->len; i++) {
        Query *query = active->pdata[i];
        query->rates[direction].appetite =
            query->share.appetite * bytes_per_cpu_us(query, direction);
    }
    throttle_divide(scheduler_rates(replay->scheduler, direction));
    for (guint i = 0; i < active->len; i++) {
        Query *query = active->pdata[i];
        const RateNode *leaf = &query->rates[direction];
        if (leaf->parent && leaf->flow < leaf->appetite)
            query->share.appetite *= leaf->flow / leaf->appetite;
    }
}

/* Sets the cores that each active query could use within its pool's rates, and returns those
 * queries. */
static const GPtrArray *find_appetites(const Replay *replay)
{
    const GPtrArray *active = list_active(replay);
    for (guint i = 0; i < active->len; i++) {
        Query *query = active->pdata[i];
        query->share.appetite = effort_demand(&((Job *)query->owner)->effort);
    }
    for (IoDirection direction = 0; replay->rated->len && direction < IO_DIRECTIONS; direction++)
        hold_to_rates(replay, active, direction);
    return active;
}

/* When a pool will have spent its burst, with each query on the cores that it has been dealt. */
static int64_t end_of_burst(const Replay *replay, const GPtrArray *active)
{
    double lasts_us = INFINITY;
    for (IoDirection direction = 0; replay->rated->len && direction < IO_DIRECTIONS; direction++) {
        for (guint i = 0; i < active->len; i++) {
            Query *query = active->pdata[i];
            query->rates[direction].flow =
                ((Job *)query->owner)->cores * bytes_per_cpu_us(query, direction);
        }
        lasts_us = fmin(lasts_us, throttle_add_up(scheduler_rates(replay->scheduler, direction)));
    }
    return lasts_us < G_TIME_SPAN_DAY ? replay->now + (int64_t)lasts_us + 1 : NEVER;
}

/* The scheduler learns a demand over a few ticks, as in the server. If those are long it is told.
 */
static void show_demand(const Replay *replay, Query *query)
{
    if (replay->tick_us > MIN_TICK_US)
        query->share.demand = query->share.appetite;
    else if (query->cores)
        share_observe_demand(&query->share, query->share.appetite, replay->now);
}

static void tick(Replay *replay)
{
    do {
        const GPtrArray *active = find_appetites(replay);
        for (guint i = 0; i < active->len; i++)
            show_demand(replay, active->pdata[i]);
        scheduler_tick(replay->scheduler, replay->now);
    } while (carry_out_decisions(replay));
}

static int64_t end_of_leap(const Replay *replay, const Job *job)
{
    if (job->query->pool->own.policy != POLICY_SHORT_FIRST || job->cores <= 0)
        return NEVER;
    double cpu_us = SHORT_FIRST_LEAP_US + SHORT_FIRST_GROWTH * job->effort.cpu_us;
    return replay->now + (int64_t)MIN(cpu_us / job->cores, G_TIME_SPAN_DAY) + 1;
}

static double running_threads(const Query *query)
{
    return MIN(query->cores, query->share.appetite);
}

/* The part of a core that each running thread gets. The kernel slows them all alike. */
static double thread_speed(const Replay *replay, const GPtrArray *active)
{
    double threads = 0;
    for (guint i = 0; i < active->len; i++)
        threads += running_threads(active->pdata[i]);
    double cores = replay->cores - OVERHEAD_CORES;
    return threads > cores ? cores / threads : 1;
}

/* Sets the cores that each query uses from now on, and returns until when that holds. */
static int64_t deal_cores(Replay *replay)
{
    const GPtrArray *active = find_appetites(replay);
    bool contended = flow_divide(scheduler_shares(replay->scheduler), replay->cores);
    bool ticking = false;
    for (guint i = 0; contended && i < active->len; i++)
        ticking |= replay->now - ((Query *)active->pdata[i])->state_since < replay->youth_us;
    double speed = ticking ? thread_speed(replay, active) : 1;
    int64_t until = ticking ? replay->now + replay->tick_us : NEVER;
    for (guint i = 0; i < active->len; i++) {
        const Query *query = active->pdata[i];
        Job *job = query->owner;
        job->cores = ticking ? speed * running_threads(query) : query->share.flow;
        int64_t event_at = effort_next_event(&job->effort, query, job->cores, replay->now);
        int64_t leap_ends_at = contended && !ticking ? end_of_leap(replay, job) : NEVER;
        until = MIN(until, MIN(event_at, leap_ends_at));
    }
    int64_t burst_ends_at = end_of_burst(replay, active);
    return MIN(until, burst_ends_at);
}

static int64_t next_event(Replay *replay)
{
    int64_t dealt_until = deal_cores(replay);
    int64_t alarm_at = scheduler_next_alarm(replay->scheduler);
    const Job *first = first_on_agenda(replay);
    return MIN(MIN(dealt_until, alarm_at), first ? first->due : NEVER);
}

static void drop_job(void *job, void *value G_GNUC_UNUSED, void *data)
{
    const Replay *replay = data;
    Query *query = ((Job *)job)->query;
    if (query)
        scheduler_stop(replay->scheduler, query, QUERY_CANCELLED, NULL, replay->now);
}

static void replay_clear(Replay *replay)
{
    g_hash_table_foreach(replay->jobs, drop_job, replay);
    scheduler_free(replay->scheduler);
    g_hash_table_unref(replay->jobs);
    g_sequence_free(replay->agenda);
    g_ptr_array_unref(replay->active);
    g_ptr_array_unref(replay->rated);
    g_ptr_array_unref(replay->done);
}

static void list_rates(const Replay *replay)
{
    const GPtrArray *pools = scheduler_pools(replay->scheduler);
    for (guint i = 0; i < pools->len; i++) {
        RateNode *nodes = ((LivePool *)pools->pdata[i])->subtree_rates;
        for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
            if (nodes[direction].rate != UNSET)
                g_ptr_array_add(replay->rated, &nodes[direction]);
    }
}

Outcome *replay_run(const Trial *trial, Plan *plan)
{
    guint count = trial->workload->arrivals->len;
    int64_t ticks = CLAMP(TICK_BUDGET / (count + 1), MIN_TICKS, MAX_TICKS);
    int64_t youth_us = MAX(ticks * MIN_TICK_US, MIN_YOUTH_US);
    Replay replay = {
        .arrivals = trial->workload->arrivals,
        .outcomes = g_new(Outcome, count + 1),
        .scheduler = scheduler_new(trial->capacity),
        .cores = trial->capacity.cores,
        .tick_us = youth_us / ticks,
        .youth_us = youth_us,
        .agenda = g_sequence_new(NULL),
        .jobs = g_hash_table_new_full(NULL, NULL, job_free, NULL),
        .active = g_ptr_array_new(),
        .rated = g_ptr_array_new(),
        .done = g_ptr_array_new(),
    };
    scheduler_activate(replay.scheduler, plan, 0);
    list_rates(&replay);
    for (guint i = 0; i < count && workload_goes_on(trial->workload); i++) {
        /* This stands for a query that the plan would keep waiting for ever. */
        replay.outcomes[i] = (Outcome){.ending = ENDING_REJECTED};
        if (!arrival_at(&replay, i)->follows)
            send_next(&replay, i);
    }
    for (int64_t then;
         workload_goes_on(trial->workload) && (then = next_event(&replay)) != NEVER;) {
        advance_to(&replay, then);
        keep_agenda(&replay);
        tick(&replay);
    }
    replay_clear(&replay);
    if (!workload_goes_on(trial->workload))
        g_clear_pointer(&replay.outcomes, g_free);
    return replay.outcomes;
}
