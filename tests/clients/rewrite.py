"""Has pyarrow, pyiceberg and fastavro write files, mostly of what is in Parquet files.

Each line of input is a function's name and its arguments, as JSON. An empty line answers it.
"""

import json
import sys

import fastavro
import pyarrow.orc
import pyarrow.parquet
from pyiceberg.catalog.memory import InMemoryCatalog


def parquet(path, options):
    pyarrow.parquet.write_table(pyarrow.parquet.ParquetFile(path).read(), path, **options)


def storable(kind):
    """ORC and Avro have no unsigned integers."""
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([field.with_type(storable(field.type)) for field in kind])
    return pyarrow.int64() if pyarrow.types.is_unsigned_integer(kind) else kind


def read_storable(path):
    table = pyarrow.parquet.ParquetFile(path).read()
    return table.cast(pyarrow.schema(storable(pyarrow.struct(table.schema))))


def orc(path, options):
    pyarrow.orc.write_table(read_storable(path), path, **options)


def avro_type(kind, name):
    if pyarrow.types.is_struct(kind):
        return {"type": "record", "name": f"{name}_record", "fields": [
            {"name": field.name, "type": ["null", avro_type(field.type, f"{name}_{field.name}")]}
            for field in kind]}
    if pyarrow.types.is_decimal(kind):
        return {"type": "bytes", "logicalType": "decimal", "precision": kind.precision,
                "scale": kind.scale}
    if pyarrow.types.is_timestamp(kind):
        unit = {"ms": "millis", "us": "micros", "ns": "nanos"}[kind.unit]
        return {"type": "long", "logicalType": f"{'' if kind.tz else 'local-'}timestamp-{unit}"}
    return {"bool": "boolean", "int8": "int", "int16": "int", "int32": "int", "int64": "long",
            "date32[day]": {"type": "int", "logicalType": "date"}, "binary": "bytes"
            }.get(str(kind), str(kind))


def counted(kind):
    """Python's own times have neither nanoseconds nor every year."""
    if pyarrow.types.is_struct(kind):
        return pyarrow.struct([field.with_type(counted(field.type)) for field in kind])
    return pyarrow.int64() if pyarrow.types.is_timestamp(kind) else kind


def avro(path, codec):
    table = read_storable(path)
    row = pyarrow.struct(table.schema)
    records(path, avro_type(row, "row"), table.cast(pyarrow.schema(counted(row))).to_pylist(),
            {"codec": codec})


def with_bytes(value):
    """In JSON, bytes are {"hex": ...} and a choice of a union is {"as": [name, value]}."""
    if isinstance(value, list):
        return [with_bytes(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "as" in value:
        return tuple(with_bytes(value["as"]))
    return (bytes.fromhex(value["hex"]) if "hex" in value
            else {key: with_bytes(item) for key, item in value.items()})


def records(path, schema, rows, options):
    with open(path, "wb") as file:
        fastavro.writer(file, schema, with_bytes(rows), **options)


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
    {"parquet": parquet, "orc": orc, "avro": avro, "records": records, "iceberg": iceberg
     }[name](*arguments)
    print(flush=True)
