/* What finds a statement's profile and heads it, for Impala's clients, who ask after closing it. */
#pragma once

#include "server/core/operation.h"

/* It never changes, and any thread may hold one. */
typedef struct Recap {
    Handle handle;
    char *query_id;
    OperationState state;
    char *pool_path; /* NULL for unmanaged */
    char *failure;   /* the start of its error, or NULL */
    int64_t modified_rows;
} Recap;

Recap *recap_new(const Operation *operation);
Recap *recap_ref(Recap *recap);
void recap_unref(Recap *recap);
