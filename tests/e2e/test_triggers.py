"""Triggers, fired by the counters of real queries."""

import pytest

from harness.duckdb import write_parquet
from harness.server import until
from processes import cpu_seconds, is_stopped, start_on_new_executor
from workloads import (ENDLESS, NUMBERS, SMALL, SMALL_ROWS, activate, await_work, fails, history,
                       live, log_of, places, pool, pool_status, records, trigger)

SCAN = "SELECT max(digest) FROM numbers"
# Each counter, a limit, and a query that passes it.
COUNTERS = [
    ("EXECUTION_TIME", 50, ENDLESS), ("ELAPSED_TIME", 50, ENDLESS),
    ("CPU_MILLISECONDS", 50, ENDLESS), ("PEAK_MEMORY_BYTES", 1000000, ENDLESS),
    ("BYTES_READ", 1000000, SCAN), ("HDFS_BYTES_READ", 1000000, SCAN),
    ("FILE_BYTES_READ", 1000000, SCAN), ("S3A_BYTES_READ", 1000000, SCAN),
    ("INPUT_FILES", 0, SMALL), ("INPUT_DIRECTORIES", 0, SMALL), ("ROWS_RETURNED", 2, SMALL),
]


def events(admin, operation):
    history(admin, operation)
    return records(admin, f"SELECT * FROM sys.wm_trigger_events WHERE query_id = '{operation.id}'")


def test_kill_fires_on_each_counter(server, admin):
    user = server.connect("a")
    for counter, limit, sql in COUNTERS:
        name = f"on_{counter.lower()}"
        activate(admin, name, trigger(f"{name}.t", f"{counter} > {limit} DO KILL", "POOL a"),
                 a=pool(1, 1))
        query = user.start(sql)
        with fails(f"name: t, expression: {counter} > {limit}, action: KILL }} violated"):
            query.wait()
        [event] = events(admin, query)
        row = history(admin, query)
        assert (event["action"], event["pool_path"], row["state"]) == ("KILL", "a", "KILLED")
        assert event["counter_value"] > limit
        assert row["reason"].endswith(f"Current value: {event['counter_value']}")


def test_counters_say_what_the_files_say_each_time_they_are_read(server, admin, data_dir):
    files = [data_dir / "counted" / name for name in ["a.parquet", "b.parquet", "more/c.parquet"]]
    for file in files:
        write_parquet(file, "SELECT md5(range::VARCHAR) AS digest FROM range(50000)")
    admin.run("CREATE EXTERNAL TABLE counted (digest STRING) STORED AS PARQUET "
              f"LOCATION '{data_dir}/counted'")
    size = pytest.approx(sum(file.stat().st_size for file in files), rel=0.02)
    expected = {"input_files": 3, "dag_input_files": 3, "input_directories": 2,
                "dag_input_directories": 2, "rows_returned": 1, "spilled_bytes": 0,
                "created_files": 0, "created_dynamic_partitions": 0}
    for prefix in ["", "hdfs_", "file_", "s3a_"]:
        expected |= {f"{prefix}bytes_read": size, f"{prefix}bytes_written": 0}
    activate(admin, "p", "".join(
        trigger(f"p.{name}", f"{name} >= 0 AND ROWS_RETURNED > 0 DO LOG", "POOL a")
        for name in expected), a=pool(1, 1))
    for _ in range(2):
        query = server.connect("a").start("SELECT max(length(digest)) FROM counted")
        assert query.rows() == [(32,)]
        assert {e["trigger_name"]: e["counter_value"] for e in events(admin, query)} == expected


@pytest.mark.parametrize("sasl", [True, False], ids=["sasl", "nosasl"])
def test_a_kill_needs_no_rights_and_spares_no_administrator(serve, sasl):
    server, admin = serve(admins="admin")
    activate(admin, "p", trigger("p.t", "EXECUTION_TIME > 10 DO KILL", "RESOURCE PLAN"),
             a=pool(1, 1))
    for user in ["a", "stranger", "admin"]:
        with fails("name: t,"):
            server.connect(user, sasl=sasl).run(ENDLESS)


def test_a_counter_at_its_limit_does_not_fire_nor_carry_over_to_the_next_query(server, admin):
    activate(admin, "p", trigger("p.t", "ROWS_RETURNED > 3 OR INPUT_FILES > 1 DO KILL", "POOL a"),
             a=pool(1, 1))
    user = server.connect("a")
    assert [user.run(SMALL) for _ in range(4)] == [SMALL_ROWS] * 4
    with fails("Current value: 4"):
        user.run("SELECT n FROM numbers WHERE n < 4")


def test_waiting_time_can_kill_a_queued_query(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", trigger("p.t", "QUEUE_TIME > 50 DO KILL", "POOL a"), a=pool(1, 1))
    user = server.connect("a")
    running = user.start(SMALL)
    with fails("QUEUE_TIME > 50"):
        user.run(SMALL)
    assert running.rows() == SMALL_ROWS


def test_log_records_once_and_changes_nothing(server, admin):
    activate(admin, "p", trigger("p.t", "BYTES_READ > 0 DO LOG", "POOL a"), a=pool(1, 1))
    query = server.connect("a").start("SELECT count(digest) FROM numbers WHERE digest > ''")
    assert query.rows() == [(NUMBERS,)]
    assert sum("name: t," in line for line in query.log()) == 1
    assert [(e["action"], e["user_name"]) for e in events(admin, query)] == [("LOG", "a")]


def test_a_move_to_a_full_pool_pauses_and_frees_the_old_slot(serve_gated):
    server, admin = serve_gated(warm_executors=0)
    activate(admin, "p", trigger("p.t", "BYTES_READ > 0 DO MOVE TO b", "POOL a"),
             a=pool(0.5, 1), b=pool(0.5, 1, max_queued=1))
    other = server.connect("b")
    blocker, _ = start_on_new_executor(server, other, SMALL)
    queued = other.start(SMALL)
    moved, pid = start_on_new_executor(server, server.connect("a"), ENDLESS)
    until(lambda: places(admin, moved) == ["PAUSED b"] and is_stopped(pid))
    used = cpu_seconds(pid)

    reason = "pool b is at its QUERY_PARALLELISM of 1"
    assert live(admin, moved)["reason"] == reason
    assert moved.log()[-2:] == ["Moved to pool b by trigger t", f"Paused: {reason}"]
    assert (pool_status(admin, "a")["running"], pool_status(admin, "b")["paused"]) == (0, 1)
    assert cpu_seconds(pid) - used < 0.02

    blocker.rows()
    assert places(admin, moved, queued) == ["RUNNING b", "QUEUED b"]
    await_work(admin, moved, live(admin, moved)["cpu_ms"] + 30)
    moved.cancel()
    assert [(e["pool_path"], e["destination_pool"]) for e in events(admin, moved)] == [("a", "b")]


def test_moves_cannot_loop(server, admin):
    activate(admin, "p", trigger("p.there", "EXECUTION_TIME >= 0 DO MOVE TO b", "POOL a")
             + trigger("p.back", "EXECUTION_TIME >= 0 DO MOVE TO a", "POOL b"),
             a=pool(0.5, 1), b=pool(0.5, 1))
    query = server.connect("a").start(ENDLESS)
    log = []
    until(lambda: log.extend(query.log()) or "Moved to pool a by trigger back" in log)
    await_work(admin, query, live(admin, query)["cpu_ms"] + 50)
    query.cancel()
    assert sorted(event["trigger_name"] for event in events(admin, query)) == ["back", "there"]


def test_each_scope_covers_its_own_queries(server, admin):
    rule = "ROWS_RETURNED > 0 DO LOG"
    activate(admin, "p", f"""CREATE USER MAPPING 'free' IN p UNMANAGED;
        CREATE TRIGGER p.unattached WHEN {rule};""" + trigger("p.pooled", rule, "POOL a")
             + trigger("p.everywhere", rule, "RESOURCE PLAN")
             + trigger("p.unpooled", rule, "UNMANAGED"), a=pool(0.5, 1), b=pool(0.5, 1))

    def fired(user):
        return {line.split()[3].rstrip(",") for line in log_of(server.connect(user), SMALL)
                if line.startswith("Trigger")}

    assert fired("a") == {"pooled", "everywhere"}
    assert fired("b") == {"everywhere"}
    assert fired("free") == {"unpooled", "everywhere"}
    assert fired("stranger") == {"unattached", "unpooled", "everywhere"}
