"""What the kernel says about the processes of a server that a test has started."""

import os
import time
from pathlib import Path

from harness.server import until
from workloads import live

MB = 1 << 20
# Launchers. AddressSanitizer otherwise keeps freed memory, and resident sizes mean little.
NO_QUARANTINE = ["env", "ASAN_OPTIONS=quarantine_size_mb=0:thread_local_quarantine_size_kb=0"]
ONE_CORE = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]


def stat_fields(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()


def is_gone(pid):
    try:
        return stat_fields(pid)[0] == "Z"
    except OSError:
        return True


def is_stopped(pid):
    return stat_fields(pid)[0] == "T"


def cpu_seconds(pid):
    return sum(map(int, stat_fields(pid)[11:13])) / os.sysconf("SC_CLK_TCK")


def is_resting(pid):
    """Whether it has not run at all for a tenth of a second, nor wanted to."""
    try:
        before = cpu_seconds(pid)
        time.sleep(0.1)
        return cpu_seconds(pid) == before and stat_fields(pid)[0] == "S"
    except OSError:
        return False


def memory(pid, field="VmRSS"):
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().split(field + ":")[1].split()[0])


def open_files(pid):
    names = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        try:
            names.append(os.readlink(link))
        except OSError:
            continue
    return names


def scratch_files(server):
    """Those with a name, and those that only the server's descriptors keep."""
    scratch = server.state_dir / "scratch"
    return [name for _, _, names in os.walk(scratch) for name in names] + [
        name for name in open_files(server.process.pid) if name.startswith(f"{scratch}/")]


def start_on_new_executor(server, client, sql):
    """Returns the operation and its process. The server must have no idle executor."""
    known = set(server.children("executor"))
    operation = client.start(sql)
    [pid] = until(lambda: set(server.children("executor")) - known, "a new executor")
    # Its CPU counts from the analysis, but its memory only from the process.
    until(lambda: live(client, operation)["peak_memory_bytes"], "the executor to take the query")
    return operation, pid
