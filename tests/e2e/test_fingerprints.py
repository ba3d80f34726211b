"""Fingerprints: in the views, in their baselines, and named by triggers and KILL QUERIES."""

import hashlib

from test_shell_ops import plan
from workloads import (SMALL, activate, create_plan, fails, history, live, log_of, places, pool,
                       records, trigger)

COUNT = "SELECT count(*) FROM numbers WHERE n IN ({})"
COUNT_FORM = "select count(*) from default.numbers where n in (?)"
SMALL_FORM = "select n from default.numbers where n < ? order by n"


def fingerprint_of(form):
    return hashlib.sha256(form.encode()).hexdigest()[:16]


def baseline(client, form):
    rows = records(client, "SELECT * FROM sys.wm_fingerprints "
                           f"WHERE fingerprint = '{fingerprint_of(form)}'")
    return rows[0] if rows else None


def ended(client, sql):
    operation = client.start(sql, wait=True)
    operation.rows()
    return history(client, operation)


def test_runs_add_up_across_a_restart_and_each_user_sees_only_their_own(serve):
    server, admin = serve(admins="admin")
    activate(admin, "p", ann=pool(1, 1))
    ann = server.connect("Ann")
    ann.run("SET hivevar:wanted=7, 8")
    long_list = ", ".join(["123456"] * 2100)
    rows = [ended(ann, COUNT.format(values)) for values in ["1", "-2, 3", "${wanted}", long_list]]
    assert {row["fingerprint"] for row in rows} == {fingerprint_of(COUNT_FORM)}
    assert [row["baseline_runs"] for row in rows] == [0, 1, 2, 3]
    assert rows[1]["baseline_p50_ms"] == rows[0]["elapsed_ms"]
    assert baseline(server.connect("bob"), COUNT_FORM) is None

    server.stop()
    server.start()
    admin, ann, bob = (server.connect(user) for user in ["admin", "ann", "bob"])
    assert ended(bob, "EXPLAIN ANALYZE " + COUNT.format(9))["baseline_runs"] == 0
    own = baseline(ann, COUNT_FORM)
    times = sorted(row["elapsed_ms"] for row in rows)
    assert own == {
        "fingerprint": fingerprint_of(COUNT_FORM), "runs": 4, "unfinished_runs": 0,
        "p50_ms": times[1], "p95_ms": times[3], "cpu_ms": sorted(row["cpu_ms"] for row in rows)[1],
        "total_cpu_ms": sum(row["cpu_ms"] for row in rows), "usual_pool": "ann",
        "first_time": rows[0]["end_time"], "last_time": rows[3]["end_time"],
        "last_query_id": rows[3]["query_id"], "normalized_text": COUNT_FORM}
    assert [baseline(client, COUNT_FORM)["runs"] for client in [bob, admin]] == [1, 5]

    assert "no baseline yet" in str(ann.run(f"SHOW PROFILE '{rows[3]['query_id']}'"))
    sixth = [ended(ann, COUNT.format(1)) for _ in range(2)][1]
    assert "over 5 runs" in str(ann.run(f"SHOW PROFILE '{sixth['query_id']}'"))

    admin.script("CREATE DATABASE other; USE other")
    with fails("numbers"):
        admin.run(COUNT.format(1))
    elsewhere = baseline(admin, COUNT_FORM.replace("default", "other"))
    assert (elsewhere["runs"], elsewhere["unfinished_runs"], elsewhere["p50_ms"]) == (1, 1, None)


def test_kill_queries_takes_the_running_and_the_queued_of_one_fingerprint(serve_gated):
    server, admin = serve_gated(admins="admin")
    activate(admin, "p", a=pool(1, 1))
    queries = [server.connect("a").start(sql)
               for sql in [SMALL, SMALL.replace("3", "4"), COUNT.format(1)]]
    known = fingerprint_of(SMALL_FORM)
    assert places(admin, *queries) == ["RUNNING a", "QUEUED a", "QUEUED a"]
    assert live(admin, queries[1])["fingerprint"] == known
    kill = f"KILL QUERIES FOR FINGERPRINT '{known.upper()}'"
    with fails("only an administrator"):
        server.connect("a").run(kill)
    assert log_of(admin, f"KILL QUERIES FOR FINGERPRINT '{'0' * 16}'") == ["Killed 0 queries"]
    assert log_of(admin, kill) == ["Killed 2 queries"]
    assert places(admin, *queries) == [None, None, "RUNNING a"]


def test_triggers_name_fingerprints_in_stored_plans_files_and_replays(serve, tmp_path):
    server, admin = serve()
    bad, heavy, trivial = map(fingerprint_of, [SMALL_FORM, COUNT_FORM, "select ? + ?"])
    pools = {"a": pool(0.5, 1), "b": pool(0.5, 1)}
    activate(admin, "before", **pools)
    for sql in [SMALL, COUNT.format(1), "SELECT max(n) FROM numbers"]:
        server.connect("a").run(sql)
    stop = f"FINGERPRINT = '{bad}' OR FINGERPRINT = '{trivial}'"
    create_plan(admin, "p", trigger("p.stop", f"{stop.lower()} DO KILL", "POOL a")
                + trigger("p.shift", f'FINGERPRINT = "{heavy.upper()}" DO MOVE TO b', "POOL a"),
                **pools)
    replayed = records(admin, "SIMULATE RESOURCE PLAN p")
    assert [sum(row[column] or 0 for row in replayed) for column in ["kills", "moves"]] == [1, 1]

    file = tmp_path / "p.sql"
    file.write_text(plan(server, "export", "p").stdout.replace(heavy, "0" * 16))
    assert f"WHEN FINGERPRINT = '{'0' * 16}' DO MOVE" in plan(server, "diff", file).stdout
    file.write_text(plan(server, "export", "p").stdout)
    assert plan(server, "apply", file).returncode == 0
    admin.run("ALTER RESOURCE PLAN p ACTIVATE")
    server.stop()
    server.start()
    admin, user = server.connect(), server.connect("a")
    assert admin.run("SELECT name, trigger_expression FROM sys.wm_triggers ORDER BY name") == [
        ("shift", f"FINGERPRINT = '{heavy}'"), ("stop", stop)]
    for sql, named in [(SMALL, bad), (f"EXPLAIN ANALYZE {SMALL}", bad), ("SELECT 1 + 2", trivial)]:
        with fails(f"name: stop.*Current value: {named}"):
            user.run(sql)
    assert admin.run("SELECT execution_ms, bytes_read FROM sys.wm_query_history "
                     f"WHERE fingerprint = '{bad}' AND state = 'KILLED'") == [(0, 0)] * 2
    moved = user.start(COUNT.format("5, 6"), wait=True)
    assert moved.rows() == [(2,)]
    assert [line for line in moved.log() if line.startswith("Running")] == ["Running in pool b"]
