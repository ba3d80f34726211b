"""SYS.COLUMN_LINEAGE."""

import signal

import pytest

from harness.server import until
from workloads import fails

TABLES = """CREATE TABLE a (k INT, x INT, y INT, tags ARRAY<INT>); CREATE TABLE b (k INT, z INT);
            CREATE TABLE t (p INT, q INT); INSERT INTO b VALUES (1, 2);
            INSERT INTO a SELECT 1, 2, 3, array(4)"""

# Each link is target<source:transformation, and * stands for NULL.
QUERIES = {
    "SELECT x, y + 1 FROM a WHERE k > 0": "p<a.x:IDENTITY q<a.y:TRANSFORMATION *<a.k:FILTER",
    "SELECT x, sum(z) FROM a JOIN b USING (k) GROUP BY x HAVING max(y) > 0":
        "p<a.x:IDENTITY q<b.z:AGGREGATION *<a.k:JOIN *<b.k:JOIN *<a.x:GROUP_BY *<a.y:FILTER",
    "WITH w AS (SELECT k, x, y FROM a), idle AS (SELECT 1 FROM b WHERE z = 1) "
    "SELECT l.x, r.y FROM w l, w r": "p<a.x:IDENTITY q<a.y:IDENTITY",
    "SELECT x, 1 FROM a UNION ALL SELECT z, k FROM b":
        "p<a.x:IDENTITY p<b.z:IDENTITY q<b.k:IDENTITY",
    "SELECT x, 1 FROM a EXCEPT SELECT z, 2 FROM b": "p<a.x:IDENTITY *<a.x:FILTER *<b.z:FILTER",
    "SELECT max(x) OVER (PARTITION BY k ORDER BY y), 1 FROM a":
        "p<a.x:AGGREGATION p<a.k:WINDOW p<a.y:WINDOW",
    "SELECT tag, twice(x) FROM a LATERAL VIEW explode(tags) e AS tag ORDER BY y LIMIT 1":
        "p<a.tags:TRANSFORMATION q<a.x:TRANSFORMATION *<a.y:SORT",
    "SELECT (SELECT max(z) FROM b WHERE b.k = a.k), 1 FROM a":
        "p<b.z:AGGREGATION p<b.k:FILTER p<a.k:FILTER",
    "SELECT 1, 2 FROM a WHERE x IN (SELECT z FROM b) AND EXISTS (SELECT y FROM b WHERE b.k > 0)":
        "*<a.x:FILTER *<b.z:FILTER *<b.k:FILTER",
    "SELECT count(*), 1 FROM a": "*<a.*:FILTER",
    "SELECT x, 1 FROM a WHERE false": "p<a.x:IDENTITY",
}


def links(client, target="d.t", where="true"):
    rows = client.run("SELECT target_column, source_table, source_column, transformation FROM "
                      f"sys.column_lineage WHERE target_table = '{target}' AND {where} "
                      "AND is_target_dropped = 'NO'")
    return sorted(f"{column or '*'}<{table.removeprefix('d.')}.{source or '*'}:{how}"
                  for column, table, source, how in rows)


def traced(client, sql, target="d.t"):
    operation = client.start(sql)
    operation.wait()
    return links(client, target, f"query_id = '{operation.id}'")


def listed(text):
    return sorted(text.split())


@pytest.fixture
def etl(client):
    client.script(TABLES)
    return client


def test_queries_and_changes(etl):
    etl.run("CREATE TEMPORARY MACRO twice(n INT) n * 2")
    for query, expected in QUERIES.items():
        assert traced(etl, f"INSERT INTO t {query}") == listed(expected), query
    assert traced(etl, "UPDATE t SET p = q WHERE p > 0") == listed("p<t.q:IDENTITY *<t.p:FILTER")
    assert traced(etl, "DELETE FROM t WHERE q IN (SELECT z FROM b)") == listed(
        "*<t.q:FILTER *<b.z:FILTER")
    assert traced(etl, "MERGE INTO t USING a ON p = k WHEN MATCHED AND y > 0 THEN UPDATE SET q = x "
                  "WHEN NOT MATCHED THEN INSERT VALUES (k, 0)") == listed(
        "p<a.k:IDENTITY q<a.x:IDENTITY *<a.k:JOIN *<t.p:JOIN *<a.y:FILTER")
    assert traced(etl, "FROM (SELECT x, y, k FROM a LIMIT 1) s INSERT INTO t SELECT x, 1 "
                  "INSERT INTO b SELECT k, k INSERT INTO t SELECT 1, y") == listed(
        "p<a.x:IDENTITY q<a.y:IDENTITY")
    assert links(etl, "d.b") == listed("k<a.k:IDENTITY z<a.k:IDENTITY")
    assert traced(etl, "OPTIMIZE TABLE t") == []
    assert traced(etl, "EXPLAIN ANALYZE INSERT INTO t SELECT k, z FROM b") == []
    with fails("ASSERT_TRUE"):
        etl.run("INSERT INTO t SELECT z, z FROM b WHERE assert_true(k = 0) IS NULL")
    assert links(etl, where="source_column = 'z' AND target_column = 'q' AND "
                 "transformation = 'IDENTITY'") == []


def test_files_views_and_temporary_tables(etl, lake):
    assert traced(etl, f"INSERT OVERWRITE DIRECTORY '{lake}/out' SELECT x, y FROM a",
                  f"{lake}/out") == listed("x<a.x:IDENTITY y<a.y:IDENTITY")
    assert traced(etl, f"LOAD DATA LOCAL INPATH '{lake}/out' INTO TABLE t") == listed(
        f"p<{lake}/out.p:IDENTITY q<{lake}/out.q:IDENTITY")
    assert traced(etl, f"CREATE EXTERNAL TABLE e PARTITIONED BY (k) LOCATION '{lake}/e' "
                  "AS SELECT k, z FROM b", "d.e") == listed("k<b.k:IDENTITY z<b.z:IDENTITY")
    assert traced(etl, "INSERT INTO e PARTITION (k = 1) SELECT x FROM a", "d.e") == [
        "z<a.x:IDENTITY"]

    assert traced(etl, "CREATE VIEW v (n) AS SELECT x FROM a WHERE k = 1", "d.v") == listed(
        "n<a.x:IDENTITY *<a.k:FILTER")
    assert traced(etl, "CREATE TABLE c AS SELECT n FROM v", "d.c") == listed(
        "n<v.n:IDENTITY n<a.x:IDENTITY *<a.k:FILTER")
    etl.script("ALTER VIEW v AS SELECT z AS n FROM b; "
               "CREATE MATERIALIZED VIEW m AS SELECT max(n) AS top FROM v")
    assert links(etl, "d.v") == ["n<b.z:IDENTITY"]
    assert traced(etl, "ALTER MATERIALIZED VIEW m REBUILD", "d.m") == links(etl, "d.m") == listed(
        "top<v.n:AGGREGATION top<b.z:AGGREGATION")

    etl.script("""CREATE TEMPORARY TABLE s AS SELECT x + 1 AS n, y AS unused FROM a WHERE k = 1;
                  INSERT INTO s SELECT z, k FROM b; ALTER TABLE s CHANGE n m INT;
                  CREATE TEMPORARY VIEW sv AS SELECT m FROM s;
                  CREATE TEMPORARY TABLE s2 AS SELECT m FROM sv""")
    assert traced(etl, "INSERT INTO t SELECT m, 1 FROM s2") == listed(
        "p<a.x:TRANSFORMATION p<b.z:IDENTITY *<a.k:FILTER")
    etl.run("INSERT OVERWRITE TABLE s2 SELECT y FROM a")
    assert traced(etl, "INSERT INTO t SELECT m, 1 FROM s2") == ["p<a.y:IDENTITY"]
    assert links(etl, "d.s") == []


def test_rights_renames_crashes_and_expiry(serve):
    server, admin = serve(admins="admin", authorization="on")
    admin.script("""CREATE DATABASE d; USE d; CREATE TABLE a (x INT, k INT); CREATE TABLE t (p INT);
                    CREATE VIEW v AS SELECT x AS n FROM a; INSERT INTO a VALUES (1, 1);
                    INSERT INTO t SELECT n FROM v; INSERT INTO t SELECT n FROM v;
                    GRANT SELECT ON t TO USER ann; GRANT SELECT ON v TO USER ann""")
    server.stop(signal.SIGKILL)
    server.start()
    admin, ann = server.connect(), server.connect("ann")
    assert admin.run("SELECT source_table, source_type, dependency, operation, runs, "
                     "first_time < event_time FROM sys.column_lineage WHERE target_table = 'd.t' "
                     "ORDER BY 1") == [("d.a", "TABLE", "DIRECT", "INSERT", 2, True),
                                       ("d.v", "VIEW", "DIRECT", "INSERT", 2, True)]
    assert ann.run("SELECT target_table, source_table FROM sys.column_lineage") == [("d.t", "d.v")]
    admin.run("GRANT SELECT (k) ON d.a TO USER ann")
    assert links(ann) == ["p<v.n:IDENTITY"]
    admin.run("GRANT SELECT (x) ON d.a TO USER ann")
    assert links(ann) == listed("p<v.n:IDENTITY p<a.x:IDENTITY")

    admin.script("USE d; ALTER TABLE a RENAME TO old; ALTER TABLE old CHANGE x w INT; "
                 "ALTER TABLE t RENAME TO u; ALTER TABLE u CHANGE p r INT")
    assert links(admin, "d.u") == listed("r<old.w:IDENTITY r<v.n:IDENTITY")
    admin.script("DROP TABLE old; CREATE TABLE old (w INT); GRANT SELECT ON old TO USER ann")
    assert links(admin, "d.u", "is_source_dropped = 'YES'") == ["r<old.w:IDENTITY"]
    assert links(ann, "d.u") == ["r<v.n:IDENTITY"]

    for setting in ["lineage_max_rows=0", "lineage_retention=1ms"]:
        admin.run("INSERT INTO d.u SELECT w FROM d.old")
        server.stop()
        server.command += ["--set", "lineage_max_rows=100", "--set", setting]
        server.start()
        admin = server.connect()
        until(lambda: not links(admin, "d.u"))
        assert links(admin, "d.v") == ["n<a.x:IDENTITY"]


def test_what_a_policy_reads_is_not_recorded(serve):
    server, admin = serve(admins="admin", authorization="on")
    admin.script("""CREATE DATABASE d; USE d; CREATE TABLE a (x INT, y INT, region INT);
                    CREATE TABLE allowed (r INT); CREATE TABLE t (p INT);
                    CREATE ROW FILTER f ON a FOR USER ann USING (region IN (SELECT r FROM allowed));
                    CREATE COLUMN MASK m ON a (x) FOR USER ann USING (x + region);
                    GRANT ALL ON a TO USER ann; GRANT ALL ON t TO USER ann""")
    ann = server.connect("ann")
    ann.script("INSERT INTO d.t SELECT x FROM d.a; UPDATE d.a SET y = 1 WHERE x > 0")
    assert links(admin) == links(ann) == ["p<a.x:IDENTITY"]
    assert links(admin, "d.a") == ["*<a.x:FILTER"]


def test_a_statement_with_too_much_lineage_is_cut(client):
    names = [f"c{i}" for i in range(150)]
    client.run(f"CREATE TABLE wide ({', '.join(f'{name} INT' for name in names)})")
    client.run(f"CREATE VIEW v AS SELECT {', '.join(f's AS {name}' for name in names)} "
               f"FROM (SELECT coalesce({', '.join(names)}) AS s FROM wide) w")
    assert client.run("SELECT is_complete, count(*) FROM sys.column_lineage "
                      "WHERE source_table = 'd.wide' GROUP BY 1") == [("NO", 20000)]
