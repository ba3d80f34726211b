"""What Ibis and dbt-impala send to Impala's port, and the shapes in which they read the answers."""

import pytest

from harness.server import Server
from workloads import fails, records


@pytest.fixture(scope="module")
def impala(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("tools") / "server", impala_port=0) as server:
        client = server.connect_as_impala()
        client.script("""CREATE DATABASE shop COMMENT 'The shop' WITH DBPROPERTIES ('a'='b');
            USE shop;
            CREATE TABLE orders (`id` bigint) PARTITIONED BY (`buyer` string) STORED AS PARQUET;
            INSERT INTO `shop`.`orders` partition (buyer) VALUES (1, 'a/b'), (2, 'a/b'), (3, NULL);
            CREATE VIEW seen AS SELECT id FROM orders""")
        yield client


def test_names_are_listed(impala):
    assert records(impala, "SHOW DATABASES LIKE 'sh*'") == [{"name": "shop", "comment": "The shop"}]
    assert records(impala, 'show tables in shop like "orders"') == [{"name": "orders"}]
    assert records(impala, "show views  in shop") == [{"name": "seen"}]
    with fails("Database does not exist"):
        impala.run("show tables in nowhere")


def test_a_database_has_no_functions(impala):
    for kind in ("", "AGGREGATE", "ANALYTIC"):
        listing = impala.start(f"SHOW {kind} FUNCTIONS IN shop LIKE 'f*'", wait=True)
        assert listing.columns()[:2] == [("return type", "string"), ("signature", "string")]
        assert listing.rows() == []
    built_in = "FUNCTIONS IN _impala_builtins LIKE 'abs|sum|rank'"
    assert [[row[1] for row in impala.run(f"SHOW {kind} {built_in}")]
            for kind in ("", "AGGREGATE", "ANALYTIC")] == [["abs"], ["sum"], ["rank", "sum"]]


def test_a_table_is_described(impala):
    assert records(impala, "DESCRIBE `orders`") == [
        {"name": "id", "type": "bigint", "comment": ""},
        {"name": "buyer", "type": "string", "comment": ""}]
    names = [row["name"] for row in records(impala, "describe extended shop.orders")]
    assert names[:10] == ["# col_name", "", "id", "", "# Partition Information", "# col_name", "",
                          "buyer", "", "# Detailed Table Information"]
    of_view = impala.run("DESCRIBE FORMATTED seen")
    assert ("Table Type:", "VIRTUAL_VIEW", None) in of_view
    assert ("# Storage Information", None, None) in of_view


def test_other_questions_have_impalas_columns(impala):
    [definition] = records(impala, "SHOW CREATE TABLE orders")
    assert "PARTITIONED BY" in definition["result"]
    assert "Explain String" in records(impala, "EXPLAIN SELECT * FROM seen")[0]
    described = records(impala, "DESCRIBE DATABASE EXTENDED shop")
    assert (described[0]["name"], described[0]["comment"]) == ("shop", "The shop")
    assert described[-1] == {"name": "", "location": "a", "comment": "b"}


def test_partitions_start_with_their_keys(impala):
    rows = records(impala, "SHOW PARTITIONS `shop`.`orders`")
    assert list(rows[0])[:5] == ["buyer", "#Rows", "#Files", "Size", "Bytes Cached"]
    assert {row["buyer"]: row["#Rows"] for row in rows} == {"a/b": 2, None: 1, "Total": 3}
    assert records(impala, "SHOW TABLE STATS orders") == rows
    impala.run("CREATE TEMPORARY TABLE whole (a INT)")
    with fails("Table is not partitioned"):
        impala.run("SHOW PARTITIONS whole")


def test_grants_are_shown(impala):
    impala.run("grant select on table shop.orders to user `ann`")
    impala.run("REFRESH AUTHORIZATION")
    [grant] = records(impala, "show grant user `ann` on table shop.orders")
    assert list(grant.items())[:4] == [("principal_type", "USER"), ("principal_name", "ann"),
                                       ("database", "shop"), ("table", "orders")]
    assert grant["privilege"] == "select"
    assert impala.run("show grant user current_user on table shop.orders") == []
    assert impala.run("show grant user `ann` on server") == []


def test_a_seed_is_loaded_and_a_model_is_swapped_in(impala):
    impala.script("""create table shop.seed (id integer, amount real, placed timestamp);
        insert into shop.seed values
            (cast(1 as integer), cast(2.5 as real), cast('2024-01-02 03:04:05' as timestamp));
        create table shop.model__dbt_tmp partitioned by (id) sort by (amount) comment 'A model'
            stored as parquet uncached as select amount, id from shop.seed;
        drop table if exists shop.model; drop view if exists shop.model;
        alter table shop.model__dbt_tmp rename to shop.model;
        insert overwrite shop.model partition(id) (select amount * 2, id from shop.seed);
        comment on column shop.model.amount is 'In euros'""")
    assert impala.run("DESCRIBE model")[0] == ("amount", "double", "In euros")
    assert impala.run("SELECT * FROM model") == [(5.0, 1)]
    key = "hex(fnv_hash(concat(coalesce(cast(id as varchar ), ''), '|')))"
    assert int(impala.value(f"select {key} from seed"), 16) == (
        (0x811C9DC5 ^ ord("1")) * 0x100000001B3 % 2**64 ^ ord("|")) * 0x100000001B3 % 2**64
