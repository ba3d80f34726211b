"""How fast short queries stay while batch jobs fill the machine."""

import random
import time
from functools import partial

import flights
from contrast import contrast
from load import together
from measure import at_least, at_most, p95_ms, report, timed
from systems import Session, System
from systems.penstock import penstock

HOGS = 6
LIMIT = 1.15
# Uneven, so that queries arrive at every phase of the kernel's and the server's ticks.
THINK_SECONDS = (0.04, 0.1)
SPELL_SECONDS = 2

ANALYSTS = 100
ANALYST_THINK_SECONDS = 10
ANALYST_SECONDS = 25
BATCH_JOBS = 10


def think() -> None:
    time.sleep(random.uniform(*THINK_SECONDS))


def dashboard_spell(analyst: Session, sql: str, seconds: float = SPELL_SECONDS) -> list[float]:
    end = time.monotonic() + seconds
    samples: list[float] = []
    while time.monotonic() < end:
        think()
        samples.append(timed(partial(analyst, sql)))
    return samples


def warm_analyst(system: System, sql: str) -> Session:
    analyst = system.analyst()
    for _ in range(system.warm_up_runs):
        analyst(sql)
    return analyst


def slowdown(system: System, what: str, sql: str, limit: float) -> None:
    spell = partial(dashboard_spell, warm_analyst(system, sql), sql)

    def among_hogs() -> list[float]:
        with system.hogs(HOGS):
            return spell()
    result = contrast(spell, {what: among_hogs})[what]
    at_most(f"{what}, p95 among hogs over idle", result.ratio, limit, str(result))


def rough_slowdown(system: System, what: str, seconds: float) -> list[float]:
    """From one spell of each kind, where the ratio is large. Returns the latencies among hogs."""
    spell = partial(dashboard_spell, warm_analyst(system, flights.DASHBOARD), flights.DASHBOARD,
                    seconds)
    idle = spell()
    with system.hogs(HOGS):
        loaded = spell()
    report(f"{what}, p95 among hogs over idle",
           f"{p95_ms(loaded) / p95_ms(idle):.3g} ({p95_ms(loaded):.0f} ms over "
           f"{p95_ms(idle):.0f} ms, of {len(loaded)} queries)")
    return loaded


def dashboard() -> None:
    """A dashboard in the 75% pool, among six hogs."""
    with penstock() as system:
        system.add_table("serial", 3_000_000, serial=True)
        slowdown(system, "parallel query", flights.DASHBOARD, LIMIT)
        slowdown(system, "serial query", flights.DASHBOARD.replace("FROM flights", "FROM serial"),
                 LIMIT)
        system.set_plan(None)
        rough_slowdown(system, "no plan", 10)


def short_first() -> None:
    """No mappings: one pool with short_first."""
    with penstock() as system:
        system.admin.script("""
            CREATE RESOURCE PLAN short WITH QUERY_PARALLELISM = 16;
            ALTER POOL short.default SET SCHEDULING_POLICY = 'short_first'""")
        system.set_plan("short")
        slowdown(system, "short query", flights.DASHBOARD, 2)


def analyst_latencies(system: System, seconds: float = ANALYST_SECONDS) -> list[float]:
    """Every system gets the same queries at the same think times."""
    sessions = [system.analyst() for _ in range(ANALYSTS)]
    for sql in flights.REPORTS * system.warm_up_runs:
        sessions[0](sql)

    def work(number: int, end: float) -> list[float]:
        chance = random.Random(number)
        samples = []
        while time.monotonic() + (think := chance.expovariate(1 / ANALYST_THINK_SECONDS)) < end:
            time.sleep(think)
            samples.append(timed(partial(sessions[number], chance.choice(flights.REPORTS))))
        return samples

    with system.hogs(BATCH_JOBS):
        end = time.monotonic() + seconds
        return sum(together([partial(work, number, end) for number in range(ANALYSTS)]), [])


def analysts() -> None:
    """100 analysts who think for 10 s on average, among ten batch jobs."""
    with penstock() as system:
        managed = analyst_latencies(system)
        system.set_plan(None)
        unmanaged = analyst_latencies(system)
    at_most("p95 in seconds", p95_ms(managed) / 1000, 1, f"of {len(managed)} queries")
    at_least("p95 with no plan over p95 with the plan", p95_ms(unmanaged) / p95_ms(managed), 5,
             f"{p95_ms(unmanaged):.0f} ms over {p95_ms(managed):.0f} ms")
