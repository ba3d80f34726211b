"""pyiceberg, as a reader of the REST catalog and as a writer of tables of its own.

    lake.py URI TOKEN FOLDER

Each line of input is a JSON list of a function's name and arguments, and gets a line in answer.
"""

import base64
import json
import math
import sys
import traceback
import uuid
from datetime import date, datetime, time, timezone
from decimal import Decimal
from unittest.mock import patch

import pyarrow
import pyarrow.parquet
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.conversions import from_bytes
from pyiceberg.expressions import EqualTo, IsNaN, IsNull
from pyiceberg.expressions.literals import literal
from pyiceberg.io.pyarrow import ArrowScan, write_file
from pyiceberg.manifest import (DataFileContent, ManifestContent, ManifestEntryStatus,
                                ManifestWriterV2)
from pyiceberg.partitioning import _to_partition_representation as stored
from pyiceberg.table import FileScanTask, WriteTask
from pyiceberg.transforms import parse_transform
from pyiceberg.typedef import Record
from pyiceberg.types import DoubleType, LongType, StringType

URI, TOKEN, FOLDER = sys.argv[1:]
ours = RestCatalog("penstock", uri=URI, token=TOKEN)
theirs = SqlCatalog("own", uri=f"sqlite:///{FOLDER}/catalog.db", warehouse=f"file://{FOLDER}")
theirs.create_namespace("own")

ARROW_TYPES = {
    "id": pyarrow.int32(), "flag": pyarrow.bool_(), "small": pyarrow.int32(),
    "big": pyarrow.int64(), "single": pyarrow.float32(), "wide": pyarrow.float64(),
    "price": pyarrow.decimal128(9, 2), "amount": pyarrow.decimal128(18, 4),
    "huge": pyarrow.decimal128(38, 10), "word": pyarrow.string(), "raw": pyarrow.binary(),
    "born": pyarrow.date32(), "seen": pyarrow.timestamp("us"),
    "items": pyarrow.list_(pyarrow.int32()),
    "tags": pyarrow.map_(pyarrow.string(), pyarrow.int32()),
    "place": pyarrow.struct([("city", pyarrow.string()), ("zips", pyarrow.list_(pyarrow.int32()))]),
}
FROM_TEXT = {"price": Decimal, "amount": Decimal, "huge": Decimal, "raw": base64.b64decode,
             "born": date.fromisoformat, "seen": datetime.fromisoformat}


def plain_rows(arrow):
    return [list(row.values()) for row in arrow.to_pylist(maps_as_pydicts="strict")]


def read(name, snapshot=None):
    return plain_rows(ours.load_table(name).scan(snapshot_id=snapshot).to_arrow())


def columns(name):
    return [field.name for field in ours.load_table(name).schema().fields]


def tables():
    return [".".join(name) for space in ours.list_namespaces() for name in ours.list_tables(space)]


def exists(name):
    return ours.table_exists(name)


def append_to_ours(name):
    table = ours.load_table(name)
    table.append(table.scan().to_arrow())


def partition_of(spec, schema, row):
    sources = [schema.find_field(field.source_id) for field in spec.fields]
    return [field.transform.transform(source.field_type)(
        stored(source.field_type, row[source.name])) for field, source in zip(spec.fields, sources)]


def is_nan(value):
    return isinstance(value, float) and math.isnan(value)


def check_column(file, field, values):
    known = [stored(field.field_type, value) for value in values
             if value is not None and not is_nan(value)]
    lower, upper = (bounds and bounds.get(field.field_id)
                    for bounds in (file.lower_bounds, file.upper_bounds))
    if known and lower:
        assert from_bytes(field.field_type, lower) <= min(known), f"lower bound of {field}"
    if known and upper:
        assert from_bytes(field.field_type, upper) >= max(known), f"upper bound of {field}"
    nulls = (file.null_value_counts or {}).get(field.field_id)
    assert nulls in (None, values.count(None)), f"null count of {field}"


def predicate(field, value):
    if value is None:
        return IsNull(field.name)
    return IsNaN(field.name) if is_nan(value) else EqualTo(field.name, literal(value))


def audit(name):
    """Checks each file's partition and statistics against its rows, and that filters find it."""
    table = ours.load_table(name)
    schema, scan = table.schema(), table.scan()
    reader = ArrowScan(table.metadata, table.io, schema, scan.row_filter)
    files = [task.file for task in scan.plan_files()]
    for file in files:
        rows = reader.to_table([FileScanTask(file)]).to_pylist()
        spec = table.specs()[file.spec_id]
        sources = [schema.find_field(field.source_id) for field in spec.fields]
        # pyiceberg's compiled Avro decoder rounds a double to a float.
        places = [place for place, source in enumerate(sources)
                  if source.field_type != DoubleType()]
        assert file.record_count == len(rows)
        assert file.file_size_in_bytes == len(table.io.new_input(file.file_path))
        for row in rows:
            expected = partition_of(spec, schema, row)
            for place in places:
                assert file.partition[place] == expected[place], f"{file.partition}: {expected}"
        for field in schema.fields:
            if field.field_type.is_primitive:
                check_column(file, field, [row[field.name] for row in rows])
        search = scan
        for source in (sources[place] for place in places):
            search = search.filter(predicate(source, rows[0][source.name]))
        found = [task.file.file_path for task in search.plan_files()]
        assert file.file_path in found, f"{search.row_filter} misses its file"
    return len(files)


def append_row(append, table, row):
    """pyiceberg's own append needs a Rust library for transforms, which we do without."""
    schema = table.schema()
    batches = pyarrow.Table.from_pylist([row], schema.as_arrow()).to_batches()
    task = WriteTask(uuid.uuid4(), 0, schema, batches)
    [file] = write_file(table.io, table.metadata, iter([task]))
    file[3] = Record(*partition_of(table.spec(), schema, row))
    append.append_data_file(file)


def create(name, version, spec, rows):
    """`spec` has pairs of a transform and a column."""
    table = theirs.create_table(f"own.{name}", pyarrow.schema(ARROW_TYPES),
                                properties={"format-version": str(version)})
    with table.update_spec() as update:
        for transform, column in spec:
            update.add_field(column, parse_transform(transform))
    with table.transaction() as change, change.update_snapshot().fast_append() as append:
        for row in rows:
            append_row(append, table, {
                column: FROM_TEXT[column](value) if column in FROM_TEXT and value is not None
                else value for column, value in zip(ARROW_TYPES, row)})
    return table.location()


def create_evolved(name):
    """Gives its location and rows, after changes to its schema, partitions and rows."""
    def append(rows):
        table.append(pyarrow.Table.from_pylist(rows, table.schema().as_arrow()))

    table = theirs.create_table(f"own.{name}", pyarrow.schema(
        {"id": pyarrow.int32(), "Size": pyarrow.float32(), "old": pyarrow.string(),
         "gone": pyarrow.string()}))
    append([{"id": n, "Size": n / 2, "old": f"o{n}", "gone": "g"} for n in range(4)])
    table.delete(EqualTo("id", 2))
    with table.update_schema() as update:
        update.update_column("id", LongType()).update_column("Size", DoubleType())
        update.rename_column("old", "kind").delete_column("gone")
    table.update_schema().add_column("gone", StringType()).move_first("gone").commit()
    table.update_spec().add_identity("kind").commit()
    append([{"id": 2 ** 40 + n, "Size": 0.1, "kind": f"a/b {n}", "gone": "back"} for n in range(2)])
    return table.location(), plain_rows(table.scan().to_arrow())


def create_with_types_that_hive_lacks(name):
    arrow = pyarrow.table({
        "clock": [time(1, 2, 3, 400)],
        "instant": pyarrow.array([datetime(2020, 1, 2, 3, tzinfo=timezone.utc)],
                                 pyarrow.timestamp("us", "UTC")),
        "code": pyarrow.array([b"\0ab"], pyarrow.binary(3))})
    table = theirs.create_table(f"own.{name}", arrow.schema)
    table.append(arrow)
    return table.location()


def create_with_equality_deletes(name, binds=True):
    """pyiceberg has no call for it, so an append is made to write a manifest of deletes."""
    arrow = pyarrow.table({"id": [1, 2]})
    table = theirs.create_table(f"own.{name}", arrow.schema)
    if binds:
        table.append(arrow)
    task = WriteTask(uuid.uuid4(), 0, table.schema(), arrow.slice(1).to_batches())
    [file] = write_file(table.io, table.metadata, iter([task]))
    file[0], file[14] = DataFileContent.EQUALITY_DELETES, [1]
    header = ManifestWriterV2._meta.fget
    with (patch.object(ManifestWriterV2, "content", lambda _: ManifestContent.DELETES),
          patch.object(ManifestWriterV2, "_meta",
                       property(lambda writer: {**header(writer), "content": "deletes"})),
          table.transaction() as change, change.update_snapshot().fast_append() as append):
        append.append_data_file(file)
    if not binds:
        table.append(arrow)
    return table.location()


def find_or_create(name, schema, version=2):
    name = f"own.{name}"
    if theirs.table_exists(name):
        return theirs.load_table(name)
    return theirs.create_table(name, schema, properties={"format-version": str(version)})


def create_in_vain(name):
    """It writes a first metadata file before it finds that the table exists."""
    theirs.create_table_if_not_exists(f"own.{name}", pyarrow.schema({"n": pyarrow.int64()}))


def append_numbers(name, *numbers):
    """Each number is a commit."""
    table = find_or_create(name, pyarrow.schema({"n": pyarrow.int64()}))
    for number in numbers:
        table.append(pyarrow.table({"n": [number]}))
    return table.metadata_location


def read_numbers(name):
    return sorted(theirs.load_table(f"own.{name}").scan().to_arrow()["n"].to_pylist())


def forget(name):
    theirs.drop_table(f"own.{name}")


def take(name, metadata_location):
    theirs.register_table(f"own.{name}", metadata_location)


def add_file(name, path, columns, version=2):
    """Adds a file that has no field ids, which gives the table a name mapping."""
    arrow = pyarrow.table(columns)
    pyarrow.parquet.write_table(arrow, path)
    table = find_or_create(name, arrow.schema, version)
    table.add_files([path])
    return table.metadata_location


def deleted_paths(name):
    table = ours.load_table(name)
    return [entry.data_file.file_path for manifest in table.current_snapshot().manifests(table.io)
            for entry in manifest.fetch_manifest_entry(table.io, discard_deleted=False)
            if entry.status == ManifestEntryStatus.DELETED]


def to_text(value):
    return base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)


for line in sys.stdin:
    function, *arguments = json.loads(line)
    try:
        answer = {"value": globals()[function](*arguments)}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print(json.dumps(answer, default=to_text), flush=True)
