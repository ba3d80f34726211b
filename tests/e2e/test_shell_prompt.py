"""The shell on a terminal."""

import json
import os
import pty
import select
import signal
import subprocess
from pathlib import Path

import pytest

from harness import thrift
from harness.client import FINISHED, PATIENCE, RUNNING
from harness.server import until
from harness.thrift import listing
from test_shell import PENSTOCK, await_state, shell
from test_shell_wire import Scripted, rows, serving, success
from workloads import ENDLESS

CTRL_C, CTRL_D, UP = "\3", "\4", "\x1b[A"
PROMPT, CONTINUATION = "penstock> ", "..> "
ERASE = "\r\x1b[K"


class Terminal:
    def __init__(self, command):
        self.fd, device = pty.openpty()
        self.unread = b""
        # It must be the controlling terminal, for Ctrl-C to become a signal.
        self.process = subprocess.Popen(
            ["env", "--default-signal", "TERM=xterm", "LC_ALL=C", "setsid", "--ctty", *command],
            stdin=device, stdout=device, stderr=device)
        os.close(device)

    def type(self, keys):
        self.await_idle()
        os.write(self.fd, keys.encode())

    def expect(self, text):
        """Returns what was shown before the text."""
        while text.encode() not in self.unread:
            assert select.select([self.fd], [], [], PATIENCE)[0], self.unread
            self.unread += os.read(self.fd, 65536)
        before, self.unread = self.unread.split(text.encode(), 1)
        return before.decode()

    def answer(self, keys, prompt=PROMPT):
        self.type(keys)
        return self.expect(prompt)

    def await_idle(self):
        stat = Path(f"/proc/{self.process.pid}/stat")
        until(lambda: stat.read_text().rpartition(")")[2].split()[0] == "S")

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


@pytest.fixture
def history(tmp_path):
    return tmp_path / "state" / "penstock" / "history"


@pytest.fixture
def open_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.delenv("PENSTOCK_HISTORY", raising=False)
    opened = []

    def start(url, *options, prompt=PROMPT):
        opened.append(Terminal([PENSTOCK, "-u", url, "--outputformat=csv2", *options]))
        opened[-1].expect(prompt)
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.close()


@pytest.fixture
def terminal(server, open_terminal):
    return open_terminal(server.url)


@pytest.fixture
def scripted():
    with serving(Scripted()) as server:
        yield server


def test_a_statement_runs_when_its_semicolon_is_typed(terminal):
    terminal.answer("SELECT\tupper('é;\n", CONTINUATION)
    terminal.answer("x') AS a\n", CONTINUATION)
    assert 'a\r\n"É;\r\nX"\r\n1 row selected' in terminal.answer(";\n")
    terminal.type("!quit\n")
    assert terminal.process.wait(PATIENCE) == 0


def test_it_outlives_an_error_and_recalls_a_statement(terminal):
    assert "Error: " in terminal.answer("nonsense;\n")
    assert "\n42\r" in terminal.answer("SELECT 6 * 7;\n")
    assert "\n42\r" in terminal.answer(UP + "\n")
    terminal.type(CTRL_D)
    assert terminal.process.wait(PATIENCE) == 0


def test_ctrl_c_drops_what_was_typed(terminal):
    terminal.answer("SELECT 'never\n", CONTINUATION)
    terminal.answer(CTRL_C)
    assert "\n42\r" in terminal.answer("SELECT 6 * 7;\n")


def test_ctrl_c_cancels_the_statement_and_keeps_the_session(terminal, admin):
    terminal.type(ENDLESS + ";\n")
    await_state(admin, "wm_queries", "RUNNING")
    assert "Query was cancelled" in terminal.answer(CTRL_C)
    await_state(admin, "wm_query_history", "CANCELLED")
    assert "\n42\r" in terminal.answer("SELECT 6 * 7;\n")


def test_leaving_after_the_server_is_gone_is_a_failure(terminal, server):
    server.stop()
    assert "Lost the connection" in terminal.answer("SELECT 1;\n")
    assert "Could not connect" in terminal.answer("!reconnect\n")
    terminal.type(CTRL_D)
    assert terminal.process.wait(PATIENCE) == 2


def test_history_outlives_the_shell_without_passwords(scripted, open_terminal, history):
    first = open_terminal(scripted.url)
    first.answer("SELECT 'é',\n", CONTINUATION)
    for line in ["2;", "SET my.Password=hunter2;", f"!connect {scripted.url} bob hunter2",
                 "SELECT aes_encrypt(a, 'hunter2');", "SELECT 3; SCRUB 'hunter2';",
                 f"!conect {scripted.url} bob hunter2",
                 f"!connect {scripted.url};password=hunter2"]:
        first.answer(line + "\n")
    assert [json.loads(line) for line in history.read_text().splitlines()] == ["SELECT 'é',\n2;"]
    assert (history.stat().st_mode & 0o777, history.parent.stat().st_mode & 0o777) == (0o600, 0o700)

    second = open_terminal(scripted.url)
    second.answer(UP + "\n", "selected")
    assert scripted.requests["ExecuteStatement"][2].decode() == "SELECT 'é',\n2"
    second.expect(PROMPT)
    assert "   1  SELECT 'é',\r\n2;\r\n   2  !history" in second.answer("!history\n")


def test_a_long_or_damaged_history_is_trimmed_and_made_private(scripted, open_terminal, history):
    history.parent.mkdir(parents=True)
    history.write_text("".join(f'"{n}"\n' for n in range(2500)) + 'damaged"\n')
    open_terminal(scripted.url)
    assert history.read_text().split() == [f'"{n}"' for n in range(1500, 2500)]
    assert history.stat().st_mode & 0o777 == 0o600


def test_secrets_that_an_earlier_release_kept_leave_the_history(scripted, open_terminal, history):
    history.parent.mkdir(parents=True)
    history.write_text('"SET fs.s3a.access.key=hunter2;"\n"SELECT 1;"\n')
    open_terminal(scripted.url)
    assert history.read_text() == '"SELECT 1;"\n'


def test_tab_completes_keywords_tables_columns_and_commands(admin, terminal):
    terminal.answer("sele\t", "ct ")
    terminal.answer("count(*) AS c FROM nu\t", "mbers ")
    terminal.answer("x\n", CONTINUATION)
    terminal.answer("WHERE x.di\t", "gest ")
    assert "\n0\r" in terminal.answer("= '';\n")
    terminal.answer("!outp\t", "utformat ")
    terminal.answer("js\t", "on ")
    terminal.answer("\n")
    assert "wm_queries " in terminal.answer("!columns sys.wm_quer\t", "wm_query_history")


def test_names_are_fetched_at_the_first_tab(scripted, open_terminal):
    scripted.answers["FetchResults"] = [rows(b"sales", b"sa\x1b[2J"), rows()]
    terminal = open_terminal(scripted.url)
    assert "ExecuteStatement" not in scripted.requests
    terminal.answer("DESCRIBE sa\t", "les ")
    assert scripted.requests["ExecuteStatement"][2] == b"SHOW TABLES"


def test_progress_names_the_pool_and_the_wait(start_server, open_admin, open_terminal):
    server = start_server(unmanaged_parallelism=1)
    admin = open_admin(server)
    hog = admin.start(ENDLESS)
    await_state(admin, "wm_queries", "RUNNING")
    terminal = open_terminal(server.url)
    terminal.answer("SELECT min(n) AS least FROM numbers;\n", "s  QUEUED")
    assert "in <unmanaged> (unmanaged queries are at" in terminal.expect("\x1b[K")
    hog.cancel()
    assert "least\r\n0\r\n" in terminal.expect(PROMPT)


def test_progress_is_one_line_of_text_and_is_erased(scripted, open_terminal):
    headers = listing(thrift.STRING, ["POOL", "STATE", "CPU_MS", "BYTES_READ", "ROWS"])
    cells = listing(thrift.STRING, ["bi\x1b[2J", "RUNNING", "1500", str(3 << 20)])
    progress = {1: headers, 2: listing(thrift.LIST, [cells]), 3: thrift.number(thrift.DOUBLE, 0),
                4: 0, 6: thrift.number(thrift.I64, 0)}
    scripted.answers["GetOperationStatus"] = [
        success({2: RUNNING, 10: {**progress, 5: ""}}),
        success({2: RUNNING, 10: {**progress, 5: "x" * 200}}), success({2: FINISHED})]
    scripted.answers["FetchResults"] = [rows(b"\x1b[2J"), rows()]
    shown = open_terminal(scripted.url).answer("SELECT 1;\n")
    assert "s  RUNNING in bi\\x1b[2J  cpu 1.5s  read 3MB\x1b[K" in shown
    assert ERASE + "c\r\n\\x1b[2J\r\n" in shown
    assert "\x1b[2J" not in shown and "x" * 60 not in shown


def test_a_bare_p_asks_for_the_password(scripted, open_terminal):
    terminal = open_terminal(scripted.url, "-p", "-n", "bob", prompt="Password for bob")
    assert "hunter2" not in terminal.answer("hunter2\n")
    assert scripted.credentials == b"\0bob\0hunter2"
    terminal.answer(f"!connect {scripted.url} eve\n", "Password for eve")
    assert "No password was given" in terminal.answer(CTRL_C)
    assert scripted.credentials == b"\0bob\0hunter2"
    done = shell(scripted.url, "-p", launcher=["setsid", "--wait"])
    assert done.returncode == 1 and "no terminal" in done.stderr


def test_sigterm_ends_it_at_the_prompt(terminal):
    terminal.await_idle()
    terminal.process.terminate()
    assert terminal.process.wait(PATIENCE) == -signal.SIGTERM
