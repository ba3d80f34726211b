"""An installed Penstock whose source is gone. scripts/check-release sets up what it needs:

PENSTOCK_PREFIX has bin/ and libexec/, and PENSTOCK_UNIT and PENSTOCK_CONFIG are installed files.
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from accounts import authentication
from harness.duckdb import write_parquet
from harness.server import Server, until
from workloads import ENDLESS, SMALL, activate, await_work, fails, log_of, places, pool, trigger

PREFIX = Path(os.environ["PENSTOCK_PREFIX"])
CONFINE = [sys.executable, Path(__file__).with_name("confine.py"), os.environ["PENSTOCK_UNIT"]]


@pytest.fixture
def server(tmp_path):
    """It has the installed settings file, the unit's system call filter, and PAM logins."""
    data = tmp_path / "data"
    write_parquet(data / "part-0.parquet", "SELECT range AS n FROM range(1000000)")
    logins = authentication("pam", tmp_path, dict.fromkeys(["admin", "bi", "etl"], "x"))
    with Server(tmp_path / "server", ["--config", os.environ["PENSTOCK_CONFIG"]], CONFINE,
                PREFIX / "bin/penstockd", data_dirs=data, **logins) as server:
        shell(server, "admin", "-e",
              f"CREATE EXTERNAL TABLE numbers (n BIGINT) STORED AS PARQUET LOCATION '{data}'")
        yield server
        assert server.stop() == 0 and "Bad system call" not in server.log(), server.log()


def shell(server, user, *arguments, **options):
    return subprocess.check_output(
        [PREFIX / "bin/penstock", "-u", server.url, "-n", user, "-p", "x", "--silent",
         "--outputformat=csv2", "--showHeader=false", *arguments], text=True, cwd="/", **options)


def test_a_plan_governs_real_queries(server):
    admin = server.connect()
    activate(admin, "day", trigger("day.hog", "CPU_MILLISECONDS > 500 DO KILL", "POOL bi"),
             bi=pool(0.8, 1), etl=pool(0.2, 1))
    running, waiting = (server.connect("etl").start(ENDLESS) for _ in range(2))
    await_work(admin, running)
    assert places(admin, running, waiting) == ["RUNNING etl", "QUEUED etl"]
    assert shell(server, "bi", "-e", SMALL).split() == ["0", "1", "2"]
    with fails("hog"):
        server.connect("bi").run(ENDLESS)
    running.cancel()
    until(lambda: places(admin, waiting) == ["RUNNING etl"])


def test_the_shells_backup_is_restored_as_the_manual_says(server, tmp_path):
    activate(server.connect(), "day", bi=pool(1, 1))
    shell(server, "admin", "backup", tmp_path / "copy")
    activate(server.connect(), "night", etl=pool(1, 1))
    server.stop(signal.SIGKILL)
    restore = 'mkdir replaced && mv sys.db* replaced/ && install -m 600 "$0" sys.db'
    subprocess.run(["sh", "-c", restore, tmp_path / "copy"], check=True, cwd=server.state_dir)
    server.start()
    assert "Running in pool bi" in log_of(server.connect("bi"), SMALL)


def test_executors_use_the_installed_program_and_engine(server):
    shell(server, "bi", "-e", SMALL)
    maps = "".join(Path(f"/proc/{pid}/maps").read_text() for pid in server.children("executor"))
    assert {word for word in maps.split() if word.endswith(("-executor", "libduckdb.so"))} == {
        f"{PREFIX}/libexec/penstock/{name}" for name in ["penstock-executor", "libduckdb.so"]}


def test_the_engine_still_calls_the_hooks_that_count_its_operators(server):
    profile = shell(server, "bi", "-e", "EXPLAIN ANALYZE SELECT sum(n) FROM numbers")
    assert "1,000,000 scan of default.numbers" in " ".join(profile.split())


@pytest.mark.parametrize("page", ["penstock.1", "penstock.conf.5", "penstockd.8"])
def test_man_finds_each_page_and_has_no_warning(page):
    name, _, number = page.rpartition(".")
    shown = subprocess.run(["man", "--warnings", "-M", PREFIX / "share/man", number, name],
                           capture_output=True, text=True, check=True)
    assert "SEE ALSO" in shown.stdout and not shown.stderr


def test_the_orc_module_loads(server, tmp_path):
    """It takes the module to tell that a file is not ORC."""
    if not (PREFIX / "libexec/penstock/penstock-orc.so").exists():
        pytest.skip("this build has no ORC module")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        shell(server, "admin", "-e", f"CREATE EXTERNAL TABLE o LIKE ORC '{tmp_path}/data' "
              f"STORED AS ORC LOCATION '{tmp_path}/data'", stderr=subprocess.STDOUT)
    assert "it is not an ORC file" in refusal.value.output
