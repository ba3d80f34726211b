/*
 * A query's life in the server: it is analysed, admitted, executed and recorded. One on SYS views
 * alone skips admission and the record.
 */
#pragma once

#include "base/zone.h"
#include "server/session.h"
#include "warehouse/warehouse.h"
#include "wm/run/profile.h"
#include "wm/run/query.h"

/* Work that a statement needs of the engine, before it goes on in the server. */
typedef struct {
    char *query; /* in Hive's SQL, with the session's rights */
    const char *database;
    bool
        analysis_only; /* the query is not admitted or recorded, and the reply is its translation */
    bool in_time_travel; /* the query works out the times of such a clause */
    bool may_be_remote;  /* the session's engine takes it, and not always the local one */
    json_t *job;         /* in place of a query: an executor's request */
    json_t *into;        /* {kind, table}: the query is analysed as a write to that table */
    /* If set, a run that goes well leaves its row of history here, for the owner to record. */
    json_t **record;

    /*
     * It now answers for the operation, and must end it at once if there is an error. It takes over
     * `rows`, which are all those of a query that ran, or else NULL.
     */
    void (*on_done)(void *owner, json_t *reply, Batch *rows, const GError *error);
    void *owner;
} Errand;

typedef struct {
    Server *server;
    Operation *operation;
    Query *query;
    char *user; /* this and the next as the client gave them */
    char *application;
    char *statement; /* shortened */
    const Zone *zone;
    int64_t submit_time;
    int64_t session_id;
    int64_t analysis_us;
    Profile profile;
    Lease *lease;

    json_t *analysis; /* the request, while an analyzer has it */
    uint64_t memo_edition;
    json_t *translation; /* from analysis until it starts */
    json_t *cluster;     /* where it is to run, or NULL for here */
    bool system_only;
    Job *job;
    struct event *idle_timer;

    Errand errand; /* with no on_done for a client's own query; its query and job are not kept */
    json_t *reply;
    Batch *rows;
} Run;

/* The run ends the operation, and frees itself then. */
void run_begin(Server *server, Operation *operation, const Variables *variables, const char *text);

/* The same for the statement `text`, but it ends in the errand's on_done, perhaps before returning.
 */
void run_begin_errand(Server *server, Operation *operation, const Variables *variables,
                      const char *text, const Errand *errand);

/* Gives the operation the timeouts that the variables ask for. */
void run_apply_timeouts(Server *server, Operation *operation, const Variables *variables);

QueryState run_state_for(const GError *error);

/* Ends it now, in the state that the error's code stands for. */
void run_stop(Run *run, const GError *error);

/* For the governor. */

/* It has been admitted. `limit_name` completes "it needs more memory than ...". */
void run_execute(Run *run, int64_t memory_limit, const char *limit_name, int64_t spill_limit);

/* The scheduler has let go of its query. Frees the run. `error` is NULL for success. */
void run_conclude(Run *run, const GError *error);
