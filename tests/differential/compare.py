"""Checks that Spark gives each golden answer, or that the case says why it does not."""

import argparse
import re
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from harness import cases, sample
from harness.cases import Case, is_error
from harness.client import TYPE_NAMES, Client
from harness.peer import peer

SETTINGS = """\
spark.sql.ansi.enabled false
spark.sql.session.timeZone UTC
spark.sql.adaptive.enabled false
spark.sql.codegen.wholeStage false
spark.log.level OFF
"""
AGREES = "agree"
EXPLAINED = "differ for a stated reason"
UNEXPLAINED = "differ with no reason"
STALE = "agree, but state a reason"
# The subjects whose syntax or answers Spark does not share.
UNASKED = ("impala", "phrases")


@contextmanager
def spark() -> Iterator[Client]:
    def configure(folder: Path) -> dict[str, str]:
        (folder / "spark-defaults.conf").write_text(SETTINGS)
        return {"SPARK_CONF_DIR": str(folder), "TZ": "UTC"}

    with tempfile.TemporaryDirectory() as data, peer("spark-thrift", configure, Client) as port:
        client = Client(port)
        sample.write(Path(data))
        sample.create(client, Path(data))
        yield client


def agrees(case: Case, answer: list[str]) -> bool:
    """Spark words its errors, and names its columns, in its own way."""
    if is_error(answer) or is_error(case.answer):
        return is_error(answer) and is_error(case.answer)
    if not case.answer:
        return len(answer) <= 1  # It gives even DDL a column.
    if not case.is_expression and answer:
        if column_types(answer[0]) == column_types(case.answer[0]):
            answer = [case.answer[0], *answer[1:]]
    return case.accepts(answer)


def column_types(header: str) -> list[str]:
    return re.findall(rf" ((?:{'|'.join(TYPE_NAMES.values())})(?:\([\d,]+\))?)(?:, |\]$)", header)


def judge(case: Case, client: Client, record: bool) -> str:
    sql = case.statements()[0]
    if sql.startswith(("SET hive.", "SET penstock.")):  # Spark would only echo it
        return EXPLAINED
    answer = case.ask(client, sql)
    if record and not case.answer and not sql.startswith(("CREATE", "DROP")):
        case.answer = ["ERROR"] if is_error(answer) else answer
    if agrees(case, answer):
        verdict = STALE if case.reasons else AGREES
    else:
        verdict = EXPLAINED if case.reasons else UNEXPLAINED
    if verdict in (STALE, UNEXPLAINED):
        print(case.describe(f"{sql} ({verdict})", [line[:200] for line in answer]))
    return verdict


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/differential/run")
    parser.add_argument("subjects", nargs="*", metavar="SUBJECT")
    parser.add_argument("--record", action="store_true",
                        help="write Spark's answer into each case that has none")
    options = parser.parse_args()
    if unknown := set(options.subjects) - {path.stem for path in cases.FILES}:
        parser.error(f"no cases are named {', '.join(unknown)}")

    verdicts: Counter[str] = Counter()
    with spark() as client:
        for path in cases.FILES:
            if path.stem in options.subjects or not (options.subjects or path.stem in UNASKED):
                listed = cases.read(path)
                verdicts.update(judge(case, client, options.record) for case in listed)
                if options.record:
                    cases.write(path, listed)
    print(f"Of {verdicts.total()} cases:",
          "; ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()))
    sys.exit(bool(verdicts[UNEXPLAINED] or verdicts[STALE]))


if __name__ == "__main__":
    main()
