"""Reads each ORC and Avro file under some folders, and compares it with another reader's rows.

A file may be refused, which is printed with the reason. It fails if any value differs.
"""

import math
import sys
import tempfile
import uuid
from datetime import datetime, time, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import fastavro
import pyarrow
import pyarrow.orc
import pyarrow.parquet

from harness.client import ServerError
from harness.server import Server


def agree(ours, theirs):
    if isinstance(ours, dict) and "tag" in ours and "field0" in ours:
        ours = ours.get(f"field{ours['tag']}")
    if isinstance(theirs, dict) and isinstance(ours, list):
        theirs = list(theirs.items())
    if isinstance(theirs, dict) and isinstance(ours, dict):
        theirs, ours = list(theirs.values()), list(ours.values())
    if isinstance(theirs, (list, tuple)) and isinstance(ours, (list, tuple)):
        return len(ours) == len(theirs) and all(map(agree, ours, theirs))
    if isinstance(theirs, datetime) and isinstance(ours, datetime):
        theirs = theirs.astimezone(timezone.utc) if theirs.tzinfo else theirs
        return abs(ours - theirs.replace(tzinfo=None)) < timedelta(microseconds=1)
    if isinstance(theirs, Decimal) and isinstance(ours, Decimal):
        # pyarrow cuts Hive 0.11's decimals to six places.
        return ours == theirs or (ours.as_tuple().exponent == -18 and abs(ours - theirs) < 1e-6)
    if isinstance(theirs, time):
        return time.fromisoformat(ours) == theirs
    if isinstance(theirs, uuid.UUID):
        return ours == str(theirs)
    if isinstance(theirs, str) and isinstance(ours, str):
        return ours.rstrip(" ") == theirs.rstrip(" ")  # CHAR is padded
    if isinstance(theirs, float) and isinstance(ours, float) and math.isnan(theirs):
        return math.isnan(ours)
    return ours == theirs


def their_rows(path):
    if path.suffix == ".orc":
        return pyarrow.orc.read_table(path).to_pylist()
    with path.open("rb") as file:
        return list(fastavro.reader(file))


def our_rows(server, client, number, path):
    format = path.suffix[1:]
    client.script(f"""CREATE EXTERNAL TABLE e{number} LIKE {format} '{path}' STORED AS {format}
        LOCATION '{path}'; CREATE TABLE c{number} AS SELECT * FROM e{number}""")
    files = sorted(server.state_dir.glob(f"warehouse/default.c{number}-*/data/*"))
    return [row for file in files for row in pyarrow.parquet.read_table(file).to_pylist()]


def verdict(server, client, number, path):
    try:
        ours = our_rows(server, client, number, path)
    except ServerError as error:
        return f"refused: {error}"
    try:
        theirs = their_rows(path)
    except Exception as error:
        return f"{len(ours)} rows, where the other reader fails: {error}"
    for name, kind, _ in client.run(f"DESCRIBE e{number}"):
        value = next((row[name] for row in ours[len(ours) // 2:] if row[name] is not None), None)
        if kind in ("smallint", "int", "bigint") and value is not None:
            found = client.value(f"SELECT count(*) FROM e{number} WHERE `{name}` = {value}")
            if found != sum(row[name] == value for row in ours):
                return f"DIFFERS: {found} rows have {name} = {value}"
    if len(ours) != len(theirs):
        return f"DIFFERS: {len(ours)} rows for {len(theirs)}"
    wrong = next((pair for pair in zip(ours, theirs) if not agree(*pair)), None)
    return f"DIFFERS: {wrong}" if wrong else f"{len(ours)} rows agree"


def main():
    folders = [Path(name).resolve() for name in sys.argv[1:]]
    paths = sorted(path for folder in folders for path in folder.rglob("*")
                   if path.suffix in (".orc", ".avro"))
    differs = not paths
    with tempfile.TemporaryDirectory() as scratch:
        # On one core, rows keep their order.
        with Server(Path(scratch), (), ("taskset", "-c", "0"),
                    data_dirs=",".join(map(str, folders))) as server:
            client = server.connect()
            for number, path in enumerate(paths):
                found = verdict(server, client, number, path)
                print(f"{path.name}: {found[:2000]}", flush=True)
                differs |= found.startswith("DIFFERS")
    return differs


sys.exit(main())
