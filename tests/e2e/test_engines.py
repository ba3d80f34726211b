"""The choice of an engine, and all that is decided before a query leaves for a cluster."""

import re
import socket

import pytest

from harness.server import until
from workloads import SMALL_ROWS, fails


@pytest.fixture
def deaf_url():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def remote(serve, deaf_url):
    return serve(trino_url=deaf_url, trino_timeout="100ms", default_engine="Trino",
                 authorization="on", admins="admin")


def explained(client, query):
    return [line for line, in client.run(f"EXPLAIN {query}")]


def test_an_engine_that_is_not_set_up_is_refused(server, admin):
    with fails("has no trino_url"):
        admin.run("SET hive.execution.engine=Trino")
    with fails("The engines are duckdb and trino"):
        admin.run("SET hive.execution.engine=presto")
    assert admin.value("SELECT 1") == 1
    assert not server.children("recaller")


@pytest.mark.parametrize("settings, cause", [
    ({"default_engine": "trino"}, "trino_url must be set"),
    ({"trino_url": "127.0.0.1"}, "must be http://HOST:PORT"),
    ({"trino_url": "http://me:secret@{}"}, "may hold no login"),
    ({"trino_url": "https://{}", "trino_password_file": "missing"}, "trino_user must be set"),
    ({"trino_url": "http://{}", "trino_user": "me", "trino_password_file": "missing"}, "https://"),
    ({"trino_url": "https://{}", "trino_ca_file": "missing"}, "trino_ca_file: "),
])
def test_unusable_settings_stop_the_start(start_server, deaf_url, settings, cause):
    address = deaf_url.removeprefix("http://")
    with pytest.raises(RuntimeError, match=re.escape(cause)) as refusal:
        start_server(**{name: value.format(address) for name, value in settings.items()})
    assert "secret" not in str(refusal.value)


def test_a_session_chooses_and_history_tells(remote):
    _, admin = remote
    lines = explained(admin, "SELECT `a` FROM tpch.tiny.nation WHERE b = \"it's\";")
    assert "Engine: trino" in lines
    assert lines[-1].endswith("SELECT \"a\" FROM tpch.tiny.nation WHERE b = 'it''s'")
    with fails("Trino"):
        admin.run("SELECT 'far'")
    admin.run("SET hive.execution.engine=duckdb")
    assert admin.run("SELECT n FROM numbers WHERE n < 3 ORDER BY n") == SMALL_ROWS
    admin.run("SET hive.execution.engine=tez")
    assert "Engine: trino" in explained(admin, "SELECT 1 + 1")
    history = ("SELECT engine, state FROM sys.wm_query_history WHERE kind = 'QUERY' "
               "ORDER BY end_time")
    until(lambda: admin.run(history) == [("trino", "FAILED"), ("duckdb", "FINISHED")])


def test_what_clients_ask_for_themselves_needs_no_cluster(remote):
    _, admin = remote
    assert admin.value("SELECT current_database()") == "default"
    assert admin.value("/* ping */ select 1;") == 1
    assert admin.run("SHOW TABLES") == [("numbers",)]
    admin.run("USE information_schema")
    assert admin.run("WITH d AS (SELECT * FROM schemata) SELECT * FROM d, sys.wm_pools") == []


def test_what_a_cluster_cannot_read_is_refused_by_name(remote):
    server, admin = remote
    admin.script("CREATE TABLE kept (n INT) STORED BY ICEBERG; INSERT INTO kept VALUES (1);"
                 "CREATE VIEW seen AS SELECT n FROM kept")
    assert "Scan: default.kept" in explained(admin, "SELECT * FROM Penstock.default.kept")
    for tables, cause in [("seen", "default.seen is a view"), ("numbers", "another format"),
                          ("kept, sys.dbs", "sys.dbs is a view of the system")]:
        with fails(cause):
            admin.run(f"SELECT * FROM {tables}")
    for table in ["kept", "`kept$files`", "seen", "absent"]:
        with fails("bob has no SELECT privilege"):
            server.connect("bob").run(f"SELECT * FROM {table}")
    admin.run("CREATE TEMPORARY TABLE kept (n INT)")
    with fails("default.kept is a temporary table"):
        admin.run("SELECT * FROM kept")
