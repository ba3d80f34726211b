"""A state folder that a release's own server made opens whole."""

import re
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from harness.duckdb import write_parquet
from harness.server import SOURCE, Server, until
from workloads import activate, fails, pool, trigger

RELEASES = ["b8cf4aa"]

CONTENTS = """
    CREATE RESOURCE PLAN night WITH QUERY_PARALLELISM=3;
    CREATE SCHEDULE leap CRON '0 7 29 FEB *' TIME ZONE 'Europe/Paris' ACTIVATE day;
    CREATE DATABASE shop COMMENT 'the shop' WITH DBPROPERTIES ('tier'='gold');
    USE shop;
    CREATE TABLE sales (id BIGINT COMMENT 'serial', code CHAR(2), n TINYINT, amount DECIMAL(20,2),
                        sold TIMESTAMP, tags ARRAY<STRING>) PARTITIONED BY (region STRING);
    INSERT INTO sales SELECT 1, 'long', 300, 9.5, '2024-01-02 03:04:05', array('a'), 'north';
    INSERT INTO sales SELECT 2, 'b ', 2, -20, '1500-03-01 00:00:00', array('b', 'c'), 'south';
    INSERT INTO sales (id, region) VALUES (3, 'south'), (4, 'south'), (5, NULL);
    DELETE FROM sales WHERE id = 3;
    UPDATE sales SET n = 7 WHERE id = 4;
    ALTER TABLE sales ADD COLUMNS (shop STRING);
    ALTER TABLE sales CHANGE tags labels ARRAY<STRING>;
    CREATE TABLE spread PARTITIONED BY SPEC (day(sold), bucket(4, id))
        AS SELECT id, sold FROM sales;
    CREATE TABLE outside LOCATION '{data}/outside' AS SELECT 1 AS n;
    CREATE EXTERNAL TABLE left_behind STORED BY ICEBERG LOCATION '{data}/left' AS SELECT 2 AS n;
    DROP TABLE left_behind;
    CREATE EXTERNAL TABLE registered STORED BY ICEBERG LOCATION '{data}/left';
    CREATE TABLE gone AS SELECT 3 AS n;
    DROP TABLE gone;
    CREATE EXTERNAL TABLE log (line STRING, n INT) PARTITIONED BY (day DATE)
        ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{data}/log'
        TBLPROPERTIES ('skip.header.line.count'='1');
    ALTER TABLE log DROP PARTITION (day='2024-01-01');
    ALTER TABLE log ADD PARTITION (day='2024-01-03') LOCATION '{data}/late';
    CREATE EXTERNAL TABLE words (word STRING) STORED AS PARQUET LOCATION '{data}/words';
    COMPUTE STATS log;
    CREATE VIEW southern AS SELECT * FROM sales WHERE region = 'south';
    CREATE VIEW worked_out AS
        SELECT trunc(amount * 100, 1) cut, pmod(amount, 2) rest, zeroifnull(CAST(n AS FLOAT)) n,
               months_add(to_date(sold), 1) due, date_trunc('year', to_date(sold)) start
        FROM sales WHERE id = 1;
    CREATE MATERIALIZED VIEW totals AS SELECT region, sum(amount) total FROM sales GROUP BY region;
    CREATE ROLE analysts;
    GRANT analysts TO USER ann;
    GRANT SELECT ON VIEW southern TO ROLE analysts"""

TABLES = ["sales", "spread", "outside", "registered", "log", "words", "southern", "totals",
          "worked_out"]
VIEWS = ["wm_resourceplans", "wm_pools", "wm_triggers", "wm_pools_to_triggers", "wm_mappings",
         "wm_plan_versions", "wm_schedules"]
HISTORY_COLUMNS = """query_id, user_name, application, pool_path, state, reason, queue_ms,
    execution_ms, cpu_ms, peak_memory_bytes, bytes_read, statement, spilled_bytes, rows_returned,
    submit_time, end_time, session_id, user_groups, requested_pool, moves, analysis_us, busy_us,
    stall_us, peak_threads, machine_cores, input_files, input_directories, engine"""
QUESTIONS = [
    *(f"{verb} shop.{name}" for name in TABLES for verb in ["SELECT * FROM", "DESCRIBE"]),
    *(f"SELECT * FROM sys.{name}" for name in VIEWS),
    "SHOW RESOURCE PLAN day", "DESCRIBE DATABASE EXTENDED shop", "SHOW TABLES IN shop",
    "SHOW CREATE TABLE shop.southern", "SHOW PARTITIONS shop.log", "SHOW TABLE STATS shop.log",
    "SHOW COLUMN STATS shop.log", "SHOW FILES IN shop.sales", "DESCRIBE HISTORY shop.sales",
    "SHOW GRANT", "SHOW ROLE GRANT USER ann",
    f"SELECT {HISTORY_COLUMNS} FROM sys.wm_query_history WHERE user_name = 'bi' ORDER BY 1",
    "SELECT * FROM sys.wm_trigger_events",
    "SELECT event_time, user_name, event, object, detail FROM sys.audit_log "
    "WHERE event LIKE 'CREATE%'"]


@pytest.fixture(params=RELEASES)
def released(request):
    if subprocess.run(["git", "cat-file", "-e", request.param], cwd=SOURCE).returncode:
        pytest.skip(f"the source came without the history that holds {request.param}")
    folder = subprocess.check_output([SOURCE / "scripts/build-release", request.param], text=True)
    return Path(folder.strip()) / "penstockd"


@pytest.fixture
def data(tmp_path):
    for name, folder in [("old", "log/day=2024-01-01"), ("new", "log/day=2024-01-02"),
                         ("late", "late")]:
        (tmp_path / "data" / folder).mkdir(parents=True)
        (tmp_path / "data" / folder / "0.csv").write_text(f"line,n\n{name},1\n")
    write_parquet(tmp_path / "data/words/0.parquet", "SELECT 'tea' word")
    return tmp_path / "data"


def fill(server, data):
    admin = server.connect()
    activate(admin, "day", trigger("day.wide", "ROWS_RETURNED > 1 DO LOG", "POOL bi")
             + "ALTER RESOURCE PLAN day SET DEFAULT POOL = etl",
             bi=pool(0.75, 4), etl=pool(0.25, 2, query_memory_limit="500MB"))
    admin.script(CONTENTS.format(data=data))
    with fails("no SELECT privilege"):
        server.connect("bi").run("SELECT * FROM shop.sales")
    admin.run("GRANT SELECT ON shop.sales TO USER bi")
    server.connect("bi").run("SELECT * FROM shop.sales")
    until(lambda: admin.run("SELECT * FROM sys.wm_trigger_events"))


def answers(server):
    admin = server.connect()
    snapshots = [row[1] for row in admin.run("DESCRIBE HISTORY shop.sales")]
    past = [f"SELECT * FROM shop.sales FOR SYSTEM_VERSION AS OF {each}" for each in snapshots]
    return {sql: sorted(admin.run(sql), key=repr) for sql in QUESTIONS + past}


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_released_state_folder_opens_whole(released, tmp_path, data, ending):
    settings = {"data_dirs": data, "admins": "admin", "authorization": "on"}
    with Server(tmp_path, program=released, **settings) as server:
        fill(server, data)
    with Server(tmp_path, program=released, **settings) as server:
        before = answers(server)
        server.stop(ending)
    assert [sql for sql in QUESTIONS if not before[sql]] == []

    with Server(tmp_path, **settings) as server:
        assert answers(server) == before
        assert server.connect("ann").run("SELECT id FROM shop.southern ORDER BY 1") == [(2,), (4,)]
        admin = server.connect()
        admin.script("""
            USE shop;
            INSERT INTO sales (id, code, n, region) VALUES (6, 'longer', 400, 'west');
            DELETE FROM sales WHERE amount = -20;
            OPTIMIZE TABLE sales;
            ALTER TABLE sales EXECUTE expire_snapshots('2999-01-01');
            INSERT INTO outside VALUES (10);
            ALTER MATERIALIZED VIEW totals REBUILD;
            ALTER RESOURCE PLAN night ENABLE ACTIVATE""")
        assert admin.run("SELECT id, code, n FROM sales ORDER BY id") == [
            (1, "long", 300), (4, None, 7), (5, None, None), (6, "longer", 400)]
        assert admin.run("SELECT sum(n) FROM outside") == [(11,)]
        assert admin.run("SELECT count(*) FROM totals") == [(4,)]


def test_a_released_owner_gains_nothing_until_named_again(released, tmp_path):
    with Server(tmp_path, program=released, admins="former", authorization="on") as server:
        server.connect("former").script("""
            CREATE DATABASE d; ALTER DATABASE d SET OWNER USER ann; CREATE TABLE d.t (a INT);
            CREATE TABLE pay AS SELECT 1 AS a; CREATE VIEW v AS SELECT a FROM pay;
            GRANT SELECT ON v TO USER ann; GRANT CREATE ON DATABASE d TO USER ann""")
        server.connect("ann").run("CREATE MATERIALIZED VIEW d.copied AS SELECT a FROM v")

    with Server(tmp_path, admins="admin", authorization="on") as server:
        admin, ann = server.connect(), server.connect("ann")
        assert admin.run("DESCRIBE DATABASE d")[0][4] == "ann"
        assert ann.value("SELECT a FROM v") == ann.value("SELECT a FROM d.copied") == 1
        owners = ["SELECT a FROM d.t", "CREATE VIEW d.w AS SELECT a FROM d.t",
                  "GRANT SELECT ON d.copied TO USER bob"]
        for sql in owners:
            with fails("Permission denied"):
                ann.run(sql)
        admin.run("ALTER DATABASE d SET OWNER USER ann")
        ann.script(";".join(owners))
        with fails("may not pass on"):
            server.connect("bob").run("SELECT a FROM d.copied")


def schema_after_start(folder, **options):
    """The format and the words of each definition, without comments or spacing."""
    folder.mkdir(exist_ok=True)
    with Server(folder, **options) as server:
        path = server.state_dir / "sys.db"
    with closing(sqlite3.connect(path)) as database:
        return database.execute("PRAGMA user_version").fetchone(), {
            name: re.findall(r"\w+|\S", re.sub("--.*", "", sql or ""))
            for name, sql in database.execute("SELECT name, sql FROM sqlite_schema")}


def test_a_released_sys_database_ends_with_the_schema_of_a_new_one(released, tmp_path):
    schema_after_start(tmp_path / "old", program=released)
    assert schema_after_start(tmp_path / "old") == schema_after_start(tmp_path / "new")
