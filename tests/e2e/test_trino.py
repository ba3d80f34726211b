"""Queries on a real Trino, under a plan. test_trino_faults.py has the coordinator's faults."""

import signal
import subprocess

import pytest

from accounts import TOKEN, token_file
from harness.client import CANCELED
from harness.peer import free_port
from harness.server import BUILD, Server, until
from harness.trino import FULL, cluster
from operators import profile_of, rows_of, run_profiled, tree
from web import scrape
from workloads import (activate, await_work, fails, history, is_idle, live, places, pool, records,
                       trigger)

# Run beside others, these would be spread over processes, and each would start its own Trino.
pytestmark = pytest.mark.alone

ENDLESS = "SELECT sum(l_quantity) FROM tpch.sf100000.lineitem"
NATIONS = "SELECT count(*) FROM tpch.tiny.nation"
ORDERS = """
CREATE TABLE orders (id INT, item STRING, price DECIMAL(9,2));
INSERT INTO orders VALUES (1, 'tea', 2.5), (2, 'rye', 4), (3, NULL, 0.05)
"""

# An expression of Trino's, the type that the client is told, and the value that it gets.
TYPES = [
    ("true", "boolean", True),
    ("TINYINT '-128'", "tinyint", -128),
    ("SMALLINT '32767'", "smallint", 32767),
    ("-2147483647", "int", -2147483647),
    ("9223372036854775807", "bigint", 2 ** 63 - 1),
    ("REAL '1.5'", "float", 1.5),
    ("1e-300", "double", 1e-300),
    ("-infinity()", "double", float("-inf")),
    ("DECIMAL '-1234567890123456789012345678.0123456789'", "decimal(38,10)",
     "-1234567890123456789012345678.0123456789"),
    ("CAST('žluť😀' AS VARCHAR)", "string", "žluť😀"),
    ("CAST('ab' AS VARCHAR(5))", "varchar(5)", "ab"),
    ("CAST('ab' AS CHAR(3))", "char(3)", "ab "),
    ("from_hex('00ff')", "binary", b"\0\xff"),
    ("DATE '1969-12-31'", "date", "1969-12-31"),
    ("TIMESTAMP '2017-11-16 22:31:08.000001'", "timestamp", "2017-11-16 22:31:08.000001"),
    ("TIMESTAMP '2017-11-16 22:31:08.5 Europe/Oslo'", "string",
     "2017-11-16 22:31:08.5 Europe/Oslo"),
    ("TIME '01:02:03.456'", "string", "01:02:03.456"),
    ("INTERVAL '14' MONTH", "interval_year_month", "1-2"),
    ("INTERVAL '26' HOUR", "interval_day_time", "1 02:00:00.000000000"),
    ("ARRAY[1, NULL]", "array", "[1,null]"),
    ("MAP(ARRAY['a'], ARRAY[DECIMAL '1.5'])", "map", '{"a":1.5}'),
    ("CAST(ROW('x', ARRAY[2]) AS ROW(city VARCHAR, zips ARRAY(INT)))", "struct",
     '{"city":"x","zips":[2]}'),
    ("JSON '[1]'", "string", "[1]"),
    ("UUID '12151fd2-7586-11e9-8f9e-2a86e4085a59'", "string",
     "12151fd2-7586-11e9-8f9e-2a86e4085a59"),
    ("IPADDRESS '::1'", "string", "::1"),
    ("NULL", "void", None),
]


@pytest.fixture(scope="module")
def exported_groups(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("export")) as server:
        activate(server.connect(), "p", **{"bi": pool(0.75, 2), "bi.fast": pool(0.5, 1),
                                           "etl": pool(0.25, 1, memory_limit="'1GB'")})
        return subprocess.check_output([BUILD / "penstock", "plan", "export", "--trino",
                                        "-u", server.url, "-n", "admin"], text=True)


@pytest.fixture(scope="module")
def trino(peers, exported_groups):
    if not (peers / "trino-node").exists():
        pytest.skip("the peers have no trino-node")
    with cluster(free_port(), TOKEN, workers=int(FULL), groups=exported_groups) as running:
        yield running


@pytest.fixture
def serve(start_server, trino):
    """Starts a server whose queries go to Trino, and returns it and a local session of admin."""
    def start(**settings):
        server = start_server(**{**trino.settings, "default_engine": "trino", **settings})
        admin = server.connect()
        admin.run("SET hive.execution.engine=duckdb")
        return server, admin
    return start


def start_endless(client, admin, trino):
    """Returns the operation once the cluster works on it, and the cluster's id for it."""
    operation = client.start(ENDLESS)
    await_work(admin, operation, 1)
    [query] = [query for query in trino.queries(ENDLESS) if query["state"] == "RUNNING"]
    return operation, query["queryId"]


def ending(trino, query_id):
    """Why the cluster ended the query, once it has."""
    return until(lambda: trino.get(f"/v1/query/{query_id}").get("failureInfo"),
                 "the query to end on the cluster")["message"]


def test_a_session_chooses_its_engine(serve):
    server, admin = serve(default_engine="duckdb")
    user = server.connect("ann")
    assert user.value("SELECT 7 / 2") == 3.5
    user.run("SET hive.execution.engine=trino")
    assert user.value("SELECT 7 / 2") == 3
    assert admin.value("SELECT 7 / 2") == 3.5
    assert user.value("SELECT count(*) FROM sys.wm_resourceplans") == 0
    user.run("SET hive.execution.engine=duckdb")
    assert user.value("SELECT 7 / 2") == 3.5


def test_a_profile_has_the_clusters_operators(serve):
    server, admin = serve()
    admin.script(ORDERS)
    user = server.connect("ann")
    profile = run_profiled(server, user, "EXPLAIN ANALYZE SELECT count(*) FROM tpch.tiny.nation "
                           "LEFT JOIN orders ON id = n_regionkey WHERE n_name <> 'CHINA'")
    lines = [line.strip() for line in tree(profile)]
    assert {"scan tpch.tiny.nation 24", "scan default.orders 3", "left join 27>24"} <= set(lines)
    assert lines[0].startswith("aggregate") and lines[0].endswith(">1")
    [orders] = [scan for scan in profile["scans"] if scan["table"] == "default.orders"]
    assert orders["splits"] >= 1 and orders["bytes_read"] > 0
    endless = user.start(ENDLESS)
    until(lambda: rows_of(profile_of(server, endless.id), "scan"), "a running query's operators")
    until(lambda: profile_of(server, endless.id)["verdict"]["cause"] == "remote")
    admin.run(f"KILL QUERY '{endless.id}'")
    assert history(admin, endless)["state"] == "KILLED"
    assert rows_of(profile_of(server, endless.id), "scan") > 0


def test_it_reads_our_tables_in_the_sessions_database(serve):
    server, admin = serve()
    admin.script(f"CREATE DATABASE shop; USE shop; {ORDERS}")
    user = server.connect("ann", database="shop")
    assert user.run('SELECT `id`, n_name FROM `orders` JOIN tpch.tiny.nation ON id = n_nationkey '
                    'WHERE item = "tea"') == [(1, "ARGENTINA")]
    admin.run("DELETE FROM orders WHERE id = 1")
    user.run("USE default")
    assert user.run("SELECT * FROM shop.orders ORDER BY id") == admin.run(
        "SELECT * FROM orders ORDER BY id")
    with fails("penstock.default.orders' does not exist"):
        user.run("SELECT * FROM orders")


def test_it_keeps_the_sessions_clock(serve):
    server, _ = serve(time_zone="America/Lima")
    user = server.connect()
    question = ("SELECT from_unixtime(0), "
                "TIMESTAMP '1970-01-01 05:45:00' = TIMESTAMP '1970-01-01 00:00:00 UTC'")
    assert user.run(question) == [("1969-12-31 19:00:00.000 America/Lima", False)]
    user.run("SET TIME ZONE 'GMT+05:45'")
    assert user.run(question) == [("1970-01-01 05:45:00.000 +05:45", True)]


def test_hives_quoting_keeps_text_as_text(serve):
    server, _ = serve()
    assert records(server.connect(), r"""
        SELECT 'it\'s' AS `a"b`, "say \"`x`\"" AS `c``d`, 'a\\' AS e, "'); --" AS f -- it's
        """) == [{'a"b': "it's", "c`d": 'say "`x`"', "e": "a\\", "f": "'); --"}]


def test_every_type_comes_back_typed(serve):
    server, _ = serve()
    values = ", ".join(value for value, _, _ in TYPES)
    operation = server.connect().start(
        f"SELECT * FROM (VALUES (1, {values}), (2{', NULL' * len(TYPES)})) ORDER BY 1", wait=True)
    assert [kind for _, kind in operation.columns()[1:]] == [kind for _, kind, _ in TYPES]
    assert operation.rows() == [(1, *[value for _, _, value in TYPES]), (2, *[None] * len(TYPES))]


def test_results_of_no_rows_and_of_many_pages(serve):
    server, _ = serve(spool_query_memory="64KB", spool_query_disk=0)
    user = server.connect()
    empty = user.start("SELECT n_nationkey FROM tpch.tiny.nation WHERE false", wait=True)
    assert (empty.columns(), empty.rows()) == ([("n_nationkey", "bigint")], [])
    assert user.run("""SELECT a * 100 + b, lpad('', 200, 'x')
                       FROM UNNEST(sequence(0, 299)) x(a), UNNEST(sequence(0, 99)) y(b)
                       ORDER BY 1""") == [(n, "x" * 200) for n in range(30_000)]


def test_errors_are_trinos_and_only_queries_reach_it(serve, trino):
    server, admin = serve()
    user = server.connect()
    with fails("Division by zero"):
        user.run("SELECT 1 / 0")
    user.script("""CREATE TABLE unsent AS SELECT 7 / 2 AS n; INSERT INTO unsent VALUES (1);
                   CREATE VIEW unseen AS SELECT * FROM unsent""")
    assert trino.queries("unsent") == []
    assert user.run("SELECT * FROM unsent ORDER BY n") == [(1,), (3.5,)]
    for sql in ["SELECT * FROM unseen", "SELECT * FROM unsent, sys.wm_pools"]:
        with fails("the cluster"):
            user.run(sql)
    assert is_idle(admin)


def test_grants_hold(serve, tmp_path):
    server, admin = serve(admins="admin,engine", authorization="on", **token_file(tmp_path))
    admin.script(f"""{ORDERS}; CREATE TABLE secret AS SELECT 42 AS n;
                     GRANT SELECT ON orders TO USER ann""")
    ann = server.connect("ann")
    assert ann.value("SELECT count(*) FROM orders, tpch.tiny.region") == 15
    for sql in ["SELECT n FROM secret", "SELECT count(*) FROM PENSTOCK.`default`.Secret",
                "SELECT id FROM orders WHERE EXISTS (SELECT 1 FROM secret WHERE n = id)",
                "SELECT * FROM `secret$files`", "SELECT * FROM `secret$partitions`",
                "SELECT * FROM secret LIMIT 0"]:
        with fails("secret") as caught:
            ann.run(sql)
        assert caught.value.sqlstate == "42501", sql
    for sql in ["SELECT * FROM TABLE(sequence(1, 2))", "SELECT * FROM system.runtime.queries"]:
        with fails("for administrators"):
            ann.run(sql)
    with fails("Permission denied"):
        ann.run("SELECT * FROM penstock.information_schema.columns")
    admin.run("GRANT SELECT ON secret TO USER ann")
    assert ann.value("SELECT n FROM secret") == 42


def test_user_and_pool_reach_trino_and_its_figures_reach_history(serve, trino):
    server, admin = serve()
    admin.script(ORDERS)
    activate(admin, "p", bi=pool(1, 2))
    sql = "SELECT item FROM orders AS measured"
    operation = server.connect("bi").start(sql, wait=True)
    assert len(operation.rows()) == 3
    [query] = trino.queries(sql)
    assert (query["session"]["user"], query["session"]["clientTags"]) == ("bi", ["pool=bi"])
    assert query["resourceGroupId"] == ["penstock", "bi", "(own)"]
    row = history(admin, operation)
    assert [row[name] for name in ("state", "engine", "pool_path", "rows_returned")] == [
        "FINISHED", "trino", "bi", 3]
    assert row["bytes_read"] > 0 and row["cpu_ms"] > 0
    metrics = scrape(server)
    assert metrics["pool_engine_queries_total", "bi", "trino"] == 1
    assert metrics["pool_read_bytes_total", "bi"] == row["bytes_read"]


def test_a_query_waits_here_for_its_slot_and_a_kill_reaches_the_cluster(serve, trino):
    server, admin = serve()
    activate(admin, "p", a=pool(1, 1, max_queued=1))
    user = server.connect("a")
    running, remote_id = start_endless(user, admin, trino)
    waiting = user.start(NATIONS + " AS patient")
    assert places(admin, running, waiting) == ["RUNNING a", "QUEUED a"]
    assert live(admin, running)["engine"] == "trino"
    with fails("MAX_QUEUED"):
        user.run(NATIONS + " AS patient")
    assert trino.queries("patient") == []
    admin.run(f"KILL QUERY '{running.id}'")
    assert history(admin, running)["reason"] in ending(trino, remote_id)
    waiting.wait()
    assert waiting.rows() == [(25,)]


def test_a_cancel_reaches_the_cluster(serve, trino):
    server, admin = serve()
    operation, remote_id = start_endless(server.connect(), admin, trino)
    operation.cancel()
    assert operation.state() == CANCELED
    assert history(admin, operation)["reason"] in ending(trino, remote_id)


def test_triggers_see_the_clusters_counters(serve, trino):
    server, admin = serve()
    activate(admin, "p", trigger("p.tasks", "TOTAL_TASKS > 0 DO LOG", "RESOURCE PLAN")
             + trigger("p.memory", "PEAK_MEMORY_BYTES > 0 DO LOG", "RESOURCE PLAN")
             + trigger("p.many", "RECORDS_IN > 1000 DO MOVE TO etl", "POOL bi")
             + trigger("p.costly", "CPU_MILLISECONDS > 1000 DO KILL", "POOL etl"),
             bi=pool(0.75, 1), etl=pool(0.25, 1))
    operation = server.connect("bi").start(ENDLESS + " AS watched")
    [query] = until(lambda: trino.queries("watched"), "the query to reach the cluster")
    assert "costly" in ending(trino, query["queryId"])
    with fails("costly"):
        operation.wait()
    row = history(admin, operation)
    assert (row["state"], row["pool_path"]) == ("KILLED", "etl") and row["cpu_ms"] > 1000
    assert dict(admin.run("SELECT trigger_name, action FROM sys.wm_trigger_events")) == {
        "tasks": "LOG", "memory": "LOG", "many": "MOVE", "costly": "KILL"}


def test_the_next_start_ends_the_orphans_of_a_crash(serve, trino):
    server, admin = serve()
    _, remote_id = start_endless(server.connect(), admin, trino)
    server.stop(signal.SIGKILL)
    assert trino.get(f"/v1/query/{remote_id}")["state"] == "RUNNING"
    server.start()
    assert "Query killed" in ending(trino, remote_id)
