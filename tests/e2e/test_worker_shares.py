"""Analyzers and readers are shared out by pool, and SELECT 1 needs no slot."""

import time

from harness.server import until
from processes import (ONE_CORE, cpu_seconds, is_gone, is_resting, is_stopped,
                       start_on_new_executor)
from web import scrape
from workloads import (ENDLESS, ENDLESS_ON_SYS, SMALL, SMALL_ROWS, activate, await_rows,
                       await_work, fails, history, is_idle, places, pool)

# Its rows are too many for a query with no slot.
MANY_ROWS = "SELECT posexplode(split(space(99999), ' '))"


def test_a_query_that_reads_no_table_is_answered_when_all_is_full(serve_gated):
    server, admin = serve_gated(max_executors=1, max_queued_queries=1)
    activate(admin, "p", a=pool(1, 1))
    client = server.connect("a")
    holder = client.start(SMALL)
    await_rows(admin, holder)
    waiter = client.start(SMALL)
    until(lambda: places(admin, waiter) == ["QUEUED a"])
    with fails("max_queued_queries"):
        client.run(SMALL)
    check = client.start("SELECT 1, current_user()")
    assert check.rows() == [(1, "a")]
    row = history(admin, check)
    assert (row["state"], row["pool_path"], row["rows_returned"]) == ("FINISHED", "a", 1)
    with fails("max_queued_queries"):
        client.run(MANY_ROWS)


def test_a_large_query_that_reads_no_table_waits_for_a_slot_and_gives_each_row_once(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", a=pool(1, 1))
    client = server.connect("a")
    holder = client.start(SMALL)
    await_rows(admin, holder)
    large = client.start(MANY_ROWS)
    until(lambda: places(admin, large) == ["QUEUED a"])
    holder.rows()
    assert [position for position, _ in large.rows()] == list(range(100000))


def send_from_many(server, user, sql, count):
    for _ in range(count):
        client = server.connect(user)
        client.send("ExecuteStatement", {1: client.session, 2: sql, 4: True})


def listed(admin, path):
    return admin.value(f"SELECT count(*) FROM sys.wm_queries WHERE pool_path = '{path}'")


def test_long_analyses_of_a_capped_pool_hold_up_no_other_and_can_be_killed(serve):
    server, admin = serve(system_query_timeout="1h", launcher=ONE_CORE)
    activate(admin, "p", a=pool(0.9, 1), b=pool(0.1, 1, max_fraction=0.1))
    numbers = ",".join(map(str, range(100000)))
    send_from_many(server, "b", f"SELECT n FROM numbers WHERE n IN ({numbers})", 20)
    until(lambda: listed(admin, "b") == 20)
    dashboard = server.connect("a")
    for n in range(5):
        assert dashboard.run(f"{SMALL} -- a new text, {n}") == SMALL_ROWS
    assert listed(admin, "b") > 10 and len(server.children("analyzer")) <= 6
    admin.run("KILL QUERIES IN POOL b")
    until(lambda: is_idle(admin))


def test_heavy_queries_on_sys_views_leave_a_reader_free(serve):
    server, admin = serve(system_query_timeout="1h", launcher=ONE_CORE)
    activate(admin, "p", b=pool(1, 1))
    send_from_many(server, "b", ENDLESS_ON_SYS, 12)
    until(lambda: admin.value("SELECT count(*) FROM sys.wm_queries WHERE cpu_ms >= 100") >= 9)
    assert listed(admin, "b") == 12 and len(server.children("reader")) <= 12
    admin.run("KILL QUERIES IN POOL b")
    until(lambda: is_idle(admin))


def test_a_pool_pays_for_the_process_that_its_cancel_costs(serve, tmp_path):
    (tmp_path / "warehouse").mkdir()
    server, admin = serve(warm_executors=0, warehouse_dir=tmp_path / "warehouse")
    activate(admin, "p", a=pool(1, 1))
    write, pid = start_on_new_executor(server, server.connect("a"), f"CREATE TABLE t AS {ENDLESS}")
    write.cancel()
    until(lambda: is_gone(pid))
    own_ms = history(admin, write)["cpu_ms"]
    until(lambda: 1000 * scrape(server)["pool_cpu_seconds_total", "a"] > own_ms + 8)


def test_a_start_gives_way_to_other_pools_but_not_for_ever(serve):
    server, admin = serve(warm_executors=1)
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    await_work(admin, server.connect("a").start(ENDLESS))
    neighbour = server.connect("b")

    def paused_replacements():
        assert neighbour.run(SMALL) == SMALL_ROWS
        known = set(server.children("executor"))
        for pid in filter(is_resting, known):
            server.kill_worker(pid)
        time.sleep(0.1)
        return [pid for pid in set(server.children("executor")) - known if is_stopped(pid)]

    for pid in until(paused_replacements):
        until(lambda: not is_stopped(pid))


def test_a_query_that_outgrew_its_trial_is_not_tried_again(server, admin):
    heavy = ("SELECT count(DISTINCT md5(concat(p, v))) FROM (SELECT 1) t "
             "LATERAL VIEW posexplode(split(space(499999), ' ')) e AS p, v")
    assert admin.value(heavy) == 500000
    readers = until(lambda: all(map(is_resting, pids := server.children("reader"))) and pids)
    before = list(map(cpu_seconds, readers))
    assert admin.value(heavy) == 500000
    assert list(map(cpu_seconds, readers)) == before
