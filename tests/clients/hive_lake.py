"""pyiceberg on a Hive metastore: hive_lake.py URI TABLE {create | append N | read}..."""

import sys

import pyarrow
from pyiceberg.catalog.hive import HiveCatalog

URI, NAME, *words = sys.argv[1:]
SCHEMA = pyarrow.schema([("n", pyarrow.int32())])
catalog = HiveCatalog("hive", uri=URI, **{"hive.hive2-compatible": "true"})
steps = iter(words)
for step in steps:
    if step == "create":
        catalog.create_table(NAME, SCHEMA)
    elif step == "append":
        catalog.load_table(NAME).append(pyarrow.table({"n": [int(next(steps))]}, SCHEMA))
    else:
        print(*sorted(catalog.load_table(NAME).scan().to_arrow()["n"].to_pylist()))
