"""What is left after the server is killed, or its disk fills."""

import os
import random
import resource
import signal
import subprocess
import threading
from pathlib import Path

import pytest

from harness.client import ServerError
from harness.server import until
from processes import MB, NO_QUARANTINE, ONE_CORE
from workloads import (ENDLESS, NUMBERS, SMALL, SMALL_ROWS, await_rows, create_plan, history,
                       log_of, pool)

# Most of these change many rows. Each leaves a different state, and the last one the first.
CYCLE = [
    "CREATE RESOURCE PLAN draft LIKE base",
    "ALTER POOL draft.p0 SET PATH=renamed",
    "CREATE TRIGGER draft.t WHEN ELAPSED_TIME > 5 DO MOVE TO p1",
    "ALTER RESOURCE PLAN draft RENAME TO live",
    "ALTER RESOURCE PLAN live ENABLE ACTIVATE",
    "CREATE RESOURCE PLAN draft LIKE base",
    "REPLACE ACTIVE RESOURCE PLAN WITH draft",
    "DROP RESOURCE PLAN live_old_0",
    "ALTER RESOURCE PLAN live DISABLE",
    "DROP RESOURCE PLAN live",
]


def snapshot(client):
    return [(plan, client.run(f"SHOW RESOURCE PLAN {plan[0]}"))
            for plan in client.run("SHOW RESOURCE PLANS")]


def test_kill_9_loses_no_acknowledged_statement_and_leaves_no_half_plan(start_server):
    server = start_server(warm_executors=0)
    client = server.connect()
    create_plan(client, "base", **{f"p{i}": pool(0.05, 1) for i in range(20)})
    states = []
    for sql in CYCLE:
        states.append(snapshot(client))
        client.run(sql)
    assert snapshot(client) == states[0] and len(set(map(repr, states))) == len(CYCLE)

    chance = random.Random(9)
    step = 0
    for _ in range(200):
        killer = threading.Timer(chance.uniform(0, 0.02), server.kill)
        killer.start()
        with pytest.raises(ConnectionError):
            while True:
                client.start(CYCLE[step], wait=True)
                step = (step + 1) % len(CYCLE)
        killer.join()
        assert server.stop() == -signal.SIGKILL
        server.start()
        client = server.connect()
        found = states.index(snapshot(client))
        assert found in (step, (step + 1) % len(CYCLE))
        step = found


class FileSizeLimit:
    """Stands for a full disk: the server may make no file longer."""
    launcher = []

    def __init__(self, server):
        self.pid = server.process.pid

    def limit(self, size):
        resource.prlimit(self.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    def fill(self):
        self.limit(32768)

    def empty(self):
        self.limit(resource.RLIM_INFINITY)

    def beyond_headroom(self, statements):
        """Those that fail even with the space that the server holds back."""
        return statements


def on_tmpfs(size):
    return ["unshare", "--map-root-user", "--mount", "sh", "-c",
            f'mkdir -p "$2" && mount -t tmpfs -o size={size} tmpfs "$2" && exec "$0" "$@"']


class SmallDisk:
    """A tmpfs on the state folder, which only the server's own mount namespace has."""
    launcher = on_tmpfs("4m")

    def __init__(self, server):
        self.ballast = Path(f"/proc/{server.process.pid}/root{server.state_dir}/ballast")

    def fill(self):
        with pytest.raises(OSError, match="No space left"):
            with self.ballast.open("ab") as ballast:
                ballast.write(bytes(4 << 20))

    def empty(self):
        self.ballast.unlink()

    def beyond_headroom(self, statements):
        return []


class DiskForSpills(SmallDisk):
    launcher = [*NO_QUARANTINE, *ONE_CORE, *on_tmpfs("1g")]

    def fill(self):
        disk = os.statvfs(self.ballast.parent)
        with self.ballast.open("wb") as ballast:
            os.posix_fallocate(ballast.fileno(), 0, disk.f_bavail * disk.f_frsize - MB)


@pytest.fixture(params=[FileSizeLimit, SmallDisk])
def serve_on_disk(request, serve, tmp_path):
    disk = request.param
    probe = [*disk.launcher, "true", "--state-dir", tmp_path / "probe"]
    if subprocess.run(probe, capture_output=True).returncode != 0:
        pytest.skip("this user may not mount a tmpfs")

    def start(**settings):
        server, admin = serve(launcher=disk.launcher, **settings)
        assert admin.run(SMALL) == SMALL_ROWS
        return server, admin, disk(server)
    return start


def test_a_full_disk_fails_the_statement_and_memory_agrees_with_the_disk(serve_on_disk):
    server, admin, disk = serve_on_disk()
    create_plan(admin, "day", a=pool(1, 1))
    create_plan(admin, "night", "CREATE USER MAPPING 'a' IN night TO b", b=pool(1, 1))
    admin.run("ALTER RESOURCE PLAN day ACTIVATE")
    before = snapshot(admin)
    disk.fill()
    for sql in ["CREATE DATABASE d", *disk.beyond_headroom([
            "ALTER RESOURCE PLAN night ACTIVATE", "CREATE RESOURCE PLAN copy LIKE day",
            "REPLACE ACTIVE RESOURCE PLAN WITH night", "DROP TABLE numbers"])]:
        with pytest.raises(ServerError, match="disk"):
            admin.run(sql)
        assert snapshot(admin) == before
    assert admin.run("SELECT name, status FROM sys.wm_resourceplans ORDER BY name") == [
        ("day", "ACTIVE"), ("night", "ENABLED")]
    assert "Running in pool a" in log_of(server.connect("a"), SMALL)
    until(lambda: "history records are lost" in server.log())

    disk.empty()
    admin.run("ALTER RESOURCE PLAN night ACTIVATE")
    assert "Running in pool b" in log_of(server.connect("a"), SMALL)


def test_a_spool_on_a_full_disk_waits_for_its_client(serve_on_disk):
    _, admin, disk = serve_on_disk(spool_query_memory="64KB")
    disk.fill()
    query = admin.start("SELECT n FROM numbers")
    await_rows(admin, query)
    assert sum(n for n, in query.rows()) == sum(range(NUMBERS))


def test_a_damaged_sys_database_is_refused_and_left_alone(server, admin):
    assert admin.run(SMALL) == SMALL_ROWS
    assert server.stop() == 0
    [database] = server.state_dir.glob("sys.db*")
    database.write_bytes(b"not a database" * 100)
    with pytest.raises(RuntimeError, match="not a database"):
        server.start()
    assert database.read_bytes() == b"not a database" * 100
    database.unlink()
    server.start()


def test_a_write_to_a_full_disk_changes_nothing_and_leaves_no_files(serve_on_disk):
    server, admin, disk = serve_on_disk()
    warehouse = Path(f"/proc/{server.process.pid}/root{server.state_dir}/warehouse")
    admin.run("CREATE TABLE t AS SELECT * FROM numbers WHERE n < 3")
    before = set(warehouse.rglob("*"))
    disk.fill()
    for sql in ["INSERT OVERWRITE t SELECT * FROM numbers WHERE n < 9", "DELETE FROM t",
                "CREATE TABLE u AS SELECT * FROM t",
                *disk.beyond_headroom(["TRUNCATE t", "DROP TABLE t"])]:
        with pytest.raises(ServerError, match="disk|No space"):
            admin.run(sql)
        assert set(warehouse.rglob("*")) == before
    disk.empty()
    admin.run("INSERT INTO t VALUES (3, '')")
    assert admin.run("SELECT n FROM t ORDER BY n") == [*SMALL_ROWS, (3,)]


@pytest.mark.parametrize("serve_on_disk", [SmallDisk], indirect=True)
def test_what_makes_room_works_on_a_full_disk_time_after_time(serve_on_disk):
    _, admin, disk = serve_on_disk()
    create_plan(admin, "night", a=pool(1, 1))
    for name in "tu":
        admin.run(f"CREATE TABLE {name} AS SELECT * FROM numbers WHERE n < 3")
    query = admin.start(ENDLESS)
    for sql in ["TRUNCATE t", "ALTER TABLE t EXECUTE expire_snapshots('2100-01-01 00:00:00')",
                "DROP TABLE u", "ALTER RESOURCE PLAN night ACTIVATE", f"KILL QUERY '{query.id}'"]:
        disk.fill()
        with pytest.raises(ServerError, match="disk|No space"):
            admin.run("CREATE TABLE v AS SELECT * FROM numbers WHERE n < 10000")
        admin.run(sql)
    assert admin.run("SELECT count(*) FROM t") == [(0,)]
    assert len(admin.run("DESCRIBE HISTORY t")) == 1
    assert admin.run("SHOW TABLES") == [("numbers",), ("t",)]


@pytest.mark.parametrize("serve_on_disk", [DiskForSpills], indirect=True)
def test_a_reload_on_a_full_disk_does_not_lower_the_spill_limit_for_good(serve_on_disk):
    server, admin, disk = serve_on_disk(memory_limit="256MB")
    disk.fill()
    server.reload()
    disk.empty()
    query = admin.start("""SELECT max(place) FROM (SELECT row_number()
                           OVER (ORDER BY repeat(digest, 2)) AS place FROM numbers) t""")
    assert query.rows() == [(NUMBERS,)]
    assert history(admin, query)["spilled_bytes"] > 64 * MB
