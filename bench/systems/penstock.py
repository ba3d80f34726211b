"""Penstock, with its default settings unless a benchmark says otherwise."""

import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

import flights
from harness.duckdb import execute
from harness.server import BUILD, Server
from systems import Session, System, hive_session


class Penstock(System):
    name = "Penstock"

    def __init__(self, server: Server, data: Path) -> None:
        self.server = server
        self.port = server.port
        self.data = data
        self.admin = server.connect()

    def analyst(self) -> Session:
        return hive_session(self.port, "ann", "Tableau")

    def batch_user(self) -> Session:
        return hive_session(self.port, "etl")

    def interrupt_batch_jobs(self) -> None:
        self.admin.run("KILL QUERIES FOR USER 'etl'")

    def set_plan(self, name: str | None) -> None:
        self.admin.run(f"ALTER RESOURCE PLAN {name} ENABLE ACTIVATE" if name
                       else "DISABLE WORKLOAD MANAGEMENT")

    def add_table(self, name: str, rows: int, serial: bool = False) -> None:
        """The flights, repeated or cut. The engine scans a lone row group with one thread."""
        source = f"'{flights.fetch()}/flights-3m.parquet'"
        execute(f"COPY (FROM read_parquet([{', '.join([source] * (rows // 3_000_000 + 1))}]) "
                f"LIMIT {rows}) TO '{self.data}/{name}.parquet' "
                f"(COMPRESSION zstd, ROW_GROUP_SIZE {2 * rows if serial else 122880})")
        flights.create_table(self.admin, self.data / f"{name}.parquet", name)


@contextmanager
def penstock(*more_dirs: str, build: Path = BUILD, **settings: str | int) -> Iterator[Penstock]:
    """It starts with the guide's plan active, and a scratch folder among its data_dirs."""
    with tempfile.TemporaryDirectory(prefix="penstock-bench-") as folder:
        data = Path(folder) / "data"
        data.mkdir()
        source = flights.fetch()
        roots = ",".join([str(source), str(data), *more_dirs])
        with flights.start_server(Path(folder), source, build, data_dirs=roots,
                                  **settings) as server:
            system = Penstock(server, data)
            system.admin.script(flights.GUIDE_PLAN)
            yield system
