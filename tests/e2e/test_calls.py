"""A client's calls as its pool's work, and calls too large for the event loop."""

import select

import pytest

from harness import thrift
from harness.client import PROTOCOL_V10, Operation
from harness.server import until
from processes import ONE_CORE
from web import scrape
from workloads import ENDLESS_ON_SYS, activate, fails, history, live, pool, records

PADDING = "-- nothing\n" * 5000


@pytest.fixture
def capped(serve):
    """A server, its admin, and a query whose allowance put the pool `slow` deep in debt."""
    server, admin = serve(launcher=ONE_CORE)
    activate(admin, "p", "ALTER RESOURCE PLAN p SET DEFAULT POOL = fast",
             slow=pool(0.001, 2, max_fraction=0.001), fast=pool(0.999, 2))
    hog = server.connect("slow").start(ENDLESS_ON_SYS)
    until(lambda: (live(admin, hog) or {"cpu_ms": 0})["cpu_ms"] >= 100)
    return server, admin, hog


def variables(count):
    return thrift.text_map({f"hivevar:v{number}": str(number) for number in range(count)})


def test_a_storm_of_calls_waits_for_its_pool_but_a_cancel_does_not(capped):
    server, admin, hog = capped
    storms = [server.connect("slow", sasl=False) for _ in range(2)]
    for client in storms:
        for _ in range(1200):
            client.send("GetInfo", {1: client.session, 2: 17})
        client.send("ExecuteStatement", {1: client.session, 2: "SET wmapp=through"})
    for _ in range(2000):
        admin.call("GetInfo", {1: admin.session, 2: 17})
    hog.cancel()
    assert not admin.run("SELECT * FROM sys.wm_sessions WHERE application = 'through'")
    assert admin.value("SELECT count(*) FROM sys.wm_queries WHERE pool_path = 'slow'") == 0
    assert all(select.select([client.socket], [], [], 0)[0] for client in storms)


def test_a_pool_in_debt_still_gets_its_rows(serve):
    server, admin = serve(launcher=ONE_CORE)
    activate(admin, "p", slow=pool(1, 1))
    query = server.connect("slow").start("SELECT n, digest FROM numbers LIMIT 8000", wait=True)
    activate(admin, "q", slow=pool(1, 1, max_fraction=0.001))
    assert len(query.rows()) == 8000


def test_fetches_are_charged_to_the_querys_pool_after_its_end(serve):
    server, admin = serve()
    activate(admin, "p", "CREATE USER MAPPING 'ann' IN p TO a", a=pool(0.5, 1), b=pool(0.5, 1))
    query = server.connect("ann").start("SELECT n, digest FROM numbers LIMIT 20000", wait=True)
    history(admin, query)
    before = scrape(server)
    for _ in range(5):
        query.fetch(20000, orientation=4)
    after = scrape(server)
    assert after["pool_cpu_seconds_total", "a"] > before["pool_cpu_seconds_total", "a"]
    assert after["pool_cpu_seconds_total", "b"] == 0


def test_a_long_text_is_listed_and_can_be_killed_before_it_is_parsed(capped):
    server, admin, _ = capped
    client = server.connect("slow")
    client.send("ExecuteStatement", {1: client.session, 2: PADDING + "SET hivevar:key=secret"})
    [row] = until(lambda: records(
        admin, "SELECT * FROM sys.wm_queries WHERE statement = 'A long statement'"))
    admin.run(f"KILL QUERY '{row['query_id']}'")
    with fails("killed"):
        client.receive()


def test_long_texts_fail_as_short_ones_do_and_take_effect_in_order(admin):
    for fault, message in [(b"SHOW NOTHING", "line 5001, column 6: syntax error"),
                           (b"SELECT '\xff'", "line 5001, column 9: .* not valid UTF-8")]:
        with fails(message):
            admin.start(PADDING.encode() + fault)
    for sql in [PADDING + "SET hivevar:a=1", "SET hivevar:a=${a}2",
                PADDING + "SET hivevar:a=${a}3"]:
        admin.send("ExecuteStatement", {1: admin.session, 2: sql, 4: True})
    for _ in range(3):
        admin.receive()
    assert admin.value("SELECT ${a}") == 123


def test_a_short_text_may_grow_long_by_its_variables(admin):
    admin.run("SET hivevar:x=" + "x" * 300_000)
    assert admin.value("SELECT length('${x}${x}')") == 600_000
    with fails("max_statement_size"):
        admin.run("SELECT '${x}${x}${x}${x}'")


def test_thousands_of_variables_may_come_with_a_session_or_a_statement(admin):
    session = admin.call("OpenSession", {1: PROTOCOL_V10, 4: variables(4000)})[3]
    for overlay, sql, value in [(None, "SELECT ${v3999}", 3999),
                                (variables(8000), "SELECT ${v7999}", 7999),
                                (thrift.text_map({"hivevar:v1": "5"}), "SELECT ${v1} + ${v2}", 7)]:
        reply = admin.call("ExecuteStatement", {1: session, 2: sql, 3: overlay})
        assert Operation(admin, reply[2]).rows() == [(value,)]
    with fails("at most 10000 variables"):
        admin.call("ExecuteStatement", {1: session, 2: "SELECT 1", 3: variables(10001)})
    with fails("at most 10000 variables"):
        admin.call("OpenSession", {1: PROTOCOL_V10, 4: variables(10001)})


@pytest.mark.parametrize("stays", [True, False], ids=["stays", "leaves"])
def test_a_session_with_many_operations_is_closed_whole(server, admin, stays):
    client = server.connect("ann")
    for _ in range(200):
        client.start("SET a")
    client.send("CloseSession", {1: client.session})
    if stays:
        client.receive()
    client.disconnect()
    until(lambda: not admin.run("SELECT * FROM sys.wm_sessions WHERE user_name = 'ann'"))
