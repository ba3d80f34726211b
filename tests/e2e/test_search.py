"""Finding queries through the HTTP port: history, live queries, and one by its id."""

import itertools
import random
import time
from urllib.parse import urlencode

import pytest

from harness.history import finished, insert, insert_many
from harness.server import Server, until
from web import get, get_json
from workloads import SMALL, activate, await_rows, history, pool, trigger

BEGAN = round(time.time()) - 3600
FINGERPRINT = "00000000000000ab"
KEYS = {
    "time": lambda row: row["end_time"],
    "duration": lambda row: row["elapsed_ms"] or row["queue_ms"] + row["execution_ms"],
    "cpu": lambda row: row["cpu_ms"],
    "queue": lambda row: row["queue_ms"],
    "user": lambda row: row["user_name"].encode().lower(),
    "pool": lambda row: row["pool_path"] or "",
    "state": lambda row: row["state"],
}
FILTERS = {
    "from": lambda row, value: row["end_time"] >= value,
    "to": lambda row, value: row["end_time"] < value,
    "user": lambda row, value: row["user_name"].lower() == value.lower(),
    "pool": lambda row, value: row["pool_path"] == value,
    "state": lambda row, value: row["state"] == value,
    "fingerprint": lambda row, value: row["fingerprint"] == value,
    "text": lambda row, value: value.lower() in f"{row['statement']} {row['reason']}".lower(),
    "kind": lambda row, value: value in ("ALL", row["kind"]),
}


def made_up(chance):
    """Many tie in each key, and in their time too."""
    pick = chance.choice
    return finished(
        pick(["ann", "Ann", "bob", "bob", "Émile", "émile", "Ирина"]),
        BEGAN + chance.randrange(20), 0,
        pool_path=pick(["bi", "etl", "etl.night", None]), cpu_ms=chance.randrange(30),
        state=pick(["FINISHED"] * 3 + ["FAILED", "KILLED"]), queue_ms=pick([0, 0, 0, 5, 700]),
        elapsed_ms=pick([None, 3, 40, 900]), execution_ms=pick([3, 35]),
        fingerprint=pick([None, FINGERPRINT]), kind=pick(["QUERY"] * 5 + ["OTHER"]),
        statement=pick(["SELECT '100%'", "SELECT a_b", "SELECT axb, 100", "SELECT 'ÉTÉ'"]),
        reason=pick(["", "", "by trigger Slow"]))


ROWS = [made_up(random.Random(seed)) for seed in range(80)]


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("past") / "server", admins="admin") as server:
        insert(server, ROWS)
        yield server


def pages(server, route, viewer="admin", **parameters):
    while True:
        page = get_json(server, f"/status/{route}?{urlencode(parameters)}", viewer)
        yield page
        if not page["next"]:
            return
        parameters["after"] = page["next"]


def found(*arguments, **parameters):
    return [row["query_id"] for page in pages(*arguments, **parameters) for row in page["rows"]]


def expected(sort="time", order="desc", **filters):
    filters.setdefault("kind", "QUERY")
    rows = sorted((row for row in ROWS if all(FILTERS[name](row, value)
                                              for name, value in filters.items())),
                  key=KEYS["time"])
    if (sort, order) != ("time", "asc"):
        rows = sorted(reversed(rows), key=KEYS[sort], reverse=order == "desc")
    return [row["query_id"] for row in rows]


@pytest.mark.parametrize("sort", KEYS)
def test_every_row_is_reached_in_order_however_short_the_steps(past, sort):
    window = {"from": (BEGAN + 5) * 10 ** 6, "to": (BEGAN + 9) * 10 ** 6}
    searches = [{"kind": "ALL"}, window, {"user": "ANN"}, {"state": "FINISHED", "pool": "etl"},
                {"state": "KILLED", "text": "select"}, {"fingerprint": FINGERPRINT, **window}]
    for filters, order, scan in itertools.product(searches, ["asc", "desc"], [13, 1000]):
        wanted = expected(sort, order, **filters)
        assert wanted
        assert found(past, "history", sort=sort, order=order, limit=9, scan=scan,
                     **filters) == wanted, (filters, order, scan)


@pytest.mark.parametrize("filters", [
    {"text": "0%"}, {"text": "A_B"}, {"text": "'été'"}, {"text": "trigger slow"},
    {"user": "ÉMILE"}, {"user": "ирина"}, {"kind": "OTHER"}])
def test_a_text_is_only_text_and_case_does_not_matter(past, filters):
    assert 0 < len(expected(**filters)) < len(expected())
    assert found(past, "history", **filters) == expected(**filters)


def test_a_long_search_says_how_far_it_has_got(past):
    *steps, last = pages(past, "history", text="' OR 1 = 1 --", scan=30)
    assert [(step["rows"], step["is_partial"], step["scanned"], step["total"])
            for step in steps] == [([], True, 30, 80), ([], True, 60, 80)]
    times = sorted(map(KEYS["time"], ROWS), reverse=True)
    assert [step["reached"]["time"] for step in steps] == [times[29], times[59]]
    assert (last["rows"], last["is_partial"], last["scanned"]) == ([], False, 80)


def test_an_index_spares_the_other_rows(past):
    wanted = expected()[-1]
    for parameters, most in [({"user": "nobody"}, 0), ({"text": wanted}, 1),
                             ({"user": "ирина", "kind": "ALL"},
                              len(expected(user="ирина", kind="ALL"))),
                             ({"sort": "duration", "limit": 3, "kind": "ALL", "scan": 20}, 4)]:
        assert next(pages(past, "history", **parameters))["scanned"] == most
    assert found(past, "history", text=wanted) == [wanted]


def test_few_rows_are_sorted_in_one_step_whether_or_not_the_index_leads_to_them(past):
    for filters in ({}, {"text": "a_b"}):
        steps = list(pages(past, "history", sort="cpu", limit=4, **filters))
        assert not any(step["is_partial"] for step in steps)
        assert [row["query_id"] for step in steps for row in step["rows"]] == expected(
            "cpu", **filters)


def test_a_user_finds_only_their_own(past):
    for viewer, sort in itertools.product(["Ann", "émile"], ["time", "cpu"]):
        assert found(past, "history", viewer, sort=sort) == expected(sort, user=viewer)
    [own, *_], [other, *_] = expected(user="ann"), expected(user="bob")
    assert found(past, "history", "ann", user="bob") == []
    assert found(past, "history", "ann", text=other) == []
    assert get_json(past, f"/status/query?id={own}", "ann")["query"]["query_id"] == own
    assert get(past, f"/status/query?id={other}", "ann").status == 404


@pytest.mark.parametrize("sort", ["time", "duration", "queue", "pool"])
def test_the_steps_of_a_users_search_tell_nothing_of_other_users_rows(past, sort):
    for viewer, filters in itertools.product(["ann", "émile"], [{}, {"fingerprint": FINGERPRINT}]):
        own = [row for row in ROWS if FILTERS["user"](row, viewer)]
        # The rows that did not wait are sought among all the user's.
        places = [{"time": row["end_time"], "value": value} for row in own
                  for value in (None if sort == "time" else KEYS[sort](row), 0)]
        *steps, last = pages(past, "history", viewer, sort=sort, scan=1, **filters)
        assert len(steps) == last["scanned"] >= len(own) and last["total"] is None
        assert all(step["reached"] in places for step in steps)
        assert [row["query_id"] for step in steps for row in step["rows"]] == expected(
            sort, user=viewer, **filters)


def test_a_user_whose_rows_come_after_many_of_others_has_them_gathered(serve):
    server, _ = serve(admins="admin")
    insert_many(server, range(12_000), BEGAN, 0.01, cpu_ms="iif(i % 10 = 3, i / 1000, 100 + i)")
    steps = list(pages(server, "history", "user3", sort="cpu", limit=500, scan=600))
    assert steps[0]["scanned"] == 1200
    assert [row["moves"] for step in steps for row in step["rows"]] == [*range(11_993, 0, -10)]


def test_bad_parameters_are_refused_by_name(past):
    cursor = next(pages(past, "history", limit=1))["next"]
    for path, fault in [
            ("history?sort=size", "sort must be one of time, duration"),
            ("history?limit=501", "limit must be a whole number from 1 to 500"),
            ("history?from=yesterday", "from must be"), ("history?text=%ff", "must be UTF-8"),
            ("history?usr=ann", "usr is unknown"), ("history?user", "name=value"),
            ("history?after=x", "after must be"), (f"history?sort=cpu&after={cursor}", "after"),
            ("live?state=SLOW", "state must be"), ("query", "id is needed"),
            ("series?from=9&to=1", "from must be")]:
        response = get(past, f"/status/{path}", "admin")
        assert response.status == 400 and fault in response.text, path


def test_all_live_queries_are_reached(serve_gated):
    server, admin = serve_gated(unmanaged_parallelism=1, admins="admin")
    first = admin.start(SMALL)
    await_rows(admin, first)
    bob = server.connect("Bob")
    clients = [admin] * 299 + [bob] * 300
    waiting = [client.start(f"{SMALL} -- {number}%").id for number, client in enumerate(clients)]
    until(lambda: len(found(server, "live", state="queued", limit=500)) == len(waiting))
    assert found(server, "live", order="asc", limit=250) == [first.id, *waiting]
    assert found(server, "live", list="running") == [first.id]
    assert found(server, "live", text="-- 598%") == [waiting[598]]
    assert found(server, "live", sort="user", limit=500) == [first.id, *waiting][::-1]
    assert found(server, "live", "bob", text="-- 1%") == []
    assert [(page["count"], page["before"]) for page in pages(server, "live", "bob", limit=200)] \
        == [(300, 0), (300, 200)]


def test_a_firing_leads_to_its_query_while_it_runs_and_afterwards(serve_gated):
    server, admin = serve_gated()
    activate(admin, "p", trigger("p.note", "ROWS_RETURNED > 0 DO LOG", "POOL ann"), ann=pool(1, 1))
    sql = f"{SMALL} -- {'x' * 3000}"
    query = server.connect("ann").start(sql)
    for is_live in (True, False):
        [firing] = until(lambda: get_json(server, "/status/recent")["firings"])
        assert (firing["user_name"], firing["statement"]) == ("ann", sql[:2000] + "...")
        shown = get_json(server, f"/status/query?id={firing['query_id']}")
        assert (shown["is_live"], shown["query"]["statement"]) == (is_live, sql)
        assert [each["trigger_name"] for each in shown["firings"]] == ["note"]
        assert shown["profile"]["verdict"]["text"]
        fingerprint = shown["query"]["fingerprint"]
        route = "live" if is_live else "history"
        assert found(server, route, fingerprint=fingerprint) == [query.id]
        assert found(server, route, fingerprint=FINGERPRINT) == []
        if is_live:
            query.rows()
            history(admin, query)
