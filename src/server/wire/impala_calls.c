#include "server/wire/impala_calls.h"

#include <string.h>

#include "base/error.h"
#include "base/text.h"
#include "config.h"
#include "server/core/recap.h"

#define MAX_LOG_BYTES (UNCOUNTED_BYTES / 2)
#define NS_PER_MS 1000000
#define PROFILE_AS_TEXT 0
#define NO_ESTIMATE (-1)

bool call_ping(Call *call)
{
    g_autoptr(GError) error = NULL;
    call_find_session(call, ((HsSessionRequest *)call->request)->session, &error);
    wire_auto HsTextReply *reply =
        g_object_new(HS_TYPE_TEXT_REPLY, "text", PACKAGE_NAME " version " PACKAGE_VERSION, NULL);
    return call_reply(call, reply, reply->status, error);
}

bool call_close_with_count(Call *call)
{
    g_autoptr(GError) error = NULL;
    Operation *operation =
        call_find_operation(call, ((HsOperationRequest *)call->request)->operation, &error);
    wire_auto HsClosingReply *reply = g_object_new(HS_TYPE_CLOSING_REPLY, NULL);
    if (operation && operation->modified_rows >= 0) {
        reply->__isset_changes = TRUE;
        g_hash_table_insert(reply->changes->rows_by_partition, g_strdup(""),
                            g_memdup2(&operation->modified_rows, sizeof(int64_t)));
    }
    if (operation)
        session_close_operation(call->client->server->sessions, operation, CLIENT_CLOSED);
    return call_reply(call, reply, reply->status, error);
}

/* Returns the first line that it had no room for. */
static guint append_lines(GString *text, const GPtrArray *log, guint first, guint end)
{
    guint line = first;
    for (; line < MIN(end, log->len) && text->len < MAX_LOG_BYTES; line++) {
        g_autofree char *start = text_shorten(log->pdata[line], MAX_LOG_BYTES);
        g_string_append(g_string_append(text, text->len ? "\n" : ""), start);
    }
    return line;
}

/* Impala's shell shows all of it as the error or as warnings, so it gets no news of progress. */
static char *take_log(Operation *operation)
{
    if (operation->dialect == DIALECT_IMPALA && operation->error)
        return text_shorten(operation->error->message, MAX_LOG_BYTES);
    GString *text = g_string_new(NULL);
    if (operation->dialect == DIALECT_IMPALA)
        append_lines(text, operation->log, operation->first_notice, operation->end_of_notices);
    else
        operation->log_lines_fetched =
            append_lines(text, operation->log, operation->log_lines_fetched, G_MAXUINT);
    return g_string_free(text, FALSE);
}

bool call_get_log(Call *call)
{
    g_autoptr(GError) error = NULL;
    Operation *operation =
        call_find_operation(call, ((HsOperationRequest *)call->request)->operation, &error);
    g_autofree char *log = operation ? take_log(operation) : g_strdup("");
    wire_auto HsTextReply *reply = g_object_new(HS_TYPE_TEXT_REPLY, "text", log, NULL);
    return call_reply(call, reply, reply->status, error);
}

/* That of an open operation is left in *made. */
static const Recap *find_recap(Call *call, const HsSessionHandle *session_handle,
                               const HsOperationHandle *handle, Recap **made, GError **error)
{
    const Session *session = call_find_session(call, session_handle, NULL);
    Handle wanted = call_read_handle(handle->id);
    if (session && session->last_closed &&
        memcmp(&session->last_closed->handle, &wanted, sizeof wanted) == 0)
        return session->last_closed;
    const Operation *operation = call_find_operation(call, handle, error);
    return operation ? (*made = recap_new(operation)) : NULL;
}

bool call_get_profile(Call *call)
{
    const HsProfileRequest *request = call->request;
    g_autoptr(GError) error = NULL;
    g_autoptr(Recap) made = NULL;
    const Recap *recap = find_recap(call, request->session, request->operation, &made, &error);
    if (recap && request->format != PROFILE_AS_TEXT)
        error_set(&error, ERR_UNSUPPORTED, "Only the profile format STRING is supported");
    g_autofree char *profile = error ? g_strdup("") : recap_profile(recap);
    wire_auto HsTextReply *reply = g_object_new(HS_TYPE_TEXT_REPLY, "text", profile, NULL);
    return call_reply(call, reply, reply->status, error);
}

/* The engine's operators are not measured, so one node stands for the whole query. */
static HsPlanNode *describe_query(const Recap *recap)
{
    const int64_t *metrics = recap->metrics;
    HsPlanNode *node = g_object_new(HS_TYPE_PLAN_NODE, "label", "00:QUERY", "detail",
                                    recap->pool_path ? recap->pool_path : "", "hosts", 1, NULL);
    node->__isset_estimated = node->__isset_measured = TRUE;
    g_object_set(node->estimated, "rows", (gint64)NO_ESTIMATE, "memory", (gint64)NO_ESTIMATE, NULL);
    g_ptr_array_add(node->measured,
                    g_object_new(HS_TYPE_NODE_FIGURES, "latency_ns",
                                 metrics[METRIC_EXECUTION_MS] * NS_PER_MS, "cpu_ns",
                                 metrics[METRIC_CPU_MS] * NS_PER_MS, "rows",
                                 MAX(recap->modified_rows, metrics[METRIC_ROWS_RETURNED]), "memory",
                                 metrics[METRIC_PEAK_MEMORY], NULL));
    return node;
}

bool call_get_summary(Call *call)
{
    /* Impala's numbers for them. */
    static const int32_t states[] = {
        [OPERATION_PREPARING] = 1, [OPERATION_WAITING] = 2, [OPERATION_RUNNING] = 3,
        [OPERATION_FINISHED] = 4,  [OPERATION_FAILED] = 6,
    };
    const HsSummaryRequest *request = call->request;
    g_autoptr(GError) error = NULL;
    g_autoptr(Recap) made = NULL;
    const Recap *recap = find_recap(call, request->session, request->operation, &made, &error);
    wire_auto HsSummaryReply *reply = g_object_new(HS_TYPE_SUMMARY_REPLY, NULL);
    if (recap) {
        reply->__isset_summary = reply->summary->__isset_nodes = TRUE;
        reply->summary->state = states[recap->state];
        g_ptr_array_add(reply->summary->nodes, describe_query(recap));
    }
    if (recap && recap->wait_reason)
        g_object_set(reply->summary, "is_queued", TRUE, "queued_reason", recap->wait_reason, NULL);
    return call_reply(call, reply, reply->status, error);
}
