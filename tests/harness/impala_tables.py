"""The small tables of Impala's tests, from the schema and the data files of a checkout."""

import re
import shutil
from datetime import datetime, timedelta
from pathlib import Path
from typing import Iterator

from harness.client import Client

SCHEMA = "testdata/datasets/functional/functional_schema_template.sql"
COPIED = """tinytable tinyinttable jointbl dimtbl liketbl nulltable nullrows decimal_tbl
    decimal_tiny date_tbl chars_tiny testtbl emptytable""".split()
# Those that Impala generates: the most rows in a partition, and how many values an integer takes.
GENERATED = {"alltypes": (310, 10), "alltypessmall": (25, 10), "alltypestiny": (2, 10),
             "alltypesagg": (1000, 1000), "alltypesaggnonulls": (1000, 1000)}
LOAD = re.compile(r"INPATH '\{impala_home\}/(\S+)'[^;(]*(?:\(([^)]*)\))?")


def generate(table: str, start: datetime, first_id: int) -> Iterator[str]:
    most, cycle = GENERATED[table]
    time = start
    for count in range(most):
        number, row = count % cycle, first_id + count
        time += timedelta(days=count > 0 and number == 0)
        if time.month != start.month:
            return
        numbers = [number % 10, number % 100, number, number * 10, 1.1 * number, 10.1 * number]
        cells = [value or "" if table == "alltypesagg" else value for value in numbers]
        # The generator writes the milliseconds without their leading zeros.
        stamp = f"{time:%Y-%m-%d %H:%M:%S}.{time.microsecond // 1000}"
        yield ",".join(map(str, [row, row % 2 == 0, *cells, f"{time:%m/%d/%y}", number, stamp]))
        time += timedelta(minutes=1, milliseconds=number * 10)


def write_partition(table: str, spec: str, first_id: int, path: Path) -> int:
    keys = {"day": 1, **{key: int(value) for key, value in re.findall(r"(\w+)=(\d+)", spec)}}
    lines = list(generate(table, datetime(keys["year"], keys["month"], keys["day"]), first_id))
    path.write_text("".join(f"{line}\n" for line in lines))
    return len(lines)


def write_files(table: str, loads: str, checkout: Path, folder: Path) -> None:
    count = 0
    for source, spec in LOAD.findall(loads):
        place = folder.joinpath(*re.sub(r"[' ]", "", spec).split(","), "data")
        place.parent.mkdir(parents=True, exist_ok=True)
        if table in GENERATED:
            count += write_partition(table, spec, count, place)
        elif table == "decimal_tiny":
            place.write_text("".join(f"{i * 0.1111:.4f},{100 + i * 1.22222:.5f},{i % 10 / 10}\n"
                                     for i in range(100)))
        else:
            shutil.copy(checkout / source, place)


def declared(lines: str) -> str:
    columns = [line.partition(" ") for line in lines.strip().splitlines()]
    return ", ".join(f"`{name}` {kind}" for name, _, kind in columns)


def create(client: Client, checkout: Path, data: Path) -> dict[str, bool]:
    """Makes the database functional. The result says of each table whether it was made."""
    client.script("CREATE DATABASE functional; USE functional; SET penstock.dialect=impala")
    tables = {}
    for block in (checkout / SCHEMA).read_text().split("\n===="):
        parts = re.split(r"^---- *(\w+).*\n", block, flags=re.M)
        sections = dict(zip(parts[1::2], parts[2::2]))
        name = sections.get("BASE_TABLE_NAME", "").strip().lower()
        tables[name] = name in COPIED or name in GENERATED
        if not tables[name]:
            continue
        (data / name).mkdir()
        write_files(name, sections.get("LOAD", ""), checkout, data / name)
        keys = declared(sections.get("PARTITION_COLUMNS", ""))
        client.run(f"CREATE EXTERNAL TABLE {name}_text ({declared(sections['COLUMNS'])}) "
                   + f"PARTITIONED BY ({keys}) " * bool(keys)
                   + f"ROW FORMAT {sections.get('ROW_FORMAT', 'DELIMITED')} "
                   + f"LOCATION '{data / name}'")
        if keys:
            client.run(f"MSCK REPAIR TABLE {name}_text")
        client.run(f"CREATE TABLE {name} AS SELECT * FROM {name}_text")
    names = [name for name, _, _ in client.run("DESCRIBE alltypesagg")]
    client.run(f"INSERT INTO alltypesagg SELECT {', '.join(names[:13])}, NULL "
               "FROM alltypesagg_text WHERE tinyint_col IS NULL")
    return tables
