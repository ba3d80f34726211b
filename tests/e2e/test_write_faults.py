"""Writes that meet a fault at a random moment commit whole, or leave no trace."""

import os
import random
import resource
import signal
import time

import pytest

from harness.client import ServerError
from harness.server import until
from workloads import activate, pool, trigger

ROUNDS = 25  # for each of the four faults
RULES = ["ELAPSED_TIME > 1", "ELAPSED_TIME > 8", "EXECUTION_TIME > 15", "BYTES_WRITTEN > 100",
         "CREATED_FILES > 0", "CREATED_FILES > 2", "CREATED_DYNAMIC_PARTITIONS > 1",
         "BYTES_READ > 100"]


class Trial:
    """A server, and a plain model of its tables: the rows of t, of its copy or None, and of log."""

    def __init__(self, server, seed):
        self.server = server
        self.random = random.Random(seed)
        self.admin = server.connect()
        self.model = ([(n, 0) for n in range(600)], None, [])
        self.admin.run("CREATE TABLE log (id BIGINT)")
        self.admin.run("CREATE TABLE t (id BIGINT, v BIGINT) "
                       "PARTITIONED BY SPEC (truncate(250, id))")
        self.admin.run("INSERT INTO t SELECT n, 0 FROM numbers WHERE n < 600")
        began = time.monotonic()
        self.admin.run("INSERT OVERWRITE t SELECT * FROM t")
        self.duration = time.monotonic() - began

    def choose(self):
        """A statement, and the model after it."""
        rows, copy, log = self.model
        key = self.random.choice(rows)[0]
        return self.random.choice([
            (f"INSERT INTO t SELECT id + 1, 7 FROM t WHERE id % 50 = {key % 50}",
             (sorted(rows + [(n + 1, 7) for n, _ in rows if n % 50 == key % 50]), copy, log)),
            (f"UPDATE t SET v = v + 1 WHERE id >= {key}",
             ([(n, v + (n >= key)) for n, v in rows], copy, log)),
            (f"DELETE FROM t WHERE id % 97 = {key % 97}",
             ([row for row in rows if row[0] % 97 != key % 97], copy, log)),
            ("INSERT OVERWRITE t SELECT id, v + 2 FROM t",
             ([(n, v + 2) for n, v in rows], copy, log)),
            ("FROM t INSERT OVERWRITE t SELECT id, v + 3 INSERT INTO log SELECT max(id)",
             ([(n, v + 3) for n, v in rows], copy, sorted(log + [rows[-1][:1]]))),
            ("OPTIMIZE TABLE t", self.model),
            ("CREATE TABLE copy AS SELECT * FROM t", (rows, rows, log)),
        ])

    def pause(self):
        """Until any moment of a write, or half of the time until its commit has begun."""
        if self.random.random() < 0.5:
            time.sleep(self.random.uniform(0, self.duration))
            return
        deadline = time.monotonic() + 10 * self.duration  # OPTIMIZE may have nothing to commit
        while self.files(staging=False) == self.before and time.monotonic() < deadline:
            time.sleep(0.001)
        time.sleep(self.random.uniform(0, self.duration / 5))

    def files(self, staging=True):
        warehouse = self.server.state_dir / "warehouse"
        return {os.path.join(folder, name) for folder, folders, names in os.walk(warehouse)
                if staging or ".staging" not in folder for name in folders + names}

    def observe(self):
        has_copy = ("copy",) in self.admin.run("SHOW TABLES")
        return tuple(sorted(self.admin.run(f"SELECT * FROM {name}")) if exists else None
                     for name, exists in [("t", True), ("copy", has_copy), ("log", True)])

    def run(self, fault):
        """Returns whether the statement committed."""
        sql, after = self.choose()
        self.before = self.files()
        snapshots = self.admin.run("DESCRIBE HISTORY t")
        told = fault(self, sql)
        found = self.observe()
        committed = found != self.model or self.admin.run("DESCRIBE HISTORY t") != snapshots
        assert found == (after if told or committed else self.model), sql
        assert not (told is False and committed), sql
        if committed:
            until(lambda: not any(".staging/" in path for path in self.files()), "empty staging")
            self.admin.run("DROP TABLE IF EXISTS copy")
        else:
            until(lambda: self.files() == self.before, f"the strays of {sql} to go")
        self.model = (found[0], None, found[2])
        return committed


def succeeds(action, excuse):
    try:
        action()
    except ServerError as error:
        assert any(word in str(error) for word in excuse), error
        return False
    return True


# Each fault runs a statement, and returns what its client was told: None if nothing.

def kill_by_trigger(trial, sql):
    user = trial.server.connect(f"p{trial.random.randrange(len(RULES))}")
    return succeeds(lambda: user.run(sql), ["violated"])


def cancel(trial, sql):
    operation = trial.admin.start(sql)
    trial.pause()
    operation.cancel()
    return succeeds(operation.wait, ["cancelled"])


def fill_disk(trial, sql):
    """No file of the server, or none of an executor, may grow past a random size."""
    server = trial.server
    pids = trial.random.choice([[server.process.pid], server.children("executor")])
    # The sys database's log is longer than a table's files, and is reached only by the last choice.
    log_size = (server.state_dir / "sys.db-wal").stat().st_size
    size = trial.random.choice([trial.random.randrange(3000), trial.random.randrange(3000),
                                log_size + trial.random.randrange(30000)])
    limit_files(pids, size)
    told = succeeds(lambda: trial.admin.run(sql), ["too large", "disk"])
    limit_files([server.process.pid, *server.children("executor")], resource.RLIM_INFINITY)
    return told


def limit_files(pids, size):
    for pid in pids:
        try:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
        except ProcessLookupError:
            pass  # a spare executor has been retired


def kill_server(trial, sql):
    trial.admin.start(sql)
    trial.pause()
    trial.server.stop(signal.SIGKILL)
    trial.server.start()
    trial.admin = trial.server.connect()


@pytest.mark.parametrize("fault", [kill_by_trigger, cancel, fill_disk, kill_server])
def test_a_fault_leaves_the_table_whole_and_no_strays(serve, fault):
    server, admin = serve(warm_executors=1)
    activate(admin, "p", "".join(trigger(f"p.t{i}", f"{rule} DO KILL", f"POOL p{i}")
                                 for i, rule in enumerate(RULES)),
             **{f"p{i}": pool(1 / len(RULES), 1) for i in range(len(RULES))})
    trial = Trial(server, fault.__name__)
    commits = sum(trial.run(fault) for _ in range(ROUNDS))
    assert commits < ROUNDS
    trial.run(lambda _, sql: succeeds(lambda: trial.admin.run(sql), []))
