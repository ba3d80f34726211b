"""The server as a Kerberos client of a real metastore and a real HDFS.

They take long to start, so this file runs only where it is named, as in .ci/run.
"""

import itertools
import json
import os
import re
import shutil
import socket
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import kerberised, stores
from harness.client import ServerError
from harness.kdc import REALM
from harness.kdc import kdc as start_kdc
from harness.server import until

NUMBERS = itertools.count()
METASTORE = f"metastore/_HOST@{REALM}"
LIST = "SHOW TABLES IN default"


@pytest.fixture(scope="module")
def kdc(peers):
    """Its own, as tests stop it."""
    with start_kdc() as kdc:
        yield kdc


@pytest.fixture
def name():
    return f"t{next(NUMBERS)}"


@pytest.fixture
def start_as(kdc, name, start_server):
    """Each test's server has a principal of its own, whose short name is `name`."""
    def start(**settings):
        return start_server(**{
            "launcher": kdc.launcher, "kerberos_keytab": kdc.keytab(f"{name}/localhost"),
            "kerberos_principal": f"{name}/localhost@{REALM}", **settings})
    return start


def refusal(client, sql):
    try:
        client.run(sql)
    except ServerError as error:
        return str(error)
    return ""


@contextmanager
def silent(kdc):
    with kdc.down(), socket.create_server(("127.0.0.1", kdc.port)), socket.socket(
            type=socket.SOCK_DGRAM) as datagrams:
        datagrams.bind(("127.0.0.1", kdc.port))
        yield


class TestMetastore:
    @pytest.fixture(scope="class")
    def started(self, kdc, tmp_path_factory):
        with kerberised.metastore(kdc, tmp_path_factory.mktemp("warehouse")) as started:
            yield started

    @pytest.fixture
    def hive(self, started):
        return started[0]

    @pytest.fixture
    def serve(self, started, start_as):
        def start(offered="privacy", **settings):
            server = start_as(**{
                "metastore_uri": f"thrift://localhost:{started[1][offered]}",
                "metastore_principal": METASTORE, "data_dirs": started[0].warehouse, **settings})
            return server, server.connect()
        return start

    @pytest.mark.parametrize("protection", kerberised.PROTECTIONS)
    def test_tables_are_read_and_written(self, hive, serve, name, protection):
        # So that the table takes more than one frame.
        notes = {f"note{number}": "x" * 3000 for number in range(40)}
        hive.create_table(name, "n int", "day string", **notes)
        plain = hive.create_table(f"{name}_plain", "n int", **notes)
        _, client = serve(protection, metastore_protection=protection)
        client.run(f"INSERT INTO {name} PARTITION (day) VALUES (1, 'a'), (2, 'b')")
        client.run(f"INSERT INTO {name}_plain SELECT n FROM {name} WHERE day = 'b'")
        assert hive.call("get_partition_names", "default", name) == [b"day=a", b"day=b"]
        assert [file.read_text() for file in plain.glob("[!._]*")] == ["2\n"]

    def test_what_is_wrong_is_named(self, serve):
        for settings, message in [
                ({"offered": "integrity", "metastore_protection": "privacy"},
                 "the server's protection, auth-int, is not the one asked for"),
                ({"metastore_principal": "nobody/_HOST"}, "not found in Kerberos database"),
                ({"metastore_principal": "hive/_HOST"}, "It refuses the Kerberos ticket"),
                ({"metastore_principal": ""}, "for Kerberos, set metastore_principal")]:
            assert message in refusal(serve(**settings)[1], LIST)

    def test_a_ticket_outlasts_the_kdc_and_a_reload(self, kdc, hive, serve, name):
        hive.create_table(name, "n int")
        server, client = serve()
        client.run(LIST)
        with kdc.down():
            server.reload()
            client.run(f"INSERT INTO {name} VALUES (1)")
            assert client.run(f"SELECT * FROM {name}") == [(1,)]
            until(lambda: "Cannot get a Kerberos ticket" in server.log())

    def test_a_ticket_that_is_refused_is_replaced(self, kdc, hive, serve, name):
        hive.create_table(name, "n int")
        _, client = serve()
        client.run(LIST)
        keytab = kdc.keytab("metastore/localhost")
        keytab.unlink()
        kdc.admin("ktadd", "-k", keytab, "metastore/localhost")
        until(lambda: not refusal(client, f"SELECT * FROM {name}"))
        assert (kdc.folder / "log").read_text().count(
            f"{name}/localhost@{REALM} for metastore/localhost") > 1

    def test_a_silent_kdc_fails_a_statement_and_holds_up_no_stop(self, kdc, serve):
        server, client = serve(metastore_timeout="200ms")
        with silent(kdc):
            assert "the KDC does not answer" in refusal(client, LIST)
            assert client.value("SELECT 1") == 1
            server.stop()


class TestHdfs:
    @pytest.fixture(scope="class")
    def hdfs(self, kdc):
        with kerberised.hdfs(kdc) as hdfs:
            yield hdfs

    @pytest.fixture
    def relay(self, hdfs):
        with stores.Relay(hdfs.port) as relay:
            yield relay

    @pytest.fixture
    def serve(self, hdfs, relay, name, start_as):
        """With a table `t` in a folder that only the server's principal may enter."""
        hdfs.ask("PUT", name, "MKDIRS&permission=700")
        hdfs.ask("PUT", name, f"SETOWNER&owner={name}")

        def start(**settings):
            server = start_as(**{
                "webhdfs_url": f"http://localhost:{relay.port}", "data_cache_size": 0,
                "webhdfs_principal": f"HTTP/_HOST@{REALM}", "data_dirs": f"{hdfs.root}/{name}",
                **settings})
            client = server.connect()
            client.run(f"CREATE EXTERNAL TABLE t (n INT) LOCATION '{hdfs.root}/{name}/t'")
            client.run("INSERT INTO t VALUES (1), (2)")
            return server, client
        return start

    def test_tables_are_read_and_written_as_the_principal(self, hdfs, relay, serve, name):
        server, client = serve(warehouse_dir=f"{hdfs.root}/{name}/warehouse",
                               data_dirs=f"{hdfs.root}/{name}/t")
        client.run("CREATE TABLE copy AS SELECT * FROM t")
        client.run("DELETE FROM copy WHERE n = 1")
        assert client.run("SELECT * FROM copy") == [(2,)]
        [file] = hdfs.keys(f"{name}/t")
        assert hdfs.ask("GET", file, "GETFILESTATUS")["FileStatus"]["owner"] == name
        targets = [target for _, target in relay.requests]
        assert not any("user.name" in target for target in targets)
        minting = [target for target in targets
                   if re.search("op=(OPEN|CREATE)", target) and "delegation=" not in target]
        assert len(minting) <= 1 + len(server.children()) < len(targets)

    def test_workers_hold_no_file_of_kerberos_and_no_table_reads_one(self, kdc, serve, name):
        server, client = serve()
        assert client.value("SELECT sum(n) FROM t") == 3
        assert not (kdc.folder / "none").exists()
        keytab = kdc.keytab(f"{name}/localhost")
        for pid in server.children():
            assert str(keytab).encode() not in Path(f"/proc/{pid}/cmdline").read_bytes()
            assert not any(os.path.realpath(fd).startswith(str(kdc.folder))
                           for fd in Path(f"/proc/{pid}/fd").iterdir())
        assert "data_dirs" in refusal(
            client, f"CREATE EXTERNAL TABLE k (s STRING) LOCATION '{kdc.folder}'")
        with pytest.raises(RuntimeError, match="kerberos_keytab.* is inside data_dirs"):
            serve(data_dirs=kdc.folder)

    def test_a_data_node_gets_no_ticket_and_its_token_is_shown_nowhere(self, relay, serve):
        server, client = serve()
        tokens, headers = set(), []

        class DataNode(stores.Relayed):
            def do_GET(self):
                headers.extend(self.headers)
                self.relay()

        def refuse(method, target, pass_on):
            token = re.search("delegation=([^&]+)", target)[1]
            tokens.add(token)
            return 403, [], json.dumps({"RemoteException": {
                "exception": "InvalidToken", "message": f"No {token} for {target}"}}).encode()

        def divert(method, target, pass_on):
            status, fields, body = pass_on()
            return status, [(key, re.sub(r":\d+/", f":{node.port}/", value, count=1))
                            for key, value in fields], body
        with stores.Relay(0) as node:
            node.RequestHandlerClass, node.rule, relay.rule = DataNode, refuse, divert
            message = refusal(client, "SELECT * FROM t")
        assert "No (hidden) for" in message and "Host" in headers and "Authorization" not in headers
        relay.rule = None
        assert client.value("SELECT sum(n) FROM t") == 3
        server.stop()
        kept = b"".join(file.read_bytes() for file in server.state_dir.parent.rglob("*")
                        if file.is_file())
        assert b"No (hidden) for" in kept
        assert tokens and not any(token[:40].encode() in kept for token in tokens)

    def test_a_token_that_has_ended_is_replaced(self, kdc, hdfs, relay, serve, name):
        _, client = serve()
        client.run("INSERT INTO t VALUES (3)")
        *_, token = re.findall(r"CREATE\S*delegation=([\w-]+)", str(relay.requests))
        kerberised.SecureHdfs(hdfs.port, kdc.log_in(f"{name}/localhost")).ask(
            "PUT", "", f"CANCELDELEGATIONTOKEN&token={token}")
        client.run("INSERT INTO t VALUES (4)")
        assert client.value("SELECT sum(n) FROM t") == 10

    def test_tickets_are_renewed_from_the_keytab_as_it_is_now(self, kdc, serve, name, tmp_path):
        principal, keytab = f"{name}/localhost", tmp_path / "keytab"
        shutil.copy(kdc.keytab(principal), keytab)
        kdc.admin("modprinc", "-maxlife", "4 seconds", principal)
        server, client = serve(kerberos_keytab=keytab)
        with kdc.down():
            message = until(lambda: refusal(client, "SELECT * FROM t"))
        assert "no Kerberos ticket for HTTP/localhost" in message
        assert "Cannot contact any KDC" in message
        keytab.unlink()
        kdc.admin("ktadd", "-k", keytab, principal)
        until(lambda: not refusal(client, "SELECT * FROM t"))
        assert server.log().count("Got a Kerberos ticket") >= 2

    def test_what_is_wrong_is_named(self, serve):
        for principal, message in [("", "answers 401: for Kerberos, set webhdfs_principal"),
                                   ("hdfs/_HOST", "it refuses the Kerberos ticket")]:
            with pytest.raises(ServerError, match=message):
                serve(webhdfs_principal=principal)
