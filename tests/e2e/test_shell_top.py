"""penstock top, printed once and on a terminal."""

import fcntl
import re
import signal
import struct
import termios

import pytest

from accounts import authentication
from harness.client import PATIENCE
from harness.server import until
from test_shell import PENSTOCK, shell
from test_shell_prompt import CTRL_C, Terminal
from workloads import ENDLESS, SMALL, activate, await_rows, history, pool, trigger

HOME, ERASE, LEAVE = "\x1b[H", "\x1b[K", "\x1b[?1049l"
HOSTILE = "\x1b]0;title\x07\x9b2J"


@pytest.fixture
def busy(serve_gated):
    """One query of etl has ended, one runs, and one waits."""
    server, admin = serve_gated(admins="admin")
    activate(admin, "day", trigger("day.seen", "EXECUTION_TIME >= 0 DO LOG", "POOL etl"),
             bi=pool(0.6, 2), bi2=pool(0, 1), etl=pool(0.4, 1), **{"bi.dash": pool(0.5, 1)})
    etl = server.connect("etl")
    ended = etl.start(SMALL)
    ended.rows()
    history(admin, ended)
    running = etl.start(f"/* {HOSTILE} 漢字 */\n  {SMALL}")
    await_rows(admin, running)
    waiting = etl.start(SMALL)
    until(lambda: admin.value("SELECT sum(queued) FROM sys.wm_pool_status"))
    return server, running, waiting


def panels(text):
    return {block.split("\n")[0]: block.splitlines()[2:] for block in text.split("\n\n")[1:]}


def test_without_a_terminal_it_prints_once(busy):
    server, running, waiting = busy
    done = shell(server.url, "top", "-n", "admin")
    assert (done.returncode, done.stderr) == (0, "") and "plan day" in done.stdout
    shown = panels(done.stdout)
    assert [re.match(r"  ( *\S+) +(\S+)", line).groups() for line in shown["Pools: 5"]] == [
        ("bi", "30.0%"), ("  dash", "30.0%"), ("bi2", "0.0%"), ("etl", "40.0%"),
        ("<unmanaged>", "0.0%")]
    assert re.search(r" 1/1 +1 ", shown["Pools: 5"][3])
    assert running.id in shown["Running: 1"][0]
    assert r"/* \x1b]0;title\x07\x9b2J 漢字 */ SELECT n" in shown["Running: 1"][0]
    assert re.search(f"{waiting.id}.*QUEUED.*PARALLELISM", shown["Waiting: 1"][0], re.I)
    assert re.match(r"  \d\d:\d\d:\d\d .* FINISHED ", shown["Recent queries"][0])
    assert re.search("seen +LOG", shown["Trigger firings"][0])


def test_the_defaults_of_sessions_do_not_reach_it(serve):
    server, admin = serve(session_defaults="penstock.dialect=impala, num_rows_produced_limit=1")
    for start in ("", "x"):
        query = admin.start(f"SELECT count(*) FROM numbers WHERE digest = '{start}{'é' * 200}'")
        query.wait()
        query.rows()
        history(admin, query)
    done = shell(server.url, "top", "-n", "admin")
    assert (done.returncode, done.stderr) == (0, "") and "'xéé" in done.stdout


def test_a_user_sees_the_pools_and_only_their_own_queries(busy):
    assert list(panels(shell(busy[0].url, "top", "-n", "bob").stdout)) == [
        "Pools: 5", "Running: none", "Waiting: none", "Recent queries: none",
        "Trigger firings: none"]


class Top(Terminal):
    def resize(self, height, width):
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def frame(self, wanted):
        """The lines of the next whole frame of which `wanted` holds."""
        def read():
            lines = re.sub(r"\x1b\[(K|1?m)", "", self.expect(HOME)).split("\r\n")
            return len(lines) > 1 and wanted(lines) and lines
        return until(read)

    def showing(self, pattern):
        return self.frame(lambda lines: any(re.search(pattern, line) for line in lines))

    def echoes(self):
        return bool(termios.tcgetattr(self.fd)[3] & termios.ECHO)


@pytest.fixture
def open_top():
    opened = []

    def start(server, *options, interval=0.1):
        opened.append(Top([PENSTOCK, "top", "-u", server.url, "-n", "admin",
                           f"--interval={interval}", *options]))
        opened[-1].expect(HOME)
        return opened[-1]

    yield start
    for top in opened:
        top.close()


def test_it_fits_the_terminal_and_shows_text_as_text(busy, open_top):
    top = open_top(busy[0])
    for height, width in (30, 200), (24, 80), (9, 30), (2, 1):
        top.resize(height, width)
        top.frame(lambda lines: len(lines) == height)
        lines = top.frame(lambda lines: True)
        text = "".join(lines)
        assert all(len(line) + len(re.findall("[漢字]", line)) <= width for line in lines)
        assert not re.search("[\0-\x1f\x7f-\x9f]", text)
        assert (busy[1].id in text) == (r"\x1b]0;title" in text) == (width == 200)
        assert ("Trigger firings" in text) == (height > 2)


def test_a_resize_redraws_without_waiting(server, open_top):
    top = open_top(server, interval=3600)
    top.expect("Trigger firings")
    top.resize(3, 5)
    top.expect(HOME + ERASE + "\x1b[1m127.0\x1b[m")


def test_the_chart_follows_a_pools_cpu(server, admin, open_top):
    activate(admin, "day", etl=pool(1, 1))
    top = open_top(server)
    top.showing(r"^  etl +100.0% +0.0% +0/1 +0 +0MB$")
    server.connect("etl").start(ENDLESS)
    top.showing(r"^  etl .* 1/1 .*MB +[_.:=+*#-]{3,}$")


@pytest.mark.parametrize("keys, code", [("xq", 0), (CTRL_C, -signal.SIGINT),
                                        (None, -signal.SIGTERM)])
def test_it_leaves_the_terminal_as_it_was(server, open_top, keys, code):
    top = open_top(server)
    assert not top.echoes()
    if keys:
        top.type(keys)
    else:
        top.process.terminate()
    top.expect(LEAVE)
    assert top.process.wait(PATIENCE) == code and top.echoes()


def test_it_outlasts_a_restart_but_not_a_refused_login(start_server, open_top, tmp_path):
    server = start_server(**authentication("file", tmp_path, {"admin": "x"}))
    server.command += ["--set", f"port={server.port}"]
    top = open_top(server, "-p", "x")
    server.stop()
    top.showing("OUT OF DATE")
    server.start()
    top.showing("no active plan")
    server.stop()
    authentication("file", tmp_path, {"admin": "changed"})
    server.start()
    top.expect("refused the login")
    assert top.process.wait(PATIENCE) == 2 and top.echoes()
