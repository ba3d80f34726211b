/* A scheduler on a modelled machine with a modelled clock. Each test starts with no plan. */
#pragma once

#include "admin.h"
#include "wm/run/scheduler.h"

/* What a query does when it runs. Tests may change the first three at any time. */
typedef struct {
    double threads;  /* the cores that it can use; all of them at first */
    int64_t work_us; /* it finishes after this much CPU; never at first */
    Sample reading;  /* its memory and counters */

    double cpu_us;
    double core_wait_us;
    double measured_us;
    int starts;
    int firings;
    GString *told; /* the text of each decision about it */
} Job;

typedef struct {
    Scheduler *scheduler;
    Capacity capacity;       /* four cores and roomy limits at first; see apply_capacity */
    int engine;              /* of the queries that are submitted */
    Fingerprint fingerprint; /* likewise */
    int64_t now;
    GPtrArray *queries;
} Rig;

extern Rig rig;

void rig_begin(void);

/* Cancels what is left, and checks that nothing stays counted. */
void rig_end(void);

void apply_capacity(void);

/* For a test that gives the scheduler an event itself. */
void take_decisions(void);

/*
 * These build a plan named p, which has no default pool. An application of the same name is mapped
 * to each pool. `scope` is what follows ADD TO, or NULL.
 */
void draft_pool(const char *path, double fraction, int parallelism, const char *more_options);
void draft_trigger(const char *name, const char *rule, const char *scope);
void draft(const char *script);

/* Validates the draft and puts it in force. The next draft starts empty. */
void activate_draft(void);
void activate(const Plan *plan);

/* Queries last until the test ends. */
Query *submit(const char *application);
Query *submit_as(const char *user, const char *application, const char *requested_pool);
Job *job(const Query *query);

void finish(Query *query);
void stop(Query *query, QueryState state);
void move(Query *query, const char *path);

/* Samples the started queries and ticks, if the scheduler asks for that by now. */
void tick_if_due(void);

/* Runs the machine, sampling and ticking when the scheduler asks. */
void pass_ms(int64_t milliseconds);

/* Lets the shares settle, then measures them for share_of. */
void measure_shares(void);
double share_of(const Query *query);
#define assert_share(query, expected) ck_assert_double_eq_tol(share_of(query), expected, 0.01)

/* Such as "RUNNING in a.x", "QUEUED unmanaged" or "KILLED". */
const char *where(const Query *query);
#define assert_where(query, expected) ck_assert_str_eq(where(query), expected)

const char *wait_reason(const Query *query);

/* NULL gives the unmanaged one. */
const LivePool *live_pool(const char *path);
