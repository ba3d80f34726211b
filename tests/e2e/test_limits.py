"""No user locks out another, and all that clients can make the server hold has a total."""

import resource
import signal
import socket
from contextlib import ExitStack, suppress

import pytest

from harness import thrift
from harness.client import PATIENCE, PROTOCOL_V10, ServerError
from harness.server import until
from processes import MB, NO_QUARANTINE, memory, scratch_files
from web import get
from workloads import (ENDLESS, NUMBERS, SMALL, SMALL_ROWS, activate, await_rows, fails, history,
                       live, places, pool, records)

ALL = "SELECT n FROM numbers"
BIG = "x" * 1_000_000


def until_refused(take, cause):
    """What `take` gave before it failed, as it must, for `cause`."""
    taken = []
    with fails(cause):
        while len(taken) < 1000:
            taken.append(take())
    return taken


def try_connect(server, user):
    with suppress(ServerError):
        return server.connect(user)


@pytest.mark.parametrize("limit", ["max_sessions", "max_connections"])
@pytest.mark.parametrize("total, holdings", [
    (1, [1]), (2, [1, 1]), (5, [4, 1]), (10, [9, 1]), (40, [36, 2, 1, 1])])
def test_each_user_leaves_room_for_the_next_and_administrators_have_their_own(
        start_server, limit, total, holdings):
    server = start_server(admins="admin", **{limit: total})
    for user, count in enumerate(holdings):
        opened = until_refused(lambda: server.connect(f"u{user}"), f"{limit} of {total}")
        assert len(opened) == count
    with fails(f"The server is at its {limit} of {total}"):
        server.connect("late")
    admin = server.connect("admin")
    admin.run("KILL SESSIONS FOR USER 'u0'")
    admin.call("CloseSession", {1: admin.session})
    assert server.connect("late").value("SELECT 1") == 1


def test_with_no_admins_the_total_is_exact_and_one_user_still_cannot_fill_it(start_server):
    server = start_server(max_sessions=10)
    assert len(until_refused(lambda: server.connect("Ann"), "ann holds 9, and the rest")) == 9
    server.connect("bob")
    with fails("at its max_sessions of 10"):
        server.connect("cy")


def test_one_name_for_everybody_can_be_given_the_whole_total(start_server):
    server = start_server(max_sessions=10, reserved_percent=0, admins="admin")
    assert len(until_refused(lambda: server.connect("bi"), "at its max_sessions of 10")) == 10
    server.connect("admin")


def test_max_sessions_per_user_gives_up_only_the_users_own_orphans(start_server):
    server = start_server(max_sessions_per_user=2)
    admin, bob = server.connect(), server.connect("bob")
    first, _ = until_refused(lambda: server.connect("ann"), "max_sessions_per_user of 2")
    bob.disconnect()
    first.disconnect()
    until(lambda: try_connect(server, "ann"))
    assert admin.run("SELECT user_name, count(*) FROM sys.wm_sessions GROUP BY 1 ORDER BY 1") == [
        ("admin", 1), ("ann", 2), ("bob", 1)]


def test_silent_connections_and_unread_results_leave_descriptors_for_others(serve):
    server, admin = serve(launcher=["prlimit", "--nofile=256"], admins="admin",
                          spool_total_memory="1MB")
    assert "as the server may open only 256 files" in server.log()
    ann = server.connect("ann")
    ann.start(ALL).wait()
    small = [ann.start("SET hivevar:x", wait=True) for _ in range(300)]
    assert len(scratch_files(server)) <= 2
    with ExitStack() as stack:
        for port in [server.port, server.http_port] * 300:
            stack.enter_context(socket.create_connection(("127.0.0.1", port), PATIENCE))
        until_refused(lambda: server.connect("ann"), "max_connections .lowered for RLIMIT_NOFILE")
        assert server.connect("bob").run(SMALL) == admin.run(SMALL) == SMALL_ROWS
        assert get(server, "/healthz").text == "ok\n"
    assert small[-1].rows() == [("hivevar:x is undefined",)]
    assert "Too many open files" not in server.log()


def test_open_operations(start_server):
    server = start_server(max_operations=10, admins="admin")
    ann, bob, cy = map(server.connect, ["ann", "bob", "cy"])
    held = until_refused(lambda: ann.start("SET x"), "max_operations of 10: ann holds 9")
    bob.start("SET x")
    with fails("at its max_operations of 10"):
        cy.run("SET x")
    server.connect().run("SET x")
    held[0].close()
    cy.run("SET x")


def test_variables(start_server):
    server = start_server(variables_total_memory="4MB")
    clients = [server.connect("ann") for _ in range(4)]
    for client in clients[:3]:
        client.run(f"SET hivevar:v={BIG}")
    clients[3].run("SET hivevar:v=old")
    with fails("variables_total_memory of 4MB"):
        clients[3].run(f"SET hivevar:v={BIG}")
    assert clients[3].value("SET hivevar:v") == "hivevar:v=old"
    with fails("variables_total_memory of 4MB"):
        server.connect("ann", v=BIG)
    server.connect("bob", v="small")
    clients[0].run("RESET hivevar:v")
    clients[3].run(f"SET hivevar:v={BIG}")
    clients[1].call("CloseSession", {1: clients[1].session})
    server.connect("ann", v=BIG)


def test_the_texts_of_waiting_statements(serve_gated):
    server, admin = serve_gated(statements_total_memory="1MB", unmanaged_parallelism=1)
    ann = server.connect("ann")
    long = f"{ALL} WHERE digest <> '{'x' * 50000}'"
    held = until_refused(lambda: ann.start(long), "statements_total_memory of 1MB")
    assert 3 <= len(held) <= 9
    assert admin.value("SELECT count(*) FROM sys.wm_queries WHERE user_name = 'ann'") == len(held)
    held[-1].close()
    ann.start(long)


@pytest.mark.parametrize("definition", [
    f"VIEW large AS {ALL} WHERE digest <> '{'x' * 100000}'",
    "TABLE large (n INT" + "".join(f", c{i} INT" for i in range(400)) + ")"], ids=["view", "wide"])
def test_the_analyses_of_short_statements_that_wait(serve_gated, definition):
    server, admin = serve_gated(statements_total_memory="2MB", unmanaged_parallelism=1)
    admin.run(f"CREATE {definition}")
    ann = server.connect("ann")
    ann.start(ALL)
    held = until_refused(lambda: ann.start("SELECT * FROM large"), "statements_total_memory of 2MB")
    assert 2 <= len(held) <= 20
    held[-1].close()
    ann.start("SELECT * FROM large")


def test_a_queue_that_its_client_abandons_is_cancelled_whole(serve_gated):
    server, admin = serve_gated(unmanaged_parallelism=1, abandoned_query_timeout="1ms")
    ann = server.connect("ann")
    for _ in range(100):
        ann.start(ALL)
    ann.disconnect()
    until(lambda: admin.value("SELECT count(*) FROM sys.wm_query_history WHERE user_name = 'ann' "
                              "AND state = 'CANCELLED'") == 100)


def test_idle_results_are_closed_behind_a_query_that_still_runs(serve_gated):
    server, admin = serve_gated(idle_operation_timeout="2s")
    ann = server.connect("ann")
    ann.start(ALL)
    for _ in range(100):
        ann.start("SET x")
    until(lambda: admin.value(
        "SELECT open_operations FROM sys.wm_sessions WHERE user_name = 'ann'") == 1)


def test_a_disk_that_takes_no_rows_loses_none(serve):
    server, admin = serve(spool_query_memory="256KB", history_retention=0)
    ann = server.connect("ann")
    resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (MB, resource.RLIM_INFINITY))
    query = ann.start(ALL)
    until(lambda: "a disk that takes no more" in (live(admin, query)["reason"] or ""))
    answers = [ann.start("SELECT repeat('x', 2000000)", wait=True) for _ in range(3)]
    assert [answer.rows() for answer in answers] == [[(BIG * 2,)]] * 3
    assert len(query.rows()) == NUMBERS


def test_answers_that_the_server_makes_itself_keep_to_the_spool(start_server):
    server = start_server(spool_total_memory="4MB", spool_total_disk="4MB")
    ann, bob = server.connect("ann", v=BIG), server.connect("bob", v=BIG)
    held = until_refused(lambda: ann.start("SET hivevar:v", wait=True),
                         "spool_total_memory of 4MB and the spool_total_disk of 4MB")
    assert 6 < len(held) < 40
    assert bob.value("SET hivevar:v") == f"hivevar:v={BIG}"
    assert held.pop().rows() == [(f"hivevar:v={BIG}",)]
    for operation in held[10:]:
        operation.close()
    assert all(operation.rows() == [(f"hivevar:v={BIG}",)] for operation in held[:10])


def test_memory_goes_back_to_the_system(start_server):
    server = start_server(launcher=NO_QUARANTINE)
    if "libasan" in open(f"/proc/{server.process.pid}/maps").read():
        pytest.skip("AddressSanitizer has an allocator of its own")
    client, before = server.connect(sasl=False), memory(server.process.pid)
    request = {1: PROTOCOL_V10, 2: "ann", 4: thrift.text_map({"set:hivevar:v": "x" * 50000})}
    for _ in range(1000):
        client.call("OpenSession", request)
    server.connect("bob", v="x" * 50000)
    assert memory(server.process.pid) > before + 40 * MB
    client.run("KILL SESSIONS FOR USER 'ann'")
    until(lambda: memory(server.process.pid) < before + 15 * MB, "a trim")


def test_one_pools_unread_results_hold_up_no_other_pools(serve):
    server, admin = serve(spool_total_memory="2MB", spool_total_disk="8MB")
    activate(admin, "p", "CREATE USER MAPPING 'etl2' IN p TO etl", bi=pool(0.75, 1),
             etl=pool(0.25, 4))
    for user in ["etl", "etl2", "etl2"]:
        await_rows(admin, server.connect(user).start(ALL))
    bi = server.connect("bi")
    unread = bi.start(f"{ALL} WHERE n < 300000")
    assert history(admin, unread)["state"] == "FINISHED"
    assert bi.run(SMALL) == SMALL_ROWS
    assert len(unread.rows()) == 300000


def test_one_users_unread_results_hold_up_no_other_users(serve):
    server, admin = serve(spool_total_memory="1MB", spool_total_disk="7MB")
    stuck = server.connect("ann").start(ALL)
    await_rows(admin, stuck)
    unread = server.connect("bob").start(f"{ALL} WHERE n < 40000")
    assert history(admin, unread)["state"] == "FINISHED"
    assert len(stuck.rows()) == NUMBERS


def test_queue_places(serve_gated):
    server, admin = serve_gated(max_queued_queries=10, unmanaged_parallelism=1, admins="admin")
    ann, bob, cy = map(server.connect, ["ann", "bob", "cy"])
    running = ann.start(ALL)

    def enqueue(client):
        query = client.start(ALL)
        if not live(admin, query):
            query.wait()
        return query

    assert len(until_refused(lambda: enqueue(ann), "max_queued_queries of 10: ann holds 9")) == 9
    enqueue(bob)
    with fails("at its max_queued_queries of 10"):
        enqueue(cy)
    assert places(admin, running, enqueue(admin)) == ["RUNNING <unmanaged>", "QUEUED <unmanaged>"]


def test_executors(serve_gated):
    server, admin = serve_gated(max_executors=3, admins="admin")
    activate(admin, "p", "ALTER RESOURCE PLAN p SET DEFAULT POOL = a", a=pool(1, 3))
    ann, bob = server.connect("ann"), server.connect("bob")
    queries = [ann.start(ALL) for _ in range(3)]
    assert "max_executors of 3: ann holds 2" in live(admin, queries[2])["reason"]
    queries.append(bob.start(ALL))
    assert places(admin, *queries) == ["RUNNING a", "RUNNING a", "QUEUED a", "RUNNING a"]
    queries[0].cancel()
    assert places(admin, *queries) == [None, "RUNNING a", "QUEUED a", "RUNNING a"]
    queries[1].cancel()
    assert places(admin, *queries) == [None, None, "RUNNING a", "RUNNING a"]


def test_an_administrator_gets_an_executor_when_others_have_them_all(serve_gated):
    server, admin = serve_gated(max_executors=2, admins="admin")
    queries = [server.connect(user).start(ALL) for user in ["ann", "bob", "cy"]]
    assert admin.run(SMALL) == SMALL_ROWS
    assert "at its max_executors of 2" in live(admin, queries[2])["reason"]


def test_sessions_are_listed_for_their_users_and_for_administrators(serve):
    server, admin = serve(admins="admin")
    ann = server.connect("Ann", wmapp="tableau")
    server.connect("bob")
    query = ann.start(SMALL, wait=True)
    recorded = history(admin, query)
    [row] = records(ann, "SELECT * FROM sys.wm_sessions")
    assert row == {"session_id": recorded["session_id"], "user_name": "Ann",
                   "application": "tableau", "client_address": "127.0.0.1", "idle_ms": 0,
                   "open_operations": 2, "connections": 1, "open_time": row["open_time"],
                   "proxy_user": None}
    assert row["session_id"].to_bytes(6, "big") == ann.session[1][1][:6]
    assert admin.value("SELECT count(*) FROM sys.wm_sessions") == 3
    until(lambda: admin.value("SELECT idle_ms FROM sys.wm_sessions WHERE user_name = 'bob'"))


def test_kill_session_ends_all_that_it_has_and_tells_its_client(serve):
    server, admin = serve(admins="admin")
    ann, other, bob = map(server.connect, ["ann", "ann", "bob"])
    ann.run("CREATE TEMPORARY TABLE scratch (n INT)")
    query = ann.start(ENDLESS)
    query_id = query.id
    victim = other.value("SELECT session_id FROM sys.wm_sessions ORDER BY open_time LIMIT 1")
    with fails("only an administrator may kill another user's sessions"):
        bob.run(f"KILL SESSION '{victim}'")
    with fails("only an administrator"):
        bob.run("KILL SESSIONS FOR USER 'ann'")
    other.run(f"KILL SESSION '{victim}'")
    for call in [query.wait, lambda: ann.run("SELECT 1")]:
        with fails("the session was killed by ann with KILL SESSION"):
            call()
    for gone in [victim, "x"]:
        with fails(f"No session with the id {gone} is open"):
            admin.run(f"KILL SESSION '{gone}'")
    assert until(lambda: admin.run(
        f"SELECT state FROM sys.wm_query_history WHERE query_id = '{query_id}'")) == [("KILLED",)]
    assert until(lambda: admin.run(
        "SELECT user_name, object FROM sys.audit_log WHERE event = 'KILL'")) == [
            ("ann", str(victim))]


def test_all_that_killed_sessions_held_is_free_when_the_kill_answers(start_server):
    server = start_server(max_operations=400, admins="admin")
    for client in [server.connect("ann"), server.connect("ann")]:
        held = [client.start("SET x") for _ in range(180)]
    server.connect().run("KILL SESSIONS FOR USER 'ann'")
    with fails("Invalid OperationHandle: the session was killed by admin"):
        held[0].rows()
    ann = server.connect("ann")
    assert len(until_refused(lambda: ann.start("SET x"), "max_operations")) == 360


def test_a_session_kills_itself_only_by_its_id(start_server):
    server = start_server(admins="admin")
    ann, leaked = server.connect("ann"), server.connect("ANN")
    ann.run("KILL SESSIONS FOR USER 'Ann'")
    with fails("killed by ann with KILL SESSIONS"):
        leaked.run("SELECT 1")
    own = ann.value("SELECT session_id FROM sys.wm_sessions")
    with suppress(ServerError):
        ann.run(f"KILL SESSION '{own}'")
    with fails("killed by ann with KILL SESSION"):
        ann.run("SELECT 1")


def test_readyz_fails_while_the_server_drains(serve):
    server, admin = serve(shutdown_grace="60s")
    query = admin.start(ENDLESS)
    assert get(server, "/readyz").status == 200
    server.process.send_signal(signal.SIGTERM)
    until(lambda: get(server, "/readyz").status == 503)
    assert get(server, "/healthz").status == 200
    query.close()
    assert server.process.wait(PATIENCE) == 0
