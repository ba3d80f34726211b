"""Trino, with resource groups, reading the same file through its Hive connector."""

import json
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

import flights
from harness.peer import PEERS, peer
from harness.trino import connect, probe
from kernel import CORES
from systems import Session, System

# Resource groups act only at admission, so the best that they can do for a dashboard is to let in
# one batch job at a time.
GROUPS = {
    "rootGroups": [
        {"name": name, "softMemoryLimit": "100%", "maxQueued": 1000, "hardConcurrencyLimit": limit}
        for name, limit in [("bi", 5), ("etl", 1)]],
    "selectors": [{"user": "etl", "group": "etl"}, {"group": "bi"}],
}
DIALECT = {
    flights.HOG: "SELECT max(md5(to_utf8(concat(origin, destination, CAST(date AS VARCHAR), "
                 "CAST(delay AS VARCHAR))))) FROM flights",
}


def configure(folder: Path) -> dict[str, str]:
    assert PEERS
    files = {
        "config.properties": "coordinator=true\nnode-scheduler.include-coordinator=true\n"
                             "query.max-execution-time=5m\n"
                             f"task.concurrency={1 << (CORES - 1).bit_length()}\n",
        "resource-groups.properties": "resource-groups.configuration-manager=file\n"
                                      "resource-groups.config-file=etc/groups.json\n",
        "groups.json": json.dumps(GROUPS),
        "catalog/hive.properties": "connector.name=hive\nhive.metastore=file\n"
                                   f"hive.metastore.catalog.dir=file://{folder}/hive\n"
                                   "hive.max-initial-split-size=4MB\n",
    }
    (folder / "etc/catalog").mkdir(parents=True)
    for name, text in files.items():
        (folder / "etc" / name).write_text(text)
    (folder / "plugin").mkdir()
    (folder / "plugin/hive").symlink_to(PEERS / "../envs/trino/opt/trino-server/plugin/hive")
    return {}


def session(port: int, user: str) -> Session:
    run = connect(port, user, "hive", "bench")
    return lambda sql: run(DIALECT.get(sql, sql).replace("`", '"'))


class Trino(System):
    name = "Trino"
    warm_up_runs = 30

    def __init__(self, port: int) -> None:
        self.port = port

    def analyst(self) -> Session:
        return session(self.port, "ann")

    def batch_user(self) -> Session:
        return session(self.port, "etl")


@contextmanager
def trino() -> Iterator[Trino]:
    with peer("trino-node", configure, probe) as port:
        admin = session(port, "admin")
        admin("CREATE SCHEMA hive.bench")
        admin(f"CREATE TABLE flights ({flights.COLUMNS.replace('STRING', 'VARCHAR')}) "
              f"WITH (format = 'PARQUET', external_location = 'file://{flights.fetch()}')")
        yield Trino(port)
