/* History, trigger events and the audit log, as they are written. Call inside a transaction. */
#pragma once

#include "base/json.h"
#include "store/store.h"

#define HISTORY_TABLE "query_history"
#define QUERY_POOLS_TABLE "query_pools"
#define TRIGGER_EVENTS_TABLE "trigger_events"
#define AUDIT_TABLE "audit_events"
#define PROFILES_TABLE "query_profiles"

/* Inserts an object whose keys are the table's columns. */
void records_insert(Store *store, const char *table, json_t *row);

/* Deletes up to `most` of the rows from before a time, in microseconds since 1970, and counts them.
 */
int64_t records_expire(Store *store, const char *table, int64_t before, int64_t most);
