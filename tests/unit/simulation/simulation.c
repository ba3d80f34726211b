/*
 * Drives the scheduler through random events and checks its promises after each.
 * PENSTOCK_FIRST_SEED=N tries other seeds; the seed of a failure, given so, runs first.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../support/random.h"
#include "../support/suite.h"
#include "world.h"

#define SEEDS 100
#define EVENTS_PER_SEED 10000
#define PLANS_PER_SEED 4
/* In the others no query has a timesheet, as in a replay. */
#define SEEDS_PER_AUDIT 3
/* The CPU that each query still needs when the random events are over, and the ticks allowed. */
#define LAST_WORK_US 5000
#define MAX_DRAIN_TICKS 20000

/* What the events must have led to, or they prove little. */
typedef enum {
    SEEN_WAIT,
    SEEN_PAUSE,
    SEEN_CONFINED,
    SEEN_TRIGGER,
    SEEN_KILL,
    SEEN_REJECTION,
    SEEN_OUTGROWN,
    SEEN_STALL,
    SEEN_DEBT,
    SEEN_ALLOWANCE,
    SEEN_THROTTLED,
    SEEN_CAPPED,
    SEEN_KINDS
} Sight;

typedef struct {
    World world;
    Plan *plans[PLANS_PER_SEED];
    int64_t counted_at;
    int sights[SEEN_KINDS];
} Simulation;

static Client *random_client(World *world, bool started)
{
    int first = random_between(world->random, 0, MAX_LIVE_QUERIES - 1);
    for (int i = 0; i < MAX_LIVE_QUERIES; i++) {
        Client *client = &world->clients[(first + i) % MAX_LIVE_QUERIES];
        if (client->query && (client->started || !started))
            return client;
    }
    return NULL;
}

static void choose_capacity(World *world)
{
    static const int core_counts[] = {1, 2, 3, 8, 32};
    GRand *random = world->random;
    world->capacity.cores = RANDOM_OF(random, core_counts);
    world->capacity.max_executors = random_between(random, 1, MAX_LIVE_QUERIES);
    world->capacity.unmanaged_parallelism = random_between(random, 1, 5);
    world->capacity.max_queued_queries = random_between(random, 0, MAX_LIVE_QUERIES);
    world->capacity.memory_limit = random_between(random, 100, 1000) * MIB;
    world->capacity.spill_limit = random_between(random, 1, 50) * MIB;
}

static void give_timesheet(const World *world, const Client *client)
{
    g_autofree char *id = g_strdup_printf("%" PRId64, client->arrival);
    client->query->timesheet = timesheet_new(id, world->now);
    timesheet_begin(client->query->timesheet, (Activity){CAUSE_OTHER, true}, world->now);
}

static Client *arrive(World *world)
{
    Client *client = world->clients;
    while (client->query)
        if (++client == world->clients + MAX_LIVE_QUERIES)
            return NULL;
    *client = (Client){
        .query = query_new(world_random_identity(world->random), world->now, client),
        .arrival = world->sequence++,
        .threads = g_rand_double_range(world->random, 0.1, 1.5 * world->capacity.cores),
        .ceilings = {NO_CEILING, NO_CEILING},
    };
    if (world->seed % SEEDS_PER_AUDIT == 0)
        give_timesheet(world, client);
    client->query->allowance = (Allowance)random_between(world->random, 0, ALLOWANCE_URGENT);
    scheduler_arrive(world->scheduler, client->query, world->now);
    return client;
}

static bool submit(World *world)
{
    Client *client = random_client(world, false);
    if ((!client || !query_is_slotless(client->query)) && !(client = arrive(world)))
        return false;
    client->place = world->sequence++;
    client->entered_pool_at = client->queued_at = world->now;
    client->asked_now = true;
    client->told_to_wait = false;
    client->cores = 0;
    scheduler_submit(world->scheduler, client->query, world->now);
    return true;
}

/* Its next stage needs no slot, so it gives back any that it has. */
static bool work(World *world, Client *client)
{
    if (!client || client->query->state == QUERY_QUEUED)
        return false;
    client->started = false;
    client->reading.memory_bytes = 0;
    if (random_one_in(world->random, 5))
        scheduler_rest(world->scheduler, client->query, world->now);
    else
        scheduler_work(world->scheduler, client->query,
                       (WorkKind)random_between(world->random, 0, WORK_LIGHT), world->now);
    return true;
}

/* An executor keeps to its ceilings, and the server's threads pay afterwards. */
static void move_bytes(Simulation *simulation, Client *client, IoDirection direction)
{
    World *world = &simulation->world;
    int64_t *moved = &client->reading.metrics[metric_of_io(direction)];
    int64_t wanted = random_between(world->random, 0, client->started ? 400 : 30) * KIB;
    int64_t bytes = client->started ? MIN(wanted, client->ceilings[direction] - *moved) : wanted;
    REQUIRE(world, bytes >= 0, "a ceiling is below what has been moved");
    *moved += bytes;
    client->reading.is_stalled[direction] = bytes < wanted;
    simulation->sights[SEEN_STALL] += bytes < wanted;
    if (client->started)
        world_count_bytes(world, client, direction, bytes);
}

static void count_and_tick(Simulation *simulation)
{
    World *world = &simulation->world;
    GRand *random = world->random;
    int64_t due = scheduler_next_tick(world->scheduler);
    world->now = due == NEVER ? world->now : MAX(due, world->now);
    double span_us = (double)(world->now - simulation->counted_at);
    simulation->counted_at = world->now;
    world_pass_time(world, span_us);
    FOR_EACH_CLIENT (client, world) {
        if (!client->started && client->query->state != QUERY_WORKING)
            continue;
        Sample *reading = &client->reading;
        reading->cpu_us += (int64_t)(MIN(client->threads, client->cores) * span_us);
        if (client->cores)
            reading->meters.core_wait_us +=
                (int64_t)(MAX(client->threads - client->cores, 0) * span_us);
        reading->has_core_wait = client->cores > 0;
        for (IoDirection direction = 0; client->cores && direction < IO_DIRECTIONS; direction++)
            move_bytes(simulation, client, direction);
        if (client->cores && client->started) {
            reading->memory_bytes =
                random_between(random, 1, random_one_in(random, 50) ? 300 : 40) * MIB;
            reading->metrics[METRIC_BYTES_READ] += random_between(random, 0, 20) * KIB;
            reading->metrics[METRIC_SPILLED_BYTES] += random_between(random, 0, 200) * KIB;
        }
        reading->demand = client->cores ? client->threads : -1;
        scheduler_sample(client->query, reading, world->now);
    }
    FOR_EACH_CLIENT (client, world)
        client->was_guaranteed = world_is_guaranteed(world, client);
    scheduler_tick(world->scheduler, world->now);
}

static bool end_query(World *world, Client *client, QueryState state)
{
    if (!client)
        return false;
    client->ended = true;
    if (state == QUERY_FINISHED)
        scheduler_finish(world->scheduler, client->query, world->now);
    else
        scheduler_stop(world->scheduler, client->query, state, "simulated", world->now);
    return true;
}

static bool move_by_hand(World *world)
{
    const Client *client = random_client(world, false);
    return client && scheduler_move(world->scheduler, client->query,
                                    world_random_path(world->random), "hand", world->now, NULL);
}

static void switch_plan(Simulation *simulation)
{
    World *world = &simulation->world;
    FOR_EACH_CLIENT (client, world) {
        client->entered_pool_at = world->now;
        client->place = client->started ? client->place : client->arrival;
    }
    memset(world->allowed_bytes, 0, sizeof world->allowed_bytes);
    Plan *plan = RANDOM_OF(world->random, simulation->plans);
    scheduler_activate(world->scheduler, random_one_in(world->random, 8) ? NULL : plan, world->now);
}

/* False if there was no query for the event to happen to. */
static bool perform(Simulation *simulation)
{
    World *world = &simulation->world;
    switch (world->event) {
    case EVENT_SUBMIT:
        return submit(world);
    case EVENT_COUNTERS:
        count_and_tick(simulation);
        return true;
    case EVENT_FINISH:
        return end_query(world, random_client(world, true), QUERY_FINISHED);
    case EVENT_CANCEL:
        return end_query(world, random_client(world, false), QUERY_CANCELLED);
    case EVENT_CRASH:
        return end_query(world, random_client(world, true), QUERY_FAILED);
    case EVENT_MOVE:
        return move_by_hand(world);
    case EVENT_ARRIVE: {
        Client *client = arrive(world);
        return work(world, client);
    }
    case EVENT_WORK:
        return work(world, random_client(world, false));
    case EVENT_SWITCH:
        switch_plan(simulation);
        return true;
    default:
        choose_capacity(world);
        scheduler_set_capacity(world->scheduler, world->capacity, world->now);
        return true;
    }
}

static void take_end(Simulation *simulation, Client *client)
{
    const World *world = &simulation->world;
    bool rejected = client->query->state == QUERY_REJECTED;
    REQUIRE(world,
            world->event == EVENT_SUBMIT || world->event == EVENT_COUNTERS ||
                world->event == EVENT_WORK || client->ended,
            "an event ended a query that it must spare");
    REQUIRE(world, !rejected || !client->started, "a query was rejected after it had started");
    REQUIRE(world, client->query->end_reason, "a query ended without a reason");
    if (strstr(client->query->end_reason, "QUEUE_TIMEOUT"))
        REQUIRE(world, world->now > client->queued_at, "a query timed out on arrival");
    client->ended = true;
    simulation->sights[rejected ? SEEN_REJECTION : SEEN_KILL]++;
}

static void take_decision(Simulation *simulation, const Decision *decision)
{
    World *world = &simulation->world;
    Client *client = decision->query->owner;
    switch (decision->kind) {
    case DECIDE_WAIT:
        client->told_to_wait = true;
        simulation->sights[client->started ? SEEN_PAUSE : SEEN_WAIT]++;
        break;
    case DECIDE_START:
        REQUIRE(world, !client->started, "a query was started twice");
        client->started = client->started_now = true;
        client->cores = decision->query->cores;
        break;
    case DECIDE_CORES:
        client->cores = decision->query->cores;
        simulation->sights[SEEN_CONFINED] += client->cores && client->cores < world->capacity.cores;
        break;
    case DECIDE_CEILINGS:
        memcpy(client->ceilings, decision->query->ceilings, sizeof client->ceilings);
        break;
    case DECIDE_MOVED:
        if (world->event != EVENT_SWITCH) {
            client->moved = true;
            client->place = world->sequence++;
            client->entered_pool_at = world->now;
        }
        break;
    case DECIDE_TRIGGER:
        simulation->sights[SEEN_TRIGGER]++;
        break;
    case DECIDE_END:
        take_end(simulation, client);
        break;
    }
}

/* No decision starts a query that outgrows its allowance, as it is at work already. */
static void follow_slotless(Simulation *simulation)
{
    World *world = &simulation->world;
    FOR_EACH_CLIENT (client, world) {
        const Query *query = client->query;
        bool outgrew = world->event == EVENT_COUNTERS && client->state_before == QUERY_WORKING &&
                       query_holds_executor(query);
        client->started |= outgrew;
        client->moved |= outgrew;
        if (query_is_slotless(query))
            client->cores = query->cores;
        simulation->sights[SEEN_OUTGROWN] += outgrew;
        simulation->sights[SEEN_DEBT] += query->state == QUERY_WORKING && query->share.is_held;
        simulation->sights[SEEN_ALLOWANCE] +=
            query->state == QUERY_WORKING && query->share.is_denied && query->cores;
    }
    /* Among those that one tick pauses, any order will do. */
    FOR_EACH_CLIENT (client, world) {
        if (!client->moved || client->query->state != QUERY_PAUSED)
            continue;
        client->place = world->sequence;
        FOR_EACH_CLIENT (other, world)
            client->place += other->query->ticket < client->query->ticket;
    }
    world->sequence += MAX_LIVE_QUERIES;
}

static void take_leave(Simulation *simulation, Client *client)
{
    int64_t parts[CAUSE_COUNT] = {0};
    if (client->query->timesheet)
        timesheet_parts(client->query->timesheet, parts);
    simulation->sights[SEEN_THROTTLED] += parts[CAUSE_THROTTLED] > 0;
    simulation->sights[SEEN_CAPPED] += parts[CAUSE_CAPPED] > 0;
    g_clear_pointer(&client->query, query_unref);
}

/* Checks what an event led to, and makes ready for the next. */
static void conclude_event(Simulation *simulation)
{
    World *world = &simulation->world;
    for (Decision *decision; (decision = scheduler_next_decision(world->scheduler));) {
        take_decision(simulation, decision);
        decision_free(decision);
    }
    follow_slotless(simulation);
    world_check(world);
    if (world->seed % SEEDS_PER_AUDIT == 0)
        world_check_books(world);
    world->event_number++;
    world->executors_before = world_executors(world, NULL);
    FOR_EACH_CLIENT (client, world) {
        client->state_before = client->query->state;
        client->moved = client->started_now = client->asked_now = false;
        if (client->ended)
            take_leave(simulation, client);
    }
}

/* The load comes in waves, so that queues both fill and run dry. */
static EventKind choose_event(const World *world)
{
    int weights[EVENT_KINDS] = {
        [EVENT_SUBMIT] = world->event_number / 500 % 2 ? 20 : 50,
        [EVENT_COUNTERS] = 30,
        [EVENT_FINISH] = 15,
        [EVENT_CANCEL] = 3,
        [EVENT_CRASH] = 2,
        [EVENT_MOVE] = 8,
        [EVENT_SWITCH] = 1,
        [EVENT_CAPACITY] = 1,
        [EVENT_ARRIVE] = 8,
        [EVENT_WORK] = 8,
    };
    int total = 0;
    for (EventKind kind = 0; kind < EVENT_KINDS; kind++)
        total += weights[kind];
    EventKind kind = 0;
    for (int pick = random_between(world->random, 1, total); pick > weights[kind];)
        pick -= weights[kind++];
    return kind;
}

static void run_random_events(Simulation *simulation)
{
    World *world = &simulation->world;
    while (world->event_number < EVENTS_PER_SEED) {
        int64_t later = world->now + random_between(world->random, 0, 700);
        int64_t due = MAX(scheduler_next_tick(world->scheduler), world->now);
        world->now = MIN(later, due);
        world->event = choose_event(world);
        if (perform(simulation))
            conclude_event(simulation);
    }
}

/* With no more arrivals, every query must get its turn and the CPU that it needs. */
static void drain(Simulation *simulation)
{
    World *world = &simulation->world;
    int64_t done_at_us[MAX_LIVE_QUERIES];
    for (int i = 0; i < MAX_LIVE_QUERIES; i++)
        done_at_us[i] = world->clients[i].reading.cpu_us + LAST_WORK_US;
    for (int ticks = 0; random_client(world, false); ticks++) {
        REQUIRE(world, ticks < MAX_DRAIN_TICKS, "a query starves");
        world->event = EVENT_COUNTERS;
        count_and_tick(simulation);
        conclude_event(simulation);
        world->event = EVENT_FINISH;
        FOR_EACH_CLIENT (client, world)
            if ((client->query->state == QUERY_WAITING ||
                 (client->query->state != QUERY_QUEUED &&
                  client->reading.cpu_us >= done_at_us[client - world->clients])) &&
                end_query(world, client, QUERY_FINISHED))
                conclude_event(simulation);
    }
}

static void simulate(guint32 seed, int sights[SEEN_KINDS])
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Simulation simulation = {.world = {.seed = seed, .random = random}};
    World *world = &simulation.world;
    for (int i = 0; i < PLANS_PER_SEED; i++)
        simulation.plans[i] = world_random_plan(random);
    world->capacity.can_pause = !random_one_in(random, 8);
    world->capacity.reserved_percent = random_one_in(random, 2) ? 20 : 0;
    choose_capacity(world);
    world->scheduler = scheduler_new(world->capacity);

    run_random_events(&simulation);
    drain(&simulation);

    scheduler_free(world->scheduler);
    for (int i = 0; i < PLANS_PER_SEED; i++)
        plan_unref(simulation.plans[i]);
    for (Sight sight = 0; sight < SEEN_KINDS; sight++)
        sights[sight] += simulation.sights[sight];
}

TEST(a_million_random_events_break_no_promise)
{
    const char *chosen = getenv("PENSTOCK_FIRST_SEED");
    guint32 first = chosen ? (guint32)g_ascii_strtoull(chosen, NULL, 10) : 0;
    int sights[SEEN_KINDS] = {0};
    for (guint32 i = 0; i < SEEDS; i++)
        simulate(first + i, sights);
    for (Sight sight = 0; sight < SEEN_KINDS; sight++)
        ck_assert_msg(sights[sight] > 1000, "outcome %d came only %d times", sight, sights[sight]);
}
