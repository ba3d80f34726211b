"""TABLESAMPLE and the virtual columns, on tables of several files."""

import gzip

import pytest

from harness.server import Server
from workloads import fails

DAYS, ROWS = 4, 100
TABLES = ["texts", "managed"]


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake").resolve()
    for day in range(DAYS):
        (folder / f"texts/day={day}").mkdir(parents=True)
        (folder / f"texts/day={day}/it's [here]").write_text(
            "".join(f"{1000 + day * ROWS + row}\n" for row in range(ROWS)))
    return folder


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lake):
    with Server(tmp_path_factory.mktemp("samples") / "server", data_dirs=lake, admins="admin",
                authorization="on") as server:
        yield server


@pytest.fixture(scope="module")
def client(shared, lake):
    admin = shared.connect()
    admin.script(f"""
        CREATE EXTERNAL TABLE texts (n INT) PARTITIONED BY (day INT) LOCATION '{lake}/texts';
        CREATE TABLE managed (n INT) PARTITIONED BY (day INT) CLUSTERED BY (n) INTO 4 BUCKETS;
        INSERT INTO managed SELECT * FROM texts""")
    return admin


@pytest.mark.parametrize("table", TABLES)
def test_a_sample_is_drawn_from_the_partitions_that_are_asked_for(client, table):
    sample = f"FROM {table} TABLESAMPLE (3 ROWS)"
    assert client.run(f"SELECT n {sample} WHERE day = 2") == [(1200,), (1201,), (1202,)]
    assert client.run(f"SELECT n {sample} WHERE day = 2 AND n > 1201") == [(1202,)]
    counts = [client.value(f"SELECT count(*) FROM (SELECT * {sample}) s WHERE day = {day}")
              for day in range(DAYS)]
    assert sorted(counts) == [0, 0, 0, 3]


@pytest.mark.parametrize("table", TABLES)
def test_a_share_reads_few_files_and_repeats(client, table):
    rows = client.run(f"SELECT n, day FROM {table} TABLESAMPLE (10 PERCENT)")
    assert 38 <= len(rows) <= 42 and len({day for _, day in rows}) == 1
    assert client.run(f"SELECT n, day FROM {table} TABLESAMPLE (10 PERCENT)") == rows
    whole_files = f"SELECT n FROM {table} t TABLESAMPLE SYSTEM (30) REPEATABLE (5) ORDER BY n"
    assert len(client.run(whole_files)) == 2 * ROWS
    assert client.run(whole_files) == client.run(whole_files)


def test_a_size_counts_bytes(client):
    assert client.value("SELECT count(*) FROM texts TABLESAMPLE (50B)") == 10


def test_buckets_go_by_the_hash_of_the_tables_version(client):
    def bucket(table, clause):
        return sorted(client.run(f"SELECT n FROM {table} TABLESAMPLE (BUCKET {clause}) s"))

    parts = [bucket("managed", f"{number} OUT OF 3") for number in (1, 2, 3)]
    assert sorted(sum(parts, [])) == sorted(client.run("SELECT n FROM texts"))
    assert parts[1] == bucket("texts", "2 OUT OF 3 ON s.n") == sorted(client.run(
        "SELECT n FROM texts WHERE (murmur_hash(n) & 2147483647) % 3 = 1"))
    assert 100 < len(bucket("texts", "1 OUT OF 2 ON rand()")) < 300
    client.run("CREATE TABLE old TBLPROPERTIES ('bucketing_version'='1') AS SELECT n FROM texts")
    assert bucket("old", "8 OUT OF 200 ON n") == [(1007,), (1207,)]


def test_a_row_tells_its_file_and_its_place_there(client, lake):
    assert client.run("SELECT INPUT__FILE__NAME, BLOCK__OFFSET__INSIDE__FILE, * FROM texts "
                      "WHERE n IN (1000, 1302) ORDER BY n") == [
        (f"file:{lake}/texts/day=0/it's [here]", 0, 1000, 0),
        (f"file:{lake}/texts/day=3/it's [here]", 10, 1302, 3)]
    assert client.run("SELECT INPUT__FILE__NAME FROM texts WHERE day = 9") == []
    assert client.run("SELECT count(DISTINCT INPUT__FILE__NAME), max(ROW__POSITION) "
                      "FROM managed") == [(DAYS, ROWS - 1)]
    client.script("CREATE TABLE few AS SELECT n FROM texts TABLESAMPLE (3 ROWS) WHERE day = 0;"
                  "DELETE FROM few WHERE ROW__POSITION = 1")
    assert client.run("SELECT n, ROW__POSITION FROM few") == [(1000, 0), (1002, 2)]


def test_offsets_count_every_byte_of_a_plain_file(client, lake):
    lines = [b"head\r\n"] + [b"%d\r\n" % number for number in range(30000)] + [b"foot"]
    (lake / "long").mkdir()
    (lake / "long" / "part").write_bytes(b"".join(lines))
    client.run(f"CREATE EXTERNAL TABLE long (n INT) LOCATION '{lake}/long' TBLPROPERTIES "
               "('skip.header.line.count'='1', 'skip.footer.line.count'='1')")
    offsets = "SELECT min(BLOCK__OFFSET__INSIDE__FILE), max(BLOCK__OFFSET__INSIDE__FILE) FROM long"
    assert client.run(offsets) == [(6, len(b"".join(lines[:-2])))]
    (lake / "long" / "more.gz").write_bytes(gzip.compress(b"head\n1\nfoot\n"))
    with fails("not supported on a file that is compressed"):
        client.run(offsets)
    assert client.value("SELECT count(DISTINCT INPUT__FILE__NAME) FROM long") == 2


@pytest.mark.parametrize("table", TABLES)
def test_a_view_shows_no_more_than_its_sample_and_no_files(shared, client, table):
    client.script(f"CREATE VIEW some_{table} AS SELECT * FROM {table} TABLESAMPLE (2 ROWS);"
                  f"GRANT SELECT ON some_{table} TO USER ann")
    ann = shared.connect("ann")
    [(day,)] = ann.run(f"SELECT DISTINCT day FROM some_{table}")
    assert ann.run(f"SELECT * FROM some_{table} WHERE day <> {day}") == []
    with fails("not found"):
        ann.run(f"SELECT INPUT__FILE__NAME FROM some_{table}")
    with fails("ann"):
        ann.run(f"SELECT 1 FROM {table} TABLESAMPLE (1 ROWS)")
