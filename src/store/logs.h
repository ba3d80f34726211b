/*
 * Scans of the logs: the SYS views of history, trigger events and the audit log. A log's rows never
 * change, so a scan needs no lasting transaction. It shows those that were there when it began,
 * less any that expire before it reaches them. These check no rights, so only src/catalog/ may use
 * them.
 */
#pragma once

#include "store/store.h"
#include "table/sieve.h"
#include "table/table.h"

typedef struct LogScan LogScan;

bool logs_include(const Table *view);

/* The next four are called inside a transaction. */

/* What marks the present end of the log. */
int64_t logs_end(Store *store, const Table *view);

/*
 * Chooses the index that leaves the fewest rows to look at, and estimates them. It takes over the
 * sieve. If `owner`, a folded name, is not NULL, it shows only the rows of that user.
 */
LogScan *log_scan_new(Store *store, const Table *view, Sieve *sieve, const char *owner, int64_t end,
                      int64_t *estimate);

/* Every read from one start must ask for the same columns. */
void log_scan_read(LogScan *scan, ColumnSet columns, Bookmark from, Excerpt *excerpt);

/* One step of ASK_FOR_LATEST. Of the sieve, it heeds only where that column starts. */
void log_scan_count_back(LogScan *scan, Latest latest, Bookmark from, ExcerptHead *head);

void log_scan_free(LogScan *scan);
