"""A directory whose TLS is too old."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from accounts import certificate
from harness.client import PATIENCE
from test_security import by_sasl


@pytest.mark.filterwarnings("ignore:ssl.TLSVersion.TLSv1_1")
def test_no_password_goes_over_an_old_tls(start_server, tmp_path):
    tls = certificate(tmp_path)
    old = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    old.load_cert_chain(tls["tls_certificate"], tls["tls_key"])
    old.set_ciphers("DEFAULT:@SECLEVEL=0")
    old.minimum_version = old.maximum_version = ssl.TLSVersion.TLSv1_1
    with socket.create_server(("127.0.0.1", 0)) as port, ThreadPoolExecutor() as threads:
        port.settimeout(PATIENCE)
        server = start_server(authentication="ldap", admins="ann",
                              ldap_url=f"ldaps://127.0.0.1:{port.getsockname()[1]}",
                              ldap_ca_file=tls["tls_certificate"],
                              ldap_bind_pattern="uid={user},dc=test")
        login = threads.submit(by_sasl, server, "ann", "ann-secret")
        with suppress(ssl.SSLError), old.wrap_socket(port.accept()[0], server_side=True) as stream:
            assert b"ann-secret" not in stream.recv(4096)
        assert "the directory could not check" in login.result()
    assert ": TLS: " in server.log()
