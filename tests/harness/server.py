"""A real penstockd on free loopback ports."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, ClassVar, Sequence, TypeVar

from harness.client import PATIENCE, Client

SOURCE = Path(__file__).resolve().parents[2]
BUILD = SOURCE / os.environ.get("BUILD_DIR", "build")

T = TypeVar("T")
# Far from UTC, and not by whole hours, so that an answer that depends on it is seen to be wrong.
MACHINE_ZONE = "Pacific/Chatham"
REPORT = re.compile(r"Sanitizer|runtime error:|CRITICAL \*\*")
WORKER_DEATH = re.compile(r"process (?:crashed \(|did not start: signal)")


def until(probe: Callable[[], T], what: str = "") -> T:
    """Calls `probe` until it gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    pause = 0.001
    while not (result := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what or probe}")
        time.sleep(pause)
        pause = min(2 * pause, 0.05)
    return result


class Server:
    """Its state and its log lie in `folder`. `launcher` is a command that execs the rest.

    Stopping or restarting it fails if it or a worker has died, other than by `stop`, `kill` or
    `kill_worker`.
    """

    unchecked: ClassVar[set["Server"]] = set()  # those whose end `check` has yet to see

    def __init__(self, folder: Path, arguments: Sequence[str] = (), launcher: Sequence[str] = (),
                 program: Path = BUILD / "penstockd", **settings: object) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.state_dir = folder / "state"
        self.log_path = folder / "server.log"
        self.command = [*launcher, str(program), "--state-dir", str(self.state_dir), *arguments]
        for name, value in [("port", 0), ("http_port", 0), ("shutdown_grace", 0),
                            *settings.items()]:
            self.command += ["--set", f"{name}={value}"]
        self.clients: list[Client] = []
        self.start()

    def start(self) -> None:
        self.check()
        self.exit_codes = {0}
        self.deaths_allowed: float = 0  # of workers
        self.log_checked = 0
        with self.log_path.open("wb") as log:
            self.process = subprocess.Popen(self.command, stdin=subprocess.DEVNULL, stderr=log,
                                            env={**os.environ, "TZ": MACHINE_ZONE})
        Server.unchecked.add(self)
        until(lambda: self.process.poll() is not None or "for HiveServer2 on" in self.log())
        ports = dict(re.findall(r"Listening for (\w+) on \S+:(\d+)\n", self.log()))
        if "HiveServer2" not in ports:
            self.exit_codes = {1, 2}  # a refusal
            self.check()
            raise RuntimeError(f"penstockd did not start:\n{self.log()}")
        self.port = int(ports["HiveServer2"])
        self.http_port = int(ports["HTTP"])
        self.impala_port = int(ports.get("Impala", 0))
        self.url = f"jdbc:hive2://127.0.0.1:{self.port}/default"

    def log(self) -> str:
        return self.log_path.read_text()

    def connect(self, user: str = "admin", **options: Any) -> Client:
        self.clients.append(Client(self.port, user, **options))
        return self.clients[-1]

    def connect_as_impala(self, user: str = "admin") -> Client:
        self.clients.append(Client(self.impala_port, user, sasl=False))
        return self.clients[-1]

    def children(self, role: str = "") -> list[int]:
        """The ids of its live child processes, or of those in one role."""
        found = []
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                parent = int(stat.read_text().rpartition(")")[2].split()[1])
                words = (stat.parent / "cmdline").read_bytes().split(b"\0")
            except OSError:
                continue
            if parent == self.process.pid and len(words) > 1 and role in ("", words[1].decode()):
                found.append(int(stat.parent.name))
        return found

    def reload(self) -> None:
        seen = self.log().count("reloaded")
        self.process.send_signal(signal.SIGHUP)
        until(lambda: self.log().count("reloaded") > seen)

    def check(self) -> None:
        """Fails, once, for each crash or sanitizer's report since the last check."""
        if self not in Server.unchecked:
            return
        code = self.process.poll()
        log = self.log_path.read_text(errors="replace")
        news, self.log_checked = log[self.log_checked:], len(log)
        deaths = len(WORKER_DEATH.findall(news))
        unexplained = deaths > self.deaths_allowed
        self.deaths_allowed = max(self.deaths_allowed - deaths, 0)
        if code is not None:
            Server.unchecked.remove(self)
            assert code in self.exit_codes, f"penstockd ended with {code}:\n{log}"
        assert not unexplained, f"a worker died:\n{log}"
        assert not REPORT.search(news), f"a fault was reported:\n{log}"

    def kill(self) -> None:
        """Sends SIGKILL, from any thread, and does not wait."""
        if self.process.poll() is None:
            self.exit_codes.add(-signal.SIGKILL)
            self.process.kill()

    def kill_worker(self, pid: int, how: signal.Signals = signal.SIGKILL) -> None:
        self.deaths_allowed += 1
        os.kill(pid, how)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        """Returns its exit code."""
        if how == signal.SIGKILL:
            self.kill()
        else:
            self.process.send_signal(how)
        try:
            code = self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            while self.clients:
                self.clients.pop().disconnect()
        self.check()
        return code

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
