/* Keeps each pool's figures, across changes of plan. It wakes only while queries run. */
#pragma once

#include "server/core/server.h"
#include "server/web/figures.h"

/* Pools past this many are summed under OTHER_POOLS. */
#define MAX_LEDGER_POOLS 500
#define OTHER_POOLS "<other>"

typedef struct Ledger Ledger;

/* A copy, which any thread may read. */
typedef struct {
    GArray *pools; /* PoolFigures, by path */
    char *plan;    /* or NULL */
    int cores;
    int64_t taken_at; /* on the monotonic clock */
    int64_t started;  /* this and the next in microseconds since 1970 */
    int64_t time;
    int64_t logins, failed_logins;
} Snapshot;

Ledger *ledger_new(Server *server);
void ledger_free(Ledger *ledger);

Snapshot ledger_snapshot(Ledger *ledger);
void snapshot_clear(Snapshot *snapshot);
