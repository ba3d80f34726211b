/* The work of an executor or a reader: binds a translation to its tables and runs it. */
#pragma once

#include "exec/worker/duck.h"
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

/* Gives the reply, which for a request with `write` has the `change`. */
json_t *execute_query(Runner *runner, const json_t *request, GError **error);

/* The reply to an executor's request for the columns of a Parquet file. */
json_t *execute_parquet_columns(Runner *runner, const char *location, GError **error);

/* Gives back what the request used. It runs after the reply, so that no client waits for it. */
void execute_tidy(Runner *runner, const json_t *request);
