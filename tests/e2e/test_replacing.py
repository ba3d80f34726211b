"""CREATE OR REPLACE TABLE, and temporary views."""

from pathlib import Path

import pytest

from harness.server import Server, until
from workloads import NO_SPOOL, fails


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=lake, admins="admin",
                authorization="on", **NO_SPOOL) as server:
        yield server


@pytest.fixture
def admin(shared, request):
    """In a database of the test's own."""
    client = shared.connect()
    client.database = request.node.originalname + str(len(shared.clients))
    client.script(f"CREATE DATABASE {client.database}; USE {client.database}")
    return client


@pytest.fixture
def ann(shared, admin):
    admin.run(f"GRANT CREATE ON DATABASE {admin.database} TO USER ann")
    return shared.connect("ann", database=admin.database)


def run(client, sql):
    """With no spool, a query ends only as it is fetched."""
    operation = client.start(sql)
    return operation.rows()


def files_of(client, table):
    return [Path(row[0]) for row in client.run(f"SHOW FILES IN {table}")]


@pytest.mark.parametrize("placed", [False, True])
def test_a_table_is_replaced_whole_or_not_at_all(admin, lake, placed):
    head = "CREATE OR REPLACE TABLE t USING iceberg" + placed * f" LOCATION '{lake}/t/'"
    admin.run(f"{head} AS SELECT 1 AS n")
    [old] = files_of(admin, "t")
    with fails("ASSERT_TRUE"):
        admin.run(f"{head} AS SELECT n FROM t WHERE assert_true(n = 0) IS NULL")
    reading = admin.start("SELECT * FROM t")
    reading.wait()

    admin.run(f"{head} AS SELECT 'was ' || n AS note, 2 AS m FROM t")
    assert run(admin, "SELECT * FROM t") == [("was 1", 2)]
    assert reading.rows() == [(1,)]
    until(lambda: not old.exists(), "the old file to go")
    admin.run("INSERT INTO t VALUES ('more', 3)")
    assert run(admin, "SELECT sum(m) FROM t") == [(5,)]
    admin.run("DROP TABLE t")
    until(lambda: not old.parent.exists(), "the folder to go")


def test_replacing_spares_the_files_that_a_drop_would(admin, lake):
    head = f"CREATE OR REPLACE EXTERNAL TABLE t STORED BY ICEBERG LOCATION '{lake}/kept'"
    admin.run(f"{head} AS SELECT 1 AS n")
    [old] = files_of(admin, "t")
    with fails("already holds an Iceberg table"):
        admin.run(f"{head} AS SELECT 2 AS n")
    admin.run("CREATE OR REPLACE TABLE t (s STRING)")
    assert old.exists() and run(admin, "SELECT s FROM t") == []


def test_replacing_needs_drop_and_keeps_the_grants(shared, admin, ann):
    admin.script("CREATE TABLE t (n INT); GRANT SELECT ON t TO bob")
    with fails("no DROP privilege"):
        ann.run("CREATE OR REPLACE TABLE t AS SELECT 7 AS m")
    admin.run("GRANT DROP ON t TO ann")
    ann.run("CREATE OR REPLACE TABLE t AS SELECT 7 AS m")
    assert run(shared.connect("bob"), f"SELECT m FROM {admin.database}.t") == [(7,)]


def test_a_temporary_view_is_its_sessions_alone(shared, admin):
    other = shared.connect(database=admin.database)
    admin.script("""CREATE TABLE t AS SELECT 1 AS n; CREATE TEMPORARY TABLE more AS SELECT 2 AS n;
        CREATE TEMPORARY VIEW v AS SELECT * FROM t UNION ALL SELECT * FROM more;
        CREATE TEMPORARY MACRO same(x INT) x;
        CREATE TEMPORARY VIEW w (total) AS SELECT sum(same(n)) FROM v; INSERT INTO t VALUES (4)""")
    assert run(admin, "SELECT total FROM w") == [(7,)]
    assert admin.run("SHOW VIEWS") == [("v",), ("w",)] and other.run("SHOW VIEWS") == []
    with fails("Table not found"):
        other.run("SELECT total FROM w")
    admin.run("CREATE OR REPLACE TEMPORARY VIEW v AS SELECT 5 AS n")
    assert run(admin, "SELECT total FROM w") == [(5,)]
    for sql, reason in [("CREATE TEMPORARY VIEW v AS SELECT 1", "already exists"),
                        ("CREATE TEMPORARY VIEW t AS SELECT * FROM t", "would read itself"),
                        ("CREATE OR REPLACE TEMPORARY VIEW v AS SELECT * FROM w", "read itself"),
                        ("CREATE OR REPLACE TEMPORARY VIEW more AS SELECT 1", "not a view"),
                        ("ALTER VIEW v AS SELECT 1", "is a temporary view"),
                        ("CREATE VIEW x AS SELECT * FROM v", "cannot read the temporary view"),
                        ("CREATE MATERIALIZED VIEW x AS SELECT * FROM v", "the temporary view")]:
        with fails(reason):
            admin.run(sql)
    admin.run("DROP VIEW w")
    assert admin.run("SHOW VIEWS") == [("v",)]


def test_a_temporary_view_lends_no_rights(admin, ann):
    admin.script("""CREATE TABLE t AS SELECT 1 AS n UNION ALL SELECT 42;
        CREATE VIEW low AS SELECT n FROM t WHERE n < 9; GRANT SELECT ON t TO ann;
        GRANT SELECT ON low TO ann""")
    ann.script("""CREATE TEMPORARY VIEW both_ AS SELECT low.n FROM low JOIN t ON low.n = t.n;
        CREATE TEMPORARY VIEW probe AS SELECT n FROM low WHERE assert_true(n <> 42) IS NULL""")
    assert run(ann, "SELECT * FROM both_") == [(1,)]
    admin.run("REVOKE SELECT ON t FROM ann")
    for sql in ["SELECT * FROM both_", "CREATE TEMPORARY VIEW mine AS SELECT * FROM t"]:
        with fails("no SELECT privilege"):
            ann.run(sql)
    assert run(ann, "SELECT * FROM probe") == [(1,)]


def test_a_session_holds_only_so_much_of_temporary_views(admin):
    query = f"SELECT 1 AS n /* {'x' * 900_000} */ WHERE true"
    for name in "abcd":
        admin.run(f"CREATE TEMPORARY VIEW {name} AS {query}")
    admin.run(f"CREATE OR REPLACE TEMPORARY VIEW a AS {query}")
    with fails("at most 1000 temporary views, of 4MB in all"):
        admin.run(f"CREATE TEMPORARY VIEW e AS {query}")
