"""Logins by Kerberos, with a real KDC: each client, each transport, and each way to fail."""

import base64
import os
import re
import select
import shutil
import socket
import socketserver
import subprocess
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

import pytest

from accounts import authentication, certificate
from harness import thrift
from harness.client import PATIENCE, SASL_OK, SASL_START, ServerError, Wire
from harness.kdc import FOREIGN_REALM, REALM
from harness.relay import BaseRelay
from harness.server import SOURCE, Server, until
from test_shell import BARE, PENSTOCK, shell
from web import get

pytestmark = pytest.mark.xdist_group("kerberos")

HIVE = f"hive/localhost@{REALM}"
HTTP = ";transportMode=http;httpPath=cliservice"
WHO = "SELECT current_user()"
RULES = (r"RULE:[1:$1@$0](ext-.*@FOREIGN\.TEST)s/ext-(.*)@.*/$1_guest/ "
         r"RULE:[2:$1;$2@$0](etl;.*@PENSTOCK\.TEST)s/;.*// RULE:[1:$1](.*\..*)s/\./_/g/L DEFAULT")


def kerberos(kdc, **more):
    return {"launcher": kdc.launcher, "authentication": "kerberos", "admins": "alice",
            "kerberos_keytab": kdc.service_keytab, "kerberos_principal": HIVE, **more}


@pytest.fixture(scope="module")
def mixed(kdc, tmp_path_factory):
    """It takes passwords too, and its keytab also has the key of another service."""
    folder = tmp_path_factory.mktemp("kerberos")
    keytab = shutil.copy(kdc.service_keytab, folder)
    kdc.keytab("other/localhost")
    kdc.admin("ktadd", "-norandkey", "-k", keytab, "other/localhost")
    passwords = {**authentication("file", folder), "authentication": "kerberos,file"}
    with Server(folder / "server", **kerberos(
            kdc, **passwords, kerberos_keytab=keytab, kerberos_auth_to_local=RULES,
            kerberos_qop="auth,auth-int,auth-conf", call_memory="32MB")) as server:
        yield server


@pytest.fixture(scope="module")
def strict(kdc, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("strict"), **kerberos(kdc, proxy_users="bob")) as server:
        yield server


@pytest.fixture(scope="module")
def alice(kdc):
    return kdc.log_in("alice")


def url(port, ending="", principal=f"hive/_HOST@{REALM}"):
    return f"jdbc:hive2://localhost:{port}/default;principal={principal}{ending}"


def launcher(tickets):
    return ["env", *(f"{name}={tickets[name]}" for name in ("KRB5_CONFIG", "KRB5CCNAME"))]


def ask(address, tickets, sql=WHO):
    """What the shell prints: the rows, or else the error."""
    done = shell(address, *BARE, input=sql, launcher=launcher(tickets))
    return (done.stderr if done.returncode else done.stdout).strip()


def curl(server, tickets, path):
    """What it says of the exchange, with the headers of both sides."""
    return subprocess.run(
        ["curl", "-sv", "--noproxy", "*", "--negotiate", "-u", ":",
         f"http://localhost:{server.http_port}{path}"], env=tickets, text=True, timeout=PATIENCE,
        stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr


def header(exchange, name):
    return re.findall(rf"^[<>] {name}: ([^;\n]*)", exchange, re.MULTILINE)[-1]


def audited(server, event, user):
    rows = f"SELECT detail FROM sys.audit_log WHERE event = '{event}' AND user_name = '{user}'"
    admin = server.connect()
    return "\n".join(detail for detail, in until(lambda: admin.run(rows)))


@contextmanager
def tap(port, alter=lambda data: data):
    """Yields a port that leads to `port`, and all the bytes that have passed either way."""
    seen = bytearray()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                while data := (end := select.select([server, self.request], [], [])[0][0]).recv(
                        1 << 16):
                    seen.extend(data)
                    if end is server:
                        self.request.sendall(data)
                    else:
                        server.sendall(alter(data))
    with BaseRelay(Handler) as relay:
        yield relay.port, seen


@contextmanager
def one_cookie_spoiled(port):
    """Yields a port, whose client must negotiate at the start and then only once more."""
    spoiled = []

    def alter(data):
        if spoiled or b"&s=" not in data:
            return data
        spoiled.append(data)
        return data.replace(b"&s=", b"&S=")
    with tap(port, alter) as (tapped, seen):
        yield tapped
    assert (seen.count(b"Authorization: Negotiate"), seen.count(b"HTTP/1.1 401")) == (2, 1)


@pytest.mark.parametrize("ending", [";saslQop=auth", ";saslQop=auth-int", "", HTTP])
def test_the_shell_sends_and_receives_large_messages(mixed, alice, ending):
    text = os.urandom(150000).hex()
    answer = ask(url(mixed.port, ending), alice, f"{WHO}, '{text}'; SELECT 2")
    assert answer == f"alice,{text}\n2"


def test_a_login_is_audited_with_its_principal_beside_those_by_password(mixed, alice):
    assert ask(url(mixed.port), alice) == "alice"
    assert f"authentication=kerberos, SASL, alice@{REALM}" in audited(mixed, "LOGIN", "alice")
    assert "authentication=file, SASL" in audited(mixed, "LOGIN", "admin")
    assert get(mixed, "/metrics", "bob").status == 200
    assert [value.split()[0] for value in get(mixed, "/metrics").headers.get_all(
        "WWW-Authenticate")] == ["Negotiate", "Basic"]


@pytest.mark.parametrize("ending, is_seen", [(";saslQop=auth-int", True), ("", False)])
def test_the_strongest_protection_hides_statements_and_rows(mixed, alice, ending, is_seen):
    with tap(mixed.port) as (port, seen):
        assert ask(url(port, ending), alice, "SELECT upper('plain-text')") == "PLAIN-TEXT"
    assert (b"plain-text" in seen, b"PLAIN-TEXT" in seen) == (is_seen, is_seen)


@pytest.mark.parametrize("alter, cause", [
    (lambda data: data.replace(b"'one'", b"'two'"), "Message Integrity Check"),
    (lambda data: data * 2, "not the one that comes next"),
    (lambda data: b"\1\0\0\0" + data, "over the size limit"),
], ids=["altered", "repeated", "oversized"])
def test_a_frame_that_is_not_the_clients_closes_the_connection(mixed, alice, alter, cause):
    start = len(mixed.log())
    with tap(mixed.port, lambda data: alter(data) if b"'one'" in data else data) as (port, _):
        assert "Lost the connection" in ask(url(port, ";saslQop=auth-int"), alice, "SELECT 'one'")
    assert re.search(f"Closing the connection.*{cause}", mixed.log()[start:])


def test_wrapped_frames_count_in_call_memory(mixed, kdc):
    bob = kdc.log_in("bob")
    assert "Lost the connection" in ask(url(mixed.port), bob, f"SELECT '{'x' * (9 << 20)}'")
    assert "call_memory" in mixed.log()
    assert ask(url(mixed.port), bob) == "bob"


def test_a_protection_that_is_not_offered_is_refused(strict, alice):
    assert "is not the one asked for" in ask(url(strict.port, ";saslQop=auth-conf"), alice)


def test_with_kerberos_alone_nothing_else_gets_in(strict):
    with pytest.raises(ServerError, match="only SASL mechanism here is GSSAPI"):
        Wire(strict.port, "alice")
    with pytest.raises(ServerError, match="Login failed"):
        strict.connect("alice", sasl=False)
    refusal = get(strict, "/metrics", "alice")
    assert (refusal.status, refusal.headers.get_all("WWW-Authenticate")) == (401, ["Negotiate"])


@pytest.mark.parametrize("ending", ["", HTTP])
def test_a_ticket_for_another_service_is_refused(mixed, alice, ending):
    assert "refused the login" in ask(url(mixed.port, ending, f"other/localhost@{REALM}"), alice)
    assert "other/localhost" in audited(mixed, "LOGIN_FAILED", "(ticket)")
    assert "not found in Kerberos database" in ask(url(mixed.port, ending, "no/such"), alice)


def test_a_missing_or_expired_ticket_is_named(mixed, kdc):
    brief = kdc.log_in("bob", "-l", "1s")
    for ending in "", HTTP:
        assert "No Kerberos credentials" in ask(url(mixed.port, ending), kdc.variables)
        until(lambda: "expired" in ask(url(mixed.port, ending), brief))


def test_a_kdc_that_is_down_stops_only_those_who_need_a_ticket(mixed, kdc, alice):
    assert ask(url(mixed.port), alice) == "alice"
    bob = kdc.log_in("bob")
    with kdc.down():
        for ending in "", HTTP:
            assert ask(url(mixed.port, ending), alice) == "alice"
            assert "Cannot contact any KDC" in ask(url(mixed.port, ending), bob)


def test_names_are_hadoops_or_else_refused(mixed, kdc, peers):
    same = {f"bob@{REALM}": "bob", f"ext-eve@{FOREIGN_REALM}": "eve_guest",
            f"etl/node1@{REALM}": "etl", f"Mary.J.Doe@{REALM}": "mary_j_doe",
            f"alice@{FOREIGN_REALM}": "refused", f"etl/node1@{FOREIGN_REALM}": "refused"}
    accidents = {f"admin/node1@{REALM}": "admin", f"Admin@{REALM}": "Admin",
                 f"a.b@{FOREIGN_REALM}": "a_b"}
    classes = subprocess.check_output([peers / "jdbc-classpath"], text=True).strip()
    with subprocess.Popen([peers / "java", "-XX:TieredStopAtLevel=1", "-cp", classes,
                           f"-Djava.security.krb5.conf={kdc.config}",
                           SOURCE / "tests/clients/ShortNames.java", RULES, *same, *accidents],
                          stdout=subprocess.PIPE, text=True) as hadoop:
        for principal in [*same, *accidents]:
            answer = ask(url(mixed.port), kdc.log_in(principal))
            if "kerberos_auth_to_local" in answer:
                answer = "refused"
            assert answer == same.get(principal, "refused")
        assert hadoop.stdout.read().split() == [*same.values(), *accidents.values()]
    assert "no rule" in audited(mixed, "LOGIN_FAILED", f"alice@{FOREIGN_REALM}")
    assert "401" in ask(url(mixed.port, HTTP), kdc.log_in(f"alice@{FOREIGN_REALM}"))


def test_impyla_acts_as_itself_or_as_its_proxy_rights_allow(strict, kdc, alice, peers):
    def log_in(tickets, *ways, port=strict.port):
        return subprocess.check_output(
            [peers / "kerberos-python", SOURCE / "tests/clients/kerberos_login.py",
             str(port), *ways], env=tickets, text=True, timeout=PATIENCE).split()
    assert log_in(alice, "sasl", "as=alice", f"as=alice@{REALM}", "as=carol",
                  f"as=alice@{FOREIGN_REALM}") == ["alice"] * 3 + ["refused"] * 2
    with one_cookie_spoiled(strict.port) as port:
        assert log_in(alice, "http", port=port) == ["alice"]
    assert log_in(kdc.log_in("bob"), "as=carol", "as=alice") == ["carol", "refused"]


def test_beeline(mixed, kdc, alice, peers, tmp_path):
    script = tmp_path / "script.sql"
    options = (f"-Djava.security.krb5.conf={kdc.config} "
               "-Djavax.security.auth.useSubjectCredsOnly=false")
    with one_cookie_spoiled(mixed.port) as port:
        urls = [url(port, HTTP), *(url(mixed.port, f";saslQop={protection}")
                                   for protection in ("auth", "auth-int", "auth-conf"))]
        script.write_text("".join(
            f"!connect {address} x x\n"
            "SELECT current_user() || length('${big}'), repeat('y', 200000);\n"
            for address in urls))
        done = subprocess.run([peers / "beeline", *BARE[1:], "--silent=true", "-f", script,
                               "--hivevar", "big=" + "x" * 70000], text=True, timeout=PATIENCE,
                              env={**alice, "JAVA_TOOL_OPTIONS": options}, capture_output=True,
                              stdin=subprocess.DEVNULL)
        assert done.stdout.count(f"alice70000,{'y' * 200000}") == len(urls), done.stderr[-3000:]


def test_under_tls_on_both_ports_and_as_a_proxy(kdc, alice, tmp_path):
    tls = certificate(tmp_path)
    with Server(tmp_path, **kerberos(kdc, **tls, impala_port=0, proxy_users="alice",
                                     kerberos_qop="auth-conf")) as server:
        for port, ending in (server.port, ""), (server.port, HTTP), (server.impala_port, ""):
            address = (f"jdbc:hive2://127.0.0.1:{port}/;principal={HIVE};ssl=true;sslTrustStore="
                       f"{tls['tls_certificate']}{ending}")
            assert ask(address, alice) == "alice"
            assert ask(address + ";hive.server2.proxy.user=carol", alice) == "carol"


@pytest.mark.parametrize("path", ["/", "/metrics", "/status/now", "/iceberg/v1/config"])
def test_curl_negotiates_on_the_http_port(strict, alice, path):
    exchange = curl(strict, alice, path)
    assert "< HTTP/1.1 200" in exchange
    assert header(exchange, "WWW-Authenticate").startswith("Negotiate ")


def test_a_token_serves_once_and_its_cookie_until_a_reload(strict, alice):
    exchange = curl(strict, alice, "/metrics")
    assert get(strict, "/metrics", Authorization=header(exchange, "Authorization")).status == 401
    assert "replay" in strict.log()
    cookie = header(exchange, "Set-Cookie")
    passed = get(strict, "/metrics", Cookie=f"theme=dark; {cookie}")
    assert (passed.status, passed.getheader("Set-Cookie")) == (200, None)
    for forged in cookie.replace("cu=alice", "cu=bob"), cookie[:-1], cookie.split("&s=")[0]:
        assert get(strict, "/metrics", Cookie=forged).status == 401
    other = HTTPConnection("127.0.0.1", strict.http_port, PATIENCE, ("127.0.0.2", 0))
    with closing(other):
        other.request("GET", "/metrics", headers={"Cookie": cookie})
        assert other.getresponse().status == 401
    strict.reload()
    assert get(strict, "/metrics", Cookie=cookie).status == 401


def test_the_shell_negotiates_again_only_when_its_cookie_is_refused(strict, alice):
    with one_cookie_spoiled(strict.port) as port:
        assert ask(url(port, HTTP), alice) == "alice"
    rows = "SELECT repeat('x', 1000) FROM (SELECT explode(split(space(4999), ' '))) t"
    with subprocess.Popen([*launcher(alice), PENSTOCK, "-u", url(strict.port, HTTP), *BARE, "-e",
                           rows], stdout=subprocess.PIPE) as fetching:
        fetching.stdout.readline()
        strict.reload()
        assert len(fetching.stdout.readlines()) == 4999
    assert fetching.returncode == 0


def test_a_cookie_ends_and_bad_tokens_are_throttled(kdc, alice, tmp_path):
    with Server(tmp_path, **kerberos(kdc, max_login_failures=1,
                                     kerberos_cookie_lifetime="2s")) as server:
        cookie = header(curl(server, alice, "/metrics"), "Set-Cookie")
        wire = Wire(server.port)
        wire.socket.sendall(SASL_START + thrift.sized(b"GSSAPI") + SASL_OK + thrift.sized(b"junk"))
        assert b"ticket was not accepted" in wire.input.read()
        wire.disconnect()
        tokens = [base64.b64encode(token).decode() for token in (b"", b"NTLMSSP\0", b"\x60" * 9000)]
        assert [get(server, "/metrics", Authorization=f"Negotiate ={token}").status
                for token in tokens * 3 + tokens[:1]] == [401] * 9 + [429]
        assert "max_login_failures" in ask(url(server.port), alice)
        until(lambda: get(server, "/metrics", Cookie=cookie).status == 401)


def test_keys_and_settings_change_under_a_running_server(kdc, alice, tmp_path):
    host = socket.gethostname()
    if "." not in host:
        with suppress(OSError):
            host = socket.getaddrinfo(host, None, flags=socket.AI_CANONNAME)[0][3]
    principal = f"own/{host.lower()}@{REALM}"
    keytab = shutil.copy(kdc.keytab(principal), tmp_path / "keytab")
    config = tmp_path / "penstock.conf"
    config.write_text("kerberos_qop = auth-conf\n")
    with Server(tmp_path, ["--config", str(config)], **kerberos(
            kdc, kerberos_keytab=keytab, kerberos_principal="own/_HOST")) as server:
        weak = url(server.port, ";saslQop=auth", principal)
        assert "is not the one asked for" in ask(weak, alice)
        kdc.admin("ktadd", "-k", keytab, principal)
        config.write_text("kerberos_auth_to_local = RULE:[1:$1]s/^/new_/\n")
        server.reload()
        assert ask(weak, kdc.log_in("bob")) == "new_bob"
        assert ask(weak, alice) == "new_alice"


@pytest.mark.parametrize("settings, message", [
    ({"kerberos_keytab": ""}, "kerberos_keytab and kerberos_principal must be set"),
    ({"kerberos_keytab": "/dev/null"}, "kerberos_keytab cannot serve hive/localhost"),
    ({"kerberos_principal": "impala/localhost"}, "cannot serve impala/localhost"),
    ({"kerberos_http_principal": "HTTP/elsewhere"}, "kerberos_http_principal: "),
    ({"kerberos_qop": "auth,privacy"}, "kerberos_qop takes"),
    ({"kerberos_auth_to_local": "DEFAULT RULE:[1:$1]([)"}, "kerberos_auth_to_local: rule 2"),
])
def test_bad_settings_stop_the_start(kdc, tmp_path, settings, message):
    with pytest.raises(RuntimeError, match=message):
        Server(tmp_path, **kerberos(kdc, **settings))


@pytest.mark.parametrize("setting", ["data_dirs", "warehouse_dir"])
def test_the_keytab_may_not_lie_where_executors_read(kdc, tmp_path, setting):
    (tmp_path / "open").mkdir()
    keytab = shutil.copy(kdc.service_keytab, tmp_path / "open")
    with pytest.raises(RuntimeError, match="kerberos_keytab: .* is inside"):
        Server(tmp_path / "server",
               **kerberos(kdc, kerberos_keytab=keytab, **{setting: tmp_path / "open"}))
