/* A gentle stop: no query is admitted, and those that run get shutdown_grace to end and be read. */
#pragma once

#include "server/core/server.h"

typedef struct Drain Drain;

/* It breaks the event loop when there is nothing more to wait for. */
Drain *drain_start(Server *server);
void drain_free(Drain *drain);
