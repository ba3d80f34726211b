"""NOT NULL, DEFAULT and CHECK, in each statement that writes rows."""

import itertools

import pytest

from harness.server import Server
from workloads import fails

NUMBERS = itertools.count()
MERGE = "MERGE INTO t USING (SELECT 1 AS k UNION ALL SELECT 5) s ON id = k WHEN"


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def server(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("constraints"), data_dirs=lake) as server:
        yield server


@pytest.fixture
def db(server):
    client = server.connect()
    name = f"d{next(NUMBERS)}"
    client.script(f"""CREATE DATABASE {name}; USE {name};
        CREATE TABLE t (id INT NOT NULL, n INT CHECK (n > 0), s STRING DEFAULT "it's",
                        CONSTRAINT ordered CHECK (n <= id * 10))
          ROW FORMAT DELIMITED FIELDS TERMINATED BY ',';
        INSERT INTO t VALUES (1, 1, 'a'), (2, NULL, NULL)""")
    return client


def rows(client, table="t"):
    return sorted(client.run(f"SELECT * FROM {table}"), key=repr)


def test_a_row_that_breaks_one_fails_its_statement(db, lake):
    (lake / "rows").write_text("3,1,a\nx,1,a\n")
    null, check = "NOT NULL constraint .* the column id", r"CHECK constraint .* test \(?n > 0"
    for sql, message in [
        ("INSERT INTO t VALUES (3, 1, ''), (NULL, 1, '')", null),
        ("INSERT INTO t (n) VALUES (1)", null),
        ("INSERT OVERWRITE TABLE t SELECT id, -n, s FROM t ORDER BY id LIMIT 1", check),
        ("INSERT INTO t VALUES (1, 11, '')", "CHECK constraint ordered violated"),
        ("UPDATE t SET id = n", null), ("UPDATE t SET id = 0", "ordered"),
        ("UPDATE t SET id = DEFAULT WHERE id = 2", null),
        (f"{MERGE} MATCHED THEN UPDATE SET n = 0", check),
        (f"{MERGE} NOT MATCHED THEN INSERT (n) VALUES (k)", null),
        (f"LOAD DATA LOCAL INPATH '{lake}/rows' INTO TABLE t", null),
    ]:
        with fails(message):
            db.run(sql)
    assert rows(db) == [(1, 1, "a"), (2, None, None)]


def test_only_the_rows_that_are_written_count(db):
    db.script(f"""INSERT INTO t SELECT n + 2, n, s FROM t WHERE n IN (SELECT max(n) FROM t);
                  UPDATE t SET id = n + 3 WHERE s = 'a' AND id > 1; DELETE FROM t WHERE id = 2;
                  {MERGE} MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (k, k, 'm');
                  OPTIMIZE TABLE t""")
    assert rows(db) == [(4, 1, "a"), (5, 5, "m")]


def test_a_default_fills_what_is_left_out_or_asked_for(db):
    db.script(f"""INSERT INTO t (id) VALUES (3); INSERT INTO t VALUES (4, DEFAULT, default);
                  INSERT INTO t (s, id) SELECT NULL, 6; UPDATE t SET s = DEFAULT WHERE id = 1;
                  {MERGE} NOT MATCHED THEN INSERT (id) VALUES (k)""")
    assert [s for _, _, s in rows(db)] == ["it's", None, "it's", "it's", "it's", None]


def test_a_default_is_worked_out_for_the_statement_that_uses_it(db, server):
    table = db.value("SELECT current_database()") + ".stamped"
    db.run("CREATE TABLE stamped (n INT, who STRING DEFAULT current_user(), "
           "day DATE DEFAULT current_date(), off INT NOT NULL DISABLE)")
    server.connect("ann").run(f"INSERT INTO {table} (n) VALUES (1)")
    assert db.run("SELECT who, datediff(current_date(), day) <= 1, off FROM stamped") == [
        ("ann", True, None)]
