"""The directory beside other peers: one that stalls, and a KDC."""

import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.client import PATIENCE
from harness.ldap import ADMIN, ADMIN_PASSWORD, BASE
from test_security import by_sasl
from test_shell import shell


@pytest.mark.parametrize("scheme, start", [("ldaps", b"\x16\3\3\1\0ab"), ("ldap", b"\x30\x0c\2")])
def test_a_server_that_stops_in_a_message_is_given_up(start_server, scheme, start):
    with socket.create_server(("127.0.0.1", 0)) as stalling, ThreadPoolExecutor() as threads:
        stalling.settimeout(PATIENCE)
        server = start_server(
            authentication="ldap", admins="admin", ldap_bind_pattern="uid={user},dc=test",
            ldap_url=f"{scheme}://127.0.0.1:{stalling.getsockname()[1]}", ldap_timeout="200ms")
        login = threads.submit(by_sasl, server, "ann", "x")
        with stalling.accept()[0] as stream:
            stream.sendall(start)
            assert "could not check the password" in login.result()


def test_those_who_come_by_kerberos_have_its_groups(start_server, kdc, ldap, tmp_path):
    secret = tmp_path / "password"
    secret.write_text(ADMIN_PASSWORD)
    server = start_server(
        launcher=kdc.launcher, authentication="kerberos", kerberos_keytab=kdc.service_keytab,
        kerberos_principal="hive/localhost@PENSTOCK.TEST", admins="analysts", ldap_url=ldap.url,
        ldap_ca_file=ldap.certificate, ldap_service_dn=ADMIN, ldap_service_password_file=secret,
        ldap_user_base=BASE, ldap_group_base=BASE, ldap_timeout="1s", ldap_cache_time=0)

    def administer(user):
        ticket = [f"{name}={value}" for name, value in kdc.log_in(user).items() if "KRB5" in name]
        return shell(f"{server.url};principal=hive/localhost@PENSTOCK.TEST", "-e", "SHOW ROLES",
                     launcher=["env", *ticket])
    assert administer("alice").returncode == 0
    with ldap.frozen():
        assert administer("alice").returncode == 0
        assert "groups of bob cannot be looked up" in administer("bob").stderr
    assert "only an administrator" in administer("bob").stderr
