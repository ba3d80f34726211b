#include "server/wire/socket.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

#include "server/core/auth/handshake.h"
#include "server/core/auth/tls.h"

typedef struct {
    struct event *event;
    bool is_wanted;
    bool is_on;
} Watch;

struct Socket {
    Client *client; /* NULL once it only awaits the end of its handshake */
    evutil_socket_t fd;
    SSL *ssl;
    Handshake *handshake; /* which has the two above while it lasts */
    bool is_broken;       /* by its handshake */
    bool read_needs_room; /* TLS must first write something of its own */
    const char *fault;
    Watch readable;
    Watch writable;
};

static void update_watch(const Socket *socket, Watch *watch)
{
    bool is_on = watch->is_wanted && !socket->handshake;
    if (is_on && !watch->is_on)
        event_add(watch->event, NULL);
    if (!is_on && watch->is_on)
        event_del(watch->event);
    watch->is_on = is_on;
}

static void on_handshake_ready(void *socket)
{
    event_active(((Socket *)socket)->readable.event, EV_READ, 0);
}

static void on_handshake_cost(void *data, int64_t cpu_us)
{
    const Socket *socket = data;
    if (socket->client)
        payer_charge(&socket->client->payer, cpu_us);
}

static void on_handshake_end(void *data, bool is_done, const char *fault)
{
    Socket *socket = data;
    socket->handshake = NULL;
    socket->is_broken = !is_done;
    socket->fault = fault;
    if (!socket->client) {
        socket_free(socket);
        return;
    }
    update_watch(socket, &socket->readable);
    update_watch(socket, &socket->writable);
    if (socket->is_broken)
        on_handshake_ready(socket);
}

Socket *socket_new(Client *client, evutil_socket_t fd, event_callback_fn on_ready, void *owner)
{
    static const HandshakeEvents events = {on_handshake_end, on_handshake_ready, on_handshake_cost};
    const Server *server = client->server;
    Socket *socket = g_new(Socket, 1);
    *socket = (Socket){
        .client = client,
        .fd = fd,
        .readable.event = event_new(server->loop, fd, EV_READ | EV_PERSIST, on_ready, owner),
        .writable.event = event_new(server->loop, fd, EV_WRITE | EV_PERSIST, on_ready, owner),
    };
    if (server->tls) {
        socket->ssl = tls_accept(server->tls, fd);
        SSL_set_mode(socket->ssl, SSL_MODE_ENABLE_PARTIAL_WRITE);
        socket->handshake =
            handshake_start(server->handshakes, socket->ssl, client->seat.address, &events, socket);
    }
    return socket;
}

void socket_free(Socket *socket)
{
    if (socket->handshake) {
        socket->client = NULL;
        event_del(socket->readable.event);
        handshake_abandon(socket->handshake);
        return;
    }
    event_free(socket->readable.event);
    event_free(socket->writable.event);
    SSL_free(socket->ssl);
    evutil_closesocket(socket->fd);
    g_free(socket);
}

void socket_watch(Socket *socket, bool reads, bool writes)
{
    socket->readable.is_wanted = reads && !socket->read_needs_room;
    socket->writable.is_wanted = writes || (reads && socket->read_needs_room);
    update_watch(socket, &socket->readable);
    update_watch(socket, &socket->writable);
}

static ssize_t plain_result(ssize_t count)
{
    if (count < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    return count > 0 ? count : -1;
}

static ssize_t tls_result(Socket *socket, int count)
{
    int cause = SSL_get_error(socket->ssl, count);
    if (cause == SSL_ERROR_NONE || cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE)
        return MAX(count, 0);
    socket->fault = tls_take_fault();
    return -1;
}

ssize_t socket_read(Socket *socket, uint8_t into[SOCKET_READ_BYTES])
{
    if (!socket->ssl)
        return plain_result(recv(socket->fd, into, SOCKET_READ_BYTES, 0));
    if (socket->handshake)
        handshake_proceed(socket->handshake);
    if (socket->handshake || socket->is_broken)
        return socket->is_broken ? -1 : 0;
    ERR_clear_error();
    ssize_t count = tls_result(socket, SSL_read(socket->ssl, into, SOCKET_READ_BYTES));
    socket->read_needs_room = count == 0 && SSL_want_write(socket->ssl);
    return count;
}

ssize_t socket_write(Socket *socket, const uint8_t *bytes, size_t length)
{
    if (!socket->ssl)
        return plain_result(send(socket->fd, bytes, length, MSG_NOSIGNAL));
    ERR_clear_error();
    return tls_result(socket, SSL_write(socket->ssl, bytes, (int)length));
}

void socket_finish(Socket *socket)
{
    if (socket->ssl) {
        SSL_shutdown(socket->ssl);
        ERR_clear_error();
    }
    shutdown(socket->fd, SHUT_WR);
}

const char *socket_fault(const Socket *socket)
{
    return socket->fault;
}
