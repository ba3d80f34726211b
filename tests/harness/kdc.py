"""A real Kerberos KDC, with a realm of its own and a foreign one that it trusts."""

import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Iterator

from harness.peer import PEERS, free_port, running

REALM = "PENSTOCK.TEST"
FOREIGN_REALM = "FOREIGN.TEST"


class Kdc:
    """It starts with alice, bob, alice@FOREIGN.TEST, and the services in `service_keytab`."""

    def __init__(self, folder: Path, port: int) -> None:
        self.folder = folder
        self.port = port
        self.config = folder / "krb5.conf"
        self.service_keytab = folder / "service.keytab"  # hive/localhost and HTTP/localhost
        # With these a program finds the KDC, and has no ticket.
        self.variables = {"KRB5_CONFIG": str(self.config), "KRB5CCNAME": f"FILE:{folder}/none",
                          "KRB5RCACHEDIR": str(folder)}
        self.launcher = ["env", *(f"{name}={value}" for name, value in self.variables.items())]
        self.process = ExitStack()

    def start(self) -> None:
        assert PEERS
        self.process.enter_context(running(
            [PEERS / "kdc", self.folder, str(self.port)], self.folder, {},
            lambda: socket.create_connection(("127.0.0.1", self.port)).close()))

    @contextmanager
    def down(self) -> Iterator[None]:
        self.process.close()
        try:
            yield
        finally:
            self.start()

    def admin(self, *command: object, realm: str = REALM) -> None:
        """Runs a command of kadmin."""
        assert PEERS
        subprocess.run([PEERS / "kdc-admin", self.folder, "-r", realm, *map(str, command)],
                       check=True, capture_output=True)

    def keytab(self, principal: str) -> Path:
        """Adds the principal if it is new."""
        principal = principal.removesuffix(f"@{REALM}")
        name, _, realm = principal.partition("@")
        path = self.folder / f"{principal.replace('/', '_')}.keytab"
        if not path.exists():
            self.admin("addprinc", "-randkey", name, realm=realm or REALM)
            self.admin("ktadd", "-norandkey", "-k", path, name, realm=realm or REALM)
        return path

    def log_in(self, principal: str, *options: str) -> dict[str, str]:
        """Runs kinit with a new ticket cache, and gives the whole environment for its clients."""
        cache = Path(tempfile.mkdtemp(dir=self.folder)) / "tickets"
        environment = {**os.environ, **self.variables, "KRB5CCNAME": f"FILE:{cache}"}
        subprocess.run(["kinit", *options, "-k", "-t", self.keytab(principal), principal],
                       env=environment, check=True, capture_output=True)
        return environment


@contextmanager
def kdc() -> Iterator[Kdc]:
    with tempfile.TemporaryDirectory(prefix="penstock-kdc-") as name:
        server = Kdc(Path(name), free_port())
        with server.process:
            server.start()
            yield server
