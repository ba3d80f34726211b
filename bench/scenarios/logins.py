"""What logins over TLS cost the event loop, and a dashboard beside them."""

import os
import socket
import ssl
import subprocess
import tempfile
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from multiprocessing import get_context
from pathlib import Path
from typing import Callable, Iterator
from unittest.mock import patch

import flights
from contrast import contrast
from harness.client import Client
from kernel import cpu_seconds, first_thread_cpu_seconds
from load import repeating
from measure import at_most, report
from scenarios.isolation import dashboard_spell
from systems.penstock import Penstock, penstock

LOGINS = 500
STORMERS = 16
MOST_ADDED_MS = 0.5
# Real clients have cores of their own, which idle priority comes nearest to.
PRIORITIES = {"idle": os.SCHED_IDLE, "normal": os.SCHED_OTHER}


def rsa_certificate(folder: Path) -> dict[str, str]:
    chain, key = str(folder / "chain.pem"), str(folder / "key.pem")
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:4096", "-nodes",
                    "-subj", "/CN=bench", "-addext", "subjectAltName=IP:127.0.0.1",
                    "-keyout", key, "-out", chain], check=True, capture_output=True)
    return {"tls_certificate": chain, "tls_key": key}


@contextmanager
def over_tls(chain: str) -> Iterator[None]:
    """Every connection that this process makes has a whole handshake."""
    trust, dial = ssl.create_default_context(cafile=chain), socket.create_connection
    with patch("socket.create_connection", lambda *arguments: trust.wrap_socket(
            dial(*arguments), server_hostname="127.0.0.1")):
        yield


def log_in(system: Penstock) -> None:
    client = Client(system.port, "visitor")
    client.call("CloseSession", {1: client.session})
    client.disconnect()


def ask_health(system: Penstock) -> None:
    with closing(HTTPConnection("127.0.0.1", system.server.http_port)) as connection:
        connection.request("GET", "/healthz")
        assert connection.getresponse().read() == b"ok\n"


VISITS = {"a SQL login": log_in, "a connection to http_port": ask_health}


def cost_ms(system: Penstock, visit: Callable[[Penstock], None]) -> tuple[float, float]:
    """The CPU of the loop's thread, and that of the whole server, for each visit."""
    pid = system.server.process.pid
    visit(system)
    loop, whole = first_thread_cpu_seconds(pid), cpu_seconds(pid)
    for _ in range(LOGINS):
        visit(system)
    return ((first_thread_cpu_seconds(pid) - loop) * 1000 / LOGINS,
            (cpu_seconds(pid) - whole) * 1000 / LOGINS)


@contextmanager
def storm(system: Penstock, policy: int) -> Iterator[None]:
    """In a process of its own, so that the dashboard's client does not wait for Python's lock."""
    forking = get_context("fork")
    begun, over = forking.Event(), forking.Event()

    def rage() -> None:
        os.sched_setscheduler(0, policy, os.sched_param(0))
        with repeating([partial(log_in, system)] * STORMERS, lambda: None):
            begun.set()
            over.wait()
    process = forking.Process(target=rage, daemon=True)
    process.start()
    try:
        begun.wait()
        yield
    finally:
        over.set()
        process.join()
    assert process.exitcode == 0


def logins() -> None:
    """Logins with an RSA-4096 key, against plain ones; then 16 clients log in without a pause."""
    with penstock() as system:
        plain = {what: cost_ms(system, visit)[0] for what, visit in VISITS.items()}
    with tempfile.TemporaryDirectory(prefix="penstock-bench-") as folder:
        tls = rsa_certificate(Path(folder))
        with over_tls(tls["tls_certificate"]), penstock(
                tls_certificate=tls["tls_certificate"], tls_key=tls["tls_key"]) as system:
            for what, visit in VISITS.items():
                loop, whole = cost_ms(system, visit)
                at_most(f"{what}, ms of the loop that TLS adds", loop - plain[what], MOST_ADDED_MS,
                        f"{loop:.2f} ms against {plain[what]:.2f} ms; {whole:.2f} ms in all")
            spell = partial(dashboard_spell, system.server.connect("ann", wmapp="Tableau").run,
                            flights.DASHBOARD)
            spell()

            def in_storm(policy: int) -> list[float]:
                with storm(system, policy):
                    return spell()
            found = contrast(spell, {name: partial(in_storm, policy)
                                     for name, policy in PRIORITIES.items()})
    for name, result in found.items():
        report(f"dashboard, p95 over idle, with the clients at {name} priority",
               f"{result.ratio:.3g} ({result})")
