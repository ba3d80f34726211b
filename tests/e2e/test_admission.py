"""Each limit on starting a query: both sides of its boundary, and the reason that is given."""

import pytest

from workloads import (SMALL, SMALL_ROWS, activate, fails, history, is_idle, live, places, pool,
                       pool_status)


def assert_waits(admin, operation, reason):
    row = live(admin, operation)
    assert (row["state"], row["reason"]) == ("QUEUED", reason)
    assert f"Queued: {reason}" in operation.log()


def assert_rejected(admin, operation, reason):
    with fails(reason):
        operation.wait()
    row = history(admin, operation)
    assert (row["state"], row["execution_ms"]) == ("REJECTED", 0)
    assert reason in row["reason"]


@pytest.mark.parametrize("settings, options, reason", [
    ({}, pool(1, 2), "pool a is at its QUERY_PARALLELISM of 2"),
    ({}, pool(1, 9, user_parallelism=2), "user a is at the USER_PARALLELISM of 2 in pool a"),
    ({}, pool(1, 9, memory_limit="1GB", query_memory_limit="512MB"),
     "pool a has too little left of its MEMORY_LIMIT of 1GB"),
    ({"unmanaged_parallelism": 2}, None,
     "unmanaged queries are at the server's unmanaged_parallelism of 2"),
    ({"max_executors": 2, "reserved_percent": 0}, None,
     "the server is at its max_executors of 2, so unmanaged queries must wait"),
], ids=["parallelism", "user", "memory", "unmanaged", "executors"])
def test_the_query_past_a_limit_waits_and_is_told_which(serve_gated, settings, options, reason):
    server, admin = serve_gated(**settings)
    if options:
        activate(admin, "p", a=options)
    user = server.connect("a")
    first, second, third = (user.start(SMALL) for _ in range(3))
    assert live(admin, second)["state"] == "RUNNING"
    assert_waits(admin, third, reason)
    assert first.rows() == SMALL_ROWS
    assert third.rows() == SMALL_ROWS
    assert live(admin, second)["state"] == "RUNNING"


def test_a_queue_is_served_oldest_first_and_holds_up_no_other_pool(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    queries = [server.connect("a").start(SMALL) for _ in range(4)]
    assert server.connect("b").run(SMALL) == SMALL_ROWS
    for done, query in enumerate(queries):
        assert places(admin, *queries) == [None] * done + ["RUNNING a"] + ["QUEUED a"] * (3 - done)
        assert query.rows() == SMALL_ROWS
    assert is_idle(admin)


def test_one_users_backlog_does_not_hold_up_another_user(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", "CREATE USER MAPPING 'ann' IN p TO a", a=pool(1, 3, user_parallelism=1))
    queries = [server.connect(user).start(SMALL) for user in ["a", "a", "ann"]]
    assert places(admin, *queries) == ["RUNNING a", "QUEUED a", "RUNNING a"]


def test_unmanaged_queries_can_take_the_executor_that_a_pool_waits_for(serve_gated):
    server, admin = serve_gated(max_executors=1)
    activate(admin, "p", a=pool(1, 1))
    unmanaged, managed = admin.start(SMALL), server.connect("a").start(SMALL)
    assert_waits(admin, managed, "the server is at its max_executors of 1, so pool a must wait")
    assert unmanaged.rows() == managed.rows() == SMALL_ROWS


@pytest.mark.parametrize("settings, limits, room, reason", [
    ({}, {"max_queued": 2}, 2, "the queue of pool a is at its MAX_QUEUED of 2"),
    ({}, {"max_queued": 0}, 0, "the queue of pool a is at its MAX_QUEUED of 0"),
    ({"max_queued_queries": 2, "reserved_percent": 0}, {}, 2,
     "the server is at its max_queued_queries of 2"),
], ids=["pool", "pool-with-no-queue", "server"])
def test_the_query_past_a_full_queue_is_rejected(serve_gated, settings, limits, room, reason):
    server, admin = serve_gated(**settings)
    activate(admin, "p", a=pool(1, 1, **limits))
    user = server.connect("a")
    accepted = [user.start(SMALL) for _ in range(1 + room)]
    assert_rejected(admin, user.start(SMALL), reason)
    assert pool_status(admin, "a")["queued"] == room
    assert accepted.pop(0).rows() == SMALL_ROWS
    assert all(query.rows() == SMALL_ROWS for query in accepted + [user.start(SMALL)])


def test_queue_timeout_ends_only_a_query_that_has_not_started(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", a=pool(1, 1, queue_timeout=150))
    user = server.connect("a")
    running, waiting = user.start(SMALL), user.start(SMALL)
    assert_rejected(admin, waiting, "the QUEUE_TIMEOUT of 150ms in pool a")
    assert history(admin, waiting)["queue_ms"] >= 150
    assert running.rows() == SMALL_ROWS


def test_a_clients_own_timeout_covers_the_wait(serve_gated):
    _, admin = serve_gated(unmanaged_parallelism=1)
    running = admin.start(SMALL)
    with fails("timed out after 1 second"):
        admin.start(SMALL, timeout=1).wait()
    assert running.rows() == SMALL_ROWS


def test_a_faulty_query_is_refused_before_it_waits(serve_gated):
    _, admin = serve_gated(unmanaged_parallelism=1)
    admin.start(SMALL)
    with fails("Table not found"):
        admin.start("SELECT * FROM missing")
