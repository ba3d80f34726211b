"""Whether enforcing a plan wastes the machine: the same work, timed with the plan and without."""

import statistics
import time
from functools import partial
from typing import Callable

import flights
from load import together
from measure import at_least, timed
from systems import Session
from systems.penstock import Penstock, penstock

ROUNDS = 9
BATCH_USERS = 3
FETCH_PAUSE_SECONDS = 0.01


def repeat(session: Session, sql: str, times: int) -> None:
    for _ in range(times):
        session(sql)


def compare(system: Penstock, what: str, analyst: Callable[[], object]) -> None:
    users = [analyst] + [partial(repeat, system.batch_user(), flights.HOG, 2)
                         for _ in range(BATCH_USERS)]

    def makespan(plan: str | None) -> float:
        system.set_plan(plan)
        return timed(partial(together, users))

    makespan(None)
    ratios = []
    for number in range(ROUNDS):
        plans = [None, "high_concurr_rp"][::1 if number % 2 else -1]
        seconds = {plan: makespan(plan) for plan in plans}
        ratios.append(seconds[None] / seconds["high_concurr_rp"])
    at_least(what, statistics.median(ratios), 0.97,
             f"{ROUNDS} pairs, from {min(ratios):.3f} to {max(ratios):.3f}")


def throughput() -> None:
    """Work done under the plan over work done with none; the 25% pool runs parallel hogs."""
    with penstock(spool_query_memory="256KB", spool_query_disk=0) as system:
        system.add_table("serial", 3_000_000, serial=True)
        analyst = system.analyst()
        compare(system, "the 75% pool runs parallel queries",
                partial(repeat, analyst, flights.HOG, 3))
        compare(system, "the 75% pool runs single-threaded queries",
                partial(repeat, analyst, flights.HOG.replace("flights", "serial"), 2))

        # With so small a spool, the query spends most of its life blocked on its socket.
        reader = system.server.connect("ann", wmapp="Tableau")

        def read_slowly() -> None:
            operation = reader.start("SELECT delay FROM flights")
            while operation.fetch(20000):
                time.sleep(FETCH_PAUSE_SECONDS)
            operation.close()
        compare(system, "the 75% pool waits on I/O", read_slowly)
