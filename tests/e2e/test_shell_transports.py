"""The shell over TLS and over HTTP."""

import base64
import http.server
import signal
import ssl
import subprocess

import pytest

import accounts
from harness.client import PATIENCE
from test_shell import BARE, output, shell, start
from test_shell_wire import SILENCE, Last, Scripted, rows, run, serving

TRANSPORTS = pytest.mark.parametrize("make", [Scripted, lambda: over_http(whole)],
                                     ids=["binary", "http"])


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """For 127.0.0.1 and no name. Its key is beside it."""
    path = tmp_path_factory.mktemp("tls") / "server.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test",
                    "-addext", "subjectAltName=IP:127.0.0.1", "-out", path,
                    "-keyout", path.with_suffix(".key")], check=True, capture_output=True)
    return path


def secured(server, certificate):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    server.socket = context.wrap_socket(server.socket, server_side=True)
    return server


def test_tls_carries_large_messages(certificate):
    value = "x" * (1 << 20)
    with serving(secured(Scripted(), certificate)) as server:
        server.answers["FetchResults"] = [rows(value.encode()), rows()]
        done = run(f"{server.url};ssl=true;sslTrustStore={certificate}", "-e", "SELECT 1")
    assert done.stdout.split() == ["c", value]


@TRANSPORTS
def test_tls_trusts_the_systems_roots(certificate, monkeypatch, make):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with serving(secured(make(), certificate)) as server:
        assert run(server.url + ";ssl=true").stdout == "c\none\nc\n"


@pytest.mark.parametrize("host, store, cause", [
    ("127.0.0.1", "", "not trusted: self-signed certificate"),
    ("localhost", ";sslTrustStore={}", "not trusted: hostname mismatch"),
    ("127.0.0.1", ";sslTrustStore={}.missing", "cannot read sslTrustStore"),
])
@TRANSPORTS
def test_no_password_goes_to_an_unverified_server(certificate, host, store, cause, make):
    with serving(secured(make(), certificate)) as server:
        done = run(server.url.replace("127.0.0.1", host) + ";ssl=true" + store.format(certificate))
    assert (done.returncode, server.credentials) == (2, b"")
    assert cause in done.stderr


@pytest.mark.parametrize("transport", ["", ";transportMode=http", ";auth=noSasl"])
def test_it_logs_in_to_the_real_server_over_tls(start_server, tmp_path, transport):
    tls = accounts.certificate(tmp_path)
    server = start_server(**accounts.authentication("file", tmp_path), **tls)
    url = f"{server.url};ssl=true;sslTrustStore={tls['tls_certificate']}{transport}"
    assert output(url, "SELECT current_user()", *BARE, "-n", "ann", "-p",
                  accounts.PASSWORD) == "ann\n"
    refused = shell(url, "-n", "ann", "-p", "guess", "-e", "SELECT 1")
    assert (refused.returncode, refused.stdout) == (1, "") and "login" in refused.stderr.lower()


def whole(body):
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


def closing(body):
    return Last(whole(body).replace(b"OK\r\n", b"OK\r\nConnection: Close\r\n", 1))


def chunked(body):
    return (b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n" + b"".join(
        b"%x;a=b\r\n%s\r\n" % (len(part), part) for part in (body[:11], body[11:], b"")))


def over_http(wrap):
    class Posts(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            login = base64.b64decode(self.headers["Authorization"].removeprefix("Basic "))
            server.credentials = self.path.encode() + b" " + login
            answer = server.answer(self.rfile.read(int(self.headers["Content-Length"])), wrap)
            self.wfile.write(answer)
            self.close_connection = isinstance(answer, Last)

    server = Scripted(Posts)
    server.url += ";transportMode=http"
    return server


@pytest.mark.parametrize("wrap", [whole, closing, chunked])
def test_http_in_each_framing(wrap):
    with serving(over_http(wrap)) as server:
        done = run(server.url + ";httpPath=a/b c", "-n", "bob", "-p", "x:y")
    assert (done.returncode, done.stdout) == (0, "c\none\nc\n")
    assert server.credentials == b"/a/b%20c bob:x:y"


@pytest.mark.parametrize("answer, cause", [
    (b"HTTP/1.1 401 Unauthorized\r\n\r\n", "refused the login: HTTP 401"),
    (b"HTTP/1.1 404 Not Found\r\n\r\n", "answered HTTP 404 Not Found"),
    (b"HTTP/1.1 200 OK\r\n\r\n", "not an HTTP response of Thrift"),
    (b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999\r\n\r\n", "not an HTTP response of Thrift"),
    (b"SSH-2.0\r\n", "not an HTTP response of Thrift"),
    (whole(b"\x80\1"), "cut short"),
], ids=range(6))
def test_a_wrong_http_response_names_the_cause(answer, cause):
    with serving(over_http(whole)) as server:
        server.answers["OpenSession"] = [Last(answer)]
        done = run(server.url)
    assert done.returncode == 2 and cause in done.stderr


def test_a_statement_whose_connection_closes_is_not_sent_again():
    with serving(over_http(whole)) as server:
        server.answers["ExecuteStatement"] = [Last(b"")] * 2
        done = run(server.url)
    assert "Lost the connection" in done.stderr and "closed the connection" in done.stderr
    assert list(server.calls.queue).count("ExecuteStatement") == 1


def test_ctrl_c_cancels_a_fetch_that_is_held_over_http():
    with serving(over_http(whole)) as server:
        server.answers["FetchResults"] = [SILENCE]
        with start(server.url, "--timeout=600", "-e", "SELECT 1") as process:
            server.await_call("FetchResults")
            process.send_signal(signal.SIGINT)
            server.await_call("CancelOperation")
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == -signal.SIGINT


def test_a_silent_http_server_is_given_up_on():
    with serving(over_http(whole)) as server:
        server.answers["OpenSession"] = [SILENCE]
        done = run(server.url, "--timeout=1")
    assert done.returncode == 2 and "did not answer within --timeout" in done.stderr


@pytest.mark.parametrize("transport", ["", ";transportMode=http"])
def test_tls_to_a_server_without_it_names_the_cause(server, transport):
    done = run(f"{server.url};ssl=true{transport}")
    assert "the TLS handshake failed: the server closed the connection" in done.stderr
