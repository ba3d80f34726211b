#include "wm/run/shortage.h"

#include <inttypes.h>

/* The lowest is killed first. */
typedef enum {
    SHELTER_NONE,
    SHELTER_OWN_LIMIT, /* it is inside a limit of its own, or one that a parent pool has to spare */
    SHELTER_POOL_LIMIT, /* its pool is inside its MEMORY_LIMIT */
} Shelter;

typedef struct {
    const char *setting;
    int64_t (*amount)(const Query *query);
    Shelter (*shelter)(const Scheduler *scheduler, const Query *query);
} Resource;

static int64_t memory_of(const Query *query)
{
    return query_is_local(query) ? query->memory_in_use : 0;
}

static int64_t spill_of(const Query *query)
{
    return query_is_local(query) ? query->metrics[METRIC_SPILLED_BYTES] : 0;
}

static int64_t limit_of(const LivePool *pool)
{
    return pool->config->limits[LIMIT_MEMORY];
}

/* The nearest pool with a MEMORY_LIMIT, from this one up, or NULL. */
static const LivePool *guarantor_of(const LivePool *pool)
{
    while (pool && limit_of(pool) == UNSET)
        pool = pool->parent;
    return pool;
}

/* A moved query or a change of plan can take a pool past its limit, so it is use that counts. */
static Shelter shelter_for_memory(const Scheduler *scheduler, const Query *query)
{
    const LivePool *guarantor = guarantor_of(query->pool);
    int64_t own_use = 0;
    int64_t family_use = 0;
    for (const GList *link = scheduler->started.head; guarantor && link; link = link->next) {
        const Query *other = link->data;
        own_use += other->pool == guarantor ? memory_of(other) : 0;
        family_use += guarantor_of(other->pool) == guarantor ? memory_of(other) : 0;
    }
    if (guarantor && guarantor == query->pool && own_use <= limit_of(guarantor))
        return SHELTER_POOL_LIMIT;
    return query->memory_limit != UNSET || (guarantor && family_use <= limit_of(guarantor))
               ? SHELTER_OWN_LIMIT
               : SHELTER_NONE;
}

/* No pool has a limit on it to be inside. */
static Shelter shelter_for_spill(const Scheduler *scheduler G_GNUC_UNUSED,
                                 const Query *query G_GNUC_UNUSED)
{
    return SHELTER_NONE;
}

static int64_t total_of(const Scheduler *scheduler, const Resource *resource)
{
    int64_t total = 0;
    for (const GList *link = scheduler->started.head; link; link = link->next)
        total += resource->amount(link->data);
    return total;
}

static void kill_one(Scheduler *scheduler, const Resource *resource, int64_t limit, int64_t now)
{
    Query *victim = NULL;
    Shelter least = SHELTER_POOL_LIMIT;
    Shelter most = SHELTER_NONE;
    for (const GList *link = scheduler->started.head; link; link = link->next) {
        Query *query = link->data;
        if (!resource->amount(query))
            continue;
        Shelter shelter = resource->shelter(scheduler, query);
        most = MAX(most, shelter);
        if (!victim || shelter < least ||
            (shelter == least && resource->amount(query) > resource->amount(victim))) {
            victim = query;
            least = shelter;
        }
    }
    g_assert(victim);
    state_end(scheduler, victim, QUERY_KILLED,
              g_strdup_printf("Query killed: running queries passed the server's %s of %" PRId64
                              "MB, and this one was the largest%s, with %" PRId64 "MB",
                              resource->setting, limit / MIB,
                              least < most ? " that no pool's MEMORY_LIMIT guarantees" : "",
                              resource->amount(victim) / MIB),
              now);
}

static void hold_total(Scheduler *scheduler, const Resource *resource, int64_t limit, int64_t now)
{
    while (total_of(scheduler, resource) > limit)
        kill_one(scheduler, resource, limit, now);
}

void shortage_relieve(Scheduler *scheduler, int64_t now)
{
    static const Resource memory = {"memory_limit", memory_of, shelter_for_memory};
    static const Resource spill = {"spill_limit", spill_of, shelter_for_spill};
    hold_total(scheduler, &memory, scheduler->capacity.memory_limit, now);
    hold_total(scheduler, &spill, scheduler->capacity.spill_limit, now);
}
