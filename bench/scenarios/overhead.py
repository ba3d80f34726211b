"""What the server adds to a query, in time and in resources."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import flights
from harness.duckdb import connection
from harness.server import Server
from kernel import cpu_seconds, of_living, private_mb, resident_mb, wakeups
from measure import at_most, timed
from systems.penstock import penstock

PAIRS = 200
QUERY_SECONDS = 0.04
SESSIONS = 1000
WATCH_SECONDS = 10
STARTS = 20


def overhead() -> None:
    """A query of about 40 ms through the server, over the same in the same DuckDB, bare."""
    with penstock() as system, connection() as bare:
        session = system.analyst()

        def in_bare(sql: str, file: Path) -> float:
            return timed(partial(bare, sql.replace("FROM flights", f"FROM '{file}'")))

        # Machines differ, so the table is sized to make the query take that long.
        system.add_table("trial", 3_000_000)
        trial = statistics.median(in_bare(flights.DASHBOARD, system.data / "trial.parquet")
                                  for _ in range(30))
        system.add_table("sized", int(3_000_000 * QUERY_SECONDS / trial))

        def through_server(sql: str) -> float:
            client_before = time.thread_time()
            return timed(partial(session, sql)) - (time.thread_time() - client_before)

        for what, vary in [("the same text each time", False), ("a new text each time", True)]:
            served, direct = [], []
            for number in range(PAIRS):
                sql = flights.DASHBOARD.replace("LIMIT 10", f"LIMIT 10 OFFSET {number * vary}")
                time.sleep(0.01)
                served.append(through_server(sql.replace("FROM flights", "FROM sized")))
                time.sleep(0.01)
                direct.append(in_bare(sql, system.data / "sized.parquet"))
            # The two runs of a pair share the machine's speed of the moment.
            ratio = statistics.median(ours / theirs for ours, theirs in zip(served, direct))
            at_most(what, ratio, 1.05, f"{1000 * statistics.median(served):.1f} ms over "
                                       f"{1000 * statistics.median(direct):.1f} ms")


def footprint() -> None:
    """The server's own CPU and memory."""
    with penstock() as system:
        pid = system.server.process.pid
        operations = [system.server.connect("ann", wmapp="Tableau").start(flights.RUNAWAY)]
        operations += [system.server.connect("etl").start(flights.RUNAWAY) for _ in range(6)]
        time.sleep(2)
        before = cpu_seconds(pid)
        time.sleep(WATCH_SECONDS)
        at_most("percent of a core while enforcing shares on seven queries",
                100 * (cpu_seconds(pid) - before) / WATCH_SECONDS, 2)
        for operation in operations:
            operation.close()

        clients = [system.server.connect(f"user{number}") for number in range(SESSIONS)]
        for client in clients:
            client.run(flights.DASHBOARD if client is clients[-1] else "SELECT 1")
        time.sleep(2)
        at_most(f"MB resident with {SESSIONS} idle sessions", resident_mb(pid), 50)
        at_most("private MB of an idle executor",
                max(of_living(private_mb, system.server.children("executor")).values()), 30)

        woken = wakeups(pid)
        time.sleep(WATCH_SECONDS)
        at_most(f"wake-ups in {WATCH_SECONDS} idle seconds", wakeups(pid) - woken, 0)


def start() -> None:
    """Milliseconds from starting the server on a new state folder to the answer to SELECT 1."""
    def first_answer(folder: str) -> float:
        began = time.perf_counter()
        with Server(Path(folder)) as server:
            server.connect().run("SELECT 1")
            return 1000 * (time.perf_counter() - began)

    samples = []
    for _ in range(STARTS):
        with tempfile.TemporaryDirectory() as folder:
            samples.append(first_answer(folder))
    at_most(f"the slowest of {STARTS}", max(samples), 200,
            f"median {statistics.median(samples):.0f}")
