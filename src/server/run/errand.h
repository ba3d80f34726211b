/* What a statement asks of the engine, and the stages that get it: analyse, admit and execute. */
#pragma once

#include "exec/protocol.h"

typedef struct Stage Stage;

/* A `for_engine` stage fills it in. It owns its query, and borrows the rest. */
typedef struct {
    char *query; /* in Hive's SQL, with the session's rights */
    const char *database;
    const Table *stored_in; /* has the text, which the session's settings and macros do not reach */
    json_t *macros;         /* if not NULL, in place of the session's */
    json_t *policy;         /* as AnalyzeRequest has it */
    bool is_own;            /* the server wrote it, so no setting may change its meaning */
    bool analysis_only;     /* it is not admitted */
    bool in_full;           /* the outline of its analysis is not enough */
    bool for_client;        /* its columns and rows go to the operation, and not to task->fetched */
    bool discards_rows;     /* they are made as for the client, who does not get them */
    bool in_time_travel;    /* the query works out the times of such a clause */
    bool may_be_remote;     /* the session's engine takes it, and not always the local one */
    bool defines_view;      /* so its lineage is wanted */
    WriteTarget into;       /* if it has a table, the query is analysed as a write to that */
    /* Either of these may stand in place of a query. */
    const GPtrArray *orders; /* of WriteOrder, to carry out task->analysis, which writes */
    InspectRequest inspect;  /* if it has a location, to learn that file's columns */
} Errand;

/* NULL if it asks for nothing. */
const Stage *errand_stages(const Errand *errand);

void errand_clear(Errand *errand);
