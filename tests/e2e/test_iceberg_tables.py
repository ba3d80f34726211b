"""Defining Iceberg tables: CREATE, ALTER, DROP, temporary tables and materialized views."""

import shutil
import signal
from pathlib import Path

import pytest

from harness.server import Server, until
from workloads import fails, log_of


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("iceberg") / "server", data_dirs=lake, admins="admin",
                authorization="on") as server:
        yield server


def rows(client, table):
    return client.run(f"SELECT * FROM {table} ORDER BY 1")


def columns(client, table):
    return ", ".join(f"{name} {kind}" for name, kind, _ in client.run(f"DESCRIBE {table}"))


def facts(client, table):
    return {name or key: key if name else value
            for name, key, value in client.run(f"DESCRIBE FORMATTED {table}")}


def folder(client, table):
    return Path(facts(client, table)["Location:"])


def definition(client, table):
    return "\n".join(line for line, in client.run(f"SHOW CREATE TABLE {table}"))


def snapshots(client, rest):
    return [row[1] for row in client.run(f"DESCRIBE HISTORY {rest}")]


def refuses(client, cases):
    for sql, message in cases:
        with fails(message):
            client.run(sql)


def test_each_spelling_makes_the_same_table(client):
    spellings = [
        "TABLE t (a INT) PARTITIONED BY (k STRING) TBLPROPERTIES ('table_type'='ICEBERG')",
        "TABLE t (a TINYINT, k VARCHAR(5)) PARTITIONED BY SPEC (k) STORED AS ICEBERG",
        "TABLE t (a INT) PARTITIONED BY (k STRING) STORED BY ICEBERG STORED AS PARQUET "
        "TBLPROPERTIES ('Format-Version'='2', 'TRANSACTIONAL'='true')",
        "TABLE t (a INT, k STRING) PARTITIONED BY (identity(k)) "
        "STORED BY 'org.apache.iceberg.mr.hive.HiveIcebergStorageHandler'",
        "TABLE t PARTITIONED BY (k) STORED BY ICEBERG AS SELECT 1 AS A, 'x' AS k WHERE false",
        "TABLE t LIKE model STORED BY ICEBERG"]
    client.run("CREATE TABLE model (a INT) PARTITIONED BY (k STRING) STORED BY ICEBERG")
    wanted = definition(client, "model").replace("model", "t")
    for spelling in spellings:
        client.run(f"CREATE {spelling}")
        assert definition(client, "t") == wanted, spelling
        client.run("DROP TABLE t")


def test_show_create_table_makes_the_table_again(client):
    client.run("""CREATE TABLE t (id BIGINT COMMENT 'it\\'s', `a b` STRING, ts TIMESTAMP, v INT,
                    s STRUCT<x:ARRAY<INT>>) COMMENT 'all of it'
                  PARTITIONED BY SPEC (bucket(19, id), truncate(3, `a b`), hours(ts), void(v))
                  TBLPROPERTIES ('Team'='etl', 'format-version'='1')""")
    text = definition(client, "t")
    for part in ["bucket(19, `id`)", "truncate(3, `a b`)", "hour(`ts`)", "void(`v`)", "'Team'",
                 "'format-version'='1'", "all of it"]:
        assert part in text
    client.script("ALTER TABLE t RENAME TO was")
    client.run(text)
    assert definition(client, "t") == text
    client.run("ALTER TABLE t SET TBLPROPERTIES ('FORMAT-VERSION'='2')")
    assert client.run("SHOW TBLPROPERTIES t ('format-version')") == [("format-version", "2")]
    client.script("ALTER TABLE t UNSET TBLPROPERTIES ('Team'); COMMENT ON TABLE t IS NULL")
    assert "Team" not in definition(client, "t") and "all of it" not in definition(client, "t")


def test_a_create_that_fails_leaves_nothing(client):
    client.run("CREATE TABLE t (a INT)")
    warehouse = folder(client, "t").parent
    before = set(warehouse.iterdir())
    refuses(client, [(f"CREATE TABLE {rest}", message) for rest, message in [
        ("t (a INT)", "d.t already exists"), ("u (a INT, A INT)", "Duplicate column name: a"),
        ("u (a INT) PARTITIONED BY SPEC (b)", r"\bb\b"),
        ("u (a INT) PARTITIONED BY SPEC (day(a))", "day"),
        ("u (a INT) TBLPROPERTIES ('format-version'='3')", "version"),
        ("u (a INT) TBLPROPERTIES ('write.format.default'='orc')", "(?i)orc"),
        ("u (a INT) STORED BY ICEBERG WITH SERDEPROPERTIES ('a'='b')", "SerDe properties"),
        ("u AS SELECT NULL AS n", "n cannot have the type void"),
        ("u AS SELECT 1 AS a, 2 AS a", "Duplicate column name: a"),
        ("u AS\nSELECT nope FROM t", "line 2, column 8"),
        ("u AS SELECT assert_true(false) IS NULL AS a", "(?i)assert")]])
    client.run("CREATE TABLE IF NOT EXISTS t AS SELECT 1 AS b")
    assert client.run("SHOW TABLES") == [("t",)] and rows(client, "t") == []
    assert set(warehouse.iterdir()) <= before


def test_columns_keep_their_values_through_changes(client):
    client.run("CREATE TABLE t AS SELECT 1 AS a, 'x' AS b, CAST(1.5 AS FLOAT) AS c")
    for change, layout, row in [
        ("CHANGE a id BIGINT AFTER b", "b string, id bigint, c float", ("x", 1, 1.5)),
        ("CHANGE COLUMN c c DOUBLE FIRST", "c double, b string, id bigint", (1.5, "x", 1)),
        ("DROP COLUMN b", "c double, id bigint", (1.5, 1)),
        ("ADD COLUMNS (b STRING, e INT) AFTER c", "c double, b string, e int, id bigint",
         (1.5, None, None, 1)),
        ("REPLACE COLUMNS (id BIGINT, z DATE)", "id bigint, z date", (1, None)),
    ]:
        client.run(f"ALTER TABLE t {change}")
        assert (columns(client, "t"), rows(client, "t")) == (layout, [row])
    client.run("COMMENT ON COLUMN t.id IS 'the key'")
    text = definition(client, "t")
    assert "the key" in text
    refuses(client, [(f"ALTER TABLE t {change}", message) for change, message in [
        ("CHANGE id id INT", r"\bid\b"), ("ADD COLUMNS (ID INT)", r"\bid\b"), ("DROP q", r"\bq\b"),
        ("SET LOCATION '/x'", "not supported"), ("ADD PARTITION (id=1)", "Hive's partition keys"),
        ("UNSET TBLPROPERTIES ('x')", "x is not set"),
        ("SET TBLPROPERTIES ('metadata_location'='/x')", "not supported")]])
    assert definition(client, "t") == text


def test_partitions_and_counts_come_from_the_manifests(client):
    client.script("""CREATE TABLE t (id INT, k STRING) PARTITIONED BY SPEC (k);
        INSERT INTO t VALUES (1, 'a'), (2, 'a'), (13, 'b');
        ALTER TABLE t SET PARTITION SPEC (truncate(10, id));
        INSERT INTO t VALUES (14, 'b'); DELETE FROM t WHERE id = 1; COMPUTE STATS t""")
    names = [name for name, in client.run("SHOW PARTITIONS t")]
    assert names[1:] == ["k=a", "k=b"] and names[0].endswith("=10")
    assert [row[:3] for row in client.run("SHOW TABLE STATS t")] == [
        (names[0], 1, 1), ("k=a", 1, 2), ("k=b", 1, 1), ("Total", 3, 4)]
    assert [Path(row[0]).exists() for row in client.run("SHOW FILES IN t")] == [True] * 4
    assert client.run("SHOW COLUMN STATS t")[0][:4] == ("id", "int", 3, 0)
    assert {"id": "TRUNCATE[10]", "numRows": "3",
            "Table Type:": "MANAGED_TABLE"}.items() <= facts(client, "t").items()


def test_history_and_going_back(client):
    client.script("CREATE TABLE t AS SELECT 1 AS a; INSERT INTO t VALUES (2); "
                  "INSERT INTO t VALUES (3)")
    times, ids, parents, _ = zip(*client.run("DESCRIBE HISTORY t"))
    assert parents == (None, *ids[:2])
    assert snapshots(client, f"t FROM '{times[1]}'") == list(ids[1:])
    assert snapshots(client, f"t BETWEEN now() - INTERVAL 5 DAYS AND '{times[1]}'") == list(ids[:2])
    for call, count in [(f"rollback('{times[1]}')", 2), (f"ROLLBACK({ids[0]})", 1),
                        (f"set_current_snapshot({ids[1]})", 2)]:
        client.run(f"ALTER TABLE t EXECUTE {call}")
        assert len(rows(client, "t")) == count
    assert [row[3] for row in client.run("DESCRIBE HISTORY t")][:3] == [True, True, False]
    refuses(client, [(f"ALTER TABLE t EXECUTE {call}", message) for call, message in [
        (f"rollback({ids[2]})", "ancestor"), ("set_current_snapshot(7)", r"\b7\b"),
        ("expire_snapshots('2999-01-01 25:00:00')", "Invalid time"),
        ("expire_snapshots(NULL)", "Invalid time")]])
    client.run("ALTER TABLE t EXECUTE expire_snapshots(now() + INTERVAL 1 DAY)")
    assert set(snapshots(client, "t")) == {ids[1]} and rows(client, "t") == [(1,), (2,)]


def test_drop_deletes_only_what_the_table_owns(client):
    client.script("CREATE TABLE t AS SELECT 1 AS a; CREATE EXTERNAL TABLE e AS SELECT 2 AS a")
    managed, external = folder(client, "t"), folder(client, "e")
    client.run("DROP TABLE t")
    for setting in ["'external'='TRUE'", "'GC.enabled'='false'"]:
        client.script(f"CREATE TABLE kept (a INT); ALTER TABLE kept SET TBLPROPERTIES ({setting})")
        assert any("stay" in line for line in log_of(client, "DROP TABLE kept"))
    assert any(str(external) in line for line in log_of(client, "DROP TABLE e"))
    until(lambda: not managed.exists())
    client.run(f"CREATE TABLE back LOCATION '{external}'")
    assert rows(client, "back") == [(2,)]
    client.script("ALTER TABLE back SET TBLPROPERTIES ('External.Table.Purge'='true'); "
                  "DROP TABLE back")
    until(lambda: not external.exists())


def test_a_table_is_registered_by_its_location(client, lake):
    place = lake / "events"
    refuses(client, [(f"CREATE TABLE t LOCATION '{place}/' AS SELECT assert_true(false) IS NULL a",
                      "(?i)assert")])
    client.script(f"""CREATE EXTERNAL TABLE t (a INT) STORED BY ICEBERG LOCATION '{place}';
        INSERT INTO t VALUES (1)""")
    first = facts(client, "t")["metadata_location"]
    client.run("INSERT INTO t VALUES (2)")
    text = definition(client, "t")
    shutil.copytree(place, lake / "copy")
    refuses(client, [(f"CREATE TABLE u LOCATION '{place}'", "overlaps the folder of .* d.t"),
                     (f"CREATE TABLE u (a INT) LOCATION '{place}/in'", "overlaps"),
                     (f"CREATE TABLE u (a INT) LOCATION '{place}/data'", "not empty"),
                     (f"CREATE TABLE u LOCATION '{lake}/copy'", "cannot be moved or copied"),
                     (f"CREATE TABLE u (a INT) LOCATION '{lake.parent}/u'", "data_dirs")])
    client.run("DROP TABLE t")
    refuses(client, [(f"CREATE TABLE u (b INT) LOCATION '{place}'", "differs in its columns"),
                     (f"CREATE TABLE u LOCATION '{place}' AS SELECT 1 a", "already holds")])
    for sql, count in [(text, 2), (f"CREATE TABLE t LOCATION 'file://{first}'", 1),
                       (f"CREATE TABLE t TBLPROPERTIES ('metadata_location'='{first}')", 1),
                       (f"CREATE EXTERNAL TABLE t STORED AS ICEBERG LOCATION '{place}/'", 2)]:
        client.run(sql)
        assert len(rows(client, "t")) == count
        client.run("DROP TABLE t")


def test_a_temporary_table_is_its_sessions_alone(client, shared):
    client.script("CREATE TABLE t AS SELECT 0 AS a; CREATE VIEW v AS SELECT a FROM t")
    sessions = [shared.connect(), shared.connect()]
    for number, session in enumerate(sessions, 1):
        session.script(f"USE d; CREATE TEMPORARY TABLE t (a INT); INSERT INTO t VALUES ({number})")
    assert [rows(each, "t") for each in [client, *sessions]] == [[(0,)], [(1,)], [(2,)]]
    first, second = sessions
    assert rows(first, "v") == [(0,)]
    first.run("ALTER TABLE t RENAME TO u")
    assert first.run("SHOW TABLES") == [("t",), ("u",), ("v",)] and rows(first, "t") == [(0,)]
    assert second.run("SHOW TABLES") == [("t",), ("v",)]
    assert first.value("SELECT count(*) FROM information_schema.tables "
                       "WHERE table_schema = 'd'") == 2
    refuses(first, [(f"CREATE {kind} w AS SELECT * FROM u", "cannot read the temporary table u")
                    for kind in ["VIEW", "MATERIALIZED VIEW"]])
    place = folder(first, "u")
    first.call("CloseSession", {1: first.session})
    until(lambda: not place.exists())
    assert rows(second, "t") == [(2,)]


def test_a_crash_leaves_no_temporary_table(server):
    client = server.connect()
    client.run("CREATE TEMPORARY TABLE t (a INT)")
    place = folder(client, "t")
    server.stop(signal.SIGKILL)
    server.start()
    assert not place.exists()
    server.connect().run("CREATE TEMPORARY TABLE t (b INT)")


def staleness(client, view):
    label, answer, _ = client.run(f"DESCRIBE {view}")[-1]
    assert label == "Stale:"
    return answer


def test_a_materialized_view_is_stale_until_it_is_rebuilt(client):
    client.script("""CREATE TABLE t (k STRING, n INT);
        INSERT INTO t VALUES ('a', 1), ('b', 2); INSERT INTO t VALUES ('a', 3);
        CREATE VIEW v AS SELECT k, n FROM t;
        CREATE MATERIALIZED VIEW m PARTITIONED ON (k) AS SELECT k, sum(n) AS s FROM v GROUP BY k;
        ALTER TABLE t SET TBLPROPERTIES ('a'='b'); OPTIMIZE TABLE t""")
    assert (staleness(client, "m"), rows(client, "m")) == ("No", [(2, "b"), (4, "a")])
    for change, cause, result in [("DELETE FROM t WHERE k = 'b'", "t", [(4, "a")]),
                                  ("ALTER VIEW v AS SELECT k, n FROM t WHERE n < 0", "v", [])]:
        before = rows(client, "m")
        client.run(change)
        assert staleness(client, "m") == f"Yes: d.{cause} has changed"
        assert rows(client, "m") == before
        client.script("USE default; ALTER MATERIALIZED VIEW d.m REBUILD; USE d")
        assert (staleness(client, "m"), rows(client, "m")) == ("No", result)
    assert client.run("SHOW MATERIALIZED VIEWS") == [("m",)]
    refuses(client, [(sql, "materialized view") for sql in [
        "INSERT INTO m VALUES ('a', 1)", "TRUNCATE m", "ALTER TABLE m DROP s", "DROP TABLE m",
        "DROP MATERIALIZED VIEW t", "ALTER MATERIALIZED VIEW t REBUILD"]])
    text = definition(client, "m")
    client.run("DROP MATERIALIZED VIEW m")
    client.run(text)
    client.script("CREATE MATERIALIZED VIEW whole AS SELECT * FROM t; "
                  "ALTER TABLE t CHANGE n n INT FIRST; ALTER MATERIALIZED VIEW whole REBUILD")
    assert sorted(rows(client, "whole")) == [("a", 1), ("a", 3)]
    client.run("ALTER TABLE t CHANGE n m INT")
    refuses(client, [("ALTER MATERIALIZED VIEW whole REBUILD", "no longer gives")])
    client.run("CREATE MATERIALIZED VIEW pools AS SELECT name FROM sys.wm_resourceplans")
    assert staleness(client, "pools").startswith("Unknown")


def test_grants_decide_who_defines_tables(client, shared, lake):
    ann = shared.connect("ann")
    client.run("CREATE TABLE theirs AS SELECT 1 AS a")
    refuses(ann, [("CREATE TABLE d.t (a INT)", "no CREATE privilege on the database d")])
    client.run("GRANT CREATE ON DATABASE d TO USER ann")
    ann.script("""USE d; CREATE TABLE t (a INT); INSERT INTO t VALUES (1);
        ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t RENAME TO u""")
    assert rows(ann, "u") == [(1, None)]
    refuses(ann, [("CREATE TABLE x LIKE theirs", "no SELECT"), ("DROP TABLE theirs", "no DROP"),
                  ("CREATE TABLE x AS SELECT * FROM theirs", "no SELECT"),
                  ("DESCRIBE HISTORY theirs", "no SELECT"),
                  ("ALTER TABLE theirs ADD COLUMN b INT", "no ALTER"),
                  ("ALTER TABLE u RENAME TO default.u", "no CREATE"),
                  ("ALTER TABLE u SET OWNER USER bob", "only an administrator"),
                  (f"CREATE TABLE x (a INT) LOCATION '{lake}/x'", "only an administrator"),
                  (f"CREATE TABLE x TBLPROPERTIES ('Metadata_Location'='{lake}/x')",
                   "only an administrator")])
    ann.script("CREATE TEMPORARY TABLE theirs (a INT); DROP TABLE theirs; DROP TABLE u")
    refuses(ann, [("SELECT * FROM theirs", "no SELECT")])
    client.run("GRANT ALTER ON theirs TO USER ann")
    ann.run("ALTER TABLE theirs ADD COLUMN b INT")
    assert rows(client, "theirs") == [(1, None)]


def test_a_former_partition_column_can_go_once_no_snapshot_needs_it(client):
    client.script("CREATE TABLE t (a INT) PARTITIONED BY (k INT); INSERT INTO t VALUES (1, 2); "
                  "ALTER TABLE t SET PARTITION SPEC ()")
    refuses(client, [("ALTER TABLE t DROP k", "partition")])
    client.script("OPTIMIZE TABLE t; ALTER TABLE t EXECUTE expire_snapshots('2999-01-01'); "
                  "ALTER TABLE t DROP k")
    assert rows(client, "t") == [(1,)]


def test_explain_names_the_table_and_writes_nothing(client):
    client.run("CREATE TABLE t (a INT)")
    assert ("Write: d.t",) in client.run("EXPLAIN INSERT INTO t VALUES (1)")
    assert snapshots(client, "t") == []
