"""Has pyarrow and pyiceberg write anew what is in Parquet files.

Each line of input is a function's name and its arguments, as JSON. An empty line answers it.
"""

import json
import sys

import pyarrow.parquet
from pyiceberg.catalog.memory import InMemoryCatalog


def parquet(path, options):
    pyarrow.parquet.write_table(pyarrow.parquet.ParquetFile(path).read(), path, **options)


def iceberg(folder, paths, keys, properties):
    batches = [pyarrow.parquet.ParquetFile(path).read() for path in paths]
    catalog = InMemoryCatalog("rewrite", warehouse=f"file://{folder}")
    catalog.create_namespace("n")
    table = catalog.create_table("n.t", batches[0].schema, location=f"file://{folder}",
                                 properties=properties)
    with table.update_spec() as spec:
        for key in keys:
            spec.add_identity(key)
    for batch in batches:
        table.append(batch)


for line in sys.stdin:
    name, *arguments = json.loads(line)
    {"parquet": parquet, "iceberg": iceberg}[name](*arguments)
    print(flush=True)
