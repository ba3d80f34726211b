"""External tables: their definitions, and how Parquet files become their rows."""

import pytest

from harness.duckdb import write_parquet
from workloads import fails, records

# Each type, a value in the engine's SQL, and the type and value that a client gets.
TYPES = [
    ("BOOLEAN", "true", "boolean", True),
    ("TINYINT", "(-128)::TINYINT", "tinyint", -128),
    ("SMALLINT", "(-32768)::SMALLINT", "smallint", -32768),
    ("INT", "2147483647", "int", 2**31 - 1),
    ("BIGINT", "9223372036854775807", "bigint", 2**63 - 1),
    ("FLOAT", "0.1::FLOAT", "float", 0.1),
    ("DOUBLE", "1e300", "double", 1e300),
    ("DECIMAL", "12::DECIMAL(10,0)", "decimal(10,0)", "12"),
    ("DECIMAL(2,2)", "-0.5::DECIMAL(2,2)", "decimal(2,2)", "-0.50"),
    ("DECIMAL(38,1)", f"'{'9' * 37}.9'::DECIMAL(38,1)", "decimal(38,1)", "9" * 37 + ".9"),
    ("STRING", "'Zürich 🚲'", "string", "Zürich 🚲"),
    ("VARCHAR(5)", "''", "varchar(5)", ""),
    ("CHAR(2)", "'CH'", "char(2)", "CH"),
    ("BINARY", r"'\xFF\x00'::BLOB", "binary", b"\xff\0"),
    ("DATE", "DATE '1969-12-31'", "date", "1969-12-31"),
    ("TIMESTAMP", "TIMESTAMP '2020-01-02 03:04:05.678'", "timestamp", "2020-01-02 03:04:05.678"),
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data/t").mkdir(parents=True)
    return tmp_path / "data/t"


@pytest.fixture
def client(start_server, folder):
    return start_server(data_dirs=folder.parent).connect()


@pytest.fixture(params=[1, 3], ids=["one file", "many files"])
def copies(request):
    """A lone file is read in another way than several."""
    return request.param


@pytest.fixture
def create(client, folder):
    """Makes the table t anew, and writes a file for each query."""
    def table(columns, *queries, location=folder):
        for index, query in enumerate(queries):
            write_parquet(folder / f"{index}.parquet", query)
        client.run("DROP TABLE IF EXISTS t")
        client.run(f"CREATE EXTERNAL TABLE t ({columns}) STORED AS PARQUET LOCATION '{location}'")
    return table


def test_every_type_arrives_with_its_values_and_nulls(client, create, copies):
    cells = ", ".join(f"if(range = 0, {sql}, NULL) c{i}" for i, (_, sql, _, _) in enumerate(TYPES))
    create(", ".join(f"c{i} {kind}" for i, (kind, *_) in enumerate(TYPES)),
           *[f"SELECT {cells} FROM range(2)"] * copies)
    query = client.start("SELECT * FROM t ORDER BY c0", wait=True)
    assert query.columns() == [(f"c{i}", kind) for i, (_, _, kind, _) in enumerate(TYPES)]
    assert query.rows() == ([tuple(value for *_, value in TYPES)] * copies
                            + [(None,) * len(TYPES)] * copies)


def test_columns_match_by_name_and_a_missing_one_is_null(client, create, copies):
    create("a BIGINT, gone STRING, filename STRING, `b c` DOUBLE",
           *['SELECT 1.5::FLOAT "b c", 0 extra, 7::TINYINT "A"'] * copies)
    assert client.run("SELECT * FROM t") == [(7, None, None, 1.5)] * copies
    assert client.value("SELECT count(*) FROM t WHERE gone IS NULL") == copies


def test_each_file_may_have_other_columns(client, create):
    create("a INT, b STRING", "SELECT 1 a", "SELECT 'x' b, 2 a", "SELECT 'y' b, 0 c")
    assert client.run("SELECT * FROM t ORDER BY a, b") == [(1, None), (2, "x"), (None, "y")]
    assert client.run("SELECT a FROM t WHERE b = 'x'") == [(2,)]


def test_text_and_bytes_are_unchanged_however_the_file_marks_them(client, create, copies):
    text = r"é\x41"
    create("unmarked STRING", *[f"SELECT encode('{text}') unmarked, '{text}' marked"] * copies)
    assert client.run("SELECT * FROM t") == [(text,)] * copies
    create("unmarked STRING, marked BINARY")
    assert client.run("SELECT * FROM t") == [(text, text.encode())] * copies


def test_a_value_that_does_not_fit_fails_the_query_and_names_the_column(client, create, copies):
    create("small TINYINT", *["SELECT 300 small"] * copies)
    with fails("small") as caught:
        client.run("SELECT * FROM t")
    assert caught.value.sqlstate == "22000"
    assert "300" in str(caught.value) and "\n" not in str(caught.value)


def test_files_are_listed_for_each_query(client, create, folder):
    create("a INT")
    assert client.run("SELECT * FROM t") == []
    for value, name in enumerate(["000000_0", "a=9/deep/x", "it's [*].parquet", "_temp/x", ".x"]):
        write_parquet(folder / name, f"SELECT {value} a")
    (folder / "empty").touch()
    assert client.run("SELECT * FROM t ORDER BY a") == [(0,), (1,), (2,)]
    (folder / "000000_0").unlink()
    assert client.run("SELECT * FROM t ORDER BY a") == [(1,), (2,)]


def test_a_location_may_be_a_file_or_a_file_uri(client, create, folder):
    create("a INT", "SELECT 1 a", "SELECT 2 a", location=folder / "1.parquet")
    assert client.run("SELECT * FROM t") == [(2,)]
    (folder / "0.parquet").rename(folder / "other")
    for scheme in ("file:", "file://"):
        create("a INT", location=f"{scheme}{folder}")
        assert client.value("SELECT sum(a) FROM t") == 3


def test_what_cannot_be_read_fails_the_query_and_is_named(client, create, folder, copies):
    create("a INT", *["SELECT 1 a"] * (copies - 1))
    for text in ("a", "a,b\n" * 10):
        (folder / "notes.csv").write_text(text)
        with fails("notes.csv' is not a Parquet file"):
            client.run("SELECT * FROM t")
    (folder / "delta_0000001_0000001").mkdir()
    with fails("transactional Hive table"):
        client.run("SELECT * FROM t")
    folder.rename(folder.with_name("moved"))
    with fails(f"Cannot read {folder}"):
        client.run("SELECT * FROM t")


def test_a_table_is_listed_described_and_dropped_without_its_files(client, create, folder):
    create("`A b` INTEGER COMMENT 'it\\'s', c NUMERIC(5), d VARCHAR(3)", "SELECT 1 c")
    client.run(f"CREATE EXTERNAL TABLE IF NOT EXISTS T (z INT) STORED AS PARQUET "
               f"LOCATION '{folder}'")
    assert records(client, "SHOW TABLES") == [{"tab_name": "t"}]
    assert client.run("DESCRIBE default.t") == [
        ("a b", "int", "it's"), ("c", "decimal(5,0)", ""), ("d", "varchar(3)", "")]
    client.run("DROP TABLE t")
    assert (folder / "0.parquet").exists()
    for sql in ("SELECT * FROM t", "DESCRIBE t", "TRUNCATE TABLE t"):
        with fails("Table not found t") as caught:
            client.run(sql)
        assert caught.value.sqlstate == "42S02"


def test_a_refused_definition_says_why_and_leaves_no_table(client, create, folder):
    create("a INT")
    storage = f"STORED AS PARQUET LOCATION '{folder}'"
    for definition, message in [
        (f"t (a INT) {storage}", "default.t already exists"),
        (f"nowhere.u (a INT) {storage}", "nowhere"),
        (f"sys.u (a INT) {storage}", "read-only"),
        (f"u (a INT, A STRING) {storage}", "Duplicate column name: a"),
        (f"u ({', '.join(f'c{i} INT' for i in range(4097))}) {storage}", "at most 4096 columns"),
        (f"u () {storage}", "line 1, column 26: syntax error"),
        (f"u (a TEXT) {storage}", "column 28: The type TEXT is not supported"),
        (f"u (a DECIMAL(39,0)) {storage}", "Invalid type DECIMAL"),
        (f"u (a VARCHAR) {storage}", "Invalid type VARCHAR"),
        (f"u (a UNIONTYPE<INT>) {storage}", "UNIONTYPE<INT> is not supported"),
        (f"u (a INT) PARTITIONED BY (a INT) {storage}", "Duplicate column name: a"),
        (f"u (a INT) STORED AS RCFILE LOCATION '{folder}'", "the format RCFILE is not supported"),
        ("u (a INT) STORED AS PARQUET LOCATION 't'", "absolute path"),
        ("u (a INT) STORED AS PARQUET LOCATION 'gs://b/t'", "gs:// locations are not supported"),
        ("u (a INT) STORED AS PARQUET LOCATION 'hdfs:///t'", "not under the server's data_dirs"),
    ]:
        with fails(message):
            client.run(f"CREATE EXTERNAL TABLE {definition}")
    assert client.run("SHOW TABLES") == [("t",)]
