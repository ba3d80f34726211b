/*
 * A SQL client's connection, as max_connections counts it. It has a seat, in a user's name, while
 * it has a session. Before and after that it is in the lobby.
 */
#pragma once

#include "server/core/server.h"

typedef struct {
    Server *server;
    char *address;
    char *user;      /* NULL in the lobby */
    GQueue sessions; /* those that it has opened or used; session.c keeps it */
    Guest guest;
} Seat;

/* Call before each seat_init. It may close another connection. */
void seat_make_room(Server *server);

/* Takes over `address`. `evict` must close the connection, and so clear the seat. */
void seat_init(Seat *seat, Server *server, char *address, void (*evict)(void *owner), void *owner);
void seat_clear(Seat *seat);

/* True at once if it has one. */
bool seat_take(Seat *seat, Holder holder, GError **error);
void seat_give_up(Seat *seat);
