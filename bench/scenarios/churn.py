"""Whether connections that come and go, some in the middle of a fetch, leave anything behind."""

import itertools
import random
import time
from collections import deque
from pathlib import Path

from harness.client import Client
from kernel import of_living, resident_mb, threads
from measure import at_most, report
from systems.penstock import Penstock, penstock

CONNECTIONS = 1000
SECONDS = 60
WARM_UP_SECONDS = 5
TIMEOUT_SECONDS = 2


def come_and_go(system: Penstock, seconds: float) -> int:
    """Keeps 1,000 connections open while it replaces them, and returns how many it made."""
    chance = random.Random(1)
    clients: deque[Client] = deque()
    end = time.monotonic() + seconds
    for number in itertools.count():
        if time.monotonic() > end:
            break
        clients.append(Client(system.port, f"user{number}"))
        if chance.random() < 0.1:
            clients[-1].start("SELECT * FROM flights LIMIT 20000").fetch(100)
        else:
            clients[-1].run("SELECT 1")
        if len(clients) > CONNECTIONS:
            leaving = clients.popleft()
            if chance.random() < 0.5:
                leaving.call("CloseSession", {1: leaving.session})
            leaving.disconnect()
    for client in clients:
        client.disconnect()
    time.sleep(2 * TIMEOUT_SECONDS)
    return number


def churn() -> None:
    """1,000 connections are replaced for a minute; a tenth leave a result half fetched."""
    with penstock(disconnected_session_timeout=f"{TIMEOUT_SECONDS}s", max_executors=15) as system:
        pid = system.server.process.pid

        def descriptors() -> int:
            """Less those of executors, whose number follows the load."""
            each = len(list(Path(f"/proc/{pid}/fd").iterdir()))
            children = of_living(threads, system.server.children())
            return each - sum(3 + int(count) for count in children.values())

        fresh = resident_mb(pid)
        come_and_go(system, WARM_UP_SECONDS)
        memory, files = resident_mb(pid), descriptors()
        report("connections made", str(come_and_go(system, SECONDS)))
        report("MB resident", f"{resident_mb(pid):.1f}; {memory:.1f} after the warm-up, "
                              f"{fresh:.1f} at the start")
        at_most("descriptors gained", descriptors() - files, 0)
        at_most("slots held", system.admin.value(
            "SELECT sum(running + queued + paused) FROM sys.wm_pool_status"), 0)
