/* How many cores a query is taken to want, and its share when other programs crowd it. */
#include "exec/demand.h"

#include "support/rig.h"

#define TURN_MS 4
#define MAX_THREADS 2

/* A query on a machine where each thread waits between its turns. */
typedef struct {
    Query *query;
    int threads;
    int clocks_ms[MAX_THREADS];
    ThreadTimes times;
    Demand demand;
} Crowded;

static void run_one_ms(Crowded *job, int wait_ms)
{
    if (!job->query->cores)
        demand_interrupt(&job->demand);
    for (int i = 0; i < MIN(job->threads, job->query->cores); i++) {
        int phase = job->clocks_ms[i]++ % (wait_ms + TURN_MS);
        job->times.waited_us += phase == wait_ms ? wait_ms * 1000 : 0;
        job->times.ran_us += phase >= wait_ms ? 1000 : 0;
    }
}

static void sample(Crowded *job)
{
    Sample reading = {.cpu_us = job->times.ran_us, .demand = -1};
    if (job->query->cores) {
        job->times.at = rig.now;
        job->times.runnable_threads = job->threads;
        demand_observe(&job->demand, job->times);
        reading.demand = job->demand.cores;
        reading.shortfall = job->demand.shortfall;
    }
    scheduler_sample(job->query, &reading, rig.now);
}

static void run_crowded(Crowded *jobs, int count, int wait_ms, int milliseconds)
{
    for (int ms = 0; ms < milliseconds; ms++) {
        rig.now += 1000;
        bool ticks = scheduler_next_tick(rig.scheduler) <= rig.now;
        for (int i = 0; i < count; i++) {
            run_one_ms(&jobs[i], wait_ms);
            if (ticks)
                sample(&jobs[i]);
        }
        if (ticks)
            scheduler_tick(rig.scheduler, rig.now);
        take_decisions();
    }
}

static const struct {
    int threads;
    int in_etl;
    int wait_ms;
    double share;
} crowds[] = {
    {2, 1, 4, 0.75},  {2, 3, 12, 0.75}, {2, 1, 49, 0.75}, {2, 3, 49, 0.75}, {1, 1, 4, 0.75},
    {1, 3, 12, 0.75}, {1, 1, 49, 0.75}, {1, 3, 49, 0.75}, {1, 1, 0, 0.5},
};

/* With no wait, a serial query has all that it can use, and its pool lends the other core. */
TEST_EACH(shares_are_of_the_cpu_that_other_programs_leave, crowds)
{
    rig.capacity.cores = MAX_THREADS;
    apply_capacity();
    draft_pool("bi", 0.75, 4, "");
    draft_pool("etl", 0.25, 4, "");
    activate_draft();
    int count = 1 + crowds[_i].in_etl;
    g_autofree Crowded *jobs = g_new(Crowded, count);
    for (int i = 0; i < count; i++)
        jobs[i] = (Crowded){.query = submit(i ? "etl" : "bi"),
                            .threads = crowds[_i].threads,
                            .clocks_ms = {i, i + 7}};
    run_crowded(jobs, count, crowds[_i].wait_ms, 60000);

    double total_us = 0;
    for (int i = 0; i < count; i++)
        total_us += (double)jobs[i].times.ran_us;
    ck_assert_double_eq_tol((double)jobs[0].times.ran_us / total_us, crowds[_i].share, 0.02);
}

TEST(a_query_that_is_caught_awake_but_mostly_sleeps_wants_little)
{
    Demand demand = {0};
    for (int64_t tick = 1; tick <= 200; tick++)
        demand_observe(&demand, (ThreadTimes){.at = tick * 10000,
                                              .runnable_threads = 2,
                                              .ran_us = tick * 200,
                                              .waited_us = tick * 100});
    ck_assert_double_lt(demand.cores, 0.25);
    ck_assert_double_lt(demand.shortfall, 0.05);
}

static void observe_threads(Demand *demand, int threads)
{
    int64_t at = demand->last.at + 5000;
    demand_observe(demand, (ThreadTimes){.at = at, .runnable_threads = threads, .ran_us = at / 4});
}

TEST(a_query_that_sleeps_by_fits_is_believed_at_its_second_reading)
{
    Demand demand = {0};
    for (int tick = 0; tick < 100; tick++)
        observe_threads(&demand, tick % 4 == 0);
    observe_threads(&demand, 2);
    ck_assert_double_eq(demand.cores, 0);
    observe_threads(&demand, 2);
    ck_assert_double_eq(demand.cores, 2);
}
