"""Forms of queries that need tables, views or a session of their own."""

import pytest

from harness.server import Server


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("forms") / "server") as server:
        server.connect().script("""
            CREATE TABLE t (id INT, name STRING);
            INSERT INTO t VALUES (1, 'a'), (2, 'b')""")
        yield server


@pytest.fixture
def client(shared):
    return shared.connect()


def columns_of(client, view):
    return [name for name, in client.run(f"SHOW COLUMNS IN {view}")]


def test_a_view_numbers_the_unnamed_by_their_places(client):
    client.script("""
        CREATE TABLE grows AS SELECT * FROM t;
        CREATE VIEW v AS SELECT 0, g.*, id + id, 5 AS `_c1`, 7 FROM grows g;
        CREATE VIEW over_v AS SELECT 8 AS a, 9 AS b, v.*, 6 AS c FROM v;
        ALTER TABLE grows ADD COLUMNS (later INT)""")
    assert columns_of(client, "v") == ["_c0", "id", "name", "_c3", "_c1", "_c5"]
    assert columns_of(client, "over_v") == ["a", "b", *columns_of(client, "v"), "c"]
    assert client.run("SELECT `_c3`, `_c5` FROM v ORDER BY id") == [(2, 7), (4, 7)]


def test_the_on_of_a_merge_takes_a_subquery(client):
    client.script("""
        CREATE TABLE merged AS SELECT * FROM t;
        MERGE INTO merged m USING t ON m.id = t.id AND t.id IN (SELECT max(id) FROM t)
        WHEN MATCHED THEN UPDATE SET name = 'old'
        WHEN NOT MATCHED THEN INSERT VALUES (t.id, 'new')""")
    assert sorted(client.run("SELECT * FROM merged")) == [(1, "a"), (1, "new"), (2, "old")]


def test_a_sessions_macros_are_among_its_functions(shared, client):
    client.script("CREATE TEMPORARY MACRO md4(s STRING, n INT) repeat(s, n);"
                  "CREATE TEMPORARY MACRO md5() 1")
    assert client.run("SHOW FUNCTIONS LIKE 'md*'") == [("md4",), ("md5",)]
    assert client.value("DESCRIBE FUNCTION MD4") == (
        "md4(s string, n int) - A temporary macro: repeat(s, n)")
    assert shared.connect().run("SHOW FUNCTIONS LIKE 'md*'") == [("md5",)]
