"""Starts and stops another vendor's server."""

import os
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator, Sequence

PEERS = Path(os.environ["PENSTOCK_PEERS"]) / "bin" if os.environ.get("PENSTOCK_PEERS") else None
PATIENCE = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(command: Sequence[str | Path], folder: Path, variables: dict[str, str],
            probe: Callable[[], object]) -> Iterator[None]:
    """Yields once `probe` raises nothing."""
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, env={**os.environ, **variables})
    try:
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                probe()
                break
            except Exception as failure:
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError((folder / "log").read_text()[-3000:]) from failure
                time.sleep(0.2)
        yield
    finally:
        process.kill()
        process.wait()


@contextmanager
def peer(program: str, configure: Callable[[Path], dict[str, str]],
         probe: Callable[[int], object], launcher: Sequence[str] = ()) -> Iterator[int]:
    """`configure` fills the state folder and gives variables. Yields a port that answers."""
    assert PEERS
    with tempfile.TemporaryDirectory(prefix="penstock-peer-") as name:
        folder, port = Path(name), free_port()
        with running([*launcher, PEERS / program, folder, str(port)], folder, configure(folder),
                     lambda: probe(port)):
            yield port
