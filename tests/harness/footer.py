"""Gives a Parquet file the statistics of an old writer."""

import io
from pathlib import Path
from typing import Any

TRUE, FALSE, BYTE, BINARY, LIST, STRUCT = 1, 2, 3, 8, 9, 12
BYTE_TYPES = (3, 6, 7)  # INT96, BYTE_ARRAY and FIXED_LEN_BYTE_ARRAY
OLD_WRITER = b"parquet-mr version 1.8.2 (build 0)"


def read_number(source: io.BytesIO) -> int:
    number = shift = 0
    while True:
        [byte] = source.read(1)
        number |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            return number


def read(source: io.BytesIO, kind: int) -> Any:
    """Thrift's compact form. A struct is {id: (kind, value)}, and a number stays in zigzag form."""
    if kind in (TRUE, FALSE):
        return None
    if kind in (BYTE, BINARY):
        return source.read(1 if kind == BYTE else read_number(source))
    if kind == LIST:
        count, element = divmod(source.read(1)[0], 16)
        return element, [read(source, element)
                         for _ in range(read_number(source) if count == 15 else count)]
    if kind != STRUCT:
        return read_number(source)
    fields, id = {}, 0
    while head := source.read(1)[0]:
        id = id + head // 16 if head // 16 else read_number(source) // 2
        fields[id] = head % 16, read(source, head % 16)
    return fields


def number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def written(kind: int, value: Any) -> bytes:
    if kind in (TRUE, FALSE, BYTE):
        return value or b""
    if kind == BINARY:
        return number(len(value)) + bytes(value)
    if kind == LIST:
        element, items = value
        return (bytes([15 * 16 + element]) + number(len(items))
                + b"".join(written(element, item) for item in items))
    if kind != STRUCT:
        return number(value)
    return b"".join(bytes([field[0]]) + number(2 * id) + written(*field)
                    for id, field in sorted(value.items())) + b"\0"


def deprecate_statistics(path: Path) -> None:
    """Moves the bounds to the deprecated fields, where bytes were ordered as signed."""
    data = path.read_bytes()
    start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    footer = read(io.BytesIO(data[start:]), STRUCT)
    for group in footer[4][1][1]:
        for chunk in group[1][1][1]:
            column = chunk[3][1]
            old = column.pop(12, (STRUCT, {}))[1]
            if 5 in old and 6 in old:
                bounds = [old[6], old[5]]
                if column[1][1] // 2 in BYTE_TYPES:
                    bounds.sort(key=lambda bound: [byte ^ 128 for byte in bound[1]])
                column[12] = STRUCT, {1: bounds[1], 2: bounds[0], 3: old[3]}
    footer.pop(7, None)
    footer[6] = BINARY, OLD_WRITER
    tail = written(STRUCT, footer)
    path.write_bytes(data[:start] + tail + len(tail).to_bytes(4, "little") + b"PAR1")
