#include "server/wire/operation_calls.h"

#include "base/error.h"
#include "hs2/schema.h"
#include "server/core/tuning.h"
#include "server/statement/dispatch.h"
#include "server/wire/progress.h"

/* JDBC polls with no pause, so a poll is held; but its cancel must wait for the poll's reply. */
#define POLL_HOLD_US 100000
/* The loop describes no more columns than this. */
#define LIGHT_COLUMNS 40
/* Nor does it copy more variables than take this much memory. */
#define LIGHT_VARIABLE_BYTES 32768

static Operation *requested_operation(Call *call, GError **error)
{
    return call_find_operation(call, ((HsOperationRequest *)call->request)->operation, error);
}

static void apply_overlay(Call *call)
{
    const HsExecuteRequest *request = call->request;
    variables_configure(call->product, request->overlay, &call->error);
    g_hash_table_remove_all(request->overlay);
}

/* Leaves the statement's own variables as the call's product, if it has any. */
static bool await_overlay(Call *call)
{
    const HsExecuteRequest *request = call->request;
    if (!g_hash_table_size(request->overlay))
        return true;
    const Session *session = call_find_session(call, request->session, NULL);
    if (!session)
        return true;
    call->product = variables_copy(session->variables);
    call->free_product = (GDestroyNotify)variables_free;
    return call_do(call, apply_overlay,
                   call->is_heavy || variables_memory(session->variables) > LIGHT_VARIABLE_BYTES);
}

static bool start_statement(Call *call, GError **error)
{
    const HsExecuteRequest *request = call->request;
    Server *server = call->client->server;
    Session *session = call_find_session(call, request->session, error);
    if (session && call->error) {
        g_propagate_error(error, g_steal_pointer(&call->error));
        return false;
    }
    Operation *operation = session ? session_add_operation(server, session, error) : NULL;
    if (!operation)
        return false;
    call_follow(call, operation);
    call->handle_unsent = true;
    dispatch_statement(server, operation, request->statement, g_steal_pointer(&call->product));
    payer_follow(&call->client->payer, session, operation);
    operation_set_timeout(operation, server->loop, request->timeout_seconds);
    operation->client_timeout_seconds =
        session->protocol > PROTOCOL_V6 ? request->timeout_seconds : 0;
    return true;
}

/* As in Hive, even an asynchronous call returns only when the statement is known to be valid. */
bool call_execute(Call *call)
{
    HsExecuteRequest *request = call->request;
    g_autoptr(GError) error = NULL;
    if (!await_overlay(call))
        return false;
    if (call->operation || start_statement(call, &error)) {
        Operation *operation = call->operation;
        /* The task has the text by now, and the call may be held for long. */
        if (operation->prepared) {
            g_clear_pointer(&request->statement, g_byte_array_unref);
            client_hold(call->client, 0);
        }
        if (request->run_async ? operation->state == OPERATION_PREPARING
                               : !operation_is_ready(operation))
            return false;
        if (operation->error && !(request->run_async && operation->prepared)) {
            error = g_error_copy(operation->error);
            session_close_operation(call->client->server->sessions, operation, "it failed");
        }
    }
    wire_auto HsExecuteReply *reply = g_object_new(HS_TYPE_EXECUTE_REPLY, NULL);
    if (call->operation && !error) {
        call->handle_unsent = false;
        reply->__isset_operation = TRUE;
        reply->operation->has_result_set = call->operation->columns != NULL;
        call_write_handle(reply->operation->id, &call->operation->handle);
    }
    return call_reply(call, reply, reply->status, error);
}

/* Clients drop the message of CANCELED and TIMED_OUT, so these are only what they asked for. */
static WireState wire_state(const Operation *operation)
{
    if (operation->error && operation->timed_out &&
        operation->timeout_seconds == operation->client_timeout_seconds)
        return WIRE_TIMED_OUT;
    if (operation->error)
        return error_code(operation->error) == ERR_CANCELLED ? WIRE_CANCELED : WIRE_ERROR;
    if (operation_is_ready(operation))
        return WIRE_FINISHED;
    /* Superset takes PENDING for an end, and then can no longer cancel. */
    return operation->state == OPERATION_RUNNING ? WIRE_RUNNING : WIRE_INITIALIZED;
}

static bool holds_poll(Call *call)
{
    int64_t now = g_get_monotonic_time();
    if (!call->deadline)
        call->deadline = now + POLL_HOLD_US;
    struct timeval left = timeval_from_us(call->deadline - now);
    return now < call->deadline && evtimer_add(call->client->wake, &left) == 0;
}

static bool wants_progress(const Call *call, const Operation *operation)
{
    if (!((HsOperationRequest *)call->request)->with_progress || !operation->session)
        return false;
    return !tuning_is(variables_get(operation->session->variables, PROGRESS_SETTING), TUNING_OFF);
}

bool call_poll(Call *call)
{
    g_autoptr(GError) error = NULL;
    const Operation *operation = requested_operation(call, &error);
    if (operation && !operation_is_ready(operation) && holds_poll(call))
        return false;
    wire_auto HsPollReply *reply = g_object_new(HS_TYPE_POLL_REPLY, NULL);
    if (operation)
        g_object_set(reply, "state", wire_state(operation), "has_result_set",
                     operation->columns != NULL, NULL);
    if (operation && operation->modified_rows >= 0)
        g_object_set(reply, "modified_rows", operation->modified_rows, NULL);
    if (operation && wants_progress(call, operation)) {
        reply->__isset_progress = TRUE;
        progress_describe(reply->progress, operation);
    }
    if (operation && operation->error)
        g_object_set(reply, "sql_state", error_sqlstate(operation->error), "error_code",
                     error_number(operation->error), "error_message", operation->error->message,
                     NULL);
    return call_reply(call, reply, reply->status, error);
}

static void write_schema(Call *call)
{
    wire_auto HsSchemaReply *reply = g_object_new(HS_TYPE_SCHEMA_REPLY, NULL);
    reply->__isset_schema = TRUE;
    schema_describe(reply->schema, call->product);
    call_reply(call, reply, reply->status, NULL);
}

bool call_get_schema(Call *call)
{
    if (call->work == write_schema)
        return true;
    g_autoptr(GError) error = NULL;
    const Operation *operation = requested_operation(call, &error);
    if (!operation)
        return call_reply_status(call, error);
    if (operation_awaits_columns(operation))
        return false;
    if (operation->error && operation->columns && !operation->columns->len)
        return call_reply_status(call, operation->error);
    GPtrArray *columns = operation->columns ? g_ptr_array_ref(operation->columns) : columns_new();
    call->product = columns;
    call->free_product = (GDestroyNotify)g_ptr_array_unref;
    return call_do(call, write_schema, columns->len > LIGHT_COLUMNS);
}

/* Its reply has no status, so a failure has to be an exception. */
bool call_get_query_id(Call *call)
{
    g_autoptr(GError) error = NULL;
    const Operation *operation = requested_operation(call, &error);
    if (!operation) {
        codec_write_exception(call->codec, call->reply, &call->header, EXCEPTION_INTERNAL,
                              error->message);
        return true;
    }
    wire_auto HsQueryIdReply *reply =
        g_object_new(HS_TYPE_QUERY_ID_REPLY, "query_id", operation->query_id, NULL);
    return call_reply(call, reply, NULL, NULL);
}

bool call_cancel(Call *call)
{
    g_autoptr(GError) error = NULL;
    Operation *operation = requested_operation(call, &error);
    if (operation)
        operation_cancel(operation, NULL);
    return call_reply_status(call, error);
}

bool call_close_operation(Call *call)
{
    g_autoptr(GError) error = NULL;
    Operation *operation = requested_operation(call, &error);
    if (operation)
        session_close_operation(call->client->server->sessions, operation, CLIENT_CLOSED);
    return call_reply_status(call, error);
}
