/* Runs a query and sends its rows to the server as they come, in bounded memory. */
#pragma once

#include "exec/worker/runtime/duck.h"

/* The batches of a query that may be tried again, with their checksums. All zero at first. */
typedef struct {
    uint64_t batches;
    uint64_t sum;
    uint64_t made; /* by the latest try */
    uint64_t made_sum;
} Sent;

/* `sql` and `columns` are those of a Shape, with the tables bound. */
bool stream_query(Duck *duck, const char *sql, const GPtrArray *columns, Sent *sent,
                  GError **error);
