"""ADD and DROP PARTITION, MSCK, and statistics."""

import random
import shutil

import pytest

from workloads import fails, records

DEFAULT = "__HIVE_DEFAULT_PARTITION__"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "data/t").mkdir(parents=True)
    return tmp_path / "data/t"


@pytest.fixture
def client(start_server, folder):
    client = start_server(data_dirs=folder.parent).connect()
    client.run("CREATE EXTERNAL TABLE t (a STRING) PARTITIONED BY (m INT, k STRING) "
               f"LOCATION '{folder}'")
    return client


def write(folder, *names, text="x\n"):
    for name in names:
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / "0").write_text(text)


def lines(client, sql="SHOW PARTITIONS t"):
    return [line for line, in client.run(sql)]


def test_partitions_are_picked_by_their_keys_types(client, folder):
    write(folder, "m=2/k=a%2Fb", "m=02/k=a%2Fb", "m=10/k=b", "m=-3/k=b", f"m={DEFAULT}/k=b")
    for spec, found in [("k='a/b'", [2]), ("m='002'", [2]), ("m>2", [10]), ("m<10", [-3, 2]),
                        ("m>=-3, k='b'", [-3, 10]), ("m<-2", [-3]), ("m<>2", [-3, 10]),
                        ("m=NULL", [DEFAULT]), ("m=5", []), ("m, k>''", [-3, 10, 2, DEFAULT])]:
        names = lines(client, f"SHOW PARTITIONS t PARTITION ({spec})")
        assert [name.split("/")[0] for name in names] == [f"m={m}" for m in found], spec
    assert client.run("SHOW FILES IN t PARTITION (m=10)") == [
        (f"{folder}/m=10/k=b/0", "2B", "m=10/k=b")]
    assert ("", "numFiles", "2") in client.run("DESCRIBE FORMATTED t PARTITION (m=2, k='a/b')")


def test_an_added_partition_may_lie_elsewhere_or_nowhere(client, folder):
    write(folder.parent, "far", "further", "t/m=01/k=a")
    write(folder.parent, "further", text="y\n")
    client.run(f"""ALTER TABLE t ADD PARTITION (m='01', k='a') PARTITION (k='b', m=2)
        LOCATION '{folder.parent}/far' PARTITION (m=3, k='c')""")
    assert lines(client) == ["m=1/k=a", "m=2/k=b", "m=3/k=c"]
    assert client.run("SELECT * FROM t ORDER BY m") == [("x", 1, "a"), ("x", 2, "b")]
    client.script(f"""ALTER TABLE t PARTITION (m=2, k='b') SET LOCATION '{folder.parent}/further';
        ALTER TABLE t ADD IF NOT EXISTS PARTITION (m=2, k='b')""")
    assert client.value("SELECT a FROM t WHERE m = 2") == "y"
    for change, message in [
        ("ADD PARTITION (m=4, k='d') PARTITION (m=2, k='b')", "m=2/k=b already exists"),
        ("ADD PARTITION (m=4)", "one value to each"), ("ADD PARTITION (m=4, m=5)", "one value"),
        ("ADD PARTITION (m>4, k='d')", "one value"), ("ADD PARTITION (a=1)", "not a partition key"),
        ("ADD PARTITION (m='x', k='d')", "'x' is not a value for the partition key m"),
        (f"ADD PARTITION (m=4, k='d') LOCATION '{folder.parent.parent}'", "data_dirs"),
        (f"PARTITION (m=4, k='d') SET LOCATION '{folder}'", "Partition not found"),
        ("DROP PARTITION (m)", "needs a value"), ("DROP COLUMN m", "is a partition key"),
        ("DROP COLUMN a", "needs a column"),
    ]:
        with fails(message):
            client.run(f"ALTER TABLE t {change}")
    assert len(lines(client)) == 3


def test_msck_reports_and_repairs(client, folder):
    write(folder, "m=1/k=a")
    client.script("ALTER TABLE t DROP PARTITION (m=1); ALTER TABLE t ADD PARTITION (m=2, k='b')")
    assert lines(client, "MSCK TABLE t") == [
        "Dropped, but has a folder: m=1/k=a", "Has no folder: m=2/k=b"]
    assert lines(client) == ["m=2/k=b"]
    assert lines(client, "MSCK REPAIR TABLE t SYNC PARTITIONS") == [
        "Added: m=1/k=a", "Dropped: m=2/k=b"]
    assert lines(client) == ["m=1/k=a"]
    write(folder, "m=one")
    with fails("m=one"):
        client.run("MSCK REPAIR TABLE t")


def test_random_statements_agree_with_a_model(client, folder):
    chance = random.Random(7)
    on_disk, added, dropped = set(), set(), set()
    for _ in range(120):
        m = chance.randrange(4)
        listed = (on_disk | added) - dropped
        step = chance.choice(["write", "write", "remove", "add", "drop", "purge", "repair"])
        if step == "write":
            write(folder, f"m={m}/k=a")
            on_disk.add(m)
        elif step == "remove":
            shutil.rmtree(folder / f"m={m}", ignore_errors=True)
            on_disk.discard(m)
        elif step == "add":
            client.run(f"ALTER TABLE t ADD IF NOT EXISTS PARTITION (m={m}, k='a')")
            added, dropped = added | {m}, dropped - {m}
        elif step == "repair":
            client.run("MSCK REPAIR TABLE t")
            dropped = set()
        else:
            client.script(f"""
                ALTER TABLE t SET TBLPROPERTIES ('external.table.purge'='{step == "purge"}');
                ALTER TABLE t DROP IF EXISTS PARTITION (m >= {m})""")
            gone = {each for each in listed if each >= m}
            added -= gone
            on_disk -= gone if step == "purge" else set()
            dropped |= gone if step == "drop" else set()
        assert lines(client) == [f"m={m}/k=a" for m in sorted((on_disk | added) - dropped)]
        assert client.run("SELECT m FROM t ORDER BY m") == [(m,) for m in sorted(on_disk - dropped)]
        assert len(list(folder.glob("*/*/0"))) == len(on_disk)


def test_row_counts_hold_until_their_files_change(client, folder):
    write(folder, "m=1/k=a", "m=01/k=a", f"m=2/k={DEFAULT}", text="abc\n\\N\nd\n")
    client.run("ALTER TABLE t ADD PARTITION (m=3, k='empty')")

    def counts():
        return [(row["#Rows"], row["#Files"]) for row in records(client, "SHOW TABLE STATS t")]
    assert counts() == [(-1, 2), (-1, 1), (-1, 0), (-1, 3)]
    client.run("COMPUTE STATS t")
    assert counts() == [(6, 2), (3, 1), (0, 0), (9, 3)]
    assert client.run("SHOW TABLE STATS t")[-1] == ("Total", "", 9, 3, "27B", "", "")
    assert client.run("SHOW COLUMN STATS t") == [
        ("a", "string", 2, 3, 3, 2), ("m", "int", 2, 0, -1, -1), ("k", "string", 1, 3, 1, 1)]
    write(folder, f"m=2/k={DEFAULT}")
    assert counts() == [(6, 2), (-1, 1), (0, 0), (-1, 3)]
    client.run("ANALYZE TABLE t PARTITION (m=2, k=NULL) COMPUTE STATISTICS")
    assert counts()[-1] == (7, 3)
    client.script("DROP STATS t; ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS m")
    assert [row[2] for row in client.run("SHOW COLUMN STATS t")] == [-1, 2, -1]
    client.run("ALTER TABLE t SET TBLPROPERTIES ('skip.header.line.count'='1')")
    assert counts()[0] == (-1, 2)
