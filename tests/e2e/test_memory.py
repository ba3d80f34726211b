"""Limits on the memory and the spill space of queries."""

import pytest

from harness.client import Operation
from harness.server import until
from operators import profile_of
from processes import MB, NO_QUARANTINE, ONE_CORE, scratch_files
from workloads import (ENDLESS_ON_SYS, NO_SPOOL, NUMBERS, SMALL, SMALL_ROWS, activate, await_rows,
                       fails, history, is_idle, live, places, pool, pool_status, records, trigger)

# The engine can put a sort or a grouping on disk, but not the making of one long string.
SPILLING = """SELECT max(place), length(max(d)) FROM (SELECT repeat(digest, 8) AS d,
              row_number() OVER (ORDER BY digest) AS place FROM numbers) t"""
GROUPING = "SELECT count(*) FROM (SELECT DISTINCT repeat(digest, 12) AS d FROM numbers) t"
GREEDY = "SELECT length(repeat(digest, 30000000)) FROM numbers WHERE n < 2"


@pytest.fixture
def serve_small(serve):
    """A server with one core, since the memory that the engine needs grows with its threads."""
    return lambda **settings: serve(launcher=NO_QUARANTINE + ONE_CORE, **settings)


def test_a_query_that_can_spill_survives_under_its_limit(serve_small):
    server, admin = serve_small()
    activate(admin, "p", trigger("p.t", "SPILLED_BYTES > 0 DO LOG", "POOL a"),
             a=pool(1, 1, query_memory_limit="256MB"))
    query = server.connect("a").start(SPILLING)
    assert query.rows() == [(NUMBERS, 256)]
    row = history(admin, query)
    assert row["spilled_bytes"] > 10 * MB and row["peak_memory_bytes"] < 256 * MB
    assert profile_of(server, query.id)["spills"] == {"bytes": row["spilled_bytes"],
                                                      "memory_limit": 256 * MB}
    assert any("SPILLED_BYTES > 0" in line for line in query.log())
    until(lambda: not scratch_files(server))


def test_a_grouping_that_does_not_fit_on_all_threads_runs_on_one(serve):
    server, admin = serve(launcher=NO_QUARANTINE)
    activate(admin, "p", a=pool(1, 1, query_memory_limit="450MB"))
    user = server.connect("a")
    assert user.run(GROUPING) == [(NUMBERS,)]
    assert user.run(SMALL) == SMALL_ROWS
    assert "crashed" not in server.log()


@pytest.mark.parametrize("settings, limits, named", [
    ({}, {"query_memory_limit": "128MB"}, "QUERY_MEMORY_LIMIT"),
    ({"memory_limit": "256MB"}, {}, "the server's memory_limit"),
], ids=["pool", "server"])
def test_a_query_past_its_limit_is_killed_alone(serve_small, settings, limits, named):
    server, admin = serve_small(**NO_SPOOL, **settings)
    activate(admin, "p", a=pool(1, 2, **limits))
    user = server.connect("a")
    bystander, greedy = user.start(SMALL), user.start(GREEDY)
    with fails(f"Query killed.*{named}"):
        greedy.wait()
    assert history(admin, greedy)["state"] == "KILLED"
    assert bystander.rows() == user.run(SMALL) == SMALL_ROWS
    assert is_idle(admin)


def test_a_query_inside_its_pools_limit_outlives_smaller_ones_under_none(serve_small):
    server, admin = serve_small(**NO_SPOOL, memory_limit="640MB")
    activate(admin, "p", bi=pool(0.5, 1, memory_limit="600MB"), etl=pool(0.5, 12))
    holding = "SELECT repeat(digest, 4) FROM numbers WHERE n < {} ORDER BY digest"
    dashboard = server.connect("bi").start(holding.format(NUMBERS))
    await_rows(admin, dashboard)
    etl = server.connect("etl")
    for _ in range(12):
        etl.start(holding.format(NUMBERS // 3))
    victim, *_ = until(lambda: records(admin, """SELECT * FROM sys.wm_query_history
                                                 WHERE reason LIKE '%MEMORY_LIMIT guarantees%'"""))
    assert victim["pool_path"] == "etl"
    assert victim["peak_memory_bytes"] < live(admin, dashboard)["peak_memory_bytes"]


def test_spilling_past_spill_limit_kills_the_query_and_leaves_no_file(serve_small):
    server, admin = serve_small(memory_limit="256MB", spill_limit="4MB", max_executors=1)
    executor, = until(lambda: server.children("executor"))
    with fails("Query killed.*spill_limit"):
        admin.run(SPILLING)
    until(lambda: executor not in server.children("executor"))
    until(lambda: not scratch_files(server))
    assert admin.run(SMALL) == SMALL_ROWS


def test_an_executor_that_could_make_no_spill_folder_is_replaced_when_one_can(serve_small):
    server, admin = serve_small(memory_limit="256MB", max_executors=1)
    scratch = server.state_dir / "scratch"
    first, = until(lambda: server.children("executor"))
    assert admin.run(SMALL) == SMALL_ROWS
    scratch.rename(scratch.with_name("away"))
    server.kill_worker(first)
    assert admin.run(SMALL) == SMALL_ROWS
    scratch.with_name("away").rename(scratch)
    assert admin.run(SPILLING) == [(NUMBERS, 256)]


def test_of_a_burst_only_what_fits_the_pools_memory_runs(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", a=pool(1, 20, memory_limit="300MB", query_memory_limit="200MB"))
    users = [server.connect("a") for _ in range(20)]
    for user in users:
        user.send("ExecuteStatement", {1: user.session, 2: SMALL, 4: True})
    queries = [Operation(user, user.receive()[2]) for user in users]
    assert sorted(places(admin, *queries)) == ["QUEUED a"] * 19 + ["RUNNING a"]
    assert pool_status(admin, "a")["memory_reserved_bytes"] == 200 * MB


@pytest.mark.alone
def test_a_query_on_sys_views_outlasts_the_system_query_timeout_once_it_has_a_slot(serve):
    _, admin = serve(system_query_timeout="2s")
    query = admin.start(ENDLESS_ON_SYS)
    until(lambda: admin.run("SELECT 1 FROM sys.wm_queries WHERE execution_ms > 2500"))
    query.cancel()
    until(lambda: is_idle(admin))
