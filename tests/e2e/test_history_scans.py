"""Scans of a long history: what they skip changes how much is read, and never the answer."""

import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime, timedelta, timezone
from pathlib import Path
from time import time
from urllib.request import urlopen

import pytest

from harness.client import PATIENCE
from harness.history import finished, insert, insert_many
from harness.server import until
from workloads import SMALL, activate, fails, pool

HISTORY = "sys.wm_query_history"
# Nothing is pushed past a LIMIT.
UNSKIPPED = f"(SELECT * FROM {HISTORY} LIMIT 1000000) AS h"
# When Oslo's clocks went forward and back last year: on the last Sundays of March and October.
LAST_YEAR = datetime.now().year - 1
LAST_DAYS = [datetime(LAST_YEAR, month, 31, 1, tzinfo=timezone.utc) for month in (3, 10)]
SUNDAYS = [day - timedelta(day.isoweekday() % 7) for day in LAST_DAYS]
CHANGES = [int(sunday.timestamp()) for sunday in SUNDAYS]
USERS = ["ann", "Ann", " ANN", "bob", "Åse"]
MANY = 102_000


def awkward_records(chance):
    """In no order, around the changes, with more rows of one time and of one id than one read."""
    for number in range(14000):
        at = chance.choice(CHANGES) + chance.randrange(-9000, 9000) + chance.choice([0, 0.5])
        record = finished(chance.choice(USERS), at, chance.randrange(3), moves=number,
                          query_id=f"q{chance.randrange(3000)}",
                          application=chance.choice([None, "", "cron"]))
        if number % 3 == 0:
            record.update(query_id="q7", end_time=CHANGES[1] * 10 ** 6)
        yield record


def refuse_records(server):
    """A slow query's own row would come between two answers that are compared."""
    with closing(sqlite3.connect(server.state_dir / "sys.db", PATIENCE)) as database:
        database.execute("CREATE TRIGGER refuse BEFORE INSERT ON query_history "
                         "BEGIN SELECT RAISE(IGNORE); END")


def condition(chance):
    def seconds():
        return chance.choice(CHANGES) + 900 * chance.randrange(-10, 11)

    def stamp():
        local = datetime.fromtimestamp(seconds() + 3600, timezone.utc)
        return f"{chance.choice(['', 'TIMESTAMP '])}'{local:%Y-%m-%d %H:%M:%S}'"

    def name():
        return chance.choice(["'q7'", "NULL", f"'q{chance.randrange(3100)}'", "concat('q', 5)"])

    when, op = chance.choice(["end_time", "submit_time"]), chance.choice("< <= = >= > <>".split())
    return chance.choice([
        f"{when} {op} {stamp()}", f"{stamp()} {op} {when}", f"{when} IN ({stamp()}, {stamp()})",
        f"{when} BETWEEN {stamp()} AND {stamp()}", f"{when} NOT BETWEEN {stamp()} AND {stamp()}",
        f"unix_timestamp({when}) {op} {seconds()}",
        f"{seconds()} - unix_timestamp({when}) {op} 900",
        f"unix_timestamp({when}) + {2 ** 63 - CHANGES[1]} {op} 0",
        f"to_date({when}) {op} to_date({stamp()})", f"{when} + INTERVAL 1 HOUR {op} {stamp()}",
        f"CAST({stamp()} AS TIMESTAMP) - {when} {op} INTERVAL 1 HOUR",
        f"query_id {op} {name()}", f"query_id IN ({name()}, {name()})",
        f"query_id NOT IN ({name()})", f"(query_id = {name()} OR query_id IN ({name()}))",
        f"(query_id = {name()} OR user_name = 'bob')",
        f"cpu_ms {op} {chance.choice([1000, 999.5])}",
        f"application {chance.choice(['IS NULL', 'IS NOT NULL', op + repr('')])}"])


@pytest.mark.parametrize("seed, user, zone", [
    (1, "admin", "Europe/Oslo"), (2, "ann", "Europe/Oslo"), (3, "åse", "UTC")])
def test_skipping_never_changes_an_answer(start_server, seed, user, zone):
    server = start_server(history_retention="3650d", admins="admin")
    chance = random.Random(seed)
    records = list(awkward_records(chance))
    insert(server, records)
    refuse_records(server)
    client = server.connect(user)
    client.run(f"SET TIME ZONE '{zone}'")
    own = [record["moves"] for record in records
           if user in ("admin", record["user_name"].strip().lower())]
    assert client.run(f"SELECT count(*), sum(moves) FROM {HISTORY}") == [(len(own), sum(own))]
    shapes = ["SELECT count(*), sum(moves) FROM {} WHERE "
              + " AND ".join(condition(chance) for _ in range(chance.randint(1, 2)))
              for _ in range(30)]
    shapes += [f"SELECT moves FROM {{}} WHERE {when} > '{SUNDAYS[1]:%Y-%m-%d} 02:20:00' "
               f"ORDER BY {when} DESC, moves LIMIT {limit}"
               for when in ["end_time", "submit_time"] for limit in [400, 1700, 5000]]
    for shape in shapes:
        assert client.run(shape.format(HISTORY)) == client.run(shape.format(UNSKIPPED)), shape


def test_what_one_use_of_a_view_skips_another_still_sees(serve):
    server, admin = serve(admins="admin")
    insert_many(server, range(100), time() - 100, 1)
    refuse_records(server)
    for shape in [
            "SELECT count(*) FROM {0} WHERE cpu_ms > (SELECT cpu_ms FROM {0} WHERE moves = 7)",
            "SELECT count(*) FROM {0} WHERE user_name IN (SELECT user_name FROM {0} "
            "WHERE moves < 3)",
            "SELECT moves, (SELECT count(*) FROM {0}) FROM {0} ORDER BY end_time DESC LIMIT 3",
            "SELECT count(*) FROM (SELECT moves FROM {0} WHERE user_name = 'user1' "
            "UNION ALL SELECT moves FROM {0} WHERE user_name = 'user2') AS two",
            "SELECT count(*), count(one.moves) FROM {0} LEFT JOIN (SELECT moves FROM {0}) AS one "
            "ON one.moves = cpu_ms AND one.moves = 5"]:
        assert admin.run(shape.format(HISTORY)) == admin.run(shape.format(UNSKIPPED)), shape
    assert admin.run("SELECT a.name, b.name FROM sys.dbs a, sys.dbs b "
                     "WHERE a.name = 'sys' AND b.name = 'default'") == [("sys", "default")]


def bytes_read(server):
    return int(Path(f"/proc/{server.process.pid}/io").read_text().split()[1])


@pytest.fixture
def long_history(serve):
    """A row for each 5 seconds of the last week."""
    server, admin = serve(admins="admin", history_retention="30d")
    insert_many(server, range(MANY), time() - 5 * MANY, 5)
    return server, admin


def test_look_ups_read_little(long_history):
    server, admin = long_history
    admin.run(f"CREATE VIEW lately AS SELECT query_id, end_time, cpu_ms FROM {HISTORY}")
    wanted = admin.value(f"SELECT query_id FROM {HISTORY} WHERE moves = 77")
    user = server.connect("user7")
    user.run("SET TIME ZONE 'Asia/Kathmandu'")
    size = (server.state_dir / "sys.db").stat().st_size
    hour_ago = "current_timestamp - INTERVAL 1 HOUR"
    for client in [admin, user]:
        for rest in [f"{HISTORY} WHERE query_id = '{wanted}'",
                     f"{HISTORY} WHERE query_id IN ('{wanted}', 'x')",
                     f"{HISTORY} WHERE query_id = 'x' OR query_id = '{wanted}'",
                     f"{HISTORY} WHERE end_time > {hour_ago}",
                     f"{HISTORY} WHERE submit_time BETWEEN {hour_ago} AND current_timestamp",
                     f"{HISTORY} WHERE end_time > from_unixtime(unix_timestamp() - 3600)",
                     f"{HISTORY} WHERE unix_timestamp(end_time) > unix_timestamp() - 60 * 60",
                     f"{HISTORY} WHERE unix_timestamp() - unix_timestamp(submit_time) < 3600",
                     f"{HISTORY} WHERE end_time + INTERVAL 1 HOUR > current_timestamp",
                     f"{HISTORY} WHERE current_timestamp - end_time < INTERVAL 1 HOUR",
                     f"{HISTORY} ORDER BY end_time DESC LIMIT 10", f"{HISTORY} LIMIT 1",
                     f"lately WHERE end_time > {hour_ago}"]:
            before = bytes_read(server)
            assert client.run(f"SELECT query_id, cpu_ms FROM {rest}")
            assert bytes_read(server) - before < size / 10, rest


def test_all_of_a_long_history_is_joined_to_a_table(long_history):
    _, admin = long_history
    assert admin.run(f"SELECT count(*), max(moves) FROM {HISTORY} JOIN numbers ON n = cpu_ms "
                     "WHERE user_name LIKE 'user%'") == [(MANY, MANY - 1)]


def test_a_query_that_is_too_large_for_a_reader_gets_its_pools_memory(serve):
    _, admin = serve(memory_limit="4GB")
    assert admin.value("""SELECT size(collect_list(repeat(concat(name, n), 600))) FROM sys.dbs
                          LATERAL VIEW posexplode(split(space(49999), ' ')) s AS n, blank
                          WHERE name = 'sys'""") == 50000


def test_a_scan_that_waits_holds_no_snapshot(serve):
    server, admin = serve(spool_total_memory="1MB", spool_total_disk="1MB")
    insert_many(server, range(MANY), time() - MANY, 1)
    query = admin.start(f"SELECT * FROM {HISTORY}")
    until(lambda: "Waiting for the client" in "".join(query.log()))
    insert(server, [finished("late", time(), 0)])
    with closing(sqlite3.connect(server.state_dir / "sys.db")) as database:
        until(lambda: database.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] == 0)
    assert sum(row[1] != "admin" for row in query.rows()) == MANY


def test_a_query_is_in_history_once_its_client_has_heard_of_its_end(admin):
    for _ in range(10):
        query_id = admin.start(SMALL, wait=True).id
        assert admin.run(f"SELECT state FROM {HISTORY} WHERE query_id = '{query_id}'") == [
            ("FINISHED",)]


def test_a_long_history_expires(serve):
    server, admin = serve(history_retention="1d")
    insert_many(server, range(350), time() - 3 * 86400, 1)
    server.reload()
    until(lambda: admin.value(f"SELECT count(*) FROM {HISTORY} WHERE user_name <> 'admin'") == 0)


def test_the_backlog_is_bounded_while_the_sys_database_is_locked(server, admin):
    long_failure = "SELECT missing /*" + "x" * 17000 + "*/"
    with closing(sqlite3.connect(server.state_dir / "sys.db", PATIENCE)) as database:
        database.execute("BEGIN IMMEDIATE")
        while "backlog is at its limit of 32MB" not in server.log():
            for _ in range(100):
                with fails("missing"):
                    admin.run(long_failure)
        with urlopen(f"http://127.0.0.1:{server.http_port}/metrics") as page:
            figures = dict(line.split()[:2] for line in page.read().decode().splitlines())
    assert 0 < float(figures["penstock_history_backlog_bytes"]) <= 32 * 2 ** 20
    assert float(figures["penstock_lost_history_records_total"]) > 0
    until(lambda: "the sys database was too slow" in server.log())


def test_a_long_queue_is_listed_whole_and_each_user_sees_their_own(serve_gated):
    server, admin = serve_gated(admins="admin")
    activate(admin, "p", default=pool(1, 1))
    clients = [server.connect(user) for user in ["ann", "bob"]]
    text = f"{SMALL} /*{'x' * 4000}*/"
    for _ in range(100):
        for client in clients:
            client.start(text)
    queued = "SELECT count(*), count(DISTINCT query_id), max(statement) FROM sys.wm_queries"
    until(lambda: admin.run(queued + " WHERE user_name <> 'admin'") == [(200, 200, text)])
    assert clients[0].run(queued) == [(100, 100, text)]


def test_a_queue_that_changes_while_it_is_listed_loses_none_that_stay(serve_gated):
    server, admin = serve_gated(admins="admin")
    activate(admin, "p", default=pool(1, 1))
    stayer, leavers = server.connect("stayer"), [server.connect(f"u{n}") for n in range(6)]
    queries = []
    for _ in range(80):
        stayer.start(SMALL)
        queries += [client.start(SMALL) for client in leavers]
    random.Random(1).shuffle(queries)
    listed = "SELECT count(*), count(DISTINCT query_id) FROM sys.wm_queries WHERE user_name "
    until(lambda: admin.run(listed + "= 'stayer'") == [(80, 80)])
    with ThreadPoolExecutor() as threads:
        cancels = threads.submit(lambda: [query.cancel() for query in queries])
        while not cancels.done():
            assert admin.run(listed + "= 'stayer'") == [(80, 80)]
        cancels.result()
    until(lambda: admin.run(listed + "LIKE 'u%'") == [(0, 0)])
