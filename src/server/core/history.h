/* Writes history, profiles, trigger events and the audit log in batches, and deletes old ones. */
#pragma once

#include "base/json.h"
#include "base/settings.h"
#include "store/clerk.h"

typedef struct History History;

typedef enum {
    RECORD_QUERY,
    RECORD_QUERY_POOL,
    RECORD_TRIGGER_EVENT,
    RECORD_AUDIT,
    RECORD_PROFILE,
    RECORD_KIND_COUNT
} RecordKind;

History *history_new(struct event_base *loop, Clerk *clerk);

/* For a stop: the clerk is handed all that is left. */
void history_close(History *history);

/* The clerk must have finished. */
void history_free(History *history);

/* Applies the retentions, and the profiles' sizes. */
void history_configure(History *history, const Settings *settings);

/* Takes over a row, whose keys are its table's columns. A profile has `facts` for `packed`. */
void history_record(History *history, RecordKind kind, json_t *row);

/* Has `scribe` make its records once the loop has sent the answers that are due, or at a flush. */
typedef void (*HistoryScribe)(void *data);
void history_postpone(History *history, HistoryScribe scribe, void *data);

/*
 * Writes what has been recorded, without waiting for a batch to fill. Then it pushes one item to
 * the new queue that it gives, for which any thread may wait.
 */
GAsyncQueue *history_flush(History *history);

/* How long a reader waits for that, before it does without the newest rows. */
#define HISTORY_PATIENCE_US 500000

/* Sees each row as it is recorded, even one that will not be kept. There is one, or NULL. */
typedef void (*HistoryObserver)(void *data, RecordKind kind, const json_t *row);
void history_observe(History *history, HistoryObserver observer, void *data);

/* How many rows could not be written, since the start. */
size_t history_lost(const History *history);

/* The memory that rows take while they wait to be written. */
size_t history_backlog_bytes(const History *history);
