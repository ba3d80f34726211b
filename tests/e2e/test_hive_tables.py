"""Managed tables as Hive's users write them: formats, buckets, constraints and partitions."""

import pytest

from harness.server import Server
from workloads import fails

HIVE = "org.apache.hadoop.hive."


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("hive") / "server", data_dirs=lake) as server:
        yield server


@pytest.fixture
def client(shared):
    admin = shared.connect()
    admin.script("CREATE DATABASE d; USE d")
    yield admin
    admin.run("DROP DATABASE d CASCADE")


def definition(client, table):
    return "\n".join(line for line, in client.run(f"SHOW CREATE TABLE {table}"))


def recreate(client, table):
    text = definition(client, table)
    client.run(f"DROP TABLE {table}")
    client.run(text)
    assert definition(client, table) == text


def facts(client, subject):
    """DESCRIBE FORMATTED, by the label of each row, or by the name of its property."""
    return {row[0] or row[1]: row[1] if row[0] else row[2]
            for row in client.run(f"DESCRIBE FORMATTED {subject}")}


@pytest.mark.parametrize("clauses, serde, reader", [
    ("STORED AS ORC TBLPROPERTIES ('transactional'='true')", "OrcSerde", "OrcInputFormat"),
    ("ROW FORMAT DELIMITED FIELDS TERMINATED BY ','", "LazySimpleSerDe", "TextInputFormat"),
    ("STORED AS AVRO", "AvroSerDe", "AvroContainerInputFormat"),
    ("STORED AS SEQUENCEFILE", "LazySimpleSerDe", "SequenceFileInputFormat"),
    (f"ROW FORMAT SERDE '{HIVE}serde2.columnar.ColumnarSerDe' STORED AS INPUTFORMAT "
     f"'{HIVE}ql.io.RCFileInputFormat' OUTPUTFORMAT '{HIVE}ql.io.RCFileOutputFormat'",
     "ColumnarSerDe", "RCFileInputFormat"),
])
def test_a_declared_format_is_remembered(client, clauses, serde, reader):
    client.run(f"CREATE TABLE a {clauses} AS SELECT 1 AS n, 'x,y' AS s")
    assert client.run("SELECT * FROM a") == [(1, "x,y")]
    client.run("CREATE TEMPORARY TABLE b LIKE a")
    recreate(client, "a")
    for table in "ab":
        shown = facts(client, table)
        assert shown["table_type"] == "ICEBERG"
        assert shown["SerDe Library:"].endswith("." + serde)
        assert shown["InputFormat:"].endswith("." + reader)
        assert shown.get("field.delim") == ("," if "DELIMITED" in clauses else None)


def test_buckets_and_skew_are_recorded(client):
    client.run("CREATE TABLE a (n INT, s STRING) CLUSTERED BY (n) SORTED BY (s DESC, n) "
               "INTO 4 BUCKETS SKEWED BY (n, s) ON ((1, 'x'), (2, 'y')) STORED AS DIRECTORIES")
    recreate(client, "a")
    shown = facts(client, "a")
    assert [shown[label] for label in
            ["Num Buckets:", "Bucket Columns:", "Sort Columns:", "Skewed Values:"]] == [
        "4", "[n]", "[Order(col:s, order:0), Order(col:n, order:1)]", "[[1, x], [2, y]]"]
    for clauses, message in [("CLUSTERED BY (z) INTO 2 BUCKETS", "CLUSTERED BY names z"),
                             ("CLUSTERED BY (n) INTO 0 BUCKETS", "at least one bucket"),
                             ("SKEWED BY (n) ON ((1, 2))", "one value for each"),
                             ("STORED AS DIRECTORIES", "must follow SKEWED BY"),
                             ("ROW FORMAT DELIMITED FIELDS TERMINATED BY 'ab'", "one character"),
                             ("STORED BY ICEBERG STORED AS ORC", "stored as ORC")]:
        with fails(message):
            client.run(f"CREATE TABLE b (n INT) {clauses}")


def test_an_avro_schema_gives_the_columns(client):
    schema = '{"type":"record","name":"r","fields":[{"name":"n","type":"long"}]}'
    client.script("CREATE TABLE a PARTITIONED BY (k STRING) STORED AS AVRO "
                  f"TBLPROPERTIES ('avro.schema.literal'='{schema}'); "
                  "INSERT INTO a PARTITION (k='x') VALUES (7)")
    assert client.run("SELECT n, k FROM a") == [(7, "x")]
