/* The server's start, reload and stop, which make its parts and wire them together. */
#pragma once

#include "server/core/server.h"

/* Takes over `settings`. Clients are served once the loop runs. */
Server *server_start(struct event_base *loop, const char *state_dir, Settings *settings,
                     GError **error);

/* Takes over `settings`. If they cannot be used, the old ones stay. */
bool server_reload(Server *server, Settings *settings, GError **error);

/* Ends every query and connection, and frees the server. */
void server_stop(Server *server);
