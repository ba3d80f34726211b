"""Writes to plain files that meet a fault or a reader land whole, or leave the old files."""

import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.server import until
from plain_tables import files_in, text_in
from test_write_faults import RULES, cancel, fill_disk, kill_by_trigger, kill_server, succeeds
from workloads import NO_SPOOL, activate, await_rows, fails, live, pool, trigger

ROUNDS = int(os.environ.get("PENSTOCK_SEEDS", 8))
ROWS = "SELECT pos, 0, pos % 12 FROM (SELECT posexplode(split(space(599), ' '))) numbers"


@pytest.fixture
def lake(tmp_path):
    (tmp_path / "lake").mkdir()
    return tmp_path / "lake"


@pytest.fixture
def serve(start_server, lake):
    def start(**settings):
        server = start_server(data_dirs=lake, **settings)
        admin = server.connect()
        admin.script(f"""CREATE EXTERNAL TABLE t (id INT, v INT) PARTITIONED BY (k INT)
                         LOCATION '{lake}/t'; INSERT INTO t {ROWS}""")
        return server, admin
    return start


class Trial:
    """As for Iceberg. Its model is the sums of v in t and its copy, and the exported number."""

    def __init__(self, server, lake, seed):
        self.server, self.lake = server, lake
        self.random = random.Random(seed)
        self.admin = server.connect()
        began = time.monotonic()
        self.admin.run("INSERT OVERWRITE t SELECT id, 1, k FROM t")
        self.duration = time.monotonic() - began
        self.admin.run(f"INSERT OVERWRITE DIRECTORY '{lake}/out' SELECT 0")

    def choose(self, total, copy, exported):
        return self.random.choice([
            ("INSERT OVERWRITE t SELECT id, v + 1, k FROM t WHERE k < 12",
             (total + 600, copy, exported)),
            (f"INSERT INTO t SELECT id, 1, {total} + id FROM t WHERE id < 5 AND k < 12",
             (total + 5, copy, exported)),
            (f"CREATE EXTERNAL TABLE copy PARTITIONED BY (k) STORED AS PARQUET LOCATION "
             f"'{self.lake}/new/copy' TBLPROPERTIES ('external.table.purge'='true') "
             "AS SELECT * FROM t", (total, total, exported)),
            (f"INSERT OVERWRITE DIRECTORY '{self.lake}/out' SELECT v * 0 + {exported + 1} FROM t",
             (total, copy, exported + 1)),
        ])

    def pause(self):
        """Until any moment of a write, or half of the time until its first file has come."""
        if self.random.random() < 0.5:
            time.sleep(self.random.uniform(0, self.duration))
            return
        deadline = time.monotonic() + 10 * self.duration
        while not self.is_journalled() and time.monotonic() < deadline:
            time.sleep(0.0005)
        time.sleep(self.random.uniform(0, self.duration / 10))

    def is_journalled(self):
        return any(folder.stat().st_mtime_ns != modified for folder, modified in self.watched)

    def observe(self):
        has_copy = ("copy",) in self.admin.run("SHOW TABLES")
        [exported] = set((self.lake / "out/000000_0").read_text().split())
        return (self.admin.value("SELECT sum(v) FROM t"),
                self.admin.value("SELECT sum(v) FROM copy") if has_copy else None, int(exported))

    def run(self, fault):
        """Returns whether the statement landed."""
        model, before = self.observe(), files_in(self.lake)
        self.watched = [(self.lake / name, (self.lake / name).stat().st_mtime_ns)
                        for name in ["", "t", "t/k=0", "out"]]
        sql, after = self.choose(*model)
        told = fault(self, sql)
        until(lambda: not list(self.server.state_dir.glob("warehouse/.staging/*")), "empty staging")
        found = self.observe()
        assert found in {True: [after], False: [model], None: [after, model]}[told], sql
        if found == model:
            assert files_in(self.lake) == before, sql
        # As a reader that knows of no journal finds them.
        lines = text_in(self.lake / "t").splitlines()
        assert sum(int(line.split(b"\1")[1]) for line in lines) == found[0], sql
        assert list(files_in(self.lake / "out")) == ["000000_0"]
        self.admin.run("DROP TABLE IF EXISTS copy")
        return found != model


@pytest.mark.parametrize("fault", [kill_by_trigger, cancel, fill_disk, kill_server])
def test_a_fault_leaves_the_old_files_or_the_new(serve, lake, fault):
    server, admin = serve(warm_executors=1)
    activate(admin, "p", "".join(trigger(f"p.t{i}", f"{rule} DO KILL", f"POOL p{i}")
                                 for i, rule in enumerate(RULES)),
             **{f"p{i}": pool(1 / len(RULES), 1) for i in range(len(RULES))})
    trial = Trial(server, lake, fault.__name__)
    for _ in range(ROUNDS):
        trial.run(fault)
    assert trial.run(lambda _, sql: succeeds(lambda: trial.admin.run(sql), []))


@pytest.mark.parametrize("counter", ["BYTES_WRITTEN > 100", "CREATED_FILES > 11",
                                     "CREATED_DYNAMIC_PARTITIONS > 11"])
def test_triggers_count_what_is_written(serve, lake, counter):
    server, admin = serve()
    activate(admin, "p", trigger("p.t", f"{counter} DO KILL", "POOL etl"), etl=pool(1, 1))
    etl = server.connect("etl")
    etl.run("INSERT INTO t VALUES (1, 1, 1)")
    with fails("violated"):
        etl.run("INSERT OVERWRITE t SELECT * FROM t")


def test_queries_see_the_old_rows_or_the_new(serve):
    server, admin = serve()
    done = threading.Event()

    def read():
        client, seen = server.connect(), set()
        while not done.is_set():
            seen |= set(client.run("""SELECT count(*), min(a.v), max(b.v)
                                      FROM t a JOIN t b ON a.id = b.id"""))
        return seen
    with ThreadPoolExecutor() as threads:
        readers = [threads.submit(read) for _ in range(2)]
        try:
            for _ in range(6):
                admin.run("INSERT OVERWRITE t SELECT id, v + 1, k FROM t")
        finally:
            done.set()
        for reader in readers:
            assert reader.result() <= {(600, v, v) for v in range(7)}


def await_reason(admin, operation, words):
    until(lambda: words in (live(admin, operation)["reason"] or ""), words)


def stalled_reader(server, admin):
    reader = server.connect().start("SELECT v FROM t")
    await_rows(admin, reader)
    return reader


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_old_files_wait_for_their_readers_but_do_not_outlast_the_server(serve, lake, ending):
    server, admin = serve(**NO_SPOOL)
    before = files_in(lake)
    first = stalled_reader(server, admin)
    writer = server.connect().start("INSERT OVERWRITE t SELECT id, 1, k FROM t")
    await_reason(admin, writer, "still read")
    admin.run("INSERT INTO t VALUES (600, 7, 0)")
    second = stalled_reader(server, admin)
    assert sorted(first.rows()) == [(0,)] * 600
    # It has landed, and the rows that came while it ran stay.
    until(lambda: admin.value("SELECT sum(v) FROM t") == 607, "the overwrite to land")
    await_reason(admin, writer, "still read")
    assert files_in(lake).items() > before.items()
    assert live(admin, second)
    server.stop(ending)
    server.start()
    assert not any(path in files_in(lake) for path, data in before.items() if data)
    assert server.connect().run("SELECT count(*), sum(v) FROM t") == [(601, 607)]


@pytest.mark.parametrize("meanwhile, message", [
    ("DROP TABLE t", "was dropped while"),
    ("ALTER TABLE t ADD COLUMNS (w INT)", "was altered while"),
    ("KILL QUERY '{}'", "killed")])
def test_a_write_that_is_overtaken_leaves_nothing(serve, lake, meanwhile, message):
    server, admin = serve(**NO_SPOOL)
    before = files_in(lake)
    reader = stalled_reader(server, admin)
    writer = server.connect().start("INSERT OVERWRITE t VALUES (1, 1, 1), (1, 1, 99)")
    await_reason(admin, writer, "still read")
    admin.run(meanwhile.format(writer.id))
    assert len(reader.rows()) == 600
    with fails(message):
        writer.wait()
    assert files_in(lake) == before
