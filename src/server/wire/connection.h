/* One client's socket: it reads calls, hands each to its handler, and writes the replies. */
#pragma once

#include "hs2/codec.h"
#include "server/core/server.h"

typedef struct Connection Connection;

/* It joins `all`, and leaves it when it closes. */
void connection_open(Server *server, Codec *codec, GQueue *all, evutil_socket_t socket,
                     const char *peer, bool over_limit);

/* Frees it. Its sessions stay for a while. */
void connection_close(Connection *connection);
