/* The HTTP port: health checks, /metrics, the status page and /iceberg. routes.c lists its paths.
 */
#pragma once

#include "server/web/door.h"
#include "server/web/ledger.h"
#include "server/web/visitors.h"
#include "store/store.h"

struct Web {
    struct evhttp *http;
    bool is_loopback;
    Visitors *visitors;
    Door *door;
    Ledger *ledger;
    Background *composer; /* turns snapshots into text */
    Background *reader;   /* apart from the composer, so that a slow disk holds up no scrape */
    Store *store;         /* the reader's; NULL until it is needed */
};

/* Sets server->web. If only the default port is taken, it warns and leaves that NULL. */
bool web_start(Server *server, GError **error);
void web_stop(Server *server);

/* For the reader's thread. */
Store *web_store(Server *server, GError **error);
