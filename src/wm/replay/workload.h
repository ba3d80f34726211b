/* Recorded queries, and the arrivals that a replay makes of them. Times are microseconds. */
#pragma once

#include "wm/run/query.h"

#define MAX_REPLAYED_QUERIES 1000000

/* Work with no slot, before a query's run or after it. It has one thread. */
typedef struct {
    int64_t cpu_us;
    int64_t stall_us;
} Chore;

/* What a query needs, whatever the plan. */
typedef struct {
    int64_t cpu_us;
    int64_t busy_us;  /* how long that takes with the machine to itself */
    int64_t stall_us; /* waiting for anything but a core */
    int threads;      /* the most that wanted a core at once */
    int machine_cores;
    int64_t metrics[METRIC_COUNT]; /* the counters at its end, but for times and CPU */
    bool is_slotless;              /* all of the above is done with no slot */
    Chore before;
    Chore after;
} Needs;

typedef enum {
    ENDING_FINISHED,
    ENDING_KILLED, /* by the plan or a limit */
    ENDING_REJECTED,
    ENDING_FAILED,    /* it would fail at the same point under any plan */
    ENDING_ABANDONED, /* somebody stopped it, as they would after that long under any plan */
} Ending;

typedef struct {
    Ending ending;
    int moves;
    int64_t latency_us;
    int64_t queue_us;
} Outcome;

typedef struct {
    const Identity *identity; /* from workload_identity */
    int64_t session;          /* UNSET if unknown */
    uint64_t statement;       /* from workload_statement_key */
    Fingerprint fingerprint;
    int64_t submitted_at;
    int64_t analysis_us; /* in which it wants no core of a pool's */
    Needs needs;
    Outcome outcome;
} Recorded;

/* One sending of a recorded query. */
typedef struct {
    const Recorded *recorded;
    int64_t earliest;
    bool follows; /* it is not sent until `pause_us` after the arrival before it has ended */
    int64_t pause_us;
} Arrival;

typedef struct {
    GArray *recorded; /* of Recorded; filled by the caller */
    GArray *arrivals; /* of Arrival, session by session */
    guint estimated;  /* recorded queries that were cut short, so that their needs are a guess */
    GHashTable *identities;
    bool (*goes_on)(void); /* the caller's, or NULL */
} Workload;

Workload *workload_new(void);
void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* Every long loop over a workload asks this, and its caller may take its time to answer. */
bool workload_goes_on(const Workload *workload);

/* g_array_sort, which asks too. */
void workload_sort(const Workload *workload, GArray *array, GCompareFunc compare);

/* `groups` is a JSON array. All but `user` may be NULL. The workload owns the result. */
const Identity *workload_identity(Workload *workload, const char *user, const char *groups,
                                  const char *application, const char *requested_pool);

/* Equal for statements that differ only in their digits, as a report's do from day to day. */
uint64_t workload_statement_key(const char *text);

/* Call it once, when all are recorded. It makes `load` times as many arrivals. */
void workload_prepare(Workload *workload, double load);
