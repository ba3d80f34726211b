"""The bytes of text tables' files: codecs, encodings, and files that several threads share."""

import bz2
import gzip
import zlib

import pytest

from harness.duckdb import execute, write_parquet
from harness.server import until
from text_tables import CLEAN, COMMAS, CSV, FIXTURES, HEADER, JSON, LENIENT, SHOPS
from workloads import fails

data, client, folder, read = FIXTURES

COUNT = "SELECT count(*) FROM t"


def encoded_as(name):
    return f"'serialization.encoding'='{name}'"


def deflate(plain):
    packer = zlib.compressobj(wbits=-zlib.MAX_WBITS)
    return packer.compress(plain) + packer.flush()


def test_each_file_has_its_own_header_and_codec(read, folder):
    (folder / "000000_0.gz").write_bytes(gzip.compress(b"n\n1\n") + gzip.compress(b"2\n"))
    execute(f"COPY (SELECT 3 n) TO '{folder}/z' (FORMAT csv, COMPRESSION zstd)")
    (folder / "header only").write_text("n")
    (folder / "empty").write_bytes(bz2.compress(b""))
    (folder / "raw.deflate").write_bytes(deflate(b"n\n5\n"))
    (folder / "plain.gz").write_text("n\n6\n")
    assert sorted(read("n INT", "", "n\n4\n", HEADER)) == [(n,) for n in range(1, 7)]
    write_parquet(folder / "p", "SELECT 1")
    with fails("/p: it is a Parquet file"):
        read("n INT", "", "")


@pytest.mark.parametrize("ending", ["gz", "bz2", "deflate", "zst"])
def test_streams_may_follow_one_another_and_the_last_must_be_whole(read, client, folder, ending):
    path = folder / f"part.{ending}"
    lines = "".join(f"{n}\n" for n in range(30_000)).encode()
    if ending == "zst":
        execute(f"COPY (FROM range(30000)) TO '{path}' (FORMAT csv, COMPRESSION zstd, HEADER 0)")
    else:
        path.write_bytes({"gz": gzip, "bz2": bz2, "deflate": zlib}[ending].compress(lines))
    whole = path.read_bytes()
    path.write_bytes(whole * 3)
    assert read("n INT", "", "", query="SELECT count(*), sum(n) FROM t") == [
        (90_000, 3 * sum(range(30_000)))]
    middle = len(whole) // 2
    faulty = [whole[:1], whole[:12], whole[:middle], whole[:-1], whole + whole[:5], whole + b"7\n"]
    if ending != "zst":  # The engine writes it with no checksum.
        faulty.append(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1:])
    for content in faulty:
        path.write_bytes(content)
        with fails(f"/part.{ending}: its compressed data is cut short or damaged"):
            client.run(COUNT)


@pytest.mark.parametrize("name, codec, word", [
    ("windows-1252", "cp1252", "“€5”"), ("ISO8859_1", "latin-1", "é\x80"),
    ("KOI8-R", "koi8_r", "Да"),
    ("GBK", "gbk", "你好亅"), ("Shift_JIS", "shift_jis", "表ポ\\~"), ("IBM037", "cp037", "é!"),
    ("ISO-2022-JP", "iso2022_jp", "日本"), ("UTF-16", "utf-16", "上😀"),
    ("UTF-16BE", "utf-16-be", "上😀"), ("UTF-32", "utf-32", "😀"), ("windows-1258", "cp1258", "â")])
def test_a_file_is_decoded_before_it_is_split(read, name, codec, word):
    rows = [(n, None, word * (n % 7 + 1)) for n in range(8000)]
    text = "\r\n".join(f"{n}|\\N|{words}" for n, _, words in rows)
    assert read("n INT, z STRING, s STRING", COMMAS.replace(",", "|"), text.encode(codec),
                encoded_as(name)) == rows


def test_json_may_be_both_encoded_and_compressed(read):
    assert read("s STRING", JSON, bz2.compress('{"s": "é"}'.encode("utf-16")),
                encoded_as("utf-16")) == [("é",)]


def test_a_byte_order_mark_must_agree_with_the_table(read):
    with fails("/f: it is UTF-8 text"):
        read(SHOPS, CSV, CLEAN.encode("utf-8-sig"), encoded_as("windows-1252"))
    with fails("/f: it has no byte-order mark"):
        read(SHOPS, CSV, CLEAN.encode("utf-16-le"), encoded_as("UTF-16"))
    for bits in (16, 32):
        marked = "\ufeffa".encode(f"utf-{bits}-be")
        for name in (f"UTF-{bits}", f"UTF-{bits}BE"):
            assert read("s STRING", CSV, marked, encoded_as(name)) == [("a",)]
        with fails(f"/f: it is UTF-{bits} text"):
            read("s STRING", CSV, marked, encoded_as(f"UTF-{bits}LE"))


@pytest.mark.parametrize("name", ["UTF-8", "GBK"])
def test_a_stray_byte_fails_only_the_queries_that_read_it(read, name):
    table = ("n INT, s STRING", COMMAS, b"1,a\n2,caf\xe9\n3,b\xe9")
    assert read(*table, encoded_as(name), "SELECT sum(n) FROM t") == [(6,)]
    with fails("/f, line 2: it is not in the table's encoding"):
        read(*table, encoded_as(name))
    assert read(*table, f"{encoded_as(name)}, {LENIENT}") == [
        (1, "a"), (2, "caf\ufffd"), (3, "b\ufffd")]


def test_a_large_file_is_read_whole_and_counted(client, read, folder):
    def bytes_read(statement):
        return until(lambda: client.run(
            f"SELECT bytes_read FROM sys.wm_query_history WHERE statement = '{statement}'"))[0][0]

    rows = 400_000
    text = "n,s\r\n" + "".join(f"{n},{'é' * 20}\r\n" for n in range(rows))
    query = "SELECT count(*), sum(n), max(length(s)) FROM t"
    assert read("n INT, s STRING", COMMAS, text, HEADER, query) == [(rows, sum(range(rows)), 20)]
    assert bytes_read(query) == pytest.approx((folder / "f").stat().st_size, rel=0.01)
    assert client.run("SELECT n FROM t LIMIT 2") == [(0,), (1,)]
    assert bytes_read("SELECT n FROM t LIMIT 2") < 1 << 20
    with fails(f"line {rows + 2}: its fields"):
        read("n INT, s STRING", COMMAS, text + "1;a\r\n", HEADER, query)


def test_rows_keep_the_order_of_their_files(client, read, folder):
    for part in range(20):
        lines = "".join(f"{n}\n" for n in range(part * 10_000, (part + 1) * 10_000)).encode()
        (folder / f"{part:02}").write_bytes(gzip.compress(lines, 1) if part % 2 else lines)
    assert read("n INT", "", "", query="SELECT n FROM t WHERE n % 999 = 0") == [
        (n,) for n in range(0, 200_000, 999)]
    assert client.run("SELECT n FROM t LIMIT 150000, 1") == [(150_000,)]
    assert client.run("SELECT count(*) FROM t a JOIN t b ON a.n = b.n + 1") == [(199_999,)]
