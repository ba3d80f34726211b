#include "server/core/seat.h"

/* When every seat is taken, the lobby still lets in administrators, and others to be told. */
#define SPARE_DIVISOR 8
#define LEAST_SPARE 16

void seat_make_room(Server *server)
{
    const Quota *seats = &server->quotas.connections;
    int64_t spare = MAX(seats->total / SPARE_DIVISOR, LEAST_SPARE);
    lobby_make_room(&server->lobby, MAX(seats->total - seats->used, 0) + spare);
}

void seat_init(Seat *seat, Server *server, char *address, void (*evict)(void *owner), void *owner)
{
    *seat = (Seat){.server = server, .address = address, .guest = {address, evict, owner}};
    lobby_enter(&server->lobby, &seat->guest);
}

void seat_clear(Seat *seat)
{
    seat_give_up(seat);
    lobby_leave(&seat->server->lobby, &seat->guest);
    g_free(seat->address);
}

bool seat_take(Seat *seat, Holder holder, GError **error)
{
    if (seat->user)
        return true;
    if (!quota_take(&seat->server->quotas.connections, holder, 1, error))
        return false;
    seat->user = g_strdup(holder.name);
    lobby_leave(&seat->server->lobby, &seat->guest);
    return true;
}

void seat_give_up(Seat *seat)
{
    if (!seat->user)
        return;
    quota_add(&seat->server->quotas.connections, seat->user, -1);
    g_clear_pointer(&seat->user, g_free);
    lobby_enter(&seat->server->lobby, &seat->guest);
}
