"""A p95 under each of several loads over the p95 with none, with its margin of error."""

import random
import statistics
from dataclasses import dataclass
from typing import Callable, Mapping

from measure import p95_ms, percentile

# Gives the latencies of a short while.
Spell = Callable[[], list[float]]

MARGIN = 0.05
LEAST_SAMPLES = 200
MOST_SAMPLES = 1500
RESAMPLINGS = 200
# An idle spell comes after this many loaded ones, so that a drift in speed touches both sides.
LOADS_BETWEEN_IDLE_SPELLS = 3


@dataclass
class Contrast:
    idle: list[list[float]]
    loaded: list[list[float]]

    @property
    def samples(self) -> list[float]:
        return sum(self.loaded, [])

    @property
    def ratio(self) -> float:
        return p95_ms(self.samples) / p95_ms(sum(self.idle, []))

    @property
    def margin(self) -> float:
        """Half of a 90% interval. Whole spells are resampled, as slow samples come together."""
        chance = random.Random(0)
        ratios = [Contrast(chance.choices(self.idle, k=len(self.idle)),
                           chance.choices(self.loaded, k=len(self.loaded))).ratio
                  for _ in range(RESAMPLINGS)]
        return (percentile(ratios, 95) - percentile(ratios, 5)) / 2

    def is_settled(self) -> bool:
        count = len(self.samples)
        # A large ratio is as well known as it need be at the same margin in proportion.
        return count >= MOST_SAMPLES or (count >= LEAST_SAMPLES
                                         and self.margin <= MARGIN * max(self.ratio - 0.5, 1))

    def __str__(self) -> str:
        idle: list[float] = sum(self.idle, [])
        return (f"±{self.margin:.2f}; {p95_ms(self.samples):.1f} ms over {p95_ms(idle):.1f} ms; "
                f"medians {statistics.median(self.samples) / statistics.median(idle):.2f}; "
                f"{len(self.samples)} queries")


def contrast(idle: Spell, loads: Mapping[str, Spell]) -> dict[str, Contrast]:
    """The loads take turns with idle spells until each ratio is good to the margin."""
    idle_spells: list[list[float]] = []
    contrasts = {name: Contrast(idle_spells, []) for name in loads}
    unsettled = list(loads)
    while unsettled:
        for number, name in enumerate(unsettled):
            if number % LOADS_BETWEEN_IDLE_SPELLS == 0:
                idle_spells.append(idle())
            contrasts[name].loaded.append(loads[name]())
        unsettled = [name for name in loads if not contrasts[name].is_settled()]
    return contrasts
