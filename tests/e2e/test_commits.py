"""Writes beside other writes and beside readers, and the files that they leave."""

import fnmatch
import os
import signal
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from harness.server import Server, until
from workloads import SMALL, activate, await_rows, fails, history, live, log_of, places, pool

EXPIRE = "ALTER TABLE t EXECUTE expire_snapshots('2999-01-01 00:00:00')"


@pytest.fixture
def admin(serve_gated):
    server, client = serve_gated()
    client.server = server
    activate(client, "p", slow=pool(1, 1))
    client.run("CREATE TABLE t (id INT, v INT)")
    client.run("INSERT INTO t VALUES (1, 0), (2, 0)")
    return client


@contextmanager
def held(admin, sql):
    """The statement is analysed before the block, and runs after it."""
    user = admin.server.connect("slow")
    blocker = user.start(SMALL)
    await_rows(admin, blocker)
    yield user.start(sql)
    blocker.close()


def rows(client):
    return client.run("SELECT * FROM t ORDER BY 1, 2")


def files(server, pattern="*.parquet"):
    """Unlike rglob, a walk can bear a folder's going meanwhile."""
    return {Path(folder, name) for folder, _, names in os.walk(server.state_dir / "warehouse")
            for name in fnmatch.filter(names, pattern)}


def modified(client, sql):
    return client.start(sql, wait=True).call("GetOperationStatus").get(11)


def at_once(server, scripts):
    with ThreadPoolExecutor(len(scripts)) as threads:
        list(threads.map(lambda script: server.connect().script(script), scripts))


def test_concurrent_appends_all_land_and_their_manifests_are_merged(server):
    client = server.connect()
    client.run("CREATE TABLE t (id INT, v INT)")
    at_once(server, [";".join(f"INSERT INTO t VALUES ({i}, {v})" for v in range(18))
                     for i in range(4)])
    assert rows(client) == [(i, v) for i in range(4) for v in range(18)]
    client.run(EXPIRE)
    assert len(files(server, "*-m*.avro")) < 20
    assert len(rows(client)) == len(files(server)) == 72


def test_concurrent_updates_and_upserts_lose_nothing(server):
    client = server.connect()
    client.run("CREATE TABLE t (id INT, v INT)")
    at_once(server, 4 * [3 * """
        MERGE INTO t USING (SELECT 7 AS id) s ON t.id = s.id
        WHEN MATCHED THEN UPDATE SET v = v + 1 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 1);"""])
    assert rows(client) == [(7, 12)]


def test_a_stop_among_writes_leaves_each_whole_and_no_strays(server):
    client = server.connect()
    client.run("CREATE TABLE t AS SELECT 0 AS id, 0 AS v")
    for sql in 4 * ["INSERT INTO t VALUES (1, 1), (2, -1)", "INSERT OVERWRITE t SELECT * FROM t"]:
        client.start(sql)
    until(lambda: len(files(server, "snap-*")) > 2)
    assert server.stop() == 0
    left = files(server, "*")
    server.start()
    assert files(server, "*") == left
    assert server.connect().value("SELECT sum(v) FROM t") == 0


@pytest.mark.parametrize("first, between, expected, reruns", [
    ("UPDATE t SET v = v + 1", "UPDATE t SET v = v + 10", [(1, 11), (2, 11)], 1),
    ("UPDATE t SET v = 1", "TRUNCATE TABLE t", [], 1),
    ("DELETE FROM t WHERE id = 1", "INSERT INTO t VALUES (3, 0); OPTIMIZE TABLE t",
     [(2, 0), (3, 0)], 1),
    ("OPTIMIZE TABLE t", "DELETE FROM t WHERE id = 1", [(2, 0)], 1),
    ("UPDATE t SET v = 1", "INSERT INTO t VALUES (3, 0)", [(1, 1), (2, 1), (3, 0)], 0),
    ("INSERT OVERWRITE t SELECT id, 5 FROM t", "INSERT INTO t VALUES (3, 0)",
     [(1, 5), (2, 5), (3, 0)], 0),
    ("INSERT INTO t VALUES (3, 0)",
     "ALTER TABLE t ADD COLUMNS (w INT); ALTER TABLE t CHANGE v v BIGINT;"
     "ALTER TABLE t RENAME TO u; ALTER TABLE u RENAME TO t",
     [(1, 0, None), (2, 0, None), (3, 0, None)], 0),
    ("INSERT INTO t VALUES (3, 7)", "ALTER TABLE t CHANGE v v STRING",
     [(1, "0"), (2, "0"), (3, "7")], 1),
])
def test_a_write_that_was_overtaken(admin, first, between, expected, reruns):
    with held(admin, first) as write:
        admin.script(between)
    write.wait()
    assert rows(admin) == expected
    assert sum("Running again" in line for line in write.log()) == reruns
    assert history(admin, write)["state"] == "FINISHED"


@pytest.mark.parametrize("length, stored, reruns", [(2, "ab", 1), (9, "abcd", 0)])
def test_rows_fit_a_type_that_changed_while_they_were_written(admin, length, stored, reruns):
    admin.run("CREATE TABLE fresh (v VARCHAR(4))")
    with held(admin, "INSERT INTO fresh VALUES ('abcde')") as write:
        admin.run(f"ALTER TABLE fresh CHANGE v v VARCHAR({length})")
    write.wait()
    assert admin.run(f"SELECT v FROM fresh WHERE v = '{stored}'") == [(stored,)]
    assert sum("Running again" in line for line in write.log()) == reruns


@pytest.mark.parametrize("change, between, expected", [
    ("CHANGE v v STRING", "INSERT INTO t VALUES (4, 0)", [(1, 0), (2, 0), (3, 0), (4, 0)]),
    ("COMPACT 'major'", "DELETE FROM t WHERE id = 1", [(2, 0), (3, 0)])])
def test_a_rewrite_that_was_overtaken_loses_nothing(admin, change, between, expected):
    admin.run("INSERT INTO t VALUES (3, 0)")
    with held(admin, f"ALTER TABLE t {change}") as rewrite:
        admin.run(between)
    with fails("Write conflict"):
        rewrite.wait()
    assert rows(admin) == expected


def test_a_rebuild_that_was_overtaken_fails_clearly(admin):
    admin.run("CREATE MATERIALIZED VIEW m AS SELECT count(*) AS n FROM t")
    admin.run("INSERT INTO t VALUES (3, 0)")
    with held(admin, "ALTER MATERIALIZED VIEW m REBUILD") as rebuild:
        admin.script("INSERT INTO t VALUES (4, 0); ALTER MATERIALIZED VIEW m REBUILD")
    with fails("Write conflict"):
        rebuild.wait()
    assert admin.run("SELECT * FROM m") == [(4,)]


def test_old_metadata_is_deleted_in_the_warehouse_or_on_request(start_server, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    server = start_server(data_dirs=outside)
    client = server.connect()
    for name, place in [("a", ""), ("b", f"LOCATION '{outside}/b'")]:
        client.run(f"CREATE TABLE {name} (n INT) STORED BY ICEBERG {place} "
                   "TBLPROPERTIES ('write.metadata.previous-versions-max' = '1')")
        client.script(3 * f"TRUNCATE {name};")
    assert len(files(server, "*.json")) == 2
    client.run("ALTER TABLE b SET TBLPROPERTIES "
               "('write.metadata.delete-after-commit.enabled' = 'true')")
    assert [file.name[:5] for file in sorted(outside.rglob("*.json"))] == [
        "00000", "00001", "00003", "00004"]


def test_a_second_run_holds_back_its_pools_row_changes_but_not_inserts(admin):
    slow = admin.server.connect("slow")
    with held(admin, "UPDATE t SET v = v + 10") as first:
        admin.run("UPDATE t SET v = 1")
        updates = [first] + [slow.start("UPDATE t SET v = v + 10") for _ in range(2)]
        insert = slow.start("INSERT INTO t VALUES (3, 0)")
        blocker = slow.start(SMALL)
    insert.wait()
    await_rows(admin, blocker)
    until(lambda: sorted(places(admin, *updates)) == ["QUEUED slow"] + 2 * ["WAITING slow"])
    killed = updates.pop(places(admin, *updates).index("WAITING slow"))
    assert "changes rows of its table" in live(admin, killed)["reason"]
    admin.run(f"KILL QUERY '{killed.id}'")
    assert history(admin, killed)["state"] == "KILLED"
    blocker.close()
    for update in updates:
        update.wait()
    assert rows(admin)[:2] == [(1, 21), (2, 21)]


def test_a_write_to_a_dropped_table_fails_and_spares_its_namesake(admin):
    with held(admin, "INSERT INTO t VALUES (3, 0)") as write:
        admin.script("DROP TABLE t; CREATE TABLE t (id INT, v INT)")
    with fails("default.t was dropped"):
        write.wait()
    assert history(admin, write)["state"] == "FAILED"
    assert rows(admin) == []
    until(lambda: not files(admin.server))


@pytest.mark.parametrize("script", [f"TRUNCATE TABLE t; {EXPIRE}", "DROP TABLE t"])
def test_a_reader_keeps_its_snapshot_and_the_files_go_after_it(admin, script):
    admin.run("CREATE TABLE other AS SELECT 1 AS n")
    before = files(admin.server)
    with held(admin, "SELECT * FROM t ORDER BY id") as reader:
        admin.script(f"{script}; DROP TABLE other")
        assert len(files(admin.server)) == len(before) - 1
    assert reader.rows() == [(1, 0), (2, 0)]
    until(lambda: not files(admin.server))


def test_files_that_waited_for_a_reader_go_after_a_crash_but_not_a_restore(admin, tmp_path):
    user = admin.server.connect("slow")
    await_rows(admin, user.start("SELECT * FROM t"))
    admin.script(f"INSERT OVERWRITE t VALUES (9, 9); {EXPIRE}")
    assert len(files(admin.server)) == 2
    (tmp_path / "copy").write_bytes(b"".join(chunk for chunk, in admin.run("BACKUP")))
    with closing(sqlite3.connect(tmp_path / "copy")) as copy:
        assert copy.execute("SELECT * FROM strays").fetchall() == []
    admin.server.stop(signal.SIGKILL)
    admin.server.start()
    assert len(files(admin.server)) == 1
    assert rows(admin.server.connect()) == [(9, 9)]


def test_optimize_and_expiry_erase_deleted_rows(server):
    client = server.connect()
    client.script("""CREATE TABLE t (name STRING, city STRING) PARTITIONED BY SPEC (city);
        INSERT INTO t VALUES ('Zebedee', 'Zurich'), ('Ann', 'Oslo'), ('Zachary', 'Oslo');
        DELETE FROM t WHERE name LIKE 'Z%'; OPTIMIZE TABLE t""")

    def traces():
        return {word for file in files(server, "*")
                for word in [b"Zebedee", b"Zurich", b"Zachary"] if word in file.read_bytes()}
    assert len(traces()) == 3
    assert "Expired 2 of 3 snapshots" in log_of(client, EXPIRE)
    assert not traces()
    assert rows(client) == [("Ann", "Oslo")]


def test_expiry_keeps_the_files_of_later_snapshots(admin):
    admin.run("INSERT OVERWRITE t VALUES (3, 0)")
    cut = admin.value("SELECT CAST(current_timestamp() AS STRING)")
    time.sleep(0.002)
    admin.script("INSERT INTO t VALUES (4, 0); TRUNCATE TABLE t")
    admin.run(f"ALTER TABLE t EXECUTE expire_snapshots('{cut}')")
    kept = admin.run("DESCRIBE HISTORY t")[0][1]
    assert admin.run(f"SELECT id FROM t FOR SYSTEM_VERSION AS OF {kept} ORDER BY 1") == [(3,), (4,)]
    assert len(files(admin.server)) == 2


def test_truncate(admin):
    admin.script("""DROP TABLE t; CREATE TABLE t (id INT) PARTITIONED BY (day DATE);
        INSERT INTO t VALUES (1, '2024-01-01'), (2, '2024-01-02'), (3, NULL), (4, '2024-01-02');
        DELETE FROM t WHERE id = 4; TRUNCATE TABLE t PARTITION (day = '2024-01-02')""")
    assert rows(admin) == [(1, "2024-01-01"), (3, None)]
    admin.run("TRUNCATE t PARTITION (day = '__HIVE_DEFAULT_PARTITION__')")
    for sql, message in [("TRUNCATE t PARTITION (id = 1)", "not partitioned by the values of id"),
                         ("TRUNCATE t PARTITION (day = 'x')", "not a value"),
                         ("TRUNCATE numbers", "add FORCE"), ("TRUNCATE nothing", "not found")]:
        with fails(message):
            admin.run(sql)
    assert rows(admin) == [(1, "2024-01-01")]
    admin.script("TRUNCATE TABLE IF EXISTS nothing; TRUNCATE t")
    assert rows(admin) == []


def test_clients_are_told_how_many_rows_changed(admin):
    assert modified(admin, "INSERT INTO t VALUES (3, 0), (4, 0), (5, 0)") == 3
    assert modified(admin, "UPDATE t SET v = 1 WHERE id < 3") == 2
    assert modified(admin, "DELETE FROM t WHERE id > 9") == 0
    assert modified(admin, "SHOW TABLES") is None
    until(lambda: admin.run("SELECT object FROM sys.audit_log WHERE event = 'WRITE'")
          == 3 * [("default.t",)])


def test_warehouse_dir(start_server, tmp_path):
    folder = tmp_path / "tables"
    start_server(warehouse_dir=folder).connect().run("CREATE TABLE t AS SELECT 1 AS n")
    assert len(list(folder.glob("default.t-*/data/*.parquet"))) == 1
    for given, message in [(folder, "Another server"), (tmp_path, "may not hold the state folder")]:
        with pytest.raises(RuntimeError, match=message):
            Server(tmp_path / "refused", warehouse_dir=given)
