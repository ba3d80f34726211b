#include "server/core/tombstones.h"

#define MAX_TOMBSTONES 50000

typedef struct {
    Handle handle;
    GRefString *reason;
} Tombstone;

/* They lie in one block. Scattered among what a kill frees, each would keep a page in memory. */
struct Tombstones {
    GHashTable *by_handle;
    guint next; /* the oldest, once the ring is full */
    Tombstone ring[MAX_TOMBSTONES];
};

Tombstones *tombstones_new(void)
{
    Tombstones *tombstones = g_new0(Tombstones, 1);
    tombstones->by_handle = handle_table_new();
    return tombstones;
}

void tombstones_free(Tombstones *tombstones)
{
    g_hash_table_unref(tombstones->by_handle);
    for (guint i = 0; i < MAX_TOMBSTONES && tombstones->ring[i].reason; i++)
        g_ref_string_release(tombstones->ring[i].reason);
    g_free(tombstones);
}

void tombstones_add(Tombstones *tombstones, const Handle *handle, const char *reason)
{
    Tombstone *tombstone = &tombstones->ring[tombstones->next];
    tombstones->next = (tombstones->next + 1) % MAX_TOMBSTONES;
    if (tombstone->reason) {
        g_hash_table_remove(tombstones->by_handle, &tombstone->handle);
        g_ref_string_release(tombstone->reason);
    }
    *tombstone = (Tombstone){*handle, g_ref_string_new_intern(reason)};
    g_hash_table_insert(tombstones->by_handle, &tombstone->handle, tombstone);
}

const char *tombstones_find(const Tombstones *tombstones, const Handle *handle)
{
    const Tombstone *tombstone = g_hash_table_lookup(tombstones->by_handle, handle);
    return tombstone ? tombstone->reason : NULL;
}
