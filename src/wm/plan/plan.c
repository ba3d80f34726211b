#include "wm/plan/plan.h"

#include <string.h>

#include "base/text.h"

/* Below this the engine cannot run even a small query within its part of the limit. */
#define MIN_MEMORY_LIMIT (32 * MIB)

const PoolLimitSpec pool_limit_specs[LIMIT_COUNT] = {
    [LIMIT_MEMORY] = {"MEMORY_LIMIT", UNIT_BYTES, MIN_MEMORY_LIMIT},
    [LIMIT_QUERY_MEMORY] = {"QUERY_MEMORY_LIMIT", UNIT_BYTES, MIN_MEMORY_LIMIT},
    [LIMIT_MAX_QUEUED] = {"MAX_QUEUED", UNIT_COUNT, 0},
    [LIMIT_QUEUE_TIMEOUT] = {"QUEUE_TIMEOUT", UNIT_TIME, 1},
    [LIMIT_USER_PARALLELISM] = {"USER_PARALLELISM", UNIT_COUNT, 1},
    [LIMIT_READ_RATE] = {"MAX_READ_RATE", UNIT_RATE, KIB},
    [LIMIT_WRITE_RATE] = {"MAX_WRITE_RATE", UNIT_RATE, KIB},
};
const char *const plan_status_names[PLAN_STATUS_COUNT] = {"DISABLED", "ENABLED", "ACTIVE"};
const char *const action_names[ACTION_COUNT] = {"KILL", "MOVE", "LOG"};
const char *const entity_names[ENTITY_COUNT] = {"USER", "APPLICATION", "GROUP"};

static void pool_free(void *data)
{
    Pool *pool = data;
    g_free(pool->path);
    g_free(pool->policy);
    g_free(pool);
}

static void trigger_free(void *data)
{
    Trigger *trigger = data;
    g_free(trigger->name);
    g_free(trigger->expression);
    g_clear_pointer(&trigger->condition, g_array_unref);
    g_free(trigger->destination);
    g_hash_table_unref(trigger->pools);
    g_free(trigger);
}

static void mapping_free(void *data)
{
    Mapping *mapping = data;
    g_free(mapping->name);
    g_free(mapping->pool);
    g_free(mapping);
}

Plan *plan_new(const char *name)
{
    Plan *plan = g_atomic_rc_box_new0(Plan);
    plan->name = g_strdup(name);
    plan->parallelism = UNSET;
    plan->pools = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, pool_free);
    plan->triggers = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, trigger_free);
    for (Entity entity = 0; entity < ENTITY_COUNT; entity++)
        plan->mappings[entity] = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, mapping_free);
    return plan;
}

static void plan_clear(void *data)
{
    Plan *plan = data;
    g_free(plan->name);
    g_free(plan->default_pool);
    g_hash_table_unref(plan->pools);
    g_hash_table_unref(plan->triggers);
    for (Entity entity = 0; entity < ENTITY_COUNT; entity++)
        g_hash_table_unref(plan->mappings[entity]);
}

Plan *plan_ref(Plan *plan)
{
    return plan ? g_atomic_rc_box_acquire(plan) : NULL;
}

void plan_unref(Plan *plan)
{
    if (plan)
        g_atomic_rc_box_release_full(plan, plan_clear);
}

Pool *plan_add_pool(Plan *plan, const char *path)
{
    Pool *pool = g_new0(Pool, 1);
    pool->path = g_strdup(path);
    pool->max_fraction = UNSET;
    for (PoolLimit limit = 0; limit < LIMIT_COUNT; limit++)
        pool->limits[limit] = UNSET;
    g_hash_table_replace(plan->pools, pool->path, pool);
    return pool;
}

Trigger *plan_add_trigger(Plan *plan, const char *name)
{
    Trigger *trigger = g_new0(Trigger, 1);
    trigger->name = g_strdup(name);
    trigger->pools = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_replace(plan->triggers, trigger->name, trigger);
    return trigger;
}

Mapping *plan_add_mapping(Plan *plan, Entity entity, const char *name)
{
    Mapping *mapping = g_new0(Mapping, 1);
    mapping->name = g_strdup(name);
    g_hash_table_replace(plan->mappings[entity], mapping->name, mapping);
    return mapping;
}

static void copy_pool(void *path, void *value, void *into)
{
    const Pool *pool = value;
    Pool *copy = plan_add_pool(into, path);
    char *own_path = copy->path;
    *copy = *pool;
    copy->path = own_path;
    copy->policy = g_strdup(pool->policy);
}

static void copy_attachment(void *path, void *value G_GNUC_UNUSED, void *into)
{
    g_hash_table_add(into, g_strdup(path));
}

static void copy_trigger(void *name, void *value, void *into)
{
    const Trigger *trigger = value;
    Trigger *copy = plan_add_trigger(into, name);
    trigger_define(copy, trigger->expression, trigger->condition, trigger->action,
                   trigger->destination);
    copy->on_unmanaged = trigger->on_unmanaged;
    copy->on_plan = trigger->on_plan;
    g_hash_table_foreach(trigger->pools, copy_attachment, copy->pools);
}

Plan *plan_copy(const Plan *plan, const char *name)
{
    Plan *copy = plan_new(name);
    copy->parallelism = plan->parallelism;
    copy->default_pool = g_strdup(plan->default_pool);
    g_hash_table_foreach(plan->pools, copy_pool, copy);
    g_hash_table_foreach(plan->triggers, copy_trigger, copy);
    for (Entity entity = 0; entity < ENTITY_COUNT; entity++) {
        GHashTableIter iter;
        const Mapping *mapping = NULL;
        g_hash_table_iter_init(&iter, plan->mappings[entity]);
        while (g_hash_table_iter_next(&iter, NULL, (void **)&mapping)) {
            Mapping *added = plan_add_mapping(copy, entity, mapping->name);
            added->pool = g_strdup(mapping->pool);
            added->order = mapping->order;
        }
    }
    return copy;
}

Pool *plan_pool(const Plan *plan, const char *path)
{
    return path ? g_hash_table_lookup(plan->pools, path) : NULL;
}

GPtrArray *plan_sorted(GHashTable *parts)
{
    GPtrArray *sorted = text_sorted_keys(parts);
    for (guint i = 0; i < sorted->len; i++)
        sorted->pdata[i] = g_hash_table_lookup(parts, sorted->pdata[i]);
    return sorted;
}

static gboolean points_to(void *name G_GNUC_UNUSED, void *mapping, void *path)
{
    return g_strcmp0(((Mapping *)mapping)->pool, path) == 0;
}

bool plan_maps_to(const Plan *plan, const char *path)
{
    for (Entity entity = 0; entity < ENTITY_COUNT; entity++)
        if (g_hash_table_find(plan->mappings[entity], points_to, (void *)path))
            return true;
    return false;
}

static gboolean is_below(void *path, void *pool G_GNUC_UNUSED, void *ancestor)
{
    return path_is_within(path, ancestor) && strcmp(path, ancestor) != 0;
}

bool plan_has_children_of(const Plan *plan, const char *path)
{
    return g_hash_table_find(plan->pools, is_below, (void *)path) != NULL;
}

PoolLimit plan_rate_limit(IoDirection direction)
{
    return direction == IO_READ ? LIMIT_READ_RATE : LIMIT_WRITE_RATE;
}

Policy policy_from_name(const char *name)
{
    if (!name || !g_ascii_strcasecmp(name, "fair") || !g_ascii_strcasecmp(name, "default"))
        return POLICY_FAIR;
    if (!g_ascii_strcasecmp(name, "fifo"))
        return POLICY_FIFO;
    return g_ascii_strcasecmp(name, "short_first") ? POLICY_INVALID : POLICY_SHORT_FIRST;
}

char *path_parent(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? g_strndup(path, (size_t)(dot - path)) : NULL;
}

bool path_is_within(const char *path, const char *ancestor)
{
    size_t length = strlen(ancestor);
    return strncmp(path, ancestor, length) == 0 && (!path[length] || path[length] == '.');
}

bool trigger_is_global(const Trigger *trigger)
{
    return !trigger->on_unmanaged && !trigger->on_plan && g_hash_table_size(trigger->pools) == 0;
}

void trigger_define(Trigger *trigger, const char *expression, Condition *condition, Action action,
                    const char *destination)
{
    plan_set_text(&trigger->expression, expression);
    plan_set_text(&trigger->destination, destination);
    g_clear_pointer(&trigger->condition, g_array_unref);
    trigger->condition = g_array_ref(condition);
    trigger->action = action;
}

char *trigger_action_text(const Trigger *trigger)
{
    if (trigger->action == ACTION_MOVE)
        return g_strconcat("MOVE TO ", trigger->destination, NULL);
    return g_strdup(action_names[trigger->action]);
}

void plan_set_text(char **field, const char *value)
{
    char *copy = g_strdup(value);
    g_free(*field);
    *field = copy;
}

const char *plan_path_without_name(const Plan *plan, const char *written)
{
    size_t length = strlen(plan->name);
    return path_is_within(written, plan->name) && written[length] ? written + length + 1 : NULL;
}
