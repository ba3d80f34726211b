"""Parquet files written byte by byte, with the schemas, statistics and marks of any writer."""

import struct
import zlib
from dataclasses import dataclass, field
from datetime import datetime, timedelta

BOOLEAN, INT32, INT64, INT96, FLOAT, DOUBLE, BYTES, FIXED = range(8)
REQUIRED, OPTIONAL, REPEATED = range(3)
UTF8, MAP, MAP_KEY_VALUE, LIST, ENUM, DECIMAL, DATE = range(7)
TIMESTAMP_MILLIS, TIMESTAMP_MICROS, UINT_32, UINT_64 = 9, 10, 13, 14
PACKINGS = {INT32: "<i", INT64: "<q", FLOAT: "<f", DOUBLE: "<d"}
EPOCH = datetime(1970, 1, 1)
JULIAN_DAY_OF_EPOCH = 2440588


class I64(int):
    pass


class I8(int):
    pass


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def compact(value):
    """A value's type and bytes in Thrift's compact protocol. A dict by field id is a struct."""
    if isinstance(value, bool):
        return 2 - value, b""
    if isinstance(value, I8):
        return 3, bytes([value])
    if isinstance(value, int):
        return 6 if isinstance(value, I64) else 5, varint(value << 1 ^ value >> 63)
    if isinstance(value, (str, bytes)):
        data = value.encode() if isinstance(value, str) else value
        return 8, varint(len(data)) + data
    if isinstance(value, list):
        items = [compact(item) for item in value]
        return 9, (bytes([0xf0 | (items[0][0] if items else 12)]) + varint(len(items))
                   + b"".join(data for _, data in items))
    fields = [(key, *compact(item)) for key, item in value.items() if item is not None]
    return 12, b"".join(bytes([kind]) + varint(2 * key) + data
                        for key, kind, data in fields) + b"\0"


def timestamp_type(adjusted, unit):
    return {8: {1: adjusted, 2: {["ms", "us", "ns"].index(unit) + 1: {}}}}


def micros(text):
    return (datetime.fromisoformat(text) - EPOCH) // timedelta(microseconds=1)


def days(text):
    return (datetime.fromisoformat(text) - EPOCH).days


def int96(text):
    day, rest = divmod(micros(text), 86400 * 10 ** 6)
    return struct.pack("<qi", rest * 1000, day + JULIAN_DAY_OF_EPOCH)


@dataclass
class Field:
    name: str
    holds: int | list  # a physical type, or the fields of a group
    annotation: int | None = None
    repetition: int = OPTIONAL
    logical: dict | None = None
    length: int | None = None
    precision: int | None = None
    scale: int | None = None
    id: int | None = None

    def elements(self):
        group = isinstance(self.holds, list)
        yield {1: None if group else self.holds, 2: self.length, 3: self.repetition, 4: self.name,
               5: len(self.holds) if group else None, 6: self.annotation, 7: self.scale,
               8: self.precision, 9: self.id, 10: self.logical}
        for child in self.holds if group else []:
            yield from child.elements()

    def leaves(self, repeated=0, defined=0):
        """Each with its greatest levels of repetition and of definition."""
        repeated += self.repetition == REPEATED
        defined += self.repetition != REQUIRED
        if not isinstance(self.holds, list):
            yield self, repeated, defined
            return
        for child in self.holds:
            yield from child.leaves(repeated, defined)

    def pack(self, value):
        return value if isinstance(value, bytes) else struct.pack(PACKINGS[self.holds], value)


@dataclass
class Chunk:
    values: list  # None is NULL at the top, unless `levels` is given
    levels: list = field(default_factory=list)  # (repetition, definition)
    bounds: tuple = (None, None)
    old_bounds: tuple = (None, None)
    nulls: int | None = None

    def page(self, leaf, repeated, defined, checksums):
        levels = self.levels or [(0, 0 if value is None else defined) for value in self.values]
        data = b""
        for place, greatest in enumerate([repeated, defined]):
            if greatest:
                runs = b"".join(bytes([2, level[place]]) for level in levels)
                data += struct.pack("<i", len(runs)) + runs
        for value in self.values:
            if value is not None:
                data += struct.pack("<i", len(value)) if leaf.holds == BYTES else b""
                data += leaf.pack(value)
        checksum = (zlib.crc32(data) ^ 2 ** 31) - 2 ** 31 if checksums else None
        header = {1: 0, 2: len(data), 3: len(data), 4: checksum,
                  5: {1: len(levels), 2: 0, 3: 3, 4: 3, 5: self.statistics(leaf)}}
        return compact(header)[1] + data, levels

    def statistics(self, leaf):
        ends = zip([6, 5, 2, 1], self.bounds + self.old_bounds)
        return {3: None if self.nulls is None else I64(self.nulls),
                **{key: leaf.pack(end) for key, end in ends if end is not None}}


def write(path, fields, *row_groups, by="parquet-mr version 1.12.3", root="schema", marks=None,
          checksums=False):
    """For each leaf, a row group has a Chunk, a list of values, or a tuple of pages as Chunks."""
    schema = Field(root, fields, repetition=REQUIRED)
    body, groups = b"PAR1", []
    for chunks in row_groups:
        columns = []
        for (leaf, *greatest), chunk in zip(schema.leaves(), chunks, strict=True):
            chunk = Chunk(chunk) if isinstance(chunk, list) else chunk
            pages = [part.page(leaf, *greatest, checksums)
                     for part in (chunk if isinstance(chunk, tuple) else [chunk])]
            data = b"".join(page for page, _ in pages)
            levels = [level for _, levels in pages for level in levels]
            columns.append({2: I64(len(body)), 3: {
                1: leaf.holds, 2: [0, 3], 3: [leaf.name], 4: 0, 5: I64(len(levels)),
                6: I64(len(data)), 7: I64(len(data)), 9: I64(len(body)),
                12: None if isinstance(chunk, tuple) else chunk.statistics(leaf)}})
            body += data
        groups.append({1: columns, 2: I64(0), 3: I64(sum(not level[0] for level in levels))})
    footer = compact({1: 1, 2: list(schema.elements()), 3: I64(sum(group[3] for group in groups)),
                      4: groups, 5: [{1: key, 2: value} for key, value in (marks or {}).items()],
                      6: by})[1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(body + footer + struct.pack("<i", len(footer)) + b"PAR1")
