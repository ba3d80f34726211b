"""What an analyst does with Ibis's Impala backend: ibis_session.py PORT DATA_DIR.

It prints each step that fails.
"""

import datetime
import sys
from pathlib import Path

import ibis
import pandas
import pyarrow
import pyarrow.parquet
from ibis import _

ROOT = Path(sys.argv[2])
ORDERS = pandas.DataFrame({
    "id": [1, 2, 3], "customer": ["ann", "bob", "ann"], "amount": [10.5, 20.25, 4.0],
    "placed": pandas.to_datetime(["2024-01-31 10:20:30.123456", "2024-02-01 00:00:00.0",
                                  "2024-02-29 23:59:59.5"])})
FIRST = datetime.datetime(2024, 1, 31, 10, 20, 30, 123456)

con = ibis.impala.connect(host="127.0.0.1", port=int(sys.argv[1]))
con.create_database("lab", force=True)
con = ibis.impala.connect(host="127.0.0.1", port=int(sys.argv[1]), database="lab")
orders = con.create_table("orders", ORDERS)


def rows(table):
    return [tuple(row.values()) for row in table.to_pyarrow().to_pylist()]


def step_catalog():
    assert "lab" in con.list_databases() and con.list_tables(like="ord") == ["orders"]
    assert con.current_database == "lab" and con.version
    assert [str(kind) for kind in orders.schema().types] == [
        "int64", "string", "float64", "timestamp"]
    assert con.list_udfs() == con.list_udas() == [] and not con.exists_udf("f")
    try:
        con.table("gone")
    except ibis.common.exceptions.TableNotFound:
        return
    raise AssertionError("it found a table that is not there")


def step_options():
    con.set_options({"MEM_LIMIT": "1g"})
    con.set_compression_codec("snappy")
    options = con.get_options()
    assert (options["MEM_LIMIT"], options["COMPRESSION_CODEC"]) == ("1g", "snappy")


def step_queries():
    totals = orders.group_by("customer").agg(total=_.amount.sum(), n=_.count())
    assert rows(totals.order_by("customer")) == [("ann", 14.5, 2), ("bob", 20.25, 1)]
    joined = orders.join(totals, "customer").filter(_.n > 1).order_by("id")
    assert rows(joined.select("id")) == [(1,), (3,)]
    ranked = orders.select("id", rank=ibis.row_number().over(group_by="customer", order_by="id"))
    assert rows(ranked.order_by("id")) == [(1, 0), (2, 0), (3, 1)]
    assert orders.union(orders, distinct=True).count().execute() == 3
    assert rows(con.sql("SELECT max(id) AS m FROM orders")) == [(3,)]
    assert "Scan: lab.orders" in con.explain(orders)


def step_sample():
    assert orders.sample(1.0).count().execute() == 3
    assert all(0 <= value < 1 for value, in rows(orders.select(r=ibis.random())))


def step_aggregates():
    assert orders.id.approx_median().execute() == 2
    assert orders.customer.approx_nunique().execute() == 2
    assert sorted(orders.customer.group_concat("|").execute().split("|")) == ["ann", "ann", "bob"]
    assert orders.id.std().execute() == 1


def step_scalars():
    first = orders.filter(_.id == 1)
    wrong = {}
    for name, (expression, expected) in {
        "typeof": (_.amount.typeof(), "DOUBLE"), "hash": (_.id.hash() != _.id, True),
        "millisecond": (_.placed.millisecond(), 123),
        "microsecond": (_.placed.microsecond(), 123456),
        "epoch": (_.placed.epoch_seconds(), 1706696430),
        "weekday": (_.placed.day_of_week.index(), 2),
        "truncate": (_.placed.truncate("h"), datetime.datetime(2024, 1, 31, 10)),
        "add": (_.placed + ibis.interval(days=1), FIRST + datetime.timedelta(days=1)),
        "strftime": (_.placed.strftime("%Y/%m/%d"), "2024/01/31"),
        "date": (_.placed.date(), FIRST.date()), "find": (_.customer.find("n"), 1),
        "regex": (_.customer.re_replace("n+", "x"), "ax"),
        "pad": (_.customer.lpad(5, "."), "..ann"),
        "capitalize": (_.customer.capitalize(), "Ann"), "floor": (_.amount // 4, 2),
        "round": (_.amount.round(), 11), "log": (_.id.log(2), 0), "sign": (_.amount.sign(), 1),
        "cases": (_.id.cases((1, "one"), else_="more"), "one"), "nan": (_.amount.isnan(), False),
    }.items():
        try:
            [(found,)] = rows(first.select(x=expression))
        except Exception as error:
            found = error
        if found != expected:
            wrong[name] = found
    assert not wrong, wrong


def step_tables_and_views():
    con.create_table("copy", orders.filter(_.id < 3))
    con.insert("copy", orders)
    con.rename_table("copy", "kept")
    assert con.create_view("seen", con.table("kept")).count().execute() == 5
    con.insert("kept", orders.limit(1), overwrite=True)
    assert con.table("seen").count().execute() == 1
    con.truncate_table("kept")
    assert con.table("seen").count().execute() == 0
    assert con.describe_formatted("seen").info["Table Type"] == "VIRTUAL_VIEW"


def step_partitions():
    con.create_table("days", schema={"id": "int64", "customer": "string"}, partition=["customer"])
    for customer, count in [("ann", 2), ("bob", 3), ("a/b", 1)]:
        con.insert("days", orders.limit(count), partition={"customer": customer})
    con.add_partition("days", {"customer": "eve"})
    con.drop_partition("days", {"customer": "bob"})
    assert con.get_partition_schema("days").names == ("customer",)
    listed = con.list_partitions("days")
    assert list(zip(listed.customer, listed["#Rows"])) == [
        ("a/b", 1), ("ann", 2), ("eve", 0), ("Total", 3)], listed
    described = con.describe_formatted("days")
    assert described.schema == [("id", "bigint")]
    assert described.partitions == [("customer", "string")]


def step_statistics():
    con.compute_stats("orders", incremental=True)
    con.refresh("orders")
    con.invalidate_metadata()
    assert list(con.table_stats("orders")["#Rows"]) == [3] and len(con.show_files("orders")) == 1
    assert list(con.column_stats("orders")["#Nulls"]) == [0, 0, 0, 0]
    assert [name for name, _kind in con.describe_formatted("orders").schema] == list(ORDERS)


def step_files():
    for kind in ("csv", "parquet"):
        (ROOT / kind).mkdir()
    (ROOT / "csv" / "a.csv").write_text("1,x\n2,NA\n")
    pyarrow.parquet.write_table(pyarrow.table({"n": [7]}), ROOT / "parquet" / "a.parquet")
    text = con.delimited_file(str(ROOT / "csv"), ibis.schema({"n": "int32", "s": "string"}),
                              na_rep="NA")
    assert rows(text.order_by("n")) == [(1, "x"), (2, None)]
    like = str(ROOT / "parquet" / "a.parquet")
    assert rows(con.parquet_file(str(ROOT / "parquet"), like_file=like)) == [(7,)]


def step_drop_database():
    other = ibis.impala.connect(host="127.0.0.1", port=int(sys.argv[1]))
    other.drop_database("lab", force=True)
    assert "lab" not in other.list_databases()


for name, step in list(globals().items()):
    try:
        if name.startswith("step_"):
            step()
    except Exception as error:
        print(f"{name}, line {error.__traceback__.tb_next.tb_lineno}: {error!r}")
