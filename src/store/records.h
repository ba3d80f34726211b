/* History, trigger events and the audit log, as they are written. Call inside a transaction. */
#pragma once

#include "base/json.h"
#include "store/store.h"

#define HISTORY_TABLE "query_history"
#define TRIGGER_EVENTS_TABLE "trigger_events"
#define AUDIT_TABLE "audit_events"

/* Inserts an array of objects whose keys are the table's columns. */
void records_insert(Store *store, const char *table, const json_t *rows);

/* Deletes history and trigger events from before a time, in microseconds since 1970. */
void records_expire(Store *store, int64_t before);
void records_expire_audit(Store *store, int64_t before);
