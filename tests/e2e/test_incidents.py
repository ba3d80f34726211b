"""Killing and moving queries by hand."""

from harness.server import until
from processes import is_gone, is_resting, start_on_new_executor
from workloads import (ENDLESS, SMALL, SMALL_ROWS, activate, await_work, fails, history, log_of,
                       places, pool)


def test_kill_query_ends_the_work_and_says_who_did_it(serve):
    server, admin = serve(warm_executors=0)
    query, pid = start_on_new_executor(server, server.connect("ann"), ENDLESS)
    await_work(admin, query)
    assert log_of(admin, f"KILL QUERY '{query.id}'") == ["Killed 1 query"]
    for way_to_ask in [query.wait, query.fetch]:
        with fails("Query killed by admin with KILL QUERY"):
            way_to_ask()
    until(lambda: is_gone(pid) or is_resting(pid))
    assert history(admin, query)["state"] == "KILLED"
    with fails("No query with the id"):
        admin.run(f"KILL QUERY '{query.id}'")


def test_a_user_may_kill_only_their_own_queries_and_a_refusal_kills_none(serve_gated):
    server, admin = serve_gated(admins="admin")
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    own, other = server.connect("a").start(SMALL), server.connect("b").start(SMALL)
    user = server.connect("A")
    for sql in [f"KILL QUERY '{own.id}' '{other.id}'", "KILL QUERIES FOR USER 'a'",
                "KILL QUERIES IN POOL a", f"MOVE QUERY '{own.id}' TO b"]:
        with fails("only an administrator"):
            user.run(sql)
    assert places(admin, own, other) == ["RUNNING a", "RUNNING b"]
    user.run(f"KILL QUERY '{own.id}'")
    assert places(admin, own, other) == [None, "RUNNING b"]


def test_kill_queries_takes_the_running_and_the_waiting(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", "CREATE USER MAPPING 'ann' IN p TO a", a=pool(0.5, 1), b=pool(0.5, 1))
    queries = [server.connect(user).start(SMALL) for user in ["Ann", "ann", "a", "b", "b"]]
    assert log_of(admin, "KILL QUERIES FOR USER 'ANN'") == ["Killed 2 queries"]
    assert places(admin, *queries) == [None, None, "RUNNING a", "RUNNING b", "QUEUED b"]
    assert log_of(admin, "KILL QUERIES IN POOL b") == ["Killed 2 queries"]
    assert places(admin, *queries) == [None, None, "RUNNING a", None, None]
    with fails("Cannot find pool: c"):
        admin.run("KILL QUERIES IN POOL c")


def test_move_query_takes_a_running_or_a_waiting_one(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 2))
    queries = [server.connect("a").start(SMALL) for _ in range(3)]
    with fails("Cannot find pool: c"):
        admin.run(f"MOVE QUERY '{queries[0].id}' TO c")
    admin.run(f"MOVE QUERY '{queries[2].id}' TO b")
    admin.run(f"MOVE QUERY '{queries[0].id}' TO B")
    assert places(admin, *queries) == ["RUNNING b", "RUNNING a", "RUNNING b"]
    assert "Moved to pool b by admin with MOVE QUERY" in queries[0].log()
    assert all(query.rows() == SMALL_ROWS for query in queries)


def test_a_pause_loses_no_work(server, admin):
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    blocker = server.connect("b").start(ENDLESS)
    pairs = "SELECT count(*) FROM numbers x, numbers y WHERE y.n < 40 AND x.n % (y.n + 1) = y.n"
    query = server.connect("a").start(pairs)
    admin.run(f"MOVE QUERY '{query.id}' TO b")
    assert places(admin, query) == ["PAUSED b"]
    blocker.cancel()
    assert query.rows() == [(sum(1_000_000 // divisor for divisor in range(1, 41)),)]


def test_diagnosis_answers_while_every_slot_and_queue_is_full(serve_gated):
    server, admin = serve_gated(max_executors=1, max_queued_queries=1)
    activate(admin, "p", "ALTER RESOURCE PLAN p SET DEFAULT POOL = a", a=pool(1, 1))
    queries = [admin.start(SMALL), admin.start(SMALL)]
    with fails("max_queued_queries"):
        admin.run(SMALL)
    assert places(admin, *queries) == ["RUNNING a", "QUEUED a"]
    activate(admin, "q", "ALTER RESOURCE PLAN q SET DEFAULT POOL = b", b=pool(1, 1))
    admin.run(f"KILL QUERY '{queries[0].id}'")
    assert places(admin, *queries) == [None, "RUNNING b"]
