/*
 * The partitions and files that a statement's table has now. These belong on the files' thread, and
 * refuse a user who is restricted on it.
 */
#pragma once

#include "server/run/task.h"
#include "table/layout.h"

/* The Partitions that match any of the statement's PARTITION clauses, or all if it has none. */
GPtrArray *inventory_find(const Task *task, GError **error);

/* A partition, with all the folders that spell its name. */
typedef struct {
    char *name;
    char *location;
    int64_t files; /* this and the next are -1 if they are not known */
    int64_t bytes;
    char *fingerprint;
    int64_t rows; /* -1 if they are not known */
} Holding;

/* A stage: sets Findings.holdings to the Holdings of those partitions, sorted by name. */
bool inventory_take(Task *task, GError **error);

/* In its place, for partitions of which only the rows are known: a count for each name. */
void inventory_take_counts(Task *task, const json_t *counts);

/* After that. An Iceberg table may still have partitions from an earlier spec. */
bool inventory_is_partitioned(const Task *task);

/* A stage in the catalog: gives them the row counts that still hold. */
bool inventory_count_rows(Task *task, Store *store, GError **error);

/* Has only the sums. */
Holding inventory_total(const GPtrArray *holdings);

/* As Impala shows a size: 512B, 1.50KB. */
char *inventory_size_text(int64_t bytes);
