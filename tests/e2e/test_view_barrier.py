"""A user with a grant on a view alone learns nothing of what the view hides."""

import os
import random
from collections import Counter

import pytest

from harness.client import ServerError
from harness.duckdb import write_parquet
from harness.server import Server
from traps import HARMLESS, QUERIES, TRAPS
from twins import values
from workloads import fails, history

# As a pattern, each hidden secret is malformed, and an error would quote it.
SHOWN = [(n, "ann", f"open{n % 3}", n % 2) for n in range(1, 9)]
HIDDEN = [(n, "bob", f"(hush{n % 3}", 1 + n % 2) for n in range(101, 106)]
CONTENTS = {"": SHOWN + HIDDEN, "_twin": SHOWN}  # by the end of a table's name
COLUMNS = "id INT, who STRING, secret STRING"
ALL = "SELECT id, who, secret, day"
HIDING = [
    ALL + " FROM {} WHERE who = 'ann'",
    ALL + " FROM {} WHERE md5(md5(who)) = md5(md5('ann')) OR id < 0",
    ALL + " FROM {} WHERE who NOT IN (SELECT name FROM barred)",
    ALL + " FROM {} t WHERE NOT EXISTS (SELECT 1 FROM barred WHERE name = t.who)",
    ALL + " FROM {} LEFT SEMI JOIN admitted ON who = name",
    ALL + " FROM {} JOIN admitted ON who = name",
    ALL + " FROM {} LEFT JOIN barred ON who = name WHERE name IS NULL",
    ALL + " FROM {} GROUP BY id, who, secret, day HAVING max(id) < 100",
    ALL + " FROM {} ORDER BY id LIMIT 8",
    ALL + " FROM {} QUALIFY max(id) OVER (PARTITION BY who, secret, day) < 100",
    ALL + " FROM {0} EXCEPT " + ALL + " FROM {0} WHERE id > 100",
    "WITH w AS (SELECT * FROM {}) " + ALL + " FROM w WHERE id IN (SELECT id FROM w WHERE id < 99)",
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    for suffix, held in CONTENTS.items():
        for day in {row[3] for row in held}:
            rows = [row[:3] for row in held if row[3] == day]
            write_parquet(folder / f"files{suffix}/day={day}/0",
                          f"FROM ({values(rows)}) t(id, who, secret)")
            text = folder / f"lines{suffix}/day={day}/0"
            text.parent.mkdir(parents=True)
            text.write_text("".join("%d,%s,%s\n" % row for row in rows))
    return folder


@pytest.fixture(scope="module")
def server(tmp_path_factory, data):
    with Server(tmp_path_factory.mktemp("server"), data_dirs=data, admins="admin",
                authorization="on") as server:
        admin = server.connect()
        for suffix, held in CONTENTS.items():
            admin.script(f"""
                CREATE EXTERNAL TABLE files{suffix} ({COLUMNS}) PARTITIONED BY (day INT)
                    STORED AS PARQUET LOCATION '{data}/files{suffix}';
                CREATE EXTERNAL TABLE lines{suffix} ({COLUMNS}) PARTITIONED BY (day INT)
                    ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{data}/lines{suffix}';
                CREATE TABLE managed{suffix} ({COLUMNS}) PARTITIONED BY (day INT);
                INSERT INTO managed{suffix} {values(held)}""")
        admin.script(f"""
            CREATE TABLE shown ({COLUMNS}, day INT); INSERT INTO shown {values(SHOWN)};
            CREATE TABLE barred AS SELECT 'bob' AS name;
            CREATE TABLE admitted AS SELECT 'ann' AS name;
            GRANT SELECT ON admitted TO USER ann; GRANT SELECT ON shown TO USER ann""")
        yield server


@pytest.fixture
def admin(server):
    return server.connect()


@pytest.fixture
def ann(server):
    return server.connect("ann")


def share(admin, name, query):
    admin.script(f"CREATE OR REPLACE VIEW {name} AS {query}; GRANT SELECT ON {name} TO USER ann")


def outcome(client, sql):
    try:
        return Counter(client.run(sql))
    except ServerError as error:
        return str(error)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PENSTOCK_SEEDS", len(HIDING)))))
def test_a_view_answers_as_if_its_hidden_rows_were_not_there(admin, ann, seed):
    rng = random.Random(seed)
    above = f"SELECT * FROM {{}} v WHERE {rng.choice(TRAPS[:4]).format('v')} OR v.id < 100"
    kind = rng.choice(["files", "lines", "managed"])
    for name, table in [("hiding", kind), ("twin", f"{kind}_twin")]:
        share(admin, name, HIDING[seed % len(HIDING)].format(table))
        share(admin, f"above_{name}", above.format(name))
    for query in rng.sample(QUERIES, 6):
        parts = {"trap": rng.choice(TRAPS).format("v"),
                 "harmless": rng.choice(HARMLESS).format("v")}
        level = rng.choice(["", "above_"])
        sql, twin = [query.format(view=level + name, **parts) for name in ["hiding", "twin"]]
        assert outcome(ann, sql) == outcome(ann, twin), sql


def test_a_shown_row_still_fails_with_its_cause(admin, ann):
    share(admin, "hiding", HIDING[2].format("managed"))
    assert ann.run("SELECT id FROM hiding WHERE id = 1 AND NOT 'a' RLIKE secret") == [(1,)]
    with fails(r"\(open1"):
        ann.run("SELECT id FROM hiding WHERE id = 1 AND 'a' RLIKE concat('(', secret)")


def test_a_constant_that_fails_does_so_whatever_is_hidden(admin, ann):
    share(admin, "hiding", HIDING[2].format("files"))
    sql = ("SELECT id FROM hiding WHERE day = {} AND secret = "
           "regexp_replace('a', concat('(', 'x'), '')")
    assert outcome(ann, sql.format(2)) == outcome(ann, sql.format(3))


def test_bounds_of_hidden_rows_do_not_decide_what_is_evaluated(admin, ann, data):
    write_parquet(data / "lone/0", "SELECT range::INT AS id FROM range(50)")
    admin.run(f"CREATE EXTERNAL TABLE lone (id INT) STORED AS PARQUET LOCATION '{data}/lone'")
    share(admin, "few", "SELECT id FROM lone WHERE id % 100 < 5")
    sql = "SELECT assert_true(id < 0) IS NULL AND id > {} FROM few"
    assert outcome(ann, sql.format(40)) == outcome(ann, sql.format(60))


def test_writes_from_a_view_meet_no_hidden_row(admin, ann):
    share(admin, "hiding", HIDING[2].format("managed"))
    admin.script("CREATE TABLE mine (id INT); GRANT ALL ON mine TO USER ann")
    trap = "NOT 'a' RLIKE v.secret"
    ann.script(f"""
        INSERT INTO mine SELECT id FROM hiding v WHERE {trap};
        DELETE FROM mine WHERE id IN (SELECT id FROM hiding v WHERE {trap} AND day = 0);
        UPDATE mine SET id = -mine.id FROM mine JOIN hiding v ON mine.id = v.id AND {trap}
            WHERE v.id = 1;
        MERGE INTO mine USING hiding v ON mine.id = v.id AND {trap} AND v.id > 4
            WHEN MATCHED THEN DELETE""")
    assert ann.run("SELECT id FROM mine ORDER BY id") == [(-1,), (3,)]


def test_an_error_behind_a_view_is_told_only_to_administrators(admin, ann, data):
    (data / "misspelt").mkdir()
    (data / "misspelt/hush").write_text("1,2020-01-02\n2,31/12/2021\n")
    (data / "damaged/who=hush").mkdir(parents=True)
    (data / "damaged/who=hush/0").write_text("not Parquet, and long enough to look for a footer")
    admin.script(f"""
        CREATE EXTERNAL TABLE misspelt (id INT, born DATE)
            ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION '{data}/misspelt';
        CREATE EXTERNAL TABLE damaged (id INT) PARTITIONED BY (who STRING) STORED AS PARQUET
            LOCATION '{data}/damaged'""")
    for query in ["SELECT id FROM misspelt WHERE born IS NULL", "SELECT id FROM damaged",
                  "SELECT id FROM managed WHERE 'a' RLIKE secret"]:
        share(admin, "faulty", query)
        with fails("hush"):
            admin.run("SELECT * FROM faulty")
        with fails("^The view default.faulty cannot be read") as caught:
            ann.run("SELECT * FROM faulty")
        assert "hush" not in str(caught.value)


@pytest.mark.parametrize("table", ["files", "lines", "managed"])
@pytest.mark.parametrize("failing", [
    "'a' RLIKE secret", "assert_true(id < 100) IS NULL",
    "(SELECT name FROM admitted, (VALUES (1), (2)) n(n) WHERE n = 1 OR id > 100) = who"])
def test_conditions_cannot_find_the_row_that_a_view_fails_on(admin, ann, table, failing):
    share(admin, "faulty", f"SELECT * FROM {table} WHERE {failing}")
    share(admin, "above", "SELECT * FROM faulty")
    for rows in ["faulty WHERE id < 100", "faulty WHERE secret > 'a'", "above WHERE id + 1 = 0"]:
        with fails("cannot be read"):
            ann.run(f"SELECT * FROM {rows}")
    sql = "SELECT * FROM faulty WHERE day = 0 ORDER BY id"
    assert ann.run(sql) == admin.run(sql)


def test_a_sorted_view_keeps_its_order(admin, ann, data):
    write_parquet(data / "mixed/0", "SELECT range * 7919 % 30000 AS n FROM range(30000)")
    admin.run(f"CREATE EXTERNAL TABLE mixed (n BIGINT) STORED AS PARQUET LOCATION '{data}/mixed'")
    for rows, end in [("mixed", ""), ("mixed", "LIMIT 9000"),
                      ("(SELECT * FROM mixed UNION ALL SELECT -1) u", "LIMIT 9000")]:
        share(admin, "sorted", f"SELECT n FROM {rows} ORDER BY n DESC {end}")
        share(admin, "above", "SELECT * FROM sorted WHERE n % 2 = 1")
        expected = [(n,) for n in reversed(range(21000 if end else 0, 30000))]
        assert ann.run("SELECT * FROM sorted") == expected
        assert ann.run("SELECT * FROM above") == expected[::2]


def test_a_misspelt_value_in_a_hidden_row_goes_unnoticed(admin, ann, data):
    (data / "staff").mkdir()
    (data / "staff/0").write_text("1,ann,2020-01-02\n2,bob,31/12/2021\n")
    admin.run(f"""CREATE EXTERNAL TABLE staff (id INT, who STRING, born DATE)
                  ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' LOCATION 'file://{data}/staff/'""")
    share(admin, "own", "SELECT * FROM staff WHERE md5(md5(who)) = md5(md5('ann'))")
    share(admin, "young", "SELECT id FROM staff WHERE born > '2000-01-01'")
    for n, rows in [(1, [(1,)]), (2, [])]:
        assert ann.run(f"SELECT id FROM own WHERE id = {n} AND born > DATE '2000-01-01'") == rows
        with fails("^The view default.young cannot be read"):
            ann.run(f"SELECT id FROM young WHERE id = {n}")


def test_system_views_hide_other_users_rows_likewise(admin, ann):
    history(admin, admin.start("SELECT '(hush' FROM shown WHERE false", wait=True))
    share(admin, "past", "SELECT user_name, statement FROM sys.wm_query_history")
    for view in ["past", "sys.wm_query_history", "sys.audit_log"]:
        assert ann.run(f"SELECT 1 FROM {view} WHERE assert_true(user_name = 'ann')") == []


def test_every_type_passes_unchanged(admin, ann):
    share(admin, "typed", """
        SELECT id, if(id > 2, NULL, named_struct('a', array(id, NULL), 'm', map(who, day))) AS s,
               if(id = 1, NULL, array(struct(secret))) AS a, CAST(who AS CHAR(5)) AS c,
               CAST(id / 3 AS DECIMAL(30,4)) AS n, id > 1 AS b, CAST(who AS BINARY) AS bytes,
               date_add('2020-01-01', id) AS d, CAST(id AS FLOAT) AS f
        FROM managed WHERE id < 5""")
    sql = "SELECT * FROM typed ORDER BY id"
    assert ann.run(sql) == admin.run(sql) and len(ann.run(sql)) == 4


@pytest.mark.parametrize("table", ["files", "managed"])
def test_harmless_conditions_still_skip_files(admin, ann, table):
    share(admin, "hiding", HIDING[2].format(table))
    share(admin, "above", "SELECT day AS d, count(*) AS n FROM hiding GROUP BY day")
    share(admin, "sums", "SELECT id, count(*) AS n, sum(day) AS s FROM hiding GROUP BY id")
    share(admin, "fallible", "SELECT * FROM hiding WHERE who RLIKE 'a'")
    files = {
        "hiding WHERE day = 1 AND md5(secret) > ''": 1,
        "hiding WHERE day BETWEEN 1 AND datediff(current_date, date_sub(current_date, 2))": 2,
        "hiding WHERE day = 0 OR day + 1 = 2": 2,
        "hiding WHERE substr(CAST(day AS STRING), 1, 1) LIKE '1%'": 1,
        "above WHERE d IN (0, 7)": 1,
        "sums WHERE id > 104": 1 if table == "managed" else 3,
        "fallible WHERE day = 1": 1,
        "fallible WHERE id > 104": 3,
        "admitted LEFT JOIN hiding ON who = name AND day = 1": 2,
        "hiding WHERE id > 7 AND id < 100 AND day < 1": 1,
        "hiding WHERE repeat('a', day) = 'a'": 3,
    }
    operations = {rows: ann.start(f"SELECT count(*) FROM {rows}", wait=True) for rows in files}
    for rows, operation in operations.items():
        assert operation.rows() == admin.run(f"SELECT count(*) FROM {rows}"), rows
    barred = 1
    assert {rows: history(ann, operation)["input_files"] - barred
            for rows, operation in operations.items()} == files


def test_harmless_conditions_still_skip_row_groups(admin, ann, data):
    write_parquet(data / "long/0",
                  "SELECT range AS n, hash(range) % 999983 AS h FROM range(400000)")
    admin.run(f"CREATE EXTERNAL TABLE tall (n BIGINT, h BIGINT) STORED AS PARQUET "
              f"LOCATION '{data}/long'")
    share(admin, "odd", "SELECT * FROM tall WHERE n % 2 = 1")
    some, every = [ann.start(f"SELECT max(h) FROM odd WHERE n {test}", wait=True)
                   for test in ["> 399000", "> 0"]]
    assert some.rows() and every.rows()
    assert history(ann, some)["bytes_read"] * 4 < history(ann, every)["bytes_read"]


def test_a_join_does_not_reach_rows_past_a_limit(admin):
    for table in ["files", "shown"]:
        rows = f"(SELECT id, day FROM {table} ORDER BY day, id LIMIT 4)"
        assert admin.run(f"SELECT id FROM {rows} t WHERE id IN (SELECT max(id) FROM shown "
                         "WHERE day = 1)") == []


@pytest.mark.parametrize("trap", ["1.0 / (id - 101) < 0", "CAST(id AS DECIMAL(2,0)) > 0",
                                  "CAST(id * 2.0 AS TINYINT) > 0"])
def test_what_fails_only_in_impala_meets_no_hidden_row(admin, ann, trap):
    share(admin, "for_impala", HIDING[2].format("managed"))
    for client in admin, ann:
        client.run("SET penstock.dialect=impala")
    with pytest.raises(ServerError):
        admin.run(f"SELECT count(*) FROM managed WHERE {trap}")
    assert ann.value(f"SELECT count(*) FROM for_impala WHERE {trap}") == len(SHOWN)
