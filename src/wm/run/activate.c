#include "wm/run/activate.h"

#include "wm/run/admit.h"
#include "wm/run/traffic.h"

static LivePool *add_pool(Scheduler *scheduler, const Pool *config, LivePool *parent)
{
    LivePool *pool = livepool_new(config, parent ? &parent->subtree : &scheduler->root);
    for (int engine = LOCAL_ENGINE + 1; engine < MAX_ENGINES; engine++) {
        Ration *ration = &scheduler->rations[engine];
        Account *subtree = &pool->subtree_accounts[engine];
        ration_open_account(ration, subtree, parent ? &parent->subtree_accounts[engine] : NULL,
                            &pool->subtree, config->path);
        ration_open_account(ration, &pool->own_accounts[engine], subtree, &pool->own, config->path);
    }
    pool->parent = parent;
    traffic_add_pool(scheduler, pool, parent);
    g_ptr_array_add(scheduler->pools, pool);
    return pool;
}

static void add_plan_pools(Scheduler *scheduler)
{
    /* A parent's path sorts before its children's. */
    g_autoptr(GPtrArray) configs = plan_sorted(scheduler->plan->pools);
    for (guint i = 0; i < configs->len; i++) {
        const Pool *config = configs->pdata[i];
        g_autofree char *parent_path = path_parent(config->path);
        LivePool *parent = parent_path ? admit_find_pool(scheduler, parent_path) : NULL;
        LivePool *pool = add_pool(scheduler, config, parent);
        pool->own_share = config->fraction * (parent ? parent->own_share : 1);
        if (parent)
            parent->own.fraction -= config->fraction;
        g_hash_table_insert(scheduler->pools_by_path, config->path, pool);
    }
    for (guint i = 0; i < scheduler->pools->len; i++) {
        LivePool *pool = scheduler->pools->pdata[i];
        if (pool->own.fraction < FRACTION_TOLERANCE)
            pool->own.fraction = 0;
        pool->own_share *= pool->own.fraction;
    }
}

static void build_pools(Scheduler *scheduler)
{
    scheduler->pools = g_ptr_array_new_with_free_func((GDestroyNotify)livepool_free);
    g_hash_table_remove_all(scheduler->pools_by_path);
    if (scheduler->plan)
        add_plan_pools(scheduler);
    scheduler->unmanaged = add_pool(scheduler, &scheduler->unmanaged_config, NULL);
}

/* A switch must not end a query, so a KILL that its waiting has already met passes it by. */
static void spare_from_met_kills(Query *query, int64_t now)
{
    query_update_times(query, now);
    for (guint i = 0; i < query->triggers->len; i++) {
        const Trigger *trigger = query->triggers->pdata[i];
        if (trigger->action == ACTION_KILL && query_meets(query, trigger))
            query_spend(query, trigger);
    }
}

static void carry_over(Scheduler *scheduler, Query *query, int64_t now)
{
    /* A pool request that the new plan would refuse is dropped, since a switch rejects nobody. */
    Route route;
    route_query(scheduler->plan, &query->identity, &route);
    /* A statement that has had its slot has started, and stays. */
    if (query->state == QUERY_QUEUED || (query_is_slotless(query) && !query->slots)) {
        query_set_rules(query, scheduler->rulebook, route);
        spare_from_met_kills(query, now);
    } else if (query->pool_path && admit_find_pool(scheduler, query->pool_path)) {
        route.pool = query->pool_path;
    }

    LivePool *pool = admit_find_pool(scheduler, route.pool);
    if (g_strcmp0(route.pool, query->pool_path) != 0)
        state_decide(scheduler, DECIDE_MOVED, query,
                     route.pool
                         ? g_strdup_printf("Moved to pool %s by a change of plan", route.pool)
                         : g_strdup("Unmanaged after a change of plan"));
    state_change(scheduler, query, query->state, pool, now);
}

static int by_arrival(const void *a, const void *b, void *data G_GNUC_UNUSED)
{
    return ((const Query *)a)->arrival < ((const Query *)b)->arrival ? -1 : 1;
}

/* Each query goes to the back of its roster as it is carried over. */
static void carry_over_all(Scheduler *scheduler, GQueue *roster, int64_t now)
{
    for (guint left = roster->length; left > 0; left--)
        carry_over(scheduler, roster->head->data, now);
}

/* These may change rosters, as the places among the leaves are dealt anew. */
static void carry_over_slotless(Scheduler *scheduler, int64_t now)
{
    g_autoptr(GPtrArray) queries = g_ptr_array_new();
    for (const GList *link = scheduler->working.head; link; link = link->next)
        g_ptr_array_add(queries, link->data);
    for (const GList *link = scheduler->resting.head; link; link = link->next)
        g_ptr_array_add(queries, link->data);
    for (guint i = 0; i < queries->len; i++)
        carry_over(scheduler, queries->pdata[i], now);
}

void activate_plan(Scheduler *scheduler, Plan *plan, int64_t now)
{
    /* Queries leave the old pools one by one, so those and their plan live until the end. */
    G_GNUC_UNUSED g_autoptr(Plan) old_plan = scheduler->plan;
    g_autoptr(GPtrArray) old_pools = scheduler->pools;
    claims_drop(&scheduler->claims);
    scheduler->plan = plan_ref(plan);
    rulebook_unref(scheduler->rulebook);
    scheduler->rulebook = rulebook_new(plan);
    build_pools(scheduler);

    g_queue_sort(&scheduler->queued, by_arrival, NULL);
    carry_over_all(scheduler, &scheduler->started, now);
    carry_over_slotless(scheduler, now);
    carry_over_all(scheduler, &scheduler->queued, now);
    for (guint i = 0; old_pools && i < old_pools->len; i++) {
        const LivePool *old = old_pools->pdata[i];
        LivePool *heir = old->config->path ? admit_find_pool(scheduler, old->config->path) : NULL;
        if (heir)
            traffic_inherit(heir, old);
    }
    for (int engine = LOCAL_ENGINE + 1; engine < MAX_ENGINES; engine++)
        ration_forget_idle(&scheduler->rations[engine]);
    /* This also takes the old pools, now empty, out of the contenders. */
    admit_waiting(scheduler, now);
}
