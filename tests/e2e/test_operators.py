"""A profile's operators and scans, for queries that end, run, are paused or are cut short."""

import json

import pytest

from harness.duckdb import write_parquet
from harness.server import BUILD, Server, until
from operators import profile_of, rows_of, run_profiled, tree
from workloads import activate, fails, history, live, pool

pytestmark = pytest.mark.xdist_group("operators")

ENDLESS = "SELECT sum(a.n % (b.n + 1)) FROM many a, many b"
FORMATS = ["parquet", "textfile"] + ["orc"] * (BUILD / "penstock-orc.so").exists()
HUNDRED = "SELECT n, n % 4 AS k FROM many WHERE n < 100"


@pytest.fixture(scope="module")
def served(tmp_path_factory, lake):
    """Each table but `many` has the numbers under 100, in 4 partitions of one file."""
    write_parquet(lake / "ma[n]y/f", "SELECT range AS n FROM range(1000000)")
    with Server(tmp_path_factory.mktemp("operators") / "server", data_dirs=lake, admins="admin",
                authorization="on") as server:
        admin = server.connect()
        admin.script(f"""
            CREATE EXTERNAL TABLE many (n BIGINT) STORED AS PARQUET LOCATION '{lake}/ma[n]y';
            GRANT SELECT ON TABLE many TO USER a; GRANT SELECT ON TABLE many TO USER b;
            CREATE TABLE ice (n BIGINT) PARTITIONED BY (k BIGINT) STORED BY ICEBERG;
            INSERT INTO ice {HUNDRED}""")
        for name in FORMATS:
            (lake / name).mkdir()
            admin.script(f"""
                CREATE EXTERNAL TABLE in_{name} (n BIGINT) PARTITIONED BY (k BIGINT)
                    STORED AS {name} LOCATION '{lake}/{name}';
                INSERT INTO in_{name} {HUNDRED}""")
        activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
        yield server, admin


@pytest.mark.parametrize("sql, expected", [
    ("SELECT k, count(*) FROM ice WHERE n < 10 GROUP BY k ORDER BY k",
     ["sort 4>4", " aggregate 10>4", "  scan default.ice 10"]),
    ("SELECT rank() OVER (ORDER BY a.n) r FROM ice a JOIN in_textfile b ON a.k = b.k "
     "WHERE b.k = 1 ORDER BY r LIMIT 3",
     ["top-n 625>3", " window 625>625", "  join 50>625", "   scan default.ice 25",
      "   scan default.in_textfile 25"]),
    ("WITH w AS (SELECT k, sum(n) s FROM ice GROUP BY k) "
     "SELECT s FROM w UNION ALL SELECT max(k) FROM w",
     ["keep rows 4>4", " aggregate 100>4", "  scan default.ice 100", "union 5>5", " kept rows 4",
      " aggregate 4>1", "  kept rows 4"]),
    ("SELECT e FROM ice LATERAL VIEW explode(array(n, k)) t AS e",
     ["explode 100>200", " scan default.ice 100"]),
])
def test_operators_have_their_rows_and_time(served, sql, expected):
    profile = run_profiled(*served, sql)
    assert sorted(tree(profile)) == sorted(expected)  # the engine chooses a join's sides
    assert tree(profile)[:3] == expected[:3]
    assert sum(each["time_us"] for each in profile["operators"]) > 0


def test_a_correlated_subquery_shows_both_tables(served):
    profile = run_profiled(*served, "SELECT count(*) FROM ice a WHERE n > "
                                    "(SELECT avg(n) FROM in_parquet b WHERE b.k < a.k)")
    assert {"scan default.ice 100", "scan default.in_parquet 100"} <= {
        line.strip() for line in tree(profile)}
    assert "other" not in {each["name"] for each in profile["operators"]}


def test_a_second_scan_for_the_chosen_rows_is_named(served, lake):
    write_parquet(lake / "wide/f", "SELECT range AS n, range % 7 AS m FROM range(1000)")
    served[1].run("CREATE EXTERNAL TABLE wide (n BIGINT, m BIGINT) STORED AS PARQUET "
                  f"LOCATION '{lake}/wide'")
    operators = run_profiled(*served, "SELECT * FROM wide ORDER BY m LIMIT 3")["operators"]
    assert [(each["name"], each.get("table")) for each in operators if "rows_in" not in each] == [
        ("scan", "default.wide")] * 2


def test_a_sys_view_has_no_files(served):
    profile = run_profiled(*served, "SELECT count(*) FROM ice, sys.wm_pool_status")
    assert [scan["table"] for scan in profile["scans"]] == ["default.ice"]
    assert "sys.wm_pool_status" in {each.get("table") for each in profile["operators"]}


def test_a_write_shows_its_steps_once_for_all_partitions(served, lake):
    server, admin = served
    admin.run("CREATE TABLE copied (n BIGINT) PARTITIONED BY (k BIGINT) STORED BY ICEBERG")
    assert tree(run_profiled(server, admin, "INSERT INTO copied SELECT n, k FROM ice")) == [
        "keep rows 100>100", " sort 100>100", "  scan default.ice 100", "write 100>100",
        " kept rows 100"]
    plain = run_profiled(*served, f"INSERT OVERWRITE DIRECTORY '{lake}/out' SELECT n FROM ice")
    assert tree(plain) == ["write 100>100", " scan default.ice 100"]


@pytest.mark.parametrize("name", FORMATS)
def test_scans_of_plain_files(served, lake, name):
    table = f"default.in_{name}"
    sizes = {path.parent.name: path.stat().st_size for path in (lake / name).glob("k=*/[!._]*")}
    whole = run_profiled(*served, f"SELECT sum(n) FROM {table}")
    assert tree(whole) == ["aggregate 100>1", f" scan {table} 100"]
    assert whole["scans"] == [{"table": table, "files_read": 4, "files_skipped": 0,
                               "partitions_read": 4, "partitions_skipped": 0,
                               "file_bytes": sum(sizes.values())}]
    assert run_profiled(*served, f"SELECT sum(n) FROM {table} WHERE k = 2")["scans"] == [
        {"table": table, "files_read": 1, "partitions_read": 1, "partitions_skipped": 3,
         "file_bytes": sizes["k=2"]}]


def test_scans_of_an_iceberg_table(served):
    server, admin = served

    def figures(sql):
        [scan] = run_profiled(server, admin, sql)["scans"]
        assert scan.pop("table") == "default.grown" and scan.pop("file_bytes") > 0
        return scan
    admin.script(f"""CREATE TABLE grown (n BIGINT) PARTITIONED BY (k BIGINT) STORED BY ICEBERG;
                     INSERT INTO grown {HUNDRED}; INSERT INTO grown VALUES (500, 1)""")
    assert figures("SELECT sum(n) FROM grown WHERE k = 1") == {
        "files_read": 2, "files_skipped": 3, "partitions_read": 1, "partitions_skipped": 3}
    # The second manifest is not opened, so its partitions are not known.
    assert figures("SELECT sum(n) FROM grown WHERE k = 2") == {
        "files_read": 1, "files_skipped": 4, "partitions_read": 1, "partitions_skipped_at_least": 3}
    assert figures("SELECT count(*) FROM grown a JOIN grown b ON a.n = b.n") == {
        "times": 2, "files_read": 10, "files_skipped": 0, "partitions_read": 8,
        "partitions_skipped": 0}


def test_no_literal_or_path_is_kept(served, lake):
    profile = run_profiled(*served, "SELECT concat(n, 'hush') FROM in_parquet "
                                    "WHERE concat(k, 'x') <> 'hush' AND n <> 987654321")
    text = json.dumps([profile["operators"], profile["scans"]])
    assert "default.in_parquet" in text
    assert not any(secret in text for secret in ["hush", "987654321", str(lake), "k="])


def test_a_view_hides_its_tables_from_all_but_administrators(served):
    server, admin = served
    admin.script("CREATE VIEW few AS SELECT n FROM ice WHERE k = 0; "
                 "GRANT SELECT ON TABLE few TO USER a")
    query = server.connect("a").start("SELECT sum(n) FROM few", wait=True)
    assert "default.ice" in json.dumps(profile_of(server, query.id))
    own = profile_of(server, query.id, "a")
    assert "default.ice" not in json.dumps(own) and "operators" not in own


def test_a_large_plan_is_cut(served):
    sql = " UNION ALL ".join(["SELECT max(n) FROM ice", "SELECT max(n) FROM in_textfile"] * 35)
    lines = tree(run_profiled(*served, sql))
    assert len(lines) == 128 and lines[-1] == "other 0"
    assert lines[1:3] == [" aggregate 100>1", "  scan default.ice 100"]


def test_a_query_that_runs_is_paused_and_is_killed(served):
    server, admin = served
    query, other = server.connect("a").start(ENDLESS), server.connect("b").start(ENDLESS)

    def joined():
        return rows_of(profile_of(server, query.id), "cross join")
    early = until(joined, "the join's first rows")
    running = until(lambda: (rows := joined()) > early and rows, "more rows")
    until(lambda: live(admin, other)["state"] == "RUNNING")
    admin.run(f"MOVE QUERY '{query.id}' TO b")
    assert live(admin, query)["state"] == "PAUSED"
    paused = joined()
    admin.run(f"KILL QUERY '{query.id}'")
    assert history(admin, query)["state"] == "KILLED"
    assert joined() >= paused >= running
    until(lambda: rows_of(profile_of(server, other.id), "cross join"))
    other.cancel()
    assert history(admin, other)["state"] == "CANCELLED"
    assert rows_of(profile_of(server, other.id), "cross join") > 0


def test_a_query_that_fails(served):
    server, admin = served
    query = admin.start("SELECT count(assert_true(n < 500000)) FROM many")
    with fails("(?i)assert"):
        query.wait()
    assert rows_of(profile_of(server, query.id), "scan") > 0


def test_a_query_whose_executor_dies(serve):
    server, admin = serve(warm_executors=0)
    query = admin.start(ENDLESS.replace("many", "numbers"))
    seen = until(lambda: rows_of(profile_of(server, query.id), "cross join"))
    for executor in server.children("executor"):
        server.kill_worker(executor)
    assert history(admin, query)["state"] == "FAILED"
    assert rows_of(profile_of(server, query.id), "cross join") >= seen
