#include "server/core/lobby.h"

void lobby_enter(Lobby *lobby, Guest *guest)
{
    if (!lobby->count++)
        lobby->by_address =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    GQueue *guests = g_hash_table_lookup(lobby->by_address, guest->address);
    if (!guests) {
        guests = g_queue_new();
        g_hash_table_insert(lobby->by_address, g_strdup(guest->address), guests);
    }
    guest->link.data = guest;
    g_queue_push_tail_link(guests, &guest->link);
}

void lobby_leave(Lobby *lobby, Guest *guest)
{
    if (!guest->link.data)
        return;
    GQueue *guests = g_hash_table_lookup(lobby->by_address, guest->address);
    g_queue_unlink(guests, &guest->link);
    guest->link.data = NULL;
    if (!guests->length)
        g_hash_table_remove(lobby->by_address, guest->address);
    if (!--lobby->count)
        g_clear_pointer(&lobby->by_address, g_hash_table_unref);
}

static void keep_longest(void *address G_GNUC_UNUSED, void *guests, void *data)
{
    GQueue **longest = data;
    if (!*longest || g_queue_get_length(guests) > (*longest)->length)
        *longest = guests;
}

void lobby_make_room(Lobby *lobby, int64_t capacity)
{
    if (!lobby->count || lobby->count < capacity)
        return;
    GQueue *longest = NULL;
    g_hash_table_foreach(lobby->by_address, keep_longest, &longest);
    Guest *guest = g_queue_peek_head(longest);
    lobby_leave(lobby, guest);
    guest->evict(guest->owner);
}
