#include "server/wire/call.h"

#include <string.h>

#include "base/error.h"

static void work_away(void *data)
{
    Call *call = data;
    call->work(call);
}

static void come_back(void *data)
{
    Call *call = data;
    Wire *wire = call->client->wire;
    g_queue_push_head(&wire->spare_codecs, call->codec);
    call->codec = wire->codec;
    call->is_away = false;
    event_active(call->client->wake, 0, 0);
}

bool call_do(Call *call, CallWork work, bool is_heavy)
{
    Wire *wire = call->client->wire;
    if (call->work == work)
        return true;
    call->work = work;
    if (!is_heavy || wire->is_stopping) {
        work(call);
        return true;
    }
    call->codec = wire->spare_codecs.length ? g_queue_pop_head(&wire->spare_codecs) : codec_new();
    call->is_away = true;
    payer_run(&call->client->payer, work_away, come_back, call);
    return false;
}

bool call_yield(const Call *call)
{
    evtimer_add(call->client->wake, &(struct timeval){0});
    return false;
}

void call_end(Call *call)
{
    if (call->closing) {
        session_close(call->client->server->sessions, call->closing, SESSION_CLOSED);
        session_unref(g_steal_pointer(&call->closing));
    }
    if (call->opening) {
        call->opening->wake = NULL;
        session_unref(g_steal_pointer(&call->opening));
    }
    if (call->portion.cursor)
        operation_return_rows(call->operation, &call->portion, call->error);
    if (call->operation) {
        operation_unwatch(call->operation, call->client->wake);
        if (call->handle_unsent)
            session_close_operation(call->client->server->sessions, call->operation,
                                    "its client disconnected");
        operation_unref(g_steal_pointer(&call->operation));
    }
    g_clear_pointer(&call->login, login_free);
    g_clear_pointer(&call->roll_call, roll_call_free);
    event_del(call->client->wake);
}

static void free_parts(Call *call)
{
    g_clear_pointer(&call->message, g_byte_array_unref);
    g_clear_object(&call->request);
    g_clear_pointer(&call->reply, g_byte_array_unref);
    if (call->product)
        call->free_product(call->product);
    g_clear_error(&call->error);
    g_free(call->header.method);
}

/* Pages go back to the system several times as fast as they are filled. */
static bool is_heavy_to_free(const Call *call)
{
    return call->is_heavy || (call->reply && call->reply->len > 4 * LIGHT_BYTES);
}

bool call_clear(Call *call)
{
    if (!call_do(call, free_parts, is_heavy_to_free(call)))
        return false;
    *call = (Call){.client = call->client, .codec = call->codec};
    client_hold(call->client, 0);
    return true;
}

bool call_reply(Call *call, void *reply, HsStatus *status, const GError *error)
{
    if (error)
        g_object_set(status, "code", STATUS_ERROR, "sql_state", error_sqlstate(error), "error_code",
                     error_number(error), "error_message", error->message, NULL);
    codec_write(call->codec, call->reply, &call->header, reply);
    return true;
}

bool call_reply_status(Call *call, const GError *error)
{
    wire_auto HsStatusReply *reply = g_object_new(HS_TYPE_STATUS_REPLY, NULL);
    return call_reply(call, reply, reply->status, error);
}

void call_write_handle(HsHandleId *id, const Handle *handle)
{
    id->guid = g_byte_array_append(g_byte_array_new(), handle->guid, HANDLE_BYTES);
    id->secret = g_byte_array_append(g_byte_array_new(), handle->secret, HANDLE_BYTES);
}

/* A malformed handle reads as zeros, which no real one is. */
Handle call_read_handle(const HsHandleId *id)
{
    Handle handle = {0};
    if (id->guid && id->guid->len == HANDLE_BYTES && id->secret &&
        id->secret->len == HANDLE_BYTES) {
        memcpy(handle.guid, id->guid->data, HANDLE_BYTES);
        memcpy(handle.secret, id->secret->data, HANDLE_BYTES);
    }
    return handle;
}

static Claimant claimant_of(const Call *call)
{
    return (Claimant){call->client->user, call->client->channel->do_as};
}

Session *call_find_session(const Call *call, const HsSessionHandle *handle, GError **error)
{
    Handle wanted = call_read_handle(handle->id);
    Session *session =
        sessions_find(call->client->server->sessions, &wanted, claimant_of(call), error);
    return session && session_use(session, &call->client->seat, error) ? session : NULL;
}

void call_follow(Call *call, Operation *operation)
{
    call->operation = operation_ref(operation);
    operation_watch(operation, call->client->wake);
}

Operation *call_find_operation(Call *call, const HsOperationHandle *handle, GError **error)
{
    if (call->operation)
        return call->operation;
    Handle wanted = call_read_handle(handle->id);
    Operation *operation =
        sessions_find_operation(call->client->server->sessions, &wanted, claimant_of(call), error);
    if (!operation || !session_use(operation->session, &call->client->seat, error))
        return NULL;
    call_follow(call, operation);
    return operation;
}
