/*
 * A TCP connection, with TLS if the target asks, on which no wait is endless. A wait fails at its
 * deadline, a time on g_get_monotonic_time's clock, or at the second interrupt.
 */
#pragma once

#include "cli/client/target.h"

/* A signal that lands just before poll does not wake it, so no single poll is long. */
#define SOCKET_POLL_MS 200

typedef struct Socket Socket;

/* Tries each address of the host. */
Socket *socket_connect(const Target *target, gint64 deadline, GError **error);
void socket_free(Socket *socket);

bool socket_send(Socket *socket, const GByteArray *bytes, gint64 deadline, GError **error);

/* Appends at least one byte. */
bool socket_receive(Socket *socket, GByteArray *into, gint64 deadline, GError **error);

/* Waits for input, or the connection's end, with no deadline. False at the first interrupt. */
bool socket_await_input(Socket *socket);

/* The same rules, for the sockets that libcurl opens. An errno of 0 is the peer's closing. */
void socket_tune(int fd);
bool socket_may_wait(gint64 deadline, GError **error);
bool socket_fail(int number, GError **error);
