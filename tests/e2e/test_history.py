"""What the SYS views say about pools now, and about queries afterwards."""

from harness.server import until
from processes import MB
from workloads import (SMALL, activate, await_rows, fails, history, live, pool, pool_status,
                       trigger)

RECORDS = """SELECT (SELECT count(*) FROM sys.wm_query_history WHERE kind = 'QUERY'),
                    (SELECT count(*) FROM sys.wm_trigger_events)"""


def test_pool_status_shows_counts_shares_and_memory(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", "CREATE POOL p.a.x WITH ALLOC_FRACTION=0.3, QUERY_PARALLELISM=1",
             a=pool(0.6, 2, memory_limit="1GB"), b=pool(0.4, 1))
    queries = [server.connect("a").start(SMALL) for _ in range(3)]
    await_rows(admin, queries[0])
    assert admin.run("""
        SELECT rp_name, pool_path, running, queued, paused, query_parallelism, configured_share,
               memory_reserved_bytes, memory_limit FROM sys.wm_pool_status ORDER BY pool_path
        """) == [("p", "<unmanaged>", 0, 0, 0, 16, 0, 0, None),
                 ("p", "a", 2, 1, 0, 2, 0.42, 1024 * MB, 1024 * MB),
                 ("p", "a.x", 0, 0, 0, 1, 0.18, 0, None), ("p", "b", 0, 0, 0, 1, 0.4, 0, None)]
    until(lambda: pool_status(admin, "a")["memory_used_bytes"] > MB)
    assert pool_status(admin, "b")["memory_used_bytes"] == 0


def test_history_has_the_true_counters_and_survives_a_restart(server, admin, data_dir):
    sql = "SELECT max(digest), max(n) FROM numbers"
    query = server.connect("ann", wmapp="cron").start(sql, wait=True)
    query_id = query.id
    row = history(admin, query)
    assert live(admin, query) is None
    assert [row[name] for name in ["state", "reason", "statement", "rows_returned"]] == [
        "FINISHED", None, sql, 1]
    size = (data_dir / "numbers" / "part-0.parquet").stat().st_size
    assert 0.9 * size < row["bytes_read"] < 1.5 * size
    assert row["cpu_ms"] > 0 and row["execution_ms"] > 0 and row["peak_memory_bytes"] > MB
    assert row["submit_time"] < row["end_time"]

    unflushed = admin.start(SMALL, wait=True).id
    assert server.stop() == 0
    server.start()
    assert server.connect().run(
        "SELECT query_id FROM sys.wm_query_history WHERE kind = 'QUERY' ORDER BY end_time") == [
            (query_id,), (unflushed,)]


def test_a_query_that_fails_analysis_is_recorded_and_brief_sys_queries_are_not(admin):
    admin.run("SELECT * FROM sys.wm_pools")
    with fails("missing"):
        admin.run("SELECT * FROM missing")
    sql = """SELECT state, pool_path, slots, statement FROM sys.wm_query_history
             WHERE kind = 'QUERY' OR execution_ms < 100"""
    assert until(lambda: admin.run(sql)) == [("FAILED", "<unmanaged>", 0, "SELECT * FROM missing")]


def test_records_older_than_the_retention_are_deleted(serve, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("history_retention = 1d\n")
    server, admin = serve(arguments=["--config", config])
    activate(admin, "p", trigger("p.t", "ROWS_RETURNED > 0 DO LOG", "RESOURCE PLAN"), a=pool(1, 1))
    history(admin, admin.start(SMALL))
    server.reload()
    history(admin, admin.start(SMALL))
    assert admin.run(RECORDS) == [(2, 2)]
    config.write_text("history_retention = 1s\n")
    server.reload()
    until(lambda: admin.run(RECORDS) == [(0, 0)])


def test_a_retention_of_zero_records_nothing(serve):
    server, admin = serve(history_retention=0)
    admin.run(SMALL)
    assert server.stop() == 0
    server.command += ["--set", "history_retention=1d"]
    server.start()
    assert server.connect().run(RECORDS) == [(0, 0)]
