#include "warehouse/turn.h"

#include <inttypes.h>

struct Turns {
    GHashTable *queues[TURN_KINDS]; /* table id and group -> GQueue, whose head has the turn */
};

struct Turn {
    GHashTable *queues;
    char *key;
    GList link;
    BackgroundStep on_turn;
    void *owner;
};

Turns *turns_new(void)
{
    Turns *turns = g_new(Turns, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(turns->queues); i++)
        turns->queues[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return turns;
}

void turns_free(Turns *turns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(turns->queues); i++)
        g_hash_table_unref(turns->queues[i]);
    g_free(turns);
}

Turn *turns_join(Turns *turns, TurnKind kind, int64_t table_id, const char *group,
                 BackgroundStep on_turn, void *owner)
{
    Turn *turn = g_new(Turn, 1);
    char *key = g_strdup_printf("%" PRId64 " %s", table_id, group ? group : "");
    *turn = (Turn){turns->queues[kind], key, {.data = turn}, on_turn, owner};
    GQueue *queue = g_hash_table_lookup(turn->queues, key);
    if (!queue) {
        queue = g_new0(GQueue, 1);
        g_hash_table_insert(turn->queues, g_strdup(key), queue);
    }
    g_queue_push_tail_link(queue, &turn->link);
    return turn;
}

bool turn_has_come(const Turn *turn)
{
    return !turn->link.prev;
}

void *turn_holder(const Turn *turn)
{
    const GQueue *queue = g_hash_table_lookup(turn->queues, turn->key);
    return ((const Turn *)queue->head->data)->owner;
}

bool turn_keeps_waiting(const Turn *turn, bool (*matches)(const void *waiter, const void *owner))
{
    for (const GList *link = turn->link.next; link; link = link->next)
        if (matches(((const Turn *)link->data)->owner, turn->owner))
            return true;
    return false;
}

void turn_end(Turn *turn)
{
    GQueue *queue = g_hash_table_lookup(turn->queues, turn->key);
    const Turn *next = turn_has_come(turn) && turn->link.next ? turn->link.next->data : NULL;
    g_queue_unlink(queue, &turn->link);
    if (g_queue_is_empty(queue))
        g_hash_table_remove(turn->queues, turn->key);
    g_free(turn->key);
    g_free(turn);
    if (next)
        next->on_turn(next->owner);
}
