"""Several INSERTs after one FROM: what each reads, and that they land together."""

import itertools

import pytest

from harness.server import Server
from workloads import fails

NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    return tmp_path_factory.mktemp("lake")


@pytest.fixture(scope="module")
def server(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("several"), data_dirs=lake, admins="admin",
                authorization="on") as server:
        yield server


@pytest.fixture
def db(server):
    client = server.connect()
    client.name = f"d{next(NUMBERS)}"
    client.script(f"""CREATE DATABASE {client.name}; USE {client.name};
                      CREATE TABLE s (n INT, tags STRING); CREATE TABLE a (n INT);
                      CREATE TABLE b (n INT); INSERT INTO s VALUES (1, 'x,y'), (2, 'z')""")
    return client


def rows(client, table):
    return sorted(row if len(row) > 1 else row[0] for row in client.run(f"SELECT * FROM {table}"))


def test_each_branch_has_its_own_clauses_and_all_are_one_statement(db):
    db.run("CREATE TABLE tagged (n INT, tag STRING)")
    operation = db.start("""
        WITH big AS (SELECT n FROM s WHERE n > 1) FROM s JOIN s t ON s.n = t.n
        INSERT OVERWRITE TABLE a SELECT sum(t.n)
        INSERT INTO b (n) SELECT s.n WHERE s.n IN (SELECT n FROM big) ORDER BY s.n LIMIT 5
        INSERT INTO tagged SELECT s.n, tag LATERAL VIEW explode(split(s.tags, ',')) v AS tag
          WHERE tag <> 'y'""", wait=True)
    assert "Modified 4 row(s)" in "".join(operation.log())
    assert [rows(db, name) for name in ("a", "b", "tagged")] == [[3], [2], [(1, "x"), (2, "z")]]


def test_no_branch_sees_what_another_writes(db):
    db.run("""FROM s INSERT OVERWRITE TABLE s SELECT n + 10, tags INSERT INTO a SELECT n
              INSERT INTO b SELECT n WHERE n NOT IN (SELECT n FROM a)""")
    assert [rows(db, name) for name in "sab"] == [[(11, "x,y"), (12, "z")], [1, 2], [1, 2]]


def test_a_from_that_depends_on_chance_is_read_once(db):
    db.run("""FROM (SELECT pos AS n, rand() AS r, 'unread' AS u
                    FROM s LATERAL VIEW posexplode(split(space(499), ' ')) v AS pos, x
                    WHERE s.n = 1) dice JOIN s ON s.n = 2
              INSERT INTO a SELECT dice.n WHERE r < 0.5
              INSERT INTO b SELECT dice.n WHERE dice.r >= 0.5 AND s.n = 2""")
    assert rows(db, "a") and sorted(rows(db, "a") + rows(db, "b")) == list(range(500))
    db.run("""WITH one AS (SELECT n FROM s ORDER BY n LIMIT 1) FROM one
              INSERT OVERWRITE TABLE a SELECT * INSERT OVERWRITE TABLE b SELECT count(*)
              WHERE n IN (SELECT n FROM one)""")
    assert rows(db, "a") == rows(db, "b") == [1]
    db.script("""SET hive.support.quoted.identifiers=none;
                 FROM (SELECT 5 AS n1, 6 AS m LIMIT 1) one
                 INSERT OVERWRITE TABLE a SELECT `n.*` INSERT OVERWRITE TABLE b SELECT m""")
    assert (rows(db, "a"), rows(db, "b")) == ([5], [6])


def test_branches_into_one_table_make_one_snapshot(db):
    db.script("""CREATE TABLE p (n INT) PARTITIONED BY (k STRING);
                 INSERT INTO p VALUES (0, 'named'), (0, 'x,y'), (0, 'added'), (0, 'other')""")
    db.run("""FROM s INSERT INTO p PARTITION (k = 'added') SELECT n WHERE n = 1
              INSERT OVERWRITE TABLE p PARTITION (k = 'named') SELECT n WHERE false
              INSERT INTO a SELECT n
              INSERT OVERWRITE TABLE p PARTITION (k) SELECT n, tags
              INSERT INTO a SELECT -n""")
    assert rows(db, "p") == [(0, "added"), (0, "other"), (1, "added"), (1, "x,y"), (2, "z")]
    assert rows(db, "a") == [-2, -1, 1, 2]
    assert [len(db.run(f"DESCRIBE HISTORY {name}")) for name in "pa"] == [2, 1]


def test_a_failure_in_one_branch_leaves_every_table(db, server):
    db.run("INSERT INTO a VALUES (7)")
    both = "FROM s INSERT OVERWRITE TABLE a SELECT n INSERT INTO b SELECT "
    with fails("does not fit the column n"):
        db.run(both + "tags")
    db.script("GRANT ALL ON TABLE s TO USER ann; GRANT ALL ON TABLE a TO USER ann")
    ann = server.connect("ann")
    ann.run(f"USE {db.name}")
    with fails("ann has no INSERT privilege"):
        ann.run(both + "n")
    with fails("several INSERTs need a FROM"):
        db.run("INSERT INTO a SELECT 1 INSERT INTO b SELECT 2")
    with fails("at most 500 INSERTs"):
        db.run("FROM s" + " INSERT INTO a SELECT n" * 501)
    assert (rows(db, "a"), rows(db, "b")) == ([7], [])


def test_statements_that_name_tables_crosswise_all_land_whole(db, server):
    def statement(n):
        return f"FROM {db.name}.s" + "".join(
            f" INSERT OVERWRITE TABLE {db.name}.{name} SELECT {n} WHERE n = 1"
            for name in ("ab", "ba")[n % 2])
    for operation in [server.connect().start(statement(n)) for n in range(6)]:
        operation.wait()
    assert rows(db, "a") == rows(db, "b") and len(rows(db, "a")) == 1


def test_plain_files_and_directories_are_targets_too(db, lake):
    (lake / "e").mkdir()
    db.run(f"CREATE EXTERNAL TABLE e (n INT) PARTITIONED BY (k INT) LOCATION '{lake}/e'")
    statement = f"""FROM s INSERT INTO e PARTITION (k = 1) SELECT n INSERT INTO a SELECT n
                    INSERT OVERWRITE DIRECTORY '{lake}/out' SELECT tags WHERE n = 2
                    INSERT OVERWRITE TABLE e PARTITION (k = 1) SELECT -n
                    INSERT OVERWRITE TABLE e PARTITION (k = 2) SELECT """
    with fails("does not fit"):
        db.run(statement + "tags")
    assert rows(db, "e") == rows(db, "a") == [] and not list(lake.glob("out/*"))
    db.run(statement + "max(n)")
    assert rows(db, "e") == [(-2, 1), (-1, 1), (1, 1), (2, 1), (2, 2)] and rows(db, "a") == [1, 2]
    assert [path.read_text() for path in lake.glob("out/[!._]*")] == ["z\n"]
    with fails("overwritten twice"):
        db.run("FROM s" + " INSERT OVERWRITE TABLE e PARTITION (k = 1) SELECT n" * 2)
    before = rows(db, "e")
    for first, second in [("TABLE e SELECT n, 1", "TABLE e PARTITION (k) SELECT n, n"),
                          (f"DIRECTORY '{lake}/out' SELECT n", f"DIRECTORY '{lake}/out/' SELECT n"),
                          (f"DIRECTORY '{lake}/o/i' SELECT n", f"DIRECTORY '{lake}/o' SELECT n")]:
        with fails("overwritten twice"):
            db.run(f"FROM s INSERT OVERWRITE {first} INSERT OVERWRITE {second} "
                   "INSERT INTO a SELECT n")
    assert rows(db, "e") == before and rows(db, "a") == [1, 2]
    db.run("FROM s INSERT OVERWRITE TABLE e SELECT 7, n INSERT OVERWRITE TABLE e SELECT 8, n + 2")
    assert rows(db, "e") == [(7, 1), (7, 2), (8, 3), (8, 4)]
