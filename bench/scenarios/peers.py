"""The same workloads on Penstock, Spark Thrift Server and Trino, one server at a time."""

import statistics
import subprocess
from functools import partial
from typing import Callable, ContextManager

import flights
from chart import curves
from harness.peer import PEERS
from harness.server import SOURCE
from measure import at_least, p95_ms, report, timed
from scenarios.isolation import analyst_latencies, rough_slowdown
from systems import System
from systems.penstock import Penstock, penstock
from systems.spark import spark
from systems.trino import trino

WARM_UP = 200
ROUND_TRIPS = 100
HOG_RUNS = 2
# A peer takes long to finish its hogs, so it gets one long spell.
SPELL_SECONDS = 15
ANALYST_SECONDS = 15
FETCHES = {"no-poll": "SELECT * FROM flights", "poll": "SELECT * FROM flights LIMIT 60000"}


def round_trip_ms(system: System, vary: bool) -> float:
    session = system.analyst()
    samples = [timed(partial(session, f"SELECT {1 + number * vary}"))
               for number in range(WARM_UP + ROUND_TRIPS)]
    return 1000 * statistics.median(samples[WARM_UP:])


def jdbc_rows_per_second(system: System, mode: str) -> float:
    assert PEERS
    classpath = subprocess.check_output([PEERS / "jdbc-classpath"], text=True).strip()
    return float(subprocess.check_output(
        [PEERS / "java", "-cp", classpath, SOURCE / "bench/FetchAll.java",
         f"jdbc:hive2://127.0.0.1:{system.port}/default", FETCHES[mode], mode],
        stderr=subprocess.DEVNULL, timeout=300))


def measure(system: System) -> dict[str, float]:
    figures = {"SELECT 1": round_trip_ms(system, False), "SELECT n": round_trip_ms(system, True)}
    hog = partial(system.batch_user(), flights.HOG)
    figures["hog"] = min(timed(hog) for _ in range(HOG_RUNS))
    curves[system.name] = rough_slowdown(system, f"{system.name}: dashboard", SPELL_SECONDS)
    analysts = analyst_latencies(system, ANALYST_SECONDS)
    report(f"{system.name}: 100 analysts, p95", f"{p95_ms(analysts):.0f} ms, of {len(analysts)}")
    report(f"{system.name}: one hog alone", f"{figures['hog']:.2f} s")
    if isinstance(system, Penstock):
        system.set_plan(None)
        curves["Penstock, no plan"] = rough_slowdown(system, "Penstock, no plan: dashboard",
                                                     SPELL_SECONDS)
    if system.name != "Trino":
        figures.update({mode: jdbc_rows_per_second(system, mode) for mode in FETCHES})
    return figures


def peers() -> None:
    """Beside Spark Thrift Server with FAIR pools, and Trino with resource groups."""
    if not PEERS:
        report("skipped", "PENSTOCK_PEERS is not set")
        return
    figures = {}
    starters: list[Callable[[], ContextManager[System]]] = [penstock, spark, trino]
    for start in starters:
        with start() as system:
            figures[system.name] = measure(system)
    ours = figures.pop("Penstock")
    for name, theirs in figures.items():
        for query in ("SELECT 1", "SELECT n"):
            at_least(f"{query}, {name}'s round trip over ours", theirs[query] / ours[query], 15,
                     f"{theirs[query]:.1f} ms over {ours[query]:.2f} ms")
    for mode in FETCHES:
        rate = figures["Spark"][mode]
        at_least(f"JDBC fetch, {mode}, our rate over Spark's", ours[mode] / rate, 3,
                 f"{ours[mode]:,.0f} over {rate:,.0f} rows/s")
