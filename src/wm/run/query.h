/* A query as the scheduler sees it. Others read these fields; only src/wm/ writes them. */
#pragma once

#include "base/fingerprint.h"
#include "base/valve.h"
#include "wm/run/allowance.h"
#include "wm/run/rate.h"
#include "wm/run/ration.h"
#include "wm/run/rulebook.h"
#include "wm/run/share.h"
#include "wm/run/timesheet.h"

#define NEVER INT64_MAX

/* Engines go by index. All but the first are remote: they have cores of their own, and no pause. */
#define LOCAL_ENGINE 0
#define MAX_ENGINES 2

typedef enum {
    QUERY_NEW,
    QUERY_WAITING, /* it has no slot and wants no CPU, as when it waits for a table's turn */
    QUERY_WORKING, /* it has no slot, and wants CPU */
    QUERY_QUEUED,
    QUERY_RUNNING,
    QUERY_PAUSED, /* it has started, and waits for a slot after a MOVE or its allowance */
    QUERY_FINISHED,
    QUERY_FAILED,
    QUERY_CANCELLED,
    QUERY_KILLED,
    QUERY_REJECTED,
    QUERY_STATE_COUNT
} QueryState;

extern const char *const query_state_names[QUERY_STATE_COUNT];

/* What a WORKING query does. */
typedef enum {
    WORK_ORDINARY,
    WORK_PRESSING, /* others wait for it, so it is never paused, and its pool pays afterwards */
    WORK_LIGHT,    /* it is on the local engine, and needs a slot past STATEMENT_ALLOWANCE_US */
} WorkKind;

typedef struct LivePool LivePool;

/* Times are microseconds on the caller's clock. */
typedef struct {
    void *owner;         /* the caller's, never read here */
    int engine;          /* the caller sets it before it submits the query */
    Allowance allowance; /* the caller sets it; it ends when the query asks for a slot */
    Purse *purse;
    bool gives_way; /* in spite of its allowance: see courtesy.h */
    int64_t gave_way_at;
    bool is_impatient;
    bool has_reserve;       /* the caller sets it, for an administrator */
    bool withholds_amounts; /* the caller sets it, if they would tell of data that is hidden */
    Timesheet *timesheet;   /* the caller may give it one, before it arrives */
    Identity identity;
    Fingerprint fingerprint; /* the caller sets it before it submits the query */
    QueryState state;
    WorkKind work;
    int slots; /* how often it has asked for one */
    char *end_reason;

    LivePool *pool;  /* NULL before it is routed and after its end */
    char *pool_path; /* outlives `pool`; NULL for unmanaged */
    int moves;       /* by triggers and by hand */
    uint64_t arrival;
    int64_t ticket; /* its place in the pool's queue */
    GList queue_link;
    GList roster_link;

    int64_t submitted_at;
    int64_t state_since;
    int64_t waiting_since;  /* for a slot, in whatever pools and under whatever plans */
    int64_t queue_deadline; /* when QUEUE_TIMEOUT ends that wait, or NEVER */
    int64_t waited_us;
    int64_t ran_us;
    int64_t alarm_at;
    GSequenceIter *alarm;

    Rulebook *rulebook;
    const GPtrArray *triggers;
    GPtrArray *spent; /* triggers that will not fire on it again */

    int64_t memory_limit; /* UNSET if it has none of its own */
    int64_t memory_reserved;
    int64_t memory_in_use;
    int64_t metrics[METRIC_COUNT];

    int64_t cpu_us;
    int64_t sampled_us; /* the part of that which readings gave */
    ShareNode share;    /* its use starts anew as the query takes or gives back a slot */
    int cores;          /* as last decided */
    Tab tab;            /* on a remote engine */

    RateNode rates[IO_DIRECTIONS];
    int64_t ceilings[IO_DIRECTIONS]; /* on the bytes that it moves in its life, as last decided */
} Query;

/* Takes over the strings of `identity`. `submitted_at` is when the statement reached the server. */
Query *query_new(Identity identity, int64_t submitted_at, void *owner);
Query *query_ref(Query *query);
void query_unref(Query *query);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Query, query_unref)

bool query_is_local(const Query *query);
bool query_is_slotless(const Query *query);
bool query_is_on_allowance(const Query *query, int64_t now);
/* For a slot. */
bool query_is_waiting(const Query *query);
bool query_holds_executor(const Query *query);
bool query_has_ended(const Query *query);
bool query_may_become(const Query *query, QueryState state);

/* Brings the time metrics up to `now`. */
void query_update_times(Query *query, int64_t now);

/* Puts the query under the triggers that `rulebook` has for `route`. */
void query_set_rules(Query *query, Rulebook *rulebook, Route route);

/* Whether the trigger is unspent, can see the query in its present state, and is met. */
bool query_meets(const Query *query, const Trigger *trigger);
void query_spend(Query *query, const Trigger *trigger);

/* For a waiting query, the next moment at which time alone could change what its triggers say. */
int64_t query_next_trigger_time(const Query *query, int64_t now);
