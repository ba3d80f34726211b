#include "store/clerk.h"

struct Clerk {
    Background *thread;
    Lane *lane;
    Readers *readers;
    Store *store;
    GHashTable *plans; /* NULL until they are read again */
};

static void hurry(void *readers)
{
    readers_hurry(readers);
}

Clerk *clerk_new(struct event_base *loop, const char *state_dir, GError **error)
{
    g_autoptr(Store) store = store_open(state_dir, error);
    g_autoptr(GHashTable) plans = store ? store_load_plans(store, error) : NULL;
    if (!plans)
        return NULL;
    Clerk *clerk = g_new(Clerk, 1);
    Background *thread = background_new(loop, 1);
    *clerk = (Clerk){thread, lane_onto(thread), readers_new(state_dir), g_steal_pointer(&store),
                     g_steal_pointer(&plans)};
    store_bound_log(clerk->store, hurry, clerk->readers);
    return clerk;
}

void clerk_settle(Clerk *clerk)
{
    lane_settle(clerk->lane);
}

void clerk_free(Clerk *clerk)
{
    lane_free(clerk->lane);
    background_free(clerk->thread);
    clerk_forget_plans(clerk);
    readers_free(clerk->readers);
    store_close(clerk->store);
    g_free(clerk);
}

void clerk_run(Clerk *clerk, BackgroundStep work, BackgroundStep done, void *job)
{
    lane_hurry(clerk->lane);
    background_run(clerk->thread, work, done, job);
}

Lane *clerk_lane(const Clerk *clerk)
{
    return clerk->lane;
}

bool clerk_read(const Clerk *clerk, StoreWork work, void *data, GError **error)
{
    return readers_read(clerk->readers, work, data, error);
}

Store *clerk_store(const Clerk *clerk)
{
    return clerk->store;
}

GHashTable *clerk_plans(Clerk *clerk, GError **error)
{
    if (!clerk->plans)
        clerk->plans = store_load_plans(clerk->store, error);
    return clerk->plans;
}

void clerk_forget_plans(Clerk *clerk)
{
    g_clear_pointer(&clerk->plans, g_hash_table_unref);
}

Plan *clerk_copy_active_plan(const Clerk *clerk)
{
    const Plan *active = plans_active(clerk->plans);
    return active ? plan_copy(active, active->name) : NULL;
}
