"""Partitioned folders as Hive and Spark write them, and which of them a query reads."""

import os

import pytest

from harness.duckdb import write_parquet
from harness.server import Server, until
from workloads import fails

NULL = "__HIVE_DEFAULT_PARTITION__"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("partitions")


@pytest.fixture(scope="module")
def client(tmp_path_factory, data):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=data) as server:
        yield server.connect()


@pytest.fixture
def folder(data, tmp_path):
    """It looks like a partition itself, which must not matter."""
    (data / f"day={tmp_path.name}").mkdir()
    return data / f"day={tmp_path.name}"


@pytest.fixture
def create(client, folder):
    """Makes the table t anew. Each of `partitions` gets one row, with its position in the list."""
    def table(keys, partitions, stored="TEXTFILE", column="n"):
        for number, name in enumerate(partitions):
            (folder / name).mkdir(parents=True)
            if stored == "PARQUET":
                write_parquet(folder / name / "000000_0", f"SELECT 9 AS day, {number} {column}")
            else:
                (folder / name / "000000_0").write_text(f"{number}\n")
        client.run("DROP TABLE IF EXISTS t")
        client.run(f"CREATE EXTERNAL TABLE t ({column} INT) PARTITIONED BY ({keys}) "
                   f"STORED AS {stored} LOCATION '{folder}'")
    return table


def test_an_empty_value_is_an_empty_string_and_otherwise_null(client, create):
    create("k STRING, m INT", ["k=/m=", f"k={NULL}/m=1", "k=a/m=2"])
    assert client.run("SELECT * FROM t ORDER BY n") == [(0, "", None), (1, None, 1), (2, "a", 2)]
    assert client.run("SELECT n FROM t WHERE k = ''") == [(0,)]
    assert client.run("SELECT n FROM t WHERE k IS NULL") == [(1,)]
    client.run("ALTER TABLE t DROP PARTITION (k='')")
    assert client.run("SELECT n FROM t ORDER BY n") == [(1,), (2,)]


@pytest.mark.parametrize("stored", ["TEXTFILE", "PARQUET"])
def test_folders_give_their_keys_values(client, create, folder, stored):
    create("day DATE, kind STRING, month INT", [
        "day=2024-01-02/kind=a%2Fb%3D100%25/month=01", "DAY=2024-1-3/kind=it%27s é, +%/month=-2",
        f"day={NULL}/kind={NULL}/month={NULL}", "day=2024-01-02/kind=NULL/month=3/SUBDIR_1",
        "_temporary/day=2024-01-04/kind=a/month=1", ".staging=1", "old"], stored, "file_index")
    (folder / "_SUCCESS").touch()
    assert client.run("SELECT * FROM t ORDER BY file_index") == [
        (0, "2024-01-02", "a/b=100%", 1), (1, "2024-01-03", "it's é, +%", -2),
        (2, None, None, None), (3, "2024-01-02", "NULL", 3)]
    assert client.run("SELECT file_index, month FROM t WHERE kind IS NULL") == [(2, None)]
    assert client.value("SELECT sum(file_index) FROM t WHERE month + file_index > 0") == 3


def test_a_query_opens_only_the_folders_that_can_match(client, create, folder):
    create("y INT, m STRING", ["y=1/m=a", "y=1/m=b", "y=2/m=a", "y=3/m=a"])
    (folder / "y=3/delta_1_1").mkdir()
    (folder / "y=1/m=b/base_0000005").mkdir()
    for condition, found in [("y = 2", [2]), ("y < 3 AND m = 'a'", [0, 2]), ("y = '2'", [2]),
                             ("y IN (1, 2) AND upper(m) LIKE 'A%' AND n > 0", [2]), ("y = 7", [])]:
        assert client.run(f"SELECT n FROM t WHERE {condition} ORDER BY n") == [(n,) for n in found]
    assert client.run("SELECT a.n, b.n FROM t a JOIN t b ON a.m = b.m "
                      "WHERE a.y = 1 AND a.m = 'a' AND b.y = 2") == [(0, 2)]
    for condition in ("y = 1", "y = 2 OR n = 0"):
        with fails("transactional Hive table"):
            client.run(f"SELECT n FROM t WHERE {condition}")


def test_new_folders_are_seen_and_statements_override_them(client, create, folder):
    create("p INT", ["p=1", "p=02", "elsewhere", "p=5"])
    client.script(f"""ALTER TABLE t DROP PARTITION (p=2); ALTER TABLE t ADD PARTITION (p=4);
        ALTER TABLE t ADD PARTITION (p=3) LOCATION '{folder}/elsewhere'""")
    (folder / "p=5").rename(folder / "p=6")
    assert client.run("SELECT * FROM t ORDER BY p") == [(0, 1), (2, 3), (3, 6)]
    assert client.run("SELECT n FROM t WHERE p = 3") == [(2,)]


def test_a_folder_that_does_not_fit_the_keys_is_named(client, create):
    create("a INT, b INT", ["b=1/a=x"])
    with fails("b=1 does not fit PARTITIONED BY"):
        client.run("SELECT * FROM t")
    create("b INT, a INT", [])
    with fails("a=x: 'x' is not a value for the partition key a"):
        client.run("SELECT * FROM t")


def test_a_query_on_one_of_10000_partitions_reads_only_that_one(client, create, folder):
    create("p INT", ["p=0"], "PARQUET")
    first = folder / "p=0/000000_0"
    for number in range(1, 10_000):
        os.mkdir(f"{folder}/p={number}")
        os.link(first, f"{folder}/p={number}/000000_0")
    query = "SELECT n, p FROM t WHERE p = 7777"
    assert client.run(query) == [(0, 7777)]
    (bytes_read, files), = until(lambda: client.run(
        f"SELECT bytes_read, input_files FROM sys.wm_query_history WHERE statement = '{query}'"))
    assert files == 1 and 0 < bytes_read < 4 * first.stat().st_size
    assert client.value("SELECT sum(p + n) FROM t WHERE p >= 9000") == sum(range(9000, 10_000))


def test_pruning_never_changes_an_outer_joins_rows(client, create):
    create("p INT", ["p=1", "p=2", f"p={NULL}"])
    join = "SELECT a.n, b.n FROM t a {} JOIN t b ON a.n = b.n {} ORDER BY 1, 2"
    assert client.run(join.format("LEFT", "AND a.p = 1")) == [(0, 0), (1, None), (2, None)]
    assert client.run(join.format("LEFT", "WHERE b.p IS NULL")) == [(2, 2)]
    assert client.run(join.format("FULL", "WHERE coalesce(a.p, 2) = 2")) == [(1, 1), (2, 2)]
