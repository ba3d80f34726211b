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

typedef struct {
    /* The handshake is freed by then. `fault` is NULL unless TLS itself failed. */
    void (*on_end)(void *owner, bool is_done, const char *fault);
    /* With these two its owner pays for it, and each step waits for handshake_proceed. */
    void (*on_ready)(void *owner);
    void (*on_cost)(void *owner, int64_t cpu_us);
} HandshakeEvents;

Handshakes *handshakes_new(struct event_base *loop, int cores);

/* Abandons those that are left, and waits for their ends. */
void handshakes_free(Handshakes *handshakes);

/* Until `on_end`, nothing else may use or free `ssl` or its socket. */
Handshake *handshake_start(Handshakes *handshakes, SSL *ssl, const char *address,
                           const HandshakeEvents *events, void *owner);

/* Does nothing unless it waits after on_ready. */
void handshake_proceed(Handshake *handshake);

/* Its end comes inside this call, or as soon as its thread lets go. */
void handshake_abandon(Handshake *handshake);
