"""The shell against a scripted server, for what penstockd never does and for what it is sent."""

import io
import json
import queue
import signal
import socket
import socketserver
import threading
from contextlib import contextmanager

import pytest

from harness import thrift
from harness.client import FINISHED, PATIENCE, PROTOCOL_V10, RUNNING, STRING_COLUMN
from harness.thrift import listing, sized
from test_shell import shell, start

TIMED_OUT = 8
INT_TYPE, STRING_TYPE = 3, 7
HANDLE = {1: b"g" * 16, 2: b"s" * 16}
SILENCE = b""


class Last(bytes):
    """After sending these bytes the server hangs up."""


def success(fields):
    return {1: {1: 0}, **fields}


def failure(message):
    return {1: {1: 3, 3: "42000", 4: 7, 5: message}, 2: PROTOCOL_V10}


def rows(*values):
    column = {STRING_COLUMN: {1: listing(thrift.STRING, list(values)), 2: b""}}
    return success({3: {3: listing(thrift.STRUCT, [column])}})


def schema(type_id):
    column = {1: "c", 2: {1: listing(thrift.STRUCT, [{1: {1: type_id}}])}, 3: 1}
    return success({2: {1: listing(thrift.STRUCT, [column])}})


class Conversation(socketserver.StreamRequestHandler):
    server: "Scripted"

    def read_sized(self):
        return thrift.decode(self.rfile.read, thrift.STRING)

    def handle(self):
        for _ in ("mechanism", "credentials"):
            self.rfile.read(1)
            self.server.credentials = self.read_sized()
        self.wfile.write(answer := self.server.next_answer("SASL"))
        while not isinstance(answer, Last) and (call := self.read_sized()):
            answer = self.server.answer(call, sized)
            self.wfile.write(answer)


class Scripted(socketserver.ThreadingTCPServer):
    """Gives each method its answers in order, and then the last one again."""

    daemon_threads = True

    def __init__(self, handler: type[socketserver.BaseRequestHandler] = Conversation) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"jdbc:hive2://127.0.0.1:{self.server_address[1]}/"
        self.credentials = b""
        self.requests: dict[str, thrift.Struct] = {}
        self.calls: queue.Queue[str] = queue.Queue()
        self.answers: dict[str, list[object]] = {
            "SASL": [b"\5" + sized(b"")],
            "OpenSession": [success({2: PROTOCOL_V10, 3: {1: HANDLE}})],
            "ExecuteStatement": [success({2: {1: HANDLE, 2: 0, 3: True}})],
            "GetOperationStatus": [success({2: FINISHED})],
            "GetResultSetMetadata": [schema(STRING_TYPE)],
            "FetchResults": [rows("one"), rows()],
            "FetchLog": [rows()],
        }

    def next_answer(self, method):
        answers = self.answers.get(method, [success({})])
        return answers.pop(0) if len(answers) > 1 else answers[0]

    def answer(self, call, wrap):
        _, method, sequence, body = thrift.read_message(io.BytesIO(call).read)
        name = "FetchLog" if method == "FetchResults" and body[1][4] else method
        self.requests[name] = body[1]
        self.calls.put(name)
        answer = self.next_answer(name)
        if isinstance(answer, dict):
            return wrap(thrift.message(thrift.REPLY, method, sequence, {0: answer}))
        return answer

    def await_call(self, method):
        while self.calls.get(timeout=PATIENCE) != method:
            pass


@contextmanager
def serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def scripted():
    with serving(Scripted()) as server:
        yield server


def run(url, *options):
    return shell(url, "--outputformat=csv2", *options, input="SELECT 1; SELECT 2")


def test_the_url_and_the_flags_reach_the_server(scripted):
    url = (scripted.url + "sales;user=bob;password=a%3Bb;applicationName=Tableau;wmPool=bi;typo=1"
           "?a=1;b=2#c=3;d=4")
    done = run(url, "--hiveconf", "b=x=y", "--hivevar", "d=é")
    assert (done.returncode, done.stdout) == (0, "c\none\nc\n")
    assert "the URL parameter typo has no effect" in done.stderr
    assert scripted.credentials == b"\0bob\0a;b"
    sent = scripted.requests["OpenSession"][4]
    assert {key.decode(): value.decode() for key, value in sent.items()} == {
        "use:database": "sales", "set:hivevar:wmapp": "Tableau", "set:hivevar:wmpool": "bi",
        "set:hiveconf:a": "1", "set:hiveconf:b": "x=y", "set:hivevar:c": "3", "set:hivevar:d": "é",
    }
    assert {"CloseOperation", "CloseSession"} <= scripted.requests.keys()


def test_login_flags_win_over_the_url(scripted, tmp_path):
    url = scripted.url + ";user=bob;password=old"
    run(url, "-n", "alice", "-p", "new")
    assert scripted.credentials == b"\0alice\0new"
    (tmp_path / "password").write_bytes(b"\xef\xbb\xbfsecret\r\n")
    run(url, "-w", tmp_path / "password")
    assert scripted.credentials == b"\0bob\0secret"


@pytest.mark.parametrize("ending, cause", [
    (";ssl=yes", "ssl takes true or false"),
    ("?SSL=TRUE", "must come before"),
    (";sslTrustStore=roots.pem", "needs ssl=true"),
    (";ssl=true;twoWay=true", "a client certificate"),
    (";transportMode=pigeon", "transportMode takes http or binary"),
    ("?hive.server2.transport.mode=http", "hive.server2.transport.mode=http"),
    (";principal=hive", "Kerberos needs principal="),
    (";auth=kerberos", "Kerberos needs principal="),
    (";principal=hive/_HOST@X;auth=noSasl", "cannot go with auth=noSasl"),
    ("?principal=hive/_HOST@X", "must come before"),
    (";saslQop=auth-conf", "needs a principal and the binary transport"),
    (";principal=hive/_HOST@X;saslQop=auth-int;transportMode=http", "the binary transport"),
    (";auth=delegationToken", "auth=delegationToken"),
    (";fetchSize=0", "fetchSize takes a number"),
    (";noSasl", "NAME=VALUE"),
    (";user=100%", "%25"),
])
def test_a_url_that_cannot_be_honoured_is_refused(scripted, ending, cause):
    done = run(scripted.url + ";password=secret" + ending)
    assert done.returncode == 1
    assert cause in done.stderr and "secret" not in done.stderr
    assert not scripted.requests


@pytest.mark.parametrize("method, answer, cause", [
    ("SASL", Last(), "the server closed the connection"),
    ("SASL", Last(b"HTTP/1.1 400 Bad Request\r\n\r\n"), "not HiveServer2's SASL handshake"),
    ("SASL", Last(b"\3" + sized(b"wrong password")), "refused the login: wrong password"),
    ("OpenSession", failure(b"no such database"), "no such database (state=42000,code=7)"),
    ("OpenSession", success({2: PROTOCOL_V10}), "the reply has no session"),
    ("OpenSession", success({2: 0, 3: {1: HANDLE}}), "older than version 6"),
    ("ExecuteStatement", Last(), "Lost the connection to 127.0.0.1"),
    ("ExecuteStatement", Last(b"\xff" * 8), "over the size limit"),
    ("ExecuteStatement", Last(sized(b"not thrift at all")), "not a Thrift binary message"),
    ("ExecuteStatement", Last(b"\0\0\1\0\x80\1"), "the server closed the connection"),
    ("ExecuteStatement", sized(thrift.message(thrift.REPLY, "Other", 2, {})), "not a reply to"),
    ("ExecuteStatement", {}, "the reply is malformed"),
    ("ExecuteStatement", success({}), "the reply has no operation"),
    ("GetOperationStatus", success({}), "the reply has no state"),
    ("GetResultSetMetadata", success({}), "the reply has no columns"),
    ("GetResultSetMetadata", schema(INT_TYPE), "the rows do not match"),
    ("FetchResults", {}, "the reply has no status"),
    ("FetchResults", Last(), "the server closed the connection"),
    ("FetchLog", Last(), "the server closed the connection"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_nonsense_ends_even_a_forced_script(scripted, method, answer, cause):
    scripted.answers[method] = [answer]
    done = run(scripted.url, "--force")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and done.stderr.count("Error: ") == 1


@pytest.mark.parametrize("method", ["SASL", "OpenSession", "GetOperationStatus"])
def test_a_silent_server_is_given_up(scripted, method):
    scripted.answers[method] = [SILENCE]
    done = run(scripted.url, "--timeout=1")
    assert done.returncode == 2
    assert "did not answer within --timeout" in done.stderr


def test_a_refused_connection_has_the_exit_code_of_its_mode():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        argument = run(f"jdbc:hive2://{address}", "-e", "SELECT 1")
        script = run(f"jdbc:hive2://{address}")
    assert (argument.returncode, script.returncode) == (1, 2)
    assert argument.stderr == (
        f"Error: Could not connect to {address}: Connection refused (state=08S01,code=0)\n")


def test_an_unknown_state_is_a_failure(scripted):
    scripted.answers["GetOperationStatus"] = [success({2: TIMED_OUT})]
    done = run(scripted.url)
    assert done.returncode == 2 and "ended the statement in state 8" in done.stderr


def test_a_late_error_follows_the_rows_before_it(scripted):
    scripted.answers["FetchResults"] = [rows(b"one"), failure(b"killed \x1b[2J")]
    done = run(scripted.url, "--outputformat=table")
    assert done.returncode == 2
    assert done.stdout.endswith("| one  |\n+------+\n")
    assert done.stderr.startswith("Error: killed \\x1b[2J (state=42000,code=7)\n")


def test_an_error_keeps_its_causes_and_loses_its_java_frames(scripted):
    scripted.answers["ExecuteStatement"] = [failure(
        b"no such column\n\tat a.B$.run$1(B.scala:43)\nCaused by: c.D: nope\n\t... 21 more\n"
        b"\tSuppressed: e.F\n\t\tat java.base/g.H.run(H.java:8)\n")]
    assert run(scripted.url).stderr.startswith(
        "Error: no such column\nCaused by: c.D: nope (state=42000,code=7)\n")


def test_json_rows_are_written_before_the_result_ends(scripted):
    scripted.answers["FetchResults"] = [rows(b"one", b"two"), SILENCE]
    with start(scripted.url, "--outputformat=json", "-e", "SELECT 1") as process:
        lines = [process.stdout.readline() for _ in range(2)]
        process.kill()
    assert lines == ['{"resultset":[\n', '{"c":"one"},\n']


def test_json_is_valid_for_any_bytes(scripted):
    scripted.answers["FetchResults"] = [
        rows(b'"\\\0\n\x1b\x7f\xc2\x9b', b"\xff\xc3\xa9\xe6"), rows()]
    printed = run(scripted.url, "--outputformat=json", "-e", "SELECT 1").stdout
    assert json.loads(printed) == {
        "resultset": [{"c": '"\\\0\n\x1b\x7f\x9b'}, {"c": "\ufffdé\ufffd"}]}
    assert printed.replace("\n", "").isprintable()


@pytest.mark.parametrize("sql, message, shown", [
    ("SELECT x", "line 1, column 8: no", ["  SELECT x", "         ^"]),
    ("SELECT\r\n x\r\n,y", "ParseException line 2:1 no", ["   x", "   ^"]),
    ("SELECT x", "no; line 1 pos 7;", ["  SELECT x", "         ^"]),
    ("a" * 99 + "X" + "b" * 99, "line 1, column 100: no",
     ["  ..." + "a" * 35 + "X" + "b" * 34 + "...", " " * 40 + "^"]),
    ("SELECT ${a}, x", "line 1, column 11: no", []),
    ("SELECT x", "line 2, column 1: no", []),
    ("SELECT x", "line 1, column 99: no", []),
    ("SELECT x", "line 0, column 0: no", []),
], ids=range(8))
def test_the_caret_follows_each_servers_way_of_counting(scripted, sql, message, shown):
    scripted.answers["ExecuteStatement"] = [failure(message.encode())]
    assert run(scripted.url, "-e", sql).stderr.splitlines()[1:] == shown


def test_a_server_with_no_log_still_works(scripted):
    scripted.answers["FetchLog"] = [failure(b"logging is off")]
    assert run(scripted.url).returncode == 0


def test_a_value_may_be_larger_than_a_request(scripted):
    value = "x" * (20 << 20)
    scripted.answers["FetchResults"] = [rows(value.encode()), rows()]
    assert run(scripted.url, "-e", "SELECT 1").stdout.split() == ["c", value]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_cancels_the_statement_and_ends_the_shell(scripted, sent):
    scripted.answers["GetOperationStatus"] = [success({2: RUNNING})]
    with start(scripted.url, "--timeout=600", "-e", "SELECT 1") as process:
        scripted.await_call("GetOperationStatus")
        process.send_signal(sent)
        assert "Query was cancelled" in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == -sent
    assert {"CancelOperation", "CloseSession"} <= scripted.requests.keys()


def test_ctrl_c_cancels_a_held_fetch_and_a_second_one_stops_waiting(scripted):
    scripted.answers["FetchResults"] = [SILENCE]
    with start(scripted.url, "--timeout=600", "-e", "SELECT 1") as process:
        scripted.await_call("FetchResults")
        process.send_signal(signal.SIGINT)
        scripted.await_call("CancelOperation")
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
