"""Penstock in front of Trino: shares by Trino's own count, and what the extra hop costs."""

import json
import statistics
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Callable, Iterator, Sequence

from harness import trino
from harness.client import Client
from harness.peer import PEERS, free_port
from harness.server import BUILD, Server, until
from kernel import CORES, cpu_seconds, of_living, private_mb, resident_mb
from load import repeating
from measure import at_least, at_most, latencies, report, timed

WARM_UP_SECONDS = 8
DIRECT_SECONDS = 15
SHARED_SECONDS = 120
SETTLE_SECONDS = 3
OVERHEAD_SECONDS = 6
USERS_PER_POOL = 4
STREAMED_ROWS = 10_000_000
HELD_QUERIES = 32

POOLS = {"bi": 0.75, "etl": 0.25}
# Hashing makes its cost that of running it, which Trino counts, and not of planning it.
SHORT = ("SELECT max(sha512(to_utf8(CAST(a * 2500 + b * 50 + c AS VARCHAR)))) FROM "
         "UNNEST(sequence(1, 50)) x(a), UNNEST(sequence(1, 50)) y(b), UNNEST(sequence(1, 50)) z(c)")
GROUPS = {
    "rootGroups": [
        {"name": name, "softMemoryLimit": "100%", "maxQueued": 1000, "hardConcurrencyLimit": limit}
        for name, limit in [("held", 0), ("others", 1000)]],
    "selectors": [{"user": "held", "group": "held"}, {"group": "others"}],
}

Run = Callable[[str], object]


def session(server: Server, user: str) -> Client:
    client = server.connect(user)
    client.run("SET hive.execution.engine=trino")
    return client


def direct(remote: trino.Cluster, user: str) -> Run:
    return trino.connect(remote.port, user, "penstock", "default")


def own_cpu(server: Server) -> tuple[float, float]:
    """The CPU seconds of penstockd, and of its workers."""
    return cpu_seconds(server.process.pid), sum(of_living(cpu_seconds, server.children()).values())


def cpu_by_user(remote: trino.Cluster, start: float, end: float) -> Counter[str]:
    """Trino's CPU milliseconds for the queries that ended between two times."""
    units = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
    used: Counter[str] = Counter()
    for query in remote.queries(SHORT):
        figures = query["queryStats"]
        if query["state"] == "FINISHED" and start <= datetime.fromisoformat(
                figures["endTime"]).timestamp() < end:
            unit = figures["totalCpuTime"].lstrip("0123456789.")
            used[query["session"]["user"]] += round(
                float(figures["totalCpuTime"].removesuffix(unit)) * units[unit] * 1000)
    return used


def saturate(users: Sequence[Run], seconds: float) -> tuple[float, float, float]:
    """Gives the start and end of a stretch of steady load, and the queries done in it."""
    spans: list[tuple[float, float]] = []

    def ask(run: Run) -> None:
        sent = time.time()
        run(SHORT)
        spans.append((sent, time.time()))

    with repeating([partial(ask, run) for run in users], lambda: None):
        time.sleep(SETTLE_SECONDS)
        start = time.time()
        time.sleep(seconds)
    end = start + seconds
    # Queries tend to end in bunches, so one that lies across an edge counts in part.
    return start, end, sum(max(min(last, end) - max(first, start), 0) / (last - first)
                           for first, last in spans)


def shares(server: Server, remote: trino.Cluster) -> None:
    names = list(POOLS) * USERS_PER_POOL
    bare = [direct(remote, f"direct_{name}") for name in names]
    # Direct use is measured on both sides, as the machine's speed drifts.
    _, _, before = saturate(bare, DIRECT_SECONDS)
    start, end, done = saturate([session(server, name).run for name in names], SHARED_SECONDS)
    _, _, after = saturate(bare, DIRECT_SECONDS)
    used = cpu_by_user(remote, start, end)
    total = sum(used[name] for name in POOLS)
    at_most("error of 75/25 by Trino's CPU figures, in points",
            100 * abs(used["bi"] / total - POOLS["bi"]), 5,
            f"bi has {used['bi'] / total:.1%} of {total / 1000 / SHARED_SECONDS:.2f} cores; "
            f"{done:.0f} queries of {total / done:.0f} ms")
    at_least("throughput over direct use",
             done / SHARED_SECONDS / (max(before, after) / DIRECT_SECONDS), 0.9,
             f"{done / SHARED_SECONDS:.2f} a second; direct {before / DIRECT_SECONDS:.2f} before "
             f"and {after / DIRECT_SECONDS:.2f} after")


def overhead(server: Server, remote: trino.Cluster) -> None:
    ours, bare, numbers = session(server, "bi").run, direct(remote, "bi"), count()
    pairs: list[tuple[float, float]] = []

    def take_turns() -> None:
        sql = f"SELECT count(*) + {next(numbers)} FROM tpch.tiny.nation"
        # Trino compiles a new text once, so each side goes first half of the time.
        if len(pairs) % 2:
            pairs.append((timed(partial(ours, sql)), timed(partial(bare, sql))))
        else:
            first = timed(partial(bare, sql))
            pairs.append((timed(partial(ours, sql)), first))

    ours("SELECT 2")
    before = own_cpu(server)
    latencies(take_turns, OVERHEAD_SECONDS)
    daemon, workers = (1000 * (now - then) / len(pairs)
                       for then, now in zip(before, own_cpu(server)))
    added = statistics.mean(statistics.median(1000 * (a - b) for a, b in pairs[first::2])
                            for first in (0, 1))
    base = 1000 * statistics.median(b for _, b in pairs)
    at_most("ms added to a new query", added, round(max(5, 0.05 * base), 1),
            f"direct {base:.0f} ms; {len(pairs)} pairs")
    report("CPU for a query", f"penstockd {daemon:.2f} ms, its workers {workers:.2f} ms")


def streaming(server: Server, _: trino.Cluster) -> None:
    sql = (f"SELECT a * 10000 + b AS n FROM UNNEST(sequence(1, {STREAMED_ROWS // 10000})) x(a), "
           "UNNEST(sequence(1, 10000)) y(b)")
    rows, peaks = 0, [0.0] * 10
    session(server, "bi").run("SELECT 2")
    before, start = own_cpu(server), time.monotonic()
    with subprocess.Popen([BUILD / "penstock", "-u", server.url, "-n", "bi", "--silent",
                           "--outputformat=tsv2", "--showHeader=false", "--hiveconf",
                           "hive.execution.engine=trino", "-e", sql],
                          stdout=subprocess.PIPE) as shell:
        assert shell.stdout
        while text := shell.stdout.read(1 << 20):
            tenth = 10 * rows // STREAMED_ROWS
            processes = [server.process.pid, *server.children()]
            peaks[tenth] = max(peaks[tenth], sum(of_living(resident_mb, processes).values()))
            rows += text.count(b"\n")
    seconds = time.monotonic() - start
    assert (shell.returncode, rows) == (0, STREAMED_ROWS)
    daemon, workers = (now - then for then, now in zip(before, own_cpu(server)))
    report(f"{rows:,} rows", f"{seconds:.1f} s; CPU of penstockd {daemon:.2f} s, "
                             f"of its workers {workers:.2f} s")
    at_most("MB that the server and its workers gain after the first fifth",
            max(peaks) - max(peaks[:2]), 10, f"{max(peaks):.0f} MB at the most")


def held(server: Server, remote: trino.Cluster) -> None:
    """Trino's resource group for this user lets none run, so each query only holds its executor."""
    client = session(server, "held")
    operations = [client.start(f"SELECT {n} AS held") for n in range(HELD_QUERIES)]
    until(lambda: len(remote.queries("AS held")) == HELD_QUERIES)
    time.sleep(1)
    before = own_cpu(server)
    time.sleep(2)
    cores = (sum(own_cpu(server)) - sum(before)) / 2
    size = statistics.median(of_living(private_mb, server.children("executor")).values())
    report(f"{HELD_QUERIES} queries on the cluster at once",
           f"{size:.1f} MB private for each; {cores:.1%} of a core in all")
    for operation in operations:
        operation.close()


@contextmanager
def serving(remote: trino.Cluster) -> Iterator[Server]:
    with tempfile.TemporaryDirectory(prefix="penstock-bench-") as folder, \
            Server(Path(folder), (), (), BUILD / "penstockd", trino_cores=CORES,
                   **remote.settings) as server:
        admin = server.connect()
        admin.script("""CREATE RESOURCE PLAN split; ALTER RESOURCE PLAN split UNSET DEFAULT POOL;
                        DROP POOL split.default""")
        for name, fraction in POOLS.items():
            admin.script(f"""CREATE POOL split.{name} WITH ALLOC_FRACTION = {fraction},
                                 QUERY_PARALLELISM = {HELD_QUERIES};
                             CREATE USER MAPPING '{name}' IN split TO {name}""")
        admin.script("""CREATE USER MAPPING 'held' IN split TO etl;
                        ALTER RESOURCE PLAN split ENABLE ACTIVATE""")
        yield server


def cluster() -> None:
    """Two pools of short queries at 75/25; the cost of a query, of a row and of a waiting query."""
    if not PEERS:
        report("left out", "it needs the peers")
        return
    with trino.cluster(free_port(), "any", config="query.max-history=10000\n",
                       groups=json.dumps(GROUPS)) as remote:
        saturate([direct(remote, "warm") for _ in range(USERS_PER_POOL)], WARM_UP_SECONDS)
        # Each has a new server, so that no idle executor leaves with its CPU time in mid-count.
        for part in (shares, overhead, streaming, held):
            with serving(remote) as server:
                part(server, remote)
