"""What a restricted user gets, on the paths that are no query. test_twins.py has the comparison."""

import json

import pytest

from coordinator import Coordinator, page, rows
from operators import profile_of
from twins import Twin
from web import get_json, scrape
from workloads import activate, fails, history, pool, trigger

PART = "ann may see only a part of default."


@pytest.fixture(scope="module")
def coordinator():
    with Coordinator() as mock:
        yield mock


@pytest.fixture(scope="module")
def twin(tmp_path_factory, coordinator):
    twin = Twin(tmp_path_factory.mktemp("restricted"), 0, 5, trino_url=coordinator.url)
    with twin.server:
        twin.fill()
        yield twin


@pytest.fixture
def ann(twin):
    return twin.server.connect("ann")


def test_partitions_are_those_of_the_rows_that_show(twin, ann):
    assert ann.run("SHOW PARTITIONS managed") == ann.run("SHOW PARTITIONS files") == [
        ("day=0",), ("day=1",)]
    assert ann.run("SHOW PARTITIONS files PARTITION (day=1)") == [("day=1",)]
    assert ann.run("SHOW PARTITIONS managed WHERE day > 0") == [("day=1",)]
    assert ann.run("SHOW PARTITIONS coded") == [(f"secret=open{n}",) for n in range(3)]
    assert [row[:4] for row in twin.client("ann", "impala").run("SHOW PARTITIONS managed")] == [
        ("0", 4, -1, None), ("1", 4, -1, None), ("Total", 8, -1, None)]
    with fails(PART + "hashed, whose partitions"):
        ann.run("SHOW PARTITIONS hashed")


def test_only_an_administrator_learns_the_amounts(twin, ann):
    activate(twin.admin, "p", trigger("p.big", "BYTES_READ > 1 DO KILL", "POOL ann"),
             ann=pool(1, 2))
    try:
        operation = ann.start("SELECT * FROM lines")
        with fails("Trigger .* Current value: withheld"):
            operation.rows()
    finally:
        twin.admin.run("DISABLE WORKLOAD MANAGEMENT")
    read = history(twin.admin, operation)["bytes_read"]
    assert read > 1 and history(ann, operation)["bytes_read"] is None
    for view, column in [("query_history", "bytes_read"), ("query_pools", "bytes_read"),
                         ("trigger_events", "counter_value")]:
        sql = f"SELECT {column} FROM sys.wm_{view} WHERE query_id = '{operation.id}'"
        assert ann.run(sql) == [(None,)] and ann.run(f"{sql} AND {column} > 1") == []
        assert len(twin.admin.run(f"{sql} AND {column} > 1")) == 1
    for user, shown in [("ann", None), ("admin", read)]:
        recent = get_json(twin.server, "/status/recent", user)
        assert [row["bytes_read"] for row in recent["queries"]
                if row["query_id"] == operation.id] == [shown]
        assert bool(recent["firings"][0]["counter_value"]) == bool(shown)
        assert "_restricted" not in json.dumps(recent)
    counted = [sum(value for key, value in scrape(twin.server, user).items()
                   if key[0] == "pool_read_bytes_total") for user in ["ann", "admin"]]
    assert counted[1] - counted[0] >= read
    own, whole = (profile_of(twin.server, operation.id, user) for user in ["ann", "admin"])
    assert (own["query"]["bytes_read"], whole["query"]["bytes_read"]) == (None, read)
    assert own["firings"][0]["counter_value"] is None and whole["firings"][0]["counter_value"] > 1
    assert "scans" not in own and whole["scans"]


def test_no_path_leads_to_the_files(twin, ann):
    lake = twin.lake
    ann.run(f"CREATE EXTERNAL TABLE beside (id INT) LOCATION '{lake}/beside'")
    for sql in [f"CREATE EXTERNAL TABLE alias (id INT) LOCATION '{lake}/lines/day=2'",
                f"CREATE EXTERNAL TABLE alias (id INT) LOCATION '{lake}'",
                f"ALTER TABLE beside SET LOCATION '{lake}/lines'",
                f"LOAD DATA LOCAL INPATH '{lake}/lines/day=2' INTO TABLE beside",
                f"INSERT OVERWRITE DIRECTORY '{lake}/lines/day=2' SELECT 1"]:
        with fails("Permission denied"):
            ann.run(sql)


def test_an_owner_cannot_drop_what_is_hidden_from_them(twin, ann):
    twin.admin.script("""
        CREATE DATABASE team; CREATE TABLE team.a (id INT); CREATE TABLE team.t (id INT);
        CREATE ROW FILTER none ON team.t FOR USER ann USING (false);
        ALTER DATABASE team SET OWNER USER ann""")
    with fails("Permission denied"):
        ann.run("DROP DATABASE team CASCADE")
    assert twin.admin.run("SHOW TABLES IN team") == [("a",), ("t",)]


def test_trino_is_refused_the_table_under_any_name(coordinator, ann):
    ann.run("SET hive.execution.engine=trino")
    for name in ["managed", "`managed$files`", "kept"]:
        with fails("may see only a part of default"):
            ann.run(f"SELECT * FROM {name}")
    scan = {"table": {"catalog": "penstock", "schemaTable": {"schema": "default", "table": "kept"}}}
    coordinator.play(page(1), rows(json.dumps({"inputTableColumnInfos": [scan]})))
    with fails(PART + "kept"):
        ann.run("SELECT * FROM other.db.view_of_ours")
    assert [call.body.split()[0] for call in coordinator.seen("POST")] == ["EXPLAIN"]


def test_a_grant_on_columns_shows_no_statistics(twin):
    twin.admin.run("GRANT SELECT (id) ON files TO USER cal")
    for sql in ["DESCRIBE FORMATTED files", "DESCRIBE FORMATTED files secret",
                "SHOW COLUMN STATS files", "SHOW TBLPROPERTIES files", "SHOW PARTITIONS files",
                "SELECT * FROM sys.table_params", "EXPLAIN ANALYZE SELECT id FROM files"]:
        seen = twin.observe("cal", sql)
        assert not any(word in str(seen.get("result"))
                       for word in ["numRows", "totalSize", "day=2", "max_col_len", "scan "]), sql


def test_a_damaged_file_is_not_named(twin, ann):
    (twin.lake / "files/day=2/hidden").write_bytes(b"PAR1 hush")
    for manifests in twin.server.state_dir.glob("**/default.coded*/metadata/*.avro"):
        manifests.write_bytes(b"hush")
    for metadata in twin.server.state_dir.glob("**/default.hashed*/metadata/*.json"):
        metadata.write_bytes(b"hush")
    for sql in ["SELECT * FROM files", "SHOW PARTITIONS files", "SELECT * FROM coded",
                "INSERT INTO coded VALUES (1, 'ann', 1, 'x')", "DELETE FROM coded",
                "SHOW CREATE TABLE hashed", "SELECT * FROM hashed FOR SYSTEM_VERSION AS OF 1"]:
        with fails(r"^The (table|statement) [^/]*default\.\w+[^/]*$"):
            ann.run(sql)
        with fails(str(twin.folder)):
            twin.admin.run(sql.replace("SHOW PARTITIONS", "SELECT * FROM"))
