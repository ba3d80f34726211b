"""An executor is reused, and a query outlives a start that fails once or is slow."""

import os
import shutil

import pytest

from harness.server import BUILD
from workloads import SMALL, SMALL_ROWS, activate, await_rows, is_idle, places, pool


@pytest.fixture
def serve_with_hook(serve, tmp_path):
    """Starts a server whose executors each run a shell command in `tmp_path` first."""
    def start(hook):
        program = tmp_path / "penstock-executor"
        program.write_text(f"""#!/bin/sh\n[ "$1" != executor ] || (cd '{tmp_path}'; {hook}) || exit
            exec '{BUILD}/penstock-executor' "$@"\n""")
        program.chmod(0o755)
        return serve(program=shutil.copy(BUILD / "penstockd", tmp_path), warm_executors=0)
    return start


def test_an_executor_serves_query_after_query_even_if_one_is_cancelled(serve_gated):
    server, admin = serve_gated(max_executors=1)
    assert admin.run(SMALL) == SMALL_ROWS
    kept = 0
    # On a busy machine the process may be too slow to drop one query, and is then killed.
    for _ in range(5):
        query = server.connect("ann").start(SMALL)
        await_rows(admin, query)
        before = server.children("executor")
        query.cancel()
        assert admin.run(SMALL) == SMALL_ROWS
        kept += server.children("executor") == before
    assert kept >= 3


def test_a_start_that_fails_once_is_tried_again(serve_with_hook):
    server, admin = serve_with_hook("! mkdir failed 2>/dev/null")
    assert admin.run(SMALL) == SMALL_ROWS
    assert server.log().count("did not start") == 1
    assert is_idle(admin)


def test_a_query_outlives_the_loss_of_its_pool_while_its_executor_starts(serve_with_hook, tmp_path):
    os.mkfifo(tmp_path / "gate")
    server, admin = serve_with_hook("read -r _ <gate")
    activate(admin, "old", a=pool(1, 1))
    query = server.connect("a").start(SMALL)
    with (tmp_path / "gate").open("w") as gate:
        activate(admin, "new", "CREATE USER MAPPING 'a' IN new TO b", b=pool(1, 1))
        assert places(admin, query) == ["RUNNING b"]
        gate.write("\n")
    assert query.rows() == SMALL_ROWS
    assert is_idle(admin)
