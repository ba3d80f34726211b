/*
 * The workload manager's core. It has no clock and does no I/O: events come in with the time, in
 * microseconds, and decisions come out of scheduler_next_decision. Drain them after each event.
 * A query that has ended stays as it ended, whatever events still come for it.
 */
#pragma once

#include "wm/run/livepool.h"

/* What the engines offer and the server allows. */
typedef struct {
    int cores; /* of the local engine */
    bool can_pause;
    int64_t max_executors;
    int64_t unmanaged_parallelism;
    int64_t max_queued_queries;
    int64_t reserved_percent; /* of that and of max_executors, as in base/quota.h */
    int64_t memory_limit;     /* of all queries together */
    int64_t spill_limit;      /* likewise */

    /* By engine. One with 0 never counts as saturated, so fractions do not apply to it. */
    int remote_cores[MAX_ENGINES];
} Capacity;

/* A reading of a query's counters since its arrival. */
typedef struct {
    int64_t cpu_us;
    int64_t memory_bytes;
    double demand;                  /* cores that it could use; negative if not measured */
    double shortfall;               /* the part of a core that it asks for and other programs get */
    int64_t metrics[METRIC_COUNT];  /* the scheduler fills in the times, CPU and peak memory */
    bool is_stalled[IO_DIRECTIONS]; /* it is waiting at its ceiling */
    Meters meters;                  /* for its timesheet */
    bool has_core_wait;             /* that meter has just been read */
} Sample;

typedef enum {
    DECIDE_WAIT,     /* it has to wait; `text` says why */
    DECIDE_START,    /* give it an executor */
    DECIDE_CORES,    /* run it on query->cores cores */
    DECIDE_CEILINGS, /* hold its reads and writes to query->ceilings */
    DECIDE_MOVED,    /* it is in another pool; `text` says which and why */
    DECIDE_TRIGGER,  /* a trigger fired; its effects follow as decisions of their own */
    DECIDE_END,      /* it was killed or rejected; stop it */
} DecisionKind;

/* The query may have moved on since, so check its state before acting. */
typedef struct {
    DecisionKind kind;
    Query *query;
    char *text;
    const Trigger *trigger; /* lives as long as the decision */
    Rulebook *rulebook;
    char *pool_path; /* where the trigger fired */
    int64_t counter_value;
} Decision;

typedef struct Scheduler Scheduler;

Scheduler *scheduler_new(Capacity capacity);

/* Every query must have ended. */
void scheduler_free(Scheduler *scheduler);

void scheduler_set_capacity(Scheduler *scheduler, Capacity capacity, int64_t now);

/* It holds from the next tick. */
void scheduler_set_spill_limit(Scheduler *scheduler, int64_t limit);

/* Puts a plan in force, or none with NULL. The plan must not change afterwards. Ends no query. */
void scheduler_activate(Scheduler *scheduler, Plan *plan, int64_t now);

/* Routes a statement, and refuses none. Until it is told otherwise it is WAITING. */
void scheduler_arrive(Scheduler *scheduler, Query *query, int64_t now);

/*
 * It wants CPU with no slot, and may go on while it has cores; or it wants none. A slot that it had
 * is given back, after a last look by the triggers, which watch no slotless query.
 */
void scheduler_work(Scheduler *scheduler, Query *query, WorkKind work, int64_t now);
void scheduler_rest(Scheduler *scheduler, Query *query, int64_t now);

/* Rejects a slotless query if it asks for a pool that it may not have. */
void scheduler_check_request(Scheduler *scheduler, Query *query, int64_t now);

/* The same, and asks for a slot. A query that is new arrives first. */
void scheduler_submit(Scheduler *scheduler, Query *query, int64_t now);

/* Takes in a reading. Triggers and shares follow from it at the next tick. */
void scheduler_sample(Query *query, const Sample *sample, int64_t now);

/* Takes in CPU of this machine that no reading will show. The query may have ended. */
void scheduler_charge(Scheduler *scheduler, Query *query, int64_t cpu_us, int64_t now);

/* The same with no query. A `path` that is NULL, or not in the plan, stands for unmanaged work. */
void scheduler_charge_pool(Scheduler *scheduler, const char *path, int64_t cpu_us, int64_t now);

/* 0 if the pool may have CPU now, and otherwise the time after which to ask again. */
int64_t scheduler_pool_delay(Scheduler *scheduler, const char *path, int64_t now);

/* The same for a call on an allowance, which waits only for other pools, and must not for long. */
int64_t scheduler_allowance_delay(const Scheduler *scheduler, const char *path, int64_t now);

/* The pool's next step is due within the spell: see claim.h. 0 or an unknown path does nothing. */
void scheduler_claim(Scheduler *scheduler, const char *path, int64_t spell_us, int64_t now);

/* Call at scheduler_next_tick, after sampling the queries that have started or are working. */
void scheduler_tick(Scheduler *scheduler, int64_t now);

/* NEVER when nothing is running, working or held, and no waiting query has a deadline. */
int64_t scheduler_next_tick(const Scheduler *scheduler);

/* The soonest deadline of a waiting query, or NEVER. */
int64_t scheduler_next_alarm(const Scheduler *scheduler);

/* The work is done. Triggers get a last look, so it ends as FINISHED or as KILLED. */
void scheduler_finish(Scheduler *scheduler, Query *query, int64_t now);

/* Ends a query, submitted or not, as FAILED, CANCELLED or KILLED. No DECIDE_END follows. */
void scheduler_stop(Scheduler *scheduler, Query *query, QueryState state, const char *reason,
                    int64_t now);

/* MOVE QUERY. */
bool scheduler_move(Scheduler *scheduler, Query *query, const char *path, const char *reason,
                    int64_t now, GError **error);

/* The caller frees it. NULL when there are no more. */
Decision *scheduler_next_decision(Scheduler *scheduler);
void decision_free(Decision *decision);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decision, decision_free)

/* Brings up to date the timesheet that the query must have. Naming its rivals is the dear part. */
void scheduler_account(const Scheduler *scheduler, const Query *query, bool with_rivals,
                       int64_t now);

/* The limit that a waiting query waits on. */
char *scheduler_wait_reason(const Scheduler *scheduler, const Query *query);

/* The rate that a query waits on, or NULL. */
char *scheduler_rate_reason(const Query *query);

const Capacity *scheduler_capacity(const Scheduler *scheduler);
const Plan *scheduler_plan(const Scheduler *scheduler);

/* The LivePool elements, parents first and the unmanaged one last. */
const GPtrArray *scheduler_pools(const Scheduler *scheduler);

/* The roots of the tree of shares and of the trees of rates. */
ShareNode *scheduler_shares(Scheduler *scheduler);
RateNode *scheduler_rates(Scheduler *scheduler, IoDirection direction);

/* The Query elements that hold an executor. */
const GQueue *scheduler_started(const Scheduler *scheduler);

/* The WORKING ones that may be given cores. The rest stand in their pools' lines. */
const GQueue *scheduler_working(const Scheduler *scheduler);
