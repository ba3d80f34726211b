"""The data, queries and plan that the demo and the benchmarks share."""

import subprocess
from pathlib import Path

from harness.client import Client
from harness.server import BUILD, SOURCE, Server

COLUMNS = "`date` TIMESTAMP, delay BIGINT, distance BIGINT, origin STRING, destination STRING"

DASHBOARD = """SELECT origin, count(*) AS flights, avg(delay) AS average_delay
FROM flights GROUP BY origin ORDER BY flights DESC LIMIT 10"""

# What else the analysts ask.
REPORTS = [
    DASHBOARD,
    "SELECT destination, count(*), max(delay) FROM flights WHERE origin = 'SFO' GROUP BY 1",
    "SELECT month(`date`), avg(delay) FROM flights WHERE distance > 2000 GROUP BY 1 ORDER BY 1",
]

# A batch job: it fingerprints every row, on all cores.
HOG = "SELECT max(md5(concat(origin, destination, `date`, delay))) FROM flights"

# A mistake: it compares each flight with all others from its airport, which takes many minutes.
RUNAWAY = """SELECT max(a.delay - b.delay) FROM flights a JOIN flights b ON a.origin = b.origin"""

# Hive's guide to workload management builds this plan. Here the user etl is mapped as well.
GUIDE_PLAN = """
CREATE RESOURCE PLAN high_concurr_rp WITH QUERY_PARALLELISM=15;
CREATE POOL high_concurr_rp.bi_pool WITH ALLOC_FRACTION=75, QUERY_PARALLELISM=5;
CREATE POOL high_concurr_rp.etl_pool WITH ALLOC_FRACTION=25, QUERY_PARALLELISM=10;
CREATE APPLICATION MAPPING 'tableau' IN high_concurr_rp TO bi_pool;
CREATE USER MAPPING 'etl' IN high_concurr_rp TO etl_pool;
CREATE TRIGGER high_concurr_rp.slow_query WHEN execution_time_ms > 60000 DO MOVE TO etl_pool;
ALTER TRIGGER high_concurr_rp.slow_query ADD TO POOL bi_pool;
ALTER RESOURCE PLAN high_concurr_rp ENABLE ACTIVATE;
"""


def fetch() -> Path:
    """The folder of the flights' Parquet file."""
    return Path(subprocess.check_output([SOURCE / "scripts/fetch", "flights"], text=True).strip())


def create_table(admin: Client, folder: Path, name: str = "flights") -> None:
    location = str(folder).replace("\\", "\\\\").replace("'", "\\'")
    admin.run(f"CREATE EXTERNAL TABLE {name} ({COLUMNS}) STORED AS PARQUET LOCATION '{location}'")


def start_server(folder: Path, data: Path, build: Path = BUILD,
                 **settings: str | int) -> Server:
    """A server that has the table `flights`."""
    settings.setdefault("data_dirs", str(data))
    server = Server(folder, (), (), build / "penstockd", **settings)
    try:
        create_table(server.connect(), data)
    except BaseException:
        server.stop()
        raise
    return server
