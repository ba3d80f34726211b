"""Where a statement's time goes, and its bill by pool.

Each test provokes one cause, and waits for its column to outgrow the rest. A slow machine only
makes that take longer, while time that is booked to another cause, or to none, fails it.
"""

import os
import sqlite3
import time
from contextlib import closing

import pytest

from coordinator import HANG, Coordinator, page
from harness.client import Operation
from harness.server import Server, until
from processes import cpu_seconds, is_resting, stat_fields
from web import scrape
from workloads import (ENDLESS, NO_SPOOL, SMALL, activate, await_rows, await_work, create_plan,
                       history, is_idle, live, pool, records)

CAUSES = ["queue", "analysis", "work", "io", "throttled", "capped", "starved", "process_wait",
          "table_wait", "client_wait", "commit", "remote"]
SCAN = "SELECT count(*) FROM numbers WHERE digest <> ''"
TRICKLE = "'1KB/s'"
CORES = len(os.sched_getaffinity(0))
POOLS = {
    "one": pool(0.05, 1),
    "each": pool(0.05, 4, user_parallelism=1),
    "tight": pool(0.05, 4, memory_limit="'300MB'", query_memory_limit="'200MB'"),
    "capped": pool(0.01, 1, max_fraction=0.01), "capped.child": pool(1, 1),
    "reads": pool(0.05, 1, max_read_rate=TRICKLE),
    "writes": pool(0.05, 2, max_write_rate=TRICKLE),
    "big": pool(0.73, 2, scheduling_policy="'fifo'"),
    "small": pool(0.01, 1),
}


@pytest.fixture(scope="module")
def coordinator():
    with Coordinator() as mock:
        yield mock


@pytest.fixture(scope="module")
def gated(tmp_path_factory, data_dir, coordinator):
    with Server(tmp_path_factory.mktemp("accounts") / "server", data_dirs=data_dir,
                trino_url=coordinator.url, unmanaged_parallelism=1, **NO_SPOOL) as server:
        activate(server.connect(), "p", **POOLS)
        yield server


@pytest.fixture
def boss(gated, open_admin):
    """The admin of that server, who ends whatever the test leaves."""
    admin = open_admin(gated)
    yield admin
    for user, in admin.run("SELECT DISTINCT user_name FROM sys.wm_queries"):
        admin.run(f"KILL QUERIES FOR USER '{user}'")
    until(lambda: is_idle(admin))


def parts(row):
    return sum(row[f"{cause}_ms"] for cause in CAUSES)


def assert_adds_up(row):
    assert parts(row) + row["other_ms"] == row["elapsed_ms"]
    assert parts(row) >= 0.95 * row["elapsed_ms"], row


def assert_mostly(admin, start, cause, reason):
    """Starts a statement, and ends it once it has spent most of its time so. Returns its id."""
    known = {found for found, in admin.run("SELECT query_id FROM sys.wm_queries")}
    before_start = time.monotonic()
    start()

    def find():
        return [row for row in records(admin, "SELECT * FROM sys.wm_queries")
                if row["query_id"] not in known]

    def is_mostly_so(row):
        return (row[f"{cause}_ms"] > max(100, 0.6 * row["elapsed_ms"])
                and row["other_ms"] < 0.03 * row["elapsed_ms"])

    [first] = until(find)
    after_start = time.monotonic()
    [seen] = until(lambda: list(filter(is_mostly_so, find())), f"most of its time in {cause}")
    assert_adds_up(seen)
    before_end = time.monotonic()
    admin.run(f"KILL QUERY '{seen['query_id']}'")
    [row] = until(lambda: records(
        admin, f"SELECT * FROM sys.wm_query_history WHERE query_id = '{seen['query_id']}'"))
    after_end = time.monotonic()
    assert_adds_up(row)
    assert (1000 * (before_end - after_start) + first["elapsed_ms"] - 1 <= row["elapsed_ms"]
            <= 1000 * (after_end - before_start))
    assert row[f"{cause}_ms"] >= seen[f"{cause}_ms"] - 1
    if reason:
        assert seen["wait_reason"] == row["wait_reason"] == reason
    return row


def starter(server, user, sql):
    """It does not wait for a handle, which some statements give only at their end."""
    client = server.connect(user)
    return lambda: client.send("ExecuteStatement", {1: client.session, 2: sql, 4: True})


def hold_slot(server, admin, user):
    holder = server.connect(user).start(SMALL)
    await_rows(admin, holder)
    return holder


def pool_rows(client, operation):
    return records(client, "SELECT * FROM sys.wm_query_pools "
                           f"WHERE query_id = '{operation.id}' ORDER BY enter_time")


@pytest.mark.parametrize("user, reason", [
    ("one", "QUERY_PARALLELISM in pool one"), ("each", "USER_PARALLELISM in pool each"),
    ("tight", "MEMORY_LIMIT in pool tight"), ("unmapped", "unmanaged_parallelism")])
def test_a_queue_names_its_limit(gated, boss, user, reason):
    hold_slot(gated, boss, user)
    row = assert_mostly(boss, starter(gated, user, SMALL), "queue", reason)
    assert row["work_ms"] == row["client_wait_ms"] == 0


def test_waits_for_an_executor_and_for_its_start(serve_gated):
    server, admin = serve_gated(max_executors=1, warm_executors=0)
    activate(admin, "p", b=pool(1, 1))
    holder = hold_slot(server, admin, "unmapped")
    assert live(admin, holder)["process_wait_ms"] > 0
    assert_mostly(admin, starter(server, "b", SMALL), "queue", "max_executors in pool b")


@pytest.mark.parametrize("user, sql, reason", [
    ("capped.child", ENDLESS, "MAX_FRACTION in pool capped"),
    ("reads", SCAN, "MAX_READ_RATE in pool reads"),
    ("writes", "CREATE TABLE copy AS SELECT * FROM numbers", "MAX_WRITE_RATE in pool writes")],
    ids=["cpu", "reads", "writes"])
def test_a_pools_own_limits_cap_it(gated, boss, user, sql, reason):
    assert_mostly(boss, starter(gated, user, sql), "capped", reason)


@pytest.mark.parametrize("user, reason", [("small", "ALLOC_FRACTION in pool small"),
                                          ("big", "SCHEDULING_POLICY in pool big")])
def test_a_hog_throttles_it(gated, boss, user, reason):
    if CORES > 8:
        pytest.skip("one hog does not fill this machine")
    hog = gated.connect("big").start(ENDLESS)
    await_work(boss, hog, 100)
    row = assert_mostly(boss, starter(gated, user, ENDLESS), "throttled", reason)
    assert row["capped_ms"] == 0
    assert any(hog.id in line for line, in boss.run(f"SHOW PROFILE '{row['query_id']}'"))


def test_a_query_alone_works_or_is_starved_by_other_programs(gated, boss):
    query = gated.connect("big").start(ENDLESS)
    until(lambda: (row := live(boss, query))["work_ms"] > 200
          and row["work_ms"] + row["starved_ms"] > 0.9 * row["elapsed_ms"])
    query.cancel()
    row = history(boss, query)
    assert_adds_up(row)
    assert row["queue_ms"] == row["capped_ms"] == 0
    assert row["cpu_ms"] / CORES / 2 <= row["work_ms"] <= row["cpu_ms"] + 1


def test_a_slow_reader(gated, boss):
    assert_mostly(boss, starter(gated, "big", "SELECT * FROM numbers"), "client_wait", None)


def test_a_tables_turn(gated, boss):
    boss.run("CREATE TABLE turns (n INT)")
    alter = "ALTER TABLE turns SET TBLPROPERTIES ('padding' = '{}')"
    starter(gated, "writes", alter.format("x" * 250_000))()
    until(lambda: boss.run("SELECT 1 FROM sys.wm_queries WHERE reason LIKE '%MAX_WRITE_RATE%'"))
    assert_mostly(boss, starter(gated, "writes", alter.format("y")), "table_wait", None)


def test_a_commit(gated, boss):
    boss.run("CREATE TABLE commits (n INT)")
    user = gated.connect("big")
    with closing(sqlite3.connect(gated.state_dir / "sys.db")) as database:
        database.execute("BEGIN IMMEDIATE")
        # Reading history makes the server write it, which holds up every commit.
        boss.run("SELECT 1")
        boss.run("SELECT count(*) FROM sys.wm_query_history")
        user.send("ExecuteStatement", {1: user.session, 2: "INSERT INTO commits VALUES (1)"})
        until(lambda: boss.run("SELECT 1 FROM sys.wm_queries WHERE commit_ms > 200"))
    insert = Operation(user, user.receive()[2])
    insert.wait()
    row = history(boss, insert)
    assert row["commit_ms"] > 200 and row["analysis_ms"] > 0
    assert parts(row) + row["other_ms"] == row["elapsed_ms"]


def test_a_query_on_trino(gated, boss, coordinator):
    coordinator.play(page(1), HANG)
    user = gated.connect("big")
    user.run("SET hive.execution.engine=trino")
    row = assert_mostly(boss, lambda: user.start("SELECT n FROM other.db.t"), "remote", None)
    assert row["work_ms"] == 0


def test_a_pause_after_a_move_is_a_wait_in_the_new_pool(gated, boss):
    hold_slot(gated, boss, "one")
    query = gated.connect("big").start(ENDLESS)
    await_work(boss, query)
    boss.run(f"MOVE QUERY '{query.id}' TO one")
    until(lambda: live(boss, query)["queue_ms"] > 100)
    query.cancel()
    assert history(boss, query)["wait_reason"] == "QUERY_PARALLELISM in pool one"
    big, one = pool_rows(boss, query)
    assert (big["pool_path"], big["queue_ms"]) == ("big", 0)
    assert (one["pool_path"], one["execution_ms"]) == ("one", 0)
    assert one["queue_ms"] > 100 and big["cpu_ms"] >= 30


def kernel_ms(server):
    """Of the server and all its processes, whether they live or not."""
    reaped = sum(map(int, stat_fields(server.process.pid)[13:15])) / os.sysconf("SC_CLK_TCK")
    return 1000 * (reaped + sum(map(cpu_seconds, [server.process.pid, *server.children()])))


def test_the_bill_by_pool_adds_up_to_the_metrics_and_the_kernels_count(server, admin):
    create_plan(admin, "q", "CREATE USER MAPPING 'a' IN q TO c", c=pool(1, 1))
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    user = server.connect("a")
    user.run(SCAN)
    admin.run("SELECT * FROM sys.wm_query_pools")
    until(lambda: all(map(is_resting, server.children())))
    metrics_before, kernel_before = scrape(server), kernel_ms(server)

    def use(cpu_ms):
        """It asks the server nothing, as that would add to the count."""
        goal = kernel_ms(server) + cpu_ms
        until(lambda: kernel_ms(server) >= goal)

    query = user.start(ENDLESS)
    for step in (f"MOVE QUERY '{query.id}' TO b", f"MOVE QUERY '{query.id}' TO a",
                 "ALTER RESOURCE PLAN q ACTIVATE", "DISABLE WORKLOAD MANAGEMENT"):
        use(300)
        admin.run(step)
    use(600)
    kernel = kernel_ms(server) - kernel_before
    query.cancel()
    metrics = scrape(server)
    whole, rows = history(admin, query), pool_rows(admin, query)
    assert [row["pool_path"] for row in rows] == ["a", "b", "c", "<unmanaged>"]
    for column in ("cpu_ms", "elapsed_ms", "queue_ms", "execution_ms", "bytes_read",
                   "io_read_bytes", "io_written_bytes"):
        assert sum(row[column] for row in rows) == whole[column], column
    assert whole["cpu_ms"] == pytest.approx(kernel, rel=0.1)
    for row in rows:
        key = "pool_cpu_seconds_total", row["pool_path"]
        counted_ms = 1000 * (metrics[key] - metrics_before.get(key, 0))
        assert 0.75 * counted_ms <= row["cpu_ms"] <= counted_ms + 1, row


def test_users_see_only_their_own_rows(start_server):
    server = start_server(admins="admin")
    for user in "ann", "bob":
        server.connect(user).run("SELECT 1")
    sql = "SELECT DISTINCT user_name FROM sys.wm_query_pools WHERE user_name <> 'admin' ORDER BY 1"
    assert server.connect("ann").run(sql) == [("ann",)]
    assert server.connect().run(sql) == [("ann",), ("bob",)]


def test_rows_expire_with_history(start_server):
    admin = start_server(history_retention="1s").connect()
    query = admin.start("SELECT 1", wait=True)
    assert len(pool_rows(admin, query)) == 1
    until(lambda: not pool_rows(admin, query))
