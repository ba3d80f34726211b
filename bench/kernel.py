"""What the kernel says of a process, so that the server's own counters are not the judge."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Callable, Iterable

CORES = len(os.sched_getaffinity(0))


def cpu_seconds(pid: int) -> float:
    # This is how Linux numbers the CPU clock of another process.
    return time.clock_gettime(~pid << 3 | 2)


def first_thread_cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/task/{pid}/schedstat").read_text().split()[0]) / 1e9


def family_cpu_seconds(pid: int) -> float:
    """With that of its children, whether they run or have ended."""
    children = [int(child) for listed in Path(f"/proc/{pid}/task").glob("*/children")
                for child in listed.read_text().split()]
    ended = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[13:15]
    return (sum(of_living(cpu_seconds, [pid, *children]).values())
            + sum(map(int, ended)) / os.sysconf("SC_CLK_TCK"))


def total(path: Path, *fields: str) -> int:
    pattern = rf"^(?:{'|'.join(fields)}):\s+(\d+)"
    return sum(int(value) for value in re.findall(pattern, path.read_text(), re.MULTILINE))


def resident_mb(pid: int) -> float:
    return total(Path(f"/proc/{pid}/status"), "VmRSS") / 1024


def private_mb(pid: int) -> float:
    return total(Path(f"/proc/{pid}/smaps_rollup"), "Private_Clean", "Private_Dirty") / 1024


def wakeups(pid: int) -> int:
    return sum(total(status, "voluntary_ctxt_switches", "nonvoluntary_ctxt_switches")
               for status in Path(f"/proc/{pid}/task").glob("*/status"))


def threads(pid: int) -> int:
    return total(Path(f"/proc/{pid}/status"), "Threads")


def of_living(measure: Callable[[int], float], pids: Iterable[int]) -> dict[int, float]:
    """The server may retire a spare process at any moment."""
    readings = {}
    for pid in pids:
        with suppress(OSError):
            readings[pid] = measure(pid)
    return readings
