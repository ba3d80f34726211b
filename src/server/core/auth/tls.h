/* The server's end of TLS. */
#pragma once

#include <event2/bufferevent.h>

#include "base/settings.h"

typedef struct ssl_ctx_st Tls;

/* Reads tls_certificate and tls_key. */
Tls *tls_load(const Settings *settings, GError **error);

/* Its connections go on. */
void tls_free(Tls *tls);

/* Owns `socket`, which may be -1 and set later. */
struct bufferevent *tls_accept(Tls *tls, struct event_base *loop, evutil_socket_t socket);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tls, tls_free)
