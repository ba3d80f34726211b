"""Made-up query history, written straight into a server's sys database."""

import sqlite3
import uuid
from contextlib import closing
from typing import Iterable

from harness.client import PATIENCE
from harness.server import Server

Record = dict[str, object]


def finished(user: str, at: float, cpu_seconds: float, threads: int = 1, cores: int = 2,
             **columns: object) -> Record:
    """A query that was sent at the Unix time `at`, and had a machine of `cores` to itself."""
    submit_us = round(at * 1e6)
    busy_us = round(cpu_seconds * 1e6 / threads)
    return {
        "query_id": str(uuid.uuid4()), "user_name": user, "pool_path": user, "state": "FINISHED",
        "queue_ms": 0, "execution_ms": busy_us // 1000, "cpu_ms": round(cpu_seconds * 1000),
        "peak_memory_bytes": 2 ** 24, "bytes_read": 2 ** 20, "statement": f"SELECT '{user}'",
        "spilled_bytes": 0, "rows_returned": 1, "submit_time": submit_us,
        "end_time": submit_us + busy_us, "session_id": None, "busy_us": busy_us,
        "peak_threads": threads, "machine_cores": cores, "moves": 0, "analysis_us": 0,
        "stall_us": 0, "input_files": 0, "input_directories": 0, **columns}


def insert(server: Server, records: Iterable[Record]) -> None:
    with closing(sqlite3.connect(server.state_dir / "sys.db", PATIENCE)) as database, database:
        for record in records:
            database.execute(f"INSERT INTO query_history ({', '.join(record)}) "
                             f"VALUES ({', '.join('?' * len(record))})", list(record.values()))


def insert_many(server: Server, numbers: range, first_at: float, seconds_apart: float,
                **columns: str) -> None:
    """Quickly, for user0 to user9 in turn. MOVES has each query's number, i, which the SQL of
    `columns` may use."""
    record = finished("", 0, 0)
    submit_us = f"{round(first_at * 1e6)} + i * {round(seconds_apart * 1e6)}"
    formulas = {name: f":{name}" for name in record} | {
        "query_id": "lower(hex(randomblob(18)))", "user_name": "'user' || (i % 10)",
        "pool_path": "'pool' || (i % 4)", "cpu_ms": "i % 100", "moves": "i",
        "statement": "'SELECT carrier, count(*) FROM flights WHERE flight = ' || i",
        "submit_time": submit_us, "end_time": f"{submit_us} + 40000", **columns}
    with closing(sqlite3.connect(server.state_dir / "sys.db", PATIENCE)) as database, database:
        database.execute("PRAGMA cache_size = -1000000")
        database.execute(
            f"INSERT INTO query_history ({', '.join(formulas)}) "
            f"WITH RECURSIVE s(i) AS (SELECT {numbers.start} UNION ALL SELECT i + 1 FROM s "
            f"WHERE i + 1 < {numbers.stop}) SELECT {', '.join(formulas.values())} FROM s", record)
