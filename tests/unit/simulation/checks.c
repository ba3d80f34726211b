/* The scheduler's promises, each worked out anew from the list of queries. */
#include <check.h>
#include <string.h>

#include "world.h"

/* A waiting query's alarm is set in whole milliseconds. */
#define ALARM_SLACK_MS 2
/* How far ahead of its rate a pool may ever be: its burst, and credit that is not yet used. */
#define MAX_LEAD_SECONDS 0.3

/* The live queries of one pool. */
typedef struct {
    const LivePool *pool;
    const Client *members[MAX_LIVE_QUERIES];
    int count;
    int in_state[QUERY_STATE_COUNT];
    int64_t reserved;
} Census;

void world_fail(const World *world, const char *rule)
{
    static const char *const names[EVENT_KINDS] = {"submit", "counters", "finish", "cancel",
                                                   "crash",  "move",     "switch", "capacity",
                                                   "arrive", "work"};
    ck_abort_msg("seed %u, event %d (%s): %s", world->seed, world->event_number,
                 names[world->event], rule);
}

static bool same_user(const Client *a, const Client *b)
{
    return strcmp(a->query->identity.user, b->query->identity.user) == 0;
}

int world_executors(const World *world, const Client *of_user)
{
    int count = 0;
    FOR_EACH_CLIENT (client, world)
        count += client->started && !client->ended && client->query->work != WORK_LIGHT &&
                 (!of_user || same_user(client, of_user));
    return count;
}

/* The part of a total that one user may not take. */
static int64_t kept_of(const World *world, int64_t total)
{
    return total > 1 ? (total * world->capacity.reserved_percent + 99) / 100 : 0;
}

static bool may_lack_executor(const World *world, const Client *client)
{
    int64_t most = world->capacity.max_executors;
    bool yields = client->query->pool->running && world_executors(world, client);
    return world_executors(world, NULL) >= most - (yields ? kept_of(world, most) : 0);
}

static int running_for_user(const Census *census, const Client *client)
{
    int count = 0;
    for (int i = 0; i < census->count; i++)
        count += census->members[i]->query->state == QUERY_RUNNING &&
                 same_user(census->members[i], client);
    return count;
}

static bool exceeds(const Census *census, PoolLimit limit, int64_t amount)
{
    int64_t most = census->pool->config->limits[limit];
    return most != UNSET && amount > most;
}

static int64_t memory_wanted(const Query *query)
{
    if (query->memory_limit != UNSET)
        return query->memory_limit;
    return MAX(livepool_query_memory(query->pool), 0);
}

static bool is_ahead(const Client *a, QueryState state_of_a, const Client *b, QueryState state_of_b)
{
    return state_of_a != state_of_b ? state_of_a == QUERY_PAUSED : a->place < b->place;
}

static Census take_census(const World *world, const LivePool *pool)
{
    Census census = {.pool = pool};
    FOR_EACH_CLIENT (client, world) {
        const Query *query = client->query;
        if (query->pool != pool)
            continue;
        census.members[census.count++] = client;
        census.in_state[query->state]++;
        census.reserved += query->state == QUERY_RUNNING ? memory_wanted(query) : 0;
        REQUIRE(world, g_strcmp0(query->pool_path, pool->config->path) == 0,
                "a query names another pool than its own");
    }
    REQUIRE(world,
            pool->running == census.in_state[QUERY_RUNNING] &&
                pool->queued == census.in_state[QUERY_QUEUED] &&
                pool->paused == census.in_state[QUERY_PAUSED],
            "a pool's counts differ from a recount");
    REQUIRE(world, pool->memory_reserved == census.reserved,
            "reserved memory differs from a recount");
    return census;
}

/* A plan switch carries running queries into pools without admitting them. */
static bool was_admitted(const Client *client)
{
    return client->query->state == QUERY_RUNNING &&
           (client->state_before != QUERY_RUNNING || client->moved);
}

static bool may_have_been_forced_in(const World *world, const Census *census, int starts)
{
    bool can_wait = world->capacity.can_pause &&
                    world->executors_before + starts < world->capacity.max_executors;
    for (int i = 0; !can_wait && i < census->count; i++)
        if (census->members[i]->moved && census->members[i]->started)
            return true;
    return false;
}

static void check_limits(const World *world, const Census *census, const Client *admitted)
{
    int running = census->in_state[QUERY_RUNNING];
    REQUIRE(world, running <= census->pool->config->parallelism, "parallelism was passed");
    REQUIRE(world, !exceeds(census, LIMIT_USER_PARALLELISM, running_for_user(census, admitted)),
            "USER_PARALLELISM was passed");
    REQUIRE(world, running == 1 || !exceeds(census, LIMIT_MEMORY, census->reserved),
            "MEMORY_LIMIT was passed");
}

static void check_order(const World *world, const Census *census, const Client *admitted)
{
    /* A tick has many steps, and a user may have been at their limit during one of them. */
    bool limit_may_have_held = world->event == EVENT_COUNTERS &&
                               census->pool->config->limits[LIMIT_USER_PARALLELISM] != UNSET;
    QueryState waited_as = admitted->started_now ? QUERY_QUEUED : QUERY_PAUSED;
    for (int i = 0; i < census->count; i++) {
        const Client *other = census->members[i];
        if (!query_is_waiting(other->query) || other->moved)
            continue;
        bool passed_over =
            !same_user(other, admitted) &&
            (limit_may_have_held || world->capacity.reserved_percent ||
             exceeds(census, LIMIT_USER_PARALLELISM, running_for_user(census, other) + 1));
        REQUIRE(world, passed_over || !is_ahead(other, other->query->state, admitted, waited_as),
                "a query started out of turn");
    }
}

static void check_nobody_waits_in_vain(const World *world, const Census *census)
{
    const Client *next = NULL;
    for (int i = 0; i < census->count; i++) {
        const Client *client = census->members[i];
        if (query_is_waiting(client->query) &&
            (!next || is_ahead(client, client->query->state, next, next->query->state)) &&
            !exceeds(census, LIMIT_USER_PARALLELISM, running_for_user(census, client) + 1))
            next = client;
    }
    int running = census->in_state[QUERY_RUNNING];
    REQUIRE(world,
            !next || running >= census->pool->config->parallelism ||
                (running &&
                 exceeds(census, LIMIT_MEMORY, census->reserved + memory_wanted(next->query))) ||
                (!next->started && may_lack_executor(world, next)),
            "a query waits although nothing blocks it");
}

static int check_pool(const World *world, const LivePool *pool, int starts)
{
    Census census = take_census(world, pool);
    bool forced = may_have_been_forced_in(world, &census, starts);
    for (int i = 0; i < census.count; i++) {
        const Client *client = census.members[i];
        if (was_admitted(client) && !forced) {
            check_limits(world, &census, client);
            check_order(world, &census, client);
        }
        if (client->asked_now && client->query->state == QUERY_QUEUED)
            REQUIRE(world, !exceeds(&census, LIMIT_MAX_QUEUED, census.in_state[QUERY_QUEUED]),
                    "MAX_QUEUED was passed");
    }
    check_nobody_waits_in_vain(world, &census);
    return census.count;
}

static void check_deadlines(const World *world, const Client *client)
{
    const Query *query = client->query;
    int64_t timeout_ms = query->pool->config->limits[LIMIT_QUEUE_TIMEOUT];
    int64_t waited_us = world->now - client->entered_pool_at;
    REQUIRE(world, query->waiting_since == client->queued_at, "a wait began anew");
    bool came_overdue = client->entered_pool_at - client->queued_at >= timeout_ms * 1000;
    REQUIRE(world,
            timeout_ms == UNSET ||
                world->now - (came_overdue ? client->entered_pool_at : client->queued_at) <=
                    timeout_ms * 1000,
            "QUEUE_TIMEOUT was missed");
    if (waited_us / 1000 <= ALARM_SLACK_MS)
        return;

    Query earlier = *query;
    query_update_times(&earlier, world->now - (int64_t)ALARM_SLACK_MS * 1000);
    for (guint i = 0; i < query->triggers->len; i++) {
        const Trigger *trigger = query->triggers->pdata[i];
        REQUIRE(world, trigger->action == ACTION_MOVE || !query_meets(&earlier, trigger),
                "a trigger on a queued query is overdue");
    }
}

static void check_slotless(const World *world, const Query *query)
{
    bool is_exempt = query->work == WORK_PRESSING || query_is_on_allowance(query, world->now);
    REQUIRE(world, !query->memory_reserved, "a query with no slot reserves memory");
    if (query->state == QUERY_WAITING) {
        REQUIRE(world, !query->cores, "a query that wants no CPU has cores");
        return;
    }
    REQUIRE(world, scheduler_next_tick(world->scheduler) != NEVER, "work goes unwatched");
    if (world->event != EVENT_COUNTERS)
        return;
    REQUIRE(world, !is_exempt || query->cores || (query->gives_way && query->work != WORK_PRESSING),
            "pressing work or an allowance was paused");
    REQUIRE(world,
            is_exempt || !world->capacity.can_pause || !query->share.is_held || !query->cores,
            "work goes on while its pool owes bytes");
    REQUIRE(world, query->work != WORK_LIGHT || query->cpu_us < STATEMENT_ALLOWANCE_US,
            "a query is past its allowance with no slot");
}

static void check_client(const World *world, const Client *client)
{
    const Query *query = client->query;
    REQUIRE(world, client->ended == query_has_ended(query), "a query ended without a word");
    if (client->ended) {
        REQUIRE(world, !query->pool && !query->memory_reserved, "an ended query holds on");
        return;
    }
    REQUIRE(world, client->started == query_holds_executor(query),
            "a query started without a word");
    if (query_is_slotless(query)) {
        check_slotless(world, query);
        return;
    }
    REQUIRE(world, client->started || client->told_to_wait, "a query waits without a word");
    REQUIRE(world, !client->started || client->cores == query->cores,
            "cores changed without a word");
    REQUIRE(world, query->state != QUERY_PAUSED || client->cores == 0, "a paused query has cores");
    REQUIRE(world, query->state != QUERY_PAUSED || world->capacity.can_pause,
            "the engine cannot pause");
    if (query->state == QUERY_QUEUED)
        check_deadlines(world, client);
}

/* Cores are whole and demand is not, so half a core may be left over or given twice. */
static void check_cores(const World *world)
{
    int cores = world->capacity.cores;
    bool enforced = scheduler_plan(world->scheduler) && world->capacity.can_pause;
    bool wanted = false;
    double busy = 0;
    FOR_EACH_CLIENT (client, world) {
        const ShareNode *share = &client->query->share;
        bool works = enforced && client->query->state == QUERY_WORKING;
        if (client->query->state != QUERY_RUNNING && !works)
            continue;
        /* What runs beyond its grant is paid for later. */
        int granted = works ? share->granted : client->cores;
        REQUIRE(world, enforced ? client->cores <= cores : client->cores == cores,
                "a query has a wrong number of cores");
        busy += MIN(share->demand, granted);
        wanted |= granted < MIN(share->demand, cores) && !share->is_held && !share_is_capped(share);
    }
    REQUIRE(world, !wanted || busy >= cores - 0.501, "a core idles while a query could use it");
    REQUIRE(world, !enforced || busy <= cores + 0.501, "more cores were given than there are");
}

static bool has_pool_limit(const Client *client)
{
    return client->query->pool->config->limits[LIMIT_MEMORY] != UNSET;
}

bool world_is_guaranteed(const World *world, const Client *client)
{
    const LivePool *pool = client->query->pool;
    int64_t used = 0;
    FOR_EACH_CLIENT (other, world)
        used += other->query->pool == pool ? other->reading.memory_bytes : 0;
    return has_pool_limit(client) && used <= pool->config->limits[LIMIT_MEMORY];
}

static void check_guarantees(const World *world)
{
    bool took_guaranteed = false;
    bool spared_unlimited = false;
    FOR_EACH_CLIENT (client, world) {
        if (client->moved)
            return;
        if (client->ended)
            took_guaranteed |= client->was_guaranteed &&
                               strstr(client->query->end_reason, "server's memory_limit");
        else
            spared_unlimited |= client->reading.memory_bytes && !has_pool_limit(client);
    }
    REQUIRE(world, !took_guaranteed || !spared_unlimited, "a guarantee of memory was broken");
}

void world_pass_time(World *world, double span_us)
{
    const GPtrArray *pools = scheduler_pools(world->scheduler);
    for (guint i = 0; i < pools->len; i++) {
        for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++) {
            int64_t rate =
                ((LivePool *)pools->pdata[i])->config->limits[plan_rate_limit(direction)];
            double *allowed = &world->allowed_bytes[i][direction];
            *allowed = MIN(*allowed, 0) + (double)rate * span_us / G_USEC_PER_SEC;
        }
    }
}

void world_count_bytes(World *world, const Client *client, IoDirection direction, int64_t bytes)
{
    const GPtrArray *pools = scheduler_pools(world->scheduler);
    for (guint i = 0; client->query->pool_path && i < pools->len; i++) {
        const Pool *pool = ((LivePool *)pools->pdata[i])->config;
        int64_t rate = pool->limits[plan_rate_limit(direction)];
        if (rate == UNSET || !path_is_within(client->query->pool_path, pool->path))
            continue;
        world->allowed_bytes[i][direction] -= (double)bytes;
        REQUIRE(world, world->allowed_bytes[i][direction] >= -(double)rate * MAX_LEAD_SECONDS,
                "a rate was passed");
    }
}

static void check_queue_places(const World *world, const Client *newcomer)
{
    int64_t most = world->capacity.max_queued_queries;
    int64_t queued = 0;
    int64_t of_user = 0;
    FOR_EACH_CLIENT (client, world) {
        queued += client->query->state == QUERY_QUEUED;
        of_user += client->query->state == QUERY_QUEUED && same_user(client, newcomer);
    }
    REQUIRE(world, queued <= most, "max_queued_queries was passed");
    REQUIRE(world, of_user <= most - kept_of(world, most), "one user took the last queue places");
}

static void check_memory_in_use(const World *world)
{
    int64_t total = 0;
    FOR_EACH_CLIENT (client, world) {
        int64_t limit = client->query->memory_limit;
        int64_t used = client->ended ? 0 : client->reading.memory_bytes;
        REQUIRE(world, limit == UNSET || used <= limit, "a query lives on over its memory limit");
        total += used;
    }
    REQUIRE(world, total <= world->capacity.memory_limit, "memory_limit was passed");
}

void world_check(const World *world)
{
    int live = 0;
    int executors = 0;
    int starts = 0;
    FOR_EACH_CLIENT (client, world) {
        check_client(world, client);
        live += !client->ended;
        executors += client->started && !client->ended;
        starts += client->started_now;
        if (client->asked_now && client->query->state == QUERY_QUEUED)
            check_queue_places(world, client);
    }
    REQUIRE(world, (int)scheduler_started(world->scheduler)->length == executors,
            "the executors differ from a recount");
    REQUIRE(world, !starts || world_executors(world, NULL) <= world->capacity.max_executors,
            "max_executors was passed");
    REQUIRE(world, !executors || scheduler_next_tick(world->scheduler) != NEVER,
            "running queries go unwatched");
    REQUIRE(world, live || scheduler_next_tick(world->scheduler) == NEVER, "an idle server wakes");

    const GPtrArray *pools = scheduler_pools(world->scheduler);
    for (guint i = 0; i < pools->len; i++)
        live -= check_pool(world, pools->pdata[i], starts);
    REQUIRE(world, live == 0, "a query is in no pool of the plan");
    check_cores(world);
    if (world->event == EVENT_COUNTERS) {
        check_memory_in_use(world);
        check_guarantees(world);
    }
}
