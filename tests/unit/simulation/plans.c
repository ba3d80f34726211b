/* Random plans for the simulation, written in SQL, and the clients that they map. */
#include "../support/random.h"
#include "../support/rig.h"
#include "world.h"

/* Parents come first. */
static const char *const paths[] = {"a", "b", "c", "a.x", "a.y", "a.x.z", "b.x"};
static const char *const users[] = {"ann", "bob", "cat", "dan"};
static const char *const policies[] = {"fair", "fifo", "short_first"};

/* Time only ever makes these truer, which the check for overdue triggers relies on. */
static const char *const conditions[] = {
    "ELAPSED_TIME > %d",
    "EXECUTION_TIME > %d",
    "QUEUE_TIME >= %d",
    "CPU_MILLISECONDS > %d",
    "BYTES_READ > %dKB",
    "QUEUE_TIME > 5 AND NOT ELAPSED_TIME < %d",
    "SHUFFLE_BYTES > 1 OR BYTES_READ > %dKB",
};

const char *world_random_path(GRand *random)
{
    return RANDOM_OF(random, paths);
}

static const char *random_options(GRand *random)
{
    const char *options[] = {
        format("MAX_FRACTION=%d", random_between(random, 10, 90)),
        format("MEMORY_LIMIT=%dMB", random_between(random, 200, 400)),
        format("QUERY_MEMORY_LIMIT=%dMB", random_between(random, 50, 200)),
        format("MAX_QUEUED=%d", random_between(random, 0, 6)),
        format("QUEUE_TIMEOUT=%d", random_between(random, 1, 150)),
        format("USER_PARALLELISM=%d", random_between(random, 1, 2)),
        format("MAX_READ_RATE=%dKB", random_between(random, 200, 4000)),
        format("MAX_WRITE_RATE=%dKB", random_between(random, 200, 4000)),
    };
    const char *chosen = format("SCHEDULING_POLICY='%s'", RANDOM_OF(random, policies));
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (random_one_in(random, 4))
            chosen = format("%s, %s", chosen, options[i]);
    return chosen;
}

static const char *pool_in_draft(GRand *random)
{
    const char *path = world_random_path(random);
    return plan_pool(plan_named("p"), path) ? path : paths[0];
}

/* The first pool is always there, and takes what the other top-level ones leave. */
static void draft_pools(GRand *random)
{
    int percent_left = 100;
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        const char *parent = kept(path_parent(paths[i]));
        if (i && (random_one_in(random, 3) || (parent && !plan_pool(plan_named("p"), parent))))
            continue;
        int percent = 10 * random_between(random, 0, 5);
        draft_pool(paths[i], percent / 100.0, random_between(random, 1, 4), random_options(random));
        percent_left -= i && !parent ? percent : 0;
    }
    draft(format("ALTER POOL p.%s SET ALLOC_FRACTION=%d", paths[0], percent_left));
}

static void draft_triggers(GRand *random)
{
    for (int i = random_between(random, 0, 4); i > 0; i--) {
        g_autoptr(GString) rule = g_string_new(RANDOM_OF(random, conditions));
        g_string_replace(rule, "%d", format("%d", random_between(random, 0, 120)), 1);
        const char *moving = format("MOVE TO %s", pool_in_draft(random));
        const char *actions[] = {"KILL", "LOG", moving, moving};
        g_string_append_printf(rule, " DO %s", RANDOM_OF(random, actions));
        const char *in_pool = format("POOL %s", pool_in_draft(random));
        const char *scopes[] = {in_pool, in_pool, "UNMANAGED", "RESOURCE PLAN", NULL};
        draft_trigger(format("t%d", i), rule->str, RANDOM_OF(random, scopes));
    }
}

Plan *world_random_plan(GRand *random)
{
    draft_pools(random);
    draft_triggers(random);
    if (!random_one_in(random, 3))
        draft(format("ALTER RESOURCE PLAN p SET DEFAULT POOL = %s", pool_in_draft(random)));
    if (random_one_in(random, 2))
        draft(format("CREATE USER MAPPING 'ann' IN p TO %s", pool_in_draft(random)));
    if (random_one_in(random, 4))
        draft("CREATE USER MAPPING 'bob' IN p UNMANAGED");
    draft("ALTER RESOURCE PLAN p ENABLE");
    Plan *plan = plan_ref(plan_named("p"));
    run("DROP RESOURCE PLAN p");
    return plan;
}

Identity world_random_identity(GRand *random)
{
    const char *user = RANDOM_OF(random, users);
    const char *application = world_random_path(random);
    Identity identity;
    identity_init(&identity, user, NULL, application,
                  random_one_in(random, 20) ? world_random_path(random) : NULL);
    return identity;
}
