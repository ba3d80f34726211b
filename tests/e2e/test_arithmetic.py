"""Arithmetic against Python's exact numbers, and how literals are converted."""

import functools
import math
import operator
import random
from decimal import Decimal
from fractions import Fraction

import pytest

from harness.client import ServerError
from harness.duckdb import write_parquet
from workloads import history

ROWS = 40
DECIMALS = [(2, 2), (4, 1), (9, 0), (12, 2), (17, 9), (18, 0), (19, 4), (30, 25), (38, 0), (38, 10),
            (38, 38)]
INTEGERS = {"tinyint": 8, "smallint": 16, "int": 32, "bigint": 64}
OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if b else None,
    "%": lambda a, b: a - b * math.trunc(Fraction(a) / b) if b else None,
}


def draw(choose, limit):
    """A whole number below the limit in size: at an edge, or with any count of digits."""
    size = choose.choice([0, 1, limit - 1, limit // 2, choose.randrange(limit),
                          choose.randrange(limit) // 10 ** choose.randrange(len(str(limit)))])
    return choose.choice([size, -size])


def spell(units, scale):
    return format(Decimal(f"{units}e-{scale}"), "f")


def rounded(value, kind):
    precision, scale = map(int, kind.removeprefix("decimal(").removesuffix(")").split(","))
    units = math.floor(abs(value) * 10 ** scale + Fraction(1, 2))
    return spell(units if value > 0 else -units, scale) if units < 10 ** precision else None


@pytest.fixture
def load(start_server, tmp_path):
    """Stores columns c0, c1, ... of these types and texts, and gives a way to select from them."""
    def create(kinds, columns):
        rows = ", ".join(str(row) for row in zip(map(str, range(ROWS)), *columns))
        names = ["k", *(f"c{index}" for index in range(len(kinds)))]
        typed = list(zip(names, ["int", *kinds]))
        write_parquet(tmp_path / "data/0.parquet",
                      f"SELECT {', '.join(f'{name}::{kind} {name}' for name, kind in typed)} "
                      f"FROM (VALUES {rows}) written({', '.join(names)})")
        client = start_server(data_dirs=tmp_path / "data").connect()
        client.run(f"CREATE EXTERNAL TABLE t ({', '.join(map(' '.join, typed))}) "
                   f"STORED AS PARQUET LOCATION '{tmp_path}/data'")

        def select(expressions):
            sql = f"SELECT {', '.join(expressions)} FROM t ORDER BY k"
            operation = client.start(sql, wait=True)
            return zip((kind for _, kind in operation.columns()), zip(*operation.rows()))
        return select
    return create


def test_decimals_are_exact_then_rounded_half_up_and_null_past_their_type(load):
    choose = random.Random(1)
    columns = [[spell(draw(choose, 10 ** precision), scale) for _ in range(ROWS)]
               for precision, scale in DECIMALS]
    kinds = [f"decimal({precision},{scale})" for precision, scale in DECIMALS]
    select = load(kinds, columns)
    values = [list(map(Fraction, column)) for column in columns]
    pairs = [(left, right) for left in range(len(kinds)) for right in range(len(kinds))]

    for sign, operation in OPERATIONS.items():
        answers = select(f"c{left} {sign} c{right}" for left, right in pairs)
        for (left, right), (kind, got) in zip(pairs, answers, strict=True):
            exact = map(operation, values[left], values[right])
            expected = tuple(None if value is None else rounded(value, kind) for value in exact)
            assert got == expected, f"{kinds[left]} {sign} {kinds[right]}"

    for source in ("c{}", "CAST(c{} AS STRING)"):
        answers = select(f"CAST({source.format(left)} AS {kinds[right]})" for left, right in pairs)
        for (left, _), (kind, got) in zip(pairs, answers, strict=True):
            assert got == tuple(rounded(value, kind) for value in values[left]), (kinds[left], kind)

    answers = select(f"CAST(c{index} AS DOUBLE)" for index in range(len(kinds)))
    assert [got for _, got in answers] == [tuple(map(float, column)) for column in columns]


def test_integers_wrap_around_in_the_wider_type(load):
    choose = random.Random(2)
    values = [[draw(choose, 2 ** (bits - 1)) - choose.randrange(2) for _ in range(ROWS)]
              for bits in INTEGERS.values()]
    kinds = list(INTEGERS)
    select = load(kinds, [list(map(str, column)) for column in values])
    cases = [(left, sign, right) for left in range(4) for sign in "+-*%" for right in range(4)]

    answers = select(f"c{left} {sign} c{right}" for left, sign, right in cases)
    for (left, sign, right), (kind, got) in zip(cases, answers, strict=True):
        assert kind == kinds[max(left, right)]
        half = 2 ** (INTEGERS[kind] - 1)
        exact = map(OPERATIONS[sign], values[left], values[right])
        assert got == tuple(None if value is None else (value + half) % (2 * half) - half
                            for value in exact), f"{kinds[left]} {sign} {kinds[right]}"


LITERALS = [
    "NULL", "true", "-128Y", "300S", "-7", "9007199254740993L", "0.1F", "-2.5D", "1e300", "-2.57",
    "99999999999999999999.5", "' 2.7'", "'x'", "'2020-01-02 03:04:05.6'", "CAST('7' AS CHAR(3))",
    "CAST('é' AS BINARY)", "DATE '2020-01-02'", "TIMESTAMP '1969-12-31 23:59:59.5'",
    "INTERVAL 14 MONTHS", "INTERVAL '-1 2:03:04.5' DAY TO SECOND", "array(1)",
]
TARGETS = ["BOOLEAN", *INTEGERS, "FLOAT", "DOUBLE", "DECIMAL(4,1)", "DECIMAL(38,10)", "STRING",
           "VARCHAR(2)", "CHAR(4)", "BINARY", "DATE", "TIMESTAMP"]


def answer(client, sql):
    """A refusal has a position. An error without one came from the engine, which is a fault."""
    try:
        operation = client.start(sql, wait=True)
        return repr(([kind for _, kind in operation.columns()], operation.rows()))
    except ServerError as error:
        assert str(error).startswith("line 1"), f"{sql}: {error}"
        return None


def test_a_literal_is_cast_as_a_column_is(admin):
    for literal in LITERALS:
        casts = [f"CAST({{0}} AS {target})" for target in TARGETS]
        listed = ", ".join(cast for cast in casts
                           if answer(admin, "SELECT " + cast.format(literal)))
        if listed:
            assert answer(admin, "SELECT " + listed.format(literal)) == answer(
                admin, f"SELECT {listed.format('c')} FROM (SELECT {literal} c) t"), literal


def test_a_literal_of_another_type_still_lets_the_scan_skip(start_server, tmp_path):
    path = tmp_path / "data/0.parquet"
    write_parquet(path, "SELECT range::INT i, (range / 100)::DECIMAL(12,2) price, "
                        "DATE '2000-01-01' + (range // 1000)::INT sold, hash(range) / 7 noise "
                        "FROM range(1000000)")
    client = start_server(data_dirs=path.parent).connect()
    client.run("CREATE EXTERNAL TABLE t (i INT, price DECIMAL(12,2), sold DATE, noise DOUBLE) "
               f"STORED AS PARQUET LOCATION '{path.parent}'")
    counts = {"i = '5'": 1, "i IN (1.0, '2', 3L)": 3, "i < 5 + 5": 10, "price < 1": 100,
              "'0.5' >= price": 51, "price BETWEEN 0.06 - 0.01 AND 0.06 + 0.01": 3,
              "sold = '2000-1-2'": 1000, "sold < DATE '2000-01-01' + INTERVAL 2 DAYS": 2000}
    for condition, count in counts.items():
        operation = client.start(f"SELECT count(*), max(noise) FROM t WHERE {condition}", wait=True)
        assert operation.rows()[0][0] == count, condition
        assert history(client, operation)["bytes_read"] < path.stat().st_size / 5, condition


@pytest.mark.parametrize("step", ["+ 1Y", "+ 0.5", "* 1.0000000001", "|| ''"])
def test_an_expression_may_be_as_deep_as_the_manual_says(admin, step):
    [(value,)] = admin.run(f"SELECT c {' '.join([step] * 390)} FROM (SELECT 7 c) t")
    assert float(value) == pytest.approx({"+ 1Y": 397, "+ 0.5": 202}.get(step, 7))


@pytest.mark.parametrize("kind", INTEGERS)
def test_the_mean_of_integers_is_that_of_their_doubles(start_server, tmp_path, kind):
    """The file has a dictionary for `few` and none for `many`. The last group is all NULL."""
    path = tmp_path / "data/0.parquet"
    limit = 2 ** min(INTEGERS[kind] - 1, 35)
    write_parquet(path, f"""
        SELECT range AS id, range % 5 AS g,
            (CASE WHEN g < 4 AND id % 7 > 0 THEN id % 151 - 100 END)::{kind} few,
            (CASE WHEN g < 4 THEN id * 7654321 % {2 * limit} - {limit} END)::{kind} many
        FROM range(10000)""")
    client = start_server(data_dirs=path.parent).connect()
    client.run(f"CREATE EXTERNAL TABLE t (id BIGINT, g BIGINT, few {kind}, many {kind}) "
               f"STORED AS PARQUET LOCATION '{path.parent}'")
    for query in ["SELECT avg({0}), avg(DISTINCT {0}) FROM t",
                  "SELECT avg({0}) FROM t WHERE id < 0",
                  "SELECT avg({0}), avg({0}) FILTER (WHERE id > 99) FROM t GROUP BY g ORDER BY g",
                  "SELECT avg({0}) FROM t WHERE id % 3 = 0 GROUP BY g ORDER BY g",
                  "SELECT avg({0}) OVER (PARTITION BY g), avg({0}) OVER (ORDER BY id ROWS 40 "
                  "PRECEDING) FROM t ORDER BY id LIMIT 200"]:
        for value in ["few", "many", f"CAST(-3 AS {kind})"]:
            assert client.run(query.format(value)) == client.run(
                query.format(f"CAST({value} AS DOUBLE)")), query.format(value)


def test_the_mean_of_large_integers_rounds_at_each_step(admin):
    choose = random.Random(1)
    lists = [[2 ** 53, 1, 1], [-2 ** 53, -1, -1], [2 ** 53 + 1, -2 ** 53], [-3, 2 ** 53 + 1]]
    lists += [[draw(choose, 2 ** choose.choice([8, 53, 55, 63])) for _ in range(6)]
              for _ in range(ROWS)]
    for values in lists:
        total = functools.reduce(operator.add, map(float, values))
        array = ", ".join(f"{value}L" for value in values)
        assert admin.run(f"SELECT avg(v) FROM (SELECT explode(array({array})) v) t") == [
            (total / len(values),)], values
