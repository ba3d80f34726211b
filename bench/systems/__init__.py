"""The servers under test, behind one interface. Each has the table `flights`."""

import time
from abc import ABC, abstractmethod
from contextlib import contextmanager
from functools import partial
from typing import Callable, Iterator, Optional

import flights
from harness.client import Client
from harness.peer import PEERS
from load import repeating

SETTLE_SECONDS = 1

# Runs a query and fetches all its rows.
Session = Callable[[str], object]


def hive_session(port: int, user: str, application: Optional[str] = None) -> Session:
    variables = {"wmapp": application} if application else {}
    if not PEERS:
        return Client(port, user, True, "default", None, **variables).run

    from pyhive import hive  # type: ignore[import]
    settings = {f"set:hivevar:{name}": value for name, value in variables.items()}
    cursor = hive.connect("127.0.0.1", port, username=user, configuration=settings).cursor()

    def run(sql: str) -> object:
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else []
    return run


class System(ABC):
    name: str
    port: int
    # Its dashboard queries are run this many times before any is timed.
    warm_up_runs = 5

    @abstractmethod
    def analyst(self) -> Session:
        """A session in the pool that has 75%."""

    @abstractmethod
    def batch_user(self) -> Session:
        """A session in the pool that has 25%."""

    def interrupt_batch_jobs(self) -> None:
        """Unless a system has a way to, they are left to finish."""

    @contextmanager
    def hogs(self, count: int) -> Iterator[None]:
        jobs = [partial(self.batch_user(), flights.HOG) for _ in range(count)]
        with repeating(jobs, self.interrupt_batch_jobs):
            time.sleep(SETTLE_SECONDS)
            yield
