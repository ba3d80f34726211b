/* Drives the scheduler with the clock and the executors' counters, and carries out its decisions.
 */
#pragma once

#include "exec/engine.h"
#include "wm/run/profile.h"
#include "wm/run/scheduler.h"

typedef struct Governor Governor;

/* All that the governor knows of the work behind a query. */
typedef struct {
    /* NULL if no process is at work on it. */
    const Usage *(*sample)(void *owner, bool count_threads, bool *waits_for_client);
    /* Takes over the limits' memory_name. */
    void (*start)(void *owner, Limits limits);
    /* False if no process is at work on it. */
    bool (*set_cores)(void *owner, int cores);
    /* It has to wait, was moved, or met a trigger. */
    void (*tell)(void *owner, const Decision *decision);
    /* The governor has let go of it. `error` is NULL for success. */
    void (*end)(void *owner, const GError *error);
} GovernedEvents;

/* A query's `owner`. Others read these fields; only the governor writes them. */
typedef struct {
    const char *id;
    Query *query;
    Profile profile;
    const GovernedEvents *events;
    void *owner;
} Governed;

/* Takes over the strings of `identity`, and borrows `id`. The caller must unref the query. */
void governed_init(Governed *governed, const char *id, Identity identity,
                   const GovernedEvents *events, void *owner);

/* The state of a query that ends with this error. */
QueryState governor_state_for(const GError *error);

Governor *governor_new(struct event_base *loop, Capacity capacity);

/* No query may be left. */
void governor_free(Governor *governor);

void governor_set_capacity(Governor *governor, Capacity capacity);

/* As scheduler_activate. */
void governor_activate(Governor *governor, Plan *plan);

const Scheduler *governor_scheduler(const Governor *governor);

/* Those that have been submitted and have not ended: one by its id or NULL; all, oldest first. */
Governed *governor_find(const Governor *governor, const char *query_id);
GPtrArray *governor_queries(const Governor *governor);

/* Gives the scheduler the query's present counters, if it has started. */
void governor_sample(const Governor *governor, Governed *governed);

/* Any of these can end the query, and others too. */
void governor_submit(Governor *governor, Governed *governed);
void governor_finish(Governor *governor, Governed *governed);
void governor_stop(Governor *governor, Governed *governed, const GError *error);
bool governor_move(Governor *governor, Governed *governed, const char *path, const char *reason,
                   GError **error);

typedef bool (*GovernedFilter)(const Governed *governed, const void *data);

/* Returns how many it killed. */
guint governor_kill(Governor *governor, GovernedFilter matches, const void *data,
                    const char *reason);

/* For a stop. The first kills the queries that have not started, and any that come later. */
void governor_close(Governor *governor);
void governor_kill_all(Governor *governor);
