/* Where queries' time is booked, on the modelled machine and from single readings. */
#include "support/rig.h"
#include "support/suite.h"

#define MS INT64_C(1000)

static int64_t part_ms(const Timesheet *sheet, Cause cause)
{
    int64_t us[CAUSE_COUNT];
    timesheet_parts(sheet, us);
    return (us[cause] + MS / 2) / MS;
}

static const Timesheet *sheet_of(const Query *query)
{
    scheduler_account(rig.scheduler, query, true, rig.now);
    return query->timesheet;
}

static double fraction(const Query *query, Cause cause)
{
    return (double)(part_ms(sheet_of(query), cause) * MS) / (double)(rig.now - query->submitted_at);
}

#define assert_fraction(query, cause, expected)                                                    \
    ck_assert_double_eq_tol(fraction(query, cause), expected, 0.02)

static const char *longest_wait(const Query *query)
{
    const Wait *wait = timesheet_longest_wait(sheet_of(query));
    return wait ? format("%s %s", curb_names[wait->curb], wait->pool ? wait->pool : "-") : "";
}

static int64_t held_ms(const Query *waiter, Possession had, const Query *holder)
{
    const GArray *rivals = sheet_of(waiter)->rivals;
    for (guint i = 0; i < rivals->len; i++) {
        const Rival *rival = &g_array_index(rivals, Rival, i);
        if (rival->had == had && !g_strcmp0(rival->id, holder->timesheet->id))
            return (rival->us + MS / 2) / MS;
    }
    return 0;
}

TEST(a_share_throttles_and_names_who_had_the_cores)
{
    draft_pool("bi", 0.75, 1, "");
    draft_pool("etl", 0.25, 1, "");
    activate_draft();
    Query *bi = submit("bi");
    Query *etl = submit("etl");
    pass_ms(20000);
    assert_fraction(bi, CAUSE_THROTTLED, 0.25);
    assert_fraction(etl, CAUSE_THROTTLED, 0.75);
    assert_fraction(etl, CAUSE_WORK, 0.25);
    ck_assert_str_eq(longest_wait(etl), "ALLOC_FRACTION etl");
    ck_assert_int_eq(held_ms(etl, HAD_CORES, bi), part_ms(sheet_of(etl), CAUSE_THROTTLED));
}

TEST(being_confined_counts_in_proportion)
{
    draft_pool("a", 1, 2, "SCHEDULING_POLICY='fifo'");
    activate_draft();
    Query *first = submit("a");
    job(first)->threads = 3;
    Query *second = submit("a");
    pass_ms(10000);
    ck_assert_int_eq(second->cores, 1);
    assert_fraction(second, CAUSE_THROTTLED, 0.75);
    assert_fraction(first, CAUSE_WORK, 1);
    ck_assert_str_eq(longest_wait(second), "SCHEDULING_POLICY a");
}

TEST(with_no_plan_the_kernel_throttles)
{
    Query *one = submit(NULL);
    Query *other = submit(NULL);
    pass_ms(1000);
    assert_fraction(one, CAUSE_THROTTLED, 0.5);
    ck_assert_str_eq(longest_wait(one), "cores -");
    ck_assert_int_eq(held_ms(one, HAD_CORES, other), 500);
}

TEST(a_parents_cap_is_not_put_down_to_a_hog)
{
    draft_pool("etl", 0.5, 1, "MAX_FRACTION=0.2");
    draft_pool("etl.x", 1, 1, "");
    draft_pool("bi", 0.5, 1, "");
    activate_draft();
    Query *query = submit("etl.x");
    pass_ms(10000);
    assert_fraction(query, CAUSE_CAPPED, 0.8);
    submit("bi");
    pass_ms(10000);
    assert_fraction(query, CAUSE_CAPPED, 0.8);
    ck_assert_str_eq(longest_wait(query), "MAX_FRACTION etl");
}

TEST(a_queue_keeps_the_limit_that_lasted_longest_and_the_holders_that_left)
{
    draft_pool("a", 1, 2, "USER_PARALLELISM=1");
    activate_draft();
    Query *own = submit_as("ann", "a", NULL);
    Query *bobs = submit_as("bob", "a", NULL);
    Query *ahead = submit_as("cat", "a", NULL);
    Query *waiter = submit_as("ann", "a", NULL);
    pass_ms(100);
    finish(own);
    pass_ms(300);
    finish(bobs);
    assert_where(waiter, "RUNNING in a");
    ck_assert_str_eq(longest_wait(waiter), "QUERY_PARALLELISM a");
    ck_assert_int_eq(timesheet_longest_wait(sheet_of(waiter))->us, 300 * MS);
    ck_assert_int_eq(held_ms(waiter, HAD_SLOT, own), 100);
    ck_assert_int_eq(held_ms(waiter, HAD_SLOT, bobs), 400);
    ck_assert_int_eq(held_ms(waiter, HAD_SLOT, ahead), 300);
}

TEST(a_long_holder_is_not_lost_among_many_short_ones)
{
    draft_pool("a", 1, 1, "");
    activate_draft();
    Query *slow = submit("a");
    for (int i = 0; i < 200; i++)
        job(submit("a"))->work_us = 4 * MS;
    Query *waiter = submit("a");
    pass_ms(500);
    finish(slow);
    pass_ms(300);
    assert_where(waiter, "RUNNING in a");
    ck_assert_int_eq(held_ms(waiter, HAD_SLOT, slow), 500);
    ck_assert_uint_le(sheet_of(waiter)->rivals->len, MAX_RIVALS);
}

static Timesheet *metered(void)
{
    Timesheet *sheet = until_test_ends(timesheet_new("q", 0), (GDestroyNotify)timesheet_free);
    timesheet_enter(sheet, "a", STANDS_WITH_SLOT, 0);
    timesheet_begin(sheet, (Activity){CAUSE_OTHER, true}, 0);
    return sheet;
}

static void take_reading(Timesheet *sheet, int64_t cpu_ms, Meters meters, int64_t at_ms)
{
    timesheet_count(sheet, cpu_ms * MS, (int64_t[METRIC_COUNT]){0});
    timesheet_read(sheet, meters, true, (Restraint){0}, at_ms * MS);
}

TEST(time_that_no_meter_explains_is_not_taken_for_work)
{
    Timesheet *sheet = metered();
    take_reading(sheet, 10, (Meters){.io_us = 20 * MS, .process_wait_us = 30 * MS}, 100);
    take_reading(sheet, 410, (Meters){0}, 200);
    ck_assert_int_eq(part_ms(sheet, CAUSE_WORK), 110);
    ck_assert_int_eq(part_ms(sheet, CAUSE_IO), 20);
    ck_assert_int_eq(part_ms(sheet, CAUSE_PROCESS_WAIT), 30);
    ck_assert_int_eq(part_ms(sheet, CAUSE_OTHER), 40);
}

TEST(a_wait_that_is_reported_late_explains_what_was_before)
{
    Timesheet *sheet = metered();
    take_reading(sheet, 0, (Meters){0}, 90);
    take_reading(sheet, 0, (Meters){.core_wait_us = 200 * MS}, 100);
    ck_assert_int_eq(part_ms(sheet, CAUSE_STARVED), 100);
}

TEST(work_beside_a_full_spool_is_no_wait_for_the_client)
{
    Timesheet *sheet = metered();
    timesheet_set_cause(sheet, CAUSE_CLIENT_WAIT, 0);
    take_reading(sheet, 30, (Meters){0}, 100);
    ck_assert_int_eq(part_ms(sheet, CAUSE_WORK), 30);
    ck_assert_int_eq(part_ms(sheet, CAUSE_CLIENT_WAIT), 70);
}
