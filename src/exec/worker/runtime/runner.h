/* What an executor or a reader keeps from one request to the next. */
#pragma once

#include "exec/worker/runtime/duck.h"
#include "storage/storage.h"
#include "store/store.h"

typedef struct {
    Duck *duck;
    Store *store;              /* NULL in an executor and a reader */
    const Storage *data_dirs;  /* a reader has none */
    const char *warehouse_dir; /* likewise, and NULL if the server has none */
    char *limits;              /* the statements that set the engine's present limits */
    bool hides_scans;          /* from the engine's optimizer, for the rest of this query */
    bool spent;                /* it takes no more queries, as after giving up its threads */
} Runner;
