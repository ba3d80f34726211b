"""Impala's port, its calls, and its query options, used as impala-shell and impyla use them."""

import pytest

from harness import thrift
from harness.client import PROTOCOL_V10, Operation
from harness.server import Server, until
from processes import NO_QUARANTINE, ONE_CORE
from workloads import (ENDLESS, NO_SPOOL, SMALL, SMALL_ROWS, activate, await_rows, fails, live,
                       pool)

MANY_GROUPS = "SELECT size(collect_list(concat(digest, digest))) FROM numbers"


@pytest.fixture(scope="module")
def shared(tmp_path_factory, data_dir):
    """With one core, since the memory that the engine needs grows with its threads."""
    with Server(tmp_path_factory.mktemp("impala") / "server", data_dirs=data_dir,
                impala_port=0, launcher=NO_QUARANTINE + ONE_CORE) as server:
        server.connect().run("CREATE EXTERNAL TABLE numbers (n BIGINT, digest STRING) "
                             f"STORED AS PARQUET LOCATION '{data_dir}/numbers'")
        yield server


@pytest.fixture
def impala(shared):
    return shared.connect_as_impala()


def start_with(client, sql, **options):
    """The shell keeps the options itself, and sends them with each statement."""
    reply = client.call("ExecuteStatement",
                        {1: client.session, 2: sql, 3: thrift.text_map(options), 4: True})
    return Operation(client, reply[2])


def ask_about(operation, method):
    return operation.wire.call(method, {1: operation.handle, 2: operation.wire.session})[2]


def test_the_port_is_off_by_default(server):
    assert "for Impala" not in server.log()


def test_the_port_decides_the_dialect_that_a_session_starts_in(shared, impala):
    assert shared.connect().value("SET penstock.dialect") == "penstock.dialect is undefined"
    impala.run("SET penstock.dialect=hive")
    assert impala.value("SET penstock.dialect") == "penstock.dialect=hive"
    impala.run("RESET")
    assert impala.run("SET penstock.dialect") == [("PENSTOCK.DIALECT", "impala", "REGULAR")]


def test_the_port_asks_for_the_same_logins(start_server, tmp_path):
    (passwords := tmp_path / "passwords").touch(0o600)
    server = start_server(impala_port=0, authentication="file", password_file=passwords,
                          admins="admin")
    with fails("password"):
        server.connect_as_impala()


def test_the_shell_connects(impala):
    listing = impala.start("set all")
    assert [name for name, _ in listing.columns()] == ["option", "value", "level"]
    options = {name: rest for name, *rest in listing.rows()}
    assert 2 not in listing.call("CloseImpalaOperation")
    assert options["MEM_LIMIT"] == ["0", "REGULAR"] and options["DECIMAL_V2"][0] == "true"
    assert options["MT_DOP"][1] == options["PARQUET_FILE_SIZE"][1] == "DEVELOPMENT"
    assert {"REQUEST_POOL", "TIMEZONE"} < set(options) and "*" not in "".join(options)
    assert impala.call("PingImpalaHS2Service", {1: impala.session})[2].startswith(b"Penstock")


def test_set_shows_the_options_that_matter_or_are_set(impala):
    assert impala.start("SET request_pool = 'bi'", wait=True).has_result_set
    impala.script("SET MT_DOP=4; SET MEM_LIMIT=1g; SET MEM_LIMIT=''; SET DECIMAL_V2=1")
    options = {name: value for name, value, _ in impala.run("SET")}
    assert [options[name] for name in ("REQUEST_POOL", "MT_DOP", "MEM_LIMIT")] == ["bi", "4", "0"]
    assert "NUM_NODES" not in options
    with fails("cannot honour decimal_v2=false"):
        impala.run("SET DECIMAL_V2=false")


def test_a_name_that_is_no_option_gets_a_notice(impala):
    assert b"there is no such query option" in impala.start("SET max_memory=1g").call("GetLog")[2]


def test_an_option_is_judged_by_the_dialect_that_comes_with_it(shared):
    asked = thrift.text_map({"decimal_v2": "true", "penstock.dialect": "impala"})
    assert 3 in shared.connect().call("OpenSession", {1: PROTOCOL_V10, 4: asked})


def test_ddl_gives_a_summary(impala):
    for sql, summary in [
        ("CREATE DATABASE said", "Database has been created."),
        ("CREATE TABLE said.t (a INT)", "Table has been created."),
        ("CREATE TABLE IF NOT EXISTS said.t (a INT)", "Table already exists."),
        ("CREATE TABLE IF NOT EXISTS said.u AS SELECT * FROM numbers LIMIT 3", "Inserted 3 row(s)"),
        ("ALTER TABLE said.t ADD COLUMNS (b INT)", "Column(s) have been added."),
        ("COMPUTE STATS said.u", "Updated 1 partition(s) and 2 column(s)."),
        ("CREATE VIEW IF NOT EXISTS said.v AS SELECT 1 AS a", "View has been created."),
        ("DROP VIEW IF EXISTS said.v", "View has been dropped."),
        ("DROP TABLE IF EXISTS said.v", "Table does not exist."),
        ("DROP DATABASE IF EXISTS said CASCADE", "Database has been dropped."),
    ]:
        operation = impala.start(sql)
        assert operation.columns() == [("summary", "string")]
        operation.wait()
        assert operation.rows() == [(summary,)]


def test_a_write_is_counted_when_it_is_closed_and_afterwards(impala):
    impala.run("CREATE TEMPORARY TABLE counted (n BIGINT)")
    insert = impala.start("INSERT INTO counted SELECT n FROM numbers WHERE n < 7", wait=True)
    assert not insert.has_result_set and insert.call("GetLog")[2] == b""
    assert insert.call("CloseImpalaOperation")[2] == {1: {b"": 7}}
    assert b"\n    NumModifiedRows: 7\n" in ask_about(insert, "GetRuntimeProfile")
    node = ask_about(insert, "GetExecSummary")[3][0]
    assert node[7][0][3] == 7 and node[7][0][4] > 0
    with fails("Only the profile format STRING"):
        impala.call("GetRuntimeProfile", {1: insert.handle, 2: impala.session, 3: 2})
    impala.run("SELECT 1")
    with fails("Invalid OperationHandle"):
        ask_about(insert, "GetRuntimeProfile")


def test_the_log_has_the_warnings_or_the_error(shared, impala):
    assert impala.start("SET mt_dop=2").call("GetLog")[2] == b"mt_dop has no effect in Penstock"
    failed = start_with(impala, SMALL, NUM_ROWS_PRODUCED_LIMIT="2")
    with fails("NUM_ROWS_PRODUCED_LIMIT of 2") as caught:
        failed.wait()
    assert failed.call("GetLog")[2].decode() == str(caught.value)
    assert b"Query State: EXCEPTION" in ask_about(failed, "GetRuntimeProfile")
    in_hive = shared.connect().start(SMALL, wait=True)
    assert in_hive.call("GetLog")[2].startswith(b"Query ID") and not in_hive.call("GetLog")[2]


def test_a_missing_table_is_named_in_impalas_words(impala):
    for sql, words in [("DESCRIBE EXTENDED sys.gone", "resolve path: 'sys.gone'"),
                       ("SELECT * FROM gone", "resolve table reference: 'gone'"),
                       ("SHOW TABLE STATS gone", "Table does not exist: (default.)?gone")]:
        with fails(f"AnalysisException: (Could not )?{words}"):
            impala.run(sql)


@pytest.mark.parametrize("option, within, beyond, sql", [
    ("MEM_LIMIT", "1.5g", "20m", MANY_GROUPS),
    ("SCAN_BYTES_LIMIT", "1GB", "1000", "SELECT max(digest) FROM numbers"),
    ("NUM_ROWS_PRODUCED_LIMIT", "3", "2", SMALL),
])
def test_a_query_is_held_to_its_own_limits(impala, option, within, beyond, sql):
    start_with(impala, sql, **{option: within}).wait()
    with fails(f"its {option}"):
        start_with(impala, sql, **{option: beyond}).wait()
    with fails(f"{option.lower()}: '50%' is not"):
        impala.run(f"SET {option}=50%")


def test_mem_limit_makes_a_query_spill_unless_that_is_limited(impala):
    ranked = "SELECT max(r) FROM (SELECT rank() OVER (ORDER BY digest, n) AS r FROM numbers) t"
    (query := start_with(impala, ranked, MEM_LIMIT="150m")).wait()
    assert query.rows() == [(1_000_000,)]
    with fails("its SCRATCH_LIMIT of 0"):
        start_with(impala, ranked, MEM_LIMIT="150m", SCRATCH_LIMIT="0").wait()


def test_cpu_is_limited_while_the_query_runs(impala):
    with fails("its CPU_LIMIT_S of 1s"):
        start_with(impala, ENDLESS, CPU_LIMIT_S="1").wait()


def test_mem_limit_cannot_raise_that_of_the_pool(serve):
    server, admin = serve(impala_port=0)
    activate(admin, "p", small=pool(1, 1, query_memory_limit="'32MB'"))
    with fails("QUERY_MEMORY_LIMIT"):
        start_with(server.connect_as_impala("small"), MANY_GROUPS, MEM_LIMIT="4g").wait()


def test_a_pool_is_asked_for_by_impalas_name(serve):
    server, admin = serve(impala_port=0)
    activate(admin, "p", etl=pool(0.5, 1), bi=pool(0.5, 1))
    client = server.connect_as_impala("etl")
    (query := start_with(client, SMALL, REQUEST_POOL="root.etl")).wait()
    assert b"Request Pool: etl\n" in ask_about(query, "GetRuntimeProfile")
    with fails("no mapping gives user etl the requested pool root.bi"):
        start_with(client, SMALL, REQUEST_POOL="root.bi").wait()


def test_an_idle_query_and_an_idle_session_time_out(serve):
    server, admin = serve(impala_port=0, unmanaged_parallelism=1, **NO_SPOOL)
    client, sleeper = server.connect_as_impala(), server.connect_as_impala("sleeper")
    sleeper.run("SET IDLE_SESSION_TIMEOUT=1")
    await_rows(admin, first := admin.start(SMALL))
    left = start_with(client, SMALL, QUERY_TIMEOUT_S="1")
    watched = start_with(client, SMALL, QUERY_TIMEOUT_S="1")
    assert b"unmanaged_parallelism" in until(lambda: ask_about(watched, "GetExecSummary").get(8))
    until(lambda: watched.state() is not None and live(admin, watched)["queue_ms"] > 1200)
    first.rows()
    assert watched.rows() == SMALL_ROWS
    with fails("1 seconds of client inactivity, its QUERY_TIMEOUT_S"):
        left.wait()
    until(lambda: len(admin.run("SELECT * FROM sys.wm_sessions")) == 2)
    with fails("Invalid SessionHandle"):
        sleeper.run("SELECT 1")
