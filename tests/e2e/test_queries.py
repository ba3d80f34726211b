"""Hive's spelling of a query, its errors, and the limits on its size."""

import re

import pytest

from harness.server import SOURCE
from workloads import SMALL, SMALL_ROWS, fails

MANUAL = SOURCE / "docs/sql.md"


def test_string_literals_are_hives(admin):
    expected = {
        r"'it\'s'": "it's", '"double"': "double", r'''"a\"b'c"''': "a\"b'c", "''": "",
        r"'\t\n\r\b\Z\\'": "\t\n\r\b\x1a\\", r"'a\0b'": "a\0b", r"'\101\u00e9'": "Aé",
        r"'\uD83D\uDEB2'": "🚲", r"'\q\%\_'": r"q\%\_", "'a' \"b\"": "ab", "'it''s'": "its",
        "'; -- /* `'": "; -- /* `", r"'50%' LIKE '50\%'": True, r"'50x' LIKE '50\%'": False,
        r"'a1' RLIKE '\\d'": True,
    }
    assert {sql: admin.value(f"SELECT {sql}") for sql in expected} == expected


def test_literals_and_expressions_have_types(admin):
    expected = {
        "1Y": ("tinyint", 1), "1S": ("smallint", 1), "1": ("int", 1), "1L": ("bigint", 1),
        "2147483648": ("bigint", 2**31), "1.50": ("decimal(2,1)", "1.5"),
        ".5BD": ("decimal(1,1)", "0.5"), "1.5e3": ("double", 1500), "1D": ("double", 1),
        "9" * 30: ("decimal(30,0)", "9" * 30), "true": ("boolean", True),
        "DATE '2020-01-02'": ("date", "2020-01-02"), "5 / 2": ("double", 2.5),
        "1 / 0": ("double", None), "CAST('x' AS INT)": ("int", None),
        "CAST(2.7 AS INT)": ("int", 2), "CAST(1 AS DECIMAL)": ("decimal(10,0)", "1"),
        "CAST('abc' AS VARCHAR(2))": ("varchar(2)", "ab"), "sum(1)": ("bigint", 1),
        "NULL <=> NULL": ("boolean", True), "1!=-1": ("boolean", True),
    }
    query = admin.start("SELECT " + ", ".join(expected), wait=True)
    [row] = query.rows()
    assert dict(zip(expected, zip([kind for _, kind in query.columns()], row))) == expected


def test_backticks_quote_names_and_results_are_named_as_in_hive(admin):
    query = admin.start('SELECT `N`, `from`.n + 1, 2 `a``b`, 3 `Größe "x"`, 4 value, 5 `select` '
                        "FROM `default`.`Numbers` `from` WHERE `from`.`n` = 0", wait=True)
    assert [name for name, _ in query.columns()] == [
        "n", "_c1", "a`b", 'größe "x"', "value", "select"]
    assert query.rows() == [(0, 1, 2, 3, 4, 5)]


def test_clauses(admin):
    expected = {
        "SELECT n FROM t ORDER BY n": [0, 1, 2, None],
        "SELECT n FROM t ORDER BY n DESC LIMIT 1, 2; -- the end": [2, 1],
        "SELECT n FROM t LEFT SEMI JOIN (SELECT 1 m) u ON n = m": [1],
        "SELECT n FROM t WHERE n > (SELECT avg(n) FROM t)": [2],
        "SELECT n FROM t MINUS SELECT n FROM t WHERE n < 2 ORDER BY 1": [2, None],
        "SELECT count(n) FROM t GROUP BY ROLLUP (n) HAVING count(n) > 1": [3],
        "SELECT sum(n) OVER (ORDER BY n) FROM t ORDER BY 1": [0, 1, 3, 3],
    }
    head = "WITH t AS (SELECT nullif(n, 3) n FROM numbers WHERE n < 4) "
    assert {sql: [n for n, in admin.run(head + sql)] for sql in expected} == expected


def test_a_syntax_error_gives_line_column_and_what_was_expected(admin):
    for sql, line, column, found, expected in [
        ("select from where", 1, 8, "'from'", "an expression"),
        ("SELECT 1 +", 1, 11, "the end of the statement", "an expression"),
        ("SELECT n\nFROM numbers\n  GROUP n", 3, 9, "'n'", "BY"),
        ("SELECT n, FROM numbers", 1, 11, "'FROM'", "an expression"),
        ("SELECT * FROM", 1, 14, "the end of the statement", "a name"),
        ("SELECT (1", 1, 10, "the end of the statement", "',', ')' or an operator"),
        ("SELECT CASE WHEN 1 END", 1, 20, "'END'", "THEN or an operator"),
        ("WITH w AS SELECT 1", 1, 11, "'SELECT'", "'('"),
        # Neither wide characters nor the respelling of what comes first may move the column.
        ("/* é */ SELECT 'é\\'', 1L, CAST(`é`) x", 1, 35, "')'", "AS or an operator"),
    ]:
        with fails("syntax error") as caught:
            admin.run(sql)
        assert (str(caught.value), caught.value.sqlstate) == (
            f"line {line}, column {column}: syntax error at {found}: expected {expected}", "42000")


def test_other_errors_speak_of_the_users_own_text(admin):
    for sql, start, sqlstate in [
        ("SELECT 'a", "line 1, column 8: syntax error: this quote never ends", "42000"),
        ("SELECT 1 AS ``", "line 1, column 13: a name cannot be empty", "42000"),
        ("SELECT\n nope FROM numbers", 'line 2, column 2: Referenced column "nope"', "42000"),
        ("SELECT 1 FROM nope", "line 1, column 15: SemanticException", "42S02"),
        ("SELECT nope(1)", "line 1, column 8: the function nope is not supported", "0A000"),
        ("SELECT 1 FROM numbers UNIQUEJOIN x", "line 1, column 23: UNIQUEJOIN", "0A000"),
        ("SELECT 'é', n + array(1) FROM numbers", "line 1, column 15: ", "42000"),
        ("SELECT 1, n, max(n) FROM numbers", "line 1, column 11: Expression not in GROUP", "42000"),
        ("SELECT 1, DATE '2020-13-01'", "line 1, column 11: ", "42000"),
        ("SELECT (SELECT n FROM numbers)", "A scalar subquery gave more than one row", "22000"),
    ]:
        with fails("^" + re.escape(start)) as caught:
            admin.run(sql)
        assert caught.value.sqlstate == sqlstate


def nested(before, core, after, depth):
    return "SELECT " + before * depth + core + after * depth


def doubling_with(depth):
    entries = "".join(f", w{i + 1} AS (SELECT * FROM w{i} UNION SELECT * FROM w{i})"
                      for i in range(depth))
    return f"WITH w0 AS (SELECT 1){entries} SELECT * FROM w{depth}"


def test_a_query_that_nests_too_deeply_is_refused(admin):
    for build, allowed, refused, message in [
        (lambda n: nested("(", "1", ")", n), 200, 201, "column 208: brackets nest at most 200"),
        (lambda n: nested("", "1", " * 1", n), 50, 400, "an expression nests at most 400 deep"),
        (lambda n: nested("- ", "1", "", n), 50, 100_000, "nests more than 1000 deep"),
        (lambda n: nested("", "1", " UNION SELECT 1", n), 50, 5000, "nests more than 1000 deep"),
        # The engine's work on each of these at least doubles with every level.
        (lambda n: nested("nullif(", "1", ", 2)", n), 5, 60, "grows too large"),
        (lambda n: nested("CASE ", "1", " WHEN 1 THEN 1 WHEN 2 THEN 2 END", n), 5, 60,
         "grows too large"),
        (lambda n: nested("(", "true", " BETWEEN true AND true)", n), 5, 60, "BETWEENs"),
        (lambda n: nested("(SELECT ", "1", ")", n), 10, 100, "scalar subqueries"),
        (doubling_with, 5, 100, "WITH entries"),
    ]:
        assert admin.value(build(allowed)) == 1
        with fails(message) as caught:
            admin.run(build(refused))
        assert caught.value.sqlstate == "54000"


def test_a_query_that_grows_too_large_in_a_view_names_the_view(start_server):
    client = start_server().connect()
    client.run("CREATE VIEW wide AS " + nested("nullif(", "n", ", 2)", 12)
               + " AS n FROM (SELECT 1 n) t")
    client.run("CREATE VIEW above AS SELECT n FROM wide")
    with fails("the query grows too large") as caught:
        client.run("SELECT 1" + " UNION ALL SELECT n FROM above" * 300)
    assert re.search(r"line 1, column \d+: the view default.above cannot be read: "
                     r"the view default.wide cannot be read: line 1, column \d+: the query",
                     str(caught.value))


@pytest.mark.parametrize("selected, ordered", [
    ("ndv(n)", "count(DISTINCT n)"),
    ("max(substr(s, 2))", "max(substring(s, 2))"),
    ("sum(trunc(n, 1))", "sum(truncate(n, 1))"),
    ("percentile(n, 0.5)", "percentile_cont(0.5) WITHIN GROUP (ORDER BY n)"),
])
def test_distinct_rows_are_ordered_by_a_synonym_of_their_aggregate(admin, selected, ordered):
    query = f"SELECT DISTINCT {selected} FROM (VALUES (1, 'ab'), (2, 'cd')) t(n, s) GROUP BY s"
    assert admin.run(f"{query} ORDER BY {ordered} DESC") == admin.run(f"{query} ORDER BY 1 DESC")


def test_aggregates_that_differ_only_in_a_name_stay_apart(admin):
    assert admin.run("SELECT day(max(floor_month(t))), day(max(floor_day(t))), max(least(1, n)), "
                     "max(greatest(1, n)) FROM (SELECT TIMESTAMP '2020-03-04 05:06:07' t, 2 n) u"
                     ) == [(1, 4, 1, 2)]


def test_a_long_flat_query_runs(admin):
    assert admin.run(SMALL.replace("n < 3", f"n IN {tuple(range(-5000, 3))}")) == SMALL_ROWS
    branches = " ".join(f"WHEN {i} THEN {-i}" for i in range(1000))
    assert admin.value(f"SELECT CASE abs(1 - 1000) {branches} END") == -999
    entries = "".join(f", w{i + 1} AS (SELECT n + 1 n FROM w{i})" for i in range(60))
    assert admin.value(f"WITH w0 AS (SELECT 0 n){entries} SELECT n FROM w60") == 60


def test_a_statement_may_be_as_long_as_max_statement_size(start_server):
    client = start_server(max_statement_size="64KB").connect()
    assert client.value("SELECT 1".ljust(65536)) == 1
    with fails("over the max_statement_size of 64KB"):
        client.run("SELECT 1".ljust(65537))
    assert client.value("SELECT 2") == 2


def test_the_manual_example_runs(admin):
    [query] = re.findall(r"```sql\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    assert admin.run(query) == [("tea", "14.5", 1), ("jam", "10.5", 2)]
