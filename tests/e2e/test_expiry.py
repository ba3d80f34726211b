"""Sessions that outlive their connections, the timeouts that end them, and a gentle stop."""

import signal

import pytest

from harness.client import CANCELED, Operation, ServerError, Wire
from harness.server import until
from processes import scratch_files
from workloads import (ENDLESS, SMALL, SMALL_ROWS, await_rows, await_work, fails, history, is_idle,
                       places)

pytestmark = pytest.mark.alone

WORTH_A_FILE = "SELECT n FROM numbers WHERE n < 5000"


def resume(server, client, user):
    """A new connection that holds the client's session handle."""
    other = server.connect(user)
    other.session = client.session
    return other


def is_refused(ask):
    try:
        ask()
    except ServerError as error:
        return "Handle" in str(error)
    return False


def test_a_session_and_its_query_go_on_over_a_new_connection(serve_gated):
    server, admin = serve_gated()
    first = server.connect("ann")
    first.run("SET hivevar:x=7")
    query = first.start(SMALL)
    first.disconnect()
    second = resume(server, first, "Ann")
    assert second.value("SELECT ${x}") == 7
    assert Operation(second, query.handle).rows() == SMALL_ROWS


def test_a_handle_is_of_no_use_to_another_user(server, admin):
    query = admin.start(SMALL)
    thief = resume(server, admin, "bob")
    with fails("Invalid SessionHandle"):
        thief.run("SELECT 1")
    with fails("Invalid OperationHandle"):
        Operation(thief, query.handle).rows()
    assert query.rows() == SMALL_ROWS


@pytest.mark.parametrize("setting", ["abandoned_query_timeout", "disconnected_session_timeout"])
def test_a_query_whose_client_has_gone_is_cancelled_at_the_timeout(serve, setting):
    server, admin = serve(**{setting: "50ms"})
    gone = server.connect("ann")
    query = Operation(Wire(server.port, "ann"), gone.start(ENDLESS).handle)
    query_id = Operation(gone, query.handle).id
    gone.disconnect()
    [(reason,)] = until(lambda: admin.run(
        f"SELECT reason FROM sys.wm_query_history WHERE query_id = '{query_id}'"))
    assert setting in reason
    assert is_refused(query.state) if "session" in setting else query.state() == CANCELED
    query.wire.disconnect()


def test_a_session_lives_while_any_of_its_connections_does(serve):
    server, admin = serve(disconnected_session_timeout="1ms", abandoned_query_timeout="1ms")
    first = server.connect("ann")
    second = resume(server, first, "ann")
    query = second.start(ENDLESS)
    first.disconnect()
    await_work(admin, query, cpu_ms=100)
    assert places(admin, query) == ["RUNNING <unmanaged>"]


def test_a_result_that_nobody_asks_for_is_dropped(serve):
    server, admin = serve(idle_operation_timeout="1s", spool_query_memory=0)
    unread = admin.start(WORTH_A_FILE)
    until(lambda: scratch_files(server))
    until(lambda: not scratch_files(server))
    until(lambda: is_refused(unread.state))
    assert admin.value("SELECT 1") == 1


def test_an_idle_session_is_closed_and_one_with_a_running_query_is_not(serve):
    server, busy = serve(idle_session_timeout="1s", spool_query_memory=0)
    idle = server.connect()
    idle.start(WORTH_A_FILE, wait=True)
    query = busy.start(ENDLESS)
    until(lambda: scratch_files(server))
    until(lambda: not scratch_files(server))
    with fails("Invalid SessionHandle"):
        idle.run("SELECT 1")
    assert places(server.connect(), query) == ["RUNNING <unmanaged>"]


def test_sigterm_admits_nothing_and_lets_a_running_query_finish(serve_gated):
    server, admin = serve_gated(unmanaged_parallelism=1, shutdown_grace="1h")
    running, waiting = admin.start(SMALL), admin.start(SMALL)
    await_rows(admin, running)
    server.process.send_signal(signal.SIGTERM)
    assert history(admin, waiting)["reason"] == "Query killed: the server is stopping"
    with fails("the server is stopping"):
        admin.run(SMALL)
    assert not is_idle(admin)
    assert running.rows() == SMALL_ROWS
    running.close()
    assert server.process.wait(60) == 0


@pytest.mark.parametrize("grace, signals", [("100ms", 1), ("1h", 2)])
def test_the_end_of_the_grace_or_a_second_signal_stops_the_server(serve, grace, signals):
    server, admin = serve(shutdown_grace=grace)
    await_work(admin, admin.start(ENDLESS))
    for _ in range(signals):
        server.process.send_signal(signal.SIGTERM)
        until(lambda: "Stopping" in server.log())
    assert server.process.wait(60) == 0
