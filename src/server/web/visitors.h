/*
 * The HTTP port's connections, and the replies that they have not read. libevent's server has no
 * limit on either.
 */
#pragma once

#include <event2/http.h>
#include <event2/listener.h>

#include "server/core/server.h"

typedef struct Visitors Visitors;

Visitors *visitors_new(Server *server, struct evconnlistener *port);

/* After evhttp_free. */
void visitors_free(Visitors *visitors);

/* For evhttp_set_bevcb. Past the limit, a connection takes another's place, as in a lobby. */
struct bufferevent *visitors_accept(struct event_base *loop, void *visitors);

/* A request has come, so its connection is the last of its address to go. */
void visitors_note_request(Visitors *visitors, struct evhttp_request *http);

/* Counts the body of its reply until that has been sent. */
bool visitors_hold_reply(Visitors *visitors, struct evhttp_request *http, const char *holder,
                         size_t bytes, GError **error);
