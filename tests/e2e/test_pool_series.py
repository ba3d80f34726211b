"""What the HTTP port says of the pools: their limits now, and their past."""

import signal
import sqlite3
import time
from contextlib import closing

import pytest

from harness.server import until
from web import get, get_json
from workloads import SMALL, activate, await_rows, create_plan, history, pool

MINUTE = 60 * 10 ** 6
HOUR = 60 * MINUTE
DAY = 24 * HOUR


def series(server, **parameters):
    shown = get_json(server, "/status/series?" + "&".join(f"{name}={value}"
                                                          for name, value in parameters.items()))
    return shown, {each["path"]: each for each in shown["pools"]}


def known(values):
    return [value for value in values if value is not None]


def test_the_series_survive_a_restart_with_switches_and_gaps(serve_gated):
    server, admin = serve_gated()
    activate(admin, "day", ann=pool(0.75, 1, max_fraction=0.9), bob=pool(0.25, 1))
    ann = server.connect("ann")
    first = ann.start(SMALL)
    await_rows(admin, first)
    second = ann.start(SMALL)
    until(lambda: max(known(series(server)[1]["ann"]["queued"])) > 0)
    for query in (first, second):
        query.rows()
    rows = [history(admin, query) for query in (first, second)]
    longest = max(row["queue_ms"] + row["execution_ms"] for row in rows)
    _, pools = series(server)
    assert (pools["ann"]["share"][-1], pools["ann"]["cap"][-1]) == (0.75, 0.9)
    create_plan(admin, "night", ann=pool(0.25, 1), bob=pool(0.75, 1))
    admin.run("ALTER RESOURCE PLAN night ACTIVATE")
    assert server.stop() == 0
    stopped = time.time()
    server.start()

    for days, step_ms in [(0.01, 60_000), (1, 300_000), (365, 3_600_000)]:
        shown, pools = series(server, **{"from": round(stopped * 1e6 - days * DAY)})
        ann = {name: known(values) for name, values in pools["ann"].items()}
        assert shown["step_ms"] == step_ms and len(shown["times"]) <= 90 * 24 + 1
        assert (sum(ann["ended"]), max(ann["peak_running"]), max(ann["peak_queued"])) == (2, 1, 1)
        assert max(ann["max_wait_ms"]) == rows[1]["queue_ms"]
        assert max(ann["p95_ms"]) == pytest.approx(longest, 0.05)
        assert max(ann["cores"]) > 0 and pools["ann"]["cores"][0] is None
        assert (pools["ann"]["share"][-1], pools["ann"]["cap"][-1]) == (0.25, None)
        assert [switch["plan"] for switch in shown["switches"]] == ["day", "night"]
        [gap] = shown["gaps"]
        assert gap["from"] < stopped * 1e6 < gap["to"]


def test_many_pools_are_summed_and_old_samples_go(server):
    assert server.stop() == 0
    now = round(time.time() * 1e6)
    start = now - now % HOUR - 10 * DAY
    samples = [(HOUR, start, f"p{number:02}", (number + 1) * HOUR // 100) for number in range(15)]
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as database, database:
        database.executemany(
            "INSERT INTO pool_samples VALUES (?, ?, ?, ?, 0, 0, 0, 0, 1, 0, 0, '')",
            [*samples, (MINUTE, start, "old", 1), (HOUR, start - 90 * DAY, "", 1)])
        database.execute("INSERT INTO server_spells VALUES (?, ?, 8, '{}')", (start, start + HOUR))
    server.start()
    hours = {"from": start, "to": start + 2 * HOUR}
    shown, pools = series(server, **hours)
    assert list(pools) == [f"p{number:02}" for number in range(14, 2, -1)] + ["<other>"]
    assert (pools["p14"]["cores"], pools["<other>"]["cores"]) == ([0.15, None], [0.06, None])
    assert (len(shown["paths"]), shown["cores"]) == (15, [8, None])
    assert shown["gaps"] == [{"from": start + HOUR, "to": start + 2 * HOUR}]
    assert [each["cores"] for each in series(server, pool="p00", **hours)[1].values()] == [
        [0.01, None]]
    assert server.stop() == 0
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as database:
        assert database.execute("SELECT count(*) FROM pool_samples WHERE start_time <= ?",
                                [start]).fetchall() == [(15,)]


def test_the_present_has_limits_and_is_served_while_the_server_drains(serve_gated):
    server, admin = serve_gated(shutdown_grace="1m")
    activate(admin, "p", ann=pool(0.2, 1, max_fraction=0.5, max_queued=0, queue_timeout="'2s'",
                                  scheduling_policy="'fifo'"), bob=pool(0.8, 1))
    query = server.connect("ann").start(SMALL)
    await_rows(admin, query)
    now = get_json(server, "/status/now?limit=0")
    assert {each["path"]: (each["cap"], each["policy"], each["limits"])
            for each in now["pools"]} == {
        "ann": (0.5, "fifo", {"max_queued": 0, "queue_timeout": 2000}),
        "bob": (None, None, {}), "<unmanaged>": (None, None, {})}
    assert (now["is_draining"], now["running"]["count"], now["running"]["rows"]) == (False, 1, [])
    server.process.send_signal(signal.SIGTERM)
    until(lambda: get_json(server, "/status/now")["is_draining"])
    for path in ("/", "/status/live", "/status/history", "/status/series",
                 f"/status/query?id={query.id}"):
        assert get(server, path).status == 200
    assert server.stop() == 0


def test_a_crash_leaves_a_gap_from_the_last_thing_stored(server):
    admin = server.connect()
    admin.run("SELECT 1")
    activate(admin, "p", ann=pool(1, 1))
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as database:
        until(lambda: database.execute("SELECT count(*) FROM server_spells").fetchone() == (2,))
    server.stop(signal.SIGKILL)
    server.start()
    shown, pools = series(server)
    [gap], [switch] = shown["gaps"], shown["switches"]
    assert switch["time"] <= gap["from"] < gap["to"]
    assert sum(known(pools["<unmanaged>"]["ended"])) == 1
