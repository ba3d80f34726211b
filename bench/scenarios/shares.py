"""Whether pools get their fractions and caps, by the kernel's count of CPU time."""

import time
from collections import defaultdict
from contextlib import contextmanager
from itertools import product
from typing import Iterator

import flights
from harness.client import Operation
from kernel import CORES, cpu_seconds, of_living
from load import busy_programs
from measure import at_most
from systems import SETTLE_SECONDS
from systems.penstock import Penstock, penstock

STEP_SECONDS = 0.25
WINDOW_STEPS = 20
STEPS = 48

# Each pool's options, its share of the machine, and how many queries it runs.
Layout = dict[str, tuple[str, float, int]]
LAYOUTS: dict[str, Layout] = {
    "75/25": {"a": ("0.75", 0.75, 1), "b": ("0.25", 0.25, 3)},
    "90/10": {"a": ("0.9", 0.9, 1), "b": ("0.1", 0.1, 3)},
    "nested 42/18/40": {"a": ("0.6", 0, 0), "a.x": ("0.7", 0.42, 1), "a.y": ("0.3", 0.18, 2),
                        "b": ("0.4", 0.4, 2)},
}
# Beside other programs: the table that the queries read, and how many each of 75/25 runs.
CROWDED = [("flights", 1, 1), ("flights", 1, 3), ("serial", 1, 1), ("serial", 2, 3)]
PROGRAMS_PER_CORE = [1, 2, 4]
CROWDED_SECONDS = 5
CAPS = [0.1, 0.25, 0.6]


def activate(system: Penstock, layout: Layout) -> None:
    system.admin.script("CREATE RESOURCE PLAN layout")
    for path, (options, _, _) in layout.items():
        system.admin.script(f"""
            CREATE POOL layout.{path} WITH QUERY_PARALLELISM = 4, ALLOC_FRACTION = {options};
            CREATE APPLICATION MAPPING '{path}' IN layout TO {path}""")
    system.admin.run("REPLACE ACTIVE RESOURCE PLAN WITH layout")


def start_query(system: Penstock, pool: str, sql: str, known: list[int]) -> tuple[Operation, int]:
    """Its executor is the one that gets busy and is not among those known."""
    operation = system.server.connect(wmapp=pool).start(sql)
    while True:
        before = of_living(cpu_seconds, system.server.children("executor"))
        time.sleep(1)
        busy = [pid for pid, seconds in of_living(cpu_seconds, before).items()
                if pid not in known and seconds - before[pid] > 0.04]
        if len(busy) == 1:
            return operation, busy[0]


@contextmanager
def running(system: Penstock, layout: Layout, table: str = "flights") -> Iterator[dict[int, str]]:
    """Keeps the layout's queries running, and gives the pool of each executor."""
    activate(system, layout)
    operations = []
    executors: dict[int, str] = {}
    for path, (_, _, queries) in layout.items():
        for _ in range(queries):
            operation, pid = start_query(system, path, flights.RUNAWAY.replace("flights", table),
                                         list(executors))
            operations.append(operation)
            executors[pid] = path
    yield executors
    for operation in operations:
        operation.close()


def pools_cpu(executors: dict[int, str]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for pid, path in executors.items():
        seconds[path] += cpu_seconds(pid)
    return seconds


def windows(system: Penstock, layout: Layout) -> Iterator[tuple[float, dict[str, float]]]:
    """For each stretch of 5 s, its length and the CPU seconds of each pool."""
    readings = []
    with running(system, layout) as executors:
        for _ in range(STEPS):
            readings.append((time.monotonic(), pools_cpu(executors)))
            time.sleep(STEP_SECONDS)
    for (start, first), (end, last) in zip(readings, readings[WINDOW_STEPS:]):
        yield end - start, {path: last[path] - first[path] for path in layout}


def shares_beside_programs(executors: dict[int, str]) -> Iterator[float]:
    """The part that pool a gets. The kernel weighs each session's programs as one group."""
    for own_session, per_core in product((False, True), PROGRAMS_PER_CORE):
        with busy_programs(per_core * CORES, own_session):
            time.sleep(SETTLE_SECONDS)
            first = pools_cpu(executors)
            time.sleep(CROWDED_SECONDS)
            last = pools_cpu(executors)
        yield (last["a"] - first["a"]) / (sum(last.values()) - sum(first.values()))


def shares() -> None:
    """The worst error of any pool over any 5 s, in points."""
    with penstock() as system:
        for name, layout in LAYOUTS.items():
            measured = list(windows(system, layout))
            worst = max(abs(used[path] / sum(used.values()) - share)
                        for _, used in measured for path, (_, share, _) in layout.items())
            busy = min(sum(used.values()) / seconds for seconds, used in measured)
            at_most(name, 100 * worst, 1, f"{busy:.2f} of {CORES} cores busy, or more")

        system.add_table("serial", 3_000_000, serial=True)
        for table, in_a, in_b in CROWDED:
            layout = {"a": ("0.75", 0.75, in_a), "b": ("0.25", 0.25, in_b)}
            with running(system, layout, table) as executors:
                parts = list(shares_beside_programs(executors))
            kind = "serial" if table == "serial" else "parallel"
            at_most(f"75/25 beside busy programs, {in_a} and {in_b} {kind} queries",
                    100 * max(abs(part - 0.75) for part in parts), 3,
                    ", ".join(f"{100 * part:.1f}" for part in parts))


def caps() -> None:
    """The worst error of a capped pool on an idle machine over any 5 s, in points."""
    with penstock() as system:
        for cap in CAPS:
            measured = windows(system, {"a": (f"1, MAX_FRACTION = {cap}", cap, 2)})
            worst = max(abs(used["a"] / seconds / CORES - cap) for seconds, used in measured)
            at_most(f"MAX_FRACTION {cap}", 100 * worst, 2)
