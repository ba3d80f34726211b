"""Replays the recorded results of Impala's own tests in the Impala dialect.

Usage: PYTHONPATH=tests python3 tests/impala_replay.py CHECKOUT [--hive] [--list] [SUBJECT]...

CHECKOUT holds apache/impala. A subject is a file of QueryTest, such as exprs, or expr-test.
--list prints each case that is not the same, and --hive replays in Hive's dialect instead.
"""

import argparse
import math
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from harness import impala_cases, impala_tables
from harness.client import Client, Row, ServerError
from harness.impala_cases import Case
from harness.server import Server

SUBJECTS = """expr-test exprs decimal decimal-exprs date aggregation analytic-fns distinct chars
    utf8-string-functions values union top-n limit inline-view with-clause subquery joins
    outer-joins grouping-sets intersect except sort multiple-distinct-aggs alias
    utc-timestamp-functions""".split()
VERDICTS = ["same", "refused", "nanoseconds", "answered", "different"]
NANOSECONDS = re.compile(r":\d+\.\d{6}(?!0*\b)\d+")


def is_same_cell(expected: str, cell: Any, kind: str) -> bool:
    if expected == "NULL" or cell is None:
        return expected in ("NULL", "'NULL'") and cell is None
    if expected.startswith("regex:"):
        return bool(re.match(expected.removeprefix("regex:").strip(), str(cell)))
    if isinstance(cell, float):
        wanted = float(expected)
        return (math.isclose(wanted, cell, rel_tol=1e-6 if kind == "float" else 1e-9,
                             abs_tol=1e-14)
                or math.isnan(wanted) and math.isnan(cell))
    if isinstance(cell, bool):
        return expected.lower() == str(cell).lower()
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    unescaped = expected.replace("\\x00", "\0").replace("\\\\", "\\")
    return bool({expected, unescaped} & {text, f"'{text}'"})


def has_rows(case: Case, rows: list[Row], kinds: list[str]) -> bool:
    def is_same(expected: list[str], row: Row) -> bool:
        try:
            return len(expected) == len(row) and all(map(is_same_cell, expected, row, kinds))
        except ValueError:
            return False

    left = list(rows)
    for expected in case.rows:
        place = next((at for at, row in enumerate(left) if is_same(expected, row)), None)
        if place is None or (place and case.is_ordered):
            return False
        del left[place]
    return not left


def has_types(case: Case, kinds: list[str]) -> bool:
    """The files call CHAR, VARCHAR, BINARY and a bare NULL by more than one name."""
    texts = {"string", "char", "varchar", "binary"}
    return all(wanted in (kind, kind.partition("(")[0]) or kind == "void"
               or {wanted, kind.partition("(")[0]} <= texts
               for wanted, kind in zip(case.types, kinds))


def judge(client: Client, case: Case) -> tuple[str, str]:
    try:
        for statement in case.statements[:-1]:
            client.run(statement)
        operation = client.start(case.statements[-1], wait=True)
        rows, columns = operation.rows(), operation.columns()
        operation.close()
    except ServerError as error:
        return "same" if case.fails else "refused", str(error)
    kinds = [kind for _, kind in columns]
    answer = f"{columns} {rows[:6]}"
    if case.fails:
        return "answered", answer
    if has_rows(case, rows, kinds) and has_types(case, kinds) and (
            not case.labels or case.labels == [name.lower() for name, _ in columns]):
        return "same", answer
    is_finer = NANOSECONDS.search(f"{case.statements} {case.rows}")
    return "nanoseconds" if is_finer else "different", answer


def replay(server: Server, cases: list[Case], dialect: str, lists: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    client = None
    for case in cases:
        if not client:
            client = server.connect(database="functional")
            client.run(f"SET penstock.dialect={dialect}")
        verdict, answer = judge(client, case)
        counts[verdict] += 1
        if lists and verdict != "same":
            expected = "an error" if case.fails else f"{case.labels} {case.types} {case.rows[:6]}"
            print(verdict, case.place, " ".join("; ".join(case.statements).split()), expected,
                  " ".join(answer.split()), sep="\t")
        if len(case.statements) > 1:
            client.disconnect()
            client = None
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("subjects", nargs="*", default=SUBJECTS)
    parser.add_argument("--hive", action="store_true")
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_intermixed_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "data")
        data.mkdir()
        server = Server(Path(folder), data_dirs=data)
        try:
            tables = impala_tables.create(server.connect(), arguments.checkout, data)
            for subject in arguments.subjects:
                counts = replay(server, impala_cases.read(arguments.checkout, subject, tables),
                                "hive" if arguments.hive else "impala", arguments.list)
                print(f"{subject}:", *(f"{counts[name]} {name}" for name in VERDICTS), flush=True)
                total += counts
        finally:
            server.stop()
    print("in all:", *(f"{total[name]} {name}" for name in VERDICTS))


if __name__ == "__main__":
    main()
