/* The scheduler's state, and the one function that changes a query's. Private to src/wm/run/. */
#pragma once

#include "base/quota.h"
#include "wm/run/scheduler.h"

struct Scheduler {
    Capacity capacity;
    Plan *plan;
    Rulebook *rulebook;

    ShareNode root;
    RateNode rates[IO_DIRECTIONS];
    GQueue claims;
    Ration rations[MAX_ENGINES]; /* of the remote engines */
    GPtrArray *pools;
    GHashTable *pools_by_path;
    Pool unmanaged_config;
    LivePool *unmanaged;

    GQueue queued;  /* every QUEUED query */
    GQueue started; /* every RUNNING or PAUSED one */
    GQueue working; /* the WORKING ones that are leaves */
    GQueue resting; /* every other slotless one */
    Quota queue_places;
    Quota executors; /* a query that began as light has none */
    Purses purses;
    GSequence *alarms;     /* waiting queries that have a deadline, soonest first */
    GPtrArray *contenders; /* pools whose next query may be able to run */
    int64_t sequence;      /* the source of arrivals and tickets */

    GArray *tenures;   /* of any pool, for those who wait for an executor or a remote engine */
    int64_t blamed_at; /* when the holders of cores were last noted */

    int64_t next_sample_at;
    GQueue decisions;
};

/* Moves a query to a state and a pool (NULL at its end), keeping every list and count right. */
void state_change(Scheduler *scheduler, Query *query, QueryState state, LivePool *pool,
                  int64_t now);

/* Ends it, takes over `reason`, and tells the caller to stop it. */
void state_end(Scheduler *scheduler, Query *query, QueryState state, char *reason, int64_t now);

/* Sets when a waiting query is next looked at. */
void state_set_alarm(Scheduler *scheduler, Query *query, int64_t at);

void state_contend(Scheduler *scheduler, LivePool *pool);

/* Queues a decision and takes over `text`, which may be NULL. */
Decision *state_decide(Scheduler *scheduler, DecisionKind kind, Query *query, char *text);
