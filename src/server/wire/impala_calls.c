#include "server/wire/impala_calls.h"

#include "base/text.h"
#include "config.h"

#define MAX_LOG_BYTES (UNCOUNTED_BYTES / 2)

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
