"""LOAD DATA: each format as Hive reads it, paths and globs, partitions, and the files' fate."""

import bz2
import gzip
import itertools
from contextlib import suppress

import pytest

from harness.client import ServerError
from harness.duckdb import write_parquet
from harness.server import Server
from workloads import fails, log_of
from writers import python_writer

NUMBERS = itertools.count()
COMMAS = "ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
SERDE = "ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.{}'"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def server(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("load"), data_dirs=lake) as server:
        yield server


@pytest.fixture
def db(server):
    client = server.connect()
    name = f"d{next(NUMBERS)}"
    client.script(f"CREATE DATABASE {name}; USE {name}")
    return client


@pytest.fixture
def inbox(lake):
    return lake / f"inbox{next(NUMBERS)}"


def put(folder, **files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)


def rows(client, table="t"):
    return sorted(client.run(f"SELECT * FROM {table}"), key=repr)


def load(client, path, rest="INTO TABLE t"):
    client.run(f"LOAD DATA LOCAL INPATH '{path}' {rest}")


@pytest.mark.parametrize("layout, content", [
    ("", "1\1a\n2x\1\\N\n"),
    ("STORED AS textfile", gzip.compress(b"1\1a\1more\n\n")),
    (COMMAS, bz2.compress(b"1,a\n31/12\n")),
    (f"{COMMAS} NULL DEFINED AS '-' TBLPROPERTIES ('skip.header.line.count'='1')",
     "n,s\n1,a\n-,-"),
    (f"{SERDE.format('MultiDelimitSerDe')} WITH SERDEPROPERTIES ('field.delim'='|~|~|')",
     "1|~|~|a|~|~|more\nx\n"),
    ("STORED AS JSONFILE", '{"s": "a", "n": 1}\n{"n": "x"}\n'),
], ids=["default", "gzip", "bzip2", "header", "multidelimited", "json"])
def test_text_is_read_by_the_declared_format_and_bad_values_are_null(db, inbox, layout, content):
    put(inbox, f=content)
    db.run(f"CREATE TABLE t (n INT, s STRING) {layout}")
    load(db, inbox / "f")
    assert rows(db) == [(1, "a"), (None, None)]


def test_opencsv_gives_strings(db, inbox):
    put(inbox, f='"1","a,b"\nx\n\n,\n')
    db.run(f"CREATE TABLE t (n INT, s STRING) {SERDE.format('OpenCSVSerde')}")
    load(db, inbox / "f")
    assert rows(db) == [("1", "a,b"), ("x", None)]


def test_opencsv_spells_the_values_of_ctas(db):
    db.run(f"CREATE TABLE t {SERDE.format('OpenCSVSerde')} "
           "AS SELECT CAST(10 AS DECIMAL(5,2)) AS d, true AS b")
    db.run("INSERT INTO t SELECT CAST(10 AS DECIMAL(5,2)), true")
    assert rows(db) == [("10", "true"), ("10.00", "TRUE")]


def test_files_with_long_separators_are_read_and_not_written(db, inbox):
    put(inbox, f="1||a|b||x,y\n")
    create = (f"CREATE EXTERNAL TABLE t (n INT, s STRING, a ARRAY<STRING>) "
              f"{SERDE.format('MultiDelimitSerDe')} WITH SERDEPROPERTIES ({{}}) LOCATION '{inbox}'")
    for properties, message in [("'a'='b'", "1 to 15 bytes"),
                                (f"'field.delim'='{'|' * 16}'", "1 to 15 bytes"),
                                ("'field.delim'='||', 'escape.delim'='!'", "escape.delim")]:
        with fails(message):
            db.run(create.format(properties))
    db.run(create.format("'field.delim'='||', 'collection.delim'=','"))
    with fails("Writing MULTIDELIMITED files is not supported"):
        db.run("INSERT INTO t SELECT * FROM t")
    with fails("not supported"):
        db.run(f"INSERT OVERWRITE DIRECTORY '{inbox}-out' {SERDE.format('MultiDelimitSerDe')} "
               "WITH SERDEPROPERTIES ('field.delim'='||') SELECT 1")
    with fails("not supported"):
        db.run("ALTER TABLE t SET SERDE 'com.shop.Lines'")
    assert rows(db) == [(1, "a|b", '["x","y"]')]


def test_a_serde_of_the_users_own_is_recorded_and_not_run(db, inbox):
    put(inbox, f="2\n")
    db.script("""CREATE TABLE t (n INT) ROW FORMAT SERDE 'com.shop.Lines';
                 CREATE TABLE u LIKE t;
                 INSERT INTO t VALUES (1)""")
    assert "com.shop.Lines" in str(db.run("SHOW CREATE TABLE u"))
    with fails("it has the SerDe com.shop.Lines, which is not supported"):
        load(db, inbox / "f")
    with fails("the SerDe com.shop.Lines is not supported"):
        db.run(f"CREATE EXTERNAL TABLE e (n INT) ROW FORMAT SERDE 'com.shop.Lines' "
               f"LOCATION '{inbox}'")
    assert rows(db) == [(1,)]


def test_a_notice_names_the_columns_that_got_only_nulls(db, inbox):
    db.run(f"CREATE TABLE t (s STRING, n INT, d DATE) {COMMAS}")
    put(inbox, bad="a,one,today\n", good="a,1,2024-01-02\nb,,\n", empty="")
    said = {name: "\n".join(log_of(db, f"LOAD DATA LOCAL INPATH '{inbox / name}' INTO TABLE t"))
            for name in ["bad", "good", "empty"]}
    assert "Every loaded row has NULL in n, d." in said["bad"]
    assert "NULL in" not in said["good"] + said["empty"]


@pytest.mark.parametrize("content, cause, as_in_hive", [
    (b"a;2021-12-31\n", "separated by ';'", [("a;2021-12-31", None)]),
    (b"caf\xe9,2021-12-31\n", "not in the table's encoding", [("caf\ufffd", "2021-12-31")]),
])
def test_text_saved_in_another_way_is_refused_unless_the_table_allows_it(db, inbox, content, cause,
                                                                         as_in_hive):
    put(inbox, f=content)
    db.run(f"CREATE TABLE t (s STRING, d DATE) {COMMAS}")
    with fails(cause):
        db.run(f"LOAD DATA INPATH '{inbox}' INTO TABLE t")
    db.run("ALTER TABLE t SET TBLPROPERTIES ('penstock.text.strict'='false')")
    db.run(f"LOAD DATA INPATH '{inbox}' INTO TABLE t")
    assert rows(db) == as_in_hive


def test_a_table_may_ask_for_its_values_to_be_checked(db, inbox):
    put(inbox, f="31/12/2021\n")
    db.run("CREATE TABLE t (d DATE) TBLPROPERTIES ('penstock.text.strict'='true')")
    with fails("line 1: the column d has '31/12/2021'"):
        load(db, inbox)


def test_declared_parquet_goes_by_name(db, inbox):
    write_parquet(inbox / "f", "SELECT 'a' AS s, 1 AS n, 2 AS extra")
    db.run("CREATE TABLE t (n BIGINT, s STRING, lacking INT) STORED AS PARQUET")
    load(db, inbox)
    assert rows(db) == [(1, "a", None)]


@pytest.mark.parametrize("format, arguments, expected", [
    ("orc", {}, ("x", "y")), ("avro", "deflate", ("y", "x"))])
def test_orc_goes_by_position_and_avro_by_name(db, inbox, peers, format, arguments, expected):
    write_parquet(inbox / "f", "SELECT 'x' AS b, 'y' AS a")
    with python_writer(peers) as rewrite:
        rewrite(format, inbox / "f", arguments)
    db.run(f"CREATE TABLE t (a STRING, b STRING) STORED AS {format}")
    load(db, inbox)
    assert rows(db) == [expected]


def test_files_of_another_format_are_refused(db, inbox):
    write_parquet(inbox / "parquet", "SELECT 1 AS n")
    put(inbox, text="1\n")
    db.script("""CREATE TABLE t (n INT) STORED AS TEXTFILE;
                 CREATE TABLE p (n INT) STORED AS PARQUET;
                 CREATE TABLE s (n INT) STORED AS SEQUENCEFILE""")
    db.run(f"INSERT OVERWRITE DIRECTORY '{inbox}/ours' STORED AS PARQUET SELECT 1 AS n")
    for table, name, message in [("t", "parquet", "a Parquet file"), ("p", "text", "text"),
                                 ("t", "ours", "a Parquet file"),
                                 ("s", "text", "LOAD DATA cannot read the files of")]:
        with fails(message):
            load(db, inbox / name, f"INTO TABLE {table}")
    load(db, inbox / "text", "INTO TABLE s INPUTFORMAT 'org.apache.hadoop.mapred.TextInputFormat' "
                             "SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'")
    assert rows(db, "s") == [(1,)]


def test_paths_and_globs(db, inbox):
    put(inbox, a1="1", a2="2", b1="3", _hidden="4", empty="")
    put(inbox / "sub", a3="5")
    db.run("CREATE TABLE t (n INT)")
    for path, expected in [("", [1, 2, 3, 5]), ("a*", [1, 2]), ("?1", [1, 3]), ("[^a]1", [3]),
                           ("{a2,b*,none}", [2, 3]), ("*/a?", [5]), ("s*", [5]), ("empty", [])]:
        load(db, f"file://{inbox}/{path}", "OVERWRITE INTO TABLE t")
        assert [n for n, in rows(db)] == expected, path
    load(db, inbox / "a1")
    put(inbox / "bare", _SUCCESS="")
    for path, message in [(inbox / "z*", "no file to load"), (inbox / "z", "no file to load"),
                          (inbox / "bare", "no file to load"), ("a1", "absolute path"),
                          (inbox.parent.parent / "*", "not under the server's data_dirs"),
                          (f"{inbox}/" + "{a,b}" * 20, "more than 1000 alternatives")]:
        with fails(message):
            load(db, path, "OVERWRITE INTO TABLE t")
    assert rows(db) == [(1,)]


def test_keys_without_a_value_come_from_the_files(db, inbox):
    put(inbox, one="1", two="2,y\n3,z", three="4,b,y")
    db.run(f"CREATE TABLE t (n INT) PARTITIONED BY (p STRING, q STRING) {COMMAS}")
    db.run("SET hive.exec.dynamic.partition.mode=strict")
    load(db, inbox / "one", "INTO TABLE t PARTITION (q = 'x', p = 'a')")
    load(db, inbox / "two", "INTO TABLE t PARTITION (p = 'a', q)")
    load(db, inbox / "three")
    load(db, inbox / "one", "OVERWRITE INTO TABLE t PARTITION (p = 'a', q = 'z')")
    assert rows(db) == [(1, "a", "x"), (1, "a", "z"), (2, "a", "y"), (4, "b", "y")]


def test_small_files_keep_their_order(db, inbox):
    numbers = [n * 7919 % 30011 for n in range(30011)]
    put(inbox, a="\n".join(map(str, numbers[:20000])), b="\n".join(map(str, numbers[20000:])))
    db.run("CREATE TABLE t (n INT)")
    load(db, inbox)
    assert [n for n, in db.run("SELECT * FROM t")] == numbers


def test_without_local_no_file_is_loaded_twice_or_lost(db, inbox):
    db.run("CREATE TABLE t (n INT)")
    nightly = f"LOAD DATA INPATH '{inbox}' INTO TABLE t"
    for content in ["1", "oops", ""]:
        put(inbox, f=content)
        assert any("Moved 1 loaded" in line for line in db.start(nightly, wait=True).log())
    with fails("no file to load"):
        db.run(nightly)
    assert rows(db) == [(1,), (None,)]
    assert [path.name for path in inbox.iterdir()] == [".loaded"]
    assert sorted(path.read_text() for path in inbox.glob(".loaded/*/f")) == ["", "1", "oops"]


@pytest.mark.parametrize("table", ["TABLE t (n INT)", "EXTERNAL TABLE t (n INT) LOCATION '{}.t'"])
def test_loads_that_meet_take_a_file_once(db, server, inbox, table):
    db.run("CREATE " + table.format(inbox))
    put(inbox, f="1")
    table = db.value("SELECT current_database()") + ".t"
    running = [server.connect().start(f"LOAD DATA INPATH '{inbox}' INTO TABLE {table}")
               for _ in range(4)]
    for operation in running:
        with suppress(ServerError):
            operation.wait()
    assert rows(db) == [(1,)]


def test_files_stay_if_they_cannot_be_loaded_or_moved(db, inbox):
    put(inbox / "bad", f="x")
    put(inbox / "linked")
    (inbox / "linked/f").symlink_to(inbox / "bad/f")
    db.script(f"""CREATE TABLE t (n INT); CREATE TABLE p (n INT) STORED AS PARQUET;
                  CREATE EXTERNAL TABLE ice (n INT) STORED BY ICEBERG LOCATION '{inbox}/ice';
                  INSERT INTO ice VALUES (1)""")
    for path, table, message in [("bad", "p", "Parquet"), ("linked", "t", "a link"),
                                 ("ice/data", "t", "belongs to an Iceberg table")]:
        with fails(message):
            db.run(f"LOAD DATA INPATH '{inbox}/{path}' INTO TABLE {table}")
    assert (inbox / "bad/f").exists() and rows(db, "ice") == [(1,)] and rows(db) == []


def test_an_external_table_takes_loads_too(db, inbox):
    put(inbox / "landing", f="1,a\nx,b")
    put(inbox / "e")
    db.script(f"""CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (p STRING) {COMMAS}
                    LOCATION '{inbox}/e';
                  LOAD DATA LOCAL INPATH '{inbox}/landing' INTO TABLE t;
                  LOAD DATA INPATH '{inbox}/landing' OVERWRITE INTO TABLE t PARTITION (p = 'b')""")
    assert rows(db) == [(1, "a"), (1, "b"), (None, "b")] and not (inbox / "landing/f").exists()
    db.run(f"LOAD DATA INPATH '{inbox}/e/p=a' INTO TABLE t PARTITION (p = 'c')")
    assert rows(db) == [(1, "b"), (1, "c"), (None, "b")]
