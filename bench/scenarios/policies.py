"""What row filters and column masks cost."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import tpch_kit
from harness.server import Server, until
from measure import at_most, timed
from scenarios.dialect import has_kit
from systems import Session, hive_session

PAIRS = 21
PARTITIONS = 50
PARTITION_ROWS = 100_000

# The filters pass every row, so that both sides of a pair do the same work.
KEY_FILTER = "CREATE ROW FILTER {0} ON lineitem FOR USER {0} USING (l_orderkey > 0)"
MASK = "CREATE COLUMN MASK {0} ON lineitem (l_comment) FOR USER {0} USING (mask(l_comment))"
READ_MASK = "CREATE COLUMN MASK {0} ON lineitem (l_tax) FOR USER {0} USING (0)"
CASES = {"a filter": [KEY_FILTER], "a mask on a column that it reads": [READ_MASK],
         "a filter and a mask": [KEY_FILTER, MASK]}


def paired_ratio(restricted: Session, free: Session, sql: str) -> float:
    ratios = []
    for number in range(PAIRS):
        order = [restricted, free][::1 if number % 2 else -1]
        seconds = {session: timed(partial(session, sql)) for session in order}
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
        for number, (what, statements) in enumerate(CASES.items()):
            for statement in statements:
                admin(statement.format(f"user{number}"))
            restricted = hive_session(server.port, f"user{number}")
            at_most(what, paired_ratio(restricted, free, sql), 1.05)


def policy_pruning() -> None:
    """The bytes read under a row filter on a partition key, over those under the same WHERE."""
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
        read = []
        for client, where in [(ann, ""), (admin, "WHERE day = 7"), (admin, "")]:
            operation = client.start(f"SELECT sum(x) FROM t {where}", wait=True)
            operation.rows()
            query = ("SELECT bytes_read FROM sys.wm_query_history "
                     f"WHERE query_id = '{operation.id()}'")
            read.append(until(partial(admin.run, query))[0][0])
        at_most("bytes read", read[0] / read[1], 1.05,
                f"{read[0]:,} over {read[1]:,}; the whole table has {read[2]:,}")
