/*
 * How the workload manager scales: the time to activate a large plan, and the cost of passing one
 * query through it as the queues grow. Run it with: make -C build plan-scale && build/plan-scale
 */
#include <stdio.h>
#include <stdlib.h>

#include "wm/plan/validate.h"
#include "wm/run/scheduler.h"

#define FAMILIES 100
#define POOLS_PER_FAMILY 10
#define POOLS (FAMILIES * POOLS_PER_FAMILY)
#define MAPPINGS 10000
/* The load falls on this many pools, so that as many queries run at every length of queue. */
#define BUSY_POOLS 16
#define ROUNDS 9
#define QUERIES_PER_ROUND 20000

static const int queue_lengths[] = {100, 1000, 10000};
static const Capacity capacity = {
    .cores = 16,
    .can_pause = true,
    .max_executors = (int64_t)POOLS,
    .unmanaged_parallelism = 1,
    .max_queued_queries = 1000000,
    .memory_limit = 1024 * GIB,
    .spill_limit = 1024 * GIB,
};

typedef struct {
    Scheduler *scheduler;
    int64_t now;
    int64_t submitted;
} Load;

static char *pool_path(int number)
{
    int family = number % FAMILIES;
    int child = number / FAMILIES;
    return child ? g_strdup_printf("f%d.c%d", family, child) : g_strdup_printf("f%d", family);
}

/* The timeout and the trigger never fire, but give every waiting query a deadline to keep. */
static Plan *large_plan(void)
{
    Plan *plan = plan_new("large");
    g_autoptr(GArray) condition = condition_decode("ELAPSED_TIME > 86400000");
    Trigger *trigger = plan_add_trigger(plan, "overdue");
    trigger_define(trigger, "ELAPSED_TIME > 1d", condition, ACTION_KILL, NULL);
    for (int i = 0; i < POOLS; i++) {
        g_autofree char *path = pool_path(i);
        Pool *pool = plan_add_pool(plan, path);
        pool->fraction = i < FAMILIES ? 1.0 / FAMILIES : 1.0 / POOLS_PER_FAMILY;
        pool->parallelism = 1;
        pool->limits[LIMIT_USER_PARALLELISM] = 1;
        pool->limits[LIMIT_QUEUE_TIMEOUT] = 86400000;
        g_hash_table_add(trigger->pools, g_strdup(path));
    }
    for (int i = 0; i < MAPPINGS; i++) {
        g_autofree char *user = g_strdup_printf("user%d", i);
        plan_add_mapping(plan, ENTITY_USER, user)->pool = pool_path(i % POOLS);
    }
    return plan;
}

static void drop_decisions(const Load *load)
{
    for (Decision *decision; (decision = scheduler_next_decision(load->scheduler));)
        decision_free(decision);
}

static void activate(const Load *load, const Plan *plan)
{
    g_autoptr(Validation) validation =
        validate_plan(plan, (PlanHost){capacity.max_executors, capacity.memory_limit, false});
    if (validation->errors->len)
        g_error("the plan is invalid: %s", (char *)validation->errors->pdata[0]);
    g_autoptr(Plan) copy = plan_copy(plan, plan->name);
    scheduler_activate(load->scheduler, copy, load->now);
    drop_decisions(load);
}

/* From each of the users who are mapped to that pool in turn. */
static void submit(Load *load, int pool)
{
    int64_t turn = load->submitted++ / BUSY_POOLS % (MAPPINGS / POOLS);
    g_autofree char *user = g_strdup_printf("user%d", (int)turn * POOLS + pool);
    Identity identity;
    identity_init(&identity, user, NULL, NULL, NULL);
    g_autoptr(Query) query = query_new(identity, load->now, GINT_TO_POINTER(pool));
    scheduler_submit(load->scheduler, query, load->now);
    drop_decisions(load);
}

/* Returns the number of the pool that the query was in. */
static int finish_oldest(const Load *load)
{
    Query *query = scheduler_started(load->scheduler)->head->data;
    int pool = GPOINTER_TO_INT(query->owner);
    scheduler_finish(load->scheduler, query, load->now);
    drop_decisions(load);
    return pool;
}

static Load load_new(const Plan *plan, int queued)
{
    Load load = {.scheduler = scheduler_new(capacity)};
    activate(&load, plan);
    for (int i = 0; i < BUSY_POOLS + queued; i++)
        submit(&load, i % BUSY_POOLS);
    return load;
}

static void load_free(const Load *load, int queued)
{
    int left = 0;
    for (; scheduler_started(load->scheduler)->length; left++)
        finish_oldest(load);
    if (left != BUSY_POOLS + queued)
        g_error("the queues did not keep their length");
    scheduler_free(load->scheduler);
}

static double activation_ms(const Load *load, const Plan *plan)
{
    gint64 start = g_get_monotonic_time();
    activate(load, plan);
    return (double)(g_get_monotonic_time() - start) / 1000;
}

/* The ticks that come due on the way are part of the cost. */
static double query_us(Load *load)
{
    gint64 start = g_get_monotonic_time();
    for (int i = 0; i < QUERIES_PER_ROUND; i++) {
        load->now += 100;
        submit(load, finish_oldest(load));
        if (scheduler_next_tick(load->scheduler) <= load->now)
            scheduler_tick(load->scheduler, load->now);
    }
    return (double)(g_get_monotonic_time() - start) / QUERIES_PER_ROUND;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, by_value);
    return values[ROUNDS / 2];
}

int main(void)
{
    enum { LENGTHS = G_N_ELEMENTS(queue_lengths) };
    g_autoptr(Plan) plan = large_plan();
    Load loads[LENGTHS];
    double activations[LENGTHS][ROUNDS];
    double queries[LENGTHS][ROUNDS];
    for (int i = 0; i < LENGTHS; i++)
        loads[i] = load_new(plan, queue_lengths[i]);
    /* The lengths take turns, so that a busy moment of the machine touches them all. */
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < LENGTHS; i++) {
            activations[i][round] = activation_ms(&loads[i], plan);
            queries[i][round] = query_us(&loads[i]);
        }
    }

    printf("%d pools, %d mappings, %d queries running; medians of %d rounds\n\n", POOLS, MAPPINGS,
           BUSY_POOLS, ROUNDS);
    printf("%7s  %13s  %20s  %5s\n", "queued", "activate (ms)", "submit + finish (us)", "ratio");
    for (int i = 0; i < LENGTHS; i++) {
        printf("%7d  %13.1f  %20.2f  %5.2f\n", queue_lengths[i], median(activations[i]),
               median(queries[i]), median(queries[i]) / median(queries[0]));
        load_free(&loads[i], queue_lengths[i]);
    }
    return EXIT_SUCCESS;
}
