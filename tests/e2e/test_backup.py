"""BACKUP, restoring its copy, and starting on a sys database of another format."""

import re
import resource
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from threading import Event

import pytest

from harness.server import SOURCE, until
from processes import scratch_files
from workloads import SMALL, activate, fails, log_of, pool

MB = 1 << 20
FORMAT = max(int(path.name[:3]) for path in (SOURCE / "sysdb").glob("[0-9]*.sql"))
SMALL_SPOOL = {"spool_query_memory": "1MB", "spool_query_disk": "1MB"}


def save(operation, path):
    with path.open("wb") as file:
        while rows := operation.fetch():
            file.writelines(chunk for chunk, in rows)
    return path


def ask(path, sql):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def add_ballast(server, megabytes):
    ask(server.state_dir / "sys.db", f"""CREATE TABLE ballast AS
        WITH RECURSIVE r(n) AS (VALUES (1) UNION ALL SELECT n + 1 FROM r WHERE n < {megabytes})
        SELECT zeroblob({MB}) FROM r""")


def plan_names(client):
    return [name for name, *_ in client.run("SHOW RESOURCE PLANS")]


def database_files(server):
    """The -shm file is only an index of the log, which whoever opens the database rebuilds."""
    return {path.name: path.suffix == ".db-shm" or path.read_bytes()
            for path in server.state_dir.glob("sys*")}


def test_a_restored_copy_governs_queries_and_a_stale_log_cannot_ruin_it(server, admin, tmp_path):
    activate(admin, "day", a=pool(1, 1))
    backup = admin.start("BACKUP")
    assert backup.columns() == [("chunk", "binary")]
    copy = save(backup, tmp_path / "copy")
    activate(admin, "night", "CREATE USER MAPPING 'a' IN night TO b", b=pool(1, 1))
    admin.run("DROP TABLE numbers")
    server.stop(signal.SIGKILL)

    (server.state_dir / "sys.db").write_bytes(copy.read_bytes())
    before = database_files(server)
    with pytest.raises(RuntimeError, match="restored copy.*Remove sys.db-wal and sys.db-shm"):
        server.start()
    assert database_files(server) == before

    (server.state_dir / "sys.db-wal").unlink()
    (server.state_dir / "sys.db-shm").unlink()
    server.start()
    assert plan_names(server.connect()) == ["day"]
    assert "Running in pool a" in log_of(server.connect("a"), SMALL)

    # From here on the log is its own.
    server.connect().run("CREATE RESOURCE PLAN later")
    server.stop(signal.SIGKILL)
    server.start()
    assert plan_names(server.connect()) == ["day", "later"]


def test_a_copy_that_was_cut_short_is_refused(server, admin, tmp_path):
    copy = save(admin.start("BACKUP"), tmp_path / "copy").read_bytes()
    assert server.stop() == 0
    for path in server.state_dir.glob("sys.db*"):
        path.unlink()
    (server.state_dir / "sys.db").write_bytes(copy[:-4096])
    with pytest.raises(RuntimeError, match="malformed"):
        server.start()
    (server.state_dir / "sys.db").write_bytes(copy)
    server.start()


def test_copies_taken_among_writes_are_of_one_moment(server, admin, tmp_path):
    add_ballast(server, 8)
    acknowledged, enough = [], Event()

    def write(client):
        while not enough.is_set():
            client.run(f"CREATE RESOURCE PLAN p{len(acknowledged)}")
            acknowledged.append(True)

    with ThreadPoolExecutor() as threads:
        writer = threads.submit(write, server.connect())
        try:
            for _ in range(5):
                known = until(lambda: len(acknowledged))
                copy = save(admin.start("BACKUP"), tmp_path / "copy")
                assert ask(copy, "PRAGMA integrity_check") == [("ok",)]
                names = {name for name, in ask(copy, "SELECT name FROM plans")}
                assert len(names) >= known and names == {f"p{i}" for i in range(len(names))}
                assert {plan for plan, in ask(copy, "SELECT plan FROM pools")} == names
        finally:
            enough.set()
        writer.result()
    until(lambda: not scratch_files(server))


def test_only_administrators_may_and_the_audit_log_has_both(start_server):
    server = start_server(admins="admin")
    admin = server.connect()
    with fails("administrator may back up"):
        server.connect("bob").run("BACKUP")
    admin.run("backup;")
    sql = "SELECT user_name, event FROM sys.audit_log WHERE event <> 'LOGIN' ORDER BY 1"
    until(lambda: admin.run(sql) == [("admin", "BACKUP"), ("bob", "DENIED")])


def test_a_large_copy_goes_at_its_clients_pace_and_holds_nothing_up(serve, tmp_path):
    server, admin = serve(**SMALL_SPOOL)
    add_ballast(server, 64)
    status = Path(f"/proc/{server.process.pid}/status")

    def memory():
        return int(re.search(r"VmRSS:\s*(\d+)", status.read_text())[1]) << 10

    before = memory()
    backup = admin.start("BACKUP", wait=True)
    activate(server.connect(), "later", a=pool(1, 1))
    assert "Running in pool a" in log_of(server.connect("a"), SMALL)
    assert ask(server.state_dir / "sys.db", "PRAGMA wal_checkpoint(TRUNCATE)") == [(0, 0, 0)]
    assert memory() - before < 40 * MB
    copy = save(backup, tmp_path / "copy")
    assert ask(copy, "SELECT count(*) FROM ballast") == [(64,)]
    assert ask(copy, "SELECT name FROM plans") == []


@pytest.mark.parametrize("wait", [False, True], ids=["copying", "sending"])
@pytest.mark.parametrize("ending", ["cancel", "close", "stop"])
def test_a_backup_that_is_ended_early_leaves_nothing(start_server, ending, wait):
    server = start_server(warm_executors=0, **SMALL_SPOOL)
    add_ballast(server, 8)
    backup = server.connect().start("BACKUP", wait=wait)
    getattr(server if ending == "stop" else backup, ending)()
    assert "The backup for admin failed" in server.log()
    if ending == "stop":
        assert not list((server.state_dir / "scratch").iterdir())
    else:
        until(lambda: not scratch_files(server))


def test_a_backup_that_nobody_reads_times_out(start_server):
    server = start_server(result_idle_timeout="50ms", **SMALL_SPOOL)
    add_ballast(server, 8)
    backup = server.connect().start("BACKUP")
    until(lambda: "The backup for admin failed" in server.log() and not scratch_files(server))
    with fails("result_idle_timeout"):
        backup.rows()


def test_a_backup_on_a_full_disk_fails_and_gives_no_rows(server, admin):
    add_ballast(server, 8)
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4 * MB, resource.RLIM_INFINITY))
    with fails("Cannot copy the sys database: .*disk"):
        admin.start("BACKUP").fetch()
    until(lambda: not scratch_files(server))


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_a_database_from_a_newer_version_is_refused_and_keeps_every_byte(server, admin, how):
    ask(server.state_dir / "sys.db", f"PRAGMA user_version = {FORMAT + 1}")
    server.stop(how)
    before = database_files(server)
    assert ("sys.db-wal" in before) or how == signal.SIGTERM
    with pytest.raises(RuntimeError, match="from a newer Penstock.*unchanged"):
        server.start()
    assert database_files(server) == before
    ask(server.state_dir / "sys.db", f"PRAGMA user_version = {FORMAT}")
    server.start()
