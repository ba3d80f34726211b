/* One client's socket: it reads calls, hands each to its handler, and writes the replies. */
#pragma once

#include "server/wire/client.h"

typedef struct Connection Connection;

/* It joins `all`, and leaves it when it closes. */
void connection_open(Wire *wire, GQueue *all, evutil_socket_t socket, const char *peer,
                     bool on_impala_port);

/* Frees it, once no thread is at work for it. Its sessions stay for a while. */
void connection_close(Connection *connection);
