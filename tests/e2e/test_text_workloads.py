"""A scan of text has threads and memory of its own, which pools must govern like the engine's."""

import gzip
import os
from pathlib import Path

import pytest

from harness.server import until
from processes import NO_QUARANTINE, is_gone, is_resting, is_stopped, open_files
from workloads import SMALL, SMALL_ROWS, activate, fails, history, is_idle, pool

# Its rows would go straight to the client, so one of the engine's threads reads for the helpers.
SCAN = "SELECT n FROM lines WHERE n < 0"


@pytest.fixture(scope="module")
def folder(data_dir):
    """It has billions of lines."""
    (data_dir / "lines").mkdir()
    (data_dir / "lines/0").write_bytes(gzip.compress(b"12345\n" * 1_000_000) * 100)
    for copy in range(1, 100):
        os.link(data_dir / "lines/0", data_dir / f"lines/{copy}")
    return data_dir / "lines"


def threads_of(pid):
    return [int(name) for name in os.listdir(f"/proc/{pid}/task")]


def has_helpers(pid):
    return any(name.read_text().startswith("pool")
               for name in Path(f"/proc/{pid}/task").glob("*/comm"))


def test_helper_threads_are_watched_paused_and_killed(serve, folder):
    server, admin = serve()
    if history(admin, admin.start(SMALL, wait=True))["machine_cores"] < 2:
        pytest.skip("one core needs no helpers")
    admin.run(f"CREATE EXTERNAL TABLE lines (n INT) LOCATION '{folder}'")
    activate(admin, "p", a=pool(1, 1))
    scan = server.connect("a").start(SCAN)
    [pid] = until(lambda: list(filter(has_helpers, server.children("executor"))), "helpers")
    # These are the threads that it counts, and confines to cores.
    until(lambda: {f"/proc/{pid}/task/{thread}/stat" for thread in threads_of(pid)}
          <= set(open_files(server.process.pid)), "the server to watch each thread")
    assert len({os.sched_getscheduler(thread) for thread in threads_of(pid)}) == 1
    activate(admin, "q", a=pool(1, 1, max_fraction=0.01))
    until(lambda: all(map(is_stopped, threads_of(pid))), "each thread to be paused")
    admin.run(f"KILL QUERY '{scan.id}'")
    until(lambda: is_gone(pid) or is_resting(pid))
    assert history(admin, scan)["state"] == "KILLED" and is_idle(admin)


def test_what_the_reader_allocates_counts_toward_the_limit(serve, data_dir):
    server, admin = serve(launcher=NO_QUARANTINE)
    (data_dir / "swelling").write_bytes(gzip.compress(b"\2" * 1_000_000))
    fields = ",".join(f"f{n}:ARRAY<INT>" for n in range(50))
    admin.run(f"CREATE EXTERNAL TABLE t (a ARRAY<STRUCT<{fields}>>) LOCATION '{data_dir}/swelling'")
    activate(admin, "p", a=pool(1, 1, query_memory_limit="64MB"))
    user = server.connect("a")
    with fails("Query killed.*QUERY_MEMORY_LIMIT"):
        user.run("SELECT size(a) FROM t")
    assert user.run(SMALL) == SMALL_ROWS
