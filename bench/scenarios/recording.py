"""What it costs to account for a query's time, and to keep its profile and baseline."""

import os
import sqlite3
import statistics
import time
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import flights
from kernel import cpu_seconds
from measure import at_most, report, timed
from scenarios.overhead import QUERY_SECONDS
from systems.penstock import Penstock, penstock

# Each round has new servers, as a process keeps the luck of its memory's layout for life.
ROUNDS = 8
PAIRS = 150
WARM_UP_RUNS = 20
TRIAL_ROWS = 3_000_000
# History's batch is written in this pause, so that it falls on neither side's next query.
PAUSE_SECONDS = 0.12
STORED_QUERIES = 2000


def dashboard(table: str, number: int) -> str:
    return flights.DASHBOARD.replace("FROM flights", f"FROM {table} WHERE delay > -{9000 + number}")


def stored_bytes(system: Penstock) -> int:
    """The pages in use, which is the database's size once it is checkpointed."""
    system.admin.run("SELECT count(*) FROM sys.wm_query_history")  # waits for the last batch
    with closing(sqlite3.connect(system.server.state_dir / "sys.db")) as database:
        [(size,)] = database.execute("SELECT (page_count - freelist_count) * page_size "
                                     "FROM pragma_page_count, pragma_freelist_count, "
                                     "pragma_page_size")
    return int(size)


def rows_for_the_time() -> int:
    """Machines differ, so the table is sized to make the query take that long."""
    with penstock() as system:
        system.add_table("trial", TRIAL_ROWS)
        session = system.analyst()
        took = statistics.median(timed(partial(session, dashboard("trial", number)))
                                 for number in range(WARM_UP_RUNS))
    return int(TRIAL_ROWS * QUERY_SECONDS / took)


@dataclass
class Side:
    seconds: list[float]
    server_cpu_seconds: float


def take_turns(systems: list[Penstock], rows: int) -> list[Side]:
    sessions = [system.analyst() for system in systems]
    for system, session in zip(systems, sessions):
        system.add_table("sized", rows)
        for number in range(WARM_UP_RUNS):
            session(dashboard("sized", -number))
    sides = [Side([], -cpu_seconds(system.server.process.pid)) for system in systems]
    for number in range(PAIRS):
        for turn in (number % 2, 1 - number % 2):
            sides[turn].seconds.append(timed(partial(sessions[turn], dashboard("sized", number))))
            time.sleep(PAUSE_SECONDS)
    for system, side in zip(systems, sides):
        side.server_cpu_seconds += cpu_seconds(system.server.process.pid)
    return sides


def compare_times(earlier: Path) -> None:
    rows = rows_for_the_time()
    rounds = []
    for _ in range(ROUNDS):
        with penstock() as ours, penstock(build=earlier) as theirs:
            rounds.append(take_turns([ours, theirs], rows))
    ratios = [statistics.median(now / then for now, then in zip(ours.seconds, theirs.seconds))
              for ours, theirs in rounds]
    usual = statistics.median(took for _, theirs in rounds for took in theirs.seconds)
    error = statistics.stdev(ratios) / ROUNDS ** 0.5
    at_most("percent added to the query's time", 100 * (statistics.mean(ratios) - 1), 1,
            f"standard error {100 * error:.2f}; of {1000 * usual:.1f} ms")
    added = statistics.median(ours.server_cpu_seconds - theirs.server_cpu_seconds
                              for ours, theirs in rounds)
    report("microseconds of the server's own CPU added, history's writing included",
           f"{1e6 * added / PAIRS:.0f}")


def bytes_per_query(system: Penstock, has_new_shapes: bool) -> float:
    session = system.analyst()
    before = stored_bytes(system)
    for number in range(STORED_QUERIES):
        alias = f"average_{number * has_new_shapes}"
        session(dashboard("flights", number).replace("average_delay", alias))
    return (stored_bytes(system) - before) / STORED_QUERIES


def recording() -> None:
    """A 40 ms query and its history, against a build that has no profiles or baselines."""
    earlier = os.environ.get("PENSTOCK_EARLIER")
    if not earlier:
        report("skipped", "PENSTOCK_EARLIER is not set")
        return
    compare_times(Path(earlier))
    with penstock() as ours, penstock(build=Path(earlier)) as theirs:
        now, then = bytes_per_query(ours, False), bytes_per_query(theirs, False)
        at_most("bytes added to a query's history", now - then, 1024, f"{now:.0f} from {then:.0f}")
        report("the same if each query has a new fingerprint",
               f"{bytes_per_query(ours, True) - bytes_per_query(theirs, True):.0f}")
