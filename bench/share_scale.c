/* The scheduler on a simulated large machine: whether the shares hold, and what a tick costs. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "wm/run/scheduler.h"

#define CORES 64
#define SECONDS 30
#define WINDOW_SECONDS 5

/* The queries are dealt to the pools that have a share of their own, in turn. */
static const struct {
    const char *path;
    double fraction;
    double share;
} pools[] = {
    {"bi.dash", 0.7, 0.35},  {"bi.adhoc", 0.3, 0.15}, {"etl", 0.3, 0.3},
    {"science", 0.15, 0.15}, {"guests", 0.05, 0.05},  {"bi", 0.5, 0},
};
enum { BUSY_POOLS = G_N_ELEMENTS(pools) - 1 };

static const int query_counts[] = {50, 500};
static const int thread_counts[] = {CORES, 1, 4, CORES, 16, 1, 8};

typedef struct {
    Query *query;
    int pool;
    int threads;
    double cpu_us;
} Job;

typedef struct {
    Scheduler *scheduler;
    Job *jobs;
    int count;
    int64_t now;
    int64_t ticks;
    int64_t changes;
    int64_t scheduling_us;
} Machine;

static Plan *plan_of_pools(int parallelism)
{
    Plan *plan = plan_new("large");
    for (size_t i = 0; i < G_N_ELEMENTS(pools); i++) {
        Pool *pool = plan_add_pool(plan, pools[i].path);
        pool->fraction = pools[i].fraction;
        pool->parallelism = parallelism;
        plan_add_mapping(plan, ENTITY_USER, pools[i].path)->pool = g_strdup(pools[i].path);
    }
    return plan;
}

static void count_decisions(Machine *machine)
{
    for (Decision *decision; (decision = scheduler_next_decision(machine->scheduler));) {
        machine->changes++;
        decision_free(decision);
    }
}

static Machine machine_new(int count)
{
    Capacity capacity = {.cores = CORES,
                         .can_pause = true,
                         .max_executors = count,
                         .max_queued_queries = count,
                         .memory_limit = GIB,
                         .spill_limit = GIB};
    Machine machine = {scheduler_new(capacity), g_new(Job, count), count, 0, 0, 0, 0};
    g_autoptr(Plan) plan = plan_of_pools(count);
    scheduler_activate(machine.scheduler, plan, 0);
    for (int i = 0; i < count; i++) {
        Identity identity;
        identity_init(&identity, pools[i % BUSY_POOLS].path, NULL, NULL, NULL);
        machine.jobs[i] = (Job){query_new(identity, 0, NULL), i % BUSY_POOLS,
                                thread_counts[i % G_N_ELEMENTS(thread_counts)], 0};
        scheduler_submit(machine.scheduler, machine.jobs[i].query, 0);
    }
    count_decisions(&machine);
    machine.changes = 0;
    return machine;
}

static void machine_free(Machine *machine)
{
    for (int i = 0; i < machine->count; i++) {
        scheduler_finish(machine->scheduler, machine->jobs[i].query, machine->now);
        query_unref(machine->jobs[i].query);
    }
    scheduler_free(machine->scheduler);
    g_free(machine->jobs);
}

/* Runs up to the next tick. The kernel divides the cores evenly among the threads that may run. */
static void step(Machine *machine, double pool_cpu_us[BUSY_POOLS])
{
    int64_t length = scheduler_next_tick(machine->scheduler) - machine->now;
    int runnable = 0;
    for (const Job *job = machine->jobs; job < machine->jobs + machine->count; job++)
        runnable += MIN(job->threads, job->query->cores);
    for (Job *job = machine->jobs; job < machine->jobs + machine->count; job++) {
        double used =
            (double)length * MIN(job->threads, job->query->cores) * CORES / MAX(runnable, CORES);
        job->cpu_us += used;
        pool_cpu_us[job->pool] += used;
    }
    machine->now += length;

    gint64 start = g_get_monotonic_time();
    for (const Job *job = machine->jobs; job < machine->jobs + machine->count; job++) {
        Sample sample = {.cpu_us = (int64_t)job->cpu_us,
                         .demand = job->query->cores ? job->threads : -1};
        scheduler_sample(job->query, &sample, machine->now);
    }
    scheduler_tick(machine->scheduler, machine->now);
    count_decisions(machine);
    machine->scheduling_us += g_get_monotonic_time() - start;
    machine->ticks++;
}

static void measure(int count)
{
    Machine machine = machine_new(count);
    double worst_error = 0;
    double least_busy = CORES;
    while (machine.now < (int64_t)SECONDS * G_USEC_PER_SEC) {
        double cpu_us[BUSY_POOLS] = {0};
        int64_t start = machine.now;
        while (machine.now - start < (int64_t)WINDOW_SECONDS * G_USEC_PER_SEC)
            step(&machine, cpu_us);
        double total = 0;
        for (int i = 0; i < BUSY_POOLS; i++)
            total += cpu_us[i];
        for (int i = 0; i < BUSY_POOLS; i++)
            worst_error = fmax(worst_error, fabs(cpu_us[i] / total - pools[i].share));
        least_busy = fmin(least_busy, total / (double)(machine.now - start));
    }
    printf("%7d  %20.2f  %10.1f  %9.1f  %17.1f\n", count, 100 * worst_error, least_busy,
           (double)machine.scheduling_us / (double)machine.ticks,
           (double)machine.changes / (double)machine.ticks);
    machine_free(&machine);
}

int main(void)
{
    printf("%d simulated cores, %d pools, queries of 1 to %d threads; the worst of %d windows\n\n",
           CORES, BUSY_POOLS, CORES, SECONDS / WINDOW_SECONDS);
    printf("%7s  %20s  %10s  %9s  %17s\n", "running", "share error (points)", "busy cores",
           "tick (us)", "changes each tick");
    for (size_t i = 0; i < G_N_ELEMENTS(query_counts); i++)
        measure(query_counts[i]);
    return EXIT_SUCCESS;
}
