/* The catalog of sys and information_schema, and who sees which rows of its views. */
#pragma once

#include "base/viewer.h"
#include "store/store.h"
#include "table/sieve.h"
#include "table/table.h"

typedef struct LogScan LogScan;

/* Whether its rows come from the server's memory and not from the sys database. */
bool system_view_is_live(Store *store, const Table *view);

/* Whether it is history, trigger events or the audit log, which may be far too large to copy. */
bool system_view_is_log(const Table *view);

/* Whether its rows are written in history's batches. */
bool system_view_follows_history(const Table *view);

/* The folded name of the user to whose rows the viewer is kept, or NULL if there is no such limit.
 */
const char *system_view_owner(const Table *view, const Viewer *viewer);

/*
 * Fills an empty excerpt with the next rows that the viewer may see. *position is NULL before the
 * first and after the last, and all the calls between are in one transaction.
 */
void system_view_copy(Store *store, const Table *view, const Viewer *viewer, Rows **position,
                      Excerpt *excerpt);

/* As in store/logs.h, for the rows that the viewer may see. A scan borrows the view and viewer. */
int64_t system_log_end(Store *store, const Table *view);
LogScan *system_log_open(Store *store, const Table *view, const Viewer *viewer, Sieve *sieve,
                         int64_t end, int64_t *estimate);
void system_log_read(LogScan *scan, ColumnSet columns, Bookmark from, Excerpt *excerpt);
void system_log_count_back(LogScan *scan, Latest latest, Bookmark from, ExcerptHead *head);
void system_log_close(LogScan *scan);
