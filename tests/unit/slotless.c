#include "support/rig.h"
#include "support/suite.h"

#define BRIEF_US 100

static void drop_decisions(void)
{
    for (Decision *decision; (decision = scheduler_next_decision(rig.scheduler));)
        decision_free(decision);
}

static Query *work(const char *user, const char *application, Allowance allowance)
{
    Identity identity;
    identity_init(&identity, user, NULL, application, NULL);
    Query *query = query_new(identity, rig.now, NULL);
    query->allowance = allowance;
    scheduler_arrive(rig.scheduler, query, rig.now);
    scheduler_work(rig.scheduler, query, WORK_ORDINARY, rig.now);
    drop_decisions();
    return query;
}

static void end(Query *query)
{
    scheduler_finish(rig.scheduler, query, rig.now);
    query_unref(query);
    drop_decisions();
}

static void pass_brief_time(Query *hog)
{
    rig.now += BRIEF_US;
    if (hog)
        scheduler_sample(
            hog, &(Sample){hog->sampled_us + (int64_t)hog->cores * BRIEF_US, .demand = 1}, rig.now);
    if (scheduler_next_tick(rig.scheduler) <= rig.now)
        scheduler_tick(rig.scheduler, rig.now);
    drop_decisions();
}

/* Statements that each end long before a tick, on one core. Returns the part of it that they get.
 */
static double storm(const char *application, Allowance allowance, Query *hog)
{
    const int steps = 200000;
    int ended = 0;
    Query *query = work("ann", application, allowance);
    for (int i = 0; i < steps; i++) {
        bool runs = query->cores > 0;
        if (runs)
            scheduler_charge(rig.scheduler, query, BRIEF_US, rig.now);
        pass_brief_time(hog);
        if (runs) {
            end(query);
            ended++;
            query = work("ann", application, allowance);
        }
    }
    end(query);
    return (double)ended / steps;
}

static void plan_on_one_core(const char *etl_options)
{
    rig.capacity.cores = 1;
    apply_capacity();
    draft_pool("bi", 0.75, 1, "");
    draft_pool("etl", 0.25, 1, etl_options);
    activate_draft();
}

TEST(brief_statements_are_held_to_a_cap)
{
    plan_on_one_core("MAX_FRACTION=0.1");
    ck_assert_double_eq_tol(storm("etl", ALLOWANCE_NONE, NULL), 0.1, 0.01);
}

TEST(brief_statements_are_held_to_a_share)
{
    plan_on_one_core("");
    Query *hog = submit("bi");
    ck_assert_double_eq_tol(storm("etl", ALLOWANCE_NONE, hog), 0.25, 0.02);
}

TEST(a_storm_uses_up_its_users_allowance_and_nobody_elses)
{
    plan_on_one_core("MAX_FRACTION=0.001");
    ck_assert_double_eq_tol(storm("etl", ALLOWANCE_SMALL, NULL), 0.075, 0.005);
    Query *small = work("ann", "etl", ALLOWANCE_SMALL);
    scheduler_charge(rig.scheduler, small, 10000, rig.now);
    Query *others = work("bob", "etl", ALLOWANCE_SMALL);
    Query *urgent = work("ann", "etl", ALLOWANCE_URGENT);
    ck_assert(!small->cores && others->cores && urgent->cores);
    end(small);
    end(others);
    end(urgent);
}

TEST(an_allowance_lets_a_short_query_finish_but_does_not_wait_long)
{
    plan_on_one_core("");
    Query *dashboard = submit("bi");
    scheduler_charge_pool(rig.scheduler, "etl", 1000000, rig.now);
    Query *small = work("bob", "etl", ALLOWANCE_URGENT);
    ck_assert_int_eq(small->cores, 0);
    ck_assert_int_gt(scheduler_allowance_delay(rig.scheduler, "etl", rig.now), 0);
    ck_assert_int_eq(scheduler_allowance_delay(rig.scheduler, "bi", rig.now), 0);
    for (int i = 0; i < 1400; i++)
        pass_brief_time(dashboard);
    ck_assert_int_eq(small->cores, 0);
    for (int i = 0; i < 200; i++)
        pass_brief_time(dashboard);
    ck_assert_int_eq(small->cores, 1);
    end(small);
}

TEST(an_allowance_does_not_wait_for_a_pool_that_has_had_its_share)
{
    plan_on_one_core("MAX_FRACTION=0.001");
    submit("bi");
    pass_ms(3000);
    scheduler_charge_pool(rig.scheduler, "etl", 100000, rig.now);
    Query *small = work("bob", "etl", ALLOWANCE_SMALL);
    ck_assert_int_eq(small->cores, 1);
    ck_assert_int_eq(scheduler_allowance_delay(rig.scheduler, "etl", rig.now), 0);
    end(small);
}

TEST(cpu_with_no_query_delays_its_pool_alone)
{
    plan_on_one_core("MAX_FRACTION=0.1");
    scheduler_charge_pool(rig.scheduler, "etl", 55000, rig.now);
    ck_assert_double_eq_tol(scheduler_pool_delay(rig.scheduler, "etl", rig.now), 500000, 2);
    ck_assert_int_eq(scheduler_pool_delay(rig.scheduler, "bi", rig.now), 0);
    ck_assert_int_eq(scheduler_next_tick(rig.scheduler), NEVER);
}

TEST(a_long_line_of_statements_adds_no_leaves_and_survives_a_switch)
{
    plan_on_one_core("");
    Query *queries[1000];
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        queries[i] = work("ann", "etl", ALLOWANCE_NONE);
    ck_assert_uint_eq(scheduler_working(rig.scheduler)->length, 64);
    scheduler_activate(rig.scheduler, NULL, rig.now);
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        assert_where(queries[i], "WORKING unmanaged");
        ck_assert_int_eq(queries[i]->cores, 1);
        end(queries[i]);
    }
}
