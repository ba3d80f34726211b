"""Columns of every primitive type, the values at their edges, and conditions on them."""

from dataclasses import dataclass

BYTES = ["-128", "-1", "0", "1", "10", "127"]
INTS = BYTES + ["-2147483648", "-2147483647", "16777217", "2147483647"]
LONGS = INTS + ["-9223372036854775808", "-2147483649", "9007199254740993", "9223372036854775807"]
FLOATS = ["NaN", "-Infinity", "Infinity", "-0.0", "0.0", "0.1", "-0.1", "1", "16777216", "3.4e38"]
DOUBLES = FLOATS + ["0.10000000149011612", "16777217", "1e300", "-1e300", "1e-320"]
WHOLES = ["-10", "-1", "0", "1", "2", "10"]
CENTS = WHOLES + ["-0.01", "1.27", "1.28", "2.56", "9.99", "10.01", "-99.99", "99.99"]
WIDE = CENTS + ["90071992547409.93", "-" + "9" * 36 + ".99", "9" * 36 + ".99"]
TEXTS = ["", " ", "a", "a ", "a\t", "ab", "abc", "abcd", "B", "é", "\uffff", "😀", "1", "01", "10",
         "1.0", "2020-01-01", "a" * 16, "a" * 16 + "b", "\U0010ffff" * 17, "z" * 300, "z" * 301]
DAYS = ["0001-01-01", "1582-10-04", "1969-12-31", "1970-01-01", "2020-01-01", "2020-02-29",
        "9999-12-31"]
SECONDS = [f"{day} 00:00:00" for day in DAYS[2:-1]] + ["1969-12-31 23:59:59", "2020-01-01 00:00:01"]
TIMES = SECONDS + ["0001-01-01 00:00:00", "1969-12-31 23:59:59.999999",
                   "2020-01-01 00:00:00.000001", "2020-01-01 00:00:00.0005", "9999-12-31 23:59:59"]
FAR_DAYS = ["0000-06-01", "-0001-06-01", "10000-01-01", "250000-01-01"]
FAR_TIMES = [f"{day} 12:00:00"
             for day in FAR_DAYS + ["246953-10-09", "246953-10-10", "-250000-01-01"]]
NUMBERS = DOUBLES + LONGS + WIDE + ["9.995", "0.5", "128", "2147483648"]
MOMENTS = DAYS + TIMES + FAR_DAYS + FAR_TIMES
CUTS = ["identity", "bucket(3)", "truncate(2)", "truncate(10)", "truncate(1000)"]
PERIODS = ["identity", "bucket(3)", "year", "month", "day"]


@dataclass
class Column:
    name: str
    type: str
    values: list[str]
    constants: list[str]
    stored: dict[str, list[str]]  # the engine's types that a file may have, and values of each
    transforms: list[str]
    narrower: tuple[str, list[str]] | None = None  # from which Iceberg can widen it


COLUMNS = [
    Column("b", "BOOLEAN", ["true", "false"], ["true", "false"], {"BOOLEAN": ["true", "false"]},
           ["identity"]),
    Column("y", "TINYINT", BYTES, NUMBERS, {"TINYINT": BYTES, "INT": BYTES}, CUTS[:4]),
    Column("i", "INT", INTS, NUMBERS,
           {"INT": INTS, "TINYINT": BYTES, "BIGINT": INTS, "UTINYINT": ["0", "127", "255"]}, CUTS),
    Column("l", "BIGINT", LONGS, NUMBERS,
           {"BIGINT": LONGS, "INT": INTS, "UINTEGER": ["0", "1", "2147483648", "4294967295"]},
           CUTS, ("INT", INTS)),
    Column("f", "FLOAT", FLOATS, NUMBERS, {"FLOAT": FLOATS, "DOUBLE": FLOATS, "INT": INTS},
           ["identity"]),
    Column("d", "DOUBLE", DOUBLES, NUMBERS,
           {"DOUBLE": DOUBLES, "FLOAT": FLOATS, "BIGINT": LONGS, "DECIMAL(4,2)": CENTS},
           ["identity"], ("FLOAT", FLOATS)),
    Column("n", "DECIMAL(12,2)", CENTS, NUMBERS,
           {"DECIMAL(12,2)": CENTS, "DECIMAL(10,0)": WHOLES, "DECIMAL(25,2)": CENTS,
            "DECIMAL(9,3)": CENTS + ["9.995", "-0.004"], "INT": WHOLES},
           CUTS, ("DECIMAL(4,2)", CENTS)),
    Column("w", "DECIMAL(38,2)", WIDE, NUMBERS, {"DECIMAL(38,2)": WIDE, "DECIMAL(20,2)": CENTS},
           CUTS[:2], ("DECIMAL(9,2)", CENTS)),
    Column("s", "STRING", TEXTS, TEXTS, {"VARCHAR": TEXTS, "INT": INTS}, CUTS),
    Column("v", "VARCHAR(2)", TEXTS, TEXTS, {"VARCHAR": TEXTS}, CUTS[:3]),
    Column("c", "CHAR(3)", TEXTS, TEXTS, {"VARCHAR": TEXTS}, CUTS[:3]),
    Column("x", "BINARY", TEXTS, TEXTS, {"BLOB": TEXTS}, CUTS[:3]),
    Column("dt", "DATE", DAYS + FAR_DAYS, MOMENTS, {"DATE": DAYS, "TIMESTAMP": TIMES}, PERIODS),
    Column("ts", "TIMESTAMP", TIMES + FAR_TIMES, MOMENTS,
           {"TIMESTAMP": TIMES, "TIMESTAMP_MS": SECONDS, "DATE": DAYS, "TIMESTAMPTZ": SECONDS,
            "TIMESTAMP_NS": SECONDS + ["2020-01-01 00:00:00.0000005"]}, PERIODS + ["hour"]),
]


def cast(text, type):
    return f"CAST({'NULL' if text is None else chr(39) + text + chr(39)} AS {type})"


def draw(rng, values, count):
    """Of two values and NULL, so that a file's bounds are narrow."""
    few = rng.choices(values, k=2)
    return rng.choices(few + [None], weights=[4, 2, 1], k=count)


def constant(rng, column, held):
    """It is often a value that the column holds, and often of another type."""
    text = rng.choice(held if held and rng.random() < 0.6 else column.constants)
    forms = [cast(text, column.type)]
    if column.constants is NUMBERS:
        forms += [f"'{text}'", cast(text, rng.choice(["DOUBLE", "FLOAT", "DECIMAL(38,3)"]))]
        forms += [text] * 2 * text[-1].isdigit()
    elif column.constants is MOMENTS:
        forms += [f"'{text}'", cast(text, "DATE"), cast(text, "TIMESTAMP")]
    elif column.constants is TEXTS and column.type != "BINARY":
        forms += [f"'{text}'"] * 3 + [cast(text, "CHAR(4)")]
    return rng.choice(forms)


def condition(rng, column, held):
    a, b = (constant(rng, column, held) for _ in range(2))
    name, op = column.name, rng.choice(["=", "<>", "<", "<=", ">", ">="])
    forms = [f"{name} {op} {a}"] * 6 + [
        f"{name} = {a}", f"{a} {op} {name}", f"NOT {name} {op} {a}", f"{name} <=> {a}",
        f"NOT {name} <=> {a}", f"{name} IN ({a}, {b})", f"{name} IN ({a}, NULL)",
        f"{name} NOT IN ({a}, {b})", f"{name} BETWEEN {a} AND {b}", f"{name} IS NULL",
        f"{name} IS NOT NULL", f"({name} {op} {a} OR {name} = {b})",
        f"({name} {op} {a} OR {name} IS NULL)", f"{name} {op} {a} AND {name} <> {b}",
        f"{name} {op} (SELECT {a})", f"{name} IN (SELECT {a} UNION ALL SELECT {a})",
        f"CAST({name} AS STRING) {op} CAST({a} AS STRING)"]
    if column.constants is TEXTS and column.type != "BINARY":
        forms += [f"{name} LIKE '{rng.choice(TEXTS)}%'", f"{name} {op} 1",
                  f"{name} {op} DATE '2020-01-01'"]
    if column.constants is MOMENTS:
        forms += [f"year({name}) {op} 1970", f"to_date({name}) {op} {a}"]
    return rng.choice(forms)
