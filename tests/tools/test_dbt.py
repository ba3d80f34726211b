"""dbt-hive and dbt-spark build the project in dbt/ on two nights."""

import hashlib
from decimal import Decimal

import pytest

from dbt_project import DbtProject

PACKAGES = {"hive": ["dbt/adapters/hive"],
            "spark": ["dbt/adapters/spark", "dbt/adapters/base", "sqlparams"]}
TARGETS = {"hive": {}, "spark": {"method": "thrift", "user": "dbt", "poll_interval": 0}}
PERIOD = ["--event-time-start", "2024-01-01", "--event-time-end", "2024-01-04"]
AMOUNTS = [(1, 10.5), (2, 20.25), (3, 8.0), (4, 1.0)]

ANSWERS = {
    "any_value": "2", "bool_or": "true", "bool_to_text": "true", "cast": "2.000000",
    "concat": "a|bc|d's", "date_trunc": "2025-03-01", "hash": hashlib.md5(b"a|bc|d").hexdigest(),
    "last_day": "2025-03-31", "length": "6", "now": "true", "position": "3", "replace": "a-bc-d",
    "right": "|d", "safe_cast": "12", "split_part": "bc",
    "add_hour": "2024-01-31 12:20:30", "add_day": "2024-02-02 10:20:30",
    "add_month": "2024-03-31 10:20:30", "add_year": "2026-01-31 10:20:30",
    "diff_second": "34216770", "diff_minute": "570280", "diff_hour": "9505", "diff_day": "396",
    "diff_week": "57", "diff_month": "14", "diff_quarter": "4", "diff_year": "1",
}
SPARK_ANSWERS = {
    "add_week": "2024-02-14 10:20:30", "add_quarter": "2024-07-31 10:20:30",
    "add_minute": "2024-01-31 10:22:30", "diff_millisecond": "1500", "array_append": "3",
    "array_concat": "7", "date": "2024-02-29", "listagg": "a|bc|d", "split_last": "d",
}


@pytest.fixture(scope="module", params=["hive", "spark"])
def adapter(request):
    return request.param


@pytest.fixture(scope="module")
def project(adapter, tool, server, admin, data_dir, tmp_path_factory):
    """After the second night, with its database as the admin's."""
    root = data_dir / adapter
    root.mkdir()
    built = DbtProject(tool("dbt", "dbt", *PACKAGES[adapter]), tmp_path_factory.mktemp(adapter),
                       ["dbt/common", f"dbt/{adapter}"], {"root": str(root)}, type=adapter,
                       port=server.port, schema=adapter, threads=2, **TARGETS[adapter])
    for night in (1, 2):
        statuses = built.run("build", *PERIOD, night=night)
        assert set(statuses.values()) == {"success", "pass"}, statuses
    admin.run(f"USE {adapter}")
    return built


def test_debug(project):
    project.run("debug", "--connection")


@pytest.mark.parametrize("model", ["staged", "overwritten", "batched", "merged", "iced", "bucketed",
                                   "placed"])
def test_models_have_the_second_night(project, admin, model):
    assert admin.run(f"SELECT id, amount FROM {model} ORDER BY id") == AMOUNTS


def test_append_adds_rows_and_columns(project, admin):
    assert admin.run("SELECT id, customer FROM appended ORDER BY id, customer") == [
        (1, None), (2, None), (3, "O'Neil"), (3, None), (4, "ann")]


def test_full_refresh(project, admin):
    project.run("run", "--full-refresh", "--select", "appended", night=2)
    assert admin.run("SELECT id FROM appended ORDER BY id") == [(3,), (4,)]


def test_grants(project, admin):
    assert [(row[4], row[6]) for row in admin.run("SHOW GRANT ON totals")] == [("bob", "SELECT")]


def test_a_data_test_fails(project):
    assert project.run("test", "--select", "nobody_owes", fails=True, least_total=9) == {
        "nobody_owes": "fail"}


def test_contracts(project, admin):
    assert Decimal(admin.value("SELECT sum(amount) FROM contracted")) == Decimal("39.75")
    assert project.run("run", "--select", "contracted", fails=True,
                       contracted_id="nullif(id, 2)") == {"contracted": "error"}


def test_docs(project, admin):
    columns = project.catalog()["totals"]["columns"]
    assert {name: column["type"] for name, column in columns.items()} == {
        "customer": "string", "total": "double"}
    assert admin.run("DESCRIBE staged")[0] == ("id", "bigint", "The order's number")
    assert admin.run("SHOW TBLPROPERTIES totals ('comment')") == [
        ("comment", "What each customer has spent")]


def test_macros(project, adapter, admin):
    found = {name: answer.lower() for name, answer in admin.run("SELECT * FROM macros")}
    assert found == {**ANSWERS, **(SPARK_ANSWERS if adapter == "spark" else {})}


def test_what_one_adapter_alone_has(project, adapter, admin):
    if adapter == "hive":
        assert admin.value("SELECT orders FROM counted") == 4
        return
    for snapshot in ("by_time", "by_value"):
        assert admin.run(f"SELECT amount, dbt_valid_to IS NULL FROM {snapshot} WHERE id >= 3 "
                         "ORDER BY id, amount") == [(7.0, False), (8.0, True), (1.0, True)]
    assert admin.value("SELECT count(*) FROM spine") == 4
    assert ("amount", "double", "In euros") in admin.run("DESCRIBE iced")
