/* A pool of the active plan at work: its slots, its memory and its queue. */
#pragma once

#include "wm/run/claim.h"
#include "wm/run/query.h"

/* What keeps a waiting query from running. */
typedef enum {
    BLOCKED_BY_NOTHING,
    BLOCKED_BY_USER_PARALLELISM,
    BLOCKED_BY_PARALLELISM,
    BLOCKED_BY_MEMORY,
} Blocker;

/* WORKING queries. Light ones can wait long for a process or a client, so they are kept apart. */
typedef struct {
    int64_t taken; /* by leaves */
    GQueue line;   /* the others */
} Places;

struct LivePool {
    const Pool *config; /* its path is NULL for the unmanaged queries */
    const LivePool *parent;
    double own_share; /* of the machine, less what the children take */
    ShareNode subtree;
    ShareNode own; /* the parent of its queries */
    Claim claim;

    /* The same two, on each remote engine. */
    Account subtree_accounts[MAX_ENGINES];
    Account own_accounts[MAX_ENGINES];

    /* And in each tree of rates. */
    RateNode subtree_rates[IO_DIRECTIONS];
    RateNode own_rates[IO_DIRECTIONS];

    int64_t running;
    int64_t queued;
    int64_t paused;
    int64_t memory_reserved;

    Places for_light_work;
    Places for_other_work;

    GHashTable *users; /* name -> that user's running count and waiting queries */
    bool contending;   /* the scheduler has yet to look at its queue */

    /* For each engine, the users whose next query is within USER_PARALLELISM, by its ticket. */
    GSequence *ready[MAX_ENGINES];
    GSequence *waits; /* the waiting queries, longest first */

    /* For each engine, what its queue stands at, and how long it has stood at each curb. */
    Curb curbs[MAX_ENGINES];
    CurbTimes curb_times[MAX_ENGINES];
    int64_t curbs_timed_at;
    GArray *tenures; /* of its slots */

    int64_t window_start;
    int64_t window_cpu_us[2]; /* the previous window and the present one */
};

/* `config` and `parent` must outlive it. */
LivePool *livepool_new(const Pool *config, ShareNode *parent);
void livepool_free(LivePool *pool);

/* Count a query in or out, as its state says. Only the scheduler's change of state calls them. */
void livepool_add(LivePool *pool, Query *query, int cores);
void livepool_remove(LivePool *pool, Query *query, int64_t now);

/*
 * The query that runs next, or NULL. One whose user is at USER_PARALLELISM is passed over, and so
 * is one for an engine on which the pool is held.
 */
Query *livepool_next(const LivePool *pool);

/* The same, passing over each user whose first query `may_start` refuses. */
Query *livepool_next_that(const LivePool *pool, bool (*may_start)(const Query *, const void *),
                          const void *data);
bool livepool_is_held(const LivePool *pool);
Blocker livepool_blocker(const LivePool *pool, const Query *query);

/* Admission calls it for each pool that it looks at, as a query has left or a hold may have. */
void livepool_note_curbs(LivePool *pool, int64_t now);

/* A waiting query has stood at each curb for as long as these grow while it waits. */
CurbTimes livepool_curb_times(LivePool *pool, const Query *query, int64_t now);

/* Of the queries that wait now; 0 if none does. */
int64_t livepool_longest_wait_us(const LivePool *pool, int64_t now);

/* Names the limit and the pool. */
char *livepool_describe_blocker(const LivePool *pool, Blocker blocker, const Query *query);

/* The memory limit of a query that starts here, or UNSET. */
int64_t livepool_query_memory(const LivePool *pool);

void livepool_record_cpu(LivePool *pool, int64_t cpu_us, int64_t now);

/* The local cores that its own queries kept busy over about the last second. */
double livepool_recent_cores(const LivePool *pool, int64_t now);
