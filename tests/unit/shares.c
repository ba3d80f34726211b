/* How the modelled machine's CPU is divided. */
#include "support/rig.h"

#define MAX_ROWS 6

static const int core_counts[] = {1, 2, 4, 64};

static void use_cores(int cores)
{
    rig.capacity.cores = cores;
    apply_capacity();
}

/* Each query could use the whole machine. */
static const struct {
    const char *name;
    struct {
        const char *path;
        double fraction;
        const char *options;
    } pools[MAX_ROWS];
    struct {
        const char *pool;
        double share;
    } queries[MAX_ROWS];
} divisions[] = {
    {"one against three hogs",
     {{"bi", 0.75, ""}, {"etl", 0.25, ""}},
     {{"etl", 0.0833}, {"etl", 0.0833}, {"etl", 0.0833}, {"bi", 0.75}}},
    {"an idle share is lent", {{"bi", 0.9, ""}, {"etl", 0.1, ""}}, {{"etl", 0.5}, {"etl", 0.5}}},
    {"it is lent in proportion",
     {{"a", 0.6, ""}, {"b", 0.3, ""}, {"c", 0.1, ""}},
     {{"b", 0.75}, {"c", 0.25}}},
    {"a parent runs on what its children leave",
     {{"a", 0.6, ""}, {"b", 0.4, ""}, {"a.x", 0.5, ""}, {"a.y", 0.3, ""}},
     {{"a.x", 0.3}, {"a.y", 0.09}, {"a.y", 0.09}, {"a", 0.12}, {"b", 0.4}}},
    {"a child's idle share stays in its family",
     {{"a", 0.6, ""}, {"b", 0.4, ""}, {"b.x", 0.2, ""}, {"b.y", 0.8, ""}},
     {{"a", 0.6}, {"b.x", 0.4}}},
    {"fifo gives all to the first",
     {{"a", 0.5, "SCHEDULING_POLICY='fifo'"}, {"b", 0.5, ""}},
     {{"a", 0.5}, {"a", 0}, {"a", 0}, {"b", 0.5}}},
    {"a cap holds on an idle machine",
     {{"a", 1, "MAX_FRACTION=0.25"}},
     {{"a", 0.125}, {"a", 0.125}}},
    {"a cap leaves the rest to others",
     {{"a", 0.8, "MAX_FRACTION=0.3"}, {"b", 0.2, ""}},
     {{"a", 0.3}, {"b", 0.7}}},
    {"a cap is no guarantee",
     {{"a", 0.2, "MAX_FRACTION=0.5"}, {"b", 0.8, ""}},
     {{"a", 0.2}, {"b", 0.8}}},
    {"a cap covers the children",
     {{"a", 1, "MAX_FRACTION=0.5"}, {"a.x", 0.8, ""}, {"a.y", 0.2, ""}},
     {{"a.x", 0.4}, {"a.y", 0.1}}},
    {"unmanaged queries take what no pool wants",
     {{"a", 1, "MAX_FRACTION=0.4"}},
     {{"a", 0.4}, {"none", 0.3}, {"none", 0.3}}},
};

TEST_TIMES(pools_get_their_fractions_on_any_number_of_cores,
           G_N_ELEMENTS(divisions) * G_N_ELEMENTS(core_counts))
{
    const __typeof__(divisions[0]) *division = &divisions[_i / G_N_ELEMENTS(core_counts)];
    use_cores(core_counts[_i % G_N_ELEMENTS(core_counts)]);
    for (int i = 0; division->pools[i].path; i++)
        draft_pool(division->pools[i].path, division->pools[i].fraction, MAX_ROWS,
                   division->pools[i].options);
    activate_draft();
    for (int i = 0; division->queries[i].pool; i++) {
        submit(division->queries[i].pool);
        pass_ms(300);
    }
    measure_shares();
    for (guint i = 0; i < rig.queries->len; i++)
        ck_assert_msg(ABS(share_of(rig.queries->pdata[i]) - division->queries[i].share) < 0.005,
                      "%s, on %d cores: query %u got %.4f", division->name, rig.capacity.cores, i,
                      share_of(rig.queries->pdata[i]));
}

static void activate_bi_and_etl(double bi_fraction, const char *bi_options)
{
    draft_pool("bi", bi_fraction, 8, bi_options);
    draft_pool("etl", 1 - bi_fraction, 8, "");
    activate_draft();
}

/* The milliseconds that a query takes when it needs the whole machine for `work_ms`. */
static int64_t latency_of(const char *pool, int work_ms)
{
    const Query *query = submit(pool);
    job(query)->work_us = (int64_t)work_ms * 1000 * rig.capacity.cores;
    for (int waited = 0; !query_has_ended(query) && waited < 100000; waited++)
        pass_ms(1);
    assert_where(query, "FINISHED");
    return query->metrics[METRIC_ELAPSED_MS];
}

TEST_EACH(a_short_query_in_an_idle_pool_runs_at_full_speed_among_hogs, core_counts)
{
    use_cores(core_counts[_i]);
    activate_bi_and_etl(0.75, "");
    for (int i = 0; i < 6; i++)
        submit("etl");
    for (int i = 0; i < 20; i++) {
        pass_ms(101);
        ck_assert_int_eq(latency_of("bi", 40), 40);
    }
}

TEST(a_batch_job_that_arrives_second_does_not_go_first)
{
    activate_bi_and_etl(0.75, "");
    const Query *dashboard = submit("bi");
    job(dashboard)->work_us = 40000 * (int64_t)rig.capacity.cores;
    pass_ms(10);
    submit("etl");
    pass_ms(45);
    assert_where(dashboard, "FINISHED");
}

TEST(a_burst_of_serial_queries_soon_fills_a_large_machine)
{
    use_cores(64);
    draft_pool("a", 1, 64, "");
    activate_draft();
    for (int i = 0; i < 64; i++)
        job(submit("a"))->threads = 1;
    pass_ms(200);
    for (guint i = 0; i < rig.queries->len; i++)
        ck_assert_int_gt(((Query *)rig.queries->pdata[i])->cores, 0);
}

TEST(short_queries_of_a_burst_run_one_after_another)
{
    draft_pool("a", 1, 8, "");
    activate_draft();
    for (int i = 0; i < 8; i++)
        job(submit("a"))->work_us = 30000 * (int64_t)rig.capacity.cores;
    pass_ms(45);
    assert_where(rig.queries->pdata[0], "FINISHED");
    ck_assert_double_eq(job(rig.queries->pdata[2])->cpu_us, 0);
}

TEST(under_short_first_no_old_query_cuts_in_on_a_short_one)
{
    use_cores(2);
    draft_pool("a", 1, 8, "SCHEDULING_POLICY='short_first'");
    activate_draft();
    for (int i = 0; i < 6; i++)
        submit("a");
    pass_ms(2000);
    for (int i = 0; i < 30; i++) {
        pass_ms(103);
        ck_assert_int_eq(latency_of("a", 25), 25);
    }
}

TEST(short_queries_with_short_pauses_keep_their_credit_against_a_batch_that_starts)
{
    activate_bi_and_etl(0.75, "");
    for (int i = 0; i < 100; i++) {
        latency_of("bi", 25);
        pass_ms(60);
    }
    submit("etl");
    ck_assert_int_eq(latency_of("bi", 25), 25);
}

TEST(a_long_idle_pool_cannot_save_up_its_share)
{
    activate_bi_and_etl(0.5, "");
    submit("etl");
    pass_ms(60000);
    ck_assert_int_gt(latency_of("bi", 1000), 1900);
}

TEST(a_stream_of_short_queries_gets_no_more_than_its_pools_share)
{
    activate_bi_and_etl(0.25, "");
    const Query *hog = submit("etl");
    int64_t start = rig.now;
    while (rig.now - start < INT64_C(20) * G_USEC_PER_SEC)
        latency_of("bi", 10);
    ck_assert_double_eq_tol(job(hog)->cpu_us / rig.capacity.cores / (double)(rig.now - start), 0.75,
                            0.02);
}

static const char *const policies[] = {"SCHEDULING_POLICY='fair'",
                                       "SCHEDULING_POLICY='short_first'"};

TEST_TIMES(a_stream_of_tiny_queries_does_not_starve_an_old_one_in_its_pool, 4)
{
    bool overlapping = _i / 2;
    activate_bi_and_etl(1, policies[_i % 2]);
    const Query *old = submit("bi");
    pass_ms(100);
    double before_us = job(old)->cpu_us;
    Query *tiny = submit("bi");
    for (int i = 0; i < 5000; i++) {
        pass_ms(2);
        Query *next = overlapping ? submit("bi") : NULL;
        finish(tiny);
        tiny = next ? next : submit("bi");
    }
    ck_assert_double_gt(job(old)->cpu_us - before_us, 0.002 * 10e6 * rig.capacity.cores);
}

TEST(short_first_lets_a_newcomer_pass_long_queries_and_fair_does_not)
{
    draft_pool("fair", 0.5, 8, "");
    draft_pool("short", 0.5, 8, policies[1]);
    activate_draft();
    static const char *const pools[] = {"fair", "short"};
    int64_t latencies[2];
    for (int i = 0; i < 2; i++) {
        Query *hogs[] = {submit(pools[i]), submit(pools[i]), submit(pools[i])};
        pass_ms(10000);
        latencies[i] = latency_of(pools[i], 100);
        for (size_t k = 0; k < G_N_ELEMENTS(hogs); k++)
            finish(hogs[k]);
    }
    ck_assert_int_gt(latencies[0], 350);
    ck_assert_int_lt(latencies[1], 130);
}

static const char *const without_a_share[] = {"bi", "unmapped"};

TEST_EACH(a_query_without_a_share_gets_one_percent, without_a_share)
{
    activate_bi_and_etl(0, "");
    submit("etl");
    const Query *query = submit(without_a_share[_i]);
    measure_shares();
    ck_assert_double_eq_tol(share_of(query), 0.01, 0.002);
}

static const double tiny_fractions[] = {1e-300, 1e-9};

TEST_EACH(a_vanishing_fraction_counts_as_none_and_harms_no_other_pool, tiny_fractions)
{
    draft_pool("tiny", tiny_fractions[_i], 1, "");
    draft_pool("a", 0.75 - tiny_fractions[_i], 1, "");
    draft_pool("b", 0.25, 1, "");
    activate_draft();
    const Query *tiny = submit("tiny");
    pass_ms(1000);
    const Query *in_a = submit("a");
    const Query *in_b = submit("b");
    measure_shares();
    ck_assert_double_eq_tol(share_of(tiny), 0.01, 0.002);
    assert_share(in_a, 0.745);
    assert_share(in_b, 0.245);
}

TEST(shares_stay_exact_after_years_without_an_idle_moment)
{
    draft_pool("a", 0.75, 1, "");
    draft_pool("b", 0.25, 1, "");
    draft_pool("tiny", 0.0001, 1, "");
    draft("ALTER POOL p.a SET ALLOC_FRACTION=0.7499");
    activate_draft();
    Query *veteran = submit("tiny");
    for (int month = 0; month < 120; month++) {
        job(veteran)->cpu_us += 256 * 30 * 86400e6;
        pass_ms(20);
    }
    const Query *in_a = submit("a");
    const Query *in_b = submit("b");
    finish(veteran);
    measure_shares();
    assert_share(in_a, 0.75);
    assert_share(in_b, 0.25);
}

TEST(a_serial_query_keeps_its_core_and_lends_the_rest)
{
    activate_bi_and_etl(0.75, "");
    const Query *hog = submit("etl");
    const Query *serial = submit("bi");
    job(serial)->threads = 1;
    measure_shares();
    assert_share(serial, 0.25);
    assert_share(hog, 0.75);
    ck_assert_int_eq(hog->cores, 3);
}

TEST(serial_queries_together_are_held_to_their_pools_share)
{
    activate_bi_and_etl(0.75, "");
    const Query *wide = submit("bi");
    const Query *serial = NULL;
    for (int i = 0; i < 8; i++)
        job(serial = submit("etl"))->threads = 1;
    measure_shares();
    assert_share(wide, 0.75);
    ck_assert_double_eq_tol(share_of(serial), 0.25 / 8, 0.003);
}

TEST(a_first_query_that_waits_for_input_leaves_the_cores_to_the_next_in_fifo)
{
    activate_bi_and_etl(1, "SCHEDULING_POLICY='fifo'");
    const Query *first = submit("bi");
    const Query *second = submit("bi");
    job(first)->threads = 0;
    measure_shares();
    assert_share(second, 1);
    job(first)->threads = rig.capacity.cores;
    measure_shares();
    assert_share(first, 1);
}

TEST(fifo_passes_the_share_on_and_a_moved_query_goes_last)
{
    activate_bi_and_etl(0.5, "");
    Query *oldest = submit("etl");
    Query *first = submit("bi");
    const Query *second = submit("bi");
    pass_ms(500);
    activate_bi_and_etl(0.5, "SCHEDULING_POLICY='fifo'");
    move(oldest, "bi");
    measure_shares();
    assert_share(first, 1);
    finish(first);
    measure_shares();
    assert_share(second, 1);
}

TEST(a_survivor_has_the_whole_machine_at_once)
{
    activate_bi_and_etl(0.99, "");
    const Query *survivor = submit("etl");
    pass_ms(100);
    Query *victim = submit("bi");
    ck_assert_int_eq(survivor->cores, 0);
    stop(victim, QUERY_KILLED);
    ck_assert_int_eq(survivor->cores, rig.capacity.cores);
}

TEST(a_moved_query_gets_the_share_of_its_new_pool)
{
    draft_pool("b", 0.4, 1, "");
    draft_pool("b.x", 0.2, 1, "");
    draft_pool("b.y", 0.8, 2, "");
    draft_pool("a", 0.6, 2, "");
    activate_draft();
    submit("a");
    submit("b.y");
    Query *query = submit("a");
    move(query, "b.y");
    measure_shares();
    assert_share(query, 0.16 + 0.04);
    move(query, "b.x");
    measure_shares();
    assert_share(query, 0.08);
}

TEST(fractions_hold_when_the_machine_changes_size)
{
    use_cores(8);
    activate_bi_and_etl(0.8, "");
    const Query *small = submit("etl");
    const Query *large = submit("bi");
    pass_ms(1000);
    use_cores(2);
    measure_shares();
    assert_share(small, 0.2);
    assert_share(large, 0.8);
}

TEST_TIMES(without_a_plan_or_a_way_to_pause_no_query_is_confined, 2)
{
    rig.capacity.can_pause = _i;
    apply_capacity();
    if (!rig.capacity.can_pause)
        activate_bi_and_etl(0.9, "");
    const Query *queries[] = {submit("bi"), submit("etl")};
    measure_shares();
    assert_share(queries[0], 0.5);
    assert_share(queries[1], 0.5);
}

TEST(a_pool_reports_its_configured_and_its_recent_share)
{
    draft_pool("a", 0.6, 1, "");
    draft_pool("a.x", 0.5, 1, "");
    draft_pool("a.x.y", 0.2, 1, "");
    draft_pool("b", 0.4, 1, "");
    activate_draft();
    ck_assert_double_eq_tol(live_pool("a")->own_share, 0.3, 1e-9);
    ck_assert_double_eq_tol(live_pool("a.x")->own_share, 0.24, 1e-9);
    ck_assert_double_eq_tol(live_pool("a.x.y")->own_share, 0.06, 1e-9);

    submit("a");
    Query *query = submit("b");
    pass_ms(3300);
    ck_assert_double_eq_tol(livepool_recent_cores(live_pool("b"), rig.now), 0.4 * 4, 0.05);
    finish(query);
    pass_ms(2000);
    ck_assert_double_eq(livepool_recent_cores(live_pool("b"), rig.now), 0);
}
