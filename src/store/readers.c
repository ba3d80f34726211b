#include "store/readers.h"

#include "base/pace.h"

#define MAX_IDLE 8

struct Readers {
    char *state_dir;
    GMutex lock;
    GQueue idle;  /* of Store */
    GQueue paces; /* of the reads under way */
};

Readers *readers_new(const char *state_dir)
{
    Readers *readers = g_new0(Readers, 1);
    readers->state_dir = g_strdup(state_dir);
    g_mutex_init(&readers->lock);
    return readers;
}

void readers_free(Readers *readers)
{
    g_queue_clear_full(&readers->idle, (GDestroyNotify)store_close);
    g_mutex_clear(&readers->lock);
    g_free(readers->state_dir);
    g_free(readers);
}

/* NULL if no connection is idle. */
static Store *enter(Readers *readers, GList *read)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&readers->lock);
    g_queue_push_tail_link(&readers->paces, read);
    return g_queue_pop_head(&readers->idle);
}

/* Takes over the connection if it is worth keeping. */
static void leave(Readers *readers, GList *read, Store **store)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&readers->lock);
    g_queue_unlink(&readers->paces, read);
    if (*store && readers->idle.length < MAX_IDLE)
        g_queue_push_head(&readers->idle, g_steal_pointer(store));
}

bool readers_read(Readers *readers, StoreWork work, void *data, GError **error)
{
    GList read = {.data = pace_current()};
    g_autoptr(Store) store = enter(readers, &read);
    if (!store)
        store = store_open_reader(readers->state_dir, error);
    g_autoptr(GError) refusal = NULL;
    bool done = false;
    if (store) {
        store_begin(store);
        done = work(data, store, &refusal);
        if (!store_end(store, error))
            done = false;
        else if (refusal)
            g_propagate_error(error, g_steal_pointer(&refusal));
    }
    leave(readers, &read, &store);
    return done;
}

void readers_hurry(Readers *readers)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&readers->lock);
    for (GList *read = readers->paces.head; read; read = read->next)
        pace_hurry(read->data);
}
