"""Reading Iceberg tables: skipped files, deletes, time travel, and files unlike their schema."""

import json
import random
import subprocess
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from harness.server import Server
from workloads import fails, history

ZONE = timezone(timedelta(hours=5, minutes=30))


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans") / "lake"
    folder.mkdir()
    return folder


@pytest.fixture(scope="module")
def client(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("server"), time_zone="Asia/Kolkata",
                data_dirs=lake) as server:
        yield server.connect()


@pytest.fixture(scope="module")
def odd(peers, client, lake):
    """The client, with the tables of odd_tables.py."""
    script = Path(__file__).parents[1] / "clients/odd_tables.py"
    subprocess.run([peers / "python", script, lake], check=True)
    for folder in (lake / "odd").iterdir():
        client.run(f"CREATE EXTERNAL TABLE {folder.name} STORED BY ICEBERG LOCATION '{folder}'")
    return client


def ids_and_files(client, table, conditions):
    """For each condition, the ids of the rows that pass and the number of files that were read."""
    operations = [client.start(f"SELECT id FROM {table} WHERE {condition} ORDER BY id", wait=True)
                  for condition in conditions]
    ids = [[row[0] for row in operation.rows()] for operation in operations]
    return {condition: (found, history(client, operation)["input_files"])
            for condition, found, operation in zip(conditions, ids, operations)}


def test_bounds_skip_files(client):
    client.run("CREATE TABLE bounded (id INT, s STRING, d DECIMAL(9,2), f FLOAT, day DATE, "
               "b BINARY)")
    long = "x" * 20
    for rows in ("(1, 'a', -1.5, 0.1, '1969-12-31', 'a'), (2, 'b', 0, 0.2, '2020-01-01', 'b')",
                 f"(3, '{long}1', 2, 3, NULL, 'é'), (4, '{long}2', 3, 4, NULL, NULL)"):
        client.run(f"INSERT INTO bounded VALUES {rows}")
    client.run("ALTER TABLE bounded CHANGE id id BIGINT")
    client.run("INSERT INTO bounded (id) VALUES (5000000000)")
    expected = {
        "id = 2": ([2], 1), "id IN (1, 4, NULL)": ([1, 4], 2), "id BETWEEN 2 AND 3": ([2, 3], 2),
        "id > 4": ([5000000000], 1), "3 > id": ([1, 2], 1), "id = 0": ([], 0),
        "id <> 5000000000": ([1, 2, 3, 4], 2), f"s = '{long}2'": ([4], 1), "s < 'b'": ([1], 1),
        "d <= -1.5": ([1], 1), "f = CAST(0.1 AS FLOAT)": ([1], 1), "day < '1970-01-01'": ([1], 1),
        "day IS NULL": ([3, 4, 5000000000], 2), "day IS NOT NULL": ([1, 2], 1),
        "b = CAST('é' AS BINARY)": ([3], 1), "id = 1 OR s = 'b'": ([1, 2], 3),
    }
    assert ids_and_files(client, "bounded", expected) == expected


def test_partitions_skip_files_under_each_spec(client):
    client.run("CREATE TABLE parted (id INT, kind STRING, ts TIMESTAMP) PARTITIONED BY SPEC (kind)")
    client.run("INSERT INTO parted VALUES (1, 'ab', '2024-01-01 23:59:59'), (2, 'cd', NULL), "
               "(3, NULL, NULL), (4, 'ef', NULL)")
    client.run("ALTER TABLE parted SET PARTITION SPEC (day(ts))")
    client.run("INSERT INTO parted VALUES (5, 'ab', '2024-01-02 00:00:00')")
    expected = {
        "kind = 'ab'": ([1, 5], 2), "kind IS NULL": ([3], 1), "kind LIKE 'c%'": ([2], 2),
        "kind = 'cd' OR kind IS NULL": ([2, 3], 3), "ts < '2024-01-02'": ([1], 1),
        "ts >= '2024-01-02'": ([5], 1), "upper(kind) = 'AB' AND id < 5": ([1], 1),
    }
    assert ids_and_files(client, "parted", expected) == expected


def test_a_bucket_skips_files_whose_bounds_overlap(client):
    client.run("CREATE TABLE hashed (id INT) PARTITIONED BY SPEC (bucket(8, id))")
    client.run("INSERT INTO hashed VALUES " + ", ".join(f"({n})" for n in range(200)))
    assert ids_and_files(client, "hashed", ["id = 100"]) == {"id = 100": ([100], 1)}


EDGES = {
    "i int": ["-2147483648", "-11", "0", "9", "10", "2147483647"],
    "f float": ["CAST('NaN' AS FLOAT)", "CAST(0.1 AS FLOAT)", "CAST('-0.0' AS FLOAT)", "0", "-3"],
    "d decimal(4,2)": ["-10.55", "0", "0.01", "99.99"],
    "s string": ["''", "'ab '", "'žluťoučký kůň úpěl'", "'žluťoučký kůň úpěl ódy'", r"'a\0b'"],
    "b boolean": ["true", "false"],
    "dt date": ["DATE '1969-12-31'", "DATE '1970-01-01'", "DATE '9999-12-31'"],
    "ts timestamp": ["TIMESTAMP '1969-12-31 23:59:59.999999'", "TIMESTAMP '1970-01-01 00:00:00'"],
    "x binary": ["unhex('')", "unhex('00')", "unhex('FFFF')"],
}


def test_skipping_files_never_changes_an_answer(client):
    choose = random.Random(1).choice
    client.run(f"CREATE TABLE edges (id INT, {', '.join(EDGES)})")
    for number, spec in enumerate([
            "i, s, b", "f, d, x, dt, ts", "truncate(10, i), truncate(2, s), truncate(100, d)",
            "bucket(3, i), bucket(3, d), bucket(2, s), bucket(2, x), month(dt), hour(ts)"]):
        client.run(f"ALTER TABLE edges SET PARTITION SPEC ({spec})")
        client.run("INSERT INTO edges " + " UNION ALL ".join(
            f"SELECT {10 * number + row}, "
            + ", ".join(choose(values + ["NULL"]) for values in EDGES.values())
            for row in range(5)))
    for widening in ("i i BIGINT", "f f DOUBLE", "d d DECIMAL(20,2)"):
        client.run(f"ALTER TABLE edges CHANGE {widening}")
    forms = ["= {}", "<> {}", "< {}", "<= {}", "> {}", ">= {}", "<=> {}", "IN ({}, {})",
             "BETWEEN {} AND {}", "IS NULL", "IS NOT NULL"]
    conditions = [f"{column.split()[0]} {form.format(choose(values), choose(values))}"
                  for column, values in EDGES.items() for form in forms]
    verdicts = client.run(f"SELECT id, {', '.join(conditions)} FROM edges")
    for place, condition in enumerate(conditions, 1):
        assert sorted(client.run(f"SELECT id FROM edges WHERE {condition}")) == sorted(
            row[:1] for row in verdicts if row[place]), condition


@pytest.mark.parametrize("partitioning", ["", "PARTITIONED BY SPEC (truncate(100000, n))"])
def test_deleted_rows_stay_hidden_where_row_groups_are_skipped(client, partitioning):
    client.run("DROP TABLE IF EXISTS holed")
    client.run(f"CREATE TABLE holed (n INT) {partitioning}")
    client.run("INSERT INTO holed SELECT pos FROM (SELECT posexplode(split(space(299999), ' ')) "
               "AS (pos, val)) numbers")
    client.run("DELETE FROM holed WHERE n % 7 = 0 AND n >= 100000")
    client.run("DELETE FROM holed WHERE n % 5 = 0 AND n >= 100000")
    left = [n for n in range(300000) if n < 100000 or n % 7 and n % 5]
    assert client.run("SELECT count(*), sum(n) FROM holed") == [(len(left), sum(left))]
    assert client.run("SELECT count(*) FROM holed") == [(len(left),)]
    last = [(n,) for n in left if n > 299980]
    assert client.run("SELECT n FROM holed WHERE n > 299980 ORDER BY n") == last
    assert client.run("SELECT * FROM holed ORDER BY n DESC LIMIT 9") == last[:-10:-1]
    assert client.run("SELECT count(*) FROM holed a JOIN holed b ON a.n = b.n") == [(len(left),)]


@pytest.fixture(scope="module")
def past(client):
    """The first snapshot of `diary`, and a time at which it was current."""
    client.run("CREATE TABLE diary (id INT, note STRING)")
    client.run("INSERT INTO diary VALUES (1, 'a'), (2, 'b')")
    time.sleep(0.005)
    then = datetime.now(ZONE).strftime("%F %T.%f")
    time.sleep(0.005)
    client.run("DELETE FROM diary WHERE id = 1")
    client.run("ALTER TABLE diary DROP COLUMN note")
    client.run("INSERT INTO diary VALUES (3)")
    return client.run("DESCRIBE HISTORY diary")[0][1], then


@pytest.mark.parametrize("source", [
    "diary FOR SYSTEM_VERSION AS OF {id}",
    "default.diary for system_version as of '{id}' d",
    "`diary` FOR SYSTEM_TIME AS OF '{then}' AS d WHERE d.id > 0",
    "diary FOR SYSTEM_TIME AS OF TIMESTAMP '{then}' + INTERVAL 1 DAY - 24 hours days",
    "diary FOR SYSTEM_TIME AS OF CAST('{then}' AS TIMESTAMP) - INTERVAL '0 0:0:0' DAY TO SECOND",
    "(SELECT diary.* FROM diary FOR SYSTEM_TIME AS OF CASE WHEN true THEN '{then}' END) d",
])
def test_the_past_has_its_own_rows_and_columns(client, past, source):
    source = source.format(id=past[0], then=past[1])
    assert client.run(f"SELECT * FROM {source} ORDER BY id") == [(1, "a"), (2, "b")]


def test_the_past_joins_the_present(client, past):
    gone = client.run(f"SELECT note FROM diary FOR SYSTEM_VERSION AS OF {past[0]} LEFT ANTI JOIN "
                      "diary FOR SYSTEM_TIME AS OF now() + interval 1 minute n USING (id)")
    assert gone == [("a",)]
    client.run(f"CREATE VIEW before AS SELECT note FROM diary FOR SYSTEM_VERSION AS OF {past[0]}")
    assert client.run("SELECT count(*) FROM before, diary") == [(4,)]


def test_writes_can_read_the_past(client, past):
    old = f"diary FOR SYSTEM_VERSION AS OF {past[0]}"
    client.run(f"CREATE TABLE restored AS SELECT * FROM {old} WHERE id = 1")
    client.run(f"MERGE INTO restored r USING {old} o ON r.id = o.id "
               "WHEN NOT MATCHED THEN INSERT VALUES (o.id, o.note)")
    client.run(f"FROM {old} INSERT INTO restored SELECT id + 2, note WHERE id = 1")
    assert client.run("SELECT * FROM restored ORDER BY id") == [(1, "a"), (2, "b"), (3, "a")]
    assert (f"  Snapshot: {past[0]}",) in client.run(f"EXPLAIN SELECT * FROM {old}")
    for write in (f"DELETE FROM {old}", f"UPDATE {old} SET id = 0"):
        with fails("syntax error|AS OF"):
            client.run(write)


@pytest.mark.parametrize("source, message", [
    ("diary FOR SYSTEM_VERSION AS OF 12", "snapshot.* 12"),
    ("diary FOR SYSTEM_VERSION AS OF 'nightly'", "no snapshot, branch or tag 'nightly'"),
    ("diary FOR SYSTEM_VERSION AS OF 1.5", "takes a snapshot's id"),
    ("diary FOR SYSTEM_TIME AS OF now() - interval 5 days", "snapshot"),
    ("diary FOR SYSTEM_TIME AS OF 'yesterday'", "takes a timestamp"),
    ("diary FOR SYSTEM_TIME AS OF 5", "takes a constant timestamp"),
    ("diary FOR SYSTEM_TIME AS OF (SELECT now())", "constant|subquery"),
    ("diary FOR SYSTEM_TIME AS OF", "expected a snapshot's id or a time"),
    ("diary FOR SYSTEM_TIME '2024-01-01'", "expected AS OF"),
    ("diary d FOR SYSTEM_TIME AS OF now()", "before its alias"),
    ("sys.wm_queries FOR SYSTEM_TIME AS OF now()", "needs an Iceberg table"),
    ("diary(version(1))", "table function"),
])
def test_a_past_that_cannot_be_read_is_named(client, past, source, message):
    with fails(message):
        client.run(f"SELECT * FROM {source}")


def test_nested_fields_are_found_by_id(odd):
    old, new = {"c": 1, "a": None}, {"c": 2 ** 40, "a": "y"}
    rows = [[text and json.loads(text) for text in row]
            for row in odd.run("SELECT s, l, m, o FROM nested ORDER BY id")]
    assert rows == [[old, [old, None], {"k": old}, {"z": None}], [None, [], {}, None],
                    [new, [new], {"k": new}, {"z": 9}]]
    assert odd.run("SELECT id FROM nested WHERE s.c = 1 AND s.a IS NULL") == [(1,)]


def test_migrated_files_go_by_name_and_take_their_partitions_values(odd):
    assert odd.run("SELECT id, s.b, CAST(day AS STRING), kind, CAST(price AS DOUBLE) "
                   "FROM migrated ORDER BY id") == [
        (1, 10, "2024-01-02", "it's é", -1.5), (2, 20, None, "", None),
        (3, None, "2024-01-03", None, 2.0)]
    expected = {"day > '2024-01-02'": ([3], 1), "length(kind) = 0": ([2], 1)}
    assert ids_and_files(odd, "migrated", expected) == expected


def test_one_delete_file_may_name_several_data_files(odd):
    assert odd.run("SELECT n FROM punched FOR SYSTEM_VERSION AS OF 'sound' ORDER BY n") == [
        (n,) for n in (0, 1, 2, 11, 12, 20, 21)]
    with fails("deletes row 3 of .* which has only 3"):
        odd.run("SELECT * FROM punched")


def test_columns_may_have_the_engines_names(odd):
    first = (10, 7, 1, "00000000-0000-0000-0000-000000000001")
    assert odd.run("SELECT * FROM names FOR SYSTEM_VERSION AS OF 'v1'") == [first]
    assert odd.run(f"SELECT * FROM names WHERE u = '{first[3]}'") == [first]
    assert odd.run("SELECT file_index FROM names WHERE `a b` = 2") == [(20,)]


@pytest.mark.parametrize("table, message", [("unmapped", "has no field ids"),
                                            ("escaping", "/outside ")])
def test_files_that_cannot_be_trusted_are_refused(odd, table, message):
    with fails(message):
        odd.run(f"SELECT * FROM {table}")
