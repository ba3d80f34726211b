"""Avro files from fastavro, and the schemas that tables declare for them."""

import itertools
import json
import random

import pytest

from harness.client import ServerError
from harness.server import Server
from operators import run_profiled, tree
from workloads import fails
from writers import python_writer

NUMBERS = itertools.count()
CODECS = ["null", "deflate", "snappy", "bzip2", "xz", "zstandard"]


def logical(type, name, **notes):
    return {"type": type, "logicalType": name, **notes}


def record(name, *fields, **notes):
    """Each field is its name, its type, and perhaps more of what Avro says of it."""
    return {"type": "record", "name": name, **notes,
            "fields": [{"name": name, "type": type, **dict(*more)} for name, type, *more in fields]}


# Each of Avro's types, Hive's for it, a value, and that as a client sees it.
TYPES = [
    ("boolean", "boolean", True, True), ("int", "int", -2 ** 31, -2 ** 31),
    ("long", "bigint", 2 ** 63 - 1, 2 ** 63 - 1), ("float", "float", 0.5, 0.5),
    ("double", "double", -1e300, -1e300), ("string", "string", "a long café", "a long café"),
    ("bytes", "binary", {"hex": "00ff"}, b"\0\xff"),
    ({"type": "fixed", "name": "two", "size": 2}, "binary", {"hex": "00ff"}, b"\0\xff"),
    ({"type": "enum", "name": "suit", "symbols": ["A", "B"]}, "string", "B", "B"),
    (logical("bytes", "decimal", precision=4, scale=2), "decimal(4,2)", {"hex": "ff"}, "-0.01"),
    (logical({}, "decimal", precision=38) | {"type": "fixed", "name": "wide", "size": 17},
     "decimal(38,0)", {"hex": (1 - 10 ** 38).to_bytes(17, "big", signed=True).hex()},
     "-" + "9" * 38),
    (logical("int", "date"), "date", -1, "1969-12-31"),
    (logical("int", "time-millis"), "int", 5, 5),
    (logical("long", "timestamp-millis"), "timestamp", -1, "1970-01-01 08:59:59.999"),
    (logical("long", "timestamp-micros"), "timestamp", 1, "1970-01-01 09:00:00.000001"),
    (logical("long", "local-timestamp-nanos"), "timestamp", -1, "1969-12-31 23:59:59.999999"),
    (logical("string", "char", maxLength=3), "char(3)", "a  ", "a  "),
    (logical("long", "unheard-of"), "bigint", 1, 1),
    ({"type": "array", "items": ["null", "string"]}, "array<string>", ["a", None], '["a",null]'),
    ({"type": "map", "values": {"type": "array", "items": "long"}}, "map<string,array<bigint>>",
     {"k": [1, 2]}, '{"k":[1,2]}'),
    (record("in", ("A", "int"), ("b", ["null", "suit"])), "struct<a:int,b:string>",
     {"A": 1, "b": "A"}, '{"a":1,"b":"A"}'),
]
SCHEMA = record("row", *[(f"c{i}", ["null", row[0]]) for i, row in enumerate(TYPES)])
ROWS = [{f"c{i}": row[2] for i, row in enumerate(TYPES)}, {}]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("avro")


@pytest.fixture(scope="module")
def server(peers, tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=lake) as server:
        yield server


@pytest.fixture(scope="module")
def write(peers):
    with python_writer(peers) as call:
        yield lambda path, schema, rows, **options: call("records", path, schema, rows, options)


@pytest.fixture
def folder(lake):
    (folder := lake / f"t{next(NUMBERS)}").mkdir()
    return folder


@pytest.fixture
def client(server, folder):
    server.connect().run(f"CREATE DATABASE {folder.name}")
    return server.connect(database=folder.name)


@pytest.fixture
def declare(client, folder):
    def declare(columns="", **properties):
        pairs = ", ".join(f"'avro.schema.{name}'='{value}'" for name, value in properties.items())
        client.run("DROP TABLE IF EXISTS t")
        client.run(f"CREATE EXTERNAL TABLE t {columns} STORED AS AVRO LOCATION '{folder}' "
                   + (f"TBLPROPERTIES ({pairs})" if pairs else ""))
    return declare


def literal(schema):
    return json.dumps(schema).replace("\\", "\\\\")


def test_a_profile_names_the_table(server, client, folder, write, declare):
    write(folder / "f", SCHEMA, ROWS)
    declare(literal=literal(SCHEMA))
    profile = run_profiled(server, client, "SELECT c1 FROM t")
    assert tree(profile) == [f"scan {folder.name}.t 2"]
    assert profile["scans"][0]["file_bytes"] == (folder / "f").stat().st_size


def test_every_type_in_every_codec(client, folder, write, declare):
    for codec in CODECS:
        write(folder / codec, SCHEMA, ROWS, codec=codec)
    client.run("SET TIME ZONE 'Asia/Tokyo'")
    for how in [{"columns": f"LIKE AVRO '{folder}'"}, {"literal": literal(SCHEMA)}]:
        declare(**how)
        assert [row[1] for row in client.run("DESCRIBE t")] == [row[1] for row in TYPES]
        assert client.run("SELECT * FROM t") == len(CODECS) * [tuple(row[3] for row in TYPES),
                                                               (None,) * len(TYPES)]
    assert client.run("SELECT c20.b, c1 FROM t LIMIT 1") == [("A", -2 ** 31)]


def test_unions_and_names_in_spaces(client, folder, write, declare):
    first, second = record("a.r", ("x", "int")), record("r", ("x", "string"), namespace="b")
    write(folder / "f", record("row", ("one", first), ("two", second), ("again", "a.r"),
                               ("u", ["int", "null", "b.r"])),
          [{"one": {"x": 1}, "two": {"x": "s"}, "again": {"x": 2}, "u": u}
           for u in [3, None, {"x": "t"}]])
    declare(f"LIKE AVRO '{folder}'")
    assert client.run("SELECT again.x, u.tag, u.field0, u.field1.x FROM t") == [
        (2, 0, 3, None), (2, None, None, None), (2, 1, None, "t")]


def test_the_tables_schema_gives_aliases_and_defaults(client, lake, folder, write, declare):
    write(folder / "old", record("row", ("n", "int"), ("gone", "string"),
                                 ("s", record("s", ("a", "int")))),
          [{"n": 1, "gone": "x", "s": {"a": 2}}])
    new = record("row", ("id", "long", {"aliases": ["n"], "doc": "The key"}),
                 ("s", record("s", ("a", "int"), ("b", "string", {"default": "é"}))),
                 ("tags", {"type": "array", "items": "double"}, {"default": [1, 2.5]}),
                 ("raw", ["bytes", "null"], {"default": "\u00ff"}),
                 ("none", ["null", "int"], {"default": None}))
    write(folder / "new", new, [{"id": 3, "s": {"a": 4, "b": "z"}, "tags": [], "raw": None}])
    (lake / f"{folder.name}.avsc").write_text("\ufeff" + json.dumps(new, indent=2))
    for how in [{"literal": literal(new)}, {"url": f"file://{lake}/{folder.name}.avsc"}]:
        declare("(overruled INT)", **how)
        assert client.run("DESCRIBE t")[0] == ("id", "bigint", "The key")
        assert client.run("SELECT id, s.a, s.b, tags, raw, `none` FROM t ORDER BY id") == [
            (1, 2, "é", "[1.0,2.5]", b"\xff", None), (3, 4, "z", "[]", None, None)]
    with fails("come from its avro.schema.url"):
        client.run("ALTER TABLE t ADD COLUMNS (more INT)")
    newer = record("row", ("gone", "string", {"default": "y"}))
    client.run(f"ALTER TABLE t SET TBLPROPERTIES ('avro.schema.literal'='{literal(newer)}')")
    assert client.run("SELECT * FROM t ORDER BY 1") == [("x",), ("y",)]


@pytest.mark.parametrize("how, message", [
    ({"literal": "{"}, "avro.schema.literal: it is not JSON at line 1"),
    ({"literal": '"string"'}, "of the type string"),
    ({"literal": literal(record("r", ("a", "rope")))}, "unknown type 'rope'"),
    ({"literal": literal(record("r", ("next", ["null", "r"])))}, "contains itself"),
    ({"url": "/etc/passwd"}, "avro.schema.url: /etc/passwd lies outside"),
    ({"url": "http://127.0.0.1:1/a.avsc"}, "is not a local file"),
])
def test_a_bad_schema_is_refused(declare, how, message):
    with fails(message):
        declare(**how)


@pytest.mark.parametrize("marks, day, time", [
    ({}, "1500-01-10", "2024-01-02 12:04:05"),
    ({"writer.time.zone": "America/New_York", "writer.proleptic": "false"}, "1500-01-01",
     "2024-01-01 22:04:05"),
    ({"org.apache.spark.version": "2.4.8"}, "1500-01-01", "2024-01-02 12:04:05"),
])
def test_times_go_by_the_writers_marks(client, folder, write, declare, marks, day, time):
    write(folder / "f", record("r", ("d", logical("int", "date")),
                               ("ts", logical("long", "timestamp-millis"))),
          [{"d": -171655, "ts": 1704164645000}], metadata=marks)
    declare("(d DATE, ts TIMESTAMP)")
    client.run("SET TIME ZONE 'Asia/Tokyo'")
    assert client.run("SELECT * FROM t") == [(day, time)]


@pytest.mark.parametrize("block_bytes", [1000, 5_000_000])
def test_threads_share_a_file(client, folder, write, declare, block_bytes):
    schema = record("r", ("n", "long"), ("pad", "string"), ("l", {"type": "array", "items": "int"}))
    write(folder / "f", schema, [{"n": n, "pad": "x" * 1000, "l": [n] * (n % 40)}
                                 for n in range(13000)], sync_interval=block_bytes)
    declare(f"LIKE AVRO '{folder}'")
    assert client.run("SELECT n, size(l), l[n % 40 - 1] FROM t") == [
        (n, n % 40, n if n % 40 else None) for n in range(13000)]


@pytest.mark.parametrize("codec", CODECS)
def test_a_damaged_file_gives_an_error_or_rows(client, folder, write, declare, codec):
    write(folder / "f", SCHEMA, ROWS * 3, codec=codec)
    declare(f"LIKE AVRO '{folder}'")
    whole = (folder / "f").read_bytes()
    body = whole.index(whole[-16:]) + 16
    chance = random.Random(codec)
    for cut in [2, body - 1, body + 1, len(whole) - 17, len(whole) - 1]:
        (folder / "f").write_bytes(whole[:cut])
        with fails(f"Cannot read the Avro file {folder}/f of {folder.name}.t: it"):
            client.run("SELECT * FROM t")
    refused = 0
    for _ in range(30):
        damaged = bytearray(whole)
        damaged[chance.randrange(body, len(whole))] ^= 1 << chance.randrange(8)
        (folder / "f").write_bytes(damaged)
        try:
            assert len(client.run("SELECT * FROM t")) == 6
        except ServerError as error:
            assert "Cannot read the Avro file" in str(error)
            refused += 1
    assert refused
