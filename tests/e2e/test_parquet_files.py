"""Parquet files: their codecs, the columns that they suggest, and the row groups that are read."""

import pytest

from harness.duckdb import execute, write_parquet
from harness.server import until
from workloads import fails


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data").mkdir()
    return tmp_path / "data"


@pytest.fixture
def client(start_server, folder):
    return start_server(data_dirs=folder).connect()


def test_codecs_may_be_mixed_and_sized_text_is_cut(client, folder):
    for codec in ("snappy", "zstd", "gzip", "uncompressed"):
        execute(f"COPY (SELECT 'é {codec}' v, v c) TO '{folder}/{codec}' "
                f"(FORMAT parquet, COMPRESSION {codec})")
    client.run("CREATE EXTERNAL TABLE t (v VARCHAR(3), c CHAR(2)) STORED AS PARQUET "
               f"LOCATION '{folder}'")
    assert client.run("SELECT v FROM t WHERE c = 'é' ORDER BY v") == [
        ("é g",), ("é s",), ("é u",), ("é z",)]
    assert client.run("SELECT v FROM t WHERE v = 'é z'") == [("é z",)]
    assert client.run("SELECT v FROM t WHERE v = 'é'") == []


@pytest.mark.parametrize("files", [1, 2])
def test_a_filter_skips_row_groups(client, folder, files):
    for number in range(files):
        execute("COPY (SELECT range n, printf('%06d', n) s, s v, s c, md5(s) pad FROM range(100000)"
                f") TO '{folder}/{number}' (FORMAT parquet, ROW_GROUP_SIZE 4096)")
    client.run("CREATE EXTERNAL TABLE t (n BIGINT, s STRING, v VARCHAR(9), c CHAR(9), pad STRING) "
               f"STORED AS PARQUET LOCATION '{folder}'")
    for condition in ("n = 50000", "s = '050000'", "v = '050000'", "c = '050000'"):
        rows = client.run(f"SELECT * FROM t WHERE {condition}")
        assert [row[0] for row in rows] == [50000] * files
    read = until(lambda: len(rows := client.run(
        "SELECT bytes_read FROM sys.wm_query_history WHERE input_files > 0")) == 4 and rows)
    assert max(read)[0] < files * (folder / "0").stat().st_size / 10, read


def test_like_parquet_gives_hives_types(client, folder):
    write_parquet(folder / "f", "SELECT 1::UINTEGER \"Id\", 1.5::DECIMAL(4,1) d, now() z, "
                  "uuid() u, [{'A': MAP {'k': 'x'::BLOB}}] n")
    like = f"LIKE PARQUET '{folder}/f' STORED AS PARQUET LOCATION '{folder}'"
    client.run(f"CREATE EXTERNAL TABLE t {like}")
    assert [row[:2] for row in client.run("DESCRIBE t")] == [
        ("id", "bigint"), ("d", "decimal(4,1)"), ("z", "timestamp"), ("u", "string"),
        ("n", "array<struct<a:map<string,binary>>>")]
    assert client.run("SELECT id, length(u), size(n) FROM t") == [(1, 36, 1)]
    write_parquet(folder / "f", "SELECT INTERVAL 1 DAY i")
    with fails("column i: Hive has no type"):
        client.run(f"CREATE EXTERNAL TABLE u {like}")
    (folder / "f").write_text("a,b\n" * 10)
    with fails("/f. is not a Parquet file"):
        client.run(f"CREATE EXTERNAL TABLE u {like}")
