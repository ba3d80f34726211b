/* Replays of small workloads whose outcomes can be worked out on paper, and advice on them. */
#include "support/rig.h"
#include "wm/replay/advise.h"
#include "wm/run/solo.h"

#define MS INT64_C(1000)
#define EPOCH_US (INT64_C(1000000) * G_USEC_PER_SEC)

static Workload *new_workload(void)
{
    return until_test_ends(workload_new(), (GDestroyNotify)workload_free);
}

/* It had the rig's machine to itself. The result is good until the next is recorded. */
static Recorded *record(Workload *workload, const char *pool, int64_t at_ms, int64_t cpu_ms,
                        int threads)
{
    Recorded query = {
        .identity = workload_identity(workload, "ann", NULL, pool, NULL),
        .session = UNSET,
        .submitted_at = EPOCH_US + at_ms * MS,
        .needs = {cpu_ms * MS, cpu_ms * MS / threads, 0, threads, rig.capacity.cores},
        .outcome.latency_us = cpu_ms * MS / threads,
    };
    g_array_append_val(workload->recorded, query);
    return &g_array_index(workload->recorded, Recorded, workload->recorded->len - 1);
}

static Trial trial_of(Workload *workload, double load)
{
    workload_prepare(workload, load);
    draft("ALTER RESOURCE PLAN p ENABLE");
    return (Trial){workload, rig.capacity};
}

/* With no sessions, the outcomes are in the order of arrival. */
static const Outcome *replay(Workload *workload)
{
    Trial trial = trial_of(workload, 1);
    return until_test_ends(replay_run(&trial, plan_named("p")), g_free);
}

#define assert_ends(outcome, how, ms)                                                              \
    do {                                                                                           \
        ck_assert_int_eq((outcome).ending, how);                                                   \
        ck_assert_double_eq_tol((double)(outcome).latency_us / MS, ms, 2 + 0.02 * (ms));           \
    } while (0)

TEST(a_query_alone_takes_its_recorded_time)
{
    draft_pool("a", 1, 1, "");
    Workload *workload = new_workload();
    Recorded *query = record(workload, "a", 0, 1000, 4);
    query->needs.busy_us = 400 * MS;
    query->needs.stall_us = 300 * MS;
    query->analysis_us = 50 * MS;
    assert_ends(replay(workload)[0], ENDING_FINISHED, 750);
}

static const struct {
    int threads;
    int busy_ms;
    int cores;
    int latency_ms;
} machines[] = {{4, 1000, 8, 500},
                {4, 1000, 1, 4000},
                {1, 4000, 8, 4000},
                {2, 2000, 8, 2000},
                {4, 2500, 8, 2250}};

TEST_EACH(more_cores_help_only_the_parallel_part, machines)
{
    draft_pool("a", 1, 1, "");
    Workload *workload = new_workload();
    record(workload, "a", 0, 4000, machines[_i].threads)->needs.busy_us = machines[_i].busy_ms * MS;
    rig.capacity.cores = machines[_i].cores;
    assert_ends(replay(workload)[0], ENDING_FINISHED, machines[_i].latency_ms);
}

TEST(pools_get_their_fractions_and_lend_what_is_left)
{
    draft_pool("a", 0.75, 1, "");
    draft_pool("b", 0.25, 1, "");
    Workload *workload = new_workload();
    record(workload, "a", 0, 120000, 4);
    record(workload, "b", 1, 120000, 4);
    const Outcome *outcomes = replay(workload);
    assert_ends(outcomes[0], ENDING_FINISHED, 40000);
    assert_ends(outcomes[1], ENDING_FINISHED, 60000);
}

TEST(young_rivals_lose_a_little_of_the_machine_to_the_server)
{
    rig.capacity.cores = 2;
    draft_pool("a", 1, 2, "");
    Workload *workload = new_workload();
    record(workload, "a", 0, 1900, 2);
    record(workload, "a", 0, 1900, 2);
    const Outcome *outcomes = replay(workload);
    assert_ends(outcomes[outcomes[1].latency_us > outcomes[0].latency_us], ENDING_FINISHED, 2000);
}

TEST(a_parents_rate_is_divided_among_its_children_after_a_burst)
{
    draft_pool("a", 1, 1, "MAX_READ_RATE='10MB/s'");
    draft_pool("a.x", 0.75, 1, "");
    draft_pool("a.y", 0.25, 1, "MAX_WRITE_RATE=1MB");
    Workload *workload = new_workload();
    record(workload, "a.x", 0, 1000, 1)->needs.metrics[METRIC_IO_READ] = 150 * MIB;
    record(workload, "a.y", 1, 1000, 1)->needs.metrics[METRIC_IO_READ] = 150 * MIB;
    record(workload, "a.x", 60000, 20, 1)->needs.metrics[METRIC_IO_READ] = 2 * MIB;
    record(workload, "a.y", 70000, 20, 1)->needs.metrics[METRIC_IO_WRITTEN] = 2 * MIB;
    const Outcome *outcomes = replay(workload);
    assert_ends(outcomes[0], ENDING_FINISHED, 19800);
    assert_ends(outcomes[1], ENDING_FINISHED, 29750);
    assert_ends(outcomes[2], ENDING_FINISHED, 20);
    assert_ends(outcomes[3], ENDING_FINISHED, 1750);
}

TEST(work_with_no_slot_passes_the_queue_and_is_held_to_the_cap)
{
    draft_pool("a", 1, 1, "MAX_FRACTION=0.125");
    Workload *workload = new_workload();
    Recorded *sleeper = record(workload, "a", 0, 0, 1);
    sleeper->needs.stall_us = 100000 * MS;
    record(workload, "a", 1, 10000, 1)->needs.is_slotless = true;
    Recorded *insert = record(workload, "a", 90000, 1000, 1);
    insert->needs.before.cpu_us = 4000 * MS;
    insert->needs.after.cpu_us = 3000 * MS;
    const Outcome *outcomes = replay(workload);
    assert_ends(outcomes[1], ENDING_FINISHED, 20000);
    assert_ends(outcomes[2], ENDING_FINISHED, 18000);
    ck_assert_double_eq_tol((double)outcomes[2].queue_us / MS, 2000, 200);
}

TEST(a_cap_holds_on_an_idle_machine)
{
    draft_pool("a", 1, 1, "MAX_FRACTION=0.25");
    Workload *workload = new_workload();
    record(workload, "a", 0, 60000, 4);
    assert_ends(replay(workload)[0], ENDING_FINISHED, 60000);
}

TEST(queries_wait_for_slots_and_meet_the_limits_of_the_queue)
{
    draft_pool("a", 1, 1, "MAX_QUEUED=2, QUEUE_TIMEOUT='1500ms'");
    Workload *workload = new_workload();
    for (int i = 0; i < 4; i++)
        record(workload, "a", i, 1000, 1);
    const Outcome *outcomes = replay(workload);
    assert_ends(outcomes[0], ENDING_FINISHED, 1000);
    assert_ends(outcomes[1], ENDING_FINISHED, 2000);
    ck_assert_double_eq_tol((double)outcomes[1].queue_us, 999 * MS, MS);
    assert_ends(outcomes[2], ENDING_REJECTED, 1500);
    assert_ends(outcomes[3], ENDING_REJECTED, 0);
}

static const struct {
    const char *rule;
    int ends_at_ms;
} kills[] = {{"ELAPSED_TIME > 300 DO KILL", 300},
             {"CPU_MILLISECONDS > 1000 DO KILL", 500},
             {"BYTES_READ > 750 DO KILL", 1500},
             {"BYTES_READ > 100 AND EXECUTION_TIME > 900 DO KILL", 900}};

TEST_EACH(a_trigger_fires_when_its_counter_passes_the_limit, kills)
{
    draft_pool("a", 1, 1, "");
    draft_trigger("t", kills[_i].rule, "POOL a");
    Workload *workload = new_workload();
    record(workload, "a", 0, 4000, 2)->needs.metrics[METRIC_BYTES_READ] = 1000;
    assert_ends(replay(workload)[0], ENDING_KILLED, kills[_i].ends_at_ms);
}

TEST(a_moved_query_goes_on_under_its_new_pool)
{
    draft_pool("a", 0.5, 1, "");
    draft_pool("b", 0.5, 1, "MAX_FRACTION=0.25");
    draft_trigger("t", "EXECUTION_TIME > 10000 DO MOVE TO b", "POOL a");
    Workload *workload = new_workload();
    record(workload, "a", 0, 80000, 4);
    const Outcome *outcomes = replay(workload);
    assert_ends(outcomes[0], ENDING_FINISHED, 50000);
    g_autoptr(GPtrArray) figures = figures_by_pool(workload, plan_named("p"), outcomes);
    ck_assert_int_eq(figures_of(figures, "a")->moves, 1);
    ck_assert_int_eq(figures_of(figures, "b")->queries, 0);
}

TEST(a_query_is_killed_as_it_outgrows_its_memory_limit)
{
    draft_pool("a", 1, 1, "QUERY_MEMORY_LIMIT='1GB'");
    Workload *workload = new_workload();
    record(workload, "a", 0, 4000, 1)->needs.metrics[METRIC_PEAK_MEMORY] = 4 * GIB;
    assert_ends(replay(workload)[0], ENDING_KILLED, 1000);
}

TEST(a_session_waits_for_each_answer_before_it_asks_again)
{
    draft_pool("a", 1, 1, "");
    Workload *workload = new_workload();
    for (int i = 0; i < 3; i++)
        record(workload, "a", i * INT64_C(1100), 4000, 4)->session = 7;
    rig.capacity.cores = 1;
    const Outcome *outcomes = replay(workload);
    for (int i = 0; i < 3; i++)
        assert_ends(outcomes[i], ENDING_FINISHED, 4000);
}

TEST(queries_that_were_cut_short_get_an_estimate)
{
    draft_pool("a", 1, 1, "");
    Workload *workload = new_workload();
    const char *statements[] = {"SELECT 1", "SELECT 22", "SELECT x", "SELECT y", "SELECT z"};
    const Ending endings[] = {ENDING_FINISHED, ENDING_KILLED, ENDING_KILLED, ENDING_FAILED,
                              ENDING_ABANDONED};
    for (int i = 0; i < 5; i++) {
        Recorded *query = record(workload, "a", i * INT64_C(60000), i ? 1000 : 5000, 1);
        query->statement = workload_statement_key(statements[i]);
        query->outcome.ending = endings[i];
    }
    const Outcome *outcomes = replay(workload);
    assert_ends(outcomes[1], ENDING_FINISHED, 5000);
    assert_ends(outcomes[2], ENDING_FINISHED, 2000);
    assert_ends(outcomes[3], ENDING_FAILED, 1000);
    assert_ends(outcomes[4], ENDING_ABANDONED, 1000);
    ck_assert_uint_eq(workload->estimated, 3);
}

/* Whatever the mix, all finish, none beats its time alone, and a second replay agrees. */
TEST_TIMES(random_workloads_obey_the_machine, 12)
{
    static const char *const policies[] = {"fair", "fifo", "short_first"};
    static const char *const pools[] = {"a", "a.x", "b", "nowhere"};
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)_i);
    draft_pool("a", 0.7, 3, format("SCHEDULING_POLICY='%s'", policies[_i % 3]));
    draft_pool("a.x", 0.5, 2, "");
    draft_pool("b", 0.3, 2, "MAX_FRACTION=0.5");
    draft_trigger("t", "CPU_MILLISECONDS > 300 DO MOVE TO b", "POOL a.x");
    Workload *workload = new_workload();
    for (int i = 0; i < 100; i++) {
        const char *pool = pools[g_rand_int_range(random, 0, 4)];
        int at_ms = g_rand_int_range(random, 0, 20000);
        int cpu_ms = g_rand_int_range(random, 0, 1500);
        record(workload, pool, at_ms, cpu_ms, g_rand_int_range(random, 1, 5))->session = i % 40;
    }
    int percent = 50 * (1 + _i % 4);
    Trial trial = trial_of(workload, percent / 100.0);
    ck_assert_uint_eq(workload->arrivals->len, percent);
    g_autofree Outcome *first = replay_run(&trial, plan_named("p"));
    g_autofree Outcome *second = replay_run(&trial, plan_named("p"));
    for (int i = 0; i < percent; i++) {
        const Needs *needs = &g_array_index(workload->arrivals, Arrival, i).recorded->needs;
        ck_assert_int_eq(first[i].ending, ENDING_FINISHED);
        ck_assert_int_ge(first[i].latency_us + 2, first[i].queue_us + needs->busy_us);
        ck_assert_int_eq(first[i].latency_us, second[i].latency_us);
    }
}

TEST(a_solo_leaves_out_the_time_that_others_took)
{
    Solo solo = {0};
    solo_set_cores(&solo, 4, 4, 0);
    solo_read(&solo, 400 * MS, 4, 100 * MS);
    solo_account(&solo, false, 100 * MS);
    /* Paused, then confined to one core, then waiting for something else. */
    solo_set_cores(&solo, 0, 4, 100 * MS);
    solo_set_cores(&solo, 1, 4, 900 * MS);
    solo_read(&solo, 800 * MS, 4, 1300 * MS);
    solo_account(&solo, false, 1300 * MS);
    solo_set_cores(&solo, 4, 4, 1300 * MS);
    solo_read(&solo, 800 * MS, 0, 1350 * MS);
    solo_account(&solo, false, 1350 * MS);
    ck_assert_int_eq(solo_busy_us(&solo), 200 * MS);
    ck_assert_int_eq(solo_stall_us(&solo), 50 * MS);
    ck_assert_int_eq(solo.peak_threads, 4);
}

static const char *const spellings[][2] = {
    {"bi:p95<15s", "bi:p95<15s"},
    {" BI : P95 < 15 Seconds ;", "bi:p95<15s"},
    {"a.b:p99.9<=0.25s", "a.b:p99.9<=250ms"},
};

TEST_EACH(goals_are_read_as_people_type_them, spellings)
{
    g_autoptr(GArray) goals = goals_parse(spellings[_i][0], NULL);
    ck_assert_uint_eq(goals->len, 1);
    ck_assert_str_eq(kept(goal_format(&g_array_index(goals, Goal, 0))), spellings[_i][1]);
}

static const char *const bad_goals[][2] = {
    {" , ", "is empty"},          {"bi:p95>1s", "cannot be read"}, {"bi:p95<15", "no unit"},
    {"bi:p95<1GB", "unit other"}, {"bi:p101<1s", "percentile"},    {"bi:p95<0s", "out of range"},
    {"bi:p95<1,5s", "no unit"},
};

TEST_EACH(a_bad_goal_is_refused_with_its_fault, bad_goals)
{
    GError *error = NULL;
    ck_assert_ptr_null(goals_parse(bad_goals[_i][0], &error));
    assert_error(&error, ERR_INVALID, bad_goals[_i][1]);
}

/* Both want the machine. Alone bi would take 100 s, and with a fraction f it takes 100 / f. */
static Advice *advise_rivals(const char *goal, GError **error)
{
    draft_pool("bi", 0.2, 1, "");
    draft_pool("etl", 0.8, 1, "");
    Workload *workload = new_workload();
    record(workload, "bi", 0, 400000, 4);
    record(workload, "etl", 0, 4000000, 4);
    Trial trial = trial_of(workload, 1);
    g_autoptr(GArray) goals = goals_parse(goal, NULL);
    return advise(&trial, plan_named("p"), goals, error);
}

TEST(advice_takes_no_more_than_the_goal_needs)
{
    g_autoptr(Advice) advice = advise_rivals("bi:p95<165s", NULL);
    ck_assert_double_eq_tol(plan_pool(advice->plan, "bi")->fraction, 0.61, 1e-9);
    ck_assert_double_eq_tol(plan_pool(advice->plan, "etl")->fraction, 0.39, 1e-9);
    ck_assert_int_eq(plan_pool(advice->plan, "etl")->parallelism, 1);
}

TEST(a_plan_that_meets_the_goal_is_left_alone)
{
    g_autoptr(Advice) advice = advise_rivals("bi:p95<10min", NULL);
    ck_assert_ptr_eq(advice->plan, plan_named("p"));
}

TEST(a_goal_out_of_reach_is_answered_with_the_cores_that_would_do)
{
    GError *error = NULL;
    ck_assert_ptr_null(advise_rivals("bi:p95<60s", &error));
    assert_error(&error, ERR_LIMIT, "Hint: 7 cores would.");
}

TEST(advice_adds_slots_where_the_queue_is_the_trouble)
{
    draft_pool("bi", 1, 1, "");
    Workload *workload = new_workload();
    for (int i = 0; i < 3; i++)
        record(workload, "bi", 0, 10000, 1);
    Trial trial = trial_of(workload, 1);
    g_autoptr(GArray) goals = goals_parse("bi:p95<11s", NULL);
    g_autoptr(Advice) advice = advise(&trial, plan_named("p"), goals, NULL);
    ck_assert_int_eq(plan_pool(advice->plan, "bi")->parallelism, 3);

    GError *error = NULL;
    g_autoptr(GArray) too_fast = goals_parse("bi:p95<9s", NULL);
    ck_assert_ptr_null(advise(&trial, plan_named("p"), too_fast, &error));
    assert_error(&error, ERR_LIMIT, "No number of cores would");
}
