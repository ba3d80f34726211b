"""TPC-DS at scale 1. Its tables and queries come from a checkout of hive-testbench."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from harness.peer import peer
from harness.trino import connect, probe
from tpch_kit import CACHE

KIT = Path(os.environ["PENSTOCK_TPCDS"]).resolve() if os.environ.get("PENSTOCK_TPCDS") else None

Columns = list[tuple[str, str]]


def statements(path: Path) -> list[str]:
    return [sql.strip() for sql in re.sub(r"--.*", "", path.read_text()).split(";") if sql.strip()]


def queries() -> dict[str, list[str]]:
    """Four of the 99 have two statements."""
    assert KIT
    return {f"q{number}": statements(KIT / f"sample-queries-tpcds/query{number}.sql")
            for number in range(1, 100)}


def tables() -> dict[str, Columns]:
    """Each table's columns, with Hive's types."""
    assert KIT
    found = (re.match(r"(?is)create external table (?:if not exists )?(\w+)\s*\((.*)\)\s*row", sql)
             for sql in statements(KIT / "ddl-tpcds/text/alltables.sql"))
    return {table[1]: re.findall(r"(\w+)\s+(\w+(?:\(.*?\))?)", table[2])
            for table in found if table}


def trino_type(kind: str) -> str:
    return "varchar" if re.match("(?i)string|char|varchar", kind) else kind


def generate(port: int, folder: Path) -> None:
    run = connect(port, "admin", "iceberg", "sf1")
    run("CREATE SCHEMA iceberg.sf1")
    for table, columns in tables().items():
        values = []
        for (source, *_), (name, kind) in zip(run(f"DESCRIBE tpcds.sf1.{table}"), columns,
                                              strict=True):
            value = f"CAST({source} AS {trino_type(kind)})"
            values.append(f"rtrim({value}) {name}" if "varchar" in value else f"{value} {name}")
        run(f"CREATE TABLE {table} AS SELECT {', '.join(values)} FROM tpcds.sf1.{table}")
        (folder / table).mkdir(parents=True)
        for number, (path,) in enumerate(run(f'SELECT file_path FROM "{table}$files"')):
            shutil.copy(path.removeprefix("file:"), folder / table / f"part-{number}.parquet")


def data() -> Path:
    """A folder with one folder of Parquet files for each table. Trino makes it the first time."""
    folder = CACHE / "tpcds"
    if not folder.exists():
        with (tempfile.TemporaryDirectory(dir=CACHE) as work,
              peer("trino-node", lambda _: {}, probe) as port):
            generate(port, Path(work, "tpcds"))
            Path(work, "tpcds").rename(folder)
    return folder
