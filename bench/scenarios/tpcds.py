"""The 99 queries of TPC-DS, as they are written for Hive."""

import os
import random
import re
import statistics
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import tpcds_kit
from harness.duckdb import connection
from harness.peer import PEERS
from harness.server import Server
from kernel import family_cpu_seconds
from load import together
from measure import at_most, percentile, report, timed
from systems import Session, hive_session, spark, trino

ROUNDS = 3
USERS = 10
DAYS = r"(?i)([+-]) *(\d+) days|([+-]) *interval\((\d+)\) day"
Connect = Callable[[], Session]


def has_kit() -> bool:
    if not (PEERS and tpcds_kit.KIT):
        report("skipped", "PENSTOCK_PEERS or PENSTOCK_TPCDS is not set")
    return bool(PEERS and tpcds_kit.KIT)


def with_intervals(sql: str) -> str:
    return re.sub(DAYS, r"\1\3 INTERVAL '\2\4' DAY", sql)


def standard(sql: str) -> str:
    """In the spelling that DuckDB and Trino share. DuckDB finds two sort keys ambiguous."""
    sql = sql.replace("order by item_id\n         ,ss_", "order by 1, ss_")
    sql = sql.replace("w_warehouse_name, d_week_seq\nlimit", "w_warehouse_name, 3 limit")
    sql = re.sub(r"(?i)(?<!cast\()(?<!cast \()('\d{4}-\d\d?-\d\d?')", r"CAST(\1 AS DATE)", sql)
    return re.sub(r"(?i)\b(at|returns)\b", r'"\1"', with_intervals(sql)).replace("`", '"')


def declare(session: Session, spell_type: Callable[[str], str], storage: str) -> None:
    for table, columns in tpcds_kit.tables().items():
        listed = ", ".join(f"{name} {spell_type(kind)}" for name, kind in columns)
        session(storage.format(table=table, columns=listed, folder=tpcds_kit.data() / table))


@contextmanager
def penstock_with_tables() -> Iterator[Server]:
    with (tempfile.TemporaryDirectory(prefix="penstock-bench-") as folder,
          Server(Path(folder), (), (), data_dirs=str(tpcds_kit.data())) as server):
        declare(hive_session(server.port, "admin"), str,
                "CREATE EXTERNAL TABLE {table} ({columns}) STORED AS PARQUET LOCATION '{folder}'")
        yield server


def cpu_of(session: Session, statements: list[str], clock: Callable[[], float]) -> float:
    start = clock()
    for sql in statements:
        session(sql)
    return clock() - start


def tpcds() -> None:
    """The CPU of TPC-DS at scale 1 through the server, over that of bare DuckDB."""
    if not has_kit():
        return
    chosen = re.compile(os.environ.get("PENSTOCK_QUERIES", ".*"))
    with penstock_with_tables() as server, connection() as bare:
        for table in tpcds_kit.data().iterdir():
            bare(f"CREATE VIEW {table.name} AS FROM '{table}/*.parquet'")
        session = hive_session(server.port, "admin")
        family = partial(family_cpu_seconds, server.process.pid)
        ours: dict[str, float] = {}
        theirs: dict[str, float] = {}
        rollups = []
        for name, texts in tpcds_kit.queries().items():
            if not chosen.fullmatch(name):
                continue
            # A new text each time, so that each run is translated.
            pairs = [(cpu_of(session, [f"{sql} -- {number}" for sql in texts], family),
                      cpu_of(bare, [standard(sql) for sql in texts], time.process_time))
                     for number in range(ROUNDS)]
            ours[name] = statistics.median(pair[0] for pair in pairs)
            theirs[name] = statistics.median(pair[1] for pair in pairs)
            rollups += [name] * ("rollup" in texts[0].lower())
            report(name, f"{1000 * ours[name]:.0f} ms over {1000 * theirs[name]:.0f} ms")
        for what, names in [("with ROLLUP", rollups), ("in all", list(ours))]:
            served, direct = (sum(cpu[name] for name in names) for cpu in (ours, theirs))
            if names:
                at_most(f"{len(names)} queries {what}", served / direct, 1.1,
                        f"{served:.1f} s over {direct:.1f} s")


@contextmanager
def on_penstock() -> Iterator[Connect]:
    with penstock_with_tables() as server:
        yield partial(hive_session, server.port, "ann")


@contextmanager
def on_spark() -> Iterator[Connect]:
    def connect(port: int) -> Session:
        run = hive_session(port, "ann")
        run("SET spark.sql.adaptive.enabled=true")
        run("SET spark.sql.thriftServer.queryTimeout=300")
        return lambda sql: run(with_intervals(sql))

    with spark.spark() as system:
        declare(connect(system.port), lambda kind: re.sub(r"(var)?char.*", "string", kind),
                "CREATE TABLE {table} ({columns}) USING parquet LOCATION '{folder}'")
        yield partial(connect, system.port)


@contextmanager
def on_trino() -> Iterator[Connect]:
    def connect(port: int) -> Session:
        run = trino.session(port, "ann")
        return lambda sql: run(standard(sql))

    with trino.trino() as system:
        declare(connect(system.port), tpcds_kit.trino_type,
                "CREATE TABLE {table} ({columns}) "
                "WITH (format = 'PARQUET', external_location = 'file://{folder}')")
        for table in tpcds_kit.tables():
            connect(system.port)(f"ANALYZE {table}")
        yield partial(connect, system.port)


def run_share(session: Session, queries: dict[str, list[str]]) -> dict[str, float]:
    """The seconds of each query that did not fail."""
    seconds = {}
    for name, texts in queries.items():
        try:
            seconds[name] = sum(timed(partial(session, sql)) for sql in texts)
        except Exception as failure:
            report(f"{name} failed", str(failure)[:120])
    return seconds


def tpcds_users() -> None:
    """Ten users at once share the 99 queries of TPC-DS, beside Spark and Trino."""
    if not has_kit():
        return
    queries = list(tpcds_kit.queries().items())
    random.Random(1).shuffle(queries)
    shares = [dict(queries[user::USERS]) for user in range(USERS)]
    spans = {}
    for name, start in [("Penstock", on_penstock), ("Spark", on_spark), ("Trino", on_trino)]:
        with start() as connect:
            # Java compiles its code, and every system finds the files in memory.
            run_share(connect(), shares[0])
            users = [partial(run_share, connect(), share) for share in shares]
            begun = time.perf_counter()
            seconds = [one for share in together(users) for one in share.values()]
            spans[name] = time.perf_counter() - begun
        report(name, f"{len(seconds)} of {len(queries)} in {spans[name]:.0f} s, "
               f"{spans[name] / spans['Penstock']:.1f} times ours; median "
               f"{percentile(seconds, 50):.1f} s, p95 {percentile(seconds, 95):.1f} s")
