"""A small HiveServer2 client that needs nothing but Python."""

import socket
from typing import Any, Optional

from harness import thrift
from harness.thrift import Struct

PATIENCE = 60
INITIALIZED, RUNNING, FINISHED, CANCELED, ERROR = 0, 1, 2, 3, 5
PROTOCOL_V10 = 9
SASL_START, SASL_OK, SASL_COMPLETE = b"\1", b"\2", b"\5"
STRING_COLUMN = 7
TYPE_NAMES = {
    0: "boolean", 1: "tinyint", 2: "smallint", 3: "int", 4: "bigint", 5: "float", 6: "double",
    7: "string", 8: "timestamp", 9: "binary", 10: "array", 11: "map", 12: "struct", 15: "decimal",
    16: "void", 17: "date", 18: "varchar", 19: "char", 20: "interval_year_month",
    21: "interval_day_time",
}

Row = tuple[Any, ...]


class ServerError(Exception):
    def __init__(self, message: bytes, sqlstate: bytes = b"", code: int = 0) -> None:
        super().__init__(message.decode())
        self.sqlstate = sqlstate.decode()
        self.code = code


class Wire:
    """A connection with no session. With a user it speaks SASL PLAIN, and without one NOSASL."""

    def __init__(self, port: int, user: Optional[str] = None) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.input = self.socket.makefile("rb")
        self.framed = user is not None
        self.sequence = 0
        if self.framed:
            self.socket.sendall(SASL_START + thrift.sized(b"PLAIN")
                                + SASL_OK + thrift.sized(f"\0{user}\0x".encode()))
            status, text = self.read(1), thrift.decode(self.read, thrift.STRING)
            if status != SASL_COMPLETE:
                raise ServerError(text)

    def read(self, count: int) -> bytes:
        data = self.input.read(count)
        if len(data) < count:
            raise ConnectionError("the server closed the connection")
        return data

    def send(self, method: str, request: Any) -> None:
        self.sequence += 1
        data = thrift.message(thrift.CALL, method, self.sequence, {1: request})
        self.socket.sendall(thrift.sized(data) if self.framed else data)

    def receive(self) -> Struct:
        if self.framed:
            self.read(4)
        kind, _, _, body = thrift.read_message(self.read)
        if kind == thrift.EXCEPTION:
            raise ServerError(body[1], code=body[2])
        reply: Struct = body[0]
        status = reply[1]
        if isinstance(status, dict) and status[1] != 0:
            raise ServerError(status[5], status.get(3, b""), status.get(4, 0))
        return reply

    def call(self, method: str, request: Any) -> Struct:
        self.send(method, request)
        return self.receive()

    def disconnect(self) -> None:
        self.input.close()
        self.socket.close()


def column_values(column: Struct) -> list[Any]:
    [(kind, cells)] = column.items()
    values: list[Any] = [cell.decode() for cell in cells[1]] if kind == STRING_COLUMN else cells[1]
    for index, byte in enumerate(cells[2]):
        for bit in range(8 if byte else 0):
            if byte >> bit & 1:
                values[8 * index + bit] = None
    return values


def type_name(description: Struct) -> str:
    primitive = description[1][0][1]
    qualifiers = {name: value[1] for name, value in primitive.get(2, {1: {}})[1].items()}
    if b"scale" in qualifiers:
        return f"decimal({qualifiers[b'precision']},{qualifiers[b'scale']})"
    if b"characterMaximumLength" in qualifiers:
        return f"{TYPE_NAMES[primitive[1]]}({qualifiers[b'characterMaximumLength']})"
    return TYPE_NAMES[primitive[1]]


class Operation:
    def __init__(self, wire: Wire, handle: Struct) -> None:
        self.wire = wire
        self.handle = handle
        self.has_result_set: bool = handle[3]

    def call(self, method: str) -> Struct:
        return self.wire.call(method, {1: self.handle})

    @property
    def id(self) -> str:
        return str(self.call("GetQueryId")[1].decode())

    def state(self) -> int:
        return int(self.call("GetOperationStatus")[2])

    def wait(self) -> None:
        """Returns when there are rows to fetch, and raises if it has failed."""
        while (status := self.call("GetOperationStatus"))[2] in (INITIALIZED, RUNNING):
            pass
        if status[2] != FINISHED:
            raise ServerError(status[5], status[3], status[4])

    def columns(self) -> list[tuple[str, str]]:
        schema = self.call("GetResultSetMetadata")[2]
        return [(column[1].decode(), type_name(column[2])) for column in schema[1]]

    def fetch(self, max_rows: int = 10000, kind: int = 0, orientation: int = 0) -> list[Row]:
        reply = self.wire.call("FetchResults", {
            1: self.handle, 2: orientation, 3: thrift.number(thrift.I64, max_rows),
            4: thrift.number(thrift.I16, kind)})
        return list(zip(*map(column_values, reply[3][3])))

    def rows(self) -> list[Row]:
        rows: list[Row] = []
        while self.has_result_set and (batch := self.fetch()):
            rows += batch
        return rows

    def log(self) -> list[str]:
        """The lines that it has not given before."""
        return [line for line, in self.fetch(kind=1)]

    def cancel(self) -> None:
        self.call("CancelOperation")

    def close(self) -> None:
        self.call("CloseOperation")


class Client(Wire):
    """A connection with one session. `variables` are Hive variables, such as wmapp and wmpool."""

    def __init__(self, port: int, user: str = "admin", sasl: bool = True,
                 database: str = "default", settings: Optional[dict[str, str]] = None,
                 **variables: str) -> None:
        super().__init__(port, user if sasl else None)
        settings = {**(settings or {}),
                    **{f"set:hivevar:{name}": value for name, value in variables.items()}}
        try:
            self.session: Struct = self.call("OpenSession", {
                1: PROTOCOL_V10, 2: None if sasl else user,
                4: thrift.text_map({"use:database": database, **settings})})[3]
        except ServerError:
            self.disconnect()
            raise

    def start(self, sql: str | bytes, wait: bool = False, timeout: int = 0) -> Operation:
        reply = self.call("ExecuteStatement", {
            1: self.session, 2: sql, 4: not wait, 5: thrift.number(thrift.I64, timeout)})
        return Operation(self, reply[2])

    def run(self, sql: str | bytes) -> list[Row]:
        operation = self.start(sql, wait=True)
        rows = operation.rows()
        operation.close()
        return rows

    def value(self, sql: str) -> Any:
        [(value,)] = self.run(sql)
        return value

    def script(self, text: str) -> None:
        """Runs statements that have no semicolon inside them."""
        for sql in text.split(";"):
            if sql.strip():
                self.run(sql)
