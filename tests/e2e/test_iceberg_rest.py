"""The Iceberg REST catalog: what it shows, to whom, and how it refuses."""

import json
from pathlib import Path

import pytest

from accounts import PASSWORD, TOKEN, authentication, token_file, token_line
from harness.server import Server, until
from web import get

TABLES = "namespaces/sales/tables"


def ask(server, path, user=None, password="x", token=None, method="GET"):
    headers = {"Authorization": f"Bearer {token}"} if token is not None else {}
    response = get(server, f"/iceberg/v1/{path}", user, password, method=method, **headers)
    return response.status, json.loads(response.text or "null")


def refusal(*arguments, **options):
    status, body = ask(*arguments, **options)
    assert body["error"]["code"] == status and body["error"]["message"]
    return status, body["error"]["type"]


def names(answer):
    return [identifier["name"] for identifier in answer[1]["identifiers"]]


@pytest.fixture(scope="module")
def shop(tmp_path_factory, data_dir):
    folder = tmp_path_factory.mktemp("shop")
    with Server(folder, data_dirs=data_dir, authorization="on", **authentication("file", folder),
                **token_file(folder)) as server:
        server.connect().script(f"""
            CREATE DATABASE sales COMMENT 'Money' WITH DBPROPERTIES ('team'='a');
            CREATE DATABASE private;
            USE sales;
            CREATE TABLE orders (id INT);
            CREATE TABLE `a b+é` (id INT);
            CREATE TEMPORARY TABLE passing (id INT);
            CREATE VIEW recent AS SELECT * FROM orders;
            CREATE EXTERNAL TABLE files (n BIGINT) STORED AS PARQUET LOCATION '{data_dir}/numbers';
            GRANT SELECT ON orders TO USER engine, USER ann;
            GRANT INSERT ON orders TO USER bob;
            """)
        yield server
        assert server.stop() == 0, server.log()


def test_it_lists_databases_and_their_iceberg_tables(shop):
    assert "GET /v1/{prefix}/namespaces" in ask(shop, "config", "admin")[1]["endpoints"]
    assert ask(shop, "namespaces", "admin") == (
        200, {"namespaces": [["default"], ["private"], ["sales"]]})
    assert ask(shop, "namespaces?parent=sales", "admin") == (200, {"namespaces": []})
    assert ask(shop, "namespaces/Sales", "admin") == (200, {
        "namespace": ["sales"], "properties": {"team": "a", "comment": "Money", "owner": "admin"}})
    assert names(ask(shop, TABLES, "admin")) == ["a b+é", "orders"]
    for path in ["namespaces/sales", f"{TABLES}/orders", f"{TABLES}/a%20b%2B%C3%A9",
                 f"{TABLES}/a+b%2B%C3%A9"]:
        assert ask(shop, path, "admin", method="HEAD") == (204, None)


def test_a_table_is_as_of_its_last_commit(shop):
    shop.connect().run("INSERT INTO sales.orders VALUES (1), (2)")
    _, table = ask(shop, f"{TABLES}/orders?snapshots=all", token=TOKEN)
    assert table["metadata"]["snapshots"][-1]["summary"]["total-records"] == "2"
    stored = Path(table["metadata-location"].removeprefix("file://"))
    assert table["metadata"] == json.loads(stored.read_text())


def test_what_is_not_there(shop):
    for name in ["missing", "recent", "files", "passing", "..%2Forders"]:
        assert refusal(shop, f"{TABLES}/{name}", "admin") == (404, "NoSuchTableException")
    for path in ["namespaces/no", "namespaces/no/tables", "namespaces?parent=no", "namespaces/sys",
                 "namespaces/sales%1Finner"]:
        assert refusal(shop, path, "admin") == (404, "NoSuchNamespaceException")
    for path in ["", "namespaces/", "namespaces/sales/views", f"{TABLES}/orders/plan"]:
        assert refusal(shop, path, "admin") == (404, "NotFoundException")
    for name in ["%FF", "orders%00"]:
        assert refusal(shop, f"{TABLES}/{name}", "admin") == (400, "BadRequestException")


def test_nothing_can_be_changed(shop):
    for method in ["POST", "DELETE"]:
        assert refusal(shop, f"{TABLES}/orders", "admin", method=method) == (
            406, "UnsupportedOperationException")
        assert get(shop, "/metrics", "admin", method=method).status == 501
    assert "orders" in names(ask(shop, TABLES, "admin"))


def test_grants_apply_and_are_audited(shop):
    for login in [{"token": TOKEN}, {"user": "ann", "password": PASSWORD}]:
        assert ask(shop, "namespaces", **login)[1] == {"namespaces": [["default"], ["sales"]]}
        assert names(ask(shop, TABLES, **login)) == ["orders"]
        assert ask(shop, f"{TABLES}/orders", **login)[0] == 200
        for path in [f"{TABLES}/files", f"{TABLES}/missing", "namespaces/private", "namespaces/no",
                     "namespaces/private/tables"]:
            assert refusal(shop, path, **login) == (403, "ForbiddenException")
        assert refusal(shop, "namespaces/sales%1Forders/tables/snapshots", **login)[0] == 404
    assert refusal(shop, f"{TABLES}/orders", "bob") == (403, "ForbiddenException")
    admin = shop.connect()
    wanted = {("LOGIN", "127.0.0.1"), ("READ", "sales.orders"), ("DENIED", None)}
    until(lambda: wanted <= set(admin.run(
        "SELECT event, object FROM sys.audit_log WHERE user_name = 'engine'")))


def test_logins_are_needed_and_a_token_opens_only_the_catalog(shop):
    for login in [{}, {"user": "ann", "password": TOKEN}, {"token": PASSWORD}, {"token": ""}]:
        assert refusal(shop, "config", **login) == (401, "NotAuthorizedException")
    assert get(shop, "/metrics", Authorization=f"Bearer {TOKEN}").status == 401
    assert TOKEN not in shop.log() and PASSWORD not in shop.log()


def test_tokens_are_reloaded_and_failures_limited(start_server, tmp_path):
    tokens = token_file(tmp_path)
    server = start_server(max_login_failures=2, **authentication("file", tmp_path), **tokens)
    line = token_line("Other", "new").upper().strip()
    tokens["token_file"].write_text(f"\ufeff# As sha256sum prints it\r\n\r\n{line}  -\r\n")
    server.reload()
    assert [ask(server, "config", token=token)[0] for token in ["new", TOKEN, TOKEN, "new"]] == [
        200, 401, 401, 429]
    assert ask(server, "config", "admin")[0] == 200


@pytest.mark.parametrize("text, fault", [
    ("plain-secret\n", "line 1: expected user:digest"),
    ("ann:plain-secret\n", "line 1: expected the token's SHA-256"),
    (token_line("ann", ""), "line 1: this is the digest of an empty token"),
    (token_line("ann", "t") + token_line("bob", "t"), "line 2: this token is on an earlier line")])
def test_a_bad_token_file_is_refused(start_server, tmp_path, text, fault):
    (tmp_path / "tokens").write_text(text)
    with pytest.raises(RuntimeError, match=fault) as failure:
        start_server(token_file=tmp_path / "tokens")
    assert "plain-secret" not in str(failure.value)


def test_with_no_authentication_a_token_only_names_its_user(start_server, tmp_path):
    assert ask(start_server(), "namespaces", token="any")[0] == 200
    server = start_server(authorization="on", admins="engine", **token_file(tmp_path))
    assert [ask(server, "namespaces/no", token=token)[0] for token in [TOKEN, "other", None]] == [
        404, 401, 403]
