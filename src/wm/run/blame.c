#include "wm/run/blame.h"

/* Of the queries that have cores, the timesheets hear of those that have the most. */
#define CHIEF_HOLDERS 4
/* Demand is a noisy average, so only this much more of it than there are cores is a crowd. */
#define CROWD_CORES 0.5

static Rival rival_of(const Query *query, Possession had, int64_t us)
{
    return (Rival){had, query->timesheet ? query->timesheet->id : NULL, query->identity.user,
                   query->pool_path, us};
}

/* The nearest at or above the pool that has a cap, or one with nothing left of it; or NULL. */
static const LivePool *capped_pool(const LivePool *pool, bool is_spent)
{
    while (pool && (pool->subtree.cap == UNSET || (is_spent && pool->subtree.budget_us > 0)))
        pool = pool->parent;
    return pool;
}

/* Slots. */

static void book_queue(const Query *query, int64_t now)
{
    Timesheet *sheet = query->timesheet;
    CurbTimes times = livepool_curb_times(query->pool, query, now);
    int64_t longest_us = 0;
    for (Curb curb = 0; curb < CURB_COUNT; curb++) {
        int64_t us = times.us[curb] - sheet->queue_seen.us[curb];
        const LivePool *capped = curb == CURB_CAP ? capped_pool(query->pool, false) : NULL;
        timesheet_add_wait(sheet, (Restraint){curb, (capped ? capped : query->pool)->config->path},
                           us);
        sheet->queue_curb = us > longest_us ? curb : sheet->queue_curb;
        longest_us = MAX(longest_us, us);
    }
    sheet->queue_seen = times;
}

static bool is_across_pools(Curb curb)
{
    return curb == CURB_EXECUTORS || curb == CURB_FRACTION || curb == CURB_CAP;
}

static void name_tenant(const Query *query, Tenure tenure)
{
    Timesheet *sheet = query->timesheet;
    tenure.rival.us = MIN(tenure.rival.us, tenure.ended_at - sheet->slots_seen_at);
    if (sheet->queue_curb != CURB_USER_PARALLELISM ||
        g_str_equal(tenure.rival.user, query->identity.user))
        rivals_add(sheet->rivals, tenure.rival);
}

static Tenure tenure_of(const Query *query, int64_t now)
{
    return (Tenure){rival_of(query, HAD_SLOT, now - query->state_since), now};
}

static void name_tenants(const Scheduler *scheduler, const Query *query, int64_t now)
{
    if (now == query->timesheet->slots_seen_at)
        return;
    bool of_all_pools = is_across_pools(query->timesheet->queue_curb);
    const GArray *past = of_all_pools ? scheduler->tenures : query->pool->tenures;
    for (guint i = 0; i < past->len; i++)
        name_tenant(query, g_array_index(past, Tenure, i));
    for (const GList *link = scheduler->started.head; link; link = link->next) {
        const Query *other = link->data;
        if (other->state == QUERY_RUNNING && (of_all_pools || other->pool == query->pool))
            name_tenant(query, tenure_of(other, now));
    }
    query->timesheet->slots_seen_at = now;
}

static void remember_tenure(const Scheduler *scheduler, const Query *query, int64_t now)
{
    const LivePool *pool = query->pool;
    if (pool->queued || pool->paused)
        tenures_add(pool->tenures, tenure_of(query, now),
                    now - livepool_longest_wait_us(pool, now));
    if (scheduler->queued.length)
        tenures_add(scheduler->tenures, tenure_of(query, now),
                    ((const Query *)scheduler->queued.head->data)->waiting_since);
}

/* Cores. */

/* Those on the rosters of started and working queries, one after the other. NULL at the end. */
static Query *next_at_work(const Scheduler *scheduler, const Query *query)
{
    const GList *link = query ? query->roster_link.next : scheduler->started.head;
    if (!link && (!query || query_holds_executor(query)))
        link = scheduler->working.head;
    return link ? link->data : NULL;
}

static double cores_taken(const Query *query)
{
    return query_is_local(query) ? MIN(query->share.demand, query->cores) : 0;
}

typedef struct {
    const Query *chiefs[CHIEF_HOLDERS]; /* the greatest first */
    double cores;                       /* of all */
} Occupancy;

static Occupancy survey(const Scheduler *scheduler)
{
    Occupancy occupancy = {0};
    for (const Query *query = NULL; (query = next_at_work(scheduler, query));) {
        occupancy.cores += cores_taken(query);
        const Query *entrant = cores_taken(query) > 0 ? query : NULL;
        for (int i = 0; entrant && i < CHIEF_HOLDERS; i++) {
            const Query *chief = occupancy.chiefs[i];
            if (chief && cores_taken(chief) >= cores_taken(entrant))
                continue;
            occupancy.chiefs[i] = entrant;
            entrant = chief;
        }
    }
    return occupancy;
}

static void name_occupants(const Query *query, const Occupancy *occupancy)
{
    Timesheet *sheet = query->timesheet;
    double of_others = occupancy->cores - cores_taken(query);
    for (int i = 0; sheet->unblamed_us && i < CHIEF_HOLDERS && occupancy->chiefs[i]; i++) {
        const Query *chief = occupancy->chiefs[i];
        double part = cores_taken(chief) / MAX(of_others, cores_taken(chief));
        if (chief != query)
            rivals_add(sheet->rivals,
                       rival_of(chief, HAD_CORES, (int64_t)(part * (double)sheet->unblamed_us)));
    }
    sheet->unblamed_us = 0;
}

void blame_holders_of_cores(Scheduler *scheduler, int64_t now)
{
    if (now == scheduler->blamed_at)
        return;
    scheduler->blamed_at = now;
    Occupancy occupancy = survey(scheduler);
    for (const Query *query = NULL; (query = next_at_work(scheduler, query));) {
        if (!query->timesheet)
            continue;
        timesheet_advance(query->timesheet, now);
        name_occupants(query, &occupancy);
    }
}

/* The rate for whose credit it waits, or whose debt it waits out. */
static Restraint rate_restraint(const Query *query, bool for_debt)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++) {
        const RateNode *leaf = &query->rates[direction];
        const RateNode *pool = rate_poorest(leaf);
        if (pool && (for_debt ? leaf->is_overdrawn && pool->balance < 0 : leaf->is_stalled))
            return (Restraint){direction == IO_READ ? CURB_READ_RATE : CURB_WRITE_RATE, pool->path};
    }
    return (Restraint){0};
}

/* Why it has fewer than all the cores. What its own pool's limits withhold, nobody else took. */
static Restraint restraint_of(const Query *query)
{
    if (!query->cores && query->share.is_held)
        return rate_restraint(query, true);
    const LivePool *capped = query->cores ? NULL : capped_pool(query->pool, true);
    if (capped)
        return (Restraint){CURB_CAP, capped->config->path};
    const ShareNode *first = query->pool->own.active->pdata[0];
    bool follows_own = first != &query->share && first->granted;
    return (Restraint){follows_own ? CURB_POLICY : CURB_FRACTION, query->pool_path};
}

/* Work that is no statement is left out: it mostly waits for files, and its demand is a guess. */
static double cores_of_statements(const Scheduler *scheduler)
{
    double cores = 0;
    for (const Query *query = NULL; (query = next_at_work(scheduler, query));)
        cores += query->timesheet ? cores_taken(query) : 0;
    return cores;
}

void blame_restraints(const Scheduler *scheduler, int64_t now)
{
    int cores = scheduler->capacity.cores;
    bool is_crowded = cores_of_statements(scheduler) > cores + CROWD_CORES;
    for (const Query *query = NULL; (query = next_at_work(scheduler, query));) {
        if (!query->timesheet || query->state == QUERY_PAUSED || !query_is_local(query))
            continue;
        Restraint restraint = {is_crowded ? CURB_CORES : CURB_NONE, query->pool_path};
        timesheet_restrain(query->timesheet, query->cores < cores ? restraint_of(query) : restraint,
                           !query->cores, now);
    }
}

/* Events. */

void blame_read(const Query *query, const Sample *sample, int64_t now)
{
    if (!query->timesheet)
        return;
    timesheet_count(query->timesheet, query->cpu_us, query->metrics);
    timesheet_read(query->timesheet, sample->meters, sample->has_core_wait,
                   rate_restraint(query, false), now);
}

void scheduler_account(const Scheduler *scheduler, const Query *query, bool with_rivals,
                       int64_t now)
{
    timesheet_advance(query->timesheet, now);
    timesheet_count(query->timesheet, query->cpu_us, query->metrics);
    if (query_is_waiting(query))
        book_queue(query, now);
    if (query_is_waiting(query) && with_rivals)
        name_tenants(scheduler, query, now);
}

void blame_before_change(Scheduler *scheduler, Query *query, int64_t now)
{
    if (!query_is_waiting(query))
        blame_holders_of_cores(scheduler, now);
    if (!query->timesheet)
        return;
    scheduler_account(scheduler, query, true, now);
    if (query->state == QUERY_RUNNING)
        remember_tenure(scheduler, query, now);
}

static Standing standing_of(const Query *query)
{
    if (query_has_ended(query))
        return STANDS_ENDED;
    if (query_is_waiting(query))
        return STANDS_IN_QUEUE;
    return query_is_slotless(query) ? STANDS_WITHOUT_SLOT : STANDS_WITH_SLOT;
}

void blame_after_change(Query *query, int64_t now)
{
    Timesheet *sheet = query->timesheet;
    if (!sheet)
        return;
    timesheet_enter(sheet, query->pool_path, standing_of(query), now);
    if (query_is_waiting(query)) {
        sheet->queue_seen = livepool_curb_times(query->pool, query, now);
        sheet->slots_seen_at = now;
    }
    /* It stands in its pool's line, where no deal of cores looks at it. */
    if (query->state == QUERY_WORKING && !query->share.parent)
        timesheet_restrain(sheet, (Restraint){CURB_POLICY, query->pool_path}, true, now);
}
