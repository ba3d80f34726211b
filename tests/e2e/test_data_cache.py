"""The cache of remote data keeps to its size, survives damage, and is shared fairly."""

import random
import shutil

import pytest

from harness import stores
from harness.duckdb import write_parquet
from workloads import activate, history, pool

pytestmark = pytest.mark.xdist_group("data_cache")

MB = 1 << 20
SIZE = 16 * MB
# Files of about 1.6 MB.
FILES = {"hot": 6, "big": 24}


@pytest.fixture(scope="module")
def store(peers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    write_parquet(folder / "f", "SELECT range AS n, md5(range::VARCHAR) AS h FROM range(45000)")
    with stores.s3() as store:
        for table, files in FILES.items():
            for number in range(files):
                store.put(f"{table}/{number}", (folder / "f").read_bytes())
        yield store


@pytest.fixture
def cache(tmp_path):
    return tmp_path / "cache"


@pytest.fixture
def server(store, cache, start_server, tmp_path):
    server = start_server(data_dirs=store.root, data_cache_dir=cache, data_cache_size=SIZE,
                          **store.settings(tmp_path / "secret"))
    admin = server.connect()
    for table in FILES:
        admin.run(f"CREATE EXTERNAL TABLE {table} (n BIGINT, h STRING) STORED AS PARQUET "
                  f"LOCATION '{store.root}/{table}'")
    activate(admin, "p", bi=pool(0.25, 2), etl=pool(0.75, 2))
    return server


def fetched(server, user, table):
    client = server.connect(user)
    operation = client.start(f"SELECT count(*) FROM {table} WHERE h = md5(CAST(n AS STRING))",
                             wait=True)
    assert operation.rows() == [(45000 * FILES[table],)]
    return history(client, operation)["s3_bytes_read"]


def used(cache):
    return sum(file.stat().st_blocks * 512 for file in cache.iterdir())


def test_a_scan_does_not_flush_what_another_pool_keeps_using(server, cache):
    assert fetched(server, "bi", "hot") > SIZE / 2
    assert fetched(server, "bi", "hot") == 0
    for _ in range(2):
        assert fetched(server, "etl", "big") > SIZE
        assert used(cache) < SIZE * 1.15
    assert fetched(server, "bi", "hot") == 0


def test_a_pool_gets_into_a_cache_that_a_scan_has_filled(server):
    fetched(server, "etl", "big")
    costs = [fetched(server, "bi", "hot") for _ in range(3)]
    assert costs[0] > SIZE / 2 and costs[-1] == 0


def test_damage_only_makes_it_miss(server, cache):
    chance = random.Random(1)

    def scribble(file):
        with file.open("r+b") as opened:
            for _ in range(5):
                opened.seek(chance.randrange(max(file.stat().st_size, 1)))
                opened.write(chance.randbytes(100))

    def swap(file):
        shutil.copy(chance.choice([other for other in cache.iterdir() if other != file]), file)

    fetched(server, "bi", "hot")
    for damage in [scribble, swap, lambda file: file.write_bytes(file.read_bytes()[:5000])]:
        for file in sorted(cache.iterdir()):
            damage(file)
        assert fetched(server, "bi", "hot") > 0
    shutil.rmtree(cache)
    assert fetched(server, "bi", "hot") > SIZE / 2
    (cache / "not ours").write_text("kept")
    assert fetched(server, "bi", "hot") == 0
    fetched(server, "bi", "big")
    assert (cache / "not ours").exists()
