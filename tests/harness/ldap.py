"""A real LDAP server. tests/install-peers tells what it starts with."""

import os
import signal
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Iterator

from harness.peer import free_port, peer

BASE = "dc=penstock,dc=test"
ADMIN = f"cn=admin,{BASE}"
ADMIN_PASSWORD = "admin-secret"


class Ldap:
    def __init__(self, folder: Path, port: int, tls_port: int) -> None:
        self.port = port
        self.tls_port = tls_port
        self.url = f"ldap://127.0.0.1:{port}"  # it offers StartTLS
        self.tls_url = f"ldaps://127.0.0.1:{tls_port}"
        self.certificate = folder / "cert.pem"
        self.pid_file = folder / "pid"

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """It takes connections, and answers nothing."""
        pid = int(self.pid_file.read_text())
        assert pid > 1
        os.kill(pid, signal.SIGSTOP)
        try:
            os.waitpid(pid, os.WUNTRACED)
            yield
        finally:
            os.kill(pid, signal.SIGCONT)

    def change(self, ldif: str) -> None:
        """A record with no changetype is added."""
        subprocess.run(["ldapadd", "-x", "-H", self.url, "-D", ADMIN, "-w", ADMIN_PASSWORD],
                       input=ldif, text=True, check=True, capture_output=True)


@contextmanager
def ldap() -> Iterator[Ldap]:
    folders, tls_port = [], free_port()

    def configure(folder: Path) -> dict[str, str]:
        folders.append(folder)
        return {"LDAPS_PORT": str(tls_port)}
    with peer("ldap-server", configure,
              lambda _: socket.create_connection(("127.0.0.1", tls_port)).close()) as port:
        yield Ldap(folders[0], port, tls_port)
