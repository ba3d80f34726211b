"""Row filters and column masks: their statements, and what they do to queries and writes."""

import itertools

import pytest

from harness.server import Server
from workloads import fails, history

ROWS = [(1, "ann", "111-11", "eu"), (2, "bob", "(22-22", "us"), (3, "cy", "333-33", "eu")]
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    with Server(tmp_path_factory.mktemp("server"), admins="admin", authorization="on",
                data_dirs=data) as server:
        server.data = data
        server.connect().script("""
            CREATE ROLE staff; GRANT staff TO USER ann;
            CREATE DATABASE private;
            CREATE TABLE private.regions AS SELECT 'ann' AS login, 'eu' AS region""")
        yield server


@pytest.fixture
def admin(server):
    """In a new database, with a table t on which ann and bob may do everything."""
    admin = server.connect()
    admin.database = f"d{next(NUMBERS)}"
    admin.script(f"""
        CREATE DATABASE {admin.database}; USE {admin.database};
        GRANT ALL ON DATABASE {admin.database} TO USER ann, USER bob;
        CREATE TABLE t (id INT, name STRING, ssn STRING) PARTITIONED BY (region STRING);
        INSERT INTO t VALUES {str(ROWS)[1:-1]}""")
    return admin


def join(server, admin, user):
    client = server.connect(user)
    client.run(f"USE {admin.database}")
    return client


@pytest.fixture
def ann(server, admin):
    return join(server, admin, "ann")


def restrict(admin, table="t"):
    admin.script(f"""
        CREATE ROW FILTER eu ON {table} FOR ROLE staff USING (region = 'eu');
        CREATE COLUMN MASK tail ON {table} (ssn) FOR USER ann USING (substr(t.ssn, 5))""")


SEEN = [(1, "ann", "11", "eu"), (3, "cy", "33", "eu")]


def rows(client, source="t"):
    return sorted(client.run(f"SELECT * FROM {source}"))


def profile_of(admin, operation):
    return str(admin.run(f"SHOW PROFILE '{history(admin, operation)['query_id']}'"))


def test_statements(server, admin, ann):
    assert rows(ann) == ROWS
    restrict(admin)
    assert (rows(ann), rows(admin), rows(join(server, admin, "bob"))) == (SEEN, ROWS, ROWS)
    listed = [(admin.database, "t", "eu", "ROW FILTER", None, "ROLE", "staff", "region = 'eu'",
               "admin")]
    assert admin.run("SHOW ROW FILTERS ON t") == listed
    assert len(admin.run("SHOW POLICIES ON t")) == 2
    query = f"SELECT policy_name FROM sys.policies WHERE db_name = '{admin.database}' ORDER BY 1"
    assert (admin.run(query), ann.run(query), ann.run("SHOW POLICIES")) == (
        [("eu",), ("tail",)], [], [])
    for sql in ["DROP ROW FILTER eu ON t", "SHOW POLICIES ON t",
                "CREATE OR REPLACE ROW FILTER eu ON t FOR ROLE staff USING (true)"]:
        with fails("Permission denied"):
            ann.run(sql)
    for sql, complaint in [
        ("CREATE ROW FILTER eu ON t FOR USER x USING (true)", "already has a row filter eu"),
        ("CREATE ROW FILTER f ON t FOR ROLE nobody USING (true)", "nobody does not exist"),
        ("CREATE ROW FILTER f ON t FOR USER x USING (nope = 1)", "cannot be made.*nope"),
        ("CREATE ROW FILTER f ON t FOR USER x USING (name)", "cannot be made"),
        ("CREATE ROW FILTER f ON t FOR USER x USING (max(id) > 1)", "cannot be made"),
        ("CREATE ROW FILTER f ON t FOR USER x USING ()", "cannot be made"),
        ("CREATE ROW FILTER f ON t FOR USER x USING (true) OR (true)", "syntax error"),
        ("CREATE ROW FILTER f ON sys.tbls FOR USER x USING (true)", "read-only"),
        ("CREATE COLUMN MASK m ON t (nope) FOR USER x USING (1)", "no column nope"),
        ("CREATE COLUMN MASK m ON t (id) FOR USER x USING ('x')", "gives string"),
        ("DROP COLUMN MASK eu ON t", "no column mask eu"),
        ("DROP ROLE staff", "has the row filter eu"),
    ]:
        with fails(complaint):
            admin.run(sql)
    admin.run("CREATE OR REPLACE ROW FILTER eu ON t FOR USER ann USING (id = 2 -- only\n)")
    assert rows(ann) == [(2, "bob", "22", "us")]
    admin.script("""DROP ROW FILTER eu ON t; DROP COLUMN MASK tail ON t;
                    DROP COLUMN MASK IF EXISTS tail ON t""")
    assert rows(ann) == ROWS
    events = admin.run(f"SELECT event FROM sys.audit_log WHERE object = '{admin.database}.t'")
    assert {"CREATE_ROW_FILTER", "CREATE_COLUMN_MASK", "DROP_ROW_FILTER", "DROP_COLUMN_MASK"} <= {
        event for event, in events}


def test_filters_all_hold_and_the_narrowest_mask(server, admin, ann):
    restrict(admin)
    admin.script("""
        CREATE ROW FILTER late ON t FOR ROLE public USING (id > 1);
        CREATE COLUMN MASK everyone ON t (name) FOR ROLE public USING (NULL);
        CREATE COLUMN MASK open ON t (name) FOR ROLE staff USING (name);
        CREATE COLUMN MASK younger ON t (name) FOR ROLE staff USING ('x');
        CREATE COLUMN MASK zero ON t (id) FOR USER ann USING (0.4)""")
    assert rows(ann) == [(0, "cy", "33", "eu")]
    bob = join(server, admin, "bob")
    assert rows(bob) == [(2, None, "(22-22", "us"), (3, None, "333-33", "eu")]


def test_no_expression_meets_what_is_hidden(admin, ann):
    restrict(admin)
    assert ann.value("SELECT count(*) FROM t") == 2
    assert ann.value("SELECT max(region) FROM t") == "eu"
    assert ann.run("SELECT id FROM t WHERE ssn = '11'") == [(1,)]
    assert ann.run("SELECT id FROM t WHERE ssn = '111-11' OR region = 'us'") == []
    assert ann.value("SELECT count(*) FROM t WHERE assert_true(id <> 2) IS NULL") == 2
    assert ann.run("SELECT id FROM t WHERE id = 2 AND assert_true(false) IS NULL") == []
    assert sorted(ann.run("SELECT * FROM t TABLESAMPLE (5 ROWS)")) == SEEN
    assert sorted(ann.run("SELECT * FROM t TABLESAMPLE (BUCKET 1 OUT OF 1 ON ssn)")) == SEEN
    for sql in ["SELECT INPUT__FILE__NAME FROM t", "SELECT t.ROW__POSITION FROM t",
                "SELECT * FROM t TABLESAMPLE (50 PERCENT)"]:
        with fails("Permission denied"):
            ann.run(sql)
    admin.run("CREATE COLUMN MASK m ON t (name) FOR USER ann USING "
              "(if('a' RLIKE concat('(', ssn), 'a', 'b'))")
    with fails("cannot be read") as caught:
        ann.run("SELECT name FROM t")
    assert "111" not in str(caught.value)


def test_only_a_query_that_cannot_fail_goes_without_a_barrier(admin, ann):
    restrict(admin)
    admin.run("CREATE COLUMN MASK m ON t (name) FOR USER ann USING (mask(name))")
    for sql, answer, has_barrier in [
        ("SELECT name, avg(id * (1 - 0.5)) FROM t WHERE id < 3 GROUP BY name", ("xxx", 0.5), False),
        ("SELECT max(name), sum(pow(id, 2)) FROM t", ("xxx", 10), True),
    ]:
        operation = ann.start(sql, wait=True)
        assert [(name, float(number)) for name, number in operation.rows()] == [answer]
        assert ("union" in profile_of(admin, operation)) == has_barrier


def test_a_filter_on_a_key_reads_no_other_partition(server, admin, ann):
    for region, content in [("eu", b"1\n"), ("us", b"2\n")]:
        folder = server.data / f"pruned/region={region}"
        folder.mkdir(parents=True)
        (folder / "0").write_bytes(content)
    admin.script(f"""
        CREATE EXTERNAL TABLE e (id INT) PARTITIONED BY (region STRING)
            LOCATION '{server.data}/pruned';
        CREATE ROW FILTER eu ON e FOR USER ann USING (region = 'eu');
        CREATE COLUMN MASK m ON e (region) FOR USER ann USING ('us')""")
    operation = ann.start("SELECT * FROM e WHERE region = 'us'", wait=True)
    assert operation.rows() == [(1, "us")]
    assert "1 file read" in profile_of(admin, operation)


def test_a_session_cannot_bend_a_policy(server, admin, ann):
    admin.script(f"""
        USE private;
        CREATE ROW FILTER mine ON {admin.database}.t FOR ROLE public USING
            (EXISTS (SELECT 1 FROM regions r WHERE login = current_user() AND r.region = t.region));
        USE {admin.database};
        CREATE COLUMN MASK m ON t (ssn) FOR USER ann USING (substr(ssn, 5))""")
    ann.script("""
        CREATE TEMPORARY MACRO substr(a STRING, b INT) a;
        CREATE TEMPORARY VIEW regions AS SELECT 'ann' AS login, 'us' AS region;
        SET penstock.dialect=impala""")
    assert rows(ann, "(WITH regions AS (SELECT 'us' region) FROM t SELECT *) q") == SEEN
    assert rows(join(server, admin, "ANN")) == SEEN
    bob = join(server, admin, "bob")
    assert rows(bob) == []
    admin.run("CREATE ROW FILTER today ON t FOR USER bob USING (current_date > '2020-01-01')")
    assert rows(bob) == []
    bob.run("SET TIME ZONE Asia/Tokyo")
    with fails("only in the time zone"):
        rows(bob)


def test_a_policy_that_no_longer_binds_refuses(admin, ann):
    admin.script("""
        CREATE VIEW secret_list AS SELECT 1 AS n;
        CREATE ROW FILTER f ON t FOR USER ann USING (id IN (SELECT n FROM secret_list))""")
    assert rows(ann) == ROWS[:1]
    admin.run("DROP VIEW secret_list")
    with fails("row filter f on .* cannot be applied") as caught:
        rows(ann)
    assert "secret_list" not in str(caught.value)


def test_views_and_copies(admin, ann):
    admin.script("""
        CREATE VIEW v AS SELECT * FROM t; CREATE VIEW above AS SELECT * FROM v;
        CREATE MATERIALIZED VIEW m AS SELECT * FROM v;
        CREATE MATERIALIZED VIEW n AS SELECT count(*) AS n FROM m""")
    assert rows(ann, "n") == [(3,)]
    restrict(admin)
    ann.run("CREATE TABLE copy AS SELECT * FROM t")
    assert [rows(ann, name) for name in ["above", "m", "copy", "n"]] == [SEEN] * 3 + [[(2,)]]
    admin.run("CREATE ROW FILTER first ON v FOR USER ann USING (id = 1)")
    assert rows(ann, "above") == rows(ann, "m") == SEEN[:1]
    for sql in ["CREATE MATERIALIZED VIEW own AS SELECT * FROM t",
                "ALTER MATERIALIZED VIEW m REBUILD", "SELECT * FROM m TABLESAMPLE (9 ROWS)"]:
        with fails("Permission denied"):
            ann.run(sql)
    admin.script("DROP VIEW v; DROP TABLE t; DROP MATERIALIZED VIEW m")
    assert (rows(ann, "n"), rows(admin, "n")) == ([], [(3,)])


def test_writes_leave_what_is_hidden(admin, ann):
    restrict(admin)
    ann.script("""
        UPDATE t SET name = concat(name, ssn) WHERE ssn <> '33';
        MERGE INTO t USING (VALUES (2), (3)) s(n) ON id = n
            WHEN MATCHED THEN UPDATE SET name = ssn
            WHEN NOT MATCHED THEN INSERT VALUES (n + 2, 'new', '444-44', 'us')""")
    hidden = [ROWS[1], (4, "new", "444-44", "us")]
    assert rows(admin) == sorted([(1, "ann11", "111-11", "eu"), (3, "33", "333-33", "eu")] + hidden)
    for sql in ["UPDATE t SET ssn = ssn", "INSERT OVERWRITE t SELECT * FROM t", "OPTIMIZE TABLE t",
                "MERGE INTO t USING t s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *",
                "TRUNCATE TABLE t", "ALTER TABLE t DROP PARTITION (region = 'us')", "DROP TABLE t",
                "ALTER TABLE t EXECUTE ROLLBACK(1)", "CREATE OR REPLACE TABLE t (id INT)"]:
        with fails("Permission denied"):
            ann.run(sql)
    admin.run("ALTER TABLE t ADD CONSTRAINT c CHECK (name <> ssn)")
    with fails("under a CHECK"):
        ann.run("UPDATE t SET name = '111-11'")
    ann.run("DELETE t FROM t JOIN (SELECT 1 AS n UNION ALL SELECT 2) s ON id = n")
    assert rows(ann) == [(3, "33", "33", "eu")]
    ann.run("DELETE FROM t")
    assert rows(admin) == hidden


def test_policies_follow_their_table_and_columns(admin, ann):
    admin.run("ALTER TABLE t ADD COLUMNS (pin INT)")
    admin.run("UPDATE t SET pin = 7")
    past = f"u FOR SYSTEM_VERSION AS OF {admin.run('DESCRIBE HISTORY t')[-1][1]}"
    restrict(admin)
    admin.script("""
        ALTER TABLE t DROP COLUMN pin; ALTER TABLE t RENAME TO u;
        ALTER TABLE u CHANGE ssn code STRING; ALTER TABLE u CHANGE name ssn STRING""")
    assert rows(ann, "u") == SEEN
    assert sorted(ann.run(f"SELECT name, ssn, pin FROM {past}")) == [
        ("ann", "11", None), ("cy", "33", None)]
    for change in ["DROP COLUMN code", "CHANGE code code VARCHAR(9)"]:
        with fails("column mask tail needs the column code"):
            admin.run(f"ALTER TABLE u {change}")
    admin.run("CREATE OR REPLACE TABLE u AS SELECT * FROM u")
    assert rows(ann, "u") == SEEN
    admin.run("CREATE OR REPLACE TABLE u AS SELECT id, code AS ssn, region FROM u")
    with fails("cannot be applied"):
        rows(ann, "u")
    admin.script("DROP TABLE u; CREATE TABLE u AS SELECT 1 AS id")
    assert rows(ann, "u") == [(1,)]


def test_a_materialized_view_outlasts_a_replaced_and_renamed_source(admin, ann):
    admin.run("CREATE MATERIALIZED VIEW m AS SELECT * FROM t")
    restrict(admin)
    admin.run("CREATE OR REPLACE TABLE t AS SELECT * FROM t")
    assert rows(ann, "m") == SEEN
    admin.run("ALTER TABLE t RENAME TO u")
    assert rows(ann, "u") == SEEN
    for _ in range(2):
        with fails("not found|cannot be read"):
            rows(ann, "m")
        admin.run("CREATE OR REPLACE TABLE u AS SELECT * FROM u")


def test_a_materialized_view_remembers_where_its_rows_came_from(admin, ann):
    admin.script("""
        CREATE VIEW v AS SELECT * FROM t;
        CREATE MATERIALIZED VIEW m AS SELECT * FROM v;
        CREATE MATERIALIZED VIEW n AS SELECT * FROM m;
        CREATE TABLE empty LIKE t; CREATE OR REPLACE VIEW v AS SELECT * FROM empty;
        ALTER MATERIALIZED VIEW m REBUILD""")
    assert rows(ann, "n") == ROWS
    admin.script("""
        CREATE MATERIALIZED VIEW o AS SELECT * FROM n; DROP MATERIALIZED VIEW n;
        CREATE TABLE n LIKE t""")
    restrict(admin)
    assert (rows(ann, "o"), rows(admin, "o")) == ([], ROWS)


def test_an_update_cannot_lift_a_mask(admin, ann):
    admin.run("CREATE COLUMN MASK m ON t (ssn) FOR USER ann USING "
              "(if(name = current_user(), ssn, NULL))")
    for sql in ["UPDATE t SET name = 'ann'",
                "MERGE INTO t USING (SELECT 2 n) s ON true WHEN MATCHED THEN UPDATE SET name = n"]:
        with fails("setting the column name"):
            ann.run(sql)
    ann.run("UPDATE t SET id = -id")
    assert ann.run("SELECT id, ssn FROM t ORDER BY id") == [(-3, None), (-2, None), (-1, "111-11")]


def test_a_stranger_cannot_make_a_mapping_table_again(admin, ann):
    create = "CREATE OR REPLACE ROW FILTER f ON t FOR USER ann USING (id IN (SELECT n FROM ids))"
    admin.script(f"CREATE VIEW ids AS SELECT 1 AS n; {create}; DROP VIEW ids")
    ann.run("CREATE TABLE ids AS SELECT 2 AS n")
    with fails("cannot be applied"):
        rows(ann)
    admin.run(create)
    assert rows(ann) == ROWS[1:2]
    admin.script("DROP TABLE ids; CREATE VIEW ids AS SELECT 3 AS n")
    assert rows(ann) == ROWS[2:]


def test_plain_files_keep_their_values_under_the_mask(server, admin, ann):
    (server.data / "moved").mkdir()
    (server.data / "moved/0").write_text("a\x01secret\n")
    admin.script(f"""
        CREATE EXTERNAL TABLE e (a STRING, b STRING) LOCATION '{server.data}/moved';
        CREATE COLUMN MASK m ON e (b) FOR USER ann USING (NULL);
        ALTER TABLE e CHANGE b c STRING""")
    assert rows(ann, "e") == [("a", None)]
    for change in ["CHANGE c c STRING FIRST", "ADD COLUMNS (b STRING)", "REPLACE COLUMNS (a INT)"]:
        with fails("needs the column c"):
            admin.run(f"ALTER TABLE e {change}")


def test_an_owner_sets_policies_with_their_own_sight(server, admin, ann):
    theirs = f"{admin.database}_own"
    admin.script(f"CREATE DATABASE {theirs}; ALTER DATABASE {theirs} SET OWNER USER ann")
    restrict(admin)
    ann.script(f"""
        CREATE TABLE {theirs}.o AS SELECT 'x' AS c; GRANT SELECT ON {theirs}.o TO USER bob;
        CREATE ROW FILTER nobody ON {theirs}.o FOR ROLE public USING (false)""")
    bob = server.connect("bob")
    assert (rows(ann, f"{theirs}.o"), rows(bob, f"{theirs}.o")) == ([("x",)], [])
    assert len(ann.run("SHOW POLICIES")) == ann.value("SELECT count(*) FROM sys.policies") == 1
    peek = f"CREATE COLUMN MASK peek ON {theirs}.o (c) FOR USER ann USING (SELECT min(ssn) FROM t)"
    with fails("GRANT OPTION"):
        ann.run(peek)
    admin.run("GRANT SELECT ON t TO USER ann WITH GRANT OPTION")
    ann.run(peek)
    assert rows(ann, f"{theirs}.o") == [("11",)]
    ann.run(f"CREATE ROW FILTER circle ON {theirs}.o FOR USER ann "
            f"USING (c IN (SELECT c FROM {theirs}.o))")
    with fails("cannot be applied"):
        rows(ann, f"{theirs}.o")
    ann.script(f"""DROP ROW FILTER circle ON {theirs}.o; DROP COLUMN MASK peek ON {theirs}.o;
                   DROP TABLE {theirs}.o""")


def test_policies_need_authorization(tmp_path):
    settings = tmp_path / "penstock.conf"
    settings.write_text("authorization = off\n")
    create = "CREATE ROW FILTER f ON v FOR ROLE public USING (false)"
    with Server(tmp_path, ["--config", str(settings)], admins="admin") as server:
        admin = server.connect()
        admin.script("CREATE VIEW v AS SELECT 1 AS n; GRANT SELECT ON v TO USER ann")
        with fails("authorization=on"):
            admin.run(create)
        settings.write_text("authorization = on\n")
        server.reload()
        admin.run(create)
        settings.write_text("authorization = off\n")
        server.reload()
        assert "need authorization=on" in server.log()
        assert rows(server.connect("ann"), "v") == []
        server.stop()
        with pytest.raises(RuntimeError, match="need authorization=on"):
            server.start()
