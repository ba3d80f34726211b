/*
 * Connections that are known only by their address. Many users may share one, so a newcomer is
 * never turned away: when there is no room, the address with the most loses its oldest.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Its owner sets the first three fields, and the rest to zeros. */
typedef struct {
    const char *address;
    void (*evict)(void *owner); /* closes the connection, which has left the lobby by then */
    void *owner;
    GList link; /* its data is NULL outside the lobby */
} Guest;

/* It starts as zeros, and holds no memory while it is empty. */
typedef struct {
    GHashTable *by_address; /* each has a queue of guests, the oldest first */
    int64_t count;
} Lobby;

void lobby_enter(Lobby *lobby, Guest *guest);

/* Does nothing to one that is outside. */
void lobby_leave(Lobby *lobby, Guest *guest);

/* Evicts one if there is no room for another. */
void lobby_make_room(Lobby *lobby, int64_t capacity);
