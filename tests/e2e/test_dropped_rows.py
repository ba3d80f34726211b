"""A function does not fail on a row that a query never gives it."""

import pytest

from workloads import fails

ROWS = 3000
BAD = "id % 100 = 7"


@pytest.fixture
def admin(admin):
    """As patterns, the values of s are malformed in the bad rows, and few enough to be indexed."""
    admin.script(f"""
        CREATE TABLE t AS
        SELECT id, if({BAD}, '(gone', 'a') AS s, array(named_struct('m', map('k', id))) AS nested
        FROM (SELECT posexplode(split(space({ROWS - 1}), ' ')) AS (id, blank)) n""")
    return admin


def test_rows_that_a_condition_keeps_away(admin):
    good = [(n, True, f'[{{"m":{{"k":{n}}}}}]') for n in range(ROWS) if n % 100 != 7]
    assert admin.run(f"SELECT id, 'a' RLIKE s, nested FROM t WHERE NOT {BAD}") == good
    assert admin.value(f"SELECT sum(if({BAD}, 0, CAST('a' RLIKE s AS INT))) FROM t") == len(good)
    admin.run(f"CREATE TABLE copy AS SELECT 'a' RLIKE s AS m FROM t WHERE NOT {BAD}")
    assert admin.value("SELECT count(*) FROM copy WHERE m") == len(good)
    with fails(r"\(gone"):
        admin.run("SELECT 'a' RLIKE s FROM t")


def test_deleted_rows(admin):
    admin.run(f"DELETE FROM t WHERE {BAD}")
    assert admin.value("SELECT count(*) FROM t WHERE 'a' RLIKE s") == ROWS * 99 // 100
    admin.run("DELETE FROM t WHERE 'a' RLIKE s AND id > 0")
    assert admin.run("SELECT id FROM t") == [(0,)]


def test_a_true_failure_after_rows_that_cannot_be_repeated(admin):
    admin.run("CREATE TABLE long AS SELECT if(n = 299999, '(last', 'a') AS s "
              "FROM (SELECT posexplode(split(space(299999), ' ')) AS (n, blank)) n")
    with fails(r"\(last"):
        admin.run("SELECT rand(), 'a' RLIKE s FROM long")
