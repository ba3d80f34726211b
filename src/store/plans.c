#include "store/plans.h"

#include "base/text.h"

G_STATIC_ASSERT(UNSET == -1 && LIMIT_COUNT == 7);

static int index_of(const char *const *names, int count, const char *name)
{
    for (int i = 0; i < count; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return -1;
}

/* Each loader takes a row whose first column is the plan's name, and says whether it was sound. */
static bool load_pool(Plan *plan, Rows *row)
{
    Pool *pool = plan_add_pool(plan, store_text(row, 1));
    pool->fraction = store_double(row, 2);
    pool->parallelism = store_integer(row, 3);
    pool->policy = g_strdup(store_text(row, 4));
    pool->automatic = store_integer(row, 5);
    pool->max_fraction = store_double(row, 6);
    for (int limit = 0; limit < LIMIT_COUNT; limit++)
        pool->limits[limit] = store_integer(row, 7 + limit);
    g_autofree char *parent = path_parent(pool->path);
    return !parent || plan_pool(plan, parent);
}

static bool load_trigger(Plan *plan, Rows *row)
{
    g_autoptr(GArray) condition = condition_decode(store_text(row, 3));
    int action = index_of(action_names, ACTION_COUNT, store_text(row, 4));
    if (!condition || action < 0 || (action == ACTION_MOVE) != (store_text(row, 5) != NULL))
        return false;
    Trigger *trigger = plan_add_trigger(plan, store_text(row, 1));
    trigger_define(trigger, store_text(row, 2), condition, (Action)action, store_text(row, 5));
    trigger->on_unmanaged = store_integer(row, 6);
    trigger->on_plan = store_integer(row, 7);
    return true;
}

static bool load_attachment(Plan *plan, Rows *row)
{
    Trigger *trigger = g_hash_table_lookup(plan->triggers, store_text(row, 1));
    return trigger && plan_pool(plan, store_text(row, 2)) &&
           g_hash_table_add(trigger->pools, g_strdup(store_text(row, 2)));
}

static bool load_mapping(Plan *plan, Rows *row)
{
    int entity = index_of(entity_names, ENTITY_COUNT, store_text(row, 1));
    if (entity < 0)
        return false;
    Mapping *mapping = plan_add_mapping(plan, (Entity)entity, store_text(row, 2));
    mapping->pool = g_strdup(store_text(row, 3));
    mapping->order = store_integer(row, 4);
    return !mapping->pool || plan_pool(plan, mapping->pool);
}

static bool load_header(Plan *plan, Rows *row)
{
    int status = index_of(plan_status_names, PLAN_STATUS_COUNT, store_text(row, 1));
    plan->status = (PlanStatus)MAX(status, 0);
    plan->parallelism = store_integer(row, 2);
    plan->default_pool = g_strdup(store_text(row, 3));
    return status >= 0 && (!plan->default_pool || plan_pool(plan, plan->default_pool));
}

static const struct {
    const char *table;
    const char *sql;
    bool (*load)(Plan *plan, Rows *row);
} parts[] = {
    {"pools",
     "SELECT plan, path, fraction, parallelism, policy, automatic, max_fraction, memory_bytes, "
     "query_memory_bytes, max_queued, queue_timeout_ms, user_parallelism, max_read_rate, "
     "max_write_rate FROM pools ORDER BY 1, 2",
     load_pool},
    {"plans", "SELECT name, status, parallelism, default_pool FROM plans", load_header},
    {"triggers",
     "SELECT plan, name, expression, condition, action, destination, on_unmanaged, on_plan "
     "FROM triggers",
     load_trigger},
    {"trigger_pools", "SELECT plan, trigger_name, pool FROM trigger_pools", load_attachment},
    {"mappings", "SELECT plan, entity, name, pool, ordering FROM mappings", load_mapping},
};

GHashTable *store_read_plans(Store *store)
{
    g_autoptr(GHashTable) plans = plans_new();
    Rows *rows = store_query(store, "SELECT name FROM plans", "");
    while (store_next(store, rows))
        plans_add(plans, plan_new(store_text(rows, 0)));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        rows = store_query(store, parts[i].sql, "");
        while (store_next(store, rows)) {
            Plan *plan = g_hash_table_lookup(plans, store_text(rows, 0));
            if (!plan || !parts[i].load(plan, rows))
                store_reject_row(store, parts[i].table);
        }
    }
    return store_has_failed(store) ? NULL : g_steal_pointer(&plans);
}

GHashTable *store_load_plans(Store *store, GError **error)
{
    store_begin(store);
    g_autoptr(GHashTable) plans = store_read_plans(store);
    return store_end(store, error) ? g_steal_pointer(&plans) : NULL;
}

static void save_header(Store *store, const Plan *plan)
{
    store_run(store,
              "INSERT INTO plans VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE "
              "SET status = ?2, parallelism = ?3, default_pool = ?4",
              "ttIt", plan->name, plan_status_names[plan->status], plan->parallelism,
              plan->default_pool);
}

static void save_pool(Store *store, const Plan *plan, const char *path)
{
    store_run(store, "DELETE FROM pools WHERE plan = ? AND path = ?", "tt", plan->name, path);
    const Pool *pool = plan_pool(plan, path);
    if (pool)
        store_run(store, "INSERT INTO pools VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                  "ttditbDIIIIIII", plan->name, path, pool->fraction, pool->parallelism,
                  pool->policy, pool->automatic, pool->max_fraction, pool->limits[LIMIT_MEMORY],
                  pool->limits[LIMIT_QUERY_MEMORY], pool->limits[LIMIT_MAX_QUEUED],
                  pool->limits[LIMIT_QUEUE_TIMEOUT], pool->limits[LIMIT_USER_PARALLELISM],
                  pool->limits[LIMIT_READ_RATE], pool->limits[LIMIT_WRITE_RATE]);
}

static void save_trigger(Store *store, const Plan *plan, const char *name)
{
    store_run(store, "DELETE FROM triggers WHERE plan = ? AND name = ?", "tt", plan->name, name);
    const Trigger *trigger = g_hash_table_lookup(plan->triggers, name);
    if (!trigger)
        return;
    g_autofree char *condition = condition_encode(trigger->condition);
    store_run(store, "INSERT INTO triggers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", "ttttttbb", plan->name,
              name, trigger->expression, condition, action_names[trigger->action],
              trigger->destination, trigger->on_unmanaged, trigger->on_plan);
    g_autoptr(GPtrArray) paths = text_sorted_keys(trigger->pools);
    for (guint i = 0; i < paths->len; i++)
        store_run(store, "INSERT INTO trigger_pools VALUES (?, ?, ?)", "ttt", plan->name, name,
                  paths->pdata[i]);
}

static void save_mapping(Store *store, const Plan *plan, Entity entity, const char *name)
{
    const Mapping *mapping = g_hash_table_lookup(plan->mappings[entity], name);
    if (mapping)
        store_run(store, "INSERT OR REPLACE INTO mappings VALUES (?, ?, ?, ?, ?)", "tttti",
                  plan->name, entity_names[entity], name, mapping->pool, mapping->order);
    else
        store_run(store, "DELETE FROM mappings WHERE plan = ? AND entity = ? AND name = ?", "ttt",
                  plan->name, entity_names[entity], name);
}

static void save_whole_plan(Store *store, const Plan *plan)
{
    save_header(store, plan);
    g_autoptr(GPtrArray) pools = text_sorted_keys(plan->pools);
    for (guint i = 0; i < pools->len; i++)
        save_pool(store, plan, pools->pdata[i]);
    g_autoptr(GPtrArray) triggers = text_sorted_keys(plan->triggers);
    for (guint i = 0; i < triggers->len; i++)
        save_trigger(store, plan, triggers->pdata[i]);
    for (Entity entity = 0; entity < ENTITY_COUNT; entity++) {
        g_autoptr(GPtrArray) names = text_sorted_keys(plan->mappings[entity]);
        for (guint i = 0; i < names->len; i++)
            save_mapping(store, plan, entity, names->pdata[i]);
    }
}

static void save_part(Store *store, const Plan *plan, const Change *change)
{
    if (change->kind == CHANGE_PLAN)
        save_header(store, plan);
    else if (change->kind == CHANGE_POOL)
        save_pool(store, plan, change->name);
    else if (change->kind == CHANGE_TRIGGER)
        save_trigger(store, plan, change->name);
    else
        save_mapping(store, plan, change->entity, change->name);
}

void store_write_edit(Store *store, const Edit *edit)
{
    g_autoptr(GHashTable) rewritten = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < edit->changes->len; i++) {
        const Change *change = &g_array_index(edit->changes, Change, i);
        const Plan *plan = g_hash_table_lookup(edit->plans, change->plan);
        if (change->kind == CHANGE_WHOLE_PLAN && g_hash_table_add(rewritten, change->plan)) {
            store_run(store, "DELETE FROM plans WHERE name = ?", "t", change->plan);
            if (plan)
                save_whole_plan(store, plan);
        } else if (plan && !g_hash_table_contains(rewritten, change->plan)) {
            save_part(store, plan, change);
        }
    }
}
