"""dbt-impala builds the project in dbt/ on two nights, through Impala's port."""

import pytest

from dbt_project import DbtProject
from harness.server import Server
from test_dbt import AMOUNTS, ANSWERS, PERIOD


def fnv_hash(text):
    found = 0x811C9DC5
    for byte in text.encode():
        found = (found ^ byte) * 0x100000001B3 % 2**64
    return found


@pytest.fixture(scope="module")
def server(tmp_path_factory, data_dir):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=data_dir, impala_port=0) as started:
        yield started


@pytest.fixture(scope="module")
def project(tool, server, admin, data_dir, tmp_path_factory):
    """After the second night, with its database as the admin's."""
    built = DbtProject(tool("dbt", "dbt", "dbt/adapters/impala", "dbt/adapters/base"),
                       tmp_path_factory.mktemp("impala"), ["dbt/common", "dbt/impala"],
                       {"root": str(data_dir), "contracted_id": "cast(id as bigint)"},
                       type="impala", port=server.impala_port, schema="impala", threads=2)
    for night in (1, 2):
        statuses = built.run("build", *PERIOD, night=night)
        assert set(statuses.values()) == {"success", "pass"}, statuses
    admin.run("USE impala")
    return built


def test_debug(project):
    project.run("debug", "--connection")


@pytest.mark.parametrize("model", ["staged", "overwritten", "batched", "iced", "sorted",
                                   "delimited", "placed", "keyed", "contracted"])
def test_models_have_the_second_night(project, admin, model):
    assert admin.run(f"SELECT id, CAST(amount AS DOUBLE) FROM {model} ORDER BY id") == AMOUNTS


def test_append_and_full_refresh(project, admin):
    assert admin.value("SELECT count(*) FROM appended") == 5
    project.run("run", "--full-refresh", "--select", "appended", night=2)
    assert admin.run("SELECT id FROM appended ORDER BY id") == [(3,), (4,)]


def test_the_snapshot_is_rebuilt_when_a_row_changes(project, admin):
    assert admin.run("SELECT id, amount FROM by_time ORDER BY id") == AMOUNTS


def test_grants(project, admin):
    assert [(row[4], row[6]) for row in admin.run("SHOW GRANT ON totals")] == [("bob", "SELECT")]


def test_a_data_test_and_a_contract_fail(project):
    assert project.run("build", "--select", "nobody_owes", "contracted", fails=True, least_total=9,
                       contracted_id="'one'") == {"nobody_owes": "fail", "contracted": "error"}


def test_docs(project):
    catalog = project.catalog()
    assert {name: (column["type"], column["comment"] or "")
            for name, column in catalog["totals"]["columns"].items()} == {
        "customer": ("string", "The customer's name"), "total": ("double", "")}
    assert list(catalog["overwritten"]["columns"]) == ["id", "amount", "day"]


def test_macros(project, admin):
    assert dict(admin.run("SELECT * FROM macros")) == {
        **ANSWERS, "bool_or": "1", "bool_to_text": "1", "now": "1",
        "hash": f"{fnv_hash('a|bc|d'):X}"}
