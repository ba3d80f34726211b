"""Tables in a real S3 server and a real HDFS."""

import itertools
import socket

import pytest

from harness import stores
from harness.duckdb import write_parquet
from harness.server import Server, until
from lakes import EXPIRE, REMOVE_ORPHANS
from workloads import activate, fails, history, pool, trigger
from writers import python_writer

pytestmark = pytest.mark.xdist_group("stores")

NUMBERS = itertools.count()
ROWS = 200_000
DIGESTS = f"SELECT range AS n, md5(range::VARCHAR) AS h FROM range({ROWS})"


@pytest.fixture(scope="module", params=["s3", "hdfs"])
def store(request, peers):
    with getattr(stores, request.param)() as store:
        yield store


@pytest.fixture
def key():
    return f"t{next(NUMBERS)}"


@pytest.fixture
def serve(store, key, start_server, tmp_path):
    def start(**settings):
        server = start_server(**{"data_dirs": f"{store.root}/{key}",
                                 **store.settings(tmp_path / "secret"), **settings})
        return server, server.connect()
    return start


def declare(client, columns, format, location, name="t"):
    client.run(f"CREATE EXTERNAL TABLE {name} {columns} STORED AS {format} LOCATION '{location}'")


def remote_bytes(client, sql, rows):
    operation = client.start(sql, wait=True)
    assert operation.rows() == rows
    row = history(client, operation)
    return row["s3_bytes_read"] + row["hdfs_bytes_read"], row["cache_hit_bytes"]


def test_every_format_is_read_and_then_cached(store, serve, key, peers, tmp_path):
    _, client = serve()
    with python_writer(peers) as rewrite:
        for format, arguments in [("parquet", {}), ("orc", {}), ("avro", "deflate")]:
            write_parquet(tmp_path / format / "f", DIGESTS)
            rewrite(format, tmp_path / format / "f", arguments)
    (tmp_path / "textfile").mkdir()
    (tmp_path / "textfile/f").write_text("".join(f"{n}\1{n:032}\n" for n in range(ROWS)))
    for format in ["parquet", "orc", "avro", "textfile"]:
        location = store.put_tree(f"{key}/{format}", tmp_path / format)
        declare(client, "(n BIGINT, h STRING)", format, location, f"t_{format}")
        sql = f"SELECT sum(n), count(DISTINCT h) FROM t_{format}"
        size = (tmp_path / format / "f").stat().st_size
        fetched, _ = remote_bytes(client, sql, [(sum(range(ROWS)), ROWS)])
        assert 0.9 * size < fetched < 1.3 * size, format
        fetched, found = remote_bytes(client, sql, [(sum(range(ROWS)), ROWS)])
        assert fetched == 0 and found > 0.9 * size, format


def test_partitions_with_odd_keys_and_long_listings(store, serve, key):
    _, client = serve()
    values = {"a b+c": "a b+c", "100%25": "100%", "é&<x>'": "é&<x>'", "a%2Fb": "a/b",
              "[*]?#": "[*]?#"}
    for name in values:
        store.put(f"{key}/t/p={name}/part [1]+%20.txt", b"1\n")
    many = 1010 if isinstance(store, stores.S3) else 60
    for number in range(many):
        store.put(f"{key}/t/p=many/{number}", b"1\n" * (number % 10 == 9))
    store.put(f"{key}/t/p=many/_SUCCESS", b"x")
    location = f"{store.root}/{key}/t/".replace("s3:", "s3a:")
    declare(client, "(n INT) PARTITIONED BY (p STRING)", "TEXTFILE", location)
    assert dict(client.run("SELECT p, sum(n) FROM t GROUP BY p")) == {
        **dict.fromkeys(values.values(), 1), "many": many // 10}
    client.run(f"ALTER TABLE t ADD PARTITION (p = 'more') LOCATION '{store.root}/{key}/t/p=many'")
    assert client.run("SELECT p, count(*) FROM t WHERE p LIKE 'm%' GROUP BY p") == [
        ("more", many // 10)]


def test_a_parquet_files_name_is_no_pattern(store, serve, key, tmp_path):
    _, client = serve()
    write_parquet(tmp_path / "f", "SELECT 1 AS n")
    for name in ["a*", "ab", "[a]?", "b c+%41"]:
        store.put(f"{key}/t/{name}", (tmp_path / "f").read_bytes())
    declare(client, f"LIKE PARQUET '{store.root}/{key}/t/ab'", "PARQUET", f"{store.root}/{key}/t")
    assert client.value("SELECT sum(n) FROM t") == 4


def test_a_replaced_file_is_never_stale(store, serve, key, tmp_path):
    _, client = serve()
    for number in range(1, 4):
        write_parquet(tmp_path / "f", f"SELECT {number} AS n")
        store.put(f"{key}/t/f", (tmp_path / "f").read_bytes())
        declare(client, "(n INT)", "PARQUET", f"{store.root}/{key}/t", "IF NOT EXISTS t")
        assert client.value("SELECT n FROM t") == client.value("SELECT n FROM t") == number


def test_data_dirs_guards_the_store(store, serve, key):
    store.put(f"{key}x/f", b"1\n")
    store.put(f"{key}/t/f", b"1\n")
    _, client = serve()
    with socket.create_server(("127.0.0.1", 0)) as stranger:
        for location in [f"{store.root}/{key}x", store.root, f"{store.root}/{key}/../{key}x",
                         f"s3://other/{key}/t", f"hdfs://other/lake/{key}/t",
                         f"webhdfs://127.0.0.1:{stranger.getsockname()[1]}/lake/{key}/t"]:
            with fails("is not under the server's data_dirs"):
                declare(client, "(n INT)", "TEXTFILE", location)
        stranger.setblocking(False)
        with pytest.raises(BlockingIOError):
            stranger.accept()
    with fails("starts with a plain bucket") as refusal:
        declare(client, "(n INT)", "TEXTFILE", "s3a://id:hush/hush@lake/t")
    assert "hush" not in str(refusal.value)


def test_the_warehouse_may_lie_there(store, serve, key):
    server, client = serve(warehouse_dir=f"{store.root}/{key}w")
    client.script("""
        CREATE TABLE t (n INT, s STRING) PARTITIONED BY SPEC (s);
        INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'b'); DELETE FROM t WHERE n = 2;
        UPDATE t SET n = 4 WHERE n = 3; CREATE TABLE u AS SELECT * FROM t""")
    server.stop()
    server.start()
    client = server.connect()
    [folder] = {name.split("/")[1] for name in store.keys(f"{key}w") if "default.t-" in name}
    store.put(f"{key}w/{folder}/data/orphan", b"x")
    client.script(f"OPTIMIZE TABLE t; ALTER TABLE t {EXPIRE}; ALTER TABLE t {REMOVE_ORPHANS}")
    for table in "tu":
        assert client.run(f"SELECT * FROM {table} ORDER BY n") == [(1, "a"), (4, "b")]
    assert len(store.keys(f"{key}w/{folder}/data")) == 2
    client.script("DROP TABLE t; DROP TABLE u")
    until(lambda: not store.keys(f"{key}w"), "the files to go")


def test_a_large_file_is_written_and_its_table_registered_again(store, serve, key):
    _, client = serve()
    location = f"{store.root}/{key}/new/t"
    client.script(f"""
        CREATE EXTERNAL TABLE t STORED BY ICEBERG LOCATION '{location}' AS
        SELECT p, sha2(CAST(p AS STRING), 512) AS h FROM (SELECT 1) one
        LATERAL VIEW posexplode(split(space(299999), ' ')) e AS p, v""")
    assert len(store.keys(f"{key}/new/t/data")) == 1
    client.script(f"DROP TABLE t; CREATE EXTERNAL TABLE t STORED BY ICEBERG LOCATION '{location}'")
    assert client.value("SELECT count(*) FROM t WHERE h = sha2(CAST(p AS STRING), 512)") == 300000


def test_a_folder_of_files_is_no_place_for_a_new_table(store, serve, key):
    _, client = serve()
    store.put(f"{key}/t/f", b"1")
    with fails("is not empty"):
        client.run(f"CREATE TABLE t (n INT) STORED BY ICEBERG LOCATION '{store.root}/{key}/t'")


def test_a_table_whose_last_partition_is_purged_is_empty(store, serve, key):
    _, client = serve()
    store.put(f"{key}/t/p=1/f", b"1")
    declare(client, "(n INT) PARTITIONED BY (p INT)", "TEXTFILE", f"{store.root}/{key}/t")
    client.script("ALTER TABLE t SET TBLPROPERTIES ('external.table.purge'='true');"
                  "ALTER TABLE t DROP PARTITION (p=1)")
    assert store.keys(key) == client.run("SELECT * FROM t") == client.run("SHOW PARTITIONS t") == []


def test_a_purge_spares_what_another_table_needs(store, serve, key):
    _, client = serve()
    for name in ["t/f", "t/kept/f", "t/other/f"]:
        store.put(f"{key}/{name}", b"1\n")
    declare(client, "(n INT)", "TEXTFILE", f"{store.root}/{key}/t")
    declare(client, "(n INT)", "TEXTFILE", f"{store.root}/{key}/t/kept/".replace("s3:", "s3a:"),
            "u")
    client.script("ALTER TABLE t SET TBLPROPERTIES ('external.table.purge'='true'); DROP TABLE t")
    assert store.keys(key) == [f"{key}/t/kept/f"]


def test_triggers_count_each_store_apart(store, serve, key, tmp_path):
    write_parquet(tmp_path / "local/f", DIGESTS)
    server, admin = serve(data_dirs=f"{store.root}/{key},{tmp_path}/local", data_cache_size=0)
    declare(admin, "(h STRING)", "PARQUET", store.put_tree(f"{key}/t", tmp_path / "local"))
    declare(admin, "(h STRING)", "PARQUET", tmp_path / "local", "here")
    own, other = ("S3A", "HDFS")[::1 if isinstance(store, stores.S3) else -1]
    activate(admin, "p", trigger("p.a", f"{other}_BYTES_READ > 0 DO KILL", "POOL bi")
             + trigger("p.b", f"{own}_BYTES_READ > '1MB' DO KILL", "POOL bi"), bi=pool(1, 2))
    analyst = server.connect("bi")
    assert analyst.value("SELECT count(DISTINCT h) FROM here") == ROWS
    with fails(f"{own}_BYTES_READ"):
        analyst.run("SELECT count(DISTINCT h) FROM t")


@pytest.mark.parametrize("settings, message", [
    ({"data_dirs": "s3://lake"}, "s3://lake needs s3_endpoint"),
    ({"warehouse_dir": "hdfs:///w"}, "needs webhdfs_url"),
    ({"data_dirs": "hdfs://a/w,hdfs://b/w", "webhdfs_url": "http://127.0.0.1:1"}, "one cluster"),
    ({"s3_endpoint": "127.0.0.1:1"}, "s3_endpoint must be http"),
    ({"s3_credentials_file": "/etc/hostname"}, "needs lines for AWS_ACCESS_KEY_ID"),
])
def test_bad_settings_stop_the_start(tmp_path, settings, message):
    with pytest.raises(RuntimeError, match=message):
        Server(tmp_path, **settings)


def test_plain_files_and_directories_are_written(store, serve, key):
    _, client = serve()
    top = f"{store.root}/{key}"
    store.put(f"{key}/t/k=a b/old", b"1\n")
    store.put(f"{key}/out/sub/old", b"1\n")
    declare(client, "(n INT) PARTITIONED BY (k STRING)", "TEXTFILE", f"{top}/t")
    declare(client, "(n INT)", "PARQUET", f"{top}/new/empty", "empty")
    client.script(f"""INSERT OVERWRITE t VALUES (2, 'a b'), (3, 'x/y');
        INSERT INTO t VALUES (4, 'a b');
        INSERT INTO t PARTITION (k = 'none') SELECT 1 WHERE false;
        CREATE EXTERNAL TABLE copy STORED AS ORC LOCATION '{top}/copy' AS SELECT * FROM t;
        INSERT OVERWRITE DIRECTORY '{top}/out' SELECT n FROM copy; INSERT INTO empty VALUES (1);
        TRUNCATE empty FORCE""")
    assert client.run("SELECT * FROM copy ORDER BY n") == [(2, "a b"), (3, "x/y"), (4, "a b")]
    assert client.run("SHOW PARTITIONS t") == [("k=a b",), ("k=none",), ("k=x%2Fy",)]
    assert not client.run("SELECT * FROM empty")
    assert [name.split("/part-")[0] for name in store.keys(key)] == [
        f"{key}/{folder}" for folder in ["copy", "out", "t/k=a b", "t/k=a b", "t/k=x%2Fy"]]
    declare(client, "(n INT)", "TEXTFILE", f"{top}/out", "exported")
    assert client.value("SELECT sum(n) FROM exported") == 9
    for folder, message in [("t/k=new", "has its files"), ("new", "has its files"),
                            ("", "data_dirs")]:
        with fails(message):
            client.run(f"INSERT OVERWRITE DIRECTORY '{top}/{folder}' SELECT 1")


def test_loaded_files_are_set_aside_in_the_store(store, serve, key, tmp_path):
    _, client = serve()
    (tmp_path / "landing").mkdir()
    for name in ["1.txt", "2.txt", "3.other"]:
        (tmp_path / "landing" / name).write_text(name[0])
    location = store.put_tree(f"{key}/landing", tmp_path / "landing")
    client.script(f"""CREATE TABLE t (n INT); LOAD DATA INPATH '{location}/*.txt' INTO TABLE t;
                      LOAD DATA INPATH '{location}' INTO TABLE t""")
    with fails("no file to load"):
        client.run(f"LOAD DATA INPATH '{location}' INTO TABLE t")
    client.run(f"LOAD DATA LOCAL INPATH '{location}/.loaded/*' INTO TABLE t")
    assert client.run("SELECT n, count(*) FROM t GROUP BY n ORDER BY n") == [(1, 2), (2, 2), (3, 2)]
