#include "server/core/recap.h"

#include "base/text.h"

/* A session keeps one recap outside any quota. */
#define MAX_FAILURE_BYTES 512

Recap *recap_new(const Operation *operation)
{
    Recap *recap = g_atomic_rc_box_new(Recap);
    *recap = (Recap){
        .handle = operation->handle,
        .query_id = g_strdup(operation->query_id),
        .state = operation->state,
        .pool_path = g_strdup(operation->pool_path),
        .failure =
            operation->error ? text_shorten(operation->error->message, MAX_FAILURE_BYTES) : NULL,
        .modified_rows = operation->modified_rows,
    };
    return recap;
}

Recap *recap_ref(Recap *recap)
{
    return g_atomic_rc_box_acquire(recap);
}

static void recap_clear(void *data)
{
    Recap *recap = data;
    g_free(recap->query_id);
    g_free(recap->pool_path);
    g_free(recap->failure);
}

void recap_unref(Recap *recap)
{
    g_atomic_rc_box_release_full(recap, recap_clear);
}
