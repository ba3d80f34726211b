#include "warehouse/turn.h"

struct Turns {
    GHashTable *queues[TURN_KINDS]; /* table id -> GQueue, whose head has the turn */
};

struct Turn {
    GHashTable *queues;
    int64_t table_id;
    GList link;
    BackgroundStep on_turn;
    void *owner;
};

Turns *turns_new(void)
{
    Turns *turns = g_new(Turns, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(turns->queues); i++)
        turns->queues[i] = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    return turns;
}

void turns_free(Turns *turns)
{
    for (size_t i = 0; i < G_N_ELEMENTS(turns->queues); i++)
        g_hash_table_unref(turns->queues[i]);
    g_free(turns);
}

Turn *turns_join(Turns *turns, TurnKind kind, int64_t table_id, BackgroundStep on_turn, void *owner)
{
    Turn *turn = g_new(Turn, 1);
    *turn = (Turn){turns->queues[kind], table_id, {.data = turn}, on_turn, owner};
    GQueue *queue = g_hash_table_lookup(turn->queues, &table_id);
    if (!queue) {
        queue = g_new0(GQueue, 1);
        g_hash_table_insert(turn->queues, g_memdup2(&table_id, sizeof table_id), queue);
    }
    g_queue_push_tail_link(queue, &turn->link);
    return turn;
}

bool turn_has_come(const Turn *turn)
{
    return !turn->link.prev;
}

void turn_end(Turn *turn)
{
    GQueue *queue = g_hash_table_lookup(turn->queues, &turn->table_id);
    const Turn *next = turn_has_come(turn) && turn->link.next ? turn->link.next->data : NULL;
    g_queue_unlink(queue, &turn->link);
    if (g_queue_is_empty(queue))
        g_hash_table_remove(turn->queues, &turn->table_id);
    g_free(turn);
    if (next)
        next->on_turn(next->owner);
}
