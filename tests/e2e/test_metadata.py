"""The calls behind JDBC's DatabaseMetaData, on the wire and from real clients."""

import json
import subprocess

from harness import thrift
from harness.client import PATIENCE, PROTOCOL_V10, Operation
from harness.server import SOURCE
from workloads import fails

SCHEMA, NAME, COLUMN, TABLE_TYPES = 3, 4, 5, 5


def ask(client, call, fields={}):
    return Operation(client, client.call(call, {1: client.session, **fields})[2])


def tables(client, fields):
    return [row[2] for row in ask(client, "GetTables", fields).rows()]


def create(admin, data_dir, name, columns="n INT"):
    admin.run(f"CREATE EXTERNAL TABLE `{name}` ({columns}) STORED AS PARQUET "
              f"LOCATION '{data_dir}/numbers'")


def output_of(*command):
    done = subprocess.run(list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_each_call_has_the_columns_of_jdbc(admin):
    for call, width, has_rows in [
            ("GetCatalogs", 1, False), ("GetSchemas", 2, True), ("GetTableTypes", 1, True),
            ("GetTables", 10, True), ("GetColumns", 23, True), ("GetTypeInfo", 18, True),
            ("GetFunctions", 6, True), ("GetPrimaryKeys", 6, False),
            ("GetCrossReference", 14, False)]:
        operation = ask(admin, call)
        operation.wait()
        assert (len(operation.columns()), bool(operation.rows())) == (width, has_rows), call
        assert operation.log() == []
        operation.close()
    assert [row[2] for row in ask(admin, "GetFunctions", {NAME: "_trim"}).rows()] == [
        "btrim", "ltrim", "rtrim"]


def test_patterns(admin, data_dir):
    for name in ["a_b", "aéb", "a" * 100]:
        create(admin, data_dir, name)
    for pattern, names in [("A_B", ["a_b", "aéb"]), (r"a\_b", ["a_b"]), ("%b%s", ["numbers"]),
                           ("n.*", ["numbers"]), ("*s", ["numbers"]), (r"n\*", []),
                           ("*", ["a_b", "a" * 100, "aéb", "numbers"]),
                           (r"x|a\_b|n*|", ["a_b", "numbers"]), ("a.b", []),
                           ("number", []), ("numbers\\", []),
                           ("%a" * 50 + "%b", []), ("%a" * 50, ["a" * 100]), ("", [])]:
        assert tables(admin, {SCHEMA: "def%", NAME: pattern}) == names, pattern
    for kind, names in [("TABLE", ["a_b"]), ("VIEW", ["audit_log"]), ("INDEX", [])]:
        kinds = thrift.listing(thrift.STRING, [kind])
        assert tables(admin, {SCHEMA: "", NAME: r"a%\_%", TABLE_TYPES: kinds}) == names
    for pattern in [b"\xff", "%" * 1025]:
        with fails("A name pattern must be UTF-8, of at most 1024 bytes"):
            tables(admin, {NAME: pattern})


def test_tables_are_found_by_the_type_names_of_jdbc_and_of_hive(admin):
    admin.script("""CREATE TABLE m (n INT); CREATE VIEW v AS SELECT n FROM m;
                    CREATE MATERIALIZED VIEW w AS SELECT n FROM m""")
    assert [row[2:4] for row in ask(admin, "GetTables", {SCHEMA: "d*"}).rows()] == [
        ("w", "MATERIALIZED_VIEW"), ("m", "TABLE"), ("numbers", "TABLE"), ("v", "VIEW")]
    assert ask(admin, "GetTableTypes").rows() == [("MATERIALIZED_VIEW",), ("TABLE",), ("VIEW",)]
    for kinds, names in [("TABLE", ["m", "numbers"]), ("MANAGED_TABLE", ["m"]),
                         ("external_table", ["numbers"]), ("MATERIALIZED_VIEW", ["w"]),
                         ("VIRTUAL_VIEW,MANAGED_TABLE", ["m", "v"])]:
        asked = thrift.listing(thrift.STRING, kinds.split(","))
        assert tables(admin, {SCHEMA: "default", TABLE_TYPES: asked}) == names, kinds


def test_the_server_tells_drivers_what_hive_does(admin):
    assert admin.call("OpenSession", {1: PROTOCOL_V10})[4] == {
        b"hive.server2.thrift.resultset.default.fetch.size": b"1000",
        b"hive.default.nulls.last": b"true"}
    for name_length in (30, 32, 35):
        assert admin.call("GetInfo", {1: admin.session, 2: name_length})[2] == {6: 128}


def test_columns_have_their_jdbc_types(admin, data_dir):
    create(admin, data_dir, "t", "a DECIMAL(12,2) COMMENT 'price', b VARCHAR(9), c ARRAY<INT>, "
                                 "d MAP<STRING,INT>, e STRUCT<role:INT>")
    rows = ask(admin, "GetColumns", {NAME: "t"}).rows()
    assert [(*row[3:7], row[8], row[11], row[16]) for row in rows] == [
        ("a", 3, "DECIMAL", 12, 2, "price", 1), ("b", 12, "VARCHAR", 9, None, None, 2),
        ("c", 2003, "array<int>", None, None, None, 3),
        ("d", 2000, "map<string,int>", None, None, None, 4),
        ("e", 2002, "struct<role:int>", None, None, None, 5)]
    assert ask(admin, "GetColumns", {NAME: "t", COLUMN: "B"}).rows() == rows[1:2]
    assert {row[4] for row in rows} <= {row[1] for row in ask(admin, "GetTypeInfo").rows()}


def test_the_calls_know_views_and_partition_keys(admin, data_dir):
    admin.script(f"""CREATE DATABASE shop; USE shop;
        CREATE EXTERNAL TABLE t (a INT) PARTITIONED BY (day DATE) LOCATION '{data_dir}/numbers';
        CREATE VIEW s COMMENT 'recent' AS SELECT day, a * 1.5 AS more FROM t""")
    assert [row[2:5] for row in ask(admin, "GetTables", {SCHEMA: "shop"}).rows()] == [
        ("t", "TABLE", None), ("s", "VIEW", "recent")]
    views = thrift.listing(thrift.STRING, ["VIEW"])
    assert tables(admin, {SCHEMA: "shop", TABLE_TYPES: views}) == ["s"]
    rows = ask(admin, "GetColumns", {SCHEMA: "shop"}).rows()
    assert [(*row[2:4], row[5], row[16]) for row in rows] == [
        ("s", "day", "DATE", 1), ("s", "more", "DECIMAL", 2),
        ("t", "a", "INT", 1), ("t", "day", "DATE", 2)]


def test_the_calls_follow_the_grants(serve):
    server, admin = serve(admins="admin", authorization="on")
    ann = server.connect("ann")

    def seen():
        columns = ask(ann, "GetColumns", {SCHEMA: "default"}).rows()
        return tables(ann, {SCHEMA: "default"}), [row[3] for row in columns]
    assert seen() == ([], [])
    admin.run("GRANT DROP ON numbers TO USER ann")
    assert seen() == (["numbers"], [])
    admin.run("GRANT SELECT ON numbers TO USER ann")
    assert seen() == (["numbers"], ["n", "digest"])


def test_a_restricted_user_sees_the_columns_of_their_own_temporary_table(serve):
    server, admin = serve(admins="admin", authorization="on")
    admin.run("GRANT CREATE ON DATABASE default TO USER ann")
    ann = server.connect("ann")
    ann.run("CREATE TEMPORARY TABLE mine (a INT)")

    def columns(client):
        return [row[2:4] for row in ask(client, "GetColumns", {SCHEMA: "default"}).rows()]
    assert columns(ann) == [("mine", "a")]
    assert columns(server.connect("ann")) == []


def test_the_keywords_are_names_only_in_quotes(admin):
    words = admin.call("GetInfo", {1: admin.session, 2: 10006})[2][1].decode().split(",")
    assert "RLIKE" in words
    for word in words:
        sql = "SELECT {0}.n FROM (SELECT 1 n) {0} JOIN (SELECT 2) t"
        assert admin.value(sql.format(f"`{word}`")) == 1
        with fails("syntax error|not found"):
            admin.run(sql.format(word))


def test_beeline(server, admin, peers, tmp_path):
    script = tmp_path / "script.sql"
    script.write_text("!tables\n!columns numbers\n!dbinfo\n!typeinfo\n!primarykeys numbers\n"
                      "!metadata getSchemas\n!metadata getCatalogs\n!metadata getTableTypes\n")
    output = output_of(peers / "beeline", "-u", server.url, "-n", "admin", "--silent=true",
                       "--outputformat=csv2", "-f", script)
    for part in [",default,numbers,TABLE,", ",sys,wm_queries,VIEW,", "DECIMAL,3,38,",
                 ",default,numbers,digest,12,STRING,", "Penstock", "KEY_SEQ", "TABLE_CATALOG"]:
        assert part in output


def reflect(peers, client, server):
    return json.loads(
        output_of(peers / "python", SOURCE / "tests/clients/reflect.py", client, server.port))


def test_impyla(server, admin, peers):
    assert reflect(peers, "impyla", server) == [
        ["default", "information_schema", "sys"], [True, False],
        [["n", "BIGINT"], ["digest", "STRING"]]]


def test_sqlalchemy_reflects_and_queries_a_table(server, admin, peers):
    assert reflect(peers, "sqlalchemy", server) == [
        ["default", "information_schema", "sys"], ["numbers"], False,
        [["n", "BIGINT"], ["digest", "VARCHAR"]], [5, 6]]
