"""Tables where a Hive shop has them: in ORC, in S3 and in a metastore."""

import os
import re
import statistics
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Iterator, Mapping

import flights
import tpch_kit
from contrast import contrast
from crowd import crowd
from harness import metastore as metastores
from harness import stores
from harness.client import Client
from harness.peer import PEERS
from harness.server import Server, until
from measure import at_least, at_most, report, timed
from scenarios.dialect import ROUNDS, has_kit
from scenarios.isolation import LIMIT, dashboard_spell
from scenarios.neighbours import CLIENTS, asking, spell_beside
from systems import Session, hive_session, spark, trino
from systems.penstock import penstock

PARTITIONS = 10_000
LOOK_UPS = 50
COLD_COLUMNS = ["l_quantity", "l_extendedprice", "l_shipdate"]


def has_peers() -> bool:
    if not PEERS:
        report("skipped", "PENSTOCK_PEERS is not set")
    return bool(PEERS)


def copy_as_orc(source: Path, target: Path, codec: str = "zlib") -> None:
    """With Hive's defaults for stripes and dictionaries. Its default codec is zlib."""
    from pyarrow import orc as writer, parquet  # type: ignore[import]
    for file in source.rglob("*.parquet"):
        copy = target / file.relative_to(source).with_suffix(".orc")
        copy.parent.mkdir(parents=True, exist_ok=True)
        writer.write_table(parquet.ParquetFile(file).read(), copy, compression=codec,
                           dictionary_key_size_threshold=0.8)
    os.sync()


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="penstock-bench-") as name:
        yield Path(name)


def with_tpch(server: Server, database: str, format: str, root: object) -> Session:
    session = hive_session(server.port, "admin")
    session(f"CREATE DATABASE {database}")
    session(f"USE {database}")
    for table in tpch_kit.data().iterdir():
        session(f"CREATE EXTERNAL TABLE {table.name} LIKE {format} '{root}/{table.name}' "
                f"STORED AS {format} LOCATION '{root}/{table.name}'")
    return session


def total_seconds(sessions: Mapping[str, Session], rounds: int = ROUNDS) -> dict[str, float]:
    """The sum of the queries' medians. The sessions take turns."""
    totals = dict.fromkeys(sessions, 0.0)
    for sql in tpch_kit.queries().values():
        runs = [{name: timed(partial(session, sql)) for name, session in sessions.items()}
                for _ in range(rounds)]
        for name in sessions:
            totals[name] += statistics.median(run[name] for run in runs)
    return totals


def warm_total(session: Session) -> float:
    total_seconds({"": session}, 1)
    return total_seconds({"": session}, 1)[""]


def on_peers(folder: Path, ours: Client) -> Iterator[tuple[str, float]]:
    with trino.trino() as cluster:
        session = trino.session(cluster.port, "admin")
        for table in folder.iterdir():
            columns = ", ".join(f"{name} {kind.replace('string', 'varchar')}"
                                for name, kind, _ in ours.run(f"DESCRIBE zlib.{table.name}"))
            session(f"CREATE TABLE {table.name} ({columns}) "
                    f"WITH (format = 'ORC', external_location = 'file://{table}')")
        # Trino does not group by an alias, as query 15 does.
        yield "Trino", warm_total(
            lambda sql: session(re.sub(r"GROUP BY\s+supplier_no", "GROUP BY 1", sql)))
    with spark.spark() as system:
        session = hive_session(system.port, "admin")
        for table in folder.iterdir():
            session(f"CREATE TABLE {table.name} USING orc LOCATION '{table}'")
        yield "Spark", warm_total(session)


def orc() -> None:
    """TPC-H at scale 1 on ORC, over the same on Parquet; and the peers on those files."""
    if not has_kit():
        return
    with scratch() as folder:
        codecs = {"snappy": folder / "orc/snappy", "zlib": folder / "orc/zlib"}
        for codec, copy in codecs.items():
            copy_as_orc(tpch_kit.data(), copy, codec)
        with Server(folder, (), (), data_dirs=f"{tpch_kit.data()},{folder}/orc") as server:
            ours = total_seconds({
                "parquet": with_tpch(server, "pq", "PARQUET", tpch_kit.data()),
                **{codec: with_tpch(server, codec, "ORC", copy) for codec, copy in codecs.items()}})
            for codec in codecs:
                at_most(f"ORC in {codec} over Parquet in Snappy", ours[codec] / ours["parquet"],
                        1.5, f"{ours[codec]:.2f} s over {ours['parquet']:.2f} s")
            for name, seconds in on_peers(codecs["zlib"], server.connect()):
                at_least(f"{name} over Penstock, in zlib", seconds / ours["zlib"], 1,
                         f"{seconds:.1f} s")


def fetched_bytes(client: Client, sql: str) -> int:
    operation = client.start(sql, wait=True)
    operation.rows()
    rows = until(lambda: client.run(
        f"SELECT s3_bytes_read FROM sys.wm_query_history WHERE query_id = '{operation.id}'"))
    return int(rows[0][0])


def stored_bytes(table: Path, columns: list[str]) -> int:
    from pyarrow import parquet
    files = [parquet.read_metadata(file).to_dict() for file in table.iterdir()]
    return sum(chunk["total_compressed_size"] for file in files for group in file["row_groups"]
               for chunk in group["columns"] if chunk["path_in_schema"] in columns)


def s3() -> None:
    """TPC-H's Parquet files in an S3 server on this machine."""
    if not has_kit():
        return
    data = tpch_kit.data()
    with scratch() as folder, stores.s3() as store:
        root = store.put_tree("tpch", data)
        with Server(folder, (), (), data_dirs=f"{data},{root}",
                    **store.settings(folder / "secret")) as server:
            sessions = {"s3": with_tpch(server, "far", "PARQUET", root),
                        "local": with_tpch(server, "near", "PARQUET", data)}
            fetched = fetched_bytes(server.connect(), "SELECT sum(l_quantity * l_extendedprice), "
                                    "max(l_shipdate) FROM far.lineitem")
            at_most("cold, bytes fetched over those of the query's columns",
                    fetched / stored_bytes(data / "lineitem", COLD_COLUMNS), 1.3,
                    f"{fetched / 1e6:.1f} MB")
            total_seconds({"": sessions["s3"]}, 1)
            warm = total_seconds(sessions)
            at_most("warm, over local files", warm["s3"] / warm["local"], 1.1,
                    f"{warm['s3']:.2f} s over {warm['local']:.2f} s")


def metastore() -> None:
    """Milliseconds for a query of one of 10,000 partitions in a Hive metastore."""
    if not has_peers():
        return
    with scratch() as folder, metastores.metastore(folder / "hive") as hive:
        table = hive.create_table("parted", "n int", "p string")
        for first in range(0, PARTITIONS, 500):
            places = {str(p): table / f"p={p}" for p in range(first, first + 500)}
            hive.add_partitions("parted", "n int", places)
            for value, place in places.items():
                (place / "f").write_text(value)
        with Server(folder, (), (), data_dirs=table, metastore_uri=hive.uri) as server:
            session = hive_session(server.port, "admin")
            times = [1000 * timed(partial(session, f"SELECT n FROM parted WHERE p = '{97 * p}'"))
                     for p in range(2 * LOOK_UPS)][LOOK_UPS:]
            at_most("a new text each time, median", statistics.median(times), 100,
                    f"slowest {max(times):.0f}")


def remote_neighbour() -> None:
    """A dashboard beside four clients of the 25% pool that read ORC in S3: its p95 over idle."""
    if not has_peers():
        return
    for cache in ("10GB", "0"):
        # A real store has cores of its own, so this one gets only those that are idle.
        with scratch() as folder, stores.s3(("chrt", "--idle", "0")) as store:
            copy_as_orc(flights.fetch(), folder / "orc")
            root = store.put_tree("flights", folder / "orc")
            with penstock(root, data_cache_size=cache, **store.settings(folder)) as system:
                system.admin.run(f"CREATE EXTERNAL TABLE far ({flights.COLUMNS}) STORED AS ORC "
                                 f"LOCATION '{root}'")
                chore = asking("SELECT origin, max(`date`), sum(delay), sum(distance) FROM far "
                               "GROUP BY origin, destination")
                with crowd(system.server, "etl", CLIENTS, {"": chore}) as others:
                    analyst = system.analyst()
                    idle = partial(dashboard_spell, analyst, flights.DASHBOARD)
                    idle()
                    result = contrast(idle, {"": partial(spell_beside, others, "", analyst)})[""]
        at_most(f"with data_cache_size = {cache}", result.ratio, LIMIT, str(result))
