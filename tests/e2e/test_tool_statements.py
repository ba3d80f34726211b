"""What dbt, Superset, Airflow and Spark's JDBC source send, and what each reads in the answer.

tests/tools runs the tools themselves. golden/dbt_spark.sql has more.
"""

import re
from itertools import takewhile

import pytest

from harness.client import CANCELED, INITIALIZED, RUNNING
from harness.server import Server, until
from workloads import ENDLESS, activate, fails, pool, records


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lake):
    (lake / "log/day=1").mkdir(parents=True)
    (lake / "log/day=1/0.txt").write_text("hello\n")
    with Server(tmp_path_factory.mktemp("server"), data_dirs=lake, admins="admin",
                authorization="on") as server:
        server.connect().script(f"""CREATE DATABASE shop; USE shop;
            CREATE TABLE visits (seen TIMESTAMP, who STRING COMMENT 'Type: VIEW')
                PARTITIONED BY (site STRING);
            INSERT INTO visits VALUES ('2024-05-15 13:14:15', 'a_n', 'north'),
                                      ('2024-05-19 00:00:00', 'ann', 'south');
            CREATE VIEW northern AS SELECT who\nFROM visits WHERE site = 'north';
            CREATE EXTERNAL TABLE log (line STRING, n INT) PARTITIONED BY (day INT)
                LOCATION '{lake}/log'""")
        yield server


@pytest.fixture
def client(shared):
    return shared.connect(database="shop")


def test_dbt_spark_lists_a_database(client):
    listed = {name: text for _, name, _, text in client.run("show table extended in shop like '*'")}
    assert [name for name, text in listed.items() if "Type: VIEW" in text] == ["northern"]
    assert [name for name, text in listed.items() if "Provider: iceberg" in text] == ["visits"]
    assert "\nOwner: admin\n" in listed["log"]
    assert re.findall(r"^ \|-- (.*): (.*) \(nullable = true\)$", listed["log"], re.MULTILINE) == [
        ("line", "string"), ("n", "int"), ("day", "int")]


def test_a_listing_shows_columns_only_with_select(shared, client):
    client.run("GRANT INSERT ON visits TO eve")
    eve = shared.connect("eve")
    [(_, name, _, text)] = eve.run("SHOW TABLE EXTENDED IN shop LIKE '*'")
    assert name == "visits" and "who" not in text and "Location" not in text
    assert eve.run("SHOW TABLE EXTENDED IN shop LIKE 'visits'") == []


@pytest.mark.parametrize("partition, folder", [("", "log"), ("PARTITION (day=1)", "log/day=1")])
def test_a_script_asks_about_one_table_in_hives_layout(client, lake, partition, folder):
    lines = client.run(f"SHOW TABLE EXTENDED LIKE log {partition}")
    facts = dict(line.split(":", 1) for line, in lines if line)
    assert facts.items() >= {
        "tableName": "log", "location": str(lake / folder), "partitioned": "true",
        "columns": "struct columns { string line, i32 n}", "totalNumberFiles": "1",
        "partitionColumns": "struct partition_columns { i32 day}", "totalFileSize": "6"}.items()
    with fails("must name one partition"):
        client.run("SHOW TABLE EXTENDED LIKE log PARTITION (day=2)")


@pytest.mark.parametrize("table, columns", [("log", "line n day"), ("visits", "seen who site"),
                                            ("northern", "who")])
def test_dbt_finds_the_columns(client, table, columns):
    extended = [row[0] for row in client.run(f"describe extended shop.{table}")]
    assert list(takewhile(lambda name: name[:1] not in "#", extended)) == columns.split()
    formatted = [row[0] for row in client.run(f"describe formatted shop.{table}")]
    named = formatted[:formatted.index("# Detailed Table Information")]
    assert list(dict.fromkeys(name for name in named if name[:1] not in "#")) == columns.split()


def test_dbt_hive_merges_through_a_staging_table(client):
    assert int(client.value("select version()").split(".")[0]) >= 3
    client.script("""
        create table default.kept stored as orc TBLPROPERTIES ("transactional" = "true") as
            select 1 as id, 'old' as note;
        drop table if exists default.kept__dbt_tmp; drop view if exists default.kept__dbt_tmp;
        drop materialized view if exists default.kept__dbt_tmp;
        create table default.kept__dbt_tmp stored as orc as
            select 1 as id, 'new' as note union all select 2, 'added';
        merge into default.kept as d using default.kept__dbt_tmp as s on (s.id = d.id)
            when matched then update set `id` = s.`id`, `note` = s.`note`
            when not matched then insert (id, note) values (s.id, s.note);
        insert into default.kept (`id`, `note`) (select id + 2, note from default.kept__dbt_tmp);
        alter table default.kept change column note note string comment 'What happened'""")
    assert client.run("select note from default.kept order by id") == [("new",), ("added",)] * 2


def test_superset_browses(client):
    assert client.run("SHOW CATALOGS") == [("hive",)]
    assert client.value("SHOW CREATE VIEW shop.northern").endswith(
        "\nFROM visits WHERE site = 'north'")
    with fails("is a table, not a view"):
        client.run("SHOW CREATE VIEW shop.visits")


def test_supersets_weeks_need_the_weekday(client):
    weekday = "from_unixtime(unix_timestamp(seen), 'u')"
    assert client.run(f"""
        SELECT {weekday}, date_format(date_add(seen, INT(6 - {weekday})), 'yyyy-MM-dd 00:00:00'),
               from_unixtime(unix_timestamp(seen), 'uuuu')
        FROM visits ORDER BY seen""") == [("3", "2024-05-18 00:00:00", "2024"),
                                          ("7", "2024-05-18 00:00:00", "2024")]


def test_superset_sees_a_queued_query_as_unfinished(serve):
    server, admin = serve()
    activate(admin, "narrow", ann=pool(1, 1))
    ann = server.connect("ann")
    running = ann.start(ENDLESS)
    until(lambda: running.state() == RUNNING)
    queued = ann.start(ENDLESS)
    assert queued.state() == INITIALIZED
    for operation in (queued, running):
        operation.cancel()
        assert operation.state() == CANCELED


def test_airflow_sets_its_context_and_loads_a_file(client, lake):
    (lake / "frame.csv").write_text("ann,1.5\n")
    client.script(f"""set airflow.ctx.dag_id=nightly; set airflow.ctx.dag_email=;
        DROP TABLE IF EXISTS default.frame;
        CREATE TABLE IF NOT EXISTS default.frame (`who` STRING, `amount` DOUBLE)
            PARTITIONED BY (ds STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
            STORED AS textfile;
        LOAD DATA LOCAL INPATH '{lake}/frame.csv' OVERWRITE INTO TABLE default.frame
            PARTITION (ds='2024-01-02')""")
    assert client.run("SELECT *, '${hiveconf:airflow.ctx.dag_id}' FROM default.frame") == [
        ("ann", 1.5, "2024-01-02", "nightly")]
    assert client.run("explain create table default.tried (n int)")


def test_spark_reads_with_quoted_names(client):
    client.run("SET hive.support.quoted.identifiers=standard")
    assert records(client, "SELECT * FROM (SELECT who FROM visits) subquery_0 WHERE 1=0") == []
    assert records(client, r"""SELECT "who","site" FROM visits WHERE ("who" IS NOT NULL)
        AND ("who" LIKE 'a\_%' ESCAPE '\\') AND ("seen" < '2025-01-01 00:00:00.0')""") == [
        {"who": "a_n", "site": "north"}]
    assert client.run("SELECT 'O''Neil', '''', '', 'a' 'b'") == [("O'Neil", "'", "", "ab")]
