"""Changing the plan under queries that run and wait."""

import random

import pytest

from workloads import (SMALL, SMALL_ROWS, activate, await_rows, create_plan, fails, history,
                       is_idle, places, pool, pool_status, records, trigger)


def test_running_queries_stay_and_waiting_ones_are_routed_again(serve_gated):
    server, admin = serve_gated()
    activate(admin, "day", a=pool(0.5, 1), gone=pool(0.5, 1))
    queries = [server.connect(user).start(SMALL) for user in ["a", "gone", "a", "a"]]
    activate(admin, "night", """ALTER USER MAPPING 'a' IN night TO b;
        CREATE USER MAPPING 'gone' IN night TO b""", a=pool(0.5, 1), b=pool(0.5, 2))
    assert places(admin, *queries) == ["RUNNING a", "RUNNING b", "RUNNING b", "QUEUED b"]
    assert "Moved to pool b by a change of plan" in queries[1].log()
    assert all(query.rows() == SMALL_ROWS for query in queries)


def test_a_pool_that_shrank_kills_nothing_and_admits_nobody_until_it_drains(serve_gated):
    server, admin = serve_gated()
    activate(admin, "wide", a=pool(1, 2))
    queries = [server.connect("a").start(SMALL) for _ in range(3)]
    activate(admin, "narrow", a=pool(1, 1, max_queued=0))
    assert queries[0].rows() == SMALL_ROWS
    assert places(admin, *queries) == [None, "RUNNING a", "QUEUED a"]
    assert queries[1].rows() == queries[2].rows() == SMALL_ROWS


def test_a_new_plans_kill_spares_a_query_that_was_running(serve_gated):
    server, admin = serve_gated()
    activate(admin, "night", a=pool(1, 2))
    user = server.connect("a")
    old = user.start(SMALL)
    activate(admin, "day", trigger("day.t", "EXECUTION_TIME >= 0 DO KILL", "POOL a"), a=pool(1, 2))
    with fails("violated"):
        user.run(SMALL)
    assert old.rows() == SMALL_ROWS


def test_a_running_query_has_the_counters_that_only_a_later_plan_asks_for(serve_gated):
    server, admin = serve_gated()
    activate(admin, "night", a=pool(1, 1))
    query = server.connect("a").start(SMALL)
    await_rows(admin, query)
    activate(admin, "day", trigger("day.t", "BYTES_READ > 0 DO KILL", "POOL b"),
             a=pool(0.5, 1), b=pool(0.5, 1))
    admin.run(f"MOVE QUERY '{query.id}' TO b")
    assert "BYTES_READ > 0" in history(admin, query)["reason"]


def test_a_shrink_and_a_growth_lose_no_slot(serve_gated):
    server, admin = serve_gated(max_executors=3, reserved_percent=0)
    activate(admin, "wide", a=pool(1, 3))
    queries = [server.connect("a").start(SMALL) for _ in range(5)]
    activate(admin, "narrow", a=pool(1, 1))
    assert queries.pop(0).rows() == queries.pop(0).rows() == SMALL_ROWS
    admin.run("ALTER RESOURCE PLAN wide ACTIVATE")
    for query in queries:
        await_rows(admin, query)
    assert places(admin, *queries) == ["RUNNING a"] * 3


def test_after_activations_at_once_the_stored_plan_is_the_one_in_force(server, admin):
    clients = {f"p{number}": server.connect() for number in range(8)}
    for plan in clients:
        create_plan(admin, plan, a=pool(1, 1))
    chance = random.Random(1)
    for _ in range(10):
        for plan, client in chance.sample(list(clients.items()), len(clients)):
            client.send("ExecuteStatement",
                        {1: client.session, 2: f"ALTER RESOURCE PLAN {plan} ACTIVATE", 4: False})
        for client in clients.values():
            client.receive()
        stored = admin.value("SELECT name FROM sys.wm_resourceplans WHERE status = 'ACTIVE'")
        assert pool_status(admin, "a")["rp_name"] == stored


@pytest.mark.parametrize("sql", ["ALTER RESOURCE PLAN p DISABLE", "DISABLE WORKLOAD MANAGEMENT"])
def test_disabling_lets_running_paused_and_queued_queries_finish(serve_gated, sql):
    server, admin = serve_gated()
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    queries = [server.connect(user).start(SMALL) for user in "aab"]
    admin.run(f"MOVE QUERY '{queries[2].id}' TO a")
    assert places(admin, *queries) == ["RUNNING a", "QUEUED a", "PAUSED a"]
    admin.run(sql)
    assert places(admin, *queries) == ["RUNNING <unmanaged>"] * 3
    assert all(query.rows() == SMALL_ROWS for query in queries)
    assert {history(admin, query)["state"] for query in queries} == {"FINISHED"}


def assert_gauges_match_a_recount(admin):
    rows = records(admin, """
        SELECT s.pool_path, running, queued, paused,
               count(CASE WHEN state = 'RUNNING' THEN 1 END) AS seen_running,
               count(CASE WHEN state = 'QUEUED' THEN 1 END) AS seen_queued,
               count(CASE WHEN state = 'PAUSED' THEN 1 END) AS seen_paused
        FROM sys.wm_pool_status s FULL JOIN sys.wm_queries q ON q.pool_path = s.pool_path
        GROUP BY s.pool_path, running, queued, paused""")
    for row in rows:
        assert all(row[state] == row[f"seen_{state}"] for state in ["running", "queued", "paused"])
    return sum(row["running"] + row["queued"] + row["paused"] for row in rows)


def test_200_switches_amid_random_events_keep_every_count_true(serve_gated):
    server, admin = serve_gated()
    create_plan(admin, "flat", a=pool(0.5, 1), b=pool(0.5, 2, user_parallelism=1))
    create_plan(admin, "nested", """
        CREATE POOL nested.c.x WITH ALLOC_FRACTION=0.5, QUERY_PARALLELISM=1;
        CREATE USER MAPPING 'b' IN nested TO c.x""", a=pool(0.3, 2), c=pool(0.7, 1))
    trees = {"flat": ["a", "b"], "nested": ["a", "c", "c.x"]}
    users = [server.connect(user) for user in "abc"]
    chance = random.Random(1)
    queries = []
    for step in range(200):
        plan = list(trees)[step % 2]
        admin.run(f"ALTER RESOURCE PLAN {plan} ACTIVATE")
        if len(queries) < 8:
            queries.append(chance.choice(users).start(SMALL))
        elif chance.random() < 0.25:
            queries.pop(chance.randrange(len(queries))).cancel()
        else:
            admin.run(f"MOVE QUERY '{chance.choice(queries).id}' TO {chance.choice(trees[plan])}")
        if step % 5 == 0:
            assert assert_gauges_match_a_recount(admin) == len(queries)
    admin.run("DISABLE WORKLOAD MANAGEMENT")
    assert all(query.rows() == SMALL_ROWS for query in queries)
    assert is_idle(admin)
