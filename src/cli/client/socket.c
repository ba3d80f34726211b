#include "cli/client/socket.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <poll.h>
#include <unistd.h>

#include "base/error.h"
#include "cli/client/interrupt.h"
#include "cli/client/tls.h"

#define READ_BYTES 65536

struct Socket {
    int fd;
    SSL *tls; /* or NULL */
};

static bool is_ready(int fd, short events)
{
    return poll(&(struct pollfd){.fd = fd, .events = events}, 1, SOCKET_POLL_MS) > 0;
}

bool socket_may_wait(gint64 deadline, GError **error)
{
    if (interrupt_count() > 1)
        return error_set(error, ERR_CANCELLED, "interrupted");
    return g_get_monotonic_time() < deadline ||
           error_set(error, ERR_TIMEOUT, "the server did not answer within --timeout");
}

static bool await(int fd, short events, gint64 deadline, GError **error)
{
    while (!is_ready(fd, events))
        if (!socket_may_wait(deadline, error))
            return false;
    return true;
}

bool socket_fail(int number, GError **error)
{
    return error_set(error, ERR_PROTOCOL, "%s",
                     number ? g_strerror(number) : "the server closed the connection");
}

/* The probes notice, within a minute, a host that vanished during a wait with no deadline. */
void socket_tune(int fd)
{
    static const struct {
        int level, name, value;
    } settings[] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},   {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, 30}, {IPPROTO_TCP, TCP_KEEPINTVL, 10},
        {IPPROTO_TCP, TCP_KEEPCNT, 3},   {IPPROTO_TCP, TCP_USER_TIMEOUT, 60000},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        setsockopt(fd, settings[i].level, settings[i].name, &settings[i].value, sizeof(int));
}

static bool connect_to(int fd, const struct addrinfo *address, gint64 deadline, GError **error)
{
    if (connect(fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS)
        return socket_fail(errno, error);
    if (!await(fd, POLLOUT, deadline, error))
        return false;
    int number = 0;
    getsockopt(fd, SOL_SOCKET, SO_ERROR, &number, &(socklen_t){sizeof number});
    return !number || socket_fail(number, error);
}

static int open_connected(const struct addrinfo *address, gint64 deadline, GError **error)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0) {
        socket_fail(errno, error);
        return -1;
    }
    if (!connect_to(fd, address, deadline, error)) {
        close(fd);
        return -1;
    }
    socket_tune(fd);
    return fd;
}

static int open_host(const char *host, int port, gint64 deadline, GError **error)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses = NULL;
    int fault = getaddrinfo(host, service, &hints, &addresses);
    if (fault) {
        error_set(error, ERR_PROTOCOL, "%s", gai_strerror(fault));
        return -1;
    }
    int fd = -1;
    for (const struct addrinfo *address = addresses; address && fd < 0;
         address = address->ai_next) {
        /* An address that drops packets must leave time for the next. */
        gint64 halfway = (g_get_monotonic_time() + deadline) / 2;
        fd = address->ai_next ? open_connected(address, halfway, NULL)
                              : open_connected(address, deadline, error);
    }
    freeaddrinfo(addresses);
    return fd;
}

/* After a TLS call that gave `result`: waits until it can be repeated, or fails. */
static bool await_tls(const Socket *socket, int result, gint64 deadline, GError **error)
{
    int fault = SSL_get_error(socket->tls, result);
    if (fault != SSL_ERROR_WANT_READ && fault != SSL_ERROR_WANT_WRITE)
        return tls_fail(socket->tls, fault, error);
    return await(socket->fd, fault == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, deadline, error);
}

static bool start_tls(Socket *socket, const Target *target, gint64 deadline, GError **error)
{
    if (!(socket->tls = tls_new(socket->fd, target->host, target->trust_store, error)))
        return false;
    ERR_clear_error();
    for (int result = 0; (result = SSL_do_handshake(socket->tls)) != 1;)
        if (!await_tls(socket, result, deadline, error))
            return false;
    return true;
}

Socket *socket_connect(const Target *target, gint64 deadline, GError **error)
{
    int fd = open_host(target->host, target->port, deadline, error);
    if (fd < 0)
        return NULL;
    Socket *socket = g_new(Socket, 1);
    *socket = (Socket){.fd = fd};
    if (target->tls && !start_tls(socket, target, deadline, error))
        g_clear_pointer(&socket, socket_free);
    return socket;
}

void socket_free(Socket *socket)
{
    SSL_free(socket->tls);
    close(socket->fd);
    g_free(socket);
}

/* After a send or a receive that moved nothing: waits until it can be repeated, or fails. */
static bool await_retry(const Socket *socket, ssize_t result, short events, gint64 deadline,
                        GError **error)
{
    if (socket->tls)
        return await_tls(socket, (int)result, deadline, error);
    if (!result)
        return socket_fail(0, error);
    return errno == EAGAIN ? await(socket->fd, events, deadline, error) : socket_fail(errno, error);
}

bool socket_send(Socket *socket, const GByteArray *bytes, gint64 deadline, GError **error)
{
    for (size_t sent = 0; sent < bytes->len;) {
        const guint8 *rest = bytes->data + sent;
        ssize_t count = socket->tls ? SSL_write(socket->tls, rest, (int)(bytes->len - sent))
                                    : send(socket->fd, rest, bytes->len - sent, MSG_NOSIGNAL);
        if (count > 0)
            sent += (size_t)count;
        else if (!await_retry(socket, count, POLLOUT, deadline, error))
            return false;
    }
    return true;
}

bool socket_receive(Socket *socket, GByteArray *into, gint64 deadline, GError **error)
{
    guint8 buffer[READ_BYTES];
    for (;;) {
        ssize_t count = socket->tls ? SSL_read(socket->tls, buffer, sizeof buffer)
                                    : recv(socket->fd, buffer, sizeof buffer, 0);
        if (count > 0) {
            g_byte_array_append(into, buffer, (guint)count);
            return true;
        }
        if (!await_retry(socket, count, POLLIN, deadline, error))
            return false;
    }
}

/* Not by poll: TLS may hold bytes that it has read, and has records that carry none. */
static bool tls_has_input(Socket *socket)
{
    char byte = 0;
    return SSL_get_error(socket->tls, SSL_peek(socket->tls, &byte, 1)) != SSL_ERROR_WANT_READ;
}

bool socket_await_input(Socket *socket)
{
    while (!interrupt_count()) {
        if (socket->tls && tls_has_input(socket))
            return true;
        if (is_ready(socket->fd, POLLIN) && !socket->tls)
            return true;
    }
    return false;
}
