/* Writes query history, trigger events and the audit log in batches, and deletes what is too old.
 */
#pragma once

#include "base/json.h"
#include "base/settings.h"
#include "store/clerk.h"

typedef struct History History;

typedef enum { RECORD_QUERY, RECORD_TRIGGER_EVENT, RECORD_AUDIT, RECORD_KIND_COUNT } RecordKind;

History *history_new(struct event_base *loop, Clerk *clerk);

/* The clerk must have finished. */
void history_free(History *history);

/* Applies history_retention and audit_retention. */
void history_configure(History *history, const Settings *settings);

/* Takes over a row, whose keys are its table's columns. */
void history_record(History *history, RecordKind kind, json_t *row);

/* Hands the clerk what has been recorded, without waiting for the batch to fill. */
void history_flush(History *history);

/* Sees each row as it is recorded, even one that will not be kept. There is one, or NULL. */
typedef void (*HistoryObserver)(void *data, RecordKind kind, const json_t *row);
void history_observe(History *history, HistoryObserver observer, void *data);

/* How many rows could not be written, since the start. */
size_t history_lost(const History *history);
