"""Whether pools get their fractions and caps, by the kernel's count of CPU time."""

import time
from typing import Iterator

import flights
from harness.client import Operation
from kernel import CORES, cpu_seconds, of_living
from measure import at_most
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
CAPS = [0.1, 0.25, 0.6]


def activate(system: Penstock, layout: Layout) -> None:
    system.admin.script("CREATE RESOURCE PLAN layout")
    for path, (options, _, _) in layout.items():
        system.admin.script(f"""
            CREATE POOL layout.{path} WITH QUERY_PARALLELISM = 4, ALLOC_FRACTION = {options};
            CREATE APPLICATION MAPPING '{path}' IN layout TO {path}""")
    system.admin.run("REPLACE ACTIVE RESOURCE PLAN WITH layout")


def start_query(system: Penstock, pool: str, known: list[int]) -> tuple[Operation, int]:
    """Its executor is the one that gets busy and is not among those known."""
    operation = system.server.connect(wmapp=pool).start(flights.RUNAWAY)
    while True:
        before = of_living(cpu_seconds, system.server.children("executor"))
        time.sleep(1)
        busy = [pid for pid, seconds in of_living(cpu_seconds, before).items()
                if pid not in known and seconds - before[pid] > 0.04]
        if len(busy) == 1:
            return operation, busy[0]


def windows(system: Penstock, layout: Layout) -> Iterator[tuple[float, dict[str, float]]]:
    """For each stretch of 5 s, its length and the CPU seconds of each pool."""
    activate(system, layout)
    operations = []
    executors: dict[int, str] = {}
    for path, (_, _, queries) in layout.items():
        for _ in range(queries):
            operation, pid = start_query(system, path, list(executors))
            operations.append(operation)
            executors[pid] = path
    readings = []
    for _ in range(STEPS):
        readings.append((time.monotonic(), {pid: cpu_seconds(pid) for pid in executors}))
        time.sleep(STEP_SECONDS)
    for operation in operations:
        operation.close()
    for (start, first), (end, last) in zip(readings, readings[WINDOW_STEPS:]):
        yield end - start, {
            path: sum(last[pid] - first[pid] for pid in executors if executors[pid] == path)
            for path in layout}


def shares() -> None:
    """The worst error of any pool over any 5 s, in points."""
    with penstock() as system:
        for name, layout in LAYOUTS.items():
            measured = list(windows(system, layout))
            worst = max(abs(used[path] / sum(used.values()) - share)
                        for _, used in measured for path, (_, share, _) in layout.items())
            busy = min(sum(used.values()) / seconds for seconds, used in measured)
            at_most(name, 100 * worst, 1, f"{busy:.2f} of {CORES} cores busy, or more")


def caps() -> None:
    """The worst error of a capped pool on an idle machine over any 5 s, in points."""
    with penstock() as system:
        for cap in CAPS:
            measured = windows(system, {"a": (f"1, MAX_FRACTION = {cap}", cap, 2)})
            worst = max(abs(used["a"] / seconds / CORES - cap) for seconds, used in measured)
            at_most(f"MAX_FRACTION {cap}", 100 * worst, 2)
