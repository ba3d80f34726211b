#include "server/web/visitors.h"

#include <event2/bufferevent_ssl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "server/core/auth/handshake.h"
#include "server/core/auth/tls.h"

/* libevent goes on reading while it writes a reply. */
#define MAX_UNREAD_BYTES (64 * KIB)
/* The kernel takes a reply of this size at once. */
#define SMALL_REPLY_BYTES (64 * KIB)
#define MAX_UNSENT_BYTES (256 * MIB)

struct Visitors {
    Server *server;
    struct evconnlistener *port;
    struct bufferevent *arriving; /* libevent has yet to give it a socket and a connection */
    struct event *arrived;
    GHashTable *by_connection;
    Lobby lobby;
    Quota unsent;
};

typedef struct {
    Visitors *visitors;
    struct evhttp_connection *connection;
    Guest guest;
    Handshake *handshake;   /* or NULL */
    struct event *deadline; /* of that */
    char *holder;           /* of its reply, or NULL */
    int64_t reply_bytes;
} Visitor;

/* libevent then finds it closed, and lets it go once no handler has a request of it. */
static void evict(void *data)
{
    Visitor *visitor = data;
    if (visitor->handshake)
        handshake_abandon(visitor->handshake);
    else
        shutdown(bufferevent_getfd(evhttp_connection_get_bufferevent(visitor->connection)),
                 SHUT_RDWR);
}

static void release_reply(Visitor *visitor)
{
    if (visitor->holder)
        quota_add(&visitor->visitors->unsent, visitor->holder, -visitor->reply_bytes);
    g_clear_pointer(&visitor->holder, g_free);
}

static void on_closed(struct evhttp_connection *connection, void *data)
{
    g_autofree Visitor *visitor = data;
    release_reply(visitor);
    lobby_leave(&visitor->visitors->lobby, &visitor->guest);
    g_hash_table_remove(visitor->visitors->by_connection, connection);
}

static void on_handshake_end(void *data, bool is_done, const char *fault G_GNUC_UNUSED)
{
    Visitor *visitor = data;
    visitor->handshake = NULL;
    g_clear_pointer(&visitor->deadline, event_free);
    if (is_done)
        bufferevent_enable(evhttp_connection_get_bufferevent(visitor->connection), EV_READ);
    else
        evhttp_connection_free(visitor->connection);
}

static void on_deadline(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *visitor)
{
    evict(visitor);
}

/* libevent takes the stream for an open one, and leaves it alone while it is disabled. */
static void shake_hands(Visitor *visitor, struct bufferevent *stream)
{
    static const HandshakeEvents events = {.on_end = on_handshake_end};
    Server *server = visitor->visitors->server;
    struct timeval limit = timeval_from_us(server->settings->handshake_timeout * 1000);
    bufferevent_disable(stream, EV_READ | EV_WRITE);
    visitor->deadline = evtimer_new(server->loop, on_deadline, visitor);
    evtimer_add(visitor->deadline, &limit);
    visitor->handshake = handshake_start(server->handshakes, bufferevent_openssl_get_ssl(stream),
                                         visitor->guest.address, &events, visitor);
}

static void welcome(Visitors *visitors, struct evhttp_connection *connection,
                    struct bufferevent *stream)
{
    char *address = NULL;
    ev_uint16_t port = 0;
    evhttp_connection_get_peer(connection, &address, &port);
    /* The end of a long reply would otherwise wait 40 ms for the client's acknowledgement. */
    setsockopt(bufferevent_getfd(stream), IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    Visitor *visitor = g_new(Visitor, 1);
    *visitor = (Visitor){visitors, connection, .guest = {address, evict, visitor}};
    lobby_make_room(&visitors->lobby, visitors->server->quotas.http_connections);
    lobby_enter(&visitors->lobby, &visitor->guest);
    g_hash_table_insert(visitors->by_connection, connection, visitor);
    evhttp_connection_set_closecb(connection, on_closed, visitor);
    if (bufferevent_openssl_get_ssl(stream))
        shake_hands(visitor, stream);
}

/* libevent 2.1 shows a new connection only as the argument of its stream's callbacks. */
static void on_arrived(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *data)
{
    Visitors *visitors = data;
    void *connection = NULL;
    bufferevent_getcb(visitors->arriving, NULL, NULL, NULL, &connection);
    if (connection)
        welcome(visitors, connection, visitors->arriving);
    g_clear_pointer(&visitors->arriving, bufferevent_decref);
    evconnlistener_enable(visitors->port);
}

Visitors *visitors_new(Server *server, struct evconnlistener *port)
{
    Visitors *visitors = g_new(Visitors, 1);
    *visitors = (Visitors){
        .server = server,
        .port = port,
        .arrived = evtimer_new(server->loop, on_arrived, visitors),
        .by_connection = g_hash_table_new(NULL, NULL),
        .unsent = {"limit on unread HTTP replies", UNIT_BYTES, MAX_UNSENT_BYTES},
    };
    return visitors;
}

void visitors_free(Visitors *visitors)
{
    g_clear_pointer(&visitors->arriving, bufferevent_decref);
    event_free(visitors->arrived);
    g_hash_table_unref(visitors->by_connection);
    quota_clear(&visitors->unsent);
    g_free(visitors);
}

struct bufferevent *visitors_accept(struct event_base *loop, void *data)
{
    Visitors *visitors = data;
    Tls *tls = visitors->server->tls;
    struct bufferevent *stream =
        tls ? bufferevent_openssl_socket_new(loop, -1, tls_accept(tls, -1), BUFFEREVENT_SSL_OPEN,
                                             BEV_OPT_CLOSE_ON_FREE)
            : bufferevent_socket_new(loop, -1, BEV_OPT_CLOSE_ON_FREE);
    /* Given NULL, libevent would go on in the clear. */
    if (!stream)
        g_error("out of memory for a connection");
    bufferevent_setwatermark(stream, EV_READ, 0, MAX_UNREAD_BYTES);
    bufferevent_incref(stream);
    visitors->arriving = stream;
    evconnlistener_disable(visitors->port);
    event_active(visitors->arrived, 0, 0);
    return stream;
}

/* NULL if its client has gone. */
static Visitor *visitor_of(const Visitors *visitors, struct evhttp_request *http)
{
    return g_hash_table_lookup(visitors->by_connection, evhttp_request_get_connection(http));
}

void visitors_note_request(Visitors *visitors, struct evhttp_request *http)
{
    Visitor *visitor = visitor_of(visitors, http);
    if (!visitor)
        return;
    lobby_leave(&visitors->lobby, &visitor->guest);
    lobby_enter(&visitors->lobby, &visitor->guest);
}

static void on_sent(struct evhttp_request *http G_GNUC_UNUSED, void *visitor)
{
    release_reply(visitor);
}

bool visitors_hold_reply(Visitors *visitors, struct evhttp_request *http, const char *holder,
                         size_t bytes, GError **error)
{
    Visitor *visitor = visitor_of(visitors, http);
    if (!visitor || bytes <= SMALL_REPLY_BYTES)
        return true;
    visitors->unsent.reserved_percent = visitors->server->settings->reserved_percent;
    if (!quota_take(&visitors->unsent, (Holder){holder, false}, (int64_t)bytes, error))
        return false;
    visitor->holder = g_strdup(holder);
    visitor->reply_bytes = (int64_t)bytes;
    evhttp_request_set_on_complete_cb(http, on_sent, visitor);
    return true;
}
