/* Commits to an Iceberg table of the metastore as Hive and Spark do: under its lock. It blocks. */
#pragma once

#include "table/table.h"

typedef enum {
    SWAP_LANDED,
    SWAP_OVERTAKEN, /* by another commit; no error is set */
    SWAP_FAILED,
    SWAP_IN_DOUBT,
} SwapOutcome;

/* Asked under the lock, at the last moment at which nothing need change. */
typedef struct {
    bool (*is_given)(void *data);
    void *data;
} SwapConsent;

/* Points the table at `next`, if it still has its `metadata_location`. */
SwapOutcome metastore_swap(const Table *table, const char *next, SwapConsent consent,
                           GError **error);

/* The table's pointer as it is now. */
char *metastore_pointer(const Table *table, GError **error);
