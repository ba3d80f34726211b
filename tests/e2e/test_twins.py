"""A restricted user gets the same output from two servers that differ only in what is hidden."""

import os
import random
import re
from contextlib import ExitStack

import pytest

from harness.client import Operation
from harness.server import SOURCE
from traps import HARMLESS, QUERIES, TRAPS
from twin_statements import BY_KIND, IN_IMPALA, QUESTIONS
from twins import GUARDED, TABLES, Twin, on_both
from web import scrape

SEEDS = range(int(os.environ.get("PENSTOCK_SEEDS", 1)))
LISTINGS = ["GetCatalogs", "GetSchemas", "GetTableTypes", "GetTables", "GetColumns", "GetTypeInfo",
            "GetFunctions", "GetPrimaryKeys", "GetCrossReference"]
IMPALA_CALLS = ["GetLog", "GetRuntimeProfile", "GetExecSummary", "CloseImpalaOperation"]
OBSERVED_CALLS = ["ExecuteStatement", "GetOperationStatus", "GetResultSetMetadata", "FetchResults",
                  "GetQueryId", "CloseOperation"]
TABLELESS_CALLS = ["OpenSession", "CloseSession", "GetInfo", "SetClientInfo", "CancelOperation",
                   "PingImpalaHS2Service"]
# Those that list statements have the rows of SYS.WM_QUERIES and of history.
LISTING_ROUTES = ["/status/history", "/status/live", "/status/now", "/status/recent"]
OTHER_ROUTES = ["/status/query", "/metrics", "/status/series", "/healthz", "/login", "/readyz"]
# Only time decides whether a statement that is no query is recorded.
QUERIES_ONLY = "IN (SELECT query_id FROM sys.wm_query_history WHERE slots > 0)"
STEADY_ROWS = {"wm_query_history": "slots > 0", "wm_query_pools": f"query_id {QUERIES_ONLY}",
               "wm_fingerprints": f"last_query_id {QUERIES_ONLY}",
               "wm_queries": "statement NOT LIKE '%wm_queries%'"}


@pytest.fixture(scope="module", params=SEEDS)
def seed(request):
    return request.param


@pytest.fixture(scope="module")
def twins(tmp_path_factory, seed):
    folder = tmp_path_factory.mktemp("twins")
    with ExitStack() as stack:
        pair = []
        for name, hidden in [("a", 0), ("b", random.Random(seed).randrange(3, 12))]:
            pair.append(Twin(folder / name, seed, hidden))
            stack.enter_context(pair[-1].server)
        on_both(pair, Twin.fill)
        yield pair


def spell(templates):
    return [sql for template in templates
            for sql in dict.fromkeys(template.format(t=table) for table in TABLES)]


def compare(twins, statements, dialect="hive"):
    first, second = on_both(twins, lambda twin: [twin.observe("ann", sql, dialect)
                                                 for sql in statements])
    for sql, one, other in zip(statements, first, second):
        assert one == other, sql
        assert not re.search("syntax error|hush", str(other)), sql
    return second


def names_in(path, pattern):
    return set(re.findall(pattern, (SOURCE / "src" / path).read_text(), re.M))


def test_nothing_that_a_client_can_ask_is_left_out():
    assert names_in("sql/statement.h", r"^ +STATEMENT_(\w+),") == set(BY_KIND)
    assert names_in("server/wire/methods.c", r'^ +\{"(\w+)"') == {
        *LISTINGS, *IMPALA_CALLS, *OBSERVED_CALLS, *TABLELESS_CALLS}
    assert names_in("server/web/routes.c", r'^ +\{"(/[\w/]*)"') == {*LISTING_ROUTES, *OTHER_ROUTES}


def test_an_unrestricted_user_sees_differences(twins):
    def differs(sql):
        one, other = on_both(twins, lambda twin: twin.observe("eve", sql))
        return one != other

    alike = {kind for kind, templates in QUESTIONS.items()
             if not any(map(differs, spell(templates)))}
    assert alike == {"SHOW_COLUMNS", "SHOW_CREATE_VIEW"}


def test_generated_queries(twins, seed):
    rng = random.Random(seed)
    statements = [query.format(view=rng.choice([*GUARDED, "seen", "kept"]),
                               trap=rng.choice(TRAPS).format("v"),
                               harmless=rng.choice(HARMLESS).format("v")) for query in QUERIES]
    assert any("result" in seen for seen in compare(twins, statements))


@pytest.mark.parametrize("kind", BY_KIND)
def test_each_kind_of_statement(twins, kind):
    compare(twins, spell(BY_KIND[kind]))


def test_impalas_layouts_and_calls(twins):
    def ask(twin):
        client = twin.client("ann", "impala")
        operation = client.start("INSERT INTO mine SELECT * FROM files", wait=True)
        operation.wait()
        log, profile, summary, closed = [
            client.call(call, {1: operation.handle, 2: client.session}).get(2)
            for call in IMPALA_CALLS]
        figures = [(node[3], each.get(3), each.get(4)) for node in summary[3] for each in node[7]]
        amounts = [line for line in profile.decode().splitlines()
                   if re.match(r" *(NumModifiedRows|Used|Operators|Files|Spills|Ills)\b", line)]
        return twin.steady([log, amounts, figures, closed])

    compare(twins, spell(IN_IMPALA), "impala")
    one, other = on_both(twins, ask)
    assert one == other


def test_listings_of_the_catalog(twins):
    def ask(twin):
        client = twin.client("ann")
        return [twin.result(Operation(client, client.call(call, {1: client.session})[2]))
                for call in LISTINGS]

    one, other = on_both(twins, ask)
    assert one == other


def test_every_view_of_the_system(twins):
    compare(twins, [f"SELECT * FROM {database}.{view} WHERE {STEADY_ROWS.get(view, 'true')}"
                    for database in ["sys", "information_schema"]
                    for view, in twins[0].admin.run(f"SHOW TABLES IN {database}")])


def test_the_http_port(twins):
    def listed(seen):
        if isinstance(seen, dict) and "query_id" in seen:
            return [seen] if seen.get("slots") else []
        members = seen.values() if isinstance(seen, dict) else seen
        return [row for each in members for row in listed(each)] \
            if isinstance(seen, (dict, list)) else []

    def ask(twin):
        def read():
            return {key: value for key, value in scrape(twin.server, "ann").items()
                    if "read_bytes" in key[0]}

        before = read()
        twin.observe("ann", "SELECT * FROM files")
        assert before and read() == before
        return ([listed(twin.page("ann", route)[1])[:1] for route in LISTING_ROUTES],
                [twin.page("ann", f"/iceberg/v1/namespaces/default/tables{end}")
                 for end in ["", "/managed", "/kept"]])

    one, other = on_both(twins, ask)
    assert one == other and [status for status, _ in one[1]] == [200, 403, 403]


def test_what_was_hidden_is_as_it_was(twins):
    for table in TABLES:
        assert sorted(twins[1].admin.run(f"SELECT * FROM {table} WHERE who = 'bob'")) == \
            twins[1].hidden
