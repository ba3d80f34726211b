"""What a session adds to the meaning of its text: macros and settings, and what a view keeps."""

import json

import pytest

from harness.server import Server
from workloads import fails

QUOTING = "SET hive.support.quoted.identifiers"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("manners") / "server", admins="admin",
                authorization="on") as server:
        server.connect().script("""
            CREATE TABLE t (id INT, name STRING, `a"b` INT);
            INSERT INTO t VALUES (1, 'a_b', 5), (2, 'axb', 6)""")
        yield server


@pytest.fixture
def client(shared):
    return shared.connect()


def test_a_macro_takes_its_arguments_in_the_declared_types(client):
    client.script("""
        CREATE TEMPORARY MACRO half(x DOUBLE) x / 2;
        CREATE TEMPORARY MACRO Label (n INT, s STRING) concat(s, '#', half(n)) -- a comment
        ;CREATE TEMPORARY MACRO one() 1;
        CREATE TEMPORARY MACRO gap(x DOUBLE) x - x""")
    assert client.run("SELECT label('7', id), ONE(), gap(rand()), half(sum(id)) FROM t "
                      "WHERE id = 2 * one() GROUP BY label('7', id)") == [("2#3.5", 1, 0, 1)]
    client.script("CREATE TABLE halves AS SELECT half(id) AS h FROM t;"
                  "UPDATE halves SET h = half(h) WHERE h = one()")
    assert client.run("SELECT * FROM halves") == [(0.5,), (0.5,)]
    with fails("the macro half takes 1 arguments, not 2"):
        client.run("SELECT half(1, 2)")


def test_a_macro_is_its_sessions_and_keeps_those_that_it_called(shared, client):
    other = shared.connect()
    client.script("CREATE TEMPORARY MACRO a() 1; CREATE TEMPORARY MACRO b() a() + 10")
    assert client.run("SELECT a(), b()") == [(1, 11)]
    with fails("the function a is not supported"):
        other.run("SELECT a(), b()")
    client.run("CREATE TEMPORARY MACRO a() a() + 1")
    assert client.run("SELECT a(), b()") == [(2, 11)]
    client.script("DROP TEMPORARY MACRO a; DROP TEMPORARY MACRO IF EXISTS a; RESET")
    assert client.value("SELECT b()") == 11
    with fails("the function a is not supported"):
        client.run("SELECT a(), b()")


@pytest.mark.parametrize("definition, complaint", [
    ("m(x INT) x + id", 'in the macro m: line 1, column 5: Referenced column "id" not found'),
    ("m(x INT) sum(x)", "the aggregate sum cannot stand in a macro"),
    ("m() (SELECT max(id) FROM t)", "a subquery in a macro"),
    ("m() 1) FROM t WHERE (true", "syntax error"),
    ("m()", "syntax error"),
    ("m() m()", "the function m is not supported"),
    ("m(x INT, X INT) x", "Duplicate"),
    ("sum(x INT) x", "a function of several rows"),
    ("m() '" + "x" * 16384 + "'", "at most 16384 bytes"),
], ids=lambda text: text[:20])
def test_a_bad_macro_is_refused_and_not_kept(client, definition, complaint):
    with fails(complaint):
        client.run(f"CREATE TEMPORARY MACRO {definition}")
    with fails("the function m is not supported"):
        client.run("SELECT m()")


def test_macros_are_bounded(client):
    for number in range(4):
        client.run(f"CREATE TEMPORARY MACRO m{number}() '{'x' * 16000}'")
    with fails("at most 65536 bytes"):
        client.run("CREATE TEMPORARY MACRO more() m0()")
    client.script("DROP TEMPORARY MACRO m1; CREATE TEMPORARY MACRO more() m0();"
                  "CREATE TEMPORARY MACRO twice(x STRING) concat(x, x)")
    with fails("too"):
        client.run(f"SELECT {'twice(' * 40}name{')' * 40} FROM t")


def test_no_macro_reaches_into_a_view_or_a_constraint(shared, client):
    client.script("""
        CREATE VIEW short AS SELECT length(name) AS size, name FROM t WHERE id = 1;
        CREATE TABLE checked (s STRING CHECK (length(s) < 2));
        GRANT SELECT ON short TO USER ann;
        CREATE TEMPORARY MACRO length(s STRING) 0""")
    assert client.run("SELECT size, length(name) FROM short") == [(3, 0)]
    with fails("violated"):
        client.run("INSERT INTO checked VALUES ('long')")
    with fails("the function twin is not supported"):
        client.script("CREATE TEMPORARY MACRO twin(n INT) n;"
                      "CREATE TABLE never (n INT CHECK (twin(n) > 0))")
    for kind in "VIEW", "MATERIALIZED VIEW":
        with fails("temporary macro"):
            client.run(f"CREATE {kind} v AS SELECT length(name) AS n FROM t")
    # The function of this name is harmless, so a condition with it may pass a view's barrier.
    ann = shared.connect("ann")
    ann.run("CREATE TEMPORARY MACRO lower(s STRING) assert_true(s = 'a_b') IS NULL")
    assert ann.run("SELECT name FROM short WHERE lower(name)") == [("a_b",)]


def test_a_session_does_not_change_the_servers_own_queries(client):
    client.script(f"""
        CREATE TABLE parted (s STRING) PARTITIONED BY (k INT); INSERT INTO parted VALUES ('abc', 1);
        CREATE TEMPORARY MACRO length(s STRING) 0; {QUOTING}=none; COMPUTE STATS parted""")
    assert ("max_col_len", "3") in client.run("DESCRIBE FORMATTED parted s")
    assert client.run("SHOW PARTITIONS parted WHERE k > 0") == [("k=1",)]


def test_double_quotes_name_things_by_the_standard(shared, client):
    client.script(f'{QUOTING}=standard; SET hivevar:word="kept"')
    assert client.run(r"""SELECT "id", "a""b", '"', `name` FROM "default"."t" -- it's "odd
                          WHERE "name" LIKE 'a\_%' ESCAPE '\'""") == [(1, 5, '"', "a_b")]
    assert client.value("SET hivevar:word") == 'hivevar:word="kept"'
    client.script('CREATE TABLE "made" ("a`b\\" INT); INSERT INTO "made" ("a`b\\") VALUES (4);'
                  'CREATE VIEW "quoted" AS SELECT "a`b\\" AS "n" FROM "made"')
    with fails("never ends"):
        client.run('SELECT "id')
    assert shared.connect().run('SELECT n, "n" FROM quoted') == [(4, "n")]


def test_without_quoted_names_backticks_hold_a_pattern(shared, client):
    client.run(f"{QUOTING}=none")
    assert client.run("SELECT `(id|name)?+.+`, `id`, t.`\\D{4}` FROM t WHERE id = 1") == [
        (5, 1, "a_b")]
    with fails("no column's name matches"):
        client.run("SELECT `x.*` FROM t")
    client.run("CREATE VIEW chosen AS SELECT `I.` FROM t")
    assert shared.connect().run("SELECT * FROM chosen ORDER BY id") == [(1,), (2,)]


def test_a_view_keeps_the_settings_that_it_was_made_with(shared, client):
    total = "CAST(127 AS TINYINT) + CAST(1 AS TINYINT)"
    query = f"SELECT {total} AS s FROM t WHERE id = 1"
    client.script(f"""
        CREATE VIEW in_hive AS {query}; SET penstock.dialect=impala;
        CREATE VIEW in_impala AS {query}; CREATE MATERIALIZED VIEW stored AS {query}""")
    hive = shared.connect()
    hive.run("ALTER MATERIALIZED VIEW stored REBUILD")
    both = f"SELECT h.s, i.s, m.s, {total} FROM in_hive h, in_impala i, stored m"
    assert hive.run(both) == [(-128, 128, 128, -128)]
    assert client.run(both) == [(-128, 128, 128, 128)]
    shown = hive.start("SHOW CREATE TABLE in_impala", wait=True)
    assert any("penstock.dialect=impala" in line for line in shown.log())
    hive.run(f"ALTER VIEW in_impala AS {query}")
    assert client.value("SELECT s FROM in_impala") == -128


def test_explain_takes_hives_options_and_runs_nothing(shared, client):
    def heads(sql):
        return [line.split(":")[0] for line, in client.run(sql)]

    plain = heads("EXPLAIN SELECT id FROM t")
    assert "Scan" in plain
    for options in "EXTENDED", "cbo joincost", "VECTORIZATION ONLY DETAIL", "LOGICAL":
        assert heads(f"EXPLAIN {options} SELECT id FROM t") == plain
    assert heads("EXPLAIN CREATE TABLE never AS SELECT id FROM t")[:-1] == plain
    assert len(json.loads(client.value("EXPLAIN FORMATTED SELECT id FROM t"))["plan"]) == len(plain)
    for statement in "CREATE TABLE never (a INT)", "DROP TABLE t", "TRUNCATE t", "USE sys":
        assert "was not run" in client.value(f"EXPLAIN {statement}")
    assert client.value("SELECT count(*) FROM t") == 2
    with fails("not found"):
        client.run("SELECT * FROM never")
    with fails("syntax error"):
        client.run("EXPLAIN CREATE TABLE never (a)")
    with fails("expected a statement"):
        client.run("EXPLAIN EXTENDED")
    with fails("EXPLAIN AST is not supported"):
        client.run("EXPLAIN AST SELECT 1")

    client.script("CREATE VIEW over_t AS SELECT * FROM t; GRANT SELECT ON over_t TO USER ann")
    inputs = "EXPLAIN DEPENDENCY SELECT 1 FROM over_t, over_t again"
    assert json.loads(client.value(inputs)) == {"input_tables": [
        {"tablename": "default@over_t", "tabletype": "VIRTUAL_VIEW"},
        {"tablename": "default@t", "tabletype": "MANAGED_TABLE"}]}
    with fails("Only administrators"):
        shared.connect("ann").run(inputs)
