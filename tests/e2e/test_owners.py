"""Owners of databases, the rights of views, and grants with options, on columns and on paths."""

import getpass
import grp
import gzip
import itertools
import json
import os
import random
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from coordinator import Coordinator, page, rows
from harness.client import ServerError
from harness.server import Server, until
from test_metadata import NAME, ask
from web import get
from workloads import fails

NUMBERS = itertools.count()
USERS = ["ann", "bob", "cat", "dan"]
NO_OPTION = "may not pass on all that it reads"


@pytest.fixture(scope="module")
def coordinator():
    with Coordinator() as mock:
        yield mock


@pytest.fixture(scope="module")
def guarded(tmp_path_factory, lake, coordinator):
    with Server(tmp_path_factory.mktemp("owners") / "server", data_dirs=lake, admins="admin",
                authorization="on", trino_url=coordinator.url) as server:
        clients = {user: server.connect(user) for user in ["admin", *USERS]}
        clients["admin"].script("""CREATE DATABASE hr;
            CREATE TABLE hr.pay AS SELECT 1 id, 'ann' name, 100 salary""")
        yield server, clients


@pytest.fixture
def team(guarded):
    """Everyone in a new database, which ann owns."""
    server, clients = guarded
    name = f"team{next(NUMBERS)}"
    clients["admin"].script(f"""CREATE DATABASE {name}; ALTER DATABASE {name} SET OWNER USER ann;
        GRANT DROP ON DATABASE {name} TO ROLE public""")
    for client in clients.values():
        client.run(f"USE {name}")
    clients["admin"].script(f"""REVOKE DROP ON DATABASE {name} FROM ROLE public;
        REVOKE ALL ON hr.pay FROM USER ann, USER bob, USER cat, USER dan""")
    return SimpleNamespace(server=server, name=name, **clients)


def denied(client, *statements, why="Permission denied"):
    for sql in statements:
        with fails(why) as caught:
            client.run(sql)
        assert caught.value.sqlstate == "42501", sql


def succeeds(client, sql):
    try:
        client.run(sql)
    except ServerError as error:
        assert error.sqlstate == "42501", error
        return False
    return True


def first(client, sql):
    return [row[0] for row in client.run(sql)]


def test_a_team_runs_its_database_and_nothing_else(team, lake):
    admin, ann, bob, name = team.admin, team.ann, team.bob, team.name
    ann.script(f"""CREATE TABLE t AS SELECT 1 a, 2 b; CREATE VIEW v AS SELECT a FROM t;
        ALTER VIEW v RENAME TO w; GRANT SELECT ON w TO USER bob;
        COMMENT ON DATABASE {name} IS 'ours'""")
    assert bob.run("SELECT * FROM w") == [(1,)]
    assert [row[4] for row in ann.run("SHOW GRANT USER bob ON w")] == ["bob"]
    denied(bob, "SELECT * FROM t", "GRANT SELECT ON w TO USER cat", "CREATE VIEW x AS SELECT 1")
    admin.run("GRANT ALTER, DROP, SELECT ON hr.pay TO USER ann")
    denied(ann, f"ALTER TABLE hr.pay RENAME TO {name}.pay", "GRANT SELECT ON hr.pay TO USER bob",
           "ALTER TABLE t RENAME TO hr.t", "ALTER VIEW w SET OWNER USER admin",
           f"ALTER DATABASE {name} SET OWNER USER bob", f"DROP DATABASE {name} CASCADE",
           f"ALTER DATABASE {name} SET LOCATION '{lake}'", "CREATE ROLE r",
           f"CREATE EXTERNAL TABLE x (a INT) LOCATION '{lake}'",
           f"CREATE TABLE x (a INT) LOCATION '{lake}/x'",
           f"CREATE TABLE x STORED AS AVRO TBLPROPERTIES ('avro.schema.url'='{lake}/x')",
           f"GRANT ALL ON URI '{lake}' TO USER ann")

    admin.script(f"""CREATE ROLE {name}; GRANT {name} TO USER cat;
        ALTER DATABASE {name} SET OWNER ROLE {name}""")
    assert admin.run(f"DESCRIBE DATABASE {name}")[0][4:6] == (name, "ROLE")
    assert team.cat.run(f"SELECT owner_name, owner_type FROM sys.dbs WHERE name = '{name}'") == [
        (name, "ROLE")]
    denied(ann, "SELECT * FROM t", "GRANT SELECT ON t TO USER ann")
    denied(bob, "SELECT * FROM w", why=NO_OPTION)
    team.cat.run("ALTER VIEW w AS SELECT b FROM t")
    assert bob.run("SELECT * FROM w") == [(2,)]
    admin.script(f"DROP ROLE {name}; CREATE ROLE {name}; GRANT {name} TO USER cat")
    denied(team.cat, "SELECT * FROM t")
    assert admin.run(f"DESCRIBE DATABASE {name}")[0][4:6] == ("", "")


@pytest.mark.parametrize("kind", ["VIEW", "MATERIALIZED VIEW"])
def test_a_view_passes_on_only_what_its_owner_still_may(team, kind):
    admin, ann, bob = team.admin, team.ann, team.bob
    admin.run("GRANT SELECT ON hr.pay TO USER ann")
    ann.script(f"""CREATE VIEW inside AS SELECT id FROM hr.pay;
        CREATE {kind} v AS SELECT id FROM inside; GRANT SELECT ON v TO USER bob""")
    admin.script("CREATE VIEW above AS SELECT * FROM v; GRANT SELECT ON above TO USER bob")
    reads = ["SELECT * FROM v", "SELECT * FROM above"]
    assert ann.value(reads[0]) == 1
    denied(bob, *reads, why=NO_OPTION)
    admin.run("GRANT SELECT ON hr.pay TO USER ann WITH GRANT OPTION")
    assert [bob.value(sql) for sql in reads] == [1, 1]
    admin.run("REVOKE GRANT OPTION FOR SELECT ON hr.pay FROM USER ann")
    denied(bob, *reads, why=NO_OPTION)
    assert ann.value(reads[0]) == 1
    admin.run("REVOKE SELECT ON hr.pay FROM USER ann")
    denied(ann, reads[0], why="may not read all")


def test_an_owner_sets_policies_and_they_hold_beside_grants_on_columns(team):
    team.ann.script("""CREATE TABLE t AS SELECT 1 a, 2 s UNION ALL SELECT 3, 4;
        GRANT SELECT (a), UPDATE ON t TO USER bob;
        CREATE ROW FILTER few ON t FOR USER bob USING (s = 4)""")
    team.bob.run("UPDATE t SET a = a + 10")
    assert team.bob.run("SELECT a FROM t") == [(13,)]
    assert team.ann.run("SELECT * FROM t ORDER BY a") == [(1, 2), (13, 4)]
    denied(team.bob, "SELECT s FROM t", "UPDATE t SET a = s", "DROP ROW FILTER few ON t")


def test_a_view_over_columns_needs_the_option_on_each(team):
    team.admin.script("""GRANT SELECT (salary) ON hr.pay TO USER ann;
        GRANT SELECT (id) ON hr.pay TO USER ann WITH GRANT OPTION""")
    team.ann.script(f"""CREATE VIEW ids AS SELECT id FROM hr.pay;
        CREATE VIEW rich AS SELECT id FROM hr.pay WHERE salary > 0;
        GRANT SELECT ON DATABASE {team.name} TO USER bob""")
    assert team.bob.value("SELECT * FROM ids") == team.ann.value("SELECT * FROM rich") == 1
    denied(team.bob, "SELECT * FROM rich", why=NO_OPTION)
    denied(team.ann, "GRANT SELECT (salary) ON hr.pay TO USER bob",
           "GRANT SELECT ON hr.pay TO USER bob")


def test_an_owners_groups_are_those_of_the_last_login(team):
    user, group = getpass.getuser(), grp.getgrgid(os.getgid()).gr_name
    team.admin.script(f"""GRANT SELECT ON hr.pay TO GROUP `{group}` WITH GRANT OPTION;
        CREATE ROLE {team.name}; GRANT {team.name} TO GROUP `{group}`, USER ann;
        ALTER DATABASE {team.name} SET OWNER ROLE {team.name}""")
    team.server.connect(user).script(f"""CREATE VIEW {team.name}.v AS SELECT id FROM hr.pay;
        GRANT SELECT ON hr.pay TO USER cat""")
    team.ann.run("GRANT SELECT ON v TO USER bob")
    assert team.bob.value("SELECT * FROM v") == 1
    with closing(sqlite3.connect(team.server.state_dir / "sys.db")) as database, database:
        database.execute("UPDATE known_groups SET group_names = '[\"left\"]' WHERE user_name = ?",
                         [user])
    denied(team.bob, "SELECT id FROM v")
    team.server.connect(user)
    until(lambda: succeeds(team.bob, "SELECT id FROM v"))
    assert team.cat.value("SELECT id FROM hr.pay") == 1
    team.admin.run(f"REVOKE SELECT ON hr.pay FROM GROUP `{group}`")
    denied(team.cat, "SELECT id FROM hr.pay")


def test_grants_outlast_a_look_up_that_finds_no_groups(team):
    table = f"hr.{team.name}"
    team.admin.script(f"""CREATE TABLE {table} AS SELECT 1 a;
        GRANT SELECT ON {table} TO GROUP absent, USER dan WITH GRANT OPTION""")
    team.dan.run(f"GRANT SELECT ON {table} TO USER cat WITH GRANT OPTION")
    team.cat.run(f"GRANT SELECT ON {table} TO USER bob")
    user, group = getpass.getuser(), grp.getgrgid(os.getgid()).gr_name

    def store(*statements):
        with closing(sqlite3.connect(team.server.state_dir / "sys.db")) as database, database:
            for sql in statements:
                database.execute(sql)

    # The grant to cat comes to rest on a group that the next look-up does not find.
    store(f"DELETE FROM grants WHERE name = 'dan' AND table_name = '{team.name}'",
          f"UPDATE grants SET delegator = '{user}', grantor = '{user}' "
          f"WHERE name = 'cat' AND table_name = '{team.name}'",
          f"REPLACE INTO known_groups VALUES ('{user}', '[\"absent\"]', 0)")
    team.server.connect(user)
    until(lambda: not succeeds(team.bob, f"SELECT a FROM {table}"))
    team.admin.run(f"REVOKE SELECT ON {table} FROM USER dan")
    denied(team.cat, f"SELECT a FROM {table}", f"GRANT SELECT ON {table} TO USER dan")
    store(f"UPDATE grants SET name = '{group}' WHERE name = 'absent'",
          f"UPDATE known_groups SET group_names = '[]' WHERE user_name = '{user}'")
    team.server.connect(user)
    until(lambda: succeeds(team.bob, f"SELECT a FROM {table}"))


def test_a_role_is_passed_on_with_the_admin_option_and_its_grants_go_with_it(team):
    admin, bob, role = team.admin, team.bob, team.name
    admin.script(f"""CREATE ROLE {role}; GRANT {role} TO USER bob WITH ADMIN OPTION;
        GRANT SELECT ON hr.pay TO ROLE {role} WITH GRANT OPTION""")
    assert bob.run("SHOW ROLE GRANT USER bob")[-1][:2] == (role, True)
    bob.run(f"GRANT {role} TO USER cat")
    team.cat.run("GRANT SELECT ON hr.pay TO USER dan")
    assert team.dan.value("SELECT id FROM hr.pay") == 1
    denied(team.cat, f"GRANT {role} TO USER dan")
    bob.run(f"REVOKE {role} FROM USER cat")
    denied(team.dan, "SELECT id FROM hr.pay")
    admin.run(f"REVOKE ADMIN OPTION FOR {role} FROM USER bob")
    denied(bob, f"GRANT {role} TO USER cat", f"DROP ROLE {role}")
    admin.run(f"DROP ROLE {role}")


def test_every_use_of_a_column_counts(team):
    ann, bob = team.ann, team.bob
    ann.script(f"""CREATE TABLE t (a INT, s INT) PARTITIONED BY (k INT)
            CLUSTERED BY (s) INTO 2 BUCKETS;
        INSERT INTO t VALUES (1, 2, 3); CREATE VIEW v AS SELECT * FROM t;
        GRANT SELECT (a), UPDATE, DELETE ON t TO USER bob; GRANT SELECT (a) ON v TO USER bob;
        GRANT CREATE ON DATABASE {team.name} TO USER bob""")
    bob.script("CREATE TABLE o (a INT, s INT, k INT); UPDATE t SET a = a + 1 WHERE a = 1")
    assert ann.run("SELECT * FROM t") == [(2, 2, 3)]
    assert bob.run("SELECT a, count(*) FROM t JOIN v USING (a) GROUP BY a") == [(2, 1)]
    merge = "MERGE INTO {} USING {} ON t.a = o.a WHEN"
    denied(bob, *(f"SELECT {rest}" for rest in [
        "s FROM t", "* FROM t", "* FROM v", "s FROM v", "a FROM t WHERE k = 3",
        "a FROM t ORDER BY s", "count(*) FROM t GROUP BY s", "hash(*) FROM t",
        "1 FROM t JOIN o USING (s)", "1 FROM t NATURAL JOIN o", "1 FROM t JOIN o ON t.s = o.s",
        "a FROM o WHERE EXISTS (SELECT 1 FROM t WHERE s = 2)", "input__file__name FROM t",
        "rank() OVER (ORDER BY s) FROM t", "a FROM t TABLESAMPLE (BUCKET 1 OUT OF 2)",
        "s FROM t FOR SYSTEM_TIME AS OF '2999-01-01'"]),
        "UPDATE t SET a = s", "DELETE FROM t WHERE s = 2", "EXPLAIN SELECT s FROM t",
        merge.format("t", "o") + " MATCHED AND t.s = 2 THEN DELETE",
        merge.format("o", "t") + " NOT MATCHED THEN INSERT *",
        "FROM t INSERT INTO o SELECT a, a, a INSERT INTO o SELECT a, s, a",
        "FROM t JOIN v ON t.a = v.a INSERT INTO o SELECT 1, 1, 1 INSERT INTO o SELECT 1, t.s, 1",
        *(f"SHOW {what} t" for what in ["CREATE TABLE", "FILES IN", "PARTITIONS", "TABLE STATS",
                                        "COLUMN STATS", "TBLPROPERTIES"]),
        "DESCRIBE HISTORY t", "DESCRIBE t s", "CREATE TABLE x LIKE t", why="no SELECT privilege")
    assert first(bob, "SHOW TABLES") == ["o", "t", "v"]
    listed = ask(bob, "GetColumns", {NAME: "t"}).rows()
    assert [row[3] for row in listed if row[1] == team.name] == ["a"]
    for sql in ["DESCRIBE t", "DESCRIBE EXTENDED t", "SHOW COLUMNS IN t",
                "SELECT column_name FROM information_schema.columns "
                "WHERE table_name = 't' AND table_schema = current_database()"]:
        assert first(bob, sql) == ["a"]
    assert bob.run("SELECT * FROM sys.partition_keys") == []
    assert [row[3:8] for row in bob.run("SHOW GRANT ON v")] == [
        ("a", "bob", "USER", "SELECT", False)]


def test_a_grant_follows_its_column(team):
    ann, bob = team.ann, team.bob
    ann.script("""CREATE TABLE t STORED BY ICEBERG AS SELECT 1 a, 2 s, 3 b;
        GRANT SELECT (a, b) ON t TO USER bob""")
    past = f"FROM u FOR SYSTEM_VERSION AS OF {ann.run('DESCRIBE HISTORY t')[0][1]}"
    ann.script("""ALTER TABLE t CHANGE s was_s INT; ALTER TABLE t CHANGE a s INT;
        ALTER TABLE t DROP COLUMN b; ALTER TABLE t ADD COLUMN b INT; ALTER TABLE t RENAME TO u""")
    assert bob.value("SELECT s FROM u") == bob.value(f"SELECT a {past}") == 1
    denied(bob, "SELECT b FROM u", "SELECT was_s FROM u", f"SELECT s {past}", f"SELECT b {past}")
    with fails("has no column a"):
        ann.run("GRANT SELECT (a) ON u TO USER bob")
    ann.run("REVOKE SELECT ON u FROM USER bob")
    assert ann.run("SHOW GRANT ON u") == []


def test_hidden_columns_of_text_show_neither_in_errors_nor_by_moving(team, lake):
    (lake / "text/k=hush").mkdir(parents=True)
    (lake / "text/k=hush/0.txt.gz").write_bytes(gzip.compress(b"1\n" * 99)[:-9])
    team.admin.script(f"""CREATE EXTERNAL TABLE t (s INT, a INT, z INT) PARTITIONED BY (k STRING)
        LOCATION '{lake}/text'; GRANT SELECT (a) ON t TO USER bob""")
    with fails("hush"):
        team.ann.run("SELECT a FROM t")
    with fails("fails on the data behind it") as caught:
        team.bob.run("SELECT a FROM t")
    assert "hush" not in str(caught.value)
    team.ann.run("ALTER TABLE t CHANGE a a INT FIRST")
    denied(team.bob, "SELECT a FROM t")


def test_an_owner_whom_no_administrator_named_gains_nothing(start_server, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("admins = admin\n")
    server = start_server(arguments=["--config", str(config)])
    ann = server.connect("ann")
    ann.script("""CREATE DATABASE d; ALTER DATABASE d SET OWNER USER ann;
        CREATE TABLE d.t (a INT); CREATE VIEW v AS SELECT * FROM d.t""")
    server.connect().run("GRANT SELECT ON v TO USER ann")
    config.write_text("admins = admin\nauthorization = on\n")
    server.reload()
    denied(ann, "SELECT * FROM d.t", "SELECT * FROM v")
    config.write_text("admins = dba, admin\nauthorization = on\n")
    server.reload()
    server.connect().run("ALTER VIEW v SET OWNER USER dba")
    assert ann.run("SELECT * FROM v") == []
    config.write_text("admins = admin\nauthorization = on\n")
    server.reload()
    denied(ann, "SELECT * FROM v", why=NO_OPTION)


def test_a_grant_on_a_location_reaches_no_further(team, lake):
    admin, ann = team.admin, team.ann
    for folder in ["ours/t", "ours/late", "ours/in", "ours/theirs", "ours/linked", "ours2"]:
        (lake / folder).mkdir(parents=True)
        (lake / folder / "0.txt").write_text("1\n")
    (lake / "ours/link").symlink_to(lake / "ours2")
    (lake / "ours/linked/1.txt").symlink_to(lake / "ours2/0.txt")
    admin.script(f"""GRANT ALL ON URI 'file://{lake}/ours/' TO USER ann WITH GRANT OPTION;
        CREATE EXTERNAL TABLE hr.theirs (n INT) LOCATION '{lake}/ours/theirs'""")
    ann.script(f"""CREATE EXTERNAL TABLE t (n INT) LOCATION '{lake}/ours/t';
        CREATE EXTERNAL TABLE p (n INT) PARTITIONED BY (k INT) LOCATION '{lake}/ours/p';
        ALTER TABLE p ADD PARTITION (k=1) LOCATION '{lake}/ours/late';
        CREATE TABLE ice LOCATION '{lake}/ours/ice' AS SELECT 1 n;
        LOAD DATA INPATH '{lake}/ours/in/*.txt' INTO TABLE t;
        INSERT OVERWRITE DIRECTORY '{lake}/ours/out' SELECT * FROM p""")
    assert ann.value("SELECT sum(n) FROM t") == 2
    assert (lake / "ours/out/000000_0").read_text() == "1\x011\n"
    for place in ["ours2", "ours/../ours2", "ours/link", "ours/theirs", "ours/theirs/0.txt",
                  "ours"]:
        denied(ann, f"CREATE EXTERNAL TABLE x (n INT) LOCATION '{lake}/{place}'",
               f"ALTER TABLE t SET LOCATION '{lake}/{place}'",
               f"ALTER TABLE p ADD PARTITION (k=2) LOCATION '{lake}/{place}'",
               f"LOAD DATA LOCAL INPATH '{lake}/{place}' INTO TABLE t",
               f"INSERT OVERWRITE DIRECTORY '{lake}/{place}' SELECT 1")
    denied(ann, f"CREATE EXTERNAL TABLE x (n INT) LOCATION '{lake}/ours/linked'",
           f"CREATE EXTERNAL TABLE x STORED BY ICEBERG LOCATION '{lake}/ours/ice'",
           f"GRANT ALL ON URI '{lake}/ours2' TO USER bob",
           *(f"LOAD DATA LOCAL INPATH '{lake}/{glob}' INTO TABLE t"
             for glob in ["our*2", "ours/th*", "ours/{..,t}/ours2", "ours/{..,t}/missing"]))
    with fails("not under the server's data_dirs"):
        admin.run(f"GRANT ALL ON URI '{team.server.state_dir}' TO USER ann")

    ann.run(f"GRANT ALL ON URI '{lake}/ours/out' TO USER bob")
    unload = f"INSERT OVERWRITE DIRECTORY '{lake}/ours/out' SELECT 1"
    team.bob.run(unload)
    [row] = ann.run(f"SHOW GRANT ON URI '{lake}/ours/out'")
    assert (row[0], row[6], row[9]) == (f"{lake}/ours/out", "ALL", "ann")
    admin.run(f"REVOKE ALL ON URI '{lake}/ours' FROM USER ann")
    denied(team.bob, unload)
    until(lambda: admin.run(
        f"SELECT 1 FROM sys.audit_log WHERE event = 'REVOKE' AND object = '{lake}/ours'"))


def test_like_a_file_keeps_to_the_grant(team, lake):
    top = lake / team.name
    (top / "ours/t").mkdir(parents=True)
    team.admin.script(f"""GRANT ALL ON URI '{top}/ours' TO USER ann;
        INSERT OVERWRITE DIRECTORY '{top}/other' STORED AS PARQUET SELECT 1 secret""")
    team.ann.run(f"INSERT OVERWRITE DIRECTORY '{top}/ours/f' STORED AS PARQUET SELECT 1 n")
    create = f"CREATE EXTERNAL TABLE {{}} LIKE PARQUET '{top}/ours/f' LOCATION '{top}/ours/t'"
    team.ann.run(create.format("t"))
    assert first(team.ann, "DESCRIBE t") == ["n"]
    (top / "ours/f/0").symlink_to(next((top / "other").glob("[!._]*")))
    denied(team.ann, create.format("u"))


def relink(path, target):
    path.rename(path.with_name(f"{path.name}.old"))
    path.symlink_to(target)


def test_a_link_that_comes_later_leads_nowhere(team, lake):
    admin, ann, top = team.admin, team.ann, lake / team.name
    for folder in ["ours/t", "ours/p/k=1/j=1", "ours/added", "ours/moved", "ours/gone",
                   "ours/paid/j=1", "wide", "other/j=1"]:
        (top / folder).mkdir(parents=True)
        (top / folder / "0.txt").write_text("1\n")
    keys = "(n INT) PARTITIONED BY (k INT, j INT)"
    admin.script(f"""GRANT ALL ON URI '{top}/ours' TO USER ann;
        CREATE EXTERNAL TABLE hr.{team.name} (n INT) LOCATION '{top}/ours/paid';
        CREATE EXTERNAL TABLE wide {keys} LOCATION '{top}/wide';
        CREATE TABLE hr.ice LOCATION '{top}/ice' AS SELECT 7 n""")
    ann.script(f"""CREATE EXTERNAL TABLE t (n INT) LOCATION 'file://{top}/ours/t/';
        CREATE EXTERNAL TABLE p {keys} LOCATION '{top}/ours/p';
        CREATE EXTERNAL TABLE moved (n INT) LOCATION '{top}/ours/t';
        ALTER TABLE moved SET LOCATION '{top}/ours/moved';
        CREATE EXTERNAL TABLE gone (n INT) LOCATION '{top}/ours/gone'
            TBLPROPERTIES ('external.table.purge'='true');
        ALTER TABLE wide ADD PARTITION (k=1, j=1) LOCATION '{top}/ours/added';
        CREATE TABLE ice LOCATION '{top}/ours/ice' AS SELECT 1 n;
        INSERT INTO ice VALUES (1); INSERT INTO p VALUES (1, 3, 3); ALTER TABLE t RENAME TO u""")
    assert [ann.value(f"SELECT sum(n) FROM {name}")
            for name in ["u", "p", "moved", "wide", "ice"]] == [1, 2, 1, 1, 2]

    (top / "ours/t/1.txt").symlink_to(top / "ours/paid/j=1/0.txt")
    (top / "ours/p/k=2").symlink_to(top / "other")
    (top / "wide/k=2").symlink_to(top / "other")
    for name in ["moved", "added", "gone"]:
        relink(top / "ours" / name, top / "other")
    relink(next(top.glob("ours/ice/data/*.parquet")), next(top.glob("ice/data/*.parquet")))
    (top / "other/0.txt").write_text("1\n")
    before = sorted((top / "other").rglob("*"))
    denied(ann, "SELECT * FROM u", "SELECT * FROM p", "SELECT * FROM moved", "SELECT * FROM wide",
           "SHOW FILES IN u", "MSCK REPAIR TABLE p", "INSERT INTO p VALUES (1, 2, 1)",
           "INSERT OVERWRITE TABLE moved SELECT 1", "INSERT INTO wide VALUES (1, 1, 1)",
           f"LOAD DATA LOCAL INPATH '{top}/ours/t/0.txt' INTO TABLE moved", "DROP TABLE gone",
           why="leads out of the place that was granted")
    assert sorted((top / "other").rglob("*")) == before
    assert ann.value("SELECT sum(n) FROM wide WHERE k = 2") == 1
    with fails("lies outside"):
        ann.run("SELECT sum(n) FROM ice")
    assert through_rest(team, "ann", "ice") == 200
    for metadata in list(top.glob("ours/ice/metadata/*.json")):
        relink(metadata, max(top.glob("ice/metadata/*.json")))
    assert through_rest(team, "ann", "ice") >= 500


def through_rest(team, user, table):
    return get(team.server, f"/iceberg/v1/namespaces/{team.name}/tables/{table}", user).status


def test_other_engines_get_no_more_than_a_query_would(team, coordinator):
    team.admin.run("GRANT SELECT ON hr.pay TO USER ann")
    team.ann.script("""CREATE TABLE t AS SELECT 1 a, 2 s; GRANT SELECT (a) ON t TO USER bob;
        CREATE MATERIALIZED VIEW kept AS SELECT id FROM hr.pay;
        GRANT SELECT ON kept TO USER bob""")
    bob = team.server.connect("bob")
    bob.script(f"USE {team.name}; SET hive.execution.engine=trino")
    for name in ["t", "kept"]:
        assert through_rest(team, "ann", name) == 200
        assert through_rest(team, "bob", name) == 403
        scan = {"table": {"catalog": "penstock",
                          "schemaTable": {"schema": team.name, "table": name}}}
        for sql in [f"SELECT 1 FROM {name}", "SELECT 1 FROM other.db.view_of_ours"]:
            coordinator.play(page(1), rows(json.dumps({"inputTableColumnInfos": [scan]})))
            denied(bob, sql)
    assert {call.body.split()[0] for call in coordinator.seen("POST")} == {"EXPLAIN"}


@pytest.mark.parametrize("kind", ["VIEW", "MATERIALIZED VIEW"])
def test_a_restricted_owner_gains_nothing_by_a_view(team, kind):
    table = f"hr.{team.name}"
    team.admin.script(f"""CREATE TABLE {table} AS SELECT 1 a UNION ALL SELECT 2;
        GRANT SELECT ON {table} TO USER ann WITH GRANT OPTION""")
    team.ann.script(f"CREATE {kind} v AS SELECT a FROM {table}; GRANT SELECT ON v TO USER bob")
    team.admin.run(f"CREATE ROW FILTER few ON {table} FOR USER ann USING (a = 1)")
    assert team.ann.run("SELECT * FROM v") == [(1,)]
    assert kind == "VIEW" or through_rest(team, "ann", "v") == through_rest(team, "bob", "v") == 403
    denied(team.bob, "SELECT * FROM v", why="comes through ann")
    team.admin.run(f"GRANT SELECT ON {table} TO USER bob")
    assert kind != "VIEW" or team.bob.value("SELECT count(*) FROM v") == 2


def test_a_restricted_user_passes_on_no_more_than_they_see(team):
    admin, ann, table = team.admin, team.ann, f"hr.{team.name}"
    admin.script(f"""CREATE TABLE {table} AS SELECT 1 a UNION ALL SELECT 2;
        CREATE VIEW {table}v AS SELECT * FROM {table}; CREATE VIEW open AS SELECT * FROM {table}v;
        GRANT SELECT ON open TO USER bob; CREATE ROLE {team.name}; GRANT {team.name} TO USER ann;
        GRANT SELECT, DELETE ON {table} TO USER ann WITH GRANT OPTION;
        GRANT SELECT ON {table}v TO USER ann WITH GRANT OPTION;
        CREATE ROW FILTER few ON {table} FOR ROLE {team.name} USING (a = 1)""")
    ann.script(f"""CREATE VIEW v AS SELECT * FROM {table}v; GRANT SELECT ON v TO USER bob;
        GRANT SELECT, DELETE ON {table} TO USER cat WITH GRANT OPTION;
        GRANT SELECT ON {table}v TO USER dan""")
    assert team.bob.value("SELECT count(*) FROM open") == 2
    reads = [(team.bob, "v"), (team.bob, "open JOIN v USING (a)"), (team.cat, table),
             (team.dan, f"{table}v")]
    for client, source in reads:
        denied(client, f"SELECT a FROM {source}", why="comes through ann")
    admin.run(f"ALTER TABLE {table} SET TBLPROPERTIES ('numRows'='2')")
    counts = f"""SELECT param_value FROM sys.table_params JOIN sys.tbls USING (tbl_id)
        WHERE tbl_name = '{team.name}' AND param_key = 'numRows'"""
    assert "2" in first(admin, counts)
    assert first(team.cat, counts) == []
    denied(team.cat, f"DELETE FROM {table}", f"GRANT SELECT ON {table} TO USER bob")
    admin.run(f"GRANT {team.name} TO USER bob, USER cat, USER dan")
    for client, source in reads:
        assert client.run(f"SELECT a FROM {source}") == [(1,)]


class Model:
    """SELECT on a table, and on views over it that each lie in their owner's database."""

    def __init__(self):
        self.grants = {}  # (object, holder, grantor) -> has the option
        self.views = {}  # name -> (owner, source)

    def administers(self, user, name):
        return user == "admin" or name in self.views and user == self.views[name][0]

    def holds(self, user, name, option=False):
        return self.administers(user, name) or any(key[:2] == (name, user) and has >= option
                                                   for key, has in self.grants.items())

    def grant(self, user, name, to, option):
        key = (name, to, "admin" if self.administers(user, name) else user)
        self.grants[key] = self.grants.get(key) or option

    def revoke(self, user, name, holder, only_option):
        for key in list(self.grants):
            if key[:2] == (name, holder) and (user == key[2] or self.administers(user, name)):
                self.grants[key] = False
                if not only_option:
                    del self.grants[key]
        doubtful, self.grants = self.grants, {}
        for _ in doubtful:
            self.grants.update({key: has for key, has in doubtful.items()
                                if self.holds(key[2], key[0], option=True)})

    def reads(self, user, name):
        allowed, passed_on = self.holds(user, name), False
        while name in self.views:
            owner, name = self.views[name]
            passed_on |= owner != user
            allowed &= self.holds(owner, name, passed_on)
        return allowed or user == "admin"


@pytest.mark.parametrize("seed", range(int(os.environ.get("PENSTOCK_SEEDS", 1))))
def test_chains_of_grants_and_views_follow_the_model(team, seed):
    draw, model, names = random.Random(seed), Model(), [f"{team.name}.t"]
    team.admin.script(f"ALTER DATABASE {team.name} SET OWNER USER nobody; CREATE TABLE t (a INT)")
    for user in ["admin", *USERS]:
        team.admin.script(f"""CREATE DATABASE {team.name}{user};
            ALTER DATABASE {team.name}{user} SET OWNER USER {user}""")
    for step in range(70):
        name, other, option = draw.choice(names), draw.choice(USERS), draw.random() < 0.7
        able = [each for each in ["admin", *USERS] if model.holds(each, name, option=True)]
        user = draw.choice(able if draw.random() < 0.85 else USERS)
        client, action = getattr(team, user), draw.random()
        if action < 0.12 and len(names) < 5:
            view = f"{team.name}{user}.v{step}"
            made = succeeds(client, f"CREATE VIEW {view} AS SELECT a FROM {name}")
            assert made == model.reads(user, name)
            if made:
                names.append(view)
                model.views[view] = (user, name)
        elif action < 0.7:
            sql = f"GRANT SELECT ON {name} TO USER {other}" + option * " WITH GRANT OPTION"
            assert succeeds(client, sql) == (user in able)
            if user in able:
                model.grant(user, name, other, option)
        else:
            what = "SELECT" if option else "GRANT OPTION FOR SELECT"
            sql = f"REVOKE {what} ON {name} FROM USER {other}"
            assert succeeds(client, sql) == (user in able)
            if user in able:
                model.revoke(user, name, other, not option)
        shown = [(row[4], row[7]) for row in team.admin.run(f"SHOW GRANT ON {name}")]
        assert sorted(shown) == sorted((key[1], has) for key, has in model.grants.items()
                                       if key[0] == name)
        for reader in USERS:
            assert succeeds(getattr(team, reader), f"EXPLAIN SELECT a FROM {names[-1]}") == (
                model.reads(reader, names[-1])), (step, reader)


def test_a_cycle_does_not_keep_itself(team):
    team.admin.run("GRANT SELECT ON hr.pay TO USER bob WITH GRANT OPTION")
    team.bob.run("GRANT SELECT ON hr.pay TO USER cat WITH GRANT OPTION")
    team.cat.run("GRANT SELECT ON hr.pay TO USER bob WITH GRANT OPTION")
    team.admin.run("REVOKE GRANT OPTION FOR SELECT ON hr.pay FROM USER bob CASCADE")
    assert [(row[4], row[7]) for row in team.admin.run("SHOW GRANT ON hr.pay")] == [("bob", False)]
