/* The cores that a pool keeps between the steps of a statement. */
#include "support/rig.h"

static Query *hog_beside_bi(int cores, const char *bi_options)
{
    rig.capacity.cores = cores;
    apply_capacity();
    draft_pool("bi", 0.75, 8, bi_options);
    draft_pool("etl", 0.25, 8, "");
    activate_draft();
    Query *hog = submit("etl");
    pass_ms(1000);
    return hog;
}

static void claim(const char *path)
{
    scheduler_claim(rig.scheduler, path, MAX_CLAIM_US, rig.now);
    take_decisions();
}

static const struct {
    int cores;
    int left;
} machines[] = {{1, 0}, {2, 0}, {4, 2}, {64, 62}};

TEST_EACH(a_claim_keeps_a_hog_off_two_cores_until_it_lapses, machines)
{
    const Query *hog = hog_beside_bi(machines[_i].cores, "");
    claim("bi");
    pass_ms(1);
    claim("bi");
    pass_ms(1);
    ck_assert_int_eq(hog->cores, machines[_i].left);
    pass_ms(1);
    ck_assert_int_eq(hog->cores, machines[_i].cores);
}

TEST(a_claim_bridges_the_end_of_a_query_and_takes_nothing_beside_it)
{
    const Query *hog = hog_beside_bi(4, "");
    Query *query = submit("bi");
    job(query)->threads = 3;
    pass_ms(100);
    claim("bi");
    ck_assert_int_eq(query->cores, 4);
    ck_assert_int_eq(hog->cores, 1);
    finish(query);
    ck_assert_int_eq(hog->cores, 2);
    pass_ms(2);
    ck_assert_int_eq(hog->cores, 4);
}

TEST(a_claim_takes_nothing_from_its_own_pool_and_an_unknown_pool_has_none)
{
    const Query *hog = hog_beside_bi(2, "");
    claim("etl");
    claim("no such pool");
    ck_assert_int_eq(hog->cores, 2);
    pass_ms(2);
}

TEST(a_neighbours_calls_wait_for_a_claim)
{
    Query *hog = hog_beside_bi(2, "");
    claim("bi");
    finish(hog);
    ck_assert_int_gt(scheduler_pool_delay(rig.scheduler, "etl", rig.now), 0);
    ck_assert_int_eq(scheduler_pool_delay(rig.scheduler, "bi", rig.now), 0);
    pass_ms(2);
    ck_assert_int_eq(scheduler_pool_delay(rig.scheduler, "etl", rig.now), 0);
}

static bool calls_wait(const char *path)
{
    return scheduler_pool_delay(rig.scheduler, path, rig.now) > 0;
}

TEST(calls_give_way_to_a_larger_pool_until_it_has_had_its_share)
{
    Query *hog = hog_beside_bi(2, "");
    finish(hog);
    pass_ms(3000);
    submit("bi");
    pass_ms(20);
    ck_assert(calls_wait("etl"));
    ck_assert(!calls_wait("bi"));
    pass_ms(3000);
    ck_assert(!calls_wait("etl"));
}

TEST(calls_do_not_wait_while_there_are_cores_for_them)
{
    finish(hog_beside_bi(8, ""));
    job(submit("bi"))->threads = 2;
    pass_ms(200);
    ck_assert(!calls_wait("etl"));
}

TEST(calls_do_not_wait_for_a_query_that_waits_for_its_client)
{
    finish(hog_beside_bi(2, ""));
    job(submit("bi"))->threads = 0.05;
    pass_ms(100);
    ck_assert(!calls_wait("etl"));
}

TEST(calls_take_the_core_that_a_long_serial_query_leaves)
{
    finish(hog_beside_bi(2, ""));
    job(submit("bi"))->threads = 1;
    pass_ms(200);
    ck_assert(calls_wait("etl"));
    pass_ms(400);
    ck_assert(!calls_wait("etl"));
}

TEST(a_pool_past_its_cap_gets_nothing_by_a_claim)
{
    const Query *hog = hog_beside_bi(2, "MAX_FRACTION=0.01");
    Query *query = submit("bi");
    job(query)->cpu_us = 10000;
    finish(query);
    claim("bi");
    ck_assert_int_eq(hog->cores, 2);
    pass_ms(2);
}

TEST(a_neighbour_that_claims_all_the_time_does_not_slow_a_short_query)
{
    finish(hog_beside_bi(2, ""));
    const Query *query = submit("bi");
    job(query)->work_us = 80000;
    for (int i = 0; i < 40; i++) {
        claim("etl");
        pass_ms(1);
    }
    assert_where(query, "FINISHED");
    pass_ms(2);
}

TEST(a_client_that_never_rests_idles_only_its_pools_ration)
{
    const Query *hog = hog_beside_bi(2, "");
    double before_us = job(hog)->cpu_us;
    for (int i = 0; i < 10000; i++) {
        claim("bi");
        pass_ms(1);
    }
    ck_assert_double_eq_tol((job(hog)->cpu_us - before_us) / 20e6, 1 - 0.75 * 0.1, 0.003);
}

TEST(claims_are_paid_for_from_the_pools_share)
{
    const Query *hog = hog_beside_bi(2, "");
    Query *query = submit("bi");
    pass_ms(2000);
    double before_us = job(hog)->cpu_us;
    for (int i = 0; i < 1000; i++) {
        finish(query);
        claim("bi");
        pass_ms(1);
        query = submit("bi");
        pass_ms(29);
    }
    ck_assert_double_eq_tol((job(hog)->cpu_us - before_us) / 60e6, 0.25, 0.003);
}

TEST(a_change_of_plan_drops_the_claims)
{
    const Query *hog = hog_beside_bi(2, "");
    claim("bi");
    activate(NULL);
    ck_assert_int_eq(hog->cores, 2);
    claim(NULL);
    ck_assert_int_eq(hog->cores, 2);
}

static int64_t spell_after_pause(Caller *caller, int64_t pause_us)
{
    rig.now += pause_us;
    caller_calls(caller, rig.now);
    return caller_is_answered(caller, rig.now);
}

TEST(a_claim_lasts_as_long_as_the_client_needs_and_not_at_all_for_a_slow_one)
{
    Caller caller = {0};
    ck_assert_int_eq(spell_after_pause(&caller, 100000), MIN_CLAIM_US);
    ck_assert_int_eq(spell_after_pause(&caller, 100), MIN_CLAIM_US);
    ck_assert_int_eq(spell_after_pause(&caller, 700), 1400);
    ck_assert_int_eq(spell_after_pause(&caller, 1900), MAX_CLAIM_US);
    for (int i = 0; i < 20; i++)
        spell_after_pause(&caller, 100);
    ck_assert_int_eq(spell_after_pause(&caller, 100000), MIN_CLAIM_US);
    spell_after_pause(&caller, 100000);
    ck_assert_int_eq(spell_after_pause(&caller, 100000), 0);
    ck_assert_int_eq(spell_after_pause(&caller, 100), MIN_CLAIM_US);
}
