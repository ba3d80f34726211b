"""A coordinator that is down, slow, restarted or talking nonsense. test_trino.py has a real one."""

import base64
import json
import signal
import socket
import time

import pytest

from accounts import PASSWORD, certificate
from coordinator import DROP, HANG, QUERY_ID, Answer, Coordinator, column, page, rows
from harness.server import until
from operators import run_profiled, tree
from workloads import activate, fails, history, is_idle, places, pool

QUEUED = page(1)
SQL = "SELECT n FROM other.db.t"


@pytest.fixture
def coordinator():
    with Coordinator() as mock:
        yield mock


@pytest.fixture
def serve(start_server, coordinator):
    """Starts a server, and returns it, a local admin, and a user on Trino whose pool has 1 slot."""
    def start(**settings):
        server = start_server(**{"trino_url": coordinator.url, **settings})
        admin = server.connect()
        activate(admin, "p", bi=pool(1, 1))
        user = server.connect("bi")
        user.run("SET hive.execution.engine=trino")
        return server, admin, user
    return start


def described(root, *summaries):
    return {"outputStage": {"plan": {"id": "0", "root": root},
                            "tables": {"s": {"tableName": "other.db.t"}}},
            "queryStats": {"operatorSummaries": summaries}}


SCANNED = {"planNodeId": "s", "operatorType": "TableScanOperator", "outputPositions": 9}
DESCRIPTIONS = [
    (described({"@type": "tablescan", "id": "s"}, SCANNED, 7, {"planNodeId": "s"}),
     ["scan other.db.t 9"]),
    (described({"@type": "remoteSource", "sourceFragmentIds": ["0", "0"]}),
     [" " * depth + "exchange 0" for depth in range(127)]),
    (described([]), ["other 0"]), (Answer(500), []), (DROP, []),
]


def test_a_long_querys_description_cannot_fail_it(serve, coordinator):
    server, _, user = serve()
    for description, expected in DESCRIPTIONS:
        coordinator.play({**rows(1), "stats": {"elapsedTimeMillis": 60000}}, description)
        profile = run_profiled(server, user, SQL)
        assert profile["query"]["state"] == "FINISHED" and tree(profile) == expected


def test_a_coordinator_that_is_down_fails_only_its_queries(serve):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        _, admin, user = serve(trino_url=url)
        for _ in range(2):
            with fails(f"Cannot reach Trino at {url}") as caught:
                user.run(SQL)
            assert caught.value.sqlstate == "08S01"
        assert user.value("SELECT count(*) FROM sys.wm_resourceplans") == 1
        assert admin.value("SELECT 7") == 7
        assert is_idle(admin)


def test_the_coordinator_gets_the_sessions_zone(serve, coordinator):
    _, _, user = serve()
    for setting, zone in ("LOCAL", "UTC"), ("Asia/Tokyo", "Asia/Tokyo"), ("GMT-3", "-03:00"):
        user.run(f"SET TIME ZONE '{setting}'")
        coordinator.play(QUEUED, rows(1))
        user.run(SQL)
        assert coordinator.seen("POST")[-1].headers["X-Trino-Time-Zone"] == zone


def test_a_slow_coordinator_holds_up_nothing_else(serve, coordinator):
    _, admin, user = serve()
    coordinator.play(QUEUED, HANG)
    operation = user.start(SQL)
    until(lambda: len(coordinator.calls) > 1)
    assert admin.value("SELECT 7") == 7
    assert places(admin, operation) == ["RUNNING bi"]
    operation.cancel()
    [kill] = until(lambda: coordinator.seen("PUT"), "the kill")
    assert kill.path == f"/v1/query/{QUERY_ID}/killed"
    assert is_idle(admin)


def test_silence_and_endless_refusals_end_at_the_timeout(serve, coordinator):
    _, admin, user = serve(trino_timeout="400ms")
    for script, message in [([HANG], "did not answer within 400"),
                            ([QUEUED, HANG], "did not answer within 400"),
                            ([QUEUED, Answer(503, b"no backend")], "HTTP 503: no backend"),
                            ([Answer(429, b"", {"Retry-After": 3600})], "HTTP 429")]:
        coordinator.play(*script)
        with fails(message):
            user.run(SQL)
        assert len(coordinator.seen("POST")) == 1
    assert is_idle(admin)


def test_a_page_is_asked_for_again_and_gives_its_rows_once(serve, coordinator):
    _, _, user = serve()
    coordinator.play(QUEUED, Answer(502), rows(1, following=2), Answer(503), Answer(504), DROP,
                     Answer(429), rows(2))
    assert user.run(SQL) == [(1,), (2,)]
    assert [call.path for call in coordinator.calls] == [
        "/v1/statement", *["/v1/statement/1"] * 2, *["/v1/statement/2"] * 5]


def test_a_statement_that_was_turned_away_is_offered_again_when_trino_says(serve, coordinator):
    _, _, user = serve()
    coordinator.play(Answer(503), Answer(429, b"", {"Retry-After": 1}), QUEUED, rows(1))
    start = time.monotonic()
    assert user.run(SQL) == [(1,)]
    assert time.monotonic() - start >= 1
    assert len(coordinator.seen("POST")) == 3


def test_a_statement_that_may_have_arrived_is_not_submitted_again(serve, coordinator):
    _, _, user = serve()
    for fault, message in [(DROP, "Cannot reach Trino"), (Answer(502), "HTTP 502"),
                           (Answer(504), "HTTP 504"), (Answer(500, b"oops"), "HTTP 500: oops"),
                           (Answer(307, b"", {"Location": "/v1/statement"}), "HTTP 307")]:
        coordinator.play(fault, QUEUED, rows(1))
        with fails(message):
            user.run(SQL)
        assert len(coordinator.seen("POST")) == 1


def test_a_restart_fails_the_query_rather_than_cut_its_result(serve, coordinator):
    _, admin, user = serve()
    for fault, message in [([DROP, Answer(404)], "restarted"), ([Answer(410)], "restarted"),
                           ([DROP], "Cannot reach Trino")]:
        coordinator.play(QUEUED, rows(1, following=2), *fault)
        operation = user.start(SQL)
        with fails(message):
            operation.wait()
            operation.rows()
        assert history(admin, operation)["state"] == "FAILED"
        assert len(coordinator.seen("POST")) == 1
    coordinator.play(QUEUED, rows(1))
    assert user.run(SQL) == [(1,)]


NONSENSE = [
    Answer(200, b"<html>\xff\x1b"), Answer(200), Answer(200, b'{"id": "'), Answer(200, b"[" * 9999),
    [], {}, page(), page(1), page(nextUri=7), page(nextUri="no link"), page(id="../other"),
    page(id="another"), page(data=[[1]]), page(columns=[]), page(columns=[{"name": "n"}]),
    page(columns=[column("n")], stats={"state": "FAILED"}),
    page(columns=[column("n")], data={"segments": []}), page(columns=[column("n")], data=[[1, 2]]),
    page(columns=[column("n")], data=[7]), page(columns=[column("n", "decimal", 99, 0)]),
    page(columns=[column("n", "map", {"rawType": "bigint"})]), rows("7"), rows(1.5), rows(2 ** 63),
    *(page(columns=[column("n", *signature)], data=[[value]]) for signature, value in [
        (["tinyint"], 128), (["boolean"], 1), (["double"], "many"), (["date"], 3),
        (["array", {"rawType": "bigint"}], ["7"]), (["row", {"rawType": "bigint"}], [1, 2]),
        (["map", {"rawType": "bigint"}, {"rawType": "bigint"}], [])]),
]


def test_nonsense_fails_the_query_and_cancels_it(serve, coordinator):
    _, admin, user = serve()
    for answer in NONSENSE:
        coordinator.play(QUEUED, answer)
        with fails("not Trino's protocol"):
            user.run(SQL)
        assert len(coordinator.seen("POST")) == 1, answer
    coordinator.play(QUEUED, rows("7", following=2))
    with fails("not of its column's type"):
        user.run(SQL)
    assert [call.path for call in coordinator.seen("DELETE")] == ["/v1/statement/2"]
    coordinator.play(QUEUED, Answer(200, b" " * (65 << 20)))
    with fails("over the limit of 64MB"):
        user.run(SQL)
    coordinator.play(QUEUED, rows({"\0": 1}))
    with fails("NUL character in a key"):
        user.run(SQL)
    assert is_idle(admin)


def test_the_query_of_a_crashed_executor_is_ended_on_the_cluster(serve, coordinator):
    server, admin, user = serve()
    coordinator.play(QUEUED, HANG)
    operation = user.start(SQL)
    until(lambda: len(coordinator.calls) > 1)
    for executor in server.children("executor"):
        server.kill_worker(executor)
    with fails("crashed"):
        operation.wait()
    assert until(lambda: coordinator.seen("PUT"), "the kill")[0].path.endswith(f"{QUERY_ID}/killed")
    assert len(coordinator.seen("POST")) == 1
    assert is_idle(admin)


def test_only_its_own_orphans_are_killed(serve, coordinator):
    server, _, user = serve()
    coordinator.play(QUEUED, HANG)
    user.start(SQL)
    until(lambda: len(coordinator.calls) > 1)
    server.stop(signal.SIGKILL)
    server.start()
    kills = until(lambda: coordinator.seen("PUT"), "the kill")
    assert {call.path for call in kills} == {f"/v1/query/{QUERY_ID}/killed"}


def test_grants_that_cannot_be_checked_deny(serve, coordinator):
    _, _, user = serve(admins="admin", authorization="on")
    coordinator.play(QUEUED, rows("{}"))
    with fails("does not list the query's tables"):
        user.run(SQL)
    assert [call.body.split()[0] for call in coordinator.seen("POST")] == ["EXPLAIN"]
    plan = rows(json.dumps({"inputTableColumnInfos": []}))
    coordinator.play(QUEUED, plan, QUEUED, rows(1), {})
    with fails("does not list its tables"):
        user.run(SQL)


def test_what_lists_everyones_tables_is_denied_before_it_is_submitted(serve, coordinator):
    _, _, user = serve(admins="admin", authorization="on")
    for catalog, schema, table in [("penstock", "information_schema", "columns"),
                                   ("penstock", "sys", "wm_queries"), ("system", "jdbc", "tables")]:
        scan = {"table": {"catalog": catalog, "schemaTable": {"schema": schema, "table": table}}}
        coordinator.play(QUEUED, rows(json.dumps({"inputTableColumnInfos": [scan]})))
        with fails("Permission denied"):
            user.run(SQL)
        assert len(coordinator.seen("POST")) == 1


def test_the_password_goes_only_to_a_coordinator_that_is_vouched_for(serve, tmp_path):
    tls = certificate(tmp_path)
    (tmp_path / "password").write_text(f"{PASSWORD}\n")
    with Coordinator(tls) as secure:
        login = {"trino_url": secure.url, "trino_user": "gate",
                 "trino_password_file": tmp_path / "password"}
        with fails("certificate\\nHint: .*trino_ca_file"):
            serve(**login)[2].run(SQL)
        assert not secure.calls

        _, _, user = serve(**login, trino_ca_file=tls["tls_certificate"])
        secure.play(QUEUED, rows(1))
        assert user.run(SQL) == [(1,)]
        basic = "Basic " + base64.b64encode(f"gate:{PASSWORD}".encode()).decode()
        assert {(call.headers["Authorization"], call.headers["X-Trino-User"])
                for call in secure.calls} == {(basic, "bi")}
        secure.play(Answer(401, b"Invalid credentials"))
        with fails("refused the server's credentials"):
            user.run(SQL)


def test_the_coordinator_is_found_by_name_from_inside_the_sandbox(serve, coordinator):
    _, _, user = serve(trino_url=coordinator.url.replace("127.0.0.1", "localhost") + "/")
    coordinator.play(QUEUED, rows(1))
    assert user.run(SQL) == [(1,)]
    assert coordinator.calls[0].path == "/v1/statement"
