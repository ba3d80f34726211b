"""Answers that need more values or files than a golden case holds."""

import operator
import random
from decimal import Decimal

OPERATORS = {"=": operator.eq, "<": operator.lt, ">=": operator.ge}


def test_text_and_decimals_compare_as_exact_numbers(admin):
    dice = random.Random(7)
    units = [dice.choice((-1, 1)) * dice.randrange(10 ** dice.randint(1, 38)) for _ in range(40)]
    numbers = [Decimal(f"{unit}e-9") for unit in [0, *units]]
    texts = [f"{number:{form}}" for number in numbers for form in "fe"]
    texts += [f"{number:f}{'0' * dice.randrange(40)}1" for number in numbers]
    texts += [f"{unit + 1}e-9" for unit in units]

    def exploded(values):
        return "explode(array(" + ", ".join(f"'{value}'" for value in values) + "))"

    for symbol, holds in OPERATORS.items():
        found = admin.run(
            f"SELECT n, t FROM (SELECT {exploded(numbers)} AS n) a "
            f"JOIN (SELECT {exploded(texts)} AS t) b ON CAST(n AS DECIMAL(38,9)) {symbol} t")
        assert sorted(found) == sorted((str(number), text) for number in numbers for text in texts
                                       if holds(number, Decimal(text))), symbol


def test_an_estimate_reads_the_largest_file_first(admin, data_dir, tmp_path):
    folder = data_dir / tmp_path.name
    parts = {"a": [40, 41, 90], "b": [10, 11, 30, 31, 55, 70, 99], "c": [20, 60, 61, 80]}
    for name, values in parts.items():
        (folder / f"p={name}").mkdir(parents=True)
        (folder / f"p={name}" / "rows").write_text("".join(f"{value}\n" for value in values))
    admin.run(f"CREATE EXTERNAL TABLE spread (v INT) PARTITIONED BY (p STRING) LOCATION '{folder}'")
    admin.run("MSCK REPAIR TABLE spread")
    estimate = "SELECT percentile_approx(v, 0.5, 3), sum(v * ascii(p)) FROM "

    def in_order(names):
        rows = ", ".join(f"({value}, '{name}')" for name in names for value in parts[name])
        return admin.run(f"{estimate} (VALUES {rows}) t (v, p)")

    assert admin.run(estimate + "spread") == in_order("bca") != in_order("abc")
