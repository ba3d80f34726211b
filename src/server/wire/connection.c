#include "server/wire/connection.h"

#include "base/error.h"
#include "base/log.h"
#include "server/core/auth/negotiation.h"
#include "server/core/port.h"
#include "server/wire/login.h"
#include "server/wire/methods.h"
#include "server/wire/session_calls.h"
#include "server/wire/socket.h"
#include "server/wire/wrapping.h"

/* Until a client has logged in, this is all that it can make the server keep. */
#define MAX_STRANGER_MESSAGE 65536
#define LINGER_US 2000000
/* A call is read this often before it must wait for CPU, since it may turn out to be a cancel. */
#define FREE_READS 3
/* The loop decodes no more values than this. Each takes about that much memory. */
#define LIGHT_VALUES 100
#define VALUE_BYTES 48

/* A call goes through the first seven in order. Two are only for frames that SASL protects. */
typedef enum {
    READING,
    UNWRAPPING,
    DECODING,
    ANSWERING,
    WRAPPING,
    WRITING,
    CLEARING,
    PARTING,
    CLOSING
} Phase;

struct Connection {
    Client client;
    GQueue *all;
    GList link;
    char *peer;
    Socket *socket; /* NULL once it is closing */
    Channel channel;
    Phase phase;
    bool has_called;
    struct event *timer; /* for the handshake, for a call that stands still, and for the parting */

    Call call;
    unsigned reads;
    const Method *method; /* NULL for a call that is not decoded */
    CallHandler handler;
    size_t sent; /* of the reply; in the parting, what has been thrown away */
};

/* Each returns whether the next phase follows in the same step. */
typedef bool (*PhaseStep)(Connection *connection);

static void log_refusal(const Connection *connection, const char *cause)
{
    log_warning("Closing the connection from %s: %s", connection->peer, cause);
}

static void set_timer(Connection *connection, int64_t microseconds)
{
    struct timeval limit = timeval_from_us(microseconds);
    evtimer_add(connection->timer, &limit);
}

static bool enter(Connection *connection, Phase phase)
{
    connection->phase = phase;
    return true;
}

static bool is_stranger(const Connection *connection)
{
    return connection->client.server->gate && !connection->client.user;
}

static void end_handshake(Connection *connection)
{
    if (!is_stranger(connection)) {
        connection->has_called = true;
        event_del(connection->timer);
    }
}

static size_t backlog(const Connection *connection)
{
    const Wrapping *wrapping = connection->client.wrapping;
    return channel_backlog(&connection->channel) + (wrapping ? wrapping_input(wrapping)->len : 0);
}

/* Adds what has come to the input. Returns how much that is, as socket_read does. */
static ssize_t receive(Connection *connection)
{
    uint8_t bytes[SOCKET_READ_BYTES];
    ssize_t count = socket_read(connection->socket, bytes);
    const Wrapping *wrapping = connection->client.wrapping;
    if (count > 0)
        g_byte_array_append(wrapping ? wrapping_input(wrapping) : connection->channel.input, bytes,
                            (guint)count);
    const char *fault = socket_fault(connection->socket);
    if (fault)
        log_warning("Closing the connection from %s: this port takes only TLS, which failed: %s",
                    connection->peer, fault);
    return count;
}

static bool send_reply(Connection *connection)
{
    call_end(&connection->call);
    client_hold(&connection->client,
                MAX(connection->client.held_bytes, connection->call.reply->len));
    connection->sent = 0;
    /* The answer to the login, which is no method's, is never wrapped. */
    bool wraps = connection->client.wrapping && connection->call.header.method;
    return enter(connection, wraps ? WRAPPING : WRITING);
}

/* A large buffer becomes the call's, to be freed with it. */
static void give_up_input(Connection *connection)
{
    Channel *channel = &connection->channel;
    if (channel->input->len <= LIGHT_BYTES || connection->call.message)
        return;
    channel->consumed = channel->input->len;
    connection->call.message = channel_detach(channel);
    connection->call.is_heavy = true;
}

/* A refusal of the transport's own may be in the reply. */
static bool refuse_bytes(Connection *connection, const GError *error)
{
    const GByteArray *reply = connection->call.reply;
    log_refusal(connection, error ? error->message : "the message is malformed");
    connection->client.is_dismissed = true;
    give_up_input(connection);
    return reply->len ? send_reply(connection) : enter(connection, CLOSING);
}

static bool call_too_early(Call *call)
{
    codec_write_exception(call->codec, call->reply, &call->header, EXCEPTION_INTERNAL,
                          "Log in first, with a user and password in OpenSession");
    return true;
}

/* Clients try calls that only some servers have, and fall back only on this answer. */
static bool call_unknown(Call *call)
{
    codec_write_exception(call->codec, call->reply, &call->header, EXCEPTION_UNKNOWN_METHOD,
                          "This method is not supported");
    return true;
}

static bool read_header(Call *call, const Message *message, GError **error)
{
    return codec_read_header(call->codec, message->bytes, message->length, &call->header, error) &&
           (call->header.type == T_CALL ||
            error_set(error, ERR_PROTOCOL, "the message is not a call"));
}

/* The rest of the call may not have come, so the connection cannot go on. */
static bool refuse_call(Connection *connection, const GError *refusal)
{
    Call *call = &connection->call;
    log_refusal(connection, refusal->message);
    codec_write_exception(call->codec, call->reply, &call->header, EXCEPTION_INTERNAL,
                          refusal->message);
    channel_end_reply(&connection->channel, call->reply);
    connection->client.is_dismissed = true;
    give_up_input(connection);
    return send_reply(connection);
}

static bool take_call(Connection *connection, const Message *message, bool is_whole)
{
    Call *call = &connection->call;
    g_autoptr(GError) error = NULL;
    size_t bytes = message->length + message->values * VALUE_BYTES;
    bool fits = client_reserve(&connection->client, bytes, &call->error);
    if (fits && !is_whole)
        return false;
    if (!read_header(call, message, &error))
        return refuse_bytes(connection, error);
    channel_begin_reply(&connection->channel, call->reply);
    if (!fits)
        return refuse_call(connection, call->error);

    const Method *method = method_find(call->header.method);
    bool is_early = is_stranger(connection) && !(method && method->handler == call_open_session);
    connection->method = is_early ? NULL : method;
    connection->handler = is_early ? call_too_early : method ? method->handler : call_unknown;
    if (connection->method && message->mistyped_container) {
        log_refusal(connection, "a field of the request has the wrong type");
        return enter(connection, CLOSING);
    }
    call->received = *message;
    call->request = connection->method ? g_object_new(method->request_type(), NULL) : NULL;
    call->is_heavy = message->length > LIGHT_BYTES || message->values > LIGHT_VALUES;
    if (call->is_heavy)
        call->message = channel_detach(&connection->channel);
    end_handshake(connection);
    return enter(connection, DECODING);
}

static bool may_read(Connection *connection)
{
    Payer *payer = &connection->client.payer;
    return (payer->holder.name && connection->reads++ < FREE_READS) ||
           payer_may_work(payer, URGENCY_NONE);
}

static bool take_message(Connection *connection, ScanResult result, Message *message,
                         const GError *error)
{
    if (result == SCAN_BAD)
        return refuse_bytes(connection, error);
    if (result == SCAN_INCOMPLETE) {
        *message = channel_unfinished(&connection->channel);
        return take_call(connection, message, false);
    }
    if (message->kind == MESSAGE_THRIFT)
        return take_call(connection, message, true);
    connection->handler = call_log_in;
    return enter(connection, ANSWERING);
}

static bool scan_input(Connection *connection)
{
    g_autoptr(GError) error = NULL;
    Message message;
    ScanResult result =
        channel_next(&connection->channel, &message, connection->call.reply, &error);
    return take_message(connection, result, &message, error);
}

static bool read_call(Connection *connection)
{
    Channel *channel = &connection->channel;
    Call *call = &connection->call;
    g_autoptr(GError) error = NULL;
    Message message;
    if (!call->reply)
        call->reply = g_byte_array_new();
    channel->max_message = is_stranger(connection) ? MAX_STRANGER_MESSAGE : WIRE_MAX_MESSAGE;
    ScanResult result = channel_next(channel, &message, call->reply, &error);
    if (result != SCAN_INCOMPLETE)
        return take_message(connection, result, &message, error);
    if (!may_read(connection))
        return false;
    if (receive(connection) < 0)
        return enter(connection, CLOSING);
    return connection->client.wrapping ? enter(connection, UNWRAPPING) : scan_input(connection);
}

static bool unwrap_call(Connection *connection)
{
    if (!call_unwrap(&connection->call))
        return false;
    enter(connection, READING);
    const GError *fault = wrapping_fault(connection->client.wrapping);
    return fault ? refuse_bytes(connection, fault) : scan_input(connection);
}

static void decode(Call *call)
{
    MessageHeader header = {0};
    if (call->request && codec_read_header(call->codec, call->received.bytes, call->received.length,
                                           &header, &call->error))
        codec_read_body(call->codec, &header, call->request, &call->error);
    g_free(header.method);
    g_clear_pointer(&call->message, g_byte_array_unref);
}

static bool decode_call(Connection *connection)
{
    Call *call = &connection->call;
    if (!call_do(call, decode, call->is_heavy))
        return false;
    if (call->error) {
        log_refusal(connection, call->error->message);
        return enter(connection, CLOSING);
    }
    call->header.type = T_REPLY;
    Session *session = connection->method ? method_find_session(connection->method, call) : NULL;
    if (session)
        payer_follow(&connection->client.payer, session, call->operation);
    return enter(connection, ANSWERING);
}

static bool answer_call(Connection *connection)
{
    Call *call = &connection->call;
    Payer *payer = &connection->client.payer;
    bool is_login = connection->handler == call_log_in;
    if (!is_login) {
        if (!payer_may_work(payer, method_urgency(connection->method, call)))
            return false;
        payer_attend(payer);
    }
    if (!connection->handler(call))
        return false;
    if (!is_login) {
        payer_reply(payer);
        channel_end_reply(&connection->channel, call->reply);
        connection->client.is_dismissed |= connection->channel.post.is_last;
        end_handshake(connection);
    }
    return send_reply(connection);
}

static bool wrap_reply(Connection *connection)
{
    if (!call_wrap(&connection->call))
        return false;
    const GError *fault = wrapping_fault(connection->client.wrapping);
    if (fault)
        log_refusal(connection, fault->message);
    return enter(connection, fault ? CLOSING : WRITING);
}

static bool write_reply(Connection *connection)
{
    const GByteArray *reply = connection->call.reply;
    if (connection->sent && !payer_may_work(&connection->client.payer, URGENCY_NONE))
        return false;
    size_t end = MIN(reply->len, connection->sent + LIGHT_BYTES);
    for (ssize_t count = 1; count && connection->sent < end; connection->sent += (size_t)count) {
        count = socket_write(connection->socket, reply->data + connection->sent,
                             end - connection->sent);
        if (count < 0)
            return enter(connection, CLOSING);
    }
    return connection->sent == reply->len && enter(connection, CLEARING);
}

static bool clear_call(Connection *connection)
{
    if (!call_clear(&connection->call))
        return false;
    connection->method = NULL;
    connection->reads = 0;
    connection->sent = 0;
    if (connection->client.is_dismissed) {
        socket_finish(connection->socket);
        set_timer(connection, LINGER_US);
        return !enter(connection, PARTING);
    }
    enter(connection, READING);
    if (backlog(connection) || connection->handler == call_log_in)
        call_yield(&connection->call);
    return false;
}

/* Closing with input unread resets the connection, and the client might never see the reply. */
static bool part(Connection *connection)
{
    uint8_t bytes[SOCKET_READ_BYTES];
    if (!may_read(connection))
        return false;
    ssize_t count = socket_read(connection->socket, bytes);
    if (count < 0)
        return enter(connection, CLOSING);
    connection->sent += (size_t)count;
    if (count == SOCKET_READ_BYTES && connection->sent < WIRE_MAX_MESSAGE)
        set_timer(connection, LINGER_US);
    return false;
}

static void connection_free(Connection *connection)
{
    Client *client = &connection->client;
    g_clear_pointer(&client->negotiation, negotiation_free);
    g_clear_pointer(&client->wrapping, wrapping_free);
    g_free(client->principal);
    payer_clear(&client->payer);
    g_queue_unlink(connection->all, &connection->link);
    event_free(connection->timer);
    event_free(client->wake);
    channel_clear(&connection->channel);
    g_free(client->holder);
    g_free(client->user);
    seat_clear(&client->seat);
    g_free(connection->peer);
    g_free(connection);
}

void connection_close(Connection *connection)
{
    Call *call = &connection->call;
    connection->phase = CLOSING;
    g_clear_pointer(&connection->socket, socket_free);
    event_del(connection->timer);
    sessions_leave(&connection->client.seat);
    if (call->is_away)
        return;
    call_end(call);
    give_up_input(connection);
    if (call_clear(call))
        connection_free(connection);
}

/* Reading goes on under a held call, to notice a client that has gone. */
static bool reads_ahead(const Connection *connection)
{
    return connection->phase == ANSWERING && backlog(connection) < SOCKET_READ_BYTES;
}

static void await_socket(Connection *connection)
{
    Phase phase = connection->phase;
    bool may_work = !payer_is_waiting(&connection->client.payer);
    bool reads = may_work && (phase == READING || phase == PARTING);
    bool writes = may_work && phase == WRITING;
    socket_watch(connection->socket, reads || reads_ahead(connection), writes);
    if (!connection->has_called || phase == PARTING)
        return;
    if (writes || (reads && backlog(connection)))
        set_timer(connection, connection->client.server->settings->call_timeout * 1000);
    else
        event_del(connection->timer);
}

/* One step of bounded size: a read, a call at most, and a write. */
static void serve(evutil_socket_t fd G_GNUC_UNUSED, short what, void *data)
{
    static const PhaseStep steps[CLOSING] = {read_call,  unwrap_call, decode_call, answer_call,
                                             wrap_reply, write_reply, clear_call,  part};
    Connection *connection = data;
    Payer *payer = &connection->client.payer;
    payer_begin_step(payer);
    if (what & (EV_READ | EV_WRITE) && reads_ahead(connection)) {
        if (receive(connection) < 0)
            enter(connection, CLOSING);
    } else {
        while (connection->phase != CLOSING && !connection->call.is_away &&
               steps[connection->phase](connection))
            continue;
    }
    if (connection->phase != CLOSING)
        await_socket(connection);
    payer_end_step(payer);
    if (connection->phase == CLOSING)
        connection_close(connection);
}

static const char *cause_of_timeout(const Connection *connection)
{
    if (connection->has_called)
        return connection->phase == WRITING ? "it left a reply unread for the call_timeout"
                                            : "it left a call unfinished for the call_timeout";
    return is_stranger(connection) ? "it did not log in within the handshake_timeout"
                                   : "it made no call within the handshake_timeout";
}

static void on_timeout(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Connection *connection = data;
    if (!connection->client.is_dismissed)
        log_refusal(connection, cause_of_timeout(connection));
    connection_close(connection);
}

static void evict(void *connection)
{
    log_refusal(connection, "it has no session, and the server is at its max_connections");
    connection_close(connection);
}

void connection_open(Wire *wire, GQueue *all, evutil_socket_t socket, const char *peer,
                     bool on_impala_port)
{
    Server *server = wire->server;
    Connection *connection = g_new(Connection, 1);
    *connection = (Connection){
        .client = {.server = server,
                   .wire = wire,
                   .channel = &connection->channel,
                   .on_impala_port = on_impala_port,
                   .wake = evtimer_new(server->loop, serve, connection)},
        .all = all,
        .link.data = connection,
        .peer = g_strdup(peer),
        .timer = evtimer_new(server->loop, on_timeout, connection),
        .call = {.client = &connection->client, .codec = wire->codec},
    };
    seat_init(&connection->client.seat, server, port_host(peer), evict, connection);
    connection->socket = socket_new(&connection->client, socket, serve, connection);
    payer_init(&connection->client.payer, wire->pacing, connection->client.wake);
    channel_init(&connection->channel);
    connection->channel.schemes = login_schemes(server);
    g_queue_push_tail_link(all, &connection->link);
    set_timer(connection, server->settings->handshake_timeout * 1000);
    await_socket(connection);
}
