"""Managed tables as Hive's users write them: formats, buckets, constraints and partitions."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from harness.client import Operation, ServerError
from harness.server import SOURCE
from workloads import fails, log_of

HIVE = "org.apache.hadoop.hive."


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


def test_like_keeps_the_types_of_an_opencsv_table(client, lake):
    client.script(f"""CREATE EXTERNAL TABLE c (n INT) ROW FORMAT SERDE '{HIVE}serde2.OpenCSVSerde'
                      LOCATION '{lake}/csv'; CREATE TABLE t LIKE c; INSERT INTO t VALUES (1)""")
    assert rows(client) == [(1,)]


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
    with fails("Changing the Avro schema"):
        client.run("ALTER TABLE a SET TBLPROPERTIES ('avro.schema.url'='/a')")


def test_settings_and_serdes_decide_as_in_hive(client):
    client.script(f"""
        CREATE TABLE csv PARTITIONED BY (k) ROW FORMAT SERDE '{HIVE}serde2.OpenCSVSerde'
            AS SELECT 10 AS n, 2 AS k;
        SET hive.default.fileformat=RCFile; SET hive.default.fileformat.managed=ORC;
        CREATE TABLE a (n INT); CREATE EXTERNAL TABLE b (n INT)""")
    assert client.run("SELECT * FROM csv") == [("10", 2)]
    assert "AS ORC" in definition(client, "a") and "AS RCFILE" in definition(client, "b")


def test_a_string_that_is_spelled_as_null_becomes_null(client):
    client.script("""
        CREATE TABLE t (n INT, s STRING, v VARCHAR(2)) PARTITIONED BY (k STRING)
            ROW FORMAT DELIMITED NULL DEFINED AS 'x';
        INSERT INTO t PARTITION (k='x') VALUES (1, 'x', 'a'), (2, 'b', 'x');
        UPDATE t SET s = 'x' WHERE n = 2""")
    assert rows(client) == [(1, None, "a", "x"), (2, None, None, "x")]
    client.run("CREATE TABLE u ROW FORMAT DELIMITED NULL DEFINED AS '' AS SELECT '' AS s")
    assert rows(client, "u") == [(None,)]


def test_the_manuals_example_runs(client):
    client.script((SOURCE / "docs/hive-tables.md").read_text().split("```")[1].removeprefix("sql"))
    assert client.run("SELECT * FROM orders") == [(1, "new", 30, "2024-01-02")]


def partitions(client, rest="t"):
    return [name for name, in client.run(f"SHOW PARTITIONS {rest}")]


def rows(client, table="t"):
    return sorted(client.run(f"SELECT * FROM {table}"), key=repr)


def refuses(client, cases):
    for sql, message in cases:
        with fails(message):
            client.run(sql)


def test_constraints_are_kept_shown_and_enforced(client):
    client.script("""
        CREATE TABLE p (id INT PRIMARY KEY DISABLE RELY, code STRING, UNIQUE (code) DISABLE);
        CREATE TABLE t (n INT CONSTRAINT given NOT NULL ENABLE COMMENT 'c',
                        s STRING DEFAULT 'none' CHECK (length(s) > n) ENFORCED,
                        d DATE DEFAULT DATE'2024-01-02', m TINYINT DEFAULT -1Y NOT NULL DISABLE,
                        CONSTRAINT fk FOREIGN KEY (n) REFERENCES p (id) DISABLE NOVALIDATE);
        ALTER TABLE t ADD CONSTRAINT small CHECK (n < 3)""")
    recreate(client, "t")
    described = client.run("DESCRIBE FORMATTED t")
    for row in [("Parent Column Name:d.p.id", "Column Name:n", "Key Sequence:1"),
                ("Column Name:s", "Default Value:'none'", None),
                ("Constraint Name:", "given", None)]:
        assert row in described
    client.run("INSERT INTO t (n) VALUES (1)")
    assert rows(client) == [(1, "none", "2024-01-02", -1)]
    refuses(client, [("INSERT INTO t (n) VALUES (3)", "small"),
                     ("INSERT INTO t (s) VALUES ('x')", "NULL"),
                     ("ALTER TABLE t CHANGE n k INT", "needs the column n")])
    client.script("ALTER TABLE t DROP CONSTRAINT small; ALTER TABLE t DROP COLUMN s; "
                  "ALTER TABLE t CHANGE n k INT; ALTER TABLE t CHANGE m m TINYINT DEFAULT 5; "
                  "INSERT INTO t (k) VALUES (3)")
    assert rows(client) == [(1, "2024-01-02", -1), (3, "2024-01-02", 5)]
    assert "FOREIGN KEY (`k`)" in definition(client, "t")
    with fails("NULL"):
        client.run("INSERT INTO t (m) VALUES (1)")


def test_a_constraint_that_cannot_hold_is_refused(client, lake):
    refuses(client, [(f"CREATE TABLE t ({columns})", message) for columns, message in [
        ("a INT DEFAULT 'x'", "where int is needed"), ("a INT, b INT DEFAULT a", r"\ba\b"),
        ("a INT CHECK (a + 1)", "where boolean is needed"), ("a INT CHECK (b > 0)", r"\bb\b"),
        ("a INT CHECK (max(a) > 0)", "(?i)aggregate|max"), ("a INT CHECK (a > (", "never closed"),
        ("a INT CHECK (a IN (SELECT 1))", "subqueries"), ("a INT DISABLE", "must follow"),
        ("a INT PRIMARY KEY ENABLE", "enforced keys"), ("a INT NOT NULL VALIDATE", "VALIDATE"),
        ("a INT PRIMARY KEY, PRIMARY KEY (a)", "already has a primary key"),
        ("a INT, UNIQUE (b)", "no column b"), ("a INT REFERENCES t (b)", "no column b"),
        ("a INT DEFAULT 1 DEFAULT 2", "already has a DEFAULT"),
        ("a INT CONSTRAINT c NOT NULL CONSTRAINT c UNIQUE", "already has a constraint c")]])
    with fails("over plain files"):
        client.run(f"CREATE EXTERNAL TABLE t (a INT NOT NULL) LOCATION '{lake}/none'")
    assert client.run("SHOW TABLES") == []


@pytest.fixture
def parted(client):
    client.script("""
        CREATE TABLE t (n INT) PARTITIONED BY (day STRING, k INT) STORED AS ORC;
        INSERT INTO t VALUES (1, 'a/b', 9), (2, 'a/b', 10), (3, 'c', 10), (4, 'c', NULL)""")
    return client


NULL_KEY = "day=c/k=__HIVE_DEFAULT_PARTITION__"


def test_a_text_key_that_is_null_equals_the_default_partitions_name(client):
    name = "'__HIVE_DEFAULT_PARTITION__'"
    client.script("""CREATE TABLE t (n INT, s STRING) PARTITIONED BY (k STRING);
                     INSERT INTO t VALUES (1, NULL, 'a'), (2, NULL, NULL), (3, NULL, 'b')""")
    for condition, expected in [(f"k = {name}", [2]), (f"{name} = t.k", [2]), (f"s = {name}", []),
                                (f"k IN ('a', {name})", [1, 2]), (f"k <> {name}", [1, 3]),
                                (f"k NOT IN ('a', {name})", [3])]:
        assert [n for n, in client.run(f"SELECT n FROM t WHERE {condition} ORDER BY n")] == expected
    assert client.run(f"SELECT 1 FROM t a LEFT JOIN t b ON a.n = -b.n WHERE b.k = {name}") == []
    client.run(f"INSERT OVERWRITE TABLE t PARTITION (k={name}) VALUES (5, 'x')")
    assert client.run(f"SELECT n, k FROM t WHERE k = {name}") == [(5, None)]
    client.run(f"DELETE FROM t WHERE k = {name}")
    assert client.run("SELECT sum(n) FROM t") == [(4,)]


def test_names_may_hold_slashes_and_be_written_with_spaces_around(client):
    client.script("""CREATE DATABASE `/x`; CREATE TABLE `/x`.` a/b` (` c/d ` INT);
                     INSERT INTO `/x`.` a/b` VALUES (1)""")
    assert client.run("SELECT ` c/d `, t.` c/d`, `c/d` FROM `/x`.` a/b` t") == [(1, 1, 1)]
    client.run("DROP DATABASE `/x` CASCADE")


def test_partitions_are_added_emptied_and_dropped(parted):
    client = parted
    client.run("ALTER TABLE t ADD IF NOT EXISTS PARTITION (day='c', k=10) "
               "PARTITION (k=01, day='e')")
    assert partitions(client) == [
        "day=a%2Fb/k=10", "day=a%2Fb/k=9", "day=c/k=10", NULL_KEY, "day=e/k=1"]
    assert facts(client, "t PARTITION (day='a/b', k=9)")["numRows"] == "1"
    assert ("# Partition Information", None, None) in client.run("DESCRIBE t")
    client.script("TRUNCATE TABLE t PARTITION (day='c'); ALTER TABLE t DROP PARTITION (k < 10); "
                  "ALTER TABLE t DROP PARTITION (day='z'); MSCK REPAIR TABLE t; "
                  "ANALYZE TABLE t PARTITION (day='c', k) COMPUTE STATISTICS")
    assert partitions(client, "t PARTITION (k=10)") == ["day=a%2Fb/k=10", "day=c/k=10"]
    assert rows(client) == [(2, "a/b", 10)]
    refuses(client, [(f"ALTER TABLE t {rest}", message) for rest, message in [
        ("ADD PARTITION (day='c', k=10)", "already exists"),
        ("ADD PARTITION (day='c')", "each partition key"),
        ("ADD PARTITION (day='c', k='x')", "not a value"),
        ("ADD PARTITION (day='c', k=2) LOCATION '/a'", "LOCATION is not supported"),
        ("DROP PARTITION (n=1)", "not partitioned by")]])
    client.script("TRUNCATE TABLE t; INSERT INTO t PARTITION (day='f', k=1) SELECT 1 WHERE false")
    assert partitions(client) == ["day=a%2Fb/k=10", "day=c/k=10", NULL_KEY, "day=f/k=1"]


def test_partitions_are_picked_and_ordered_by_their_types(parted):
    for rest, names in [
        ("WHERE k > 9 ORDER BY day DESC;", ["day=c/k=10", "day=a%2Fb/k=10"]),
        ("PARTITION (day='a/b') ORDER BY k LIMIT 1", ["day=a%2Fb/k=9"]),
        ("WHERE k = '__HIVE_DEFAULT_PARTITION__'", [NULL_KEY]),
        ("LIMIT 1", ["day=a%2Fb/k=10"]), ("PARTITION (day='z') WHERE k = 1", []),
    ]:
        assert partitions(parted, f"t {rest}") == names


def test_partitions_are_renamed_and_exchanged(parted):
    client = parted
    client.script("""
        ALTER TABLE t PARTITION (day='c', k=NULL) RENAME TO PARTITION (day='d', k=1);
        CREATE TABLE u LIKE t; ALTER TABLE t ADD PARTITION (day='a/b', k=0);
        ALTER TABLE u EXCHANGE PARTITION (day='a/b') WITH TABLE t""")
    assert (rows(client), partitions(client)) == (
        [(3, "c", 10), (4, "d", 1)], ["day=c/k=10", "day=d/k=1"])
    assert rows(client, "u") == [(1, "a/b", 9), (2, "a/b", 10)]
    assert len(partitions(client, "u")) == 3
    client.script("INSERT INTO u VALUES (0, 'c', 10); "
                  "CREATE TABLE v (s STRING) PARTITIONED BY (k INT)")
    refuses(client, [
        ("ALTER TABLE u EXCHANGE PARTITION (day='c') WITH TABLE t", "already exists"),
        ("ALTER TABLE u EXCHANGE PARTITION (day='z') WITH TABLE t", "not found"),
        ("ALTER TABLE v EXCHANGE PARTITION (k=1) WITH TABLE t", "same columns"),
        ("ALTER TABLE t PARTITION (day='c', k=10) RENAME TO PARTITION (day='d', k=1)", "exists")])
    assert len(rows(client)) == 2 and len(rows(client, "u")) == 3


def test_exchanges_beside_a_writer_leave_each_row_in_one_table(parted, shared):
    parted.run("CREATE TABLE u LIKE t")

    def attempt(sql):
        with suppress(ServerError):
            shared.connect(database="d").run(sql)

    for a, b in ["ut", "tu"] * 2:
        with ThreadPoolExecutor(4) as threads:
            list(threads.map(attempt, [
                "UPDATE t SET n = n", "UPDATE u SET n = n",
                f"ALTER TABLE {a} EXCHANGE PARTITION (day='a/b') WITH TABLE {b}",
                f"ALTER TABLE {b} EXCHANGE PARTITION (day='c') WITH TABLE {a}"]))
        assert sorted(row[0] for row in rows(parted) + rows(parted, "u")) == [1, 2, 3, 4]


def test_partitions_of_a_plain_iceberg_table_are_renamed_and_exchanged(client):
    client.script("""
        CREATE TABLE t (n INT) PARTITIONED BY (k STRING) STORED BY ICEBERG; CREATE TABLE u LIKE t;
        INSERT INTO t VALUES (1, 'a/b'), (2, 'a/b'), (3, NULL); DELETE FROM t WHERE n = 2;
        ALTER TABLE t PARTITION (k='a/b') RENAME TO PARTITION (k='c');
        ALTER TABLE u EXCHANGE PARTITION (k=NULL) WITH TABLE t; DESCRIBE t PARTITION (k='c')""")
    assert (rows(client), rows(client, "u")) == ([(1, "c")], [(3, None)])


def test_a_rewrite_that_would_lose_rows_is_refused(parted):
    with fails("does not pick the same rows"):
        parted.run("ALTER TABLE t PARTITION (day='c', k='1e1') RENAME TO PARTITION (day='c', k=1)")
    assert len(rows(parted)) == 4


def test_a_partition_must_fit_the_declared_type_of_its_key(client):
    client.script("CREATE TABLE t (n INT) PARTITIONED BY (k TINYINT); INSERT INTO t VALUES (1, 1)")
    refuses(client, [(f"ALTER TABLE t {change} PARTITION (k=300)", "of type tinyint")
                     for change in ["ADD", "PARTITION (k=1) RENAME TO"]])
    client.run("ALTER TABLE t DROP PARTITION (k<300)")
    assert rows(client) == []


def test_a_partition_of_plain_files_is_renamed_where_it_lies(client, lake):
    (lake / "renamed/k=1").mkdir(parents=True)
    (lake / "renamed/k=1/rows").write_text("7\n")
    client.script(f"CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (k INT) "
                  f"LOCATION '{lake}/renamed'; "
                  "ALTER TABLE t PARTITION (k=1) RENAME TO PARTITION (k=2)")
    assert rows(client) == [(7, 2)] and partitions(client, "t WHERE k > 0") == ["k=2"]


def test_compaction_leaves_one_file_and_the_same_rows(parted):
    client = parted
    client.script("INSERT INTO t VALUES (5, 'c', 10), (6, 'a/b', 9); DELETE FROM t WHERE n = 3; "
                  "ALTER TABLE t ADD CONSTRAINT later CHECK (n > 100)")
    before = rows(client)
    client.run("ALTER TABLE t PARTITION (day='c', k=10) CONCATENATE")
    assert len(client.run("SHOW FILES IN t PARTITION (day='c', k=10)")) == 1
    assert len(client.run("SHOW FILES IN t")) == 5
    client.run("ALTER TABLE t COMPACT 'major' AND WAIT")
    assert len(client.run("SHOW FILES IN t")) == 4 and rows(client) == before


def test_statements_with_nothing_to_do_change_nothing(parted):
    client = parted
    before = definition(client, "t"), rows(client)
    for rest in ["TOUCH", "UPDATE STATISTICS FOR COLUMN n SET ('numDVs'='1')", "SET UNCACHED",
                 "PARTITION (day='c', k=10) UPDATE STATISTICS SET ('numRows'='9')",
                 "PARTITION (day='c', k=10) SET FILEFORMAT RCFILE",
                 "ADD COLUMN IF NOT EXISTS n INT",
                 "PARTITION (day='c') CHANGE n n INT", "ARCHIVE PARTITION (day='c')"]:
        client.run(f"ALTER TABLE t {rest}")
    for sql in ["DROP TABLE t", "ALTER TABLE t DROP PARTITION (k=10)", "CREATE TABLE u (a INT)",
                "CREATE TABLE u AS SELECT * FROM t"]:
        assert "not run" in client.run(f"EXPLAIN {sql}")[-1][0]
    client.script("DROP TABLE u; DROP VIEW u")
    assert (definition(client, "t"), rows(client)) == before
    client.run("SET hive.exec.drop.ignorenonexistent=false")
    refuses(client, [("DROP TABLE u", "not found"),
                     ("ALTER TABLE t DROP PARTITION (k=10), PARTITION (k=77)", "not found"),
                     ("ALTER TABLE t TOUCH PARTITION (k=77)", "not found"),
                     ("ALTER TABLE t PARTITION (k=10) CHANGE n n STRING", "not its table's"),
                     ("EXPLAIN CREATE TABLE u AS SELECT nope FROM t", "nope")])
    assert rows(client) == before[1]


def test_the_declaration_is_altered(client):
    client.script("""
        CREATE TABLE t (a INT, b INT); ALTER TABLE t SET SERDEPROPERTIES ('field.delim'=',');
        ALTER TABLE t CLUSTERED BY (a) SORTED BY (b) INTO 2 BUCKETS; ALTER TABLE t INTO 8 BUCKETS;
        ALTER TABLE t NOT SORTED; ALTER TABLE t CHANGE a c INT; INSERT INTO t VALUES (1, 2)""")
    with fails("while d.t has rows"):
        client.run("ALTER TABLE t SET SERDEPROPERTIES ('field.delim'='|')")
    client.run("ALTER TABLE t SET FILEFORMAT ORC")
    assert "CLUSTERED BY (`c`) INTO 8 BUCKETS" in definition(client, "t")
    assert "STORED AS ORC" in definition(client, "t") and rows(client) == [(1, 2)]


def test_values_are_converted_to_a_new_type(client):
    client.script("CREATE TABLE t (n INT, s STRING) PARTITIONED BY (k INT) STORED AS ORC; "
                  "INSERT INTO t VALUES (300, '1.50', 1), (NULL, '2', 2); "
                  "ALTER TABLE t CHANGE n n STRING")
    assert rows(client) == [("300", "1.50", 1), (None, "2", 2)]
    client.run("ALTER TABLE t REPLACE COLUMNS (a VARCHAR(3), b DOUBLE, c INT)")
    assert rows(client) == [("300", 1.5, None, 1), (None, 2.0, None, 2)]
    first = client.run("DESCRIBE HISTORY t")[0][1]
    refuses(client, [("ALTER TABLE t CHANGE a a INT", "Cannot change a"),
                     (f"ALTER TABLE t EXECUTE rollback({first})", "converted")])
    client.run("SET hive.metastore.disallow.incompatible.col.type.changes=false")
    client.script("ALTER TABLE t CHANGE a a SMALLINT AFTER b; INSERT INTO t VALUES (0, 7, 8, 1)")
    assert rows(client) == [(0.0, 7, 8, 1), (1.5, 300, None, 1), (2.0, None, None, 2)]


def test_values_that_do_not_fit_are_counted_and_come_back_with_a_wider_type(client):
    client.script("""SET hive.metastore.disallow.incompatible.col.type.changes=false;
        CREATE TABLE t (n BIGINT, s STRING) STORED AS ORC;
        INSERT INTO t VALUES (-128, 'abcd'), (128, 'a'), (NULL, NULL)""")
    whole = rows(client)
    snapshot = client.run("DESCRIBE HISTORY t")[0][1]
    log = "".join(log_of(client, "ALTER TABLE t REPLACE COLUMNS (n TINYINT, v VARCHAR(2))"))
    assert "2 value(s) did not fit" in log and f"AS OF {snapshot} " in log
    assert rows(client) == [(-128, "ab"), (None, "a"), (None, None)]
    assert rows(client, f"t FOR SYSTEM_VERSION AS OF {snapshot}") == whole
    client.script("ALTER TABLE t ADD COLUMNS (z INT); ALTER TABLE t CHANGE n n INT")
    assert rows(client) == [(-128, "ab", None), (128, "a", None), (None, None, None)]
    client.script("ALTER TABLE t CHANGE v v VARCHAR(3); DELETE FROM t WHERE v = 'a'; "
                  "ALTER TABLE t CHANGE v v STRING")
    assert rows(client) == [(-128, "abc", None), (None, None, None)]


def test_a_change_of_type_loses_no_value_unless_the_session_allows_it(client):
    client.script("CREATE TABLE t (n INT, s STRING, d DECIMAL(4,2)) STORED AS ORC; "
                  "INSERT INTO t VALUES (1000, 'abcd', 1.25)")
    whole = rows(client)
    refuses(client, [(f"ALTER TABLE t CHANGE {change}", "1 would be cut, rounded or NULL")
                     for change in ("n n CHAR(3)", "s s VARCHAR(3)", "s s DOUBLE",
                                    "d d DECIMAL(4,1)")])
    assert rows(client) == whole


def test_information_schema_shows_enforced_constraints(client):
    client.run("CREATE TABLE ruled (a INT NOT NULL, b STRING DEFAULT 'x', "
               "c INT NOT NULL DISABLE, d INT CHECK (d > 0))")
    assert client.run("SELECT is_nullable, column_default FROM information_schema.columns "
                      "WHERE table_name = 'ruled' ORDER BY ordinal_position") == [
        ("NO", None), ("YES", "'x'"), ("YES", None), ("YES", None)]


def test_a_column_is_described(client):
    client.script("CREATE TABLE data (s STRING COMMENT 'c', n ARRAY<STRUCT<a:INT,b:DATE>>); "
                  "INSERT INTO data (s) VALUES ('abc'), (NULL); COMPUTE STATS data")
    assert client.run("DESCRIBE data s") == [("s", "string", "c")]
    assert client.run("DESC d.data n.`$elem$`") == [("a", "int", ""), ("b", "date", "")]
    shown = dict(client.run("DESCRIBE FORMATTED data s"))
    assert (shown["num_nulls"], shown["max_col_len"]) == ("1", "3")
    refuses(client, [("DESCRIBE data z", "no column z"), ("DESCRIBE data s.a", "no member a")])


def test_a_number_becomes_the_text_that_its_format_gives(client):
    for name, texts in [("ORC", ["1.5", "100", "0"]), ("TEXTFILE", ["1.50", "100.00", "0.00"])]:
        client.script(f"CREATE TABLE {name} (d DECIMAL(5,2)) STORED AS {name}; INSERT INTO {name} "
                      f"VALUES (1.5), (100), (0); ALTER TABLE {name} CHANGE d d STRING")
        assert client.run(f"SELECT * FROM {name}") == [(text,) for text in texts]
    client.script("CREATE TABLE f STORED AS ORC AS SELECT CAST(0.1 AS FLOAT) AS f; "
                  "ALTER TABLE f CHANGE f f STRING")
    assert rows(client, "f") == [("0.10000000149011612",)]


def test_jdbc_is_told_of_keys_and_required_columns(client):
    def ask(call, **names):
        places = {"schema": 3, "table": 4, "child": 7}
        fields = {places[key]: name for key, name in names.items()}
        return Operation(client, client.call(call, {1: client.session, **fields})[2]).rows()

    client.script("""
        CREATE TABLE p_1 (a INT NOT NULL, b INT DEFAULT 7, CONSTRAINT pk PRIMARY KEY (b, a));
        CREATE TABLE px1 (a INT PRIMARY KEY, CONSTRAINT fk FOREIGN KEY (a) REFERENCES p_1 (b))""")
    assert ask("GetPrimaryKeys", schema="d", table="P_1") == [
        (None, "d", "p_1", "b", 1, "pk"), (None, "d", "p_1", "a", 2, "pk")]
    assert ask("GetCrossReference", table="p_1") == ask("GetCrossReference", child="px1") == [
        (None, "d", "p_1", "b", None, "d", "px1", "a", 1, 3, 3, "fk", None, 7)]
    assert ask("GetCrossReference", table="px1") == []
    assert [(row[10], row[12], row[17]) for row in ask("GetColumns", table=r"p\_1")] == [
        (0, None, "NO"), (1, "7", "YES")]


def test_a_view_may_name_partition_columns(parted):
    parted.script("CREATE VIEW v (constraint) PARTITIONED ON (day) AS SELECT n, day FROM t; "
                  "ALTER VIEW v ADD PARTITION (day='c')")
    assert parted.run("SELECT `constraint`, day FROM v WHERE `constraint` = 3") == [(3, "c")]


def test_partitions_are_changed_by_the_rights_on_their_rows(start_server):
    server = start_server(admins="admin", authorization="on")
    admin, bob = server.connect(), server.connect("bob")
    admin.script("""CREATE TABLE t (n INT) PARTITIONED BY (k INT); CREATE TABLE u LIKE t;
        INSERT INTO t VALUES (1, 1); INSERT INTO u VALUES (2, 2);
        GRANT SELECT, INSERT ON t TO USER bob; GRANT SELECT ON u TO USER bob""")
    bob.run("ALTER TABLE t ADD PARTITION (k=5)")
    changes = ["DROP PARTITION (k=5)", "COMPACT 'major'", "EXCHANGE PARTITION (k=2) WITH TABLE u",
               "PARTITION (k=1) RENAME TO PARTITION (k=3)"]
    refuses(bob, [(f"ALTER TABLE t {change}", "no DELETE privilege") for change in changes])
    admin.script("GRANT DELETE ON t TO USER bob; GRANT DELETE ON u TO USER bob")
    for change in changes:
        bob.run(f"ALTER TABLE t {change}")
    assert rows(bob) == [(1, 3), (2, 2)]


def test_a_table_is_made_external_and_managed_again(client, lake):
    client.script(f"""CREATE EXTERNAL TABLE t (n INT) STORED AS ORC;
        CREATE EXTERNAL TABLE u (n INT) STORED BY ICEBERG LOCATION '{lake}/outside';
        ALTER TABLE t SET TBLPROPERTIES ('EXTERNAL'='FALSE')""")
    assert facts(client, "t")["Table Type:"] == "MANAGED_TABLE"
    with fails("Changing EXTERNAL"):
        client.run("ALTER TABLE u SET TBLPROPERTIES ('EXTERNAL'='FALSE')")


def test_a_database_records_its_location(client, lake):
    client.script(f"CREATE DATABASE e LOCATION '{lake}/a' MANAGEDLOCATION '/b'; "
                  f"ALTER DATABASE e SET LOCATION '{lake}/c'")
    assert client.run("DESCRIBE DATABASE e")[0][2] == f"{lake}/c"
    with fails("data_dirs"):
        client.run("ALTER DATABASE e SET LOCATION '/c'")
