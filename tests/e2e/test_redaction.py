"""What is kept of statements: never their passwords, nor what the redaction_rules match."""

import json
from contextlib import suppress

import pytest

from harness.client import ServerError
from harness.server import Server, until
from traces import traces
from workloads import ENDLESS_ON_SYS, fails, history, live

CARD = "4111-2222-3333-4444"
CARDS = {"search": r"\d{4}-\d{4}-\d{4}-(\d{4})", "replace": r"card-\1"}


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.json"
    path.touch()
    return path


@pytest.fixture(scope="module")
def ruled(tmp_path_factory, rules):
    with Server(tmp_path_factory.mktemp("ruled"), redaction_rules=rules, admins="admin",
                authorization="on") as server:
        yield server


@pytest.fixture
def use(ruled, rules):
    def reload(*listed):
        rules.write_text(json.dumps({"version": 1, "rules": listed}))
        ruled.reload()
        return ruled.connect()
    return reload


def kept(client, sql):
    operation = client.start(sql)
    with suppress(ServerError):
        operation.wait()
    return history(client, operation)["statement"]


def test_passwords_and_keys_are_never_kept(ruled, use):
    admin = use()
    padding = f"/* {'.' * 20000} */"
    for sql in [
            "SELECT aes_encrypt('a', 'hunter2-hunter2-')",
            "SELECT aes_decrypt(nosuch, `hunter2`)",
            "SELECT aes_encrypt('a', 'hunter2' 1 1",
            f"SELECT 1 {padding} WHERE aes_encrypt('a', hunter2) IS NULL",
            "SET fs.s3a.secret.key=hunter2",
            f"CREATE USER a IDENTIFIED BY hunter2 {padding}",
            "CREATE EXTERNAL TABLE e (n INT) LOCATION 's3a://id:hunter2/x@bucket/e'",
            "SELECT 'jdbc:x://h/d?password=hunter2&a=b' u",
            "ALTER TABLE nosuch SET SERDEPROPERTIES ('hive.sql.dbcp.password' = 'hunter2')"]:
        for client in (admin, ruled.connect("bo")):
            with suppress(ServerError):
                client.run(sql)
    assert admin.run("SELECT 1 FROM sys.audit_log WHERE detail LIKE '%s3a://***@bucket%'")
    assert admin.run("SELECT 1 FROM sys.wm_query_history WHERE reason LIKE '%***%'")
    assert traces(ruled.state_dir.parent, "hunter2") == set()


def test_rules_cover_history_live_views_the_audit_log_and_the_log(ruled, use):
    admin = use(CARDS)
    assert admin.value(f"SELECT '{CARD}'") == CARD
    admin.run(f"SET hivevar:wmapp={CARD}")
    admin.run(f"CREATE DATABASE d COMMENT '{CARD}'")
    admin.run("DROP DATABASE d")
    with fails(CARD):
        admin.run(f"SELECT `{CARD}`")
    running = admin.start(f"{ENDLESS_ON_SYS} -- {CARD}")
    assert until(lambda: live(admin, running))["statement"].endswith("-- card-4444")
    running.cancel()
    for view, column in [("wm_query_history", "reason"), ("wm_query_history", "application"),
                         ("wm_sessions", "application"), ("audit_log", "detail"),
                         ("wm_fingerprints", "normalized_text")]:
        assert admin.run(f"SELECT 1 FROM sys.{view} WHERE {column} LIKE '%card-44%'"), column
    use({"search": "Settings", "replace": "Those"})
    assert "Those reloaded" in ruled.log()


def test_a_text_is_redacted_before_it_is_cut(use):
    admin = use(CARDS, {"trigger": "AT THE END", "caseSensitive": False, "search": "select",
                        "replace": "$0!"})
    text = kept(admin, "SELECT '" + " " * (16384 - 20) + CARD + " " * 100000 + "at the end'")
    assert text.startswith("SELECT! '") and text.endswith(" card-4444  ...")
    assert kept(admin, "SELECT 1") == "SELECT 1"


def test_the_start_of_a_value_that_an_error_quotes_is_not_kept(ruled, use):
    admin = use(CARDS)
    for padding in range(0, 60, 10):
        with fails("syntax error"):
            admin.run(f"SELECT 1 FROM a b '{'x' * padding} 5111-2222-3333-4444 {'x' * 99}'")
    assert admin.run("SELECT 1 FROM sys.wm_query_history WHERE reason LIKE '%***...%'")
    assert traces(ruled.state_dir.parent, "5111-") == set()


@pytest.mark.parametrize("search", ["(a+)+$", "a.*[bc]d"])
def test_a_rule_that_takes_too_long_withholds_the_text(use, search):
    admin = use(CARDS, {"search": search, "replace": ""})
    assert kept(admin, f"SELECT 'bd{'a' * 16000}!d'") == (
        "(withheld: redaction rule 2 took too much time or memory)")


@pytest.mark.parametrize("rule, complaint", [
    ({"description": "Mail", "search": "(", "replace": ""}, "rule 2 (Mail): its expression is"),
    ({"search": "a"}, "rule 2: Object item not found: replace"),
    ({"search": "a", "replace": r"\1"}, "rule 2: replace names group 1"),
    ({"search": "a", "replace": "", "triger": "a"}, "left unpacked: triger"),
])
def test_a_bad_rule_is_named_and_the_old_rules_stay(ruled, use, rule, complaint):
    use(CARDS)
    admin = use({"search": "x", "replace": "y"}, rule)
    assert complaint in ruled.log().splitlines()[-1]
    assert kept(admin, f"SELECT 'x{CARD}'") == "SELECT 'xcard-4444'"


def test_the_server_does_not_start_without_its_rules(start_server, tmp_path):
    with pytest.raises(RuntimeError, match="redaction_rules .*nosuch"):
        start_server(redaction_rules=tmp_path / "nosuch")
