"""The server as a Kerberos client. kerberised_cluster.py has the real metastore and HDFS."""

import base64

import pytest

from harness import stores
from workloads import fails

METASTORE = "hive/_HOST"


@pytest.mark.parametrize("settings, message", [
    ({"metastore_principal": METASTORE}, "needs kerberos_keytab and kerberos_principal"),
    ({"metastore_principal": METASTORE, "kerberos_principal": "me", "kerberos_keytab": "/absent"},
     "kerberos_keytab: cannot read /absent"),
    ({"webhdfs_principal": "HTTP"}, "must be a principal such as HTTP/_HOST@REALM"),
    ({"metastore_protection": "privacy"}, "metastore_protection needs metastore_principal"),
    ({"webhdfs_principal": "HTTP/_HOST", "webhdfs_user": "etl"}, "webhdfs_user is set")])
def test_settings_that_cannot_work_are_refused(start_server, settings, message):
    with pytest.raises(RuntimeError, match=message):
        start_server(**settings)


def test_each_request_to_a_name_node_has_a_new_proof(kdc, start_server):
    proofs = []

    class NameNode(stores.Relayed):
        def do_GET(self):
            proofs.append(self.headers["Authorization"])
            self.relay()

    with stores.Relay(0) as node:
        node.RequestHandlerClass = NameNode
        node.rule = lambda *_: (401, [], b"")
        server = start_server(
            launcher=kdc.launcher, kerberos_keytab=kdc.service_keytab,
            kerberos_principal="hive/localhost", webhdfs_principal="HTTP/_HOST",
            webhdfs_url=f"http://localhost:{node.port}", data_dirs="hdfs://cluster/lake")
        with fails("it refuses the Kerberos ticket for webhdfs_principal"):
            server.connect().run("CREATE EXTERNAL TABLE t (n INT) LOCATION 'hdfs://cluster/lake/t'")
    assert len(set(proofs)) == len(proofs) == 2
    assert all(b"localhost" in base64.b64decode(proof.removeprefix("Negotiate "))
               for proof in proofs)
