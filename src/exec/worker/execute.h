/* The work of an executor or a reader: binds an analysis to its tables and runs it. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/duck.h"
#include "storage/storage.h"
#include "store/store.h"

typedef struct {
    Duck *duck;
    Store *store;              /* a reader's; NULL in an executor */
    const Storage *data_dirs;  /* an executor's; NULL in a reader */
    const char *warehouse_dir; /* likewise, and NULL if the server has none */
    char *limits;              /* the statements that set the engine's present limits */
    bool hides_scans;          /* from the engine's optimizer, for the rest of this query */
    bool spent;                /* it takes no more queries, as after giving up its threads */
} Runner;

JobReply *execute_query(Runner *runner, const ExecuteRequest *request, GError **error);
JobReply *execute_inspection(Runner *runner, const InspectRequest *request, GError **error);

/*
 * Gives back what a request used. It runs after the reply, so that no client waits for it.
 * `analysis` is the one that ran, or NULL.
 */
void execute_tidy(Runner *runner, const Analysis *analysis);
