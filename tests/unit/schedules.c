#include "store/schedules.h"

#include "base/text.h"
#include "server/run/schedule/round.h"
#include "store/versions.h"
#include "support/admin.h"
#include "support/scratch.h"

/* Hours since a midnight in 2027, as a time. */
#define AT(hours) ((int64_t)((20820 * 24 + (hours)) * 3600) * G_USEC_PER_SEC)

static void add_schedule(char *name, char *cron, char *zone, int64_t next_time)
{
    store_begin(admin.store);
    schedules_add(admin.store, &(Schedule){name, cron, zone, name, "admin", next_time, 0});
    ck_assert(store_end(admin.store, NULL));
}

/* Each schedule has the name of its plan. It is noon. */
static void set_up(void)
{
    admin.store = until_test_ends(store_open(scratch_folder(), NULL), (GDestroyNotify)store_close);
    ck_assert_ptr_nonnull(admin.store);
    run("CREATE RESOURCE PLAN day; CREATE RESOURCE PLAN night;"
        "ALTER RESOURCE PLAN day ENABLE ACTIVATE; ALTER RESOURCE PLAN night ENABLE");
    add_schedule("day", "0 7 * * *", "UTC", AT(31));
    add_schedule("night", "0 20 * * *", "UTC", AT(20));
}

/* Runs a round, checks the time of the next, and says what came of each switch. */
static const char *round_at(int64_t now, int64_t next)
{
    static const char *const words[] = {"done", "skipped", "failed"};
    g_auto(Edit) edit = {0};
    edit_init(&edit, admin.plans, admin.host);
    g_autoptr(GArray) switches = switches_new();
    store_begin(admin.store);
    ck_assert_int_eq(round_run(admin.store, &edit, now, switches), next);
    ck_assert(store_end(admin.store, NULL));
    g_autoptr(GPtrArray) outcomes = g_ptr_array_new();
    for (guint i = 0; i < switches->len; i++) {
        const Switch *made = &g_array_index(switches, Switch, i);
        g_ptr_array_add(outcomes, format("%s %s", made->schedule, words[made->status]));
    }
    return kept(text_join(outcomes, ", "));
}

static void switch_by_hand_at(int64_t time)
{
    store_begin(admin.store);
    versions_add(admin.store, plan_named("day"), &(Activation){"ann", "ACTIVATE", NULL, time});
    ck_assert(store_end(admin.store, NULL));
}

TEST(a_switch_is_made_once_when_it_is_due)
{
    set_up();
    switch_by_hand_at(AT(19));
    ck_assert_pstr_eq(round_at(AT(20) - 1, AT(20)), "");
    ck_assert_pstr_eq(round_at(AT(20), AT(31)), "night done");
    ck_assert_pstr_eq(round_at(AT(20), AT(31)), "");
    ck_assert_pstr_eq(statuses(), "day=ENABLED night=ACTIVE");
}

TEST(of_many_missed_switches_the_last_is_made)
{
    set_up();
    ck_assert_pstr_eq(round_at(AT(2400 + 6), AT(2400 + 7)), "night done, day skipped");
    ck_assert_pstr_eq(round_at(AT(4800 + 8), AT(4800 + 20)), "day done, night skipped");
}

TEST(a_missed_switch_gives_way_to_a_later_one_by_hand)
{
    set_up();
    switch_by_hand_at(AT(21));
    ck_assert_pstr_eq(round_at(AT(22), AT(31)), "night skipped");
    ck_assert_pstr_eq(statuses(), "day=ACTIVE night=ENABLED");
}

TEST(if_the_last_fails_the_one_before_it_is_made)
{
    set_up();
    run("ALTER RESOURCE PLAN day DISABLE");
    ck_assert_pstr_eq(round_at(AT(32), AT(44)), "day failed, night done");
}

TEST(of_two_at_one_time_the_first_by_name_prevails)
{
    set_up();
    run("CREATE RESOURCE PLAN evening; ALTER RESOURCE PLAN evening ENABLE");
    add_schedule("evening", "0 20 * * *", "UTC", AT(20));
    ck_assert_pstr_eq(round_at(AT(20), AT(31)), "evening done, night skipped");
}

TEST(a_small_step_back_of_the_clock_repeats_nothing)
{
    set_up();
    ck_assert_pstr_eq(round_at(AT(20), AT(31)), "night done");
    ck_assert_pstr_eq(round_at(AT(19), AT(31)), "");
    ck_assert_pstr_eq(round_at(AT(20), AT(31)), "");
}

TEST(a_clock_that_was_far_ahead_leaves_no_schedule_stuck)
{
    set_up();
    round_at(AT(24000 + 8), AT(24000 + 20));
    switch_by_hand_at(AT(24000 + 9));
    ck_assert_pstr_eq(round_at(AT(12), AT(20)), "");
    ck_assert_pstr_eq(round_at(AT(20), AT(31)), "night done");
}

TEST(a_zone_that_has_gone_fails_its_schedule_alone)
{
    set_up();
    add_schedule("lost", "0 20 * * *", "Atlantis/Poseidonia", AT(20));
    ck_assert_pstr_eq(round_at(AT(19), AT(20)), "");
    ck_assert_pstr_eq(round_at(AT(20), AT(21)), "lost failed, night done");
}
