"""Schedules on a real clock. Their arithmetic, and jumps of the clock, are in the unit tests."""

import signal
import sqlite3
import time
from contextlib import closing
from urllib.request import urlopen

import pytest

from harness.client import ServerError
from harness.server import SOURCE, until

PLANS = ("CREATE RESOURCE PLAN day; CREATE RESOURCE PLAN etl;"
         "ALTER RESOURCE PLAN day ENABLE ACTIVATE")
NIGHT = "CREATE SCHEDULE night CRON '0 20 * * 1-5' TIME ZONE 'Europe/Paris' ACTIVATE etl"
WEEK = 7 * 86400 * 10**6
LAST = "SELECT last_status, last_reason FROM sys.wm_schedules WHERE last_status IS NOT NULL"


def enforced(client):
    return client.value("SELECT DISTINCT rp_name FROM sys.wm_pool_status")


def restart_after_a_week(server, *more):
    """Makes it look as if the server had been down for a week."""
    server.stop()
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as db, db:
        db.execute(f"UPDATE schedules SET next_time = next_time - {WEEK}")
        db.execute(f"UPDATE plan_versions SET activation_time = activation_time - {WEEK}")
        for sql in more:
            db.execute(sql)
    server.start()
    return server.connect()


def failures(server):
    """The failed switches since the start, and the schedules whose last switch failed."""
    with urlopen(f"http://127.0.0.1:{server.http_port}/metrics") as metrics:
        values = dict(line.rsplit(" ", 1) for line in metrics.read().decode().splitlines())
    return (int(values["penstock_failed_plan_switches_total"]),
            int(values["penstock_failing_schedules"]))


def schedule_soon(admin):
    """In the zone that it picks, a minute begins in two seconds. False if it missed that."""
    due = int(time.time()) + 2
    admin.script("DROP SCHEDULE IF EXISTS soon; CREATE SCHEDULE soon CRON '* * * * *' "
                 f"TIME ZONE '+00:00:{-due % 60:02}' ACTIVATE etl")
    return time.time() < due


def test_a_schedule_switches_on_time(admin):
    admin.script(PLANS)
    until(lambda: schedule_soon(admin))
    assert until(lambda: admin.run(LAST)) == [("DONE", None)]
    until(lambda: enforced(admin) == "etl")
    assert admin.run("SELECT rp_name, author, cause, activation_time >= last_time "
                     "FROM sys.wm_plan_versions JOIN sys.wm_schedules USING (rp_name, author)") == [
        ("etl", "admin", "SCHEDULE soon", True)]
    until(lambda: admin.run("SELECT 1 FROM sys.audit_log WHERE detail LIKE 'Schedule soon act%'"))


def test_a_missed_switch_is_made_at_start_up_and_not_again(server, admin):
    admin.script(f"{PLANS}; {NIGHT}")
    admin = restart_after_a_week(server)
    assert enforced(admin) == "etl"
    admin.run("ALTER RESOURCE PLAN day ACTIVATE")
    server.stop()
    server.start()
    assert enforced(server.connect()) == "day"


def test_a_missed_switch_gives_way_to_a_later_one_by_hand(server, admin):
    admin.script(f"{PLANS}; {NIGHT}")
    admin = restart_after_a_week(
        server, f"UPDATE plan_versions SET activation_time = {time.time_ns() // 1000}")
    assert enforced(admin) == "day"
    assert admin.run(LAST) == [("SKIPPED", "admin has switched plans by hand since")]


def test_a_failed_switch_shows_in_the_view_the_log_and_the_metrics(server, admin):
    admin.script(f"{PLANS}; {NIGHT}")
    [notice] = admin.start("ALTER RESOURCE PLAN etl DISABLE", wait=True).log()
    assert "Schedule night will fail" in notice
    admin = restart_after_a_week(server)
    assert enforced(admin) == "day"
    [(status, reason)] = admin.run(LAST)
    assert status == "FAILED" and "etl is disabled" in reason
    assert f"Schedule night failed to activate resource plan etl: {reason}" in server.log()
    assert failures(server) == (1, 1)
    server.stop()
    server.start()
    assert failures(server) == (0, 1)
    server.connect().run("ALTER RESOURCE PLAN etl ENABLE")
    restart_after_a_week(server)
    assert failures(server) == (0, 0)


def test_an_enabled_plan_that_no_longer_validates_is_not_put_in_force(server, admin):
    admin.script(f"{PLANS}; ALTER POOL etl.default SET QUERY_PARALLELISM = 9; {NIGHT}")
    server.command += ["--set", "max_executors=6"]
    admin = restart_after_a_week(server)
    [(status, reason)] = admin.run(LAST)
    assert status == "FAILED" and "max_executors setting: 6" in reason
    for sql in ("ALTER RESOURCE PLAN etl ACTIVATE", NIGHT.replace("night", "other")):
        with pytest.raises(ServerError, match="etl is invalid"):
            admin.run(sql)
    assert enforced(admin) == "day"


def test_a_scheduled_plan_keeps_its_name(admin):
    admin.script(f"{PLANS}; {NIGHT}; ALTER RESOURCE PLAN etl DISABLE")
    before = admin.run("SHOW RESOURCE PLANS")
    for sql in ("DROP RESOURCE PLAN IF EXISTS etl", "ALTER RESOURCE PLAN etl RENAME TO x",
                "REPLACE RESOURCE PLAN day WITH etl", "REPLACE ACTIVE RESOURCE PLAN WITH etl",
                "ALTER RESOURCE PLAN etl ACTIVATE WITH REPLACE"):
        with pytest.raises(ServerError, match="schedule night activates it"):
            admin.run(sql)
        assert admin.run("EXPLAIN " + sql)[1][0].startswith("It would fail")
        assert admin.run("SHOW RESOURCE PLANS") == before
    admin.script("CREATE RESOURCE PLAN x; REPLACE RESOURCE PLAN etl WITH x;"
                 "DROP SCHEDULE night; DROP RESOURCE PLAN etl")
    assert admin.run("SELECT * FROM sys.wm_schedules") == []


def test_a_schedule_is_checked_when_it_is_created(serve):
    server, admin = serve(admins="admin")
    admin.script(PLANS + "; CREATE RESOURCE PLAN bad; ALTER POOL bad.default SET ALLOC_FRACTION=0")
    assert admin.run("EXPLAIN " + NIGHT)[1] == ("It would succeed",)
    assert "20:00 CE" in admin.start(NIGHT, wait=True).log()[-1]
    admin.script(NIGHT.replace("night", "IF NOT EXISTS night") + "; DROP SCHEDULE IF EXISTS x")
    for sql, message in [(NIGHT, "already exists"), ("DROP SCHEDULE x", "does not exist"),
                         ("CREATE SCHEDULE x CRON '0 25 * * *' ACTIVATE day", "Invalid hour"),
                         ("CREATE SCHEDULE x CRON '0 2 * * *' ACTIVATE y", "y does not exist"),
                         ("CREATE SCHEDULE x CRON '0 2 * * *' ACTIVATE bad", "bad is invalid")]:
        with pytest.raises(ServerError, match=message):
            admin.run(sql)
    ann = server.connect("ann")
    for sql in (NIGHT, "DROP SCHEDULE night"):
        with pytest.raises(ServerError, match="only an administrator"):
            ann.run(sql)
    assert ann.run("SELECT name, cron, time_zone, rp_name, author FROM sys.wm_schedules") == [
        ("night", "0 20 * * 1-5", "Europe/Paris", "etl", "admin")]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT], ids=lambda how: how.name)
def test_statements_that_are_stored_as_the_server_stops_are_audited(serve, how):
    server, admin = serve(shutdown_grace="30s")
    senders = {sql: server.connect() for sql in ("CREATE RESOURCE PLAN etl", NIGHT)}
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as db:
        db.execute("BEGIN IMMEDIATE")
        for sql, client in senders.items():
            client.send("ExecuteStatement", {1: client.session, 2: sql})
            admin.run("SET")  # by its answer, the statement waits for the lock
        server.process.send_signal(how)
        until(lambda: "Stopping" in server.log())
    assert server.process.wait() == 0
    server.start()
    admin = server.connect()
    kept = admin.run("SELECT name FROM sys.wm_resourceplans UNION ALL "
                     "SELECT name FROM sys.wm_schedules ORDER BY 1")
    assert kept == admin.run(
        "SELECT object FROM sys.audit_log WHERE event = 'PLAN_CHANGE' ORDER BY 1")
    assert kept == [("etl",), ("night",)] or how == signal.SIGINT


def test_the_manual_example_runs(admin):
    example = (SOURCE / "docs/schedules.md").read_text().split("```")[1].removeprefix("sql")
    admin.script("CREATE RESOURCE PLAN day_plan; CREATE RESOURCE PLAN night_plan;" + example)
    assert admin.run("SELECT name FROM sys.wm_schedules ORDER BY 1") == [("evening",), ("morning",)]
