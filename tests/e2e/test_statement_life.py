"""Every statement is its pool's work, with or without a slot: listed, recorded and killable."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness.server import until
from processes import cpu_seconds
from web import get_json, scrape
from workloads import (ENDLESS_ON_SYS, SMALL, activate, await_rows, fails, history,
                       live, log_of, places, pool, records, trigger)

STARVED = pool(0.5, 1, max_fraction=0.001)


@pytest.fixture
def threads():
    executor = ThreadPoolExecutor(4)
    yield executor
    executor.shutdown(wait=False)


def run_into_debt(admin, user):
    """A starved pool needs minutes to pay for one whole allowance. The query then has its slot."""
    query = user.start(ENDLESS_ON_SYS)
    until(lambda: places(admin, query) == ["RUNNING a"], "it to outgrow its allowance")
    return query


def listed(admin, start):
    sql = f"SELECT * FROM sys.wm_queries WHERE statement LIKE '{start}%'"
    [row] = until(lambda: records(admin, sql), f"{start} to be listed")
    return row


def recorded(admin, row):
    sql = f"SELECT state, pool_path FROM sys.wm_query_history WHERE query_id = '{row['query_id']}'"
    return until(lambda: admin.run(sql), "its history")


@pytest.mark.parametrize("sql", ["CREATE TABLE t (n INT)", "SHOW ROLE GRANT USER a"])
def test_a_statement_of_a_pool_in_debt_is_listed_and_can_be_killed(server, admin, threads, sql):
    activate(admin, "p", a=STARVED, b=pool(0.5, 1))
    user = server.connect("a")
    run_into_debt(admin, user)
    outcome = threads.submit(user.run, sql)
    row = listed(admin, sql)
    assert (row["state"], row["pool_path"]) == ("WORKING", "a")
    assert "share of the CPU" in row["reason"]
    assert log_of(admin, "KILL QUERIES IN POOL a") == ["Killed 2 queries"]
    with fails("Query killed by admin"):
        outcome.result()
    assert recorded(admin, row) == [("KILLED", "a")]
    assert admin.run("SHOW TABLES") == [("numbers",)]


def test_a_write_and_a_metadata_call_are_recorded_as_such_if_killed_at_once(server, admin, threads):
    activate(admin, "p", a=STARVED, b=pool(0.5, 1))
    users = [server.connect("a"), server.connect("a")]
    run_into_debt(admin, users[0])
    outcomes = [threads.submit(users[0].run, "DELETE FROM numbers"),
                threads.submit(users[1].call, "GetTables", {1: users[1].session})]
    rows = [listed(admin, "DELETE"), listed(admin, "GetTables")]
    admin.run("KILL QUERIES IN POOL a")
    assert all("killed" in str(outcome.exception()) for outcome in outcomes)
    kind_of = "SELECT kind FROM sys.wm_query_history WHERE query_id = '{query_id}'"
    assert [admin.value(kind_of.format(**row)) for row in rows] == ["QUERY", "OTHER"]


def test_a_move_or_a_plan_switch_frees_it_and_no_trigger_sees_it(server, admin, threads):
    activate(admin, "p", trigger("p.slow", "ELAPSED_TIME > 50 DO KILL", "POOL b"),
             a=STARVED, b=pool(0.5, 1))
    users = [server.connect("a"), server.connect("a")]
    run_into_debt(admin, users[0])
    moved = threads.submit(users[0].run, "CREATE TABLE t (n INT)")
    switched = threads.submit(users[1].run, "CREATE TABLE u (n INT)")
    rows = [listed(admin, "CREATE TABLE t"), listed(admin, "CREATE TABLE u")]
    admin.run(f"MOVE QUERY '{rows[0]['query_id']}' TO b")
    moved.result()
    assert not switched.done()
    activate(admin, "q", "ALTER RESOURCE PLAN q SET DEFAULT POOL = c", c=pool(1, 1))
    switched.result()
    assert [recorded(admin, row) for row in rows] == [[("FINISHED", "b")], [("FINISHED", "c")]]


def test_a_paused_statement_does_not_hold_up_a_drop_and_is_shown_as_waiting(serve, tmp_path,
                                                                            data_dir, threads):
    (lake := tmp_path / "lake").mkdir()
    server, admin = serve(data_dirs=f"{lake},{data_dir}")
    create = f"CREATE TABLE t (n INT) LOCATION '{lake}/t'"
    admin.run(create)
    activate(admin, "p", a=STARVED, b=pool(0.5, 1))
    user = server.connect("a")
    run_into_debt(admin, user)
    outcome = threads.submit(user.run, "DESCRIBE t")
    row = listed(admin, "DESCRIBE t")
    [shown] = get_json(server, "/status/now", "admin")["waiting"]["rows"]
    assert shown["query_id"] == row["query_id"]
    admin.script(f"DROP TABLE t; {create.replace('n INT', 'm INT')}")
    assert not outcome.done()
    admin.run(f"MOVE QUERY '{row['query_id']}' TO b")
    assert outcome.result()[0][0] == "m"


def test_a_kill_calls_off_a_transaction_that_waits_for_the_clerk(server, admin, threads):
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as outsider:
        users = [server.connect("a"), server.connect("b")]
        outsider.execute("BEGIN IMMEDIATE")
        first = threads.submit(users[0].run, "CREATE RESOURCE PLAN first")
        listed(admin, "CREATE RESOURCE PLAN first")
        second = threads.submit(users[1].run, "CREATE DATABASE second")
        row = listed(admin, "CREATE DATABASE second")
        assert log_of(admin, f"KILL QUERY '{row['query_id']}'") == ["Killed 1 query"]
        with fails("Query killed by admin"):
            second.result()
    first.result()
    assert recorded(admin, row) == [("KILLED", "<unmanaged>")]
    assert admin.run("SHOW DATABASES LIKE 'second'") == []


def test_small_statements_run_in_a_pool_in_debt(server, admin):
    activate(admin, "p", a=STARVED, b=pool(0.5, 1))
    user = server.connect("a")
    query = run_into_debt(admin, user)
    user.script("SET hivevar:x=1; USE default; RESET")
    assert places(user, query) == ["RUNNING a"]
    assert log_of(user, f"KILL QUERY '{query.id}'") == ["Killed 1 query"]


def test_a_refused_pool_stops_only_queries(server, admin):
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    user = server.connect("a", wmpool="b")
    user.script("USE default; SHOW TABLES; SELECT * FROM sys.wm_mappings")
    with fails("no mapping gives user a the requested pool b"):
        user.run(SMALL)
    user.script(f"SET hivevar:wmpool=a; {SMALL}")


def test_a_heavy_query_on_sys_views_needs_a_slot_and_meets_triggers(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", trigger("p.runs", "EXECUTION_TIME > 20 AND CPU_MILLISECONDS > 250 DO KILL",
                                 "POOL a"), a=pool(1, 1))
    blocker = server.connect("a").start(SMALL)
    await_rows(admin, blocker)
    heavy = server.connect("a").start(ENDLESS_ON_SYS)
    until(lambda: places(admin, heavy) == ["PAUSED a"], "it to outgrow its allowance")
    assert "QUERY_PARALLELISM of 1" in live(admin, heavy)["reason"]
    blocker.close()
    with fails("Trigger { name: runs"):
        heavy.wait()
    assert history(admin, heavy)["cpu_ms"] > 250


def test_cpu_outside_an_executor_counts_for_the_pool(server, admin):
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    server.connect("a").run("SHOW FUNCTIONS")
    figures = scrape(server)
    assert figures["pool_cpu_seconds_total", "a"] > 0 == figures["pool_cpu_seconds_total", "b"]


@pytest.mark.parametrize("sql", ["SHOW TABLES", "SET hivevar:x=1"])
def test_the_pools_cpu_adds_up_to_the_kernels_count(server, admin, sql):
    def counts():
        figures = scrape(server)
        return (cpu_seconds(server.process.pid),
                sum(figures["pool_cpu_seconds_total", path] for path in ("a", "<unmanaged>")))

    activate(admin, "p", a=pool(1, 1))
    user = server.connect("a")
    used, charged = counts()
    while cpu_seconds(server.process.pid) < used + 0.5:
        user.script(f"{sql};" * 100)
    used_after, charged_after = counts()
    assert charged_after - charged > 0.9 * (used_after - used)


def test_an_update_that_runs_again_holds_up_only_its_own_pool(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", etl=pool(0.5, 1), bi=pool(0.5, 1))
    admin.script("CREATE TABLE t (v INT); INSERT INTO t VALUES (0)")
    etl, bi = server.connect("etl"), server.connect("bi")
    before = etl.start(SMALL)
    await_rows(admin, before)
    update = etl.start("UPDATE t SET v = v + 1")
    for _ in range(21):
        until(lambda: places(admin, update) == ["QUEUED etl"], "its next run")
        after = etl.start(SMALL)
        until(lambda: places(admin, after) == ["QUEUED etl"], "a query behind it")
        bi.run("UPDATE t SET v = v + 10")
        before.close()
        await_rows(admin, after)
        before = after
    before.close()
    update.wait()
    assert admin.run("SELECT v FROM t") == [(211,)]
    assert history(admin, update)["state"] == "FINISHED"
