#include "server/core/port.h"

#include <errno.h>
#include <netdb.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"

#define ACCEPT_PAUSE_US 100000

char *port_describe(const struct sockaddr *address, socklen_t length)
{
    char host[NI_MAXHOST] = "?";
    char port[NI_MAXSERV] = "?";
    getnameinfo(address, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(address->sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host, port);
}

char *port_host(const char *description)
{
    size_t bracket = *description == '[';
    size_t length = (size_t)(strrchr(description, ':') - description);
    return g_strndup(description + bracket, length - 2 * bracket);
}

static void resume(evutil_socket_t fd G_GNUC_UNUSED, short what G_GNUC_UNUSED, void *listener)
{
    evconnlistener_enable(listener);
}

/* Out of file descriptors, the same connection would be offered again without end. */
static void on_accept_error(struct evconnlistener *listener, void *data G_GNUC_UNUSED)
{
    log_error("Cannot accept a connection: %s", g_strerror(errno));
    struct timeval pause = timeval_from_us(ACCEPT_PAUSE_US);
    evconnlistener_disable(listener);
    event_base_once(evconnlistener_get_base(listener), -1, EV_TIMEOUT, resume, listener, &pause);
}

static char *place_of(struct evconnlistener *listener)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    getsockname(evconnlistener_get_fd(listener), (struct sockaddr *)&address, &length);
    return port_describe((struct sockaddr *)&address, length);
}

bool port_is_loopback(struct evconnlistener *listener)
{
    g_autofree char *place = place_of(listener);
    return g_str_has_prefix(place, "127.") || g_str_has_prefix(place, "[::1]");
}

static void announce(const Server *server, struct evconnlistener *listener, const char *purpose)
{
    g_autofree char *place = place_of(listener);
    log_info("Listening for %s on %s", purpose, place);
    if (port_is_loopback(listener))
        return;
    if (!server->gate)
        log_warning("With authentication=none, anyone who can reach %s can be any user", place);
    else if (!server->tls)
        log_warning("With no tls_certificate, passwords travel to %s in the clear", place);
}

struct evconnlistener *port_open(const Server *server, int64_t port, const char *purpose,
                                 GError **error)
{
    const char *host = server->settings->listen;
    g_autofree char *service = g_strdup_printf("%d", (int)port);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    int fault = getaddrinfo(host, service, &hints, &found);
    if (fault) {
        error_set(error, ERR_INVALID, "listen: %s: %s", host, gai_strerror(fault));
        return NULL;
    }
    struct evconnlistener *listener = evconnlistener_new_bind(
        server->loop, NULL, NULL, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC | LEV_OPT_REUSEABLE,
        SOMAXCONN, found->ai_addr, (int)found->ai_addrlen);
    if (listener) {
        evconnlistener_set_error_cb(listener, on_accept_error);
        announce(server, listener, purpose);
    } else {
        error_set(error, ERR_WRONG_STATE, "Cannot listen for %s on %s, port %s: %s", purpose, host,
                  service, g_strerror(errno));
    }
    freeaddrinfo(found);
    return listener;
}
