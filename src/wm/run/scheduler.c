#include "wm/run/scheduler.h"

#include "base/error.h"
#include "wm/run/activate.h"
#include "wm/run/admit.h"
#include "wm/run/blame.h"
#include "wm/run/courtesy.h"
#include "wm/run/slotless.h"
#include "wm/run/traffic.h"
#include "wm/run/watch.h"

/* Between decisions while there are shares, caps or triggers to enforce. */
#define TICK_US 10000
/* The same while a query is young, since a short one would be over before its demand was known. */
#define FAST_TICK_US 5000
#define YOUNG_US 200000
/* When there is only memory to watch. */
#define SLOW_TICK_US 20000
/* When there are only a remote engine's reports to take in, and its holds to lift. */
#define REMOTE_TICK_US 100000

static void take_capacity(Scheduler *scheduler, Capacity capacity)
{
    scheduler->capacity = capacity;
    scheduler->queue_places.setting = "max_queued_queries";
    scheduler->queue_places.total = capacity.max_queued_queries;
    scheduler->queue_places.reserved_percent = capacity.reserved_percent;
    scheduler->executors.setting = "max_executors";
    scheduler->executors.total = capacity.max_executors;
    scheduler->executors.reserved_percent = capacity.reserved_percent;
}

Scheduler *scheduler_new(Capacity capacity)
{
    Scheduler *scheduler = g_new0(Scheduler, 1);
    take_capacity(scheduler, capacity);
    share_init_inner(&scheduler->root, NULL, 1);
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        rate_init_root(&scheduler->rates[direction]);
    scheduler->pools_by_path = g_hash_table_new(g_str_hash, g_str_equal);
    scheduler->alarms = g_sequence_new(NULL);
    scheduler->contenders = g_ptr_array_new();
    scheduler->tenures = tenures_new();
    scheduler->next_sample_at = NEVER;
    purses_init(&scheduler->purses);

    Pool *unmanaged = &scheduler->unmanaged_config;
    unmanaged->parallelism = capacity.unmanaged_parallelism;
    unmanaged->max_fraction = UNSET;
    for (PoolLimit limit = 0; limit < LIMIT_COUNT; limit++)
        unmanaged->limits[limit] = UNSET;
    activate_plan(scheduler, NULL, 0);
    return scheduler;
}

void scheduler_free(Scheduler *scheduler)
{
    g_queue_clear_full(&scheduler->decisions, (GDestroyNotify)decision_free);
    g_ptr_array_unref(scheduler->contenders);
    g_array_unref(scheduler->tenures);
    g_sequence_free(scheduler->alarms);
    purses_clear(&scheduler->purses);
    quota_clear(&scheduler->queue_places);
    quota_clear(&scheduler->executors);
    g_hash_table_unref(scheduler->pools_by_path);
    g_ptr_array_unref(scheduler->pools);
    share_clear_inner(&scheduler->root);
    rulebook_unref(scheduler->rulebook);
    plan_unref(scheduler->plan);
    g_free(scheduler);
}

/* With no plan all queries are equal, and the kernel shares the cores among them unaided. */
static bool enforces_shares(const Scheduler *scheduler)
{
    return scheduler->plan && scheduler->capacity.can_pause;
}

static int cores_for(const Scheduler *scheduler, const Query *query, int64_t now)
{
    if (!query_is_local(query))
        return query->cores;
    if (query->state == QUERY_PAUSED)
        return 0;
    return enforces_shares(scheduler) && (query->gives_way || !slotless_is_exempt(query, now))
               ? query->share.granted
               : scheduler->capacity.cores;
}

static void change_cores(Scheduler *scheduler, const GQueue *roster, bool giving, int64_t now)
{
    for (const GList *link = roster->head; link; link = link->next) {
        Query *query = link->data;
        int cores = cores_for(scheduler, query, now);
        if (giving ? cores > query->cores : cores < query->cores) {
            query->cores = cores;
            state_decide(scheduler, DECIDE_CORES, query, NULL);
        }
    }
}

static void hand_out_cores(Scheduler *scheduler, int64_t now)
{
    if (enforces_shares(scheduler)) {
        share_allocate(&scheduler->root, scheduler->capacity.cores, now);
        courtesy_review(scheduler, now);
    }
    /* Cores are taken back before they are given, so that two queries never fight over them. */
    for (int giving = 0; giving <= 1; giving++) {
        change_cores(scheduler, &scheduler->started, giving, now);
        change_cores(scheduler, &scheduler->working, giving, now);
    }
}

static int64_t watch_interval(const Query *query, bool shares)
{
    if (!query_is_local(query))
        return query->triggers->len ? SLOW_TICK_US : REMOTE_TICK_US;
    if (query->triggers->len || query->memory_limit != UNSET || traffic_is_limited(query) ||
        (shares && share_is_capped(&query->share)))
        return TICK_US;
    return SLOW_TICK_US;
}

static int64_t tick_interval(const Scheduler *scheduler, int64_t now)
{
    bool shares = enforces_shares(scheduler);
    int64_t interval = REMOTE_TICK_US;
    int sharers = 0;
    bool has_young = false;
    const GQueue *rosters[] = {&scheduler->started, &scheduler->working};
    for (size_t i = 0; i < G_N_ELEMENTS(rosters); i++) {
        for (const GList *link = rosters[i]->tail; link; link = link->prev) {
            const Query *query = link->data;
            interval = MIN(interval, watch_interval(query, shares));
            if (!shares || !query_is_local(query))
                continue;
            has_young |= now - query->state_since < YOUNG_US;
            if (++sharers > 1 && has_young)
                return FAST_TICK_US;
        }
    }
    return sharers > 1 ? TICK_US : interval;
}

/* Every event ends here: what can run is started, and the cores are dealt again. */
static void settle(Scheduler *scheduler, int64_t now)
{
    blame_holders_of_cores(scheduler, now);
    admit_waiting(scheduler, now);
    claims_settle(&scheduler->claims, now);
    traffic_deal(scheduler, now);
    hand_out_cores(scheduler, now);
    blame_restraints(scheduler, now);
    int64_t due = now + tick_interval(scheduler, now);
    /* With nothing started, a pool is still a contender only if it is held. */
    bool has_work =
        scheduler->started.length || scheduler->working.length || scheduler->contenders->len;
    scheduler->next_sample_at = has_work ? MIN(scheduler->next_sample_at, due) : NEVER;
}

void scheduler_set_capacity(Scheduler *scheduler, Capacity capacity, int64_t now)
{
    take_capacity(scheduler, capacity);
    scheduler->unmanaged_config.parallelism = capacity.unmanaged_parallelism;
    state_contend(scheduler, scheduler->unmanaged);
    settle(scheduler, now);
}

void scheduler_set_spill_limit(Scheduler *scheduler, int64_t limit)
{
    scheduler->capacity.spill_limit = limit;
}

void scheduler_activate(Scheduler *scheduler, Plan *plan, int64_t now)
{
    activate_plan(scheduler, plan, now);
    settle(scheduler, now);
}

void scheduler_arrive(Scheduler *scheduler, Query *query, int64_t now)
{
    admit_arrive(scheduler, query, now);
}

/* False if a trigger has ended it instead. */
static bool give_back_slot(Scheduler *scheduler, Query *query, int64_t now)
{
    if (query_holds_executor(query))
        watch_query(scheduler, query, true, now);
    if (query_holds_executor(query)) {
        state_change(scheduler, query, QUERY_WAITING, query->pool, now);
        query->work = WORK_ORDINARY;
        query->memory_limit = UNSET;
        query->memory_in_use = 0;
    }
    return !query_has_ended(query);
}

void scheduler_work(Scheduler *scheduler, Query *query, WorkKind work, int64_t now)
{
    if (query->state == QUERY_WORKING && query->work == work)
        return;
    /* Whatever it runs on still has these, so a decision must follow if it is to have fewer. */
    int cores = query->state == QUERY_WORKING ? query->cores : 0;
    if (give_back_slot(scheduler, query, now) &&
        (work != WORK_LIGHT || watch_entry(scheduler, query, now))) {
        if (query->state == QUERY_WORKING)
            state_change(scheduler, query, QUERY_WAITING, query->pool, now);
        query->work = work;
        query->cores = cores;
        state_change(scheduler, query, QUERY_WORKING, query->pool, now);
    }
    settle(scheduler, now);
}

void scheduler_rest(Scheduler *scheduler, Query *query, int64_t now)
{
    if (give_back_slot(scheduler, query, now) && query->state == QUERY_WORKING)
        state_change(scheduler, query, QUERY_WAITING, query->pool, now);
    settle(scheduler, now);
}

void scheduler_check_request(Scheduler *scheduler, Query *query, int64_t now)
{
    if (query_is_slotless(query) && !admit_check_request(scheduler, query, now))
        settle(scheduler, now);
}

void scheduler_submit(Scheduler *scheduler, Query *query, int64_t now)
{
    if (query->state == QUERY_NEW)
        admit_arrive(scheduler, query, now);
    if (!query_is_slotless(query))
        return;
    bool was_working = query->state == QUERY_WORKING;
    admit_submit(scheduler, query, now);
    if (was_working || query->state == QUERY_RUNNING || !query_is_local(query))
        settle(scheduler, now);
}

/* The allowance pays only for what the pool would not have been let do. */
static void count_cpu(Query *query, int64_t cpu_us, int64_t now)
{
    if (query->purse && query->cores && query->share.is_denied && query_is_on_allowance(query, now))
        purse_draw(query->purse, cpu_us, now);
    query->cpu_us += cpu_us;
    query->metrics[METRIC_CPU_MS] = query->cpu_us / 1000;
}

static LivePool *pool_or_unmanaged(const Scheduler *scheduler, const char *path)
{
    LivePool *pool = admit_find_pool(scheduler, path);
    return pool ? pool : scheduler->unmanaged;
}

void scheduler_charge_pool(Scheduler *scheduler, const char *path, int64_t cpu_us, int64_t now)
{
    LivePool *pool = pool_or_unmanaged(scheduler, path);
    livepool_record_cpu(pool, cpu_us, now);
    if (enforces_shares(scheduler))
        share_charge_inner(&pool->own, cpu_us, scheduler->capacity.cores, now);
}

void scheduler_charge(Scheduler *scheduler, Query *query, int64_t cpu_us, int64_t now)
{
    scheduler_charge_pool(scheduler, query->pool_path, cpu_us, now);
    count_cpu(query, cpu_us, now);
}

int64_t scheduler_pool_delay(Scheduler *scheduler, const char *path, int64_t now)
{
    if (!enforces_shares(scheduler))
        return 0;
    LivePool *pool = pool_or_unmanaged(scheduler, path);
    int64_t delay = share_cap_delay(&pool->own, scheduler->capacity.cores, now);
    Courtesy courtesy = courtesy_survey(scheduler, now);
    bool waits = share_is_outranked(&pool->own) || courtesy_holds_calls(&courtesy, scheduler, pool);
    return waits ? MAX(delay, FAST_TICK_US) : delay;
}

int64_t scheduler_allowance_delay(const Scheduler *scheduler, const char *path, int64_t now)
{
    if (!enforces_shares(scheduler))
        return 0;
    Courtesy courtesy = courtesy_survey(scheduler, now);
    return courtesy_holds_allowances(&courtesy, scheduler, pool_or_unmanaged(scheduler, path))
               ? FAST_TICK_US
               : 0;
}

void scheduler_sample(Query *query, const Sample *sample, int64_t now)
{
    int64_t cpu_us = MAX(sample->cpu_us - query->sampled_us, 0);
    query->sampled_us += cpu_us;
    share_charge(&query->share, cpu_us);
    if (!query_is_local(query))
        ration_charge(&query->tab, cpu_us, now);
    else if (query->pool)
        livepool_record_cpu(query->pool, cpu_us, now);
    if (sample->demand >= 0) {
        share_observe_demand(&query->share, sample->demand, now);
        query->share.shortfall = sample->shortfall;
    }

    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        query->metrics[metric] = MAX(query->metrics[metric], sample->metrics[metric]);
    traffic_charge(query, sample, now);
    query->memory_in_use = sample->memory_bytes;
    query->metrics[METRIC_PEAK_MEMORY] =
        MAX(query->metrics[METRIC_PEAK_MEMORY], sample->memory_bytes);
    count_cpu(query, cpu_us, now);
    blame_read(query, sample, now);
}

void scheduler_claim(Scheduler *scheduler, const char *path, int64_t spell_us, int64_t now)
{
    LivePool *pool = admit_find_pool(scheduler, path);
    if (pool && spell_us && enforces_shares(scheduler) &&
        claim_stake(&scheduler->claims, pool, scheduler->capacity.cores, spell_us, now))
        settle(scheduler, now);
}

void scheduler_tick(Scheduler *scheduler, int64_t now)
{
    scheduler->next_sample_at = NEVER;
    traffic_recall(scheduler);
    watch_all(scheduler, now);
    settle(scheduler, now);
}

int64_t scheduler_next_alarm(const Scheduler *scheduler)
{
    if (g_sequence_is_empty(scheduler->alarms))
        return NEVER;
    const Query *first = g_sequence_get(g_sequence_get_begin_iter(scheduler->alarms));
    return first->alarm_at;
}

int64_t scheduler_next_tick(const Scheduler *scheduler)
{
    int64_t alarm_at = scheduler_next_alarm(scheduler);
    int64_t lapse_at = claims_next_lapse(&scheduler->claims);
    return MIN(MIN(alarm_at, lapse_at), scheduler->next_sample_at);
}

void scheduler_finish(Scheduler *scheduler, Query *query, int64_t now)
{
    if (query_has_ended(query))
        return;
    if (!query_is_slotless(query))
        watch_query(scheduler, query, true, now);
    if (!query_has_ended(query))
        state_change(scheduler, query, QUERY_FINISHED, NULL, now);
    settle(scheduler, now);
}

void scheduler_stop(Scheduler *scheduler, Query *query, QueryState state, const char *reason,
                    int64_t now)
{
    if (query_has_ended(query))
        return;
    query->end_reason = g_strdup(reason);
    state_change(scheduler, query, state, NULL, now);
    settle(scheduler, now);
}

bool scheduler_move(Scheduler *scheduler, Query *query, const char *path, const char *reason,
                    int64_t now, GError **error)
{
    LivePool *destination = admit_find_pool(scheduler, path);
    if (!destination)
        return error_set(error, ERR_NOT_FOUND, "Cannot find pool: %s in the active resource plan",
                         path);
    if (!query->pool)
        return error_set(error, ERR_WRONG_STATE, "The query %s",
                         query_has_ended(query) ? "has ended" : "is not in a pool yet");
    if (destination != query->pool)
        admit_move(scheduler, query, destination, scheduler->rulebook, reason, now);
    settle(scheduler, now);
    return true;
}

const Capacity *scheduler_capacity(const Scheduler *scheduler)
{
    return &scheduler->capacity;
}

const Plan *scheduler_plan(const Scheduler *scheduler)
{
    return scheduler->plan;
}

const GPtrArray *scheduler_pools(const Scheduler *scheduler)
{
    return scheduler->pools;
}

ShareNode *scheduler_shares(Scheduler *scheduler)
{
    return &scheduler->root;
}

RateNode *scheduler_rates(Scheduler *scheduler, IoDirection direction)
{
    return &scheduler->rates[direction];
}

const GQueue *scheduler_started(const Scheduler *scheduler)
{
    return &scheduler->started;
}

const GQueue *scheduler_working(const Scheduler *scheduler)
{
    return &scheduler->working;
}
