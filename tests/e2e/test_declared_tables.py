"""A table that does not say STORED BY ICEBERG has Hive's types, and its partition keys last."""

import json
import subprocess
from pathlib import Path

import pytest

from harness.duckdb import write_parquet
from workloads import fails

NARROW = "t tinyint, s smallint, v varchar(4), c char(3), n struct<a:array<char(2)>,b:tinyint>"
WIDE = "t int, s int, v string, c string, n struct<a:array<string>,b:int>"
ROW = "-128, 300, 'héllo', 'x ', named_struct('a', array('pqr', 'z '), 'b', 1)"
KEPT = (-128, 300, "héll", "x  ", '{"a":["pq","z "],"b":1}')

APPEND = """
import sys, pyarrow
from pyiceberg.catalog.sql import SqlCatalog
catalog = SqlCatalog("own", uri="sqlite:///:memory:")
catalog.create_namespace("own")
table = catalog.register_table("own.t", sys.argv[1])
rows = table.scan().to_arrow()
assert rows.to_pylist() == [{"t": 1, "c": "a"}], rows
table.append(pyarrow.Table.from_pylist([{"t": 1000, "c": "too long "}], rows.schema))
"""


def columns(client, table):
    described = client.run(f"SHOW COLUMNS IN {table}")
    return ", ".join(f"{name} {kind}"
                     for name, kind, _ in client.run(f"DESCRIBE {table}")[:len(described)])


def metadata_file(client, table):
    return client.run(f"SHOW TBLPROPERTIES {table} ('metadata_location')")[0][1]


def recreate(client, table):
    text = "\n".join(line for line, in client.run(f"SHOW CREATE TABLE {table}"))
    client.run(f"DROP TABLE {table}")
    client.run(text)
    return text


def test_values_have_the_meaning_of_their_types(client):
    client.script(f"CREATE TABLE a ({NARROW}); INSERT INTO a VALUES ({ROW})")
    assert client.run("SELECT * FROM a") == [KEPT]
    assert client.run("SELECT t - 1Y, s * 200S, length(c), n.b + 127Y FROM a "
                      "WHERE c = 'x  ' AND v = 'héll' AND t < 1000 AND v <> 'héllo'") == [
        (127, -5536, 1, -128)]
    client.run("UPDATE a SET v = concat('<', v), c = 12345")
    client.run("MERGE INTO a USING (SELECT 1 t, 'abcdef' w) b ON a.t = b.t "
               "WHEN NOT MATCHED THEN INSERT (t, v, c) VALUES (b.t, w, w)")
    client.run("OPTIMIZE TABLE a")
    assert client.run("SELECT v, c FROM a ORDER BY t") == [("<hél", "123"), ("abcd", "abc")]
    for sql in ("INSERT INTO a (t) VALUES (128)", "UPDATE a SET s = s * 1000"):
        with fails("does not fit the column"):
            client.run(sql)


def test_types_pass_to_copies_and_clients(client):
    client.script(f"""CREATE TABLE a ({NARROW}); INSERT INTO a VALUES ({ROW});
        CREATE TABLE copied AS SELECT * FROM a; CREATE TEMPORARY TABLE alike LIKE a;
        CREATE MATERIALIZED VIEW kept AS SELECT * FROM a; ALTER MATERIALIZED VIEW kept REBUILD;
        CREATE TABLE ice STORED BY ICEBERG AS SELECT * FROM a""")
    for table in ("a", "copied", "alike", "kept"):
        assert columns(client, table) == NARROW
    assert client.run("SELECT * FROM kept") == client.run("SELECT * FROM copied") == [KEPT]
    operation = client.start("SELECT t, s, v, c FROM a FOR SYSTEM_VERSION AS OF 'main'", wait=True)
    assert [kind for _, kind in operation.columns()] == [
        "tinyint", "smallint", "varchar(4)", "char(3)"]
    assert operation.rows() == [KEPT[:4]]
    assert "ICEBERG" not in recreate(client, "a") and columns(client, "a") == NARROW
    assert "STORED BY ICEBERG" in recreate(client, "ice") and columns(client, "ice") == WIDE
    stored = json.loads(Path(metadata_file(client, "a").removeprefix("file://")).read_text())
    assert [field["type"] for field in stored["schemas"][0]["fields"][:4]] == [
        "int", "int", "string", "string"]


@pytest.mark.parametrize("clause", [
    "STORED BY ICEBERG", "STORED AS ICEBERG", "TBLPROPERTIES ('table_type'='iceberg')"])
def test_a_table_that_says_iceberg_has_its_types_and_order(client, clause):
    client.script(f"""CREATE TABLE a PARTITIONED BY (k) {clause} AS SELECT 1Y k, 2S v;
        ALTER TABLE a CHANGE k k SMALLINT AFTER v; ALTER TABLE a ADD COLUMNS (c CHAR(1))""")
    assert columns(client, "a") == "v int, k int, c string"


def test_partition_keys_of_these_types(client):
    client.script("""CREATE TABLE a (v INT) PARTITIONED BY (c CHAR(2), t TINYINT);
        INSERT INTO a VALUES (1, 'a ', 1), (2, 'a', 1), (3, 'abc', 2), (4, 'abd', 2);
        INSERT OVERWRITE TABLE a PARTITION (c = 'abz', t = 2) VALUES (5)""")
    assert client.run("SHOW PARTITIONS a") == [("c=a/t=1",), ("c=ab/t=2",)]
    assert client.run("SELECT * FROM a WHERE c = 'a ' OR t = 300 ORDER BY v") == [
        (1, "a ", 1), (2, "a ", 1)]
    assert client.run("SELECT v FROM a WHERE c = 'ab' AND t = 2") == [(5,)]
    for key, left in (("a ", 1), ("abz", 0)):
        client.run(f"TRUNCATE TABLE a PARTITION (c = '{key}')")
        assert client.value("SELECT count(*) FROM a") == left


def test_a_type_widens_and_an_integer_narrows_only_without_values(client):
    client.script("""CREATE TABLE a (t INT, v STRING, c CHAR(2));
        ALTER TABLE a CHANGE t t TINYINT; ALTER TABLE a CHANGE v v VARCHAR(2);
        INSERT INTO a VALUES (1, 'a bc', 'abc');
        CREATE MATERIALIZED VIEW kept AS SELECT v FROM a;
        ALTER TABLE a CHANGE t s SMALLINT; ALTER TABLE a CHANGE c c STRING;
        ALTER TABLE a CHANGE v v VARCHAR(3); COMMENT ON COLUMN a.v IS 'short';
        ALTER TABLE a ADD COLUMNS (m MAP<CHAR(1),SMALLINT>)""")
    assert columns(client, "a") == "s smallint, v varchar(3), c string, m map<char(1),smallint>"
    assert client.run("SELECT * FROM a") == [(1, "a ", "ab", None)]
    with fails("may not hold its values"):
        client.run("ALTER TABLE a CHANGE s s TINYINT")
    with fails("no longer gives the view's columns"):
        client.run("ALTER MATERIALIZED VIEW kept REBUILD")
    client.run("ALTER TABLE a REPLACE COLUMNS (s BIGINT, w CHAR(1), v VARCHAR(9))")
    assert columns(client, "a") == "s bigint, w char(1), v varchar(9)"


def test_load_cuts_text_and_checks_numbers(client, lake):
    for name, small in (("fits", 1), ("large", 200)):
        write_parquet(lake / name / "0.parquet", "SELECT -128 t, 300 s, 'héllo' v, 'x ' c, "
                      f"{{a: ['pqr', 'z '], b: {small}}} n")
    client.script(f"CREATE TABLE a ({NARROW}); LOAD DATA INPATH '{lake}/fits' INTO TABLE a")
    with fails("does not fit the column n"):
        client.run(f"LOAD DATA INPATH '{lake}/large' INTO TABLE a")
    assert client.run("SELECT * FROM a WHERE c = 'x'") == [KEPT]


def test_keys_stay_last(client):
    query = "AS SELECT 'y' k2, 1 k1, 'v' v"
    client.script(f"""CREATE TABLE a PARTITIONED BY (k1, k2) {query};
        CREATE MATERIALIZED VIEW kept PARTITIONED ON (k1, k2) {query};
        ALTER MATERIALIZED VIEW kept REBUILD; CREATE TABLE alike LIKE a""")
    assert client.run("SELECT * FROM a") == client.run("SELECT * FROM kept") == [("v", 1, "y")]
    assert "PARTITIONED BY (\n  `k1` int,\n  `k2` string)" in recreate(client, "alike")
    for table in ("a", "alike"):
        client.run(f"ALTER TABLE {table} ADD COLUMNS (p INT, q INT)")
        client.run(f"INSERT INTO {table} VALUES ('w', 7, 8, 2, 'z')")
        assert columns(client, table) == "v string, p int, q int, k1 int, k2 string"
        assert client.run(f"SHOW PARTITIONS {table}")[-1] == ("k1=2/k2=z",)
    client.run("ALTER TABLE a REPLACE COLUMNS (q INT, r CHAR(1))")
    assert columns(client, "a") == "q int, r char(1), k1 int, k2 string"
    assert client.run("SELECT * FROM a WHERE k2 = 'z'") == [(8, None, 2, "z")]


def test_after_another_engine_commits_the_types_are_icebergs(client, lake, peers):
    register = f"CREATE EXTERNAL TABLE a STORED BY ICEBERG LOCATION '{lake}/a'"
    client.script(f"""CREATE TABLE a (t TINYINT, c CHAR(2)) LOCATION '{lake}/a';
        INSERT INTO a VALUES (1, 'a '); ALTER TABLE a SET TBLPROPERTIES ('EXTERNAL'='TRUE')""")
    recreate(client, "a")
    assert client.run("SELECT * FROM a") == [(1, "a ")]
    newest = metadata_file(client, "a")
    client.run("DROP TABLE a")
    subprocess.run([peers / "python", "-c", APPEND, newest], check=True)
    client.run(register)
    assert client.run("SELECT * FROM a ORDER BY t") == [(1, "a"), (1000, "too long ")]
