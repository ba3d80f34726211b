/* Writes to one target: makes its files in the staging folder, and describes them. */
#pragma once

#include "exec/protocol.h"
#include "exec/worker/runtime/runner.h"

/* Registers the functions that writes call. */
bool write_set_up(Duck *duck, GError **error);

typedef struct {
    const WriteSpec *spec;
    char *sql; /* its query, bound to its tables */
} WritePart;

/* What a statement writes to one target. */
typedef struct {
    const GArray *parts; /* only INSERTs into an Iceberg table can be several */
    const WriteOrder *order;
    int64_t memory_limit;
    JobReply *reply; /* which owns the parts of the change */
    TableChange *change;
} WriteJob;

/* Fills in the change, whose files are synced. */
bool write_run(Runner *runner, const WriteJob *job, GError **error);
