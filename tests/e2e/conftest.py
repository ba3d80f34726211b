"""Fixtures: real servers, and a table for them to read."""

import os
from contextlib import ExitStack
from pathlib import Path

import pytest

from harness.duckdb import write_parquet
from harness.kdc import kdc as start_kdc
from harness.ldap import ldap as start_ldap
from harness.server import BUILD, Server
from workloads import NO_SPOOL, NUMBERS


@pytest.fixture(autouse=True)
def nothing_crashed():
    """A server that several tests share fails the one in which it, or a worker, died."""
    yield
    for server in list(Server.unchecked):
        server.check()


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture(scope="session")
def peers():
    """The folder of real clients: beeline, and a python that has PyHive and impyla."""
    folder = os.environ.get("PENSTOCK_PEERS")
    if not folder:
        pytest.skip("real clients: PENSTOCK_PEERS is not set")
    return Path(folder) / "bin"


def run_peer(program, start):
    if not program.exists():
        pytest.skip(f"tests/install-peers has not installed {program.name}")
    with start() as running:
        yield running


@pytest.fixture(scope="session")
def kdc(peers):
    yield from run_peer(peers / "kdc", start_kdc)


@pytest.fixture(scope="session")
def ldap(peers):
    yield from run_peer(peers / "ldap-server", start_ldap)


@pytest.fixture(scope="session")
def data_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    write_parquet(folder / "numbers" / "part-0.parquet",
                  f"SELECT range AS n, md5(range::VARCHAR) AS digest FROM range({NUMBERS})")
    return folder


@pytest.fixture
def start_server(tmp_path, data_dir):
    """Starts a server with the given settings. At the end it must stop cleanly, if it is up."""
    servers = []

    def start(**settings):
        settings.setdefault("data_dirs", data_dir)
        settings = {name: value for name, value in settings.items() if value is not None}
        servers.append(Server(tmp_path / f"server{len(servers)}", **settings))
        return servers[-1]

    yield start
    with ExitStack() as stack:
        for server in servers:
            stack.callback(server.stop)


@pytest.fixture
def open_admin(data_dir):
    """Connects to a server as admin, and gives it the table `numbers (n, digest)`."""
    def connect(server):
        client = server.connect()
        client.run("CREATE EXTERNAL TABLE IF NOT EXISTS numbers (n BIGINT, digest STRING) "
                   f"STORED AS PARQUET LOCATION '{data_dir}/numbers'")
        return client
    return connect


@pytest.fixture
def serve(start_server, open_admin):
    """Starts a server with the given settings, and returns it and its admin."""
    def start(**settings):
        server = start_server(**settings)
        return server, open_admin(server)
    return start


@pytest.fixture
def serve_gated(serve):
    """The same, for a server on which each query runs until its rows are fetched."""
    return lambda **settings: serve(**NO_SPOOL, **settings)


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def admin(server, open_admin):
    return open_admin(server)


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lake):
    """One server for a module, which reads `lake`."""
    with Server(tmp_path_factory.mktemp("shared") / "server", data_dirs=lake) as server:
        yield server


@pytest.fixture
def client(shared):
    """Its admin, in a database that lasts as long as the test."""
    admin = shared.connect()
    admin.script("CREATE DATABASE d; USE d")
    yield admin
    admin.run("DROP DATABASE d CASCADE")
