#include "server/wire/socket.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>

typedef struct {
    struct event *event;
    bool is_on;
} Watch;

struct Socket {
    evutil_socket_t fd;
    SSL *ssl;
    bool read_needs_room; /* TLS must first write some of its handshake */
    const char *fault;
    Watch readable;
    Watch writable;
};

static SSL *start_tls(Tls *tls, evutil_socket_t fd)
{
    SSL *ssl = SSL_new(tls);
    if (!ssl || !SSL_set_fd(ssl, fd))
        g_error("out of memory for TLS");
    SSL_set_mode(ssl, SSL_MODE_ENABLE_PARTIAL_WRITE);
    SSL_set_accept_state(ssl);
    return ssl;
}

Socket *socket_new(struct event_base *loop, evutil_socket_t fd, Tls *tls,
                   event_callback_fn on_ready, void *owner)
{
    Socket *socket = g_new(Socket, 1);
    *socket = (Socket){
        .fd = fd,
        .ssl = tls ? start_tls(tls, fd) : NULL,
        .readable.event = event_new(loop, fd, EV_READ | EV_PERSIST, on_ready, owner),
        .writable.event = event_new(loop, fd, EV_WRITE | EV_PERSIST, on_ready, owner),
    };
    return socket;
}

void socket_free(Socket *socket)
{
    event_free(socket->readable.event);
    event_free(socket->writable.event);
    SSL_free(socket->ssl);
    evutil_closesocket(socket->fd);
    g_free(socket);
}

static void set_watch(Watch *watch, bool is_on)
{
    if (is_on && !watch->is_on)
        event_add(watch->event, NULL);
    if (!is_on && watch->is_on)
        event_del(watch->event);
    watch->is_on = is_on;
}

void socket_watch(Socket *socket, bool reads, bool writes)
{
    set_watch(&socket->readable, reads && !socket->read_needs_room);
    set_watch(&socket->writable, writes || (reads && socket->read_needs_room));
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
    for (unsigned long code; (code = ERR_get_error());)
        if (!socket->fault && ERR_GET_LIB(code) == ERR_LIB_SSL)
            socket->fault = ERR_reason_error_string(code);
    return -1;
}

ssize_t socket_read(Socket *socket, uint8_t into[SOCKET_READ_BYTES])
{
    if (!socket->ssl)
        return plain_result(recv(socket->fd, into, SOCKET_READ_BYTES, 0));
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
