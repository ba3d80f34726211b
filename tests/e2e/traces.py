"""Searches every byte of a folder for a text, also inside what is compressed."""

import re
import sqlite3
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

from harness import duckdb
from harness.server import SOURCE


def parquet_contents(path):
    with tempfile.TemporaryDirectory() as folder:
        plain = Path(folder) / "plain.parquet"
        duckdb.execute(f"COPY (FROM read_parquet('{path}', hive_partitioning = false)) "
                       f"TO '{plain}' (FORMAT parquet, COMPRESSION uncompressed)")
        return plain.read_bytes()


def avro_contents(data):
    """Each block follows the marker that ends the file, and two numbers."""
    codec = re.search(rb"avro\.codec.(null|deflate)", data, re.DOTALL)
    assert codec, "an Avro codec that this search cannot open"
    blocks = [re.sub(rb"^([\x80-\xff]*[\x00-\x7f]){2}", b"", block)
              for block in data.split(data[-16:])[1:-1]]
    return b"".join(zlib.decompress(block, -15) if codec[1] == b"deflate" else block
                    for block in blocks)


def profile_dictionary():
    source = (SOURCE / "src/profile/pack.c").read_text()
    literals = re.findall(r'^ +"(.*)";?$', source.partition("dictionary[] =")[2].split("\n\n")[0],
                          re.MULTILINE)
    return "".join(literals).replace('\\"', '"').encode()


def profile_contents(path):
    with closing(sqlite3.connect(f"file:{path}?mode=ro", uri=True)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return b"".join(zlib.decompressobj(zdict=profile_dictionary()).decompress(packed)
                        for packed, in database.execute("SELECT packed FROM query_profiles"))


def unpacked(path, data):
    if data.startswith(b"PAR1"):
        return parquet_contents(path)
    if data.startswith(b"Obj\1"):
        return avro_contents(data)
    return profile_contents(path) if data.startswith(b"SQLite format") else b""


def traces(folder, text):
    """The files that have it in any letter case; "NAME, unpacked" if it is inside."""
    sought = text.lower().encode()
    found = set()
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        data = path.read_bytes() if path.is_file() else b""
        if sought in (name.encode() + data).lower():
            found.add(name)
        if sought in unpacked(path, data).lower():
            found.add(f"{name}, unpacked")
    return found
