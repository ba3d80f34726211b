"""Parquet files mean what their writers meant, whatever their statistics, marks and types."""

import itertools
import json
import math
import random
import shutil
import struct
from pathlib import Path

import pytest

from handmade import (BYTES, DATE, DECIMAL, DOUBLE, FIXED, FLOAT, I8, INT32, INT64, INT96, LIST,
                      MAP, MAP_KEY_VALUE, REPEATED, REQUIRED, TIMESTAMP_MICROS, UINT_32, UINT_64,
                      UTF8, Chunk, Field, days, int96, micros, timestamp_type, write)
from harness.client import ServerError
from harness.duckdb import write_parquet
from harness.server import Server
from workloads import fails

IMPALA = "impala version 4.1.0"
ARROW = "parquet-cpp-arrow version 15.0.0"
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("writers")


@pytest.fixture(scope="module")
def server(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=lake) as server:
        yield server


@pytest.fixture
def folder(lake):
    return lake / f"t{next(NUMBERS)}"


@pytest.fixture
def client(server, folder):
    server.connect().run(f"CREATE DATABASE {folder.name}")
    return server.connect(database=folder.name)


@pytest.fixture(params=["one file", "two files"])
def declare(request, client, folder):
    """Makes the table t of the file f. The engine takes a lone file in another way than several."""
    def declare(columns):
        if request.param == "two files":
            write(folder / "no rows", [Field("other", INT32)])
        client.run("DROP TABLE IF EXISTS t")
        client.run(f"CREATE EXTERNAL TABLE t {columns} STORED AS PARQUET LOCATION '{folder}'")
    return declare


def column(client, value="x", rest=""):
    return [row[0] for row in client.run(f"SELECT {value} FROM t {rest}")]


def counts(client, *conditions, table="t"):
    return [client.value(f"SELECT count(*) FROM {table} WHERE {test}") for test in conditions]


def cents(number):
    return number.to_bytes(2, "big", signed=True)


@pytest.mark.parametrize("field, kind, chunk, expected", [
    (Field("x", BYTES, UTF8), "STRING",
     Chunk([b"B", "aé".encode(), b"a~"], old_bounds=(b"B", b"a~")), {"x = 'aé'": 1}),
    (Field("x", FIXED, DECIMAL, length=2, precision=4, scale=2), "DECIMAL(4,2)",
     Chunk([cents(5), cents(200), cents(300)], old_bounds=(cents(200), cents(300))), {"x < 1": 1}),
    (Field("x", FIXED, DECIMAL, length=2, precision=4, scale=2), "DECIMAL(4,2)",
     Chunk([cents(-9), cents(-1), cents(7)], bounds=(cents(7), cents(-1))), {"x < 0": 2}),
    (Field("x", INT32, UINT_32), "BIGINT", Chunk([1, -1, 5], old_bounds=(-1, 5)),
     {"x = 1": 1, "x = 4294967295": 1}),
    (Field("x", INT96), "TIMESTAMP",
     Chunk([int96("2001-01-01"), int96("2020-02-02")],
           old_bounds=(int96("2020-02-02"), int96("2020-02-02"))), {"x < '2010-01-01'": 1}),
    (Field("x", DOUBLE), "DOUBLE", Chunk([2.0, math.nan], bounds=(2.0, 2.0)),
     {"x <> 2": 1, "x > 9": 1, "x <= 9": 1, "x = 2": 1}),
    (Field("x", DOUBLE), "DOUBLE", Chunk([math.nan, 1.0, 9.0], bounds=(math.nan, 5.0)),
     {"x = 9": 1}),
    (Field("x", FLOAT), "DOUBLE", Chunk([0.3, 0.25], bounds=(0.25, 0.3)),
     {"x > 0.3D": 1, "x = 0.3D": 0}),
    (Field("x", INT32, DECIMAL, precision=5, scale=1), "DECIMAL(9,3)", Chunk([15], bounds=(15, 15)),
     {"x > 1.499": 1, "x = 1.501": 0, "x < 1.501": 1, "x IN (1.499, 7)": 0}),
    (Field("x", INT64), "DECIMAL(22,1)", Chunk([3], bounds=(3, 3)), {"x > 2.6": 1, "x = 3.4": 0}),
    (Field("x", INT32, DATE), "TIMESTAMP", Chunk([1], bounds=(1, 1)),
     {"x < '1970-01-02 05:00:00'": 1, "x = '1970-01-02 05:00:00'": 0}),
    (Field("x", INT32), "INT", Chunk([4], bounds=(b"\4", b"\4")), {"x = 4": 1}),
    (Field("x", INT32), "INT", Chunk([4], bounds=(4, 4), nulls=1), {"x IS NOT NULL": 1}),
    (Field("x", [Field("y", INT32, repetition=REQUIRED)]), "STRUCT<y:INT>",
     Chunk([4, None], bounds=(4, 4), nulls=0), {"x.y IS NULL": 1}),
])
def test_statistics_skip_no_row_that_matches(client, folder, declare, field, kind, chunk, expected):
    write(folder / "f", [field], [chunk], by=ARROW)
    declare(f"(x {kind})")
    assert dict(zip(expected, counts(client, *expected))) == expected


@pytest.mark.parametrize("writer, field, kind, chunk, test", [
    ("parquet-rs version 4.0.0", Field("x", BYTES, UTF8), "STRING",
     Chunk([b"a", b"zz", b"bbb"], bounds=(b"a", b"bbb")), "x = 'zz'"),
    ("parquet-cpp-arrow version 5.0.0", Field("x", BYTES, UTF8), "STRING",
     Chunk([b"a", None], bounds=(b"a", b"a"), nulls=0), "x IS NULL"),
    ("impala version 2.9.0", Field("x", DOUBLE), "DOUBLE",
     Chunk([5.0, math.nan, 1.0], bounds=(5.0, 5.0)), "x = 1"),
])
def test_writers_known_for_wrong_statistics(client, folder, declare, writer, field, kind, chunk,
                                            test):
    write(folder / "f", [field], [chunk], by=writer)
    declare(f"(x {kind})")
    assert counts(client, test) == [1]


def test_a_bloom_filter_does_not_tell_the_zeros_apart(client, folder, declare):
    write_parquet(folder / "f", "SELECT (range % 3)::DOUBLE * -1 x FROM range(300)")
    declare("(x DOUBLE)")
    assert counts(client, "x = 0", "x IN (SELECT 0D)", "x = -1") == [100, 100, 100]


def test_limits_and_joins_find_a_nan_that_the_bounds_leave_out(client, folder, declare):
    write(folder / "f", [Field("x", DOUBLE)], [Chunk([9.0] * 3000, bounds=(9.0, 9.0))],
          *[[Chunk([1.0, last], bounds=(1.0, 1.0))] for last in [1.0] * 5 + [math.nan]], by=ARROW)
    declare("(x DOUBLE)")
    assert column(client, "CAST(x AS STRING)", "WHERE x > 0 ORDER BY t.x DESC LIMIT 2") == [
        "NaN", "9.0"]
    assert client.value("SELECT CAST(max(x) AS STRING) FROM t") == "NaN"
    assert counts(client, "x IN (SELECT CAST('NaN' AS DOUBLE))") == [1]


def test_like_takes_any_character_before_a_wildcard(client, folder, declare):
    write_parquet(folder / "f", "SELECT unnest(['суп!', 'суп', 'сур!', 'a' || chr(127) || 'b']) x")
    declare("(x STRING)")
    assert counts(client, "x LIKE 'суп_'", "x LIKE 'суп%!'", "x LIKE 'суп%'",
                  "x LIKE 'a\x7f_'") == [1, 1, 2, 1]


def test_sound_statistics_still_skip_in_a_file_that_is_amended(client, folder, declare):
    fields = [Field("n", INT32), Field("d", DOUBLE), Field("day", INT32, DATE),
              Field("at", INT64, logical=timestamp_type(True, "us")), Field("s", BYTES, UTF8)]
    write(folder / "f", fields, *[
        [Chunk([n], old_bounds=(n, n)), *[Chunk([n], bounds=(n, n))] * 3,
         Chunk([b"s" * 500], old_bounds=(b"s", b"t"))] for n in range(20)], root="hive_schema")
    # A row group that is read shows by its damage.
    data = (folder / "f").read_bytes()
    (folder / "f").write_bytes(data[:2000] + b"\xff" * 5000 + data[7000:])
    declare("(n INT, d DOUBLE, day DATE, `at` TIMESTAMP, s STRING)")
    for test in "n = 0", "d < 1", "day < '1970-01-02'", "`at` = '1970-01-01 00:00:00'":
        assert counts(client, test) == [1]
    with fails("page that is damaged"):
        column(client, "n")


def damage(path, value):
    """Changes the last place before the footer that has these bytes."""
    data = bytearray(path.read_bytes())
    footer = len(data) - 8 - struct.unpack("<i", data[-8:-4])[0]
    data[data.rindex(value, 0, footer)] ^= 1
    path.write_bytes(data)


def test_a_page_that_fails_its_checksum_fails_the_query(client, folder, declare):
    texts = [b"first", b"second", b"third"]
    pages = tuple(Chunk([text], bounds=(b"a" * 3000, b"z")) for text in texts)
    for text in texts:
        write(folder / "f", [Field("n", INT32), Field("x", BYTES, UTF8)], [[1, 2, 3], pages],
              checksums=True)
        declare("(n INT, x STRING)")
        assert column(client) == ["first", "second", "third"]
        damage(folder / "f", text)
        assert column(client, "n") == [1, 2, 3]
        with fails("/f' is damaged: a page that ends by byte [0-9]+ fails its checksum"):
            column(client)


@pytest.mark.parametrize("field, kind, stored, zone, second", [
    (Field("x", INT64, logical=timestamp_type(False, "ns")), "TIMESTAMP",
     [-10 ** 15, -1, 10 ** 15], "+05:00", "'1969-12-31 23:59:59.999999'"),
    (Field("x", INT64, logical=timestamp_type(True, "ns")), "TIMESTAMP",
     [-10 ** 15, 999, 10 ** 15], "Pacific/Pago_Pago", "'1969-12-31 13:00:00'"),
    (Field("x", INT64, logical=timestamp_type(True, "ms")), "TIMESTAMP",
     [-10 ** 9, 0, 10 ** 9], "+14:00", "'1970-01-01 14:00:00'"),
    (Field("x", INT32), "BIGINT", [-9, 0, 9], "UTC", "0"),
    (Field("x", FLOAT), "DOUBLE", [-9.5, 0.25, 9.5], "UTC", "0.25D"),
])
def test_converted_columns_still_skip(client, folder, declare, field, kind, stored, zone, second):
    write(folder / "f", [field, Field("s", BYTES, UTF8)],
          *[[Chunk([value], bounds=(value, value)), [text]]
            for value, text in zip(stored, [b"early", b"wanted", b"late"])], checksums=True)
    declare(f"(x {kind}, s STRING)")
    client.run(f"SET TIME ZONE '{zone}'")
    assert counts(client, *(f"x {op} {second}" for op in ["<", "<=", "<>", ">=", ">"])) == [
        1, 2, 2, 2, 1]
    low, high = {"TIMESTAMP": ["'0001-01-01'", "'9999-12-31'"], "BIGINT": [-2 ** 40, 2 ** 40],
                 "DOUBLE": ["-1e300", "1e300"]}[kind]
    assert counts(client, f"x < {high}", f"x > {low}", f"x > {high}",
                  f"x IN ({low}, {second}, NULL)") == [3, 3, 0, 1]
    # The checksums show a page that is read, even if none of its rows passes.
    for value in stored[0], stored[2]:
        damage(folder / "f", field.pack(value))
    for test in "x = {0}", "x IN ({0}, {0})", "x BETWEEN {0} AND {0}", "x >= {0} AND x <= {0}":
        assert column(client, "s", "WHERE " + test.format(second)) == ["wanted"]
    with fails("checksum"):
        column(client)


HIVE_2 = {"root": "hive_schema"}
HIVE_3 = {"marks": {"writer.time.zone": "Europe/Berlin"}}
HIVE_4_LEGACY = {"marks": {"writer.time.zone": "Europe/Berlin", "writer.date.proleptic": "false",
                           "writer.zone.conversion.legacy": "true"}}
SPARK_2 = {"marks": {"org.apache.spark.sql.parquet.row.metadata": "{}"}}
SPARK_3_0 = {"marks": {"org.apache.spark.version": "3.0.1"}}
SPARK_3 = {"marks": {"org.apache.spark.version": "3.5.0"}}
SPARK_LEGACY = {"marks": {**SPARK_3["marks"], "org.apache.spark.legacyDateTime": "",
                          "org.apache.spark.legacyINT96": "",
                          "org.apache.spark.timeZone": "+02:00"}}


# The Gregorian 1500-03-20 was the Julian 1500-03-10. Berlin was 0:53:28 ahead until 1893.
@pytest.mark.parametrize("writer, day, old_int96, new_int96, old_int64", [
    ({"by": IMPALA}, 20, "20 12:00:00", "12:00:00", "20 17:00:00"),
    ({"by": ARROW}, 20, "20 12:00:00", "12:00:00", "20 17:00:00"),
    (HIVE_2, 10, "10 17:00:00", "17:00:00", "20 17:00:00"),
    (HIVE_3, 20, "10 12:53:28", "14:00:00", "20 17:00:00"),
    (HIVE_4_LEGACY, 10, "10 13:00:00", "14:00:00", "20 17:00:00"),
    ({**HIVE_3, "by": "parquet-mr-trino version 434"},
     20, "20 12:53:28", "14:00:00", "20 17:00:00"),
    (SPARK_2, 10, "10 17:00:00", "17:00:00", "10 17:00:00"),
    (SPARK_3_0, 20, "10 17:00:00", "17:00:00", "20 17:00:00"),
    (SPARK_3, 20, "20 17:00:00", "17:00:00", "20 17:00:00"),
    (SPARK_LEGACY, 10, "10 17:00:00", "17:00:00", "10 17:00:00"),
])
def test_times_follow_the_writers_marks(client, folder, writer, day, old_int96, new_int96,
                                        old_int64):
    old, new = "1500-03-20 12:00:00", "2020-07-01 12:00:00"
    fields = [Field("d", INT32, DATE), Field("a", INT96), Field("b", INT64, TIMESTAMP_MICROS),
              Field("c", INT64, logical=timestamp_type(False, "us")),
              Field("l", INT96, repetition=REPEATED)]
    write(folder / "f", fields, *[[[days(time)], [int96(time)], [micros(time)], [micros(time)],
                                   [int96(time)]] for time in (old, new)], **writer)
    client.run(f"CREATE EXTERNAL TABLE t LIKE PARQUET '{folder}' STORED AS PARQUET "
               f"LOCATION '{folder}'")
    client.run("SET TIME ZONE '+05:00'")
    assert client.run("SELECT d, a, b, c, l[0] = a FROM t") == [
        (f"1500-03-{day}", f"1500-03-{old_int96}", f"1500-03-{old_int64}", old, True),
        ("2020-07-01", f"2020-07-01 {new_int96}", "2020-07-01 17:00:00", new, True)]
    assert counts(client, f"d = '1500-03-{day}'", f"a = '1500-03-{old_int96}'") == [1, 1]


def test_an_unknown_zone_fails_only_the_times(client, folder, declare):
    write(folder / "f", [Field("x", INT96), Field("n", INT32)], [[int96("2020-01-01")], [1]],
          marks={"writer.time.zone": "Mars/It's"})
    declare("(x TIMESTAMP, n INT)")
    assert column(client, "n") == [1]
    with fails("/f: its column x has times of the unknown zone 'Mars/It's'"):
        column(client)


def test_the_edges_of_int96_and_of_nanoseconds(client, folder, declare):
    odd = [struct.pack("<qi", 5, 0), struct.pack("<qi", -1, 2440588), int96("1399-12-31")]
    for writer, expected in [(IMPALA, [None] * 3),
                             (ARROW, [None, "1969-12-31 23:59:59.999999", "1399-12-31 00:00:00"])]:
        write(folder / "f", [Field("x", INT96)], [odd], by=writer)
        declare("(x TIMESTAMP)")
        assert column(client) == expected
    write(folder / "f", [Field("x", INT96)], [[struct.pack("<qi", 0, 2 ** 31 - 1)]], by=ARROW)
    with fails("beyond the range of a TIMESTAMP"):
        column(client)
    for adjusted in False, True:
        write(folder / "f", [Field("x", INT64, logical=timestamp_type(adjusted, "ns"))],
              [[-1, 1999, 2 ** 63 - 1, 1 - 2 ** 63]])
        assert column(client) == ["1969-12-31 23:59:59.999999", "1970-01-01 00:00:00.000001",
                                  "2262-04-11 23:47:16.854775", "1677-09-21 00:12:43.145224"]


def repeated(name, holds, annotation=None):
    return Field(name, holds, annotation, REPEATED)


V = Field("v", INT32, repetition=REQUIRED)
TWO = Chunk([1, 2], [(0, 2), (1, 2), (0, 1), (0, 0)])


@pytest.mark.parametrize("field, chunks, kind, first, empty", [
    (Field("x", [repeated("array", INT32)], LIST), [TWO], "array<int>", "[1,2]", "[]"),
    (Field("x", [repeated("array", [V])], LIST), [TWO], "array<struct<v:int>>",
     '[{"v":1},{"v":2}]', "[]"),
    (Field("x", [repeated("x_tuple", [V])], LIST), [TWO], "array<struct<v:int>>",
     '[{"v":1},{"v":2}]', "[]"),
    (Field("x", [repeated("bag", [V])], LIST), [TWO], "array<int>", "[1,2]", "[]"),
    (Field("x", [repeated("array", [repeated("array", INT32)], LIST)], LIST),
     [Chunk([1, 2], [(0, 3), (2, 3), (1, 2), (0, 1), (0, 0)])], "array<array<int>>", "[[1,2],[]]",
     "[]"),
    (Field("x", [repeated("r", [V])]), [TWO], "struct<r:array<struct<v:int>>>",
     '{"r":[{"v":1},{"v":2}]}', '{"r":[]}'),
    (Field("x", [repeated("map", [V, V])], MAP_KEY_VALUE), [TWO, TWO], "map<int,int>", "{1:1,2:2}",
     "{}"),
    (Field("x", [repeated("key_value", [V])], MAP), [TWO], "array<int>", "[1,2]", "[]"),
])
def test_older_lists_and_maps(client, folder, declare, field, chunks, kind, first, empty):
    write(folder / "f", [field], chunks)
    declare(f"LIKE PARQUET '{folder}/f'")
    assert client.run("DESCRIBE t")[0][1] == kind
    assert column(client) == [first, empty, None]


def test_the_table_decides_what_a_list_of_one_field_holds(client, folder, declare):
    for level in "array", "bag":
        write(folder / "f", [Field("x", [repeated(level, [V])], LIST)], [TWO])
        declare("(x ARRAY<BIGINT>)")
        assert column(client)[0] == "[1,2]"
        declare("(x ARRAY<STRUCT<v:STRING>>)")
        assert column(client)[0] == '[{"v":"1"},{"v":"2"}]'


def test_types_that_only_the_newer_annotation_states(client, folder, declare):
    write(folder / "f", [Field("a", INT32, logical={5: {1: 2, 2: 9}}),
                         Field("b", INT32, logical={6: {}}),
                         Field("c", INT32, logical={10: {1: I8(32), 2: False}}),
                         Field("d", INT64, UINT_64)], [[150], [1], [-1], [-1]])
    declare(f"LIKE PARQUET '{folder}/f'")
    assert client.run("SELECT * FROM t") == [("1.50", "1970-01-02", 2 ** 32 - 1, str(2 ** 64 - 1))]


def test_values_are_converted_as_cast_does(client, folder, declare):
    write_parquet(folder / "f", """SELECT -2.7::DOUBLE a, 2.5::DECIMAL(3,1) b, 1e-5::FLOAT c,
        true d, 'off' e, '7.9' f, 0.125::DOUBLE g, '2020-01-01 12:00:00+02:00' h,
        [1.5::DOUBLE] i, MAP {'long': {'n': 1e10::DOUBLE}} j""")
    declare("(a INT, b TINYINT, c STRING, d STRING, e BOOLEAN, f INT, g DECIMAL(3,2), h TIMESTAMP, "
            "i ARRAY<INT>, j MAP<VARCHAR(2),STRUCT<n:STRING>>)")
    assert client.run("SELECT * FROM t") == [
        (-2, 2, "1.0E-5", "TRUE", False, 7, "0.13", "2020-01-01 10:00:00", "[1]",
         '{"lo":{"n":"1.0E10"}}')]


@pytest.mark.parametrize("value, kind, message", [
    ("3e9::DOUBLE", "INT", "a value that does not fit int"),
    ("'nan'::DOUBLE", "BIGINT", "a value that does not fit bigint"),
    ("1e300::DOUBLE", "FLOAT", "a value that does not fit float"),
    ("99.95", "DECIMAL(3,1)", "a value that does not fit decimal"),
    ("['1e2']", "ARRAY<INT>", "a value that does not fit int"),
    ("'soon'", "DATE", "a value that does not fit date"),
    ("5", "DATE", "int values, which cannot be cast to date"),
    ("[5]", "STRING", "array values, which cannot be cast to string"),
])
def test_a_value_that_does_not_fit_fails_the_query(client, folder, declare, value, kind, message):
    write_parquet(folder / "f", f"SELECT {value} x, 1 n")
    declare(f"(x {kind}, n INT)")
    assert column(client, "n") == [1]
    with fails(f"{folder}/f: its column x has {message}"):
        column(client)


def test_an_integer_that_does_not_fit_keeps_no_low_bits(client, folder, declare):
    write_parquet(folder / "f", "SELECT 300 x, [300] y")
    declare("(x TINYINT, y ARRAY<TINYINT>)")
    for name in "xy":
        with fails("out of range"):
            column(client, name)


def test_missing_fields_are_null_but_a_file_of_strangers_fails(client, folder, declare):
    write_parquet(folder / "f", "SELECT if(range = 0, {'a': 1}, NULL) \"É\", [{'a': 1}] l, "
                  "1 filename, 2 file_index FROM range(2)")
    declare("(`é` STRUCT<b:INT>, l ARRAY<STRUCT<b:INT,c:DATE>>, "
            "filename INT, file_index INT, z INT)")
    assert client.run("SELECT * FROM t") == [(first, '[{"b":null,"c":null}]', 1, 2, None)
                                             for first in ('{"b":null}', None)]
    write_parquet(folder / "g", "SELECT 1 _col0")
    with fails("/g has none of the columns of .*t: its first is '_col0'"):
        column(client, "count(*)")


@pytest.mark.parametrize("annotation", [UTF8, None])
def test_text_that_is_not_utf8(client, folder, declare, annotation):
    good = [b"%06d" % number * 40 for number in range(5000)]
    write(folder / "f", [Field("x", BYTES, annotation)], *[[good]] * 5,
          [Chunk([b"a", b"b\xe9", b"c"], bounds=(b"a", b"c"))])
    declare("(x STRING)")
    assert column(client) == [text.decode() for text in good] * 5 + ["a", "b\ufffd", "c"]
    assert counts(client, "x = 'b\ufffd'", "x > 'b'") == [1, 2]
    declare("(x BINARY)")
    assert column(client, "hex(x)", "WHERE length(x) = 2") == ["62E9"]


def test_a_write_that_meets_such_text_late_keeps_each_row_once(client, folder):
    write(folder / "f", [Field("k", INT32), Field("x", BYTES, UTF8)],
          *[[[key] * 3000, [b"fine"] * 3000] for key in range(3)], [[0], [b"b\xe9"]])
    client.script(f"""CREATE EXTERNAL TABLE t (k INT, x STRING) STORED AS PARQUET
                          LOCATION '{folder}';
                      CREATE TABLE copied PARTITIONED BY (k) AS SELECT * FROM t;
                      LOAD DATA LOCAL INPATH '{folder}' INTO TABLE copied;
                      DELETE FROM copied WHERE k = 0 AND x IN (SELECT min(x) FROM t WHERE k = 1)""")
    assert client.run("SELECT x, count(*) FROM copied GROUP BY x ORDER BY x") == [
        ("b\ufffd", 2), ("fine", 12000)]


def test_files_of_many_layouts_keep_their_partitions(client, folder):
    for number in range(40):
        write(folder / f"k={number}/f", [Field("x", INT32, DECIMAL, precision=9, scale=number % 8)],
              [[number * 10 ** (number % 8)]])
    client.run("CREATE EXTERNAL TABLE t (x DECIMAL(20,10)) PARTITIONED BY (k INT) "
               f"STORED AS PARQUET LOCATION '{folder}'")
    assert counts(client, "x = k", "x > 38.99") == [40, 1]
    assert sorted(column(client, "k")) == list(range(40))


def test_a_damaged_footer_gives_an_error_or_rows(client, folder):
    write(folder / "f", [Field("x", [repeated("array", [V])], LIST), Field("t", INT96)],
          [TWO, Chunk([int96("2020-01-01")] * 3, old_bounds=(b"a", b"b"))], **HIVE_3)
    client.run("CREATE EXTERNAL TABLE t (x ARRAY<INT>, t TIMESTAMP) STORED AS PARQUET "
               f"LOCATION '{folder}'")
    whole = (folder / "f").read_bytes()
    length, = struct.unpack("<i", whole[-8:-4])
    generator, refusals = random.Random(1), []
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[-generator.randint(1, length)] = generator.randrange(256)
        (folder / "f").write_bytes(damaged)
        try:
            client.run("SELECT * FROM t LIMIT 9")
        except ServerError as error:
            refusals.append(str(error))
    assert any("/f' has a damaged Parquet footer" in text for text in refusals)
    assert not [text for text in refusals if "executor" in text]


def iceberg_files(client, table, *rows):
    """Makes a table (a INT, b INT) with a file for each row, and gives their paths."""
    client.run(f"CREATE TABLE {table} (a INT, b INT)")
    for row in rows:
        client.run(f"INSERT INTO {table} VALUES {row}")
    listed = client.run(f"DESCRIBE FORMATTED {table}")
    [location] = [row[1] for row in listed if row[0].startswith("Location")]
    paths = Path(location.strip().removeprefix("file:")).rglob("*.parquet")
    return sorted(paths, key=lambda path: path.stat().st_size)


def test_an_iceberg_file_must_be_the_one_that_was_committed(client):
    small, large = iceberg_files(client, "swapped", "(1, 1)", "(2, 2), (3, 3)")
    shutil.copy(large, small)
    with fails(f"{small.name} is not the file that was committed: it has 2 rows"):
        client.run("SELECT * FROM swapped")


def test_a_delete_file_that_was_rewritten_needs_only_its_number_of_rows(client):
    [data] = iceberg_files(client, "moved", "(1, 1), (2, 2), (3, 3)")
    client.run("DELETE FROM moved WHERE a = 2")
    [deletes] = data.parent.glob("*-deletes.parquet")
    fields = [Field("file_path", BYTES, UTF8), Field("pos", INT64)]
    write(deletes, fields, [[bytes(data)], [1]])
    assert client.run("SELECT a FROM moved") == [(1,), (3,)]
    write(deletes, fields, [[bytes(data)] * 2, [0, 1]])
    with fails("is not the file that was committed"):
        client.run("SELECT a FROM moved")


def replace_keeping_size(path, fields, row):
    size = path.stat().st_size
    for padding in range(size):
        write(path, fields, [[value] for value in row], by="",
              marks={"a": "." * min(padding, 100), "b": "." * max(padding - 100, 0)})
        if path.stat().st_size == size:
            return
    raise AssertionError("the file is too small")


def test_iceberg_columns_go_by_id_alone(client):
    first, second = iceberg_files(client, "by_id", "(1, 1)", "(2, 2)")
    for path in first, second:
        replace_keeping_size(path, [Field("B", INT32, id=7), Field("b", INT32, id=2)], [70, 20])
    assert client.run("SELECT * FROM by_id") == [(None, 20)] * 2
    assert client.run("SELECT b FROM by_id WHERE b = 20 OR a = 1") == [(20,)] * 2
    for path in first, second:
        replace_keeping_size(path, [Field("a", INT32), Field("b", INT32)], [1, 2])
    with fails("has no field ids"):
        client.run("SELECT * FROM by_id")


def test_a_name_mapping_that_contradicts_the_schema_fails(client):
    [path] = iceberg_files(client, "migrated", "(1, 1)")
    client.run("ALTER TABLE migrated ADD COLUMNS (s STRUCT<x:INT>)")

    def map_ids(b, x):
        mapping = json.dumps([
            {"field-id": 1, "names": ["a"]}, {"field-id": b, "names": ["b"]},
            {"field-id": 3, "names": ["s"], "fields": [{"field-id": x, "names": ["x"]}]}])
        client.run("ALTER TABLE migrated SET TBLPROPERTIES "
                   f"('schema.name-mapping.default'='{mapping}')")

    map_ids(b=4, x=2)
    assert client.value("SELECT b FROM migrated") == 1
    replace_keeping_size(path, [Field("a", INT32), Field("b", INT32)], [1, 2])
    with fails("gives the id 4 to another field than its schema, where that is s.x"):
        client.run("SELECT b FROM migrated")
    map_ids(b=2, x=4)
    assert client.value("SELECT b FROM migrated") == 2
