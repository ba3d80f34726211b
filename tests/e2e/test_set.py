"""SET, RESET and UNSET, and the settings of Hive and Impala."""

import pytest

from harness import thrift
from harness.client import PROTOCOL_V10, Operation
from harness.server import until
from workloads import ENDLESS, SMALL, SMALL_ROWS, await_rows, fails, history, live, log_of


def test_variables_keep_to_their_session(server, admin):
    admin.run("SET hivevar:Limit=3")
    assert admin.run("SELECT n FROM numbers WHERE n < ${limit} ORDER BY n") == SMALL_ROWS
    assert server.connect().value("SET hivevar:limit") == "hivevar:limit is undefined"


def test_any_other_name_is_a_variable(admin):
    for sql in ("set airflow.ctx.dag_email=", "SET my_limit = 2", "SET system:my.day=monday"):
        assert log_of(admin, sql) == []
    select = "SELECT '${airflow.ctx.dag_email}', ${hiveconf:my_limit}, '${system:my.day}'"
    assert admin.run(select) == [("", 2, "monday")]
    admin.run("SET hive.variable.substitute=false")
    assert admin.value("SELECT '${my_limit}'") == "${my_limit}"
    for name, meant in [("wm_pool", "wmpool"), ("penstock.sql", "penstock.dialect"),
                        ("mem_limti", "mem_limit"), ("buffer_pool_limt", "buffer_pool_limit"),
                        ("memlimit", "mem_limit"), ("time_zone", "timezone"),
                        ("hive.exec.max.dynamic.partition", "hive.exec.max.dynamic.partitions")]:
        assert log_of(admin, f"SET {name}=1") == [
            f"{name} is only a variable. Did you mean {meant}?"]
    assert "does not change the server's" in log_of(admin, "SET memory_limit=1GB")[0]


def test_a_near_miss_in_a_clients_configuration_is_told_while_it_is_set(admin):
    notice = "mem_limt is only a variable. Did you mean mem_limit?"
    mistyped = thrift.text_map({"MEM_LIMT": "1g"})
    reply = admin.call("ExecuteStatement", {1: admin.session, 2: SMALL, 3: mistyped})
    assert notice in Operation(admin, reply[2]).log() and notice not in log_of(admin, SMALL)
    admin.session = admin.call("OpenSession", {1: PROTOCOL_V10, 4: mistyped})[3]
    admin.run("SET a=1")
    assert notice in log_of(admin, SMALL)
    admin.run("RESET mem_limt")
    assert notice not in log_of(admin, SMALL)


def test_settings_that_act_are_not_called_idle_and_are_short(admin):
    for sql in "SET hive.exec.compress.output=true", "SET hive.default.fileformat.managed=orc":
        assert log_of(admin, sql) == []
    with fails("mem_limit: a value has at most 256 bytes"):
        admin.run(f"SET mem_limit={'1' * 257}")
    with fails("RESET may take at most 16384 bytes"):
        admin.run("RESET" + " a" * 9000)


def test_a_secret_is_not_shown(admin):
    admin.script("SET fs.s3a.secret.key=s3cret; SET javax.jdo.option.ConnectionPassword=s3cret")
    assert admin.value("SET fs.s3a.secret.key") == "fs.s3a.secret.key=(hidden)"
    assert "s3cret" not in str(admin.run("SET"))
    with fails(r"cannot honour parquet.encryption.footer.key=\.\.\."):
        admin.run("SET parquet.encryption.footer.key=s3cret")


def test_the_server_gives_sessions_their_defaults(start_server, tmp_path):
    config = tmp_path / "penstock.conf"
    config.write_text("session_defaults = TIMEZONE = Asia/Tokyo, hivevar:site=east")
    server = start_server(arguments=["--config", str(config)])
    early, midnight = server.connect(), "SELECT from_unixtime(0)"
    early.script("SET TIME ZONE 'UTC'; SET hivevar:site=west")
    assert early.value(midnight) == "1970-01-01 00:00:00"
    early.script("RESET; RESET hivevar:site")
    assert early.run("SET") == [("hive.local.time.zone=Asia/Tokyo",), ("hivevar:site=east",)]

    config.write_text("session_defaults = penstock.dialect=spark")
    server.reload()
    assert "session_defaults: penstock.dialect: 'spark'" in server.log()
    assert server.connect().value(midnight) == "1970-01-01 09:00:00"
    config.write_text("session_defaults = hive.datetime.formatter=SIMPLE")
    server.reload()
    assert server.connect().run("SET") == [("hive.datetime.formatter=SIMPLE",)]
    assert early.value(midnight) == "1970-01-01 09:00:00"
    config.write_text("session_defaults = mem_limit=1g\nsession_defaults = hive.query.timeout=5")
    server.reload()
    assert "session_defaults on several lines, and only the last holds" in server.log()
    assert "session_defaults: hive.query.timeout has no effect" in server.log()


@pytest.mark.parametrize("item, message", [
    ("mem_limit", "is not NAME=VALUE"), ("penstock.dialekt=hive", "nearest is penstock.dialect"),
    ("fs.s3a.secret.key=x", "which every user could read"),
    ("hive.exec.parallel=true mem_limit=1g", "a comma must follow the value of hive.exec.parallel"),
    ("site=east", "a variable is hivevar:site"), ("hive.compat=latest", "cannot honour")])
def test_a_bad_default_stops_the_start(start_server, item, message):
    with pytest.raises(RuntimeError, match=f"session_defaults: .*{message}"):
        start_server(session_defaults=item)


def test_a_session_has_a_limited_number_of_variables(server):
    client = server.connect(**{f"v{i}": "" for i in range(10000)})
    client.run("SET hivevar:v0=1")
    with fails("at most 10000 variables"):
        client.run("SET hivevar:another=1")
    client.script("UNSET hivevar:v0; SET hivevar:another=1")


@pytest.mark.parametrize("all_of_them", ["RESET", "unset ALL;"])
def test_settings_are_listed_and_reset(admin, all_of_them):
    admin.script("SET tez.a=1; SET tez.b=2; SET MT_DOP=4; SET hivevar:x=y; SET hivevar:z=0")
    admin.script("UNSET mt_dop; RESET tez.b hivevar:z")
    assert admin.run("SET") == admin.run("SET -v") == [("hivevar:x=y",), ("tez.a=1",)]
    admin.run(all_of_them)
    assert admin.run("SET ALL") == [("hivevar:x=y",)]


def test_null_can_sort_as_the_smallest_value(admin):
    rows = "(VALUES (1), (NULL), (2)) t (n)"
    admin.script(f"CREATE VIEW least AS SELECT n FROM {rows} ORDER BY n LIMIT 1;"
                 "SET hive.default.nulls.last=false")
    for order, expected in [("", [None, 1, 2]), ("DESC", [2, 1, None]),
                            ("NULLS LAST", [1, 2, None]), ("DESC NULLS FIRST", [None, 2, 1])]:
        select = f"SELECT n, rank() OVER (ORDER BY n {order}) FROM {rows} ORDER BY n {order}"
        assert admin.run(select) == list(zip(expected, [1, 2, 3]))
    assert admin.value("SELECT n FROM least") == 1
    admin.run("SET penstock.dialect=impala")
    assert admin.value(f"SELECT n FROM {rows} ORDER BY n LIMIT 1") == 1


def test_tuning_gets_a_notice(admin):
    for name, value in [("tez.queue.name", "etl"), ("num_nodes", 1),
                        ("hive.mapred.mode", "NONSTRICT")]:
        assert log_of(admin, f"SET {name}={value}") == [f"{name} has no effect in Penstock"]


def test_a_limit_or_another_answer_is_refused_wherever_it_is_asked_for(admin):
    for name, value in [("BUFFER_POOL_LIMIT", "1g"), ("DECIMAL_V2", "true"), ("utf8_mode", "false"),
                        ("hive.compat", "latest"), ("hive.mapred.mode", "strict"),
                        ("THREAD_RESERVATION_LIMIT", "9")]:
        asked = thrift.text_map({name: value})
        for method, request in [
            ("ExecuteStatement", {1: admin.session, 2: f"SET hiveconf:{name}={value}"}),
            ("ExecuteStatement", {1: admin.session, 2: "SELECT 1", 3: asked}),
            ("OpenSession", {1: PROTOCOL_V10, 4: asked}),
        ]:
            with fails(f"cannot honour {name.lower()}={value}"):
                admin.call(method, request)
    assert admin.run("SET") == []


@pytest.mark.parametrize("setting", ["EXEC_TIME_LIMIT_S=1", "hive.query.timeout.seconds=1s"])
def test_the_shortest_time_limit_is_honoured(admin, setting):
    admin.run(f"SET {setting}")
    with fails("timed out after 1 second"):
        admin.start(ENDLESS, timeout=1000).wait()
    with fails("soon"):
        admin.run("SET exec_time_limit_s=soon")


def test_exec_time_limit_leaves_out_the_wait_for_a_slot(serve_gated):
    server, admin = serve_gated(unmanaged_parallelism=1)
    first = admin.start(SMALL)
    await_rows(admin, first)
    user = server.connect("a")
    user.run("SET EXEC_TIME_LIMIT_S=1")
    second = user.start(ENDLESS)
    until(lambda: (live(admin, second) or {}).get("queue_ms", 0) > 1200)
    first.rows()
    with fails("1 seconds of running, its EXEC_TIME_LIMIT_S"):
        second.wait()
    assert history(admin, second)["execution_ms"] >= 1000
