/* Slots, queues and their limits. */
#include "support/rig.h"

static void activate_pool(int parallelism, const char *options)
{
    draft_pool("a", 1, parallelism, options);
    activate_draft();
}

TEST(a_full_pool_starts_one_query_per_release_oldest_first)
{
    draft_pool("a", 0.5, 2, "");
    draft_pool("b", 0.5, 1, "");
    activate_draft();
    Query *first = submit("a");
    Query *second = submit("a");
    const Query *third = submit_as("zoe", "a", NULL);
    const Query *fourth = submit("a");
    assert_where(third, "QUEUED in a");
    assert_contains(job(third)->told->str, "pool a is at its QUERY_PARALLELISM of 2");
    assert_where(submit("b"), "RUNNING in b");

    finish(second);
    assert_where(third, "RUNNING in a");
    assert_where(fourth, "QUEUED in a");
    finish(first);
    assert_where(fourth, "RUNNING in a");
    ck_assert_int_eq(job(fourth)->starts, 1);
}

TEST(a_clients_next_query_starts_at_once_or_goes_to_the_back)
{
    activate_pool(1, "");
    finish(submit("a"));
    Query *second = submit("a");
    assert_where(second, "RUNNING in a");
    const Query *other = submit_as("bob", "a", NULL);
    finish(second);
    assert_where(submit("a"), "QUEUED in a");
    assert_where(other, "RUNNING in a");
}

TEST(a_parents_parallelism_is_its_own_and_slots_are_not_lent)
{
    draft_pool("a", 1, 1, "");
    draft_pool("a.x", 0.5, 2, "");
    activate_draft();
    submit("a");
    assert_where(submit("a"), "QUEUED in a");
    submit("a.x");
    assert_where(submit("a.x"), "RUNNING in a.x");
}

static const QueryState endings[] = {QUERY_FINISHED, QUERY_FAILED, QUERY_CANCELLED, QUERY_KILLED};

TEST_EACH(every_way_of_ending_gives_back_the_slot_and_the_memory, endings)
{
    activate_pool(1, "MEMORY_LIMIT=1GB");
    Query *queries[] = {submit("a"), submit("a")};
    for (size_t i = 0; i < G_N_ELEMENTS(queries); i++) {
        assert_where(queries[i], "RUNNING in a");
        ck_assert_int_eq(live_pool("a")->memory_reserved, GIB);
        if (endings[_i] == QUERY_FINISHED)
            finish(queries[i]);
        else
            stop(queries[i], endings[_i]);
        ck_assert_int_eq(queries[i]->state, endings[_i]);
    }
    ck_assert_int_eq(live_pool("a")->running, 0);
    ck_assert_int_eq(live_pool("a")->memory_reserved, 0);
}

/* An executor's last message can cross the decision that ended its query. */
TEST(events_for_a_query_that_has_ended_change_nothing)
{
    activate_pool(1, "");
    Query *query = submit("a");
    stop(query, QUERY_KILLED);
    const char *reason = query->end_reason;
    finish(query);
    stop(query, QUERY_FAILED);
    assert_where(query, "KILLED");
    ck_assert_ptr_eq(query->end_reason, reason);
    ck_assert_int_eq(live_pool("a")->running, 0);

    GError *error = NULL;
    scheduler_move(rig.scheduler, query, "a", "hand", rig.now, &error);
    assert_error(&error, ERR_WRONG_STATE, "has ended");
}

TEST(a_query_can_be_stopped_before_it_is_submitted_or_started)
{
    Identity identity;
    identity_init(&identity, "ann", NULL, NULL, NULL);
    g_autoptr(Query) unsubmitted = query_new(identity, rig.now, NULL);
    stop(unsubmitted, QUERY_FAILED);
    assert_where(unsubmitted, "FAILED");

    activate_pool(1, "");
    Query *running = submit("a");
    Query *queued = submit("a");
    stop(queued, QUERY_CANCELLED);
    finish(running);
    ck_assert_int_eq(job(queued)->starts, 0);
}

TEST(unmanaged_queries_have_a_queue_and_a_limit_of_their_own)
{
    rig.capacity.unmanaged_parallelism = 1;
    apply_capacity();
    activate_pool(1, "");
    submit(NULL);
    const Query *second = submit(NULL);
    assert_contains(wait_reason(second), "unmanaged_parallelism of 1");
    assert_where(submit("a"), "RUNNING in a");
    rig.capacity.unmanaged_parallelism = 2;
    apply_capacity();
    assert_where(second, "RUNNING unmanaged");
}

TEST(when_executors_run_short_the_oldest_query_of_any_pool_goes_first)
{
    rig.capacity.max_executors = 1;
    apply_capacity();
    activate_pool(3, "");
    Query *running = submit("a");
    const Query *older = submit(NULL);
    const Query *newer = submit("a");
    assert_contains(wait_reason(newer), "max_executors of 1, so pool a must wait");
    finish(running);
    assert_where(older, "RUNNING unmanaged");
    assert_where(newer, "QUEUED in a");
}

TEST_TIMES(max_queued_rejects_the_first_query_too_many, 3)
{
    activate_pool(1, format("MAX_QUEUED=%d", _i));
    assert_where(submit("a"), "RUNNING in a");
    for (int i = 0; i < _i; i++)
        assert_where(submit("a"), "QUEUED in a");
    const Query *extra = submit("a");
    assert_where(extra, "REJECTED");
    assert_contains(extra->end_reason, format("pool a is at its MAX_QUEUED of %d", _i));
}

TEST(the_servers_queue_is_bounded_but_a_free_slot_can_still_be_had)
{
    rig.capacity.max_queued_queries = 1;
    apply_capacity();
    activate_pool(1, "");
    submit("a");
    assert_where(submit("a"), "QUEUED in a");
    assert_contains(submit("a")->end_reason, "max_queued_queries of 1");
    assert_where(submit(NULL), "RUNNING unmanaged");
}

TEST(queue_timeout_rejects_at_its_time_and_spares_what_runs)
{
    activate_pool(1, "QUEUE_TIMEOUT=2s");
    const Query *running = submit("a");
    const Query *waiting = submit("a");
    pass_ms(1999);
    assert_where(waiting, "QUEUED in a");
    pass_ms(1);
    assert_where(waiting, "REJECTED");
    assert_contains(waiting->end_reason, "QUEUE_TIMEOUT of 2s in pool a");
    assert_where(running, "RUNNING in a");
}

TEST(a_user_at_user_parallelism_is_passed_over_and_keeps_their_place)
{
    activate_pool(2, "USER_PARALLELISM=1");
    Query *first = submit_as("ann", "a", NULL);
    const Query *second = submit_as("ANN", "a", NULL);
    assert_contains(wait_reason(second), "user ann is at the USER_PARALLELISM of 1 in pool a");
    assert_where(submit_as("bob", "a", NULL), "RUNNING in a");
    const Query *later = submit_as("cat", "a", NULL);
    finish(first);
    assert_where(second, "RUNNING in a");
    assert_where(later, "QUEUED in a");
}

TEST(a_burst_cannot_pass_the_pools_memory_limit)
{
    activate_pool(20, "MEMORY_LIMIT=1536MB, QUERY_MEMORY_LIMIT=1GB");
    const Query *last = NULL;
    for (int i = 0; i < 20; i++)
        last = submit("a");
    ck_assert_int_eq(live_pool("a")->running, 1);
    ck_assert_int_eq(live_pool("a")->queued, 19);
    assert_contains(wait_reason(last), "pool a has too little left of its MEMORY_LIMIT of 1536MB");
}

static const struct {
    const char *options;
    int64_t limit;
} memory_limits[] = {
    {"QUERY_MEMORY_LIMIT=100MB", 100 * MIB},
    {"MEMORY_LIMIT=1GB", 256 * MIB},
    {"MEMORY_LIMIT=64MB", 32 * MIB},
};

TEST_EACH(a_query_over_its_memory_limit_is_killed_alone, memory_limits)
{
    activate_pool(4, memory_limits[_i].options);
    const Query *within = submit("a");
    const Query *over = submit("a");
    job(within)->reading.memory_bytes = memory_limits[_i].limit;
    job(over)->reading.memory_bytes = memory_limits[_i].limit + 1;
    pass_ms(10);
    assert_where(within, "RUNNING in a");
    assert_where(over, "KILLED");
    assert_contains(over->end_reason,
                    format("limit of %dMB", (int)(memory_limits[_i].limit / MIB)));
}

TEST_TIMES(past_the_servers_memory_or_spill_limit_only_the_largest_query_is_killed, 2)
{
    bool spill = _i;
    rig.capacity.memory_limit = rig.capacity.spill_limit = 10 * MIB;
    apply_capacity();
    const Query *small = submit(NULL);
    const Query *large = submit(NULL);
    int64_t *amounts[2];
    for (int i = 0; i < 2; i++) {
        Sample *reading = &job(i ? large : small)->reading;
        amounts[i] = spill ? &reading->metrics[METRIC_SPILLED_BYTES] : &reading->memory_bytes;
    }
    *amounts[0] = 4 * MIB;
    *amounts[1] = 6 * MIB;
    pass_ms(50);
    assert_where(large, "RUNNING unmanaged");
    ++*amounts[0];
    pass_ms(50);
    assert_where(small, "RUNNING unmanaged");
    assert_contains(large->end_reason, spill ? "spill_limit of 10MB" : "memory_limit of 10MB");
}

TEST(with_no_queries_the_scheduler_asks_for_no_tick)
{
    activate_pool(1, "");
    ck_assert_int_eq(scheduler_next_tick(rig.scheduler), NEVER);
    Query *query = submit("a");
    ck_assert_int_lt(scheduler_next_tick(rig.scheduler), rig.now + G_USEC_PER_SEC);
    finish(query);
    ck_assert_int_eq(scheduler_next_tick(rig.scheduler), NEVER);
}

TEST(a_client_that_changes_pool_leaves_its_slot_and_its_share_behind)
{
    draft_pool("a", 0.6, 2, "");
    draft_pool("b", 0.4, 1, "");
    activate_draft();
    const Query *stayer = submit_as("ann", "a", NULL);
    finish(submit_as("bob", "a", NULL));
    const Query *changer = submit_as("bob", "b", NULL);
    measure_shares();
    assert_share(stayer, 0.6);
    assert_share(changer, 0.4);
    assert_where(submit("a"), "RUNNING in a");
}

TEST(a_user_leaves_the_last_executors_to_other_users_and_to_idle_pools)
{
    rig.capacity.max_executors = 4;
    rig.capacity.reserved_percent = 50;
    apply_capacity();
    draft_pool("a", 0.5, 4, "");
    draft_pool("b", 0.5, 2, "");
    activate_draft();
    Query *first = submit_as("ann", "a", NULL);
    assert_where(submit_as("ann", "a", NULL), "RUNNING in a");
    const Query *third = submit_as("ann", "a", NULL);
    assert_contains(wait_reason(third), "max_executors of 4: ann holds 2");
    Query *bobs = submit_as("bob", "a", NULL);
    assert_where(bobs, "RUNNING in a");
    Query *dashboard = submit_as("ann", "b", NULL);
    assert_where(dashboard, "RUNNING in b");
    assert_contains(wait_reason(submit_as("cat", "b", NULL)), "at its max_executors of 4");
    finish(bobs);
    finish(dashboard);
    assert_where(third, "QUEUED in a");
    finish(first);
    assert_where(third, "RUNNING in a");
}
