"""A real Hive metastore, Hive itself as its client, and a relay that adds faults."""

import socket
import socketserver
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Callable, Iterator

from harness import thrift
from harness.peer import PEERS, peer
from harness.relay import BaseRelay

HIVE = "org.apache.hadoop.hive."
FORMATS = {
    "text": ("org.apache.hadoop.mapred.TextInputFormat", HIVE + "serde2.lazy.LazySimpleSerDe"),
    "orc": (HIVE + "ql.io.orc.OrcInputFormat", HIVE + "ql.io.orc.OrcSerde"),
}


def read_message(connection: socket.socket) -> tuple[str, int, thrift.Struct, bytes]:
    """Its method, its number, its fields and its bytes."""
    parts = []

    def read(count: int) -> bytes:
        parts.append(connection.recv(count, socket.MSG_WAITALL) if count else b"")
        if len(parts[-1]) < count:
            raise ConnectionError("closed")
        return parts[-1]
    read(4)
    method, sequence = thrift.decode(read, thrift.STRING), thrift.decode(read, thrift.I32)
    fields = thrift.decode(read, thrift.STRUCT)
    return method.decode(), sequence, fields, b"".join(parts)


def columns_of(layout: str) -> thrift.Value:
    return thrift.listing(thrift.STRUCT, [dict(enumerate(column.split(), 1))
                                          for column in layout.split(", ") if column])


def storage(columns: str, location: object, format: str = "text") -> thrift.Struct:
    input_class, serde = FORMATS[format]
    return {1: columns_of(columns), 2: f"file:{location}", 3: input_class,
            4: HIVE + "ql.io.HiveIgnoreKeyTextOutputFormat", 7: {2: serde, 3: thrift.text_map({})}}


class Metastore:
    def __init__(self, port: int, warehouse: Path) -> None:
        self.port = port
        self.warehouse = warehouse
        self.uri = f"thrift://127.0.0.1:{port}"

    def call(self, method: str, *arguments: Any) -> Any:
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            fields = dict(enumerate(arguments, 1))
            connection.sendall(thrift.message(thrift.CALL, method, 1, fields))
            result = read_message(connection)[2]
        if set(result) - {0}:
            raise RuntimeError(result)
        return result.get(0)

    def create_table(self, name: str, columns: str, keys: str = "", format: str = "text",
                     **properties: str) -> Path:
        """In the default database. Gives its folder."""
        folder = self.warehouse / name
        self.call("create_table", {
            1: name, 2: "default", 7: storage(columns, folder, format), 8: columns_of(keys),
            9: thrift.text_map({"EXTERNAL": "TRUE", **properties}), 12: "EXTERNAL_TABLE"})
        return folder

    def add_partitions(self, table: str, columns: str, folders: dict[str, Path]) -> None:
        """Of a table with one key, by its value."""
        self.call("add_partitions", thrift.listing(thrift.STRUCT, [
            {1: thrift.listing(thrift.STRING, [value]), 2: "default", 3: table,
             6: storage(columns, folder), 7: thrift.text_map({"DO_NOT_UPDATE_STATS": "true"})}
            for value, folder in folders.items()]))

    def hive(self, script: str) -> str:
        """What Hive prints."""
        assert PEERS
        with tempfile.TemporaryDirectory(prefix="penstock-hive-") as folder:
            done = subprocess.run([PEERS / "hive-cli", folder, str(self.port), "-S", "-e", script],
                                  capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout


@contextmanager
def metastore(warehouse: Path) -> Iterator[Metastore]:
    with peer("metastore", lambda _: {"HIVE_WAREHOUSE": str(warehouse)},
              lambda port: Metastore(port, warehouse).call("get_all_databases")) as port:
        yield Metastore(port, warehouse)


# Gets a call's method and number, and a function that passes it on. None hangs up.
Rule = Callable[[str, int, Callable[[], bytes]], bytes | None]


class Relay(BaseRelay):
    def __init__(self, target: Metastore) -> None:
        super().__init__(Relayed)
        self.target = target
        self.uri = f"thrift://127.0.0.1:{self.port}"
        self.rule: Rule = lambda _method, _number, pass_on: pass_on()
        self.calls: list[tuple[str, thrift.Struct]] = []


class Relayed(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        with socket.create_connection(("127.0.0.1", self.server.target.port)) as target:
            while True:
                method, number, fields, data = read_message(self.request)
                self.server.calls.append((method, fields))

                def pass_on() -> bytes:
                    target.sendall(data)
                    return read_message(target)[3]
                answer = self.server.rule(method, number, pass_on)
                if answer is None:
                    return
                self.request.sendall(answer)
