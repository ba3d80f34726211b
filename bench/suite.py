"""Runs benchmarks by name. bench/run starts it."""

import argparse
import platform
import re
import resource
import signal
import sys
from pathlib import Path

import chart
from harness.peer import PEERS
from kernel import CORES, total
from scenarios import (churn, cluster, dialect, history, iceberg, isolation, lake, logins,
                       neighbours, overhead, page, peers, policies, rates, recording, scale, shares,
                       throughput, tpcds, triggers, whatif)

BENCHMARKS = {benchmark.__name__: benchmark for benchmark in [
    neighbours.neighbours,
    isolation.dashboard, isolation.short_first, isolation.analysts, shares.shares, shares.caps,
    rates.rates,
    throughput.throughput, triggers.triggers, overhead.overhead, overhead.footprint, overhead.start,
    recording.recording, logins.logins,
    scale.scale, scale.scheduler, churn.churn, whatif.prediction, whatif.replay, peers.peers,
    dialect.tpch, dialect.translation, tpcds.tpcds, tpcds.tpcds_users,
    policies.policies, policies.policy_pruning,
    iceberg.ctas, iceberg.scan, iceberg.pruning,
    iceberg.partitions, history.history, page.page, page.open_page, cluster.cluster,
    lake.orc, lake.s3, lake.metastore, lake.remote_neighbour]}


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    gigabytes = total(Path("/proc/meminfo"), "MemTotal") / 2 ** 20
    client = "PyHive" if PEERS else "the built-in one"
    return (f"{CORES} cores of {model[1] if model else platform.machine()}, {gigabytes:.0f} GB, "
            f"Linux {platform.release()}; the client is {client}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/run")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--chart", type=Path, help="draw the dashboard's latencies in this file")
    options = parser.parse_args()
    names = options.names or list(BENCHMARKS)
    if unknown := set(names) - set(BENCHMARKS):
        parser.error(f"no benchmark is named {', '.join(unknown)}")
    if options.chart and "peers" not in names:
        parser.error("--chart needs the peers benchmark")

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    print(describe_machine())
    for name in names:
        print(f"\n{name}: {BENCHMARKS[name].__doc__}")
        BENCHMARKS[name]()
    if options.chart:
        options.chart.write_text(chart.draw())


if __name__ == "__main__":
    main()
