/* The state of one simulated server: the scheduler, and what its decisions have said so far. */
#pragma once

#include <glib.h>

#include "wm/run/scheduler.h"

#define MAX_LIVE_QUERIES 24
#define MAX_WORLD_POOLS 16

typedef enum {
    EVENT_SUBMIT,
    EVENT_COUNTERS,
    EVENT_FINISH,
    EVENT_CANCEL,
    EVENT_CRASH,
    EVENT_MOVE,
    EVENT_SWITCH,
    EVENT_CAPACITY,
    EVENT_ARRIVE,
    EVENT_WORK,
    EVENT_KINDS
} EventKind;

/* What a query's timesheet is checked against. */
typedef struct {
    int64_t at;
    Curb curb; /* that it is queued on */
    bool is_paused;
    int64_t queued_us[CURB_COUNT];
    int64_t paused_us;
    bool met_own_limit;
    bool met_plan_or_rival;
} Books;

/* A query as a server would know it. */
typedef struct {
    Query *query;
    int64_t arrival;
    int64_t place; /* in its pool's queue, among queries in the same state */
    int64_t entered_pool_at;
    int64_t queued_at;
    bool started;
    bool ended;
    bool told_to_wait;
    int cores;
    double threads;
    int64_t ceilings[IO_DIRECTIONS];
    Sample reading;
    Books books;

    /* During the latest event. */
    QueryState state_before;
    bool moved;
    bool started_now;
    bool asked_now;
    bool was_guaranteed;
} Client;

typedef struct {
    guint32 seed;
    int event_number;
    EventKind event;
    GRand *random;

    Scheduler *scheduler;
    Capacity capacity;
    int64_t now;
    int64_t sequence;
    int executors_before;
    double allowed_bytes[MAX_WORLD_POOLS][IO_DIRECTIONS]; /* by each pool's rate, less its burst */
    Client clients[MAX_LIVE_QUERIES]; /* a place is free when its query is NULL */
} World;

#define FOR_EACH_CLIENT(client, world)                                                             \
    for (__typeof__ (&(world)->clients[0])(client) = (world)->clients;                             \
         (client) < (world)->clients + MAX_LIVE_QUERIES; (client)++)                               \
        if ((client)->query)

/* Check's own assertions write to a file even when they pass, which is too slow here. */
#define REQUIRE(world, holds, rule) ((holds) ? (void)0 : world_fail(world, rule))
void world_fail(const World *world, const char *rule);

/* Everything that must be true after an event, once its decisions have been taken in. */
void world_check(const World *world);
void world_check_books(World *world);

/* Those that started queries hold. One that began with no slot has none. */
int world_executors(const World *world, const Client *of_user);
bool world_is_guaranteed(const World *world, const Client *client);

/* Fails if the bytes that a client moved under its ceilings take a pool past its rate. */
void world_pass_time(World *world, double span_us);
void world_count_bytes(World *world, const Client *client, IoDirection direction, int64_t bytes);

/* A valid plan over a few fixed pool names, users and applications. */
Plan *world_random_plan(GRand *random);
Identity world_random_identity(GRand *random);
const char *world_random_path(GRand *random);
