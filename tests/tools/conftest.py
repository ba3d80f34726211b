"""Fixtures of the suite that runs real tools: `pytest tests/tools`, with PENSTOCK_PEERS set.

PENSTOCK_TOOL_SOURCES is a path of folders with the packages that conda-forge lacks.
"""

import os

import pytest

from harness.peer import PEERS
from harness.server import Server


@pytest.fixture(scope="session")
def tool():
    """Gives the command of a tool and its environment, or skips if it or a package is missing."""
    def find(program, part, *packages):
        if not PEERS or not (PEERS / program).exists():
            pytest.skip(f"{program}: run tests/install-peers {part}, and set PENSTOCK_PEERS")
        sources = os.environ.get("PENSTOCK_TOOL_SOURCES", "").split(os.pathsep)
        folders = []
        for package in packages:
            found = [source for source in sources if os.path.isdir(f"{source}/{package}")]
            if not found:
                pytest.skip(f"no folder of PENSTOCK_TOOL_SOURCES has {package}")
            folders.append(found[0])
        return PEERS / program, {**os.environ, "PYTHONPATH": os.pathsep.join(folders)}
    return find


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def server(tmp_path_factory, data_dir):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=data_dir) as started:
        yield started


@pytest.fixture(scope="module")
def admin(server):
    return server.connect()
