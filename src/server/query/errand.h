/* What a statement asks of the engine, and the stages that get it: analyse, admit and execute. */
#pragma once

#include "base/json.h"

typedef struct Stage Stage;

/* A `for_engine` stage fills it in. It owns its query, job and into. */
typedef struct {
    char *query; /* in Hive's SQL, with the session's rights */
    const char *database;
    bool analysis_only;  /* it is not admitted or recorded, and the reply is its translation */
    bool for_client;     /* its columns and rows go to the operation, and not to task->fetched */
    bool in_time_travel; /* the query works out the times of such a clause */
    bool may_be_remote;  /* the session's engine takes it, and not always the local one */
    json_t *job;         /* in place of a query: an executor's request */
    json_t *into;        /* {kind, table}: the query is analysed as a write to that table */
    /* If set, a query that goes well leaves its row of history here, for the statement to record.
     */
    json_t **record;
} Errand;

/* NULL if it asks for nothing. */
const Stage *errand_stages(const Errand *errand);

void errand_clear(Errand *errand);
