"""Has pyiceberg write tables whose files differ from their schemas.

    odd_tables.py FOLDER

Each table is then in FOLDER/odd/NAME.
"""

import sys
import uuid
from datetime import date
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import pyarrow
import pyarrow.parquet
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.manifest import (DataFile, DataFileContent, FileFormat, ManifestContent,
                                ManifestWriterV2)
from pyiceberg.typedef import Record
from pyiceberg.types import IntegerType, LongType, StringType

FOLDER = Path(sys.argv[1])
catalog = SqlCatalog("odd", uri=f"sqlite:///{FOLDER}/catalog.db", warehouse=f"file://{FOLDER}")
catalog.create_namespace("odd")


def create(name, columns, **properties):
    return catalog.create_table(f"odd.{name}", pyarrow.schema(columns),
                                location=f"file://{FOLDER}/odd/{name}", properties=properties)


def append(table, *rows):
    table.append(pyarrow.Table.from_pylist(list(rows), table.schema().as_arrow()))


def adopt(table, path, *partition, content=DataFileContent.DATA):
    """Lists a file as it is, with no metrics."""
    file = DataFile.from_args(
        content=content, file_path=str(path), file_format=FileFormat.PARQUET,
        partition=Record(*partition), record_count=pyarrow.parquet.read_metadata(path).num_rows,
        file_size_in_bytes=path.stat().st_size)
    file.spec_id = table.spec().spec_id
    with table.transaction() as change, change.update_snapshot().fast_append() as update:
        update.append_data_file(file)


def plain_file(name, **row):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([row]), FOLDER / name)
    return FOLDER / name


def nested():
    pair = pyarrow.struct({"a": pyarrow.int32(), "b": pyarrow.string()})
    table = create("nested", {"id": pyarrow.int32(), "s": pair, "l": pyarrow.list_(pair),
                              "m": pyarrow.map_(pyarrow.string(), pair), "o": pair})
    value = {"a": 1, "b": "x"}
    append(table, {"id": 1, "s": value, "l": [value, None], "m": {"k": value}, "o": value},
           {"id": 2, "l": [], "m": {}})
    for path in (("s",), ("l", "element"), ("m", "value")):
        table.update_schema().rename_column((*path, "a"), "c").delete_column((*path, "b")).commit()
        with table.update_schema() as update:
            update.update_column((*path, "c"), LongType()).add_column((*path, "a"), StringType())
    table.update_schema().add_column(("o", "z"), IntegerType()).commit()
    table.update_schema().delete_column("o.a").delete_column("o.b").commit()
    value = {"c": 2 ** 40, "a": "y"}
    append(table, {"id": 3, "s": value, "l": [value], "m": {"k": value}, "o": {"z": 9}})


def migrated():
    """As from Hive: no field ids, and partition values only in the manifests."""
    table = create("migrated", {"n": pyarrow.int64(), "s": pyarrow.struct({"a": pyarrow.int64()}),
                                "day": pyarrow.date32(), "kind": pyarrow.string(),
                                "price": pyarrow.decimal128(5, 2)}, **{"format-version": "1"})
    table.update_spec().add_identity("day").add_identity("kind").add_identity("price").commit()
    mapping = table.schema().name_mapping.model_dump_json()
    with table.transaction() as change:
        change.set_properties({"schema.name-mapping.default": mapping})
    day = (date(2024, 1, 2) - date(1970, 1, 1)).days
    adopt(table, plain_file("m1", n=1, s={"a": 10}), day, "it's é", Decimal("-1.50"))
    adopt(table, plain_file("m2", n=2, s={"a": 20}, day=date(1999, 1, 1), kind="zz"),
          None, "", None)
    adopt(table, plain_file("m3", extra=0, n=3), day + 1, None, Decimal("2.00"))
    table.update_schema().rename_column("n", "id").rename_column("s.a", "b").commit()


def names():
    table = create("names", {"file_index": pyarrow.int32(), "File_Row_Number": pyarrow.int32(),
                             "a b": pyarrow.int32(), "u": pyarrow.uuid()})
    for n in (1, 2):
        append(table, {"file_index": 10 * n, "File_Row_Number": 7, "a b": n,
                       "u": uuid.UUID(int=n).bytes})
        table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, f"v{n}").commit()


class DeleteManifest(ManifestWriterV2):
    """pyiceberg writes no deletes of its own."""

    def content(self):
        return ManifestContent.DELETES

    @property
    def _meta(self):
        return {**super()._meta, "content": "deletes"}


def delete(table, *places):
    """Commits one file of position deletes, with no bounds."""
    path = FOLDER / f"{uuid.uuid4()}.parquet"
    paths, positions = zip(*places)
    pyarrow.parquet.write_table(pyarrow.table({"file_path": paths, "pos": positions}), path)
    with patch("pyiceberg.manifest.ManifestWriterV2", DeleteManifest):
        adopt(table, path, content=DataFileContent.POSITION_DELETES)


def punched():
    table = create("punched", {"n": pyarrow.int64()})
    for first in (0, 10, 20):
        append(table, *({"n": first + n} for n in range(3)))
    newest, middle, _ = (task.file.file_path for task in table.scan().plan_files())
    delete(table, (middle, 0), (middle, 0), (newest, 2), ("file:///gone", 1))
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "sound").commit()
    delete(table, (middle, 3))


def unmapped():
    adopt(create("unmapped", {"n": pyarrow.int64()}), plain_file("u", n=1))


def escaping():
    adopt(create("escaping", {"n": pyarrow.int64()}), plain_file("../outside", n=1))


for make in (nested, migrated, names, punched, unmapped, escaping):
    make()
