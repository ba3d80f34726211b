"""Work on the server's threads is its pool's: it is charged, paused and killed like a query."""

import pytest

from harness.server import until
from web import get, scrape
from workloads import activate, pool

COLUMNS = ", ".join(f"c{i} INT" for i in range(1000))


def start_held_back(server, admin, call, fields):
    """Gives the id of a call that is at work in a pool where it would take many seconds."""
    etl = server.connect("etl")
    activate(admin, "p", bi=pool(0.999, 2), etl=pool(0.001, 2, max_fraction=0.001))
    etl.send(call, {1: etl.session, **fields})
    [(query_id,)] = until(lambda: admin.run(
        "SELECT query_id FROM sys.wm_queries WHERE pool_path = 'etl' AND cpu_ms > 0"))
    return query_id


def kill(admin, query_id):
    admin.run(f"KILL QUERY '{query_id}'")
    assert until(lambda: admin.run(f"""SELECT state, pool_path FROM sys.wm_query_history
                                       WHERE query_id = '{query_id}'""")) == [("KILLED", "etl")]


def etl_cpu(server):
    return scrape(server, "bi")["pool_cpu_seconds_total", "etl"]


def test_a_paused_catalog_read_holds_up_no_write_and_can_be_killed(server, admin):
    admin.run(f"CREATE TABLE wide ({COLUMNS})")
    admin.script("".join(f"CREATE VIEW v{i} AS SELECT * FROM wide;" for i in range(50)))
    query_id = start_held_back(server, admin, "GetColumns", {})
    bi = server.connect("bi")
    bi.script("CREATE DATABASE d; CREATE TABLE d.t (a INT); INSERT INTO d.t VALUES (1)")
    assert bi.run("SHOW TABLES IN d") == [("t",)]
    kill(admin, query_id)


@pytest.mark.alone  # a loop that waits for a core pauses the listing too late
@pytest.mark.parametrize("sql", ["SHOW FILES IN t", "ALTER TABLE t DROP PARTITION (k > 0)"])
def test_a_listing_that_is_killed_changes_nothing(start_server, tmp_path, sql):
    for k in range(6000):
        (tmp_path / "data" / "t" / f"k={k}").mkdir(parents=True)
    server = start_server(data_dirs=tmp_path / "data")
    admin = server.connect()
    admin.run(f"""CREATE EXTERNAL TABLE t (a INT) PARTITIONED BY (k INT)
                  LOCATION '{tmp_path}/data/t' TBLPROPERTIES ('external.table.purge' = 'true')""")
    kill(admin, start_held_back(server, admin, "ExecuteStatement", {2: sql}))
    assert len(admin.run("SHOW PARTITIONS t")) == 6000


def test_requests_to_the_rest_catalog_are_charged_to_their_user(server, admin):
    admin.run(f"CREATE TABLE wide ({COLUMNS})")
    activate(admin, "p", bi=pool(0.5, 2), etl=pool(0.5, 2))
    assert etl_cpu(server) == 0
    assert get(server, "/iceberg/v1/namespaces/default/tables/wide", "etl").status == 200
    assert etl_cpu(server) > 0
