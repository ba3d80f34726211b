/* The metastore's exclusive lock on a table. These block. */
#pragma once

#include "table/table.h"

/* It starts as zeros. */
typedef struct {
    int64_t id;
    bool is_in_doubt; /* it was asked for, with no answer */
    char agent[64];   /* by which it can then be found */
} MetastoreLock;

/* It waits for metastore_timeout at most. The caller unlocks, whatever the result. */
bool metastore_lock(MetastoreLock *lock, const Table *table, GError **error);
void metastore_unlock(const MetastoreLock *lock, const Table *table);
