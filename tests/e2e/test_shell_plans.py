"""The example plans and the switch script in etc/."""

import os
import subprocess

import pytest

from harness.client import PATIENCE
from harness.server import SOURCE, until
from test_shell import PENSTOCK, output, shell

ETC = SOURCE / "etc"


def load(server, path):
    done = shell(server.url, "--silent", "-f", path)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def switch(server, plan, *options):
    return subprocess.run([ETC / "switch-plan", plan, "-u", server.url, *options], text=True,
                          capture_output=True, timeout=PATIENCE,
                          env={**os.environ, "PENSTOCK": PENSTOCK})


def active(admin):
    return admin.run("SELECT name FROM sys.wm_resourceplans WHERE status = 'ACTIVE'")


@pytest.fixture
def by_day(server):
    load(server, ETC / "day-plan.sql")
    load(server, ETC / "night-plan.sql")
    assert switch(server, "day_plan").returncode == 0
    return server


def test_switching_is_quiet_and_can_be_repeated(by_day, admin):
    for plan in "night_plan", "night_plan", "DAY_PLAN":
        done = switch(by_day, plan)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        assert active(admin) == [(plan.lower(),)]
        assert admin.run(f"ALTER RESOURCE PLAN {plan} VALIDATE") == []


@pytest.mark.parametrize("plan", ["day_plan", "night_plan"])
def test_the_plans_route_as_they_say(by_day, admin, plan):
    switch(by_day, plan)
    for user, ending in ("ann", ";applicationName=Tableau"), ("bob", ""), ("etl", ""):
        output(by_day.url + ending, "SELECT max(n) FROM numbers", "-n", user)
    sql = "SELECT user_name, pool_path FROM sys.wm_query_history WHERE kind = 'QUERY' ORDER BY 1"
    until(lambda: len(admin.run(sql)) == 3)
    assert admin.run(sql) == [("ann", "bi"), ("bob", "default"), ("etl", "etl")]


def test_running_the_files_again_changes_nothing(by_day, admin):
    def shown():
        return [admin.run(f"SHOW RESOURCE PLAN {plan}") for plan in ("day_plan", "night_plan")]

    before = shown()
    for name in ["day-plan.sql", "night-plan.sql"] * 2:
        load(by_day, ETC / name)
    assert shown() == before
    assert active(admin) == [("day_plan",)]
    assert admin.value("SELECT count(*) FROM sys.wm_resourceplans") == 4


def test_an_edit_takes_effect_only_if_it_is_valid(by_day, admin, tmp_path):
    text, edited = (ETC / "day-plan.sql").read_text(), tmp_path / "edited.sql"
    share = "SELECT alloc_fraction FROM sys.wm_pools WHERE rp_name = 'day_plan' AND path = 'bi'"
    edited.write_text(text.replace("0.75", "0.5"))
    assert shell(by_day.url, "-f", edited).returncode == 2
    assert admin.value(share) == 0.75
    edited.write_text(text.replace("0.75", "0.5").replace("0.15", "0.4"))
    load(by_day, edited)
    assert (admin.value(share), active(admin)) == (0.5, [("day_plan",)])


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_a_failed_switch_says_why_and_exits_non_zero(by_day, admin, options):
    done = switch(by_day, "missing", *options)
    assert done.returncode == 1 and "missing" in done.stderr
    assert active(admin) == [("day_plan",)]


@pytest.mark.parametrize("name", [
    "", "--help", "night_plan\n", "${hivevar:x}", "night_plan` ENABLE ACTIVATE --",
    "night_plan ENABLE; DISABLE WORKLOAD MANAGEMENT",
])
def test_a_name_cannot_carry_sql(by_day, admin, name):
    done = switch(by_day, name)
    assert done.returncode == 1 and done.stderr.startswith("Usage: ")
    assert active(admin) == [("day_plan",)]
