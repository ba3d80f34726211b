#include "warehouse/lease.h"

struct Leases {
    GQueue all;
};

struct Lease {
    Leases *leases;
    GList link;
    bool is_narrowed;
    GHashTable *tables; /* the locations that it has named */
    GHashTable *lost;
    GSList *waits; /* those that it holds up */
};

Leases *leases_new(void)
{
    return g_new0(Leases, 1);
}

void leases_free(Leases *leases)
{
    g_free(leases);
}

static GHashTable *locations_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Lease *leases_take(Leases *leases)
{
    Lease *lease = g_new(Lease, 1);
    *lease = (Lease){
        .leases = leases, .link.data = lease, .tables = locations_new(), .lost = locations_new()};
    g_queue_push_tail_link(&leases->all, &lease->link);
    return lease;
}

static bool holds_up(const Lease *lease, const LeaseWait *wait)
{
    if (!lease->is_narrowed && !wait->is_urgent)
        return true;
    GHashTableIter tables;
    g_hash_table_iter_init(&tables, wait->tables);
    for (void *location = NULL; g_hash_table_iter_next(&tables, &location, NULL);)
        if (g_hash_table_contains(lease->tables, location))
            return true;
    return false;
}

static void lose(void *location, void *value G_GNUC_UNUSED, void *lease)
{
    g_hash_table_add(((Lease *)lease)->lost, g_strdup(location));
}

bool leases_await(Leases *leases, LeaseWait *wait)
{
    for (GList *link = leases->all.head; link && g_hash_table_size(wait->tables);
         link = link->next) {
        Lease *lease = link->data;
        if (holds_up(lease, wait)) {
            lease->waits = g_slist_prepend(lease->waits, wait);
            wait->leases++;
        } else if (!lease->is_narrowed) {
            g_hash_table_foreach(wait->tables, lose, lease);
        }
    }
    return wait->leases > 0;
}

bool lease_name(Lease *lease, const GPtrArray *locations)
{
    bool has_all = true;
    for (guint i = 0; locations && i < locations->len; i++) {
        has_all &= !g_hash_table_contains(lease->lost, locations->pdata[i]);
        g_hash_table_add(lease->tables, g_strdup(locations->pdata[i]));
    }
    g_hash_table_remove_all(lease->lost);
    return has_all;
}

bool lease_is_narrowed(const Lease *lease)
{
    return lease->is_narrowed;
}

void lease_narrow(Lease *lease, const GPtrArray *locations)
{
    lease->is_narrowed = true;
    g_hash_table_remove_all(lease->tables);
    lease_name(lease, locations);

    g_autoptr(GSList) held = g_steal_pointer(&lease->waits);
    for (const GSList *link = held; link; link = link->next) {
        LeaseWait *wait = link->data;
        if (holds_up(lease, wait))
            lease->waits = g_slist_prepend(lease->waits, wait);
        else if (--wait->leases == 0)
            wait->on_free(wait->owner);
    }
}

void lease_release(Lease *lease)
{
    lease_narrow(lease, NULL);
    g_queue_unlink(&lease->leases->all, &lease->link);
    g_hash_table_unref(lease->tables);
    g_hash_table_unref(lease->lost);
    g_free(lease);
}
