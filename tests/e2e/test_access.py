"""Administrators, roles, grants and the audit log."""

import getpass
import grp
import os
import re
import sqlite3
from contextlib import closing

import pytest

from harness.server import SOURCE, until
from workloads import SMALL, activate, fails, log_of, pool, trigger

COUNT = "SELECT count(*) FROM numbers WHERE n < 3"
NO_SELECT = r"Permission denied: \w+ has no SELECT privilege on default\.{}$"


@pytest.fixture
def guarded(serve):
    server, admin = serve(admins="admin", authorization="on")
    return server, admin, server.connect("Ann")


def create(name, data_dir):
    return (f"CREATE EXTERNAL TABLE {name} (n BIGINT) STORED AS PARQUET "
            f"LOCATION '{data_dir}/numbers'")


def may_read(client):
    if not client.run("SHOW TABLES"):
        with fails(NO_SELECT.format("numbers")):
            client.run(COUNT)
        return False
    return client.value(COUNT) == 3


def audit(client, last):
    sql = ("SELECT user_name, event, object, detail FROM sys.audit_log "
           "WHERE event NOT LIKE 'LOGIN%' ORDER BY event_time")
    until(lambda: last in [row[1] for row in client.run(sql)])
    return client.run(sql)


def test_every_path_to_a_table_needs_select(guarded, data_dir):
    _, admin, ann = guarded
    admin.script(create("mine", data_dir) + "; GRANT SELECT ON mine TO USER ann")
    for table in ["numbers", "missing"]:
        for sql in ["SELECT no_such_column FROM {}", "SELECT (SELECT max(n) FROM default.{})",
                    "WITH w AS (SELECT * FROM {}) SELECT 1", "DESCRIBE {}",
                    "WITH {0} AS (SELECT * FROM {0}) SELECT * FROM {0}",
                    "SELECT n FROM mine WHERE n IN (SELECT n FROM {})",
                    "SELECT n FROM mine UNION ALL SELECT n FROM {}",
                    "SELECT 1 FROM sys.wm_pools, mine JOIN {} USING (n)"]:
            with fails(NO_SELECT.format(table)) as caught:
                ann.run(sql.format(table))
            assert caught.value.sqlstate == "42501"
    assert ann.run("SHOW TABLES") == [("mine",)]
    assert ann.value("SELECT min(n) FROM mine") == 0
    admin.run("GRANT ALL ON DATABASE default TO USER ann")
    with fails("only an administrator may create an external table"):
        ann.run(create("copy", data_dir))


def test_a_change_applies_at_once_by_every_route(guarded):
    server, admin, ann = guarded
    member = server.connect(getpass.getuser())
    group = grp.getgrgid(os.getgid()).gr_name
    admin.script("CREATE ROLE a; CREATE ROLE b; GRANT ROLE a TO ROLE b; "
                 "GRANT SELECT ON TABLE numbers TO ROLE a")
    for client, what, whom in [(ann, "SELECT ON numbers", "USER ANN"),
                               (ann, "ALL PRIVILEGES ON DATABASE default", "USER 'ann'"),
                               (ann, "SELECT ON default.numbers", "ROLE public"),
                               (ann, "b", "USER bob, USER ann"),
                               (member, "SELECT ON numbers", f"GROUP `{group}`"),
                               (member, "ROLE b", f"GROUP `{group}`")]:
        assert not may_read(client)
        admin.run(f"GRANT {what} TO {whom}")
        assert may_read(client)
        admin.run(f"REVOKE {what} FROM {whom}")
    admin.script("GRANT b TO USER ann")
    assert may_read(ann)
    admin.script("DROP ROLE a; CREATE ROLE a; GRANT a TO USER ann")
    assert not may_read(ann)


def test_a_reload_applies_to_open_sessions_and_remembered_queries(serve, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("")
    server, _ = serve(arguments=["--config", str(config)])
    ann = server.connect("ann")
    for admins, authorization, allowed in [("admin", "off", True), ("admin", "on", False),
                                           ("ann", "on", True), ("admin", "on", False)]:
        config.write_text(f"admins = {admins}\nauthorization = {authorization}\n")
        server.reload()
        assert may_read(ann) == allowed


def test_grants_outlive_the_server_but_not_their_table(guarded, open_admin):
    server, admin, ann = guarded
    admin.run("GRANT SELECT ON numbers TO USER ann")
    with fails("no DROP privilege"):
        ann.run("DROP TABLE IF EXISTS numbers")
    admin.run("GRANT DROP ON numbers TO USER ann")
    assert server.stop() == 0
    server.start()
    ann = server.connect("ann")
    assert may_read(ann)
    ann.run("DROP TABLE numbers")
    assert open_admin(server).run("SHOW GRANT") == []
    assert not may_read(ann)


def test_another_database_takes_a_grant_to_see(guarded):
    server, admin, ann = guarded
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as store, store:
        store.execute("INSERT INTO databases (name) VALUES ('hr')")
    assert ann.run("SHOW DATABASES") == [("default",), ("information_schema",), ("sys",)]
    for sql in ["USE hr", "SHOW TABLES IN hr", "USE missing"]:
        with fails("no privilege in the database"):
            ann.run(sql)
    admin.run("GRANT SELECT ON DATABASE hr TO USER ann")
    assert not may_read(ann)
    ann.run("USE hr")
    assert ("hr",) in ann.run("SHOW DATABASES")


def test_the_show_statements_tell_a_user_only_of_their_own(guarded):
    _, admin, ann = guarded
    admin.script(re.findall(r"```sql\n(.*?)```", (SOURCE / "docs/access.md").read_text(), re.S)[0]
                 + "CREATE ROLE other; GRANT SELECT, DROP ON numbers TO USER bob")
    assert admin.run("SHOW ROLES") == [("analysts",), ("other",), ("public",)]
    assert ann.run("SHOW CURRENT ROLES") == [("analysts",), ("public",)]
    assert [(row[0], row[3]) for row in ann.run("SHOW ROLE GRANT USER ann")] == [
        ("public", ""), ("analysts", "admin")]
    assert [row[:8] for row in ann.run("SHOW GRANT ON ALL")] == [
        ("default", "", "", "", "analysts", "ROLE", "SELECT", False)]
    assert [row[6] for row in admin.run("SHOW GRANT USER bob ON TABLE numbers")] == [
        "DROP", "SELECT"]
    assert len(admin.run("SHOW GRANT ON DATABASE default")) == 1
    for sql in ["SHOW ROLES", "SHOW GRANT USER bob", "SHOW ROLE GRANT ROLE other", "CREATE ROLE r",
                "DROP ROLE other", "GRANT other TO USER ann", "REVOKE analysts FROM USER ann",
                "GRANT ALL ON numbers TO USER ann", "REVOKE ALL ON numbers FROM USER bob"]:
        with fails("only an administrator"):
            ann.run(sql)


def test_a_bad_grant_changes_nothing_and_an_idle_one_says_so(admin):
    admin.script("CREATE ROLE a; CREATE ROLE b; GRANT a TO ROLE b")
    for sql, message in [("CREATE ROLE a", "already exists"), ("CREATE ROLE admin", "reserved"),
                         ("DROP ROLE public", "Everyone always has"),
                         ("GRANT b TO USER ann, ROLE a", "cycle"), ("GRANT a TO ROLE a", "cycle"),
                         ("GRANT a, c TO USER ann", "Role c does not exist"),
                         ("GRANT ALL ON numbers TO USER ann, ROLE c", "Role c does not exist"),
                         ("GRANT ALL ON t TO USER ann", "Table not found"),
                         ("GRANT ALL ON DATABASE d TO USER ann", "Database does not exist"),
                         ("GRANT ALL ON sys.audit_log TO USER ann", "takes no grants")]:
        with fails(message):
            admin.run(sql)
    assert admin.run("SHOW GRANT") == [] and len(admin.run("SHOW ROLE GRANT USER ann")) == 1
    assert "Nothing was revoked" in log_of(admin, "REVOKE SELECT ON numbers FROM USER ann")[0]
    [off] = log_of(admin, "GRANT INSERT ON numbers TO USER ann")
    assert "authorization=on" in off


def test_a_user_sees_only_their_own_rows_on_every_path(serve_gated):
    server, admin = serve_gated(admins="admin")
    activate(admin, "p", trigger("p.t", "ELAPSED_TIME > 1 DO LOG", "RESOURCE PLAN"),
             default=pool(1, 8))
    for user in ["Ann", "bob"]:
        server.connect(user).run(SMALL)
        server.connect(user).start(SMALL)
    ann = server.connect("ann")
    for view in ["wm_queries", "wm_query_history", "wm_trigger_events", "audit_log"]:
        alone = f"SELECT DISTINCT lower(user_name) FROM sys.{view}"
        beside_a_table = alone + ", numbers WHERE n = 0"
        until(lambda: {("ann",), ("bob",)} <= set(admin.run(alone)), view)
        assert ("bob",) in admin.run(beside_a_table)
        assert ann.run(alone) == ann.run(beside_a_table) == [("ann",)]


def test_the_audit_log_is_kept_without_history(serve_gated):
    server, admin = serve_gated(admins="admin", authorization="on", history_retention=0)
    ann = server.connect("ann")
    for sql in [COUNT, "CREATE RESOURCE PLAN p"]:
        with fails("Permission denied"):
            ann.run(sql)
    admin.script("CREATE RESOURCE PLAN p; SHOW RESOURCE PLANS; CREATE ROLE r; GRANT r TO USER ann;"
                 "GRANT SELECT ON numbers TO ROLE r; DROP TABLE IF EXISTS missing")
    query = ann.start(SMALL)
    admin.script(f"KILL QUERY '{query.id}'; DROP TABLE numbers")
    rows = audit(admin, "DROP_TABLE")
    assert [row[:3] for row in rows] == [
        ("admin", "CREATE_TABLE", "default.numbers"), ("ann", "DENIED", None),
        ("ann", "DENIED", None), ("admin", "PLAN_CHANGE", "p"), ("admin", "CREATE_ROLE", "r"),
        ("admin", "GRANT_ROLE", "r"), ("admin", "GRANT", "default.numbers"),
        ("ann", "READ", "default.numbers"), ("admin", "KILL", query.id),
        ("admin", "DROP_TABLE", "default.numbers")]
    assert rows[1][3].endswith(f"on default.numbers\n{COUNT}")
    assert (rows[3][3], rows[7][3]) == ("CREATE RESOURCE PLAN p", query.id)


def test_the_audit_log_has_its_own_retention(serve, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("")
    server, admin = serve(arguments=["--config", str(config)])
    admin.run(COUNT)
    audit(admin, "READ")
    config.write_text("audit_retention = 1ms\n")
    server.reload()
    until(lambda: admin.value("SELECT count(*) FROM sys.audit_log") == 0)
    until(lambda: admin.value(
        "SELECT count(*) FROM sys.wm_query_history WHERE kind = 'QUERY'") == 1)


def test_a_table_that_is_read_twice_gets_one_record(serve):
    _, admin = serve()
    admin.script("SELECT 1 FROM numbers a, numbers b LIMIT 1; DROP TABLE numbers")
    assert [row[1] for row in audit(admin, "DROP_TABLE")].count("READ") == 1
