#include "warehouse/lease.h"

struct Leases {
    GQueue all;
};

struct Lease {
    Leases *leases;
    GList link;
    GHashTable *tables; /* locations; NULL while it may read any */
    GSList *waits;      /* those that it holds up */
};

Leases *leases_new(void)
{
    return g_new0(Leases, 1);
}

void leases_free(Leases *leases)
{
    g_free(leases);
}

Lease *leases_take(Leases *leases)
{
    Lease *lease = g_new(Lease, 1);
    *lease = (Lease){.leases = leases, .link.data = lease};
    g_queue_push_tail_link(&leases->all, &lease->link);
    return lease;
}

static bool holds_up(const Lease *lease, const LeaseWait *wait)
{
    GHashTableIter tables;
    g_hash_table_iter_init(&tables, wait->tables);
    for (void *location = NULL; g_hash_table_iter_next(&tables, &location, NULL);)
        if (!lease->tables || g_hash_table_contains(lease->tables, location))
            return true;
    return false;
}

Held leases_await(Leases *leases, LeaseWait *wait)
{
    Held held = HELD_BY_NONE;
    for (GList *link = leases->all.head; link && g_hash_table_size(wait->tables);
         link = link->next) {
        Lease *lease = link->data;
        if (!holds_up(lease, wait))
            continue;
        lease->waits = g_slist_prepend(lease->waits, wait);
        wait->leases++;
        if (held != HELD_BY_READER)
            held = lease->tables ? HELD_BY_READER : HELD_PERHAPS;
    }
    return held;
}

void lease_narrow(Lease *lease, const GPtrArray *locations)
{
    g_clear_pointer(&lease->tables, g_hash_table_unref);
    lease->tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; locations && i < locations->len; i++)
        g_hash_table_add(lease->tables, g_strdup(locations->pdata[i]));

    g_autoptr(GSList) held = g_steal_pointer(&lease->waits);
    for (const GSList *link = held; link; link = link->next) {
        LeaseWait *wait = link->data;
        if (holds_up(lease, wait)) {
            lease->waits = g_slist_prepend(lease->waits, wait);
            wait->on_reader(wait->owner);
        } else if (--wait->leases == 0) {
            wait->on_free(wait->owner);
        }
    }
}

void lease_release(Lease *lease)
{
    lease_narrow(lease, NULL);
    g_queue_unlink(&lease->leases->all, &lease->link);
    g_hash_table_unref(lease->tables);
    g_free(lease);
}
