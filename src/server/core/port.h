/* A listening TCP socket. */
#pragma once

#include <event2/listener.h>

#include "server/core/server.h"

/* Binds the `listen` address and logs the result under `purpose`. The caller sets its callback. */
struct evconnlistener *port_open(const Server *server, int64_t port, const char *purpose,
                                 GError **error);

bool port_is_loopback(struct evconnlistener *listener);

/* "host:port". */
char *port_describe(const struct sockaddr *address, socklen_t length);

/* The host of such a description. */
char *port_host(const char *description);
