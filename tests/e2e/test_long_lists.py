"""Long IN lists and WITH clauses take another way through the compiler, to the same answers."""

import pytest

from workloads import fails

EVEN = ", ".join(str(n) for n in range(0, 3000, 2))


@pytest.fixture
def client(serve, tmp_path):
    (tmp_path / "warehouse").mkdir()
    _, admin = serve(warehouse_dir=tmp_path / "warehouse")
    admin.run("CREATE TABLE t (id INT, wide BIGINT, name STRING)")
    admin.run(r"""INSERT INTO t VALUES (-3, -3, 'it\'s "a\\b"'), (1, 1, ''), (2, 2, 'é')""")
    admin.run("INSERT INTO t VALUES (2998, 2998, 'k7'), (NULL, NULL, NULL)")
    return admin


def ids(client, condition):
    return [row[0] for row in client.run(f"SELECT id FROM t WHERE {condition} ORDER BY id")]


def test_a_long_list_keeps_the_rows_that_a_short_one_would(client):
    for column in ["id", "wide", "id + 0"]:
        assert ids(client, f"{column} IN ({EVEN})") == [2, 2998]
        assert ids(client, f"{column} NOT IN ({EVEN})") == [-3, 1]
    assert ids(client, f"id IN ({EVEN}, -3, 5, 7)") == [-3, 2, 2998]
    assert ids(client, f"id NOT IN (NULL, {EVEN})") == []
    assert ids(client, f"id IN ({EVEN}, 1.0) AND id < 9") == [1, 2]
    assert ids(client, f"(id IN ({EVEN}) OR id = 1) AND id < 9") == [1, 2]
    names = ", ".join(f"'k{n}'" for n in range(1500))
    assert ids(client, rf"""name IN ({names}, 'it\'s "a\\b"', '')""") == [-3, 1, 2998]
    assert ids(client, f"name IN ({names}, 'é')") == [2, 2998]


def test_long_lists_are_one_key_only_if_all_their_values_agree(client):
    sql = f"SELECT id IN ({EVEN}, 1), count(*) FROM t GROUP BY id IN ({EVEN}, %d) ORDER BY 1"
    assert client.run(sql % 1) == [(False, 1), (True, 3), (None, 1)]
    with fails("GROUP BY"):
        client.run(sql % 3)


def test_a_long_with_binds_as_a_short_one(client):
    entries = "w0 (a, b) AS (SELECT id, name FROM t), " + ", ".join(
        f"w{n} AS (SELECT a + 1 AS a FROM w{n - 1})" for n in range(1, 20))
    assert client.value(f"WITH {entries} SELECT max(a) FROM w19") == 3017
    assert client.value(f"SELECT * FROM (WITH {entries} SELECT max(b) FROM w0) x") == "é"
    assert client.value(f"WITH {entries} SELECT 1 + max(id) FROM t") == 2999
    assert client.run(f"WITH {entries} SELECT min(a) FROM w1 UNION SELECT min(a) FROM w2 "
                      "ORDER BY 1") == [(-2,), (-1,)]
    client.run(f"WITH {entries} INSERT INTO t SELECT a, a, 'new' FROM w3 WHERE a = 4")
    assert ids(client, "name = 'new'") == [4]
    with fails('Duplicate CTE name "w3"'):
        client.run(f"WITH {entries}, w3 AS (SELECT 1) SELECT 1")
    with fails("nothing"):
        client.run(f"WITH {entries}, bad AS (SELECT nothing FROM t) SELECT 1")


def test_thousands_of_entries_fit_the_analyzer(client):
    entries = ", ".join(f"w{n} AS (SELECT {n} AS a)" for n in range(5000))
    assert client.value(f"WITH {entries} SELECT a FROM w4999") == 4999
