"""Queries on a week of history that has ten million rows."""

import time

from harness.client import Client
from harness.history import insert_many
from kernel import resident_mb
from measure import at_most, percentile, report, timed
from systems.penstock import Penstock, penstock

ROWS = 10_000_000
ROWS_AT_ONCE = 1_000_000
WEEK = 7 * 86400
REPEATS = 11
HISTORY = "sys.wm_query_history"
HOUR_AGO = "current_timestamp - INTERVAL 1 HOUR"
LAST_HOUR = [f"end_time > {HOUR_AGO}", f"submit_time BETWEEN {HOUR_AGO} AND current_timestamp",
             "unix_timestamp(end_time) > unix_timestamp() - 3600"]
SCANS = {
    "count(*)": f"SELECT count(*) FROM {HISTORY}",
    "a grouping": f"SELECT user_name, sum(cpu_ms) FROM {HISTORY} GROUP BY user_name",
    "ORDER BY CPU_MS, LIMIT 10": f"SELECT query_id FROM {HISTORY} ORDER BY cpu_ms DESC LIMIT 10",
    "a join with a table": f"SELECT count(*) FROM {HISTORY} JOIN teams ON member = user_name",
}


def look_up(client: Client, who: str) -> None:
    query_id = client.value(f"SELECT query_id FROM {HISTORY} LIMIT 1")
    for sql in [f"SELECT * FROM {HISTORY} WHERE query_id = '{query_id}'",
                f"SELECT * FROM {HISTORY} ORDER BY end_time DESC LIMIT 10",
                f"SELECT count(*) FROM {HISTORY} WHERE {LAST_HOUR[0]}",
                *(f"SELECT pool_path, sum(cpu_ms) FROM {HISTORY} WHERE {hour} GROUP BY pool_path"
                  for hour in LAST_HOUR)]:
        samples = [timed(lambda: client.run(sql)) for _ in range(REPEATS)]
        at_most(f"median ms for {who}, {sql}", 1000 * percentile(samples, 50), 50)


def measure(system: Penstock) -> None:
    look_up(system.admin, "an administrator")
    look_up(system.server.connect("user7"), "one user")
    system.admin.run("CREATE TEMPORARY TABLE teams AS SELECT 'user7' AS member")
    for name, sql in SCANS.items():
        report(f"seconds for {name}", f"{timed(lambda: system.admin.run(sql)):.1f}")
    report("MB resident in the server", f"{resident_mb(system.server.process.pid):.0f}")


def history() -> None:
    """Look-ups and scans in 10 million rows of history, of which the last hour has 60,000."""
    with penstock(admins="admin", history_retention="30d") as system:
        began = time.time()
        for first in range(0, ROWS, ROWS_AT_ONCE):
            insert_many(system.server, range(first, first + ROWS_AT_ONCE),
                        began - WEEK, WEEK / ROWS)
        measure(system)
