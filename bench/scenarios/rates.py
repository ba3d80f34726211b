"""Whether pools keep to their rates, by the kernel's count of the bytes that executors move."""

import time
from functools import partial
from pathlib import Path

from harness.duckdb import execute
from kernel import of_living, total
from load import repeating
from measure import at_most
from scenarios.shares import STEP_SECONDS, WINDOW_STEPS, activate
from systems.penstock import Penstock, penstock

MB = 2 ** 20
RATE_MB = 20
WARM_UP_SECONDS = 1
STEPS = 32

# Random numbers do not compress, so there is much to read and little to work out.
TABLES = {"large": 8_000_000, "small": 100_000}
SCAN = "SELECT sum(a), sum(b) FROM large"
SHORT_SCAN = "SELECT sum(a), sum(b) FROM small"
COPY = "INSERT OVERWRITE copy SELECT * FROM large"
SORT = "SELECT max(place) FROM (SELECT row_number() OVER (ORDER BY a, b) AS place FROM large) t"

# The limited option, the statement, and the pool of each client. The rate is set on the pool a.
CASES = {
    "one scan": ("MAX_READ_RATE", SCAN, ["a"]),
    "four scans": ("MAX_READ_RATE", SCAN, ["a"] * 4),
    "short scans": ("MAX_READ_RATE", SHORT_SCAN, ["a"]),
    "long and short scans in two child pools": ("MAX_READ_RATE", None, ["a.x", "a.y", "a.y"]),
    "an INSERT": ("MAX_WRITE_RATE", COPY, ["a"]),
    "a sort's spills, written": ("MAX_WRITE_RATE", SORT, ["a"]),
    "a sort's input and spills, read": ("MAX_READ_RATE", SORT, ["a"]),
}
FIELDS = {"MAX_READ_RATE": "rchar", "MAX_WRITE_RATE": "wchar"}


def add_tables(system: Penstock) -> None:
    for name, rows in TABLES.items():
        path = system.data / f"{name}.parquet"
        execute(f"COPY (SELECT random() AS a, random() AS b FROM range({rows})) TO '{path}'")
        system.admin.run(f"CREATE EXTERNAL TABLE {name} (a DOUBLE, b DOUBLE) STORED AS PARQUET "
                         f"LOCATION '{path}'")
    system.admin.run("CREATE TABLE copy (a DOUBLE, b DOUBLE)")


def moved(field: str, pid: int) -> float:
    return total(Path(f"/proc/{pid}/io"), field)


def window_rates(system: Penstock, field: str) -> list[float]:
    """The megabytes a second of each stretch of 5 s."""
    latest: dict[int, float] = {}
    readings = []
    for _ in range(STEPS):
        latest.update(of_living(partial(moved, field), system.server.children("executor")))
        readings.append((time.monotonic(), sum(latest.values())))
        time.sleep(STEP_SECONDS)
    return [(last - first) / MB / (end - start)
            for (start, first), (end, last) in zip(readings, readings[WINDOW_STEPS:])]


def rates() -> None:
    """The worst error of a pool's rate over any 5 s, in percent."""
    with penstock() as system:
        add_tables(system)
        for name, (option, sql, pools) in CASES.items():
            options = f"1, QUERY_MEMORY_LIMIT = '256MB', {option} = '{RATE_MB}MB/s'"
            activate(system, {"a": (options, 0, 0), "a.x": ("0.5", 0, 0), "a.y": ("0.5", 0, 0)})
            clients = [partial(system.server.connect("etl", wmapp=pool).run,
                               sql or (SCAN if pool == "a.x" else SHORT_SCAN)) for pool in pools]
            with repeating(clients, system.interrupt_batch_jobs):
                time.sleep(WARM_UP_SECONDS)
                measured = window_rates(system, FIELDS[option])
            at_most(name, 100 * max(abs(rate / RATE_MB - 1) for rate in measured), 10,
                    f"{min(measured):.1f} to {max(measured):.1f} of {RATE_MB} MB/s")
