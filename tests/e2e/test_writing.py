"""INSERT, UPDATE, DELETE, MERGE and LOAD DATA: their spellings, conversions, errors and rights."""

import itertools
import re

import pytest

from harness.duckdb import write_parquet
from harness.server import SOURCE, Server
from workloads import fails

DATABASES = itertools.count()
PEOPLE = [(1, "ann", 10), (2, "bob", 20), (3, "cy", None)]


@pytest.fixture(scope="module")
def shared(tmp_path_factory, data_dir):
    with Server(tmp_path_factory.mktemp("writing"), data_dirs=data_dir, admins="admin",
                authorization="on") as server:
        yield server
    assert server.process.returncode == 0, server.log()


@pytest.fixture
def db(shared):
    """An administrator in a new database."""
    client = shared.connect()
    name = f"d{next(DATABASES)}"
    client.script(f"CREATE DATABASE {name}; USE {name}")
    return client


@pytest.fixture
def people(db):
    db.script("""CREATE TABLE t (id INT, name STRING, n INT);
                 INSERT INTO t VALUES (1, 'ann', 10), (2, 'bob', 20), (3, 'cy', NULL)""")
    return db


def rows(client, table="t"):
    return sorted(client.run(f"SELECT * FROM {table}"), key=repr)


def test_spellings_of_insert(db):
    db.run("CREATE TABLE t (a INT, b STRING)")
    for sql, expected in [
        ("INSERT OVERWRITE t VALUES (1, 'a'), (2, NULL);", [(1, "a"), (2, None)]),
        ("insert overwrite table `T` (B) values ('b')", [(None, "b")]),
        ("INSERT OVERWRITE t (b, a) VALUES (DEFAULT, 1 + 2)", [(3, None)]),
        ("INSERT OVERWRITE t VALUES ((4, 'x'), (5, 'y'))", [(4, "x"), (5, "y")]),
        ("INSERT /* +noshuffle */ OVERWRITE t [shuffle] (SELECT 6, 7)", [(6, "7")]),
        ("WITH w AS (SELECT 7 AS x) INSERT INTO TABLE t SELECT x, 'w' FROM w",
         [(6, "7"), (7, "w")]),
        ("WITH w AS (SELECT 8 x) INSERT OVERWRITE t WITH v AS (SELECT 'v' y) SELECT * FROM w, v",
         [(8, "v")]),
        ("FROM t s INSERT INTO t SELECT s.a + 1, max(b) WHERE a > 0 GROUP BY a",
         [(8, "v"), (9, "v")]),
        ("INSERT OVERWRITE t SELECT * FROM t ORDER BY a DESC LIMIT 1", [(9, "v")]),
        ("INSERT INTO t SELECT count(*), 'sys' FROM sys.wm_pools", [(0, "sys"), (9, "v")]),
        ("INSERT OVERWRITE t SELECT * FROM t WHERE false", []),
    ]:
        db.run(sql)
        assert rows(db) == expected, sql


def test_partition_clauses(db):
    db.script("""CREATE TABLE t (v INT) PARTITIONED BY (p STRING, q INT);
                 INSERT INTO t PARTITION (p = 'a', q = '1') VALUES (1);
                 INSERT INTO t PARTITION (p = 'a', q) VALUES (2, 2);
                 INSERT INTO t PARTITION (q, p) SELECT 3, 1, 'b';
                 INSERT INTO t PARTITION (p, q) (q, p, v) VALUES (2, 'b', 4);
                 INSERT INTO t (v) PARTITION (p = lower('C'), q) VALUES (5, NULL)""")
    assert rows(db) == [(1, "a", 1), (2, "a", 2), (3, "b", 1), (4, "b", 2), (5, "c", None)]
    db.script("""INSERT OVERWRITE t PARTITION (p = 'a', q) VALUES (6, 2);
                 INSERT OVERWRITE t PARTITION (p = 'b', q = 1) SELECT 0 WHERE false;
                 INSERT OVERWRITE t PARTITION (p = 'c', q = NULL) SELECT 0 WHERE false;
                 INSERT OVERWRITE t SELECT * FROM t WHERE false""")
    assert rows(db) == [(1, "a", 1), (4, "b", 2), (6, "a", 2)]
    for clause, message in [
        ("PARTITION (v = 1)", "is not partitioned by the values of v"),
        ("PARTITION (p)", "must also name the partition key q"),
        ("PARTITION (p = 'a', p = 'b')", "the column p is named twice"),
        ("PARTITION (p = 'a', q = 'x')", "'x' does not fit the column q"),
        ("PARTITION (p = 'a', q = rand())", "must be constant"),
        ("PARTITION (p = 'a', q = upper('x'))", "'X' does not fit the column q"),
        ("PARTITION (p = 'a', q = 1) (p)", "p is listed, and also has a value"),
        ("PARTITION (p = 'a', q) IF NOT EXISTS", "IF NOT EXISTS needs"),
    ]:
        with fails(message):
            db.run(f"INSERT OVERWRITE t {clause} VALUES (1)")


@pytest.mark.parametrize("kind, named, other", [
    ("BOOLEAN", "true", "false"), ("DECIMAL(5,2)", "1.5", "15"), ("DOUBLE", "1e20", "0"),
    ("DATE", "'2024-01-02'", "NULL"), ("STRING", "''", "NULL"), ("BINARY", "'a'", "'b'"),
    ("TIMESTAMP", "'1969-12-31 23:59:59.5'", "'1969-12-31 23:59:59'"), ("BIGINT", "-1", "1")])
def test_a_named_partition_is_replaced_in_all_of_its_buckets(db, kind, named, other):
    db.script(f"""CREATE TABLE t (v INT, p {kind}) PARTITIONED BY SPEC (bucket(8, v), p);
                  INSERT INTO t VALUES (1, {named}), (3, {named}), (4, {named}), (5, {other});
                  INSERT OVERWRITE t PARTITION (p = {named}) VALUES (2)""")
    assert db.run("SELECT v FROM t ORDER BY v") == [(2,), (5,)]


def test_each_value_goes_straight_to_the_type_of_its_column(db):
    db.script("""CREATE TABLE t (i BIGINT, d DECIMAL(4,1), day DATE, a ARRAY<FLOAT>,
                                 s STRUCT<x:DATE,y:STRING>);
                 INSERT INTO t VALUES
                   (9007199254740993, 1.25, '2024-02-29', array(1.5), struct('2024-01-02', 3)),
                   (2.9e0, ' ', TIMESTAMP '2024-01-02 03:04:05', array(), NULL),
                   (CAST('n/a' AS INT), '7', '', NULL, NULL)""")
    assert db.run("SELECT i, d, day, a[0], s.x, s.y FROM t ORDER BY d") == [
        (9007199254740993, "1.3", "2024-02-29", 1.5, "2024-01-02", "3"),
        (None, "7.0", None, None, None, None), (2, None, "2024-01-02", None, None, None)]


def test_a_value_that_would_be_lost_fails_the_statement(db):
    db.run("""CREATE TABLE t (i INT, d DECIMAL(4,1), day DATE, f FLOAT, a ARRAY<INT>,
                              m MAP<STRING,INT>, s STRUCT<x:DATE>, ts TIMESTAMP, ok BOOLEAN,
                              pairs ARRAY<STRUCT<x:INT,y:INT>>)""")
    for column, value in [("i", "'n/a'"), ("i", "3000000000"), ("i", "1e10"), ("d", "1000"),
                          ("d", "999.99"), ("day", "'2024-02-30'"), ("f", "1e300"),
                          ("a", "array(1, 3000000000)"), ("m", "map('k', 'v')"),
                          ("s", "struct('never')"), ("ts", "'2024-01-02 25:00:00'"), ("ok", "'n'")]:
        for query in [f"VALUES ({value})", f"SELECT v FROM (SELECT {value} AS v) q"]:
            with fails(f"value '.*' does not fit the column {column}, which is"):
                db.run(f"INSERT INTO t ({column}) {query}")
    with fails("its field y is number 1, and the column's is number 2"):
        db.run("INSERT INTO t (pairs) VALUES (array(named_struct('y', 1, 'x', 2)))")
    db.run("""INSERT INTO t (ts, ok) VALUES ('2024-01-02', 'Yes'), ('2024-01-02T00:00:00.0', 'no'),
                                             (concat('2024-01-02', ' 00:00:00'), '1')""")
    assert db.run("SELECT DISTINCT ts, sum(int(ok)) OVER () FROM t") == [("2024-01-02 00:00:00", 2)]


def test_update_and_delete(people):
    people.run("CREATE TABLE o AS SELECT 1 AS id, 5 AS `end` UNION ALL SELECT 2, 6")
    for sql, expected in [
        ("UPDATE t SET id = n, n = id WHERE n IS DISTINCT FROM NULL AND id < 2",
         [(10, "ann", 1), (2, "bob", 20), (3, "cy", None)]),
        ("UPDATE t x SET x.n = (SELECT max(o.end) FROM o WHERE o.id = x.id), name = DEFAULT",
         [(10, None, None), (2, None, 6), (3, None, None)]),
        ("UPDATE t SET name = CASE WHEN n IS DISTINCT FROM 6 THEN concat('a', id) END, n = '1'",
         [(10, "a10", 1), (2, None, 1), (3, "a3", 1)]),
        ("UPDATE x SET n = o.end FROM o LEFT JOIN t x ON o.id = x.id",
         [(10, "a10", 1), (2, None, 6), (3, "a3", 1)]),
        ("DELETE FROM t WHERE name <> 'a3'", [(2, None, 6), (3, "a3", 1)]),
        ("DELETE t FROM t, o WHERE t.n >= o.end", [(3, "a3", 1)]),
        ("DELETE t WHERE EXISTS (SELECT 1 FROM o WHERE o.id = t.id)", [(3, "a3", 1)]),
        ("DELETE FROM t", []),
    ]:
        people.run(sql)
        assert rows(people) == expected, sql


def test_merge(people):
    people.script("""CREATE TABLE s (n BIGINT, id INT, name STRING);
                     INSERT INTO s VALUES (1, 1, 'new'), (NULL, 2, 'gone'), (4, 4, 'di'),
                                          (5, NULL, 'ed')""")
    for clauses, expected in [
        ("""WHEN MATCHED AND s.n IS NULL THEN DELETE
            WHEN NOT MATCHED AND CASE WHEN id > 0 THEN true END THEN INSERT (id, n) VALUES (id, n)
            WHEN MATCHED THEN UPDATE SET n = t.n + s.n""",
         [(1, "ann", 11), (3, "cy", None), (4, None, 4)]),
        ("""WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = id
            WHEN NOT MATCHED BY TARGET THEN INSERT *""",
         [(1, "new", 1), (2, "gone", None), (3, "cy", 3), (4, "di", 4), (None, "ed", 5)]),
        ("AND t.id > 1 WHEN NOT MATCHED BY SOURCE THEN DELETE", [(2, "gone", None), (4, "di", 4)]),
        ("AND s.id > 2 WHEN NOT MATCHED AND n < 5 THEN INSERT VALUES (id, DEFAULT, 0)",
         [(1, None, 0), (2, "gone", None), (4, "di", 4)]),
    ]:
        people.run(f"MERGE INTO t USING s ON t.id = s.id {clauses}")
        assert rows(people) == expected, clauses
    people.run("""MERGE INTO t AS a USING (SELECT 1, 'by place', 7) b ON a.id = 1
                  WHEN MATCHED THEN UPDATE SET *""")
    assert rows(people)[0] == (1, "by place", 7)


def test_a_row_that_is_matched_twice_fails_the_statement(people):
    twice = "(SELECT 1 AS id, 1 AS k UNION ALL SELECT 1, 2) s"
    merge = f"MERGE INTO t USING {twice} ON t.id = s.id WHEN"
    for sql in [f"{merge} MATCHED THEN DELETE", f"{merge} MATCHED THEN UPDATE SET n = k",
                f"{merge} MATCHED AND k = 2 THEN DELETE",
                f"UPDATE t SET n = k FROM t JOIN {twice} ON t.id = s.id"]:
        with fails("Cardinality violation"):
            people.run(sql)
    people.run(f"{merge} NOT MATCHED THEN INSERT (id) VALUES (id)")
    assert rows(people) == PEOPLE


def test_a_merge_has_at_most_100_clauses(people):
    merge = "MERGE INTO t USING (SELECT 2 AS id) s ON t.id = s.id"
    merge += "".join(f" WHEN MATCHED AND n = {n} THEN UPDATE SET n = -{n}" for n in range(100))
    with fails("at most 100 WHEN"):
        people.run(merge + " WHEN MATCHED THEN DELETE")
    people.run(merge)
    assert rows(people)[1] == (2, "bob", -20)


def test_a_partition_exists_once_it_is_named_and_if_not_exists_then_spares_it(db, data_dir):
    (data_dir / "spared").mkdir()
    db.script(f"""CREATE TABLE t (v INT) PARTITIONED BY (p INT, b BOOLEAN);
        CREATE EXTERNAL TABLE e (v INT) PARTITIONED BY (p INT, b BOOLEAN)
          LOCATION '{data_dir}/spared'""")
    for table in "te":
        db.run(f"INSERT INTO {table} PARTITION (p == 1, b = true) SELECT 0 WHERE false")
        for v, p in enumerate([1, 2, 2]):
            db.run(f"INSERT OVERWRITE TABLE {table} PARTITION (p = {p}, b = true) IF NOT EXISTS "
                   f"SELECT {v}")
        assert rows(db, table) == [(1, 2, True)]
        assert len(db.run(f"SHOW PARTITIONS {table}")) == 2
    with fails("IF NOT EXISTS needs OVERWRITE, and a value for each"):
        db.run("INSERT OVERWRITE TABLE t PARTITION (p, b) IF NOT EXISTS SELECT 1, 1, true")
    db.run("INSERT INTO t PARTITION (p, b) (p, v) VALUES (3, 4)")
    assert rows(db)[1] == (4, 3, None)


def test_a_value_in_partition_may_be_computed(db):
    db.script("""CREATE TABLE t (v INT) PARTITIONED BY (d DATE, s STRING, b BOOLEAN, x DOUBLE);
        INSERT INTO t VALUES (1, '2024-01-02', "a'", true, NULL), (2, '2024-01-03', '', true, 0.5);
        INSERT OVERWRITE t PARTITION (d = date_add('2024-01-01', 1), s = lower("A'"), b = 1 < 2,
                                      x = 1 / 0) SELECT 0 WHERE false;
        INSERT OVERWRITE t PARTITION (d = to_date('2024-01-03 10:00:00'), s = trim(' '),
                                      b = NOT false, x = 1 / 2) SELECT 3""")
    assert rows(db) == [(3, "2024-01-03", "", True, 0.5)]


def test_a_session_may_store_what_the_cast_gives(db):
    db.script("""CREATE TABLE t (n TINYINT, d DATE) PARTITIONED BY (p INT);
                 SET penstock.insert.strict=false; INSERT INTO t VALUES (257, '2/3/24', 1);
                 INSERT INTO t SELECT 1, '2024-01-02', 2; UPDATE t SET n = 'x' WHERE p = 2""")
    assert rows(db) == [(1, None, 1), (None, "2024-01-02", 2)]
    with fails("does not fit the column p"):
        db.run("INSERT OVERWRITE t PARTITION (p = 'x') SELECT 1, NULL")


def test_the_text_that_a_table_declares_for_null_is_null(db):
    db.script("""CREATE TABLE t (s STRING, c VARCHAR(2)) PARTITIONED BY (p STRING)
                   ROW FORMAT DELIMITED NULL DEFINED AS '-';
                 INSERT INTO t VALUES ('-', 'abc', '-'); INSERT INTO t SELECT '--', '-', 'a';
                 CREATE TABLE u TBLPROPERTIES ('serialization.null.format'='') AS SELECT '' AS s""")
    assert rows(db) == [("--", None, "a"), (None, "ab", "-")] and rows(db, "u") == [(None,)]


def test_load_data(db, data_dir):
    write_parquet(data_dir / "landing" / "a.parquet", "SELECT range::INT AS v FROM range(2)")
    db.script(f"""CREATE TABLE t (v INT) PARTITIONED BY (p STRING);
                  INSERT INTO t VALUES (7, 'a'), (8, 'b');
                  LOAD DATA LOCAL INPATH '{data_dir}/landing' INTO TABLE t PARTITION (p = 'a');
                  LOAD DATA INPATH '{data_dir}/landing/a.parquet' OVERWRITE INTO TABLE t
                    PARTITION (p = 'b')""")
    assert rows(db) == [(0, "a"), (0, "b"), (1, "a"), (1, "b"), (7, "a")]


def test_errors_point_at_the_users_text(people, data_dir):
    people.script(f"""CREATE VIEW v AS SELECT * FROM t;
        CREATE MATERIALIZED VIEW m AS SELECT * FROM t;
        CREATE EXTERNAL TABLE e (n BIGINT) STORED AS PARQUET LOCATION '{data_dir}/numbers'""")
    merge = "MERGE INTO t USING v ON t.id = v.id WHEN"
    for marked, message in [
        ("INSERT @t VALUES (1)", "expected INTO or OVERWRITE"),
        ("INSERT INTO t@", "expected SELECT or VALUES"),
        ("INSERT INTO @nothing VALUES (1)", "not found"),
        ("INSERT INTO @v VALUES (1)", "which is a view"),
        ("DELETE FROM @m", "which is a materialized view"),
        ("UPDATE @e SET n = 1", "which is an external table"),
        ("DELETE FROM @sys.audit_log", "which is a view"),
        ("INSERT INTO t (id, @age) VALUES (1, 2)", "has no column age"),
        ("INSERT INTO t VALUES (1, 'a', 2), @(1, 'a')", "row has 2 columns, and .* takes 3"),
        ("INSERT INTO t @SELECT 1", r"has 1 column, .* takes 3 here: \(id, name, n\)"),
        ("INSERT INTO t VALUES (1, 'a', @'x')", "does not fit the column n"),
        ("INSERT INTO t SELECT 1, 'a', @array(1)", "column n cannot take this value"),
        ("WITH w AS (SELECT 1 x) INSERT INTO t SELECT @y, 1, 1 FROM w", '"y" not found'),
        ("FROM v INSERT INTO t SELECT * INSERT INTO t SELECT @y, 1, 1", '"y" not found'),
        ("INSERT OVERWRITE DIRECTORY @'x' SELECT 1", "must be an absolute path"),
        ("INSERT INTO t SELECT * FROM t; @DELETE FROM t", "after ';'"),
        ("UPDATE t SET n = @WHERE id = 1", "at 'WHERE': expected an expression"),
        ("UPDATE t SET n = 1, @n = 2", "named twice"),
        ("UPDATE t SET n = 1 @id = 2", "syntax error at 'id'"),
        ("UPDATE t SET n = @sum(n)", "SET"),
        ("UPDATE @t SET n = 1 FROM v", "exactly one of its tables"),
        ("UPDATE @v t SET n = 1 FROM t", "another table"),
        ("DELETE @t FROM v LEFT SEMI JOIN t ON true", "does not give the present rows"),
        ("DELETE FROM t WHERE id = 1 @LIMIT 1", "syntax error at 'LIMIT'"),
        ("DELETE FROM t WHERE id = 1 @UNION SELECT 1", "syntax error at 'UNION'"),
        ("DELETE FROM t WHER @id = 1", "expected WHERE"),
        ("DELETE FROM t WHERE@", "expected an expression"),
        ("DELETE FROM t WHERE @id", "must be boolean"),
        ("MERGE INTO t USING v @WHEN MATCHED THEN DELETE", "expected ON"),
        (f"{merge} MATCHED THEN @INSERT *", "expected UPDATE or DELETE"),
        (f"{merge} MATCHED THEN DELETE @WHERE true", "expected WHEN or the end"),
        (f"{merge} MATCHED THEN DELETE @WHEN MATCHED THEN DELETE", "no row can reach"),
        (f"{merge} MATCHED THEN UPDATE SET n = @n", "Ambiguous"),
        (f"{merge} NOT MATCHED THEN INSERT VALUES (1, 'a'@)", "takes 3 values"),
        (f"{merge} NOT MATCHED THEN INSERT (n) VALUES (@t.n)", "not found"),
        ("LOAD DATA LOCAL INPATH @'x' INTO TABLE t", "must be an absolute path"),
        ("OPTIMIZE TABLE t @(FILE_SIZE_THRESHOLD_MB = 1)", "not supported"),
    ]:
        with fails(message) as caught:
            people.run(marked.replace("@", ""))
        assert re.findall(r"line (\d+), column (\d+)", str(caught.value)) == [
            ("1", str(marked.index("@") + 1))], marked
    assert rows(people) == PEOPLE


def test_a_query_in_another_statement_cannot_write(people):
    for head in ["CREATE VIEW w AS", "CREATE TABLE w AS", "CREATE MATERIALIZED VIEW w AS"]:
        with fails("INSERT statements after AS are not supported"):
            people.run(f"{head} WITH q AS (SELECT 1) INSERT INTO t SELECT * FROM t")
    assert re.search(r"Write.*d\d+\.t.*Filter",
                     str(people.run("EXPLAIN DELETE FROM t WHERE id = 1")))
    assert people.run("SHOW TABLES") == [("t",)]
    assert rows(people) == PEOPLE


def test_each_statement_needs_all_of_its_privileges(shared, people, data_dir):
    ann = shared.connect("ann")
    table = people.value("SELECT current_database()") + ".t"
    merge = f"MERGE INTO {table} t USING (SELECT 9 AS id) s ON t.id = s.id WHEN"
    for sql, needed in [
        (f"INSERT INTO {table} (id) VALUES (5)", "INSERT"),
        (f"INSERT INTO {table} SELECT * FROM {table}", "INSERT SELECT"),
        (f"UPDATE {table} SET n = 0", "UPDATE SELECT"),
        (f"DELETE FROM {table} WHERE id = 1", "DELETE SELECT"),
        (f"DELETE x FROM {table} x WHERE id = 2", "DELETE SELECT"),
        (f"{merge} MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id) VALUES (id)",
         "INSERT DELETE SELECT"),
        (f"{merge} MATCHED THEN UPDATE SET n = 1", "UPDATE SELECT"),
        (f"OPTIMIZE TABLE {table}", "INSERT DELETE"),
        (f"INSERT OVERWRITE {table} (id) VALUES (6)", "INSERT DELETE"),
    ]:
        people.run(f"GRANT {needed.replace(' ', ', ')} ON TABLE t TO USER ann")
        for privilege in needed.split():
            people.run(f"REVOKE {privilege} ON TABLE t FROM USER ann")
            with fails(f"Permission denied: ann has no {privilege} privilege"):
                ann.run(sql)
            people.run(f"GRANT {privilege} ON TABLE t TO USER ann")
        ann.run(sql)
        people.run("REVOKE ALL ON TABLE t FROM USER ann")
    people.run("GRANT ALL ON TABLE t TO USER ann")
    with fails("only administrators may LOAD DATA"):
        ann.run(f"LOAD DATA INPATH '{data_dir}/numbers' INTO TABLE {table}")
    assert rows(people) == [(6, None, None)]


def test_the_manual_example_runs(db):
    db.script(re.findall(r"```sql\n(.*?)```", (SOURCE / "docs/writing.md").read_text(), re.S)[0])
    assert rows(db, "sales") == [(1, "19.00", "north"), (3, "8.00", "south")]


def test_overwrite_never_replaces_a_bucket_by_its_hash(db):
    db.script("""CREATE TABLE t (id INT, p STRING) PARTITIONED BY SPEC (p, bucket(1, id));
                 INSERT OVERWRITE t VALUES (1, 'a'), (2, 'a'), (3, 'b')""")
    for rest in ("VALUES (1, 'a')", "PARTITION (p) VALUES (1, 'a')"):
        with fails("other rows with the same hash"):
            db.run(f"INSERT OVERWRITE t {rest}")
    assert rows(db) == [(1, "a"), (2, "a"), (3, "b")]
    db.script("""CREATE MATERIALIZED VIEW m PARTITIONED BY SPEC (bucket(2, id)) AS SELECT * FROM t;
                 INSERT OVERWRITE t PARTITION (p = 'a') VALUES (4);
                 ALTER MATERIALIZED VIEW m REBUILD""")
    assert rows(db) == rows(db, "m") == [(3, "b"), (4, "a")]


def test_a_star_goes_by_position_only_where_no_name_disagrees(people):
    merge = "MERGE INTO t USING (SELECT {}) s ON t.id = s.id WHEN {} *"
    for action in ("NOT MATCHED THEN INSERT", "MATCHED THEN UPDATE SET"):
        with fails("n is number 2 there and number 3 in the table"):
            people.run(merge.format("4 id, 40 n, '41' nmae", action))
    people.run(merge.format("4 id, 'di' who, 40 n", "NOT MATCHED THEN INSERT"))
    assert rows(people) == [*PEOPLE, (4, "di", 40)]
