"""SHOW CREATE, APPLY, versions and ROLLBACK."""

import re
import signal

import pytest

from harness.client import ServerError
from harness.server import SOURCE, until

DAY = """-- Dashboards first; the rest get what's left.
CREATE RESOURCE PLAN day;
CREATE POOL day.bi WITH ALLOC_FRACTION = 75, QUERY_PARALLELISM = 5;
CREATE USER MAPPING 'ann' IN day TO bi;
"""
WIDER = DAY.replace("= 5", "= 8")
ACTIVATE = "ALTER RESOURCE PLAN day ENABLE ACTIVATE;"
BI = "CREATE POOL day.bi WITH ALLOC_FRACTION = 0.75, QUERY_PARALLELISM = {};"


def lines(client, sql):
    return [line for line, in client.run(sql)]


def apply(client, script, prefix=""):
    literal = script.replace("\\", "\\\\").replace("'", "\\'")
    return lines(client, f"{prefix} APPLY RESOURCE PLAN FROM '{literal}'")


def versions(client):
    return client.run("SELECT version, rp_name, author, cause FROM sys.wm_plan_versions ORDER BY 1")


def enforced(client):
    return client.run("SELECT rp_name, query_parallelism FROM sys.wm_pool_status "
                      "WHERE pool_path = 'bi'")


def test_apply_replaces_the_active_plan_once(admin):
    assert apply(admin, DAY + ACTIVATE)[-1] == "+ " + ACTIVATE
    assert apply(admin, DAY + ACTIVATE) == apply(admin, DAY) == []
    difference = ["- " + BI.format(5), "+ " + BI.format(8)]
    assert apply(admin, WIDER, "EXPLAIN") == difference
    assert enforced(admin) == [("day", 5)]
    assert apply(admin, WIDER) == difference
    assert enforced(admin) == [("day", 8)]
    assert versions(admin) == [(n, "day", "admin", "APPLY RESOURCE PLAN") for n in (1, 2)]
    assert admin.run("SHOW RESOURCE PLANS") == [("day", "ACTIVE", None)]
    assert admin.value("SELECT ddl FROM sys.wm_plan_versions WHERE version = 2") == "\n".join(
        lines(admin, "SHOW CREATE RESOURCE PLAN day"))


@pytest.mark.parametrize("name", ["day", "night"])
def test_the_sample_plans_apply_as_they_run(admin, name):
    script = (SOURCE / "etc" / f"{name}-plan.sql").read_text()
    admin.script(re.sub("--.*", "", script))
    assert apply(admin, script) == []
    exported = "\n".join(lines(admin, f"SHOW CREATE RESOURCE PLAN {name}_plan"))
    assert apply(admin, exported) == []


@pytest.mark.parametrize("ending", ["REPLACE ACTIVE RESOURCE PLAN WITH draft",
                                    "ALTER RESOURCE PLAN draft ENABLE ACTIVATE WITH REPLACE"])
def test_a_script_that_replaces_the_active_plan_keeps_that_name(admin, ending):
    apply(admin, DAY + ACTIVATE)
    script = ("CREATE RESOURCE PLAN draft LIKE day;"
              f"ALTER POOL draft.bi SET QUERY_PARALLELISM = 8; {ending}")
    assert apply(admin, script) == ["- " + BI.format(5), "+ " + BI.format(8)]
    assert apply(admin, script) == apply(admin, WIDER + ending.replace("draft", "day")) == []
    assert admin.run("SHOW RESOURCE PLANS") == [("day", "ACTIVE", None)]


def test_a_bad_script_changes_nothing(admin):
    apply(admin, DAY + ACTIVATE)
    with pytest.raises(ServerError, match="line 5, column 15: syntax error at 'SET'"):
        apply(admin, WIDER + "DROP POOL a.b SET")
    with pytest.raises(ServerError, match="line 5, column 1: a plan's script holds only"):
        apply(admin, WIDER + "DISABLE WORKLOAD MANAGEMENT")
    with pytest.raises(ServerError, match="day is invalid.*max_executors"):
        apply(admin, DAY.replace("= 5", "= 5000"))
    assert apply(admin, DAY) == [] and len(versions(admin)) == 1


def test_every_keyword_survives_as_a_name(admin):
    grammar = (SOURCE / "src/sql/grammar.y").read_text()
    words = re.findall(r'K_\w+ "(\w+)"', grammar)
    assert {"SELECT", "POOL"} <= set(words)
    script = "CREATE RESOURCE PLAN p;" + "".join(
        f"CREATE TRIGGER p.`{word}` WHEN QUEUE_TIME > 1 DO MOVE TO `{word}`;" for word in words)
    assert len(apply(admin, script)) == 1 + len(words)
    assert apply(admin, "".join(lines(admin, "SHOW CREATE RESOURCE PLAN p"))) == []


def test_each_change_of_the_plan_in_force_is_a_version(server, admin):
    admin.script(DAY.partition("\n")[2] + ACTIVATE + ACTIVATE + "CREATE RESOURCE PLAN b LIKE day")
    admin.run("EXPLAIN DISABLE WORKLOAD MANAGEMENT")
    server.connect("bob").script("REPLACE ACTIVE RESOURCE PLAN WITH b; DISABLE WORKLOAD MANAGEMENT")
    server.stop(signal.SIGKILL)
    server.start()
    assert versions(server.connect()) == [(1, "day", "admin", "ACTIVATE RESOURCE PLAN"),
                                          (2, "day", "bob", "REPLACE RESOURCE PLAN"),
                                          (3, None, "bob", "DISABLE WORKLOAD MANAGEMENT")]


def test_rollback_restores_the_version_before(admin):
    apply(admin, DAY + ACTIVATE)
    with pytest.raises(ServerError, match="no earlier version"):
        admin.run("ROLLBACK RESOURCE PLAN")
    apply(admin, WIDER)
    assert "It would restore version 1" in lines(admin, "EXPLAIN ROLLBACK RESOURCE PLAN")[0]
    assert lines(admin, "ROLLBACK RESOURCE PLAN") == [
        "Restored version 1 (resource plan day) as version 3.",
        "- " + BI.format(8), "+ " + BI.format(5)]
    assert enforced(admin) == [("day", 5)]
    assert "Nothing changed" in admin.value("ROLLBACK RESOURCE PLAN TO VERSION 1")
    assert versions(admin)[2:] == [(3, "day", "admin", "ROLLBACK TO VERSION 1")]
    with pytest.raises(ServerError, match="no version 9; the latest is 3"):
        admin.run("ROLLBACK RESOURCE PLAN TO VERSION 9")
    with pytest.raises(ServerError, match="expected VERSION"):
        admin.run("ROLLBACK RESOURCE PLAN TO 1")


def test_rollback_passes_over_a_stop_unless_asked_for_it(admin):
    apply(admin, DAY + ACTIVATE)
    admin.script("ALTER RESOURCE PLAN day DISABLE; ALTER POOL day.bi SET QUERY_PARALLELISM = 8;"
                 + ACTIVATE + "ROLLBACK RESOURCE PLAN")
    assert enforced(admin) == [("day", 5)]
    admin.run("ROLLBACK RESOURCE PLAN TO VERSION 2")
    assert enforced(admin) == []


def test_rollback_brings_back_a_dropped_plan_and_keeps_a_draft(admin):
    apply(admin, DAY + ACTIVATE)
    admin.script("DISABLE WORKLOAD MANAGEMENT; DROP RESOURCE PLAN day; ROLLBACK RESOURCE PLAN")
    assert enforced(admin) == [("day", 5)]
    admin.script("ALTER RESOURCE PLAN day DISABLE; ALTER POOL day.bi SET QUERY_PARALLELISM = 8;"
                 "ROLLBACK RESOURCE PLAN")
    assert admin.run("SELECT rp_name, query_parallelism FROM sys.wm_pools WHERE path = 'bi' "
                     "ORDER BY 1") == [("day", 5), ("day_old_0", 8)]


def test_only_administrators_apply_and_roll_back(serve):
    server, admin = serve(admins="admin")
    apply(admin, DAY + ACTIVATE)
    ann = server.connect("ann")
    assert BI.format(5) in lines(ann, "SHOW CREATE RESOURCE PLAN day")
    for sql in ("APPLY RESOURCE PLAN FROM 'CREATE RESOURCE PLAN x'", "ROLLBACK RESOURCE PLAN"):
        with pytest.raises(ServerError, match="only an administrator"):
            ann.run(sql)
    audit = "SELECT user_name, object FROM sys.audit_log WHERE event = 'PLAN_CHANGE'"
    assert until(lambda: admin.run(audit)) == [("admin", "day")]


def test_an_active_plan_that_no_longer_validates_stays_enforced(server, admin):
    apply(admin, DAY + ACTIVATE)
    server.stop()
    server.command += ["--set", "max_executors=6"]
    server.start()
    assert re.search("WARNING.*day no longer validates.*max_executors setting: 6", server.log())
    ann = server.connect("ann")
    assert ann.value("SELECT 1") == 1
    assert until(lambda: ann.run(
        "SELECT pool_path FROM sys.wm_query_history WHERE kind = 'QUERY'")) == [("bi",)]
