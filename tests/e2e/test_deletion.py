"""DROP, purge, expiry and recovery delete no file that another table needs."""

import shutil
import signal

import pytest

from harness.server import Server, until
from lakes import EXPIRE, PURGED, REMOVE_ORPHANS, files_in, folder_of, values
from workloads import NO_SPOOL, SMALL, activate, await_rows, fails, log_of, pool


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, root, data_dir):
    with Server(tmp_path_factory.mktemp("deletion"), data_dirs=f"{root},{data_dir}",
                warehouse_dir=root / "warehouse", **NO_SPOOL) as server:
        activate(server.connect(), "p", slow=pool(1, 1))
        yield server


@pytest.fixture
def lake(root, tmp_path):
    (root / tmp_path.name).mkdir()
    return root / tmp_path.name


@pytest.fixture
def client(shared, open_admin):
    admin = open_admin(shared)
    admin.script("CREATE DATABASE d; CREATE DATABASE other; USE d")
    yield admin
    admin.script("DROP DATABASE IF EXISTS d CASCADE; DROP DATABASE other CASCADE")


def lay_over(client, path, kind="PARQUET"):
    client.run(f"CREATE EXTERNAL TABLE other.o (n INT) STORED AS {kind} LOCATION '{path}'")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def occupy(server, client):
    """Gives a user whose next query waits, and what it waits for."""
    user = server.connect("slow")
    blocker = user.start(SMALL)
    await_rows(client, blocker)
    return user, blocker


def linked(link, target):
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(target)
    return link


WAYS = {
    "plain": lambda lake, data: data,
    "spelled": lambda lake, data: f"file://{data.parent}//metadata/../data/.",
    "link": lambda lake, data: linked(lake / "link", data),
    "inner_link": lambda lake, data: linked(lake / "o/part", data).parent,
    "file_link": lambda lake, data: linked(lake / "o/file", next(data.iterdir())).parent,
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("in_warehouse, removal", [
    (False, "DROP TABLE t"), (True, "DROP DATABASE d CASCADE"),
    (False, f"TRUNCATE t; ALTER TABLE t {EXPIRE}; ALTER TABLE t {REMOVE_ORPHANS}")])
def test_the_files_under_another_table_stay(client, shared, lake, way, in_warehouse, removal):
    place = "" if in_warehouse else f"LOCATION '{lake}/t'"
    client.run(f"CREATE TABLE t {place} AS SELECT 7 AS n")
    folder = folder_of(client, "t")
    [manifest] = folder.glob("metadata/*-m0.avro")
    lay_over(client, WAYS[way](lake, folder / "data"))
    client.script(removal)
    assert not manifest.exists()
    assert values(client, "other.o") == [7]
    assert f"Files in {folder} stay, as other.o needs them" in shared.log()


def test_a_purge_spares_tables_inside_around_and_behind_its_folder(client, lake):
    for name in ["t/own", "t/deep/er/a", "elsewhere/b"]:
        write(lake / name, "1\n")
    linked(lake / "t/via/link", "../../elsewhere")
    client.script(f"""CREATE EXTERNAL TABLE t (n INT) LOCATION '{lake}/t' {PURGED};
        CREATE TABLE other.iceberg LOCATION '{lake}/t/iceberg' AS SELECT 2 AS n;
        CREATE EXTERNAL TABLE other.behind (n INT) LOCATION '{lake}/t/via/link';
        CREATE EXTERNAL TABLE other.parts (n INT) PARTITIONED BY (k INT)
            LOCATION '{lake}/elsewhere';
        ALTER TABLE other.parts ADD PARTITION (k=1) LOCATION '{lake}/t/deep/er'""")
    assert any("another table" in line for line in log_of(client, "DROP TABLE t"))
    assert not (lake / "t/own").exists()
    assert [values(client, f"other.{name}") for name in ["iceberg", "behind", "parts"]] == [
        [2], [1], [1]]

    lay_over(client, lake, "TEXTFILE")
    before = files_in(lake)
    client.script(f"""CREATE EXTERNAL TABLE t (n INT) LOCATION '{lake}/t' {PURGED};
        DROP TABLE other.iceberg; DROP TABLE other.parts; DROP TABLE t""")
    assert files_in(lake) == before


@pytest.mark.parametrize("outer, removal", [
    ("CREATE EXTERNAL TABLE t (n INT) LOCATION '{}' " + PURGED, "DROP TABLE t"),
    ("CREATE TABLE t (n INT) LOCATION '{}'", f"ALTER TABLE t {REMOVE_ORPHANS}; DROP TABLE t")])
def test_a_table_inside_that_the_catalog_does_not_know_stays(client, lake, outer, removal):
    (lake / "t").mkdir()
    client.script(f"""CREATE EXTERNAL TABLE u STORED BY ICEBERG LOCATION '{lake}/t/u'
        AS SELECT 7 AS n; DROP TABLE u""")
    (lake / "t/u").rename(lake / "away")
    client.run(outer.format(lake / "t"))
    (lake / "away").rename(lake / "t/u")
    write(lake / "t/own/a", "1\n")
    client.script(f"{removal}; CREATE TABLE u LOCATION '{lake}/t/u'")
    assert values(client, "u") == [7] and list((lake / "t").iterdir()) == [lake / "t/u"]


def test_a_dropped_partition_spares_its_neighbours_and_stays_dropped(client, lake):
    for k in range(1, 4):
        write(lake / f"t/k={k}/a", f"{k}\n")
    write(lake / "shared/a", "4\n")
    lay_over(client, lake / "t/k=1", "TEXTFILE")
    client.script(f"""CREATE EXTERNAL TABLE t (n INT) PARTITIONED BY (k INT)
            LOCATION '{lake}/t' {PURGED};
        ALTER TABLE t ADD PARTITION (k=0) LOCATION '{lake}/shared'
            PARTITION (k=4) LOCATION '{lake}/shared/';
        ALTER TABLE t DROP PARTITION (k < 3)""")
    assert client.run("SELECT * FROM t ORDER BY 1") == [(3, 3), (4, 4)]
    assert values(client, "other.o") == [1] and not (lake / "t/k=2").exists()


def test_a_temporary_table_leaves_what_another_lies_over(client, shared, lake):
    session = shared.connect()
    session.run("CREATE TEMPORARY TABLE t AS SELECT 7 AS n")
    folder = folder_of(session, "t")
    lay_over(client, folder / "data")
    session.call("CloseSession", {1: session.session})
    until(lambda: not (folder / "metadata").exists())
    assert values(client, "other.o") == [7]


def test_a_folder_outside_the_warehouse_waits_for_its_readers(client, shared, lake):
    create = f"CREATE TABLE t LOCATION '{lake}/t' AS SELECT 7 AS n"
    client.run(create)
    user, blocker = occupy(shared, client)
    reader = user.start("SELECT * FROM d.t")
    await_state(client, "QUEUED")
    client.run("DROP TABLE t")
    with fails("dropped table"):
        client.run(f"CREATE TABLE t (n INT) LOCATION '{lake}/t'")
    blocker.close()
    assert reader.rows() == [(7,)]
    until(lambda: not (lake / "t").exists())


def await_state(client, state):
    until(lambda: client.run(f"SELECT 1 FROM sys.wm_queries WHERE state = '{state}'"))


def test_recovery_spares_a_table_that_came_while_the_files_waited(serve_gated, tmp_path, data_dir):
    (lake := tmp_path / "lake").mkdir()
    server, client = serve_gated(data_dirs=f"{lake},{data_dir}")
    activate(client, "p", slow=pool(1, 1))
    client.script(f"CREATE DATABASE other; CREATE TABLE t LOCATION '{lake}/t' AS SELECT 7 AS n")
    occupy(server, client)[0].start("SELECT * FROM t")
    await_state(client, "QUEUED")
    client.run("DROP TABLE t")
    lay_over(client, lake / "t/data")
    server.stop(signal.SIGKILL)
    server.start()
    assert values(server.connect(), "other.o") == [7] and not (lake / "t/metadata").exists()


def test_only_orphans_older_than_the_time_go(client):
    client.script("CREATE TABLE t AS SELECT 1 AS n; INSERT OVERWRITE t VALUES (2)")
    folder = folder_of(client, "t")
    named = files_in(folder)
    shutil.copy(next(folder.glob("data/*")), folder / "data/orphan.parquet")
    client.run("ALTER TABLE t EXECUTE remove_orphan_files(now() - INTERVAL 1 HOUR)")
    assert len(files_in(folder)) == len(named) + 1
    client.run(f"ALTER TABLE t {REMOVE_ORPHANS}")
    assert files_in(folder) == named


@pytest.mark.parametrize("value", ["no", "0", ""])
def test_all_but_true_turns_collection_off(client, value):
    client.run(f"CREATE TABLE t TBLPROPERTIES ('gc.enabled'='{value}') AS SELECT 1 AS n")
    before = files_in(folder := folder_of(client, "t"))
    for call in [EXPIRE, REMOVE_ORPHANS]:
        with fails("gc.enabled"):
            client.run(f"ALTER TABLE t {call}")
    client.run("DROP TABLE t")
    assert files_in(folder) == before
