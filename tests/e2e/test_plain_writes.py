"""Writes to external tables of plain files, and to directories."""

import gzip
import itertools
import json
import shutil
import subprocess
import zlib

import pytest

from harness.server import BUILD, SOURCE, Server
from plain_tables import COLUMNS, CSV, EVERY_TYPE, SERDE, files_in, text_in
from workloads import fails, history, log_of

pytestmark = pytest.mark.xdist_group("plain_writes")

NUMBERS = itertools.count()
ORC = pytest.param("STORED AS ORC", marks=pytest.mark.skipif(
    not (BUILD / "penstock-orc.so").exists(), reason="this build has no ORC module"))
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def server(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=lake,
                warehouse_dir=lake / "kept" / "warehouse") as server:
        yield server


@pytest.fixture
def folder(lake):
    return lake / f"d{next(NUMBERS)}"


@pytest.fixture
def client(server, folder):
    client = server.connect()
    client.script(f"CREATE DATABASE {folder.name}; USE {folder.name}")
    return client


@pytest.fixture
def declare(client, folder):
    def run(definition, name="t", properties=""):
        client.run(f"CREATE EXTERNAL TABLE {name} {definition} LOCATION '{folder / name}'"
                   + (properties and f" TBLPROPERTIES ({properties})"))
        return folder / name
    return run


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@pytest.mark.parametrize("format", ["", "STORED AS JSONFILE", "STORED AS PARQUET", ORC])
def test_every_type_is_read_back(client, declare, format):
    declare(f"({COLUMNS}) {format}")
    client.script(f"""CREATE TABLE model ({COLUMNS}); INSERT INTO model {EVERY_TYPE};
                      INSERT INTO t {EVERY_TYPE}""")
    assert client.run("SELECT * FROM t") == client.run("SELECT * FROM model ORDER BY id")


@pytest.mark.parametrize("format", ["STORED AS PARQUET", ORC])
def test_many_rows_cross_pages_and_dictionaries(client, declare, format):
    declare(f"(n BIGINT, few STRING, many STRING, b BOOLEAN, a ARRAY<STRUCT<x:INT>>) {format}")
    rows = """SELECT pos, if(pos % 7 = 0, NULL, CAST(pos DIV 900 AS STRING)),
                  md5(CAST(pos AS STRING)),
                  pos % 3 = 0, CASE WHEN pos % 5 = 1 THEN array(named_struct('x', pos), NULL)
                                    WHEN pos % 5 = 2 THEN array(named_struct('x', 1)) END
              FROM (SELECT posexplode(split(space(44999), ' '))) numbers"""
    client.run(f"INSERT INTO t {rows}")
    assert client.run("SELECT * FROM t") == client.run(rows)
    for condition, count in [("n = 44999", 1), ("few = '9'", 772), ("many < '0001'", 1)]:
        assert client.value(f"SELECT count(*) FROM t WHERE {condition}") == count, condition


@pytest.mark.parametrize("definition, properties, values, text", [
    ("(d DECIMAL(5,2), f DOUBLE, c CHAR(3), b BINARY, t TIMESTAMP, n INT)", "",
     "1.5, 1e7, 'a', unhex('00'), '2024-01-02 03:04:05.60', NULL",
     b"1.50\x011.0E7\x01a  \x01AA==\x012024-01-02 03:04:05.6\x01\\N\n"),
    ("(m MAP<STRING,ARRAY<INT>>, s STRING)", "", "map('k', array(1, 2)), 'a\\002b'",
     b"k\x031\x042\x01a\x02b\n"),
    (f"(a ARRAY<STRING>, m MAP<STRING,STRING>, n INT) {COMMAS} COLLECTION ITEMS TERMINATED BY '|' "
     "MAP KEYS TERMINATED BY ':' NULL DEFINED AS ''", "",
     "array('x', 'y'), map('u', 'http://h'), NULL", b"x|y,u:http://h,\n"),
    (f"(s STRING, t STRING) {COMMAS} ESCAPED BY '\\\\'", "", r"'a,b\\c\nd', '\\N'",
     b"a\\,b\\\\c\\nd,\\\\N\n"),
    ("(s STRING, t STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY '-2'", "", "'a', 'b'",
     b"a\xfeb\n"),
    (f"(n INT, s STRING) {COMMAS}", "'serialization.last.column.takes.rest'='true'", "1, 'a,b'",
     b"1,a,b\n"),
    (f"(n INT, s STRING) {COMMAS}", "'serialization.encoding'='ISO-8859-1'", "1, 'é'", b"1,\xe9\n"),
    (f"(n INT, s STRING) {COMMAS}", "'skip.header.line.count'='2', 'skip.footer.line.count'='1'",
     "1, 'a'", b"n,s\n\n1,a\n\n"),
    (f"(n INT, s STRING) {COMMAS} LINES TERMINATED BY '~'", "", r"1, 'a\nb'", b"1,a\nb~"),
    (f"(n INT, s STRING, m INT) {CSV}", "", r"""1, 'a,"b"\\', NULL""", b'"1","a,""b""\\\\",\n'),
    (f"(n INT, m INT) {CSV}", "", "NULL, NULL", b',""\n'),
    (f"(s STRING) {CSV} WITH SERDEPROPERTIES ('quoteChar'='|', 'escapeChar'='!')", "", "'|!'",
     b"|!|!!|\n"),
    (f"(s STRING, m MAP<INT,DATE>) {SERDE.format('JsonSerDe')}", "",
     r"'a\n', map(1, DATE '2024-01-02')", b'{"s":"a\\n","m":{"1":"2024-01-02"}}\n'),
])
def test_text_is_as_its_serde_writes_it(client, declare, definition, properties, values, text):
    table = declare(definition, properties=properties)
    client.script("CREATE TABLE model AS SELECT * FROM t")
    for name in ["t", "model"]:
        client.run(f"INSERT INTO {name} VALUES ({values})")
    assert text_in(table) == text
    assert client.run("SELECT * FROM t") == client.run("SELECT * FROM model")


@pytest.mark.parametrize("definition, properties, value, message", [
    (f"(v STRING) {COMMAS}", "", "'a,b'", "'a,b' in the column v: a separator.*ESCAPED BY"),
    ("(v STRING)", "", r"'a\rb'", "its line break would end the row"),
    ("(v STRING)", "", r"'\\N'", "its text is that of NULL"),
    ("(v STRING, n INT)", "", "'Obj', 1", "would seem not to be text"),
    ("(v STRING)", "", r"'\uFEFFa'", "a byte-order mark"),
    ("(v ARRAY<STRING>)", "", "array('')", "one empty element"),
    ("(v ARRAY<INT>)", "", "array(CAST(NULL AS INT))", "its text is that of NULL"),
    (f"(v ARRAY<INT>) {COMMAS} COLLECTION ITEMS TERMINATED BY ','", "", "array(1, 2)",
     "the same separator"),
    ("(v DATE) ROW FORMAT DELIMITED FIELDS TERMINATED BY '-' ESCAPED BY '!'", "", "'2024-01-02'",
     "a separator in it"),
    ("(v STRING)", "'serialization.encoding'='ISO-8859-1'", "'€'", "which ISO-8859-1 lacks"),
    ("(v STRING)", "'serialization.encoding'='UTF-16'", "'a'", "cannot be written in UTF-16"),
    ("(v STRING)", "'textinputformat.record.delimiter'='aa'", "'a'", "ends the table's rows"),
    ("(v STRING)", "", "repeat('a', 2100000)", "up to 2 MB"),
    (f"(v STRING) {CSV}", "", "NULL", "OpenCSV would read it as ''"),
    (f"(v STRING) {CSV}", "", r"'a\nb'", "Hive would end the row"),
    ("(v DOUBLE) STORED AS JSONFILE", "", "CAST('NaN' AS DOUBLE)", "JSON has no such number"),
    ("(v TIMESTAMP) STORED AS PARQUET", "", "'1500-01-01 00:00:00'", "before 1582-10-15"),
    ("(v INT) STORED AS PARQUET", "'parquet.compression'='LZO'", "1", "is LZO, but only snappy"),
    ("(v INT) STORED AS AVRO", "", "1", "Writing AVRO files is not supported"),
    ("(v INT)", "", "'many'", "many"),
])
def test_a_value_that_would_change_is_refused(client, declare, definition, properties, value,
                                              message):
    table = declare(definition, properties=properties)
    put(table / "old", "")
    with fails(message):
        client.run(f"INSERT OVERWRITE TABLE t SELECT {value}")
    assert files_in(table) == {"old": b""}


@pytest.mark.parametrize("format", [ORC])
def test_orc_refuses_the_times_that_it_would_move(client, declare, format):
    declare(f"(d DATE, t TIMESTAMP) {format}")
    with fails("'0001-01-01' in the column d: before 1582"):
        client.run("INSERT INTO t VALUES ('0001-01-01', NULL)")
    with fails("the last second of 1969"):
        client.run("INSERT INTO t VALUES (NULL, '1969-12-31 23:59:59.5')")


def test_a_build_without_the_module_refuses_orc(start_server, tmp_path):
    (tmp_path / "bin").mkdir()
    for program in [BUILD / "penstockd", BUILD / "penstock-executor", *BUILD.glob("libduckdb*")]:
        shutil.copy(program, tmp_path / "bin")
    client = start_server(program=tmp_path / "bin/penstockd", data_dirs=tmp_path / "bin").connect()
    with fails("Cannot write ORC: this build of Penstock has no ORC module"):
        client.run(f"INSERT OVERWRITE DIRECTORY '{tmp_path}/bin/out' STORED AS ORC SELECT 1")


def test_an_overwrite_replaces_what_hive_would(client, declare):
    table = declare("(n INT)")
    for name in ["000000_0", ".000000_0.crc", "sub/f", "_SUCCESS", "caf\udce9"]:
        put(table / name, "1\n")
    client.run("INSERT INTO t VALUES (2)")
    client.run("INSERT OVERWRITE TABLE t SELECT 3")
    assert sorted(files_in(table).values()) == [b"1\n", b"3\n"]
    assert (table / "_SUCCESS").exists()
    client.run("INSERT INTO t SELECT n + 1 FROM t")
    client.run("INSERT OVERWRITE TABLE t SELECT n * 2 FROM t")
    assert client.run("SELECT n FROM t") == [(6,), (8,)]
    client.run("INSERT OVERWRITE TABLE t SELECT n FROM t WHERE false")
    assert list(files_in(table)) == ["_SUCCESS"]


def test_partitions_are_found_made_and_replaced(client, declare, folder):
    table = declare("(n INT) PARTITIONED BY (month INT, kind STRING)")
    put(table / "month=01/kind=a/f", "1\n")
    put(table / "month=2/kind=gone/f", "2\n")
    client.script(f"""ALTER TABLE t ADD PARTITION (month=3, kind='far') LOCATION '{folder}/far';
                      ALTER TABLE t DROP PARTITION (month=2, kind='gone')""")
    operation = client.start("""INSERT OVERWRITE TABLE t PARTITION (month, kind) VALUES
        (10, 1, 'a'), (20, 2, 'gone'), (30, 3, 'far'), (40, 4, 'a/b=c'), (11, 1, 'a'),
        (50, NULL, ''), (51, NULL, NULL)""", wait=True)
    assert "Modified 7 row(s)" in "".join(operation.log())
    assert history(client, operation)["io_written_bytes"] >= 21
    assert (text_in(table / "month=01"), text_in(folder / "far")) == (b"10\n11\n", b"30\n")
    assert text_in(table / "month=4/kind=a%2Fb%3Dc") == b"40\n"
    client.script("""INSERT INTO t PARTITION (month = 4, kind) SELECT 41, 'a/b=c';
                     INSERT OVERWRITE t PARTITION (month = 1, kind = 'a') SELECT 1 WHERE false;
                     INSERT INTO t PARTITION (month = 9, kind = 'empty') SELECT 1 WHERE false""")
    assert client.run("SELECT * FROM t ORDER BY n") == [
        (20, 2, "gone"), (30, 3, "far"), (40, 4, "a/b=c"), (41, 4, "a/b=c"), (50, None, None),
        (51, None, None)]
    assert ("month=9/kind=empty",) in client.run("SHOW PARTITIONS t")


@pytest.mark.parametrize("setting", ["hive.exec.max.dynamic.partitions=1",
                                     "hive.exec.max.created.files=1",
                                     "hive.exec.dynamic.partition.mode=strict"])
def test_a_sessions_limits_hold(client, declare, setting):
    table = declare("(n INT) PARTITIONED BY (k INT)")
    client.run(f"SET {setting}")
    with fails(setting):
        client.run("INSERT INTO t VALUES (1, 1), (2, 2)")
    assert not files_in(table)


def test_a_literal_names_its_partition_in_the_keys_type(client, declare):
    table = declare("(n INT) PARTITIONED BY (s STRING, i INT, d DATE)")
    for n, values in enumerate(["s = 20240102, i = '01', d = '2024-01-02'",
                                "s = '20240102', i = 1, d = DATE '2024-01-02'"]):
        client.run(f"INSERT OVERWRITE TABLE t PARTITION ({values}) SELECT {n}")
    assert text_in(table) == text_in(table / "s=20240102/i=1/d=2024-01-02") == b"1\n"


def test_create_table_as_select(client, folder):
    create = f"CREATE EXTERNAL TABLE {{}} {COMMAS} LOCATION '{folder}/t' AS SELECT {{}}"
    with fails("a separator in it"):
        client.run(create.format("t", "'a,b' AS s"))
    assert not folder.exists() and not client.run("SHOW TABLES")
    client.run(create.format("t PARTITIONED BY (k)", "'x' AS k, 1 AS n, 2.50 AS d"))
    assert text_in(folder / "t/k=x") == b"1,2.5\n"
    assert client.run("SELECT * FROM t") == [(1, "2.5", "x")]
    with fails("needs an empty LOCATION"):
        client.run(create.format("u", "1 AS n"))
    client.run(create.format("IF NOT EXISTS t", "1 AS n"))


def test_a_missing_location_is_made(client, folder):
    log = log_of(client, f"CREATE EXTERNAL TABLE t (n INT) LOCATION '{folder}/a/b'")
    assert "has been created" in "".join(log) and (folder / "a/b").is_dir()


def test_load_data(client, declare, folder):
    declare(f"(n INT, s STRING) PARTITIONED BY (k INT) {COMMAS}")
    put(folder / "in/a.csv", "1,a\n2,b\n")
    client.run(f"LOAD DATA LOCAL INPATH '{folder}/in' INTO TABLE t PARTITION (k = 1)")
    for _ in range(2):
        put(folder / "in/a.csv", "3,c\n")
        client.run(f"LOAD DATA INPATH '{folder}/in' OVERWRITE INTO TABLE t PARTITION (k = 2)")
    assert client.run("SELECT * FROM t") == [(1, "a", 1), (2, "b", 1), (3, "c", 2)]
    assert not (folder / "in/a.csv").exists()


def test_truncate_needs_consent(client, declare):
    table = declare("(n INT) PARTITIONED BY (k INT)")
    client.run("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)")
    with fails("Cannot truncate the external table.*FORCE"):
        client.run("TRUNCATE TABLE t")
    with fails("Partition not found"):
        client.run("TRUNCATE TABLE t PARTITION (k = 9) FORCE")
    client.run("TRUNCATE TABLE t PARTITION (k = 2) FORCE")
    assert client.run("SELECT n FROM t") == [(1,), (3,)]
    client.script("ALTER TABLE t SET TBLPROPERTIES ('external.table.purge'='true'); TRUNCATE t")
    assert files_in(table) == {"k=1": None, "k=2": None, "k=3": None}


def test_a_directory_is_replaced_whole(client, folder):
    out = folder / "a/out"
    client.run(f"INSERT OVERWRITE DIRECTORY '{out}' SELECT 1, NULL, array('a', 'b')")
    assert files_in(out) == {"000000_0": b"1\x01\\N\x01a\x02b\n"}
    for name in [".000000_0.crc", "sub/f"]:
        put(out / name, "old")
    client.run(f"""FROM (VALUES (1), (3), (2)) v(n) INSERT OVERWRITE LOCAL DIRECTORY 'file:{out}'
                   ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\t' NULL DEFINED AS 'nil'
                   STORED AS TEXTFILE SELECT n, NULL ORDER BY n DESC""")
    assert files_in(out) == {"000000_0": b"3\tnil\n2\tnil\n1\tnil\n"}
    client.run(f"INSERT OVERWRITE DIRECTORY '{out}' {CSV} WITH SERDEPROPERTIES "
               r"('separatorChar'=';') SELECT 'a\\b', CAST(NULL AS STRING)")
    assert files_in(out) == {"000000_0": b'"a\\b";\n'}
    client.run(f"INSERT OVERWRITE DIRECTORY '{out}' SELECT 1 WHERE false")
    assert files_in(out) == {"000000_0": b""}
    client.script(f"""INSERT OVERWRITE DIRECTORY '{out}' STORED AS PARQUET SELECT 1 AS n, 2 AS n;
        CREATE EXTERNAL TABLE t LIKE PARQUET '{out}' STORED AS PARQUET LOCATION '{out}'""")
    assert client.run("SELECT n, `_col1` FROM t") == [(1, 2)]


@pytest.mark.parametrize("codec, suffix, unpack", [
    ("Default", ".deflate", zlib.decompress), ("Gzip", ".gz", gzip.decompress),
    ("Snappy", "", bytes)])
def test_text_is_compressed_as_the_session_asks(client, declare, folder, codec, suffix, unpack):
    declare("(s STRING)")
    client.script(f"""SET hive.exec.compress.output=true;
        SET mapred.output.compression.codec=org.apache.hadoop.io.compress.{codec}Codec;
        INSERT INTO t SELECT md5(CAST(pos AS STRING))
            FROM (SELECT posexplode(split(space(9999), ' '))) numbers""")
    log = log_of(client, f"INSERT OVERWRITE DIRECTORY '{folder}/out' SELECT * FROM t")
    assert len(set(unpack((folder / f"out/000000_0{suffix}").read_bytes()).split())) == 10000
    assert ("not compressed" in "".join(log)) == (not suffix)


def test_a_directory_never_clears_a_table(client, declare, folder, lake, tmp_path):
    put(declare("(n INT) PARTITIONED BY (k INT)", "t") / "k=1/f", "1\n")
    put(folder / "linked/f", "2\n")
    put(folder / "foreign/a/metadata/v1.metadata.json", "{}")
    (folder / "t/k=1/link").symlink_to(folder / "linked/f")
    (folder / "alias").symlink_to(folder / "t")
    (folder / "outward").symlink_to(tmp_path)
    client.script(f"""ALTER TABLE t ADD PARTITION (k = 2) LOCATION '{folder}/later/k2';
                      CREATE EXTERNAL TABLE i (n INT) STORED BY ICEBERG LOCATION '{folder}/i'""")
    before = files_in(lake)
    for path, message in [
            *[(folder / name, f"{folder.name}.t has its files") for name in [
                "t", "t/k=1", "t/new/er", "alias", "alias/new", "later", "linked", ""]],
            (folder / "i/data", "has its files"), (folder / "foreign", "an Iceberg table"),
            (folder / "foreign/a/data", "an Iceberg table"), (folder / "linked/f", "not a folder"),
            (lake, "one of the server's data_dirs"),
            (folder / "..", "one of the server's data_dirs"),
            (lake / "kept", "the warehouse"), (lake / "kept/warehouse/new", "the warehouse"),
            (folder / "outward/new", "not under"), (tmp_path, "not under"),
            (folder / "new/../t", "not under"), ("out", "must be an absolute path")]:
        with fails(message):
            client.run(f"INSERT OVERWRITE DIRECTORY '{path}' SELECT 1")
    assert files_in(lake) == before


def test_an_overwrite_spares_the_tables_in_its_folder(client, declare, folder):
    put(declare("(n INT)") / "inner/f", "1\n")
    client.script(f"""CREATE EXTERNAL TABLE twin (n INT) LOCATION '{folder}/t/inner';
                      CREATE EXTERNAL TABLE twin2 (n INT) LOCATION '{folder}/t/inner'""")
    with fails("another table has its files"):
        client.run("INSERT OVERWRITE TABLE t SELECT 2")
    client.run("INSERT OVERWRITE TABLE twin SELECT 3")
    assert client.run("SELECT n FROM t") == client.run("SELECT n FROM twin2") == [(3,)]
    put(folder / "t/inner/_delta_log/0.json", "")
    with fails("Delta Lake"):
        client.run("INSERT INTO twin SELECT 4")


@pytest.mark.parametrize("clause, message", [
    ("INTO DIRECTORY '/x'", "takes only INSERT OVERWRITE"),
    ("OVERWRITE LOCAL DIRECTORY 's3://b/x'", "on the server's machine"),
    ("OVERWRITE DIRECTORY '/x' STORED AS RCFILE", "with RCFILE is not supported"),
    ("OVERWRITE DIRECTORY '/x' ROW FORMAT SERDE 'my.Own'", "with my.Own is not supported"),
    ("OVERWRITE DIRECTORY '/x' ROW FORMAT DELIMITED FIELDS BY ','", "expected TERMINATED"),
])
def test_other_directories_are_refused_by_name(client, clause, message):
    with fails(message):
        client.run(f"INSERT {clause} SELECT 1")


def test_rights(start_server, tmp_path):
    (tmp_path / "lake").mkdir()
    server = start_server(data_dirs=tmp_path / "lake", authorization="on", admins="admin")
    admin, user = server.connect(), server.connect("ann")
    admin.script(f"""CREATE EXTERNAL TABLE t (n INT) LOCATION '{tmp_path}/lake/t';
                     GRANT INSERT ON t TO USER ann""")
    user.run("INSERT INTO t VALUES (1)")
    for sql in ["INSERT OVERWRITE TABLE t VALUES (2)", "TRUNCATE t FORCE",
                f"INSERT OVERWRITE DIRECTORY '{tmp_path}/lake/out' SELECT 1",
                f"CREATE EXTERNAL TABLE u LOCATION '{tmp_path}/lake/u' AS SELECT 1 AS n"]:
        with fails("Permission denied"):
            user.run(sql)
    assert text_in(tmp_path / "lake") == b"1\n"


def test_pyarrow_reads_each_type_and_codec(client, declare, peers):
    client.script(f"CREATE TABLE model ({COLUMNS}); INSERT INTO model {EVERY_TYPE}")
    files = []
    for format, setting, codecs in [
            ("PARQUET", "parquet.compression", ["SNAPPY", "gzip", "zstd", "uncompressed"]),
            ("ORC", "orc.compress", ["ZLIB", "snappy", "zstd", "lz4", "none"])]:
        for codec in codecs:
            table = declare(f"({COLUMNS}) STORED AS {format}", format + codec,
                            f"'{setting}'='{codec}'")
            client.run(f"INSERT INTO {table.name} SELECT * FROM model ORDER BY id")
            files += table.iterdir()
    found = json.loads(subprocess.check_output(
        [peers / "python", SOURCE / "tests/clients/read_files.py", *files]))
    for file, table in zip(files, found, strict=True):
        assert table["types"][1:4] == ["bool", "int8", "int16"], file
        assert table["rows"][0] == [
            1, True, -128, 32767, -2 ** 31, 2 ** 63 - 1, pytest.approx(0.1), -1e300, "-99.99",
            "-0.01", "9" * 18, "-" + "9" * 28 + ".5000000000", "a long text, café", "ab ",
            "é   " if file.suffix == ".orc" else "é", "6162", "1969-12-31",
            "1969-12-31 23:59:58.123456", ["a", None], [[1, ["2024-02-29"]]],
            {"a": 1, "b": {"c": "x", "d": "1.5"}}], file
        assert table["rows"][2] == [3] + [None] * 20, file


def test_a_new_partition_spares_the_folder_of_a_renamed_one(client, declare):
    folder = declare("(n INT) PARTITIONED BY (k INT)")
    client.script("INSERT INTO t VALUES (1, 1); "
                  "ALTER TABLE t PARTITION (k=1) RENAME TO PARTITION (k=5)")
    for verb in ["INTO", "OVERWRITE"]:
        with fails("its folder holds the partition k=5"):
            client.run(f"INSERT {verb} TABLE t VALUES (2, 1)")
        client.run("ALTER TABLE t ADD IF NOT EXISTS PARTITION (k=1)")
    client.script(f"ALTER TABLE t PARTITION (k=1) SET LOCATION '{folder}/again'; "
                  "INSERT OVERWRITE TABLE t VALUES (2, 1)")
    assert client.run("SELECT * FROM t ORDER BY n") == [(1, 5), (2, 1)]
