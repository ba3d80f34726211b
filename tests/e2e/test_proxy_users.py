"""Proxy users: who may act for whom, and whose rights, limits and names a session then has."""

import grp
import os
import pwd

import pytest

from accounts import authentication
from harness.client import Operation
from harness.http_client import HttpClient
from harness.server import Server, until
from web import get, get_json
from workloads import activate, fails, history, pool, records

HIVE, IMPALA = "hive.server2.proxy.user", "impala.doas.user"
ME = pwd.getpwuid(os.getuid()).pw_name
MY_GROUP = grp.getgrgid(os.getgid()).gr_name
USERS = dict.fromkeys(["admin", "ann", "hue", "knox", "bi"], "x")
NAMES = "SELECT current_user(), logged_in_user(), effective_user(), user(), session_user()"


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    folder = tmp_path_factory.mktemp("proxy")
    settings = {**authentication("file", folder, USERS), "admins": "admin, hue, boss"}
    with Server(folder, **settings, authorization="on", max_sessions_per_user=20,
                proxy_users=f"hue, Knox, bi:nobody's, bi:{MY_GROUP}",
                admin_proxy_users="knox") as server:
        yield server


def act(server, proxy, user, setting=HIVE):
    return server.connect(proxy, settings={setting: user})


def audited(server, event, user):
    sql = f"SELECT proxy_user, detail FROM sys.audit_log WHERE event = '{event}' AND user_name = "
    admin = server.connect()
    return until(lambda: admin.run(f"{sql} '{user}' ORDER BY event_time"), "the audit log")


def test_each_way_to_ask_gives_the_same_names(gateway):
    for client in [act(gateway, "hue", "ann"), act(gateway, "HUE", " Ann", IMPALA),
                   act(gateway, "hue", "ann", f"set:hiveconf:{HIVE}"),
                   gateway.connect("hue", settings={HIVE: "ann", IMPALA: "ANN"}),
                   HttpClient(gateway.port, "hue", query="?a=b&doAs=%61nn"),
                   HttpClient(gateway.port, "hue", settings={HIVE: "ann"})]:
        assert client.run(NAMES) == [("ann", "ann", "ann", "hue", "hue")]
    for client in [gateway.connect("ann"), act(gateway, "ann", "Ann"), act(gateway, "ann", "")]:
        assert client.run(NAMES) == [("ann",) * 5]


def test_only_those_who_are_named_may_act_and_refusals_are_audited(gateway):
    refusals = [("ann", "cy", "it is not in proxy_users"), ("admin", "cy", "not in proxy_users"),
                ("bi", "cy", "limits it to other groups")]
    for proxy, user, cause in refusals:
        with fails(f"{proxy} may not act for {user}: .*{cause}") as caught:
            act(gateway, proxy, user)
        assert caught.value.sqlstate == "42501"
    with fails("not in proxy_users"):
        HttpClient(gateway.port, "ann", query="?doAs=cy")
    until(lambda: [proxy for proxy, _ in audited(gateway, "LOGIN_FAILED", "cy")]
          == ["ann", "admin", "bi", "ann"])
    assert act(gateway, "bi", ME).value("SELECT current_user()") == ME
    for name, cause in [(" ", "blank"), ("a\nb", "control"), ("an\u200bn", "control"),
                        ("x" * 257, "at most 256")]:
        with fails(cause):
            act(gateway, "hue", name)


def test_a_gateways_user_cannot_ask_for_another(gateway):
    for user in ["cy", "knox"]:
        with fails("cannot act for both"):
            HttpClient(gateway.port, "knox", query="?doAs=ann", settings={HIVE: user})
    with fails("cannot act for both"):
        gateway.connect("hue", settings={HIVE: "ann", IMPALA: "cy"})
    assert get(gateway, "/status/now?doAs=ann", "knox").status == 403
    client = act(gateway, "hue", "ann")
    for setting in [HIVE, IMPALA, f"hiveconf:{HIVE}"]:
        with fails("chosen as it opens"):
            client.run(f"SET {setting}=admin")
    client.run(f"SET {HIVE}=")
    client.run("RESET")
    assert client.value("SELECT current_user()") == "ann"


def test_acting_for_an_administrator_is_allowed_expressly(gateway):
    with fails("admin_proxy_users"):
        act(gateway, "hue", "Boss")
    assert act(gateway, "knox", "boss").run("SHOW ROLES")


def test_rights_and_pools_are_the_users_and_both_names_are_kept(gateway):
    admin = gateway.connect()
    admin.script("""CREATE TABLE open AS SELECT 1 AS n; CREATE TABLE shut AS SELECT 2 AS n;
        GRANT SELECT ON open TO USER dee; GRANT SELECT ON shut TO USER hue""")
    activate(admin, "sharing", dee=pool(0.5, 2), hue=pool(0.5, 2))
    dee = act(gateway, "hue", "dee")
    for sql in ["SELECT * FROM shut", "SHOW ROLES"]:
        with fails("Permission denied"):
            dee.run(sql)
    query = dee.start("SELECT * FROM open", wait=True)
    row = history(admin, query)
    assert (row["user_name"], row["proxy_user"], row["pool_path"]) == ("dee", "hue", "dee")
    assert dee.run("SELECT user_name, proxy_user FROM sys.wm_sessions") == [("dee", "hue")]
    assert "proxy_user" in records(dee, "SELECT * FROM sys.wm_query_history")[0]
    assert ("  Proxy user   hue",) in dee.run(f"SHOW PROFILE '{query.id}'")
    page = get_json(gateway, f"/status/query?id={query.id}", "admin")
    assert page["query"]["proxy_user"] == "hue"
    for event in ["LOGIN", "READ", "DENIED"]:
        assert {proxy for proxy, _ in audited(gateway, event, "dee")} == {"hue"}


def test_policies_know_only_the_user(gateway):
    gateway.connect().script("""CREATE TABLE notes AS SELECT 'gil' AS who UNION ALL SELECT 'hue';
        GRANT SELECT ON notes TO USER gil;
        CREATE ROW FILTER own ON notes FOR USER gil USING (who = user())""")
    assert act(gateway, "hue", "gil").run("SELECT who, user() FROM notes") == [("gil", "hue")]


def test_sessions_count_for_the_user(gateway):
    for _ in range(20):
        act(gateway, "hue", "eve")
    with fails("User eve is at the max_sessions_per_user"):
        act(gateway, "knox", "eve")
    assert act(gateway, "hue", "fay").value("SELECT 1") == 1


def test_handles_serve_only_the_login_that_made_them(gateway):
    owner = HttpClient(gateway.port, "knox", query="?doAs=ann")
    query = owner.start("SELECT 1", wait=True)
    for other in [gateway.connect("ann"), act(gateway, "hue", "ann"),
                  HttpClient(gateway.port, "knox", query="?doAs=cy")]:
        own, other.session = other.session, owner.session
        with fails("Invalid SessionHandle"):
            other.run("SELECT 1")
        with fails("Invalid OperationHandle"):
            Operation(other, query.handle).rows()
    owner.session = own
    with fails("Invalid SessionHandle"):
        owner.run("SELECT 1")
    assert query.rows() == [(1,)]


def test_a_reload_ends_the_sessions_that_it_would_refuse(start_server, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("admins = admin\nproxy_users = hue, bi\n")
    server = start_server(arguments=["--config", str(config)])
    kept, *ended = (act(server, *names) for names in
                    [("hue", "ann"), ("hue", "cy"), ("hue", ME), ("bi", "ann")])
    config.write_text(f"admins = admin, cy, {MY_GROUP}\nproxy_users = hue\n")
    server.reload()
    for client, cause in zip(ended, ["administrator", "administrator", "not in proxy_users"]):
        with fails(cause):
            client.run("SHOW ROLES")
    assert kept.value("SELECT 1") == 1
    assert audited(server, "DENIED", "cy")[0][0] == "hue"


@pytest.mark.parametrize("settings, cause", [
    ({"proxy_users": "bi:sales, finance"}, "if finance is a group"),
    ({"proxy_users": "bi:"}, "expected NAME"), ({"proxy_users": "bi:*"}, "expected NAME"),
    ({"admin_proxy_users": "hue"}, "hue is not in proxy_users"),
    ({"authentication": "none, pam"}, "cannot stand beside"),
    ({"authentication": ""}, "must not be empty")])
def test_doubtful_settings_are_refused(start_server, settings, cause):
    with pytest.raises(RuntimeError, match=cause):
        start_server(**settings)
