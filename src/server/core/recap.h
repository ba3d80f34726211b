/* What Impala's clients ask about a statement, often after they have closed it. */
#pragma once

#include "server/core/operation.h"

typedef struct Recap {
    Handle handle;
    char *query_id;
    OperationState state;
    char *pool_path;   /* NULL for unmanaged */
    char *failure;     /* the start of its error, or NULL */
    char *wait_reason; /* NULL unless it is queued */
    int64_t modified_rows;
    int64_t metrics[METRIC_COUNT];
} Recap;

Recap *recap_new(const Operation *operation);
void recap_free(Recap *recap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Recap, recap_free)

/* In the layout of Impala's text profiles, where tools look for NumModifiedRows. */
char *recap_profile(const Recap *recap);
