/* The HiveServer2 port and Impala's, and the connections that they have accepted. */
#pragma once

#include "server/core/server.h"

Listener *listener_new(Server *server, GError **error);

/* Closes every connection. */
void listener_free(Listener *listener);
