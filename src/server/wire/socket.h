/* A client's socket, in the clear or under TLS. It does nothing but at the calls below. */
#pragma once

#include <event2/event.h>
#include <sys/types.h>

#include "server/wire/client.h"

/* One TLS record. A read of less could leave bytes where no event would tell of them. */
#define SOCKET_READ_BYTES 16384

typedef struct Socket Socket;

/* Takes over `fd`. Each read lets a handshake go one step on, for which the client pays. */
Socket *socket_new(Client *client, evutil_socket_t fd, event_callback_fn on_ready, void *owner);
void socket_free(Socket *socket);

/* `on_ready` is called whenever one of these could get further. */
void socket_watch(Socket *socket, bool reads, bool writes);

/* These two return the count of bytes, which may be 0, or -1 if the connection is over. */
ssize_t socket_read(Socket *socket, uint8_t into[SOCKET_READ_BYTES]);
/* What it did not take must be offered again. */
ssize_t socket_write(Socket *socket, const uint8_t *bytes, size_t length);

/* Tells the peer that nothing more will be sent. */
void socket_finish(Socket *socket);

/* Why TLS failed on it, or NULL. */
const char *socket_fault(const Socket *socket);
