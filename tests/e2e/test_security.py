"""Authentication, TLS and the HTTP transport, seen from the wire."""

import base64
import http.client
import io
import socket
import ssl
from contextlib import closing

import pytest

from accounts import PASSWORD, PASSWORDS, authentication, certificate, hashed, openssl
from harness import thrift
from harness.client import PATIENCE, PROTOCOL_V10, SASL_OK, SASL_START, ServerError, Wire
from harness.server import until
from harness.thrift import sized
from workloads import fails

HOST = "127.0.0.1"
WRONG = "Login failed: wrong user or password"
THRIFT = {"Content-Type": "application/x-thrift"}
OPEN = thrift.message(thrift.CALL, "OpenSession", 1, {1: {1: PROTOCOL_V10}})
# Each is of the password "x".
YESCRYPT = "$y$j9T$F5Jx5fExrKuPp53xLKQ..1$6foLM1JhGupouWKMU70wxK61Kw9ZnecbACjJwRadqM2"
BCRYPT = "$2b$05$abcdefghijklmnopqrstuuhKF09ZYWwH2zP/0fwE1X8e/Q1YNx/hO"


def exchange(server, data):
    """All that the server says before it closes the connection."""
    with socket.create_connection((HOST, server.port), PATIENCE) as stream:
        stream.sendall(data)
        return stream.makefile("rb").read()


def post(connection, user, password, body=OPEN):
    """The status, and the reply or the refusal's text."""
    token = base64.b64encode(f"{user}:{password}".encode()).decode()
    connection.request("POST", "/cliservice", body, {**THRIFT, "Authorization": f"Basic {token}"})
    response = connection.getresponse()
    data = response.read()
    if response.status != 200:
        return response.status, data.decode().strip()
    return 200, thrift.read_message(io.BytesIO(data).read)[3][0]


def by_http(server, user, password):
    with closing(http.client.HTTPConnection(HOST, server.port, PATIENCE)) as connection:
        status, reply = post(connection, user, password)
    return "" if status == 200 else reply


def by_sasl(server, user, password):
    wire = Wire(server.port)
    wire.socket.sendall(SASL_START + sized(b"PLAIN")
                        + SASL_OK + sized(f"admin\0{user}\0{password}".encode()))
    wire.read(1)
    refusal = thrift.decode(wire.read, thrift.STRING).decode()
    wire.disconnect()
    return refusal


def by_nosasl(server, user, password):
    wire = Wire(server.port)
    try:
        wire.call("OpenSession", {1: PROTOCOL_V10, 2: user, 3: password})
        return ""
    except ServerError as error:
        assert wire.input.read() == b""
        return str(error)
    finally:
        wire.disconnect()


WAYS = [by_sasl, by_nosasl, by_http]


@pytest.fixture
def guarded(start_server, tmp_path):
    return lambda mode="file", passwords=PASSWORDS, **settings: start_server(
        **authentication(mode, tmp_path, passwords), **settings)


def logins(admin, count):
    sql = ("SELECT event, user_name, object FROM sys.audit_log "
           "WHERE event LIKE 'LOGIN%' AND user_name <> 'admin' ORDER BY event_time")
    return until(lambda: len(rows := admin.run(sql)) >= count and rows, "the audit log")


@pytest.mark.parametrize("mode", ["file", "pam"])
def test_only_the_right_password_logs_in(guarded, mode):
    server = guarded(mode, max_login_failures=100)
    for log_in in WAYS:
        assert log_in(server, "ann", PASSWORD) == ""
        for user, password in [("ann", "x"), ("ann", ""), ("ann", PASSWORD + "2"), ("", "x"),
                               ("nobody", "x"), ("nobody", PASSWORD), ("bob\n", "x"),
                               ("bob" + " " * 300, "x")]:
            assert log_in(server, user, password) == WRONG
    assert server.connect("BOB").value("SELECT current_user()") == "bob"
    assert PASSWORD not in server.log()


def test_pam_checks_the_account_and_no_case_of_a_name_is_another_user(guarded):
    server = guarded("pam", {"expired": "x", "admin": "x", "Admin": "other"})
    assert by_sasl(server, "expired", "x") == WRONG
    assert by_sasl(server, "Admin", "other") == WRONG
    assert by_sasl(server, "Admin", "x") == ""


def test_only_http_remembers_a_password_and_only_until_a_reload(guarded, tmp_path):
    server = guarded("pam")
    assert by_http(server, "bob", "x") == ""
    authentication("pam", tmp_path, {"bob": "y"})
    assert by_http(server, "bob", "x") == ""
    assert by_sasl(server, "bob", "x") == by_http(server, "ann", "x") == WRONG
    server.reload()
    assert by_http(server, "bob", "x") == WRONG


def test_sessions_and_failures_are_audited_once(guarded):
    server = guarded()
    for log_in in (by_nosasl, by_http):
        log_in(server, "ann", PASSWORD)
        log_in(server, "bob", PASSWORD)
    admin = server.connect()
    assert logins(admin, 4) == [("LOGIN", "ann", HOST), ("LOGIN_FAILED", "bob", HOST)] * 2
    assert PASSWORD not in str(admin.run("SELECT * FROM sys.audit_log"))


def test_sessions_are_audited_with_no_authentication_too(server):
    server.connect("ann")
    assert logins(server.connect(), 1) == [("LOGIN", "ann", HOST)]


def test_a_handle_serves_only_its_user_after_a_login(guarded):
    server = guarded()
    bob = server.connect("bob")
    request = {1: bob.session, 2: 17}
    wire = Wire(server.port)
    with fails("Log in first"):
        wire.call("GetInfo", request)
    wire.call("OpenSession", {1: PROTOCOL_V10, 2: "ann", 3: PASSWORD})
    with fails("Invalid SessionHandle"):
        wire.call("GetInfo", request)
    wire.disconnect()

    body = thrift.message(thrift.CALL, "GetInfo", 1, {1: request})
    with closing(http.client.HTTPConnection(HOST, server.port, PATIENCE)) as connection:
        assert post(connection, "bob", "x", body)[1][1][1] == 0
        assert b"Invalid SessionHandle" in post(connection, "ann", PASSWORD, body)[1][1][5]
        connection.request("POST", "/cliservice", body, THRIFT)
        response = connection.getresponse()
        assert response.status == 401 and "Basic" in response.headers["WWW-Authenticate"]


def test_a_stranger_gets_little_time_and_memory(guarded):
    server = guarded(handshake_timeout="200ms")
    assert b"Log in first" in exchange(server, thrift.message(thrift.CALL, "GetLog", 1, {}))
    assert "did not log in within the handshake_timeout" in server.log()
    assert exchange(server, OPEN[:-2] + b"\x0b\0\2\0\2\0\0") == b""
    assert "over the size limit" in server.log()


def test_failures_are_limited_for_a_name_and_then_for_the_address(guarded, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("login_failure_window = 1h\n")
    server = guarded(max_login_failures=2, arguments=["--config", str(config)])
    assert [by_http(server, "ann", word) for word in ("1", PASSWORD, "2")] == [WRONG, "", WRONG]
    for log_in in WAYS:
        assert "max_login_failures" in log_in(server, "ANN", PASSWORD)
    assert server.log().count("The login of ann") == 3
    for guess in range(18):
        assert by_sasl(server, "bob", "x") == ""
        assert by_sasl(server, f"user{guess}", "x") == WRONG
    assert "max_login_failures" in by_sasl(server, "bob", "x")
    config.write_text("login_failure_window = 1ms\n")
    server.reload()
    until(lambda: by_sasl(server, "ann", PASSWORD) == "", "the window to pass")


def test_a_burst_of_logins_passes_and_those_who_leave_do_no_harm(guarded):
    server = guarded(max_login_failures=1)
    wires = [Wire(server.port) for _ in range(40)]
    for wire in wires:
        wire.send("OpenSession", {1: PROTOCOL_V10, 2: "bob", 3: "x"})
    for wire in wires[::2]:
        wire.disconnect()
    for wire in wires[1::2]:
        assert 3 in wire.receive()
        wire.disconnect()


def test_the_password_file_is_read_again_and_a_bad_one_changes_nothing(guarded, tmp_path):
    server, users = guarded(), tmp_path / "users"
    assert by_http(server, "ann", PASSWORD) == ""
    users.write_text(f"\ufeff# staff\r\n\r\nAnn:{hashed('né:w')}\r\n yes : {YESCRYPT}\nb:{BCRYPT}")
    server.reload()
    assert by_http(server, "ann", PASSWORD) == WRONG
    assert by_sasl(server, "yes", "x") == by_sasl(server, "b", "x") == ""
    for line, cause in [(f"bob {PASSWORD}", "expected user:hash"),
                        (f"bob:{PASSWORD}", "expected a whole"),
                        (f"bob:{BCRYPT[:-1]}", "expected a whole"),
                        (f"bob:{openssl('passwd', '-1', 'x')}", "expected a whole"),
                        (f"ANN:{BCRYPT}", "this user is on an earlier line")]:
        users.write_text(f"ann:{BCRYPT}\n\n{line}\n")
        server.reload()
        assert f"{users}: line 3: {cause}" in server.log().splitlines()[-1]
        assert by_http(server, "ann", "né:w") == ""
    assert PASSWORD not in server.log()


@pytest.mark.parametrize("settings, cause", [
    ({"admins": ""}, "admins must be set"),
    ({"authentication": "none", "password_file": "", "authorization": "on", "admins": " , "},
     "With authorization = on, admins must be set"),
    ({"authentication": "none"}, "authentication = none checks no password"),
    ({"password_file": ""}, "password_file must be set"),
    ({"password_file": "{0}/missing"}, "password_file: .*missing"),
    ({"authentication": "pam", "pam_service": "{0}/missing"}, "pam_service: cannot read"),
    ({"data_dirs": "{0}"}, "inside data_dirs"),
    ({"tls_key": ""}, "must be set together"),
    ({"tls_certificate": "{0}/users"}, "tls_certificate: cannot read"),
    ({"tls_key": "{0}/missing"}, "tls_key: .*No such file"),
])
def test_an_unsafe_or_broken_setup_does_not_start(start_server, tmp_path, settings, cause):
    folder = tmp_path / "etc"
    folder.mkdir()
    with pytest.raises(RuntimeError, match=cause):
        start_server(**{**authentication("file", folder), **certificate(folder),
                        **{name: value.format(folder) for name, value in settings.items()}})


def test_a_reload_cannot_make_everyone_an_admin(start_server, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("admins = admin\n")
    server = start_server(**{**authentication("file", tmp_path), "admins": None},
                          arguments=["--config", str(config)])
    config.write_text("authentication = none\n")
    server.reload()
    assert "admins must be set" in server.log()
    with fails("only an administrator"):
        server.connect("bob").run("CREATE RESOURCE PLAN p")


def test_both_ports_take_only_tls_and_certificates_are_reloaded(guarded, tmp_path):
    tls = certificate(tmp_path)
    server = guarded(**tls, handshake_timeout="2s")

    def dial(port):
        return closing(http.client.HTTPSConnection(HOST, port, timeout=PATIENCE, context=trust))

    def check_both_ports():
        with dial(server.http_port) as connection:
            connection.request("GET", "/healthz")
            assert connection.getresponse().read() == b"ok\n"
        with dial(server.port) as connection:
            assert post(connection, "bob", "x")[0] == 200
            assert post(connection, "bob", "y", bytes(1 << 20)) == (401, WRONG)

    trust = ssl.create_default_context(cafile=tls["tls_certificate"])
    check_both_ports()
    with pytest.raises(OSError):
        server.connect()
    assert "takes only TLS" in server.log()
    with pytest.raises((OSError, http.client.HTTPException)):
        with closing(http.client.HTTPConnection(HOST, server.http_port)) as plain:
            plain.request("GET", "/healthz")
            plain.getresponse()

    with dial(server.port) as early:
        assert post(early, "bob", "x")[0] == 200
        old_key = tls["tls_key"].read_text()
        certificate(tmp_path)
        trust = ssl.create_default_context(cafile=tls["tls_certificate"])
        server.reload()
        check_both_ports()
        assert post(early, "bob", "x")[0] == 200
    tls["tls_key"].write_text(old_key)
    server.reload()
    assert "not reloaded: tls_key" in server.log()
    check_both_ports()


def test_impalas_port_has_the_same_tls_and_logins_over_http(guarded, tmp_path):
    tls = certificate(tmp_path)
    server = guarded(**tls, impala_port=0)
    with pytest.raises(OSError):
        server.connect_as_impala()
    trust = ssl.create_default_context(cafile=tls["tls_certificate"])
    with closing(http.client.HTTPSConnection(HOST, server.impala_port, timeout=PATIENCE,
                                             context=trust)) as connection:
        def call(user, method, request):
            body = thrift.message(thrift.CALL, method, 1, {1: request})
            return post(connection, user, PASSWORDS[user], body)[1]

        bob, ann = (call(user, "OpenSession", {1: PROTOCOL_V10})[3] for user in ("bob", "ann"))
        query = call("bob", "ExecuteStatement", {1: bob, 2: "SELECT 1 + 1"})[2]
        assert call("bob", "GetResultSetMetadata", {1: query})[2][1][0][1] == b"1 + 1"
        for closed in (False, True):
            assert b"FINISHED" in call("bob", "GetRuntimeProfile", {1: query, 2: bob})[2]
            for method in ("GetRuntimeProfile", "GetExecSummary", "GetLog", "CloseImpalaOperation"):
                for session in (bob, ann):
                    refusal = call("ann", method, {1: query, 2: session})[1][5]
                    assert b"Invalid OperationHandle" in refusal
            assert (call("bob", "CloseImpalaOperation", {1: query})[1][1] != 0) == closed
        assert post(connection, "bob", "y") == (401, WRONG)


def test_large_calls_and_replies_pass_through_tls(start_server, open_admin, tmp_path, monkeypatch):
    tls = certificate(tmp_path)
    server = start_server(**tls)
    trust = ssl.create_default_context(cafile=tls["tls_certificate"])
    dial = socket.create_connection
    monkeypatch.setattr(socket, "create_connection", lambda *arguments: trust.wrap_socket(
        dial(*arguments), server_hostname=HOST))
    admin = open_admin(server)
    assert admin.value(f"SELECT length('{'x' * 900000}')") == 900000
    assert admin.run("SELECT n, repeat('x', 1000) FROM numbers WHERE n < 20000 ORDER BY n") == [
        (n, "x" * 1000) for n in range(20000)]
    # More than the server reads ahead while it holds a call.
    for _ in range(5):
        admin.send("ExecuteStatement", {1: admin.session, 2: f"SELECT length('{'x' * 20000}')"})
    assert all(2 in admin.receive() for _ in range(5))


def test_http_requests_that_are_not_calls_are_refused(server):
    start = b"POST /cliservice HTTP/1.1\r\nContent-Type: application/x-thrift\r\n"
    whole = b"Content-Length: %d\r\n\r\n" % len(OPEN) + OPEN
    for request, status in [
            (b"GET / HTTP/1.1\r\n\r\n", 405),
            (start + b"Transfer-Encoding: chunked\r\n" + whole, 411),
            (start + b"Content-Length: 99999999999\r\n\r\n", 413),
            (start + b"Content-Length: -1\r\n\r\n", 400),
            (start + b"Content-Length: 0\r\n\r\n", 400),
            (start + b"Content-Length: 1\r\n" + whole, 400),
            (start + b"Content-Length: 99\r\n\r\n" + OPEN.ljust(99), 400),
            (start + b"Authorization: Basic !\r\n" + whole, 400),
            (start + b"Authorization: Negotiate\r\n" + whole, 401),
            (start + b"Origin: null\r\n" + whole, 403),
            (start.replace(b" HTTP", b"?doAs= HTTP") + whole, 400),
            (start.replace(b" HTTP", b"?doAs=a&doas=b HTTP") + whole, 400),
            (start + b"Cookie: " + b"x" * 100000, 431),
            (b"POST / HTTP/1.1\r\nContent-Type: text/plain\r\n" + whole, 415),
            (start + b"Connection: close\r\nExpect: 100-continue\r\n" + whole, 100),
            (start + b"Connection: close\r\n" + whole, 200)]:
        assert exchange(server, request).startswith(b"HTTP/1.1 %d " % status), request[:200]


def test_http_keeps_to_the_handshake_timeout_and_max_connections(start_server):
    server = start_server(handshake_timeout="1s", max_connections=1)
    assert exchange(server, b"POST /cliservice HTTP/1.1\r\n") == b""
    server.connect()
    with closing(http.client.HTTPConnection(HOST, server.port, PATIENCE)) as connection:
        assert b"max_connections" in post(connection, "ann", "x")[1][1][5]
