/* Drives the scheduler with the clock and the work's counters, and carries out its decisions. */
#pragma once

#include "base/pace.h"
#include "exec/engine.h"
#include "wm/run/scheduler.h"
#include "wm/run/solo.h"

typedef struct Governor Governor;

/* All that the governor knows of the work behind a query. */
typedef struct {
    /* Its use since its arrival, but for the event loop's. */
    Usage (*sample)(void *owner, bool count_threads);
    /* It has its slot. Takes over the limits' memory_name. */
    void (*start)(void *owner, Limits limits);
    /* They may be as many as it had. */
    void (*set_cores)(void *owner, int cores);
    /* It has to wait, was moved, or met a trigger. */
    void (*tell)(void *owner, const Decision *decision);
    /* It is to call governor_end, now or soon. False if it is too late to stop it. */
    bool (*stop)(void *owner, const GError *error);
    /* The query's ceilings have changed. */
    void (*set_ceilings)(void *owner);
} GovernedEvents;

/* A query's `owner`, until governor_end. Others read these fields; only the governor writes them.
 */
typedef struct {
    const char *id; /* NULL for work that is no statement, and so is never listed */
    Query *query;
    Solo solo; /* of its runs on an engine */
    const GovernedEvents *events;
    void *owner;
    GList link;
} Governed;

/* Takes over the strings of `identity`, and borrows `id`. The caller must unref the query. */
void governed_init(Governed *governed, const char *id, Identity identity,
                   const GovernedEvents *events, void *owner);

/* Before a piece of work on a thread: gives the pace the query's cores and its place in line. */
void governed_pace(const Governed *governed, Pace *pace);

Governor *governor_new(struct event_base *loop, Capacity capacity);

/* No query may be left. */
void governor_free(Governor *governor);

/* With a folder, the capacity's spill_limit follows its free space. It is borrowed, or NULL. */
void governor_follow_disk(Governor *governor, const char *folder);

void governor_set_capacity(Governor *governor, Capacity capacity);

/* As scheduler_activate. */
void governor_activate(Governor *governor, Plan *plan);

const Scheduler *governor_scheduler(const Governor *governor);

/* The statements that have arrived and not ended: one by its id or NULL; all, oldest first. */
Governed *governor_find(const Governor *governor, const char *query_id);
GPtrArray *governor_queries(const Governor *governor);

/* The same over many turns of the loop: those that were there at the start, less any that end. */
typedef struct GovernorWalk GovernorWalk;
GovernorWalk *governor_walk_new(Governor *governor);
Governed *governor_walk_next(GovernorWalk *walk); /* NULL after the last */
void governor_walk_free(GovernorWalk *walk);

/* Gives the scheduler the query's present counters. After its end, its pool gets the CPU. */
void governor_sample(Governor *governor, Governed *governed);

/*
 * Between these two, the event loop's CPU is the query's, and nobody is told of a change of cores,
 * so that one which is soon undone costs nothing. They nest: the second takes what the first gave.
 */
Query *governor_enter(Governor *governor, Query *query);
void governor_leave(Governor *governor, Query *outer);

/* Around a connection's step. The second gives the CPU of it that no statement has paid for. */
void governor_begin_step(Governor *governor);
int64_t governor_end_step(Governor *governor);

/* As the scheduler's functions of these names. Any but the first can stop the query, or others. */
void governor_arrive(Governor *governor, Governed *governed);
void governor_work(Governor *governor, Governed *governed, WorkKind work);
void governor_rest(Governor *governor, Governed *governed);
void governor_submit(Governor *governor, Governed *governed);
bool governor_move(Governor *governor, Governed *governed, const char *path, const char *reason,
                   GError **error);

/* As governor_submit, but for a query that needs no slot, and so can only be refused. */
void governor_check_request(Governor *governor, Governed *governed);

/* No event follows. `error` is NULL for a success, which must have given back its slot. */
void governor_end(Governor *governor, Governed *governed, const GError *error);

/* CPU that a pool owes with no query. A `path` of NULL, or of no pool, is for unmanaged work. */
void governor_charge_pool(Governor *governor, const char *path, int64_t cpu_us);

/* 0 if the pool may have CPU now, and otherwise the microseconds after which to ask again. */
int64_t governor_pool_delay(Governor *governor, const char *path);

/* Sees all CPU as it is charged. There is one, or NULL. */
typedef void (*CpuObserver)(void *data, const char *path, int engine, int64_t cpu_us);
void governor_observe_cpu(Governor *governor, CpuObserver observer, void *data);

/* A client's call has come, or is about to be answered. Either may claim cores for its pool. */
void governor_attend(Governor *governor, const char *pool_path, Caller *caller);
void governor_expect(Governor *governor, const char *pool_path, Caller *caller);

typedef bool (*GovernedFilter)(const Governed *governed, const void *data);

/* Returns how many it killed. */
guint governor_kill(Governor *governor, GovernedFilter matches, const void *data,
                    const char *reason);

/* For a stop. The first kills the queries that wait for a slot, and any that ask for one later. */
void governor_close(Governor *governor);
void governor_kill_all(Governor *governor);
