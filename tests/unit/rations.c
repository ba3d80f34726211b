/* How a modelled cluster, which cannot pause and reports late, is shared at admission. */
#include <math.h>

#include "support/random.h"
#include "support/rig.h"

#define REMOTE_ENGINE 1
#define MAX_LOADS 3
#define MAX_CLIENTS 24
#define STEP_US 5000
#define REPORT_US 3000000
#define MEASURE_S 120
#define SEEDS 3

static void use_cluster(int cores)
{
    rig.capacity.remote_cores[REMOTE_ENGINE] = cores;
    rig.engine = REMOTE_ENGINE;
    apply_capacity();
}

/* Clients that each send one query after another to a pool. */
typedef struct {
    const char *pool;
    double fraction;
    int clients;
    int cpu_ms; /* of a query, on average */
    double threads;
    double share; /* that is expected, of the CPU used; 0 for any */
    int starts_at_s;
    const char *options;
} Load;

typedef struct {
    const char *name;
    int cores;
    double reported; /* the part of the CPU spent that the cluster owns up to */
    Load loads[MAX_LOADS];
} Scenario;

typedef struct {
    const Load *load;
    Query *query;
    int64_t wakes_at; /* to send a query, or to report on the one that runs */
    double cpu_us;
} Client;

static bool is_running(const Client *client)
{
    return client->query && client->query->state == QUERY_RUNNING;
}

static void send_query(Client *client, GRand *random)
{
    client->query = submit(client->load->pool);
    job(client->query)->work_us = (int64_t)client->load->cpu_ms * random_between(random, 500, 1500);
}

/* The rig samples a job's cpu_us, so that holds what has been reported and measured_us the truth.
 */
static void work(Client *client, double cpu_us, double reported, GRand *random)
{
    Job *task = job(client->query);
    if (task->measured_us == 0)
        client->wakes_at = rig.now + REPORT_US;
    cpu_us = MIN(cpu_us, (double)task->work_us - task->measured_us);
    task->measured_us += cpu_us;
    client->cpu_us += cpu_us;
    bool is_done = task->measured_us > (double)task->work_us - 1;
    if (is_done || rig.now >= client->wakes_at) {
        task->cpu_us = task->measured_us * reported;
        client->wakes_at = rig.now + REPORT_US;
    }
    if (is_done) {
        finish(g_steal_pointer(&client->query));
        client->wakes_at = rig.now + random_between(random, 0, 20000);
    }
}

static void step(const Scenario *scenario, Client *clients, int count, GRand *random)
{
    double threads = 0;
    bool was_running[MAX_CLIENTS];
    for (int i = 0; i < count; i++) {
        if (!clients[i].query && rig.now >= clients[i].wakes_at)
            send_query(&clients[i], random);
        was_running[i] = is_running(&clients[i]);
        threads += was_running[i] ? clients[i].load->threads : 0;
    }
    rig.now += STEP_US;
    double speed = scenario->cores / MAX(threads, scenario->cores);
    for (int i = 0; i < count; i++)
        if (was_running[i])
            work(&clients[i], STEP_US * speed * clients[i].load->threads, scenario->reported,
                 random);
    tick_if_due();
}

/* Gives the cores that each load kept busy, from when the last of them began. */
static void simulate(const Scenario *scenario, guint32 seed, double busy[MAX_LOADS])
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    Client clients[MAX_CLIENTS];
    int count = 0;
    int64_t measure_from = rig.now;
    for (const Load *load = scenario->loads; load < scenario->loads + MAX_LOADS; load++) {
        if (load->pool)
            draft_pool(load->pool, load->fraction, 8, load->options ? load->options : "");
        int64_t starts_at = rig.now + (int64_t)load->starts_at_s * G_USEC_PER_SEC;
        measure_from = MAX(measure_from, starts_at);
        for (int i = 0; i < load->clients; i++)
            clients[count++] = (Client){.load = load, .wakes_at = starts_at};
    }
    activate_draft();
    use_cluster(scenario->cores);
    while (rig.now < measure_from)
        step(scenario, clients, count, random);
    for (int i = 0; i < count; i++)
        clients[i].cpu_us = 0;
    while (rig.now < measure_from + (int64_t)MEASURE_S * G_USEC_PER_SEC)
        step(scenario, clients, count, random);
    for (int i = 0; i < count; i++)
        busy[clients[i].load - scenario->loads] += clients[i].cpu_us / MEASURE_S / G_USEC_PER_SEC;
}

#define LOAD(name, part, count, ms, width, expected)                                               \
    .pool = (name), .fraction = (part), .clients = (count), .cpu_ms = (ms), .threads = (width),    \
    .share = (expected)

/* With no plan, each of these would keep every core busy. */
static const Scenario scenarios[] = {
    {"serial", 2, 1, {{LOAD("a", 0.75, 4, 100, 1, 0.75)}, {LOAD("b", 0.25, 4, 100, 1, 0.25)}}},
    {"parallel",
     64,
     1,
     {{LOAD("a", 0.75, 4, 4000, 64, 0.75)}, {LOAD("b", 0.25, 4, 4000, 64, 0.25)}}},
    {"under-reported",
     2,
     0.3,
     {{LOAD("a", 0.75, 4, 100, 2, 0.75)}, {LOAD("b", 0.25, 4, 100, 2, 0.25)}}},
    {"mostly overhead",
     2,
     0.05,
     {{LOAD("a", 0.75, 4, 100, 2, 0.75)}, {LOAD("b", 0.25, 4, 100, 2, 0.25)}}},
    {"unlike queries",
     4,
     0.8,
     {{LOAD("a", 0.75, 6, 100, 1, 0.75)}, {LOAD("b", 0.25, 8, 1000, 4, 0.25)}}},
    {"long queries",
     8,
     1,
     {{LOAD("a", 0.75, 4, 10000, 8, 0.75)}, {LOAD("b", 0.25, 4, 10000, 8, 0.25)}}},
    {"a loan is not repaid",
     2,
     1,
     {{LOAD("a", 0.75, 4, 100, 2, 0.75), .starts_at_s = 60}, {LOAD("b", 0.25, 4, 100, 2, 0.25)}}},
    {"an idle share is lent",
     4,
     1,
     {{LOAD("a", 0.75, 0, 100, 2, 0)}, {LOAD("b", 0.25, 4, 100, 2, 1)}}},
    {"an unused share is lent",
     16,
     1,
     {{LOAD("a", 0.75, 1, 100, 1, 0)}, {LOAD("b", 0.25, 4, 1000, 16, 0)}}},
    {"a loan is split by fraction",
     16,
     1,
     {{LOAD("a", 0.6, 1, 100, 0.5, 0)},
      {LOAD("b", 0.3, 4, 1000, 16, 0.74)},
      {LOAD("c", 0.1, 4, 1000, 16, 0.25)}}},
    {"children",
     2,
     1,
     {{LOAD("a", 0.6, 4, 100, 2, 0.15)},
      {LOAD("a.x", 0.75, 4, 100, 2, 0.45)},
      {LOAD("b", 0.4, 4, 100, 2, 0.4)}}},
};

TEST_TIMES(saturating_pools_get_their_shares_and_keep_the_cluster_busy,
           G_N_ELEMENTS(scenarios) * SEEDS)
{
    const Scenario *scenario = &scenarios[_i / SEEDS];
    double busy[MAX_LOADS] = {0};
    simulate(scenario, (guint32)_i, busy);
    double total = busy[0] + busy[1] + busy[2];
    ck_assert_msg(total >= 0.9 * scenario->cores, "%s: only %g cores were busy", scenario->name,
                  total);
    for (int i = 0; i < MAX_LOADS; i++) {
        double expected = scenario->loads[i].share;
        ck_assert_msg(expected == 0 || fabs(busy[i] / total - expected) <= 0.05,
                      "%s: pool %s got %g", scenario->name, scenario->loads[i].pool,
                      busy[i] / total);
    }
}

TEST(a_cap_holds_on_an_idle_cluster)
{
    const Scenario capped = {
        "capped", 8, 1, {{LOAD("a", 1, 4, 400, 8, 0), .options = "MAX_FRACTION=0.25"}}};
    double busy[MAX_LOADS] = {0};
    simulate(&capped, 1, busy);
    ck_assert_double_eq_tol(busy[0], 2, 0.1);
}

/* Time passes with no work done, and then the cluster reports this much in all for the query. */
static void report(Query *query, int64_t after_ms, int64_t cpu_ms)
{
    rig.now += after_ms * 1000;
    job(query)->cpu_us = (double)cpu_ms * 1000;
    tick_if_due();
}

/* Returns a query of etl that has had the whole cluster, while one of bi ran too. */
static Query *saturate(int cores)
{
    draft_pool("bi", 0.75, 1, "");
    draft_pool("etl", 0.25, 4, "");
    activate_draft();
    use_cluster(cores);
    submit("bi");
    Query *hog = submit("etl");
    report(hog, 3000, 6000);
    return hog;
}

TEST(a_pool_over_its_share_waits_and_is_told_why)
{
    saturate(2);
    const Query *held = submit("etl");
    assert_where(held, "QUEUED in etl");
    assert_contains(job(held)->told->str,
                    "the cluster of 2 cores is saturated, and pool etl is over its share");
    rig.now += 1000;
    scheduler_account(rig.scheduler, held, false, rig.now);
    ck_assert_int_eq(timesheet_longest_wait(held->timesheet)->curb, CURB_FRACTION);
}

TEST(nobody_waits_while_cores_are_spare_or_unknown)
{
    Query *hog = saturate(2);
    const Query *held = submit("etl");
    report(hog, 6000, 6000);
    assert_where(held, "RUNNING in etl");
    report(hog, 3000, 18000);
    held = submit("etl");
    assert_where(held, "QUEUED in etl");
    use_cluster(0);
    assert_where(held, "RUNNING in etl");
}

TEST(queries_that_use_no_cpu_do_not_shut_another_pool_out)
{
    draft_pool("bi", 0.75, 4, "");
    draft_pool("etl", 0.25, 4, "");
    activate_draft();
    use_cluster(2);
    submit("bi");
    Query *first = submit("etl");
    report(first, 1000, 200);
    submit("bi");
    const Query *second = submit("etl");
    assert_where(second, "QUEUED in etl");
    finish(first);
    assert_where(second, "RUNNING in etl");
}

TEST(a_local_query_passes_a_held_one)
{
    saturate(2);
    const Query *held = submit("etl");
    rig.engine = LOCAL_ENGINE;
    assert_where(submit("etl"), "RUNNING in etl");
    assert_where(held, "QUEUED in etl");
}

TEST(a_plan_switch_carries_held_queries_over)
{
    saturate(2);
    const Query *held = submit("etl");
    activate(NULL);
    assert_where(held, "RUNNING unmanaged");
}

TEST(a_remote_query_moves_to_a_full_pool_without_a_pause)
{
    Query *hog = saturate(2);
    move(hog, "bi");
    assert_where(hog, "RUNNING in bi");
    ck_assert_int_eq(live_pool("bi")->running, 2);
}

TEST(a_remote_query_takes_nothing_from_the_machine)
{
    Query *hog = saturate(2);
    job(hog)->reading.memory_bytes = 2 * rig.capacity.memory_limit;
    job(hog)->reading.metrics[METRIC_SPILLED_BYTES] = 2 * rig.capacity.spill_limit;
    rig.engine = LOCAL_ENGINE;
    const Query *local = submit("etl");
    report(hog, 100, 6200);
    assert_where(hog, "RUNNING in etl");
    ck_assert_int_eq(local->cores, rig.capacity.cores);
    ck_assert_double_eq(livepool_recent_cores(live_pool("etl"), rig.now), 0);
}

TEST(remote_queries_are_looked_at_seldom)
{
    saturate(2);
    ck_assert_int_ge(scheduler_next_tick(rig.scheduler) - rig.now, 100000);
}

TEST(a_trigger_sees_the_tasks_that_a_cluster_reports)
{
    draft_trigger("wide", "TOTAL_TASKS > 10 DO KILL", "RESOURCE PLAN");
    Query *hog = saturate(2);
    job(hog)->reading.metrics[METRIC_TASKS] = 11;
    report(hog, 100, 6000);
    assert_where(hog, "KILLED");
}

static void draft_family(void)
{
    draft_pool("a", 0.5, 2, "USER_PARALLELISM=1");
    draft_pool("a.x", 0.9, 3, "MAX_FRACTION=0.5");
    draft_pool("b", 0.5, 2, "MEMORY_LIMIT='1GB'");
    activate_draft();
}

static void do_at_random(GRand *random)
{
    static const char *const pools[] = {"a", "a.x", "b", "unmapped"};
    if (!rig.queries->len || random_one_in(random, 4)) {
        rig.engine = random_one_in(random, 4) ? LOCAL_ENGINE : REMOTE_ENGINE;
        submit_as(random_one_in(random, 2) ? "ann" : "bob", RANDOM_OF(random, pools), NULL);
        return;
    }
    int count = (int)rig.queries->len;
    Query *query = rig.queries->pdata[random_between(random, MAX(count - 12, 0), count - 1)];
    if (random_one_in(random, 50))
        draft_family();
    else if (random_one_in(random, 50))
        use_cluster(random_between(random, 0, 4));
    else if (query->pool && random_one_in(random, 8))
        move(query, pools[random_between(random, 0, 2)]);
    else if (random_one_in(random, 8))
        stop(query, QUERY_CANCELLED);
    else if (query->state == QUERY_RUNNING && random_one_in(random, 3))
        finish(query);
    else if (query->state == QUERY_RUNNING)
        report(query, 100, query->metrics[METRIC_CPU_MS] + random_between(random, 0, 1000));
}

TEST_TIMES(whatever_has_happened_every_waiting_query_gets_its_turn, 10)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    draft_family();
    use_cluster(2);
    for (int i = 0; i < 1000; i++)
        do_at_random(random);
    const GQueue *started = scheduler_started(rig.scheduler);
    for (int seconds = 0; scheduler_next_tick(rig.scheduler) != NEVER; seconds++) {
        ck_assert_int_lt(seconds, 1000);
        for (guint i = 0; i < rig.queries->len; i++)
            if (query_is_waiting(rig.queries->pdata[i]))
                ck_assert_str_ne(wait_reason(rig.queries->pdata[i]), "");
        if (started->length)
            finish(started->head->data);
        rig.now += G_USEC_PER_SEC;
        tick_if_due();
    }
    for (guint i = 0; i < rig.queries->len; i++)
        ck_assert(query_has_ended(rig.queries->pdata[i]));
}
