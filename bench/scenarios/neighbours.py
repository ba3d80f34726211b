"""Whether any kind of statement can slow a dashboard, at the largest size that is ordinary."""

import os
import random
import re
import shutil
import time
from functools import partial
from operator import methodcaller
from urllib.request import urlopen

import flights
from contrast import contrast
from crowd import Chore, Crowd, Neighbour, crowd
from harness import history
from harness.duckdb import execute
from measure import at_most, timed
from scenarios.isolation import LIMIT, SPELL_SECONDS, dashboard_spell, think
from systems import Session
from systems.penstock import Penstock, penstock

CLIENTS = 4
PARTITIONS = 20_000
TABLES = 5000
COLUMNS = 50
HISTORY_ROWS = 100_000
IN_LIST = ",".join(map(str, range(100_000)))
LONG_QUERY = f"SELECT count(*) FROM sample WHERE delay IN ({IN_LIST},-{{turn}})"
VALUES = ",".join(f"({n}, 'item {n}')" for n in range(10_000))
ADDED_PARTITIONS = " ".join(f"PARTITION (p = {n})" for n in range(1000))
LARGE_PLAN = "CREATE RESOURCE PLAN large{me}; " + " ".join(
    f"CREATE USER MAPPING u{n} IN large{{me}} TO default;" for n in range(1000))


def asking(*statements: str) -> Chore:
    return methodcaller("ask", *statements)


def cancel_at_once(client: Neighbour) -> None:
    client.start(flights.RUNAWAY).close()


def kill_at_once(client: Neighbour) -> None:
    operation = client.start(flights.RUNAWAY)
    client.ask(f"KILL QUERY '{operation.id}'")
    operation.close()


def come_and_go(client: Neighbour) -> None:
    visitor = Neighbour(client.server, client.user, client.number)
    visitor.call("CloseSession", {1: visitor.session})
    visitor.disconnect()


def watch_the_page(client: Neighbour) -> None:
    for path in ("metrics", "status/now", "status/recent"):
        with urlopen(f"http://127.0.0.1:{client.server.http_port}/{path}") as reply:
            reply.read()


def load_data(system: Penstock, client: Neighbour) -> None:
    client.ask(f"LOAD DATA LOCAL INPATH '{system.data}/sample.parquet' "
               "OVERWRITE INTO TABLE loaded{me}")


def chores(system: Penstock) -> dict[str, Chore]:
    return {
        "heavy queries": asking(flights.HOG),
        "SELECT 1": asking("SELECT 1"),
        "small new queries": asking("SELECT max(delay) + {turn} FROM sample"),
        "heavy queries of no table": asking(
            "SELECT max(md5(concat(p, v))) FROM (SELECT 1) t "
            "LATERAL VIEW posexplode(split(space(200000), ' ')) e AS p, v"),
        "long IN lists": asking(LONG_QUERY),
        "EXPLAIN": asking(f"EXPLAIN {LONG_QUERY}"),
        "large results": asking("SELECT * FROM flights LIMIT 1000000"),
        "queries of many files": asking("SELECT count(*) FROM parted WHERE p % 10 = 0"),
        "cancels": cancel_at_once,
        "kills": kill_at_once,
        "small INSERTs": asking("INSERT INTO log{me} VALUES ({turn}, 'x')"),
        "long VALUES": asking(f"INSERT OVERWRITE TABLE items{{me}} VALUES {VALUES},({{turn}}, '')"),
        "CTAS and DROP": asking("CREATE TABLE copy{me} AS SELECT * FROM flights LIMIT 1000000",
                                "DROP TABLE copy{me}"),
        "UPDATE, MERGE, DELETE and OPTIMIZE": asking(
            "UPDATE changed{me} SET delay = delay + 1 WHERE distance % 10 = 0",
            "MERGE INTO changed{me} t USING (SELECT DISTINCT origin FROM sample LIMIT 3) s "
            "ON t.origin = s.origin WHEN MATCHED THEN UPDATE SET distance = distance + 1",
            "DELETE FROM changed{me} WHERE delay = {turn}", "OPTIMIZE TABLE changed{me}"),
        "commits of many files, and their expiry": asking(
            "INSERT INTO spread{me} SELECT delay, distance % 200 FROM sample",
            "TRUNCATE TABLE spread{me}", "DESCRIBE HISTORY spread{me}",
            "ALTER TABLE spread{me} EXECUTE expire_snapshots('2999-01-01 00:00:00')",
            "ALTER TABLE spread{me} EXECUTE remove_orphan_files('2000-01-01 00:00:00')"),
        "LOAD DATA": partial(load_data, system),
        "materialized views": asking("ALTER MATERIALIZED VIEW totals{me} REBUILD"),
        "statistics": asking("COMPUTE STATS sample", "SHOW COLUMN STATS sample",
                             "SHOW TABLE STATS parted"),
        "SHOW PARTITIONS and FILES": asking("SHOW PARTITIONS parted", "SHOW FILES IN parted"),
        "MSCK and REFRESH": asking("MSCK REPAIR TABLE parted SYNC PARTITIONS", "REFRESH parted"),
        "ADD and DROP PARTITION": asking(
            f"ALTER TABLE added{{me}} ADD {ADDED_PARTITIONS}",
            f"ALTER TABLE added{{me}} DROP {ADDED_PARTITIONS.replace(') ', '), ')}"),
        "DDL": asking(
            "CREATE DATABASE d{me}", "CREATE TABLE d{me}.t (a INT)",
            "ALTER TABLE d{me}.t ADD COLUMNS (b INT)", "DESCRIBE FORMATTED d{me}.t",
            "CREATE VIEW d{me}.v AS SELECT a FROM d{me}.t", "SHOW CREATE TABLE d{me}.v",
            "DROP DATABASE d{me} CASCADE"),
        "SHOW TABLES": asking("SHOW TABLES IN wide", "SHOW FUNCTIONS", "SHOW DATABASES"),
        "GetColumns": methodcaller("ask_metadata", "GetColumns"),
        "grants": asking("CREATE ROLE r{me}", "GRANT SELECT ON DATABASE wide TO ROLE r{me}",
                         "SHOW GRANT ROLE r{me}", "DROP ROLE r{me}"),
        "small SYS queries": asking("SELECT count(*) FROM sys.wm_queries"),
        "heavy SYS queries": asking(
            "SELECT max(a.cpu_ms - b.cpu_ms) FROM sys.wm_query_history a "
            "CROSS JOIN (SELECT cpu_ms FROM sys.wm_query_history LIMIT 1000) b"),
        "joins with SYS views": asking(
            "SELECT count(*) FROM sys.wm_query_history h JOIN sample s ON h.statement = s.origin"),
        "plans": asking(f"APPLY RESOURCE PLAN FROM '{LARGE_PLAN}'", "SHOW RESOURCE PLAN large{me}",
                        "EXPLAIN ROUTE FOR USER 'u7' IN large{me}", "DROP RESOURCE PLAN large{me}"),
        "SIMULATE": asking("SIMULATE RESOURCE PLAN high_concurr_rp FROM '2d ago' TO '1d ago'"),
        "BACKUP": asking("BACKUP"),
        "SET": asking(f"SET hivevar:long={'x' * 500_000}", "SET"),
        "logins": come_and_go,
        "the HTTP port": watch_the_page,
    }


def furnish(system: Penstock) -> None:
    admin = system.admin
    system.add_table("sample", 100_000)
    execute(f"COPY (SELECT 1 AS a) TO '{system.data}/one.parquet'")
    for number in range(PARTITIONS):
        (folder := system.data / "parted" / f"p={number}").mkdir(parents=True)
        shutil.copy(system.data / "one.parquet", folder)
    admin.run("CREATE EXTERNAL TABLE parted (a INT) PARTITIONED BY (p INT) STORED AS PARQUET "
              f"LOCATION '{system.data}/parted'")
    admin.run("CREATE DATABASE wide")
    (system.data / "empty").mkdir()
    empty = f"STORED AS PARQUET LOCATION '{system.data}/empty'"
    columns = ", ".join(f"c{number} INT" for number in range(COLUMNS))
    for number in range(TABLES):
        admin.run(f"CREATE EXTERNAL TABLE wide.t{number} ({columns}) {empty}")
    for me in range(CLIENTS):
        admin.script(f"""
            CREATE TABLE log{me} (id INT, item STRING);
            CREATE TABLE items{me} (id INT, item STRING);
            CREATE TABLE changed{me} AS SELECT * FROM sample;
            CREATE TABLE loaded{me} ({flights.COLUMNS});
            CREATE TABLE spread{me} (delay BIGINT) PARTITIONED BY (p BIGINT);
            CREATE EXTERNAL TABLE added{me} (a INT) PARTITIONED BY (p INT) {empty};
            CREATE MATERIALIZED VIEW totals{me} AS
                SELECT origin, destination, sum(delay) AS delay FROM flights GROUP BY 1, 2""")
    chance = random.Random(1)
    yesterday = time.time() - 2 * 86400
    history.insert(system.server, (
        history.finished("etl", yesterday + 86400 * number / HISTORY_ROWS, chance.expovariate(2))
        for number in range(HISTORY_ROWS)))
    os.sync()


def spell_beside(others: Crowd, chore: str, analyst: Session) -> list[float]:
    others.begin(chore)
    end = time.monotonic() + SPELL_SECONDS
    samples: list[float] = []
    while True:
        think()
        seconds = timed(partial(analyst, flights.DASHBOARD))
        if not others.is_all_at_work():
            others.wind_down()
            others.join()
            return samples
        samples.append(seconds)
        if time.monotonic() > end:
            others.wind_down()


def neighbours() -> None:
    """A dashboard in the 75% pool, beside four clients of the 25% pool: its p95 over idle."""
    with penstock() as system:
        furnish(system)
        wanted = re.compile(os.environ.get("PENSTOCK_NEIGHBOURS", ""))
        kinds = {name: chore for name, chore in chores(system).items() if wanted.search(name)}
        with crowd(system.server, "etl", CLIENTS, kinds) as others:
            analyst = system.analyst()
            idle = partial(dashboard_spell, analyst, flights.DASHBOARD)
            idle()
            found = contrast(idle, {name: partial(spell_beside, others, name, analyst)
                                    for name in kinds})
    for name, result in found.items():
        at_most(name, result.ratio, LIMIT, str(result))
