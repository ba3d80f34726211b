/*
 * TLS handshakes, on a few threads. A thread takes one only as far as the bytes that have come, so
 * no peer can hold it. Those that are ready take turns by their address.
 */
#pragma once

#include <event2/event.h>
#include <openssl/ssl.h>
#include <stdbool.h>

typedef struct Handshakes Handshakes;
typedef struct Handshake Handshake;

/* The handshake is freed by then. `fault` is NULL unless TLS itself failed. */
typedef void (*HandshakeEnd)(void *owner, bool is_done, const char *fault);

Handshakes *handshakes_new(struct event_base *loop, int cores);

/* Abandons those that are left, and waits for their ends. */
void handshakes_free(Handshakes *handshakes);

/* Until `on_end`, nothing else may use or free `ssl` or its socket. */
Handshake *handshake_start(Handshakes *handshakes, SSL *ssl, const char *address,
                           HandshakeEnd on_end, void *owner);

/* Its end comes inside this call, or as soon as its thread lets go. */
void handshake_abandon(Handshake *handshake);
