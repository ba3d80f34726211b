/* What a change of plan does to the queries that are already there. */
#include "support/rig.h"

static void activate_one_pool(const char *path, int parallelism, const char *options)
{
    draft_pool(path, 1, parallelism, options);
    draft(format("ALTER RESOURCE PLAN p SET DEFAULT POOL = %s", path));
    activate_draft();
}

TEST(a_queued_query_follows_the_new_mapping_and_a_running_one_stays)
{
    activate_one_pool("a", 1, "");
    const Query *running = submit(NULL);
    const Query *queued = submit(NULL);
    draft_pool("a", 0, 1, "");
    activate_one_pool("b", 1, "");
    assert_where(running, "RUNNING in a");
    assert_where(queued, "RUNNING in b");
    assert_contains(job(queued)->told->str, "Moved to pool b by a change of plan");
}

TEST(a_removed_pools_queries_are_routed_again_and_none_is_killed)
{
    activate_one_pool("a", 2, "");
    Query *running[] = {submit(NULL), submit(NULL)};
    const Query *queued = submit(NULL);
    activate_one_pool("b", 1, "");
    assert_where(running[0], "RUNNING in b");
    assert_where(running[1], "RUNNING in b");
    assert_where(queued, "QUEUED in b");
}

TEST(a_shrunk_pool_admits_nobody_until_it_drains_and_a_grown_one_admits_at_once)
{
    activate_one_pool("a", 2, "");
    Query *running[] = {submit(NULL), submit(NULL)};
    const Query *queued[] = {submit(NULL), submit(NULL)};
    activate_one_pool("a", 1, "");
    ck_assert_int_eq(live_pool("a")->running, 2);
    finish(running[0]);
    assert_where(queued[0], "QUEUED in a");
    finish(running[1]);
    assert_where(queued[0], "RUNNING in a");
    assert_where(queued[1], "QUEUED in a");
    activate_one_pool("a", 2, "");
    assert_where(queued[1], "RUNNING in a");
}

TEST(merged_queues_keep_arrival_order)
{
    draft_pool("a", 0.5, 1, "");
    draft_pool("b", 0.5, 1, "");
    activate_draft();
    Query *queries[6];
    for (int i = 0; i < 6; i++)
        queries[i] = submit(i % 2 ? "a" : "b");
    move(queries[2], "a");
    activate_one_pool("c", 2, "");
    for (int i = 0; i < 4; i++) {
        assert_where(queries[i + 2], "QUEUED in c");
        finish(queries[i]);
        assert_where(queries[i + 2], "RUNNING in c");
    }
}

TEST(disabling_management_frees_every_query_and_a_plan_takes_them_back)
{
    draft_pool("b", 0, 1, "");
    activate_one_pool("a", 1, "MAX_FRACTION=0.01");
    Query *queries[] = {submit("a"), submit("a"), submit("b")};
    move(queries[2], "a");
    pass_ms(100);
    activate(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        assert_where(queries[i], "RUNNING unmanaged");
        ck_assert_int_eq(queries[i]->cores, rig.capacity.cores);
    }
    activate_one_pool("a", 1, "");
    ck_assert_int_eq(live_pool("a")->running, 3);
    assert_where(submit(NULL), "QUEUED in a");
}

TEST(a_switch_rejects_nobody)
{
    activate_one_pool("a", 1, "");
    submit(NULL);
    const Query *asked_for_a = submit_as("ann", NULL, "a");
    const Query *long_waiting = submit(NULL);
    pass_ms(5000);
    draft_trigger("t", "QUEUE_TIME > 1s DO KILL", "RESOURCE PLAN");
    activate_one_pool("b", 1, "MAX_QUEUED=0, QUEUE_TIMEOUT=6s");
    pass_ms(999);
    assert_where(asked_for_a, "QUEUED in b");
    assert_where(long_waiting, "QUEUED in b");
    /* The new pool's timeout counts from the start of the wait. */
    pass_ms(1);
    assert_where(long_waiting, "REJECTED");
}

TEST(a_timeout_that_a_wait_has_passed_counts_from_the_first_switch_to_it)
{
    activate_one_pool("a", 1, "");
    submit(NULL);
    const Query *waiting = submit(NULL);
    pass_ms(5000);
    for (int switches = 0; switches < 3; switches++) {
        activate_one_pool("b", 1, "QUEUE_TIMEOUT=1s");
        pass_ms(333);
    }
    assert_where(waiting, "QUEUED in b");
    pass_ms(1);
    assert_where(waiting, "REJECTED");
}

TEST(a_running_query_keeps_the_triggers_and_memory_limit_that_it_had)
{
    draft_trigger("night", "BYTES_READ > 100 DO KILL", "RESOURCE PLAN");
    activate_one_pool("a", 2, "QUERY_MEMORY_LIMIT=1GB");
    const Query *old = submit(NULL);
    job(old)->reading.memory_bytes = 500 * MIB;
    draft_trigger("day", "EXECUTION_TIME > 1s DO KILL", "RESOURCE PLAN");
    activate_one_pool("a", 2, "QUERY_MEMORY_LIMIT=100MB");
    const Query *recent = submit(NULL);
    pass_ms(2000);
    assert_where(old, "RUNNING in a");
    assert_where(recent, "KILLED");
    job(old)->reading.metrics[METRIC_BYTES_READ] = 101;
    pass_ms(10);
    assert_contains(old->end_reason, "name: night");
}

TEST(a_queued_query_comes_under_the_new_triggers)
{
    activate_one_pool("a", 1, "");
    submit(NULL);
    const Query *queued = submit(NULL);
    job(queued)->reading.metrics[METRIC_ROWS_RETURNED] = 2;
    draft_trigger("t", "ROWS_RETURNED > 1 DO KILL", "RESOURCE PLAN");
    activate_one_pool("a", 2, "");
    pass_ms(20);
    assert_where(queued, "KILLED");
}

TEST(an_old_move_is_passed_over_when_its_pool_is_gone_and_brings_no_new_kill_when_not)
{
    draft_pool("gone", 0, 1, "");
    draft_pool("kept", 0, 1, "");
    draft_trigger("first", "EXECUTION_TIME > 100 DO MOVE TO gone", "RESOURCE PLAN");
    draft_trigger("second", "EXECUTION_TIME > 100 DO MOVE TO kept", "RESOURCE PLAN");
    activate_one_pool("a", 1, "");
    const Query *query = submit(NULL);
    draft_pool("kept", 0, 1, "");
    draft_trigger("t", "EXECUTION_TIME > 1 DO KILL", "POOL kept");
    activate_one_pool("a", 1, "");
    pass_ms(1000);
    assert_where(query, "RUNNING in kept");
}

TEST(a_switch_changes_the_share_of_running_queries)
{
    draft_pool("a", 0.8, 1, "");
    draft_pool("b", 0.2, 1, "");
    activate_draft();
    const Query *in_a = submit("a");
    const Query *in_b = submit("b");
    pass_ms(3000);
    draft_pool("a", 0.1, 1, "");
    draft_pool("b", 0.9, 1, "");
    activate_draft();
    measure_shares();
    assert_share(in_a, 0.1);
    assert_share(in_b, 0.9);
}

TEST(a_guarantee_follows_a_query_through_a_switch)
{
    const Query *dashboard = submit("bi");
    const Query *child = submit("bi.x");
    const Query *batch = submit("etl");
    draft_pool("bi", 0.5, 1, "MEMORY_LIMIT=700MB");
    draft_pool("bi.x", 0.5, 1, "");
    draft_pool("etl", 0.5, 1, "");
    activate_draft();
    job(dashboard)->reading.memory_bytes = 400 * MIB;
    job(child)->reading.memory_bytes = 299 * MIB;
    job(batch)->reading.memory_bytes = 200 * MIB;
    rig.capacity.memory_limit = 800 * MIB;
    apply_capacity();
    pass_ms(20);
    assert_contains(batch->end_reason, "the largest that no pool's MEMORY_LIMIT guarantees");
    rig.capacity.memory_limit = 500 * MIB;
    apply_capacity();
    pass_ms(20);
    assert_where(child, "KILLED");
    assert_where(dashboard, "RUNNING in bi");
}
