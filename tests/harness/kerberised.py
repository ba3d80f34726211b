"""A real Hive metastore and a real HDFS that take only Kerberos."""

import json
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator
from urllib.parse import quote

from harness.kdc import REALM, Kdc
from harness.metastore import Metastore
from harness.peer import free_port, peer
from harness.stores import Hdfs

PROTECTIONS = ("authentication", "integrity", "privacy")


def java_variables(kdc: Kdc) -> dict[str, str]:
    return {"JAVA_TOOL_OPTIONS": f"-Djava.security.krb5.conf={kdc.config} "
                                 "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED"}


@contextmanager
def metastore(kdc: Kdc, warehouse: Path) -> Iterator[tuple[Metastore, dict[str, int]]]:
    """Its plain port is for setting tests up. Each protection has a port with SASL."""
    ports = {protection: free_port() for protection in PROTECTIONS}
    variables = {**java_variables(kdc), "HIVE_WAREHOUSE": str(warehouse),
                 "HIVE_KEYTAB": str(kdc.keytab("metastore/localhost")),
                 "HIVE_SASL_PORTS": " ".join(map(str, ports.values()))}
    with peer("metastore", lambda _: variables,
              lambda port: Metastore(port, warehouse).call("get_all_databases")) as port:
        yield Metastore(port, warehouse), ports


class SecureHdfs(Hdfs):
    """It asks as the superuser."""

    def __init__(self, port: int, environment: dict[str, str]) -> None:
        super().__init__(port)
        self.environment = environment

    def ask(self, method: str, key: str, operation: str, body: bytes = b"") -> Any:
        socket.create_connection(("127.0.0.1", self.port)).close()
        answer = subprocess.run(
            ["curl", "-sSfL", "--noproxy", "*", "--negotiate", "-u:", "-X", method,
             *(["--data-binary", "@-"] if body else []),
             f"http://localhost:{self.port}/webhdfs/v1/lake/{quote(key)}?op={operation}"],
            input=body, env=self.environment, check=True, capture_output=True).stdout
        return json.loads(answer or "{}")


@contextmanager
def hdfs(kdc: Kdc) -> Iterator[SecureHdfs]:
    own, keytab = f"hdfs/localhost@{REALM}", kdc.keytab("hdfs/localhost")
    settings = {
        "hadoop.security.authentication": "kerberos",
        "dfs.block.access.token.enable": "true",
        "ignore.secure.ports.for.testing": "true",
        "dfs.web.authentication.kerberos.principal": f"HTTP/localhost@{REALM}",
        "dfs.web.authentication.kerberos.keytab": kdc.service_keytab,
        **{f"dfs.{node}.kerberos.principal": own for node in ("namenode", "datanode")},
        **{f"dfs.{node}.keytab.file": keytab for node in ("namenode", "datanode")}}
    variables = {**java_variables(kdc),
                 "HDFS_SETTINGS": " ".join(f"{name}={value}" for name, value in settings.items())}
    environment = kdc.log_in("hdfs/localhost")
    with peer("hdfs-node", lambda _: variables,
              lambda port: SecureHdfs(port, environment).put("_ready", b"x")) as port:
        yield SecureHdfs(port, environment)
