"""Who may ask the HTTP port, and what each is shown."""

import grp
import os
import pwd
import socket
import ssl
import time
from pathlib import Path

import pytest

from accounts import PASSWORD, authentication, certificate
from harness.server import until
from web import basic, get, get_json, scrape
from workloads import ENDLESS, SMALL, activate, await_rows, fails, history, live, pool, trigger

GUARDED = ["/", "/main.js", "/login", "/metrics", "/status/now", "/status/recent",
           "/status/history", "/status/live", "/status/series"]


@pytest.mark.parametrize("mode", ["file", "pam"])
def test_all_but_healthz_needs_a_password(start_server, tmp_path, mode):
    server = start_server(**authentication(mode, tmp_path))
    assert get(server, "/healthz").status == 200
    for path in GUARDED:
        refusal = get(server, path)
        assert (refusal.status, refusal.headers["WWW-Authenticate"][:6]) == (401, "Basic ")
        assert get(server, path, "ann", "wrong").status == 401
        assert get(server, path, "Ann", PASSWORD).status == (303 if path == "/login" else 200)
    for header in ["Bearer abc", "Basic", "Basic !!!", "Basic YW5u", basic("", "")]:
        assert get(server, "/metrics", Authorization=header).status == 401

    admin = server.connect()
    sql = ("SELECT event, object, count(*) FROM sys.audit_log WHERE user_name = 'ann' "
           "GROUP BY 1, 2 ORDER BY 1")
    until(lambda: admin.run(sql) == [("LOGIN", "127.0.0.1", 1),
                                     ("LOGIN_FAILED", "127.0.0.1", len(GUARDED))])
    assert scrape(server, "bob")["failed_logins_total",] == len(GUARDED) + 1
    assert PASSWORD not in server.log()


def test_failures_count_towards_the_same_limit_as_sql_logins(start_server, tmp_path):
    server = start_server(**authentication("file", tmp_path), max_login_failures=2)
    assert [get(server, "/", "bob", word).status for word in "xyxyx"] == [200, 401, 200, 401, 429]
    with fails("max_login_failures|Too many"):
        server.connect("bob")
    assert server.connect("admin").value("SELECT 1") == 1


def test_it_serves_over_tls(start_server, tmp_path):
    tls = certificate(tmp_path)
    server = start_server(**authentication("file", tmp_path), **tls)
    trust = ssl.create_default_context(cafile=tls["tls_certificate"])
    assert [get(server, path, "bob", trust=trust).status for path in GUARDED] == [
        303 if path == "/login" else 200 for path in GUARDED]


def test_with_no_passwords_a_foreign_host_name_is_refused(server):
    for host in ["localhost:1", "LOCALHOST", "127.0.0.1:1", "[::1]:1"]:
        assert get(server, "/status/now", Host=host).status == 200
    assert get(server, "/status/now", Host="rebound.invalid").status == 403
    assert get(server, "/healthz", Host="rebound.invalid").status == 200
    assert get(server, "/status/now", "n" * 257).status == 400
    assert [get(server, path).status for path in ("/login", "/../main.js", "*")] == [401, 404, 404]


def test_each_user_sees_what_sql_would_show(serve_gated):
    me = pwd.getpwuid(os.getuid())
    server, admin = serve_gated(admins=f"admin,{grp.getgrgid(me.pw_gid).gr_name}")
    activate(admin, "p", trigger("p.note", "ROWS_RETURNED > 0 DO LOG", "POOL ann")
             + "CREATE USER MAPPING 'bob' IN p TO ann", ann=pool(1, 1))
    ann, bob = server.connect("Ann"), server.connect("bob")
    for client in (ann, bob):
        ended = client.start(SMALL)
        ended.rows()
        history(admin, ended)
    running = ann.start(SMALL)
    await_rows(admin, running)
    waiting = bob.start(SMALL)
    until(lambda: admin.value("SELECT count(*) FROM sys.wm_trigger_events") == 3)

    for user, count in [("admin", 2), (me.pw_name, 2), ("ANN", 1), ("bob", 1), (None, 0)]:
        now, recent = (get_json(server, f"/status/{part}", user) for part in ("now", "recent"))
        shown = {"wm_queries": now["running"]["rows"] + now["waiting"]["rows"],
                 "wm_query_history": recent["queries"], "wm_trigger_events": recent["firings"]}
        client = server.connect(user or "anonymous")
        for view, rows in shown.items():
            only = " WHERE kind = 'QUERY'" if view == "wm_query_history" else ""
            assert sorted((row["query_id"],) for row in rows) == sorted(
                client.run(f"SELECT query_id FROM sys.{view}{only}"))
        assert len(recent["queries"]) == now["running"]["count"] + now["waiting"]["count"] == count
    [row] = get_json(server, "/status/now", "bob")["waiting"]["rows"]
    assert row["reason"] == live(admin, waiting)["reason"]


def test_lists_and_statements_are_bounded(serve_gated):
    server, admin = serve_gated(unmanaged_parallelism=1)
    queries = [admin.start(f"{SMALL} -- {'é' * 2000}") for _ in range(103)]
    waiting = get_json(server, "/status/now")["waiting"]
    assert (waiting["count"], len(waiting["rows"])) == (102, 100)
    assert 1990 < len(waiting["rows"][0]["statement"].encode()) <= 2003
    admin.run("KILL QUERIES FOR USER 'admin'")
    history(admin, queries[0])
    recent = get_json(server, "/status/recent")["queries"]
    assert (len(recent), recent[0]["query_id"]) == (100, queries[0].id)


def test_clients_that_leave_and_a_stop_leave_nothing_hanging(start_server, tmp_path):
    server = start_server(**authentication("file", tmp_path), max_login_failures=1000)

    def send(number):
        stream = socket.create_connection(("127.0.0.1", server.http_port))
        login = basic("bob", "x" if number % 5 else "wrong")
        stream.sendall(f"GET {GUARDED[number % len(GUARDED)]} HTTP/1.1\r\n"
                       f"Authorization: {login}\r\n\r\n".encode() * 2)
        return stream

    for number in range(60):
        send(number).close()
    assert get(server, "/status/now", "bob").status == 200
    streams = [send(number) for number in range(60)]
    assert server.stop() == 0
    for stream in streams:
        stream.close()


def test_the_chart_is_kept_with_no_viewer_and_then_the_server_sleeps(server, admin):
    query = admin.start(ENDLESS)
    until(lambda: live(admin, query)["execution_ms"] > 1200)
    query.cancel()
    cpu_ms = history(admin, query)["cpu_ms"]

    def charted():
        return sum(sum(series["cpu_ms"]) for series in get_json(server, "/status/now")["chart"])

    def counted():
        return 1000 * scrape(server)["pool_cpu_seconds_total", "<unmanaged>"]

    assert counted() >= cpu_ms
    until(lambda: charted() == pytest.approx(counted(), abs=10))

    def wakes():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return [line for line in status.splitlines() if "ctxt_switches" in line]

    def sleeps_through_a_tick():
        before = wakes()
        time.sleep(1.2)
        return wakes() == before

    until(sleeps_through_a_tick)
