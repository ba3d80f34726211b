"""A setting or a table property is honoured, has no bearing on any answer, or is refused."""

import pytest

from harness import thrift
from harness.client import PROTOCOL_V10
from harness.server import Server
from workloads import SMALL_ROWS, fails

HOOKS = "org.apache.hadoop.hive.ql.hooks"


@pytest.fixture(scope="module")
def shared(tmp_path_factory, data_dir):
    with Server(tmp_path_factory.mktemp("set") / "server", data_dirs=data_dir) as server:
        yield server


@pytest.mark.parametrize("setting, message", [
    ("hive.datetime.formatter=joda", "datetime|simple"), ("hive.compat=latest", "cannot honour"),
    ("hive.test.mode=true", "cannot honour"), ("NOW_STRING=2020-01-01", "cannot honour"),
    (f"hive.exec.post.hooks={HOOKS}.ATSHook,org.example.Audit", "cannot honour"),
    ("hive.server2.builtin.udf.blacklist=rand", "cannot honour"),
    ("mapreduce.map.java.opts=-Xmx1g -Duser.timezone=CET", "SET TIME ZONE"),
    ("hive.execution.engine='trino'", "The engines are"),
    ("MEM_LIMIT=lots", "not a size"), ("MT_DOP=many", "mt_dop: 'many' is not"),
    ("hive.exec.max.created.files=-1", "whole number"), ("SYNC_DDL=maybe", "true|false"),
    ("hive.exec.dynamic.partition.mode=stric", "strict|nonstrict"),
])
def test_a_setting_is_judged_alike_from_any_source(shared, setting, message):
    client = shared.connect()
    asked = thrift.text_map({"set:hiveconf:" + setting.split("=")[0]: setting.split("=", 1)[1]})
    for method, request in [("ExecuteStatement", {1: client.session, 2: f"SET {setting}"}),
                            ("ExecuteStatement", {1: client.session, 2: "SELECT 1", 3: asked}),
                            ("OpenSession", {1: PROTOCOL_V10, 4: asked})]:
        with fails(message):
            client.call(method, request)


def test_the_head_of_an_ordinary_script_runs(shared):
    client = shared.connect()
    client.script("""SET hive.exec.parallel=true; SET hive.enforce.bucketing = true;
        SET hive.exec.dynamic.partition=true; SET hive.exec.dynamic.partition.mode=nonstrict;
        SET hive.exec.max.dynamic.partitions.pernode=1000; SET mapreduce.job.reduces=-1;
        SET hive.vectorized.execution.enabled=TRUE; SET mapreduce.job.name=true_up 2024;
        SET tez.am.launch.cmd-opts=-Xmx4g -XX:+UseG1GC; SET hive.exec.pre.hooks=;
        SET hive.datetime.formatter=DATETIME; SET hive.resultset.use.unique.column.names=false;
        SET MEM_LIMIT="0"; SET MT_DOP=""; SET DISABLE_CODEGEN=1; SET PARQUET_FILE_SIZE=256m;
        SET orc.compress=ZLIB; SET hiveconf:run_limit=any; SET hivevar:text=true or false""")
    assert client.value("SELECT ${text}") is True
    for end in (" -- ten\n;", "; -- ten", "\n--ten\n  -- at most"):
        client.run(f"SET hive.exec.max.created.files=10{end}")
        assert client.value("SET hive.exec.max.created.files") == "hive.exec.max.created.files=10"
    client.run("SET hive.query.timeout.seconds=-5")


def test_old_and_vendors_settings_pass_from_a_script_and_a_url(shared):
    settings = {
        "hive.root.logger": "INFO,console", "hive.ptf.rangecache.size": "0", "hive.compat": "0.14",
        "hive.acme.fast.commit": "true", "hive.mapjoin.localtask.max.memory.usage": "0.9",
        "hive.exec.dynamic.partition": "nonstrict", "hive.metastore.warehouse.dir": "/apps/hive",
        "hive.exec.post.hooks": f"{HOOKS}.ATSHook, {HOOKS}.PostExecTezSummaryPrinter",
        "hive.semantic.analyzer.hook": f"{HOOKS}.AccurateEstimatesCheckerHook",
        "spark.sql.session.timeZone": "Asia/Tokyo"}
    client = shared.connect()
    client.call("OpenSession", {1: PROTOCOL_V10, 4: thrift.text_map(settings)})
    for name, value in settings.items():
        client.run(f"SET {name}={value}")
    assert client.value("SELECT from_unixtime(0)") == "1970-01-01 09:00:00"


def test_a_repair_can_pass_over_folders_that_do_not_fit(shared, data_dir):
    for name in ("p=1", "p=one", "q=2"):
        (data_dir / "misfits" / name).mkdir(parents=True)
    client = shared.connect()
    client.script(f"""CREATE EXTERNAL TABLE misfits (v INT) PARTITIONED BY (p INT)
        LOCATION '{data_dir}/misfits'; SET hive.msck.path.validation=throw""")
    with fails("The folder"):
        client.run("MSCK REPAIR TABLE misfits")
    for value in ("skip", "ignore"):
        client.run(f"SET hive.msck.path.validation={value}")
        assert client.run("MSCK REPAIR TABLE misfits") == []
    with fails("The folder"):
        client.run("SELECT * FROM misfits")


def test_incompatible_changes_of_type_can_be_disallowed(shared, data_dir):
    client = shared.connect()
    disallow = "SET hive.metastore.disallow.incompatible.col.type.changes="
    client.script(f"""CREATE EXTERNAL TABLE typed (n INT, d DATE) LOCATION '{data_dir}/numbers';
        {disallow}true; ALTER TABLE typed CHANGE n n DECIMAL(12,2);
        ALTER TABLE typed REPLACE COLUMNS (n FLOAT, d STRING, b BOOLEAN)""")
    for change in ("CHANGE n n BIGINT", "CHANGE d d DATE", "CHANGE b b STRING", "DROP COLUMN d"):
        with fails("must be compatible"):
            client.run(f"ALTER TABLE typed {change}")
    client.script(f"{disallow}false; ALTER TABLE typed CHANGE n n BIGINT")
    assert [row[1] for row in client.run("DESCRIBE typed")] == ["bigint", "string", "boolean"]


@pytest.mark.parametrize("rest", [
    "hive.exec.parallel true", "hive.exec.parallel=true\nDROP TABLE t", "tez.a=1; SET tez.b=2",
    "hive.exec.parallel=true SELECT 1", "hivevar:=1", "hivevar:a b=1"])
def test_a_malformed_set_fails(shared, rest):
    with fails("syntax error"):
        shared.connect().run(f"SET {rest}")


def test_limits_on_writes_are_honoured(shared):
    client = shared.connect()
    client.run("CREATE TABLE limited (v INT) PARTITIONED BY (p INT, q INT)")
    fixed, mixed, free = [f"INSERT INTO limited {rest}" for rest in (
        "PARTITION (p = 1, q = 1) VALUES (0)", "PARTITION (p = 1, q) VALUES (0, 1), (0, 2)",
        "VALUES (0, 1, 1), (0, 1, 2), (0, 2, 1)")]
    for setting, within, beyond in [
        ("dynamic.partition=false", fixed, mixed), ("dynamic.partition.mode=strict", mixed, free),
        ("max.dynamic.partitions=2", mixed, free), ("max.dynamic.partitions=0", fixed, mixed),
        ("max.dynamic.partitions.pernode=2", mixed, free), ("max.created.files=2", mixed, free),
        ("max.dynamic.partitions=1", "OPTIMIZE TABLE limited",
         "CREATE TABLE copied PARTITIONED BY (q) AS SELECT * FROM limited"),
    ]:
        client.script(f"RESET; SET hive.exec.{setting}; {within}")
        with fails(f"hive.exec.{setting}"):
            client.run(beyond)
    assert client.value("SELECT count(*) FROM limited") == 10
    client.script(f"RESET; {free}; SET hive.exec.dynamic.partition=false; UPDATE limited SET p = 5")


def test_an_external_table_takes_the_default_format(shared, data_dir):
    client = shared.connect()
    create = f"CREATE TEMPORARY EXTERNAL TABLE t (n BIGINT) LOCATION '{data_dir}/numbers'"
    client.script("SET hive.default.fileformat=RCFile; CREATE TEMPORARY TABLE written (n INT)")
    with fails("cannot take its format from hive.default.fileformat=RCFile"):
        client.run(create)
    client.script(f"SET hive.default.fileformat=Parquet; {create}")
    assert client.run("SELECT n FROM t WHERE n < 3 ORDER BY n") == SMALL_ROWS


@pytest.mark.parametrize("pair", [
    "'immutable'='TRUE'", "'partition.retention.period'='7d'",
    "'write.merge.isolation-level'='serializable'", "'write.metadata.metrics.default'='some'",
    "'write.metadata.metrics.column.a'='truncate(0)'"])
def test_a_table_property_that_would_be_ignored_is_refused(shared, pair):
    client = shared.connect()
    client.run("CREATE TEMPORARY TABLE t (a INT) TBLPROPERTIES ('immutable'='false')")
    for sql in ("ALTER TABLE t SET", "CREATE TEMPORARY TABLE u (a INT)"):
        with fails("table property " + pair.split("=")[0]):
            client.run(f"{sql} TBLPROPERTIES ({pair})")
