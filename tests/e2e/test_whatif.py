"""SIMULATE and `penstock plan advise`, on real history and on history made to measure."""

import re
import subprocess
import time
from datetime import datetime, timedelta, timezone

import pytest

from harness.client import CANCELED, PATIENCE, RUNNING
from harness.history import finished, insert
from harness.server import SOURCE
from test_shell import PENSTOCK, shell
from workloads import (ENDLESS, SMALL, activate, await_rows, await_work, create_plan, fails,
                       history, log_of, pool, records, trigger)

SCAN = "SELECT max(md5(digest)) FROM numbers WHERE n < 100000"
FIGURES = ["queries", "p95_ms", "p50_ms", "queue_p95_ms", "moves", "kills", "rejections"]


def simulate(admin, clauses):
    return {row["pool_path"]: row for row in records(admin, f"SIMULATE RESOURCE PLAN {clauses}")}


def advise(server, *options):
    return subprocess.run([PENSTOCK, "plan", "advise", "-u", server.url, *options], text=True,
                          capture_output=True, timeout=PATIENCE)


def definitions(admin):
    return [admin.run(f"SHOW CREATE RESOURCE PLAN `{name}`")
            for name, in admin.run("SELECT name FROM sys.wm_resourceplans ORDER BY 1")]


@pytest.fixture
def rivals(server, admin):
    """On two cores bi takes 10 s alone, and 10 s over its fraction beside the long job of etl."""
    activate(admin, "daytime", bi=pool(0.2, 2), etl=pool(0.8, 2))
    start = time.time() - 3600
    insert(server, [finished("etl", start, 2000, 2), finished("bi", start + 10, 20, 2)])
    return server


def test_real_queries_are_replayed_under_a_plan_in_any_state(server, admin):
    def replay():
        """Which of the administrator's own statements count depends on the machine's speed."""
        return {path: row for path, row in simulate(admin, "p").items() if path != "upkeep"}

    for user in "bi", "bi", "etl", "other":
        server.connect(user).run(SCAN)
    create_plan(admin, "p", trigger("p.big", "BYTES_READ > 1 DO KILL", "POOL etl")
                + "CREATE USER MAPPING 'admin' IN p TO upkeep",
                bi=pool(0.4, 1), etl=pool(0.4, 1), upkeep=pool(0.2, 1))
    enabled = replay()
    assert list(enabled["bi"]) == ["pool_path", *FIGURES, *(f"recorded_{name}" for name in FIGURES)]
    assert {path: (row["queries"], row["kills"], row["recorded_kills"], row["p95_ms"] is None)
            for path, row in enabled.items()} == {
        "bi": (2, 0, 0, False), "etl": (1, 1, 0, True), "<unmanaged>": (1, 0, 0, False)}
    for change in "DISABLE", "ENABLE ACTIVATE":
        admin.run(f"ALTER RESOURCE PLAN p {change}")
        before = definitions(admin)
        assert replay() == enabled
        assert definitions(admin) == before
    with fails("big"):
        server.connect("etl").run(SCAN)
    row = replay()["etl"]
    assert (row["kills"], row["recorded_kills"]) == (2, 1)


def test_what_a_replay_needs_is_recorded(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", bi=pool(0.5, 2), etl=pool(0.5, 2))
    client = server.connect("bi", wmpool="bi")
    working, waiting = client.start(ENDLESS), client.start(SMALL)
    await_work(admin, working, 100)
    await_rows(admin, waiting)
    admin.run(f"MOVE QUERY '{working.id}' TO etl")
    admin.run(f"KILL QUERY '{working.id}'")
    time.sleep(0.2)
    waiting.rows()
    worked, waited = history(admin, working), history(admin, waiting)
    assert worked["session_id"] == waited["session_id"]
    assert (worked["requested_pool"], worked["moves"], worked["input_files"]) == ("bi", 1, 2)
    cpu_us = 1000 * worked["cpu_ms"]
    assert cpu_us // worked["machine_cores"] <= worked["busy_us"] <= cpu_us + 1000
    assert 1 <= worked["peak_threads"] <= worked["machine_cores"]
    assert waited["stall_us"] > 0
    row = simulate(admin, "p")["bi"]
    assert (row["recorded_queries"], row["recorded_moves"], row["kills"]) == (2, 1, 0)
    assert "The work of 1 that did not run to the end is estimated" in log_of(
        admin, "SIMULATE ACTIVE RESOURCE PLAN")


def test_recorded_groups_and_applications_are_routed_anew(server, admin):
    start = time.time() - 60
    insert(server, [finished("ann", start, 1, user_groups='["staff", "analysts"]'),
                    finished("bob", start, 1, application="Tableau"),
                    finished("eve", start, 1, requested_pool="bi"),
                    finished("etl", start, 1)])
    create_plan(admin, "p", """CREATE GROUP MAPPING 'analysts' IN p TO bi;
        CREATE APPLICATION MAPPING 'tableau' IN p TO bi""", bi=pool(0.5, 1), etl=pool(0.5, 1))
    rows = simulate(admin, "p WITH CORES=8").values()
    assert [(row["queries"], row["rejections"]) for row in rows] == [(2, 0), (1, 0), (1, 1)]
    assert [row["p95_ms"] for row in rows] == pytest.approx([2000, 1000, None], abs=2)


def test_cores_and_load_change_the_prediction_and_not_the_record(rivals, admin):
    for options, queries, p95_ms in [("CORES=2", 1, 50000), ("CORES=4", 1, 25000),
                                     ("LOAD=2, CORES=2", 2, 100000)]:
        row = simulate(admin, f"daytime WITH {options}")["bi"]
        assert (row["queries"], row["p95_ms"]) == (queries, pytest.approx(p95_ms, rel=0.05))
        assert (row["recorded_queries"], row["recorded_p95_ms"]) == (1, 10000)


def test_the_period_is_the_last_day_unless_it_is_given(server, admin):
    create_plan(admin, "p", bi=pool(1, 1))
    now = datetime.now(timezone.utc)
    insert(server, [finished("bi", now.timestamp() - 3600 * hours, 1) for hours in (1, 3, 23, 25)])
    then = now - timedelta(hours=2)
    for period, queries in [
            ("", 3), ("FROM '2 days ago' TO 'now'", 4), ("TO '2h ago'", 3),
            (f"FROM '{then:%F %T}'", 1), (f"FROM ' {then:%Y/%m/%d %H:%M} UTC '", 1),
            (f"FROM '{then.astimezone(timezone(timedelta(hours=-5))).isoformat()}'", 1),
            ("FROM '2001-01-01' TO '2001-01-02'", 0)]:
        assert simulate(admin, f"p {period}")["bi"]["queries"] == queries, period


def test_a_time_is_read_in_its_zone(admin):
    create_plan(admin, "p", bi=pool(1, 1))
    for zone in "Europe/Paris", "+02:00", "+0200", "+02":
        [notice] = log_of(admin, f"SIMULATE RESOURCE PLAN p FROM '2025-03-31 14:30 {zone}'")
        assert "from 2025-03-31 12:30:00 to" in notice


def test_a_bad_question_is_refused_with_its_cause(rivals, admin):
    admin.script("""CREATE RESOURCE PLAN broken;
        CREATE POOL broken.a WITH ALLOC_FRACTION=0.9, QUERY_PARALLELISM=1;
        CREATE POOL broken.b WITH ALLOC_FRACTION=0.9, QUERY_PARALLELISM=1""")
    for clauses, cause in [
            ("nope", "nope"), ("broken", "(?i)fraction"),
            ("daytime FROM '03/04/2025'", "Write the year first"),
            ("daytime FROM '2025-02-30'", "Invalid time"),
            ("daytime FROM '2025-01-01 10:00 Mars/Olympus'", "Invalid time"),
            ("daytime FROM '2025-01-01 10:00 UTC+2'", r"such as Europe/Paris or \+02:00"),
            ("daytime TO '2025-01-01 10:00 GMT-05'", "Invalid time"),
            ("daytime TO '2025-01-01 10:00 right/UTC'", "Invalid time"),
            ("daytime FROM '1h ago' TO '2h ago'", "FROM must be before TO"),
            ("daytime WITH CORES=0", "from 1 to 1024"), ("daytime WITH CORES=1.5", "whole number"),
            ("daytime WITH LOAD=0", "above 0"), ("daytime WITH LOAD=101", "at most 100")]:
        with fails(cause):
            simulate(admin, clauses)


def test_only_administrators_replay(start_server):
    ann = start_server(admins="admin").connect("ann")
    for sql in "SIMULATE RESOURCE PLAN p", "ADVISE RESOURCE PLAN p FOR 'bi:p95<1s'":
        with fails("replay query history"):
            ann.run(sql)


def test_a_long_search_holds_nothing_up_and_can_be_stopped(rivals, admin):
    start = time.time() - 3000
    insert(rivals, (finished("bi", start + n / 5, 0.3, 2) for n in range(10001)))
    with fails("at most 1000000 queries"):
        simulate(admin, "daytime WITH LOAD=100")
    search = "ADVISE ACTIVE RESOURCE PLAN FOR 'bi:p95<1ms' WITH LOAD=20"
    cancelled, left_running = admin.start(search), admin.start(search)
    assert len(admin.run(SMALL)) == 3
    cancelled.cancel()
    assert cancelled.state() == CANCELED
    assert simulate(admin, "daytime TO '50 min ago' WITH CORES=2")["etl"]["queries"] == 1
    assert left_running.state() == RUNNING
    assert rivals.stop() == 0


def test_advice_is_a_script_that_meets_the_goal(rivals, admin):
    before = definitions(admin)
    done = advise(rivals, "--goal", "bi:p95<15s", "--cores", "2")
    assert done.returncode == 0, done.stderr
    assert definitions(admin) == before
    assert shell(rivals.url, "--silent", "-f", "/dev/stdin", input=done.stdout).returncode == 0
    assert admin.run("SELECT name, status FROM sys.wm_resourceplans ORDER BY 1") == [
        ("daytime", "ACTIVE"), ("daytime_old_0", "DISABLED")]
    assert 14500 < simulate(admin, "daytime WITH CORES=2")["bi"]["p95_ms"] < 15000
    again = advise(rivals, "--goal", "BI:P95 < 15 s", "--cores", "2",
                   *(f"--goal=etl:p{percent}<1h" for percent in range(1, 32)))
    assert "already meets the goals" in again.stdout and "ALTER" not in again.stdout


def test_advice_applies_to_a_draft_with_an_odd_name_and_an_automatic_pool(rivals, admin):
    admin.script("""CREATE RESOURCE PLAN `my plan` WITH QUERY_PARALLELISM=4;
        CREATE POOL `my plan`.bi WITH ALLOC_FRACTION=0.1, QUERY_PARALLELISM=1;
        CREATE USER MAPPING 'bi' IN `my plan` TO bi""")
    done = advise(rivals, "--plan", "my plan", "--goal", "bi:p95<15s", "--cores", "2",
                  "--from", "2h ago", "--to", "now", "--load", "1")
    admin.script(re.sub(r"(?m)^--.*", "", done.stdout))
    assert simulate(admin, "`my plan` WITH CORES=2")["bi"]["p95_ms"] < 15000


def test_when_no_plan_meets_the_goal_advice_says_how_many_cores_would(rivals):
    done = advise(rivals, "--goal", "bi:p95<4.5s", "--cores", "2")
    assert (done.returncode, done.stdout) == (1, "")
    assert "on 2 cores" in done.stderr and "5 cores would" in done.stderr
    assert [advise(rivals, "--goal", "bi:p95<4.5s", "--cores", cores).returncode
            for cores in "45"] == [1, 0]


def test_advice_that_cannot_be_given_says_why(rivals):
    for options, cause in [
            ([], "needs a goal"), (["--goal", "bi"], "cannot be read"),
            (["--goal", "it's:p95<1s"], "it's"), (["--goal=bi:p95<1s"] * 33, "at most 32"),
            (["--goal", "x" * 2000], "too long"),
            (["--goal", "bi:p95<1s", "--to", "5 o'clock"], "'5 o'clock' after TO"),
            (["--goal", "bi:p95<1s", "--cores", "two"], "takes a number"),
            (["--goal", "bi:p95<1s", "--from", "1 min ago"], "nothing to advise from")]:
        done = advise(rivals, *options)
        assert done.returncode and not done.stdout and cause in done.stderr, done.stderr


def test_the_manual_examples_run(server, admin):
    insert(server, [finished("bi", time.time() - 60, 1)])
    activate(admin, "daytime", bi=pool(0.5, 2), etl=pool(0.5, 2))
    admin.script(re.findall(r"```sql\n(.*?)```", (SOURCE / "docs/what-if.md").read_text(), re.S)[0])
    assert simulate(admin, "trial")["bi"]["queries"] == 1
