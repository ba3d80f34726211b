"""Sessions, handles, statements' text, and the limits on each."""

from contextlib import suppress

import pytest

from harness import thrift
from harness.client import ERROR, PROTOCOL_V10, Operation, ServerError
from harness.server import until
from workloads import ENDLESS, SMALL, SMALL_ROWS, fails

FETCH_FIRST, FETCH_LOG = 4, 1
PROTOCOL_V6, TIMED_OUT = 5, 8


def try_connect(server):
    with suppress(ServerError):
        return server.connect()


@pytest.mark.parametrize("limit", ["max_connections", "max_sessions"])
def test_the_client_past_a_limit_is_told_which(start_server, limit):
    server = start_server(**{limit: 2})
    first, second = server.connect(), server.connect("ann", sasl=False)
    for sasl in [True, False]:
        with fails(f"The server is at its {limit} of 2"):
            server.connect(sasl=sasl)
    first.disconnect()
    assert until(lambda: try_connect(server)).value("SELECT 1") == second.value("SELECT 1") == 1


def test_refused_opens_count_against_nothing(start_server):
    client = start_server(max_sessions=2).connect(sasl=False)
    for request, cause in [
        ({4: thrift.text_map({"use:database": "missing"})}, "missing"),
        ({4: thrift.text_map({"use:database": "absent"})}, "absent"),
        ({4: thrift.text_map({"wmapp": "x" * 1025})}, "at most 1024 bytes"),
        ({2: b"\xff"}, "must be UTF-8"), ({2: "x" * 257}, "at most 256 bytes"), ({1: 4}, "too old"),
    ]:
        with fails(cause):
            client.call("OpenSession", {1: PROTOCOL_V10, **request})
    assert client.call("OpenSession", {1: 5})[2] == 5
    with fails("max_sessions"):
        client.call("OpenSession", {1: PROTOCOL_V10})


def test_wrong_and_closed_handles_are_refused(server, admin):
    query, closed = admin.start(SMALL), admin.start(SMALL)
    closed.close()
    guid = query.handle[1][1]
    for handle_id in [closed.handle[1], {1: guid, 2: bytes(16)}, {1: guid, 2: b""},
                      admin.session[1]]:
        wrong = Operation(admin, {**query.handle, 1: handle_id})
        for ask in [wrong.state, wrong.columns, wrong.fetch, wrong.log, wrong.cancel, wrong.close,
                    lambda: wrong.id]:
            with fails("Invalid OperationHandle"):
                ask()
    assert query.rows() == SMALL_ROWS

    admin.call("CloseSession", {1: admin.session})
    with fails("Invalid OperationHandle"):
        query.state()
    for method, more in [("CloseSession", {}), ("GetInfo", {2: 17}), ("SetClientInfo", {}),
                         ("ExecuteStatement", {2: SMALL})]:
        with fails("Invalid SessionHandle"):
            admin.call(method, {1: admin.session, **more})


@pytest.mark.parametrize("protocol, state", [(PROTOCOL_V6, ERROR), (PROTOCOL_V10, TIMED_OUT)])
def test_a_client_hears_of_its_own_timeout_in_a_state_that_it_knows(admin, protocol, state):
    admin.session = admin.call("OpenSession", {1: protocol})[3]
    query = admin.start(ENDLESS, timeout=1)
    with fails("timed out after 1 second"):
        query.wait()
    assert query.state() == state


def test_a_second_connection_can_cancel_a_fetch_that_waits(serve_gated):
    server, admin = serve_gated(unmanaged_parallelism=1)
    admin.start(SMALL)
    query = admin.start(SMALL)
    admin.send("FetchResults", {1: query.handle, 2: 0, 3: thrift.number(thrift.I64, 10)})
    Operation(server.connect(), query.handle).cancel()
    with fails("cancelled"):
        admin.receive()


def test_a_large_result_cannot_be_read_again_and_goes_on(admin):
    query = admin.start("SELECT repeat(digest, 32) FROM numbers WHERE n < 30000")
    count = 0
    while count < 20000:
        count += len(query.fetch())
    with fails("only up to 16MB"):
        query.fetch(orientation=FETCH_FIRST)
    assert count + len(query.rows()) == 30000


def test_rows_and_the_log_can_be_read_again(admin):
    query = admin.start("SELECT n FROM numbers WHERE n < 50000 ORDER BY n", wait=True)
    rows = [(n,) for n in range(50000)]
    for count in [1, 20000, 5]:
        assert query.fetch(count, orientation=FETCH_FIRST) == rows[:count]
    assert query.rows() == rows[5:]
    assert query.fetch(3, orientation=FETCH_FIRST) == rows[:3]
    assert (query.log(), query.log()) == ([f"Query ID: {query.id}"], [])
    assert len(query.fetch(kind=FETCH_LOG, orientation=FETCH_FIRST)) == 1
    with fails("no result set"):
        admin.start("USE default").fetch()


def test_statement_size_is_limited_before_and_after_substitution(start_server):
    client = start_server(max_statement_size="1KB").connect()
    assert client.value("SELECT 1".ljust(1024)) == 1
    with fails("max_statement_size of 1KB"):
        client.run("SELECT 1".ljust(1025))
    client.run("SET hivevar:x=" + "1" * 600)
    assert client.value("SELECT length('${x}')") == 600
    with fails("max_statement_size of 1KB"):
        client.run("SELECT '${x}${hivevar:x}'")


def test_text_must_be_utf8(admin):
    assert admin.value("SELECT 'Grüße 😀'") == "Grüße 😀"
    with fails("(?i)line 2.*not valid UTF-8"):
        admin.run(b"SELECT\n'\xff'")
    with fails("NUL character"):
        admin.run(b"SELECT 1\0; DROP TABLE numbers")


def test_a_poll_gives_progress_unless_the_session_declines(serve_gated):
    _, admin = serve_gated(unmanaged_parallelism=1)
    admin.start(SMALL)
    request = {1: admin.start(SMALL).handle, 2: True}
    progress = admin.call("GetOperationStatus", request)[10]
    [row] = progress[2]
    assert dict(zip(progress[1], row))[b"STATE"] == b"QUEUED" and len(row) == 9
    assert b"unmanaged_parallelism" in progress[5]
    admin.run("SET hive.server2.in.place.progress=false")
    assert 10 not in admin.call("GetOperationStatus", request)
