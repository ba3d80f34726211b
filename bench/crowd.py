"""Clients that keep a server busy, each in a process, so that they do not slow the timed one."""

import io
import multiprocessing
import multiprocessing.connection
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any, Callable, Iterator, Mapping

from harness import thrift
from harness.client import Client, Operation
from harness.server import Server

FETCH_ROWS = 10000
# No reply without rows is as long.
LONG_REPLY = 2048
PATIENCE = 600


class Neighbour(Client):
    """It drops rows undecoded, as their decoding is no work of the server's."""

    def __init__(self, server: Server, user: str, number: int) -> None:
        super().__init__(server.port, user)
        self.socket.settimeout(PATIENCE)
        self.server = server
        self.user = user
        self.number = number
        self.turns = 0

    def fetch_any(self, operation: Operation) -> bool:
        self.send("FetchResults", {1: operation.handle, 2: 0,
                                   3: thrift.number(thrift.I64, FETCH_ROWS)})
        data = self.read(int.from_bytes(self.read(4), "big"))
        if len(data) >= LONG_REPLY:
            return True
        reply = thrift.read_message(io.BytesIO(data).read)[3][0]
        if reply[1][1]:
            raise RuntimeError(reply[1][5].decode())
        return any(cells[1] for column in reply[3][3] for cells in column.values())

    def drain(self, operation: Operation) -> None:
        while operation.has_result_set and self.fetch_any(operation):
            pass
        operation.close()

    def ask(self, *statements: str) -> None:
        """In each, {me} stands for the client's number, and {turn} for a number that is new."""
        for sql in statements:
            text = sql.replace("{me}", str(self.number)).replace("{turn}", str(self.turns))
            self.drain(self.start(text, wait=True))

    def ask_metadata(self, method: str) -> None:
        self.drain(Operation(self, self.call(method, {1: self.session})[2]))


Chore = Callable[[Neighbour], object]


def serve(neighbour: Callable[[], Neighbour], chores: Mapping[str, Chore], orders: Connection,
          stop: Any) -> None:
    client = neighbour()
    while True:
        chore = chores[orders.recv()]
        while True:
            client.turns += 1
            chore(client)
            if stop.value:
                break
        orders.send(None)


class Crowd:
    def __init__(self, orders: list[Connection], stop: Any) -> None:
        self.orders = orders
        self.stop = stop

    def begin(self, chore: str) -> None:
        self.stop.value = False
        for orders in self.orders:
            orders.send(chore)

    def wind_down(self) -> None:
        """Each finishes what it is doing, so that the last stages of long work are timed too."""
        self.stop.value = True

    def is_all_at_work(self) -> bool:
        return not multiprocessing.connection.wait(self.orders, 0)

    def join(self) -> None:
        """Raises EOFError if one has failed: figures taken without the load would mean nothing."""
        for orders in self.orders:
            orders.recv()


@contextmanager
def crowd(server: Server, user: str, count: int, chores: Mapping[str, Chore]) -> Iterator[Crowd]:
    context = multiprocessing.get_context("fork")
    stop = context.RawValue("b", False)
    pipes, processes = [], []
    try:
        for number in range(count):
            ours, theirs = context.Pipe()
            process = context.Process(
                target=serve, args=[lambda: Neighbour(server, user, number), chores, theirs, stop])
            process.start()
            theirs.close()
            processes.append(process)
            pipes.append(ours)
        yield Crowd(pipes, stop)
    finally:
        for process in processes:
            process.kill()
            process.join()
