"""Logins and groups from a real LDAP server, also while it is slow or down."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from accounts import authentication, certificate
from harness.client import PATIENCE
from harness.http_client import HttpClient
from harness.ldap import BASE
from harness.peer import free_port
from harness.server import SOURCE, Server, until
from test_owners import succeeds
from test_security import WAYS, WRONG, by_http, by_sasl
from test_shell import BARE, output
from web import get, get_json
from workloads import activate, fails, history, pool

PEOPLE, GROUPS = f"ou=people,{BASE}", f"ou=groups,{BASE}"
PATTERN = f"uid={{user}},{PEOPLE}"
UNCHECKED = "Login failed: the directory could not check the password; see the server's log"
ODD = "o'neil (a*b), \\{dn}+"
ODD_DN = f"uid=o'neil (a*b)\\, \\\\{{dn}}\\+,{PEOPLE}"


def person(name, *lines, dn=None):
    return "\n".join([f"dn: {dn or f'uid={name},{PEOPLE}'}", "objectClass: inetOrgPerson",
                      f"uid: {name}", "cn: someone", "sn: someone", "userPassword: x", *lines,
                      "\n"])


def group(name, *members, base=GROUPS):
    return "\n".join([f"dn: cn={name},{base}", "objectClass: groupOfNames",
                      *(f"member: {dn if '=' in dn else f'uid={dn},{PEOPLE}'}" for dn in members),
                      "\n"])


def modify(dn, change):
    return f"dn: {dn}\nchangetype: modify\n{change}\n"


@pytest.fixture(scope="module")
def directory(ldap, tmp_path_factory):
    """The settings for a search, with groups. Every password is x."""
    ldap.change("".join([
        *map(person, ["ann", "dba", "admin", "hue", "mary ann", "gus", "ida"]),
        person("search", dn=f"uid=search,{BASE}"), person(ODD, dn=ODD_DN),
        person("Cy", "uid: cyril"), person("gone", "employeeType: left"),
        person("twin"), person("twin", dn=f"uid=twin,uid=ann,{PEOPLE}"),
        group("Sales", "ann", "cy", "gone", "gus", ODD_DN), group("operators", "dba"),
        group("operators", "ann", base=PEOPLE),
        f"dn: cn=unix,{GROUPS}\nobjectClass: posixGroup\ngidNumber: 7\nmemberUid: ann\n\n",
        f"dn: ou=away,{BASE}\nobjectClass: referral\nobjectClass: extensibleObject\n"
        f"ref: {ldap.url}/{PEOPLE}\n"]))
    secret = tmp_path_factory.mktemp("ldap") / "password"
    secret.write_text("x\n")
    return {"authentication": "ldap", "admins": "operators", "ldap_url": ldap.tls_url,
            "ldap_ca_file": ldap.certificate, "ldap_service_dn": f"uid=search,{BASE}",
            "ldap_service_password_file": secret, "ldap_user_base": PEOPLE,
            "ldap_group_base": GROUPS}


@pytest.fixture(scope="module")
def company(directory, tmp_path_factory):
    folder = tmp_path_factory.mktemp("company")
    settings = {**authentication("file", folder, {"admin": "local"}), **directory,
                "authentication": "file, LDAP", "ldap_user_filter": "(!(employeeType=left))"}
    with Server(folder, **settings, max_login_failures=20, authorization="on",
                proxy_users="hue:sales, hue:operators") as server:
        yield server


@pytest.fixture
def tunable(directory, start_server, tmp_path):
    """Starts a server with these changes to the settings, or reloads it with them."""
    config, servers = tmp_path / "penstock.conf", []

    def tune(**changes):
        config.write_text("".join(f"{name} = {value}\n"
                                  for name, value in {**directory, **changes}.items()))
        if servers:
            servers[0].reload()
        else:
            servers.append(start_server(arguments=["--config", str(config)]))
        return servers[0]
    return tune


def groups_of(client, user):
    return client.run(f"EXPLAIN ROUTE FOR USER '{user}'")[-1][0].split(": ")[1]


def test_only_the_right_password_of_the_one_entry_logs_in(company):
    for log_in in WAYS:
        assert log_in(company, "alice", "alice-secret") == ""
        assert log_in(company, "alice", "") == log_in(company, "alice", "x") == WRONG
    for name in ["nobody", "*", "an*", "ann)(uid=*", "\\61nn", f"uid=ann,{PEOPLE}", "gone"]:
        assert by_sasl(company, name, "x") == WRONG
    assert by_sasl(company, "twin", "x") == UNCHECKED
    assert "several entries" in company.log() and "alice-secret" not in company.log()


def test_a_user_is_whom_the_directory_matched(company):
    for given, name in [(" ANN ", "ann"), ("ａｎｎ", "ann"), ("mary   ann", "mary ann"),
                        ("cyril", "cy"), (ODD, ODD)]:
        assert company.connect(given).value("SELECT current_user()") == name
        assert HttpClient(company.port, given).value("SELECT current_user()") == name
    for spaces in range(20):
        assert by_sasl(company, f"mary {' ' * spaces}ann", "guess") == WRONG
    assert "Too many" in by_sasl(company, "ｍary ann", "x")


def test_the_password_file_alone_decides_on_its_names(company):
    assert by_sasl(company, "admin", "local") == ""
    assert by_sasl(company, "admin", "x") == by_sasl(company, "ａdmin", "x") == WRONG


def test_groups_serve_admins_grants_mappings_and_proxy_users(company):
    dba = company.connect("dba")
    dba.script("CREATE TABLE leads AS SELECT 7 AS n; GRANT SELECT ON leads TO GROUP sales")
    activate(dba, "teams", "CREATE GROUP MAPPING 'sales' IN teams TO team", team=pool(1, 2))
    # One who may not log in keeps the groups that restrict them.
    for client in [company.connect("ann"), company.connect(ODD),
                   company.connect("hue", settings={"impala.doas.user": "gone"})]:
        query = client.start("SELECT n FROM leads", wait=True)
        assert query.rows() == [(7,)] and history(dba, query)["pool_path"] == "team"
        with fails("Permission denied"):
            client.run("SHOW ROLES")
    with fails("Permission denied"):
        company.connect("hue").run("SELECT n FROM leads")
    for user, cause in [("ida", "other groups"), ("nobody", "other groups"),
                        ("dba", "administrator"), ("cyril", "cannot be looked up")]:
        with fails(cause):
            company.connect("hue", settings={"hive.server2.proxy.user": user})
    assert sorted(groups_of(dba, "ann").split(", ")) == ["sales", "unix"]
    assert [get_json(company, "/status/now", user)["is_admin"] for user in ["dba", "ann"]] == [
        True, False]
    assert ("authentication=ldap, SASL",) in dba.run("SELECT detail FROM sys.audit_log")


def test_patterns_start_tls_and_member_of(tunable, ldap):
    alone = dict.fromkeys(["ldap_service_dn", "ldap_service_password_file", "ldap_group_base"], "")
    for changes in [{**alone, "ldap_user_base": ""}, alone, {"ldap_user_base": ""}]:
        server = tunable(ldap_url=ldap.url, ldap_bind_pattern=PATTERN, **changes)
        for given, name in [("ＡNN", "ann"), (ODD, ODD), ("cy", "cy")]:
            assert server.connect(given).value("SELECT current_user()") == name
        for name, password in [("ann", "y"), ("ann", ""), ("twin,uid=ann", "x"), ("nobody", "x")]:
            assert by_sasl(server, name, password) == WRONG
    tunable(ldap_membership="memberof")
    dba = server.connect("dba")
    assert [groups_of(dba, user) for user in ["ann", "hue", "stranger"]] == [
        "sales", "none", "none"]
    tunable(ldap_user_base="", ldap_bind_pattern=f"uid={{user}},ou=missing,{BASE}")
    with fails("cannot be looked up"):
        groups_of(dba, "ann")


def test_no_password_goes_to_a_server_that_is_not_verified(tunable, ldap, tmp_path, monkeypatch):
    monkeypatch.setenv("LDAPTLS_REQCERT", "never")
    stranger = certificate(tmp_path)["tls_certificate"]
    # The certificate names only 127.0.0.1.
    for changes in [{"ldap_ca_file": stranger}, {"ldap_ca_file": ""},
                    {"ldap_ca_file": stranger, "ldap_url": ldap.url},
                    {"ldap_url": ldap.tls_url.replace("127.0.0.1", "localhost")}]:
        server = tunable(**changes)
        assert by_sasl(server, "ann", "x") == UNCHECKED
        assert ": TLS: " in server.log().splitlines()[-1]
    tunable(ldap_ca_file=stranger, ldap_url=ldap.url, ldap_start_tls="off")
    assert by_sasl(server, "ann", "x") == "" and "in the clear" in server.log()


def test_a_login_fails_if_its_groups_cannot_be_had(tunable):
    for changes in [{"ldap_group_base": f"ou=missing,{BASE}"},
                    {"ldap_group_base": f"ou=missing,{BASE}", "ldap_membership": "memberof"},
                    {"ldap_group_base": f"ou=away,{BASE}"}, {"ldap_group_filter": "(({dn})"}]:
        server = tunable(**changes)
        with fails("groups of ann cannot be looked up"):
            server.connect("ann")
        assert get(server, "/status/now", "ann").status == 403
    tunable(ldap_user_base=f"ou=away,{BASE}")
    assert by_sasl(server, "ann", "x") == UNCHECKED and "Referral" in server.log()
    tunable(ldap_service_dn=f"uid=alice,{PEOPLE}")
    assert by_sasl(server, "ann", "x") == UNCHECKED


def test_the_next_server_is_asked(tunable, ldap):
    with closing(socket.create_server(("127.0.0.1", 0))) as silent:
        urls = [f"ldaps://127.0.0.1:{free_port()}", f"ldaps://127.0.0.1:{silent.getsockname()[1]}",
                ldap.url]
        server = tunable(ldap_url=",".join(urls), ldap_timeout="500ms")
        assert groups_of(server.connect("dba"), "dba") == "operators"
    assert server.log().count(f"The directory answers at {ldap.url}") == 1


def test_a_directory_that_hangs_holds_up_only_those_who_need_it(tunable, ldap, tmp_path):
    server = tunable(password_file=authentication("file", tmp_path)["password_file"],
                     authentication="file, ldap", ldap_timeout="1h", ldap_cache_time=0,
                     proxy_users="bob")
    clients = [server.connect("dba"), HttpClient(server.port, "dba")]
    server.connect("cy")
    assert get(server, "/status/now", "dba").status == 200
    with ThreadPoolExecutor(8) as threads, ldap.frozen():
        waiting = [threads.submit(by_sasl, server, "ida", "x") for _ in range(8)]
        clients += [server.connect("bob"), HttpClient(server.port, "admin"),
                    server.connect("bob", settings={"hive.server2.proxy.user": "cy"})]
        for client in clients * 2:
            assert client.value("SELECT 1") == 1
            assert get_json(server, "/status/now", "dba")["is_admin"]
        assert not any(login.done() for login in waiting)
    assert [login.result() for login in waiting] == [""] * 8


def test_an_outage_is_no_wrong_password_and_its_grace_is_bounded(tunable, ldap, tmp_path):
    settings = {**authentication("file", tmp_path, {"bi": "x", "admin": "x"}), "proxy_users": "bi",
                "authentication": "file, ldap", "ldap_timeout": "500ms", "ldap_cache_time": 0,
                "max_login_failures": 1}
    server = tunable(**settings)
    ann = HttpClient(server.port, "ann")

    def act_for(user):
        return server.connect("bi", settings={"hive.server2.proxy.user": user})
    with ldap.frozen():
        assert by_sasl(server, "ann", "x") == UNCHECKED
        with ThreadPoolExecutor() as threads:
            refusals = [threads.submit(by_http, server, "ida", "x"),
                        threads.submit(act_for, "ida"),
                        threads.submit(HttpClient, server.port, "ann")]
        assert refusals[0].result() == UNCHECKED
        assert "cannot be looked up" in str(refusals[1].exception())
        assert UNCHECKED in str(refusals[2].exception())
        tunable(**settings)
        assert ann.value("SELECT 1") == 1
        assert "sales" in groups_of(act_for("ann"), "ann")
        tunable(**settings, ldap_grace=0)
        with fails("503"):
            ann.value("SELECT 1")
        with fails("cannot be looked up"):
            act_for("ann")
    assert ann.value("SELECT 1") == 1 and by_sasl(server, "ida", "x") == ""
    assert server.log().count("The directory is down") == 1


def test_an_outage_gives_no_free_guesses_at_pam(tunable, tmp_path):
    settings = {**authentication("pam", tmp_path, {"bob": "x", "eve": "x"}),
                "authentication": "pam, ldap", "ldap_group_base": "", "max_login_failures": 2}
    server = tunable(**settings)
    assert [by_sasl(server, "ida", "x") for _ in range(3)] == [""] * 3
    tunable(**settings, ldap_url=f"ldaps://127.0.0.1:{free_port()}")
    assert [by_sasl(server, "bob", word) for word in "abx"] == [UNCHECKED] * 3
    assert by_sasl(server, "eve", "x") == ""


def test_an_outage_gives_no_free_guesses_at_a_remembered_password(tunable, ldap):
    server = tunable(ldap_timeout="300ms", ldap_cache_time="1h", max_login_failures=2)
    until(lambda: by_http(server, "ann", "x") == "")
    with ldap.frozen():
        assert by_http(server, "ann", "x") == ""
        assert [by_http(server, "ann", word) for word in "ab"] == [UNCHECKED] * 2
        assert "Too many" in by_http(server, "ann", "x")


def test_changes_reach_those_who_are_in(tunable, ldap):
    server = tunable(ldap_cache_time=0, admins="sales")
    gus = HttpClient(server.port, "gus")
    assert get_json(server, "/status/now", "gus")["is_admin"]
    ldap.change(modify(f"cn=sales,{GROUPS}", f"delete: member\nmember: uid=gus,{PEOPLE}"))
    until(lambda: not get_json(server, "/status/now", "gus")["is_admin"])
    ldap.change(modify(f"uid=gus,{PEOPLE}", "replace: userPassword\nuserPassword: y"))
    until(lambda: get(server, "/status/now", "gus").status == 401)
    with fails("401"):
        gus.value("SELECT 1")


@pytest.mark.parametrize("changes, cause", [
    ({"ldap_url": ""}, "ldap_url must be set"), ({"ldap_url": "ldapi://x"}, "Each ldap_url"),
    ({"ldap_service_dn": "", "ldap_service_password_file": ""}, "ldap_service_dn must be set"),
    ({"ldap_user_base": "", "ldap_bind_pattern": "cn={user},dc=x"}, "ldap_user_base must be set"),
    ({"ldap_group_filter": "(cn=*)"}, "must hold"), ({"ldap_ca_file": "missing"}, "ldap_ca_file"),
    ({"ldap_service_password_file": "/dev/null"}, "ldap_service_password_file")])
def test_doubtful_settings_are_refused(tunable, changes, cause):
    with pytest.raises(RuntimeError, match=cause):
        tunable(**changes)


def test_our_shell_and_impyla(company, peers):
    for transport in ["", ";transportMode=http"]:
        assert output(f"{company.url}{transport};hive.server2.proxy.user=ann",
                      "SELECT user() || current_user()", *BARE,
                      "-n", "hue", "-p", "x") == "hueann\n"
    done = subprocess.run([peers / "python", SOURCE / "tests/clients/login.py", str(company.port),
                           "", "x", "wrong"], capture_output=True, text=True, timeout=PATIENCE)
    assert [line.split(": ")[1] for line in done.stdout.splitlines()] == [
        "[('ann', 100000)]", "refused"] * 4, done.stderr


def test_beeline(company, peers, tmp_path):
    http = ";transportMode=http;httpPath=cliservice"
    script = tmp_path / "script.sql"
    script.write_text("".join(
        f"!connect {company.url}{options} {user} x\nSELECT user() || ' for ' || current_user();\n"
        for options, user in [("", "ann"), (";hive.server2.proxy.user=ann", "hue"),
                              (f"{http};hive.server2.proxy.user=cy", "hue")]))
    done = subprocess.run([peers / "beeline", "--outputformat=csv2", "--showHeader=false",
                           "--silent=true", "-f", script], text=True, stdin=subprocess.DEVNULL,
                          capture_output=True, timeout=PATIENCE)
    assert [line for line in done.stdout.splitlines() if " for " in line and "SELECT" not in line
            ] == ["ann for ann", "hue for ann", "hue for cy"], done.stderr


def test_one_who_leaves_a_group_while_away_stops_passing_on_its_rights(ldap, tunable):
    ldap.change(person("leaver") + person("guest") + group("lenders", "leaver", "ida"))
    settings = {"authorization": "on", "ldap_cache_time": "100ms", "ldap_grace": 0}
    server = tunable(**settings)
    dba, guest = server.connect("dba"), server.connect("guest")
    dba.script("""CREATE TABLE t AS SELECT 1 a; CREATE DATABASE d;
        ALTER DATABASE d SET OWNER USER leaver;
        GRANT SELECT ON t TO GROUP lenders WITH GRANT OPTION""")
    server.connect("leaver").script("""CREATE VIEW d.v AS SELECT a FROM t;
        GRANT SELECT ON d.v TO USER guest; GRANT SELECT ON t TO USER guest""")
    lingering = server.connect("leaver")
    assert succeeds(guest, "SELECT * FROM d.v")

    tunable(**settings, ldap_group_base=f"ou=missing,{BASE}")
    until(lambda: not succeeds(guest, "SELECT * FROM d.v"))
    tunable(**settings)
    until(lambda: succeeds(guest, "SELECT * FROM d.v"))
    assert succeeds(guest, "SELECT * FROM t")

    ldap.change(modify(f"cn=lenders,{GROUPS}", f"delete: member\nmember: uid=leaver,{PEOPLE}"))
    until(lambda: not succeeds(guest, "SELECT * FROM d.v"))
    assert not succeeds(guest, "SELECT * FROM t")
    lingering.run("GRANT SELECT ON t TO USER guest")
    assert not succeeds(guest, "SELECT * FROM t")
