"""However a query ends, its slot and its memory come back and its history says how."""

import pytest

from harness.client import CANCELED
from harness.server import until
from processes import start_on_new_executor
from workloads import SMALL, SMALL_ROWS, activate, await_rows, is_idle, pool, records, trigger

ENDINGS = {
    "success": ("FINISHED", None, lambda query, **_: query.rows()),
    "cancel": ("CANCELLED", "cancelled by its client", lambda query, **_: query.cancel()),
    "close": ("CANCELLED", "its client closed it", lambda query, **_: query.close()),
    "close session": ("CANCELLED", "its session was closed",
                      lambda user, **_: user.call("CloseSession", {1: user.session})),
    "disconnect": ("CANCELLED", "its client disconnected", lambda user, **_: user.disconnect()),
    "kill": ("KILLED", "KILL QUERY", lambda user, query, **_: user.run(f"KILL QUERY '{query.id}'")),
    "trigger": ("KILLED", "name: t",
                lambda user, query, **_: user.run(f"MOVE QUERY '{query.id}' TO fatal")),
    "executor death": ("FAILED", "crashed", lambda server, pid, **_: server.kill_worker(pid)),
}


@pytest.fixture
def managed(serve_gated):
    server, admin = serve_gated(warm_executors=0, abandoned_query_timeout="1ms")
    activate(admin, "p", trigger("p.t", "ELAPSED_TIME >= 0 DO KILL", "POOL fatal"),
             a=pool(0.5, 1, memory_limit="1GB"), fatal=pool(0.5, 1))
    return server, admin


def assert_recorded(admin, query_id, state, reason):
    [row] = until(lambda: records(
        admin, f"SELECT state, reason FROM sys.wm_query_history WHERE query_id = '{query_id}'"))
    assert row["state"] == state
    assert reason in row["reason"] if reason else row["reason"] is None


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_next_query_gets_the_slot(managed, ending):
    server, admin = managed
    state, reason, end = ENDINGS[ending]
    user = server.connect("a")
    query, pid = start_on_new_executor(server, user, SMALL)
    query_id = query.id
    await_rows(admin, query)
    successor = server.connect("a").start(SMALL)
    end(server=server, user=user, query=query, pid=pid)
    assert successor.rows() == SMALL_ROWS
    assert_recorded(admin, query_id, state, reason)
    assert is_idle(admin)


def test_a_query_that_fails_as_it_runs_gives_its_slot_back(managed, data_dir):
    server, admin = managed
    (data_dir / "damaged").mkdir()
    (data_dir / "damaged" / "part-0.parquet").write_text("This is not Parquet.")
    admin.run("CREATE EXTERNAL TABLE damaged (n INT) STORED AS PARQUET "
              f"LOCATION '{data_dir}/damaged'")
    query = server.connect("a").start("SELECT * FROM damaged")
    assert_recorded(admin, query.id, "FAILED", "part-0.parquet")
    assert is_idle(admin)


def test_a_cancelled_query_leaves_its_queue(managed):
    server, admin = managed
    user = server.connect("a")
    running, waiting = user.start(SMALL), user.start(SMALL)
    waiting.cancel()
    waiting.cancel()
    assert waiting.state() == CANCELED
    assert running.rows() == SMALL_ROWS
    assert is_idle(admin)
