/* The HiveServer2 port, and the connections that it has accepted. */
#pragma once

#include "server/core/server.h"

Listener *listener_new(Server *server, GError **error);

/* Closes every connection. */
void listener_free(Listener *listener);
