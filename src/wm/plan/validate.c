#include "wm/plan/validate.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

#define ONE_MEANS_ALL " (ALLOC_FRACTION=1 means 100%; write 0.01 for 1%)"
#define TOP_LEVEL ""

typedef struct {
    double sum;
    int count;
    bool one_says_1;
} Siblings;

static void report(GPtrArray *messages, const char *format, ...) G_GNUC_PRINTF(2, 3);

static void report(GPtrArray *messages, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_ptr_array_add(messages, g_strdup_vprintf(format, args));
    va_end(args);
}

/* Sums of decimal fractions pick up binary noise: 1 - 0.7 should read 0.3. */
static double tidy(double fraction)
{
    return round(fraction * 1e9) / 1e9;
}

static gboolean refers_to(void *name G_GNUC_UNUSED, void *value, void *path)
{
    const Trigger *trigger = value;
    return g_hash_table_contains(trigger->pools, path) || !g_strcmp0(trigger->destination, path);
}

static bool is_untouched(const Plan *plan, const Pool *pool)
{
    return pool && pool->automatic && !plan_maps_to(plan, pool->path) &&
           !plan_has_children_of(plan, pool->path) &&
           !g_hash_table_find(plan->triggers, refers_to, pool->path);
}

static void find_yield(const Plan *plan, const GPtrArray *pools, Validation *result)
{
    const Pool *automatic = plan_pool(plan, AUTOMATIC_POOL);
    if (!is_untouched(plan, automatic))
        return;
    double claimed = 0;
    int64_t slots_taken = 0;
    for (guint i = 0; i < pools->len; i++) {
        const Pool *pool = pools->pdata[i];
        if (pool == automatic)
            continue;
        slots_taken += pool->parallelism;
        if (!strchr(pool->path, '.'))
            claimed += pool->fraction;
    }
    result->yields = claimed > 0;
    result->yielded_fraction = MAX(tidy(1 - claimed), 0);
    result->yielded_parallelism = automatic->parallelism;
    if (plan->parallelism != UNSET)
        result->yielded_parallelism =
            CLAMP(plan->parallelism - slots_taken, 0, automatic->parallelism);
}

static bool drops_automatic_pool(const Validation *result)
{
    return result->yields && result->yielded_parallelism == 0;
}

/* The pools as they would stand after the yield. The copies borrow their strings. */
static GArray *effective_pools(const GPtrArray *pools, const Validation *result)
{
    GArray *effective = g_array_sized_new(FALSE, FALSE, sizeof(Pool), pools->len);
    for (guint i = 0; i < pools->len; i++) {
        Pool pool = *(const Pool *)pools->pdata[i];
        if (result->yields && pool.automatic) {
            if (drops_automatic_pool(result))
                continue;
            pool.fraction = result->yielded_fraction;
            pool.parallelism = result->yielded_parallelism;
        }
        g_array_append_val(effective, pool);
    }
    return effective;
}

static void check_siblings(const Plan *plan, const char *parent, const Siblings *siblings,
                           Validation *result)
{
    g_autofree char *sum = text_from_double(tidy(siblings->sum));
    const char *hint = siblings->one_says_1 && siblings->count > 1 ? ONE_MEANS_ALL : "";
    const Pool *automatic = plan_pool(plan, AUTOMATIC_POOL);
    if (*parent) {
        if (siblings->sum > 1 + FRACTION_TOLERANCE)
            report(result->errors,
                   "Sum of children pools' alloc fraction should be at most 1.0 got: %s for "
                   "pool: %s%s",
                   sum, parent, hint);
    } else if (fabs(siblings->sum - 1) > FRACTION_TOLERANCE) {
        if (automatic && automatic->automatic && !result->yields)
            hint = " (the automatic pool default is referred to, so it keeps its 1.0; set its "
                   "ALLOC_FRACTION)";
        else if (drops_automatic_pool(result) && siblings->sum < 1)
            hint = " (no parallelism is left for the automatic pool default to take the rest)";
        report(result->errors, "Sum of root children pools' alloc fraction should be 1.0 got: %s%s",
               sum, hint);
    }
}

static void check_fractions(const Plan *plan, const GArray *pools, Validation *result)
{
    g_autoptr(GHashTable) families = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < pools->len; i++) {
        const Pool *pool = &g_array_index(pools, Pool, i);
        g_autofree char *parent = path_parent(pool->path);
        const char *family = parent ? parent : TOP_LEVEL;
        Siblings *siblings = g_hash_table_lookup(families, family);
        if (!siblings) {
            siblings = g_new0(Siblings, 1);
            g_hash_table_insert(families, g_strdup(family), siblings);
        }
        siblings->sum += pool->fraction;
        siblings->count++;
        siblings->one_says_1 |= pool->fraction == 1;
    }
    g_autoptr(GPtrArray) parents = text_sorted_keys(families);
    for (guint i = 0; i < parents->len; i++)
        check_siblings(plan, parents->pdata[i], g_hash_table_lookup(families, parents->pdata[i]),
                       result);
}

static void check_pool(const Pool *pool, Validation *result)
{
    if (pool->parallelism < 1)
        report(result->errors, "Invalid query parallelism for pool: %s", pool->path);
    if (pool->limits[LIMIT_MEMORY] != UNSET &&
        pool->limits[LIMIT_QUERY_MEMORY] > pool->limits[LIMIT_MEMORY])
        report(result->errors, "QUERY_MEMORY_LIMIT exceeds MEMORY_LIMIT for pool: %s", pool->path);
}

static void check_pools(const Plan *plan, const GArray *pools, int64_t max_executors,
                        Validation *result)
{
    int64_t total = 0;
    for (guint i = 0; i < pools->len; i++) {
        check_pool(&g_array_index(pools, Pool, i), result);
        total += g_array_index(pools, Pool, i).parallelism;
    }
    if (plan->parallelism != UNSET && total != plan->parallelism)
        report(total > plan->parallelism ? result->errors : result->warnings,
               "Sum of all pools' query parallelism: %" PRId64
               " %s resource plan query parallelism: %" PRId64,
               total, total > plan->parallelism ? "exceeds" : "is less than", plan->parallelism);
    if (total > max_executors)
        report(result->errors,
               "Sum of all pools' query parallelism: %" PRId64
               " exceeds the server's max_executors setting: %" PRId64,
               total, max_executors);
}

/* A pool's MEMORY_LIMIT leaves out its children's, so the limits of all levels add up. */
static void check_guarantees(const GArray *pools, int64_t memory_limit, Validation *result)
{
    double total = 0;
    for (guint i = 0; i < pools->len; i++)
        total += (double)MAX(g_array_index(pools, Pool, i).limits[LIMIT_MEMORY], 0);
    if (total > (double)memory_limit)
        report(result->warnings,
               "Sum of all pools' MEMORY_LIMIT: %.0fMB exceeds the server's memory_limit: %" PRId64
               "MB, so a query may be killed inside its pool's limit",
               ceil(total / MIB), memory_limit / MIB);
}

static void warn_of_rates(const Pool *pool, Validation *result)
{
    for (IoDirection direction = 0; direction < IO_DIRECTIONS; direction++)
        if (pool->limits[plan_rate_limit(direction)] != UNSET)
            report(result->warnings, "The %s of pool %s does not hold for its queries on Trino",
                   pool_limit_specs[plan_rate_limit(direction)].name, pool->path);
}

static void check_trigger(const Plan *plan, const Trigger *trigger, bool has_default_pool,
                          Validation *result)
{
    bool sees_pools = trigger->on_plan || g_hash_table_size(trigger->pools);
    if (trigger->action == ACTION_MOVE && sees_pools && !plan_pool(plan, trigger->destination))
        report(result->errors, "Trigger %s moves queries to pool %s, which does not exist",
               trigger->name, trigger->destination);
    if (trigger->action == ACTION_MOVE && trigger->on_unmanaged && !trigger->on_plan)
        report(result->warnings, "Trigger %s is added to UNMANAGED, where a MOVE has no effect",
               trigger->name);
    if (trigger->action == ACTION_KILL && trigger_is_global(trigger) && !has_default_pool)
        report(result->warnings,
               "Trigger %s is attached to nothing, so it kills queries that no mapping covers",
               trigger->name);
    const Counter *unreported = condition_unreported_counter(trigger->condition);
    if (unreported)
        report(result->warnings,
               "Trigger %s uses the counter %s, which no configured engine reports", trigger->name,
               unreported->name);
    const Counter *remote = condition_remote_counter(trigger->condition);
    if (remote)
        report(result->warnings, "Trigger %s uses the counter %s, which only a cluster reports",
               trigger->name, remote->name);
}

Validation *validate_plan(const Plan *plan, PlanHost host)
{
    Validation *result = g_new0(Validation, 1);
    result->errors = g_ptr_array_new_with_free_func(g_free);
    result->warnings = g_ptr_array_new_with_free_func(g_free);

    g_autoptr(GPtrArray) declared = plan_sorted(plan->pools);
    find_yield(plan, declared, result);
    bool loses_default =
        drops_automatic_pool(result) && g_strcmp0(plan->default_pool, AUTOMATIC_POOL) == 0;
    if (drops_automatic_pool(result))
        report(result->warnings,
               "No parallelism is left for the automatic pool default, so ENABLE drops it%s",
               loses_default ? " and unmapped queries run unmanaged" : "");

    g_autoptr(GArray) pools = effective_pools(declared, result);
    check_pools(plan, pools, host.max_executors, result);
    check_guarantees(pools, host.memory_limit, result);
    for (guint i = 0; host.has_cluster && i < pools->len; i++)
        warn_of_rates(&g_array_index(pools, Pool, i), result);
    check_fractions(plan, pools, result);
    g_autoptr(GPtrArray) triggers = plan_sorted(plan->triggers);
    for (guint i = 0; i < triggers->len; i++)
        check_trigger(plan, triggers->pdata[i], plan->default_pool && !loses_default, result);
    return result;
}

void validation_free(Validation *validation)
{
    g_ptr_array_unref(validation->errors);
    g_ptr_array_unref(validation->warnings);
    g_free(validation);
}
