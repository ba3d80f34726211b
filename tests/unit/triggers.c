/* Triggers at work, and MOVE. */
#include "support/rig.h"

#define SLOW "EXECUTION_TIME > 100 DO "

static void draft_two_pools(const char *options_of_b)
{
    draft_pool("a", 0.6, 1, "");
    draft_pool("b", 0.4, 1, options_of_b);
}

static const struct {
    const char *counter;
    Metric metric;
} measured[] = {
    {"bytes_read", METRIC_BYTES_READ},       {"FILE_BYTES_WRITTEN", METRIC_BYTES_WRITTEN},
    {"SPILLED_BYTES", METRIC_SPILLED_BYTES}, {"PEAK_MEMORY_BYTES", METRIC_PEAK_MEMORY},
    {"ROWS_RETURNED", METRIC_ROWS_RETURNED}, {"INPUT_FILES", METRIC_INPUT_FILES},
    {"CREATED_FILES", METRIC_CREATED_FILES},
};

TEST_EACH(a_limit_of_zero_fires_on_the_first_unit, measured)
{
    draft_two_pools("");
    draft_trigger("t", format("%s > 0 DO KILL", measured[_i].counter), "POOL a");
    activate_draft();
    const Query *query = submit("a");
    pass_ms(100);
    assert_where(query, "RUNNING in a");
    job(query)->reading.metrics[measured[_i].metric] = 1;
    pass_ms(10);
    assert_where(query, "KILLED");
    ck_assert_pstr_eq(
        query->end_reason,
        format("Trigger { name: t, expression: %s > 0, action: KILL } violated. Current value: 1",
               measured[_i].counter));
}

TEST(queries_killed_together_each_report_their_own_value)
{
    draft_pool("a", 1, 3, "");
    draft_trigger("t", "BYTES_READ > 10 DO KILL", "POOL a");
    activate_draft();
    const Query *queries[] = {submit("a"), submit("a"), submit("a")};
    for (int i = 0; i < 3; i++)
        job(queries[i])->reading.metrics[METRIC_BYTES_READ] = 20 + i;
    pass_ms(5);
    for (int i = 0; i < 3; i++)
        assert_contains(queries[i]->end_reason, format("Current value: %d", 20 + i));
}

TEST(a_query_that_passes_a_limit_between_ticks_is_killed_at_its_end_but_not_moved)
{
    draft_two_pools("");
    draft_trigger("kill", "BYTES_READ > 10 DO KILL", "POOL a");
    draft_trigger("move", "BYTES_READ > 5 DO MOVE TO b", "POOL a");
    activate_draft();
    for (int bytes = 10; bytes <= 11; bytes++) {
        Query *query = submit("a");
        job(query)->reading.metrics[METRIC_BYTES_READ] = bytes;
        finish(query);
        assert_where(query, bytes == 10 ? "FINISHED" : "KILLED");
        ck_assert_str_eq(query->pool_path, "a");
    }
}

TEST(each_clock_counts_its_own_part_of_a_querys_life)
{
    draft_two_pools("MAX_FRACTION=0.25");
    activate_draft();
    Query *in_a = submit("a");
    Query *in_b = submit("b");
    Query *query = submit("a");
    pass_ms(100);
    finish(in_a);
    pass_ms(200);
    move(query, "b");
    pass_ms(400);
    finish(in_b);
    pass_ms(800);
    finish(query);
    ck_assert_int_eq(query->metrics[METRIC_ELAPSED_MS], 1500);
    ck_assert_int_eq(query->metrics[METRIC_QUEUE_MS], 500);
    ck_assert_int_eq(query->metrics[METRIC_EXECUTION_MS], 1000);
    ck_assert_int_eq(query->metrics[METRIC_CPU_MS], (int64_t)job(query)->cpu_us / 1000);
}

static const struct {
    const char *condition, *afterwards;
} on_queued[] = {
    {"ELAPSED_TIME > 1s", "KILLED"},
    {"QUEUE_TIME >= 1001", "KILLED"},
    {"QUEUE_TIME = 1001 AND ELAPSED_TIME > 20", "KILLED"},
    {"EXECUTION_TIME > 1s", "QUEUED in a"},
    {"BYTES_READ < 1", "QUEUED in a"},
};

TEST_EACH(only_time_triggers_see_a_queued_query, on_queued)
{
    draft_two_pools("");
    activate_draft();
    submit("a");
    draft_two_pools("");
    draft_trigger("t", format("%s DO KILL", on_queued[_i].condition), "POOL a");
    activate_draft();
    const Query *query = submit("a");
    pass_ms(1000);
    assert_where(query, "QUEUED in a");
    pass_ms(1);
    assert_where(query, on_queued[_i].afterwards);
}

/* Whether it kills a query in pool a, in its child, mapped UNMANAGED, and not mapped at all. */
static const struct {
    const char *scope;
    bool kills[4];
} scopes[] = {
    {"POOL a", {true, false, false, false}},
    {"UNMANAGED", {false, false, true, true}},
    {"RESOURCE PLAN", {true, true, true, true}},
    {NULL, {false, false, false, true}},
};

TEST_EACH(a_trigger_watches_only_what_it_is_attached_to, scopes)
{
    draft_pool("a", 1, 1, "");
    draft_pool("a.x", 0.5, 1, "");
    draft("CREATE APPLICATION MAPPING 'exempt' IN p UNMANAGED");
    draft_trigger("other", "ROWS_RETURNED > 1 DO LOG", "POOL a.x");
    draft_trigger("t", SLOW "KILL", scopes[_i].scope);
    activate_draft();
    const Query *queries[] = {submit("a"), submit("a.x"), submit("exempt"), submit(NULL)};
    pass_ms(200);
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++)
        ck_assert_int_eq(queries[i]->state, scopes[_i].kills[i] ? QUERY_KILLED : QUERY_RUNNING);
}

TEST(log_fires_once_and_changes_nothing)
{
    draft_two_pools("");
    draft_trigger("t", SLOW "LOG", "POOL a");
    activate_draft();
    const Query *query = submit("a");
    pass_ms(1000);
    assert_where(query, "RUNNING in a");
    ck_assert_int_eq(job(query)->firings, 1);
    assert_contains(job(query)->told->str, "action: LOG } violated. Current value: 110");
}

TEST(kill_beats_move)
{
    draft_two_pools("");
    draft_trigger("first", SLOW "MOVE TO b", "POOL a");
    draft_trigger("second", SLOW "KILL", "POOL a");
    activate_draft();
    const Query *query = submit("a");
    pass_ms(200);
    assert_contains(query->end_reason, "name: second");
    ck_assert_int_eq(job(query)->firings, 1);
}

TEST(a_move_that_leads_nowhere_does_not_mask_one_that_works)
{
    draft_two_pools("");
    draft_trigger("first", SLOW "MOVE TO a", "POOL a");
    draft_trigger("second", SLOW "MOVE TO b", "POOL a");
    activate_draft();
    const Query *query = submit("a");
    pass_ms(200);
    assert_where(query, "RUNNING in b");
    assert_contains(job(query)->told->str, "Moved to pool b by trigger second");
}

TEST(a_move_on_an_unmanaged_query_does_not_stop_other_triggers)
{
    draft_two_pools("");
    draft_trigger("first", SLOW "MOVE TO b", "UNMANAGED");
    draft_trigger("second", SLOW "KILL", "POOL a");
    activate_draft();
    const Query *unmanaged = submit(NULL);
    const Query *managed = submit("a");
    pass_ms(105);
    assert_where(unmanaged, "RUNNING unmanaged");
    assert_where(managed, "KILLED");
}

TEST(moves_chain_across_pools_and_only_the_destinations_triggers_apply)
{
    draft_two_pools("");
    draft_pool("b.x", 0.5, 1, "");
    draft_trigger("down", SLOW "MOVE TO b", "POOL a");
    draft_trigger("left_behind", "EXECUTION_TIME > 150 DO KILL", "POOL a");
    draft_trigger("further", "EXECUTION_TIME > 200 DO MOVE TO b.x", "POOL b");
    draft_trigger("enough", "EXECUTION_TIME > 300 DO KILL", "POOL b.x");
    activate_draft();
    const Query *query = submit("a");
    pass_ms(300);
    assert_where(query, "RUNNING in b.x");
    pass_ms(10);
    assert_contains(query->end_reason, "name: enough");
    ck_assert_int_eq(job(query)->starts, 1);
}

TEST(moves_cannot_loop)
{
    draft_two_pools("");
    draft_trigger("there", SLOW "MOVE TO b", "POOL a");
    draft_trigger("back", SLOW "MOVE TO a", "POOL b");
    activate_draft();
    const Query *query = submit("a");
    pass_ms(1000);
    assert_where(query, "RUNNING in a");
    ck_assert_int_eq(job(query)->firings, 2);
}

TEST(a_move_to_a_full_pool_frees_the_slot_and_waits_paused_at_the_front)
{
    draft_two_pools("MAX_QUEUED=1, QUEUE_TIMEOUT=1s");
    draft_trigger("t", SLOW "MOVE TO b", "POOL a");
    activate_draft();
    Query *holder = submit("b");
    const Query *queued_in_b = submit("b");
    const Query *moved = submit("a");
    const Query *queued_in_a = submit("a");
    pass_ms(105);
    assert_where(moved, "PAUSED in b");
    ck_assert_int_eq(moved->cores, 0);
    assert_contains(job(moved)->told->str, "pool b is at its QUERY_PARALLELISM of 1");
    assert_where(queued_in_a, "RUNNING in a");

    finish(holder);
    assert_where(moved, "RUNNING in b");
    assert_where(queued_in_b, "QUEUED in b");
    ck_assert_int_eq(job(moved)->starts, 1);

    pass_ms(5000);
    assert_where(queued_in_b, "REJECTED");
    assert_where(queued_in_a, "PAUSED in b");
}

TEST(a_paused_query_can_still_be_killed_by_a_trigger)
{
    draft_two_pools("");
    draft_trigger("t", "QUEUE_TIME > 1s DO KILL", "POOL b");
    activate_draft();
    submit("b");
    Query *query = submit("a");
    move(query, "b");
    pass_ms(1000);
    assert_where(query, "PAUSED in b");
    pass_ms(1);
    assert_where(query, "KILLED");
}

TEST_TIMES(a_move_passes_the_limit_when_pausing_is_impossible_or_wasteful, 2)
{
    if (_i)
        rig.capacity.can_pause = false;
    else
        rig.capacity.max_executors = 2;
    apply_capacity();
    draft_two_pools("");
    activate_draft();
    submit("b");
    Query *query = submit("a");
    move(query, "b");
    assert_where(query, "RUNNING in b");
    ck_assert_int_eq(live_pool("b")->running, 2);
}

TEST(a_moved_query_takes_its_memory_reservation_along)
{
    draft_pool("a", 0.5, 1, "QUERY_MEMORY_LIMIT=2GB");
    draft_pool("b", 0.5, 2, "MEMORY_LIMIT=1GB");
    activate_draft();
    Query *holder = submit("b");
    Query *query = submit("a");
    move(query, "b");
    assert_contains(wait_reason(query), "MEMORY_LIMIT of 1GB");
    ck_assert_int_eq(live_pool("a")->memory_reserved, 0);
    finish(holder);
    assert_where(query, "RUNNING in b");
    ck_assert_int_eq(live_pool("b")->memory_reserved, 2 * GIB);
}

TEST(a_queued_query_can_be_moved_by_hand_but_only_to_a_pool_that_exists)
{
    draft_two_pools("");
    activate_draft();
    submit("a");
    Query *query = submit("a");
    GError *error = NULL;
    scheduler_move(rig.scheduler, query, "gone", "hand", rig.now, &error);
    assert_error(&error, ERR_NOT_FOUND, "Cannot find pool: gone");
    move(query, "a");
    assert_where(query, "QUEUED in a");
    move(query, "b");
    assert_where(query, "RUNNING in b");
}

TEST(moved_queries_divide_the_destinations_share_and_one_too_many_gets_none)
{
    draft_pool("a", 0.6, 1, "");
    draft_pool("b", 0.4, 2, "");
    activate_draft();
    Query *moved[3];
    for (size_t i = 0; i < G_N_ELEMENTS(moved); i++)
        move(moved[i] = submit("a"), "b");
    const Query *stayer = submit("a");
    measure_shares();
    assert_share(stayer, 0.6);
    assert_share(moved[0], 0.2);
    assert_share(moved[1], 0.2);
    assert_share(moved[2], 0);
    assert_where(moved[2], "PAUSED in b");
}

#define KNOWN "FINGERPRINT = '00000000000000ab'"

TEST(a_fingerprint_is_stopped_before_it_takes_a_slot)
{
    draft_two_pools("");
    draft_trigger("t", KNOWN " DO KILL", "POOL a");
    activate_draft();
    rig.fingerprint = 0xab;
    const Query *known = submit("a");
    ck_assert_int_eq(job(known)->starts, 0);
    ck_assert_pstr_eq(known->end_reason,
                      "Trigger { name: t, expression: " KNOWN
                      ", action: KILL } violated. Current value: 00000000000000ab");
    assert_where(submit("b"), "RUNNING in b");
    rig.fingerprint = 0xac;
    assert_where(submit("a"), "RUNNING in a");
}

TEST(a_fingerprint_is_moved_past_its_own_full_queue_and_meets_the_triggers_there)
{
    draft_pool("a", 0.6, 1, "MAX_QUEUED=0");
    draft_pool("b", 0.4, 1, "");
    draft_trigger("t", "NOT FINGERPRINT = '0000000000000001' DO MOVE TO b", "POOL a");
    draft_trigger("u", KNOWN " DO KILL", "POOL b");
    activate_draft();
    rig.fingerprint = 1;
    assert_where(submit("a"), "RUNNING in a");
    rig.fingerprint = 0xab;
    const Query *known = submit("a");
    assert_where(known, "KILLED");
    ck_assert_int_eq(job(known)->starts, 0);
    rig.fingerprint = 2;
    assert_where(submit("a"), "RUNNING in b");
    assert_where(submit("a"), "QUEUED in b");
}

TEST(a_fingerprint_can_have_a_limit_of_its_own)
{
    draft_pool("a", 1, 2, "");
    draft_trigger("t", KNOWN " AND EXECUTION_TIME > '10s' DO KILL", "POOL a");
    activate_draft();
    const Query *other = submit("a");
    rig.fingerprint = 0xab;
    const Query *known = submit("a");
    pass_ms(10000);
    assert_where(known, "RUNNING in a");
    pass_ms(10);
    assert_contains(known->end_reason, "Current value: 100");
    assert_where(other, "RUNNING in a");
}
