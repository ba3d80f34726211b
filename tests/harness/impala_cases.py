"""Reads the cases of Impala's tests that need only its default options and its small tables."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Iterator, Optional

QUERIES = "testdata/workloads/functional-query/queries/QueryTest"
CELL = re.compile(r"(?:^|,)('(?:''|[^']|'(?!,|$))*'|[^,]*)")
OTHER_MODE = re.compile(r"decimal_v2\s*=\s*(false|0)|appx_count_distinct|now_string", re.I)
OF_THE_SESSION = re.compile(r"(user|current_database|current_catalog)\(\)")
# The blocks of C++ that are for another zone, or another mode of the server.
OVERRIDDEN = re.compile(r"^( +)Scoped\w+Override.*\n(?:\1.*\n|\n)*"
                        r"|^( +)if \(IsFIPSMode.*\n(?:\2 .*\n|\n)*", re.M)
TABLE = re.compile(r"\b(?:from|join)\s+([a-z_][\w.]*)(?![\w.]|\s*[()])", re.I)
C_TEXT = r'(?:"(?:\\.|[^"\\\n])*"\s*)+'
C_CALL = re.compile(rf"\b(Test\w+)(?:<\w+>)?\(\s*({C_TEXT})(?:,\s*((?:{C_TEXT}|[^;\"])*))?\);"
                    rf"|\b(PushExecOption|PopExecOption|TEST_P)\(([^)]*)|\{{\s*({C_TEXT}),\s*\{{"
                    r"((?:\s*\{[^{}]*\},?)+)\s*\}")
C_NUMBER = re.compile(r"-?\d+(\.\d*)?(e[-+]?\d+)?|true|false")


@dataclass
class Case:
    place: str
    statements: list[str]
    rows: list[list[str]] = field(default_factory=list)
    types: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    fails: bool = False
    is_ordered: bool = False


def unescape(text: str) -> str:
    return text.encode().decode("unicode_escape").encode("latin-1", "replace").decode(
        errors="replace")


def words(text: str) -> list[str]:
    return [word.strip().lower() for word in text.split(",") if word.strip()]


def read_query_file(path: Path, known: set[str], others: set[str]) -> Iterator[Case]:
    for number, block in enumerate(path.read_text(errors="replace").split("\n====")):
        parts = re.split(r"^---- *(\w+)(.*)\n?", block, flags=re.M)
        sections = dict(zip(parts[1::3], parts[3::3]))
        query = re.sub(r"^\s*#.*", "", sections.get("QUERY", ""), flags=re.M)
        statements = [part.strip() for part in re.split(r";\s*$", query, flags=re.M)
                      if part.strip()]
        named = {name.lower().removeprefix("functional.") for name in TABLE.findall(query)}
        if (not statements or not re.match(r"[(\s]*(select|with|values)", statements[-1], re.I)
                or not sections.keys() & {"RESULTS", "CATCH"} or OTHER_MODE.search(query)
                or any(name in others - known or "." in name for name in named)
                or re.search(r"\$[A-Z]{4}|row_regex|VERIFY_IS_(SUB|SUPER|NOT)", block)):
            continue
        lines = [line for line in sections.get("RESULTS", "").splitlines()
                 if line and not line.startswith("#")]
        yield Case(f"{path.stem}#{number}",
                   [sql for sql in statements if not re.match(r"set\s+(?!utf8|timez)", sql, re.I)],
                   [[unescape(cell) if "RAW_STRING" in block else cell.strip()
                     for cell in CELL.findall(line)] for line in lines],
                   words(sections.get("TYPES", "")), words(sections.get("LABELS", "")),
                   "CATCH" in sections,
                   "VERIFY_IS_EQUAL_SORTED" not in block
                   and bool(re.search(r"order\s+by[^()]*$", statements[-1], re.I)))


def c_text(source: str) -> str:
    return unescape("".join(re.findall(r'"((?:\\.|[^"\\])*)"', source)))


def c_expectation(call: str, rest: str) -> Optional[tuple[str, str]]:
    """The type and the value, if both are written out."""
    kind, _, value = (part.strip() for part in rest.partition(","))
    kind = kind.removeprefix("TYPE_").lower() if kind.startswith("TYPE_") else ""
    if call == "TestStringValue" and re.fullmatch(C_TEXT, rest):
        return "string", f"'{c_text(rest)}'"
    if call == "TestIsNull" and kind:
        return kind, "NULL"
    if call == "TestValue" and kind and C_NUMBER.fullmatch(value := value.rstrip("Lf")):
        return kind, {"0": "false", "1": "true"}.get(value, value) if kind == "boolean" else value
    if call == "TestDateValue" and (day := re.fullmatch(r"DateValue\((\d+), (\d+), (\d+)\)", rest)):
        return "date", "{:04}-{:02}-{:02}".format(*map(int, day.groups()))
    time = re.search(r'"(\d{4}-\d\d-\d\d)( \d\d:\d\d:\d\d)?(?:\.(\d*?)0*)?"', rest)
    if call == "TestTimestampValue" and time:
        fraction = f".{time[3]:0<9}" if time[3] else ""
        return "timestamp", time[1] + (time[2] or " 00:00:00") + fraction
    return None


def decimal_case(place: str, sql: str, results: str) -> Iterator[Case]:
    """The last of the results is that of DECIMAL_V2."""
    found = re.search(r'\{\s*(\w+),\s*(\w+),\s*(?:StringToInt128\(")?(-?\d+)(?:"\)|L*),'
                      r"\s*(\d+),\s*(\d+)\s*\},?\s*$", results)
    if found:
        fails, is_null, units, precision, scale = found.groups()
        value = "NULL" if is_null == "true" else f"{Decimal(f'{units}e-{scale}'):f}"
        yield Case(place, [sql], [[value]], [f"decimal({precision},{scale})"],
                   fails=fails == "true")


def read_expression_file(path: Path) -> Iterator[Case]:
    source = re.sub(r"^\s*//.*", "", path.read_text(errors="replace"), flags=re.M)
    source = OVERRIDDEN.sub("", source)
    options: list[str] = []
    for found in C_CALL.finditer(source):
        call, expression, rest, event, option, listed, results = found.groups()
        place = f"expr-test@{found.start()}"
        if event:
            pushed = [*options, option.strip('"')] if event == "PushExecOption" else []
            options = options[:-1] if event == "PopExecOption" else pushed
            continue
        if OTHER_MODE.search(" ".join(options)) or OF_THE_SESSION.search(expression or ""):
            continue
        settings = [f"SET {option}" for option in options if option.lower().startswith("utf8")]
        statements = [*settings, f"SELECT {c_text(expression or listed)}"]
        if listed:
            yield from decimal_case(place, statements[-1], results)
        elif call in ("TestError", "TestErrorString", "TestNonOkStatus"):
            yield Case(place, statements, fails=True)
        elif expected := c_expectation(call, (rest or "").strip()):
            yield Case(place, statements, [[expected[1]]], [expected[0]])


def read(checkout: Path, subject: str, tables: dict[str, bool]) -> list[Case]:
    """`tables` says of each table of Impala's tests whether it was made."""
    if subject == "expr-test":
        return list(read_expression_file(checkout / "be/src/exprs/expr-test.cc"))
    made = {name for name, is_made in tables.items() if is_made}
    cases = list(read_query_file(checkout / QUERIES / f"{subject}.test", made, set(tables)))
    for case in cases if subject.startswith("utf8") else []:
        case.statements.insert(0, "SET utf8_mode=true")
    return cases
