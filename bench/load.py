"""Users who run queries side by side."""

import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Callable, Iterator, Sequence, TypeVar

T = TypeVar("T")


def together(users: Sequence[Callable[[], T]]) -> list[T]:
    """Runs each on a thread of its own. A failure in one is raised here."""
    with ThreadPoolExecutor(len(users)) as threads:
        return [future.result() for future in [threads.submit(user) for user in users]]


@contextmanager
def repeating(actions: Sequence[Callable[[], object]],
              interrupt: Callable[[], object]) -> Iterator[None]:
    """Repeats each action in the background. `interrupt` may end those that are under way."""
    stop = threading.Event()
    failures: list[Exception] = []

    def repeat(action: Callable[[], object]) -> None:
        try:
            while not stop.is_set():
                action()
        except Exception as failure:
            if not stop.is_set():
                failures.append(failure)

    threads = [threading.Thread(target=repeat, args=[action], daemon=True) for action in actions]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            while thread.is_alive():
                interrupt()
                thread.join(0.1)
    # Figures taken without the load would look good and mean nothing.
    if failures:
        raise failures[0]


@contextmanager
def busy_programs(count: int, own_session: bool) -> Iterator[None]:
    """Each fills a core, and dies with this process if not before."""
    command = ["setpriv", "--pdeathsig", "KILL", "sh", "-c", "while :; do :; done"]
    with ExitStack() as programs:
        for _ in range(count):
            program = subprocess.Popen(command, start_new_session=own_session)
            programs.enter_context(program)
            programs.callback(program.kill)
        yield
