"""ORC files, from the Java library that Hive and Spark use and from pyarrow."""

import itertools
import random
import shutil

import pytest

from harness.client import ServerError
from harness.duckdb import write_parquet
from harness.server import BUILD, Server
from workloads import fails, history
from writers import java_orc_writer, python_writer

pytestmark = pytest.mark.xdist_group("orc")

NUMBERS = itertools.count()
# Each type, a value as WriteOrc takes it, and that as a client sees it.
TYPES = [
    ("boolean", 1, True), ("tinyint", -128, -128), ("smallint", 32767, 32767),
    ("int", -2 ** 31, -2 ** 31), ("bigint", 2 ** 63 - 1, 2 ** 63 - 1), ("float", 0.5, 0.5),
    ("double", -1e300, -1e300), ("decimal(4,2)", "-99.99", "-99.99"),
    ("decimal(9,2)", "1.5", "1.50"), ("decimal(18,0)", "9" * 18, "9" * 18),
    ("decimal(38,10)", "-" + "9" * 28 + ".5", "-" + "9" * 28 + ".5000000000"),
    ("string", "a long text, caf\xc3\xa9 \xff", "a long text, café \ufffd"),
    ("varchar(3)", "ab ", "ab "), ("char(4)", "ab", "ab  "), ("binary", "\0\xff", b"\0\xff"),
    ("date", "1969-12-31", "1969-12-31"),
    ("timestamp", "1969-12-31 23:59:58.123456789", "1969-12-31 23:59:58.123456"),
    ("array<string>", ["a", None], '["a",null]'),
    ("map<int,array<date>>", [[1, ["2024-02-29"]], [2, None]], '{1:["2024-02-29"],2:null}'),
    ("struct<a:int,b:struct<c:string>>", [1, None], '{"a":1,"b":null}'),
]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("orc")


@pytest.fixture(scope="module")
def server(peers, tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=lake) as server:
        yield server


@pytest.fixture(scope="module")
def write(peers):
    with java_orc_writer(peers) as write:
        yield write


@pytest.fixture(scope="module")
def rewrite(peers):
    with python_writer(peers) as call:
        yield call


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
    def declare(columns, rest=""):
        client.run("DROP TABLE IF EXISTS t")
        client.run(f"CREATE EXTERNAL TABLE t {columns} STORED AS ORC LOCATION '{folder}' {rest}")
    return declare


def test_every_type_in_every_codec_and_version(client, folder, write, declare):
    schema = "struct<" + ",".join(f"c{i}:{row[0]}" for i, row in enumerate(TYPES)) + ">"
    forms = [{"orc.compress": codec} for codec in ["NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD"]]
    forms += [{"orc.write.format": "0.11"}, {"orc.dictionary.key.threshold": 0},
              {"orc.dictionary.key.threshold": 1}, {"orc.create.index": False}]
    for number, options in enumerate(forms):
        write(folder / str(number), schema=schema, options=options,
              rows=[[row[1] for row in TYPES], [None] * len(TYPES)])
    declare(f"LIKE ORC '{folder}'")
    assert [row[1] for row in client.run("DESCRIBE t")] == [row[0] for row in TYPES]
    assert client.run("SELECT * FROM t") == len(forms) * [tuple(row[2] for row in TYPES),
                                                          (None,) * len(TYPES)]
    assert client.run("SELECT c13 = 'ab', c3, c0 FROM t LIMIT 1") == [(True, -2 ** 31, True)]
    assert client.value("SELECT count(*) FROM t") == 2 * len(forms)
    assert client.value("SELECT count(*) FROM t WHERE c2 = 32767") == len(forms)


def test_a_union_is_a_struct(client, folder, write, declare):
    write(folder / "f", schema="struct<u:uniontype<int,struct<s:string>>>",
          rows=[[[0, 7]], [[1, ["x"]]], [None], [[0, None]], [[1, ["y"]]]])
    declare(f"LIKE ORC '{folder}'")
    assert client.run("SELECT u.tag, u.field0, u.field1.s FROM t") == [
        (0, 7, None), (1, None, "x"), (None, None, None), (0, None, None), (1, None, "y")]


@pytest.mark.parametrize("proleptic", [False, True])
@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Asia/Kolkata", "PST", "GMT+08:00",
                                  "Asia/Shanghai"])
def test_times_are_those_on_the_writers_clock(client, folder, write, declare, zone, proleptic):
    times = ["0002-01-01 00:00:00", "1500-01-01 12:00:00", "1582-10-03 23:59:59",
             "1582-10-16 00:00:00", "1850-06-01 01:02:03.5", "1900-06-01 00:00:00",
             "1950-07-01 00:00:00",
             "2021-03-14 03:30:00", "2021-11-07 01:30:00", "9999-12-31 23:59:59.999999"]
    write(folder / "f", schema="struct<d:date,ts:timestamp,at:timestamp with local time zone>",
          zone=zone, options={"orc.proleptic.gregorian": proleptic},
          rows=[[time[:10], time, "2024-01-02T03:04:05Z"] for time in times])
    declare("(d DATE, ts TIMESTAMP, `at` TIMESTAMP)")
    client.run("SET TIME ZONE 'Asia/Tokyo'")
    assert client.run("SELECT * FROM t") == [(time[:10], time, "2024-01-02 12:04:05")
                                             for time in times]
    for time in times:
        assert client.value(f"SELECT count(*) FROM t WHERE d = '{time[:10]}' AND ts = '{time}' "
                            "AND `at` > '2024-01-02 12:00:00'") == 1


@pytest.mark.parametrize("schema, columns, positional, expected", [
    ("B:string,a:int", "a BIGINT, b STRING, c INT", None, (1, "x", None)),
    ("_col3:string,_col4:int", "b STRING, a INT, c INT", None, ("x", 1, None)),
    ("_col0:string,_col1:int", "b STRING", "false", ("x",)),
    ("b:string,a:int", "b STRING, renamed INT", None, ("x", 1)),
    ("b:string,a:int", "p VARCHAR(3), q BIGINT", None, ("x", 1)),
    ("b:string,a:int", "b STRING, renamed INT", "false", ("x", None)),
    ("b:string,a:int", "b STRING, other DATE", None, ("x", None)),
    ("b:string,a:int", "a STRING, b STRING", "true", ("x", "1")),
])
def test_columns_are_found(client, folder, write, declare, schema, columns, positional, expected):
    write(folder / "f", schema=f"struct<{schema}>", rows=[["x", 1]])
    declare(f"({columns})", f"TBLPROPERTIES ('orc.force.positional.evolution'='{positional}')"
            if positional else "")
    assert client.run("SELECT * FROM t") == [expected]


def test_files_and_partitions_may_differ(client, folder, write, declare):
    write(folder / "p=1/f", schema="struct<n:tinyint,s:struct<a:int>>", rows=[[1, [2]]])
    write(folder / "p=2/f", schema="struct<s:struct<b:string,A:bigint>,n:string>",
          rows=[[["x", 3], "4"]])
    write(folder / "p=2/empty", schema="struct<>", rows=[])
    declare("(n INT, s STRUCT<a:INT,b:STRING>) PARTITIONED BY (p INT)")
    assert client.run("SELECT n, s.a, s.b, p FROM t ORDER BY p") == [(1, 2, None, 1),
                                                                     (4, 3, "x", 2)]
    write(folder / "p=3/f", schema="struct<n:string>", rows=[["soon"]])
    with fails("ORC file .*/p=3/f: its column n has a value that does not fit int"):
        client.run("SELECT n FROM t")
    write(folder / "p=3/f", schema="struct<other:int>", rows=[[1]])
    with fails("has none of the columns of .*LIKE ORC"):
        client.run("SELECT n FROM t")


@pytest.mark.parametrize("writer", ["pyarrow", "java"])
def test_threads_share_stripes_and_skip_groups(client, folder, write, rewrite, declare, writer):
    write_parquet(folder / "f", """
        SELECT range AS n, md5(range::VARCHAR) AS h, printf('%03d', range // 1000) AS s,
            DATE '2000-01-01' + (range // 100)::INT AS d, range::DECIMAL(12,2) AS c,
            range::DOUBLE AS r, make_timestamp(range * 1000000 * 60) AS ts,
            if(range % 3 = 0, NULL, [range, range]) AS l FROM range(600000)""")
    rewrite("orc", folder / "f", {"compression": "snappy", "dictionary_key_size_threshold": 0.5})
    if writer == "java":
        write(folder / "_copy", copy=folder / "f", options={"orc.stripe.size": 16 << 20})
        (folder / "_copy").rename(folder / "f")
    declare(f"LIKE ORC '{folder}'")
    assert client.run("SELECT n FROM t WHERE n % 7 = 0") == [(n,) for n in range(0, 600000, 7)]
    assert client.run("SELECT count(DISTINCT s), sum(l[1]) FROM t") == [
        (600, sum(n for n in range(600000) if n % 3))]
    costs = {}
    for where, count in {"true": 600000, "n BETWEEN 249999 AND 250000": 2, "n IN (5, 599999)": 2,
                         "s = '300'": 1000, "d < '2000-01-02'": 100, "c >= 599998.5": 1,
                         "r < 3": 3, "ts = '1971-01-01'": 1}.items():
        operation = client.start(f"SELECT count(h), max(h) FROM t WHERE {where}", wait=True)
        assert operation.rows()[0][0] == count
        costs[where] = history(client, operation)["bytes_read"]
    whole = costs.pop("true")
    assert [where for where, cost in costs.items() if cost > whole / 4] == []


def test_a_damaged_file_gives_an_error_or_rows(client, folder, write, declare):
    schema = "struct<" + ",".join(f"c{i}:{row[0]}" for i, row in enumerate(TYPES)) + ">"
    write(folder / "f", schema=schema, rows=[[row[1] for row in TYPES]] * 3,
          options={"orc.compress": "ZLIB"})
    declare(f"LIKE ORC '{folder}'")
    whole = (folder / "f").read_bytes()
    for contents, cause in [(whole[:-20], "cut short or damaged"), (b"PAR1" * 9, "not an ORC file"),
                            (whole[:3] + b"\xff" * 1200 + whole[1203:], "")]:
        (folder / "f").write_bytes(contents)
        with fails(f"Cannot read the ORC file {folder}/f of {folder.name}.t: .*{cause}"):
            client.run("SELECT * FROM t")
    chance = random.Random(1)
    for _ in range(10):
        (folder / "f").write_bytes(whole[:chance.randrange(3, len(whole))])
        with fails("Cannot read the ORC file"):
            client.run("SELECT * FROM t")


def test_a_changed_byte_crashes_nothing(client, folder, write, declare):
    schema = "struct<" + ",".join(f"c{i}:{row[0]}" for i, row in enumerate(TYPES)) + ">"
    write(folder / "f", schema=schema, rows=[[row[1] for row in TYPES]] * 3,
          options={"orc.compress": "NONE"})
    declare(f"LIKE ORC '{folder}'")
    whole, chance, outcomes = (folder / "f").read_bytes(), random.Random(2), set()
    for _ in range(100):
        contents = bytearray(whole)
        contents[chance.randrange(len(whole))] = chance.choice([0, 127, 255, chance.randrange(256)])
        (folder / "f").write_bytes(contents)
        try:
            outcomes.add(len(client.run("SELECT * FROM t WHERE c2 > 0 OR c2 IS NULL")) <= 3)
        except ServerError as error:
            assert f"{folder}/f" in str(error)
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_build_without_the_module_says_so(tmp_path, lake, folder):
    for name in ["penstockd", "penstock-executor", "libduckdb.so"]:
        if (BUILD / name).exists():
            shutil.copy(BUILD / name, tmp_path, follow_symlinks=False)
    (folder / "f").write_bytes(b"ORC")
    with Server(tmp_path, program=tmp_path / "penstockd", data_dirs=lake) as server:
        client = server.connect()
        client.run(f"CREATE EXTERNAL TABLE t (n INT) STORED AS ORC LOCATION '{folder}'")
        with fails("Cannot read default.t: this build of Penstock has no ORC module"):
            client.run("SELECT * FROM t")
