"""/metrics, against the SYS views, the manual and promtool."""

import itertools
import re
import subprocess

import pytest

from harness.server import SOURCE, until
from web import get, scrape
from workloads import (ENDLESS, SMALL, activate, await_rows, await_work, create_plan, fails,
                       history, live, places, pool, trigger)

MANUAL = (SOURCE / "docs/monitoring.md").read_text()


@pytest.fixture(scope="module")
def promtool():
    path = subprocess.check_output([SOURCE / "scripts/fetch-promtool"], text=True).strip()

    def check(*arguments, text=""):
        result = subprocess.run([path, "check", *arguments], input=text, text=True,
                                capture_output=True)
        assert result.returncode == 0, result.stdout + result.stderr
    return check


def test_promtool_accepts_them_whatever_the_names(server, admin, promtool):
    promtool("metrics", text=get(server, "/metrics").text)
    name = 'a"b\\c\nd é}'
    admin.script(f"""CREATE RESOURCE PLAN `{name}`;
        CREATE POOL `{name}`.`{name}` WITH {pool(0.5, 1, memory_limit="'1GB'")};
        ALTER RESOURCE PLAN `{name}` ENABLE ACTIVATE""")
    admin.run(SMALL)
    promtool("metrics", text=get(server, "/metrics").text)
    found = scrape(server)
    assert found["plan_info", name] == 1
    assert found["pool_configured_share_ratio", name] == 0.5
    assert found["pool_memory_limit_bytes", name] == 1 << 30
    assert ("pool_memory_limit_bytes", "default") not in found


def test_the_manual_lists_every_metric_and_its_examples_are_valid(server, promtool, tmp_path):
    served = dict(re.findall(r"^# TYPE (\w+) (\w+)$", get(server, "/metrics").text, re.M))
    assert dict(re.findall(r"^\| `(\w+)` \| (\w+) \|", MANUAL, re.M)) == served
    config, rules = re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)
    alerted_on = {name.removesuffix("_bucket") for name in re.findall(r"penstock_\w+", rules)}
    assert alerted_on <= set(served)
    (tmp_path / "config.yml").write_text(config)
    (tmp_path / "rules.yml").write_text(rules)
    promtool("config", "--syntax-only", tmp_path / "config.yml")
    promtool("rules", tmp_path / "rules.yml")


def test_a_wait_goes_on_through_plan_switches(serve_gated):
    server, admin = serve_gated()
    for name in "q", "r":
        create_plan(admin, name, etl=pool(1, 1, queue_timeout="1s"))
    activate(admin, "p", etl=pool(1, 1))
    etl = server.connect("etl")
    running, waiting = etl.start(SMALL), etl.start(SMALL)
    until(lambda: scrape(server)["pool_longest_wait_seconds", "etl"] > 1)
    activate(admin, "o", etl=pool(1, 1))
    assert scrape(server)["pool_longest_wait_seconds", "etl"] > 1

    plans = itertools.cycle("qr")
    until(lambda: admin.run(f"ALTER RESOURCE PLAN {next(plans)} ACTIVATE")
          or not live(admin, waiting))
    with fails("QUEUE_TIMEOUT of 1s"):
        waiting.wait()
    assert history(admin, waiting)["queue_ms"] >= 2000
    assert places(admin, running) == ["RUNNING etl"]


def test_gauges_and_counters_follow_the_queries(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", trigger("p.note", "ROWS_RETURNED > 0 DO LOG", "POOL etl"),
             etl=pool(0.25, 1, max_queued=1), bi=pool(0.75, 2))
    etl = server.connect("etl")
    first = etl.start(SMALL)
    await_rows(admin, first)
    second = etl.start(SMALL)
    with fails("MAX_QUEUED"):
        etl.run(SMALL)
    with fails("missing"):
        etl.run("SELECT * FROM missing")

    found = scrape(server)
    assert [found[f"pool_{name}", "etl"] for name in (
        "running_queries", "queued_queries", "paused_queries", "query_parallelism",
        "configured_share_ratio")] == [1, 1, 0, 1, 0.25]
    assert found["pool_longest_wait_seconds", "etl"] > found["pool_longest_wait_seconds", "bi"] == 0
    assert (found["sessions",], found["connections",], found["busy_executors",]) == (2, 2, 1)

    first.rows(), second.rows()
    rows = [history(admin, operation) for operation in (first, second)]
    found = scrape(server)
    assert {key[1:]: value for key, value in found.items()
            if key[0] in ("pool_queries_total", "pool_trigger_firings_total") and value} == {
        ("etl", "FINISHED"): 2, ("etl", "REJECTED"): 1, ("etl", "FAILED"): 1, ("etl", "LOG"): 2}
    assert found["pool_returned_rows_total", "etl"] == 6
    assert found["pool_read_bytes_total", "etl"] == sum(row["bytes_read"] for row in rows)
    assert found["pool_queue_wait_seconds_count", "etl"] == 4
    seconds = [(row["queue_ms"] + row["execution_ms"]) / 1000 for row in rows]
    assert found["pool_query_duration_seconds_sum", "etl"] == pytest.approx(sum(seconds))
    buckets = {float(key[2]): value for key, value in found.items()
               if key[:2] == ("pool_query_duration_seconds_bucket", "etl")}
    assert len(buckets) == 16
    assert buckets == {bound: sum(value <= bound for value in seconds) for bound in buckets}


def test_cpu_counts_while_a_query_runs_and_stays_where_it_was_used(server, admin):
    activate(admin, "p", trigger("p.slow", "CPU_MILLISECONDS > 200 DO MOVE TO etl", "POOL bi"),
             etl=pool(0.25, 1), bi=pool(0.75, 1))
    query = server.connect("bi").start(ENDLESS)
    await_work(admin, query, 400)
    until(lambda: scrape(server)["pool_cpu_seconds_total", "etl"] > 0)
    query.cancel()
    total = history(admin, query)["cpu_ms"]
    before_move = admin.value("SELECT counter_value FROM sys.wm_trigger_events")
    admin.run("DISABLE WORKLOAD MANAGEMENT")
    found = scrape(server)
    # The pools also pay for calls, and for starting and tidying processes.
    for path, used_ms in [("bi", before_move), ("etl", total - before_move)]:
        assert used_ms - 1 <= found["pool_cpu_seconds_total", path] * 1000 < total
    assert ("pool_running_queries", "bi") not in found


def test_pools_past_the_bound_are_summed_until_there_is_room(serve):
    server, admin = serve(max_executors=1000, history_retention=0)
    admin.run("CREATE RESOURCE PLAN wide")
    for number in range(510):
        admin.run(f"CREATE POOL wide.p{number:03} WITH {pool(0.001, 1)}")
    admin.run("ALTER RESOURCE PLAN wide ENABLE ACTIVATE")
    found = scrape(server)
    assert len({key[1] for key in found if key[0].startswith("pool_")}) == 501
    assert found["pool_query_parallelism", "<other>"] == 13
    assert sum(value for key, value in found.items()
               if key[0] == "pool_configured_share_ratio") == pytest.approx(1)

    activate(admin, "narrow", bi=pool(1, 1))
    assert ("pool_queries_total", "p000", "FINISHED") not in scrape(server)
    server.connect("bi").run(SMALL)
    until(lambda: scrape(server)["pool_queries_total", "bi", "FINISHED"] == 1)
