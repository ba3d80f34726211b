#include "server/core/recap.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"

/* A session keeps one recap outside any quota. */
#define MAX_FAILURE_BYTES 512

static void read_progress(Recap *recap, const Operation *operation)
{
    g_autoptr(json_t) row = operation->producer->describe(operation->work);
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        recap->metrics[metric] = json_integer_of(row, metric_column(metric));
    if (operation->state == OPERATION_WAITING)
        recap->wait_reason = g_strdup(json_text_of(row, "reason"));
}

Recap *recap_new(const Operation *operation)
{
    Recap *recap = g_new(Recap, 1);
    *recap = (Recap){
        .handle = operation->handle,
        .query_id = g_strdup(operation->query_id),
        .state = operation->state,
        .pool_path = g_strdup(operation->pool_path),
        .failure =
            operation->error ? text_shorten(operation->error->message, MAX_FAILURE_BYTES) : NULL,
        .modified_rows = operation->modified_rows,
    };
    if (operation->producer)
        read_progress(recap, operation);
    else
        memcpy(recap->metrics, operation->metrics, sizeof recap->metrics);
    return recap;
}

void recap_free(Recap *recap)
{
    g_free(recap->query_id);
    g_free(recap->pool_path);
    g_free(recap->failure);
    g_free(recap->wait_reason);
    g_free(recap);
}

char *recap_profile(const Recap *recap)
{
    static const char *const states[] = {
        [OPERATION_PREPARING] = "CREATED", [OPERATION_WAITING] = "COMPILED",
        [OPERATION_RUNNING] = "RUNNING",   [OPERATION_FINISHED] = "FINISHED",
        [OPERATION_FAILED] = "EXCEPTION",
    };
    g_autofree char *status = text_printable(recap->failure ? recap->failure : "OK", -1);
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "Query (id=%s):\n  Summary:\n    Query State: %s\n    Query Status: %s\n"
                    "    Request Pool: %s\n",
                    recap->query_id, states[recap->state], status,
                    recap->pool_path ? recap->pool_path : "<unmanaged>");
    if (recap->wait_reason)
        g_string_append_printf(text, "    Latest admission queue reason: %s\n", recap->wait_reason);
    if (recap->modified_rows >= 0)
        g_string_append_printf(text, "    NumModifiedRows: %" PRId64 "\n", recap->modified_rows);
    g_string_append(text, "  Counters:\n");
    for (Metric metric = 0; metric < METRIC_COUNT; metric++)
        if (metric_shown(metric) == SHOWN_LIVE_TOO)
            g_string_append_printf(text, "     - %s: %" PRId64 "\n", metric_column(metric),
                                   recap->metrics[metric]);
    return g_string_free(text, FALSE);
}
