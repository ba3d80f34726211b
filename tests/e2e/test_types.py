"""Arrays, maps, structs and the other types that the engine does not print as Hive does."""

import re
import subprocess

import pytest

from harness.client import PATIENCE
from harness.duckdb import write_parquet
from harness.server import BUILD, SOURCE
from test_clients import Remote, running
from workloads import fails

COLUMNS = ("id INT, a ARRAY<BIGINT>, m MAP<STRING, ARRAY<DECIMAL(5,2)>>, k MAP<BIGINT, STRING>, "
           "s STRUCT<`Order`:INT, date:STRUCT<x:VARCHAR(3)>>, "
           "l ARRAY<STRUCT<b:BINARY, gone:INT, t:STRING>>, v VARCHAR(7), c CHAR(2)")
FILE = r"""SELECT 1 id, [10, NULL, 30] a, MAP {'k': [1.5]} m, MAP {0: 'zero', 1: 'one'} k,
                  {date: {x: 'y'}, extra: 0, "ORDER": 7} s,
                  [{t: '\xC3\xA9'::BLOB, b: 'é\'}, NULL, {t: NULL, b: 'z'}] l, 'v' v, 'ch' c
           UNION ALL SELECT 2, [], MAP {}, NULL, NULL, NULL, NULL, NULL"""

SAMPLE = ("SELECT array(1, 2) a, map(1, 'x') m, named_struct('a', 1, 'b', 'x') s, NULL n, "
          "CAST('abc' AS VARCHAR(2)) v")
SAMPLE_ROW = ("[1,2]", '{1:"x"}', '{"a":1,"b":"x"}', None, "ab")
INTERVALS = "SELECT INTERVAL 14 MONTHS, INTERVAL 26 HOURS"
INTERVALS_ROW = ("1-2", "1 02:00:00.000000000")


@pytest.fixture
def table(start_server, tmp_path):
    """Gives a client of a server whose table t has that many copies of one file."""
    def create(copies=1):
        for index in range(copies):
            write_parquet(tmp_path / f"data/{index}.parquet", FILE)
        client = start_server(data_dirs=tmp_path / "data").connect()
        client.run(f"CREATE EXTERNAL TABLE t ({COLUMNS}) STORED AS PARQUET "
                   f"LOCATION '{tmp_path}/data'")
        return client
    return create


def values_of(client, expressions, rest=""):
    return {sql: client.value(f"SELECT {sql} {rest}") for sql in expressions}


def types_of(client, sql):
    return [kind for _, kind in client.start(sql, wait=True).columns()]


@pytest.mark.parametrize("copies", [1, 3])
def test_nested_columns_are_read_by_name_and_cast(table, copies):
    client = table(copies)
    assert client.run("SELECT * FROM t ORDER BY id") == [
        (1, "[10,null,30]", '{"k":[1.5]}', '{0:"zero",1:"one"}', '{"order":7,"date":{"x":"y"}}',
         '[{"b":é\\,"gone":null,"t":"é"},null,{"b":z,"gone":null,"t":null}]', "v", "ch")
    ] * copies + [(2, "[]", "{}", None, None, None, None, None)] * copies
    assert types_of(client, "SELECT * FROM t") == [
        "int", "array", "map", "map", "struct", "array", "varchar(7)", "char(2)"]
    assert [row[1] for row in client.run("DESCRIBE t")[1:5]] == [
        "array<bigint>", "map<string,array<decimal(5,2)>>", "map<bigint,string>",
        "struct<order:int,date:struct<x:varchar(3)>>"]
    assert client.value("SELECT count(*) FROM t WHERE s.`order` = 7 AND a[2] = 30") == copies


def test_elements_fields_and_sizes(table):
    client = table()
    expected = {
        "a[0]": 10, "a[1]": None, "a[id + 1]": 30, "a[3]": None, "a[-1]": None, "a[NULL]": None,
        "a[2147483647]": None, "m['k'][0]": "1.50", "m['no']": None, "m[lower('K')]": "[1.5]",
        "k[0]": "zero", "k[id]": "one", "s.date.x": "y", "t.s.date.x": "y", "default.t.id": 1,
        "default.t.s.`order`": 7, "l[0].t": "é", "l[0].b": "é\\".encode(), "l[1].t": None,
        "size(a)": 3, "size(m)": 1, "size(m['no'])": -1,
        "upper(k[size(m)])": "ONE", "struct(id, v).col2": "v", "max(a)[0]": 10,
        "map(DATE '2020-01-02', 1)[DATE '2020-01-02']": 1,
        "array(array(array(array(5))))[0][0][0][0]": 5,
    }
    assert values_of(client, expected, "FROM t WHERE id = 1") == expected
    query = client.start("SELECT s.date.x, l[0].t, a[0] FROM t", wait=True)
    assert [name for name, _ in query.columns()] == ["x", "t", "_c2"]
    assert client.run("SELECT concat(k[abs(id)], '!'), sum(id) FROM t GROUP BY k[abs(id)] "
                      "ORDER BY 2") == [("one!", 1), (None, 2)]


def test_values_are_printed_as_by_hive(admin):
    expected = {
        "array()": "[]", "map()": "{}", "array(NULL)": "[null]", "ARRAY('a', NULL)": '["a",null]',
        "struct(1, 'x')": '{"col1":1,"col2":"x"}', "named_struct('A b', NULL)": '{"a b":null}',
        "map('k', map(true, array(1Y)))": '{"k":{true:[1]}}',
        r"""array('"\\/\b\n\r\t\014\0\037é')""": r'["\"\\/\b\n\r\t\f\u0000\u001fé"]',
        "array(1.50, -0.05, 100, 0)": "[1.5,-0.05,100,0]",
        f"array(-0.{'9' * 38})": f"[-0.{'9' * 38}]", "array(sum(2))": "[2]",
        "array(0D, 100D, 0.001D, 1e-4, 9999999D, 1e7, -1.25e300, 0.1D + 0.2D, 4.9e-324)":
            "[0.0,100.0,0.001,1.0E-4,9999999.0,1.0E7,-1.25E300,0.30000000000000004,4.9E-324]",
        "array(0.1F, 16777216F)": "[0.1,1.6777216E7]",
        "array(CAST('NaN' AS DOUBLE), CAST('-Infinity' AS DOUBLE))": "[NaN,-Infinity]",
        "array(DATE '0999-12-31')": '["0999-12-31"]',
        "array(TIMESTAMP '1969-12-31 23:59:01.50', TIMESTAMP '2020-01-02 03:04:10')":
            '["1969-12-31 23:59:01.5","2020-01-02 03:04:10"]',
        "-INTERVAL 1 YEAR - INTERVAL 2 MONTHS": "-1-2",
        "TIMESTAMP '2020-01-01 00:00:00' - TIMESTAMP '2020-01-03 00:00:01.5'":
            "-2 00:00:01.500000000",
        r"CAST(CAST('é\\\0' AS BINARY) AS STRING)": "é\\\0",
    }
    assert values_of(admin, expected) == expected
    assert admin.run("SELECT if(n % 7 = 0, NULL, array(n, 1)) FROM numbers WHERE n < 5000 "
                     "ORDER BY n") == [(f"[{n},1]" if n % 7 else None,) for n in range(5000)]


def test_malformed_bytes_become_replacement_characters(start_server, tmp_path):
    write_parquet(tmp_path / "data/0.parquet", r"SELECT 'a\xFF\xE2\x82b\xC3'::BLOB b")
    client = start_server(data_dirs=tmp_path / "data").connect()
    client.run(f"CREATE EXTERNAL TABLE t (b BINARY) STORED AS PARQUET LOCATION '{tmp_path}/data'")
    text = "a\ufffd\ufffdb\ufffd"
    assert client.run("SELECT CAST(b AS STRING), array(b) FROM t") == [(text, f"[{text}]")]


def test_a_result_has_the_type_of_its_origin(table):
    client = table()
    expected = {
        "SELECT v x, t.c, upper(v), NULL FROM t": ["varchar(7)", "char(2)", "varchar(7)", "void"],
        "WITH w AS (SELECT c v, NULL n FROM t) SELECT w.*, u.v FROM w, (SELECT * FROM t) u":
            ["char(2)", "void", "varchar(7)"],
        "WITH w AS (SELECT c v FROM t) SELECT w.v, u.v FROM w, (SELECT * FROM t) u":
            ["char(2)", "varchar(7)"],
        "SELECT v FROM t UNION SELECT 'a longer string'": ["string"],
        "SELECT v FROM (SELECT c, v FROM t) u (v, c)": ["char(2)"],
        "SELECT CAST(NULL AS INT)": ["int"],
        INTERVALS: ["interval_year_month", "interval_day_time"],
    }
    assert {sql: types_of(client, sql) for sql in expected} == expected


def test_what_would_differ_from_hive_is_refused(table):
    client = table()
    for sql, message in [
        ("CAST(a AS STRING)", "array<bigint> cannot be cast to string"),
        ("concat('x', s.date)", "concat is not supported with the arguments (string, struct<"),
        ("length(nvl(a, a))", "length is not supported with the arguments (array<bigint>)"),
        ("CAST(v AS ARRAY<INT>)", "varchar(7) cannot be cast to array<int>"),
        ("CAST(v AS VARCHAR(0))", "Invalid type varchar(0)"),
        ("size(v)", "it takes (array) or (map)"),
        ("v[0]", "line 1, column 8: [] takes an array or a map"),
        ("a[0:1]", "syntax error at ':'"),
        ("map(1)", "map takes pairs"),
        ("map(a, 1)", "cannot have an array, a map or a struct as a key"),
        ("named_struct(v, 1)", "named_struct takes pairs"),
        ("named_struct('a\"', 1)", "Invalid field name"),
        ("array(INTERVAL 1 DAY)", "array is not supported on an interval"),
        ("INTERVAL 1 MONTH + INTERVAL 1 DAY", "+ does not take interval_year_month"),
    ]:
        with fails(re.escape(message)):
            client.run(f"SELECT {sql} FROM t")


def test_a_type_nests_twenty_deep(admin, data_dir):
    def create(depth):
        admin.run(f"CREATE EXTERNAL TABLE t{depth} (n INT, a {'ARRAY<' * depth}INT{'>' * depth}) "
                  f"STORED AS PARQUET LOCATION '{data_dir}/numbers'")
    create(20)
    assert admin.value("SELECT a FROM t20 LIMIT 1") is None
    with fails("nests at most 20 deep"):
        create(21)


@pytest.mark.parametrize("library", ["pyhive", "impyla"])
def test_python_clients_read_them(server, peers, library):
    command = [peers / "python", SOURCE / "tests/clients/remote.py", library, str(server.port),
               "ann", "PLAIN"]
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        client = Remote(process)
        [row] = client.run(SAMPLE)
        # impyla does not decode a column of type ARRAY.
        assert (row[0].decode() if library == "impyla" else row[0], *row[1:]) == SAMPLE_ROW
        assert [kind for _, kind in client.columns()] == [
            "ARRAY", "MAP", "STRUCT", "NULL", "VARCHAR"]
        # impyla's copy of the protocol ends before the interval types.
        if library == "pyhive":
            assert client.run(INTERVALS) == [INTERVALS_ROW]


@pytest.mark.parametrize("shell", ["penstock", "beeline"])
def test_shells_print_them(server, request, shell):
    folder = request.getfixturevalue("peers") if shell == "beeline" else BUILD
    output = subprocess.run(
        [folder / shell, "-u", server.url, "-n", "ann", "--outputformat=table", "--silent=true",
         "--showHeader=false", "-e", SAMPLE, "-e", INTERVALS], stdin=subprocess.DEVNULL,
        capture_output=True, text=True, timeout=PATIENCE, check=True).stdout
    rows = [tuple(cell.strip() for cell in line.split("|")[1:-1]) for line in output.splitlines()]
    assert tuple(cell or "NULL" for cell in SAMPLE_ROW) in rows
    assert INTERVALS_ROW in rows
