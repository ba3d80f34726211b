"""The tables of a real Hive metastore, most of them made by Hive."""

import itertools
import re
import subprocess
import threading

import pytest

from harness import stores, thrift
from harness.client import ServerError
from harness.metastore import Relay, metastore
from harness.peer import free_port
from harness.server import SOURCE, until
from plain_tables import COLUMNS, CSV, EVERY_TYPE, files_in, text_in
from workloads import fails, records

pytestmark = pytest.mark.xdist_group("metastore")

NUMBERS = itertools.count()
TRANSACTIONS = """SET hive.support.concurrency=true;
    SET hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager;"""
SHOP = f"""
    CREATE DATABASE shop COMMENT 'of Hive'; USE shop;
    CREATE TABLE raw (id INT, item STRING, price DECIMAL(7,2), tags ARRAY<STRING>, seen TIMESTAMP)
        ROW FORMAT DELIMITED FIELDS TERMINATED BY '|' COLLECTION ITEMS TERMINATED BY ',';
    LOAD DATA LOCAL INPATH '{{raw}}' INTO TABLE raw;
    CREATE TABLE as_orc LIKE raw STORED AS ORC; CREATE TABLE as_avro LIKE raw STORED AS AVRO;
    CREATE TABLE as_rc LIKE raw STORED AS RCFILE;
    CREATE TABLE as_sequence LIKE raw STORED AS SEQUENCEFILE;
    CREATE TABLE sales (id INT, item STRING) PARTITIONED BY (day DATE, place STRING);
    ALTER TABLE sales ADD PARTITION (day='2024-01-01', place='a b=c');
    INSERT INTO sales PARTITION (day='2024-01-01', place='a b=c') SELECT id, item FROM raw;
    ALTER TABLE sales SET FILEFORMAT ORC;
    FROM raw INSERT INTO as_orc SELECT * INSERT INTO as_avro SELECT *
        INSERT INTO sales PARTITION (day='2024-01-02', place='x') SELECT id + 10, item;
    CREATE VIEW dear (what) AS SELECT upper(item) FROM as_orc WHERE price > 2;
    {TRANSACTIONS}
    CREATE TABLE acid (id INT, item STRING) CLUSTERED BY (id) INTO 1 BUCKETS STORED AS ORC
        TBLPROPERTIES ('transactional'='true');
    INSERT INTO acid SELECT id, item FROM raw; DELETE FROM acid WHERE id = 2;"""
RAW = "1|nut|1.50|a,b|2024-01-02 03:04:05\n2|bolt|2.25|c|1999-12-31 23:59:59.5\n3|\\N|\\N|\\N|\\N\n"
ROWS = [(1, "nut", "1.50", '["a","b"]', "2024-01-02 03:04:05"),
        (2, "bolt", "2.25", '["c"]', "1999-12-31 23:59:59.5"), (3, None, None, None, None)]


@pytest.fixture(scope="module")
def hive(peers, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hive")
    (folder / "raw").write_text(RAW)
    with metastore(folder / "warehouse") as hive:
        hive.hive(SHOP.format(raw=folder / "raw"))
        yield hive


@pytest.fixture
def relay(hive):
    with Relay(hive) as relay:
        yield relay


@pytest.fixture
def serve(hive, relay, start_server):
    def start(**settings):
        server = start_server(**{"metastore_uri": relay.uri, "data_dirs": hive.warehouse,
                                 **settings})
        return server, server.connect()
    return start


@pytest.fixture
def name():
    return f"t{next(NUMBERS)}"


@pytest.fixture
def pyiceberg(hive, peers, name):
    def run(*steps):
        done = subprocess.run([peers / "python", SOURCE / "tests/clients/hive_lake.py", hive.uri,
                               f"default.{name}", *map(str, steps)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [int(word) for word in done.stdout.split()]
    return run


def put(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def numbers(client, table):
    return [n for n, in client.run(f"SELECT n FROM {table} ORDER BY n")]


def test_hives_tables_and_views_are_there(serve):
    server, client = serve()
    assert ("shop",) in client.run("SHOW DATABASES")
    assert client.run("DESCRIBE DATABASE shop")[0][:2] == ("shop", "of Hive")
    client = server.connect(database="shop")
    assert [name for name, in client.run("SHOW TABLES")] == [
        "acid", "as_avro", "as_orc", "as_rc", "as_sequence", "dear", "raw", "sales"]
    assert client.run("SHOW VIEWS") == [("dear",)]
    for table in ["raw", "as_orc", "as_avro"]:
        assert client.run(f"SELECT * FROM {table} ORDER BY id") == ROWS, table
    assert client.run("SELECT what FROM dear") == [("BOLT",)]
    assert "OrcSerde" in str(client.run("SHOW CREATE TABLE as_orc"))


def test_each_partition_keeps_its_format_and_filters_go_to_the_metastore(serve, relay):
    _, client = serve()
    assert client.run("SHOW PARTITIONS shop.sales") == [
        ("day=2024-01-01/place=a b%3Dc",), ("day=2024-01-02/place=x",)]
    assert client.run("SELECT id, place FROM shop.sales WHERE item = 'nut' ORDER BY id") == [
        (1, "a b=c"), (11, "x")]
    for condition, total in [("day = '2024-01-02'", 36), ("place = 'a b=c'", 6),
                             ("day < DATE '2024-01-02' AND place IN ('x', 'a b=c')", 6),
                             ("day(day) = 2", 36), ("place > 'b'", 36), ("place = 'X'", None)]:
        assert client.value(f"SELECT sum(id) FROM shop.sales WHERE {condition}") == total, condition
    filters = [fields[3] for method, fields in relay.calls if method == "get_partitions_by_filter"]
    assert b'(day = "2024-01-02")' in filters and b'(place = "a b=c")' in filters


def test_only_the_partitions_that_it_lists_are_read(hive, serve, name, tmp_path):
    folder = hive.create_table(name, "n int", "k int")
    elsewhere = hive.warehouse / f"{name}_elsewhere"
    for place, text in [(folder / "k=1", "1"), (folder / "k=2", "2"), (elsewhere, "3"),
                        (tmp_path / "outside", "4")]:
        put(place / "f", text)
    hive.add_partitions(name, "n int", {"1": folder / "k=1", "3": elsewhere, "5": folder / "k=5"})
    (folder / "k=5").rmdir()
    _, client = serve()
    assert client.run(f"SELECT * FROM {name} ORDER BY n") == [(1, 1), (3, 3)]
    hive.add_partitions(name, "n int", {"4": tmp_path / "outside"})
    assert client.run(f"SELECT n FROM {name} WHERE k BETWEEN 2 AND 3") == [(3,)]
    with fails("outside is not under the server's data_dirs"):
        numbers(client, name)


def test_a_change_is_seen_soon_or_after_refresh(hive, serve, name):
    put(hive.create_table(name, "n int") / "f", "1\0012\n")
    _, client = serve()

    def redefine(columns):
        hive.call("drop_table", "default", name, False)
        hive.create_table(name, columns)
    assert client.run(f"SELECT * FROM {name}") == [(1,)]
    redefine("n int, m int")
    client.run(f"REFRESH {name}")
    assert client.run(f"SELECT * FROM {name}") == [(1, 2)]
    redefine("n string")
    until(lambda: client.run(f"SELECT * FROM {name}") == [("1",)])


def test_databases_merge_and_a_name_on_both_sides_is_an_error(hive, serve, name):
    _, client = serve()
    client.script(f"""CREATE TABLE shop.mine AS SELECT id AS n FROM shop.raw;
        CREATE TABLE {name} AS SELECT 1 AS n""")
    assert {("mine",), ("raw",)} <= set(client.run("SHOW TABLES IN shop"))
    assert b"mine" not in hive.call("get_all_tables", "shop")
    with fails("shop.raw already exists, in the metastore"):
        client.run("CREATE TABLE shop.raw (n INT)")
    with fails("shop.raw already exists, in the metastore"):
        client.run("ALTER TABLE shop.mine RENAME TO shop.raw")
    put(hive.create_table(name, "n int") / "f", "2")
    for sql in ["SELECT * FROM {}", "DROP TABLE {}", "INSERT INTO {} VALUES (3)"]:
        with fails(f"Both Penstock and the metastore have a table default.{name}"):
            client.run(sql.format(name))
    client.run(f"ALTER TABLE {name} RENAME TO ours")
    assert (numbers(client, "ours"), numbers(client, name)) == ([1], [2])


def test_other_changes_and_formats_are_refused_by_name(serve, pyiceberg, name):
    pyiceberg("create", "append", 1)
    _, client = serve()
    for sql in ["DROP TABLE shop.raw", "DROP VIEW IF EXISTS shop.dear",
                "MSCK REPAIR TABLE shop.sales",
                "ALTER TABLE shop.raw RENAME TO r", "ALTER TABLE shop.raw ADD COLUMNS (x INT)",
                "ALTER TABLE shop.sales DROP PARTITION (place='x')", "COMPUTE STATS shop.raw",
                "ALTER TABLE shop.sales ADD PARTITION (day='2020-01-01', place='x')",
                "UPDATE shop.raw SET id = 1", "DROP DATABASE shop CASCADE",
                "CREATE OR REPLACE VIEW shop.dear AS SELECT 1 AS n", f"DELETE FROM {name}",
                "ALTER DATABASE shop SET DBPROPERTIES ('a'='b')", f"TRUNCATE TABLE {name}",
                f"OPTIMIZE TABLE {name}", f"ALTER TABLE {name} EXECUTE ROLLBACK(1)",
                f"ALTER TABLE {name} EXECUTE EXPIRE_SNAPSHOTS(now())"]:
        with fails("is the metastore's.*Run this statement in Hive"):
            client.run(sql)
    for table, format in [("as_rc", "RCFile"), ("as_sequence", "SequenceFile")]:
        assert client.run(f"DESCRIBE FORMATTED shop.{table}")
        with fails(f"Cannot read shop.{table}: it is stored as {format}"):
            client.run(f"SELECT * FROM shop.{table}")


def test_policies_hold_on_its_tables_and_through_its_views(serve):
    server, admin = serve(admins="admin", authorization="on")
    admin.script("""
        GRANT SELECT ON DATABASE shop TO USER ann;
        CREATE ROW FILTER one ON shop.sales FOR USER ann USING (place = 'x' AND id < 12);
        CREATE COLUMN MASK blank ON shop.as_orc (item) FOR USER ann USING (mask(item));
        CREATE MATERIALIZED VIEW sold AS SELECT id FROM shop.sales;
        GRANT SELECT ON sold TO USER ann""")
    ann = server.connect("ann")
    assert ann.run("SELECT id FROM shop.sales") == ann.run("SELECT id FROM sold") == [(11,)]
    assert ann.run("SELECT * FROM shop.dear") == [("XXXX",)]
    admin.run("DROP COLUMN MASK blank ON shop.as_orc")
    assert ann.run("SELECT * FROM shop.dear") == [("BOLT",)]


def test_grants_apply_and_its_views_cannot_reach_our_tables(hive, serve, name):
    server, admin = serve(admins="admin", authorization="on")
    ann = server.connect("ann")
    with fails("Permission denied"):
        ann.run("SELECT * FROM shop.dear")
    admin.script("GRANT SELECT ON TABLE shop.dear TO USER ann; CREATE TABLE secret (n INT)")
    assert ann.run("SELECT * FROM shop.dear") == [("BOLT",)]
    assert ann.run("SHOW TABLES IN shop") == [("dear",)]
    with fails("Table not found"):
        admin.run("GRANT SELECT ON TABLE shop.missing TO USER ann")
    text = "SELECT n FROM `default`.`secret`"
    hive.call("create_table", {1: name, 2: "default", 10: text, 11: text, 12: "VIRTUAL_VIEW", 7: {
        1: thrift.listing(thrift.STRUCT, [{1: "n", 2: "int"}]), 7: {}}})
    admin.run(f"GRANT SELECT ON TABLE {name} TO USER ann")
    with fails("A view of the metastore cannot read default.secret"):
        numbers(ann, name)
    admin.script("CREATE VIEW few AS SELECT * FROM secret WHERE n < 0;"
                 "GRANT SELECT ON TABLE few TO USER ann")
    with fails("A view of the metastore cannot read default.secret"):
        ann.run(f"SELECT theirs.n FROM few, {name} theirs")
    hive.call("drop_table", "default", name, False)
    admin.run(f"CREATE TABLE {name} (n INT)")
    with fails("Permission denied"):
        numbers(ann, name)


def test_its_databases_have_an_owner_once_an_administrator_names_one(serve):
    server, admin = serve(admins="admin", authorization="on")
    recorded = admin.run("DESCRIBE DATABASE shop")[0][4]
    with fails("Permission denied"):
        server.connect(recorded).run("SELECT * FROM shop.sales")
    admin.run("ALTER DATABASE shop SET OWNER USER ann")
    assert admin.run("DESCRIBE DATABASE shop")[0][4:6] == ("ann", "USER")
    server.connect("ann").script("""
        CREATE VIEW shop.few AS SELECT count(*) > 0 AS has_rows FROM shop.sales;
        GRANT SELECT ON shop.few TO USER bob; GRANT SELECT (id) ON shop.sales TO USER bob""")
    bob = server.connect("bob")
    assert bob.value("SELECT * FROM shop.few") and bob.run("SELECT id FROM shop.sales")
    with fails("no SELECT privilege on the column item"):
        bob.run("SELECT item FROM shop.sales")
    [place] = [row[1] for row in admin.run("DESCRIBE FORMATTED shop.raw") if row[0] == "Location:"]
    admin.run(f"GRANT ALL ON URI '{place}' TO USER bob")
    admin.run("GRANT CREATE ON DATABASE default TO USER bob")
    with fails("another's table"):
        bob.run(f"CREATE EXTERNAL TABLE laid (line STRING) LOCATION '{place}'")


def test_inserts_and_another_engines_commits_see_each_other(serve, relay, pyiceberg, name):
    pyiceberg("create", "append", 1)
    _, client = serve()
    assert numbers(client, name) == [1]
    client.run(f"INSERT INTO {name} VALUES (2)")
    assert numbers(client, name) == [1, 2]
    methods = [method for method, _ in relay.calls if "lock" in method or "alter" in method]
    assert methods == ["lock", "alter_table_with_environment_context", "unlock"]

    def overtake(method, _, pass_on):
        if method == "lock" and not seen:
            seen.append(pyiceberg("append", 3, "read"))
        return pass_on()
    seen, relay.rule = [], overtake
    client.run(f"INSERT INTO {name} VALUES (4)")
    assert seen == [[1, 2, 3]] and pyiceberg("read") == numbers(client, name) == [1, 2, 3, 4]
    client.run(f"INSERT INTO {name} SELECT id FROM shop.raw")
    assert client.run("SELECT target_table, source_table, source_column FROM sys.column_lineage"
                      ) == [(f"default.{name}", "shop.raw", "id")]


def test_two_servers_lose_no_insert(serve, pyiceberg, name):
    pyiceberg("create")

    def insert(client, first):
        for n in range(first, first + 5):
            client.run(f"INSERT INTO {name} VALUES ({n})")
    threads = [threading.Thread(target=insert, args=(serve()[1], first)) for first in (0, 5)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert pyiceberg("read") == list(range(10))


@pytest.mark.parametrize("arrives", [True, False])
def test_a_commit_whose_answer_is_lost_loses_nothing(hive, serve, relay, pyiceberg, name, arrives):
    pyiceberg("create")
    server, client = serve()

    def hang_up(method, _, pass_on):
        answer = pass_on() if arrives or "alter" not in method else None
        return None if "alter" in method else answer
    relay.rule = hang_up
    try:
        client.run(f"INSERT INTO {name} VALUES (1)")
        assert arrives
    except ServerError as error:
        assert not arrives and "may or may not be in" in str(error)
    server.stop()
    server.start()
    assert pyiceberg("append", 2, "read") == [1, 2][not arrives:]


def test_no_lock_is_left_and_a_wait_for_one_can_be_killed(hive, serve, relay, pyiceberg, name):
    pyiceberg("create")
    server, client = serve()

    def locks():
        return hive.call("show_locks", {1: "default", 2: name}).get(1, [])
    relay.rule = lambda method, _, pass_on: [pass_on(), None][method == "lock"]
    with fails("Cannot reach the metastore"):
        client.run(f"INSERT INTO {name} VALUES (1)")
    assert not locks()
    relay.rule = lambda _method, _, pass_on: pass_on()
    exclusive = thrift.listing(thrift.STRUCT, [{1: 3, 2: 2, 3: "default", 4: name}])
    held = hive.call("lock", {1: exclusive, 3: "hive", 4: "host"})
    operation = client.start(f"INSERT INTO {name} VALUES (2)")
    until(lambda: len(locks()) == 2)
    server.connect().run(f"KILL QUERY '{operation.id}'")
    with fails("(?i)killed"):
        operation.wait()
    until(lambda: len(locks()) == 1)
    hive.call("unlock", {1: thrift.number(thrift.I64, held[1])})
    assert pyiceberg("read") == []


def test_an_insert_does_not_land_in_a_new_table_of_its_name(hive, serve, relay, pyiceberg, name):
    pyiceberg("create")
    _, client = serve()

    def replace(method, _, pass_on):
        if method == "get_table_req" and next(look_ups) == 1:
            hive.call("drop_table", "default", name, False)
            pyiceberg("create")
        return pass_on()
    look_ups, relay.rule = itertools.count(), replace
    with fails("was dropped while the statement ran"):
        client.run(f"INSERT INTO {name} VALUES (1)")
    assert pyiceberg("read") == []


def test_a_metastore_that_is_down_or_slow_fails_only_what_needs_it(serve, relay):
    dead = f"thrift://127.0.0.1:{free_port()}"
    server, client = serve(metastore_uri=f"{dead},{relay.uri}", metastore_timeout="2s")
    assert client.value("SELECT count(*) FROM shop.raw") == 3
    client.run("CREATE TABLE mine AS SELECT 1 AS n")
    relay.rule = relay.stall
    calls = len(relay.calls)
    waiting = threading.Thread(target=pytest.raises, args=(
        ServerError, server.connect("ann").run, "SELECT * FROM shop.as_orc"))
    waiting.start()
    until(lambda: len(relay.calls) > calls)
    client.run("KILL QUERY '{}'".format(until(lambda: records(
        client, "SELECT query_id FROM sys.wm_queries WHERE user_name = 'ann'"))[0]["query_id"]))
    waiting.join()
    client.script("INSERT INTO mine VALUES (2); CREATE TABLE other (n INT); DROP TABLE other")
    assert numbers(server.connect(), "mine") == [1, 2]
    with fails("metastore.*does not answer within metastore_timeout"):
        client.run("SELECT * FROM shop.as_avro")


def test_a_transactional_table_reads_once_it_is_compacted(hive, serve):
    _, client = serve()
    with fails("not compacted.*ALTER TABLE shop.acid COMPACT 'major'"):
        client.run("SELECT * FROM shop.acid")
    hive.call("compact", {1: "shop", 2: "acid", 4: 2})
    until(lambda: hive.call("show_compact", {})[1][0][5] not in (b"initiated", b"working"))
    assert client.run("SELECT * FROM shop.acid ORDER BY id") == [(1, "nut"), (3, None)]
    assert client.run("SELECT item FROM shop.acid WHERE id < 3") == [("nut",)]


def test_an_insert_only_table_leaves_out_open_and_aborted_writes(hive, serve, relay, name):
    """This metastore is older than such tables, so the relay gives what Hive 3 adds."""
    folder = hive.create_table(name, "n int", xransactional="true",
                               xransactional_properties="insert_only")
    for place, n in [("000000_0", 0), ("delta_0000001_0000001_0000/f", 1), ("base_0000002/f", 2),
                     ("delta_0000003_0000003_0000/f", 3), ("delta_0000003_0000003_0001/f", 33),
                     ("base_0000004/f", 4), ("delta_0000005_0000005_0000/f", 5),
                     ("delta_0000006_0000006_0000/f", 6)]:
        put(folder / place, str(n))

    def as_hive_3(method, number, pass_on):
        if method != "get_valid_write_ids":
            return pass_on().replace(b"xransactional", b"transactional")
        ids = thrift.listing(thrift.I64, [thrift.number(thrift.I64, n) for n in invalid])
        writes = {1: f"default.{name}", 2: thrift.number(thrift.I64, highest), 3: ids, 5: b""}
        return thrift.message(thrift.REPLY, method, number,
                              {0: {1: thrift.listing(thrift.STRUCT, [writes])}})
    relay.rule = as_hive_3
    _, client = serve()
    for highest, invalid, rows in [(6, [], [4, 5, 6]), (5, [4], [2, 3, 5, 33]),
                                   (3, [2], [0, 1, 3, 33]), (6, [5, 6], [4]), (0, [], [0])]:
        assert numbers(client, name) == rows


def test_the_manuals_page_runs(hive, start_server, tmp_path):
    page = (SOURCE / "docs/your-warehouse.md").read_text()
    with stores.s3() as s3:
        s3.put_tree("warehouse/clicks", hive.warehouse / "shop.db/as_orc")
        given = s3.settings(tmp_path / "secret")
        settings = re.search("```ini\n(.*?)```", page, re.DOTALL)[1]
        for example, real in [("thrift://metastore2:9083", hive.uri),
                              ("metastore1:9083", f"127.0.0.1:{free_port()}"),
                              ("hdfs://cluster/warehouse", hive.warehouse),
                              ("namenode", "127.0.0."),
                              ("https://s3.example.com", given["s3_endpoint"]),
                              ("/etc/penstock/s3-keys", given["s3_credentials_file"])]:
            assert example in settings
            settings = settings.replace(example, str(real))
        (tmp_path / "penstock.conf").write_text(settings)
        client = start_server(arguments=["--config", str(tmp_path / "penstock.conf")],
                              data_dirs=None).connect()
        statements = "".join(re.findall("```sql\n(.*?)```", page, re.DOTALL)).split(";\n")[:-1]
        results = [client.run(sql) for sql in statements]
        assert {("nut", 1), ("bolt", 1), (None, 1)} == set(results[2]) and results[4] == [(3,)]
        until(lambda: any(row[1] for row in client.run(statements[-1])))


def test_hive_reads_what_is_written_to_its_tables(hive, serve, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")  # Hive must not shift the times by its zone
    formats = {"text": "", "parquet": "STORED AS PARQUET", "orc": "STORED AS ORC"}
    hive.hive("CREATE DATABASE filled; USE filled;" + "".join(
        f"CREATE TABLE as_{name} ({COLUMNS}) {format};" for name, format in formats.items()) + rf"""
        CREATE TABLE escaped (s STRING)
            ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\';
        CREATE TABLE buckets (n INT) CLUSTERED BY (n) INTO 2 BUCKETS;
        CREATE TABLE quoted (s STRING) {CSV};
        CREATE TABLE parts (n INT) PARTITIONED BY (day DATE, place STRING);
        INSERT INTO parts PARTITION (day='2024-01-01', place='x') SELECT 1;
        INSERT INTO escaped SELECT 'first'""")
    server, _ = serve()
    client = server.connect(database="filled")
    for name in formats:
        client.run(f"INSERT INTO as_{name} {EVERY_TYPE}")
    client.script(r"""INSERT INTO escaped VALUES ('a,\\\n'); INSERT INTO quoted VALUES ('",\\');
        INSERT OVERWRITE parts VALUES (2, '2024-01-01', 'x'), (3, '2024-01-01', 'x'),
            (4, '2024-01-02', 'a/b=c'), (5, NULL, NULL)""")
    assert client.value("SELECT sum(n) FROM parts") == 14
    with fails("as it is bucketed"):
        client.run("INSERT INTO buckets VALUES (1)")
    lines = hive.hive("USE filled; SET hive.compute.query.using.stats=true;" + "".join(
        f"SELECT * FROM as_{name};" for name in formats) + """
        SELECT count(*) FROM escaped; SELECT hex(s) FROM escaped WHERE s < 'b';
        SELECT * FROM quoted;
        SELECT count(*) FROM parts WHERE place = 'x'; SELECT * FROM parts WHERE place = 'a/b=c';
        SHOW PARTITIONS parts""").splitlines()[-17:]  # after those of its logger
    first = ["1", "true", "-128", "32767", "-2147483648", "9223372036854775807", "0.1", "-1.0E300",
             "-99.99", "-0.01", "9" * 18, "-" + "9" * 28 + ".5000000000", "a long text, café",
             "ab ", "é   ", "ab", "1969-12-31", "1969-12-31 23:59:58.123456", '["a",null]',
             '{1:["2024-02-29"]}', '{"a":1,"b":{"c":"x","d":1.5}}']
    assert lines[0].split("\t") == first and lines[2].split("\t") == ["3"] + ["NULL"] * 20
    assert lines[0:3] == lines[3:6] == lines[6:9]
    assert lines[9:] == [
        "2", "612C5C0A", '",\\', "2", "4\t2024-01-02\ta/b=c", "day=2024-01-01/place=x",
        "day=2024-01-02/place=a%2Fb%3Dc",
        "day=__HIVE_DEFAULT_PARTITION__/place=__HIVE_DEFAULT_PARTITION__"]


def test_what_only_hive_can_write_is_refused(hive, serve, name):
    hive.create_table(name, "n int", **{"spark.sql.sources.schema.numBuckets": "4"})
    _, client = serve()
    for sql, message in [
            ("INSERT INTO shop.acid VALUES (9, 'x')", "as it is transactional"),
            ("TRUNCATE shop.acid", "as it is transactional"),
            (f"INSERT INTO {name} VALUES (1)", "as it is bucketed"),
            ("INSERT INTO shop.sales VALUES (9, 'x', '2024-01-01', 'a b=c')", "not the table's")]:
        with fails(message):
            client.run(sql)


def test_a_partition_that_cannot_be_registered_fails_the_write(hive, serve, relay, name):
    folder = hive.create_table(name, "n int", "k int")
    put(hive.warehouse / f"{name}_far/f", "1\n")
    hive.add_partitions(name, "n int", {"01": hive.warehouse / f"{name}_far"})
    _, client = serve()
    sql = f"INSERT OVERWRITE {name} VALUES (2, 1), (3, 2)"
    relay.rule = lambda method, _, pass_on: None if method == "add_partitions_req" else pass_on()
    with fails("Cannot reach the metastore"):
        client.run(sql)
    assert not files_in(folder) and list(files_in(hive.warehouse / f"{name}_far")) == ["f"]
    relay.rule = lambda _method, _number, pass_on: pass_on()
    client.run(sql)
    assert text_in(hive.warehouse / f"{name}_far") == b"2\n"
    assert hive.call("get_partition_names", "default", name) == [b"k=01", b"k=2"]
    for place in [folder, folder / "new", f"{folder}_far"]:
        with fails(f"default.{name} has its files"):
            client.run(f"INSERT OVERWRITE DIRECTORY '{place}' SELECT 1")
    client.run(f"INSERT OVERWRITE DIRECTORY '{folder}_free' SELECT 1")
    client.run(f"TRUNCATE {name} PARTITION (k = 1) FORCE")
    assert numbers(client, name) == [3]
