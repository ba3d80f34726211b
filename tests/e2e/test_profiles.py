"""SHOW PROFILE and EXPLAIN ANALYZE: verdicts, ills, rights, and how long profiles are kept."""

import re
import sqlite3
import time
from contextlib import closing

import pytest

from harness.duckdb import write_parquet
from harness.history import finished, insert
from harness.server import Server, until
from processes import NO_QUARANTINE, ONE_CORE
from workloads import (ENDLESS, SMALL, activate, await_rows, await_work, fails, history, is_idle,
                       pool, trigger)

GONE = "This is what history knows"


def text_of(client, sql):
    return "\n".join(line for line, in client.run(sql))


def profile(client, operation):
    return text_of(client, f"SHOW PROFILE '{operation.id}'")


def await_verdict(client, operation, pattern):
    """Whatever holds a live query up becomes its largest part in the end."""
    return until(lambda: re.match(f".*{pattern}(?s:.*)", profile(client, operation)), pattern)[0]


def ills_in(text):
    return re.findall(r"^  (\w[\w ]+): .*\n    What would help", text, re.MULTILINE)


def stored_sizes(server):
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as database:
        return [size for size, in database.execute("SELECT length(packed) FROM query_profiles")]


@pytest.fixture(scope="module")
def shared(tmp_path_factory, data_dir, lake):
    with Server(tmp_path_factory.mktemp("profiles") / "server", data_dirs=f"{data_dir},{lake}",
                launcher=NO_QUARANTINE + ONE_CORE) as server:
        server.connect().run("CREATE EXTERNAL TABLE numbers (n BIGINT, digest STRING) "
                             f"STORED AS PARQUET LOCATION '{data_dir}/numbers'")
        yield server


def test_an_ended_query_has_its_profile_at_once(shared):
    client = shared.connect()
    with fails("This session has run no query yet"):
        client.run("SHOW PROFILE")
    (query := client.start("SELECT max(n) FROM numbers WHERE digest <> 'hush'")).rows()
    text = profile(client, query)
    assert text.startswith("The query took ") and text.count("hush") == 1
    assert re.search(r"1,000,000 +scan of default.numbers\n", text)
    assert re.search(r"default.numbers: .* MB; 1 file read", text)
    assert "\nTimeline\n" in text and "\nBaseline\n" in text and not ills_in(text)
    assert text_of(client, "SHOW PROFILE") == text_of(client, "SHOW PROFILE") == text
    assert stored_sizes(shared)[-1] < 400


def test_explain_analyze_runs_a_query_and_discards_its_rows(shared):
    client = shared.connect()
    query = client.start("EXPLAIN ANALYZE SELECT n FROM numbers")
    text = "\n".join(line for line, in query.rows())
    assert query.columns() == [("Explain", "string")]
    assert text.startswith("The query took ") and "returned 1,000,000 rows" in text
    assert "scan of default.numbers" in text and history(client, query)["slots"] == 1
    assert '"verdict":{"cause":' in client.value("EXPLAIN FORMATTED ANALYZE SELECT 1")
    with fails("line 1, column 24.*nothing"):
        client.run("EXPLAIN ANALYZE SELECT nothing FROM numbers")
    assert text_of(client, "SHOW PROFILE").startswith("The query failed after ")


def test_explain_analyze_changes_nothing(shared, client, lake):
    (lake / "plain").mkdir()
    (lake / "loaded.txt").write_text("5\n")
    client.script("CREATE TABLE t STORED BY ICEBERG AS SELECT 1 AS a; "
                  f"CREATE EXTERNAL TABLE plain (a INT) LOCATION '{lake}/plain'")
    for sql in ["INSERT INTO t VALUES (2)", "UPDATE t SET a = 3", "DELETE FROM t WHERE a > 0",
                "INSERT OVERWRITE TABLE plain SELECT a FROM t", "CREATE TABLE u AS SELECT * FROM t",
                "MERGE INTO t USING plain s ON t.a = s.a WHEN NOT MATCHED THEN INSERT VALUES (s.a)",
                "FROM t INSERT INTO t SELECT a INSERT INTO plain SELECT a",
                f"LOAD DATA INPATH '{lake}/loaded.txt' INTO TABLE plain",
                f"INSERT OVERWRITE DIRECTORY '{lake}/unloaded' SELECT a FROM t"]:
        assert text_of(client, f"EXPLAIN ANALYZE {sql}").startswith("The query took "), sql
    assert client.value("SELECT max(commit_ms) FROM sys.wm_query_history "
                        "WHERE statement LIKE 'EXPLAIN ANALYZE %'") == 0
    for sql in ["ANALYZE DROP TABLE t", "ANALYZE TABLE t COMPUTE STATISTICS"]:
        assert client.value(f"EXPLAIN {sql}") == "The statement is well formed, and was not run."
    assert client.run("SELECT * FROM t") == [(1,)]
    assert client.run("SHOW TABLES") == [("plain",), ("t",)]
    assert not list((lake / "plain").iterdir()) and (lake / "loaded.txt").exists()
    assert not (lake / "unloaded").exists()


def test_small_files_and_unpruned_partitions(client, lake):
    for i in range(100):
        (lake / "days" / f"day={i % 10}").mkdir(parents=True, exist_ok=True)
        (lake / "days" / f"day={i % 10}" / f"{i}.txt").write_text(f"{i}\n")
    client.script("CREATE EXTERNAL TABLE days (a INT) PARTITIONED BY (day INT) "
                  f"LOCATION '{lake}/days'; MSCK REPAIR TABLE days")
    text = text_of(client, "EXPLAIN ANALYZE SELECT sum(a) FROM days")
    assert ills_in(text) == ["Small files", "No partition pruned"]
    text = text_of(client, "EXPLAIN ANALYZE SELECT sum(a) FROM days WHERE day = 3")
    assert "1 partition read, 9 skipped" in text and not ills_in(text)


def test_an_exploding_join(client, lake):
    write_parquet(lake / "keys" / "0.parquet", "SELECT range AS n, range % 2 AS k FROM range(999)")
    client.run("CREATE EXTERNAL TABLE keys (n BIGINT, k BIGINT) STORED AS PARQUET "
               f"LOCATION '{lake}/keys'")
    sql = "EXPLAIN ANALYZE SELECT sum(a.n * b.n) FROM keys a JOIN keys b ON a.{0} = b.{0}"
    assert "a join made 499,001 rows from 1,998" in text_of(client, sql.format("k"))
    assert not ills_in(text_of(client, sql.format("n")))


def test_a_spill(shared):
    client = shared.connect()
    client.script("SET penstock.dialect=impala; SET MEM_LIMIT=150m")
    text = text_of(client, "EXPLAIN ANALYZE SELECT max(r) FROM "
                           "(SELECT rank() OVER (ORDER BY digest, n) AS r FROM numbers) t")
    assert ills_in(text) == ["A spill"] and "went to disk, under a memory limit of" in text


def test_a_queue_a_slow_reader_and_who_may_see_them(serve_gated):
    server, admin = serve_gated(admins="admin")
    activate(admin, "day", "CREATE USER MAPPING 'eve' IN day TO bi", bi=pool(1, 1))
    eve, bi = server.connect("eve"), server.connect("bi")
    await_rows(admin, holder := eve.start(SMALL))
    waiter = bi.start(SMALL)
    await_verdict(bi, waiter, r"so far, .* waiting for a slot \(QUERY_PARALLELISM in pool bi\); "
                  r"more slots would help \(ALTER POOL day.bi SET QUERY_PARALLELISM\)")
    text = await_verdict(eve, holder, "waiting for its client; fetching faster")
    assert until(lambda: ills_in(profile(eve, holder))) == ["A slow reader"]

    def check_rights():
        assert f"query {holder.id} of eve in pool bi" in profile(admin, waiter)
        text = profile(bi, waiter)
        assert "slot   other queries in pool bi" in text
        assert "eve" not in text and holder.id not in text
        for query_id in (holder.id, "x"):
            with fails(f"Query {query_id} is not running, and is not in history$"):
                bi.run(f"SHOW PROFILE '{query_id}'")

    check_rights()
    holder.rows(), waiter.rows()
    check_rights()
    assert "State        RUNNING" in text and "State        FINISHED" in profile(eve, holder)


def test_a_cap_a_share_and_a_firing(serve):
    server, admin = serve(launcher=ONE_CORE)
    activate(admin, "day", trigger("day.long", "CPU_MILLISECONDS > 20 DO KILL", "POOL brief"),
             capped=pool(0.05, 1, max_fraction=0.05), small=pool(0.1, 1), large=pool(0.8, 1),
             brief=pool(0.05, 1))
    with fails("long"):
        (brief := server.connect("brief")).run(f"EXPLAIN ANALYZE {ENDLESS}")
    text = text_of(brief, "SHOW PROFILE")
    assert text.startswith("The query was killed after ") and "trigger long: KILL, when" in text

    capped = server.connect("capped").start(ENDLESS)
    await_verdict(admin, capped, r"its pool's own limit .*ALTER POOL day.capped SET MAX_FRACTION")
    capped.cancel()
    await_work(admin, small := server.connect("small").start(ENDLESS))
    large = server.connect("large").start(ENDLESS)
    until(lambda: f"cores  query {large.id} of large" in profile(admin, small))
    await_verdict(admin, small, r"for other queries .*ALTER POOL day.small SET ALLOC_FRACTION")
    # Which of the two depends on what else the machine runs.
    await_verdict(admin, large, "(computing|other programs had).* would help")
    large.cancel(), small.cancel()
    until(lambda: is_idle(admin))


def test_a_view_hides_what_lies_behind_it(serve):
    server, admin = serve(admins="admin", authorization="on")
    admin.script("CREATE VIEW few AS SELECT n FROM numbers WHERE n < 3; "
                 "GRANT SELECT ON TABLE few TO USER bob")
    bob = server.connect("bob")
    query = bob.start("EXPLAIN ANALYZE SELECT * FROM few")
    for text in (str(query.rows()), profile(bob, query)):
        assert "only administrators see its operators" in text and "numbers" not in text
    assert "scan of default.numbers" in profile(admin, query)
    for sql in ("SELECT * FROM numbers", "INSERT INTO numbers VALUES (1, '')"):
        with fails("Permission denied"):
            bob.run(f"EXPLAIN ANALYZE {sql}")


def test_profiles_are_bounded_and_history_outlasts_them(serve):
    server, admin = serve(profile_max_size=100, profile_total_size="1KB")
    (first := admin.start(f"SELECT max(n), count(*) FROM ({SMALL} LIMIT 2) t")).rows()
    assert "cut to fit profile_max_size" in profile(admin, first)
    for _ in range(10):
        admin.run(SMALL)
    assert GONE in profile(admin, first) and GONE not in text_of(admin, "SHOW PROFILE")
    assert max(sizes := stored_sizes(server)) <= 100 and sum(sizes) <= 1024

    old = finished("bob", time.time() - 60, 1,
                   queue_ms=9000)
    insert(server, [old])
    assert text_of(admin, f"SHOW PROFILE '{old['query_id']}'").startswith(
        "The query took 10.0 s, 90% of it waiting for a slot;")


def test_profiles_expire_and_explain_analyze_needs_no_history(serve):
    _, admin = serve(profile_retention="1ms")
    admin.run(SMALL)
    until(lambda: GONE in text_of(admin, "SHOW PROFILE"))
    server, admin = serve(history_retention=0)
    assert "scan of default.numbers" in text_of(admin, f"EXPLAIN ANALYZE {SMALL}")
    assert not stored_sizes(server)
