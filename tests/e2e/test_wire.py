"""The transport: partial, pipelined and malformed messages, and clients that misbehave."""

import select
import struct
from contextlib import suppress

import pytest

from harness import thrift
from harness.client import (PROTOCOL_V10, SASL_COMPLETE, SASL_OK, SASL_START, ServerError, Wire,
                            column_values)
from harness.server import until
from harness.thrift import CALL, STRING, Value, sized
from processes import MB, NO_QUARANTINE, memory, open_files
from workloads import ENDLESS, SMALL, SMALL_ROWS, fails, is_idle

OPEN = thrift.message(CALL, "OpenSession", 7, {1: {1: PROTOCOL_V10}})
PLAIN = SASL_START + sized(b"PLAIN")
HANDSHAKE = PLAIN + SASL_COMPLETE + sized(b"\0ann\0secret")
HUGE = struct.pack(">I", 0x7FFFFFFF)
UNKNOWN_METHOD = 1


def open_with(field):
    return thrift.message(CALL, "OpenSession", 1, {1: {1: PROTOCOL_V10, **field}})


# What is sent, and part of the cause that the server logs.
MALFORMED = [
    (b"\x07garbage", "neither SASL nor Thrift"),
    (b"POST /cliservice HTTP/1.1\r\n\r\n", "needs a Content-Length"),
    (b"\x16\x03\x01\x02\x00", "asked for TLS"),
    (sized(OPEN), "neither SASL nor Thrift"),
    (SASL_START + sized(b"GSSAPI"), "only SASL mechanism here is PLAIN"),
    (SASL_START + HUGE, "SASL message is over the size limit"),
    (PLAIN + SASL_OK + sized(b"no separators"), "credentials are malformed"),
    (PLAIN + SASL_OK + sized(b"\0\xff\0x"), "credentials are malformed"),
    (HANDSHAKE + HUGE, "frame is over the size limit"),
    (HANDSHAKE + OPEN, "frame is over the size limit"),
    (HANDSHAKE + sized(OPEN + b"extra"), "frame is longer than its message"),
    (HANDSHAKE + sized(OPEN[:-3]), ""),
    (HANDSHAKE + sized(b""), ""),
    (OPEN[:4] + HUGE + bytes(8), ""),
    (open_with({9: Value(thrift.STRUCT, b"\x0c\0\1" * 10000)}), "nest"),
    (open_with({9: Value(thrift.LIST, b"\x0f\0\0\0\1" * 10000)}), "nest"),
    (open_with({2: Value(STRING, HUGE)}), "size limit"),
    (open_with({2: Value(STRING, b"\xff\xff\xff\xff")}), "size limit"),
    (open_with({4: Value(thrift.MAP, bytes([STRING, STRING]) + HUGE)}), "size limit"),
    (open_with({9: Value(thrift.LIST, bytes([thrift.BOOL]) + HUGE)}), "size limit"),
    (open_with({9: Value(99, b"")}), "type"),
    (open_with({4: Value(thrift.MAP, struct.pack(">bbIii", thrift.I32, thrift.I32, 1, 9, 9))}),
     "wrong type"),
    (thrift.message(thrift.REPLY, "OpenSession", 1, {}), "not a call"),
    (thrift.message(CALL, "ExecuteStatement", 1, {1: {}}), ""),
]


@pytest.fixture
def dial():
    """Opens a bare connection to a server."""
    wires = []
    yield lambda server: wires.append(Wire(server.port)) or wires[-1]
    for wire in wires:
        wire.disconnect()


def await_close(wire):
    with suppress(ConnectionResetError):
        wire.input.read()


@pytest.mark.parametrize("sasl", [True, False], ids=["sasl", "nosasl"])
def test_a_message_may_arrive_a_byte_at_a_time(server, admin, dial, sasl):
    wire = dial(server)
    for byte in HANDSHAKE + sized(OPEN) if sasl else OPEN:
        wire.socket.sendall(bytes([byte]))
        admin.call("GetInfo", {1: admin.session, 2: 17})
    if sasl:
        assert wire.read(9)[:5] == SASL_COMPLETE + sized(b"")
    kind, method, sequence, body = thrift.read_message(wire.read)
    assert (kind, method, sequence, body[0][1]) == (thrift.REPLY, "OpenSession", 7, {1: 0})


@pytest.mark.parametrize("sasl", [True, False], ids=["sasl", "nosasl"])
def test_pipelined_calls_are_answered_in_order(server, sasl):
    client = server.connect(sasl=sasl)
    statements = ["CREATE RESOURCE PLAN p", "SELECT 1", "DROP RESOURCE PLAN p"] * 20
    for sql in statements:
        client.send("ExecuteStatement", {1: client.session, 2: sql})
    assert [client.receive()[2][3] for _ in statements] == [False, True, False] * 20


def test_a_malformed_message_closes_its_connection_only_and_logs_why(server, admin, dial):
    for data, cause in MALFORMED:
        wire = dial(server)
        port = wire.socket.getsockname()[1]
        with suppress(ConnectionError):
            wire.socket.sendall(data)
        await_close(wire)
        [line] = [line for line in server.log().splitlines() if f":{port}: " in line]
        assert cause in line, data[:60]
    assert admin.run(SMALL) == SMALL_ROWS


def test_damaged_requests_never_bring_the_server_down(server, admin, dial):
    query = admin.start(SMALL)
    requests = [("ExecuteStatement", {1: admin.session, 2: "SET a", 3: thrift.text_map({"b": ""})}),
                ("FetchResults", {1: query.handle, 2: 0, 3: thrift.number(thrift.I64, 1)}),
                ("OpenSession", {1: PROTOCOL_V10, 2: "ann", 4: thrift.text_map({"use:x": "y"})})]
    for method, request in requests:
        message = thrift.message(CALL, method, 1, {1: request})
        for at in range(len(message)):
            for byte in [0, thrift.STRING, thrift.STRUCT, 0xFF]:
                wire = dial(server)
                wire.socket.sendall(HANDSHAKE
                                    + sized(message[:at] + bytes([byte]) + message[at + 1:]))
                wire.read(5)
                wire.input.read(1)
                wire.disconnect()
    assert admin.run(SMALL) == SMALL_ROWS


def test_a_call_with_no_request_closes_its_connection_or_is_refused(server, admin, dial):
    for method in ["OpenSession", "CloseSession", "GetInfo", "SetClientInfo", "ExecuteStatement",
                   "GetOperationStatus", "FetchResults", "CancelOperation", "GetQueryId"]:
        for body in [{}, {1: 5}, {1: {}}, {1: {1: {}}}, {1: {1: {1: {}}}}]:
            wire = dial(server)
            wire.socket.sendall(thrift.message(CALL, method, 1, body))
            with pytest.raises((ConnectionError, ServerError)):
                wire.receive()
    assert admin.run(SMALL) == SMALL_ROWS


def test_unknown_methods_and_fields_leave_the_connection_usable(admin):
    with fails("not supported") as caught:
        admin.call("GetWeather", {1: {1: "anything"}})
    assert caught.value.code == UNKNOWN_METHOD
    extra = {40: thrift.listing(thrift.STRUCT, [{1: "x"}]), 41: thrift.number(thrift.DOUBLE, 1)}
    assert admin.call("GetInfo", {1: admin.session, 2: 17, **extra})[2] == {1: b"Penstock"}


def test_a_client_that_stops_reading_is_left_to_wait(serve):
    server, admin = serve(launcher=NO_QUARANTINE)
    client = server.connect(sasl=False)
    before = memory(server.process.pid, "VmHWM")
    query = client.start("SELECT * FROM sys.wm_queries", wait=True)
    call = thrift.message(CALL, "GetResultSetMetadata", 1, {1: {1: query.handle}}) * 1000
    client.socket.setblocking(False)
    sent = 0
    while sent < 256 * MB and select.select([], [client.socket], [], 0.3)[1]:
        sent += client.socket.send(call[sent % len(call):])
    assert sent < 256 * MB
    assert admin.run(SMALL) == SMALL_ROWS
    assert memory(server.process.pid, "VmHWM") - before < 16 * MB


def test_a_client_that_vanishes_inside_a_call_takes_its_query_along(server, admin):
    client = server.connect()
    client.send("ExecuteStatement", {1: client.session, 2: ENDLESS})
    until(lambda: not is_idle(admin))
    client.disconnect()
    until(lambda: is_idle(admin))


def test_a_client_may_vanish_at_any_point_of_a_short_call(serve):
    server, admin = serve(abandoned_query_timeout="1ms")
    for sql in ["SHOW TABLES", "USE sys", "CREATE RESOURCE PLAN IF NOT EXISTS p", SMALL] * 5:
        client = server.connect()
        client.send("ExecuteStatement", {1: client.session, 2: sql})
        client.disconnect()
        wire = Wire(server.port)
        wire.send("OpenSession", {1: PROTOCOL_V10, 4: thrift.text_map({"use:database": "sys"})})
        wire.disconnect()
    until(lambda: is_idle(admin))
    assert admin.run(SMALL) == SMALL_ROWS


def test_a_connection_that_makes_no_call_is_closed(start_server, dial):
    server = start_server(handshake_timeout="1s")
    client = server.connect()
    wires = [dial(server) for _ in range(3)]
    for wire, data in zip(wires, [b"", HANDSHAKE, OPEN[:-1]]):
        wire.socket.sendall(data)
    for wire in wires:
        await_close(wire)
    assert server.log().count("handshake_timeout") == 3
    assert client.value("SELECT 1") == 1


def padded_info(client, size):
    return thrift.message(CALL, "GetInfo", 1, {1: {1: client.session, 2: 17, 9: "x" * size}})


def test_unfinished_calls_have_a_total_of_which_one_user_cannot_take_all(start_server):
    server = start_server(call_memory="8MB", reserved_percent=25)
    hoarders = [server.connect("eve", sasl=False) for _ in range(6)]
    for client in hoarders:
        client.socket.sendall(padded_info(client, 2 * MB)[:-1])
    sockets = {client.socket: client for client in hoarders}
    until(lambda: len(select.select(sockets, [], [], 0)[0]) >= 3)
    for refused in select.select(sockets, [], [], 0)[0]:
        with fails("call_memory"):
            sockets[refused].receive()
    other = server.connect("ann", sasl=False)
    other.socket.sendall(padded_info(other, MB // 4))
    assert other.receive()[2] == {1: b"Penstock"}

    for client in hoarders:
        client.disconnect()

    def takes_a_large_call():
        client = server.connect("eve", sasl=False)
        client.socket.sendall(padded_info(client, 5 * MB))
        with suppress(ServerError):
            return client.receive()

    until(takes_a_large_call)


def test_a_row_that_call_memory_cannot_hold_is_refused_and_stays(serve):
    server, admin = serve(call_memory="1MB")
    query = admin.start("SELECT repeat('x', 2000000)", wait=True)
    for _ in range(2):
        with fails("call_memory"):
            query.fetch()
    assert len(admin.run("SELECT n, digest FROM numbers LIMIT 60000")) == 60000


def test_a_call_or_reply_that_stands_still_ends_its_connection(start_server):
    server = start_server(call_timeout="300ms")
    idle, stuck, deaf = (server.connect(sasl=False) for _ in range(3))
    stuck.socket.sendall(padded_info(stuck, 100)[:-1])
    query = deaf.start("SELECT repeat('x', 30000000)", wait=True)
    deaf.send("FetchResults", {1: query.handle, 2: 0, 3: thrift.number(thrift.I64, 1)})
    await_close(stuck)
    until(lambda: "left a reply unread for the call_timeout" in server.log())
    assert "left a call unfinished for the call_timeout" in server.log()
    assert idle.value("SELECT 1") == 1


def test_connections_that_fetch_one_result_together_get_each_row_once(server, admin):
    query = admin.start("SELECT n, digest FROM numbers WHERE n < 50000", wait=True)
    wires = [Wire(server.port) for _ in range(3)]
    numbers = []
    for _ in range(6):
        for wire in wires:
            wire.send("FetchResults", {1: query.handle, 2: 0, 3: thrift.number(thrift.I64, 5000)})
        for wire in wires:
            numbers += column_values(wire.receive()[3][3][0])
    assert sorted(numbers) == list(range(50000))
    for wire in wires:
        wire.disconnect()


def test_many_calls_leave_no_memory_and_no_files_behind(serve):
    server, admin = serve(launcher=NO_QUARANTINE, history_retention=0,
                          disconnected_session_timeout="1ms")

    def churn(rounds):
        for _ in range(rounds):
            client = server.connect("ann", wmapp="x" * 1000)
            query = client.start("SHOW TABLES")
            assert query.columns() and query.state() and query.rows() and not query.log()
            with fails("expected"):
                client.run("SHOW NOTHING")
            assert client.value("SELECT 1") == 1
            server.clients.pop().disconnect()

    def sockets():
        return sum(name.startswith("socket:") for name in open_files(server.process.pid))

    churn(200)
    memory_before, sockets_before = memory(server.process.pid), sockets()
    churn(1000)
    assert memory(server.process.pid) - memory_before < MB / 2
    until(lambda: sockets() < sockets_before + 10)
