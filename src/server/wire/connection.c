#include "server/wire/connection.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>

#include "base/error.h"
#include "base/log.h"
#include "server/core/auth/tls.h"
#include "server/core/port.h"
#include "server/wire/login.h"
#include "server/wire/methods.h"
#include "server/wire/session_calls.h"

/* Past this much unsent or unhandled, the client is left to wait. */
#define BACKLOG_BYTES 65536
/* Until a client has logged in, this is all that it can make the server keep. */
#define MAX_STRANGER_MESSAGE 65536
#define LINGER_US 2000000

struct Connection {
    Client client;
    GQueue *all;
    GList link;
    char *peer;
    struct bufferevent *socket;
    bool is_encrypted;
    bool is_parting;
    bool has_finished;
    struct event *timer; /* for the handshake, and for the parting */
    Channel channel;
    Call call;
    CallHandler held; /* of the call that has not been answered yet */
};

void connection_close(Connection *connection)
{
    Client *client = &connection->client;
    call_clear(&connection->call);
    sessions_leave(&client->sessions);
    g_queue_unlink(connection->all, &connection->link);
    bufferevent_free(connection->socket);
    event_free(connection->timer);
    event_free(client->wake);
    channel_clear(&connection->channel);
    g_free(client->user);
    g_free(client->address);
    g_free(connection->peer);
    g_free(connection);
}

static void log_refusal(const Connection *connection, const char *cause)
{
    log_warning("Closing the connection from %s: %s", connection->peer, cause);
}

static void set_timer(Connection *connection, int64_t microseconds)
{
    struct timeval limit = timeval_from_us(microseconds);
    evtimer_add(connection->timer, &limit);
}

static size_t unsent(const Connection *connection)
{
    return evbuffer_get_length(bufferevent_get_output(connection->socket));
}

/* Closing with input unread resets the connection, and the client might never see the reply. */
static void part(Connection *connection)
{
    g_byte_array_set_size(connection->channel.input, 0);
    if (!connection->is_parting) {
        connection->is_parting = true;
        set_timer(connection, connection->client.server->settings->handshake_timeout * 1000);
        bufferevent_enable(connection->socket, EV_READ);
    }
    if (!connection->has_finished && !unsent(connection)) {
        connection->has_finished = true;
        set_timer(connection, LINGER_US);
        if (connection->is_encrypted)
            tls_finish(connection->socket);
        shutdown(bufferevent_getfd(connection->socket), SHUT_WR);
    }
}

static bool is_stranger(const Connection *connection)
{
    return connection->client.server->gate && !connection->client.user;
}

static void end_handshake(Connection *connection)
{
    if (!connection->client.over_limit && !is_stranger(connection))
        event_del(connection->timer);
}

static bool call_too_early(Call *call)
{
    codec_write_exception(call->client->codec, call->reply, &call->header, EXCEPTION_INTERNAL,
                          "Log in first, with a user and password in OpenSession");
    return true;
}

/* Clients try calls that only some servers have, and fall back only on this answer. */
static bool call_unknown(Call *call)
{
    codec_write_exception(call->client->codec, call->reply, &call->header, EXCEPTION_UNKNOWN_METHOD,
                          "This method is not supported");
    return true;
}

static bool read_call(Connection *connection, const Message *message, GError **error)
{
    Call *call = &connection->call;
    Codec *codec = connection->client.codec;
    if (!codec_read_header(codec, message->bytes, message->length, &call->header, error))
        return false;
    if (call->header.type != T_CALL)
        return error_set(error, ERR_PROTOCOL, "the message is not a call");
    const Method *method = method_find(call->header.method);
    connection->held = method ? method->handler : call_unknown;
    if (is_stranger(connection) && connection->held != call_open_session) {
        connection->held = call_too_early;
    } else if (method) {
        if (message->mistyped_container)
            return error_set(error, ERR_PROTOCOL, "a field of the request has the wrong type");
        call->request = g_object_new(method->request_type(), NULL);
        if (!codec_read_body(codec, &call->header, call->request, error))
            return false;
    }
    call->header.type = T_REPLY;
    call->reply = channel_begin_reply(&connection->channel);
    end_handshake(connection);
    return true;
}

/* Hive's JDBC driver 2.3 polls once for each row, so a reply does not wait for the loop's next
 * turn. */
static void transmit(Connection *connection, const GByteArray *bytes)
{
    ssize_t sent = 0;
    if (bytes->len && !connection->is_encrypted && !unsent(connection))
        sent = send(bufferevent_getfd(connection->socket), bytes->data, bytes->len, MSG_NOSIGNAL);
    sent = MAX(sent, 0);
    if ((size_t)sent < bytes->len)
        bufferevent_write(connection->socket, bytes->data + sent, bytes->len - (size_t)sent);
}

static bool answer_held_call(Connection *connection)
{
    if (!connection->held(&connection->call))
        return false;
    GByteArray *reply = connection->call.reply;
    if (connection->held != call_log_in) {
        channel_end_reply(&connection->channel, reply);
        connection->client.is_dismissed |= connection->channel.post.is_last;
        end_handshake(connection);
    }
    transmit(connection, reply);
    connection->held = NULL;
    call_clear(&connection->call);
    return true;
}

static ScanResult next_call(Connection *connection, GError **error)
{
    g_autoptr(GByteArray) replies = g_byte_array_new();
    Message message;
    connection->channel.max_message =
        is_stranger(connection) ? MAX_STRANGER_MESSAGE : WIRE_MAX_MESSAGE;
    ScanResult result = channel_next(&connection->channel, &message, replies, error);
    transmit(connection, replies);
    connection->client.is_dismissed = replies->len > 0;
    if (result != SCAN_COMPLETE)
        return result;
    if (message.kind == MESSAGE_THRIFT)
        return read_call(connection, &message, error) ? result : SCAN_BAD;
    connection->held = call_log_in;
    connection->call.reply = g_steal_pointer(&replies);
    return result;
}

/* Answers calls in order until one is held, the input runs out, or the client must read first. */
static void serve(Connection *connection)
{
    g_autoptr(GError) error = NULL;
    ScanResult result = SCAN_COMPLETE;
    while (!connection->held && !connection->client.is_dismissed &&
           unsent(connection) <= BACKLOG_BYTES &&
           (result = next_call(connection, &error)) == SCAN_COMPLETE)
        answer_held_call(connection);
    if (result == SCAN_BAD)
        log_refusal(connection, error ? error->message : "the message is malformed");
    if (connection->client.is_dismissed) {
        part(connection);
        return;
    }
    if (result == SCAN_BAD) {
        connection_close(connection);
        return;
    }
    /* Reading goes on under a held call, to notice a client that has gone. */
    const Channel *channel = &connection->channel;
    bool reads =
        result == SCAN_INCOMPLETE || channel->input->len - channel->consumed < BACKLOG_BYTES;
    if (reads != ((bufferevent_get_enabled(connection->socket) & EV_READ) != 0))
        (reads ? bufferevent_enable : bufferevent_disable)(connection->socket, EV_READ);
}

static void on_readable(struct bufferevent *socket, void *data)
{
    Connection *connection = data;
    GByteArray *input = connection->channel.input;
    guint had = input->len;
    size_t arrived = evbuffer_get_length(bufferevent_get_input(socket));
    g_byte_array_set_size(input, had + (guint)arrived);
    bufferevent_read(socket, input->data + had, arrived);
    serve(connection);
}

static void on_written(struct bufferevent *socket G_GNUC_UNUSED, void *connection)
{
    serve(connection);
}

static void on_event(struct bufferevent *socket, short what, void *data)
{
    Connection *connection = data;
    if (what & BEV_EVENT_CONNECTED)
        return;
    const char *fault = connection->is_encrypted ? tls_fault(socket) : NULL;
    if (fault)
        log_warning("Closing the connection from %s: this port takes only TLS, which failed: %s",
                    connection->peer, fault);
    connection_close(connection);
}

static void on_wake(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Connection *connection = data;
    if (connection->held && answer_held_call(connection))
        serve(connection);
}

static void on_timeout(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Connection *connection = data;
    const char *cause = is_stranger(connection) ? "it did not log in within the handshake_timeout"
                                                : "it made no call within the handshake_timeout";
    if (!connection->is_parting)
        log_refusal(connection,
                    connection->client.over_limit ? "it is over max_connections" : cause);
    connection_close(connection);
}

void connection_open(Server *server, Codec *codec, GQueue *all, evutil_socket_t socket,
                     const char *peer, bool over_limit)
{
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .client = {.server = server,
                   .codec = codec,
                   .channel = &connection->channel,
                   .address = port_host(peer),
                   .over_limit = over_limit},
        .all = all,
        .link.data = connection,
        .peer = g_strdup(peer),
        .is_encrypted = server->tls != NULL,
        .socket = server->tls ? tls_accept(server->tls, server->loop, socket)
                              : bufferevent_socket_new(server->loop, socket, BEV_OPT_CLOSE_ON_FREE),
        .timer = evtimer_new(server->loop, on_timeout, connection),
        .call.client = &connection->client,
    };
    connection->client.wake = evtimer_new(server->loop, on_wake, connection);
    channel_init(&connection->channel);
    g_queue_push_tail_link(all, &connection->link);

    set_timer(connection, server->settings->handshake_timeout * 1000);
    bufferevent_set_max_single_write(connection->socket, WIRE_MAX_MESSAGE);
    bufferevent_setcb(connection->socket, on_readable, on_written, on_event, connection);
    bufferevent_enable(connection->socket, EV_READ);
}
