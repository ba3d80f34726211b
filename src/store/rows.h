/* Rows of the SYS views as JSON objects keyed by column name. Call inside a transaction. */
#pragma once

#include "base/json.h"
#include "base/viewer.h"
#include "store/store.h"
#include "table/table.h"

#define HISTORY_TABLE "query_history"
#define TRIGGER_EVENTS_TABLE "trigger_events"
#define AUDIT_TABLE "audit_events"

/* Whether the rows of a SYS view come from the server's memory and not from the database. */
bool rows_are_live(Store *store, const char *view);

/* Whether each row of a view belongs to a user. Only administrators see those of others. */
bool rows_are_private(const Table *view);

/* `owner` is a folded name, or NULL for anyone. */
bool rows_belong_to(const json_t *row, const char *owner);

/* Visits the rows that the viewer may see. NULL sees all. */
typedef void (*RowVisitor)(json_t *row, void *data);
void rows_scan(Store *store, const Table *view, const Viewer *viewer, RowVisitor visit, void *data);

/* Inserts an array of rows whose keys are the table's columns. */
void rows_insert(Store *store, const char *table, const json_t *rows);

/* Deletes history and trigger events from before a time, in microseconds since 1970. */
void rows_expire(Store *store, int64_t before);
void rows_expire_audit(Store *store, int64_t before);
