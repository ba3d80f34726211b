#include "server/core/tombstones.h"

#define MAX_TOMBSTONES 50000

typedef struct {
    Handle handle;
    GRefString *reason;
} Tombstone;

struct Tombstones {
    GHashTable *by_handle;
    GQueue by_age;
};

static void tombstone_free(void *data)
{
    Tombstone *tombstone = data;
    g_ref_string_release(tombstone->reason);
    g_free(tombstone);
}

Tombstones *tombstones_new(void)
{
    Tombstones *tombstones = g_new(Tombstones, 1);
    *tombstones = (Tombstones){handle_table_new(), G_QUEUE_INIT};
    return tombstones;
}

void tombstones_free(Tombstones *tombstones)
{
    g_hash_table_unref(tombstones->by_handle);
    g_queue_clear_full(&tombstones->by_age, tombstone_free);
    g_free(tombstones);
}

void tombstones_add(Tombstones *tombstones, const Handle *handle, const char *reason)
{
    if (tombstones->by_age.length == MAX_TOMBSTONES) {
        Tombstone *oldest = g_queue_pop_head(&tombstones->by_age);
        g_hash_table_remove(tombstones->by_handle, &oldest->handle);
        tombstone_free(oldest);
    }
    Tombstone *tombstone = g_new(Tombstone, 1);
    *tombstone = (Tombstone){*handle, g_ref_string_new_intern(reason)};
    g_hash_table_insert(tombstones->by_handle, &tombstone->handle, tombstone);
    g_queue_push_tail(&tombstones->by_age, tombstone);
}

const char *tombstones_find(const Tombstones *tombstones, const Handle *handle)
{
    const Tombstone *tombstone = g_hash_table_lookup(tombstones->by_handle, handle);
    return tombstone ? tombstone->reason : NULL;
}
