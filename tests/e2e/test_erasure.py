"""The manual's recipe for erasing a person, and SCRUB."""

import re
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from harness import history
from harness.server import SOURCE, Server, until
from processes import scratch_files
from traces import traces
from workloads import ENDLESS_ON_SYS, fails, live

EMAIL = "ann.smith@example.com"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("guarded"), admins="admin", authorization="on",
                spool_query_memory="1MB") as server:
        yield server


def scrub(client, values):
    return {(outcome, place, name): count
            for outcome, place, name, count in client.run(f"SCRUB {values}") if count}


def audited(client, events):
    return client.run("SELECT event, detail FROM sys.audit_log "
                      f"WHERE event RLIKE '{events}' ORDER BY event_time")


def recipe():
    section = (SOURCE / "docs/erasure.md").read_text().partition("## Erasing a person")[2]
    return re.findall(r"^([A-Z][^;]*);$", section.split("```")[1], re.MULTILINE)


def test_the_recipe_leaves_no_byte_of_a_person(server):
    admin = server.connect()
    admin.script(f"""
        CREATE TABLE customers (name STRING, spent INT) PARTITIONED BY (email STRING);
        INSERT INTO customers VALUES ('Ann Smith', 1, '{EMAIL}'), ('Bo', 2, 'bo@example.com');
        ALTER TABLE customers SET TBLPROPERTIES ('best' = '{EMAIL}');
        ALTER TABLE customers UNSET TBLPROPERTIES ('best');
        INSERT INTO customers VALUES ('Ann Smith', 3, '{EMAIL}'), ('Ann Smith', 4, '{EMAIL}');
        UPDATE customers SET spent = 5 WHERE spent = 3 AND email = "{EMAIL}";
        CREATE MATERIALIZED VIEW spending AS
            SELECT email, sum(spent) s FROM customers GROUP BY email;
        ANALYZE TABLE customers COMPUTE STATISTICS FOR COLUMNS;
        SELECT * FROM customers WHERE upper(email) = '{EMAIL.upper()}'""")
    with fails(EMAIL):
        admin.run(f"SELECT `{EMAIL}` FROM customers")
    [data] = server.state_dir.glob("warehouse/*customers*/data")
    (data / f"email={EMAIL}").mkdir()
    shutil.copy(next(data.glob("*.parquet")), data / f"email={EMAIL}/of-another-engine.parquet")
    deletion, *removal, last = recipe()
    admin.run(deletion)
    admin.run("SELECT count(*) FROM sys.wm_query_history")
    before = "\n".join(traces(server.state_dir, "ann.smith"))
    for kind in ["sys.db", r"customers.*parquet, unpacked", r"spending.*parquet, unpacked",
                 r"customers.*-m\d+.avro, unpacked", r"snap-.*avro, unpacked",
                 "metadata.json", "data/email="]:
        assert re.search(kind, before), kind

    for statement in removal:
        admin.run(statement)
    assert {outcome for outcome, *_ in admin.run(last)} == {"SCRUBBED"}
    assert traces(server.state_dir, "ann.smith") == set()
    assert admin.run("SELECT * FROM customers") == [("Bo", 2, "bo@example.com")]
    assert admin.run("SELECT * FROM spending") == [("bo@example.com", 2)]
    assert ("WRITE", "DELETE FROM customers WHERE email = '***'") in audited(admin, "WRITE")
    server.stop()
    assert traces(server.state_dir, "ann.smith") == set()


def test_lineage_loses_a_path_and_a_policy_is_named(serve, data_dir):
    server, admin = serve(authorization="on", admins="admin")
    admin.script(f"""
        CREATE TABLE t (x STRING); INSERT INTO t VALUES ('a'); GRANT SELECT ON t TO USER bo;
        INSERT OVERWRITE DIRECTORY '{data_dir}/{EMAIL}' SELECT x FROM t;
        LOAD DATA LOCAL INPATH '{data_dir}/{EMAIL}' INTO TABLE t;
        CREATE TABLE of_smith AS SELECT x FROM t;
        CREATE ROW FILTER f ON t FOR USER bo USING (x <> '{EMAIL}')""")
    found = scrub(admin, f"'{EMAIL}', 'of_smith'")
    assert found["SCRUBBED", "lineage", None] == 2
    assert found["LEFT", "access_policies.expression", "f ON default.t"] == 1
    assert found["LEFT", "lineage_tracings.target_table", "default.***"] == 1
    admin.script("DROP ROW FILTER f ON t; DROP TABLE of_smith")
    assert {outcome for outcome, *_ in scrub(admin, f"'{EMAIL}', 'of_smith'")} == {"SCRUBBED"}
    assert sorted(admin.run("SELECT source_table, target_table FROM sys.column_lineage")) == [
        (f"{data_dir}/***", "default.t"), ("default.t", f"{data_dir}/***"),
        ("default.t", "default.***")]
    assert traces(server.state_dir, "ann.smith") == set()


def test_a_value_is_found_however_it_was_typed(guarded):
    admin = guarded.connect()
    spellings = [r"'Zoë O\'Hara'", '"ZOË O\'HARA"', "'zoë o''hara'", r"'Zo\u00EB O\047Hara'",
                 "'zo%C3%AB+o%27hara'", "'Zoë ' \"O'Hara\""]
    for spelling in spellings:
        admin.run(f"SELECT 'typed', {spelling}")
    admin.run("SELECT 'cut" + " " * (16384 - 19) + "Zoë O\\'Hara'")
    admin.run("SELECT 'typed', 'Zoë Other'")
    assert scrub(admin, '"Zoë O\'Hara"') == {("SCRUBBED", "history", None): len(spellings) + 1}
    kept = [text for text, in admin.run("SELECT statement FROM sys.wm_query_history")]
    assert {text.replace('"', "'") for text in kept if "typed" in text} == {
        "SELECT 'typed', '***'", "SELECT 'typed', 'Zoë Other'"}
    assert [text[-8:] for text in kept if "'cut" in text] == ["  ***..."]


def test_names_are_scrubbed_from_records_and_reported_in_definitions(guarded):
    admin = guarded.connect()
    admin.script("""
        CREATE TABLE of_quentin AS SELECT 1 n;
        SELECT * FROM of_quentin;
        DROP TABLE of_quentin;
        CREATE VIEW v AS SELECT 'Quentin' q;
        CREATE TABLE p (n INT) TBLPROPERTIES ('owner.name' = 'quentin')""")
    guarded.connect("quentin")
    admin.run("SELECT count(*) FROM sys.wm_query_history")
    assert "sys.db, unpacked" in traces(guarded.state_dir, "quentin")
    found = scrub(admin, "'quentin'")
    assert {place for outcome, place, _ in found if outcome == "SCRUBBED"} == {
        "history", "audit log", "fingerprints", "profiles"}
    assert {key[1:] for key in found if key[0] == "LEFT"} >= {
        ("tables.view_text", "default.v"), ("tables.properties", "default.p"),
        ("audit_events.user_name", None)}
    assert "sys.db, unpacked" not in traces(guarded.state_dir, "quentin")
    assert admin.value("SELECT * FROM v") == "Quentin"


def test_a_scrub_is_audited_without_its_value_however_it_ends(guarded):
    admin = guarded.connect()
    seen = len(audited(admin, "SCRUB|DENIED"))
    with fails("only an administrator"):
        guarded.connect("bo").run("SCRUB 'xavier@example.com'")
    for mistake in ["SCRUB xavier@example.com", "scurb 'xavier@example.com'", "SCRUB 'xavier"]:
        with fails("syntax error|unterminated|character"):
            admin.run(mistake)
    with fails("too short"):
        admin.run("SCRUB 'xavier', 'a.b c-d'")
    assert scrub(admin, "'xavier'") == {}
    events = audited(admin, "SCRUB|DENIED")[seen:]
    assert [event for event, _ in events] == [
        "DENIED", *["SCRUB_FAILED"] * 4, "SCRUB", "SCRUB_DONE"]
    assert events[-2:] == [("SCRUB", "SCRUB ***"), ("SCRUB_DONE", "0 scrubbed, 0 left")]
    assert traces(guarded.state_dir.parent, "xavier") == set()


def test_live_texts_spools_and_the_data_cache_are_scrubbed(guarded):
    admin = guarded.connect()
    many = ("SELECT concat('%s', pos, space(500)) "
            "FROM (SELECT posexplode(split(space(5000), ' '))) t")
    holder, other = (guarded.connect().start(many % name, wait=True) for name in ["yolanda", "z"])
    until(lambda: any("spool" in name for name in traces(guarded.state_dir / "scratch", "yolanda")))
    running = guarded.connect().start(f"{ENDLESS_ON_SYS} /* Yolanda */")
    until(lambda: live(admin, running))
    (guarded.state_dir / "cache").mkdir()
    (guarded.state_dir / "cache/0-0.blocks").write_text("yolanda")
    assert scrub(admin, "'yolanda'").items() >= {
        ("SCRUBBED", place, None): 1
        for place in ["live statements", "spooled results", "data cache"]}.items()
    assert live(admin, running)["statement"].endswith("/* *** */")
    running.cancel()
    with fails("has been scrubbed"):
        holder.rows()
    assert len(other.rows()) == 5001
    other.close()
    until(lambda: not scratch_files(guarded))
    admin.run("SELECT count(*) FROM sys.wm_query_history")
    assert traces(guarded.state_dir, "yolanda") == set()


def test_free_space_and_the_copy_before_a_migration_are_wiped(guarded):
    admin = guarded.connect()
    history.insert_many(guarded, range(6000), time.time() - 100, 0.001, statement=(
        "printf('SELECT %.*c', CASE WHEN i % 50 THEN 90 ELSE 9000 + i END, 'x') || "
        "CASE WHEN i % 3 = 0 THEN 'wilhelmina' ELSE 'expired-long-ago' END"))
    with closing(sqlite3.connect(guarded.state_dir / "sys.db", 30, isolation_level=None)) as old:
        old.executescript("""
            PRAGMA secure_delete = OFF;
            DELETE FROM query_history WHERE statement LIKE '%expired-long-ago' OR moves > 5500;
            UPDATE query_history SET statement = printf('%.7000c', 'y') WHERE moves % 600 = 0
                AND moves > 0;
            PRAGMA wal_checkpoint(FULL)""")
        left, = old.execute("SELECT count(*) FROM query_history "
                            "WHERE statement LIKE '%wilhelmina'").fetchone()
    copy = shutil.copy(guarded.state_dir / "sys.db", guarded.state_dir / "sys-format-9.bak")
    with closing(sqlite3.connect(copy)) as database:
        database.execute("PRAGMA journal_mode = DELETE")
    assert traces(guarded.state_dir, "expired-long") >= {"sys.db", "sys-format-9.bak"}
    assert scrub(admin, "'wilhelmina'") == {("SCRUBBED", "history", None): left,
                                            ("SCRUBBED", "sys-format-9.bak", None): left}
    assert traces(guarded.state_dir, "wilhelmina") == set()
    assert traces(guarded.state_dir, "expired-long") == set()


def test_a_scrub_that_waits_for_a_reader_holds_up_nobody_and_can_be_killed(guarded):
    admin = guarded.connect()
    with closing(sqlite3.connect(guarded.state_dir / "sys.db", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT count(*) FROM databases").fetchall()
        waiting = guarded.connect().start("SCRUB 'valentine'")
        until(lambda: "a reader" in ((live(admin, waiting) or {}).get("reason") or ""))
        admin.run("CREATE DATABASE meanwhile")
        admin.run(f"KILL QUERY '{live(admin, waiting)['query_id']}'")
        with fails("killed"):
            waiting.wait()
    until(lambda: audited(admin, "SCRUB")[-1][0] == "SCRUB_FAILED")
    assert admin.run("SELECT statement FROM sys.wm_query_history WHERE state = 'KILLED'") == [
        ("SCRUB ***",)]
