/* The HTTP port: health checks, /metrics, the status page and /iceberg. routes.c lists its paths.
 */
#pragma once

#include "server/web/door.h"
#include "server/web/ledger.h"
#include "server/web/visitors.h"

struct Web {
    struct evhttp *http;
    bool is_loopback;
    Visitors *visitors;
    Door *door;
    Chronicle *chronicle;
    Ledger *ledger;
};

/* Sets server->web. If only the default port is taken, it warns and leaves that NULL. */
bool web_start(Server *server, GError **error);
void web_stop(Server *server);
