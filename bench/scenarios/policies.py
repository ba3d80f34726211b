"""What row filters and column masks cost."""

import re
import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Callable

import tpch_kit
from harness.server import Server
from measure import at_most, timed
from scenarios.dialect import has_kit
from systems import hive_session

PAIRS = 21
PARTITIONS = 50
PARTITION_ROWS = 1000

FILTER = "CREATE ROW FILTER {{0}} ON lineitem FOR USER {{0}} USING ({})"
MASK = "CREATE COLUMN MASK {{0}} ON lineitem ({}) FOR USER {{0}} USING ({})"
# The filters pass every row, so that both sides of a pair add up the same.
# A filter that reads one more column is held against a query that has the condition in its WHERE.
CASES = {
    "a filter and a mask": (
        [FILTER.format("l_quantity > 0"), MASK.format("l_comment", "mask(l_comment)")], ""),
    "a mask on a column that it reads": ([MASK.format("l_tax", "0")], ""),
    "a filter on another column": ([FILTER.format("l_orderkey > 0")], " l_orderkey > 0 AND"),
}


def paired_ratio(restricted: Callable[[], object], free: Callable[[], object]) -> float:
    ratios = []
    for number in range(PAIRS):
        seconds = {run: timed(run) for run in [restricted, free][::1 if number % 2 else -1]}
        ratios.append(seconds[restricted] / seconds[free])
    return statistics.median(ratios)


def policies() -> None:
    """TPC-H's query 1 for a restricted user, over the same for one with no policy."""
    if not has_kit():
        return
    files, sql = tpch_kit.data() / "lineitem", tpch_kit.queries()["q01"]
    with (tempfile.TemporaryDirectory(prefix="penstock-bench-") as name,
          Server(Path(name), data_dirs=files, admins="admin", authorization="on") as server):
        admin, free = hive_session(server.port, "admin"), hive_session(server.port, "free")
        admin(f"CREATE EXTERNAL TABLE lineitem LIKE PARQUET '{min(files.iterdir())}' "
              f"STORED AS PARQUET LOCATION '{files}'")
        admin("GRANT SELECT ON lineitem TO ROLE public")
        for number, (what, (statements, condition)) in enumerate(CASES.items()):
            for statement in statements:
                admin(statement.format(f"user{number}"))
            restricted = hive_session(server.port, f"user{number}")
            by_hand = sql.replace("WHERE", "WHERE" + condition)
            at_most(what, paired_ratio(partial(restricted, sql), partial(free, by_hand)), 1.05)


def policy_pruning() -> None:
    """The files that are read under a row filter on a partition key."""
    with (tempfile.TemporaryDirectory(prefix="penstock-bench-") as name,
          Server(Path(name), admins="admin", authorization="on") as server):
        admin, ann = server.connect(), server.connect("ann")
        admin.script(f"""
            CREATE TABLE t (x DOUBLE) PARTITIONED BY (day INT);
            INSERT INTO t SELECT rand(), day FROM (SELECT 1) one
                LATERAL VIEW posexplode(split(space({PARTITIONS - 1}), ' ')) d AS day, a
                LATERAL VIEW explode(split(space({PARTITION_ROWS - 1}), ' ')) r AS b;
            GRANT SELECT ON t TO USER ann;
            CREATE ROW FILTER one_day ON t FOR USER ann USING (day = 7)""")
        operation = ann.start("SELECT sum(x) FROM t", wait=True)
        operation.rows()
        profile = str(admin.run(f"SHOW PROFILE '{operation.id}'"))
        files = re.search(r"(\d+) files? read", profile)
        assert files, profile
        at_most("files read", int(files[1]), 1, f"of {PARTITIONS} partitions")
