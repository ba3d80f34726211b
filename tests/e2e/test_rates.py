"""MAX_READ_RATE and MAX_WRITE_RATE. bench/scenarios/rates.py measures how closely they hold."""

import time

import pytest

from harness.client import Operation
from harness.server import until
from processes import MB, NO_QUARANTINE, ONE_CORE
from test_memory import SPILLING
from workloads import NUMBERS, activate, fails, history, is_idle, live, pool

SCAN = "SELECT count(*) FROM numbers WHERE digest <> ''"
TRICKLE = "'64KB/s'"


def await_hold(admin, query, reason):
    until(lambda: reason in ((live(admin, query) or {}).get("reason") or ""), reason)


def assert_within_trickle(admin, query, column, since):
    """A slow machine only raises the bound."""
    assert 0 < live(admin, query)[column] <= 65536 * (time.monotonic() - since + 1)


def test_a_scan_waits_on_its_parents_rate_and_can_be_killed(server, admin):
    activate(admin, "p", **{"a": pool(0.5, 1, max_read_rate=TRICKLE), "a.x": pool(1, 1),
                            "b": pool(0.5, 1)})
    since = time.monotonic()
    query = server.connect("a.x").start(SCAN)
    await_hold(admin, query, "pool a is at its MAX_READ_RATE of 64KB/s")
    assert server.connect("b").run(SCAN) == [(NUMBERS,)]
    assert_within_trickle(admin, query, "io_read_bytes", since)
    admin.run(f"KILL QUERY '{query.id}'")
    with fails("killed"):
        query.wait()
    assert is_idle(admin)
    assert server.connect("b").run(SCAN) == [(NUMBERS,)]


@pytest.mark.parametrize("release", ["MOVE QUERY '{}' TO b", "DISABLE WORKLOAD MANAGEMENT"])
def test_a_query_is_freed_with_its_pools_rate(server, admin, release):
    activate(admin, "p", a=pool(0.5, 1, max_read_rate=TRICKLE), b=pool(0.5, 1))
    query = server.connect("a").start(SCAN)
    await_hold(admin, query, "MAX_READ_RATE")
    admin.run(release.format(query.id))
    assert query.rows() == [(NUMBERS,)]
    row = history(admin, query)
    assert row["io_read_bytes"] >= row["bytes_read"] > 10 * MB
    assert row["io_written_bytes"] == 0


@pytest.mark.parametrize("sql", ["CREATE TABLE t AS SELECT * FROM numbers", SPILLING],
                         ids=["table", "spill"])
def test_writes_wait(serve, sql):
    server, admin = serve(launcher=NO_QUARANTINE + ONE_CORE)
    activate(admin, "p", a=pool(1, 1, max_write_rate=TRICKLE, query_memory_limit="256MB"))
    since = time.monotonic()
    query = server.connect("a").start(sql)
    await_hold(admin, query, "pool a is at its MAX_WRITE_RATE of 64KB/s")
    assert_within_trickle(admin, query, "io_written_bytes", since)
    admin.run("DISABLE WORKLOAD MANAGEMENT")
    query.wait()
    row = history(admin, query)
    assert row["io_written_bytes"] >= max(row["spilled_bytes"], 10 * MB)
    assert row["io_read_bytes"] >= row["bytes_read"] + row["spilled_bytes"] / 2


def test_what_the_server_writes_for_a_statement_is_owed_by_its_pool(serve):
    server, admin = serve(spool_query_memory="64KB")
    activate(admin, "p", a=pool(1, 1))
    user = server.connect("a")
    spooled = user.start("SELECT digest FROM numbers WHERE n < 100000", wait=True)
    assert history(admin, spooled)["io_written_bytes"] > 2 * MB

    user.run("CREATE TABLE t (n INT)")
    activate(admin, "q", a=pool(1, 1, max_write_rate="'1KB/s'"))
    padded = f"ALTER TABLE t SET TBLPROPERTIES ('padding' = '{'x' * 200_000}')"
    user.send("ExecuteStatement", {1: user.session, 2: padded, 4: True})
    until(lambda: admin.run("SELECT reason FROM sys.wm_queries WHERE statement LIKE 'ALTER%'")
          == [("pool a is at its MAX_WRITE_RATE of 1KB/s",)])
    other = server.connect("a")
    assert other.run("SHOW TABLES") == [("numbers",), ("t",)]
    assert other.run("SELECT 1") == [(1,)]
    assert other.run("SELECT count(*) FROM sys.wm_queries WHERE statement LIKE 'ALTER%'") == [(1,)]
    admin.run("DISABLE WORKLOAD MANAGEMENT")
    Operation(user, user.receive()[2]).wait()


def test_a_commit_keeps_to_the_rate_as_it_writes_and_can_be_killed(server, admin):
    admin.run("CREATE TABLE t (n INT)")
    activate(admin, "p", a=pool(1, 1, max_write_rate="'1KB/s'"))
    user = server.connect("a")
    padded = f"ALTER TABLE t SET TBLPROPERTIES ('padding' = '{'x' * 250_000}')"
    user.send("ExecuteStatement", {1: user.session, 2: padded, 4: True})
    [(written,)] = until(lambda: admin.run(
        "SELECT io_written_bytes FROM sys.wm_queries WHERE reason LIKE '%MAX_WRITE_RATE%'"))
    assert 0 < written < 200_000
    admin.run("KILL QUERIES FOR USER 'a'")
    with fails("killed"):
        Operation(user, user.receive()[2]).wait()
    assert "padding" not in dict(admin.run("SHOW TBLPROPERTIES t"))
