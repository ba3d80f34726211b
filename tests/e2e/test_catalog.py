"""Databases, the definitions of tables and views, and the statements that show them."""

import re

import pytest

from harness.duckdb import write_parquet
from harness.server import SOURCE, until
from workloads import NO_SPOOL, activate, fails, history, log_of, pool, records

HIVE = "org.apache.hadoop.hive."
PURGED = "TBLPROPERTIES ('external.table.purge'='TRUE')"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data/t").mkdir(parents=True)
    (tmp_path / "data/t/rows").write_text("1,x\n2,y\n")
    return tmp_path / "data/t"


@pytest.fixture
def start(start_server, folder):
    """Starts a server that has the table t, and returns it and its admin."""
    def with_table(**settings):
        server = start_server(data_dirs=folder.parent, **settings)
        client = server.connect()
        client.run("CREATE EXTERNAL TABLE t (a INT COMMENT 'first', b STRING) "
                   f"ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{folder}'")
        return server, client
    return with_table


@pytest.fixture
def client(start):
    return start()[1]


def names(client, sql):
    return [row[0] for row in client.run(sql)]


def definition(client, table):
    return "\n".join(names(client, f"SHOW CREATE TABLE {table}"))


def refuses(client, cases):
    for sql, message in cases:
        with fails(message):
            client.run(sql)


def test_the_manual_example_runs(client, folder):
    (folder / "day=2024-01-02").mkdir()
    (folder / "day=2024-01-02/0").write_text("tea,1.50\njam,2\n")
    [example] = re.findall(r"```sql\n(.*?)```", (SOURCE / "docs/catalog.md").read_text(), re.S)
    client.script(example.replace("/srv/data/sales", str(folder)))
    assert client.run("SELECT * FROM daily") == [("2024-01-02", "3.50")]


def test_a_database_is_made_changed_and_dropped(client):
    client.script("""CREATE SCHEMA Shop COMMENT 'old' WITH DBPROPERTIES ('b'='1');
        CREATE DATABASE IF NOT EXISTS shop; ALTER DATABASE shop SET DBPROPERTIES ('a'='2');
        ALTER DATABASE shop SET OWNER USER ann; COMMENT ON DATABASE shop IS 'new';
        ALTER TABLE t RENAME TO shop.u""")
    assert client.run("DESCRIBE DATABASE EXTENDED shop") == [
        ("shop", "new", "", "", "ann", "USER", "{a=2, b=1}")]
    assert names(client, "SHOW DATABASES LIKE 's*|DEF%'") == ["default", "shop", "sys"]
    assert client.value("SELECT sum(a) FROM shop.u") == 3
    refuses(client, [
        ("CREATE DATABASE shop", "already exists"), ("CREATE DATABASE sys", "already exists"),
        ("CREATE DATABASE `a.b`", "Invalid name"), ("DROP DATABASE shop", "not empty"),
        ("DROP DATABASE default", "cannot be dropped"), ("DROP DATABASE none", "does not exist"),
        ("DROP DATABASE information_schema CASCADE", "read-only"),
        ("DESCRIBE DATABASE none", "does not exist"), ("SELECT * FROM t", "Table not found"),
        ("CREATE DATABASE d LOCATION 'gs://bucket/d'", "gs:// locations are not supported")])
    client.script("DROP DATABASE shop CASCADE; DROP DATABASE IF EXISTS shop; CREATE DATABASE shop")
    assert client.run("SHOW TABLES IN shop") == []


def test_show_create_makes_the_same_table_even_after_a_restart(start, folder):
    server, client = start()
    client.run("SET hivevar:x=substituted")
    odd = r"'it\'s \\ \044{x} é\n\001;'"
    for clauses in [
        f"(`a``b` STRUCT<`order`:INT,`c d`:MAP<CHAR(2),ARRAY<DECIMAL(5,1)>>> COMMENT {odd}) "
        f"STORED AS PARQUET COMMENT {odd} TBLPROPERTIES ('Key'={odd})",
        r"(a INT) PARTITIONED BY (`partition` DATE COMMENT 'k', z INT) ROW FORMAT DELIMITED FIELDS "
        r"TERMINATED BY '\t' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY '\002' MAP KEYS "
        r"TERMINATED BY ':' LINES TERMINATED BY '\n' NULL DEFINED AS ''",
        f"(a STRING) ROW FORMAT SERDE '{HIVE}serde2.OpenCSVSerde' "
        "WITH SERDEPROPERTIES ('separatorChar'='|') STORED AS TEXTFILE",
        "(a INT) CLUSTERED BY (a) SORTED BY (a DESC) INTO 4 BUCKETS STORED AS JSONFILE",
    ]:
        client.run(f"CREATE EXTERNAL TABLE u {clauses} LOCATION '{folder}'")
        text, columns = definition(client, "u"), client.run("DESCRIBE u")
        client.run("ALTER TABLE u RENAME TO was")
        client.run(text)
        assert (definition(client, "u"), client.run("DESCRIBE u")) == (text, columns)
        assert client.run("SHOW TBLPROPERTIES u") == client.run("SHOW TBLPROPERTIES was")
        client.script("DROP TABLE u; DROP TABLE was")
    text = definition(client, "t")
    assert server.stop() == 0
    server.start()
    assert definition(server.connect(), "t") == text


def test_plain_files_take_a_disabled_constraint(client, folder):
    client.run(f"""CREATE EXTERNAL TABLE u (a INT NOT NULL DISABLE RELY COMMENT 'x', b DECIMAL(4,1),
        PRIMARY KEY (a, b) DISABLE NOVALIDATE RELY, UNIQUE (b) DISABLE,
        CONSTRAINT c FOREIGN KEY (a) REFERENCES db.v (a) DISABLE NOVALIDATE) LOCATION '{folder}'""")
    assert client.run("DESCRIBE u") == [("a", "int", "x"), ("b", "decimal(4,1)", "")]
    client.run("DROP TABLE u")


def test_what_cannot_be_read_is_refused_by_name(client, folder):
    at = f"LOCATION '{folder}'"
    refuses(client, [(f"CREATE EXTERNAL TABLE u {clauses}", message) for clauses, message in [
        *[(f"(a INT) STORED AS {name} {at}", f"format {name} is not supported")
          for name in ["RCFILE", "SEQUENCEFILE"]],
        (f"(a INT) ROW FORMAT SERDE 'x.RegexSerDe' {at}", "SerDe x.RegexSerDe is not supported"),
        (f"(a INT) STORED AS INPUTFORMAT 'x.Orc' OUTPUTFORMAT 'y' {at}", "format x.Orc is not"),
        (f"(a INT) ROW FORMAT SERDE '{HIVE}serde2.JsonSerDe' STORED AS PARQUET {at}",
         "cannot read files stored as PARQUET"),
        ("(a INT) ROW FORMAT SERDE 'org.apache.iceberg.mr.hive.HiveIcebergSerDe' "
         f"STORED AS TEXTFILE {at}", "cannot read files stored as TEXTFILE"),
        (f"(a INT) STORED BY 'x' {at}", "storage handler x"),
        (f"(a INT NOT NULL) {at}", "constraints"),
        (f"(a INT, PRIMARY KEY (a) ENABLE) {at}", "enforced keys"),
        (f"(a INT) {at} TBLPROPERTIES ('transactional'='true')", "Transactional tables"),
        (f"(a INT) {at} {at}", "already has a LOCATION"), (at, "needs a list of columns"),
        (f"{at} AS SELECT 1", "AS SELECT"), (f"LIKE none {at}", "Table not found none"),
        (f"(a INT) PARTITIONED BY (k ARRAY<INT>) {at}", "key k cannot have the type array<int>"),
        (f"(a INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY '||' {at}", "one character"),
        (f"(a INT) {at} TBLPROPERTIES ('a'='{'x' * 2**18}')", "at most 262144 bytes"),
        (f"LIKE PARQUET '{folder}/rows' {at}", "a Parquet file"),
        (f"LIKE PARQUET '{folder.parent.parent}' {at}", "not under the server's data_dirs"),
    ]])
    assert names(client, "SHOW TABLES") == ["t"]


def test_a_table_can_be_like_another_or_like_a_file(client, folder):
    files = folder.parent / "p"
    write_parquet(files / "k=5/0", "SELECT 1.5::DECIMAL(4,1) Price, [1] l, 5 k")
    client.script(f"""CREATE EXTERNAL TABLE u LIKE t LOCATION '{folder}';
        CREATE EXTERNAL TABLE p LIKE PARQUET '{files}/k=5/0' PARTITIONED BY (k INT)
            STORED AS PARQUET LOCATION '{files}'""")
    assert client.run("SELECT * FROM u ORDER BY a") == [(1, "x"), (2, "y")]
    assert records(client, "SELECT * FROM p") == [{"price": "1.5", "l": "[1]", "k": 5}]


def test_alter_table_changes_what_queries_read(client, folder):
    (folder.parent / "other").write_text("0|1,2|3\n7|8,9|z\n")
    for change, columns, first in [
        ("ADD COLUMNS (c DATE, d INT)", "a b c d", (1, "x", None, None)),
        ("DROP COLUMN c", "a b d", (1, "x", None)),
        ("CHANGE COLUMN a e STRING", "e b d", ("1", "x", None)),
        ("CHANGE d d BIGINT FIRST", "d e b", (1, "x", None)),
        ("CHANGE e e STRING AFTER b", "d b e", (1, "x", None)),
        ("REPLACE COLUMNS (f STRING, g STRING)", "f g", ("1", "x")),
        ("SET TBLPROPERTIES ('skip.header.line.count'='1')", "f g", ("2", "y")),
        (f"SET LOCATION '{folder.parent}/other'", "f g", ("7|8", "9|z")),
        ("SET SERDEPROPERTIES ('field.delim'='|')", "f g", ("7", "8,9")),
        ("UNSET TBLPROPERTIES ('skip.header.line.count')", "f g", ("0", "1,2")),
    ]:
        client.run(f"ALTER TABLE t {change}")
        assert names(client, "SHOW COLUMNS IN t") == columns.split(), change
        assert client.run("SELECT * FROM t ORDER BY 1")[0] == first, change
    before = definition(client, "t")
    refuses(client, [(f"ALTER TABLE t {change}", message) for change, message in [
        ("ADD COLUMNS (F INT)", "Duplicate column name: f"), ("DROP COLUMN z", "no column z"),
        ("CHANGE f f INT AFTER f", "no column f"), ("RENAME TO t", "already exists"),
        ("RENAME TO sys.t", "read-only"), ("RENAME TO none.t", "does not exist"),
        ("UNSET TBLPROPERTIES ('z')", "z is not set"), ("SET FILEFORMAT RCFILE", "RCFILE is not"),
        ("SET TBLPROPERTIES ('EXTERNAL'='FALSE')", "not EXTERNAL"),
        ("SET TBLPROPERTIES ('skip.header.line.count'='x')", "must be a number")]])
    assert definition(client, "t") == before


def test_describe_has_hives_layout(client, folder):
    client.script(f"""CREATE EXTERNAL TABLE p (a INT) PARTITIONED BY (k INT) LOCATION '{folder}';
        COMMENT ON COLUMN p.k IS 'key'; ALTER TABLE t SET TBLPROPERTIES ('comment'='two rows');
        ANALYZE TABLE t COMPUTE STATISTICS""")
    assert client.run("DESCRIBE p") == [
        ("a", "int", ""), ("k", "int", "key"), ("", None, None),
        ("# Partition Information", None, None), ("# col_name", "data_type", "comment"),
        ("k", "int", "key")]
    assert {("a", "int", "first"), ("Owner:", "admin", None), ("Location:", str(folder), None),
            ("Table Type:", "EXTERNAL_TABLE", None), ("", "comment", "two rows"),
            ("", "numRows", "2"), ("", "totalSize", "8"), ("", "field.delim", ","),
            } <= set(client.run("DESCRIBE FORMATTED t"))
    assert client.run("SHOW TBLPROPERTIES t ('comment')") == [("comment", "two rows")]
    folder.rename(folder.with_name("gone"))
    assert "No such file" in log_of(client, "DESCRIBE FORMATTED t")[0]
    with fails("No such file"):
        client.run("REFRESH t")


def test_only_the_purge_property_deletes_files(client, folder):
    client.script(f"""DROP TABLE t PURGE; CREATE DATABASE d;
        CREATE EXTERNAL TABLE d.t (a INT) LOCATION '{folder}'; DROP DATABASE d CASCADE;
        CREATE EXTERNAL TABLE root (a INT) LOCATION '{folder.parent}' {PURGED}""")
    with fails("dropped, but files are left.*data_dirs"):
        client.run("DROP TABLE root")
    assert (folder / "rows").exists()
    for drop in ["DROP TABLE d.t", "DROP DATABASE d CASCADE"]:
        folder.mkdir(exist_ok=True)
        client.script(f"""CREATE DATABASE IF NOT EXISTS d;
            CREATE EXTERNAL TABLE d.t (a INT) LOCATION '{folder}' {PURGED}; {drop}""")
        assert not folder.exists()


def test_a_view_is_made_replaced_and_dropped(client):
    client.run("CREATE VIEW v (n COMMENT 'more', Nothing, list) COMMENT 'c' AS\n"
               "SELECT a + 1, NULL, array(b) FROM t; -- the end")
    assert client.run("DESCRIBE v") == [
        ("n", "int", "more"), ("nothing", "void", ""), ("list", "array<string>", "")]
    text = definition(client, "v")
    client.script("CREATE VIEW IF NOT EXISTS v AS SELECT 1; ALTER VIEW v RENAME TO was")
    client.run(text)
    client.script("CREATE DATABASE d; CREATE VIEW d.w AS SELECT max(n) m FROM v; USE d")
    assert client.value("SELECT m FROM w") == 3
    client.script("USE default; ALTER VIEW v AS SELECT 7 n")
    assert client.value("SELECT m FROM d.w") == 7
    client.run("CREATE OR REPLACE VIEW v AS SELECT 8 n")
    assert client.value("SELECT m FROM d.w") == 8
    assert names(client, "SHOW VIEWS") == ["v", "was"]
    refuses(client, [
        ("CREATE VIEW é_ AS SELECT 1", "syntax error"), ("CREATE VIEW v AS SELECT 1", "exists"),
        ("CREATE VIEW `é`\n  AS SELECT nope FROM t", "line 2, column 13"),
        ("CREATE VIEW `é` AS SELECT nope FROM t", "line 1, column 27"),
        ("CREATE VIEW x (a, b) AS SELECT 1", "names 2 columns, but its query gives 1"),
        ("CREATE VIEW x AS SELECT a, a FROM t", "Duplicate column name: a"),
        ("CREATE OR REPLACE VIEW t AS SELECT 1", "t is a table"), ("DROP VIEW t", "t is a table"),
        ("ALTER VIEW v AS SELECT m n FROM d.w", "would read itself"),
        ("ALTER VIEW x AS SELECT 1", "not found"), ("DROP TABLE v", "v is a view"),
        ("ALTER TABLE v ADD COLUMNS (z INT)", "v is a view"), ("COMPUTE STATS v", "v is a view")])
    client.script("DROP TABLE IF EXISTS v; DROP VIEW IF EXISTS t; DROP VIEW v")
    assert names(client, "SHOW TABLES") == ["t", "was"]
    with fails("not found"):
        client.run("SELECT * FROM d.w")


def test_a_star_in_a_view_follows_the_tables_names_and_not_its_own(client):
    client.script("ALTER TABLE t CHANGE a a STRING; CREATE VIEW v (b, a) AS SELECT * FROM t")
    assert client.run("SELECT b, a FROM v ORDER BY 1")[0] == ("1", "x")
    client.run("ALTER TABLE t REPLACE COLUMNS (b STRING, a STRING, c INT)")
    assert client.run("SELECT b, a FROM v ORDER BY 1")[0] == ("x", "1")
    client.run("ALTER TABLE t REPLACE COLUMNS (a STRING, z STRING)")
    with fails("no longer gives the column b"):
        client.run("SELECT * FROM v")


def test_every_keyword_survives_as_a_name_in_a_plans_script(client):
    words = re.findall(r'K_\w+ "(\w+)"', (SOURCE / "src/sql/grammar.y").read_text())
    client.run("CREATE RESOURCE PLAN p")
    for word in words:
        client.run(f"CREATE TRIGGER p.`{word}` WHEN QUEUE_TIME > 1 DO LOG")
    script = "\n".join(names(client, "SHOW CREATE RESOURCE PLAN p"))
    client.script(f"DROP RESOURCE PLAN p; {script}")
    assert client.value("SELECT count(*) FROM sys.wm_triggers") == len(words) > 100


def test_the_catalog_can_be_queried(client):
    client.script("""ALTER TABLE t ADD COLUMNS (c DECIMAL(5,2)); COMMENT ON TABLE t IS 'note';
        CREATE VIEW v AS SELECT a FROM t""")
    assert client.run("""
        SELECT d.name, t.tbl_type, c.column_name, c.type_name, c.integer_idx
        FROM sys.dbs d JOIN sys.tbls t ON d.db_id = t.db_id JOIN sys.sds s ON s.sd_id = t.sd_id
        JOIN sys.columns_v2 c ON c.cd_id = s.cd_id WHERE t.tbl_name = 't' AND c.integer_idx = 2
        """) == [("default", "EXTERNAL_TABLE", "c", "decimal(5,2)", 2)]
    assert client.run("SELECT param_key, param_value FROM sys.table_params") == [
        ("comment", "note")]
    assert client.run("""SELECT column_name, numeric_precision, numeric_scale
        FROM information_schema.columns JOIN t ON ordinal_position = a + 2""") == [("c", 5, 2)]
    assert client.run("SELECT table_name, view_definition FROM information_schema.views") == [
        ("v", "SELECT a FROM t")]


def test_a_grant_on_a_view_shows_nothing_behind_it(start):
    server, admin = start(admins="admin", authorization="on")
    admin.script("""CREATE DATABASE hr; CREATE VIEW was AS SELECT max(a) top FROM t;
        GRANT SELECT ON VIEW was TO USER ann; ALTER VIEW was RENAME TO v;
        CREATE VIEW was AS SELECT b FROM t; GRANT CREATE ON DATABASE default TO USER bob""")
    ann = server.connect("ann")
    assert ann.value("SELECT top FROM v") == 2
    assert names(ann, "SHOW VIEWS") == ["v"]
    for source in ["tables", "columns", "views", "tables, v"]:
        assert names(ann, f"SELECT table_name FROM information_schema.{source}") == ["v"]
    assert names(ann, "SELECT column_name FROM sys.columns_v2") == ["top"]
    assert "hr" not in names(ann, "SELECT name FROM sys.dbs")
    assert not any("Scan" in line for line in names(ann, "EXPLAIN SELECT * FROM v"))
    refuses(ann, [(sql, "Permission denied") for sql in [
        "SELECT * FROM was", "EXPLAIN SELECT * FROM t", "SHOW CREATE TABLE t", "SHOW FILES IN t",
        "SHOW PARTITIONS t", "SHOW TABLE STATS t", "SHOW COLUMN STATS t", "SHOW COLUMNS IN t",
        "SHOW TBLPROPERTIES t", "REFRESH t", "DESCRIBE DATABASE hr", "DROP VIEW v"]])
    admin.run("GRANT ALTER ON t TO USER bob")
    refuses(server.connect("bob"), [(sql, "only an administrator") for sql in [
        "CREATE VIEW x AS SELECT 1", "ALTER VIEW v AS SELECT 1", "CREATE DATABASE x",
        "DROP DATABASE hr", "COMMENT ON DATABASE hr IS NULL", f"ALTER TABLE t SET {PURGED}",
        "ALTER TABLE t ADD PARTITION (k=1)", "ALTER TABLE t DROP PARTITION (k=1)",
        "MSCK REPAIR TABLE t", "COMPUTE STATS t", "DROP STATS t"]])
    sql = "SELECT event, object FROM sys.audit_log WHERE event LIKE '%VIEW' ORDER BY event_time"
    until(lambda: len(admin.run(sql)) == 3)
    assert admin.run(sql)[1] == ("ALTER_VIEW", "default.was")


def test_explain_never_waits_but_statistics_take_a_slot(start):
    server, admin = start(**NO_SPOOL)
    activate(admin, "p", etl=pool(1, 1))
    etl = server.connect("etl")
    holder = etl.start("SELECT * FROM t")
    lines = names(etl, "EXPLAIN SELECT b FROM t WHERE a > 1")
    assert lines[:4] == ["Pool: etl", "Plan: p", "Column: b string", "Scan: default.t"]
    assert any(line.startswith("  Filter: ") for line in lines)
    assert names(admin, "EXPLAIN SELECT 1")[0] == "Pool: <unmanaged>"

    cancelled, timed, outdated = [etl.start("COMPUTE STATS t", timeout=t) for t in (0, 1, 0)]
    cancelled.cancel()
    with fails("timed out"):
        timed.wait()
    admin.run("ALTER TABLE t DROP COLUMN b")
    holder.close()
    with fails("was changed while the statement ran"):
        outdated.wait()
    assert history(admin, cancelled)["state"] == "CANCELLED"
    assert admin.run("SHOW TABLE STATS t")[0][0] == -1

    done = etl.start("COMPUTE STATS t", wait=True)
    row = history(admin, done)
    assert (row["pool_path"], row["statement"]) == ("etl", "COMPUTE STATS t")
    assert admin.run("SHOW TABLE STATS t")[0][0] == 2
    etl.start("SELECT * FROM t")
    etl.start("COMPUTE STATS t")
    assert server.stop() == 0


def test_functions_are_listed_and_described(client):
    assert names(client, "SHOW FUNCTIONS LIKE '?trim|_pad'") == ["lpad", "rpad"]
    assert "if(" in names(client, "DESCRIBE FUNCTION EXTENDED if")[0]
    with fails("Function nope does not exist"):
        client.run("DESCRIBE FUNCTION nope")
