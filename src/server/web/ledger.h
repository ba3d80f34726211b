/* Keeps each pool's figures, across changes of plan. It wakes only while queries run. */
#pragma once

#include "server/core/server.h"
#include "server/web/chronicle.h"
#include "server/web/figures.h"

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

/* It passes on to the chronicle what it counts. */
Ledger *ledger_new(Server *server, Chronicle *chronicle);
void ledger_free(Ledger *ledger);

Snapshot ledger_snapshot(Ledger *ledger);
void snapshot_clear(Snapshot *snapshot);
