#include "cli/client/operation.h"

#include "base/error.h"
#include "cli/client/interrupt.h"
#include "hs2/bytes.h"
#include "hs2/schema.h"

#define LOG_FETCH_LINES 1000
#define LOG_INTERVAL (200 * G_TIME_SPAN_MILLISECOND)
#define MAX_POLL_INTERVAL (100 * G_TIME_SPAN_MILLISECOND)

struct Operation {
    Session *session;
    HsOperationHandle *handle;
    GPtrArray *columns;
    Watcher watcher;
    gint64 started_at;
    gint64 log_read_at;
};

static bool call(const Operation *operation, Link *link, const char *method, void *reply,
                 GError **error)
{
    wire_auto HsOperationRequest *request =
        g_object_new(HS_TYPE_OPERATION_REQUEST, "operation", operation->handle, NULL);
    return link_call(link, method, request, reply, error);
}

/* For a call whose failure leaves nothing to be done. */
static bool tell(const Operation *operation, Link *link, const char *method)
{
    wire_auto HsStatusReply *reply = g_object_new(HS_TYPE_STATUS_REPLY, NULL);
    return call(operation, link, method, reply, NULL);
}

static bool send_fetch(const Operation *operation, gint16 type, int max_rows, GError **error)
{
    wire_auto HsFetchRequest *request =
        g_object_new(HS_TYPE_FETCH_REQUEST, "operation", operation->handle, NULL);
    request->orientation = FETCH_NEXT;
    request->max_rows = max_rows;
    request->fetch_type = type;
    request->__isset_fetch_type = TRUE;
    return link_send(operation->session->link, "FetchResults", request, error);
}

static void pass_on_notices(const Operation *operation, const BatchColumn *lines)
{
    const uint8_t *at = lines->values->data;
    for (guint i = 0; i < lines->rows; i++) {
        guint length = bytes_get_u32(at);
        g_autofree char *line = g_strndup((const char *)at + sizeof(uint32_t), length);
        operation->watcher.on_notice(line);
        at += sizeof(uint32_t) + length;
    }
}

/* Fails only if the link does: a server may keep no log, and refuse to give one. */
static bool read_log(Operation *operation, GError **error)
{
    Link *link = operation->session->link;
    g_autoptr(GPtrArray) columns = columns_new();
    columns_add(columns, "line", (DataType){.kind = TYPE_STRING}, NULL);
    operation->log_read_at = g_get_monotonic_time();
    for (bool more = operation->watcher.on_notice != NULL; more;) {
        g_autoptr(Batch) batch = batch_new(columns);
        g_autoptr(GError) fault = NULL;
        if (!send_fetch(operation, FETCH_LOG, LOG_FETCH_LINES, &fault) ||
            !link_receive_rows(link, batch, &fault)) {
            if (link_is_broken(link))
                g_propagate_error(error, g_steal_pointer(&fault));
            return !link_is_broken(link);
        }
        pass_on_notices(operation, &batch->columns[0]);
        more = batch_rows(batch) == LOG_FETCH_LINES && !interrupt_count();
    }
    return true;
}

static bool submit(Operation *operation, const char *sql, GError **error)
{
    Session *session = operation->session;
    wire_auto HsExecuteRequest *request =
        g_object_new(HS_TYPE_EXECUTE_REQUEST, "session", session->handle, "run_async", TRUE, NULL);
    request->statement = g_byte_array_new_take((guint8 *)g_strdup(sql), strlen(sql));
    wire_auto HsExecuteReply *reply = g_object_new(HS_TYPE_EXECUTE_REPLY, NULL);
    if (!link_call(session->link, "ExecuteStatement", request, reply, error))
        return false;
    if (!reply->__isset_operation)
        return link_break(session->link, "the reply has no operation", error);
    operation->handle = g_object_ref(reply->operation);
    return true;
}

static bool poll_once(Operation *operation, HsPollReply *reply, GError **error)
{
    Link *link = operation->session->link;
    wire_auto HsOperationRequest *request =
        g_object_new(HS_TYPE_OPERATION_REQUEST, "operation", operation->handle, NULL);
    if (operation->watcher.on_progress)
        g_object_set(request, "with_progress", TRUE, NULL);
    if (!link_call(link, "GetOperationStatus", request, reply, error))
        return false;
    if (!reply->__isset_state)
        return link_break(link, "the reply has no state", error);
    switch (reply->state) {
    case WIRE_INITIALIZED:
    case WIRE_PENDING:
    case WIRE_RUNNING:
    case WIRE_FINISHED:
        return true;
    case WIRE_ERROR:
        return link_remote_error(error, reply->error_message, reply->sql_state, reply->error_code);
    case WIRE_CANCELED:
        return error_set(error, ERR_CANCELLED, "Query was cancelled");
    default:
        return error_set(error, ERR_PROTOCOL, "The server ended the statement in state %d",
                         reply->state);
    }
}

/* Penstock holds a poll until there is news. The pause is for servers that answer at once. */
static bool await_finish(Operation *operation, GError **error)
{
    for (gint64 interval = G_TIME_SPAN_MILLISECOND;;
         interval = MIN(2 * interval, MAX_POLL_INTERVAL)) {
        gint64 next_poll = g_get_monotonic_time() + interval;
        wire_auto HsPollReply *reply = g_object_new(HS_TYPE_POLL_REPLY, NULL);
        if (!interrupt_check(error) || !poll_once(operation, reply, error) ||
            !read_log(operation, error))
            return false;
        if (reply->state == WIRE_FINISHED)
            return true;
        if (operation->watcher.on_progress)
            operation->watcher.on_progress(reply->__isset_progress ? reply->progress : NULL,
                                           g_get_monotonic_time() - operation->started_at);
        gint64 pause = next_poll - g_get_monotonic_time();
        if (pause > 0)
            g_usleep((gulong)pause);
    }
}

static bool describe(Operation *operation, GError **error)
{
    Link *link = operation->session->link;
    wire_auto HsSchemaReply *reply = g_object_new(HS_TYPE_SCHEMA_REPLY, NULL);
    if (!call(operation, link, "GetResultSetMetadata", reply, error))
        return false;
    if (!reply->__isset_schema)
        return link_break(link, "the reply has no columns", error);
    if (reply->schema->columns->len)
        operation->columns = schema_columns(reply->schema);
    return true;
}

Operation *operation_run(Session *session, const char *sql, Watcher watcher, GError **error)
{
    g_autoptr(Operation) operation = g_new(Operation, 1);
    *operation =
        (Operation){.session = session, .watcher = watcher, .started_at = g_get_monotonic_time()};
    if (!submit(operation, sql, error) || !await_finish(operation, error) ||
        (operation->handle->has_result_set && !describe(operation, error)))
        return NULL;
    return g_steal_pointer(&operation);
}

void operation_free(Operation *operation)
{
    if (operation->handle) {
        if (interrupt_count())
            tell(operation, operation->session->link, "CancelOperation");
        read_log(operation, NULL);
        tell(operation, operation->session->link, "CloseOperation");
        g_object_unref(operation->handle);
    }
    g_clear_pointer(&operation->columns, g_ptr_array_unref);
    g_free(operation);
}

const GPtrArray *operation_columns(const Operation *operation)
{
    return operation->columns;
}

/* A server reads nothing more from a connection while it holds a fetch, so this takes another. */
static bool cancel_held_fetch(const Operation *operation, GError **error)
{
    const Session *session = operation->session;
    g_autoptr(Link) side = link_open(session->target, session->codec, NULL);
    return (side && tell(operation, side, "CancelOperation")) ||
           link_break(session->link, "it was dropped to cancel the statement", error);
}

Batch *operation_fetch(Operation *operation, GError **error)
{
    Session *session = operation->session;
    bool log_is_due = g_get_monotonic_time() - operation->log_read_at > LOG_INTERVAL;
    if (!interrupt_check(error) || (log_is_due && !read_log(operation, error)) ||
        !send_fetch(operation, FETCH_ROWS, session->target->fetch_rows, error))
        return NULL;
    if (!link_await(session->link) && !cancel_held_fetch(operation, error))
        return NULL;
    g_autoptr(Batch) batch = batch_new(operation->columns);
    bool received = link_receive_rows(session->link, batch, error);
    return received && interrupt_check(error) ? g_steal_pointer(&batch) : NULL;
}
